//! A body of water, and its clock.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::prelude::*;

use super::graph::SKY;
use super::surface::{HeightMap, Parameters, Surface};

/// A body of water, at the height of its `Transform`.
///
/// With no `Mesh3d` of its own it gets that of the graph's scene, or one that reaches the horizon.
#[derive(Component, Clone, Debug)]
#[require(Transform, Visibility, NoFrustumCulling)]
pub struct Water {
    pub parameters: Parameters,
    /// The water's own clock, which never wraps. Set it to keep a network game in step.
    pub seconds: f64,
    /// How fast that clock follows Bevy's `Time`.
    pub speed: f64,
    /// The share of light that haze takes in a metre. A camera's exponential `DistanceFog` replaces it.
    pub fog_per_m: f32,
    /// The game's own ground, in place of the bed that was exported.
    pub bed: Option<HeightMap>,
}

impl Default for Water {
    fn default() -> Self {
        Self {
            parameters: Parameters::default(),
            seconds: 0.0,
            speed: 1.0,
            fog_per_m: SKY.fog_per_m,
            bed: None,
        }
    }
}

impl Water {
    /// The surface that is drawn this frame, to ask for heights, normals and velocities.
    pub fn surface(&self, transform: &GlobalTransform) -> Surface {
        let surface = Surface::placed(&self.parameters, transform.affine(), self.seconds);
        self.bed.iter().fold(surface, Surface::over)
    }
}

pub(super) fn advance(time: Res<Time>, mut waters: Query<&mut Water>) {
    for mut water in &mut waters {
        water.seconds += water.speed * time.delta_secs_f64();
    }
}
