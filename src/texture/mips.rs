//! Halving an image for the next level of its mipmap.
//!
//! Rust exports ship this file, so all that it needs comes from the module round it.

use std::sync::LazyLock;

use super::{Vec4, linear_from_srgb, rows};

/// A width and a height, and every channel of every texel in rows from the top.
pub type Mip<T> = ([u32; 2], Vec<T>);

/// The nearest sRGB byte to each of 65,536 even steps of light.
static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut bytes = Vec::new();
    for byte in 0..=u8::MAX {
        let brightest = linear_from_srgb((f64::from(byte) + 0.5) / 255.0);
        bytes.resize((brightest * 65535.0) as usize + 1, byte);
    }
    bytes
});

/// Adding this rounds a byte's worth into the lowest bits. Halves go to even, so slopes gain no lean.
const ROUNDER: f32 = 8_388_608.0;

/// The shares of texels `2 * index` onwards in texel `index` of the halved side. Along an odd side,
/// neighbours share the texel between them.
fn shares(index: u32, side: u32) -> [f32; 3] {
    match side {
        1 => [1.0, 0.0, 0.0],
        _ if side.is_multiple_of(2) => [0.5, 0.5, 0.0],
        _ => [side / 2 - index, side / 2, index + 1].map(|part| part as f32 / side as f32),
    }
}

/// What a clear texel weighs beside an opaque one, so that a patch with no cover still has a colour.
const CLEAR_WEIGHT: f32 = 1.0 / 4096.0;

/// The given level of RGBA bytes and, with `mipmaps`, every smaller one.
pub fn levels(largest: Mip<u8>, mipmaps: bool, is_srgb: bool, alpha_is_coverage: bool) -> Vec<Mip<u8>> {
    let smaller = |(size, rgba): &Mip<u8>| mipmaps.then(|| halve(*size, rgba, is_srgb, alpha_is_coverage))?;
    std::iter::successors(Some(largest), smaller).collect()
}

/// Averages light, not its encoding. `None` for a single texel.
pub fn halve(size: [u32; 2], rgba: &[u8], is_srgb: bool, alpha_is_coverage: bool) -> Option<Mip<u8>> {
    let light: [f32; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f64 / 255.0) as f32);
    let encoded = is_srgb.then(|| ENCODED.as_slice());
    let decode = |[r, g, b, a]: [u8; 4]| match is_srgb {
        true => Vec4::new(light[usize::from(r)], light[usize::from(g)], light[usize::from(b)], a.into()),
        false => Vec4::new(r.into(), g.into(), b.into(), a.into()),
    };
    let encode = |mean: Vec4| {
        let byte = |value: f32| (value + ROUNDER).to_bits() as u8;
        let color = |value: f32| encoded.map_or(byte(value), |bytes| bytes[(value * 65535.0 + 0.5) as usize]);
        [color(mean.x), color(mean.y), color(mean.z), byte(mean.w)]
    };
    let texels = rgba.as_chunks().0;
    let (size, texels) = match alpha_is_coverage {
        true => weighted_means(texels, size, 255.0, decode, encode)?,
        false => means(texels, size, decode, encode)?,
    };
    Some((size, texels.into_flattened()))
}

/// As [`halve`], for 1 or 4 channels.
pub fn halve_floats(
    size: [u32; 2],
    values: &[f32],
    channels: usize,
    alpha_is_coverage: bool,
) -> Option<Mip<f32>> {
    let flat = |(size, texels): (_, Vec<[f32; 4]>)| (size, texels.into_flattened());
    let texels = values.as_chunks().0;
    match channels {
        1 => means(values, size, Vec4::splat, |mean| mean.x),
        _ if alpha_is_coverage => weighted_means(texels, size, 1.0, Vec4::from, Vec4::into).map(flat),
        _ => means(texels, size, Vec4::from, Vec4::into).map(flat),
    }
}

/// [`means`], in which a texel's colour counts for as much as it covers.
fn weighted_means<T: Copy + Send + Sync>(
    texels: &[T],
    size: [u32; 2],
    opaque_alpha: f32,
    decode: impl Fn(T) -> Vec4 + Sync,
    encode: impl Fn(Vec4) -> T + Sync,
) -> Option<([u32; 2], Vec<T>)> {
    let weights = |texel: Vec4| Vec4::splat(texel.w.max(0.0) / opaque_alpha + CLEAR_WEIGHT).with_w(1.0);
    let weighted = |texel: Vec4| texel * weights(texel);
    means(texels, size, |texel| weighted(decode(texel)), |mean| encode(mean / weights(mean)))
}

/// The size and texels of the next level.
fn means<T: Copy + Send + Sync>(
    texels: &[T],
    [width, height]: [u32; 2],
    decode: impl Fn(T) -> Vec4 + Sync,
    encode: impl Fn(Vec4) -> T + Sync,
) -> Option<([u32; 2], Vec<T>)> {
    let size = [width, height].map(|side| (side / 2).max(1));
    let across: Vec<[f32; 3]> = (0..size[0]).map(|x| shares(x, width)).collect();
    let row = |y: u32| {
        let mut sums = vec![Vec4::ZERO; 2 * size[0] as usize + 1];
        let rows = texels.chunks(width as usize).skip(2 * y as usize);
        for (texels, share) in rows.zip(shares(y, height)).filter(|&(_, share)| share > 0.0) {
            sums.iter_mut().zip(texels).for_each(|(sum, &texel)| *sum += decode(texel) * share);
        }
        let encode = &encode;
        let mean = move |(x, [a, b, c]): (usize, &[f32; 3])| {
            encode(sums[2 * x] * a + sums[2 * x + 1] * b + sums[2 * x + 2] * c)
        };
        across.iter().enumerate().map(mean)
    };
    (width.max(height) > 1).then(|| (size, rows(size, row)))
}
