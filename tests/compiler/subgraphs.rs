use serde_json::{Map, Value as Json, json};
use tideforge::graph::Document;

use crate::support::{assert_close, compiled, errors, evaluate, file, wgsl};

/// `sin(u * 3 + time * speed)`, and a fragment-only output.
fn ripple() -> Json {
    json!({ "nodes": {
        "at": { "type": "graph_input", "settings": { "kind": "uv" } },
        "speed": { "type": "graph_input", "inputs": { "value": 2 } },
        "clock": { "type": "time" },
        "along": { "type": "dot", "inputs": { "a": "at", "b": [3, 0] } },
        "shift": { "type": "multiply", "inputs": { "a": "clock", "b": "speed" } },
        "phase": { "type": "add", "inputs": { "a": "along", "b": "shift" } },
        "wave": { "type": "sin", "inputs": { "x": "phase" } },
        "fade": { "type": "depth_fade" },
        "height": { "type": "graph_output", "inputs": { "value": "wave" } },
        "shore": { "type": "graph_output", "inputs": { "value": "fade" } },
    } })
}

fn users_of(graph: &str) -> Json {
    json!({
        "slow": { "type": "subgraph", "settings": { "graph": graph } },
        "fast": { "type": "subgraph", "settings": { "graph": graph }, "inputs": { "speed": 7 } },
        "both": { "type": "add", "inputs": { "a": "slow", "b": "fast.height" } },
        "out": { "type": "output", "inputs": { "offset": "both" } },
    })
}

fn assert_ripples(document: &Document) {
    let compiled = compiled(document);
    let expected = (0.75 * 3.0 + 2.0 * 10.0_f64).sin() + (0.75 * 3.0 + 7.0 * 10.0_f64).sin();
    assert_close(&evaluate(&compiled, compiled.offset, [5.0, 0.0], 10.0), &[expected; 3], 1e-12);
    let wgsl = wgsl(document);
    assert_eq!((wgsl.matches("fn ripple").count(), wgsl.matches(" ripple(").count()), (1, 3), "{wgsl}");
}

#[test]
fn a_subgraph_is_one_function_however_often_it_is_used() {
    assert_ripples(&file(json!({ "subgraphs": { "ripple": ripple() }, "nodes": users_of("ripple") })));
}

#[test]
fn a_subgraph_may_be_another_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("部品")).unwrap();
    file(ripple()).save(folder.path().join("部品/ripple.json")).unwrap();
    file(json!({ "nodes": users_of("部品\\ripple.json") })).save(folder.path().join("main.json")).unwrap();
    assert_ripples(&Document::load(folder.path().join("main.json")).unwrap());
}

#[test]
fn the_parameters_of_two_files_of_one_name_can_each_be_set() {
    let folder = tempfile::tempdir().unwrap();
    let mut nodes = json!({
        "both": { "type": "vec3", "inputs": { "x": "a", "y": "b" } },
        "out": { "type": "output", "inputs": { "offset": "both" } },
    });
    for name in ["a", "b"] {
        let inner = json!({ "p": { "type": "parameter" }, "y": { "type": "graph_output", "inputs": { "value": "p" } } });
        let path = folder.path().join(name).join("swell.json");
        std::fs::create_dir(folder.path().join(name)).unwrap();
        file(json!({ "nodes": inner })).save(&path).unwrap();
        nodes[name] = json!({ "type": "subgraph", "settings": { "graph": path } });
    }
    let mut compiled = compiled(&file(json!({ "nodes": nodes })));
    compiled.parameters.set("swell.p", &[3.0]).unwrap();
    compiled.parameters.set("swell.p.2", &[5.0]).unwrap();
    assert_close(&evaluate(&compiled, compiled.offset, [0.0; 2], 0.0), &[3.0, 5.0, 0.0], 0.0);
}

#[test]
fn a_fragment_only_output_is_refused_only_where_it_feeds_offset() {
    let mut nodes = users_of("ripple");
    nodes["both"]["inputs"]["b"] = "fast.shore".into();
    let errors = errors(&file(json!({ "subgraphs": { "ripple": ripple() }, "nodes": nodes })));
    assert!(
        matches!(&errors[..], [only] if only.starts_with("test.json: node `fast`: it is fragment-only")),
        "{errors:?}"
    );
}

/// Each level uses the one below `uses` times.
fn nested(levels: usize, uses: usize) -> Document {
    let level = |below: Option<usize>| {
        let mut nodes = Map::new();
        nodes.insert("n0".into(), json!({ "type": "graph_input" }));
        for index in 1..=uses {
            let inputs = |port: &str| json!({ port: format!("n{}", index - 1) });
            let node = match below {
                Some(below) => {
                    json!({ "type": "subgraph", "settings": { "graph": format!("g{below}") }, "inputs": inputs("n0") })
                }
                None => json!({ "type": "sin", "inputs": inputs("x") }),
            };
            nodes.insert(format!("n{index}"), node);
        }
        nodes
            .insert("y".into(), json!({ "type": "graph_output", "inputs": { "value": format!("n{uses}") } }));
        json!({ "nodes": nodes })
    };
    let subgraphs: Map<String, Json> =
        (0..levels).map(|i| (format!("g{i}"), level(i.checked_sub(1)))).collect();
    file(json!({ "subgraphs": subgraphs, "nodes": {
        "uv": { "type": "uv" },
        "u": { "type": "split", "inputs": { "x": "uv" } },
        "top": { "type": "subgraph", "settings": { "graph": format!("g{}", levels - 1) }, "inputs": { "n0": "u" } },
        "lit": { "type": "lambert" },
        "out": { "type": "output", "inputs": { "offset": "top", "color": "lit" } },
    } }))
}

#[test]
fn nested_subgraphs_do_not_blow_up() {
    let document = nested(10, 2);
    assert!(wgsl(&document).len() < 12_000);
    let compiled = compiled(&document);
    assert_close(
        &evaluate(&compiled, compiled.offset, [0.0; 2], 0.0),
        &[(0..1024).fold(0.5_f64, |x, _| x.sin()); 3],
        1e-12,
    );
}

#[test]
fn depth_expansion_and_self_inclusion_are_refused() {
    let says = |document: &Document, words: &str| errors(document).iter().any(|error| error.contains(words));
    wgsl(&nested(32, 1));
    assert!(says(&nested(33, 1), "nested deeper than the limit of 32"));
    assert!(says(&nested(2000, 1), "nested deeper than the limit of 32"));
    assert!(says(&nested(30, 2), "past the limit of 200000 nodes"));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("loop.json");
    let nodes = json!({ "me": { "type": "subgraph", "settings": { "graph": "./loop.json" } }, "out": { "type": "output" } });
    file(json!({ "nodes": nodes })).save(&path).unwrap();
    assert!(says(&Document::load(&path).unwrap(), "node `me`: the subgraph `loop` includes itself"));
}

#[test]
fn the_editor_sees_a_subgraph_as_its_first_use_feeds_it() {
    let input = |value: f64| json!({ "type": "graph_input", "inputs": { "value": value } });
    let using =
        |name: &str, inputs| json!({ "type": "subgraph", "settings": { "graph": name }, "inputs": inputs });
    let document = crate::support::file(json!({
        "nodes": {
            "uv": { "type": "uv" },
            "use": using("outer", json!({ "place": "uv" })),
            "out": { "type": "output" },
        },
        "subgraphs": {
            "outer": { "nodes": {
                "place": input(0.0),
                "use": using("inner", json!({ "wired": "place", "typed": 3 })),
                "result": { "type": "graph_output", "inputs": { "value": "use" } },
            } },
            "inner": { "nodes": {
                "wired": input(0.0),
                "typed": input(0.0),
                "left": input(10.0),
                "sum": { "type": "multiply_add", "inputs": { "x": "wired", "scale": "typed", "offset": "left" } },
                "result": { "type": "graph_output", "inputs": { "value": "sum" } },
            } },
        },
    }));
    let options =
        tideforge::compile::Options { live: true, subgraph: Some("inner".into()), ..Default::default() };
    let (compiled, pixel) =
        (tideforge::compile::compile(&document, &options).unwrap(), crate::pixel::Pixel::default());
    assert_close(&pixel.output(&compiled, "sum", ""), &(pixel.uv() * 3.0 + 10.0).to_array(), 1e-12);
}
