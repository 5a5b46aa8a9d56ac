//! `tideforge sample`

use std::io::{BufRead, BufReader, Read, Write};

use glam::{Vec2, Vec3};
use tideforge::compile::{Compiled, Geometry};
use tideforge::{Surface, SurfacePoint};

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
const LONGEST_LINE_BYTES: u64 = 4096;

type Answer<'a> = Box<dyn Fn(&[Vec2]) -> Outcome<Vec<SurfacePoint>> + 'a>;

pub fn run(args: Args) -> Outcome {
    let compiled = args.graph.compile(&args.graph.open()?, Geometry::Plane)?;
    let answer = if args.gpu { on_gpu(&compiled, &args)? } else { on_cpu(&compiled, &args)? };
    let mut lines = Lines {
        input: BufReader::with_capacity(BUFFER_BYTES, std::io::stdin()),
        number: 0,
        line: Vec::new(),
    };
    let (mut out, mut json) = (std::io::stdout().lock(), Vec::new());
    let (mut points, mut line_numbers) = (Vec::new(), Vec::new());
    loop {
        points.clear();
        line_numbers.clear();
        json.clear();
        // The lines before a bad one are answered first.
        let has_more = lines.read_batch(&mut points, &mut line_numbers);
        let mut answers = answer(&points)?.into_iter().zip(&line_numbers);
        let written = answers.try_for_each(|(point, line)| push_json(&mut json, point).ok_or(line));
        out.write_all(&json)?;
        out.flush()?;
        written.map_err(|line| {
            format!(
                "{}: the graph's `offset` is not a finite number at the point on line {line}",
                compiled.name
            )
        })?;
        if !has_more.map_err(|cause| format!("stdin: line {}: {cause}", lines.number))? {
            return Ok(());
        }
    }
}

fn on_cpu<'a>(compiled: &Compiled, args: &'a Args) -> Outcome<Answer<'a>> {
    let mut surface = Surface::new(compiled)?;
    surface.set_level(args.level);
    let ask = if args.rest { Surface::particles } else { Surface::points };
    Ok(Box::new(move |xz| {
        let mut points = vec![SurfacePoint::default(); xz.len()];
        ask(&surface, xz, args.time, &mut points);
        Ok(points)
    }))
}

#[cfg(feature = "render")]
fn on_gpu<'a>(compiled: &Compiled, args: &'a Args) -> Outcome<Answer<'a>> {
    use tideforge::render::{Gpu, Probe};

    let mut probe = Probe::new(&Gpu::new()?, compiled, tideforge::compile::FrameWork::Shader)?;
    probe.level_m = args.level;
    let ask = if args.rest { Probe::particles } else { Probe::points };
    Ok(Box::new(move |xz| Ok(ask(&probe, xz, args.time)?)))
}

#[cfg(not(feature = "render"))]
fn on_gpu<'a>(_: &Compiled, _: &'a Args) -> Outcome<Answer<'a>> {
    Err("this build has no GPU support: build with the `render` feature".into())
}

struct Lines<R> {
    input: BufReader<R>,
    /// Of the latest line, from 1.
    number: u64,
    line: Vec<u8>,
}

impl<R: Read> Lines<R> {
    /// Waits for one line, then takes all that have arrived with it. So a file goes in large batches,
    /// and a program that waits for each answer gets it. Returns whether more may follow.
    fn read_batch(&mut self, points: &mut Vec<Vec2>, line_numbers: &mut Vec<u64>) -> Outcome<bool> {
        loop {
            self.line.clear();
            self.number += 1;
            match self.input.by_ref().take(LONGEST_LINE_BYTES).read_until(b'\n', &mut self.line)? as u64 {
                0 => return Ok(false),
                LONGEST_LINE_BYTES => {
                    return Err(format!("it is {LONGEST_LINE_BYTES} bytes or longer").into());
                }
                _ => {}
            }
            let text = str::from_utf8(&self.line).map_err(|_| "it is not UTF-8 text")?;
            if let Some(point) = parse_point(text.trim_start_matches('\u{feff}').trim())? {
                points.push(point);
                line_numbers.push(self.number);
            }
            if !self.input.buffer().contains(&b'\n') {
                return Ok(true);
            }
        }
    }
}

/// `None` for a blank line.
fn parse_point(line: &str) -> Result<Option<Vec2>, String> {
    if line.is_empty() {
        return Ok(None);
    }
    let is_single =
        |field: &str| !field.is_empty() && !field.contains(|c: char| c == ',' || c.is_whitespace());
    let fields = line.split_once(',').or_else(|| line.split_once(char::is_whitespace));
    match fields.map(|(x, z)| (x.trim(), z.trim())) {
        Some((x, z)) if is_single(x) && is_single(z) => Ok(Some(Vec2::new(parse_f32(x)?, parse_f32(z)?))),
        _ => Err(format!("expected two numbers, x and z, but found `{line}`")),
    }
}

fn parse_f32(text: &str) -> Result<f32, String> {
    let number = parse_number(text)? as f32;
    if number.is_finite() { Ok(number) } else { Err(format!("`{text}` is beyond the range of an f32")) }
}

/// `None` if a number is not finite, which JSON cannot say.
fn push_json(out: &mut Vec<u8>, SurfacePoint { position, normal, velocity }: SurfacePoint) -> Option<()> {
    let fields = [("{\"position\":[", position), ("],\"normal\":[", normal), ("],\"velocity\":[", velocity)];
    fields.iter().all(|(_, vector)| Vec3::is_finite(*vector)).then_some(())?;
    let mut digits = ryu::Buffer::new();
    for (key, vector) in fields {
        for (before, number) in [key, ",", ","].into_iter().zip(vector.to_array()) {
            out.extend_from_slice(before.as_bytes());
            // Adding zero turns -0 into 0.
            out.extend_from_slice(digits.format_finite(number + 0.0).as_bytes());
        }
    }
    out.extend_from_slice(b"]}\n");
    Some(())
}
