//! A ray cast, from its start to its answer.

use std::cell::RefCell;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::bounds::{Limits, OffsetBounds};
use super::form::{Form, scaled, sum};
use super::formula::{Formula, Moment};
use super::intervals::Intervals;
use super::net::Net;
use super::patch::Ray;
use super::search::{Cell, HIT_M, ROUNDING, Search, WORK_TO_DOUBLE, Water, level_rest};

/// Where sway has no bound, water that rests this near a ray is searched first, since the rest may have no end.
const NEARBY_M: f64 = 32.0;

/// Where a ray meets the water, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub position: Vec3,
    /// A unit vector out of the water, whichever side the ray came from.
    pub normal: Vec3,
    /// Of the water there, in metres a second.
    pub velocity: Vec3,
    /// From the ray's origin.
    pub distance_m: f32,
}

/// A thread's working memory.
#[derive(Default)]
struct Scratch {
    cells: BinaryHeap<Cell>,
    forms: Vec<Form>,
    /// The stamp of the limits, and the time, that `forms` were prepared for.
    prepared: (u64, f64),
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// The first crossing, from above or below.
pub fn cast(formula: &Formula, limits: &Limits, water: &impl Water, ray: Ray) -> Option<RayHit> {
    let seconds = Some(water.seconds()).filter(|seconds| seconds.is_finite())?;
    let (cell, is_smooth) = SCRATCH.with_borrow_mut(|Scratch { cells, forms, prepared }| {
        cells.clear();
        let mut search = Search { water, ray, cells, serial: 0, work: 0, found: None };
        if let Some(curvature) = water.vertices().map_or_else(|| limits.curvature(formula), |_| None) {
            let sway = |way: DVec2| curvature.reach(DVec3::new(way.x, 0.0, way.y));
            search.list_level_water(limits.offset, sway);
            let mut net = None;
            while let Some(cell) = search.next() {
                let net = net.get_or_insert_with(|| Net::new(&ray, curvature, limits.offset));
                net.divide(&mut search, cell);
            }
        } else {
            let moment = Moment { seconds: Some(seconds), is_drawn: false };
            if std::mem::replace(prepared, (limits.stamp, seconds)) != *prepared {
                formula.prepare(water, moment, forms);
            }
            in_intervals(&mut search, limits, Intervals { formula, moment, forms });
        }
        search.found
    })?;

    let place = cell.triangle.map_or_else(|| level_rest(&ray, cell.centre()), |_| cell.centre());
    let [position, normal, velocity] = water.particle(cell.triangle, place);
    // A last step, to the tangent plane, takes out what is left of the cell's size.
    let (point, facing) = (position.as_dvec3(), normal.as_dvec3());
    let to_plane_m = facing.dot(point - ray.origin) / facing.dot(ray.direction);
    let is_short = (to_plane_m - cell.nearest_m).abs() < 3.0 * HIT_M + 50.0 * ROUNDING * point.length();
    let distance_m = if is_smooth && is_short { to_plane_m } else { cell.nearest_m };
    // Adding zero drops the sign of -0.
    let distance_m = distance_m.clamp(0.0, ray.length_m) + 0.0;
    let position = (ray.origin + ray.direction * distance_m).as_vec3();
    Some(RayHit { position, normal, velocity, distance_m: distance_m as f32 })
}

fn in_intervals(search: &mut Search<impl Water>, limits: &Limits, mut intervals: Intervals) {
    let (water, mut offset) = (search.water, limits.offset);
    // What drifts away with time is bounded at any one time.
    if !offset.is_finite() {
        let anywhere = |index: usize| Form::rough(0.0, limits.attributes[index]);
        offset =
            OffsetBounds::of(intervals.formula.enclose(water, intervals.moment, &anywhere, intervals.forms));
    }
    let along = |axis: usize, by: f64| scaled([offset.min[axis].into(), offset.max[axis].into()], by);
    let sway = |way: DVec2| sum(along(0, way.x), along(2, way.y));
    let is_endless = water.vertices().is_none() && !(offset.max - offset.min).xz().is_finite();
    let reach_m = if is_endless { NEARBY_M } else { f64::INFINITY };
    match water.vertices() {
        Some(vertices) => search.list_triangles(offset, vertices),
        None => search.list_level_water(offset, |way| sway(way).map(|end| end.clamp(-reach_m, reach_m))),
    }
    while let Some(cell) = search.next() {
        intervals.divide(search, cell);
    }
    if is_endless {
        search.work = 0;
        search.cells.clear();
        search.list_level_water(offset, sway);
        while let Some(cell) = search.next().filter(|_| search.work < WORK_TO_DOUBLE) {
            intervals.divide(search, cell);
        }
    }
}
