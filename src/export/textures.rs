//! The images that go with an export. Each has the very texels that the preview and queries read: bytes as a
//! PNG, and floats as a DDS.

use std::collections::BTreeSet;
use std::path::PathBuf;

use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use super::Export;
use super::output::{Output, Place};
use crate::graph::FileError;
use crate::plan::{Binding, Format, Plan, Texture};

/// The file for each binding, or none at all if the export is not going to files.
pub fn paths(plan: &Plan, place: &Place) -> Vec<PathBuf> {
    // Many file systems ignore case, so `Foam` and `foam` must differ in something else.
    let mut taken = BTreeSet::new();
    let path = |(binding, texture): (&Binding, &Texture)| {
        let stem = binding.name.to_lowercase();
        let numbered = (2_u32..).map(|number| format!("{stem}_{number}"));
        let stem = [stem.clone()].into_iter().chain(numbered).find(|stem| taken.insert(stem.clone()))?;
        let extension = if texture.format.is_float() { "dds" } else { "png" };
        place.beside(&format!("{stem}.{extension}"))
    };
    plan.textures().filter_map(path).collect()
}

pub fn outputs(export: &Export, plan: &Plan, place: &Place) -> Result<Vec<Output>, FileError> {
    let files = plan.textures().zip(paths(plan, place));
    files.map(|((_, texture), path)| Ok(Output::new(path, file(export, texture)?))).collect()
}

/// A DDS holds its mips, since few hosts can make those of floats.
pub fn file(export: &Export, bound: &Texture) -> Result<Vec<u8>, FileError> {
    let (image, mut bytes) = (&export.images[bound.image], Vec::new());
    let [width, height] = image.size();
    let format = match image.format() {
        Format::R32Float => dds::Format::R32_FLOAT,
        Format::Rgba32Float => dds::Format::R32G32B32A32_FLOAT,
        Format::Rgba8Unorm | Format::Rgba8UnormSrgb => {
            PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive)
                .write_image(image.pixels(), width, height, image::ExtendedColorType::Rgba8)
                .map_err(|error| export.failure(error))?;
            return Ok(bytes);
        }
    };
    let levels = image.texture_data(bound.mipmaps);
    let header = dds::header::Header::new_image(width, height, format).with_mipmap_count(levels.len() as u32);
    header.write(&mut bytes).map_err(|error| export.failure(error))?;
    levels.into_iter().for_each(|level| bytes.extend_from_slice(level));
    Ok(bytes)
}
