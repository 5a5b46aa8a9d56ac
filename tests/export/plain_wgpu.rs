//! The example, compiled by itself against fresh exports, with no Tideforge to link to.

use std::path::Path;
use std::process::Command;

use tideforge::export::Target;
use tideforge::graph::Document;

use super::pictures::*;
use super::{export, hostile_graph};
use crate::support::rustc;

fn draw(folder: &Path, document: &Document, size: [u32; 2]) -> image::RgbaImage {
    for name in ["main.rs", "device.rs", "renderer.rs", "blocks.wgsl"] {
        std::fs::copy(
            Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/plain_wgpu").join(name),
            folder.join(name),
        )
        .unwrap();
    }
    export(document, Target::Rust, &folder.join("water.rs"));
    let program = rustc(&folder.join("main.rs"), &["bytemuck", "glam", "image", "pollster", "wgpu"]);
    let path = folder.join("drawn.png");
    let output = Command::new(program)
        .arg(&path)
        .arg(SECONDS.to_string())
        .args(size.map(|side| side.to_string()))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    image::open(path).unwrap().into_rgba8()
}

#[test]
fn a_flat_graph_matches_render() {
    let folder = tempfile::tempdir().unwrap();
    let picture = draw(folder.path(), &hostile_graph(folder.path()), FLAT_SIZE);
    keep(&picture, "wgpu_flat");
    assert_matches_render(folder.path(), &picture, &[]);
}

#[test]
fn a_preset_has_foam_and_a_reflection_at_the_post() {
    let folder = tempfile::tempdir().unwrap();
    let picture = draw(folder.path(), &preset(), STAGE_SIZE);
    keep(&picture, "wgpu_water");
    assert_foam_and_reflection(&picture);
}

#[test]
fn only_the_nearest_wave_is_blended() {
    let folder = tempfile::tempdir().unwrap();
    let picture = draw(folder.path(), &layer_counter(), [160, 120]);
    keep(&picture, "wgpu_layers");
    assert_one_layer(&picture);
}
