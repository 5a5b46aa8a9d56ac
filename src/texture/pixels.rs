//! An image in memory.

use std::iter::{once, successors};
use std::sync::{Arc, LazyLock, OnceLock};

use glam::DVec4;

use super::Format;
use super::level::{DECODED, Floats, Level};
use super::mips::{halve, halve_floats};
use super::paint::unorm;

/// An image, and its chain of smaller copies. Both are made when they are first read.
#[derive(Debug)]
pub struct Image {
    size: [u32; 2],
    srgb: bool,
    pixels: LazyLock<Level, Box<dyn FnOnce() -> Level + Send>>,
    smaller: OnceLock<Vec<Level>>,
    floats: Option<Arc<Floats>>,
    smaller_floats: OnceLock<Vec<Floats>>,
    alpha_is_coverage: bool,
    extremes: OnceLock<[[f32; 4]; 2]>,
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
        Self {
            size,
            srgb,
            pixels: LazyLock::new(Box::new(paint)),
            smaller: OnceLock::new(),
            floats: None,
            smaller_floats: OnceLock::new(),
            alpha_is_coverage: false,
            extremes: OnceLock::new(),
        }
    }

    pub(crate) fn of_floats(floats: Floats) -> Self {
        let (size @ [width, height], floats) = (floats.size, Arc::new(floats));
        let kept = Some(Arc::clone(&floats));
        let rounded = move |x, y| [0, 1, 2, 3].map(|i| unorm(floats.at((y * width + x) as usize, i))).into();
        Self { floats: kept, ..Self::deferred(size, false, move || Level::from_fn(width, height, rounded)) }
    }

    /// If so, its mips weight each colour by its alpha.
    pub(super) fn with_coverage(self, alpha_is_coverage: bool) -> Self {
        Self { alpha_is_coverage, ..self }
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

    pub fn format(&self) -> Format {
        match self.floats().map(|floats| floats.channels) {
            Some(1) => Format::R32Float,
            Some(_) => Format::Rgba32Float,
            None if self.srgb => Format::Rgba8UnormSrgb,
            None => Format::Rgba8Unorm,
        }
    }

    /// The full-size level of an image that is deeper than bytes.
    pub fn floats(&self) -> Option<&Floats> {
        self.floats.as_deref()
    }

    /// The full-size level as bytes. Of an image that has [`Self::floats`], it is a rounded copy.
    pub fn pixels(&self) -> &Level {
        &self.pixels
    }

    /// Whether its bytes of RGB are decoded when they are read. Data is not.
    pub fn is_srgb(&self) -> bool {
        self.srgb
    }

    /// [`Self::pixels`] at every level, from the full size down to 1x1.
    pub fn levels(&self) -> impl Iterator<Item = &Level> {
        let halve = |level: &Level| {
            let ([width, height], rgba) =
                halve(level.dimensions().into(), level, self.srgb, self.alpha_is_coverage)?;
            Level::from_raw(width, height, rgba)
        };
        once(self.pixels())
            .chain(self.smaller.get_or_init(|| successors(halve(&self.pixels), halve).collect()))
    }

    /// What to upload to a texture of [`Self::format`]: every level or, without `mipmaps`, the first.
    pub fn texture_data(&self, mipmaps: bool) -> Vec<&[u8]> {
        let Some(floats) = self.floats() else {
            let levels = if mipmaps { self.levels().collect() } else { vec![self.pixels()] };
            return levels.into_iter().map(|level| level.as_raw().as_slice()).collect();
        };
        let halve = |&Floats { size, channels, ref values }: &Floats| {
            let (size, values) = halve_floats(size, values, channels, self.alpha_is_coverage)?;
            Some(Floats { size, channels, values })
        };
        let smaller =
            mipmaps.then(|| self.smaller_floats.get_or_init(|| successors(halve(floats), halve).collect()));
        once(floats)
            .chain(smaller.into_iter().flatten())
            .map(|level| bytemuck::cast_slice(&level.values))
            .collect()
    }

    /// The least and the greatest of each channel.
    pub(crate) fn extremes(&self) -> [[f32; 4]; 2] {
        *self.extremes.get_or_init(|| {
            let texels = (0..self.size[1]).flat_map(|y| (0..self.size[0]).map(move |x| self.texel(x, y)));
            let widened =
                |[low, high]: [DVec4; 2], texel: [f64; 4]| [low.min(texel.into()), high.max(texel.into())];
            texels.fold([DVec4::INFINITY, DVec4::NEG_INFINITY], widened).map(|end| end.as_vec4().into())
        })
    }

    /// A texel of the full-size level as a shader reads it. Coordinates are clamped to the image.
    pub fn texel(&self, x: u32, y: u32) -> [f64; 4] {
        let (x, y) = (x.min(self.size[0] - 1), y.min(self.size[1] - 1));
        if let Some(floats) = self.floats() {
            return std::array::from_fn(|i| floats.at((y * self.size[0] + x) as usize, i).into());
        }
        let bytes = self.pixels[(x, y)].0;
        std::array::from_fn(|i| DECODED[usize::from(self.srgb && i < 3)][usize::from(bytes[i])])
    }
}
