//! `tideforge export`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::error::ErrorKind;
use tideforge::compile::Geometry;
use tideforge::export::{Export, Request, Target, inputs};
use tideforge::files::Stamp;

use super::{GraphArgs, Outcome, note, report};

/// How often `--watch` looks at its few files. Looking, unlike a system's events, survives an editor
/// that saves by renaming, a folder that is not there yet, and a network drive.
const WATCH_INTERVAL: Duration = Duration::from_millis(100);
/// How soon it tries again when it could not write, as while another program holds a file.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// What to write
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    target: Target,
    /// The file or folder to write; without it, a single text file goes to stdout
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The mesh that the shader is for [default: as in the graph's scene]
    #[arg(long, value_enum)]
    geometry: Option<MeshKind>,
    /// Give a plain shader an origin that its host can move, at some cost in speed. Other targets always have one
    #[arg(long)]
    movable_origin: bool,
    /// Export again whenever the graph, a subgraph or an image changes
    #[arg(long, requires = "output")]
    watch: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MeshKind {
    /// Level water, with UV from world position
    Plane,
    /// A level square that `offset` shades but does not move
    Flat,
    /// Any mesh, with its own normals, UVs and tangents
    Mesh,
}

pub fn run(args: Args) -> Outcome {
    match &args.output {
        Some(path) if args.watch => watch(&args, path),
        Some(path) => write(&args.export()?, path),
        None if args.target.is_text() => {
            let export = args.export()?;
            std::io::stdout().write_all(export.text()?.as_bytes())?;
            if export.has_texture_files() {
                note("note: this shader reads textures; export it with -o to have them written beside it");
            }
            Ok(())
        }
        None => {
            let message =
                format!("a {} export is not one text file, so it needs -o PATH\n", args.target.name());
            clap::Error::raw(ErrorKind::MissingRequiredArgument, message).exit()
        }
    }
}

impl Args {
    fn export(&self) -> Outcome<Export> {
        let request = Request {
            target: self.target,
            geometry: self.geometry.map(|kind| match kind {
                MeshKind::Plane => Geometry::Plane,
                MeshKind::Flat => Geometry::Flat,
                MeshKind::Mesh => Geometry::Mesh,
            }),
            movable_origin: self.movable_origin,
            settings: self.graph.settings.clone(),
            graph_file: Some(self.graph.graph.clone()),
        };
        let document = self.graph.open()?;
        if self.target == Target::Web && self.geometry.is_none() {
            super::read_scene_files(&document)?;
        }
        let export = Export::new(&document, &request)?;
        export.limit_warning().iter().for_each(|warning| note(&format!("warning: {warning}")));
        Ok(export)
    }
}

fn write(export: &Export, path: &Path) -> Outcome {
    export.write_and_report(path)?.backups.iter().for_each(|backup| note(&format!("note: {backup}")));
    Ok(())
}

/// Runs until it is interrupted. A failed export is reported, and the last good one stays.
fn watch(args: &Args, path: &Path) -> Outcome {
    if !args.graph.graph.is_file() {
        return Err(format!("{}: there is no such file to watch", args.graph.graph.display()).into());
    }
    loop {
        // Each file is stamped before it is read, so that a change during the export is not missed.
        let mut watched = vec![(args.graph.graph.clone(), Stamp::of(&args.graph.graph))];
        let others = args.graph.open().map(|document| inputs(&document)).unwrap_or_default();
        watched.extend(others.into_iter().map(|file| (file.clone(), Stamp::of(&file))));
        let mut unwritten = args.export().inspect_err(|error| report(&**error)).ok();
        let (mut next_try, mut reported) = (Instant::now(), String::new());
        loop {
            if let Some(export) = unwritten.as_ref().filter(|_| Instant::now() >= next_try) {
                match write(export, path) {
                    Ok(()) => {
                        note(&format!("exported {}", path.display()));
                        unwritten = None;
                    }
                    Err(error) if error.to_string() == reported => {}
                    Err(error) => {
                        report(&*error);
                        reported = error.to_string();
                    }
                }
                next_try = Instant::now() + RETRY_INTERVAL;
            }
            if watched.iter().any(|(file, before)| Stamp::of(file) != *before) {
                break;
            }
            std::thread::sleep(WATCH_INTERVAL);
        }
    }
}
