//! Queries 200 km out, against `f64` references.

use std::process::Command;

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles, dvec2};
use serde_json::json;
use tideforge::codegen::FrameWork;
use tideforge::compile::Compiled;
use tideforge::export::{Export, Request, Target};
use tideforge::render::Probe;
use tideforge::{Surface, SurfacePoint, presets};

use super::FAR;
use crate::preview::GPU;
use crate::support::{compiled, graph, rustc, tideforge};
use crate::surface::reference::Reference;
use crate::surface::seas::{Sea, WEEK_S, scattered};

/// Whole metres, as a plain shader needs.
const ORIGINS: [DVec2; 2] = [FAR, dvec2(FAR.x + 97.0, FAR.y - 61.0)];
const TIMES: [f64; 2] = [1.25, WEEK_S + 0.4];

/// Places near [`FAR`] that every origin can give exactly.
fn places() -> Vec<DVec2> {
    scattered(11, 24).into_iter().map(|xz| FAR + (xz * 256.0).round().as_dvec2() / 256.0).collect()
}

fn local(origin: DVec2) -> Vec<Vec2> {
    places().into_iter().map(|place| (place - origin).as_vec2()).collect()
}

/// Has `check` see each particle at [`places`], from each origin, with its index and time. Positions are offsets.
fn on_each_processor(
    graph: &Compiled,
    has_plain_shader: bool,
    check: impl Fn(usize, f64, SurfacePoint, &str),
) {
    let mut surface = Surface::new(graph).unwrap();
    let mut probes = vec![("GPU", Probe::new(&GPU, graph, FrameWork::Host).unwrap())];
    if has_plain_shader {
        probes.push(("plain shader", Probe::new(&GPU, &graph.movable(), FrameWork::Shader).unwrap()));
    }
    for (origin, seconds) in ORIGINS.into_iter().zip(TIMES) {
        surface.set_origin(origin);
        let rests = local(origin);
        let mut answers = vec![("CPU", rests.iter().map(|&rest| surface.particle(rest, seconds)).collect())];
        for (name, probe) in &mut probes {
            probe.parameters.set_origin(origin);
            answers.push((name, probe.particles(&rests, seconds).unwrap()));
        }
        for (name, points) in answers {
            for (index, (mut point, rest)) in Vec::into_iter(points).zip(&rests).enumerate() {
                point.position -= glam::vec3(rest.x, 0.0, rest.y);
                check(index, seconds, point, name);
            }
        }
    }
}

fn assert_on_sea(sea: &Sea, index: usize, seconds: f64, found: SurfacePoint, who: &str) {
    let rest = places()[index];
    let expected = sea.particle(rest, seconds);
    let misses = [
        found.position.as_dvec3().distance(expected.position - DVec3::new(rest.x, 0.0, rest.y)),
        found.normal.as_dvec3().distance(expected.normal),
        found.velocity.as_dvec3().distance(expected.velocity),
    ];
    assert!(misses.iter().all(|&miss| miss < 1e-3), "{who} at {rest} and {seconds} s misses by {misses:?}");
}

#[test]
fn gerstner_seas_follow_their_formulas() {
    for sea in [Sea::single(6.0, 0.7), Sea::random(2, 2, 0.7, 3.0)] {
        on_each_processor(&compiled(&sea.document()), true, |index, seconds, found, who| {
            assert_on_sea(&sea, index, seconds, found, who);
        });
    }
}

#[test]
fn exported_rust_follows_them_too() {
    let (folder, sea) = (tempfile::tempdir().unwrap(), Sea::random(2, 2, 0.7, 3.0));
    let source = Export::new(&sea.document(), &Target::Queries.into()).unwrap().text().unwrap();
    std::fs::write(folder.path().join("water.rs"), source).unwrap();
    let rests: Vec<[f32; 2]> = local(FAR).into_iter().map(Into::into).collect();
    let main = format!(
        "mod water;
        fn main() {{
            let mut parameters = water::Parameters::default();
            parameters.origin_m = {:?};
            let surface = water::Surface::new(&parameters, 0.0, {WEEK_S:?});
            for [x, z] in {rests:?} {{
                let point = surface.particle(glam::vec2(x, z));
                println!(\"[{{}}, {{}}, {{}}]\", point.position - glam::vec3(x, 0.0, z), point.normal, point.velocity);
            }}
        }}",
        FAR.to_array()
    );
    std::fs::write(folder.path().join("main.rs"), main).unwrap();
    let output = Command::new(rustc(&folder.path().join("main.rs"), &["glam"])).output().unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    assert_eq!(lines.lines().count(), rests.len());
    for (index, line) in lines.lines().enumerate() {
        let [position, normal, velocity] =
            serde_json::from_str::<[[f32; 3]; 3]>(line).unwrap().map(Into::into);
        assert_on_sea(&sea, index, WEEK_S, SurfacePoint { position, normal, velocity }, "exported Rust");
    }
}

fn assert_follows_reference(name: &str, graph: &Compiled, has_plain_shader: bool) {
    let reference = Reference::new(graph);
    on_each_processor(graph, has_plain_shader, |index, seconds, found, who| {
        let miss = found.position.as_dvec3().distance(reference.offset(places()[index], seconds));
        assert!(miss < 1e-3, "{name}: the {who} misses by {miss} m at {seconds} s");
    });
}

#[test]
fn every_preset_is_within_a_millimetre() {
    for name in presets::names() {
        let graph = compiled(&presets::load(name).unwrap());
        // A mesh's or a bed's water is not there.
        if graph.program.is_literal(graph.offset)
            || presets::load(name).unwrap().scene.name.geometry() != graph.geometry
        {
            continue;
        }
        assert_follows_reference(name, &graph, name == "gerstner_floaters");
    }
}

#[test]
fn warped_noise_and_images_are_within_a_millimetre() {
    let graph = compiled(&graph(json!({
        "place": { "type": "position" },
        "size": { "type": "parameter", "inputs": { "value": 0.23 } },
        "warp": { "type": "noise_flow", "inputs": { "uv": "place.rest_xz", "scale": 0.11, "strength": 2 } },
        "hills": { "type": "fractal_noise", "inputs": { "uv": "warp", "scale": "size", "speed": [0.3, 0.1] } },
        "cells": { "type": "voronoi", "inputs": { "uv": "warp", "scale": 0.7 } },
        "image": { "type": "texture", "inputs": { "uv": "warp" }, "settings": { "wrap": "mirror" } },
        "offset": { "type": "vec3", "inputs": { "x": "cells", "y": "hills", "z": "image.r" } },
        "out": { "type": "output", "inputs": { "offset": "offset" } },
    })));
    assert_follows_reference("noise", &graph, true);
}

#[test]
fn a_hash_of_cells_is_the_same_from_every_origin() {
    let code = "fn f(p: vec2f) -> f32 {
        let cell = floor(p * 0.7 + 0.31);
        return fract(sin(dot(cell, vec2f(12.9898, 78.233))) * 43758.5453) + fract(cell.x * 0.1031);
    }";
    let graph = compiled(&graph(json!({
        "place": { "type": "position" },
        "f": { "type": "code", "settings": { "code": code }, "inputs": { "p": "place.rest_xz" } },
        "out": { "type": "output", "inputs": { "offset": "f" } },
    })));
    let mut surface = Surface::new(&graph).unwrap();
    surface.set_origin(FAR - 300.0);
    let expected: Vec<f32> =
        local(FAR - 300.0).iter().map(|&xz| surface.particle(xz, 0.0).position.y).collect();
    assert!(expected.iter().any(|height| (height - expected[0]).abs() > 0.3));
    on_each_processor(&graph, true, |index, _, found, who| {
        assert_eq!(found.position.y, expected[index], "{who}")
    });
}

#[test]
fn far_places_need_no_origin_in_the_library() {
    let sea = Sea::random(2, 2, 0.7, 3.0);
    let surface = sea.surface();
    // Every other one lies near zero, or somewhere else far out.
    let centres = [FAR.as_vec2(), FAR.as_vec2(), Vec2::ZERO, Vec2::new(-30_000.0, 3072.0)];
    let xz: Vec<Vec2> =
        scattered(4, 300).iter().zip(centres.iter().cycle()).map(|(xz, centre)| xz + centre).collect();
    let mut points = vec![SurfacePoint::default(); xz.len()];
    surface.points(&xz, WEEK_S, &mut points);
    for (&xz, point) in xz.iter().zip(points) {
        let miss = f64::from(point.position.y) - sea.at(xz, WEEK_S).position.y;
        assert!(miss.abs() < 1e-3 && point.position.xz().distance(xz) < 0.02, "{miss} m at {xz}");
        assert_eq!(point, surface.at(xz, WEEK_S));
    }
}

#[test]
fn sample_keeps_the_digits_of_a_far_place() {
    let (folder, sea) = (tempfile::tempdir().unwrap(), Sea::random(2, 2, 0.7, 3.0));
    sea.document().save(folder.path().join("sea.json")).unwrap();
    let rests = [FAR + dvec2(0.0071, 13.3333), dvec2(1.5, 2.5), dvec2(-199_999.991, 0.004)];
    let expected = rests.map(|rest| sea.particle(rest, WEEK_S).position);
    let stdin: String = expected.iter().map(|place| format!("{} {} {WEEK_S}\n", place.x, place.z)).collect();
    for flags in [&[][..], &["--gpu"]] {
        let ran = tideforge(folder.path(), &[&["sample", "sea.json"], flags].concat(), &stdin);
        assert_eq!(ran.stdout.lines().count(), rests.len(), "{}", ran.stderr);
        for (line, expected) in ran.stdout.lines().zip(expected) {
            let answer: serde_json::Value = serde_json::from_str(line).unwrap();
            let found: [f64; 3] = serde_json::from_value(answer["position"].clone()).unwrap();
            assert!(DVec3::from(found).distance(expected) < 1e-3, "{line} for {expected} with {flags:?}");
        }
    }
}

#[test]
fn only_a_plain_shader_that_asks_for_one_has_an_origin() {
    let document = Sea::single(6.0, 0.7).document();
    let text = |movable_origin| {
        Export::new(&document, &Request { movable_origin, ..Request::default() }).unwrap().text().unwrap()
    };
    assert!(!text(false).contains("origin_m") && text(true).contains("    origin_m: vec2f,"));
}

#[test]
fn a_mesh_its_bed_and_its_current_stay_in_the_world() {
    let at_zero = Surface::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/levels/river.json")).unwrap();
    let (mut moved, origin) = (at_zero.clone(), Vec2::new(130.0, -75.0));
    moved.set_origin(origin.as_dvec2());
    for corners in at_zero.mesh().unwrap().triangles().step_by(97) {
        let place = corners.iter().sum::<glam::Vec3>() / 3.0 - glam::Vec3::Y * 0.3;
        let shift = glam::vec3(origin.x, 0.0, origin.y);
        let (expected, found) = (at_zero.at_depth(place, 3.0), moved.at_depth(place - shift, 3.0));
        assert!(expected.position.distance(found.position + shift) < 1e-3, "{expected:?} {found:?}");
        assert!(expected.velocity.distance(found.velocity) < 1e-2, "{expected:?} {found:?}");
        let depths = [at_zero.bed_depth(place.xz(), 3.0), moved.bed_depth(place.xz() - origin, 3.0)];
        assert!((depths[0].unwrap() - depths[1].unwrap()).abs() < 1e-3, "{depths:?}");
    }
}
