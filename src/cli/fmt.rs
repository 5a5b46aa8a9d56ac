//! `tideforge fmt`

use std::path::PathBuf;

use tideforge::graph::Document;

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// Graph files
    #[arg(required = true, value_name = "GRAPH")]
    graphs: Vec<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    super::for_each(&args.graphs, |path| {
        let document = Document::load(path)?;
        if std::fs::read(path)? != document.to_json().as_bytes() {
            document.save(path)?;
        }
        Ok(())
    })
}
