//! Images that graphs read: the user's files and our own generated ones, with mipmaps.

pub mod builtin;
mod mips;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use mips::{Image, Level};

use crate::graph::FileError;

/// The longest side of an image, in texels. Every WebGPU adapter takes this much.
pub const MAX_SIDE: u32 = 8192;
pub const MAX_FILE_MIB: u64 = 256;
/// What the name of a built-in image starts with, in an `image` setting.
pub const BUILTIN_PREFIX: &str = "builtin:";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// One of [`builtin::ALL`], by name.
    Builtin(&'static str),
    File(PathBuf),
}

/// What lies beyond UV 0..1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

/// An image, and how a graph reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub source: Source,
    /// Whether its RGB is decoded from sRGB. Data is not.
    pub srgb: bool,
    pub wrap: Wrap,
    /// Whether texels are blended, rather than shown as squares.
    pub smooth: bool,
}

impl Texture {
    /// Decodes or generates the image.
    pub fn load(&self) -> Result<Arc<Image>, FileError> {
        match &self.source {
            Source::Builtin(name) => builtin::find(name)
                .map(|builtin| builtin.image())
                .ok_or_else(|| FileError::new(name, "there is no such built-in image")),
            Source::File(path) => match decode(path) {
                Ok(pixels) => Ok(Arc::new(Image::new(pixels, self.srgb))),
                Err(error) => Err(FileError::new(path, error)),
            },
        }
    }
}

fn decode(path: &Path) -> image::ImageResult<image::RgbaImage> {
    use image::ImageDecoder;

    let mut reader = image::ImageReader::new(std::io::Cursor::new(crate::files::read(path, MAX_FILE_MIB)?));
    // TGA has no signature, so the extension speaks first.
    if let Ok(format) = image::ImageFormat::from_path(path) {
        reader.set_format(format);
    }
    let mut decoder = reader.with_guessed_format()?.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_SIDE || width.min(height) == 0 {
        let cause = format!("the image is {width}x{height}, and each side must be from 1 to {MAX_SIDE}");
        return Err(std::io::Error::other(cause).into());
    }
    let orientation = decoder.orientation()?;
    let mut pixels = image::DynamicImage::from_decoder(decoder)?;
    pixels.apply_orientation(orientation);
    Ok(pixels.into_rgba8())
}
