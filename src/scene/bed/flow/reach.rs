//! The water that a flow is solved in.

use crate::scene::bed::height_map::{HeightMap, Placement};
use crate::scene::bed::lattice::Lattice;
use crate::scene::bed::still_water::StillWater;

/// Shallower water is land.
const SHALLOWEST_M: f32 = 0.002;
/// The current goes no deeper, so that open sea is all alike.
const DEEPEST_M: f32 = 30.0;
/// A drop of this much within two cells is a fall, which is taken to be at least this thick.
const LEAST_FALL_M: f32 = 0.5;
const FALL_DEPTH_M: f32 = 0.3;
/// In this depth the bed's friction halves the speed.
const HALF_SPEED_DEPTH_M: f32 = 0.35;

pub struct Reach {
    pub lattice: Lattice,
    /// The world y of the surface, or minus infinity where there is none.
    pub levels_m: Vec<f32>,
    /// Zero on land.
    pub depths_m: Vec<f32>,
    pub wet: Vec<usize>,
    /// Whether the water goes on beyond the map's edge.
    pub is_open: bool,
}

impl Reach {
    pub fn new(bed: &HeightMap, water: &StillWater, placement: Placement) -> Self {
        let lattice = Lattice::new(placement);
        let levels_m = water.levels_m(&lattice);
        let highest_beside_m = |cell: usize| {
            let beside = |cell: usize| lattice.neighbours(cell).into_iter().flatten();
            beside(cell)
                .chain(beside(cell).flat_map(beside))
                .map(|near| levels_m[near])
                .fold(f32::MIN, f32::max)
        };
        let is_open = matches!(water, StillWater::Level(_));
        let depth_m = |cell: usize| {
            let (level_m, bed_m) = (levels_m[cell], bed.height(placement.centre + lattice.middle_m(cell)));
            match level_m - bed_m {
                depth_m if depth_m >= SHALLOWEST_M => depth_m.min(DEEPEST_M),
                _ if is_open || !level_m.is_finite() => 0.0,
                // The map rounds a cliff off, and so may lie above the foot of a fall that hugs it.
                _ if highest_beside_m(cell) > bed_m.max(level_m + LEAST_FALL_M) => FALL_DEPTH_M,
                _ => 0.0,
            }
        };
        let depths_m: Vec<f32> = (0..lattice.count()).map(depth_m).collect();
        let wet = (0..lattice.count()).filter(|&cell| depths_m[cell] > 0.0).collect();
        Self { lattice, levels_m, depths_m, wet, is_open }
    }

    pub fn is_wet(&self, cell: usize) -> bool {
        self.depths_m[cell] > 0.0
    }

    /// For each cell, how readily water passes to the next along +x and along +z.
    pub fn conductances(&self, openness: impl Fn(usize) -> f32) -> Vec<[f64; 2]> {
        let resistance = |cell: usize, axis: usize| {
            let (depth_m, width_m) = (self.depths_m[cell], self.lattice.width_m(cell));
            let conductivity = openness(cell) * depth_m * depth_m / (depth_m + HALF_SPEED_DEPTH_M);
            f64::from(0.5 * width_m[axis] / (width_m[1 - axis] * conductivity))
        };
        let mut conductances = vec![[0.0; 2]; self.lattice.count()];
        for &cell in &self.wet {
            let [_, east, _, south] = self.lattice.neighbours(cell);
            for (axis, next) in [(0, east), (1, south)] {
                if let Some(next) = next.filter(|&next| self.is_wet(next)) {
                    conductances[cell][axis] = 1.0 / (resistance(cell, axis) + resistance(next, axis));
                }
            }
        }
        conductances
    }
}
