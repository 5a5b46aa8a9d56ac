//! Image files as other programs write them. Those in `files/` are from Pillow, tifffile and the OpenEXR library.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tideforge::texture::{Format, Image, Texture};

use crate::support::assert_close;

pub fn files() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compiler/images/files")
}

fn data(path: PathBuf) -> Arc<Image> {
    Texture::file(path, false).load().unwrap_or_else(|error| panic!("{error}"))
}

fn texels(image: &Image) -> Vec<f64> {
    let [width, height] = image.size();
    (0..height).flat_map(|y| (0..width).flat_map(move |x| image.texel(x, y))).collect()
}

/// Each file is 8x4, and the first word of its name says what was written to it.
#[test]
fn every_format_keeps_the_numbers_that_were_written() {
    let mut count = 0;
    for entry in std::fs::read_dir(files()).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let written: fn(f64, f64, f64) -> f64 = match name.split(['_', '.']).next().unwrap() {
            "byte" => |x, y, channel| (20.0 * x + 9.0 * y + 30.0 * channel + 3.0) / 255.0,
            "wide" => |x, y, channel| (1000.0 * x + 7.0 * y + 111.0 * channel + 20001.0) / 65535.0,
            "half" => |x, y, channel| (x - 2.0) * 2.125 + y / 4.0 + channel,
            "float" => |x, y, channel| (x - 2.0) * 1000.125 + y / 4.0 + 70000.0 * channel,
            _ => continue,
        };
        let (image, is_grey) = (data(files().join(&name)), name.contains("grey"));
        let texel = |index: u8| {
            let rgb = [0.0, 1.0, 2.0]
                .map(|i| written((index % 8).into(), (index / 8).into(), if is_grey { 0.0 } else { i }));
            [rgb[0], rgb[1], rgb[2], 1.0]
        };
        println!("{name}");
        assert_eq!(image.size(), [8, 4]);
        assert_close(&texels(&image), &(0..32).flat_map(texel).collect::<Vec<_>>(), 1e-7);
        let cheapest = match (name.starts_with("byte"), is_grey) {
            (true, _) => Format::Rgba8Unorm,
            (false, true) => Format::R32Float,
            (false, false) => Format::Rgba32Float,
        };
        assert_eq!(image.format(), cheapest);
        count += 1;
    }
    assert!(count > 20);
}

#[test]
fn compressed_blocks_decode_as_pillow_decodes_them() {
    for name in ["bc1.dds", "bc3.dds", "bc5.dds", "bc7.dds", "ycbcr.tiff"] {
        let path = files().join(name);
        let [theirs, ours] = [path.with_extension("png"), path].map(|path| texels(&data(path)));
        // Decoders may round the colours between a block's two ends either way.
        assert_close(&ours, &theirs, 1.01 / 255.0);
    }
}

#[test]
fn a_radiance_file_may_have_any_signature_and_lie_any_way() {
    let folder = tempfile::tempdir().unwrap();
    // An exponent of 136 leaves the bytes as they are. In Radiance, y points up.
    let texel = |x: u8, up: u8| [130 + x, 130 + up, 200, 136];
    for (first, second) in [("Y", "X"), ("X", "Y")] {
        for (first_sign, second_sign) in [("-", "+"), ("-", "-"), ("+", "+"), ("+", "-")] {
            let side = |axis| if axis == "X" { 3 } else { 2 };
            let steps =
                |sign, axis| (0..side(axis)).map(move |i| if sign == "+" { i } else { side(axis) - 1 - i });
            let size = format!("{first_sign}{first} {} {second_sign}{second} {}", side(first), side(second));
            let mut bytes =
                format!("#?RGBE\r\n# A comment\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n{size}\r\n").into_bytes();
            for (a, b) in
                steps(first_sign, first).flat_map(|a| steps(second_sign, second).map(move |b| (a, b)))
            {
                bytes.extend(if first == "X" { texel(a, b) } else { texel(b, a) });
            }
            std::fs::write(folder.path().join("sky.pic"), bytes).unwrap();
            let upright = (0..6).flat_map(|index| [130 + index % 3, 131 - index / 3, 200, 1]).map(f64::from);
            assert_eq!(texels(&data(folder.path().join("sky.pic"))), upright.collect::<Vec<_>>(), "{size}");
        }
    }
}

#[test]
fn floats_that_are_not_finite_are_made_so() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("holes.tiff");
    image::Rgb32FImage::from_pixel(1, 1, [f32::NAN, f32::INFINITY, -2.5].into()).save(&path).unwrap();
    assert_eq!(data(path).texel(0, 0), [0.0, 65504.0, -2.5, 1.0]);
}

#[test]
fn a_damaged_file_is_read_or_refused_by_name() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let mut paths: Vec<_> = std::fs::read_dir(files()).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for source in paths {
        let (whole, path) =
            (std::fs::read(&source).unwrap(), folder.path().join(source.file_name().unwrap()));
        for turn in 0..40 {
            let (mut bytes, place) = (whole.clone(), random.usize(..whole.len()));
            if turn % 4 == 0 {
                bytes.truncate(place);
            } else {
                bytes[place] = random.u8(..);
            }
            std::fs::write(&path, bytes).unwrap();
            match Texture::file(path.clone(), true).load() {
                Ok(image) => assert!(image.texel(0, 0).iter().all(|value| value.is_finite())),
                Err(error) => assert!(error.to_string().starts_with(path.to_str().unwrap()), "{error}"),
            }
        }
    }
}
