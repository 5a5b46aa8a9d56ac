//! What lies behind the clouds, if there are any.

use std::borrow::Cow;

use glam::{UVec2, Vec3};
use half::f16;

use super::atmosphere::{CLEAR_SKY_SIZE, Lighting, clear_sky};
use super::panorama::Panorama;
use crate::graph::Sky;

/// The user's panorama, or else the cloudless dome.
pub struct SkyMap<'a> {
    pub lighting: Lighting,
    pub size: UVec2,
    pub texels: Cow<'a, [Vec3]>,
    pub is_panorama: bool,
}

impl<'a> SkyMap<'a> {
    pub fn new(sky: &Sky, panorama: Option<&'a Panorama>) -> Self {
        let Some(image) = panorama else {
            let (lighting, texels) = clear_sky(sky);
            return Self { lighting, size: CLEAR_SKY_SIZE, texels: texels.into(), is_panorama: false };
        };
        let (lighting, texels) = (image.lighting(sky.turn_deg), Cow::from(&image.texels));
        Self { lighting, size: image.size, texels, is_panorama: true }
    }
}

/// Light as `rgba16float` texels.
pub fn half_floats(texels: impl Iterator<Item = Vec3>) -> Vec<[f16; 4]> {
    texels.map(|texel| texel.min(Vec3::splat(60_000.0)).extend(1.0).to_array().map(f16::from_f32)).collect()
}
