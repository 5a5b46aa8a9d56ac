//! The general nodes, against formulas worked out separately.

use std::f64::consts::{E, FRAC_PI_2, PI, SQRT_2, TAU};

use glam::{DMat4, DQuat, DVec3, dvec2, dvec3, dvec4};
use serde_json::{Value as Json, json};
use tideforge::codegen::{FrameWork, validate};
use tideforge::compile::Geometry::{Mesh, Plane};
use tideforge::compile::{Compiled, Geometry, Options, compile, compile_leniently};
use tideforge::nodes::{self, Category, NodeType, PortKind, Signal};

use crate::pixel::{self, CAMERA, Pixel, SUN, camera_axes, live};
use crate::support::{
    RestPoint, assert_close, compiled, errors, evaluate, graph, tint, unrounded_tape, variations,
};

/// `given` holds inputs and settings alike.
fn node(kind: &str, given: &Json) -> Json {
    let is_setting =
        |key: &String| nodes::find(kind).unwrap().settings.iter().any(|setting| setting.name == key);
    let (settings, inputs): (serde_json::Map<_, _>, serde_json::Map<_, _>) =
        given.as_object().unwrap().clone().into_iter().partition(|(key, _)| is_setting(key));
    json!({ "type": kind, "inputs": inputs, "settings": settings })
}

fn alone(kind: &str, given: &Json) -> Compiled {
    live(&graph(json!({ "n": node(kind, given), "out": { "type": "output" } })))
}

/// `what` is `type` or `type.output`.
fn at(pixel: Pixel, what: &str, given: Json) -> Vec<f64> {
    let (kind, port) = what.split_once('.').unwrap_or((what, ""));
    pixel.output(&alone(kind, &given), "n", port)
}

#[track_caller]
fn gives(what: &str, given: Json, expected: impl AsRef<[f64]>) {
    assert_close(&at(Pixel::default(), what, given), expected.as_ref(), 1e-9);
}

fn general() -> impl Iterator<Item = &'static NodeType> {
    use Category::*;
    let all = nodes::library().iter().map(|node| &**node);
    all.filter(|node| matches!(node.category, Input | Math | Vector | Color | Uv | Texture | Noise))
}

/// A port or setting that a node reads or gives under a name that it does not declare panics here.
#[test]
fn every_node_gives_each_output_under_each_choice_of_its_settings() {
    for node_type in nodes::library().iter().filter(|node| !node.outputs.is_empty()) {
        for (settings, geometry) in variations(node_type).iter().flat_map(|it| [(it, Plane), (it, Mesh)]) {
            // Wired to `offset`, it is built at rest as well as at a pixel, even if it is refused there.
            let document = graph(json!({
                "n": node(&node_type.name, settings),
                "out": { "type": "output", "inputs": { "offset": "n" } },
            }));
            let (compiled, _) =
                compile_leniently(&document, &Options { geometry, live: true, subgraph: None });
            let outputs = &compiled.nodes.iter().find(|node| node.id == "n").unwrap().outputs;
            assert!(!outputs.contains(&Signal::Broken), "`{}` with {settings}: {outputs:?}", node_type.name);
        }
    }
}

/// A choice that a node misspells falls through to its default.
#[test]
fn every_choice_of_a_setting_changes_the_shader_or_its_images() {
    // The choices of these shape a widget, a port or a sampler instead.
    let is_exempt = |node: &NodeType| ["parameter", "graph_input", "texture"].contains(&&*node.name);
    for node_type in nodes::library().iter().filter(|node| !node.outputs.is_empty() && !is_exempt(node)) {
        let shader = |settings: &Json| {
            let mut nodes = json!({
                "n": node(&node_type.name, settings),
                "size": { "type": "length", "inputs": { "x": "n" } },
                "out": { "type": "output", "inputs": { "color": "size" } },
            });
            if node_type.outputs[0].name == "matrix" {
                nodes["size"] = json!({ "type": "matrix_apply", "inputs": { "matrix": "n" } });
            }
            let options = Options { geometry: Mesh, live: true, subgraph: None };
            let compiled = compile(&graph(nodes), &options).unwrap();
            (compiled.shader(FrameWork::Shader).wgsl, compiled.textures)
        };
        for settings in &variations(node_type)[1..] {
            assert!(shader(settings) != shader(&json!({})), "`{}` ignores {settings}", node_type.name);
        }
    }
}

#[test]
fn an_empty_texture_is_not_read_as_a_number() {
    let document = graph(json!({
        "image": { "type": "graph_input", "settings": { "kind": "texture" } },
        "wave": { "type": "sin", "inputs": { "x": "image" } },
        "out": { "type": "output", "inputs": { "color": "wave" } },
    }));
    assert!(errors(&document).concat().contains("it takes numbers, but is given a texture"));
}

#[test]
fn every_node_is_finite_for_awkward_inputs() {
    let awkward = [0.0, 1.0, -1.0, 0.5, 2.0, 1e-20, -1e-20, 1e4, -1e4];
    let mut random = fastrand::Rng::with_seed(5);
    for node_type in general() {
        for mut given in variations(node_type) {
            for round in 0..8 {
                for port in node_type
                    .inputs
                    .iter()
                    .filter(|port| !matches!(port.kind, PortKind::Texture | PortKind::Matrix))
                {
                    given[&*port.name] =
                        awkward[if round < 3 { round } else { random.usize(..awkward.len()) }].into();
                }
                let compiled = alone(&node_type.name, &given);
                for output in &node_type.outputs {
                    let numbers = Pixel::default().output(&compiled, "n", &output.name);
                    let fits = numbers.iter().all(|&number| (number as f32).is_finite());
                    assert!(fits, "{}.{} of {given} is {numbers:?}", node_type.name, output.name);
                }
            }
        }
    }
}

#[test]
fn every_node_with_nothing_wired_passes_naga_and_tint() {
    let shader = |node_type: &NodeType, live: bool, geometry: Geometry| {
        let mut nodes = json!({ "sum_0": { "type": "constant" } });
        let mut count = 0;
        for (index, given) in variations(node_type).iter().enumerate() {
            nodes[format!("n{index}")] = node(&node_type.name, given);
            for output in node_type.outputs.iter().filter(|output| output.name != "texture") {
                let wire = format!("n{index}.{}", output.name);
                let number = match &*output.name {
                    "matrix" => json!({ "type": "matrix_apply", "inputs": { "matrix": wire } }),
                    _ => json!({ "type": "reroute", "inputs": { "x": wire } }),
                };
                nodes[format!("number_{count}")] = number;
                nodes[format!("size_{count}")] = node("length", &json!({ "x": format!("number_{count}") }));
                nodes[format!("sum_{}", count + 1)] =
                    node("add", &json!({ "a": format!("sum_{count}"), "b": format!("size_{count}") }));
                count += 1;
            }
        }
        nodes["out"] = node("output", &json!({ "color": format!("sum_{count}") }));
        let compiled = compile(&graph(nodes), &Options { live, geometry, ..Options::default() }).unwrap();
        let wgsl = compiled.shader(FrameWork::Shader).wgsl;
        validate(&wgsl).unwrap_or_else(|error| panic!("{}: {error}\n{wgsl}", node_type.name));
        (format!("{}_{live}", node_type.name), wgsl)
    };
    tint(
        general().flat_map(|node| [shader(node, false, Geometry::Plane), shader(node, true, Geometry::Mesh)]),
    );
}

#[test]
fn names_are_unique_and_every_node_has_help() {
    assert!(nodes::library().len() >= 120);
    for node in nodes::library() {
        assert!(std::sync::Arc::ptr_eq(nodes::find(&node.name).unwrap(), node), "two `{}`", node.name);
        assert!(node.doc.ends_with('.') && !node.title.is_empty(), "{}", node.name);
    }
}

#[test]
fn maths_agrees_with_the_standard_library() {
    type Function = fn(f64) -> f64;
    let functions: [(&str, Function); 14] = [
        ("tan", f64::tan),
        ("asin", f64::asin),
        ("acos", f64::acos),
        ("atan", f64::atan),
        ("tanh", f64::tanh),
        ("exp", f64::exp),
        ("ceil", f64::ceil),
        ("round", f64::round_ties_even),
        ("trunc", f64::trunc),
        ("sign", f64::signum),
        ("reciprocal", f64::recip),
        ("negate", |x| -x),
        ("radians", f64::to_radians),
        ("degrees", f64::to_degrees),
    ];
    let x = [-0.8, -0.5, 0.3, 1.0];
    functions.into_iter().for_each(|(kind, function)| gives(kind, json!({ "x": x }), x.map(function)));
    gives("log", json!({ "x": [E, 1000], "base": "10" }), [E.log10(), 3.0]);
    gives("exp", json!({ "x": 5, "base": "2" }), [32.0]);
    gives("asin", json!({ "x": [7, -7] }), [FRAC_PI_2, -FRAC_PI_2]);
    gives("atan2", json!({ "y": [1, 0, 0], "x": [-1, -2, 0] }), [0.75 * PI, PI, 0.0]);
    gives("multiply_add", json!({ "x": [1, 2], "scale": 3, "offset": [0.5, 1] }), [3.5, 7.0]);
}

#[test]
fn modulo_is_exact_on_whole_numbers() {
    let compiled = &mut alone("modulo", &json!({ "a": 0, "b": 1 }));
    for (a, b) in
        [49, 98, 103, 107, -49, -7, 6].into_iter().flat_map(|a| [3, 7, 49, 103].map(|b: i32| (a, b)))
    {
        compiled.parameters.set_input(None, "n", "a", f64::from(a).into());
        compiled.parameters.set_input(None, "n", "b", f64::from(b).into());
        assert_eq!(
            Pixel::default().output(compiled, "n", ""),
            [f64::from(i32::rem_euclid(a, b))],
            "{a} mod {b}"
        );
    }
    gives(
        "modulo",
        json!({ "a": [5.5, -5.5, 5.5, 1], "b": [2, 2, -2, 0], "sign": "a" }),
        [1.5, -1.5, 1.5, 0.0],
    );
}

#[test]
fn ranges() {
    gives("step", json!({ "x": [0.4, 0.5, 0.6] }), [0.0, 1.0, 1.0]);
    gives("remap", json!({ "x": [15, 30], "from_min": 10, "from_max": 20 }), [0.0, 3.0]);
    gives("remap", json!({ "x": [15, 30], "from_min": 20, "from_max": 10, "clamp": true }), [0.0, -1.0]);
    gives("remap", json!({ "x": [-1, 1], "from_max": 0, "clamp": true }), [-1.0, 1.0]);
    gives("inverse_lerp", json!({ "x": 3, "from": [2, 1], "to": [6, 1] }), [0.25, 0.0]);
    gives("band", json!({ "x": [0.5, 0.4, 0.6, 0.63] }), [1.0, 0.5, 0.5, 0.0]);
    gives("posterize", json!({ "x": [0.2, 0.3, 0.99, 1] }), [0.0, 1.0 / 3.0, 1.0, 1.0]);
    gives("snap", json!({ "x": 0.6, "interval": [0.25, 0] }), [0.5, 0.6]);
    gives("bias", json!({ "x": [0, 0.5, 1], "middle": 0.8 }), [0.0, 0.8, 1.0]);
    gives("smooth_min", json!({ "a": [1, 1], "b": [1, 3], "smoothing": 0.4 }), [0.9, 1.0]);
    gives("smooth_min.max", json!({ "a": 1, "b": 1, "smoothing": [0.4, 0] }), [1.1, 1.0]);
    for (shape, levels) in [
        ("sine", [0.0, 0.25, 1.0, 0.5]),
        ("triangle", [0.0, 1.0 / 3.0, 1.0, 0.5]),
        ("square", [0.0, 0.0, 1.0, 1.0]),
        ("sawtooth", [0.0, 1.0 / 6.0, 0.5, 0.75]),
    ] {
        let given =
            json!({ "time": 4, "phase": [0, 1.0 / 6.0, 0.5, 0.75], "low": 2, "high": 6, "shape": shape });
        gives("oscillator", given, levels.map(|level| 2.0 + 4.0 * level));
    }
}

#[test]
fn vectors() {
    let (a, b) = (dvec3(0.3, -0.8, 0.5).normalize(), dvec3(0.2, 0.9, -0.1).normalize());
    gives("swizzle", json!({ "x": [5, 6, 7], "pick": "Bx01" }), [7.0, 5.0, 0.0, 1.0]);
    gives("append", json!({ "a": [1, 2], "b": 3, "d": 4 }), [1.0, 2.0, 3.0, 4.0]);
    gives("distance", json!({ "a": a, "b": b }), [a.distance(b)]);
    gives("angle_between", json!({ "a": a * 3.0, "b": b }), [a.dot(b).acos()]);
    gives("reflect", json!({ "ray": a, "normal": b }), a.reflect(b).to_array());
    gives("refract", json!({ "ray": a, "normal": b, "ior": 1.5 }), a.refract(b, 1.0 / 1.5).to_array());
    gives("refract", json!({ "ray": [0.8, -0.6, 0], "ior": 0.75 }), [0.0; 3]);
    gives("project", json!({ "x": a, "onto": b * 2.0 }), a.project_onto(b).to_array());
    gives("project.across", json!({ "x": a, "onto": b * 2.0 }), a.reject_from(b).to_array());
    gives(
        "rotate",
        json!({ "x": a, "axis": b * 2.0, "angle": 0.7 }),
        (DQuat::from_axis_angle(b, 0.7) * a).to_array(),
    );
}

#[test]
fn bad_swizzles_and_long_appends_name_the_cause() {
    let cause = |kind, given| {
        errors(&graph(json!({ "n": node(kind, &given), "out": { "type": "output" } }))).concat()
    };
    assert!(
        cause("swizzle", json!({ "x": [1, 2], "pick": "z" }))
            .ends_with("has width 2, so there is no `z` to pick")
    );
    assert!(cause("swizzle", json!({ "pick": "xé" })).ends_with("but not `é`"));
    assert!(cause("swizzle", json!({ "pick": "" })).ends_with("1 to 4 letters, not 0"));
    assert!(cause("append", json!({ "a": [1, 2, 3], "b": [4, 5] })).contains("hold 5 numbers"));
}

#[test]
fn transforms_follow_a_stretched_and_turned_object() {
    let model = DMat4::from_scale_rotation_translation(
        dvec3(2.0, 3.0, 0.5),
        DQuat::from_rotation_y(0.6),
        dvec3(1.0, 2.0, 3.0),
    );
    let (pixel, x) = (Pixel { world_from_model: model, ..Pixel::default() }, dvec3(0.3, -0.8, 0.5));
    let check = |from: &str, to: &str, kind: &str, expected: DVec3| {
        let given = json!({ "x": x, "from": from, "to": to, "kind": kind });
        assert_close(&at(pixel, "transform", given), &expected.to_array(), 1e-9);
    };
    let seen = |world: DVec3| DVec3::from(camera_axes().map(|axis| axis.dot(world)));
    check("world", "object", "direction", model.inverse().transform_vector3(x));
    check("world", "object", "position", model.inverse().transform_point3(x));
    check("object", "view", "position", seen(model.transform_point3(x) - CAMERA));
    check("tangent", "view", "direction", seen(dvec3(x.x, x.z, -x.y)));
    assert_close(&at(pixel, "object.scale", json!({})), &[2.0, 3.0, 0.5], 1e-9);
    assert_close(&at(pixel, "host_matrix", json!({})), &model.to_cols_array(), 1e-9);
}

#[test]
fn the_view_and_the_light() {
    let position = Pixel::default().position;
    let view = (CAMERA - position).normalize();
    gives("view_direction", json!({}), view.to_array());
    gives("view_reflection", json!({}), [-view.x, view.y, -view.z]);
    gives("camera.forward", json!({}), (-CAMERA.normalize()).to_array());
    gives("view_depth", json!({}), [(CAMERA - position).dot(CAMERA.normalize())]);
    gives("view_depth.distance_m", json!({}), [CAMERA.distance(position)]);
    gives("fresnel_power", json!({ "power": 2.5 }), [(1.0 - view.y).powf(2.5)]);
    gives("light.halfway", json!({}), (view + SUN).normalize().to_array());
    gives("screen.aspect", json!({}), [1.6]);
    gives("matcap_uv", json!({ "normal": camera_axes()[1] }), [0.5, 0.0]);
}

#[test]
fn normals() {
    // Green is the top of the picture, which on water is -z.
    gives("normal_map", json!({ "rgb": [0.5, 0.8, 0.9] }), [0.0, 0.8, -0.6]);
    gives("normal_map", json!({ "rgb": [0.5, 0.8, 0.9], "green": "down" }), [0.0, 0.8, 0.6]);
    gives("normal_map", json!({ "rgb": [0.65, 0.5, 0.9], "strength": 2 }), [0.6, 0.8, 0.0]);
    gives(
        "normal_strength",
        json!({ "normal": [0.6, 0.8, 0], "strength": 4.0 / 3.0 }),
        [0.5 * SQRT_2, 0.5 * SQRT_2, 0.0],
    );
    let (base, detail) = (dvec3(0.3, 0.9, 0.2).normalize(), dvec3(-0.1, 0.8, 0.4).normalize());
    let turned = DQuat::from_rotation_arc(DVec3::Y, base) * detail;
    gives("normal_blend", json!({ "base": base, "detail": detail }), turned.to_array());
}

#[test]
fn normal_from_height_matches_the_slope_between_neighbours() {
    for kind in ["gradient_noise", "value_noise", "fractal_noise", "voronoi"] {
        let compiled = live(&graph(json!({
            "height": { "type": kind },
            "n": node("normal_from_height", &json!({ "height_m": "height", "strength": 0.5 })),
            "out": { "type": "output" },
        })));
        let here = Pixel::default();
        let height =
            |step: DVec3| Pixel { position: here.position + step, ..here }.output(&compiled, "height", "")[0];
        let slope = |axis: DVec3| (height(axis * 1e-6) - height(axis * -1e-6)) / 2e-6;
        let expected = dvec3(-0.5 * slope(DVec3::X), 1.0, -0.5 * slope(DVec3::Z)).normalize();
        assert!(expected.y < 0.99999, "{kind} is flat here");
        assert_close(&here.output(&compiled, "n", ""), &expected.to_array(), 1e-6);
    }
}

#[test]
fn slopes_are_the_same_inside_a_subgraph() {
    let bump = |height: &str| node("normal_from_height", &json!({ "height_m": height }));
    let compiled = live(&crate::support::file(json!({
        "subgraphs": { "bump": { "nodes": {
            "height": { "type": "graph_input" },
            "bump": bump("height"),
            "normal": { "type": "graph_output", "inputs": { "value": "bump" } },
        } } },
        "nodes": {
            "noise": { "type": "gradient_noise" },
            "inside": { "type": "subgraph", "inputs": { "height": "noise" }, "settings": { "graph": "bump" } },
            "outside": bump("noise"),
            "out": { "type": "output" },
        },
    })));
    let [inside, outside] = ["inside", "outside"].map(|id| Pixel::default().output(&compiled, id, ""));
    assert!(outside[1] < 0.9999);
    assert_close(&inside, &outside, 1e-12);
}

#[test]
fn colours() {
    gives("hsv_to_rgb", json!({ "hue": 30.0 / 360.0, "saturation": 0.75, "value": 0.8 }), [0.8, 0.5, 0.2]);
    gives("hue_shift", json!({ "rgb": [0.8, 0.5, 0.2], "turns": 1.0 / 3.0 }), [0.2, 0.8, 0.5]);
    gives("hue_shift", json!({ "rgb": [0.4, 0.4, 0.4], "turns": 0.2 }), [0.4; 3]);
    gives("desaturate.luminance", json!({ "rgb": [0, 1, 0] }), [0.7152]);
    gives("contrast", json!({ "x": [0.1, 0.6], "contrast": 2 }), [0.0, 0.7]);
    gives("blend", json!({ "base": 0.25, "top": [0, 0.5, 1], "mode": "soft_light" }), [0.0625, 0.25, 0.4375]);
    gives("blend", json!({ "base": [0.3, 0], "top": 1, "mode": "color_dodge" }), [1.0, 0.0]);
    gives("blend", json!({ "base": 0.2, "top": 1, "opacity": 0.25, "mode": "normal" }), [0.4]);
    gives("color_mask", json!({ "rgb": [0.18, 0.18, 0.33] }), [0.5]);
    assert_close(
        &at(Pixel::default(), "srgb_to_linear", json!({ "x": [0.02, 0.5] })),
        &[0.001_548, 0.214_041],
        1e-6,
    );
    assert_close(
        &at(Pixel::default(), "linear_to_srgb", json!({ "x": [0.001, 0.18] })),
        &[0.01292, 0.461_356],
        1e-6,
    );
}

#[test]
fn a_ramp_blends_its_stops_in_linear_light() {
    // Out of order, and with two stops at one place.
    let stops = json!([[0.8, 0, 0, 1, 0], [0.2, 1, 0, 0, 1], [0.6, 0, 1, 0, 1], [0.6, 1, 1, 1, 1]]);
    let ramp = |t: f64, blend: &str, rgba: [f64; 4]| {
        gives("color_ramp.rgba", json!({ "t": t, "stops": stops, "blend": blend }), rgba)
    };
    ramp(-1.0, "linear", [1.0, 0.0, 0.0, 1.0]);
    ramp(0.3, "linear", [0.75, 0.25, 0.0, 1.0]);
    ramp(0.7, "linear", [0.5, 0.5, 1.0, 0.5]);
    ramp(9.0, "linear", [0.0, 0.0, 1.0, 0.0]);
    ramp(0.3, "smooth", [0.84375, 0.15625, 0.0, 1.0]);
    ramp(0.59, "steps", [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn dither_lights_the_share_of_pixels_asked_for() {
    for (side, lit) in [(2, 1), (3, 4), (4, 3), (4, 11), (4, 0), (4, 16)] {
        let given =
            json!({ "x": f64::from(lit) / f64::from(side * side), "pattern": format!("{side}x{side}") });
        let compiled = alone("dither", &given);
        let pixel = |i: i32| Pixel {
            screen_uv: (dvec2((i % side).into(), (i / side).into()) + 7.5) / pixel::VIEWPORT,
            ..Pixel::default()
        };
        assert_eq!(
            (0..side * side).map(|i| pixel(i).output(&compiled, "n", "")[0]).sum::<f64>(),
            f64::from(lit)
        );
    }
}

#[test]
fn uvs() {
    gives("uv_transform", json!({ "uv": [0.2, 0.4], "tiling": [2, 3], "offset": [0.1, 0] }), [0.5, 1.2]);
    // What is read at the top comes from the right, so the picture has turned anticlockwise.
    gives(
        "uv_rotate",
        json!({ "uv": [0.5, 0], "angle": FRAC_PI_2 - 1.0, "speed": 0.5, "time": 2 }),
        [1.0, 0.5],
    );
    gives("world_uv", json!({ "tile_m": [4, 2], "velocity": [1, 0], "time": 6 }), [-1.0, -1.5]);
    gives("polar", json!({ "uv": [0.5, 0.25], "tiling": [3, 2] }), [1.5, 0.5]);
    gives("twirl", json!({ "uv": [0.75, 0.5], "angle": TAU }), [0.5, 0.75]);
    gives("twirl", json!({ "uv": [1.1, 0.5] }), [1.1, 0.5]);
    gives("bulge", json!({ "uv": [0.75, 0.5] }), [0.6875, 0.5]);
    gives("pixelate", json!({ "uv": [0.26, 0.99], "cells": [4, 2] }), [0.375, 0.75]);
    gives("flipbook", json!({ "uv": [0.5, 0.5], "columns": 3, "rows": 2, "frame": 10.7 }), [0.5, 0.75]);
    gives("panorama_uv", json!({ "direction": [2, 2, 0] }), [0.75, 0.25]);
    gives("texture_size.texel_uv", json!({}), [1.0 / 64.0, 1.0 / 32.0]);
    gives(
        "triplanar.rgba",
        json!({ "position": [1, 2, 3], "normal": [1, 0, 1], "tile_m": 2 }),
        dvec4(1.0, -1.0, 0.75, 1.0).to_array(),
    );
}

#[test]
fn shapes() {
    gives("circle.distance", json!({ "uv": [0.8, 0.9] }), [0.25]);
    gives("circle", json!({ "uv": [0.8, 0.5], "softness": 0.2 }), [0.25]);
    gives("rectangle.distance", json!({ "uv": [0.95, 1.05], "rounding": 0.1 }), [0.4]);
    gives("rectangle.distance", json!({ "uv": [0.6, 0.5] }), [-0.15]);
    gives("polygon.distance", json!({ "uv": [0.6, 0.85], "sides": 4 }), [0.1]);
    gives("polygon.distance", json!({ "uv": [0.5, 0], "sides": 3 }), [0.0]);
    gives("linear_gradient", json!({ "uv": [1, 0], "to": [1, 1] }), [0.5]);
    for (uv, checker, stripe, grid) in
        [([0.01, 0.06], 0.0, 1.0, 0.0), ([0.19, 0.06], 1.0, 0.0, 0.0), ([0.19, 0.126], 0.0, 0.0, 1.0)]
    {
        gives("checker", json!({ "uv": uv }), [checker]);
        gives("stripes", json!({ "uv": uv }), [stripe]);
        gives("grid", json!({ "uv": uv }), [grid]);
    }
}

/// A noise as the height of the water.
fn as_height(kind: &str, given: Json) -> Compiled {
    compiled(&graph(json!({
        "n": node(kind, &given),
        "up": node("vec3", &json!({ "y": "n" })),
        "out": node("output", &json!({ "offset": "up" })),
    })))
}

#[test]
fn noise_fills_its_range_and_has_no_seams() {
    let mut random = fastrand::Rng::with_seed(2);
    for (kind, given, mean) in [
        ("gradient_noise", json!({ "churn": 0.3 }), 0.5),
        ("value_noise", json!({}), 0.5),
        ("fractal_noise", json!({ "octaves": 2 }), 0.5),
        ("fractal_noise", json!({ "octaves": 1, "shape": "ridged" }), 0.75),
        ("voronoi", json!({ "jitter": 0 }), 0.3826),
    ] {
        let compiled = as_height(kind, given);
        let height = |xz| evaluate(&compiled, compiled.offset, xz, 1.0)[1];
        let heights: Vec<f64> =
            (0..120).map(|_| height([0; 2].map(|_| random.f64() * 400.0 - 200.0))).collect();
        assert!(heights.iter().all(|height| (0.0..=1.0).contains(height)), "{kind}");
        assert!(heights.iter().any(|height| (height - mean).abs() > 0.2), "{kind} is too faint");
        assert_close(&[heights.iter().sum::<f64>() / 120.0], &[mean], 0.06);
        // The edges of cells, and of the whole lattice.
        for x in [-10.0, 2.5, 2550.0] {
            assert_close(&[height([x - 1e-7, 0.9])], &[height([x + 1e-7, 0.9])], 1e-5);
        }
    }
}

#[test]
fn scrolling_noise_is_the_still_noise_moved_even_after_a_year() {
    const YEAR: f64 = 31_557_600.25;
    for kind in ["gradient_noise", "value_noise", "fractal_noise", "voronoi", "white_noise"] {
        let (moving, still) = (as_height(kind, json!({ "speed": [0.3, -0.1] })), as_height(kind, json!({})));
        let xz = [1.3 + 6.0 * YEAR, 2.1 - 2.0 * YEAR];
        let moved = unrounded_tape(&still, still.offset).evaluate(&RestPoint {
            parameters: &still.parameters,
            xz,
            seconds: 0.0,
        });
        assert_close(&evaluate(&moving, moving.offset, [1.3, 2.1], YEAR), &moved, 1e-5);
        let uses_raw_time =
            moving.program.reachable(&[moving.offset]).into_iter().any(|value| {
                moving.program.op(value) == tideforge::ir::Op::Input(tideforge::ir::Input::Time)
            });
        assert!(!uses_raw_time, "{kind} reads seconds that have not been wrapped");
    }
}

#[test]
fn noise_finer_than_the_footprint_fades_to_its_mean() {
    for kind in ["gradient_noise", "value_noise", "fractal_noise"] {
        let compiled = as_height(kind, json!({}));
        let height =
            |footprint_m| Pixel { footprint_m, ..Pixel::default() }.value(&compiled, compiled.offset)[1];
        assert!((height(0.0) - 0.5).abs() > 1e-3);
        assert_close(&[height(0.01), height(10.0)], &[height(0.0), 0.5], 1e-12);
    }
}
