//! The graph's images and the scene's, by the names that shaders give them.

use glam::{UVec2, Vec3};
use half::f16;
use serde_json::{Value as Json, json};

use super::packed::{exact, lossy, records, texture};
use crate::export::Export;
use crate::plan::Plan;
use crate::scene::models::materials::{self, Layer};
use crate::scene::models::{Batch, cards};
use crate::scene::sky::clouds::{BILLOW_SIDE, BILLOWS, WEATHER, WEATHER_SIDE};
use crate::scene::sky::{SkyMap, half_floats};
use crate::texture::Image;

/// A wider panorama is halved, or it would outweigh the rest of the page.
const MOST_PANORAMA_WIDTH: u32 = 2048;

/// These have the very texels that the preview reads.
pub fn of_graph(export: &Export, plan: &Plan) -> Json {
    let images = plan.textures().map(|(binding, bound)| {
        let image = &export.images[bound.image];
        let [width, height] = image.size();
        let mips = image.texture_data(bound.mipmaps);
        let stride = mips[0].len() / (width * height) as usize;
        (
            &binding.name,
            texture(bound.format, "2d", [width, height, 1], mips.iter().map(|mip| exact(mip, stride))),
        )
    });
    images.collect()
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
