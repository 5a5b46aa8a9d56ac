//! Nodes that jump do so at the same place, whether their inputs are wired, parameters or typed.

use glam::Vec2;
use serde_json::{Value as Json, json};
use tideforge::Surface;
use tideforge::compile::{Options, compile};
use tideforge::nodes::{Category, Fallback, library};

use super::evaluators::{Case, Question, ask_all, assert_none, misses};
use super::{code, raised_by};
use crate::support::{compiled, variations};

/// `it` is the node of this type, with these inputs and settings, on `x`; then a `floor` of that.
fn floor_of(kind: &str, inputs: Json, settings: Json) -> Json {
    json!({
        "inner": { "type": kind, "inputs": inputs, "settings": settings },
        "it": { "type": "floor", "inputs": { "x": "inner" } },
    })
}

#[test]
fn whole_results_are_whole() {
    let tenths = |kind: &str, inputs: Json| json!({ "tenth": { "type": "divide", "inputs": { "a": "x", "b": 10 } }, "it": { "type": kind, "inputs": inputs } });
    let count =
        "fn f(x: f32) -> f32 { var n = 0.0; for (var t = 0.0; t < 1.0; t += 0.1) { n += x; } return n; }";
    let top_bits = "fn f(x: f32) -> f32 { return f32(u32(x * 4294967295.0) >> 28u); }";
    let graphs: [(Json, &[[f64; 2]]); 16] = [
        (
            floor_of("divide", json!({ "a": "x", "b": 41 }), json!({})),
            &[[41.0, 1.0], [82.0, 2.0], [-123.0, -3.0]],
        ),
        (
            floor_of("divide", json!({ "a": "x", "b": "x" }), json!({})),
            &[[41.0, 1.0], [47.0, 1.0], [0.0, 0.0]],
        ),
        (
            floor_of("exp", json!({ "x": "x" }), json!({ "base": "2" })),
            &[[3.0, 8.0], [0.0, 1.0], [20.0, 1_048_576.0]],
        ),
        (floor_of("exp", json!({ "x": "x" }), json!({ "base": "10" })), &[[2.0, 100.0], [5.0, 1e5]]),
        (
            floor_of("log", json!({ "x": "x" }), json!({ "base": "10" })),
            &[[1e3, 3.0], [1.0, 0.0], [1e7, 7.0]],
        ),
        (
            floor_of("log", json!({ "x": "x" }), json!({ "base": "2" })),
            &[[8.0, 3.0], [0.125, -3.0], [8192.0, 13.0]],
        ),
        (
            floor_of("power", json!({ "base": 2, "exponent": "x" }), json!({})),
            &[[8.0, 256.0], [15.0, 32_768.0]],
        ),
        (
            floor_of("power", json!({ "base": "x", "exponent": 5 }), json!({})),
            &[[3.0, 243.0], [-7.0, -16_807.0]],
        ),
        (
            floor_of("remap", json!({ "x": "x", "from_max": 41, "to_min": 0, "to_max": 7 }), json!({})),
            &[[41.0, 7.0]],
        ),
        (
            floor_of("modulo", json!({ "a": "x", "b": 289 }), json!({})),
            &[[578.0, 0.0], [-1.0, 288.0], [290.0, 1.0]],
        ),
        (
            json!({ "it": { "type": "modulo", "inputs": { "a": "x", "b": 0.3 }, "settings": { "sign": "a" } } }),
            &[[3.0, 0.0], [-3.0, 0.0]],
        ),
        (tenths("step", json!({ "x": "tenth", "edge": 0.7 })), &[[7.0, 1.0], [6.0, 0.0]]),
        (tenths("compare", json!({ "a": "tenth", "b": 0.9, "equal": 5 })), &[[9.0, 5.0], [10.0, 1.0]]),
        (tenths("posterize", json!({ "x": "tenth", "steps": 5 })), &[[2.0, 0.25], [6.0, 0.75]]),
        (json!({ "it": code(count, json!({ "x": "x" })) }), &[[1.0, 10.0]]),
        (
            json!({ "it": code(top_bits, json!({ "x": "x" })) }),
            &[[0.25, 4.0], [0.6, 9.0], [0.75, 12.0], [0.95, 15.0]],
        ),
    ];
    let (mut cases, mut expected) = (Vec::new(), Vec::new());
    for (nodes, rows) in &graphs {
        let with = |x: Json| {
            let mut nodes = nodes.clone();
            nodes["x"] = x;
            raised_by(nodes)
        };
        let heights: Vec<f64> = rows.iter().map(|row| row[1]).collect();
        let places = rows.iter().map(|row| Vec2::X * row[0] as f32).collect();
        let set =
            |row: &[f64; 2]| Question { places: vec![Vec2::ZERO], set: vec![("x", row[0])], seconds: 0.0 };
        cases.push(Case {
            document: with(json!({ "type": "add", "inputs": { "a": "place.x" } })),
            questions: vec![Question { places, ..Question::default() }],
        });
        cases.push(Case {
            document: with(json!({ "type": "parameter" })),
            questions: rows.iter().map(set).collect(),
        });
        expected.extend([(nodes, heights.clone()), (nodes, heights)]);
        for (&[x, height], live) in rows.iter().flat_map(|row| [(row, false), (row, true)]) {
            let document = with(json!({ "type": "constant", "inputs": { "value": x } }));
            let surface =
                Surface::new(&compile(&document, &Options { live, ..Options::default() }).unwrap()).unwrap();
            assert_eq!(f64::from(surface.height(Vec2::ZERO, 0.0)), height, "{nodes} on a typed {x}");
        }
    }
    let check = |((nodes, heights), answers): (&(&Json, Vec<f64>), Vec<_>)| {
        misses(&nodes.to_string(), &answers, heights, |_| 0.0)
    };
    assert_none(expected.iter().zip(ask_all(&cases)).flat_map(check).collect());
}

#[test]
fn a_soliton_is_level_where_its_divisor_overflows() {
    let places: Vec<Vec2> = (-240..240).map(|step| Vec2::X * 0.25 * step as f32).collect();
    let source = "fn f(x: f32) -> f32 { return 0.5 / pow(cosh(x), 2.0); }";
    let document = raised_by(json!({ "it": code(source, json!({ "x": "place.x" })) }));
    let surface = Surface::new(&compiled(&document)).unwrap();
    for xz in places {
        let (x, sample) = (f64::from(xz.x), surface.at(xz, 0.0));
        let (height, slope) = (0.5 / x.cosh().powi(2), -x.tanh() / x.cosh().powi(2));
        assert!((f64::from(sample.position.y) - height).abs() < 1e-6, "at {x}: {sample:?}");
        assert!((f64::from(-sample.normal.x / sample.normal.y) - slope).abs() < 1e-5, "at {x}: {sample:?}");
    }
}

#[test]
fn a_jump_sees_an_images_own_bytes() {
    let folder = tempfile::tempdir().unwrap();
    // Each byte fills a patch that is wider than the filter.
    image::GrayImage::from_fn(1024, 1, |x, _| [(x / 4) as u8].into())
        .save(folder.path().join("bytes.png"))
        .unwrap();
    let places: Vec<Vec2> =
        (0..256).map(|byte| Vec2::X * ((byte as f32 + 0.47) / 256.0 - 0.5) * 20.0).collect();
    for (content, filter) in [("data", "smooth"), ("data", "nearest"), ("color", "smooth")] {
        let mut document = raised_by(json!({
            "image": { "type": "texture", "settings": { "image": "bytes.png", "content": content, "filter": filter } },
            "it": code("fn f(red: f32) -> f32 { return bitcast<f32>(bitcast<u32>(red)); }", json!({ "red": "image.r" })),
        }));
        document.folder = folder.path().into();
        let decoded = |share: f64| match content {
            "data" => share,
            _ if share <= 0.04045 => share / 12.92,
            _ => ((share + 0.055) / 1.055).powf(2.4),
        };
        let expected: Vec<f64> =
            (0..256).map(|byte| f64::from(decoded(f64::from(byte) / 255.0) as f32)).collect();
        let questions = vec![Question { places: places.clone(), ..Question::default() }];
        assert_none(misses(content, &ask_all(&[Case { document, questions }])[0], &expected, |_| 0.0));
    }
}

/// The editor makes a uniform of every typed number, and an export a constant.
#[test]
fn every_node_gives_the_same_on_typed_numbers_as_on_uniforms() {
    let mut compared = 0;
    for node in library().iter().filter(|node| node.category != Category::Graph) {
        for settings in variations(node) {
            let typed = node.inputs.iter().enumerate().filter_map(|(index, port)| match port.fallback {
                Fallback::Numbers(numbers) if numbers.len() == 1 => {
                    Some((port.name.to_string(), json!(numbers[0] + 0.07 * (index + 1) as f64)))
                }
                Fallback::Implied("time", _) => Some((port.name.to_string(), json!(0.3))),
                _ => None,
            });
            let document = raised_by(json!({
                "node": { "type": node.name, "settings": settings, "inputs": typed.collect::<serde_json::Map<_, _>>() },
                "it": { "type": "dot", "inputs": { "a": "node", "b": 0.3 } },
            }));
            // Some need a pixel, or give no numbers.
            let Ok(live) = compile(&document, &Options { live: true, ..Options::default() }) else {
                continue;
            };
            let [editor, export] = [live, compiled(&document)].map(|graph| Surface::new(&graph).unwrap());
            for place in [Vec2::new(1.3, -2.9), Vec2::new(-6.1, 4.7), Vec2::ZERO] {
                let [a, b] = [&editor, &export].map(|surface| surface.height(place, 1.5));
                assert!((a - b).abs() <= 1e-5 * a.abs().max(1.0), "{} {settings}: {a} and {b}", node.name);
            }
            compared += 1;
        }
    }
    assert!(compared > 120, "only {compared} nodes could be compared");
}
