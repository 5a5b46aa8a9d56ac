//! Damaged files must end in a message or a valid shader, and never in a panic.

use serde_json::{Value as Json, json};
use tideforge::codegen::{FrameProgram, FrameWork, validate};
use tideforge::compile::{Options, compile_leniently};
use tideforge::graph::Document;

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

/// Replaces a few values with awkward ones, or with others from the same file.
fn damage(file: &mut Json, random: &mut fastrand::Rng) {
    let awkward =
        json!([0, -1, 3.4e38, -1e-45, 1e300, "", ".", "out", null, true, [], [0, 0], [3e38, -3e38, 0], {}]);
    let library = tideforge::nodes::library();
    for _ in 0..random.usize(1..4) {
        let mut places = Vec::new();
        pointers(file, String::new(), &mut places);
        // Damage to anything but a value mostly gets the file refused, and then tests nothing more.
        let is_value =
            |place: &String| ["/inputs/", "/settings/", "/type"].iter().any(|part| place.contains(part));
        places.retain(|place| is_value(place) || random.u8(..16) == 0);
        places.push("/size_m".to_owned());
        let [place, other] = [0; 2].map(|_| &places[random.usize(..places.len())]);
        let new = match random.u8(..4) {
            _ if place.ends_with("/type") => json!(library[random.usize(..library.len())].name),
            0 => file.pointer(other).cloned().unwrap_or_default(),
            1 => json!(file["nodes"].as_object().and_then(|nodes| random.choice(nodes.keys()))),
            _ => awkward[random.usize(..14)].clone(),
        };
        file.pointer_mut(place).into_iter().filter(|_| !place.is_empty()).for_each(|old| *old = new.clone());
    }
}

#[test]
fn damaged_presets_never_panic_and_are_saved_whole() {
    let first = std::env::var("TIDEFORGE_SEED").map_or(0, |seed| seed.parse().unwrap());
    let presets: Vec<String> =
        tideforge::presets::names().map(|name| tideforge::presets::load(name).unwrap().to_json()).collect();
    let mut opened = 0;
    for seed in first..first + 600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut file = serde_json::from_str(&presets[random.usize(..presets.len())]).unwrap();
        damage(&mut file, &mut random);
        let mut text = file.to_string();
        if seed % 8 == 0 {
            text.remove(text.floor_char_boundary(random.usize(..text.len())));
        }
        let Ok(document) = Document::parse(&text, "damaged") else { continue };
        opened += 1;
        let saved = document.to_json();
        assert_eq!(Document::parse(&saved, "damaged").map(|again| again.to_json()), Ok(saved), "seed {seed}");

        let (compiled, _) =
            compile_leniently(&document, &Options { live: random.bool(), ..Options::default() });
        let shader = compiled.shader(if random.bool() { FrameWork::Host } else { FrameWork::Shader });
        validate(&shader.wgsl).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        FrameProgram::new(&compiled, &shader.layout).bytes(&compiled.parameters, 1.0);
    }
    assert!(opened > 300, "only {opened} files opened");
}
