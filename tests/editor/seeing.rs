use std::time::Duration;

use eframe::egui::{Color32, Key, PointerButton, Pos2, Shape, pos2, vec2};
use serde_json::json;
use tideforge::graph::{Document, FloaterShape};

use super::driver::{CTRL, Driver, EMPTY, NONE, folder_with, graphics, sample_nodes, shared_graphics};

impl Driver {
    /// The colour of a node's thumbnail, across its middle row.
    pub fn thumbnail(&self, id: &str, across: f32) -> Color32 {
        let uv = self.shapes.iter().find_map(|clipped| match &clipped.shape {
            Shape::Rect(shape) if shape.uv.is_positive() && self.rect(id).contains_rect(shape.rect) => {
                Some(shape.uv)
            }
            _ => None,
        });
        let (at, sheet) = (uv.unwrap().lerp_inside(vec2(across, 0.5)), self.thumbnails.as_ref().unwrap());
        sheet[((at.x * sheet.width() as f32) as usize, (at.y * sheet.height() as f32) as usize)]
    }

    /// The preview's red, green and blue at a UV.
    pub fn pixel(&mut self, u: f32, v: f32) -> [u8; 3] {
        // A picture that holds still is drawn again at full size.
        self.wait(0.5);
        self.wait(0.5);
        let picture = self.editor.preview().unwrap().0.pixels.as_ref().unwrap();
        let [r, g, b, _] = picture
            [((u * picture.width() as f32) as usize, (v * picture.height() as f32) as usize)]
            .to_array();
        [r, g, b]
    }

    fn pipelines(&self) -> usize {
        self.editor.preview().unwrap().0.pipelines_built
    }

    pub fn paused(nodes: serde_json::Value) -> Self {
        let mut driver = Self::open(folder_with(nodes), Some(graphics()));
        driver.press(NONE, Key::K);
        driver
    }
}

fn tiny_ramp() -> Driver {
    Driver::with(json!({
        "uv": { "type": "uv", "at": [0, 0] },
        "parts": { "type": "split", "inputs": { "x": "uv" }, "at": [220, 0] },
        "tiny": { "type": "multiply", "inputs": { "a": "parts.x", "b": 0.0001 }, "at": [440, 0] },
        "out": { "type": "output", "at": [660, 0] },
    }))
}

#[test]
fn thumbnails_auto_range_and_follow_edits() {
    let mut driver = tiny_ramp();
    assert!(driver.thumbnail("tiny", 0.0).r() < 5 && driver.thumbnail("tiny", 1.0).r() > 250);
    driver.choose(&["View", "Auto-range Thumbnails"]);
    assert_eq!(driver.thumbnail("tiny", 1.0), Color32::BLACK);
    driver.click(driver.field("tiny.b"));
    driver.enter("0.5");
    // A half in linear light is 188 in sRGB.
    assert!(driver.thumbnail("tiny", 1.0).r().abs_diff(187) <= 1);
}

#[test]
fn what_only_a_gpu_can_work_out_is_never_shown_as_zero() {
    let mut driver = Driver::with(json!({
        "uv": { "type": "uv", "at": [0, 0] },
        "slope": { "type": "derivative", "inputs": { "x": "uv" }, "at": [220, 0] },
        "more": { "type": "add", "inputs": { "a": "slope" }, "at": [440, 0] },
        "picture": { "type": "texture", "inputs": { "uv": "uv" }, "at": [220, 260] },
        "out": { "type": "output", "at": [660, 0] },
    }));
    assert_eq!(
        driver.texts().iter().filter(|text| **text == "Solo to see").count(),
        2,
        "{:?}",
        driver.texts()
    );
    driver.hover(driver.output("more.value"));
    driver.settle();
    assert!(!driver.shows("maximum"));
}

#[test]
fn a_hovered_port_shows_its_width_and_numbers() {
    let mut driver = tiny_ramp();
    driver.hover(driver.output("tiny.value"));
    driver.settle();
    let texts = driver.texts();
    let after =
        |name: &str| texts[texts.iter().rposition(|text| *text == name).unwrap() + 1].parse::<f64>().unwrap();
    assert!(
        after("minimum") > 0.0 && after("minimum") < 2e-6 && (after("maximum") - 1e-4).abs() < 2e-6,
        "{texts:?}"
    );
    assert!(driver.shows("1 number"));
    driver.hover(driver.input("parts.x"));
    driver.settle();
    assert!(driver.shows("2 numbers"));
}

#[test]
fn the_wgsl_pane_marks_the_selected_nodes_lines() {
    let mut driver = Driver::sample();
    driver.choose(&["WGSL"]);
    driver.select(&["mix"]);
    let texts = driver.placed_texts();
    let (_, line) = texts.iter().find(|(text, _)| text.starts_with("let ") && text.contains("mix(")).unwrap();
    let is_mark = |shape: &Shape| matches!(shape, Shape::Rect(mark) if mark.rect.height() < 20.0 && mark.rect.contains(line.center()));
    assert!(driver.shapes.iter().any(|clipped| is_mark(&clipped.shape)));
    let on_line = line.left_center();
    driver.click(EMPTY);
    driver.click(on_line);
    assert_eq!(driver.selected(), ["mix"]);
}

#[test]
fn dragging_builds_no_pipeline_and_rewiring_builds_one() {
    let mut driver = Driver::paused(sample_nodes());
    assert_eq!(driver.pipelines(), 1);
    let before = driver.pixel(0.5, 0.02);
    assert!(before[0] > 240 && before[1] < 5);

    let green = pos2(driver.rect("mix").right() - 60.0, driver.input("mix.a").y);
    driver.drag_to(green, green + vec2(80.0, 0.0), PointerButton::Primary);
    assert!(driver.pixel(0.5, 0.02)[1] > 150, "the picture follows the drag");
    driver.button(PointerButton::Primary, false);
    driver.press(CTRL, Key::Z);
    driver.drag(driver.header("wave"), driver.header("wave") + vec2(0.0, 90.0));
    assert_eq!((driver.pixel(0.5, 0.02), driver.pipelines()), (before, 1));

    driver.wire("parts.x", "mix.t");
    assert!(driver.pixel(0.98, 0.02)[2] > 240);
    assert_eq!(driver.pipelines(), 2);
}

#[test]
fn an_error_shows_on_its_node_while_the_last_good_picture_stays() {
    let mut driver = Driver::paused(sample_nodes());
    let before = driver.pixel(0.5, 0.3);
    driver.click(pos2(driver.rect("mix").right() - 20.0, driver.input("mix.b").y));
    driver.enter("1 2");
    let texts = driver.placed_texts();
    let (_, place) = texts.iter().find(|(text, _)| text.contains("does not match width 3")).unwrap();
    assert!(driver.rect("mix").expand(30.0).intersects(*place));
    assert_eq!(driver.pixel(0.5, 0.3), before);
    driver.choose(&["⚠ 1 error"]);
    assert!(driver.shows("node mix: input b"));
}

#[test]
fn a_broken_graph_and_monstrous_code_leave_the_editor_running() {
    let mut driver = Driver::paused(json!({
        "odd": { "type": "no_such_node", "at": [0, 0] },
        "out": { "type": "output", "inputs": { "color": [0, 1, 0], "offset": "odd" }, "at": [300, 0] },
    }));
    assert!(driver.pixel(0.5, 0.5) == [0, 255, 0] && driver.shows("The graph has errors"));

    for terms in [
        vec!["x"; 400].join(" + (") + &")".repeat(399),
        vec!["x"; 20_000].join(" + "),
        "-".repeat(5000) + "x",
    ] {
        let code = format!("fn deep(x: f32) -> f32 {{ return {terms}; }}");
        let nodes = json!({ "deep": { "type": "code", "settings": { "code": code } } });
        driver.send([eframe::egui::Event::Paste(json!({ "format": 1, "nodes": nodes }).to_string())]);
        driver.settle();
    }
    assert!(driver.node("deep_3").is_object() && driver.pixel(0.5, 0.5) == [0, 255, 0]);
}

#[test]
fn any_node_can_be_soloed_and_a_paused_editor_rests() {
    let mut driver = Driver::paused(sample_nodes());
    let (before, normal) = (driver.bytes(), driver.pixel(0.98, 0.98));
    driver.select(&["uv"]);
    driver.press(NONE, Key::Q);
    assert!(matches!(driver.pixel(0.98, 0.98), [250..=255, 250..=255, 0]));
    driver.hover(driver.output("parts.y"));
    driver.press(NONE, Key::Q);
    assert!(matches!(driver.pixel(0.02, 0.98), [250..=255, 250..=255, 250..=255]));
    driver.press(NONE, Key::Q);
    assert_eq!((driver.pixel(0.98, 0.98), driver.bytes()), (normal, before));

    driver.hover(EMPTY);
    (0..4).for_each(|_| driver.wait(1.0));
    assert_eq!(driver.repaint_delay, Duration::MAX);

    let mut on_a_gpu = Driver::open(driver.folder.clone(), Some(shared_graphics()));
    assert_eq!(on_a_gpu.repaint_delay, Duration::ZERO);
    on_a_gpu.press(NONE, Key::K);
    (0..5).for_each(|_| on_a_gpu.wait(1.0));
    assert_eq!(on_a_gpu.repaint_delay, Duration::MAX);
}

#[test]
fn time_plays_at_its_speed_and_can_be_scrubbed() {
    let mut driver = Driver::paused(json!({
        "time": { "type": "time", "at": [0, 0] },
        "out": { "type": "output", "inputs": { "color": "time" }, "at": [300, 0] },
    }));
    driver.choose(&["Time (s)"]);
    driver.enter("0.5");
    assert_eq!(driver.pixel(0.5, 0.5), [188; 3]);
    driver.drag(driver.find("Time (s)"), driver.find("Time (s)") + vec2(60.0, 0.0));
    assert_eq!(driver.pixel(0.5, 0.5), [255; 3]);
    driver.choose(&["⏮", "Speed"]);
    driver.enter("0");
    driver.choose(&["⏵"]);
    driver.wait(0.2);
    driver.choose(&["⏸"]);
    assert_eq!(driver.pixel(0.5, 0.5), [0; 3]);
    driver.choose(&["Speed"]);
    driver.enter("4");
    driver.choose(&["⏵"]);
    driver.wait(0.25);
    driver.choose(&["⏸"]);
    assert_eq!(driver.pixel(0.5, 0.5), [255; 3]);
}

#[test]
fn floaters_and_the_camera_are_handled_in_the_preview_and_saved() {
    let folder = folder_with(sample_nodes());
    let path = folder.path().join("graph.json");
    let scene = json!({ "name": "sea", "camera": { "pitch_deg": 50 }, "floaters": [{ "shape": "crate" }] });
    Document { scene: serde_json::from_value(scene).unwrap(), ..Document::load(&path).unwrap() }
        .save(&path)
        .unwrap();
    let mut driver = Driver::open(folder, Some(graphics()));
    driver.press(NONE, Key::K);
    let floaters = |driver: &Driver| driver.editor.document().scene.floaters.clone().unwrap();
    let on_screen = |driver: &Driver, index: usize| -> Pos2 {
        let (preview, rect) = driver.editor.preview().unwrap();
        rect.lerp_inside(
            preview.view.unwrap().project(preview.floaters[index].1.position).unwrap().to_array().into(),
        )
    };

    driver.drag(on_screen(&driver, 0), on_screen(&driver, 0) + vec2(120.0, 0.0));
    assert!(floaters(&driver)[0].at.x > 2.0);
    let water = driver.editor.preview().unwrap().1.lerp_inside(vec2(0.2, 0.7));
    driver.clicks(water, PointerButton::Secondary, 1);
    driver.choose(&["Add a boat"]);
    assert!(on_screen(&driver, 1).distance(water) < 30.0);
    driver.clicks(on_screen(&driver, 0), PointerButton::Secondary, 1);
    driver.choose(&["🗙"]);

    let (edited, corner) = (driver.bytes(), driver.editor.preview().unwrap().1.lerp_inside(vec2(0.6, 0.2)));
    driver.drag(corner, corner + vec2(80.0, 0.0));
    driver.choose(&["Ortho", "Wire"]);
    assert_eq!(driver.bytes(), edited, "looking around is no edit");
    driver.choose(&["Scene", "Time of day"]);
    driver.enter("18");
    driver.press(CTRL, Key::S);
    let scene = Document::load(&path).unwrap().scene;
    assert!(
        scene.camera.is_some_and(|camera| camera.orthographic && camera.yaw_deg < -10.0)
            && scene.sky.hour == 18.0
    );
    assert!(matches!(scene.floaters.as_deref(), Some([only]) if only.shape == FloaterShape::Boat));
}

#[test]
fn the_camera_goes_to_a_typed_place_far_out() {
    let mut driver = Driver::open(folder_with(sample_nodes()), Some(graphics()));
    driver.choose(&["flat", "sea", "Scene", "Look at x, z"]);
    driver.enter("160000, -120000");
    let place = glam::vec3(160_000.0, 0.0, -120_000.0);
    driver.wait_until(|driver| {
        let seen = driver.editor.preview().and_then(|(picture, _)| picture.view?.project(place));
        seen.is_some_and(|uv| (uv.x - 0.5).abs() < 1e-3 && (uv.y - 0.5).abs() < 0.2)
    });
}

#[test]
fn a_floater_is_sailed_with_the_arrow_keys_and_saved_where_it_is_left() {
    let folder = folder_with(sample_nodes());
    let path = folder.path().join("graph.json");
    let scene = json!({ "name": "sea", "floaters": [{ "shape": "boat" }] });
    Document { scene: serde_json::from_value(scene).unwrap(), ..Document::load(&path).unwrap() }
        .save(&path)
        .unwrap();
    let mut driver = Driver::open(folder, Some(shared_graphics()));
    let before = driver.bytes();
    let hold = |driver: &mut Driver, key: Key, frames: u32| {
        driver.key(key, true);
        (0..frames).for_each(|_| driver.wait(0.2));
        driver.key(key, false);
    };
    let pose = |driver: &Driver| driver.editor.preview().unwrap().0.floaters[0].1;
    hold(&mut driver, Key::ArrowUp, 2);
    assert!(pose(&driver).position.z.abs() < 1.0, "the keys do nothing until they are asked to");

    driver.choose(&["⛵"]);
    assert!(driver.shows("Arrow keys sail"));
    hold(&mut driver, Key::ArrowUp, 10);
    hold(&mut driver, Key::ArrowRight, 6);
    let (picture, sailed) = (driver.editor.preview().unwrap().0, pose(&driver));
    assert!(sailed.position.z < -4.0 && sailed.yaw() < -0.5, "{sailed:?}");
    assert!((picture.view.unwrap().project(sailed.position).unwrap().x - 0.5).abs() < 0.02);
    assert!(picture.camera.unwrap().yaw_deg < -10.0);
    assert_eq!(driver.bytes(), before);

    driver.press(NONE, Key::Escape);
    let saved = driver.editor.document().scene.placed_floaters().remove(0);
    assert!(saved.at.y < -4.0 && saved.yaw_deg < -30.0 && !driver.shows("Arrow keys sail"), "{saved:?}");
    driver.press(CTRL, Key::Z);
    assert_eq!(driver.bytes(), before);
}

#[test]
fn a_hull_that_cannot_be_floated_is_named_and_kept_while_the_water_goes_on() {
    let folder = folder_with(sample_nodes());
    let path = folder.path().join("graph.json");
    let sheet = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/preview/meshes/quantized.gltf");
    let scene = json!({ "name": "sea", "floaters": [{ "shape": sheet }] });
    Document { scene: serde_json::from_value(scene).unwrap(), ..Document::load(&path).unwrap() }
        .save(&path)
        .unwrap();
    let mut driver = Driver::open(folder, Some(shared_graphics()));
    driver.wait(0.1);
    assert!(driver.shows("quantized.gltf") && driver.shows("enclose no volume"), "{:?}", driver.texts());
    assert_eq!(driver.editor.preview().unwrap().0.floaters.len(), 1);
    assert!(driver.bytes().contains("quantized.gltf"));
}

#[test]
fn panels_dock_and_are_remembered() {
    let mut driver = Driver::sample();
    let before = driver.find("WGSL");
    driver.drag_to(before, pos2(500.0, 890.0), PointerButton::Primary);
    driver.settle();
    driver.button(PointerButton::Primary, false);
    driver.settle();
    let docked = driver.find("WGSL");
    assert!(docked.x < 500.0);
    let mut again = Driver::open(driver.folder.clone(), None);
    assert_eq!(again.find("WGSL"), docked);
    again.choose(&["View", "Reset Panels"]);
    assert_eq!(again.find("WGSL"), before);
}

#[test]
fn chinese_and_japanese_have_glyphs() {
    let mut driver = Driver::sample();
    let has_glyphs =
        |driver: &Driver| driver.ctx.fonts(|fonts| fonts.has_glyphs(&Default::default(), "海浪泡沫さざなみ"));
    assert!(!has_glyphs(&driver));
    tideforge::editor::load_system_fonts(driver.ctx.clone()).join().unwrap();
    driver.settle();
    assert!(has_glyphs(&driver), "install fonts-noto-cjk");
}
