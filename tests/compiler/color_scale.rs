//! Colours given from 0 to 255.

use serde_json::{Value as Json, json};

use crate::support::{compiled, errors, graph, tideforge};

/// A graph in which this node gives the colour.
fn colored_by(node: Json) -> tideforge::graph::Document {
    graph(json!({ "tint": node, "out": { "type": "output", "inputs": { "color": "tint" } } }))
}

fn parameter(value: Json) -> Json {
    json!({ "type": "parameter", "inputs": { "value": value }, "settings": { "kind": "color" } })
}

#[test]
fn bytes_are_refused_with_the_numbers_to_write() {
    let (srgb, linear) = ("write [0.2, 0.4, 1", "write [0.033, 0.133, 1");
    let on_output = graph(json!({ "out": { "type": "output", "inputs": { "color": [51, 102, 255] } } }));
    for (document, node, advice) in [
        (colored_by(parameter(json!([51, 102, 255]))), "tint", srgb),
        (colored_by(json!({ "type": "color", "inputs": { "value": [51, 102, 255, 0.5] } })), "tint", srgb),
        (colored_by(json!({ "type": "lambert", "inputs": { "color": [51, 102, 255] } })), "tint", srgb),
        (
            colored_by(json!({ "type": "color_ramp", "settings": { "stops": [[0, 51, 102, 255, 255]] } })),
            "tint",
            srgb,
        ),
        (colored_by(parameter(json!([0, 0, 0, 255]))), "tint", "write [0, 0, 0, 1]"),
        (colored_by(json!({ "type": "constant", "inputs": { "value": [51, 102, 255] } })), "out", linear),
        (on_output, "out", linear),
    ] {
        let [error] = &errors(&document)[..] else { panic!("{:?}", errors(&document)) };
        assert!(
            [&format!("node `{node}`"), "0 to 255", advice].iter().all(|words| error.contains(words)),
            "{error}"
        );
    }
}

#[test]
fn bright_colours_pass_and_bytes_cannot_be_set() {
    for bright in [json!([4, 2, 1]), json!([12, 8, 4, 1]), json!([20.5, 10, 5])] {
        compiled(&colored_by(parameter(bright)));
    }
    compiled(&colored_by(json!({ "type": "constant", "inputs": { "value": [20, 10, 5] } })));

    let document = colored_by(parameter(json!([1, 1, 1])));
    let mut surface = tideforge::Surface::new(&compiled(&document)).unwrap();
    assert!(surface.set("tint", &[4.0, 2.0, 1.0]).is_ok());
    assert!(surface.set("tint", &[0.0, 20.0, 40.0]).unwrap_err().to_string().contains("0 to 255"));
    let folder = tempfile::tempdir().unwrap();
    document.save(folder.path().join("a.json")).unwrap();
    let ran = tideforge(folder.path(), &["export", "a.json", "--set", "tint=128"], "");
    assert!(
        ran.stderr.starts_with("error: a.json: parameter `tint`: [128, 128, 128] looks like"),
        "{}",
        ran.stderr
    );
}
