//! What lies under the water in the `sphere` and `flat` scenes, so that depth effects have something to show.

use glam::Vec3;

use super::Scenery;
use crate::scene::models::{Material, Model, color, on_sphere};
use crate::scene::noise::{smoothstep, solid};

pub const SPHERE_RADIUS_M: f32 = 4.0;
const RAMP_DEPTH_M: f32 = 4.0;

/// A rock inside the sphere, whose peaks break the surface as islands.
pub fn planet() -> Scenery {
    let mut model = Model::default();
    model.sheet(192, 96, |uv| {
        let outward = on_sphere(uv);
        let height_m = 1.7 * solid(outward * 1.1, 3, 9) - 0.95;
        let height_m = if height_m > 0.0 { 0.5 * height_m } else { -2.0 * (-0.5 * height_m).tanh() };
        let paint = Material::Rock.colored(0xc4b08a).mixed(color(0x5d7a36), smoothstep(0.08, 0.2, height_m));
        (outward * (SPHERE_RADIUS_M + height_m), paint)
    });
    let mut scenery = Scenery::default();
    scenery.add(&model);
    scenery
}

/// Sand under a unit square, from the surface at its top edge down to [`RAMP_DEPTH_M`] at its bottom edge.
pub fn ramp() -> Scenery {
    let mut model = Model::default();
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    model.polygon(
        &corners.map(|[x, z]| Vec3::new(x, -RAMP_DEPTH_M * (z + 0.5), z)),
        Vec3::new(0.0, 1.0, RAMP_DEPTH_M),
        Material::Sand.colored(0),
    );
    let mut scenery = Scenery::default();
    scenery.add(&model);
    scenery
}
