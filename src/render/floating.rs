//! What the water's surface does to the objects in the scene: where they float, and how wet they are.

use glam::{Mat4, Quat, Vec3};

use super::grid::Focus;
use super::opaque::{Object, WetMark};
use crate::graph::Floater;

/// The floaters where they start, and the patches of fine mesh under them.
pub fn at_rest(floaters: &[Floater]) -> (Vec<Object>, Vec<Focus>) {
    let position = |floater: &Floater| Vec3::new(floater.at.x, 0.0, floater.at.y);
    let object = |floater: &Floater| Object {
        shape: Some(floater.shape),
        world_from_model: Mat4::from_rotation_translation(
            Quat::from_rotation_y(floater.yaw_deg.to_radians()),
            position(floater),
        ),
        wet_mark: WetMark::level(),
    };
    let focus =
        |floater: &Floater| Focus { at: position(floater), radius_m: 1.5, cell_m: 0.0625, growth: 0.2 };
    (floaters.iter().map(object).collect(), floaters.iter().map(focus).collect())
}
