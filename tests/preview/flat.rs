//! The `flat` scene writes the graph's colour and nothing else.

use serde_json::json;
use tideforge::render::Frame;

use super::{SIZE, document, drawn, picture, plain, srgb_byte};
use crate::support::assert_close;

#[test]
fn uv_fills_the_picture_exactly_whatever_the_offset() {
    let nodes = json!({
        "uv": { "type": "uv" },
        "parts": { "type": "split", "inputs": { "x": "uv" } },
        "color": { "type": "vec3", "inputs": { "x": "parts.x", "y": "parts.y", "z": 0.2 } },
        "out": { "type": "output", "inputs": { "color": "color", "alpha": "parts.x", "offset": [3, 1, 2] } },
    });
    let image = drawn(&document(json!({ "name": "flat" }), nodes), [67, 41]).read_image().unwrap();
    for (x, y, pixel) in image.enumerate_pixels() {
        let (u, v) = ((f64::from(x) + 0.5) / 67.0, (f64::from(y) + 0.5) / 41.0);
        assert_close(&pixel.0.map(f64::from), &[srgb_byte(u), srgb_byte(v), srgb_byte(0.2), 255.0 * u], 0.51);
    }
}

#[test]
fn colours_are_clamped_in_the_picture_but_not_in_the_floats() {
    let document = document(json!({ "name": "flat" }), plain([-1.0, 7.5, 1.0], 0.0));
    let mut preview = drawn(&document, [4, 4]);
    assert_eq!(preview.read_image().unwrap()[(1, 2)].0, [0, 255, 255, 0]);
    assert_eq!(preview.read_flat().unwrap()[(1, 2)].0, [-1.0, 7.5, 1.0, 0.0]);

    preview.draw(&Frame { checkerboard: true, ..Frame::new(&document, [16, 16]) }).unwrap();
    let image = preview.read_image().unwrap();
    assert!(image[(0, 0)] != image[(8, 0)] && image[(0, 0)] == image[(8, 8)] && image[(0, 0)].0[3] == 255);
}

#[test]
fn the_bed_slopes_from_the_surface_at_the_top_to_four_metres_at_the_bottom() {
    let nodes = json!({
        "depth": { "type": "water_depth" },
        "out": { "type": "output", "inputs": { "color": "depth.vertical_m" } },
    });
    let depths = drawn(&document(json!({ "name": "flat" }), nodes), SIZE).read_flat().unwrap();
    for (_, y, depth) in depths.enumerate_pixels() {
        assert_close(&[depth.0[0].into()], &[4.0 * (f64::from(y) + 0.5) / f64::from(SIZE[1])], 1e-3);
    }
}

#[test]
fn an_image_is_shown_upright_and_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    let source = image::RgbaImage::from_fn(SIZE[0], SIZE[1], |x, y| [x as u8, 2 * y as u8, 90, 255].into());
    source.save(folder.path().join("ramp.png")).unwrap();
    let nodes = json!({
        "image": { "type": "texture", "settings": { "image": "ramp.png", "content": "color" } },
        "out": { "type": "output", "inputs": { "color": "image" } },
    });
    let mut document = document(json!({ "name": "flat" }), nodes);
    document.folder = folder.path().into();
    assert!(picture(&document).iter().zip(source.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
}
