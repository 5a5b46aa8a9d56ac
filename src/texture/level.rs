//! One level of an image, and what its bytes stand for.

use std::sync::LazyLock;

use crate::support::color::linear_from_srgb;

/// RGBA, 8 bits a channel, straight alpha, rows from the top.
pub type Level = image::RgbaImage;

/// One level of an image that is deeper than bytes, as a shader reads it, in rows from the top.
#[derive(Debug)]
pub struct Floats {
    pub size: [u32; 2],
    /// 1 for opaque grey, or 4.
    pub channels: usize,
    pub values: Vec<f32>,
}

impl Floats {
    /// A channel of the texel at an index; 0 if there is none.
    #[inline]
    pub fn at(&self, index: usize, channel: usize) -> f32 {
        match (self.channels, channel) {
            (1, 3) => 1.0,
            (1, _) => self.values.get(index).copied().unwrap_or_default(),
            _ => self.values.get(4 * index + channel).copied().unwrap_or_default(),
        }
    }
}

/// What a shader reads for each byte of data, and of sRGB.
pub static DECODED: LazyLock<[[f64; 256]; 2]> = LazyLock::new(|| {
    let data = std::array::from_fn(|byte| byte as f64 / 255.0);
    [data, data.map(linear_from_srgb)]
});

/// What a shader reads for each byte of a channel.
pub fn decoded_bytes(is_srgb: bool) -> &'static [f32; 256] {
    static ROUNDED: LazyLock<[[f32; 256]; 2]> =
        LazyLock::new(|| DECODED.map(|table| table.map(|value| value as f32)));
    &ROUNDED[usize::from(is_srgb)]
}
