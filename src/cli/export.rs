//! `tideforge export`

use std::io::Write;

use tideforge::compile::{FrameWork, Geometry, validate};

use super::{GraphArgs, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
}

pub fn run(args: Args) -> Outcome {
    let compiled = args.graph.compile(&args.graph.open()?, Geometry::Plane)?;
    let wgsl = compiled.shader(FrameWork::Shader).wgsl;
    std::io::stdout().write_all(wgsl.as_bytes())?;
    validate(&wgsl)?;
    Ok(())
}
