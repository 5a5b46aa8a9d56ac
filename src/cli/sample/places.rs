//! The water at each `x z`, or `x z t`.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use tideforge::SurfacePoint;

use super::{Args, json, stream};
use crate::cli::Outcome;

const POINTS_A_TASK: usize = 1024;

pub fn run(args: &Args) -> Outcome {
    let surface = args.surface()?;
    let bed = args.bed.then(|| surface.bed()).transpose()?;
    let ask = |xz: &[Vec2], seconds: f64, points: &mut [SurfacePoint]| {
        if args.rest {
            surface.particles(xz, seconds, points)
        } else {
            surface.points(xz, seconds, points)
        }
        if let Some(depth_m) = args.depth {
            let below = |point: &SurfacePoint| point.position - Vec3::Y * depth_m;
            let places: Vec<Vec3> = points.iter().map(below).collect();
            let mut deep = points.to_vec();
            surface.points_at_depth(&places, seconds, &mut deep);
            points.iter_mut().zip(deep).for_each(|(point, deep)| point.velocity = deep.velocity);
        }
    };
    stream::answer_lines(args, ["x", "z"], |xz, seconds| {
        let mut points = vec![SurfacePoint::default(); xz.len()];
        let questions = xz.par_chunks(POINTS_A_TASK).zip(seconds.par_chunks(POINTS_A_TASK));
        questions.zip(points.par_chunks_mut(POINTS_A_TASK)).for_each(|((xz, seconds), mut points)| {
            for (xz, seconds) in at_each_time(xz, seconds) {
                ask(xz, seconds, points.split_off_mut(..xz.len()).unwrap_or_default());
            }
        });
        Ok(json::print(&points, |line, point| {
            if surface.mesh().is_none() || !point.is_dry() {
                line.point(point);
                bed.inspect(|bed| {
                    line.number("bed_depth_m", point.position.y - bed.heights().height(point.position.xz()))
                });
            }
        })?)
    })
}

/// The runs of places that share a time.
fn at_each_time<'a>(xz: &'a [[f32; 2]], seconds: &'a [f64]) -> impl Iterator<Item = (&'a [Vec2], f64)> {
    let mut xz: &[Vec2] = bytemuck::cast_slice(xz);
    seconds.chunk_by(|a, b| a == b).map(move |run| (xz.split_off(..run.len()).unwrap_or_default(), run[0]))
}

#[cfg(feature = "render")]
pub fn run_on_gpu(args: &Args) -> Outcome {
    use tideforge::codegen::FrameWork;
    use tideforge::compile::Geometry;
    use tideforge::plan::host::SHADER_SECONDS;
    use tideforge::render::{Gpu, Probe};

    let (_, compiled) = args.compiled()?;
    if compiled.geometry == Geometry::Mesh {
        let cause =
            "its water lies on a mesh, and the queries in WGSL cover only level water; leave out --gpu";
        return Err(format!("{}: {cause}", compiled.name).into());
    }
    let gpu = Gpu::new()?;
    let (mut probes, ask) = ([None, None], if args.rest { Probe::particles } else { Probe::points });
    stream::answer_lines(args, ["x", "z"], |xz, seconds| {
        let mut points = Vec::with_capacity(xz.len());
        for (xz, seconds) in at_each_time(xz, seconds) {
            // Past a plain shader's clock, only the exports whose host keeps time can answer.
            let is_plain = SHADER_SECONDS.contains(&seconds);
            let probe = match &mut probes[usize::from(is_plain)] {
                Some(probe) => probe,
                none => {
                    let frame_work = if is_plain { FrameWork::Shader } else { FrameWork::Host };
                    none.insert(Probe::new(&gpu, &compiled, frame_work)?)
                }
            };
            probe.level_m = args.level;
            points.extend(ask(probe, xz, seconds)?);
        }
        Ok(json::print(&points, json::Line::point)?)
    })
}

#[cfg(not(feature = "render"))]
pub fn run_on_gpu(_: &Args) -> Outcome {
    Err("this build has no GPU support: build with the `render` feature".into())
}
