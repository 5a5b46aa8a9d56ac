//! The water's mesh leaves no hole or gap, for any camera and any offset.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value as Json, json};
use tideforge::graph::{Camera, Document, Scene};
use tideforge::render::{Frame, Preview};

use super::{GPU, SIZE, document, drawn, points, show};

/// `offset` is WGSL, of the rest point `p`.
fn water(scene: &str, camera: Json, offset: &str) -> Document {
    let code = format!("fn moved(p: vec2f) -> vec3f {{ return {offset}; }}");
    let nodes = json!({
        "at": { "type": "position" },
        "moved": { "type": "code", "inputs": { "p": "at.rest_xz" }, "settings": { "code": code } },
        "out": { "type": "output", "inputs": { "offset": "moved" } },
    });
    document(json!({ "name": scene, "floaters": [], "sky": { "clouds": 0 }, "camera": camera }), nodes)
}

/// The pixels that look down by more than a quarter of a pixel, and show nothing.
fn holes(preview: &Preview, camera: &Camera) -> usize {
    let [width, height] = SIZE.map(|side| side as f32);
    let pixel = 2.0 * (0.5 * camera.fov_deg.to_radians()).tan() / height;
    let (sin, cos) = camera.pitch_deg.to_radians().sin_cos();
    let looks_down =
        |row: usize| camera.orthographic || sin + cos * pixel * (row as f32 + 0.25 - 0.5 * height) > 0.0;
    let depths = preview.read_depth().unwrap();
    let rows = depths.chunks(width as usize).enumerate().filter(|&(row, _)| looks_down(row));
    rows.flat_map(|(_, row)| row).filter(|&&depth| depth == 0.0).count()
}

#[test]
fn every_ray_that_falls_meets_the_water() {
    let offsets = [
        ("vec3f(0.0, 0.3 + 0.3 * sin(p.x), 0.0)", 0.6),
        ("vec3f(900.0, 300.0, -4000.0)", 300.0),
        ("vec3f(0.0, -2000.0, 0.0)", 0.0),
        // Still at the origin, and thrown ever further sideways away from it.
        ("vec3f(0.5 * p.y, 0.0, -0.5 * p.x)", 0.0),
    ];
    // The target, pitch, distance, field of view, and whether the rays are parallel.
    let cameras = [
        ([0.0, 1200.0, 0.0], 0.0, 20.0, 45.0, false),
        ([0.0, 4600.0, 0.0], 0.1, 5000.0, 1.0, false),
        ([4900.0, 0.3, -4900.0], 1.0, 0.2, 150.0, false),
        ([-4000.0, 0.0, 3000.0], 90.0, 5000.0, 150.0, false),
        ([100.0, 0.0, 0.0], 90.0, 3.0, 20.0, false),
        ([0.0, 0.5, 0.0], 0.5, 14.0, 45.0, true),
        ([0.0, 900.0, 0.0], 20.0, 2.0, 45.0, true),
        ([4900.0, 0.0, 0.0], 4.0, 5000.0, 150.0, true),
    ];
    let mut preview = Preview::new(&GPU);
    for (offset, top_m) in offsets {
        let document = water("sea", json!({}), offset);
        show(&mut preview, &document);
        for (target, pitch_deg, distance_m, fov_deg, orthographic) in cameras {
            let target = Vec3::from(target) + Vec3::Y * top_m;
            let camera = Camera { target, yaw_deg: 31.0, pitch_deg, distance_m, fov_deg, orthographic };
            let scene = Scene { camera: Some(camera), ..document.scene.clone() };
            preview.draw(&Frame { scene: &scene, ..Frame::new(&document, SIZE) }).unwrap();
            assert_eq!(holes(&preview, &camera), 0, "{offset} from {camera:?}");
        }
    }
}

#[test]
fn a_lone_wave_far_from_the_origin_is_drawn_in_its_true_shape() {
    let offset =
        "vec3f(0.0, 12.0 * exp(-dot(p - vec2f(700.0, -100.0), p - vec2f(700.0, -100.0)) / 100.0), 0.0)";
    let document =
        water("sea", json!({ "target": [700, 12, -100], "pitch_deg": 0, "distance_m": 15 }), offset);
    let preview = drawn(&document, SIZE);
    assert_eq!(holes(&preview, &document.scene.camera.unwrap()), 0);
    let height_m =
        |point: &Vec3| 12.0 * (-point.xz().distance_squared(Vec2::new(700.0, -100.0)) / 100.0).exp();
    let on_wave: Vec<Vec3> =
        points(&preview, SIZE).into_iter().flatten().filter(|point| point.y > 1.0).collect();
    assert!(on_wave.len() > 3000, "{}", on_wave.len());
    assert!(on_wave.iter().all(|point| (point.y - height_m(point)).abs() < 0.15));
}

#[test]
fn water_that_is_carried_far_is_as_finely_meshed_as_water_at_rest() {
    let camera = json!({ "target": [0, 500, 0], "pitch_deg": 90, "distance_m": 5 });
    let preview = drawn(&water("sea", camera, "vec3f(2000.0, 500.0 + 0.3 * sin(p.y), 0.0)"), SIZE);
    let error_m =
        |point: Option<Vec3>| point.map_or(f32::MAX, |point| (point.y - 500.0 - 0.3 * point.z.sin()).abs());
    assert!(points(&preview, SIZE).into_iter().map(error_m).all(|error_m| error_m < 0.01));
}

#[test]
fn water_that_is_pushed_sideways_still_fills_the_pool() {
    let camera = json!({ "target": [0, 0, 0], "pitch_deg": 90, "distance_m": 18 });
    let preview = drawn(&water("pool", camera, "vec3f(3.0, 0.0, -1.5)"), SIZE);
    assert!(points(&preview, SIZE).into_iter().flatten().all(|point| point.y > -0.01));
}

#[test]
fn a_low_orthographic_view_does_not_start_inside_a_hill() {
    for scene in ["shore", "lake"] {
        let camera = json!({ "pitch_deg": 2, "orthographic": true });
        let preview = drawn(&water(scene, camera, "vec3f(0.0)"), SIZE);
        // The plane runs on under the land, so from inside a hill it would show far on the near side of the shore.
        let under_land = |point: &Vec3| point.y.abs() < 0.01 && point.z > 70.0;
        assert_eq!(
            points(&preview, SIZE).iter().flatten().filter(|point| under_land(point)).count(),
            0,
            "{scene}"
        );
    }
}
