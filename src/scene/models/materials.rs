//! Tiling detail textures, painted once per process.
//!
//! Red scales the base colour (0.5 leaves it alone), green and blue hold the slope along u and v,
//! and alpha shifts the hue. `shaders/materials.wgsl` names the layers in the same order.

use std::f32::consts::TAU;
use std::sync::OnceLock;

use glam::Vec2;

use crate::scene::noise::{cell_random, lerp, scattering, smoothstep, tiling};
use crate::texture::Image;
use crate::texture::paint::{Nearest, at_texels, level_of_rows, unorm};

pub const SIDE: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Sand,
    Pebbles,
    Rock,
    Wood,
    Grass,
    Tiles,
}

struct Texel {
    tone: f32,
    /// In units of the texture's side.
    height: f32,
    hue: f32,
}

fn grain(uv: Vec2, seed: u32) -> f32 {
    cell_random((uv * SIDE as f32).as_ivec2(), seed).x - 0.5
}

fn sand(uv: Vec2) -> Texel {
    // Two ripple trains of different counts, blended, fork and merge as real ones do.
    let wander = 0.9 * tiling(uv, [3, 3], 3, 1);
    let ripple = |phase: f32| (TAU * phase).sin() + 0.22 * (2.0 * TAU * phase + 0.9).sin();
    let share = smoothstep(-0.25, 0.25, tiling(uv, [4, 3], 1, 5));
    let ripples =
        lerp(ripple(15.0 * uv.x + 3.0 * uv.y + wander), ripple(18.0 * uv.x + 2.0 * uv.y + wander), share);
    let mottle = tiling(uv, [12, 12], 3, 7);
    let shell = smoothstep(0.496, 0.5, grain(uv, 3).abs()) * grain(uv, 3).signum();
    Texel {
        tone: 0.5 + 0.022 * ripples + 0.025 * mottle + 0.07 * grain(uv, 2) + 0.13 * shell,
        height: 0.0021 * ripples + 0.0012 * mottle + 0.00022 * grain(uv, 4),
        hue: 0.5 + 0.3 * mottle,
    }
}

fn pebbles() -> impl Fn(Vec2) -> Texel {
    let sizes = [(47, 14), (23, 15), (9, 17)].map(|(cells, seed)| (cells, seed, scattering(cells, seed)));
    move |uv| {
        let warped = uv + 0.012 * Vec2::new(tiling(uv, [12, 12], 1, 11), tiling(uv, [12, 12], 1, 12));
        let mut top = Texel { tone: 0.24 + 0.14 * grain(uv, 13), height: 0.0, hue: 0.7 };
        for &(cells, seed, ref centres) in &sizes {
            let Nearest { first, second } = centres.nearest(warped);
            let random = cell_random(centres.cell(warped), seed);
            let radius =
                lerp(0.1, 0.68, random.z.powf(16.0 / cells as f32)) * if cells < 10 { 0.75 } else { 1.0 };
            let round = 1.0 - (first / radius).powi(2);
            let dome = (round * smoothstep(0.02, 0.3, second - first)).max(0.0).sqrt();
            let height = 0.5 * dome * radius / cells as f32;
            if height > top.height {
                let tone = lerp(0.36, 0.78, random.x * random.x) + 0.05 * grain(uv, 16);
                top = Texel { tone: tone * lerp(0.5, 1.0, dome), height, hue: random.y };
            }
        }
        top
    }
}

fn rock() -> impl Fn(Vec2) -> Texel {
    let slabs = scattering(5, 22);
    move |uv| {
        let (rough, broad) = (tiling(uv, [8, 8], 6, 21), tiling(uv, [3, 3], 2, 29));
        let Nearest { first, second } = slabs.nearest(uv + 0.035 * Vec2::new(rough, broad));
        let crack = smoothstep(0.05, 0.0, second - first) * smoothstep(-0.1, 0.4, broad);
        Texel {
            tone: 0.5 + 0.12 * rough + 0.05 * broad - 0.16 * crack + 0.1 * grain(uv, 23),
            height: 0.013 * rough - 0.004 * crack - 0.022 * first,
            hue: 0.5 + 0.6 * broad,
        }
    }
}

/// The grain runs along v.
fn wood(uv: Vec2) -> Texel {
    let bent = uv + Vec2::X * 0.014 * tiling(uv, [5, 3], 2, 31);
    let (fibres, bands) = (tiling(bent, [56, 2], 3, 33), tiling(bent, [9, 1], 2, 37));
    let split = smoothstep(0.5, 0.75, tiling(bent, [44, 2], 1, 39));
    let stain = tiling(uv, [4, 3], 3, 41);
    Texel {
        tone: 0.5 + 0.13 * fibres + 0.09 * bands + 0.07 * stain - 0.24 * split,
        height: 0.0016 * fibres - 0.003 * split,
        hue: 0.5 + 0.5 * stain,
    }
}

fn grass(uv: Vec2) -> Texel {
    let (tufts, blades) = (tiling(uv, [9, 9], 3, 51), tiling(uv, [80, 80], 2, 55));
    Texel {
        tone: 0.5 + 0.12 * tufts + 0.19 * blades,
        height: 0.006 * tufts + 0.0022 * blades,
        hue: 0.5 + 0.6 * tiling(uv, [5, 5], 3, 57),
    }
}

/// Eight tiles a side. Alpha is 1 on the grout.
fn tiles(uv: Vec2) -> Texel {
    let random = cell_random((uv * 8.0).as_ivec2(), 61);
    let from_centre = (uv * 8.0).fract() - 0.5;
    let to_edge = 0.5 - from_centre.abs().max_element();
    let lean = from_centre.dot(random.truncate() - 0.5) * 0.003;
    Texel {
        tone: 0.5 + 0.09 * (random.z - 0.5) + 0.015 * tiling(uv, [24, 24], 2, 62),
        height: smoothstep(0.0, 0.07, to_edge) * (0.0022 + lean),
        hue: smoothstep(0.04, 0.015, to_edge),
    }
}

fn paint(layer: Layer) -> Image {
    let size = [SIDE as u32; 2];
    let texels = match layer {
        Layer::Sand => at_texels(size, sand),
        Layer::Pebbles => at_texels(size, pebbles()),
        Layer::Rock => at_texels(size, rock()),
        Layer::Wood => at_texels(size, wood),
        Layer::Grass => at_texels(size, grass),
        Layer::Tiles => at_texels(size, tiles),
    };
    let texel = |x: usize, y: usize| &texels[y % SIDE * SIDE + x % SIDE];
    let encode = &|x: usize, y: usize| {
        let (x, y) = (x + SIDE, y + SIDE);
        let rise = [
            texel(x + 1, y).height - texel(x - 1, y).height,
            texel(x, y + 1).height - texel(x, y - 1).height,
        ];
        let [along_u, along_v] = rise.map(|rise| 0.5 + 0.125 * SIDE as f32 * rise);
        [texel(x, y).tone, along_u, along_v, texel(x, y).hue].map(unorm)
    };
    Image::new(level_of_rows(size, |y| (0..SIDE).map(move |x| encode(x, y as usize))), false)
}

impl Layer {
    pub const COUNT: usize = Self::Tiles as usize + 1;

    pub fn image(self) -> &'static Image {
        static PAINTED: [OnceLock<Image>; Layer::COUNT] = [const { OnceLock::new() }; _];
        PAINTED[self as usize].get_or_init(|| paint(self))
    }
}
