//! The images that go with an export. Each is a PNG of the very texels that the preview and queries read.

use std::collections::BTreeSet;
use std::path::PathBuf;

use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use super::Export;
use super::output::{Output, Place};
use crate::compile::wgsl::TextureBinding;
use crate::graph::FileError;
use crate::ir::TextureId;

/// The file for each binding, or none at all if the export is not going to files.
pub fn paths(textures: &[TextureBinding], place: &Place) -> Vec<PathBuf> {
    // Many file systems ignore case, so `Foam` and `foam` must differ in something else.
    let mut taken = BTreeSet::new();
    let path = |texture: &TextureBinding| {
        let stem = texture.name.to_lowercase();
        let numbered = (2_u32..).map(|number| format!("{stem}_{number}"));
        let stem = [stem.clone()].into_iter().chain(numbered).find(|stem| taken.insert(stem.clone()))?;
        place.beside(&format!("{stem}.png"))
    };
    textures.iter().filter_map(path).collect()
}

pub fn outputs(
    export: &Export,
    textures: &[TextureBinding],
    place: &Place,
) -> Result<Vec<Output>, FileError> {
    let files = textures.iter().zip(paths(textures, place));
    files.map(|(texture, path)| Ok(Output::new(path, png(export, texture.id)?))).collect()
}

pub fn png(export: &Export, id: TextureId) -> Result<Vec<u8>, FileError> {
    let (pixels, mut bytes) = (export.images[id.0 as usize].pixels(), Vec::new());
    PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive)
        .write_image(pixels, pixels.width(), pixels.height(), image::ExtendedColorType::Rgba8)
        .map_err(|error| export.failure(error))?;
    Ok(bytes)
}
