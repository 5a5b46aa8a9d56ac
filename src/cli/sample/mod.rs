//! `tideforge sample`. Each kind of question has a file with its `run`.

#[cfg(feature = "floaters")]
mod floaters;
mod json;
mod places;
mod rays;
mod stream;

use tideforge::Surface;
use tideforge::compile::Compiled;
use tideforge::graph::Document;

use super::{GraphArgs, Outcome, parse_number, points};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// The time, in seconds, of lines that have none
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = parse_number, allow_hyphen_values = true)]
    time: f64,
    /// Follow the particle that rests at each x and z, instead of finding the surface there
    #[arg(long)]
    rest: bool,
    /// Give the water's velocity this many metres below the surface
    #[arg(long, value_name = "M", value_parser = parse_depth, allow_hyphen_values = true, conflicts_with = "gpu")]
    depth: Option<f32>,
    /// Also give the depth from the surface to the bed of the graph's scene
    #[arg(long, conflicts_with = "gpu")]
    bed: bool,
    /// Read nothing, and print the position and rotation of each of the scene's floaters
    #[arg(long, conflicts_with_all = ["rest", "depth", "bed", "gpu"])]
    floaters: bool,
    /// Read rays, `x y z dx dy dz`, and find where each first crosses the surface
    #[arg(long, conflicts_with_all = ["rest", "depth", "bed", "floaters", "gpu"])]
    rays: bool,
    /// How far to follow each ray, in metres
    #[arg(long, value_name = "M", value_parser = parse_distance, allow_hyphen_values = true, requires = "rays")]
    max_distance: Option<f32>,
    /// Answer from the generated WGSL, on a GPU
    #[arg(long)]
    gpu: bool,
    /// The world y of the water at rest, or how far to lift a mesh
    #[arg(long, value_name = "Y", default_value_t = 0.0, value_parser = parse_f32, allow_hyphen_values = true)]
    level: f32,
}

pub fn run(args: Args) -> Outcome {
    match args {
        Args { floaters: true, .. } => cfg_select! {
            feature = "floaters" => floaters::run(&args),
            _ => Err("this build has no floaters: build with the `floaters` feature".into()),
        },
        Args { gpu: true, .. } => places::run_on_gpu(&args),
        Args { rays: true, .. } => rays::run(&args),
        _ => places::run(&args),
    }
}

impl Args {
    /// The graph, compiled for the water of its scene.
    fn compiled(&self) -> Outcome<(Document, Compiled)> {
        let document = self.graph.open()?;
        let compiled = self.graph.compile(&document, document.scene.name.queried_geometry())?;
        Ok((document, compiled))
    }

    fn surface(&self) -> Outcome<Surface> {
        let (document, compiled) = self.compiled()?;
        self.surface_of(&document, &compiled)
    }

    fn surface_of(&self, document: &Document, compiled: &Compiled) -> Outcome<Surface> {
        let mut surface = Surface::in_scene(compiled, document)?;
        surface.set_level(self.level);
        Ok(surface)
    }
}

fn parse_f32(text: &str) -> Result<f32, String> {
    points::narrow(parse_number(text)?, text)
}

fn parse_distance(text: &str) -> Result<f32, String> {
    Some(parse_f32(text)?).filter(|distance| *distance >= 0.0).ok_or("a distance cannot be negative".into())
}

fn parse_depth(text: &str) -> Result<f32, String> {
    let depth_m = parse_f32(text)?;
    if depth_m < 0.0 { Err("a depth counts down from 0 at the surface".into()) } else { Ok(depth_m) }
}
