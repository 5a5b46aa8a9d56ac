//! `output.current`: in queries, and in the patterns that ride it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value as Json, json};
use tideforge::Surface;
use tideforge::compile::{Geometry, Options, compile};
use tideforge::cpu::{Evaluator, StandInHost};
use tideforge::graph::Input;

use super::meshes::{Sheets, fall};
use super::seas::{Sea, scattered};
use crate::support::{compiled, errors, file, graph, wgsl};

fn code(code: &str, inputs: Json) -> Json {
    json!({ "type": "code", "inputs": inputs, "settings": { "code": code } })
}

#[test]
fn queries_add_it_to_the_waves_velocity() {
    let sea = Sea::random(3, 1, 0.6, 2.0);
    let mut document = sea.document();
    let output = document.graph.nodes.get_mut("out").unwrap();
    output.inputs.insert("current".into(), Input::Numbers([1.5, -0.5].into()));
    let (surface, current) = (Surface::new(&compiled(&document)).unwrap(), Vec3::new(1.5, 0.0, -0.5));
    for xz in scattered(1, 20) {
        let (point, expected) = (surface.at(xz, 2.0), sea.at(xz, 2.0));
        assert!(point.position.distance(expected.position.as_vec3()) < 1e-4);
        assert!(point.velocity.distance(expected.velocity.as_vec3() + current) < 1e-3);
        assert_eq!(surface.current(xz, 2.0), current);
    }
}

#[test]
fn it_may_change_with_place_and_time_and_be_read_on_the_way_to_offset() {
    let document = graph(json!({
        "here": { "type": "position" },
        "eddy": code("fn eddy(p: vec2f, time: f32) -> vec2f { return vec2f(-p.y, p.x) * 0.1 * time; }", json!({ "p": "here.rest_xz" })),
        "read": { "type": "current" },
        "rise": { "type": "vec3", "inputs": { "y": "read.speed_m_s" } },
        "out": { "type": "output", "inputs": { "current": "eddy", "offset": "rise", "color": "read.velocity" } },
    }));
    let point = Surface::new(&compiled(&document)).unwrap().at(Vec2::new(3.0, 4.0), 2.0);
    assert!(
        (point.position.y - 1.0).abs() < 1e-5 && point.velocity.distance(Vec3::new(-0.8, 0.5, 0.6)) < 1e-5
    );
    wgsl(&document);
}

#[test]
fn it_keeps_its_x_and_z_on_a_slope_and_stays_finite_down_a_fall() {
    let nodes = json!({ "out": { "type": "output", "inputs": { "current": [0.5, 2] } } });
    let slope = Sheets::default().with(&[[-3.0, 7.0], [3.0, 4.0]]).surface(nodes.clone());
    assert!(slope.at(Vec2::ONE, 0.0).velocity.distance(Vec3::new(0.5, -1.0, 2.0)) < 1e-5);

    let point = fall(0.01).surface(nodes).at(Vec2::new(0.0, 0.005), 0.0);
    assert!((point.position.y - 1.5).abs() < 1e-3 && point.velocity.dot(point.normal).abs() < 1e-4);
    assert!(point.velocity.distance(Vec3::new(0.5, -16.0, 0.0)) < 0.1, "{point:?}");

    // A slope that `offset` makes counts too, but not a wave on it.
    let ramp = graph(json!({
        "here": { "type": "position" },
        "ramp": code("fn ramp(p: vec3f) -> vec3f { return vec3f(0.0, -0.25 * p.z, 0.0); }", json!({ "p": "here" })),
        "wave": { "type": "gerstner" },
        "both": { "type": "add", "inputs": { "a": "ramp", "b": "wave" } },
        "out": { "type": "output", "inputs": { "offset": "both", "current": [0.5, 2] } },
    }));
    let current = Surface::new(&compiled(&ramp)).unwrap().current(Vec2::ONE, 1.0);
    assert!(current.distance(Vec3::new(0.5, -0.5, 2.0)) < 1e-5, "{current}");
}

/// The height is one coordinate of a flow map's first copy.
fn flow_map(inputs: Json, axis: &str, current: Option<[f64; 2]>) -> Json {
    let mut nodes = json!({
        "uv": { "type": "uv" },
        "flow": { "type": "flow_map", "inputs": inputs },
        "parts": { "type": "split", "inputs": { "x": "flow.a" } },
        "shown": { "type": "vec3", "inputs": { "y": format!("parts.{axis}") } },
        "out": { "type": "output", "inputs": { "offset": "shown" } },
    });
    current.into_iter().for_each(|current| nodes["out"]["inputs"]["current"] = json!(current));
    nodes
}

/// How fast the pattern moves past a place, in units of its position.
fn drift(surface: impl Fn(&str) -> Surface, xz: Vec2) -> Vec2 {
    let rate = |surface: Surface| (surface.height(xz, 0.25) - surface.height(xz, 0.75)) * 2.0;
    Vec2::new(rate(surface("x")), rate(surface("y")))
}

#[test]
fn a_flow_map_with_no_velocity_follows_it_in_the_units_of_its_position() {
    for (inputs, current, expected) in [
        (json!({}), None, [0.0, 1.0]),
        (json!({}), Some([2.0, -1.0]), [2.0, -1.0]),
        (json!({ "position": "uv" }), Some([2.0, -1.0]), [0.1, -0.05]),
        (json!({ "velocity": [3, 4] }), Some([2.0, -1.0]), [3.0, 4.0]),
    ] {
        let surface =
            |axis: &str| Surface::new(&compiled(&graph(flow_map(inputs.clone(), axis, current)))).unwrap();
        assert!(drift(surface, Vec2::ONE).distance(expected.into()) < 1e-4, "{inputs} {current:?}");
    }
}

#[test]
fn down_a_fall_a_flow_map_neither_stops_nor_tears() {
    let surface =
        |axis: &str| fall(0.01).surface(flow_map(json!({ "position": "uv" }), axis, Some([0.0, 2.0])));
    let [above, falling] = [-2.0, 0.005].map(|z| drift(surface, Vec2::new(0.3, z)));
    assert!(above.distance(Vec2::new(0.0, 2.0 * 1.0_f32.hypot(0.2 / 3.0))) < 1e-3, "{above}");
    assert!(falling.distance(Vec2::new(0.0, 3.0)) < 1e-3, "{falling}");
}

#[test]
fn foam_and_ripples_ride_it_unless_they_have_a_position() {
    let bending = code("fn bend(uv: vec2f) -> vec2f { return vec2f(2.0 + 0.1 * uv.y, -1.0); }", json!({}));
    let even = json!({ "type": "constant", "inputs": { "value": [2.05, -1] } });
    for (shown, flow) in [
        ("foam.coverage", &even),
        ("foam.coverage", &bending),
        ("ripples", &bending),
        ("fixed.coverage", &bending),
    ] {
        let document = graph(json!({
            "flow": flow,
            "here": { "type": "position" },
            "foam": { "type": "foam" },
            "fixed": { "type": "foam", "inputs": { "position": "here.rest_xz" } },
            "ripples": { "type": "ripples", "inputs": { "speed": 0 } },
            "out": { "type": "output", "inputs": { "current": "flow", "color": shown } },
        }));
        let compiled = compiled(&document);
        let evaluator = Evaluator::new(&compiled, &[compiled.color], &compiled.load_textures().unwrap());
        let seen = |shift_m: Vec2, seconds: f64| {
            let uvs: Vec<Vec2> =
                scattered(2, 300).iter().map(|xz| (xz * 0.05 + shift_m) / 20.0 + 0.5).collect();
            evaluator.at(&uvs, &compiled.parameters, seconds, &StandInHost::new(20.0)).remove(0)
        };
        let change = |shift_m: Vec2| {
            let pairs = seen(Vec2::ZERO, 1000.0).into_iter().zip(seen(shift_m, 1000.05));
            pairs.map(|(before, after)| (before[0] - after[0]).abs()).sum::<f32>()
        };
        let [staying, riding] = [Vec2::ZERO, Vec2::new(2.05, -1.0) * 0.05].map(change);
        let [less, more] = if shown == "fixed.coverage" { [staying, riding] } else { [riding, staying] };
        assert!(less < 0.3 * more, "{shown}: {staying} staying and {riding} riding");
        for geometry in [Geometry::Plane, Geometry::Mesh] {
            let compiled = compile(&document, &Options { geometry, ..Options::default() }).unwrap();
            crate::support::both_nagas(shown, &compiled.shader(tideforge::codegen::FrameWork::Shader).wgsl);
        }
    }
}

#[test]
fn a_cycle_through_it_and_what_queries_lack_are_refused() {
    let fed_by = |node: Json, wire: &str| {
        errors(&graph(json!({
            "first": node,
            "twice": { "type": "multiply", "inputs": { "a": wire, "b": [2, 2] } },
            "out": { "type": "output", "inputs": { "current": "twice" } },
        })))
    };
    for (kind, wire, cause) in [
        ("current", "first", "it follows the current, so feeding `current` makes it part of a cycle"),
        ("flow_map", "first.a", "it follows the current, so feeding `current` makes it part of a cycle"),
        ("depth_fade", "first", "it is fragment-only, so it cannot feed `current`"),
    ] {
        let errors = fed_by(json!({ "type": kind }), wire);
        assert!(
            errors.len() == 1 && errors[0].contains("`first`") && errors[0].contains(cause),
            "{errors:?}"
        );
    }
}

#[test]
fn one_subgraph_may_both_give_it_and_read_it() {
    let inside = json!({ "nodes": {
        "flow": { "type": "graph_output", "inputs": { "value": [3, 4] } },
        "read": { "type": "current" },
        "raised": { "type": "vec3", "inputs": { "y": "read.speed_m_s" } },
        "rise": { "type": "graph_output", "inputs": { "value": "raised" } },
    }});
    let nodes = json!({
        "river": { "type": "subgraph", "settings": { "graph": "river" } },
        "out": { "type": "output", "inputs": { "current": "river.flow", "offset": "river.rise" } },
    });
    let document = file(json!({ "subgraphs": { "river": inside }, "nodes": nodes }));
    for live in [false, true] {
        let surface =
            Surface::new(&compile(&document, &Options { live, ..Options::default() }).unwrap()).unwrap();
        let point = surface.at(Vec2::ZERO, 0.0);
        assert_eq!((point.position.y, point.velocity.xz()), (5.0, Vec2::new(3.0, 4.0)));
    }
}

#[test]
fn a_painted_flow_is_read_as_data_on_both_processors() {
    let folder = tempfile::tempdir().unwrap();
    image::RgbImage::from_pixel(4, 4, image::Rgb([51, 204, 0]))
        .save(folder.path().join("paint.png"))
        .unwrap();
    let document = graph(json!({
        "painted": { "type": "texture", "settings": { "image": "paint.png" } },
        "rg": { "type": "swizzle", "inputs": { "x": "painted" } },
        "out": { "type": "output", "inputs": { "current": "rg" } },
    }));
    std::fs::write(folder.path().join("painted.json"), document.to_json()).unwrap();
    for flags in [&[][..], &["--gpu"]].into_iter().take(if cfg!(feature = "render") { 2 } else { 1 }) {
        let ran =
            crate::support::tideforge(folder.path(), &[&["sample", "painted.json"], flags].concat(), "1 2");
        assert!(super::sample::parsed(&ran.stdout)[0].velocity.distance(Vec3::new(0.2, 0.0, 0.8)) < 1e-5);
    }
}
