//! `tideforge bench`

use std::hint::black_box;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use glam::Vec2;
use tideforge::Surface;
use tideforge::codegen::{FrameWork, validate};
use tideforge::compile::{Options, compile};
use tideforge::graph::Document;
use tideforge::support::timing::median_s;

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// A graph file or a preset's name
    graph: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The size of the frame that is timed, in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = super::parse_size)]
    size: [u32; 2],
}

#[derive(serde::Serialize)]
struct Costs {
    compile_ms: f64,
    validate_ms: f64,
    query_ns: f64,
    /// `None` with no adapter.
    frame_ms: Option<f64>,
}

/// The queries are on a square grid with this many points to a side, 100 m across.
const GRID_SIDE: u32 = 64;
const TIME_FOR_RUNS: Duration = Duration::from_millis(200);

pub fn run(args: Args) -> Outcome {
    let document = tideforge::presets::open(&args.graph)?;
    let options = Options::default();
    let compiled = compile(&document, &options)?;
    let (wgsl, surface) = (compiled.shader(FrameWork::Shader).wgsl, Surface::new(&compiled)?);
    validate(&wgsl).map_err(|cause| format!("{}: {cause}", document.name))?;

    let cell = |index: u32| Vec2::new((index % GRID_SIDE) as f32, (index / GRID_SIDE) as f32);
    let xz: Vec<Vec2> =
        (0..GRID_SIDE * GRID_SIDE).map(|i| cell(i) * 100.0 / GRID_SIDE as f32 - 50.0).collect();
    let (mut heights, mut seconds) = (vec![0.0; xz.len()], 0.0);
    let query_s = median_s(TIME_FOR_RUNS, || {
        // A new time, so that the frame work is done again.
        seconds += 1.0 / 60.0;
        surface.heights(&xz, seconds, black_box(&mut heights));
    });
    let costs = Costs {
        compile_ms: 1e3
            * median_s(TIME_FOR_RUNS, || {
                compile(&document, &options).map(|graph| graph.shader(FrameWork::Shader))
            }),
        validate_ms: 1e3 * median_s(TIME_FOR_RUNS, || validate(&wgsl)),
        query_ns: 1e9 * query_s / xz.len() as f64,
        frame_ms: frame_ms(&document, args.size)?,
    };
    let report = if args.json { serde_json::to_string(&costs)? } else { costs.table(args.size) };
    Ok(writeln!(std::io::stdout(), "{report}")?)
}

impl Costs {
    fn table(&self, [width, height]: [u32; 2]) -> String {
        let frame_ms = self.frame_ms.map_or("none".to_owned(), |ms| format!("{ms:.3}"));
        let on_gpu = match self.frame_ms {
            Some(_) => format!("the GPU's time for the whole scene at {width}x{height}"),
            None => "there is no graphics adapter".to_owned(),
        };
        let rows = [
            ("compile_ms", format!("{:.3}", self.compile_ms), "the loaded graph to WGSL text"),
            ("validate_ms", format!("{:.3}", self.validate_ms), "naga parsing and validating that text"),
            ("query_ns", format!("{:.1}", self.query_ns), "each of 4,096 heights, on one thread"),
            ("frame_ms", frame_ms, &on_gpu),
        ];
        rows.map(|(name, figure, meaning)| format!("{name:<12}{figure:>10}  {meaning}")).join("\n")
    }
}

#[cfg(feature = "render")]
fn frame_ms(document: &Document, size: [u32; 2]) -> Outcome<Option<f64>> {
    use tideforge::render::{Frame, Gpu, Preview, RenderError};

    let gpu = match Gpu::new() {
        Err(RenderError::NoAdapter) => return Ok(None),
        gpu => gpu?,
    };
    let frame = Frame::new(document, size);
    frame.check(&gpu)?;
    let compiled =
        compile(document, &Options { geometry: document.scene.name.geometry(), ..Options::default() })?;
    let mut preview = Preview::new(&gpu);
    preview.set_water(compiled.load_textures()?, compiled)?;
    let frames = if gpu.is_software() { 5 } else { 31 };
    Ok(Some(preview.measure_ms(&frame, frames)?))
}

#[cfg(not(feature = "render"))]
fn frame_ms(_: &Document, _: [u32; 2]) -> Outcome<Option<f64>> {
    Ok(None)
}
