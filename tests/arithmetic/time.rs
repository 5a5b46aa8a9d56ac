//! Whatever is linear in time, also piecewise, is as exact after a year, or a year before zero, as at the start.

use std::path::Path;

use glam::Vec2;
use serde_json::{Value as Json, json};
use tideforge::Surface;
use tideforge::codegen::FrameWork;
use tideforge::compile::{Options, compile};
use tideforge::nodes::{Fallback, library};
use tideforge::render::{Frame, Probe};

use super::evaluators::{Case, Question, ask_all, assert_none, first, misses};
use super::{WEEK_S, YEAR_S, code, raised_by};
use crate::preview::{GPU, document, drawn};
use crate::support::{assert_close, compiled, graph, tideforge, wgsl};

/// These are `f32`s, and so are the rates that the formulas make of them.
const PLACES: [f32; 4] = [0.0, 0.5, -3.25, 12.0];
const AGES_S: [f64; 5] = [0.0, WEEK_S, YEAR_S, -YEAR_S, 60.0 * YEAR_S];
const FRAMES_S: [f64; 4] = [0.013, 0.48, 0.997, 5.321];

/// Of `x`, time and the parameter `speed`.
type Formula = fn(f64, f64, f64) -> f64;

fn fract(x: f64) -> f64 {
    x.rem_euclid(1.0)
}

/// Each is the body of a function of `x`, `time` and `speed`.
#[rustfmt::skip]
fn in_code() -> Vec<(&'static str, Formula)> {
    vec![
        ("return sin(x + time % 7.3);", |x, t, _| (x + t % 7.3).sin()),
        ("return sin(x + 3.0 * (time % 86400.0));", |x, t, _| (x + 3.0 * (t % 86400.0)).sin()),
        ("return sin(x + clamp(time, 0.0, 1e8));", |x, t, _| (x + t.clamp(0.0, 1e8)).sin()),
        ("return sin(x + mix(0.0, 1e6, saturate(time / 1e6)));", |x, t, _| (x + t.clamp(0.0, 1e6)).sin()),
        ("return sin(x + fract(time / 86400.0 + 0.25) * 86400.0);", |x, t, _| (x + (t + 21_600.0).rem_euclid(86400.0)).sin()),
        ("return sin(x + abs(fract(time / 1e6) * 2.0 - 1.0) * 1e6);", |x, t, _| (x + (t.rem_euclid(1e6) * 2.0 - 1e6).abs()).sin()),
        ("return sin(x + (time * 1e-5 + 1.0) * 1e5);", |x, t, _| (x + t + 1e5).sin()),
        ("return (x + time * speed) % 2.0;", |x, t, v| (x + t * v) % 2.0),
        ("let a = x + time * 0.7; return a - floor(a);", |x, t, _| fract(x + t * 0.7)),
        ("let a = x + time; return a - 2.7 * floor(a / 2.7);", |x, t, _| (x + t).rem_euclid(2.7)),
        ("let a = x + time / speed; return a - round(a);", |x, t, v| x + t / v - (x + t / v).round()),
        ("return sin(x + floor(time * 8.0) / 8.0 * 1.3);", |x, t, _| (x + (t * 8.0).floor() / 8.0 * 1.3).sin()),
        ("return sin(x + f32(i32(time)) * 0.9);", |x, t, _| (x + t.trunc() * 0.9).sin()),
        ("return f32(i32(time) % 7);", |_, t, _| t.trunc() % 7.0),
        ("return floor(time * 24.0) % 7.0;", |_, t, _| (t * 24.0).floor() % 7.0),
        ("return sin(x + abs(time) * 1.3);", |x, t, _| (x + t.abs() * 1.3).sin()),
        ("return sin(x + max(time - 604800.0, 0.0) * speed);", |x, t, v| (x + (t - 604_800.0).max(0.0) * v).sin()),
        ("return smoothstep(0.0, 6.0, time - 604800.0 - x * 0.125);", |x, t, _| { let s = ((t - 604_800.0 - x * 0.125) / 6.0).clamp(0.0, 1.0); s * s * (3.0 - 2.0 * s) }),
        ("return sin(max(time - x * 0.25, 0.0) * 1.1);", |x, t, _| ((t - x * 0.25).max(0.0) * 1.1).sin()),
        ("if x > 0.25 { return sin(time * 1.3); } return cos(select(time * 0.7, -time, x < -1.0));", |x, t, _| if x > 0.25 { (t * 1.3).sin() } else { (if x < -1.0 { -t } else { t * 0.7 }).cos() }),
        ("return sin(mix(x, 1.3, time * 0.5));", |x, t, _| (x + f64::from(1.3 - x as f32) * t * 0.5).sin()),
        ("return sin(x + time * (1.0 + x * 0.0625));", |x, t, _| (x + t * (1.0 + x * 0.0625)).sin()),
        ("return fract(time / (4.0 + x) + 0.3);", |x, t, _| fract(t / (4.0 + x) + 0.3)),
        ("let life = 4.0 + x; return time - floor(time / life) * life;", |x, t, _| t.rem_euclid(4.0 + x)),
        ("return sin((mat2x2f(0.8, 0.6, -0.6, 0.8) * (vec2f(x, 1.0) + time * vec2f(speed, 0.2))).x);", |x, t, v| (0.8 * (x + t * v) - 0.6 * (1.0 + t * 0.2)).sin()),
        ("return (x + time * speed) - time * speed;", |x, _, _| x),
        ("return sin(x - time * sqrt(9.81 / speed) * 0.25);", |x, t, v| (x - t * (9.81 / v).sqrt() * 0.25).sin()),
        ("return sin(x + time * pow(speed, 0.3) * cos(speed) * 0.25);", |x, t, v| (x + t * v.powf(0.3) * v.cos() * 0.25).sin()),
    ]
}

/// Each gives the node `clock`, of which the sine is taken.
#[rustfmt::skip]
fn in_nodes() -> Vec<(Json, Formula)> {
    vec![
        (json!({ "type": "remap", "inputs": { "x": "time", "to_min": 0, "to_max": 1.3 } }), |_, t, _| 1.3 * t),
        (json!({ "type": "remap", "inputs": { "x": "time", "from_max": "speed", "to_min": "place.x", "to_max": 2 } }), |x, t, v| x + (2.0 - x) * t / v),
        (json!({ "type": "lerp", "inputs": { "a": 0.2, "b": "speed", "t": "time" } }), |_, t, v| 0.2 + (v - 0.2) * t),
        (json!({ "type": "inverse_lerp", "inputs": { "x": "time", "from": 100, "to": 103 } }), |_, t, _| (t - 100.0) / 3.0),
        (json!({ "type": "snap", "inputs": { "x": "time", "interval": 0.1 } }), |_, t, _| (t / 0.1).round() * 0.1),
        (json!({ "type": "modulo", "inputs": { "a": "time", "b": "speed" } }), |_, t, v| t.rem_euclid(v)),
        (json!({ "type": "remap", "inputs": { "x": "time", "from_max": 1e8, "to_min": 0, "to_max": 5e7 }, "settings": { "clamp": true } }), |_, t, _| t.clamp(0.0, 1e8) / 2.0),
        (json!({ "type": "oscillator", "inputs": { "frequency": 1e-5, "high": 1e5 }, "settings": { "shape": "triangle" } }), |_, t, _| 1e5 - (t.rem_euclid(1e5) * 2.0 - 1e5).abs()),
        (json!({ "type": "trunc", "inputs": { "x": "time" } }), |_, t, _| t.trunc()),
        (json!({ "type": "max", "inputs": { "a": "time", "b": "place.x" } }), |x, t, _| t.max(x)),
        (json!({ "type": "oscillator", "inputs": { "frequency": "place.x", "phase": "speed" } }), |x, t, v| 0.5 - 0.5 * (fract(fract(t * x) + v) * std::f64::consts::TAU).cos()),
    ]
}

fn with_speed(mut nodes: Json) -> tideforge::graph::Document {
    nodes["speed"] = json!({ "type": "parameter", "inputs": { "value": 0.734_567_891_23 } });
    raised_by(nodes)
}

fn function(body: &str) -> Json {
    let source = format!("fn f(x: f32, time: f32, speed: f32) -> f32 {{ {body} }}");
    json!({ "it": code(&source, json!({ "x": "place.x", "speed": "speed" })) })
}

#[test]
fn time_is_exact_at_any_age_and_any_speed() {
    type Height = Box<dyn Fn(f64, f64, f64) -> f64>;
    let mut graphs: Vec<(Json, Height)> = Vec::new();
    graphs.extend(in_code().into_iter().map(|(body, formula)| (function(body), Box::new(formula) as _)));
    for (clock, formula) in in_nodes() {
        let nodes = json!({ "clock": clock, "it": { "type": "sin", "inputs": { "x": "clock" } } });
        graphs.push((nodes, Box::new(move |x, t, v| formula(x, t, v).sin())));
    }
    let mut questions = Vec::new();
    for (seconds, speed) in AGES_S
        .iter()
        .flat_map(|age| FRAMES_S.map(|frame| age + frame))
        .zip([0.734_567_891_23, 1.3, 9.8].iter().cycle())
    {
        questions.push(Question {
            places: PLACES.map(|x| Vec2::X * x).into(),
            seconds,
            set: vec![("speed", *speed)],
        });
    }
    let cases: Vec<Case> = graphs
        .iter()
        .map(|(nodes, _)| Case { document: with_speed(nodes.clone()), questions: questions.clone() })
        .collect();
    let mut complaints = Vec::new();
    for ((nodes, formula), answers) in graphs.iter().zip(ask_all(&cases)) {
        let at = |question: &Question| PLACES.map(|x| formula(x.into(), question.seconds, question.set[0].1));
        let expected: Vec<f64> = questions.iter().flat_map(at).collect();
        complaints.extend(misses(&nodes.to_string(), &answers, &expected, |_| 1e-3));
    }
    assert_none(complaints);
}

/// Whichever input of a node that reads time is made to vary by place, it goes on moving, and alike on a GPU.
#[test]
fn every_node_keeps_time_at_rates_that_vary_across_the_surface() {
    let places = crate::surface::seas::scattered(6, 64);
    let mut complaints = Vec::new();
    for node in library().iter().filter(|node| node.inputs.iter().any(|port| port.name == "time")) {
        for port in &node.inputs {
            let Fallback::Numbers(default) = port.fallback else { continue };
            // A year of a varying rate steepens a slope ten thousand times, and its rounding with it. A ring's height,
            // scaled to the size of a normal, tells the time as well.
            let (output, scale) =
                if node.name == "rain_ripples" { ("node.height_m", 40.0) } else { ("node", 0.3) };
            let document = raised_by(json!({
                "wobble": { "type": "multiply_add", "inputs": { "x": "place.x", "scale": 0.001, "offset": 0.13 } },
                "varied": { "type": "add", "inputs": { "a": "wobble", "b": default[0] } },
                "node": { "type": node.name, "inputs": { &*port.name: "varied" } },
                "it": { "type": "dot", "inputs": { "a": output, "b": scale } },
            }));
            // Some need a pixel, and a panner's own UVs run away.
            let Ok(graph) = compile(&document, &Options::default()) else { continue };
            let surface = Surface::new(&graph).unwrap();
            let heights = |seconds: f64| {
                places.iter().map(|&xz| surface.particle(xz, seconds).position.y).collect::<Vec<_>>()
            };
            let moving = |age_s: f64| {
                (0..60)
                    .filter(|&frame| {
                        heights(age_s + f64::from(frame) / 60.0)
                            != heights(age_s + f64::from(frame + 1) / 60.0)
                    })
                    .count()
            };
            if heights(YEAR_S).iter().any(|height| height.abs() > 1e3) {
                continue;
            }
            let on_gpu = Probe::new(&GPU, &graph, FrameWork::Shader)
                .unwrap()
                .particles(&places, YEAR_S + 0.3)
                .unwrap();
            let gap = heights(YEAR_S + 0.3)
                .iter()
                .zip(on_gpu)
                .map(|(a, b)| (a - b.position.y).abs())
                .fold(0.0, f32::max);
            if gap > 1e-3 || (moving(0.0) == 60 && moving(YEAR_S) < 60) {
                complaints.push(format!(
                    "{}.{}: {gap} m apart, and moves in {} frames",
                    node.name,
                    port.name,
                    moving(YEAR_S)
                ));
            }
        }
    }
    assert_none(complaints);
}

#[test]
fn a_rate_may_come_from_an_image_or_from_noise() {
    let rates = [
        json!({ "type": "texture", "inputs": { "uv": "cells" } }),
        json!({ "type": "texture", "inputs": { "uv": "cells" }, "settings": { "image": "builtin:water", "filter": "nearest" } }),
        json!({ "type": "fractal_noise", "inputs": { "uv": "cells" } }),
        json!({ "type": "voronoi", "inputs": { "uv": "cells" } }),
    ];
    let questions = vec![Question {
        places: crate::surface::seas::scattered(2, 40),
        seconds: YEAR_S + 0.3,
        set: Vec::new(),
    }];
    let case = |rate: &Json| Case {
        document: raised_by(json!({
            "cells": { "type": "pixelate" },
            "rate": rate,
            "hertz": { "type": "dot", "inputs": { "a": "rate", "b": 0.5 } },
            "it": { "type": "oscillator", "inputs": { "frequency": "hertz" } },
        })),
        questions: questions.clone(),
    };
    let check =
        |(rate, answers): (&Json, Vec<_>)| misses(&rate.to_string(), &answers, &first(&answers), |_| 1e-4);
    assert_none(rates.iter().zip(ask_all(&rates.each_ref().map(case))).flat_map(check).collect());
}

#[test]
fn time_stays_exact_through_subgraphs() {
    let document = crate::support::file(json!({
        "subgraphs": { "cells": { "nodes": {
            "x": { "type": "graph_input" },
            "scaled": { "type": "multiply", "inputs": { "a": "x", "b": 0.7 } },
            "whole": { "type": "floor", "inputs": { "x": "scaled" } },
            "cell": { "type": "graph_output", "inputs": { "value": "whole" } },
            "point": { "type": "graph_output", "inputs": { "value": "scaled" } },
        } } },
        "nodes": {
            "rest": { "type": "position" },
            "place": { "type": "split", "inputs": { "x": "rest.rest" } },
            "time": { "type": "time" },
            "moved": { "type": "add", "inputs": { "a": "place.x", "b": "time" } },
            "cells": { "type": "subgraph", "settings": { "graph": "cells" }, "inputs": { "x": "moved" } },
            "inside": { "type": "subtract", "inputs": { "a": "cells.point", "b": "cells.cell" } },
            "up": { "type": "vec3", "inputs": { "y": "inside" } },
            "out": { "type": "output", "inputs": { "offset": "up" } },
        },
    }));
    let question = |age_s: f64| Question {
        places: PLACES.map(|x| Vec2::X * x).into(),
        seconds: age_s + 0.48,
        set: Vec::new(),
    };
    let expected: Vec<f64> =
        AGES_S.iter().flat_map(|age_s| PLACES.map(|x| fract((f64::from(x) + age_s + 0.48) * 0.7))).collect();
    let answers = ask_all(&[Case { document, questions: AGES_S.map(question).into() }]);
    assert_none(misses("cells", &answers[0], &expected, |_| 1e-4));
}

#[test]
fn a_frame_starts_at_its_own_instant() {
    let document = with_speed(function(
        "return floor(time * 10.0) % 100.0 + 100.0 * step(2.3, time) + 1000.0 * floor(time % 7.0);",
    ));
    let tenths = (0..120).chain(6_048_000..6_048_020);
    let question =
        |tenth: i32| Question { places: vec![Vec2::ZERO], seconds: f64::from(tenth) / 10.0, set: Vec::new() };
    let expected: Vec<f64> =
        tenths.clone().map(|n| (n % 100 + 100 * i32::from(n >= 23) + 1000 * (n / 10 % 7)).into()).collect();
    let answers = ask_all(&[Case { document, questions: tenths.map(question).collect() }]);
    assert_none(misses("frames", &answers[0], &expected, |_| 0.0));
}

#[test]
fn a_colour_keeps_time_at_a_rate_of_its_own_in_each_cell() {
    let body = "let rate = 10.0 * floor(4.0 * uv.x + 1.0);
        return vec3f(floor(time * rate) % 100.0, fract(time * rate / 64.0), sin(time * rate));";
    let code = format!("fn main(uv: vec2f, time: f32) -> vec3f {{ {body} }}");
    let nodes = json!({
        "uv": { "type": "uv" },
        "time": { "type": "time" },
        "cells": { "type": "code", "inputs": { "uv": "uv", "time": "time" }, "settings": { "code": code } },
        "out": { "type": "output", "inputs": { "color": "cells" } },
    });
    let document = document(json!({ "name": "flat" }), nodes);
    let mut preview = drawn(&document, [4, 1]);
    for tenths in [3_i64, 7, 23, 4_000_007, 315_576_007] {
        let seconds = tenths as f64 / 10.0;
        preview.draw(&Frame { seconds, ..Frame::new(&document, [4, 1]) }).unwrap();
        for (cell, pixel) in (1..).zip(preview.read_flat().unwrap().pixels()) {
            let turns = tenths * cell;
            let expected = [(turns % 100) as f64, (turns % 64) as f64 / 64.0, (turns as f64).sin()];
            // A count at a rate that varies is an `f32`.
            let first = usize::from(turns > 1 << 24);
            assert_close(&pixel.0.map(f64::from)[first..3], &expected[first..], 1e-3);
        }
    }
}

#[test]
fn a_swinging_rate_gets_more_digits_only_where_queries_must_agree() {
    let has_wide_sine = |port: &str| {
        wgsl(&graph(json!({
            "time": { "type": "time" },
            "rate": { "type": "sin", "inputs": { "x": "time" } },
            "phase": { "type": "multiply", "inputs": { "a": "time", "b": "rate" } },
            "wave": { "type": "sin", "inputs": { "x": "phase" } },
            "out": { "type": "output", "inputs": { port: "wave" } },
        })))
        .contains("wide_sin")
    };
    assert_eq!(["offset", "color"].map(has_wide_sine), [true, false]);
}

#[test]
fn velocity_is_the_motion_seen_through_every_wrap() {
    for (body, formula) in in_code() {
        let surface = Surface::new(&compiled(&with_speed(function(body)))).unwrap();
        for (x, seconds) in PLACES.into_iter().zip([0.31, 7.77, WEEK_S + 2.43, -YEAR_S + 0.19]) {
            let [before, after] =
                [-1e-3, 1e-3].map(|step_s| formula(x.into(), seconds + step_s, 0.734_567_891_23));
            let found = f64::from(surface.particle(Vec2::X * x, seconds).velocity.y);
            assert!((found - (after - before) / 2e-3).abs() < 2e-3, "{body} at {x}, {seconds} s: {found}");
        }
    }
}

#[test]
fn sample_agrees_with_the_gpu_before_zero_and_past_a_shaders_clock() {
    for seconds in ["-0.25", "-31557600.3", "4300000000.5"] {
        let height = |more: &[&str]| {
            let time = format!("--time={seconds}");
            let ran =
                tideforge(Path::new("."), &[&["sample", "gerstner_floaters", &time], more].concat(), "3 4");
            serde_json::from_str::<Json>(&ran.stdout).expect(&ran.stderr)["position"][1].as_f64().unwrap()
        };
        assert!((height(&[]) - height(&["--gpu"])).abs() < 1e-3, "at {seconds} s");
    }
}
