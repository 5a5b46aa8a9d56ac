//! The effect that each of the four classic presets is about, in its pixels.

use glam::{Vec2, Vec3};
use image::RgbaImage;
use serde_json::json;
use tideforge::graph::{Document, Input};
use tideforge::render::{Frame, Preview};
use tideforge::{Surface, presets};

use super::{assert_near, mean};
use crate::preview::{GPU, color_at, drawn, points, rgb, show};

const SIZE: [u32; 2] = [320, 180];
/// One of the shore's posts, well out from the beach. It is 0.16 m in radius.
const POST: Vec3 = Vec3::new(4.2, 0.0, -6.5);

/// A preset without floaters, through another camera and with other parameters.
fn restaged(name: &str, camera: serde_json::Value, parameters: &[(&str, f64)]) -> Document {
    let mut document = presets::load(name).unwrap();
    document.scene.camera = Some(serde_json::from_value(camera).unwrap());
    document.scene.floaters = Some(Vec::new());
    for &(parameter, value) in parameters {
        document
            .graph
            .nodes
            .get_mut(parameter)
            .unwrap()
            .inputs
            .insert("value".into(), Input::Numbers(value.into()));
    }
    document
}

fn over_the_beach() -> serde_json::Value {
    json!({ "target": [0, 0, 8], "pitch_deg": 90, "distance_m": 18 })
}

/// The mean colour of a strip along the beach, so far out from it.
fn offshore(preview: &Preview, out_m: f32) -> Vec3 {
    (0..9)
        .map(|step| {
            color_at(preview, Vec3::new(-3.4 + out_m + 0.1 * step as f32, 0.0, 7.0 + 0.25 * step as f32))
        })
        .sum::<Vec3>()
        / 9.0
}

#[test]
fn gerstner_floaters_ride_the_particles_of_the_water_that_is_drawn() {
    let mut document = presets::load("gerstner_floaters").unwrap();
    let (surface, mut preview) = (Surface::open("gerstner_floaters").unwrap(), Preview::new(&GPU));
    show(&mut preview, &document);
    let floaters = document.scene.floaters.clone().unwrap();
    let buoy = floaters.iter().find(|floater| floater.shape == tideforge::graph::FloaterShape::Buoy).unwrap();
    let camera = json!({ "target": [buoy.at.x, 0, buoy.at.y], "pitch_deg": 20, "distance_m": 8 });
    document.scene.camera = Some(serde_json::from_value(camera).unwrap());
    let mut seen = Vec::new();
    for seconds in (0..=10).map(f64::from) {
        preview.draw(&Frame { seconds, ..Frame::new(&document, SIZE) }).unwrap();
        let (picture, particle) =
            (preview.read_image().unwrap(), surface.particle(buoy.at, seconds).position);
        let is_red = |index: usize| {
            let color = rgb(&picture, index as u32 % SIZE[0], index as u32 / SIZE[0]);
            color.x > 2.0 * color.y.max(color.z)
        };
        let red = points(&preview, SIZE)
            .into_iter()
            .enumerate()
            .filter_map(|(index, point)| point.filter(|_| is_red(index)));
        let drum: Vec<Vec3> = red.filter(|point| point.distance(particle) < 0.7).collect();
        assert!(drum.len() > 30, "the buoy is not at {particle} at {seconds} s");
        assert_near(drum.iter().map(|point| point.y).fold(f32::MAX, f32::min), particle.y, 0.2);
        seen.push(particle.y);
    }
    assert!(seen.iter().any(|height| (height - seen[0]).abs() > 0.4), "{seen:?}");
}

#[test]
fn shallow_to_deep_is_paler_at_the_shore_and_each_part_switches_off() {
    let with =
        |parameters: &[(&str, f64)]| drawn(&restaged("shallow_to_deep", over_the_beach(), parameters), SIZE);
    let paleness = |preview: &Preview| [1.0, 4.0, 12.0].map(|out_m| offshore(preview, out_m).element_sum());
    let whole = with(&[]);
    let [shore, middle, deep] = paleness(&whole);
    assert!(shore > middle && middle > deep + 40.0, "{shore} {middle} {deep}");
    let [shore, _, deep] = paleness(&with(&[("depth_effect", 0.0)]));
    assert_near(shore, deep, 30.0);

    let picture = whole.read_image().unwrap();
    for toggle in ["lighting", "rebuild_normals"] {
        let without = with(&[(toggle, 0.0)]).read_image().unwrap();
        let changed = mean(picture.iter().zip(without.iter()).map(|(&a, &b)| f32::from(a.abs_diff(b) > 2)));
        assert!(changed > 0.01, "{toggle} changes {changed} of the picture");
    }
}

fn is_foam(color: Vec3) -> bool {
    color.min_element() > 225.0
}

#[test]
fn toon_foam_rings_a_post_and_only_flecks_open_water() {
    let camera = json!({ "target": POST, "pitch_deg": 35, "distance_m": 5 });
    let preview = drawn(&restaged("toon_water", camera, &[]), SIZE);
    // The post itself hides the far side.
    let foam_at = |radius_m: f32| {
        let round = (-11..=11).map(|step| Vec2::from_angle((10.0 * step as f32).to_radians()) * radius_m);
        mean(round.map(|out| f32::from(is_foam(color_at(&preview, POST + Vec3::new(out.y, 0.0, out.x))))))
    };
    assert!(foam_at(0.25) > 0.9, "{}", foam_at(0.25));
    assert!(foam_at(1.2) < 0.25, "{}", foam_at(1.2));
}

#[test]
fn toon_water_has_a_line_of_foam_at_the_shore_and_deepens_in_colour() {
    let preview = drawn(&restaged("toon_water", over_the_beach(), &[("foam_cutoff", 1.0)]), SIZE);
    let picture = preview.read_image().unwrap();
    let foam_in = |y: u32| (0..SIZE[0]).filter(|&x| is_foam(rgb(&picture, x, y))).count();
    assert!((90..170).all(|y| (2..40).contains(&foam_in(y))));
    assert!(offshore(&preview, 2.5).y > offshore(&preview, 12.0).y + 40.0);
}

/// The middle of what is bright in some rows, in UV, and how many pixels that is.
fn moon_in(picture: &RgbaImage, rows: std::ops::Range<u32>) -> (Vec2, f32) {
    let pixels = rows.flat_map(|y| (0..SIZE[0]).map(move |x| (x, y)));
    let bright: Vec<Vec2> = pixels
        .filter(|&(x, y)| picture[(x, y)][0] > 150)
        .map(|(x, y)| Vec2::new(x as f32, y as f32) + 0.5)
        .collect();
    (
        bright.iter().sum::<Vec2>() / bright.len() as f32 / Vec2::from(SIZE.map(|side| side as f32)),
        bright.len() as f32,
    )
}

#[test]
fn the_reflection_mirrors_the_moon_and_only_the_water_moves() {
    let (document, mut preview) = (presets::load("moon_reflection").unwrap(), Preview::new(&GPU));
    show(&mut preview, &document);
    let [first, later] = [0.0, 2.0].map(|seconds| {
        preview.draw(&Frame { seconds, ..Frame::new(&document, SIZE) }).unwrap();
        preview.read_image().unwrap()
    });
    let ((moon, moon_area), (mirrored, mirrored_area)) = (moon_in(&first, 0..90), moon_in(&first, 90..180));
    assert!(mirrored.abs_diff_eq(Vec2::new(moon.x, 1.0 - moon.y), 0.025), "{moon} {mirrored}");
    assert_near(mirrored_area / moon_area, 1.0, 0.3);
    let sky = 4 * 88 * SIZE[0] as usize;
    assert!(first.as_raw()[..sky] == later.as_raw()[..sky] && first != later);
}
