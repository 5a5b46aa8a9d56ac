//! The `bevy` export in Bevy. `tests/bevy/run` runs this.

use std::path::{Path, PathBuf};
use std::process::Command;

use glam::{Vec2, Vec3};
use image::{GenericImageView, RgbaImage};
use serde_json::json;
use tideforge::export::Target;
use tideforge::graph::{Document, SceneName};
use tideforge::{Surface, presets};

use super::pictures::*;
use super::{export, hostile_graph, read};
use crate::hosts::compare::assert_alike;
use crate::hosts::stage;
use crate::support::tideforge;
use crate::surface::meshes::river;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn target_folder() -> PathBuf {
    std::env::var_os("BEVY_TARGET_DIR").expect("run this through tests/bevy/run").into()
}

fn passes() -> Document {
    Document::load(in_project("tests/hosts/passes.json")).unwrap()
}

/// Saves `skies.json`: all round a clear evening sky, in four bands from sharp to as blurred as it can be.
fn skies(folder: &Path) -> Document {
    let code = "fn look(uv: vec2f) -> vec3f {
        return vec3f(sin(6.283 * uv.x), 1.3 - 1.5 * fract(4.0 * uv.y), cos(6.283 * uv.x));
    }";
    let nodes = json!({
        "look": { "type": "code", "settings": { "code": code } },
        "blur": { "type": "code", "settings": { "code": "fn band(uv: vec2f) -> f32 { return floor(4.0 * uv.y) / 3.0; }" } },
        "sky": { "type": "sky", "inputs": { "direction": "look", "blur": "blur" } },
        "dimmed": { "type": "multiply", "inputs": { "a": "sky", "b": 0.5 } },
        "out": { "type": "output", "inputs": { "color": "dimmed" } },
    });
    let scene = json!({ "name": "flat", "sky": { "hour": 17.5, "clouds": 0 } });
    let path = folder.join("skies.json");
    std::fs::write(&path, json!({ "format": 1, "scene": scene, "nodes": nodes }).to_string()).unwrap();
    Document::load(path).unwrap()
}

/// A copy of `tests/bevy` with exports in it, and with the manual's examples as a second program.
fn game(name: &str) -> PathBuf {
    let folder = target_folder().join(name);
    let sources = folder.join("src");
    std::fs::remove_dir_all(&folder).ok();
    std::fs::create_dir_all(&sources).unwrap();
    let mut ball = presets::load("golden_hour").unwrap();
    ball.scene.name = SceneName::Sphere;
    for (name, document) in [
        ("flat", hostile_graph(&folder)),
        ("water", preset()),
        ("toon", presets::load("toon_water").unwrap()),
        ("ball", ball),
        ("river", Document::load(river(&folder)).unwrap()),
        ("layers", layer_counter()),
        ("skies", skies(&folder)),
        ("stage", stage::document()),
        ("passes", passes()),
    ] {
        export(&document, Target::Bevy, &sources.join(name));
    }
    for name in ["Cargo.toml", "Cargo.lock", "src/main.rs", "src/scenery.rs"] {
        std::fs::copy(in_project("tests/bevy").join(name), folder.join(name)).unwrap();
    }
    let manual = read(in_project("docs/hosts/bevy.md"));
    let examples = manual.split("```rust").skip(1).filter_map(|block| block.split("```").next());
    std::fs::write(
        sources.join("manual.rs"),
        format!("#![allow(dead_code)]{}", examples.collect::<String>()),
    )
    .unwrap();
    std::fs::write(folder.join("stage.json"), stage::json().to_string()).unwrap();
    folder
}

/// Puts back the pixels at hard edges, which multisampling is meant to change.
fn with_edges_of(hard: &RgbaImage, smooth: &RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(hard.width(), hard.height(), |x, y| {
        let neighbours = [(x + 1, y), (x, y + 1), (x.saturating_sub(1), y), (x, y.saturating_sub(1))];
        let mut neighbours = neighbours.into_iter().filter_map(|(x, y)| hard.get_pixel_checked(x, y));
        let is_edge = neighbours.any(|other| (0..3).any(|i| other[i].abs_diff(hard[(x, y)][i]) > 24));
        if is_edge { hard[(x, y)] } else { smooth[(x, y)] }
    })
}

fn cargo(game: &Path, arguments: &[&str]) {
    let mut command = Command::new("cargo");
    command.current_dir(game).env("CARGO_TARGET_DIR", target_folder()).args(arguments);
    assert!(command.status().unwrap().success(), "{command:?} failed");
}

#[test]
#[ignore = "compiles Bevy; run tests/bevy/run"]
fn lints_find_nothing_in_exports() {
    let game = game("linted");
    cargo(&game, &["clippy", "--locked", "--", "-D", "warnings"]);
    let mut rustfmt = Command::new("rustfmt");
    rustfmt.args(["--check", "--config-path"]).arg(in_project("src/export/bevy/runtime"));
    rustfmt.args(["flat", "water", "passes"].map(|name| game.join("src").join(name).join("mod.rs")));
    assert!(rustfmt.status().unwrap().success());
}

#[test]
#[ignore = "builds Bevy; run tests/bevy/run"]
fn drawings_show_what_the_preview_does() {
    let game = game("drawn");
    cargo(&game, &["build", "--locked"]);
    let draw = |scene: &str, size: [u32; 2]| -> (RgbaImage, String) {
        let mut command = Command::new(target_folder().join("debug/bevyhost"));
        command.current_dir(&game).args([scene, "drawn.png", &SECONDS.to_string()]);
        let output = command.args(size.map(|side| side.to_string())).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !log.contains("ERROR"), "{scene}: {log}");
        let picture = image::open(game.join("drawn.png")).unwrap().into_rgba8();
        keep(&picture, &format!("bevy_{scene}"));
        (picture, String::from_utf8(output.stdout).unwrap())
    };
    for (scene, graph) in [("stage", stage::document()), ("passes", passes())] {
        let drawn = draw(scene, stage::SIZE).0;
        assert_alike(&format!("bevy_{scene}"), &drawn, &stage::picture(&graph), stage::TOLERANCE);
    }
    // This water gets to the same time by steps and a change of parameter, beside another, in part of a picture.
    let ([width, height], expected) = (stage::SIZE, stage::picture(&passes()));
    let stepped = draw("stepped", [width + 64, height]).0.view(64, 0, width, height).to_image();
    assert_alike("bevy_stepped", &stepped, &expected, stage::TOLERANCE);
    let multisampled = with_edges_of(&expected, &draw("multisampled", stage::SIZE).0);
    assert_alike("bevy_multisampled", &multisampled, &expected, stage::TOLERANCE);

    let ran = tideforge(&game, &["render", "skies.json", "-o", "skies.png", "--size", "160x160"], "");
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    let skies = image::open(game.join("skies.png")).unwrap().into_rgba8();
    assert_alike("bevy_skies", &draw("skies", [160; 2]).0, &skies, stage::TOLERANCE);
    assert_matches_render(&game, &draw("flat", FLAT_SIZE).0, &[]);

    let (picture, boat) = draw("water", STAGE_SIZE);
    assert_foam_and_reflection(&picture);
    let mut surface = Surface::open(PRESET).unwrap();
    surface.set_level(40.0);
    let boat: Vec3 = serde_json::from_str(&boat).unwrap();
    assert!(
        boat.distance(surface.particle(Vec2::new(2.6, 1.0), SECONDS).position) < 0.05,
        "the boat is at {boat}"
    );

    // The scene's mesh, turned to run along x.
    let (drawn, surface) = (draw("river", [100; 2]).0, Surface::open(river(&game)).unwrap());
    let differs = |(x, y, pixel): &(u32, u32, _)| {
        let xz = (Vec2::new(*x as f32, *y as f32) + 0.5) / 5.0 - 10.0;
        surface.at(xz.perp(), SECONDS).is_dry() != (*pixel == &drawn[(0, 0)])
    };
    // Its waves are in the world and do not turn with it, which moves each bank by up to a pixel.
    assert!(drawn.enumerate_pixels().filter(differs).count() < 200, "the river is not where its queries are");

    assert_one_layer(&draw("layers", STAGE_SIZE).0);

    // Blended water that reads no scene colour is drawn in another pass. Without it, sand would show here.
    let toon = draw("toon", STAGE_SIZE).0;
    let blue = (0..STAGE_SIZE[0]).filter(|&x| toon[(x, 280)][2] > toon[(x, 280)][0]).count();
    assert!(blue > 240, "the toon water is missing");
    let ball = draw("ball", STAGE_SIZE).0;
    let brightness = |x: u32| ball[(x, 180)].0[..3].iter().map(|&channel| u32::from(channel)).sum::<u32>();
    assert!(
        brightness(240) + 100 < brightness(10).min(brightness(470)),
        "no dark ball stands against the sky"
    );
}
