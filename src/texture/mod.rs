//! Images that graphs read: the user's files and our own generated ones, with mipmaps.

#[doc(hidden)]
pub mod builtin;
pub(crate) mod file;
mod mips;
pub(crate) mod paint;
mod pixels;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use pixels::decoded_bytes;
pub use pixels::{Image, Level};

use crate::graph::FileError;

/// What the name of a built-in image starts with, in an `image` setting.
pub(crate) const BUILTIN_PREFIX: &str = "builtin:";

/// The extensions of the files that can be textures and panoramas.
pub const EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "tga", "bmp", "gif", "tif", "tiff", "webp", "dds", "exr", "hdr"];
/// [`EXTENSIONS`] in words, to follow "a" and go before "file".
pub const FORMAT_NAMES: &str = "PNG, JPEG, TGA, BMP, GIF, TIFF, WebP, DDS, EXR or Radiance";

/// Where an image comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// One of the generated images, by name.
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
    /// A file, smooth and repeating.
    pub fn file(path: PathBuf, srgb: bool) -> Self {
        Self { source: Source::File(path), srgb, wrap: Wrap::Repeat, smooth: true }
    }

    /// Equal for textures that load the same image.
    pub fn image_key(&self) -> Self {
        Self { wrap: Wrap::Repeat, smooth: true, ..self.clone() }
    }

    /// Decodes the file. A built-in image is generated later, if its pixels are ever read.
    pub fn load(&self) -> Result<Arc<Image>, FileError> {
        match &self.source {
            Source::Builtin(name) => builtin::find(name)
                .map(|builtin| builtin.image())
                .ok_or_else(|| FileError::new(name, "there is no such built-in image")),
            Source::File(path) => match file::read_level(path, self.srgb) {
                Ok(pixels) => Ok(Arc::new(Image::new(pixels, self.srgb))),
                Err(error) => Err(FileError::new(path, error)),
            },
        }
    }
}
