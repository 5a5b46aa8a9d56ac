//! The search for where a ray first meets the water.
//!
//! The search is over the water at rest, so sway and folds need no care. It takes the nearest rectangle that is
//! left, and drops the part of it whose water provably misses the ray. What remains is divided until it is flat.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::bounds::OffsetBounds;
use super::form::Range;
use super::formula::{ATTRIBUTES, Source};
use super::patch::{Patch, Ray, through_triangle};
use crate::support::portable::{max, min};

/// How far across level water a ray is followed, once it is among the waves.
const LONGEST_RUN_M: f64 = 1e5;
/// Stands for a sway that has no bound.
const WIDEST_SWAY_M: f64 = 1e6;
/// A ray that comes this near the surface has met it.
const TOUCH_M: f64 = 5e-5;
/// A flat rectangle no larger than this is a hit.
pub const HIT_M: f64 = 1e-2;
/// A rectangle this small that is still not flat holds a jump, and its corners decide.
pub const FINEST_M: f64 = 5e-4;
/// That size doubles each time that a ray has cost this much, which ends every search.
pub const WORK_TO_DOUBLE: u32 = 1 << 21;
/// How far `f32` arithmetic may misplace a wave, as a share of its distance from the origin.
pub const ROUNDING: f64 = 2.5e-7;

/// The water at one time, as a ray needs it.
pub trait Water: Source {
    fn seconds(&self) -> f64;
    /// The world x and z from which positions are given. The formula reads the world's own.
    fn origin(&self) -> DVec2;
    /// Where the origin of the mesh lies, or the height of level water.
    fn shift(&self) -> DVec3;
    /// `None` for level water.
    fn vertices(&self) -> Option<&[[f32; ATTRIBUTES]]>;
    /// Lists the corners of a mesh's triangles, but need not list those inside a box that is not wanted.
    fn triangles(&self, is_wanted: &dyn Fn([Vec3; 2]) -> bool, list: &mut dyn FnMut([u32; 3]));
    /// Of level water that rests at each x and z.
    fn offsets(&self, rests: &[Vec2], offsets: &mut [Vec3]);
    /// The position, normal and velocity of level water that rests at an x and z, or of a mesh at the weights of a
    /// triangle's second and third corners.
    fn particle(&self, triangle: Option<[u32; 3]>, place: DVec2) -> [Vec3; 3];
}

/// A rectangle of the water at rest: in metres along and across the ray, or in the weights of a triangle's corners.
#[derive(Clone, Copy)]
pub struct Cell {
    /// No crossing in it is nearer.
    pub nearest_m: f64,
    /// Of two that are as near, the earlier one is taken, so that a hopeless one starves no other.
    pub serial: u32,
    pub triangle: Option<[u32; 3]>,
    pub low: DVec2,
    pub high: DVec2,
}

impl Ord for Cell {
    fn cmp(&self, other: &Self) -> Ordering {
        other.nearest_m.total_cmp(&self.nearest_m).then(other.serial.cmp(&self.serial))
    }
}

impl PartialOrd for Cell {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cell {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cell {}

impl Cell {
    pub fn centre(&self) -> DVec2 {
        (self.low + self.high) * 0.5
    }

    pub fn half(&self) -> DVec2 {
        (self.high - self.low) * 0.5
    }
}

pub struct Search<'a, W> {
    pub water: &'a W,
    pub ray: Ray,
    pub cells: &'a mut BinaryHeap<Cell>,
    pub serial: u32,
    /// In corners whose offset has been asked for.
    pub work: u32,
    /// The nearest crossing so far, and whether the surface is smooth there.
    pub found: Option<(Cell, bool)>,
}

/// The x and z of a place that is given along and across a ray.
#[inline]
pub fn level_rest(ray: &Ray, place: DVec2) -> DVec2 {
    ray.origin.xz() + ray.heading * place.x + ray.heading.perp() * place.y
}

impl<W: Water> Search<'_, W> {
    /// Lists the level water whose waves can reach the ray. `sway` gives what they can be along a direction.
    pub fn list_level_water(&mut self, offset: OffsetBounds, sway: impl Fn(DVec2) -> Range) {
        let (ray, level) = (self.ray, self.water.shift().y);
        let low = DVec3::NEG_INFINITY.with_y(level + f64::from(offset.min.y) - TOUCH_M);
        let high = DVec3::INFINITY.with_y(level + f64::from(offset.max.y) + TOUCH_M);
        let Some([near, far]) = ray.inside(low, high) else { return };
        let [along, aside] = [ray.heading, ray.heading.perp()]
            .map(|way| sway(way).map(|end| end.clamp(-WIDEST_SWAY_M, WIDEST_SWAY_M)));
        let (first, last) = (near * ray.run(), min(far * ray.run(), near * ray.run() + LONGEST_RUN_M));
        let (low, high) = (DVec2::new(first - along[1], -aside[1]), DVec2::new(last - along[0], -aside[0]));
        self.keep(Cell { nearest_m: near, serial: 0, triangle: None, low, high });
    }

    /// The same for the triangles of a mesh.
    pub fn list_triangles(&mut self, offset: OffsetBounds, vertices: &[[f32; ATTRIBUTES]]) {
        let (water, ray) = (self.water, self.ray);
        let (low, high) = (
            water.shift() + offset.min.as_dvec3() - TOUCH_M,
            water.shift() + offset.max.as_dvec3() + TOUCH_M,
        );
        let meets = |[least, most]: [Vec3; 2]| ray.inside(least.as_dvec3() + low, most.as_dvec3() + high);
        water.triangles(&|corners| meets(corners).is_some(), &mut |triangle| {
            let [a, b, c] = triangle.map(|vertex| Vec3::from_slice(&vertices[vertex as usize]));
            if let Some([nearest_m, _]) = meets([a.min(b).min(c), a.max(b).max(c)]) {
                let (low, high) = (DVec2::ZERO, DVec2::ONE);
                self.keep(Cell { nearest_m, serial: 0, triangle: Some(triangle), low, high });
            }
        });
    }

    /// The nearest cell that may hold an earlier crossing than the one that has been found.
    pub fn next(&mut self) -> Option<Cell> {
        // One that is earlier by less than this is the same.
        let limit_m = self.found.map_or(f64::INFINITY, |(found, _)| found.nearest_m - FINEST_M);
        self.cells.pop().filter(|cell| cell.nearest_m < limit_m)
    }

    pub fn keep(&mut self, cell: Cell) {
        self.serial += 1;
        self.cells.push(Cell { serial: self.serial, ..cell });
    }

    fn note_crossing(&mut self, cell: Cell, distance_m: f64, is_smooth: bool) {
        if self.found.is_none_or(|(found, _)| distance_m < found.nearest_m) {
            self.found = Some((Cell { nearest_m: distance_m, ..cell }, is_smooth));
        }
    }

    /// The size of a cell in metres.
    pub fn sides_m(&self, cell: &Cell) -> DVec2 {
        match cell.triangle {
            Some(_) => {
                let rest = [0, 1, 2].map(|axis| self.attribute(cell, axis).1);
                2.0 * rest.iter().map(|&slope| slope * slope).sum::<DVec2>().map(f64::sqrt)
            }
            None => cell.high - cell.low,
        }
    }

    pub fn finest_m(&self) -> f64 {
        FINEST_M * (1_u64 << (self.work / WORK_TO_DOUBLE).min(60)) as f64
    }

    /// The part of a cell that may meet the ray, unless there is none or it is a hit. `rounding` is in the patch's
    /// error already.
    #[inline]
    pub fn narrowed(&mut self, cell: Cell, patch: &Patch, rounding: DVec3) -> Option<Cell> {
        let part = patch.meeting()?;
        let [low, high] = part.map(|corner| cell.centre() + cell.half() * corner);
        let (distance_m, doubt_m) = patch.distance(part);
        let is_off_triangle = cell.triangle.is_some() && low.element_sum() > 1.0;
        if distance_m + doubt_m < 0.0 || distance_m - doubt_m > self.ray.length_m || is_off_triangle {
            return None;
        }
        let cell = Cell { nearest_m: max(cell.nearest_m, distance_m - doubt_m), low, high, ..cell };
        let is_flat = patch.error.cmple(2.0 * rounding + TOUCH_M).all();
        if is_flat && self.sides_m(&cell).max_element() <= HIT_M {
            self.note_crossing(cell, cell.nearest_m, true);
            return None;
        }
        Some(cell)
    }

    /// Notes a crossing of the two triangles between these corners.
    pub fn try_corners(&mut self, cell: Cell, mut corners: [DVec3; 4]) {
        // Where nothing sways, a cell is a line right under the ray.
        if cell.triangle.is_none() && cell.low.y == cell.high.y {
            corners.iter_mut().zip([-1.0, -1.0, 1.0, 1.0]).for_each(|(corner, side)| corner.x = side);
        }
        let [a, b, c, d] = corners;
        for distance_m in [[a, b, c], [b, d, c]].into_iter().filter_map(through_triangle) {
            if (0.0..=self.ray.length_m).contains(&distance_m) {
                self.note_crossing(cell, distance_m, false);
            }
        }
    }

    /// One of a vertex's numbers at the centre of a cell, and its change to the sides.
    pub fn attribute(&self, cell: &Cell, index: usize) -> (f64, DVec2) {
        let (ray, shift) = (&self.ray, if index < 3 { self.water.shift()[index] } else { 0.0 });
        let (start, rates) = match (cell.triangle.zip(self.water.vertices()), index) {
            (Some((triangle, vertices)), _) => {
                let [a, b, c] = triangle.map(|vertex| f64::from(vertices[vertex as usize][index]));
                (a + shift, DVec2::new(b - a, c - a))
            }
            (None, 0) => (ray.origin.x, DVec2::new(ray.heading.x, -ray.heading.y)),
            (None, 2) => (ray.origin.z, DVec2::new(ray.heading.y, ray.heading.x)),
            (None, _) => (shift, DVec2::ZERO),
        };
        (start + rates.dot(cell.centre()), rates * cell.half())
    }
}
