//! Damaged files must end in a message or a valid shader, and never in a panic.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::{any, proptest};
use proptest::sample::{Index, select};
use serde_json::{Value as Json, json};
use tideforge::codegen::{FrameProgram, FrameWork, validate};
use tideforge::compile::{Options, compile_leniently};
use tideforge::graph::Document;

use crate::support::cases;

/// Every place in a JSON value, as a pointer.
fn pointers(value: &Json, at: String, out: &mut Vec<String>) {
    match value {
        Json::Object(members) => {
            members.iter().for_each(|(key, inner)| pointers(inner, format!("{at}/{key}"), out))
        }
        Json::Array(items) => {
            items.iter().enumerate().for_each(|(i, inner)| pointers(inner, format!("{at}/{i}"), out))
        }
        _ => {}
    }
    out.push(at);
}

/// The place to damage, whether that may be more than a node's value, the kind of damage, and which of that kind.
type Damage = (Index, bool, u8, Index);

/// Replaces a value with an awkward one, or with another from the same file.
fn damage(file: &mut Json, (place, is_anywhere, kind, choice): Damage) {
    let awkward =
        json!([0, -1, 3.4e38, -1e-45, 1e300, "", ".", "out", null, true, [], [0, 0], [3e38, -3e38, 0], {}]);
    let mut places = Vec::new();
    pointers(file, String::new(), &mut places);
    // Damage to anything but a value mostly gets the file refused, and then tests nothing more.
    let is_value =
        |place: &String| ["/inputs/", "/settings/", "/type"].iter().any(|part| place.contains(part));
    places.retain(|place| is_value(place) || (is_anywhere && !place.is_empty()));
    places.push("/size_m".to_owned());
    let place = place.get(&places);
    let new = match kind {
        _ if place.ends_with("/type") => json!(choice.get(tideforge::nodes::library()).name),
        0 => file.pointer(choice.get(&places)).cloned().unwrap_or_default(),
        1 => json!(
            file["nodes"].as_object().and_then(|nodes| nodes.keys().nth(choice.index(nodes.len().max(1))))
        ),
        _ => choice.get(awkward.as_array().unwrap()).clone(),
    };
    file.pointer_mut(place).into_iter().for_each(|old| *old = new.clone());
}

#[test]
fn damaged_presets_never_panic_and_are_saved_whole() {
    let presets: Vec<&str> = tideforge::presets::names().collect();
    let damages = vec((any::<Index>(), proptest::bool::weighted(0.15), 0..4_u8, any::<Index>()), 1..4);
    let lost_letter = proptest::option::weighted(0.125, any::<Index>());
    let opened = Cell::new(0);
    proptest!(cases(600), |(name in select(presets), damages in damages, lost in lost_letter, [live, on_host] in any::<[bool; 2]>())| {
        let mut file = serde_json::from_str(&tideforge::presets::load(name).unwrap().to_json()).unwrap();
        damages.into_iter().for_each(|one| damage(&mut file, one));
        let mut text = file.to_string();
        if let Some(lost) = lost {
            text.remove(text.floor_char_boundary(lost.index(text.len())));
        }
        let Ok(document) = Document::parse(&text, "damaged") else { return Ok(()) };
        opened.update(|count| count + 1);
        let saved = document.to_json();
        assert_eq!(Document::parse(&saved, "damaged").map(|again| again.to_json()), Ok(saved));

        let (compiled, _) = compile_leniently(&document, &Options { live, ..Options::default() });
        let shader = compiled.shader(if on_host { FrameWork::Host } else { FrameWork::Shader });
        validate(&shader.wgsl).unwrap();
        FrameProgram::new(&compiled, &shader.layout).bytes(&compiled.parameters, 1.0);
    });
    assert!(opened.get() > 300, "only {opened:?} files opened");
}
