//! An image in memory.

use std::sync::{LazyLock, OnceLock};

use super::mips::halve;
use crate::color::linear_from_srgb;

/// RGBA, 8 bits a channel, straight alpha, rows from the top.
pub type Level = image::RgbaImage;

/// An image, and its chain of smaller copies. Both are made when they are first read.
#[derive(Debug)]
pub struct Image {
    size: [u32; 2],
    srgb: bool,
    pixels: LazyLock<Level, Box<dyn FnOnce() -> Level + Send>>,
    smaller: OnceLock<Vec<Level>>,
}

/// What a shader reads for each byte of data, and of sRGB.
static DECODED: LazyLock<[[f64; 256]; 2]> = LazyLock::new(|| {
    let data = std::array::from_fn(|byte| byte as f64 / 255.0);
    [data, data.map(linear_from_srgb)]
});

/// What a shader reads for each byte of a channel.
pub fn decoded_bytes(is_srgb: bool) -> &'static [f32; 256] {
    static ROUNDED: LazyLock<[[f32; 256]; 2]> =
        LazyLock::new(|| DECODED.map(|table| table.map(|value| value as f32)));
    &ROUNDED[usize::from(is_srgb)]
}

impl Image {
    /// With `srgb`, the RGB of `pixels` is decoded when it is read.
    pub fn new(pixels: Level, srgb: bool) -> Self {
        Self::deferred(pixels.dimensions().into(), srgb, || pixels)
    }

    pub(crate) fn deferred(
        size: [u32; 2],
        srgb: bool,
        paint: impl FnOnce() -> Level + Send + 'static,
    ) -> Self {
        Self { size, srgb, pixels: LazyLock::new(Box::new(paint)), smaller: OnceLock::new() }
    }

    /// What stands in for an image that could not be loaded.
    pub fn placeholder() -> Self {
        let checker = |x: u32, y: u32| {
            if (x / 8 + y / 8).is_multiple_of(2) { [255, 0, 255, 255] } else { [32, 32, 32, 255] }
        };
        Self::new(Level::from_fn(64, 64, |x, y| checker(x, y).into()), true)
    }

    /// The width and height. Unlike [`Self::pixels`], it does not have a built-in image generated.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The full-size level.
    pub fn pixels(&self) -> &Level {
        &self.pixels
    }

    /// Whether its RGB is decoded when it is read. Data is not.
    pub fn is_srgb(&self) -> bool {
        self.srgb
    }

    /// Every level, from the full size down to 1x1.
    pub fn levels(&self) -> impl Iterator<Item = &Level> {
        let halve = |level: &Level| halve(level, self.srgb);
        let smaller =
            self.smaller.get_or_init(|| std::iter::successors(halve(&self.pixels), halve).collect());
        std::iter::once(self.pixels()).chain(smaller)
    }

    /// A texel of the full-size level as a shader reads it. Coordinates are clamped to the image.
    pub fn texel(&self, x: u32, y: u32) -> [f64; 4] {
        let bytes = self.pixels[(x.min(self.size[0] - 1), y.min(self.size[1] - 1))].0;
        std::array::from_fn(|i| DECODED[usize::from(self.srgb && i < 3)][usize::from(bytes[i])])
    }
}
