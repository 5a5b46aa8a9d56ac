//! What every host must draw.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::{Quat, Vec3};
use image::RgbaImage;
use serde_json::json;
use tideforge::graph::{Document, Input};

use crate::support::{graph, tideforge};

/// A week in, so that a host that loses time's digits fails.
pub const SECONDS: f64 = 604_803.25;
pub const FLAT_SIZE: [u32; 2] = [160, 120];
/// A preset with displacement, depth, refraction and reflection.
pub const PRESET: &str = "tropical_shallows";
pub const STAGE_SIZE: [u32; 2] = [480, 360];

/// With its rings at full strength: as saved they are a lace, which may have a hole just at the post.
pub fn preset() -> Document {
    let mut document = tideforge::presets::load(PRESET).unwrap();
    let rings = document.graph.nodes.values_mut().find(|node| node.kind == "intersection_foam").unwrap();
    rings.inputs.insert("strength".into(), Input::Numbers(1.0.into()));
    document
}

/// Keeps a picture under `target/tmp`, to be looked at.
pub fn keep(picture: &RgbaImage, name: &str) {
    picture.save(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("png")).unwrap();
}

/// Compares a picture of `hostile.json` with the one that `tideforge render` draws.
pub fn assert_matches_render(folder: &Path, picture: &RgbaImage, settings: &[&str]) {
    let (time, size) = (SECONDS.to_string(), format!("{}x{}", FLAT_SIZE[0], FLAT_SIZE[1]));
    let arguments = ["render", "hostile.json", "-o", "render.png", "--time", &time, "--size", &size];
    let ran = tideforge(folder, &[&arguments, settings].concat(), "");
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    let expected = image::open(folder.join("render.png")).unwrap().into_rgba8();
    assert_eq!(picture.dimensions(), expected.dimensions());
    let greens = || expected.pixels().map(|pixel| pixel[1]);
    assert!(greens().max().unwrap() - greens().min().unwrap() > 40, "the picture has too little in it");
    let worst = picture.iter().zip(expected.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    println!("the flat picture is within {worst}/255");
    assert!(worst <= 2, "a channel is off by {worst}/255");
}

/// The camera is 9 m from the foot of a dark post, 6 degrees up, and sees 45 degrees. From 0.8 m up, the post is red.
pub fn assert_foam_and_reflection(picture: &RgbaImage) {
    // The rows of a rectangle in the upright plane through the post.
    let area = |x_m: f32, y_m: RangeInclusive<f32>| {
        let [(left, bottom), (right, top)] =
            [(x_m - 0.2, *y_m.start()), (x_m + 0.2, *y_m.end())].map(|(x, y)| {
                let seen = Quat::from_rotation_x(6_f32.to_radians()) * Vec3::new(x, y, 0.0) - Vec3::Z * 9.0;
                let pixels = seen / -seen.z / 22.5_f32.to_radians().tan() * picture.height() as f32 / 2.0;
                (
                    (picture.width() as f32 / 2.0 + pixels.x) as u32,
                    (picture.height() as f32 / 2.0 - pixels.y) as u32,
                )
            });
        let row = |y| (left..right).map(|x| picture[(x, y)].0.map(f32::from)).collect::<Vec<_>>();
        (top..bottom).map(row).collect::<Vec<_>>()
    };
    let mean = |pixels: Vec<[f32; 4]>, of: fn(&[f32; 4]) -> f32| {
        pixels.iter().map(of).sum::<f32>() / pixels.len() as f32
    };

    let is_white = |&[r, g, b, _]: &[f32; 4]| {
        f32::from(r.min(g).min(b) > 150.0 && r.min(g).min(b) > 0.8 * r.max(g).max(b))
    };
    // From so low, the ring is a line whose thickness depends on how the wave there tilts.
    let whitest_row = |y_m| area(0.0, y_m).into_iter().map(|row| mean(row, is_white)).fold(0.0, f32::max);
    let [at_post, above, below] = [-0.3..=0.15, 0.4..=0.7, -1.0..=-0.55].map(whitest_row);
    println!("foam spans {at_post:.2} of the post's foot, {above:.2} above and {below:.2} below");
    assert!(at_post > 0.5 && at_post > 4.0 * above.max(below), "there is no foam at the post");

    // Neither the water, the sky nor the post's sunken part is red, so only its mirrored top can be.
    let is_red = |&[r, g, b, _]: &[f32; 4]| f32::from(r > g.max(b) + 10.0);
    assert!(mean(area(0.0, 1.2..=2.4).concat(), is_red) > 0.9, "the post is not where it should be");
    let [left, mirrored, right] = [-1.2, 0.0, 1.2].map(|x_m| mean(area(x_m, -1.8..=-0.9).concat(), is_red));
    println!("red covers {mirrored:.2} of the water under the post, and {left:.2} and {right:.2} beside it");
    assert!(mirrored > 0.15 && mirrored > 4.0 * left.max(right), "the post has no reflection");
}

/// Steep waves whose fronts add a blinding blue, and whose backs a blinding green. From above the water, a back is always
/// behind a front.
pub fn layer_counter() -> Document {
    graph(json!({
        "waves": { "type": "gerstner", "inputs": { "wavelength_m": 5, "amplitude_m": 0.4, "direction": [0, 1] } },
        "face": { "type": "face" },
        "color": { "type": "lerp", "inputs": { "a": [0, 50, 0], "b": [0, 0, 50], "t": "face.front" } },
        "out": { "type": "output", "inputs": { "offset": "waves", "color": "color" }, "settings": { "blend": "add" } },
    }))
}

/// For a picture of [`layer_counter`].
pub fn assert_one_layer(picture: &RgbaImage) {
    let [backs, fronts] =
        [1, 2].map(|channel| picture.pixels().filter(|pixel| pixel[channel] == 255).count());
    assert!(
        backs == 0 && fronts > picture.pixels().len() / 3,
        "{backs} pixels show a back, and {fronts} a front"
    );
}
