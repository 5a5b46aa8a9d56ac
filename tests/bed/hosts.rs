//! The bed in queries, on the command line and in exports.

use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3Swizzles};
use serde_json::{Value as Json, json};
use tideforge::export::{Export, Target};
use tideforge::graph::Document;
use tideforge::scene::bed::HeightMap;
use tideforge::scene::files::SceneFiles;
use tideforge::{Surface, presets};

use super::heights;
use crate::support::{compiled, file, rustc};

fn level(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/levels").join(name)
}

/// Water that lies down on the bed, so that its height and its normal are the bed's.
fn draped(scene: Json) -> Document {
    let nodes = json!({
        "bed": { "type": "bed_depth" },
        "offset": { "type": "multiply", "inputs": { "a": "bed", "b": [0, -1, 0] } },
        "out": { "type": "output", "inputs": { "offset": "offset" } },
    });
    file(json!({ "scene": scene, "nodes": nodes }))
}

fn on_island() -> Document {
    draped(json!({ "name": "sea", "scenery": level("island.glb") }))
}

fn spiral(radius_m: f32) -> Vec<Vec2> {
    (0..200).map(|step| Vec2::from_angle(2.4 * step as f32) * radius_m * step as f32 / 200.0).collect()
}

#[test]
fn a_level_s_bed_is_its_own_triangles_at_any_level_of_the_water() {
    let document = on_island();
    let scenery = SceneFiles::default().scenery(&document, &document.scene).unwrap();
    let (mut surface, solids) =
        (Surface::new(&compiled(&document)).unwrap(), scenery.level.as_ref().unwrap().solids());
    surface.set_level(40.0);
    let mut misses_m = Vec::new();
    for xz in spiral(30.0) {
        if let [height_m] = solids.heights_m(xz).collect::<Vec<_>>()[..] {
            misses_m.push((surface.height(xz, 0.0) - height_m).abs());
        }
    }
    assert!(misses_m.len() > 100 && misses_m.iter().all(|&miss_m| miss_m < 0.02), "{misses_m:?}");
}

#[cfg(feature = "render")]
#[test]
fn the_bed_and_the_flow_are_the_same_on_both_processors() {
    use tideforge::codegen::FrameWork;
    let cases = [
        (on_island(), 150.0),
        (draped(json!({ "name": "river" })), 40.0),
        (presets::load("river").unwrap(), 12.0),
    ];
    for ((document, radius_m), level_m) in cases.into_iter().zip([-3.0, 7.0, 0.0]) {
        let (compiled, places) = (compiled(&document), spiral(radius_m));
        let mut surface = Surface::new(&compiled).unwrap();
        surface.set_level(level_m);
        for frame_work in [FrameWork::Shader, FrameWork::Host] {
            let mut probe =
                tideforge::render::Probe::new(&crate::preview::GPU, &compiled, frame_work).unwrap();
            probe.level_m = level_m;
            for (drawn, &xz) in probe.points(&places, 3.0).unwrap().iter().zip(&places) {
                let asked = surface.at(xz, 3.0);
                let gaps = [drawn.position - asked.position, drawn.velocity - asked.velocity];
                assert!(gaps.iter().all(|gap| gap.length() < 1e-3), "{drawn:?} {asked:?}");
            }
        }
    }
}

#[test]
fn the_bed_is_baked_again_when_the_level_changes_and_a_missing_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.glb");
    let document = draped(json!({ "name": "sea", "scenery": path }));
    let error = Surface::new(&compiled(&document)).unwrap_err().to_string();
    assert!(["test.json", "`bed`", "level.glb"].iter().all(|word| error.contains(word)), "{error}");
    for name in ["island.glb", "river_bed.glb"] {
        std::fs::write(&path, std::fs::read(level(name)).unwrap()).unwrap();
        let scenery = SceneFiles::default().scenery(&document, &document.scene).unwrap();
        let xz = Vec2::new(1.3, 2.1);
        let found_m = Surface::new(&compiled(&document)).unwrap().height(xz, 0.0);
        assert!((found_m - (scenery.ground_m)(xz)).abs() < 0.02, "{name}: {found_m}");
    }
}

#[test]
fn the_flow_is_solved_again_over_a_game_s_own_bed_whenever_its_level_is_set() {
    // A channel at y = 40, which is 6 m wide and 2 m deep, beside where the preset's own river runs.
    let channel = heights(48.0, 96, |at| if (at.x - 15.0).abs() < 3.0 { 38.0 } else { 42.0 });
    let mut river = Surface::open("river").unwrap();
    assert!(river.current(Vec2::ZERO, 0.0).z > 0.8);
    river.set_bed(channel);
    river.set_level(40.0);
    let middle = Vec2::new(15.0, 0.0);
    assert!(
        river.current(middle, 0.0).xz().distance(Vec2::new(0.0, 1.1)) < 0.02,
        "{}",
        river.current(middle, 0.0)
    );
    assert_eq!(river.current(Vec2::ZERO, 0.0).xz(), Vec2::ZERO);
    assert_eq!(river.bed_depth(middle, 2.0), Some(river.height(middle, 2.0) - 38.0));
}

#[test]
fn the_stream_carries_as_much_water_over_its_fall_as_through_its_pool() {
    let stream = Surface::open("mountain_stream").unwrap();
    let discharge = |z: f32| {
        let through = |xz: Vec2| {
            let depth_m = stream.particle(xz, 0.0).position.y - stream.bed().unwrap().heights().height(xz);
            0.05 * depth_m.max(0.0) * stream.current(xz, 0.0).z
        };
        (-160..160).map(|step| through(Vec2::new(0.05 * step as f32, z))).sum::<f32>()
    };
    let found = [-16.0, -7.5, -1.0, 4.0, 10.0].map(discharge);
    assert!(found.iter().all(|each| *each > 0.5 && (each / found[2] - 1.0).abs() < 0.1), "{found:?}");
    let down_the_fall = (0..40).map(|step| stream.current(Vec2::new(-0.5, -5.5 + 0.05 * step as f32), 0.0).y);
    assert!(down_the_fall.fold(0.0, f32::min) < -2.0);
}

#[test]
fn a_manifest_says_where_the_bed_lies() {
    let (folder, document) = (tempfile::tempdir().unwrap(), on_island());
    Export::new(&document, &Target::Wgsl.into()).unwrap().write(&folder.path().join("water.wgsl")).unwrap();
    let manifest: Json =
        serde_json::from_slice(&std::fs::read(folder.path().join("water.wgsl.manifest.json")).unwrap())
            .unwrap();
    let bed = manifest["bindings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|binding| binding["source"] == "scene:bed")
        .unwrap();
    let pair = |json: &Json| serde_json::from_value::<Vec2>(json.clone()).unwrap();
    let (min, max, size) =
        (pair(&bed["placement"]["min"]), pair(&bed["placement"]["max"]), pair(&bed["size"]));
    let bytes = std::fs::read(folder.path().join(bed["file"].as_str().unwrap())).unwrap();
    let heights_m: Vec<f32> = bytemuck::pod_collect_to_vec(&bytes[tideforge::plan::DDS_HEADER_BYTES..]);
    let cell = (size * Vec2::new(0.3, 0.6)).floor();
    let scenery = SceneFiles::default().scenery(&document, &document.scene).unwrap();
    let expected_m = (scenery.ground_m)(min + (max - min) * (cell + 0.5) / size);
    assert!((heights_m[(cell.y * size.x + cell.x) as usize] - expected_m).abs() < 1e-3);
}

#[test]
fn exported_queries_carry_the_bed_and_take_a_game_s_own() {
    let folder = tempfile::tempdir().unwrap();
    let still = |scene: Json| file(json!({ "scene": scene, "nodes": { "out": { "type": "output" } } }));
    let river_bed = json!({ "name": "sea", "scenery": level("river_bed.glb") });
    let graphs =
        [("draped", draped(river_bed.clone())), ("level", still(river_bed)), ("bare", still(json!({})))];
    let mut sizes = Vec::new();
    for (name, document) in &graphs {
        let source = Export::new(document, &Target::Queries.into()).unwrap().text().unwrap();
        sizes.push(source.len());
        std::fs::write(folder.path().join(format!("{name}.rs")), source).unwrap();
    }
    assert!(sizes[2] < sizes[1] / 2, "the last carries no bed: {sizes:?}");
    let main = "mod bare; mod draped; mod level;
        use glam::Vec2;
        macro_rules! ask {
            ($($water:ident),*) => {$(
                let (surface, xz) = ($water::Surface::new(&Default::default(), 9.0, 0.0), Vec2::new(1.3, 2.1));
                print!(\"{:?} \", (surface.height(xz), surface.bed_depth(xz)));
                let ground = $water::HeightMap::new(Vec2::ZERO, Vec2::splat(2.0), 2, &[1.0, 2.0, 3.0, 5.0]).unwrap();
                let surface = surface.over(&ground);
                print!(\"{:?} \", (surface.height(xz), surface.bed_depth(xz)));
            )*};
        }
        fn main() { ask!(draped, level, bare); }";
    std::fs::write(folder.path().join("main.rs"), main).unwrap();
    let output =
        std::process::Command::new(rustc(&folder.path().join("main.rs"), &["glam"])).output().unwrap();

    let (xz, mut expected) = (Vec2::new(1.3, 2.1), String::new());
    for (name, document) in &graphs {
        let mut surface = Surface::new(&compiled(document)).unwrap();
        surface.set_level(9.0);
        let exported_m = (*name != "bare").then(|| surface.bed_depth(xz, 0.0).unwrap());
        expected += &format!("{:?} ", (surface.height(xz, 0.0), exported_m));
        surface.set_bed(HeightMap::new(Vec2::ZERO, Vec2::splat(2.0), 2, &[1.0, 2.0, 3.0, 5.0]).unwrap());
        expected += &format!("{:?} ", (surface.height(xz, 0.0), surface.bed_depth(xz, 0.0)));
    }
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}

#[test]
fn a_bed_200_km_out_is_read_as_finely_from_an_origin_near_it() {
    let ramp = Vec::from_iter((0..64).map(|index| (index % 8) as f32));
    let mut surface = Surface::new(&compiled(&draped(json!({ "name": "sea" })))).unwrap();
    surface.set_bed(HeightMap::new(Vec2::new(200_000.0, 0.0), Vec2::ONE, 8, &ramp).unwrap());
    surface.set_origin(glam::DVec2::new(200_003.0, 0.0));
    for x in [0.001, 0.504, 1.2345] {
        let xz = Vec2::new(x, 3.0);
        assert!(
            (surface.height(xz, 0.0) - 3.0 - x).abs() < 1e-4
                && surface.bed_depth(xz, 0.0).unwrap().abs() < 1e-4
        );
    }
}

#[test]
fn leaves_drift_round_the_boulders_and_over_the_fall() {
    let leaves_at = |seconds: &str| {
        let arguments = ["sample", "mountain_stream", "--floaters", "--time", seconds];
        let ran = crate::support::tideforge(Path::new("."), &arguments, "");
        let position =
            |line| serde_json::from_value(serde_json::from_str::<Json>(line).unwrap()["position"].take());
        ran.stdout.lines().map(|line| position(line).unwrap()).collect::<Vec<glam::Vec3>>()
    };
    let (start, later) = (presets::load("mountain_stream").unwrap().scene.placed_floaters(), leaves_at("25"));
    assert_eq!(start.len(), later.len());
    for (leaf, position) in start.iter().zip(later).filter(|(leaf, _)| leaf.at.y < -5.0) {
        assert!(position.z > -3.0 && position.y < 0.3, "the leaf from {} is at {position}", leaf.at);
    }
}
