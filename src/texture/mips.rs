//! An image in memory, and its chain of smaller copies.

use std::sync::{LazyLock, OnceLock};

use crate::color::{linear_from_srgb, srgb_from_linear};

/// RGBA, 8 bits a channel, straight alpha, rows from the top.
pub type Level = image::RgbaImage;

#[derive(Debug)]
pub struct Image {
    pixels: Level,
    srgb: bool,
    /// Made when first asked for: queries never need them.
    smaller: OnceLock<Vec<Level>>,
}

static LINEAR: LazyLock<[f64; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear_from_srgb(byte as f64 / 255.0)));

impl Image {
    pub fn new(pixels: Level, srgb: bool) -> Self {
        Self { pixels, srgb, smaller: OnceLock::new() }
    }

    /// What stands in for an image that could not be loaded.
    pub fn placeholder() -> Self {
        let checker = |x: u32, y: u32| {
            if (x / 8 + y / 8).is_multiple_of(2) { [255, 0, 255, 255] } else { [32, 32, 32, 255] }
        };
        Self::new(Level::from_fn(64, 64, |x, y| checker(x, y).into()), true)
    }

    pub fn pixels(&self) -> &Level {
        &self.pixels
    }

    pub fn is_srgb(&self) -> bool {
        self.srgb
    }

    /// Every level, from the full size down to 1x1.
    pub fn levels(&self) -> impl Iterator<Item = &Level> {
        let smaller = self.smaller.get_or_init(|| {
            std::iter::successors(self.halve(&self.pixels), |level| self.halve(level)).collect()
        });
        std::iter::once(&self.pixels).chain(smaller)
    }

    /// A texel of the full-size level as a shader reads it. Coordinates are clamped to the image.
    pub fn texel(&self, x: u32, y: u32) -> [f64; 4] {
        self.decode(self.pixels[(x.min(self.pixels.width() - 1), y.min(self.pixels.height() - 1))].0)
    }

    fn decode(&self, bytes: [u8; 4]) -> [f64; 4] {
        let channel = |i: usize| match self.srgb && i < 3 {
            true => LINEAR[usize::from(bytes[i])],
            false => f64::from(bytes[i]) / 255.0,
        };
        std::array::from_fn(channel)
    }

    /// Averages light, not its encoding. Along an odd side, neighbours share the texels between them.
    fn halve(&self, level: &Level) -> Option<Level> {
        let (width, height) = level.dimensions();
        let covered = |i: u32, side: u32| {
            let step = f64::from(side) / f64::from((side / 2).max(1));
            let (from, to) = (f64::from(i) * step, f64::from(i + 1) * step);
            let share = move |j: u32| (f64::from(j + 1).min(to) - f64::from(j).max(from)) / step;
            (from as u32..(to.ceil() as u32).min(side)).map(move |j| (j, share(j)))
        };
        let average = |x: u32, y: u32| {
            let mut sum = glam::DVec4::ZERO;
            for (row, row_share) in covered(y, height) {
                for (column, share) in covered(x, width) {
                    sum += glam::DVec4::from(self.decode(level[(column, row)].0)) * (row_share * share);
                }
            }
            let encoded = |i: usize| if self.srgb && i < 3 { srgb_from_linear(sum[i]) } else { sum[i] };
            image::Rgba(std::array::from_fn(|i| (encoded(i) * 255.0).round() as u8))
        };
        (width.max(height) > 1).then(|| Level::from_fn((width / 2).max(1), (height / 2).max(1), average))
    }
}
