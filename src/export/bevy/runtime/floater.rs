//! Things that ride the waves.

use bevy::prelude::*;

use super::component::Water;

/// Keeps an entity that has no parent on the water: it follows the particle that rests at `at`, and tilts.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct Floater {
    /// World x and z. Change it to sail.
    pub at: Vec2,
    /// In radians, anticlockwise from above.
    pub heading: f32,
    /// Half its width and length. A long hull rides over short waves.
    pub half_size: Vec2,
    /// Of its origin, above the surface.
    pub height: f32,
    /// Which [`Water`] it is on, where there are several.
    pub water: Option<Entity>,
}

impl Floater {
    pub fn at(x: f32, z: f32) -> Self {
        Self {
            at: Vec2::new(x, z),
            heading: 0.0,
            half_size: Vec2::splat(0.5),
            height: 0.0,
            water: None,
        }
    }
}

pub(super) fn float(
    waters: Query<(Entity, &Water)>,
    floaters: Query<(Entity, &Floater)>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) {
    for (water_entity, water) in &waters {
        let Ok(placement) = transforms.p0().compute_global_transform(water_entity) else {
            continue;
        };
        let surface = water.surface(&placement);
        let mut transforms = transforms.p1();
        for (entity, floater) in floaters
            .iter()
            .filter(|(_, floater)| floater.water.is_none_or(|on| on == water_entity))
        {
            let Ok(mut transform) = transforms.get_mut(entity) else {
                continue;
            };
            let half_size = floater.half_size.max(Vec2::splat(0.01));
            let point = |side: Vec2| {
                surface
                    .particle(
                        floater.at + Vec2::from_angle(-floater.heading).rotate(side * half_size),
                    )
                    .position
            };
            let [right, left, stern, bow] = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(point);
            let centre = (right + left + stern + bow) / 4.0;
            // A graph can give NaN, which must not stick to the entity.
            if centre.is_finite() {
                transform.translation = centre + Vec3::Y * floater.height;
                transform.look_to(bow - stern, (stern - bow).cross(right - left));
            }
        }
    }
}
