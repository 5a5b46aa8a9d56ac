use serde_json::json;
use tideforge::compile::{Options, compile_leniently};

use crate::support::{errors, file, graph};

#[test]
fn every_kind_of_error_is_reported_at_once() {
    let document = graph(json!({
        "uv": { "type": "uv" },
        "egg": { "type": "sin", "inputs": { "x": "hen" } },
        "hen": { "type": "cos", "inputs": { "x": "egg" } },
        "mixed": { "type": "add", "inputs": { "a": "uv", "b": [1, 2, 3] } },
        "typo": { "type": "multipy" },
        "port": { "type": "lerp", "inputs": { "tt": 1, "a": "nobody", "b": "uv.w" } },
        "fade": { "type": "depth_fade" },
        "behind": { "type": "scene_color" },
        "lift": { "type": "multiply", "inputs": { "a": "fade", "b": "behind" } },
        "out": { "type": "output", "inputs": { "offset": "lift", "color": "uv" } },
    }));
    let pixel_only = "it is fragment-only, so it cannot feed `offset`: \
                      it depends on the camera, the light or the scene, which floaters and queries lack";
    assert_eq!(
        errors(&document),
        [
            &format!("test.json: node `behind`: {pixel_only}"),
            &format!("test.json: node `fade`: {pixel_only}"),
            "test.json: node `hen`: it is part of a cycle: `hen` -> `egg` -> `hen`",
            "test.json: node `mixed`: input `b`: its width is 3, which does not match width 2 of `a`",
            "test.json: node `out`: input `color`: it takes width 1, 3 or 4, but is given width 2",
            "test.json: node `port`: unknown input `tt`; did you mean `t`?",
            "test.json: node `port`: input `a`: unknown node `nobody`; the choices are `behind`, `egg`, `fade`, \
             `hen`, `lift`, `mixed`, `out`, `port`, `typo`, `uv`",
            "test.json: node `port`: input `b`: node `uv`: unknown output `w`; the choices are `uv`",
            "test.json: node `typo`: unknown node type `multipy`; did you mean `multiply`?",
        ]
    );
}

#[test]
fn nothing_is_silently_truncated() {
    let document = graph(json!({
        "uv": { "type": "uv" },
        "parts": { "type": "split", "inputs": { "x": "uv" } },
        "out": { "type": "output", "inputs": { "offset": [1, 2, 3, 4], "alpha": "parts.z", "clip": "uv" } },
    }));
    assert_eq!(
        errors(&document),
        [
            "test.json: node `out`: input `alpha`: the vector that `parts` splits has no `z`",
            "test.json: node `out`: input `clip`: it takes width 1, but is given width 2",
            "test.json: node `out`: input `offset`: it takes width 3, but is given width 4",
        ]
    );
}

#[test]
fn mistyped_values_keys_and_settings_name_their_cause() {
    let document = file(json!({ "titel": "x", "size_m": 0, "nodes": {
        "a.b": { "type": "time" },
        "big": { "type": "sin", "inputs": { "x": 1e39 } },
        "five": { "type": "sin", "inputs": { "x": [1, 2, 3, 4, 5] } },
        "flip": { "type": "uv_flip", "settings": { "axis": "bth" }, "input": {} },
        "known_as": { "type": "mix" },
        "p": { "type": "parameter", "inputs": { "value": "big" } },
        "quoted": { "type": "sin", "inputs": { "x": "0.5" } },
    } }));
    assert_eq!(
        errors(&document),
        [
            "test.json: `size_m` must be from 1e-6 to 1e9, not 0",
            "test.json: the graph has no `output` node",
            "test.json: unknown key `titel`; did you mean `title`?",
            "test.json: node `a.b`: an id must have some text, and no dot",
            "test.json: node `big`: input `x`: 1e39 is beyond the range of an f32",
            "test.json: node `five`: input `x`: it must be a number, an array of 2 to 4 numbers or a wire, not [1,2,3,4,5]",
            "test.json: node `flip`: setting `axis`: unknown choice `bth`; did you mean `both`?",
            "test.json: node `flip`: unknown key `input`; did you mean `inputs`?",
            "test.json: node `known_as`: unknown node type `mix`; did you mean `lerp`?",
            "test.json: node `p`: input `value`: it takes numbers, not a wire",
            "test.json: node `quoted`: input `x`: \"0.5\" is a wire to no node; a number has no quotes",
        ]
    );
}

#[test]
fn a_second_output_is_an_error() {
    let document = graph(json!({ "a": { "type": "output" }, "b": { "type": "output" } }));
    assert_eq!(errors(&document), ["test.json: node `b`: a graph has one `output`, and `a` is that"]);
}

#[test]
fn only_an_error_that_reaches_the_output_breaks_the_picture() {
    let is_broken = |color: &str| {
        let document = graph(json!({
            "good": { "type": "time" },
            "bad": { "type": "nonsense" },
            "after": { "type": "sin", "inputs": { "x": "bad" } },
            "out": { "type": "output", "inputs": { "color": color } },
        }));
        let (compiled, errors) = compile_leniently(&document, &Options::default());
        assert_eq!(errors.0.len(), 1, "{errors}");
        compiled.is_broken
    };
    assert!(!is_broken("good"));
    assert!(is_broken("after"));
}

#[test]
fn work_past_the_limit_is_refused_at_the_node_that_passes_it() {
    let sea = |index| {
        (
            format!("sea{index:04}"),
            json!({ "type": "wind_sea", "settings": { "waves": 64 }, "inputs": { "wind_m_s": "wind" } }),
        )
    };
    let mut nodes: serde_json::Map<_, _> = (0..5000).map(sea).collect();
    nodes.insert("wind".into(), json!({ "type": "parameter", "inputs": { "value": 8 } }));
    nodes.insert("out".into(), json!({ "type": "output" }));
    let errors = errors(&graph(nodes.into()));
    assert!(
        matches!(&errors[..], [only] if only.ends_with("past the limit of 8000000 operations")),
        "{errors:?}"
    );
}

#[test]
fn a_flood_of_bad_wires_stops_getting_suggestions() {
    let node =
        |index| (format!("wave{index}"), json!({ "type": "sin", "inputs": { "x": format!("wav{index}") } }));
    let mut nodes: serde_json::Map<_, _> = (0..400).map(node).collect();
    nodes.insert("out".into(), json!({ "type": "output" }));
    let errors = errors(&graph(nodes.into()));
    assert_eq!(
        (errors.len(), errors.iter().filter(|error| error.contains("did you mean")).count()),
        (400, 200)
    );
}
