//! Exported WGSL is for people to read.

use serde_json::json;
use tideforge::codegen::validate;
use tideforge::export::{Export, Request};
use tideforge::graph::Document;
use tideforge::presets;

use crate::support::file;

fn wgsl(document: &Document) -> String {
    Export::new(document, &Request::default()).unwrap().text().unwrap()
}

/// The lines of each function, from its name to its last brace.
fn functions(wgsl: &str) -> impl Iterator<Item = &str> {
    wgsl.split("\nfn ").skip(1).map(|rest| &rest[..rest.find("\n}").unwrap() + 2])
}

#[test]
fn presets_have_short_functions_and_few_numbered_names() {
    for preset in presets::names() {
        let wgsl = wgsl(&presets::load(preset).unwrap());
        assert_eq!(wgsl.lines().find(|line| line.chars().count() > 120), None, "{preset}");
        assert_eq!(functions(&wgsl).find(|text| text.lines().count() > 80), None, "{preset}");

        let (module, _) = validate(&wgsl).unwrap();
        let mut names = Vec::new();
        for (_, function) in module.functions.iter() {
            assert!(function.arguments.len() <= 12, "{preset}: {:?}", function.name);
            names.extend(function.arguments.iter().flat_map(|argument| &argument.name));
            names.extend(function.named_expressions.values().chain(&function.name));
        }
        let is_numbered =
            |name: &str| name.rsplit_once('_').is_some_and(|(_, end)| end.parse::<u32>().is_ok());
        let numbered = names.iter().filter(|name| is_numbered(name)).count();
        assert!(numbered * 10 < names.len(), "{preset}: {numbered} of {}", names.len());
    }
}

#[test]
fn a_large_node_is_a_function_called_under_its_frame_s_words() {
    let wgsl = wgsl(&file(json!({
        "nodes": {
            "chop": { "type": "ripples", "at": [10, 10] },
            "out": { "type": "output", "inputs": { "color": "chop" }, "at": [900, 10] },
        },
        "frames": [{ "title": "Small waves", "text": "By the pier.\nreturn */ \\", "at": [0, 0], "size": [300, 300] }],
    })));
    validate(&wgsl).unwrap();
    let main = functions(&wgsl).find(|text| text.starts_with("surface_color")).unwrap();
    let lines: Vec<&str> = main.lines().map(str::trim).skip_while(|line| *line != "// Small waves").collect();
    assert_eq!(lines[..3], ["// Small waves", "// By the pier.", "// return /"], "{main}");
    assert!(lines[3..].iter().any(|line| line.starts_with("let chop = ripples(")), "{main}");
}
