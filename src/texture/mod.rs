//! Images that graphs read: the user's files and our own generated ones, with mipmaps.

mod baked;
#[doc(hidden)]
pub mod builtin;
pub(crate) mod file;
mod layout;
mod level;
mod load;
#[doc(hidden)]
pub mod mips;
pub(crate) mod paint;
mod pixels;

use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec4;
use paint::rows;

pub use crate::plan::{Format, Wrap};
pub use baked::{Baked, Flow, HEADING_COUNT, Heading};
pub use layout::{Channels, Depth, Layout};
pub(crate) use level::decoded_bytes;
pub use level::{Floats, Level};
pub(crate) use load::{base_color, linear};
pub use pixels::Image;

use crate::files::FileError;
use crate::support::color::linear_from_srgb;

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
    Baked(Baked),
}

/// An image, and how a graph reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub source: Source,
    /// Whether it is a colour, which is decoded from sRGB unless it is stored as floats. Data is not.
    pub srgb: bool,
    /// Only while compiling: it is a colour for now, but data wherever the graph uses it as that.
    pub is_undecided: bool,
    /// Whether the graph never shows the colour of a clear texel, so that filtering must keep it out.
    pub alpha_is_coverage: bool,
    pub layout: Layout,
    pub wrap: Wrap,
    /// Whether texels are blended, rather than shown as squares.
    pub smooth: bool,
}

impl Texture {
    /// A file, smooth and repeating. Its header is read, if it can be, since a shader depends on its depth.
    pub fn file(path: PathBuf, is_color: bool) -> Self {
        let layout = file::layout(&path).unwrap_or_default();
        // Without alpha, floats are the same as a colour and as data.
        let srgb = is_color && (layout.depth != Depth::Float || layout.channels == Channels::Rgba);
        Self { layout, ..Self::plain(Source::File(path), srgb) }
    }

    /// A built-in image, smooth and repeating. It knows whether it is a colour.
    pub fn builtin(name: &'static str) -> Self {
        Self::plain(Source::Builtin(name), builtin::find(name).is_some_and(|builtin| builtin.srgb))
    }

    /// A map of whatever scene the graph is used in.
    pub fn baked(map: Baked) -> Self {
        Self { layout: map.layout(), wrap: Wrap::Clamp, ..Self::plain(Source::Baked(map), false) }
    }

    fn plain(source: Source, srgb: bool) -> Self {
        let (layout, wrap) = (Layout::default(), Wrap::Repeat);
        Self { source, srgb, is_undecided: false, alpha_is_coverage: false, layout, wrap, smooth: true }
    }

    /// The same, settled as a colour or as data if it was undecided.
    pub fn decided(&self, is_color: bool) -> Self {
        Self { srgb: self.srgb && (is_color || !self.is_undecided), is_undecided: false, ..self.clone() }
    }

    pub fn format(&self) -> Format {
        self.layout.format(self.srgb)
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
            Source::Baked(map) => Err(FileError::new(map.name(), "only a scene can give it")),
            Source::File(path) => {
                load::load(self, path).map(Arc::new).map_err(|error| FileError::new(path, error))
            }
        }
    }
}
