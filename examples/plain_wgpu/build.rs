//! Exports the graph that `GRAPH` names: a preset or a file.

use std::path::PathBuf;

use tideforge::export::{self, Export, Request, Target};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=GRAPH");
    let graph = std::env::var("GRAPH").unwrap_or("tropical_shallows".into());
    let document = tideforge::presets::open(&graph)?;
    for file in export::inputs(&document).iter().filter(|file| file.exists()) {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    Export::new(&document, &Request::from(Target::Rust))?.write(&folder.join("water.rs"))?;
    Ok(())
}
