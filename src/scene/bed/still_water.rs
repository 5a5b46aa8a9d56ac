//! Where the water lies at rest.

use glam::Vec3;

use super::lattice::Lattice;

#[derive(Clone)]
pub enum StillWater {
    /// At this world y.
    Level(f32),
    /// On these triangles, in world space.
    Mesh(Vec<[Vec3; 3]>),
}

impl StillWater {
    /// Its world y at each cell, or minus infinity where there is none.
    pub(super) fn levels_m(&self, lattice: &Lattice) -> Vec<f32> {
        match self {
            Self::Level(level_m) => vec![*level_m; lattice.count()],
            Self::Mesh(triangles) => lattice.highest(triangles),
        }
    }
}
