//! The `bevy` export in Bevy. `tests/bevy/run` runs this.

use std::path::{Path, PathBuf};
use std::process::Command;

use glam::{Vec2, Vec3};
use tideforge::export::Target;
use tideforge::graph::SceneName;
use tideforge::{Surface, presets};

use super::pictures::*;
use super::{export, hostile_graph, read};

#[test]
#[ignore = "builds Bevy; run tests/bevy/run"]
fn exports_run_in_bevy() {
    let target = PathBuf::from(std::env::var_os("BEVY_TARGET_DIR").expect("run this through tests/bevy/run"));
    let game = tempfile::tempdir().unwrap();
    let (folder, sources) = (game.path(), game.path().join("src"));
    let mut ball = presets::load("golden_hour").unwrap();
    ball.scene.name = SceneName::Sphere;
    let [water, toon] = [preset(), presets::load("toon_water").unwrap()];
    for (name, document) in [
        ("flat", hostile_graph(folder)),
        ("water", water),
        ("toon", toon),
        ("ball", ball),
        ("layers", layer_counter()),
    ] {
        export(&document, Target::Bevy, &sources.join(name));
    }
    for name in ["Cargo.toml", "Cargo.lock", "src/main.rs"] {
        std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bevy").join(name), folder.join(name))
            .unwrap();
    }
    // The manual's examples must build too.
    let manual = read(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/hosts/bevy.md"));
    let examples = manual.split("```rust").skip(1).filter_map(|block| block.split("```").next());
    std::fs::write(
        sources.join("manual.rs"),
        examples.fold("#![allow(dead_code)]".to_owned(), |all, one| all + one),
    )
    .unwrap();
    let mut build = Command::new("cargo");
    assert!(
        build
            .current_dir(folder)
            .args(["build", "--locked", "--target-dir"])
            .arg(&target)
            .status()
            .unwrap()
            .success()
    );

    let draw = |scene: &str, size: [u32; 2]| {
        let path = folder.join("drawn.png");
        let mut command = Command::new(target.join("debug/bevyhost"));
        command.arg(scene).arg(&path).arg(SECONDS.to_string()).args(size.map(|side| side.to_string()));
        let output = command.output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !log.contains("ERROR"), "{scene}: {log}");
        let picture = image::open(path).unwrap().into_rgba8();
        keep(&picture, &format!("bevy_{scene}"));
        (picture, String::from_utf8(output.stdout).unwrap())
    };
    assert_matches_render(folder, &draw("flat", FLAT_SIZE).0, &[]);

    let (picture, boat) = draw("water", STAGE_SIZE);
    assert_foam_and_reflection(&picture);
    let mut surface = Surface::open(PRESET).unwrap();
    surface.set_level(40.0);
    let boat: Vec3 = serde_json::from_str(&boat).unwrap();
    assert!(
        boat.distance(surface.particle(Vec2::new(2.6, 1.0), SECONDS).position) < 0.05,
        "the boat is at {boat}"
    );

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
