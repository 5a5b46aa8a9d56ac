//! Scenes, skies, cameras, and the pictures of the scene that graphs read.

use glam::{Vec2, Vec3};
use serde_json::json;
use tideforge::graph::{Camera, SceneName};
use tideforge::render::{Frame, View};

use super::{SIZE, color_at, document, drawn, mean, picture, plain, points, rgb, show, srgb_byte};
use crate::support::assert_close;

const MAGENTA: [f64; 3] = [0.7, 0.0, 0.7];

fn is_magenta(color: Vec3) -> bool {
    color.y < 8.0 && color.x > 200.0
}

#[test]
fn every_scene_shows_water_and_its_own_surroundings() {
    let mut seen = Vec::new();
    for name in SceneName::ALL.into_iter().filter(|name| !matches!(name, SceneName::Flat | SceneName::Mesh)) {
        let image = picture(&document(json!({ "name": name.as_str() }), plain(MAGENTA, 1.0)));
        let water = image.enumerate_pixels().filter(|&(x, y, _)| is_magenta(rgb(&image, x, y))).count();
        let share = water as f32 / (SIZE[0] * SIZE[1]) as f32;
        assert!((0.15..0.85).contains(&share), "{name:?} is {share} water");
        assert!(!seen.contains(&image));
        seen.push(image);
    }
}

#[test]
fn the_sea_reaches_the_horizon_without_a_crack() {
    let nodes = json!({
        "waves": { "type": "gerstner4" },
        "out": { "type": "output", "inputs": { "color": MAGENTA, "offset": "waves" } },
    });
    let size = [640, 360];
    for (pitch_deg, distance_m) in [(12.0, 19.0), (8.0, 400.0), (90.0, 30.0)] {
        let camera = json!({ "pitch_deg": pitch_deg, "distance_m": distance_m, "yaw_deg": 31 });
        let preview = drawn(&document(json!({ "name": "sea", "camera": camera }), nodes.clone()), size);
        let horizon =
            (0.5 - 0.5 * f32::to_radians(pitch_deg).min(1.5).tan() / 22.5_f32.to_radians().tan()) * 360.0;
        let first_row = (horizon + 1.5).max(0.0) as usize;
        let holes =
            preview.read_depth().unwrap()[first_row * 640..].iter().filter(|&&depth| depth == 0.0).count();
        assert_eq!(holes, 0, "at a pitch of {pitch_deg}");
    }
}

#[test]
fn tone_mapping_keeps_unlit_colours_and_rolls_off_bright_ones() {
    let overhead = json!({ "name": "sea", "floaters": [], "camera": { "pitch_deg": 90 } });
    let shown = |color| mean(&picture(&document(overhead.clone(), plain(color, 1.0))), 0..SIZE[1]);
    let toon = [0.09, 0.4, 0.75];
    assert_close(&shown(toon).as_dvec3().to_array(), &toon.map(srgb_byte), 0.5);
    let (bright, brighter) = (shown([1.2, 0.6, 0.1]), shown([3.0, 1.5, 0.25]));
    assert!(bright.x < brighter.x && brighter.x < 254.5, "{bright} {brighter}");
    assert!(
        brighter.x > brighter.y + 20.0 && brighter.y > brighter.z + 20.0,
        "{brighter} is no longer orange"
    );
}

#[test]
fn noon_is_blue_sunset_is_warm_and_night_is_dark() {
    let sky_at = |hour: f32, rows| {
        let scene =
            json!({ "name": "sea", "sky": { "hour": hour, "clouds": 0 }, "camera": { "pitch_deg": 0 } });
        mean(&picture(&document(scene, plain(MAGENTA, 1.0))), rows)
    };
    let (zenith, horizon) = (sky_at(12.0, 0..8), sky_at(12.0, 46..52));
    assert!(zenith.z > zenith.x + 60.0 && horizon.x > zenith.x + 30.0, "{zenith} {horizon}");
    let sunset = sky_at(17.85, 46..52);
    assert!(sunset.x > sunset.z + 30.0, "{sunset}");
    let night = sky_at(0.0, 0..52);
    let dusk = [17.9, 18.1, 18.3, 18.5].map(|hour| sky_at(hour, 0..52).element_sum());
    assert!(dusk.is_sorted_by(|a, b| a > b) && dusk[3] > 0.9 * night.element_sum(), "{dusk:?} {night}");
    assert!(night.z < 90.0 && night.z > night.x && night.z > 15.0, "{night}");
}

/// A red buoy on a still sea, under a clear sky.
fn buoy_scene(hour: f32) -> serde_json::Value {
    json!({
        "name": "sea",
        "sky": { "hour": hour, "clouds": 0 },
        "camera": { "target": [0, 0, 0], "distance_m": 5, "pitch_deg": 15 },
        "floaters": [{ "shape": "buoy", "at": [0.8, 0], "mode": "ride", "density": 0.1 }],
    })
}

#[test]
fn the_reflection_shows_a_floater_where_a_mirror_would() {
    let nodes = json!({
        "mirror": { "type": "planar_reflection" },
        "out": { "type": "output", "inputs": { "color": "mirror" } },
    });
    let preview = drawn(&document(buoy_scene(12.0), nodes), SIZE);
    let image_of_hull = color_at(&preview, Vec3::new(0.8, -0.2, 0.5));
    let image_of_sky = color_at(&preview, Vec3::new(-0.8, -0.2, 0.5));
    assert!(image_of_hull.x > 1.5 * image_of_hull.z, "{image_of_hull}");
    assert!(image_of_sky.z > 1.3 * image_of_sky.x, "{image_of_sky}");
}

#[test]
fn a_floater_shades_the_water_on_the_side_away_from_the_sun() {
    let nodes = json!({
        "sunlit": { "type": "shadow" },
        "out": { "type": "output", "inputs": { "color": "sunlit" } },
    });
    // The low sun is ahead, 14 to 23 degrees to the right.
    let preview = drawn(&document(buoy_scene(17.5), nodes), SIZE);
    assert!(color_at(&preview, Vec3::new(0.4, 0.0, 1.2)).x < 30.0);
    assert!(color_at(&preview, Vec3::new(-1.2, 0.0, -1.2)).x > 220.0);
}

#[test]
fn depth_under_the_water_is_the_same_for_both_cameras() {
    let nodes = json!({
        "fade": { "type": "depth_fade", "inputs": { "distance_m": 4 } },
        "out": { "type": "output", "inputs": { "color": "fade" } },
    });
    for orthographic in [false, true] {
        let camera = json!({ "target": [0, 0, 0], "pitch_deg": 90, "orthographic": orthographic });
        let preview = drawn(
            &document(json!({ "name": "pool", "floaters": [], "camera": camera }), nodes.clone()),
            SIZE,
        );
        // The pool's floor runs from 1.1 m to 2 m deep.
        assert_close(&[color_at(&preview, Vec3::ZERO).x.into()], &[srgb_byte(1.55 / 4.0)], 1.5);
    }
}

#[test]
fn the_bed_breaks_the_surface_and_darkens_below_the_waterline() {
    let camera = json!({ "target": [-8.5, 0, -2], "pitch_deg": 90, "distance_m": 6 });
    let scene = json!({ "floaters": [], "camera": camera, "sky": { "hour": 10 } });
    let nodes = |height_m: f32| json!({ "out": { "type": "output", "inputs": { "offset": [0, height_m, 0], "alpha": 0 }, "settings": { "depth_write": false } } });
    let sand_between = |height_m: f32| {
        let preview = drawn(&document(scene.clone(), nodes(height_m)), SIZE);
        let image = preview.read_image().unwrap();
        let on_beach =
            |(point, _): &(Option<Vec3>, _)| point.is_some_and(|point| (0.22..0.3).contains(&point.y));
        let reds: Vec<f32> = points(&preview, SIZE)
            .into_iter()
            .zip(image.pixels())
            .filter(on_beach)
            .map(|(_, pixel)| pixel.0[0].into())
            .collect();
        assert!(reds.len() > 100);
        reds.iter().sum::<f32>() / reds.len() as f32
    };
    let (dry, wet) = (sand_between(0.0), sand_between(0.32));
    assert!(wet < 0.88 * dry, "{wet} against {dry}");
}

#[test]
fn edges_are_smoothed_and_gain_no_halo() {
    let scene = json!({ "name": "sphere", "sky": { "clouds": 0 } });
    let nodes = json!({
        "normal": { "type": "normal" },
        "out": { "type": "output", "inputs": { "color": 0, "offset": "normal" } },
    });
    let document = document(scene, nodes);
    let mut preview = drawn(&document, SIZE);
    for samples in [1, 4] {
        preview.draw(&Frame { samples, ..Frame::new(&document, SIZE) }).unwrap();
        let image = preview.read_image().unwrap();
        let mut blended_rows = 0;
        for y in 10..40 {
            // From the left, the sky only ever gives way to the black ball.
            let row: Vec<f32> = (0..96).map(|x| rgb(&image, x, y).z).collect();
            assert!(row.windows(2).all(|pair| pair[1] <= pair[0] + 3.0) && row[95] <= 1.0, "{row:?}");
            blended_rows += u32::from(row.iter().any(|blue| (0.1..0.9).contains(&(blue / row[0]))));
        }
        assert!(blended_rows > 15, "{blended_rows} rows with {samples} samples");
    }
}

#[test]
fn the_wireframe_lies_over_the_water() {
    let document = document(json!({ "name": "sea" }), plain([0.0; 3], 1.0));
    let mut preview = drawn(&document, SIZE);
    let bare = mean(&preview.read_image().unwrap(), 90..108);
    preview.draw(&Frame { wireframe: true, ..Frame::new(&document, SIZE) }).unwrap();
    assert!(bare.x < 1.0 && mean(&preview.read_image().unwrap(), 90..108).x > 20.0);
}

#[test]
fn the_sphere_is_round_and_faces_outwards() {
    let nodes = json!({ "out": { "type": "output", "inputs": { "color": MAGENTA }, "settings": { "cull": "back" } } });
    let document = document(json!({ "name": "sphere" }), nodes);
    let mut preview = drawn(&document, SIZE);
    let radii: Vec<f32> = points(&preview, SIZE).into_iter().flatten().map(Vec3::length).collect();
    assert!(radii.len() > 3000 && radii.iter().all(|&radius| radius > 3.99));

    // Water made for a plane is left out, rather than drawn wrongly.
    show(&mut preview, &super::document(json!({}), plain(MAGENTA, 1.0)));
    preview.draw(&Frame::new(&document, SIZE)).unwrap();
    assert!(points(&preview, SIZE).into_iter().flatten().any(|point| point.length() < 3.9));
}

#[test]
fn a_picking_ray_passes_through_what_is_drawn_there() {
    let mut camera = Camera::default();
    camera.orbit(Vec2::new(0.2, 0.1));
    camera.pan(Vec2::new(-0.1, 0.3));
    camera.zoom(1.5);
    for orthographic in [false, true] {
        let view = View::new(&Camera { orthographic, ..camera }, 1.6);
        assert!(view.project(camera.target).unwrap().abs_diff_eq(Vec2::splat(0.5), 1e-5));
        let point = camera.target.with_y(0.0) + Vec3::new(1.5, 0.0, -0.7);
        assert!(view.ray(view.project(point).unwrap()).at_height(0.0).unwrap().abs_diff_eq(point, 1e-3));
    }
}
