//! Grids and the screen pass, as the editor drives them.

use glam::Vec2;
use serde_json::{Value as Json, json};
use tideforge::codegen::FrameWork;
use tideforge::graph::Document;
use tideforge::render::{Frame, Preview, Probe};

use super::{GPU, document, drawn, for_scene};
use crate::support::{assert_close, compiled, graph};

fn set(preview: &mut Preview, document: &Document, name: &str, value: f64) {
    let mut parameters = for_scene(document).parameters;
    parameters.set(name, &[value]).unwrap();
    preview.set_parameters(&parameters);
}

fn red_at(preview: &mut Preview, document: &Document, seconds: f64) -> f64 {
    preview.draw(&Frame { seconds, ..Frame::new(document, [2, 2]) }).unwrap();
    preview.read_flat().unwrap()[(0, 0)][0].into()
}

/// 1 for the first second, and then fading.
fn afterglow(scene: Json) -> Document {
    let nodes = json!({
        "time": { "type": "time" },
        "lit": { "type": "step", "inputs": { "x": 1.005, "edge": "time" } },
        "life_s": { "type": "parameter", "inputs": { "value": 1 } },
        "glow": { "type": "linger", "inputs": { "value": "lit", "life_s": "life_s" }, "settings": { "area": "tile", "cells": 4 } },
        "out": { "type": "output", "inputs": { "color": "glow" } },
    });
    document(scene, nodes)
}

#[test]
fn a_baked_value_follows_its_parameter_with_no_new_pipeline() {
    let nodes = json!({
        "tint": { "type": "parameter", "inputs": { "value": 0.25 } },
        "baked": { "type": "bake", "inputs": { "value": "tint" }, "settings": { "cells": 4 } },
        "out": { "type": "output", "inputs": { "color": "baked" } },
    });
    let document = document(json!({ "name": "flat" }), nodes);
    let mut preview = drawn(&document, [2, 2]);
    assert_close(&[red_at(&mut preview, &document, 1.0)], &[0.25], 1e-6);
    set(&mut preview, &document, "tint", 0.75);
    assert_close(&[red_at(&mut preview, &document, 2.0)], &[0.75], 1e-6);
    assert_eq!(preview.pipelines_built(), 1);
}

#[test]
fn memory_is_the_same_however_its_time_is_reached() {
    let document = afterglow(json!({ "name": "flat" }));
    let mut preview = drawn(&document, [2, 2]);
    // Playing, pausing, scrubbing back, and leaping ahead of all that was lit.
    let times = [1.5, 1.55, 2.0, 2.0, 3.0, 2.0, 0.5, 2.0, 60.0];
    let expected = times.map(|seconds: f64| if seconds < 6.0 { (1.0 - seconds).exp().min(1.0) } else { 0.0 });
    assert_close(&times.map(|seconds| red_at(&mut preview, &document, seconds)), &expected, 1e-4);
}

#[test]
fn a_change_keeps_memory_in_play_and_starts_it_again_in_a_pause() {
    let document = afterglow(json!({ "name": "flat" }));
    let mut preview = drawn(&document, [2, 2]);
    red_at(&mut preview, &document, 2.0);
    set(&mut preview, &document, "life_s", 2.0);
    assert_close(&[red_at(&mut preview, &document, 3.0)], &[(-1.5_f64).exp()], 1e-4);
    set(&mut preview, &document, "life_s", 4.0);
    assert_close(&[red_at(&mut preview, &document, 3.0)], &[(-0.5_f64).exp()], 1e-4);
}

#[test]
fn the_samples_of_one_frame_share_its_steps() {
    let document = afterglow(json!({ "name": "sphere", "sky": { "haze": 0 } }));
    let mut preview = drawn(&document, [16, 16]);
    preview.draw(&Frame { seconds: 2.0, samples: 4, ..Frame::new(&document, [16, 16]) }).unwrap();
    // One step more would take off 0.006.
    assert_close(&[preview.read_linear().unwrap()[(8, 8)][0].into()], &[(-1_f64).exp()], 1e-3);
}

#[test]
fn the_screen_pass_covers_the_water_in_the_flat_scene_too() {
    let nodes = json!({
        "out": { "type": "output", "inputs": { "color": [2, 0.5, 0] } },
        "veil": { "type": "screen_output", "inputs": { "color": [0, 0, 1], "alpha": 0.25 } },
    });
    let color = drawn(&document(json!({ "name": "flat" }), nodes), [2, 2]).read_flat().unwrap()[(1, 1)];
    assert_close(&color.0.map(f64::from), &[1.5, 0.375, 0.25, 1.0], 1e-6);
}

#[test]
fn the_probe_fills_the_grids_that_feed_the_offset() {
    let document = graph(json!({
        "time": { "type": "time" },
        "gain": { "type": "parameter", "inputs": { "value": 0.5 } },
        "still": { "type": "bake", "inputs": { "value": "gain" }, "settings": { "cells": 4 } },
        "rise": { "type": "multiply", "inputs": { "a": "still", "b": "time" } },
        "moving": { "type": "bake", "inputs": { "value": "rise" }, "settings": { "cells": 4 } },
        "up": { "type": "vec3", "inputs": { "y": "moving" } },
        "sky": { "type": "sky" },
        "out": { "type": "output", "inputs": { "offset": "up", "color": "sky" } },
    }));
    for frame_work in [FrameWork::Host, FrameWork::Shader] {
        let mut probe = Probe::new(&GPU, &compiled(&document), frame_work).unwrap();
        for (gain, seconds) in [(0.5, 3.0), (0.5, 1.0), (2.0, 1.0)] {
            probe.parameters.set("gain", &[gain]).unwrap();
            let point = probe.points(&[Vec2::new(3.0, -7.0)], seconds).unwrap()[0];
            assert_close(&[point.position.y.into(), point.velocity.y.into()], &[gain * seconds, gain], 1e-5);
        }
    }
}
