//! TIFF. `image` refuses grey with alpha, and the signed and floating-point greys that heights come in.

use image::metadata::Orientation;
use image::{ImageFormat, RgbaImage};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ExtraSamples, SampleFormat, Tag};

use super::{Channels, Depth, Header, Opened, Outcome, Stream, floats, open_plainly};

/// Room for the largest panorama.
const MOST_DECODED_BYTES: usize = 2 << 30;

pub(super) fn open(stream: Box<dyn Stream>) -> Outcome<Opened> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_DECODED_BYTES, MOST_DECODED_BYTES);
    let mut decoder = Decoder::new(stream)?.with_limits(limits);
    let color = decoder.colortype()?;
    let (bits, count) = match color {
        // As compressed with JPEG.
        ColorType::YCbCr(8) => (8, 3),
        ColorType::Gray(bits @ (8 | 16 | 32 | 64)) => (bits, 1),
        ColorType::RGB(bits @ (8 | 16 | 32 | 64)) => (bits, 3),
        ColorType::RGBA(bits @ (8 | 16 | 32 | 64)) => (bits, 4),
        ColorType::Multiband { bit_depth: bits @ (8 | 16 | 32 | 64), num_samples: count @ 2..=4 } => {
            (bits, count as u8)
        }
        // Inks and single bits, which are not plain channels.
        _ => {
            let mut stream = std::mem::replace(decoder.inner(), Box::new(std::io::empty()));
            stream.rewind()?;
            return open_plainly(ImageFormat::Tiff, stream);
        }
    };
    let mut first_of = |tag| -> Outcome<Option<u16>> {
        Ok(decoder.find_tag_unsigned_vec::<u16>(tag)?.and_then(|values| values.first().copied()))
    };
    let depth = match (first_of(Tag::SampleFormat)?.and_then(SampleFormat::from_u16), bits) {
        (Some(SampleFormat::IEEEFP), _) => Depth::Float,
        (None | Some(SampleFormat::Uint), 8) => Depth::Byte,
        _ => Depth::Wide,
    };
    let header = Header {
        orientation: (first_of(Tag::Orientation)?
            .and_then(|code| Orientation::from_exif(code.try_into().ok()?)))
        .unwrap_or(Orientation::NoTransforms),
        is_premultiplied: first_of(Tag::ExtraSamples)? == Some(ExtraSamples::AssociatedAlpha.to_u16()),
        ..Header::new(decoder.dimensions()?.into(), depth, Channels::counting(count))
    };
    let decode = move || {
        let mut samples = DecodingResult::U8(Vec::new());
        let layout = decoder.read_image_to_buffer(&mut samples)?;
        if samples.as_buffer(0).byte_len() < layout.complete_len {
            return Err(format!("decoded, it is larger than {MOST_DECODED_BYTES} bytes").into());
        }
        let ([width, height], count) = (header.size, usize::from(count));
        let place = |x: u32, y: u32, channel: usize| {
            let texel = y as usize * width as usize + x as usize;
            let channel = if count > 2 { channel } else { channel / 3 };
            if layout.planes > 1 {
                channel * (width * height) as usize + texel
            } else {
                texel * count + channel
            }
        };
        let DecodingResult::U8(bytes) = &samples else {
            return Ok(floats(&header, |x, y, channel| fraction(&samples, place(x, y, channel))));
        };
        let has_alpha = header.layout.channels == Channels::Rgba;
        let byte =
            |x, y, channel| if channel < 3 || has_alpha { bytes[place(x, y, channel)] } else { u8::MAX };
        let texel = |x, y| match (color, [0, 1, 2, 3].map(|channel| byte(x, y, channel))) {
            (ColorType::YCbCr(_), stored) => rgb_from_ycbcr(stored).into(),
            (_, rgba) => rgba.into(),
        };
        Ok(RgbaImage::from_fn(width, height, texel).into())
    };
    Ok(Opened { header, decode: Box::new(decode) })
}

/// With the coefficients of ITU-R BT.601, which are TIFF's defaults.
fn rgb_from_ycbcr(stored: [u8; 4]) -> [u8; 4] {
    let [luma, blue, red, alpha] = stored.map(f32::from);
    let (blue, red) = (blue - 128.0, red - 128.0);
    [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue, alpha]
        .map(|value| (value + 0.5) as u8)
}

/// A float as it is, and an integer as a share of the largest.
fn fraction(samples: &DecodingResult, index: usize) -> f32 {
    match samples {
        DecodingResult::U8(samples) => f32::from(samples[index]) / f32::from(u8::MAX),
        DecodingResult::U16(samples) => f32::from(samples[index]) / f32::from(u16::MAX),
        DecodingResult::U32(samples) => samples[index] as f32 / u32::MAX as f32,
        DecodingResult::U64(samples) => samples[index] as f32 / u64::MAX as f32,
        DecodingResult::I8(samples) => f32::from(samples[index]) / f32::from(i8::MAX),
        DecodingResult::I16(samples) => f32::from(samples[index]) / f32::from(i16::MAX),
        DecodingResult::I32(samples) => samples[index] as f32 / i32::MAX as f32,
        DecodingResult::I64(samples) => samples[index] as f32 / i64::MAX as f32,
        DecodingResult::F16(samples) => samples[index].to_f32(),
        DecodingResult::F32(samples) => samples[index],
        DecodingResult::F64(samples) => samples[index] as f32,
    }
}
