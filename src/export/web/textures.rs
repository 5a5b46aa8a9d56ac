//! The graph's images and the scene's, by the names that shaders give them.

use glam::{UVec2, Vec3};
use half::f16;
use serde_json::{Value as Json, json};

use super::packed::{exact, lossy, records, texture};
use crate::export::Export;
use crate::plan::{self, Plan};
use crate::scene::models::materials::{self, Layer};
use crate::scene::models::{Batch, cards};
use crate::scene::sky::clouds::{BILLOW_SIDE, BILLOWS, WEATHER, WEATHER_SIDE};
use crate::scene::sky::{SkyMap, half_floats};
use crate::texture::Image;

/// A wider panorama is halved, or it would outweigh the rest of the page.
const MOST_PANORAMA_WIDTH: u32 = 2048;

/// A flow is rounded to this share of its typical speed.
const FLOW_STEP: f32 = 1.0 / 128.0;
/// A bed under water is rounded to this.
const BED_STEP_M: f32 = 1.0 / 1024.0;

/// Apart from the baked maps, these have the very texels that the preview reads.
pub fn of_graph(export: &Export, plan: &Plan) -> Json {
    let images = plan.textures().map(|(binding, bound)| {
        let image = &export.images[bound.image];
        let [width, height] = image.size();
        let mips = image.texture_data(bound.mipmaps);
        let stride = mips[0].len() / (width * height) as usize;
        let pack = |texels: &&[u8]| match bound.source.as_str() {
            plan::BED => {
                let is_level = export.document.scene.name.has_sea_level();
                exact(&rounded(texels, 0, |y| bed_step_m(if is_level { y } else { 0.0 })), stride)
            }
            // Its first row says where it lies.
            plan::FLOW => exact(&rounded(texels, 4 * width as usize, |_| FLOW_STEP), stride),
            _ => exact(texels, stride),
        };
        (&binding.name, texture(bound.format, "2d", [width, height, 1], mips.iter().map(pack)))
    });
    images.collect()
}

/// The higher that land stands over the water, the less of it any wave reaches. A power of two packs best.
fn bed_step_m(over_water_m: f32) -> f32 {
    let step_m = (over_water_m / 8.0 * (over_water_m / 32.0).clamp(0.0, 1.0)).max(BED_STEP_M);
    step_m.log2().floor().exp2()
}

/// Floats, each after the first `kept` rounded to its own step.
fn rounded(bytes: &[u8], kept: usize, step: impl Fn(f32) -> f32) -> Vec<u8> {
    let mut floats: Vec<f32> = bytemuck::pod_collect_to_vec(bytes);
    // Adding zero makes -0 into 0.
    floats[kept..].iter_mut().for_each(|x| *x = (*x / step(*x)).round() * step(*x) + 0.0);
    bytemuck::pod_collect_to_vec(&floats)
}

pub fn of_scene(map: &SkyMap, scenery: &Batch, floaters: &Batch) -> Json {
    let details = &scenery.layers | &floaters.layers;
    let details = details.iter().map(|&layer| (layer as usize, layer.image()));
    // Small mips stay exact, since an error in one would tint a whole hillside.
    let pack = |texels: &[u8], side| if side > 64 { lossy(texels, side) } else { exact(texels, 4) };
    let details = array(materials::SIDE as u32, Layer::COUNT, details, pack);
    let mut textures = json!({ "clear_sky": sky(map), "details": details });
    if scenery.has_cards() {
        let images = cards::PAINTED.iter().enumerate();
        textures["cards"] = array(cards::SIDE, cards::PAINTED.len(), images, |texels, _| exact(texels, 4));
    }
    if !map.is_panorama {
        textures["weather"] =
            texture("rg16float", "2d", [WEATHER_SIDE, WEATHER_SIDE, 1], [records(&WEATHER)]);
        textures["billows"] = texture("r8unorm", "3d", [BILLOW_SIDE; 3], [records(&BILLOWS)]);
    }
    textures
}

/// Square layers with all their mips. Those that are not given are black.
fn array<'a>(
    side: u32,
    layers: usize,
    images: impl Iterator<Item = (usize, &'a Image)> + Clone,
    pack: fn(&[u8], u32) -> Json,
) -> Json {
    let mips = (0..=side.ilog2()).map(|mip| {
        let layer_bytes = 4 * (side as usize >> mip).pow(2);
        let mut texels = vec![0; layers * layer_bytes];
        for (layer, image) in images.clone() {
            texels[layer * layer_bytes..][..layer_bytes]
                .copy_from_slice(image.texture_data(true)[mip as usize]);
        }
        pack(&texels, side >> mip)
    });
    texture("rgba8unorm", "2d", [side, side, layers as u32], mips)
}

fn sky(map: &SkyMap) -> Json {
    let shrink = map.size.x.div_ceil(MOST_PANORAMA_WIDTH);
    let UVec2 { x: width, y: height } = (map.size / shrink).max(UVec2::ONE);
    let mean = |index: u32| {
        let corner = UVec2::new(index % width, index / width) * shrink;
        let taps = (0..shrink * shrink)
            .map(|tap| (corner + UVec2::new(tap % shrink, tap / shrink)).min(map.size - 1));
        taps.map(|at| map.texels[(at.y * map.size.x + at.x) as usize]).sum::<Vec3>() / shrink.pow(2) as f32
    };
    let mut texels = half_floats((0..width * height).map(mean));
    // A photograph's last three bits are noise.
    for channel in texels.as_flattened_mut().iter_mut().filter(|_| map.is_panorama) {
        *channel = f16::from_bits((channel.to_bits() + 4) & !7);
    }
    texture("rgba16float", "2d", [width, height, 1], [records(&texels)])
}
