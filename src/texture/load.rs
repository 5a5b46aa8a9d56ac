//! From a decoded file to the texels that a graph reads.

use std::path::Path;

use glam::Vec4;
use image::DynamicImage;

use super::file::{self, Outcome};
use super::level::{Floats, Level};
use super::{Depth, Format, Image, Texture};
use crate::support::color::linear_from_srgb;

/// The longest side of a graph's image, in texels. Every WebGPU adapter takes this much.
const MAX_SIDE: u32 = 8192;
const MAX_FILE_MIB: u64 = 1024;
/// The largest half float, which stands in for infinity.
const BRIGHTEST: f32 = 65504.0;

/// The image has the texture's format, which its shader was written for, even if the file has changed since.
pub fn load(texture: &Texture, path: &Path) -> Outcome<Image> {
    let (header, mut image) = file::read(path, MAX_FILE_MIB, |width, height| {
        let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
        (!fits).then(|| format!("each side must be from 1 to {MAX_SIDE}"))
    })?;
    let size = [image.width(), image.height()];
    if texture.alpha_is_coverage && header.is_premultiplied {
        image = with_straight_alpha(image);
    }
    let format = texture.format();
    if !format.is_float() {
        let mut pixels = image.into_rgba8();
        if texture.alpha_is_coverage {
            fill_clear_bytes(&mut pixels);
        }
        return Ok(Image::new(pixels, texture.srgb).with_coverage(texture.alpha_is_coverage));
    }

    let is_encoded = texture.srgb && header.layout.depth != Depth::Float;
    let (mut values, channels) = match (format, image) {
        (Format::R32Float, DynamicImage::ImageLuma16(grey)) => {
            (grey.iter().map(|&value| f32::from(value) / f32::from(u16::MAX)).collect(), 1)
        }
        (Format::R32Float, image) => (image.into_rgb32f().pixels().map(|texel| texel[0]).collect(), 1),
        (_, image) => (image.into_rgba32f().into_raw(), 4),
    };
    for texel in values.chunks_mut(channels) {
        texel
            .iter_mut()
            .zip(0..)
            .for_each(|(value, channel)| *value = linear(*value, is_encoded && channel < 3));
    }
    if texture.alpha_is_coverage && channels == 4 {
        fill_clear_texels(values.as_chunks_mut().0, size[0], Vec4::from, Vec4::into);
    }
    Ok(Image::of_floats(Floats { size, channels, values }).with_coverage(texture.alpha_is_coverage))
}

/// A model's texture from the bytes of its file, halved until no side is longer than `longest_side`.
pub fn base_color(bytes: Vec<u8>, name: &Path, longest_side: u32, alpha_is_coverage: bool) -> Outcome<Image> {
    const LONGEST_STORED: u32 = 2 * MAX_SIDE;
    let (_, image) = file::decode(bytes, name, |width, height| {
        let fits = [width, height].iter().all(|side| (1..=LONGEST_STORED).contains(side));
        (!fits).then(|| format!("each side must be from 1 to {LONGEST_STORED}"))
    })?;
    let image = Image::new(image.into_rgba8(), true).with_coverage(alpha_is_coverage);
    let fits = |level: &&Level| level.width().max(level.height()) <= longest_side;
    let mut pixels = Some(image.pixels())
        .filter(fits)
        .or_else(|| image.levels().find(fits))
        .ok_or("it is too large")?
        .clone();
    if alpha_is_coverage {
        fill_clear_bytes(&mut pixels);
    }
    Ok(Image::new(pixels, true).with_coverage(alpha_is_coverage))
}

fn fill_clear_bytes(pixels: &mut Level) {
    let decode = |bytes: [u8; 4]| Vec4::from(bytes.map(f32::from));
    let encode = |mean: Vec4| mean.to_array().map(|value| (value + 0.5) as u8);
    let width = pixels.width();
    fill_clear_texels(pixels.as_chunks_mut().0, width, decode, encode);
}

/// A stored value as a shader should read it. Files of floats often have a few that are not finite.
pub fn linear(stored: f32, is_encoded: bool) -> f32 {
    match stored {
        _ if is_encoded => linear_from_srgb(stored.into()) as f32,
        _ if stored.is_nan() => 0.0,
        _ if stored.is_infinite() => BRIGHTEST.copysign(stored),
        _ => stored,
    }
}

fn with_straight_alpha(image: DynamicImage) -> DynamicImage {
    let mut image = image.into_rgba32f();
    for [color @ .., alpha] in image.as_chunks_mut::<4>().0.iter_mut().filter(|texel| texel[3] > 0.0) {
        color.iter_mut().for_each(|value| *value /= *alpha);
    }
    image.into()
}

/// Spreads colour outwards into the clear texels, ring by ring. They are usually black, and filtering would
/// pull that into every edge.
fn fill_clear_texels<T: Copy>(
    texels: &mut [T],
    width: u32,
    decode: impl Fn(T) -> Vec4,
    encode: impl Fn(Vec4) -> T,
) {
    let (width, height) = (width as usize, texels.len() / width as usize);
    let around = |index: usize| {
        let span = |at: usize, side: usize| at.saturating_sub(1)..(at + 2).min(side);
        span(index / width, height).flat_map(move |y| span(index % width, width).map(move |x| y * width + x))
    };
    let mut has_color: Vec<bool> = texels.iter().map(|&texel| decode(texel).w > 0.0).collect();
    let is_at_edge = |&index: &usize| !has_color[index] && around(index).any(|other| has_color[other]);
    let mut ring: Vec<usize> = (0..texels.len()).filter(is_at_edge).collect();
    let mut is_reached = has_color.clone();
    while !ring.is_empty() {
        for &index in &ring {
            let colors = around(index).filter(|&other| has_color[other]).map(|other| decode(texels[other]));
            let sum: Vec4 = colors.map(|color| color.with_w(1.0)).sum();
            (texels[index], is_reached[index]) = (encode((sum / sum.w).with_w(0.0)), true);
        }
        ring.iter().for_each(|&index| has_color[index] = true);
        let next = ring.iter().flat_map(|&index| around(index));
        ring = next.filter(|&other| !std::mem::replace(&mut is_reached[other], true)).collect();
    }
}
