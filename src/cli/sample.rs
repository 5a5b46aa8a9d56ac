//! `tideforge sample`

use std::io::{BufRead, BufReader, Write};

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use tideforge::compile::{Compiled, Geometry};
use tideforge::{Surface, SurfacePoint};

use super::points::{self, LONGEST_LINE_BYTES, Points};
use super::{GraphArgs, Outcome, parse_number};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    graph: GraphArgs,
    /// The time, in seconds
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = parse_number, allow_hyphen_values = true)]
    time: f64,
    /// Follow the particle that rests at each x and z, instead of finding the surface there
    #[arg(long)]
    rest: bool,
    /// Answer from the generated WGSL, on a GPU
    #[arg(long)]
    gpu: bool,
    /// The world y of the water at rest
    #[arg(long, value_name = "Y", default_value_t = 0.0, value_parser = parse_f32, allow_hyphen_values = true)]
    level: f32,
}

/// Enough for a batch to run at full speed.
const BUFFER_BYTES: usize = 1 << 20;
const LINE_ENDS: [char; 2] = ['\n', '\r'];
const POINTS_A_TASK: usize = 1024;

type Answer<'a> = Box<dyn Fn(&[Vec2]) -> Outcome<Vec<SurfacePoint>> + 'a>;

pub fn run(args: Args) -> Outcome {
    let compiled = args.graph.compile(&args.graph.open()?, Geometry::Plane)?;
    let answer = if args.gpu { on_gpu(&compiled, &args)? } else { on_cpu(&compiled, &args)? };
    let mut input = BufReader::with_capacity(BUFFER_BYTES, std::io::stdin());
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let (mut text, mut reader) = (String::new(), points::Reader::default());
    // Each round answers the lines that have arrived. So a file goes in large batches, and a program
    // that waits for each answer gets it.
    loop {
        let bytes = input.fill_buf().map_err(|error| format!("stdin: {error}"))?;
        let (byte_count, is_last) = (bytes.len(), bytes.is_empty());
        text.reserve(decoder.max_utf8_buffer_length(byte_count).unwrap_or_default());
        let _ = decoder.decode_to_string(bytes, &mut text, is_last);
        input.consume(byte_count);

        // A final CR may be half of a CRLF.
        let whole = text.strip_suffix('\r').unwrap_or(&text).rfind(LINE_ENDS).map_or(0, |last| last + 1);
        let end = if is_last || text.len() - whole > LONGEST_LINE_BYTES + 1 { text.len() } else { whole };
        let lines: Vec<&str> = lines(&text[..end]).collect();
        let Points { xz, lines, fault } = reader.read(&lines, is_last);
        // The lines before a bad one are answered first.
        if let Some(line) = lines.get(print(&answer(&xz)?)?) {
            let cause = format!(
                "the graph's `offset`, or its slope, is not a finite number at the point on line {line}"
            );
            return Err(format!("{}: {cause}", compiled.name).into());
        }
        if let Some(fault) = fault {
            return Err(format!("stdin: {fault}").into());
        }
        if is_last {
            return Ok(());
        }
        text.drain(..end);
    }
}

fn on_cpu<'a>(compiled: &Compiled, args: &'a Args) -> Outcome<Answer<'a>> {
    let mut surface = Surface::new(compiled)?;
    surface.set_level(args.level);
    let ask = if args.rest { Surface::particles } else { Surface::points };
    Ok(Box::new(move |xz| {
        let mut points = vec![SurfacePoint::default(); xz.len()];
        let tasks = xz.par_chunks(POINTS_A_TASK).zip(points.par_chunks_mut(POINTS_A_TASK));
        tasks.for_each(|(xz, points)| ask(&surface, xz, args.time, points));
        Ok(points)
    }))
}

#[cfg(feature = "render")]
fn on_gpu<'a>(compiled: &Compiled, args: &'a Args) -> Outcome<Answer<'a>> {
    use tideforge::codegen::FrameWork;
    use tideforge::plan::host::SHADER_SECONDS;
    use tideforge::render::{Gpu, Probe};

    // Past a plain shader's clock, only the exports whose host keeps time can answer.
    let frame_work = if SHADER_SECONDS.contains(&args.time) { FrameWork::Shader } else { FrameWork::Host };
    let mut probe = Probe::new(&Gpu::new()?, compiled, frame_work)?;
    probe.level_m = args.level;
    let ask = if args.rest { Probe::particles } else { Probe::points };
    Ok(Box::new(move |xz| Ok(ask(&probe, xz, args.time)?)))
}

#[cfg(not(feature = "render"))]
fn on_gpu<'a>(_: &Compiled, _: &'a Args) -> Outcome<Answer<'a>> {
    Err("this build has no GPU support: build with the `render` feature".into())
}

/// Lines that end in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_terminator('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

fn parse_f32(text: &str) -> Result<f32, String> {
    points::narrow(parse_number(text)?, text)
}

/// Prints points up to the first that is not finite, which JSON cannot say, and returns their number.
fn print(points: &[SurfacePoint]) -> std::io::Result<usize> {
    let is_finite =
        |point: &&SurfacePoint| [point.position, point.normal, point.velocity].iter().all(|v| v.is_finite());
    let count = points.iter().take_while(is_finite).count();
    let pieces = points[..count].par_chunks(POINTS_A_TASK).map(json_lines).collect::<Result<Vec<_>, _>>()?;
    let mut out = std::io::stdout().lock();
    pieces.iter().try_for_each(|piece| out.write_all(piece))?;
    out.flush()?;
    Ok(count)
}

fn json_lines(points: &[SurfacePoint]) -> serde_json::Result<Vec<u8>> {
    let mut out = Vec::with_capacity(160 * points.len());
    for point in points {
        out.extend_from_slice(b"{\"position\":[");
        push_numbers(&mut out, point.position)?;
        out.extend_from_slice(b"],\"normal\":[");
        push_numbers(&mut out, point.normal)?;
        out.extend_from_slice(b"],\"velocity\":[");
        push_numbers(&mut out, point.velocity)?;
        out.extend_from_slice(b"]}\n");
    }
    Ok(out)
}

fn push_numbers(out: &mut Vec<u8>, vector: Vec3) -> serde_json::Result<()> {
    // Adding zero turns -0 into 0.
    let Vec3 { x, y, z } = vector + 0.0;
    serde_json::to_writer(&mut *out, &x)?;
    [y, z].iter().try_for_each(|number| {
        out.push(b',');
        serde_json::to_writer(&mut *out, number)
    })
}
