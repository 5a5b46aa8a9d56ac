//! The `rust` export and its runtime on the newest wgpu, in the example's crate.

use std::path::Path;
use std::process::Command;

use tideforge::export::Target;
use tideforge::graph::Document;

use super::pictures::*;
use super::{export, hostile_graph};
use crate::hosts::compare::assert_alike;
use crate::hosts::stage;
use crate::support::cargo;

/// Builds one of the crate's programs for a graph, and gives it a path for its picture and then `arguments`.
fn run(program: &[&str], folder: &Path, document: &Document, arguments: &[String]) -> image::RgbaImage {
    let (graph, picture) = (folder.join("graph.json"), folder.join("drawn.png"));
    document.save(&graph).unwrap();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/plain_wgpu");
    let (mut cargo, _turn) = cargo("run", &example, "plain_wgpu");
    cargo.env("GRAPH", graph).args(program).arg("--").arg(&picture);
    let output = cargo.args(arguments).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !said.contains("water.rs"), "{said}");
    image::open(picture).unwrap().into_rgba8()
}

fn draw(folder: &Path, document: &Document, [width, height]: [u32; 2]) -> image::RgbaImage {
    run(&[], folder, document, &[SECONDS.to_string(), width.to_string(), height.to_string()])
}

fn assert_stage_matches_the_preview(name: &str, document: &Document) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stage.json");
    std::fs::write(&path, stage::json().to_string()).unwrap();
    let picture = run(&["--example", "stage"], folder.path(), document, &[path.display().to_string()]);
    assert_alike(name, &picture, &stage::picture(document), stage::TOLERANCE);
}

#[test]
fn the_stage_matches_the_preview() {
    assert_stage_matches_the_preview("wgpu_stage", &stage::document());
}

#[test]
fn grids_and_the_screen_pass_match_the_preview() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hosts/passes.json");
    assert_stage_matches_the_preview("wgpu_passes", &Document::load(path).unwrap());
}

#[test]
fn the_export_passes_rustfmt() {
    let folder = tempfile::tempdir().unwrap();
    export(&hostile_graph(folder.path()), Target::Rust, &folder.path().join("water.rs"));
    let files = ["water.rs", "water.rs.runtime.rs"];
    let output =
        Command::new("rustfmt").current_dir(folder.path()).arg("--check").args(files).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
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
