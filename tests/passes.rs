//! Grids, memory and the screen pass, against formulas, on the CPU and in the preview.

use std::f64::consts::TAU;

use glam::{Vec2, Vec3};
use serde_json::{Value as Json, json};
use tideforge::Surface;
use tideforge::codegen::FrameWork;
use tideforge::compile::Compiled;
use tideforge::graph::Document;
use tideforge::plan::{Draws, Runs};
use tideforge::render::{Frame, Preview};
use tideforge::surface::{Evaluator, StandInHost};

use crate::arithmetic::evaluators::{Case, Question, ask_all, assert_none, misses};
use crate::preview::{GPU, show};
use crate::support::{assert_close, compiled, errors, file, graph};

fn formula(result: &str, inputs: Json) -> Json {
    let code = format!("fn formula(xz: vec2f, t: f32) -> f32 {{ return {result}; }}");
    json!({ "type": "code", "inputs": inputs, "settings": { "code": code } })
}

/// `kept` is a node whose `value` is a formula of `xz` and `t`. Its output is the colour, in the `flat` scene.
fn keeping(result: &str, mut kept: Json) -> Json {
    kept["inputs"]["value"] = "value".into();
    json!({
        "place": { "type": "position" },
        "time": { "type": "time" },
        "value": formula(result, json!({ "xz": "place.rest_xz", "t": "time" })),
        "kept": kept,
        "out": { "type": "output", "inputs": { "color": "kept" } },
    })
}

fn flat(nodes: Json) -> Document {
    file(json!({ "size_m": 8, "scene": { "name": "flat" }, "nodes": nodes }))
}

/// Red at the middles of a row of 8 pixels across the square, from each processor.
struct Both {
    document: Document,
    graph: Compiled,
    cpu: Evaluator,
    preview: Preview,
}

impl Both {
    fn new(nodes: Json) -> Self {
        let (document, mut preview) = (flat(nodes), Preview::new(&GPU));
        show(&mut preview, &document);
        let graph = compiled(&document);
        Self { cpu: Evaluator::new(&graph, &[graph.color], &[]), document, graph, preview }
    }

    #[track_caller]
    fn assert_row(&mut self, seconds: f64, tolerance: f64, expected: impl Fn(f64) -> f64) {
        let expected: Vec<f64> = (0..8).map(|pixel| expected(f64::from(pixel) - 3.5)).collect();
        let on_cpu = self.cpu.grid(8, 1, &self.graph.parameters, seconds, &StandInHost::new(8.0));
        assert_close(&on_cpu[0].iter().map(|rgba| rgba[0].into()).collect::<Vec<_>>(), &expected, tolerance);
        self.preview.draw(&Frame { seconds, ..Frame::new(&self.document, [8, 8]) }).unwrap();
        let picture = self.preview.read_flat().unwrap();
        assert_close(
            &(0..8).map(|x| picture.get_pixel(x, 4)[0].into()).collect::<Vec<_>>(),
            &expected,
            tolerance,
        );
    }
}

#[test]
fn a_baked_wave_moves_the_water_alike_everywhere_and_has_its_velocity() {
    let tile = json!({ "type": "bake", "inputs": { "size_m": 16 }, "settings": { "cells": 64 } });
    let mut nodes = keeping("0.5 * sin(0.785398163 * xz.x - 2.0 * t)", tile);
    nodes["lift"] = json!({ "type": "vec3", "inputs": { "x": 0, "y": "kept", "z": 0 } });
    nodes["out"] = json!({ "type": "output", "inputs": { "offset": "lift" } });
    let document = graph(nodes);
    let places: Vec<Vec2> = (-9..9).map(|step| Vec2::new(2.37 * step as f32, 5.0 - step as f32)).collect();
    let phase = |xz: &Vec2, seconds: f64| TAU / 8.0 * f64::from(xz.x) - 2.0 * seconds;
    let times = [0.4, 604_800.3, 2.0];

    // The spline leaves the wave, and faint copies of it that are shorter by whole turns for each cell.
    let series = |xz: &Vec2, seconds: f64, term: fn(f64, f64) -> f64| {
        let copy = |turns: f64| {
            let (per_cell, cells) = (TAU * (1.0 / 32.0 + turns), 4.0 * f64::from(xz.x) - 0.5);
            let gain = ((0.5 * per_cell).sin() / (0.5 * per_cell)).powi(3);
            0.5 * gain * term(phase(xz, seconds) + TAU * turns * cells, 4.0 * per_cell)
        };
        (-200..=200).map(f64::from).map(copy).sum::<f64>()
    };
    let surface = Surface::new(&compiled(&document)).unwrap();
    for (xz, seconds) in places.iter().flat_map(|xz| times.map(|seconds| (xz, seconds))) {
        let point = surface.at(*xz, seconds);
        let expected = [
            series(xz, seconds, |phase, _| -2.0 * phase.cos()),
            series(xz, seconds, |phase, k| k * phase.cos()),
        ];
        assert_close(&[point.velocity.y, -point.normal.x / point.normal.y].map(f64::from), &expected, 1e-4);
    }
    let expected = times
        .iter()
        .flat_map(|&seconds| places.iter().map(move |xz| series(xz, seconds, |phase, _| phase.sin())));
    let questions = times.map(|seconds| Question { places: places.clone(), seconds, set: Vec::new() }).into();
    let answers = &ask_all(&[Case { document, questions }])[0];
    assert_none(misses("a baked wave", answers, &expected.collect::<Vec<_>>(), |_| 1e-4));
}

#[test]
fn a_bake_is_filled_again_when_a_parameter_changes() {
    let mut surface = Surface::new(&compiled(&graph(json!({
        "height_m": { "type": "parameter", "inputs": { "value": 1 } },
        "kept": { "type": "bake", "inputs": { "value": "height_m" }, "settings": { "cells": 4 } },
        "out": { "type": "output", "inputs": { "offset": "kept" } },
    }))))
    .unwrap();
    assert_eq!(surface.height(Vec2::ZERO, 3.0), 1.0);
    surface.set("height_m", &[2.5]).unwrap();
    assert_eq!(surface.height(Vec2::ZERO, 3.0), 2.5);
}

#[test]
fn each_area_holds_a_ramp_where_it_should() {
    for area in ["uv", "window"] {
        let kept =
            json!({ "type": "bake", "inputs": { "size_m": 32 }, "settings": { "area": area, "cells": 32 } });
        Both::new(keeping("0.5 + 0.1 * xz.x", kept)).assert_row(0.0, 1e-4, |x| 0.5 + 0.1 * x);
    }
    let tile = json!({ "type": "bake", "inputs": { "size_m": 4 }, "settings": { "cells": 32 } });
    Both::new(keeping("0.2 * xz.x", tile)).assert_row(0.0, 1e-4, |x| 0.2 * x.rem_euclid(4.0));
}

#[test]
fn memory_fades_at_its_rate_however_time_is_played() {
    let linger =
        json!({ "type": "linger", "inputs": { "life_s": 0.8 }, "settings": { "area": "uv", "cells": 16 } });
    let mut both = Both::new(keeping("select(0.0, 0.5 + 0.1 * xz.x, t < 1.001)", linger));
    // In small steps, in a jump, paused, and scrubbed back.
    for seconds in [0.5, 1.0, 1.1, 1.15, 3.0, 3.0, 1.5] {
        both.assert_row(seconds, 1e-4, |x| (0.5 + 0.1 * x) * (-(seconds - 1.0).max(0.0) / 0.8).exp());
    }
}

#[test]
fn a_window_remembers_what_stays_inside_it_and_nothing_else() {
    let linger =
        json!({ "type": "linger", "inputs": { "life_s": 1e6, "size_m": 32 }, "settings": { "cells": 32 } });
    let graph = compiled(&flat(keeping("select(0.0, 2.0 + 0.1 * xz.x, t < 1.0)", linger)));
    let evaluator = Evaluator::new(&graph, &[graph.color], &[]);
    let at = |seconds: f64, camera_x: f32, x: f32| {
        let mut stand_in = StandInHost::new(8.0);
        stand_in.host.camera_position = Vec3::new(camera_x, 5.0, 0.0);
        f64::from(
            evaluator.at(&[Vec2::new(x / 8.0 + 0.5, 0.5)], &graph.parameters, seconds, &stand_in)[0][0][0],
        )
    };
    assert_close(&[at(1.5, 0.0, 9.0), at(1.5, 0.0, -9.0), at(1.5, 0.0, 20.0)], &[2.9, 1.1, 0.0], 1e-4);
    // 23 m has the texel that -9 m had.
    assert_close(&[at(1.6, 14.0, 9.0), at(1.6, 14.0, 23.0), at(1.7, 0.0, -9.0)], &[2.9, 0.0, 0.0], 1e-4);
}

#[test]
fn a_grid_in_a_subgraph_is_fed_as_one_outside_is() {
    let checks = json!({ "type": "checker" });
    let bake = |value: &str| json!({ "type": "bake", "inputs": { "value": value }, "settings": { "area": "uv", "cells": 16 } });
    let out = json!({ "type": "output", "inputs": { "color": "kept" } });
    let inner = json!({ "x": { "type": "graph_input" }, "kept": bake("x"), "y": { "type": "graph_output", "inputs": { "value": "kept" } } });
    let user = json!({ "type": "subgraph", "inputs": { "x": "checks" }, "settings": { "graph": "keeper" } });
    let [outside, inside] = [
        json!({ "nodes": { "checks": checks, "kept": bake("checks"), "out": out } }),
        json!({ "nodes": { "checks": checks, "kept": user, "out": out }, "subgraphs": { "keeper": { "nodes": inner } } }),
    ]
    .map(|keys| {
        crate::support::wgsl(&file(keys.clone()));
        let graph = compiled(&file(keys));
        Evaluator::new(&graph, &[graph.color], &[]).grid(9, 9, &graph.parameters, 0.0, &StandInHost::new(graph.size_m))
    });
    assert!(outside == inside && outside[0].iter().any(|rgba| (rgba[0] - outside[0][0][0]).abs() > 0.1));
}

#[test]
fn a_screen_pass_reads_the_water_and_covers_it() {
    let mut nodes = keeping("0.5 + 0.1 * xz.x", json!({ "type": "reroute" }));
    nodes["kept"] = json!({ "type": "reroute", "inputs": { "x": "value" } });
    nodes["picture"] = json!({ "type": "scene_color" });
    nodes["squared"] = json!({ "type": "multiply", "inputs": { "a": "picture", "b": "picture" } });
    nodes["cover"] = json!({ "type": "screen_output", "inputs": { "color": "squared", "alpha": 0.25 } });
    let Both { document, graph, mut preview, .. } = Both::new(nodes);
    preview.draw(&Frame::new(&document, [8, 8])).unwrap();
    let (picture, water) = (preview.read_flat().unwrap(), |x: u32| 0.15 + 0.1 * f64::from(x));
    let expected: Vec<f64> = (0..8).map(|x| 0.75 * water(x) + 0.25 * water(x).powi(2)).collect();
    assert_close(&(0..8).map(|x| picture.get_pixel(x, 4)[0].into()).collect::<Vec<_>>(), &expected, 1e-3);

    // The stand-in's picture is sand of 0.55 red, in checks.
    let on_cpu = Evaluator::new(&graph, &[graph.screen.unwrap()], &[]).grid(
        8,
        8,
        &graph.parameters,
        0.0,
        &StandInHost::new(8.0),
    );
    assert_close(&[on_cpu[0][1][0].into(), on_cpu[0][1][3].into()], &[0.55 * 0.55, 0.25], 1e-6);
}

#[test]
fn the_plan_runs_each_pass_as_seldom_as_it_can() {
    let graph =
        compiled(&Document::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hosts/passes.json")).unwrap());
    let plan = graph.shader(FrameWork::Host).plan;
    let target =
        |draws: &Draws| if let Draws::Grid { grid } = draws { grid.clone() } else { format!("{draws:?}") };
    assert_eq!(
        plan.passes.iter().map(|pass| (target(&pass.draws), pass.runs)).collect::<Vec<_>>(),
        [
            ("humps_grid", Runs::OnChange),
            ("trail_window_grid", Runs::EachStep),
            ("trail_grid", Runs::EachStep),
            ("patches_grid", Runs::EachFrame),
            ("Surface", Runs::EachFrame),
            ("Screen", Runs::EachFrame),
        ]
        .map(|(target, runs)| (target.to_owned(), runs))
    );
    assert_eq!(plan.passes[2].reads, ["host", "frame", "trail_window_grid", "trail_grid"]);
    assert_eq!(serde_json::from_str::<tideforge::plan::Plan>(&json!(plan).to_string()).unwrap(), plan);
}

#[test]
fn what_a_pass_lacks_is_refused_by_name() {
    let refusal = |source: &str, kept: &str, port: &str| {
        errors(&graph(json!({
            "source": { "type": source },
            "kept": { "type": kept, "inputs": { "value": "source" } },
            "out": { "type": "output", "inputs": { port: "kept" } },
        })))
    };
    let [of_scene] = &refusal("depth_fade", "bake", "color")[..] else { panic!() };
    assert!(of_scene.contains("`kept`") && of_scene.contains("which a grid lacks"), "{of_scene}");
    let [of_memory] = &refusal("time", "linger", "offset")[..] else { panic!() };
    assert!(of_memory.contains("`kept`") && of_memory.contains("earlier steps"), "{of_memory}");
}
