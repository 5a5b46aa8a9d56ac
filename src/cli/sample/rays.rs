//! Where each ray, `x y z dx dy dz` or that and a time, first crosses the water.

use std::borrow::Cow;

use glam::Vec3;
use rayon::prelude::*;
use tideforge::{RayHit, Surface, SurfacePoint};

use super::{Args, json, stream};
use crate::cli::Outcome;

pub fn run(args: &Args) -> Outcome {
    let (surface, max_distance_m) = (args.surface()?, args.max_distance.unwrap_or(f32::INFINITY));
    stream::answer_lines(args, ["x", "y", "z", "dx", "dy", "dz"], |rays, origins, seconds| {
        let cast = |surface: &mut Cow<Surface>, line: usize| {
            if surface.origin() != origins[line] {
                surface.to_mut().set_origin(origins[line]);
            }
            let [start, direction] = [0, 3].map(|first| Vec3::from_slice(&rays[line][first..]));
            (surface.cast_ray(start, direction, max_distance_m, seconds[line]), origins[line])
        };
        let hits: Vec<_> = (0..rays.len()).into_par_iter().map_with(Cow::Borrowed(&surface), cast).collect();
        Ok(json::print(&hits, |line, &(hit, origin)| {
            if let Some(RayHit { position, normal, velocity, distance_m }) = hit {
                line.point(&SurfacePoint { position, normal, velocity }, origin);
                line.number("distance_m", distance_m);
            }
        })?)
    })
}
