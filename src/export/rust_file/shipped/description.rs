//! The types of the constants, for a program that makes its own pipeline.

use super::{DDS_HEADER_BYTES, mips};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometry {
    /// A level grid.
    Plane,
    /// A level square that stays flat.
    Flat,
    /// Any shape, with normals, UVs and tangents.
    Mesh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlendFactor {
    Zero,
    One,
    SrcAlpha,
    OneMinusSrcAlpha,
    OneMinusSrc,
    Dst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cull {
    None,
    Back,
    Front,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

/// It is always linear when it shrinks an image, and between mips.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    pub wrap: Wrap,
    /// Whether it is linear when it enlarges one, too.
    pub smooth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Rgba8Unorm,
    Rgba8UnormSrgb,
    /// Bind this and the next as unfilterable float: the shader does the filtering.
    R32Float,
    Rgba32Float,
}

/// One of the graph's images, in the same group as [`Frame`](super::Frame).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    pub binding: u32,
    /// Beside this file: an RGBA PNG for [`Self::levels`], or a DDS for [`Self::float_levels`].
    pub file: &'static str,
    pub size: [u32; 2],
    pub format: Format,
    /// Whether the format is sRGB.
    pub srgb: bool,
    /// Whether the shader reads more than the largest level.
    pub mipmaps: bool,
    /// Whether mips weight each colour by its alpha.
    pub alpha_is_coverage: bool,
    /// What to bind at the next binding. Later textures that wrap and filter alike share it.
    pub sampler: Option<Sampler>,
}

impl Texture {
    pub fn is_float(&self) -> bool {
        matches!(self.format, Format::R32Float | Format::Rgba32Float)
    }

    pub fn level_count(&self) -> u32 {
        if self.mipmaps { self.size[0].max(self.size[1]).ilog2() + 1 } else { 1 }
    }

    /// Every level of a texture of floats, largest first and end to end, from the bytes of its file.
    pub fn float_levels<'a>(&self, file: &'a [u8]) -> &'a [u8] {
        &file[DDS_HEADER_BYTES..]
    }

    /// The size and RGBA bytes of every level that the shader reads, from the decoded PNG on down.
    pub fn levels(&self, size: [u32; 2], rgba: Vec<u8>) -> Vec<([u32; 2], Vec<u8>)> {
        mips::levels((size, rgba), self.mipmaps, self.srgb, self.alpha_is_coverage)
    }
}

/// The rows of a grid, end to end, for `mips`.
pub(super) fn rows<R: IntoIterator>([_, height]: [u32; 2], row: impl Fn(u32) -> R) -> Vec<R::Item> {
    (0..height).flat_map(row).collect()
}
