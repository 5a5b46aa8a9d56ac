//! `tideforge import`

use std::io::Write;
use std::path::{Path, PathBuf};

use tideforge::graph::FileError;
use tideforge::import::{is_importable, shader_forge};

use super::{Outcome, note};

#[derive(clap::Args)]
pub struct Args {
    /// A .shader file made with Shader Forge
    file: PathBuf,
    /// The graph to write; without it, the graph goes to stdout
    #[arg(short, long, value_name = "GRAPH")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let mut imported = shader_forge(&args.file)?;
    let document = &mut imported.document;
    match &args.output {
        Some(output) => {
            let read = document.named_files().into_iter().chain([args.file.clone()]);
            if tideforge::files::among(&read.collect::<Vec<_>>())(output) {
                return Err(FileError::new(
                    output,
                    "the import reads this file, so it will not overwrite it",
                )
                .into());
            }
            // `import *.shader` with a stray `-o` must not cost anybody a shader.
            if output.exists() && is_importable(output) {
                return Err(FileError::new(
                    output,
                    "this is a shader; give the graph a name ending in .json",
                )
                .into());
            }
            document.move_to_folder(output.parent().unwrap_or(output));
            // A graph that is already there may have been worked on since it was imported.
            let backup = tideforge::files::write_keeping_copy(output, document.to_json().as_bytes())
                .map_err(|error| FileError::new(output, error))?;
            backup.iter().for_each(|backup| note(&format!("note: {backup}")));
        }
        None => {
            document.move_to_folder(Path::new("."));
            std::io::stdout().write_all(document.to_json().as_bytes())?;
        }
    }
    imported.notes.iter().for_each(|remark| note(&format!("note: {}: {remark}", args.file.display())));
    Ok(())
}
