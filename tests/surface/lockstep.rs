//! Queries give the same bits whatever the processor has, and whatever the system's maths library says.
//! `src/cpu/query` compares the library's vector instructions with its plain ones.

use std::path::{Path, PathBuf};
use std::process::Command;

use glam::Vec3;
use serde_json::json;
use tideforge::export::{Export, Target};
use tideforge::graph::Document;
use tideforge::{Surface, presets};

use crate::support::{graph, rustc, rustc_with};

/// Every function, of the place and of time, with each built-in image and a colour.
fn every_function(folder: &Path) -> PathBuf {
    let code = "fn all(p: vec3f) -> f32 { return dot(vec3f(0.02), sin(p) + cos(2.0 * p) + exp(-p * p) + log(1.0 + p * p) \
        + log2(2.0 + sin(p)) + pow(1.5 + cos(p), vec3f(1.7)) + atan2(sin(p), 2.0 + cos(p.yzx)) + min(sin(p), vec3f(0.0))); }";
    let mut nodes = json!({
        "at": { "type": "position" },
        "time": { "type": "time" },
        "tint": { "type": "parameter", "inputs": { "value": [0.2, 0.5, 0.9] }, "settings": { "kind": "color" } },
        "here": { "type": "code", "inputs": { "p": "at" }, "settings": { "code": code } },
        "clock": { "type": "multiply", "inputs": { "a": "time", "b": "tint" } },
        "now": { "type": "code", "inputs": { "p": "clock" }, "settings": { "code": code } },
        "sum0": { "type": "add", "inputs": { "a": "here", "b": "now" } },
    });
    let images = ["noise", "day_sky", "moon", "water"];
    for (index, name) in images.iter().enumerate() {
        nodes[name] = json!({ "type": "texture", "settings": { "image": format!("builtin:{name}") } });
        let inputs = json!({ "a": format!("sum{index}"), "b": format!("{name}.r"), "t": 0.05 });
        nodes[format!("sum{}", index + 1)] = json!({ "type": "lerp", "inputs": inputs });
    }
    nodes["out"] = json!({ "type": "output", "inputs": { "offset": format!("sum{}", images.len()) } });
    graph(nodes).save(folder.join("all.json")).unwrap();
    folder.join("all.json")
}

fn river() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/levels/river.json")
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn sample_owes_nothing_to_the_maths_library_of_the_system() {
    let folder = tempfile::tempdir().unwrap();
    let (library, source) =
        (folder.path().join("wrong.so"), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/surface/wrong_maths.c"));
    let built =
        Command::new("cc").args(["-shared", "-fPIC", "-fno-builtin", source, "-o"]).arg(&library).status();
    assert!(built.unwrap().success());
    let graphs = ["storm", "shallow_to_deep", "water4_advanced", "mountain_stream"].map(PathBuf::from);
    let graphs = graphs.into_iter().chain([every_function(folder.path()), river()]);
    let questions =
        [(&["--depth", "0.5"][..], "0.3 -4.2\n-1.1 2.5\n"), (&["--rays"], "0.2 9 -6 0.01 -1 0.3\n")];
    let mut differing = Vec::new();
    for graph in graphs {
        for (flags, lines) in questions {
            std::fs::write(folder.path().join("lines"), lines).unwrap();
            let [right, wrong] = [Path::new(""), &library].map(|preloaded| {
                let mut command = Command::new(env!("CARGO_BIN_EXE_tideforge"));
                command
                    .arg("sample")
                    .arg(&graph)
                    .args(["--time", "4321.1"])
                    .args(flags)
                    .env("LD_PRELOAD", preloaded);
                command.stdin(std::fs::File::open(folder.path().join("lines")).unwrap()).output().unwrap()
            });
            assert!(
                right.stdout.starts_with(b"{") && wrong.stderr.starts_with(b"wrong maths"),
                "{graph:?}: {right:?}"
            );
            differing.extend((right.stdout != wrong.stdout).then(|| (graph.clone(), flags)));
        }
    }
    assert_eq!(differing, []);
}

/// A line of numbers for each of [`RAYS`].
const ASK: &str = r#"
    let surface = MODULE::Surface::new(&Default::default(), 1.5, 4321.1);
    for [origin, direction] in RAYS.map(|ray| ray.map(glam::Vec3::from)) {
        let hit = surface.cast_ray(origin, direction, f32::INFINITY).unwrap();
        let ([low, high], deep) = (surface.height_bounds(), surface.at_depth(hit.position - glam::Vec3::Y));
        let vectors = [hit.position, hit.normal, hit.velocity, glam::vec3(hit.distance_m, low.max(-99.0), high.min(99.0)), deep.velocity];
        println!("{:?}", vectors.map(|vector| vector.to_array()));
    }"#;
const RAYS: [[[f32; 3]; 2]; 3] = [
    [[0.2, 12.0, -6.0], [0.0, -1.0, 0.0]],
    [[0.5, 12.0, 9.0], [-0.05, -1.0, -1.5]],
    [[-0.3, -9.0, -3.0], [0.02, 1.0, 0.1]],
];

#[test]
fn exported_rays_agree_with_the_library_and_are_the_same_bits_however_they_are_built() {
    let folder = tempfile::tempdir().unwrap();
    let baked = graph(json!({
        "wave": { "type": "gradient_noise", "inputs": { "churn": 0.1 } },
        "kept": { "type": "bake", "inputs": { "value": "wave" } },
        "out": { "type": "output", "inputs": { "offset": "kept" } },
    }));
    baked.save(folder.path().join("baked.json")).unwrap();
    let ashore = graph(json!({
        "depth": { "type": "bed_depth" },
        "swell": { "type": "sin", "inputs": { "x": "depth" } },
        "lift": { "type": "multiply", "inputs": { "a": "swell", "b": [0, 0.2, 0] } },
        "out": { "type": "output", "inputs": { "offset": "lift" } },
    }));
    ashore.save(folder.path().join("ashore.json")).unwrap();
    let graphs = [
        "storm".into(),
        folder.path().join("ashore.json"),
        every_function(folder.path()),
        folder.path().join("baked.json"),
        river(),
    ];
    let (mut modules, mut body) = (String::new(), String::new());
    for (index, path) in graphs.iter().enumerate() {
        let document: Document = presets::open(path).unwrap();
        let source = Export::new(&document, &Target::Queries.into()).unwrap().text().unwrap();
        std::fs::write(folder.path().join(format!("water{index}.rs")), source).unwrap();
        modules += &format!("mod water{index};\n");
        body += &ASK.replace("MODULE", &format!("water{index}"));
    }
    let main = folder.path().join("main.rs");
    std::fs::write(
        &main,
        format!("{modules}const RAYS: [[[f32; 3]; 2]; 3] = {RAYS:?};\nfn main() {{{body}\n}}\n"),
    )
    .unwrap();
    let printed =
        |program: PathBuf| String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    let plain = printed(rustc(&main, &["glam"]));
    // With fused multiply-adds, on any processor of the last ten years.
    assert_eq!(printed(rustc_with(&main, &["glam"], &["-Copt-level=2", "-Ctarget-cpu=native"])), plain);

    let mut lines = plain.lines().map(|line| serde_json::from_str::<[Vec3; 5]>(line).unwrap());
    for path in graphs {
        let mut surface = Surface::open(&path).unwrap();
        surface.set_level(1.5);
        for [origin, direction] in RAYS {
            let hit = surface.cast_ray(origin.into(), direction.into(), f32::INFINITY, 4321.1).unwrap();
            let [low, high] = surface.height_bounds();
            let expected = [
                hit.position,
                hit.normal,
                hit.velocity,
                Vec3::new(hit.distance_m, low.max(-99.0), high.min(99.0)),
            ];
            let found = lines.next().unwrap();
            let is_near = |(index, most): (usize, f32)| found[index].distance(expected[index]) < most;
            assert!(
                [2e-4, 5e-3, 5e-3, 2e-4].into_iter().enumerate().all(is_near),
                "{path:?}: {found:?} {expected:?}"
            );
        }
    }
}
