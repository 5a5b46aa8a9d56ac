use eframe::egui::{Event, Key, PointerButton, pos2, vec2};
use serde_json::{Value as Json, json};
use tideforge::graph::Document;

use super::driver::{CTRL, Driver, EMPTY, NONE, SHIFT, folder_with};
use crate::support::{assert_close, compiled, evaluate, wgsl};

fn color_at(document: &Document, xz: [f64; 2]) -> Vec<f64> {
    let compiled = compiled(document);
    evaluate(&compiled, compiled.color, xz, 0.0)
}

/// The sample graph with `parts` and `mix` in a subgraph, `ramp`.
fn collapsed() -> Driver {
    let mut driver = Driver::sample();
    driver.select(&["parts", "mix"]);
    driver.press(CTRL, Key::G);
    driver.enter("ramp");
    driver
}

#[test]
fn parameters_have_sliders_and_pickers() {
    let mut driver = Driver::with(json!({
        "height": { "type": "parameter", "inputs": { "value": 3 }, "settings": { "min": 2, "max": 5 }, "at": [0, 0] },
        "tint": { "type": "parameter", "inputs": { "value": [0, 0, 1] }, "settings": { "kind": "color" }, "at": [0, 100] },
        "out": { "type": "output", "at": [300, 0] },
    }));
    let slider = driver.find("height");
    assert!(slider.x > 1000.0, "it is in the panel");
    driver.drag(slider, slider + vec2(540.0, 0.0));
    assert_eq!(driver.value("height.value"), 5);
    driver.click(pos2(1500.0, driver.find("tint").y));
    driver.choose(&["Hex"]);
    driver.enter("ff3300");
    assert_eq!(driver.value("tint.value"), json!([1, 0.2, 0]));
}

#[test]
fn gradient_stops_are_added_moved_and_removed() {
    let mut driver = Driver::with(json!({
        "ramp": { "type": "color_ramp", "settings": { "stops": [[0, 0, 0, 0, 1], [1, 1, 1, 1, 1]] }, "at": [0, 0] },
        "out": { "type": "output", "at": [300, 0] },
    }));
    let stops = |driver: &Driver| driver.node("ramp")["settings"]["stops"].as_array().unwrap().clone();
    driver.click(driver.header("ramp") + vec2(0.0, 35.0));
    let strip = driver.find("Position") + vec2(95.0, -45.0);
    driver.click(strip);
    let added = stops(&driver)[2].clone();
    assert!(
        (added[0].as_f64().unwrap() - 0.5).abs() < 0.1 && (added[1].as_f64().unwrap() - 0.735).abs() < 0.05,
        "{added}"
    );
    driver.drag(strip + vec2(0.0, 22.0), strip + vec2(60.0, 22.0));
    assert!((stops(&driver)[2][0].as_f64().unwrap() - 0.75).abs() < 0.1);
    driver.choose(&["Remove stop"]);
    assert_eq!(stops(&driver).len(), 2);
}

#[test]
fn a_collapsed_selection_is_one_function_with_the_same_result() {
    let mut driver = collapsed();
    assert_eq!([driver.value("ramp.uv"), driver.value("out.color")], ["uv", "ramp.result"]);
    // V is 0.75 at z = 5.
    assert_close(&color_at(driver.editor.document(), [0.0, 5.0]), &[0.25, 0.0, 0.75, 1.0], 1e-9);

    let before = driver.bytes();
    driver.clicks(driver.header("ramp"), PointerButton::Primary, 2);
    assert!(driver.editor.node_rect("mix").is_some() && driver.editor.node_rect("out").is_none());
    assert!(driver.thumbnail("mix", 0.5).b() > 150);
    driver.choose(&["graph  ›"]);
    assert_eq!(driver.bytes(), before, "navigating never edits");

    driver.drag(driver.input("out.offset"), pos2(600.0, 700.0));
    driver.enter("ramp");
    assert_eq!(driver.value("out.offset"), "ramp_2.result");
    assert_eq!(wgsl(driver.editor.document()).matches("fn ramp(").count(), 1);
}

#[test]
fn a_selection_with_a_gap_is_not_collapsed() {
    let mut driver = Driver::sample();
    let before = driver.bytes();
    driver.select(&["uv", "mix"]);
    driver.press(CTRL, Key::G);
    assert!(driver.shows("parts lies between") && driver.bytes() == before);
}

#[test]
fn wires_follow_a_subgraphs_ports_in_one_step() {
    let mut driver = collapsed();
    driver.press(NONE, Key::PageDown);
    driver.select(&["result"]);
    driver.press(NONE, Key::F2);
    driver.enter("shade");
    assert_eq!(driver.value("out.color"), "ramp.shade");
    let before = driver.bytes();
    driver.select(&["shade", "uv"]);
    driver.press(NONE, Key::Delete);
    assert_eq!([driver.value("out.color"), driver.value("ramp.uv")], [Json::Null, Json::Null]);
    driver.press(CTRL, Key::Z);
    assert_eq!(driver.bytes(), before);
}

#[test]
fn a_subgraph_is_saved_as_a_file_or_pasted_and_used_elsewhere() {
    let mut driver = collapsed();
    driver.choose(&["Node", "Save Subgraph as a File…"]);
    driver.name_file("ramp");
    let mut other = Driver::with(json!({ "out": { "type": "output", "at": [0, 0] } }));
    other.hover(pos2(100.0, 200.0));
    other.drop_file(driver.path("ramp.json"));
    other.wire("ramp.result", "out.color");
    assert_close(&color_at(other.editor.document(), [0.0, 5.0]), &[0.25, 0.0, 0.75, 1.0], 1e-9);

    let mut rival = Driver::sample();
    rival.select(&["wave"]);
    rival.press(CTRL, Key::G);
    rival.enter("ramp");
    driver.send([Event::Copy]);
    rival.send([Event::Paste(driver.clipboard.clone())]);
    assert_eq!(rival.node("ramp_2")["settings"]["graph"], "ramp_2");
    assert_eq!(rival.json()["subgraphs"]["ramp_2"], driver.json()["subgraphs"]["ramp"]);
}

#[test]
fn a_code_node_takes_its_ports_from_the_text_and_shows_the_line_at_fault() {
    let mut driver = Driver::with(
        json!({ "code": { "type": "code", "at": [0, 0] }, "out": { "type": "output", "at": [300, 0] } }),
    );
    driver.choose(&["Edit code"]);
    let rewrite = |driver: &mut Driver, code: &str| {
        let source = driver.texts().into_iter().rfind(|text| text.contains("fn ")).unwrap().to_owned();
        driver.choose(&[&source]);
        driver.press(CTRL, Key::A);
        driver.send([Event::Paste(code.to_owned())]);
        driver.click(driver.header("code"));
    };
    rewrite(&mut driver, "fn lift(by: f32) -> vec3f {\n    return vec3f(0.0, by + 2.0, 0.0);\n}");
    assert!(driver.editor.input_position("code", "by").is_some());
    driver.drag(driver.input("out.offset"), driver.rect("code").right_bottom() - vec2(20.0, 40.0));
    let lifted = compiled(driver.editor.document());
    assert_close(&evaluate(&lifted, lifted.offset, [0.0; 2], 0.0), &[0.0, 2.0, 0.0], 1e-9);
    rewrite(&mut driver, "fn lift(by: f32) -> vec3f {\n    return nonsense;\n}");
    assert!(driver.shows("line 2,"));
}

#[test]
fn a_dropped_image_reloads_goes_missing_and_moves_with_the_graph() {
    let mut driver = Driver::open(folder_with(json!({ "out": { "type": "output", "at": [0, 0] } })), None);
    let path = driver.path("泡.png");
    let paint = |side, rgb| image::RgbImage::from_pixel(side, side, image::Rgb(rgb)).save(&path).unwrap();
    paint(4, [255, 0, 0]);
    driver.hover(EMPTY - vec2(0.0, 600.0));
    driver.drop_file(path.clone());
    assert_eq!(driver.node("泡")["settings"]["image"], "泡.png");
    assert_eq!(driver.thumbnail("泡", 0.5).to_array(), [255, 0, 0, 255]);
    paint(8, [0, 255, 0]);
    driver.wait_until(|driver| driver.thumbnail("泡", 0.5).to_array() == [0, 255, 0, 255]);

    std::fs::remove_file(&path).unwrap();
    driver.wait_until(|driver| driver.shows("cannot read the image"));
    assert!((0..8).any(|i| matches!(
        driver.thumbnail("泡", i as f32 / 8.0).to_array(),
        [200..=255, ..50, 200..=255, _]
    )));
    std::fs::create_dir(driver.path("deeper")).unwrap();
    driver.press(CTRL | SHIFT, Key::S);
    driver.name_file("deeper/moved.json");
    assert_eq!(
        Document::load(driver.path("deeper/moved.json")).unwrap().graph.nodes["泡"].text("image"),
        Some("../泡.png")
    );
}

#[test]
fn a_new_subgraph_does_not_land_on_a_node_that_lay_among_its_parts() {
    let mut driver = Driver::with(json!({
        "first": { "type": "sin", "at": [0, 0] },
        "other": { "type": "sin", "at": [300, 0] },
        "last": { "type": "sin", "inputs": { "x": "first" }, "at": [600, 0] },
    }));
    driver.select(&["first", "last"]);
    driver.press(CTRL, Key::G);
    driver.enter("both");
    assert!(!driver.rect("both").intersects(driver.rect("other")));
}

#[test]
fn nodes_pasted_at_the_edge_come_into_view() {
    let mut driver = Driver::sample();
    driver.select(&["mix"]);
    driver.send([Event::Copy]);
    driver.hover(pos2(300.0, 900.0));
    driver.send([Event::Paste(driver.clipboard.clone())]);
    driver.settle();
    assert!(driver.rect("mix_2").bottom() < 920.0, "{:?}", driver.rect("mix_2"));
}
