//! Finding the highest water over an x and z, on a mesh that waves move.
//!
//! From each sheet that lies there at rest, and from any rim that could have swayed over it, Newton's steps walk
//! across the triangles. They do not go by x and z, so they climb a fall as well as they cross a pool.
//!
//! The Rust exports ship this file, so it uses only glam, and the 2021 edition.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use crate::compile::queries::MOST_STEPS;
use crate::scene::water::queried::{Place, WaterMesh};

const MOST_SHEETS: u32 = 16;
/// Two triangles that are this near in height are one sheet.
const THINNEST_GAP_M: f64 = 1e-3;
/// Of the cones that rims are looked for over. The first finds the lip of a fall, and the second the nearest edge.
const RIM_SLOPES: [f64; 2] = [1.0, 32.0];
/// A rim is given up if it lies this many times farther off than it has swayed.
const RIM_REACH: f64 = 4.0;
/// A walk that gains less than this share of its step has met an edge.
const LEAST_GAIN: f64 = 0.02;
/// A walk that is stuck goes on from the sheet that has swayed there instead, this many times.
const MOST_JUMPS: u32 = 2;

/// A search in the mesh's own space. Its owner works out a step at [`Self::place`] for as long as it [`Self::goes_on`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Hunt {
    /// The place to try, and at the end the one that was found.
    pub place: Place,
    target: DVec2,
    sways: bool,
    walk: Option<Walk>,
    sheets_tried: u32,
    rims_tried: usize,
    /// The heights at rest of the highest sheet, and of the latest.
    top: f64,
    ceiling: f64,
    /// With its height.
    highest: Option<(f64, Place)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Walk {
    last_step: Vec3,
    was_short: bool,
    steps: u32,
    jumps: u32,
}

impl Hunt {
    /// `sways` says whether the water moves sideways.
    pub fn new(mesh: &WaterMesh, xz: DVec2, sways: bool) -> Self {
        let (top, ceiling) = (f64::NEG_INFINITY, f64::INFINITY);
        let mut hunt = Self { target: xz, sways, top, ceiling, ..Self::default() };
        hunt.start_walk(mesh);
        hunt
    }

    /// One that has ended at a place, or has found none.
    pub fn ended(place: Option<Place>) -> Self {
        Self { place: place.unwrap_or_default(), highest: place.map(|place| (0.0, place)), ..Self::default() }
    }

    pub fn goes_on(&self) -> bool {
        self.walk.is_some()
    }

    pub fn has_found(&self) -> bool {
        self.highest.is_some()
    }

    /// Along one of the place's ways.
    pub fn last_step(&self, way: usize) -> f32 {
        self.walk.map_or(0.0, |walk| walk.last_step.dot(self.place.ways[way]))
    }

    /// Takes a step along the place's ways, given whether that is more than rounding, and the offset at the place.
    pub fn step(&mut self, mesh: &WaterMesh, step: Vec2, is_long: bool, offset: Vec3) {
        let Some(walk) = self.walk else { return };
        let (from, offset) = (self.place, offset.as_dvec3());
        if !self.sways || !offset.is_finite() {
            return self.end_walk(mesh, Some(from), offset.y);
        }
        let is_new_rim = self.rims_tried > 0 && walk.steps == 0 && walk.jumps == 0;
        if is_new_rim && from.position.xz().distance(self.target) > RIM_REACH * offset.xz().length() {
            return self.end_walk(mesh, None, offset.y);
        }
        let (to, is_in_triangle) = mesh.stepped(&from, step);
        // A short step onto another slope may have left a long one to take.
        if !is_long && (is_in_triangle || walk.was_short) {
            return self.end_walk(mesh, Some(to), offset.y);
        }
        let is_at_edge =
            is_long && to.position.distance(from.position) <= LEAST_GAIN * f64::from(step.length());
        if !is_at_edge && walk.steps < MOST_STEPS {
            let last_step = from.ways[0] * step.x + from.ways[1] * step.y;
            self.walk = Some(Walk { last_step, was_short: !is_long, steps: walk.steps + 1, ..walk });
            self.place = to;
            return;
        }
        match mesh.over(self.target - offset.xz(), f64::INFINITY) {
            Some(place) if walk.jumps < MOST_JUMPS => {
                (self.place, self.walk) = (place, Some(Walk { jumps: walk.jumps + 1, ..Walk::default() }));
            }
            // The surface is torn here, or there is none.
            nearest => self.end_walk(mesh, nearest, offset.y),
        }
    }

    fn end_walk(&mut self, mesh: &WaterMesh, found: Option<Place>, rise_m: f64) {
        let found = found.map(|place| (place.position.y + rise_m, place));
        let is_higher = |found: &(f64, Place)| self.highest.is_none_or(|highest| found.0 > highest.0);
        self.highest = found.filter(is_higher).or(self.highest);
        self.start_walk(mesh);
    }

    fn start_walk(&mut self, mesh: &WaterMesh) {
        let start = self.next_sheet(mesh).or_else(|| self.next_rim(mesh));
        self.walk = start.map(|_| Walk::default());
        self.place = start.or(self.highest.map(|(_, place)| place)).unwrap_or_default();
    }

    fn next_sheet(&mut self, mesh: &WaterMesh) -> Option<Place> {
        if self.rims_tried > 0 || self.sheets_tried == MOST_SHEETS {
            return None;
        }
        let place = mesh.over(self.target, self.ceiling)?;
        (self.top, self.ceiling) = (self.top.max(place.position.y), place.position.y - THINNEST_GAP_M);
        self.sheets_tried += 1;
        Some(place)
    }

    fn next_rim(&mut self, mesh: &WaterMesh) -> Option<Place> {
        let slope = RIM_SLOPES.get(self.rims_tried).filter(|_| self.sways)?;
        self.rims_tried += 1;
        mesh.overlooking(self.target, *slope, self.top + THINNEST_GAP_M)
    }
}
