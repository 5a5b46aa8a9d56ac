//! The water that is drawn is the water that floaters feel.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::json;
use tideforge::graph::{Camera, Scene, SceneName};
use tideforge::render::{Frame, Preview};
use tideforge::{Surface, presets};

use super::{GPU, SIZE, color_at, document, drawn, for_scene, plain, points, show};
use crate::support::tideforge;

#[test]
fn round_the_floaters_the_mesh_is_within_5_mm_of_the_query_in_every_preset() {
    let mut preview = Preview::new(&GPU);
    let mut misses = Vec::new();
    for name in presets::names() {
        let mut document = presets::load(name).unwrap();
        let saved = document.scene.floaters.take().filter(|floaters| !floaters.is_empty());
        // The open sea has nothing but floaters to hide the water, and the same mesh as any scene.
        document.scene = Scene { name: SceneName::Sea, floaters: saved, ..Scene::default() };
        // Shading moves no vertex, and is slow to compile.
        let outputs = document.graph.nodes.values_mut().filter(|node| node.kind == "output");
        outputs.for_each(|output| output.inputs.retain(|port, _| port == "offset"));
        let mut compiled = for_scene(&document);
        compiled.state.depth_write = true;
        let surface = Surface::new(&compiled).unwrap();
        preview.set_water(compiled.load_textures().unwrap(), compiled).unwrap();
        let floaters = document.scene.floaters.clone().unwrap_or(SceneName::Sea.default_floaters());

        for seconds in [3.7, 604_800.25] {
            preview.draw(&Frame { seconds, ..Frame::new(&document, [16, 16]) }).unwrap();
            let poses = preview.floater_poses();
            for (floater, pose) in floaters.iter().zip(&poses) {
                let reach_m = 0.5 * floater.shape.size_m().xz().length() + 0.3;
                // A long lens from far off: the camera's own share of the mesh is coarse here.
                let camera = Camera {
                    target: pose.position,
                    pitch_deg: 90.0,
                    distance_m: 40.0,
                    fov_deg: 3.0 * reach_m,
                    ..Camera::default()
                };
                let scene = Scene { camera: Some(camera), ..document.scene.clone() };
                preview.draw(&Frame { seconds, scene: &scene, ..Frame::new(&document, [48, 48]) }).unwrap();
                let on_a_floater = |point: Vec3| {
                    floaters.iter().zip(&poses).any(|(floater, pose)| {
                        let local = pose.rotation.inverse() * (point - pose.position);
                        local.xz().abs().cmplt(0.5 * floater.shape.size_m().xz() + 0.06).all()
                    })
                };
                let near =
                    |point: &Vec3| point.xz().distance(pose.position.xz()) < reach_m && !on_a_floater(*point);
                let error_m = |point: Vec3| (point.y - surface.height(point.xz(), seconds)).abs();
                let errors_m: Vec<f32> =
                    points(&preview, [48, 48]).into_iter().flatten().filter(near).map(error_m).collect();
                assert!(errors_m.len() > 300, "{name}: only {} pixels of water", errors_m.len());
                let worst_mm = 1e3 * errors_m.into_iter().fold(0.0, f32::max);
                println!("{name} {:?} at {seconds} s: {worst_mm:.2} mm", floater.shape);
                misses.extend((worst_mm > 5.0).then(|| format!("{name} at {seconds} s: {worst_mm} mm")));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

fn one(shape: &str, pitch_deg: f32) -> serde_json::Value {
    json!({
        "name": "sea",
        "sky": { "hour": 10, "clouds": 0 },
        "camera": { "target": [0, 0, 0], "distance_m": 4, "pitch_deg": pitch_deg },
        "floaters": [{ "shape": shape }],
    })
}

#[test]
fn a_floater_is_wet_as_far_up_as_this_graph_s_water() {
    let side_at = |level_m: f32, height_m: f32| {
        let nodes =
            json!({ "out": { "type": "output", "inputs": { "offset": [0, level_m, 0], "alpha": 0 } } });
        let document = document(one("crate", 5.0), nodes);
        let mut preview = drawn(&document, SIZE);
        preview.hold_floater(0, Vec3::ZERO);
        preview.draw(&Frame::new(&document, SIZE)).unwrap();
        color_at(&preview, Vec3::new(0.44, height_m, 0.5)).x
    };
    assert!(side_at(0.2, 0.1) < 0.85 * side_at(-0.2, 0.1));
    assert!((side_at(0.1, 0.3) - side_at(-0.2, 0.3)).abs() < 3.0);
}

#[test]
fn the_water_stays_out_of_the_boat() {
    let preview = drawn(&document(one("boat", 90.0), plain([0.0, 0.0, 0.7], 1.0)), SIZE);
    let (inside, outside) = (color_at(&preview, Vec3::new(0.0, 0.0, 0.8)), color_at(&preview, Vec3::X));
    assert!(inside.x > inside.z && outside.x < 2.0, "{inside} {outside}");
}

#[test]
fn a_floater_can_be_carried_and_dropped() {
    let mut document = document(one("crate", 30.0), plain([0.0; 3], 1.0));
    let mut preview = drawn(&document, SIZE);
    preview.hold_floater(0, Vec3::new(1.5, 1.0, 0.0));
    let at = preview.release_floater(0).unwrap();
    assert_eq!(at, Vec2::new(1.5, 0.0));
    document.scene.floaters.as_mut().unwrap()[0].at = at;
    for seconds in [3.0, 6.0, 9.0] {
        preview.draw(&Frame { seconds, ..Frame::new(&document, [16, 16]) }).unwrap();
    }
    assert!(preview.floater_poses()[0].position.abs_diff_eq(Vec3::new(1.5, 0.0, 0.0), 0.15));
}

#[test]
fn a_wave_does_not_wash_over_the_camera() {
    let nodes = json!({ "out": { "type": "output", "inputs": { "offset": [0, 6, 0] } } });
    assert!(drawn(&document(one("ball", 5.0), nodes), [8, 8]).view().unwrap().eye().y > 6.0);
}

#[test]
fn the_water_stays_out_of_the_user_s_open_hull_and_is_drawn_all_round_it() {
    let ship = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/levels/ship.glb");
    let size = [320, 320];
    for pitch_deg in [90.0, 40.0] {
        let mut scene = one(ship, pitch_deg);
        scene["camera"]["distance_m"] = 14.into();
        scene["camera"]["yaw_deg"] = 90.into();
        let preview = drawn(&document(scene, plain([0.0, 0.0, 0.7], 1.0)), size);
        let is_water = |x: f32, z: f32| {
            let color = color_at(&preview, Vec3::new(x, 0.0, z));
            color.x < 2.0 && color.z > 100.0
        };
        // The waterline is 7.4 m long and 2.3 m wide, inside a rim of 9 m by 3 m.
        for z in [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0] {
            assert!([-0.7, 0.0, 0.7].iter().all(|&x| !is_water(x, z)), "{pitch_deg} degrees, z = {z}");
            assert!(is_water(1.7, z) && is_water(-3.5, 1.6 * z.signum() + z), "{pitch_deg} degrees, z = {z}");
        }
    }
}

#[test]
fn a_drifter_on_a_mesh_is_drawn_where_sample_says_and_the_camera_can_follow_it() {
    let river = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/levels/river.glb");
    let floaters = json!([{ "shape": "crate", "at": [0, -12], "moored": false }]);
    let scene = json!({ "name": "mesh", "mesh": river, "floaters": floaters, "camera": { "pitch_deg": 90, "distance_m": 20 } });
    let nodes =
        json!({ "out": { "type": "output", "inputs": { "color": [0, 0, 0.7], "current": [0, 0.5] } } });
    let (document, folder) = (document(scene, nodes), tempfile::tempdir().unwrap());
    document.save(folder.path().join("graph.json")).unwrap();
    let line = tideforge(folder.path(), &["sample", "graph.json", "--floaters", "--time", "6"], "").stdout;
    let sampled: Vec3 =
        serde_json::from_value(line.parse::<serde_json::Value>().unwrap()["position"].take()).unwrap();
    assert!((sampled.z + 9.0).abs() < 0.2 && sampled.y > 5.0, "{sampled}");

    let mut preview = Preview::new(&GPU);
    show(&mut preview, &document);
    preview.draw(&Frame { seconds: 6.0, follows: Some(0), ..Frame::new(&document, SIZE) }).unwrap();
    assert_eq!(preview.floater_poses()[0].position, sampled);
    assert!(preview.view().unwrap().project(sampled).unwrap().distance(Vec2::splat(0.5)) < 0.01);
    let color = color_at(&preview, sampled);
    assert!(color.x > color.z, "{color}");
}
