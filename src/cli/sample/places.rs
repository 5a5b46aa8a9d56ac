//! The water at each `x z`, or `x z t`.

use std::borrow::Cow;

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use tideforge::{Surface, SurfacePoint};

use super::{Args, json, stream};
use crate::cli::Outcome;

const POINTS_A_TASK: usize = 1024;

pub fn run(args: &Args) -> Outcome {
    let surface = args.surface()?;
    let bed = args.bed.then(|| surface.bed()).transpose()?;
    let ask = |surface: &Surface, xz: &[Vec2], seconds: f64, points: &mut [SurfacePoint]| {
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
    stream::answer_lines(args, ["x", "z"], |xz, origins, seconds| {
        let mut points = vec![SurfacePoint::default(); xz.len()];
        points.par_chunks_mut(POINTS_A_TASK).enumerate().for_each(|(task, mut points)| {
            let (mut surface, own) = (Cow::Borrowed(&surface), task * POINTS_A_TASK..);
            for (xz, origin, seconds) in
                runs(&xz[own.clone()][..points.len()], &origins[own.clone()], &seconds[own])
            {
                if surface.origin() != origin {
                    surface.to_mut().set_origin(origin);
                }
                ask(&surface, xz, seconds, points.split_off_mut(..xz.len()).unwrap_or_default());
            }
        });
        Ok(json::print(&Vec::from_iter(points.iter().zip(origins)), |line, &(point, &origin)| {
            if surface.mesh().is_none() || !point.is_dry() {
                line.point(point, origin);
                let xz = (origin + point.position.xz().as_dvec2()).as_vec2();
                bed.inspect(|bed| line.number("bed_depth_m", point.position.y - bed.heights().height(xz)));
            }
        })?)
    })
}

/// The runs of places that share an origin and a time.
fn runs<'a>(
    xz: &'a [[f32; 2]],
    origins: &'a [DVec2],
    seconds: &'a [f64],
) -> impl Iterator<Item = (&'a [Vec2], DVec2, f64)> {
    let (xz, mut start): (&[Vec2], _) = (bytemuck::cast_slice(xz), 0);
    std::iter::from_fn(move || {
        let (first, shared) = (start, |index: usize| (origins[index], seconds[index]));
        start += (first..xz.len()).take_while(|&index| shared(index) == shared(first)).count();
        (start > first).then(|| (&xz[first..start], origins[first], seconds[first]))
    })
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
    stream::answer_lines(args, ["x", "z"], |xz, origins, seconds| {
        let mut points = Vec::with_capacity(xz.len());
        for (xz, origin, seconds) in runs(xz, origins, seconds) {
            // Far out, or past a plain shader's clock, the exports whose host does the frame work answer.
            let is_plain = SHADER_SECONDS.contains(&seconds) && origin == DVec2::ZERO;
            let probe = match &mut probes[usize::from(is_plain)] {
                Some(probe) => probe,
                none => {
                    let frame_work = if is_plain { FrameWork::Shader } else { FrameWork::Host };
                    none.insert(Probe::new(&gpu, &compiled, frame_work)?)
                }
            };
            probe.level_m = args.level;
            probe.parameters.set_origin(origin);
            points.extend(ask(probe, xz, seconds)?);
        }
        Ok(json::print(&Vec::from_iter(points.iter().zip(origins)), |line, &(point, &origin)| {
            line.point(point, origin)
        })?)
    })
}

#[cfg(not(feature = "render"))]
pub fn run_on_gpu(_: &Args) -> Outcome {
    Err("this build has no GPU support: build with the `render` feature".into())
}
