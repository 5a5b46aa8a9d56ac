//! Each preset is a tidy lesson.

use std::path::Path;

use tideforge::graph::Input;
use tideforge::layout::Types;
use tideforge::layout::card::Card;
use tideforge::presets;

fn in_project(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn presets_are_saved_as_the_editor_would_and_are_all_in_the_manual() {
    let manual = in_project("docs/presets.md");
    assert!(presets::names().count() >= 12);
    for name in presets::names() {
        assert_eq!(presets::load(name).unwrap().to_json(), in_project(&format!("graphs/{name}.json")));
        assert!(
            manual.contains(&format!("`{name}`")) && manual.contains(&format!("images/{name}.jpg")),
            "{name}"
        );
    }
}

#[test]
fn every_node_is_used_and_has_its_own_place_in_a_frame_that_explains_it() {
    for name in presets::names() {
        let document = presets::load(name).unwrap();
        let (graph, mut types) = (&document.graph, Types::new(&document));
        assert!(!document.title.is_empty() && !document.description.is_empty(), "{name}");
        let mut taken: Vec<[[f64; 2]; 2]> = Vec::new();
        for (id, node) in &graph.nodes {
            let (min, size) = (node.at.unwrap(), Card::of(&types.of(node)).size);
            let max = [0, 1].map(|axis| min[axis] + f64::from(size[axis]));
            let frame = graph.frames.iter().find(|frame| frame.contains(min) && frame.contains(max));
            assert!(frame.is_some_and(|frame| !frame.text.is_empty()), "{name}: {id} is in no frame");
            let overlaps = |[from, to]: &[[f64; 2]; 2]| {
                (0..2).all(|axis| min[axis] < to[axis] && from[axis] < max[axis])
            };
            assert!(!taken.iter().any(overlaps), "{name}: {id} lies on another node");
            taken.push([min, max]);
            let mut inputs = graph.nodes.values().flat_map(|node| node.inputs.values());
            assert!(
                node.kind == "output"
                    || inputs.any(|input| matches!(input, Input::Wire(wire) if wire.node == *id)),
                "{name}: {id}"
            );
        }
    }
}

#[test]
fn each_preset_has_parameters_whose_ranges_hold_their_defaults() {
    for name in presets::names() {
        let compiled = crate::support::compiled(&presets::load(name).unwrap());
        assert!(compiled.parameters.iter().count() >= 3, "{name}");
        for parameter in
            compiled.parameters.iter().filter(|parameter| !parameter.is_color && !parameter.is_toggle)
        {
            let range = parameter.min.unwrap()..=parameter.max.unwrap();
            assert!(parameter.value.iter().all(|value| range.contains(value)), "{name}: {}", parameter.name);
        }
    }
}
