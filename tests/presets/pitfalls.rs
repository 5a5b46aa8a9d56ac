//! What commonly goes wrong with water, judged in the real preview.

use glam::{Vec2, Vec3};
use image::RgbaImage;
use serde_json::{Value as Json, json};
use tideforge::presets;
use tideforge::render::{Frame, Preview};

use super::mean;
use crate::preview::{GPU, color_at, document, drawn, points, rgb, show, srgb_byte};

const SIZE: [u32; 2] = [192, 108];

fn shown_as(color: &str) -> Json {
    json!({ "type": "output", "inputs": { "color": color } })
}

fn is_red(color: Vec3) -> bool {
    color.x > 60.0 && color.x > 1.5 * color.z
}

/// The pixels that show level water and have only that round them, with the point that each shows.
fn open_water(preview: &Preview) -> Vec<(u32, u32, Vec3)> {
    let points = points(preview, SIZE);
    let level = |x: u32, y: u32| points[(y * SIZE[0] + x) as usize].filter(|point| point.y.abs() < 0.003);
    let inside = (2..SIZE[1] - 2).flat_map(|y| (2..SIZE[0] - 2).map(move |x| (x, y)));
    let is_surrounded = |&(x, y): &(u32, u32)| (0..25).all(|i| level(x + i % 5 - 2, y + i / 5 - 2).is_some());
    inside.filter(is_surrounded).filter_map(|(x, y)| Some((x, y, level(x, y)?))).collect()
}

#[test]
fn refraction_never_picks_up_what_is_in_front_of_the_water() {
    let scene = json!({
        "name": "sea", "sky": { "hour": 11 }, "floaters": [{ "shape": "buoy" }],
        "camera": { "target": [0, 1.5, 0], "pitch_deg": 50, "distance_m": 4 },
    });
    let red_pixels_of_water = |color: &str| {
        let nodes = json!({
            "ripples": { "type": "ripples", "inputs": { "strength": 1.5 } },
            "bent": { "type": "refraction", "inputs": { "normal": "ripples", "strength": 3 } },
            "screen": { "type": "screen" },
            "shifted": { "type": "add", "inputs": { "a": "screen.uv", "b": [0.05, 0] } },
            "naive": { "type": "scene_color", "inputs": { "screen_uv": "shifted" } },
            "out": shown_as(color),
        });
        let document = document(scene.clone(), nodes);
        let mut preview = drawn(&document, SIZE);
        preview.hold_floater(0, Vec3::new(0.0, 1.5, 0.0));
        preview.draw(&Frame::new(&document, SIZE)).unwrap();
        let picture = preview.read_image().unwrap();
        open_water(&preview).into_iter().filter(|&(x, y, _)| is_red(rgb(&picture, x, y))).count()
    };
    assert!(red_pixels_of_water("naive") > 50);
    assert_eq!(red_pixels_of_water("bent"), 0);
}

#[test]
fn depth_is_in_metres_under_any_camera_so_the_shoreline_stays_put() {
    let depths = json!({
        "depth": { "type": "water_depth" },
        "both": { "type": "vec3", "inputs": { "x": "depth.vertical_m", "y": "depth.ray_m" } },
        "scaled": { "type": "divide", "inputs": { "a": "both", "b": [5, 15, 1] } },
        "out": shown_as("scaled"),
    });
    let drained = json!({ "out": { "type": "output", "inputs": { "clip": 0 } } });
    for (pitch_deg, orthographic) in [(30, false), (85, false), (30, true), (85, true)] {
        let camera = json!({ "target": [0, 0, 8], "yaw_deg": 40, "pitch_deg": pitch_deg, "distance_m": 6, "orthographic": orthographic });
        let scene = json!({ "name": "shore", "floaters": [], "camera": camera });
        let beds = points(&drawn(&document(scene.clone(), drained.clone()), SIZE), SIZE);
        let preview = drawn(&document(scene, depths.clone()), SIZE);
        let picture = preview.read_image().unwrap();
        let is_right = |(x, y, surface): (u32, u32, Vec3)| {
            let bed = beds[(y * SIZE[0] + x) as usize]?;
            let expected = [-bed.y / 5.0, bed.distance(surface) / 15.0];
            let is_close =
                |i: usize| (srgb_byte(expected[i].into()) - f64::from(picture[(x, y)][i])).abs() < 2.0;
            expected
                .iter()
                .all(|share| (0.02..0.7).contains(share))
                .then(|| f32::from(is_close(0) && is_close(1)))
        };
        // The rest lie on the edges of stones, which the preview smooths.
        let right = mean(open_water(&preview).into_iter().filter_map(is_right));
        assert!(right > 0.97, "{right} at {pitch_deg}°, orthographic: {orthographic}");
    }
}

#[test]
fn open_sea_is_deep_even_where_a_crest_stands_against_the_sky() {
    let nodes = json!({
        "waves": { "type": "gerstner", "inputs": { "wavelength_m": 30, "amplitude_m": 2, "direction": [0.3, -1] } },
        "fade": { "type": "depth_fade", "inputs": { "distance_m": 50 } },
        "warning": { "type": "lerp", "inputs": { "a": [0.7, 0, 0], "b": [0, 0, 0.7], "t": "fade" } },
        "out": { "type": "output", "inputs": { "color": "warning", "offset": "waves" } },
    });
    for orthographic in [false, true] {
        let camera = json!({ "target": [0, 1, 0], "pitch_deg": if orthographic { 20 } else { 0 }, "distance_m": 7, "orthographic": orthographic });
        let scene = json!({ "name": "sea", "floaters": [], "camera": camera });
        let picture = drawn(&document(scene, nodes.clone()), SIZE).read_image().unwrap();
        assert!(picture.pixels().filter(|pixel| pixel[0] < 3 && pixel[2] > 210).count() > 8000);
        assert!(!picture.pixels().any(|pixel| pixel[1] < 3 && pixel[0] > 10));
    }
}

#[test]
fn a_floater_is_mirrored_in_the_right_place_down_to_a_grazing_view() {
    let nodes = json!({ "mirror": { "type": "planar_reflection", "inputs": { "roughness": 0 } }, "out": shown_as("mirror") });
    for (pitch_deg, orthographic) in [(25.0, false), (25.0, true), (4.0, false), (1.0, false)] {
        let camera = json!({ "target": [0, 0, 0], "pitch_deg": pitch_deg, "distance_m": 5, "orthographic": orthographic });
        let scene = json!({ "name": "sea", "sky": { "hour": 9, "clouds": 0 }, "camera": camera, "floaters": [{ "shape": "buoy" }] });
        let document = document(scene, nodes.clone());
        let mut preview = drawn(&document, SIZE);
        preview.hold_floater(0, Vec3::new(1.0, 0.9, 0.0));
        preview.draw(&Frame::new(&document, SIZE)).unwrap();
        let [under, beside] = [1.0, -1.0].map(|x| color_at(&preview, Vec3::new(x, -0.9, 0.5)));
        assert!(under.x > 1.5 * under.z && beside.z > beside.x, "{under} {beside} at {pitch_deg}°");
    }
}

#[test]
fn intersection_foam_rings_a_post_under_either_projection() {
    let post = Vec3::new(4.2, 0.0, -6.5);
    let nodes = json!({ "foam": { "type": "intersection_foam" }, "out": shown_as("foam") });
    for orthographic in [false, true] {
        let camera =
            json!({ "target": post, "pitch_deg": 35, "distance_m": 3, "orthographic": orthographic });
        let preview = drawn(
            &document(json!({ "name": "shore", "floaters": [], "camera": camera }), nodes.clone()),
            SIZE,
        );
        for way in [Vec3::X, Vec3::Z, Vec3::NEG_X] {
            let [near, far] = [0.24, 0.9].map(|radius_m| color_at(&preview, post + way * radius_m).x);
            assert!(near > 120.0 && far < 2.0, "{near} {far} towards {way}, orthographic: {orthographic}");
        }
    }
}

/// The greatest likeness, from 0 to 1, between a patch of a picture and any other that is well away from it.
fn greatest_repeat(picture: &RgbaImage) -> f32 {
    const PATCH: u32 = 24;
    let detail = |x: u32, y: u32| f32::from(picture[(x + 1, y + 1)][1]) - f32::from(picture[(x, y)][1]);
    let patch = |corner: Vec2| {
        (0..PATCH * PATCH).map(move |i| detail(corner.x as u32 + i % PATCH, corner.y as u32 + i / PATCH))
    };
    let first: Vec<f32> = patch(Vec2::ZERO).collect();
    let power: f32 = first.iter().map(|value| value * value).sum();
    let likeness = |corner: Vec2| {
        let (shared, own) =
            patch(corner).zip(&first).fold((0.0, 0.0), |(shared, own), (a, b)| (shared + a * b, own + a * a));
        shared / (own * power).sqrt()
    };
    let corners =
        (0..SIZE[1] - PATCH).flat_map(|y| (0..SIZE[0] - PATCH).map(move |x| Vec2::new(x as f32, y as f32)));
    corners.filter(|corner| corner.length() > 8.0).map(likeness).fold(0.0, f32::max)
}

#[test]
fn ripples_show_no_grid_from_above_as_a_normal_map_does() {
    let scene = json!({ "name": "sea", "floaters": [], "camera": { "pitch_deg": 90, "distance_m": 14, "orthographic": true } });
    let repeat = |normal: &str| {
        let nodes = json!({
            "ripples": { "type": "ripples", "inputs": { "strength": 1 } },
            "tiles": { "type": "world_uv", "inputs": { "tile_m": 6 } },
            "image": { "type": "texture", "inputs": { "uv": "tiles" }, "settings": { "image": "builtin:ripple_normal" } },
            "mapped": { "type": "normal_map", "inputs": { "rgb": "image" } },
            "slope": { "type": "dot", "inputs": { "a": normal, "b": [0.3, 0.3, 0.3] } },
            "out": shown_as("slope"),
        });
        greatest_repeat(&drawn(&document(scene.clone(), nodes), SIZE).read_image().unwrap())
    };
    let (mapped, ripples) = (repeat("mapped"), repeat("ripples"));
    assert!(mapped > 0.8 && ripples < 0.5, "{mapped} {ripples}");
}

#[test]
fn the_horizon_holds_still_from_frame_to_frame() {
    for name in ["open_ocean", "gerstner_floaters"] {
        let (mut document, mut preview) = (presets::load(name).unwrap(), Preview::new(&GPU));
        let camera = json!({ "target": [0, 6, 0], "yaw_deg": 120, "pitch_deg": 0, "fov_deg": 15 });
        document.scene.camera = Some(serde_json::from_value(camera).unwrap());
        show(&mut preview, &document);
        let [now, next] = [3.0, 3.0 + 1.0 / 30.0].map(|seconds| {
            preview.draw(&Frame { seconds, ..Frame::new(&document, SIZE) }).unwrap();
            preview.read_image().unwrap()
        });
        let band = (54..62).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y)));
        let flicker =
            band.map(|(x, y)| (rgb(&now, x, y) - rgb(&next, x, y)).abs().max_element()).fold(0.0, f32::max);
        assert!(now != next && flicker <= 6.0, "{name} flickers by {flicker} levels");
    }
}
