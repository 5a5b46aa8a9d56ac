//! The user's own sky: an equirectangular image, and the sun and ambient light found in it.

use std::f32::consts::{PI, TAU};
use std::path::Path;

use glam::{Quat, UVec2, Vec3, Vec4};
use image::{ImageBuffer, Pixel, Rgb};

use super::atmosphere::{Lighting, direction, luminance};
use crate::graph::FileError;
use crate::texture::file::{self, Outcome};
use crate::texture::{Depth, decoded_bytes, linear};

const MAX_FILE_MIB: u64 = 1024;
const MAX_SIZE: UVec2 = UVec2::new(16_384, 8_192);
/// Larger images are averaged down to this width.
const KEPT_WIDTH: u32 = 4096;
/// Brighter than this, a texel is part of the sun. `shaders/sky_bake.wgsl` has the same number.
const SKY_LIMIT: f32 = 6.0;

pub struct Panorama {
    pub size: UVec2,
    /// Linear light, scaled to the built-in sky's exposure.
    pub texels: Vec<Vec3>,
    lighting: Lighting,
}

impl Panorama {
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let (size, mut texels) = decode(path).map_err(|error| FileError::new(path, error))?;
        let on_ground = |light: &Lighting| light.ambient_color + light.light_color * light.towards_light.y;
        let exposure = 1.2 / luminance(on_ground(&measure(size, &texels, f32::MAX))).max(1e-6);
        // Files come in any unit, so they are levelled; but a dim sky is not pushed past white.
        let mean = texels.iter().map(|&texel| f64::from(luminance(texel))).sum::<f64>() / texels.len() as f64;
        let exposure = exposure.min(0.45 / (mean as f32).max(1e-6));
        for texel in &mut texels {
            *texel *= exposure;
        }
        Ok(Self { size, lighting: measure(size, &texels, SKY_LIMIT), texels })
    }

    pub fn lighting(&self, turn_deg: f32) -> Lighting {
        let towards_light = Quat::from_rotation_y(-turn_deg.to_radians()) * self.lighting.towards_light;
        Lighting { towards_light, ..self.lighting }
    }
}

fn decode(path: &Path) -> Outcome<(UVec2, Vec<Vec3>)> {
    let (header, image) = file::read(path, MAX_FILE_MIB, |width, height| {
        let fits = height > 0 && width > height && UVec2::new(width, height).cmple(MAX_SIZE).all();
        let UVec2 { x, y } = MAX_SIZE;
        (!fits).then(|| format!("a panorama must be about twice as wide as high, and at most {x}x{y}"))
    })?;
    Ok(match header.layout.depth {
        Depth::Byte => shrunk(&image.into_rgb8(), |byte| decoded_bytes(true)[usize::from(byte)]),
        Depth::Wide => {
            let light: Vec<f32> =
                (0..=u16::MAX).map(|word| linear(f32::from(word) / 65535.0, true)).collect();
            shrunk(&image.into_rgb16(), |word| light[usize::from(word)])
        }
        Depth::Float => shrunk(&image.into_rgb32f(), |value| linear(value, false).clamp(0.0, 1e12)),
    })
}

/// An image as linear light, no wider than [`KEPT_WIDTH`].
fn shrunk<T: Copy>(image: &ImageBuffer<Rgb<T>, Vec<T>>, linear: impl Fn(T) -> f32) -> (UVec2, Vec<Vec3>)
where
    Rgb<T>: Pixel<Subpixel = T>,
{
    let shrink = image.width().div_ceil(KEPT_WIDTH);
    let size = UVec2::new(image.width().div_ceil(shrink), image.height().div_ceil(shrink));
    let mut sums = vec![Vec4::ZERO; (size.x * size.y) as usize];
    for (x, y, pixel) in image.enumerate_pixels() {
        sums[(y / shrink * size.x + x / shrink) as usize] += Vec3::from(pixel.0.map(&linear)).extend(1.0);
    }
    (size, sums.into_iter().map(|sum| sum.truncate() / sum.w).collect())
}

/// Splits the upper half into ambient light and, from what is brighter than `limit`, one sun.
fn measure(size: UVec2, texels: &[Vec3], limit: f32) -> Lighting {
    let (mut ambient_color, mut light_color, mut towards_light) = (Vec3::ZERO, Vec3::ZERO, Vec3::Y * 1e-9);
    for (row, y) in texels.chunks(size.x as usize).zip(0..size.y.div_ceil(2)) {
        let (across, up) = (PI * (y as f32 + 0.5) / size.y as f32).sin_cos();
        let solid_angle_over_pi = across * TAU / (size.x * size.y) as f32;
        let mut row_sky = Vec3::ZERO;
        for (&color, x) in row.iter().zip(0..) {
            let sky = color * (limit / luminance(color).max(1e-6)).min(1.0);
            row_sky += sky;
            if sky != color {
                let sun = (color - sky) * solid_angle_over_pi;
                light_color += sun;
                towards_light +=
                    direction(((x as f32 + 0.5) / size.x as f32 - 0.5) * TAU, up) * luminance(sun);
            }
        }
        ambient_color += row_sky * up * solid_angle_over_pi;
    }
    // A light exactly overhead would leave the shadow map without an "up".
    let towards_light = (towards_light.normalize_or(Vec3::Y) + Vec3::X * 1e-3).normalize();
    Lighting { towards_light, light_color, ambient_color, ..Default::default() }
}
