//! A pixel's colour, in `f64` from world positions and as a GPU works it out from local ones.

use std::f64::consts::TAU;

use glam::{DMat4, DVec2, DVec3, DVec4, dvec2, dvec3};
use serde_json::json;
use tideforge::compile::{Compiled, Geometry, Options, Parameters, compile};
use tideforge::graph::Document;
use tideforge::ir::{Builder, Environment, Fetch, Flattener, Input, Scalar, SceneRead, StepOp, Tape, narrow};
use tideforge::presets;

use super::FAR;
use crate::every_node::{placeable, random_graph, showing};
use crate::pixel::{AMBIENT, BED, CAMERA, SUN, SUN_COLOR, camera_axes};
use crate::support::{graph, seeds, unrounded_tape, variations};
use crate::surface::seas::{WEEK_S, scattered};

/// A camera, a bed and a mesh round `middle`, seen from the parameters' origin.
struct Place {
    parameters: Parameters,
    middle: DVec2,
    from_middle: DVec2,
    seconds: f64,
}

impl Place {
    fn local(&self, from_middle: DVec3) -> DVec3 {
        let middle = self.middle - self.parameters.origin();
        from_middle + dvec3(middle.x, 0.0, middle.y)
    }
}

impl Environment for Place {
    fn input(&self, input: Input) -> [f64; 4] {
        let [x, y, z] = camera_axes().map(|axis| axis.extend(0.0));
        let view_from_world = DMat4::from_cols(x, y, z, self.local(CAMERA).extend(1.0)).inverse();
        let clip_from_view = glam::dcamera::rh::proj::directx::perspective(1.0, 1.5, 0.1, 500.0);
        let vector = match input {
            Input::WorldFromModel(column) => {
                return DMat4::from_translation(self.local(DVec3::X)).col(column.into()).into();
            }
            Input::ViewFromWorld(column) => return view_from_world.col(column.into()).into(),
            Input::ClipFromWorld(column) => {
                return (clip_from_view * view_from_world).col(column.into()).into();
            }
            Input::Time => DVec3::splat(self.seconds),
            Input::RestPosition => self.local(dvec3(self.from_middle.x, 0.0, self.from_middle.y)),
            Input::Position => self.local(dvec3(self.from_middle.x + 0.25, 0.125, self.from_middle.y)),
            Input::CameraPosition => self.local(CAMERA),
            Input::RestNormal => dvec3(0.6, 0.64, 0.48),
            Input::PositionPerU => dvec3(0.8, 0.0, -1.0),
            Input::PositionPerV => dvec3(-0.64, 0.984, -0.512),
            Input::SunDirection => SUN,
            Input::SunColor => SUN_COLOR,
            Input::AmbientColor => AMBIENT,
            Input::ViewportSize => DVec3::splat(512.0),
            Input::ScreenPosition => DVec3::splat(200.5),
            Input::FrontFacing => DVec3::ONE,
            Input::Orthographic => DVec3::ZERO,
            _ => DVec3::splat(0.015625),
        };
        vector.extend(0.0).into()
    }

    fn uniform(&self, index: u32) -> [f64; 4] {
        self.parameters.uniform(index)
    }

    /// Every picture is a smooth pattern that repeats.
    fn fetch(&self, fetch: Fetch, at: &[f64]) -> [f64; 4] {
        let pattern =
            |u: f64, v: f64| [1.0, 2.0, 3.0, 4.0].map(|n| 0.5 + 0.2 * (TAU * (n * u + v) + n).sin());
        match fetch {
            Fetch::Size(_) => [64.0, 64.0, 0.0, 0.0],
            Fetch::Scene(SceneRead::Position) => self.local(BED).extend(0.0).into(),
            Fetch::Scene(SceneRead::Shadow) => {
                let from_middle = DVec3::from_slice(at) - self.local(DVec3::ZERO);
                pattern(from_middle.x, from_middle.z)
            }
            Fetch::Texel(_) | Fetch::Grid(_) => pattern(at[0] / 64.0, at[1] / 64.0),
            _ => pattern(at[0], at[1]),
        }
    }
}

fn color_tape(compiled: &Compiled) -> Tape {
    let builder = Builder::default();
    Tape::new(&builder, &Flattener::new(&compiled.program, &builder).scalars(compiled.color))
}

/// For each step, whether a host does it.
fn is_frame_work(tape: &Tape) -> Vec<bool> {
    let mut is_hosted: Vec<bool> = Vec::new();
    for step in &tape.steps {
        is_hosted.push(match step.op {
            StepOp::Input(input, _) => input == Input::Time,
            StepOp::Fetch(..) => false,
            _ => step.operands.iter().all(|&operand| is_hosted[operand as usize]),
        });
    }
    is_hosted
}

/// With frame work in `f64`, and all the rest in `f32`.
fn as_on_gpu(tape: &Tape, place: &Place) -> Vec<f64> {
    let (mut fine, mut rounded) = (Vec::new(), Vec::new());
    for (step, is_hosted) in tape.steps.iter().zip(is_frame_work(tape)) {
        let value = step.evaluate(place, &tape.tables, if is_hosted { &fine } else { &rounded });
        fine.push(value);
        rounded.push(if step.scalar == Scalar::Float { narrow(value) } else { value });
    }
    tape.outputs.iter().map(|&slot| rounded[slot as usize]).collect()
}

/// The median over some pixels of the largest error in a channel, where the origin is near `middle`.
fn error(compiled: &Compiled, middle: DVec2, is_rounded: bool) -> f64 {
    let movable = compiled.movable();
    let local = if is_rounded { color_tape(&movable) } else { unrounded_tape(&movable, movable.color) };
    let world = unrounded_tape(compiled, compiled.color);
    let error_at = |xz: glam::Vec2| {
        let (parameters, from_middle) = (compiled.parameters.clone(), (xz * 16.0).round().as_dvec2() / 128.0);
        let mut place = Place { parameters, middle, from_middle, seconds: WEEK_S + 0.37 };
        let expected = DVec4::from_slice(&world.evaluate(&place));
        place.parameters.set_origin(middle + dvec2(3.5, -2.25));
        let found = if is_rounded { as_on_gpu(&local, &place) } else { local.evaluate(&place) };
        ((DVec4::from_slice(&found) - expected).abs() / expected.abs().max(DVec4::ONE)).max_element()
    };
    let mut errors: Vec<f64> = scattered(3, 7).into_iter().map(error_at).collect();
    errors.sort_by(f64::total_cmp);
    errors[errors.len() / 2]
}

fn both_geometries(document: &Document) -> [Compiled; 2] {
    [(Geometry::Plane, false), (Geometry::Mesh, true)]
        .map(|(geometry, live)| compile(document, &Options { geometry, live, subgraph: None }).unwrap())
}

fn every_node() -> Vec<(String, Document)> {
    let ways = |node| variations(node).into_iter().map(move |settings| (node, settings));
    let named = |(node, settings): (&tideforge::nodes::NodeType, serde_json::Value)| {
        (format!("{} {settings}", node.name), showing(node, settings))
    };
    placeable().into_iter().flat_map(ways).map(named).collect()
}

fn assert_within(graphs: Vec<(String, Document)>, most: f64, error: impl Fn(&Compiled) -> f64) {
    let errors = |(name, document): (String, Document)| {
        both_geometries(&document).map(|compiled| (name.clone(), compiled.geometry, error(&compiled)))
    };
    let wrong: Vec<_> =
        graphs.into_iter().flat_map(errors).filter(|(.., error)| error.is_nan() || *error > most).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_origin_changes_no_value_of_any_node_or_random_graph() {
    let mut graphs = every_node();
    graphs.extend(seeds(30).map(|seed| (format!("seed {seed}"), random_graph(seed, true, |_| true))));
    assert_within(graphs, 1e-5, |compiled| error(compiled, dvec2(40.0, -24.0), false));
}

#[test]
fn every_node_and_preset_is_fine_200_km_out() {
    let mut graphs = every_node();
    graphs.extend(presets::names().map(|name| (name.to_owned(), presets::load(name).unwrap())));
    // These multiply a position by something that varies, or draw rings round a centre that is left far behind.
    graphs.retain(|(name, _)| !["sine_hash {}", "code {}", "moon_reflection"].contains(&name.as_str()));
    assert_within(graphs, 3e-4, |compiled| error(compiled, FAR, true));
}

#[test]
fn a_graph_s_own_arithmetic_is_fine_200_km_out() {
    let bodies = [
        "sin(dot(p.xz, vec2f(3.1, -1.7)) + time * 1.3)",
        "cos(length(p.xz - vec2f(160003.0, -119998.0)) * 9.0)",
        "sin(length(p - eye) * 5.0)",
        "sin(abs(p.x) * 7.0) + cos(max(p.z, -120001.0) * 5.0)",
        "fract(p.x * 0.75 + sin(p.z * 2.0) * 0.3)",
        "p.x % 0.375 + (p.z - round(p.z)) + (p.x - trunc(p.x)) + (ceil(p.z) - p.z)",
        "smoothstep(159995.0, 160005.0, p.x)",
        "sin(mix(p.x, p.x + 0.4, sin(p.z)) * 6.0)",
        "sin(select(p.x + 0.3, p.x, sin(p.z * 3.0) > 0.0) * 6.0)",
        "sin(floor(p.x * 4.0) * 0.37)",
        "sin(dot(p, normalize(p - eye)) - dot(eye, normalize(p - eye)))",
        "sin((mat2x2f(1.6, 1.2, -1.2, 1.6) * p.xz).y * 3.0)",
    ];
    let showing = |body: &str| {
        let code = format!("fn f(p: vec3f, eye: vec3f, time: f32) -> f32 {{ return {body}; }}");
        let nodes = json!({
            "place": { "type": "position" },
            "camera": { "type": "camera" },
            "clock": { "type": "time" },
            "f": {
                "type": "code", "settings": { "code": code },
                "inputs": { "p": "place.rest", "eye": "camera.position", "time": "clock" },
            },
            "out": { "type": "output", "inputs": { "color": "f" } },
        });
        (body.to_owned(), graph(nodes))
    };
    assert_within(bodies.map(showing).into(), 3e-5, |compiled| error(compiled, FAR, true));
}

#[test]
fn a_pixel_of_a_preset_pays_next_to_nothing_for_the_origin() {
    let steps = |compiled: &Compiled| {
        is_frame_work(&color_tape(compiled)).into_iter().filter(|is_hosted| !is_hosted).count()
    };
    for name in presets::names() {
        let fixed = crate::support::compiled(&presets::load(name).unwrap());
        let [before, after] = [steps(&fixed), steps(&fixed.movable())];
        println!("{name}: {before} steps become {after}");
        assert!(after <= before + before / 100 + 2, "{name}: {before} steps become {after}");
    }
}
