use serde_json::{Map, Value as Json, json};
use tideforge::codegen::{FrameProgram, FrameWork};
use tideforge::compile::{Options, compile};
use tideforge::graph::{Document, Input};

use crate::support::{assert_close, compiled, evaluate, graph, tint, wgsl};

fn example() -> Document {
    graph(json!({
        "uv": { "type": "uv" },
        "mirror": { "type": "uv_flip", "inputs": { "uv": "uv" } },
        "parts": { "type": "split", "inputs": { "x": "mirror" } },
        "deep": { "type": "parameter", "inputs": { "value": [0, 0.2, 0.7] }, "settings": { "kind": "color" } },
        "shade": { "type": "lerp", "inputs": { "a": [1, 1, 1], "b": "deep", "t": "parts.y" } },
        "unused": { "type": "noise_flow" },
        "spare": { "type": "parameter" },
        "out": { "type": "output", "inputs": { "color": "shade" } },
    }))
}

#[test]
fn it_reads_as_if_a_person_wrote_it() {
    let wgsl = wgsl(&example());
    let expected = "\
fn surface_color(rest_position: vec3f) -> vec4f {
    let uv = rest_position.xz / 20.0 + 0.5;
    let mirror = uv * vec2f(1.0, -1.0) + vec2f(0.0, 1.0);
    let shade = mix(vec3f(1.0), parameters.deep, mirror.y);
    return vec4f(shade, 1.0);
}";
    assert!(wgsl.contains(expected), "{wgsl}");
    assert!(!wgsl.contains("noise") && !wgsl.contains("spare"), "{wgsl}");
}

#[test]
fn only_colours_are_converted_from_srgb() {
    let compiled = compiled(&example());
    // The sRGB curve at 0.2 and 0.7, from IEC 61966-2-1.
    assert_close(
        &evaluate(&compiled, compiled.color, [0.0, -10.0], 0.0),
        &[0.0, 0.033105, 0.447988, 1.0],
        1e-6,
    );
    let typed = crate::support::compiled(&graph(
        json!({ "o": { "type": "output", "inputs": { "color": [0, 0.2, 0.7] } } }),
    ));
    assert_close(&evaluate(&typed, typed.color, [0.0; 2], 0.0), &[0.0, 0.2, 0.7, 1.0], 0.0);
}

#[test]
fn it_does_not_depend_on_the_order_or_places_of_nodes() {
    for name in tideforge::presets::names() {
        let mut document = tideforge::presets::load(name).unwrap();
        // A frame heads the lines of the nodes that lie in it.
        document.graph.frames.clear();
        let expected = wgsl(&document);
        let mut random = fastrand::Rng::with_seed(1);
        document
            .graph
            .nodes
            .values_mut()
            .for_each(|node| node.at = Some([random.f64() * 1e3, random.f64() * 1e3]));
        let mut lines: Vec<String> = document
            .graph
            .nodes
            .iter()
            .map(|entry| json!(entry.0).to_string() + ":" + &json!(entry.1).to_string())
            .collect();
        random.shuffle(&mut lines);
        let shuffled =
            Document::parse(&format!("{{\"nodes\":{{{}}},\"format\":1}}", lines.join(",")), name).unwrap();
        document.graph = shuffled.graph;
        assert_eq!(wgsl(&document), expected, "{name}");
    }
}

#[test]
fn a_live_graph_keeps_its_wgsl_when_a_number_changes() {
    let live = Options { live: true, ..Options::default() };
    let mut document = example();
    let mut before = compile(&document, &live).unwrap();
    document.graph.nodes.get_mut("shade").unwrap().inputs.insert("a".into(), Input::Numbers([0.0; 3].into()));
    let after = compile(&document, &live).unwrap();
    let shader = before.shader(FrameWork::Host);
    assert_eq!(shader.wgsl, after.shader(FrameWork::Host).wgsl);

    let frame = FrameProgram::new(&before, &shader.layout);
    assert_ne!(frame.bytes(&before.parameters, 0.0), frame.bytes(&after.parameters, 0.0));
    assert!(before.parameters.set_input(None, "shade", "a", [0.0; 3].into()));
    assert_eq!(frame.bytes(&before.parameters, 0.0), frame.bytes(&after.parameters, 0.0));
    assert!(!before.parameters.set_input(None, "shade", "a", 0.0.into()));
}

#[test]
fn uniform_offsets_are_those_that_naga_computes() {
    for name in tideforge::presets::names() {
        let options = Options { live: true, ..Options::default() };
        let shader =
            compile(&tideforge::presets::load(name).unwrap(), &options).unwrap().shader(FrameWork::Host);
        let (module, _) = tideforge::codegen::validate(&shader.wgsl).unwrap();
        let offsets = |name: &str| match &module
            .types
            .iter()
            .find(|ty| ty.1.name.as_deref() == Some(name))
            .unwrap()
            .1
            .inner
        {
            naga::TypeInner::Struct { members, .. } => {
                members.iter().map(|member| member.offset).collect::<Vec<u32>>()
            }
            other => panic!("{other:?}"),
        };
        assert_eq!(
            offsets("Frame"),
            shader.layout.fields.iter().map(|field| field.offset_bytes).collect::<Vec<_>>()
        );
        assert_eq!(
            offsets("Host"),
            tideforge::plan::host::Host::FIELDS.iter().map(|f| f.2 as u32).collect::<Vec<_>>()
        );
    }
}

#[test]
fn any_id_becomes_a_valid_name() {
    let ids = [
        "fn",
        "let",
        "mix",
        "sin",
        "vec3",
        "f32",
        "host",
        "parameters",
        "rest_position",
        "surface_color",
        "handle",
        "_",
        "__x",
        "9",
        "a b",
        "a_b",
        "a-b",
        "a_b_2",
        "水",
        "🌊",
        "two\nlines",
        "*/",
        "i",
        "gradient_noise",
        "É",
        "cycle",
    ];
    let mut nodes = Map::new();
    nodes.insert("flow".into(), json!({ "type": "noise_flow" }));
    let mut previous = "flow.noise".to_owned();
    for (index, id) in ids.iter().enumerate() {
        nodes.insert(format!("{id}!"), json!({ "type": "parameter", "inputs": { "value": index } }));
        nodes.insert(
            (*id).into(),
            json!({ "type": "lerp", "inputs": { "a": previous, "b": format!("{id}!"), "t": "flow.noise" } }),
        );
        previous = (*id).into();
    }
    nodes.insert(
        "out".into(),
        json!({ "type": "output", "inputs": { "color": previous, "offset": previous } }),
    );
    let wgsl = wgsl(&graph(nodes.into()));
    assert!(wgsl.contains("let 水 = ") && wgsl.contains("let two_lines = "), "{wgsl}");
    tint([("names".to_owned(), wgsl)]);
}

#[test]
fn constants_that_compilers_reject_are_never_written() {
    let cases: [(&str, Json); 7] = [
        ("divide", json!({ "a": "uv", "b": 0 })),
        ("divide", json!({ "a": "uv", "b": [0, 2] })),
        ("smoothstep", json!({ "x": "uv", "from": 0.5, "to": 0.5 })),
        ("smoothstep", json!({ "x": "uv", "from": 1, "to": 0 })),
        ("clamp", json!({ "x": "uv", "min": 1, "max": 0 })),
        ("multiply", json!({ "a": [3e38, 1], "b": 3e38 })),
        ("power", json!({ "base": [-2, 0], "exponent": -0.5 })),
    ];
    tint(cases.iter().enumerate().map(|(index, (kind, inputs))| {
        let document = graph(json!({
            "uv": { "type": "uv" },
            "edge": { "type": kind, "inputs": inputs },
            "size": { "type": "dot", "inputs": { "a": "edge", "b": "uv" } },
            "lit": { "type": "lambert" },
            "out": { "type": "output", "inputs": { "offset": "size", "color": "lit" } },
        }));
        (format!("{kind}{index}"), wgsl(&document))
    }));
}
