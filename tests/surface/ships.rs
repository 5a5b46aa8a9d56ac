//! Floaters that are the user's models, that drift or sail, and that meet a level.

use std::path::Path;

use base64::Engine;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tideforge::Surface;
use tideforge::graph::Document;
use tideforge::surface::{Floaters, Helm, Pose};

use super::hulls::{BARGE_M, Triangles, block, tub};
use super::seas::Sea;
use crate::support::tideforge;

fn sample_file(name: &str) -> String {
    format!("{}/tests/levels/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn write_gltf(path: &Path, triangles: &Triangles) {
    let (corners, base64) = (triangles.as_flattened(), base64::engine::general_purpose::STANDARD);
    let bytes: &[u8] = bytemuck::cast_slice(corners);
    let [min, max] = [Vec3::min, Vec3::max].map(|pick| corners.iter().copied().reduce(pick));
    let gltf = json!({
        "asset": { "version": "2.0" },
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": corners.len(), "type": "VEC3", "min": min, "max": max }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "byteLength": bytes.len(), "uri": format!("data:application/octet-stream;base64,{}", base64.encode(bytes)) }],
    });
    std::fs::write(path, gltf.to_string()).unwrap();
}

/// A folder with `graph.json`, on the open sea unless `scene` says otherwise.
struct Harbour(TempDir);

impl Harbour {
    fn new(mut scene: Json, current: [f32; 2], models: &[(&str, Triangles)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        scene.as_object_mut().unwrap().entry("name").or_insert("sea".into());
        let nodes = json!({ "out": { "type": "output", "inputs": { "current": current } } });
        let graph = json!({ "format": 1, "scene": scene, "nodes": nodes });
        std::fs::write(folder.path().join("graph.json"), graph.to_string()).unwrap();
        models.iter().for_each(|(name, triangles)| write_gltf(&folder.path().join(name), triangles));
        Self(folder)
    }

    fn open(&self) -> (Floaters, Surface) {
        let path = self.0.path().join("graph.json");
        (Floaters::in_scene(&Document::load(&path).unwrap()).unwrap(), Surface::open(path).unwrap())
    }

    fn poses(&self, seconds: f64) -> Vec<Pose> {
        let (mut floaters, surface) = self.open();
        floaters.advance_to(&surface, seconds);
        floaters.poses().collect()
    }
}

/// The poses at each of `count` frames, from time 0 on.
fn play(floaters: &mut Floaters, surface: &Surface, frame_s: f64, count: u32) -> Vec<Vec<Pose>> {
    let frame = |index: u32| {
        floaters.advance_to(surface, f64::from(index) * frame_s);
        floaters.poses().collect()
    };
    (0..=count).map(frame).collect()
}

fn heel_deg(pose: &Pose) -> f32 {
    (pose.rotation * Vec3::Y).angle_between(Vec3::Y).to_degrees()
}

#[test]
fn a_model_floats_at_the_draught_of_its_density_about_its_own_origin() {
    let keel_at = |x: f32| Vec3::new(x, 1.0, 0.0);
    let floaters = json!([
        { "shape": "closed.gltf", "density": 0.25 },
        { "shape": "open.gltf", "density": 0.7, "at": [40, 0], "yaw_deg": 90 },
        { "shape": "open.gltf", "density": 0.4, "at": [-40, 0], "mode": "ride" },
    ]);
    let models = [("closed.gltf", block(keel_at(0.0), BARGE_M)), ("open.gltf", tub(keel_at(7.0), BARGE_M))];
    let poses = Harbour::new(json!({ "floaters": floaters }), [0.0; 2], &models).poses(10.0);
    for (pose, expected) in poses.iter().zip([[0.0, -0.5, 0.0], [40.0, -1.4, 0.0], [-40.0, -0.8, 0.0]]) {
        assert!(pose.position.distance(expected.into()) < 2e-3 && heel_deg(pose) < 0.05, "{pose:?}");
    }
}

#[test]
fn a_model_that_would_capsize_is_ballasted() {
    let scene = json!({ "floaters": [{ "shape": "tower.gltf", "density": 0.3 }] });
    let harbour =
        Harbour::new(scene, [0.0; 2], &[("tower.gltf", block(Vec3::ZERO, Vec3::new(2.0, 5.0, 6.0)))]);
    let frames = play(&mut harbour.open().0, &Sea::single(30.0, 0.15).surface(), 0.5, 30);
    assert!(frames.iter().all(|poses| heel_deg(&poses[0]) < 30.0));
}

#[test]
fn the_sample_ship_floats_upright_on_its_waterline_and_rides_out_a_storm() {
    let ship = sample_file("ship.glb");
    let floaters = json!([{ "shape": ship, "yaw_deg": 30 }, { "shape": ship, "at": [40, 0], "yaw_deg": -90, "speed_m_s": 4 }]);
    let harbour = Harbour::new(json!({ "floaters": floaters }), [0.0; 2], &[]);
    let calm = harbour.poses(5.0)[0];
    assert!(calm.position.length() < 0.01 && heel_deg(&calm) < 0.1, "{calm:?}");

    let (mut floaters, storm) = (harbour.open().0, Surface::open("storm").unwrap());
    let frames = play(&mut floaters, &storm, 0.5, 120);
    for (poses, seconds) in frames.iter().zip((0..).map(|frame| 0.5 * f64::from(frame))) {
        for (pose, place) in poses.iter().zip([Vec2::ZERO, Vec2::X * (40.0 + 4.0 * seconds as f32)]) {
            let above_m = pose.position.y - storm.height(pose.position.xz(), seconds);
            let is_sound =
                above_m.abs() < 1.5 && heel_deg(pose) < 50.0 && pose.position.xz().distance(place) < 8.0;
            assert!(is_sound, "{seconds} s: {above_m} m, {}°, {pose:?}", heel_deg(pose));
        }
    }
}

/// One floater of each mode, 20 m apart along z.
fn in_both_modes(mut floater: Json) -> Json {
    let buoyant = floater.clone();
    (floater["mode"], floater["at"]) = ("ride".into(), json!([0, 20]));
    json!({ "floaters": [buoyant, floater] })
}

#[test]
fn what_is_not_moored_has_drifted_with_the_current_since_time_0() {
    for shape in ["leaf", "ball"] {
        let harbour =
            Harbour::new(in_both_modes(json!({ "shape": shape, "moored": false })), [1.1, 0.0], &[]);
        for seconds in [0.0, 2.51, 20.0, 100.0, 36_000.0, -10.0] {
            for (pose, z) in harbour.poses(seconds).iter().zip([0.0, 20.0]) {
                let miss_m = pose.position.xz().distance(Vec2::new(1.1 * seconds as f32, z));
                assert!(miss_m < 0.05 && pose.position.y.abs() < 0.3, "{shape} at {seconds} s: {pose:?}");
            }
        }
    }
}

#[test]
fn what_is_moored_stays_in_a_swift_current() {
    for shape in ["leaf", "crate", "boat"] {
        let harbour = Harbour::new(in_both_modes(json!({ "shape": shape })), [3.0, 0.0], &[]);
        let (mut floaters, surface) = harbour.open();
        let end = &play(&mut floaters, &surface, 2.0, 10)[10];
        assert!((1.0..1.6).contains(&end[0].position.x) && heel_deg(&end[0]) < 20.0, "{shape}: {end:?}");
        assert_eq!(end[1].position.xz(), Vec2::Y * 20.0);
    }
}

#[test]
fn a_floater_sails_along_its_heading_across_a_current() {
    for (shape, speed_m_s) in [("boat", 3.0), ("crate", 25.0), ("boat", -2.0)] {
        let floater = json!({ "shape": shape, "yaw_deg": 60, "speed_m_s": speed_m_s });
        let harbour = Harbour::new(in_both_modes(floater), [0.0, 1.0], &[]);
        let turn = Quat::from_rotation_y(60.0_f32.to_radians());
        for seconds in [0.0, 7.3, 3600.0, -5.0] {
            for (pose, z) in harbour.poses(seconds).iter().zip([0.0, 20.0]) {
                let expected = Vec3::Z * z + turn * Vec3::NEG_Z * speed_m_s * seconds as f32;
                let is_on_course = pose.position.xz().distance(expected.xz()) < 0.05;
                assert!(
                    is_on_course && pose.rotation.angle_between(turn) < 0.02,
                    "{shape}, {seconds} s: {pose:?}"
                );
            }
        }
    }
}

#[test]
fn a_voyage_is_the_same_at_any_frame_rate_and_after_a_jump() {
    let floaters = json!([
        { "shape": sample_file("ship.glb"), "speed_m_s": 3 },
        { "shape": "leaf", "at": [9, 0], "moored": false },
    ]);
    let (harbour, sea) =
        (Harbour::new(json!({ "floaters": floaters }), [0.0; 2], &[]), Sea::single(12.0, 0.3).surface());
    let end = |frame_s: f64, count: u32| play(&mut harbour.open().0, &sea, frame_s, count).pop().unwrap();
    let jumped = end(8.0, 1);
    assert_eq!(end(1.0 / 128.0, 1024), jumped);
    assert_eq!(end(0.25, 32), jumped);
}

#[test]
fn a_ship_runs_aground_on_the_level_and_stays_there() {
    let ship = json!({ "shape": sample_file("ship.glb"), "at": [0, 45], "speed_m_s": 4 });
    let harbour =
        Harbour::new(json!({ "scenery": sample_file("island.glb"), "floaters": [ship] }), [0.0; 2], &[]);
    for seconds in [20.0, 5000.0] {
        let pose = harbour.poses(seconds)[0];
        assert!(
            (8.0..35.0).contains(&pose.position.xz().length()) && pose.position.y.abs() < 0.6,
            "{pose:?}"
        );
    }
}

#[test]
fn a_wall_stops_a_boat_and_a_bridge_does_not_kilometres_from_the_origin() {
    let far = Vec3::new(6000.0, 0.0, -9000.0);
    let [a, b, c, d] =
        [[-9.0, -3.0], [9.0, -3.0], [9.0, 3.0], [-9.0, 3.0]].map(|[x, y]| far + Vec3::new(x, y, -12.0));
    let level = [vec![[a, b, c], [a, d, c]], block(far + Vec3::Y * 3.0, Vec3::new(20.0, 0.5, 4.0))].concat();
    let boat = |x: f32, mode: &str| json!({ "shape": "boat", "at": [far.x + x, far.z], "speed_m_s": 2, "mode": mode });
    let scene = json!({ "scenery": "level.gltf", "floaters": [boat(0.0, "buoyant"), boat(5.0, "ride")] });
    let harbour = Harbour::new(scene, [0.0; 2], &[("level.gltf", level)]);
    for (seconds, z) in [(0.0, 0.0), (3.0, -6.0), (12.0, -10.3), (500.0, -10.3)] {
        for pose in harbour.poses(seconds) {
            assert!(
                (pose.position.z - far.z - z).abs() < 0.35 && pose.position.y < 0.3,
                "{seconds} s: {pose:?}"
            );
        }
    }
}

/// Runs along z from 0 to 20 m. It drops a tenth, but 3 m in a fall at 10 m.
fn stream() -> Triangles {
    let profile = [[0.0, 5.0], [10.0, 4.0], [10.4, 1.0], [20.0, 0.04]];
    let reach = |ends: &[[f32; 2]]| {
        let [[a, b], [c, d]] =
            [0, 1].map(|end| [-4.0, 4.0].map(|x| Vec3::new(x, ends[end][1], ends[end][0])));
        [[a, c, b], [b, c, d]]
    };
    profile.windows(2).flat_map(reach).collect()
}

#[test]
fn drifters_go_down_a_sloping_stream_and_over_its_fall_and_then_start_again() {
    let drifter = |shape: &str, x: f32, mode: &str| json!({ "shape": shape, "at": [x, 1], "moored": false, "mode": mode });
    let floaters =
        [drifter("leaf", -2.0, "buoyant"), drifter("ball", 0.0, "buoyant"), drifter("leaf", 2.0, "ride")];
    let scene = json!({ "name": "mesh", "mesh": "stream.gltf", "floaters": floaters });
    let harbour = Harbour::new(scene, [0.0, 1.0], &[("stream.gltf", stream())]);
    let (mut floaters, surface) = harbour.open();
    let frames = play(&mut floaters, &surface, 1.0, 26);
    for (second, reach_m) in [(6, 6.8..7.2), (14, 14.0..17.0), (26, 2.0..9.0)] {
        for pose in &frames[second] {
            let above_m = pose.position.y - surface.height(pose.position.xz(), second as f64);
            assert!(reach_m.contains(&pose.position.z) && above_m.abs() < 0.25, "{second} s: {pose:?}");
        }
    }
    assert!(harbour.poses(1e6).iter().all(|pose| (0.0..23.0).contains(&pose.position.z)));
}

#[test]
fn a_leaf_drifts_round_a_boulder() {
    let boulder: Triangles = block(Vec3::ZERO, Vec3::splat(1.0))
        .iter()
        .map(|corners| corners.map(|corner| Quat::from_rotation_y(0.785) * corner + Vec3::new(3.0, 0.0, 0.1)))
        .collect();
    for mode in ["buoyant", "ride"] {
        let scene = json!({ "scenery": "rock.gltf", "floaters": [{ "shape": "leaf", "moored": false, "mode": mode }] });
        let (mut floaters, surface) =
            Harbour::new(scene, [1.0, 0.0], &[("rock.gltf", boulder.clone())]).open();
        let track: Vec<Vec3> =
            play(&mut floaters, &surface, 0.1, 100).iter().map(|poses| poses[0].position).collect();
        let clearance_m = |at: &Vec3| (at.x - 3.0).abs() + (at.z - 0.1).abs() - 0.707;
        assert!(
            track.iter().all(|at| clearance_m(at) > -0.02) && track[100].x > 6.0,
            "{mode}: {}",
            track[100]
        );
    }
}

#[test]
fn the_helm_drives_and_turns_a_floater_in_either_mode() {
    let (mut floaters, surface) =
        Harbour::new(in_both_modes(json!({ "shape": "boat" })), [0.0; 2], &[]).open();
    let mut seconds = 0.0;
    floaters.advance_to(&surface, seconds);
    let mut steer = |helm: Option<Helm>, duration_s: f64| {
        (0..2).for_each(|index| floaters.steer(index, helm));
        seconds += duration_s;
        floaters.advance_to(&surface, seconds);
        floaters
            .poses()
            .zip([0.0, 20.0])
            .map(|(pose, z)| (pose.position - Vec3::Z * z, pose.yaw()))
            .collect::<Vec<_>>()
    };
    let ahead = steer(Some(Helm { throttle: 1.0, rudder: 0.0 }), 4.0);
    assert!(ahead.iter().all(|(at, yaw)| at.z < -6.0 && at.x.abs() < 0.1 && yaw.abs() < 0.02), "{ahead:?}");
    let turned = steer(Some(Helm { throttle: 1.0, rudder: 1.0 }), 2.0);
    assert!(turned.iter().all(|(at, yaw)| at.x > 1.5 && *yaw < -1.0), "{turned:?}");
    assert!(steer(None, 1.0).iter().all(|(at, _)| at.xz().length() < 0.1));
}

#[test]
fn sample_prints_the_pose_of_each_floater_and_reads_nothing() {
    let scene = json!({ "floaters": [{ "shape": "crate", "moored": false, "density": 0.3 }, { "shape": "boat", "at": [0, 9], "yaw_deg": 90, "speed_m_s": 1 }] });
    let harbour = Harbour::new(scene, [2.0, 0.0], &[]);
    let ran = tideforge(harbour.0.path(), &["sample", "graph.json", "--floaters", "--time", "6"], "");
    let pose = |line: &str| {
        let (position, rotation) = serde_json::from_str::<Json>(line)
            .map(|line| (line["position"].clone(), line["rotation"].clone()))
            .unwrap();
        Pose {
            position: serde_json::from_value(position).unwrap(),
            rotation: serde_json::from_value(rotation).unwrap(),
        }
    };
    let poses: Vec<Pose> = ran.stdout.lines().map(pose).collect();
    assert_eq!(poses, harbour.poses(6.0), "{}", ran.stderr);
    assert!(poses[0].position.distance(Vec3::new(12.0, 0.2, 0.0)) < 0.01);
    assert!(poses[1].rotation.abs_diff_eq(Quat::from_xyzw(0.0, 0.5_f32.sqrt(), 0.0, 0.5_f32.sqrt()), 0.01));
}

#[test]
fn a_hull_that_cannot_be_read_or_floated_is_named_and_its_path_is_kept() {
    let sail = vec![[Vec3::ZERO, Vec3::X, Vec3::Y]];
    for (name, cause) in
        [("gone.glb", "gone.glb"), ("sail.gltf", "enclose no volume"), ("graph.json", "cannot read")]
    {
        let harbour = Harbour::new(
            json!({ "floaters": [{ "shape": name }] }),
            [0.0; 2],
            &[("sail.gltf", sail.clone())],
        );
        let commands: &[&[&str]] = &[
            &["sample", "graph.json", "--floaters"],
            #[cfg(feature = "render")]
            &["check", "graph.json"],
            #[cfg(feature = "render")]
            &["render", "graph.json", "-o", "picture.png", "--size", "16x16"],
            &["export", "graph.json", "--target", "web", "-o", "page.html"],
        ];
        for command in commands {
            let ran = tideforge(harbour.0.path(), command, "");
            let is_named = ["graph.json", name, cause].iter().all(|words| ran.stderr.contains(words));
            assert!(ran.status == Some(1) && is_named, "{command:?}: {}", ran.stderr);
        }
        let mut document = Document::load(harbour.0.path().join("graph.json")).unwrap();
        document.move_to_folder(&harbour.0.path().join("below"));
        assert!(document.to_json().contains(&format!(r#""shape": "../{name}""#)));
    }
}
