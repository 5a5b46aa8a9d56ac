//! The light and sky that the graph was made under, for a game that has none of its own yet.

use bevy::light::Skybox;
use bevy::prelude::*;

use super::graph::SKY;
use super::images::Images;

/// The luminance that shows as white at Bevy's default exposure, in candela per square metre.
pub(super) const WHITE: f32 = 1000.0;
/// A blur from 0 to 1 crosses this many mips of the preview's sky, which has more than ours.
pub(super) const BLUR_MIPS: f32 = 6.0;

/// The graph's sun or moon.
pub fn sun() -> impl Bundle {
    let light = DirectionalLight {
        color: LinearRgba::from_vec3(SKY.sun_color).into(),
        illuminance: WHITE * std::f32::consts::PI,
        shadow_maps_enabled: true,
        ..default()
    };
    (
        light,
        Transform::default().looking_to(-SKY.sun_direction, Vec3::Y),
    )
}

/// Gives a camera the graph's sky, and the ambient light that comes from it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WaterSky;

pub(super) fn equip_cameras(
    mut commands: Commands,
    cameras: Query<Entity, Added<WaterSky>>,
    images: Res<Images>,
) {
    for camera in &cameras {
        commands.entity(camera).insert((
            Skybox {
                image: Some(images.sky.clone()),
                brightness: WHITE,
                ..default()
            },
            AmbientLight {
                color: LinearRgba::from_vec3(SKY.ambient_color).into(),
                brightness: WHITE,
                ..default()
            },
        ));
    }
}
