use std::process::Command;

use glam::{Vec2, Vec3};
use serde_json::json;
use tideforge::export::{Export, Target};
use tideforge::graph::Document;
use tideforge::{Surface, SurfacePoint, presets};

use super::sample::parsed;
use super::seas::{Sea, scattered};
use crate::support::{graph, rustc, tideforge};

/// Textures of both kinds, noise, a colour, the level, and names that Rust would refuse.
fn awkward() -> Document {
    graph(json!({
        "type": { "type": "parameter", "inputs": { "value": 0.3 } },
        "Type": { "type": "parameter", "inputs": { "value": [0.013, -0.02] } },
        "3 水\n*/ \u{202e}{{height}}": { "type": "parameter", "inputs": { "value": [0.2, 0.5, 0.9] }, "settings": { "kind": "color" } },
        "unused": { "type": "parameter" },
        "seconds": { "type": "noise_flow", "inputs": { "speed": "Type" } },
        "self": { "type": "texture", "inputs": { "uv": "seconds" }, "settings": { "image": "bytes.png", "wrap": "mirror" } },
        "fract": { "type": "texture", "settings": { "image": "bytes.png", "content": "data" } },
        "rest": { "type": "multiply", "inputs": { "a": "self", "b": "3 水\n*/ \u{202e}{{height}}" } },
        "in": { "type": "add", "inputs": { "a": "rest", "b": "fract.g" } },
        "position": { "type": "position" },
        "lifted": { "type": "lerp", "inputs": { "a": "in", "b": "position", "t": 0.01 } },
        "offset": { "type": "multiply", "inputs": { "a": "lifted", "b": "type" } },
        "out": { "type": "output", "inputs": { "offset": "offset" } },
    }))
}

const ASK: &str = r#"
    {
        let mut parameters = MODULE::Parameters::default();
        SET
        let surface = MODULE::Surface::new(&parameters, 40.0, 604800.25);
        let places: Vec<glam::Vec2> = PLACES.iter().map(|&xz| xz.into()).collect();
        assert!(places.iter().all(|&xz| surface.height(xz) == surface.at(xz).position.y));
        let deep = places.iter().map(|&xz| surface.at_depth(glam::vec3(xz.x, surface.height(xz) - 0.5, xz.y)));
        for point in places.iter().map(|&xz| surface.at(xz)).chain(places.iter().map(|&xz| surface.particle(xz))).chain(deep) {
            println!("{{\"position\":{},\"normal\":{},\"velocity\":{}}}", point.position, point.normal, point.velocity);
        }
    }"#;

#[test]
fn exported_queries_compile_cleanly_and_agree_with_sample() {
    let folder = tempfile::tempdir().unwrap();
    // Every byte, in a ramp gentle enough not to fold.
    let ramp =
        |x: u32, y: u32| image::Rgb([x, 128 + x.abs_diff(128) / 2 + y, 255 - x].map(|byte| byte as u8));
    image::RgbImage::from_fn(256, 3, ramp).save(folder.path().join("bytes.png")).unwrap();
    let mut graphs = vec![("awkward", awkward()), ("steep", Sea::random(5, 2, 0.9, 0.5).document())];
    graphs.extend(presets::names().map(|name| (name, presets::load(name).unwrap())));

    let (mut modules, mut body, mut expected) = (String::new(), String::new(), Vec::new());
    for (name, document) in graphs {
        let down_the_stream = || (0..20).map(|step| glam::Vec2::new(-0.5, 0.4 * step as f32 - 7.0)).collect();
        let places = if name == "mountain_stream" { down_the_stream() } else { scattered(6, 20) };
        let stdin: String = places.iter().map(|xz| format!("{} {}\n", xz.x, xz.y)).collect();
        let literal: Vec<[f32; 2]> = places.iter().map(|xz| xz.to_array()).collect();
        let file = format!("{name}.json");
        document.save(folder.path().join(&file)).unwrap();
        let document = Document::load(folder.path().join(&file)).unwrap();
        let source = Export::new(&document, &Target::Queries.into()).unwrap().text().unwrap();
        assert!(!source.contains("@fragment") && !source.contains("include_bytes"), "{name}");
        // Most presets read images, but only for their colour.
        let offset_reads_image = ["awkward", "shallow_to_deep", "river", "mountain_stream"].contains(&name);
        assert_eq!(source.contains("mod texels"), offset_reads_image, "{name}");
        std::fs::write(folder.path().join(format!("{name}.rs")), source).unwrap();
        let (set, flags): (_, &[&str]) = match name {
            "gerstner_floaters" => ("parameters.wave_scale = 0.9;", &["--set", "wave_scale=0.9"]),
            _ => ("", &[]),
        };
        modules += &format!("mod {name};\n");
        body += &ASK.replace("MODULE", name).replace("SET", set).replace("PLACES", &format!("{literal:?}"));
        for rest in [&[][..], &["--rest"], &["--depth", "0.5"]] {
            let arguments =
                [&["sample", &file, "--time", "604800.25", "--level", "40"], flags, rest].concat();
            expected.extend(
                parsed(&tideforge(folder.path(), &arguments, &stdin).stdout)
                    .into_iter()
                    .map(|point| (name, point)),
            );
        }
    }
    let main = format!("{modules}#[allow(unused_mut)]\nfn main() {{{body}\n}}\n");
    std::fs::write(folder.path().join("main.rs"), main).unwrap();
    let output = Command::new(rustc(&folder.path().join("main.rs"), &["glam"])).output().unwrap();
    let found = parsed(&String::from_utf8_lossy(&output.stdout));
    assert_eq!(found.len(), expected.len(), "{}", String::from_utf8_lossy(&output.stderr));
    for (a, (name, b)) in found.iter().zip(expected) {
        let is_close = a.position.distance(b.position) < 1e-4
            && a.normal.distance(b.normal) < 2e-3
            && a.velocity.distance(b.velocity) < 2e-3;
        assert!(is_close, "{name}: {a:?} {b:?}");
    }
}

const ON_MESH: &str = r#"
use glam::{Affine3A, Quat, Vec2, Vec3};
mod water;

fn main() {
    let surface = water::Surface::new(&Default::default(), 40.0, 2.5);
    let (scale, turn, shift) = (Vec3::splat(2.0), Quat::from_rotation_y(1.0), Vec3::new(100.0, 5.0, -30.0));
    let placement = Affine3A::from_scale_rotation_translation(scale, turn, shift);
    let placed = water::Surface::placed(&Default::default(), placement, 2.5);
    for xz in PLACES.map(Vec2::from) {
        let deep = surface.at_depth(Vec3::new(xz.x, surface.height(xz) - 0.5, xz.y));
        let current = water::SurfacePoint { velocity: surface.current(xz), ..surface.at(xz) };
        for point in [surface.at(xz), surface.particle(xz), deep, current] {
            let [position, normal, velocity] = [point.position, point.normal, point.velocity];
            if !point.is_dry() {
                println!("{{\"position\":{position},\"normal\":{normal},\"velocity\":{velocity}}}");
            }
        }
        // The waves stay in the world, so the two differ by as much as those move the water.
        let (own, there) = (surface.particle(xz), placement.transform_point3(Vec3::new(xz.x, 0.0, xz.y)));
        let moved = placed.particle(Vec2::new(there.x, there.z));
        assert_eq!(own.is_dry(), moved.is_dry());
        let expected = placement.transform_point3(own.position - Vec3::Y * 40.0);
        assert!(own.is_dry() || moved.position.distance(expected) < 0.6, "{xz}");
    }
}"#;

#[test]
fn exported_queries_carry_the_mesh_and_agree_with_the_library() {
    let folder = tempfile::tempdir().unwrap();
    let path = super::meshes::river(folder.path());
    let source =
        Export::new(&Document::load(&path).unwrap(), &Target::Queries.into()).unwrap().text().unwrap();
    std::fs::write(folder.path().join("water.rs"), source).unwrap();
    let places: Vec<[f32; 2]> = scattered(9, 200).iter().map(|xz| [xz.x * 0.08, xz.y * 0.3]).collect();
    std::fs::write(folder.path().join("main.rs"), ON_MESH.replace("PLACES", &format!("{places:?}"))).unwrap();
    let output = Command::new(rustc(&folder.path().join("main.rs"), &["glam"])).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let mut surface = Surface::open(&path).unwrap();
    surface.set_level(40.0);
    let answers = |xz: Vec2| {
        let deep = surface.at_depth(Vec3::new(xz.x, surface.height(xz, 2.5) - 0.5, xz.y), 2.5);
        let current = SurfacePoint { velocity: surface.current(xz, 2.5), ..surface.at(xz, 2.5) };
        [surface.at(xz, 2.5), surface.particle(xz, 2.5), deep, current]
    };
    let expected: Vec<_> =
        places.iter().flat_map(|&xz| answers(xz.into())).filter(|point| !point.is_dry()).collect();
    let found = parsed(&String::from_utf8_lossy(&output.stdout));
    assert!(found.len() == expected.len() && (200..700).contains(&found.len()), "{}", found.len());
    for (a, b) in found.iter().zip(expected) {
        let is_close = a.position.distance(b.position) < 1e-4 && a.normal.distance(b.normal) < 1e-3;
        assert!(is_close && a.velocity.distance(b.velocity) < 2e-3, "{a:?} {b:?}");
    }
}

#[test]
fn exported_hull_forces_are_the_library_s() {
    /// The same lines run here and in the exported program.
    macro_rules! both {
        ($($code:tt)*) => { ({ $($code)* }, stringify!($($code)*)) };
    }
    use glam::{Quat, Vec3};
    use tideforge::surface::{Body, Hull};

    let ((mut hull, body), setup) = both! {
        let corners = [[-1.0, 0.5, 1.0], [1.0, 0.5, 1.0], [0.0, 0.5, -2.0], [0.0, -1.5, 0.0]].map(Vec3::from);
        let hull = Hull::new(&corners, &[0, 3, 1, 1, 3, 2, 2, 3, 0]).unwrap();
        let (rotation, velocity) = (Quat::from_rotation_z(0.3), Vec3::new(1.0, -2.0, 0.5));
        let body = Body { rotation, velocity, angular_velocity: Vec3::X, ..hull.body(0.3) };
        (hull, body)
    };
    let (sea, folder) = (Sea::single(14.0, 0.1), tempfile::tempdir().unwrap());
    let source = Export::new(&sea.document(), &Target::Queries.into()).unwrap().text().unwrap();
    std::fs::write(folder.path().join("water.rs"), source).unwrap();
    let main = format!(
        r#"mod water;
        use glam::{{Quat, Vec3}};
        use water::{{Body, Hull, Surface}};
        fn main() {{
            let (mut hull, body) = {{ {setup} }};
            for seconds in [3.0, 3.02] {{
                let forces = Surface::new(&Default::default(), 0.0, seconds).hull_forces(&mut hull, &body, 0.02);
                println!("[{{}}, {{}}]", forces.force, forces.torque);
            }}
        }}"#
    );
    std::fs::write(folder.path().join("main.rs"), main).unwrap();
    let output = Command::new(rustc(&folder.path().join("main.rs"), &["glam"])).output().unwrap();
    let lines: Vec<String> = String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect();
    for (index, seconds) in [3.0, 3.02].into_iter().enumerate() {
        let [force, torque]: [Vec3; 2] = serde_json::from_str(&lines[index]).unwrap();
        let expected = sea.surface().hull_forces(&mut hull, &body, seconds, 0.02);
        assert!(expected.force.y > 1000.0 && force.distance(expected.force) < 1.0, "{force} {expected:?}");
        assert!(torque.distance(expected.torque) < 1.0, "{torque} {expected:?}");
    }
}
