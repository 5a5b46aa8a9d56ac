//! The images that are compiled into a game. Bevy makes no mips, so each file holds its own.

use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use super::sky;
use crate::export::output::{Output, Place};
use crate::export::{Export, textures};
use crate::graph::FileError;
use crate::plan::{Plan, Texture};
use crate::scene::sky::atmosphere::clear_sky;

pub const SKY_FILE: &str = "sky.rgb9e5";
pub const SKY_SIDE: u32 = 64;

pub fn outputs(export: &Export, plan: &Plan, place: &Place) -> Result<Vec<Output>, FileError> {
    let mut outputs = Vec::new();
    for ((_, texture), path) in plan.textures().zip(textures::paths(plan, place)) {
        let file = if texture.format.is_float() { textures::file } else { png_with_mips };
        outputs.push(Output::new(path, file(export, texture)?));
    }
    let cube = sky::cube(&clear_sky(&export.scene.sky).1, SKY_SIDE);
    outputs.extend(place.beside(SKY_FILE).map(|path| Output::new(path, sky::rgb9e5(cube))));
    Ok(outputs)
}

/// The smaller mips fill rows under the image, end to end.
fn png_with_mips(export: &Export, texture: &Texture) -> Result<Vec<u8>, FileError> {
    let image = &export.images[texture.image];
    let (mut texels, width) = (image.texture_data(texture.mipmaps).concat(), image.size()[0]);
    let rows = texels.len().div_ceil(4 * width as usize);
    texels.resize(4 * width as usize * rows, 0);
    let mut file = Vec::new();
    PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Adaptive)
        .write_image(&texels, width, rows as u32, image::ExtendedColorType::Rgba8)
        .map_err(|error| export.failure(error))?;
    Ok(file)
}
