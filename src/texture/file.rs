//! Reading image files.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};

use super::Level;
use crate::color::srgb_from_linear;

/// The longest side of a graph's image, in texels. Every WebGPU adapter takes this much.
const MAX_SIDE: u32 = 8192;
const MAX_FILE_MIB: u64 = 256;

/// Decodes a file, upright. `demand` is given its width and height first, and says what they should be
/// if they will not do.
pub fn read(
    path: &Path,
    limit_mib: u64,
    demand: impl FnOnce(u32, u32) -> Option<String>,
) -> ImageResult<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(crate::files::read(path, limit_mib)?));
    // TGA has no signature, so the extension speaks first.
    if let Ok(format) = ImageFormat::from_path(path) {
        reader.set_format(format);
    }
    let mut decoder = reader.with_guessed_format()?.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if let Some(demand) = demand(width, height) {
        return Err(std::io::Error::other(format!("the image is {width}x{height}, and {demand}")).into());
    }
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Decodes a graph's image to the bytes that it is stored as.
pub fn read_level(path: &Path, is_srgb: bool) -> ImageResult<Level> {
    let mut image = read(path, MAX_FILE_MIB, |width, height| {
        let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
        (!fits).then(|| format!("each side must be from 1 to {MAX_SIDE}"))
    })?;
    // A Radiance file holds light, not its encoding.
    if let Some(light) = image.as_mut_rgb32f().filter(|_| is_srgb) {
        light.iter_mut().for_each(|value| *value = srgb_from_linear((*value).into()) as f32);
    }
    Ok(image.into_rgba8())
}
