//! Radiance `.hdr`. `image` decodes the scanlines, but takes only the commonest header, so it is given that.

use std::io::{Cursor, Read};

use glam::{Mat3, Vec3};
use image::DynamicImage;
use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;

use super::{Channels, Depth, Header, Opened, Outcome, Stream};

const MOST_HEADER_BYTES: u64 = 1 << 20;
/// From IEC 61966-2-1.
const RGB_FROM_XYZ: Mat3 =
    Mat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);

pub(super) fn open(mut stream: Box<dyn Stream>) -> Outcome<Opened> {
    let mut start = (&mut stream).take(MOST_HEADER_BYTES);
    let mut next_line = || -> Outcome<String> {
        let mut line = Vec::new();
        match std::io::BufRead::read_until(&mut start, b'\n', &mut line)? {
            0 => Err("its Radiance header has no end".into()),
            _ => Ok(String::from_utf8_lossy(&line).trim().to_owned()),
        }
    };
    let mut is_xyz = false;
    loop {
        match next_line()? {
            line if line.is_empty() => break,
            line => is_xyz |= line.starts_with("FORMAT=") && line.ends_with("xyze"),
        }
    }
    let (size @ [length, scanlines], orientation) =
        resolution(&next_line()?).ok_or("its Radiance header lacks a size, such as `-Y 512 +X 1024`")?;
    let decode = move || {
        let usual = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {scanlines} +X {length}\n");
        let mut image = DynamicImage::from_decoder(HdrDecoder::new(Cursor::new(usual).chain(stream))?)?;
        if let Some(xyz) = image.as_mut_rgb32f().filter(|_| is_xyz) {
            xyz.pixels_mut().for_each(|texel| texel.0 = (RGB_FROM_XYZ * Vec3::from(texel.0)).into());
        }
        Ok(image)
    };
    let header = Header { orientation, ..Header::new(size, Depth::Float, Channels::Rgb) };
    Ok(Opened { header, decode: Box::new(decode) })
}

/// The length and number of the scanlines, and how they lie. The first axis steps from one scanline to the
/// next, and y points up.
fn resolution(line: &str) -> Option<([u32; 2], Orientation)> {
    let [between, scanlines, along, length] = line.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
    let orientation = match [between, along] {
        ["-Y", "+X"] => Orientation::NoTransforms,
        ["-Y", "-X"] => Orientation::FlipHorizontal,
        ["+Y", "+X"] => Orientation::FlipVertical,
        ["+Y", "-X"] => Orientation::Rotate180,
        ["+X", "-Y"] => Orientation::Rotate90FlipH,
        ["-X", "-Y"] => Orientation::Rotate90,
        ["+X", "+Y"] => Orientation::Rotate270,
        ["-X", "+Y"] => Orientation::Rotate270FlipH,
        _ => return None,
    };
    Some(([length.parse().ok()?, scanlines.parse().ok()?], orientation))
}
