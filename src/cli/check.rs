//! `tideforge check`

use std::io::Write;
use std::path::PathBuf;

use tideforge::codegen::{FrameWork, validate};
use tideforge::compile::{Diagnostic, Options, compile_leniently};
use tideforge::scene::files::SceneFiles;
use tideforge::surface::Vessel;

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// Graph files or presets' names
    #[arg(required = true, value_name = "GRAPH")]
    graphs: Vec<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    super::for_each(&args.graphs, |path| {
        let document = tideforge::presets::open(path)?;
        let mut files = SceneFiles::default();
        let mut in_files = files.read_all(&document, &document.scene);
        Vessel::make_all(&document, &mut files, &mut in_files.errors);
        let options = Options { geometry: document.scene.name.geometry(), ..Options::default() };
        let (compiled, mut errors) = compile_leniently(&document, &options);
        errors.0.extend(document.scene.check().err().map(|cause| Diagnostic::new(&document.name, cause)));
        let shader = errors.0.is_empty().then(|| compiled.shader(FrameWork::Shader));
        errors.0.extend(compiled.load_textures().err().unwrap_or_default().0);
        let in_scene = in_files.errors.iter().chain(&in_files.warnings).map(ToString::to_string);
        let faults: Vec<String> = errors.0.iter().map(ToString::to_string).chain(in_scene).collect();
        let Some(shader) = shader.filter(|_| faults.is_empty()) else { return Err(faults.join("\n").into()) };
        validate(&shader.wgsl).map_err(|cause| format!("{}: {cause}", document.name))?;
        // The verdict is the exit status, whether or not anybody reads this.
        let _ = writeln!(std::io::stdout(), "{}: ok", document.name);
        Ok(())
    })
}
