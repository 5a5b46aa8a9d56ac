use eframe::egui::os::OperatingSystem;
use eframe::egui::{Event, Key, MouseWheelUnit, PointerButton, pos2, vec2};
use serde_json::{Value as Json, json};

use super::driver::{ALT, CTRL, Driver, EMPTY, NONE, SHIFT, sample_nodes};

#[test]
fn search_knows_other_tools_names_and_adds_at_the_cursor() {
    let mut driver = Driver::sample();
    for (typed, kind) in [
        ("mix", "lerp"),
        ("panner", "panner"),
        ("saturate", "saturate"),
        ("ramp", "color_ramp"),
        ("noise", "gradient_noise"),
        ("grstnr wav", "gerstner"),
    ] {
        driver.hover(pos2(100.0, 600.0));
        driver.press(NONE, Key::Space);
        driver.enter(typed);
        let id = driver.selected()[0].to_owned();
        assert_eq!(driver.node(&id)["type"], kind);
        assert!(driver.rect(&id).min.distance(pos2(100.0, 600.0)) < 10.0);
        driver.press(NONE, Key::Delete);
    }
    driver.clicks(pos2(100.0, 100.0), PointerButton::Secondary, 1);
    driver.write("multi");
    driver.choose(&["Multiply"]);
    assert_eq!(driver.selected(), ["multiply"]);
}

#[test]
fn input_that_arrives_all_in_one_slow_frame_is_not_lost() {
    let mut driver = Driver::sample();
    let (from, to) = (driver.output("wave.value"), driver.input("mix.t"));
    let button =
        |pos, pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: NONE };
    let key = |key, pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: NONE };
    driver.send([
        Event::PointerMoved(from),
        button(from, true),
        Event::PointerMoved(to),
        button(to, false),
        Event::PointerMoved(EMPTY),
        key(Key::Space, true),
        Event::Text(" ".into()),
        key(Key::Space, false),
        Event::Text("cos".into()),
        key(Key::Enter, true),
    ]);
    driver.settle();
    assert_eq!(driver.value("mix.t"), "wave");
    assert_eq!(driver.selected(), ["cos"]);
}

#[test]
fn wires_are_made_from_either_end_moved_and_pulled_off() {
    let mut driver = Driver::sample();
    driver.wire("parts.z", "parts.x");
    assert_eq!(driver.value("parts.x"), "uv");
    driver.drag(driver.input("wave.x"), driver.output("parts.y"));
    assert_eq!(driver.value("wave.x"), "parts.y");
    driver.wire("wave.value", "mix.t");
    assert_eq!(driver.value("mix.t"), "wave");
    driver.drag(driver.input("mix.t"), driver.field("out.alpha"));
    assert_eq!([driver.value("mix.t"), driver.value("out.alpha")], [Json::Null, json!("wave")]);
    driver.drag(driver.input("out.alpha"), EMPTY);
    assert_eq!(driver.value("out.alpha"), Json::Null);
    driver.holding(ALT, |driver| driver.click(driver.on_wire("mix.value", "out.color")));
    assert_eq!(driver.value("out.color"), Json::Null);
}

#[test]
fn a_refused_wire_says_why() {
    let mut driver = Driver::with(json!({
        "uv": { "type": "uv", "at": [0, 0] },
        "depth": { "type": "depth_fade", "at": [0, 150] },
        "flow": { "type": "current", "at": [250, 0] },
        "first": { "type": "sin", "at": [250, 300] },
        "second": { "type": "cos", "inputs": { "x": "first" }, "at": [500, 300] },
        "out": { "type": "output", "at": [500, 0] },
    }));
    let before = driver.bytes();
    for (from, to, reason) in [
        ("uv.uv", "out.offset", "takes width 3, but is given width 2"),
        ("depth.fade", "out.offset", "fragment-only"),
        ("second.value", "first.x", "cycle"),
        ("flow.xz", "out.current", "follows the current"),
    ] {
        driver.drag_to(driver.output(from), driver.input(to), PointerButton::Primary);
        driver.settle();
        assert!(driver.shows(reason), "while dragging: {:?}", driver.texts());
        driver.button(PointerButton::Primary, false);
        driver.settle();
        assert!(driver.shows(reason));
        assert_eq!(driver.bytes(), before);

        // Dropped in the frame that reaches the port, so before any verdict.
        driver.drag_to(driver.output(from), EMPTY, PointerButton::Primary);
        driver.pointer = driver.input(to);
        driver.button(PointerButton::Primary, false);
        assert_ne!(driver.bytes(), before);
        driver.settle();
        assert!(driver.shows(reason) && !driver.shows("unsaved"), "{:?}", driver.texts());
        driver.press(CTRL, Key::Z);
        assert_eq!(driver.bytes(), before, "it leaves no undo step");
    }

    driver.drag(driver.input("out.offset"), EMPTY);
    driver.enter("depth fade");
    assert!(driver.shows("fragment-only") && driver.node("depth_fade").is_object());
    assert_eq!(driver.value("out.offset"), Json::Null);
    driver.press(CTRL, Key::Z);
    assert_eq!(driver.bytes(), before);
}

#[test]
fn a_wire_dropped_on_nothing_offers_what_fits_and_connects_it() {
    let mut driver = Driver::sample();
    driver.drag(driver.output("uv.uv"), pos2(300.0, 150.0));
    driver.write("lambert");
    assert!(!driver.shows("Lambert"), "a Lambert node has no input two wide");
    driver.press(CTRL, Key::A);
    driver.enter("uv flip");
    assert_eq!(driver.value("uv_flip.uv"), "uv");

    driver.drag(driver.input("out.alpha"), pos2(700.0, 700.0));
    driver.enter("parameter");
    driver.enter("opacity");
    assert_eq!(driver.value("out.alpha"), "opacity");
    let node = driver.node("opacity");
    assert_eq!(
        [&node["inputs"], &node["settings"]],
        [&json!({ "value": 1 }), &json!({ "min": 0, "max": 1 })]
    );
}

#[test]
fn a_node_dropped_on_a_wire_is_spliced_in_and_dissolves_out() {
    let mut driver = Driver::sample();
    let grip = driver.header("wave") - driver.rect("wave").center();
    driver.drag(driver.header("wave"), driver.on_wire("parts.y", "mix.t") + grip);
    assert_eq!([driver.value("wave.x"), driver.value("mix.t")], ["parts.y", "wave"]);
    driver.press(CTRL, Key::Delete);
    assert_eq!([driver.node("wave"), driver.value("mix.t")], [Json::Null, json!("parts.y")]);
}

#[test]
fn a_held_letter_and_a_click_add_a_node() {
    let mut driver = Driver::sample();
    let zoomed = driver.rect("uv");
    for (key, notches, kind) in
        [(Key::M, 0, "multiply"), (Key::A, 0, "add"), (Key::Num3, 0, "vec3"), (Key::A, 1, "abs")]
    {
        driver.key(key, true);
        (0..notches).for_each(|_| driver.scroll(MouseWheelUnit::Line, vec2(0.0, -1.0)));
        // Far enough from the edge that the view need not move to show the node.
        driver.click(EMPTY - vec2(0.0, 150.0));
        driver.key(key, false);
        assert_eq!(driver.selected(), [kind]);
    }
    assert_eq!(driver.rect("uv"), zoomed, "neither the wheel nor A moved the view");
}

#[test]
fn a_swipe_picks_among_a_letters_nodes_by_its_length_not_its_events() {
    // As macOS sends a short swipe, and as Windows does.
    for (unit, step) in [(MouseWheelUnit::Point, 1.0), (MouseWheelUnit::Line, 0.025)] {
        let mut driver = Driver::sample();
        driver.hover(EMPTY);
        driver.key(Key::A, true);
        (0..30).for_each(|_| driver.scroll(unit, vec2(0.0, -step)));
        driver.click(EMPTY);
        assert_eq!(driver.selected(), ["abs"]);
    }
}

#[test]
fn help_names_the_keys_of_the_system() {
    let mut driver = Driver::sample();
    driver.press(NONE, Key::F1);
    for (system, keys) in [(OperatingSystem::Windows, "Ctrl+drag"), (OperatingSystem::Mac, "Cmd+drag")] {
        driver.ctx.set_os(system);
        driver.settle();
        assert!(driver.shows(keys) && driver.shows("Ctrl") == (system == OperatingSystem::Windows));
    }
}

#[test]
fn boxes_and_shift_select_and_a_drag_is_one_step() {
    let mut driver = Driver::sample();
    let before = driver.bytes();
    driver.drag(driver.rect("uv").min - vec2(15.0, 40.0), driver.rect("parts").center());
    assert_eq!(driver.selected(), ["parts", "uv"]);
    driver.holding(SHIFT, |driver| ["wave", "uv"].into_iter().for_each(|id| driver.click(driver.header(id))));
    assert_eq!(driver.selected(), ["parts", "wave"]);

    driver.drag(driver.header("parts"), driver.header("parts") + vec2(0.0, 100.0));
    assert_eq!(
        [&driver.node("parts")["at"], &driver.node("wave")["at"]],
        [&json!([220, 100]), &json!([220, 360])]
    );
    let moved = driver.bytes();
    driver.press(CTRL, Key::Z);
    assert_eq!(driver.bytes(), before);
    driver.press(CTRL | SHIFT, Key::Z);
    assert_eq!(driver.bytes(), moved);

    driver.drag_to(driver.header("parts"), EMPTY, PointerButton::Primary);
    driver.press(NONE, Key::Escape);
    driver.button(PointerButton::Primary, false);
    assert_eq!(driver.bytes(), moved);
}

#[test]
fn values_are_dragged_and_typed_in_place() {
    let mut driver = Driver::sample();
    let before = driver.bytes();
    driver.drag(driver.field("out.alpha"), driver.field("out.alpha") - vec2(90.0, 0.0));
    assert!((0.3..0.7).contains(&driver.value("out.alpha").as_f64().unwrap()));
    assert_eq!(driver.node("out")["at"], json!([720, 0]));
    driver.press(CTRL, Key::Z);
    assert_eq!(driver.bytes(), before);

    for (typed, value) in
        [("0,25", json!(0.25)), ("1/8", json!(0.125)), ("1e999", json!(0.125)), ("1, 2, 3", json!([1, 2, 3]))]
    {
        driver.click(driver.field("wave.x"));
        driver.enter(typed);
        assert_eq!(driver.value("wave.x"), value);
    }
    driver.click(driver.field("out.alpha"));
    driver.write("0.5");
    driver.press(NONE, Key::Tab);
    driver.enter("0.75");
    assert_eq!([driver.value("out.alpha"), driver.value("out.clip")], [0.5, 0.75]);
    driver.click(driver.field("out.clip"));
    driver.press(NONE, Key::Backspace);
    driver.press(NONE, Key::Enter);
    assert_eq!(driver.value("out.clip"), Json::Null);
    driver.choose(&["blend", "add"]);
    assert_eq!(driver.node("out")["settings"]["blend"], "add");
}

#[test]
fn duplicates_keep_their_sources_and_pastes_cross_windows() {
    let mut driver = Driver::sample();
    driver.select(&["parts", "mix"]);
    driver.send([Event::Copy]);
    driver.press(CTRL, Key::D);
    assert_eq!(driver.selected(), ["mix_2", "parts_2"]);
    assert_eq!([driver.value("mix_2.t"), driver.value("parts_2.x")], ["parts_2.y", "uv"]);

    let mut other = Driver::with(json!({ "uv": { "type": "time" }, "mix": { "type": "output" } }));
    other.send([Event::Paste(driver.clipboard.clone())]);
    assert_eq!([other.value("mix_2.t"), other.value("parts.x")], [json!("parts.y"), Json::Null]);
    other.send([Event::Paste("a shopping list".into())]);
    other.settle();
    assert!(other.shows("The clipboard holds no nodes"));
    other.send([Event::Cut]);
    assert_eq!(other.editor.document().graph.nodes.len(), 2);
}

#[test]
fn a_stroke_cuts_the_wires_it_crosses_and_a_double_click_reroutes() {
    let mut driver = Driver::sample();
    let middle = driver.on_wire("uv.uv", "parts.x");
    driver.holding(CTRL, |driver| driver.drag(middle - vec2(3.0, 150.0), middle + vec2(2.0, 140.0)));
    assert_eq!([driver.value("parts.x"), driver.value("mix.t")], [Json::Null, json!("parts.y")]);
    driver.press(CTRL, Key::Z);
    driver.clicks(driver.on_wire("parts.y", "mix.t"), PointerButton::Primary, 2);
    assert_eq!([driver.value("reroute.x"), driver.value("mix.t")], ["parts.y", "reroute"]);
}

#[test]
fn a_frame_is_named_and_carries_its_nodes() {
    let mut driver = Driver::sample();
    driver.select(&["mix", "out"]);
    driver.press(CTRL, Key::J);
    driver.enter("水の色");
    let title = driver.find("水の色");
    driver.drag(title, title + vec2(0.0, 200.0));
    let y = |id: &str| driver.node(id)["at"][1].as_i64().unwrap();
    assert!((190..=210).contains(&y("mix")) && y("out") == y("mix") && y("parts") == 0);
    driver.press(NONE, Key::Delete);
    assert!(driver.editor.document().graph.frames.is_empty() && driver.node("mix").is_object());
}

#[test]
fn renaming_keeps_wires_and_refuses_a_taken_name() {
    let mut driver = Driver::sample();
    driver.clicks(driver.header("parts"), PointerButton::Primary, 2);
    driver.enter("axes");
    assert_eq!(driver.value("mix.t"), "axes.y");
    driver.press(NONE, Key::F2);
    driver.enter("uv");
    assert!(driver.shows("already a node named uv") && driver.node("axes").is_object());
}

#[test]
fn the_view_pans_zooms_and_frames_without_editing() {
    let mut driver = Driver::sample();
    let (before, start) = (driver.bytes(), driver.rect("mix"));
    driver.drag_with(EMPTY, EMPTY + vec2(40.0, -80.0), PointerButton::Middle);
    driver.drag_with(driver.header("mix"), driver.header("mix") + vec2(40.0, 0.0), PointerButton::Secondary);
    driver.holding(ALT, |driver| driver.drag(EMPTY, EMPTY + vec2(0.0, 40.0)));
    driver.scroll(MouseWheelUnit::Point, vec2(-10.0, 5.0));
    assert_eq!(driver.rect("mix"), start.translate(vec2(70.0, -35.0)));

    let fixed = driver.rect("mix").min;
    driver.hover(fixed);
    driver.scroll(MouseWheelUnit::Line, vec2(0.0, 2.0));
    let wheeled = driver.rect("mix");
    driver.send([Event::Zoom(0.25)]);
    assert!(
        wheeled.width() > 1.2 * start.width()
            && (driver.rect("mix").width() - wheeled.width() / 4.0).abs() < 1.5
    );
    assert!(driver.rect("mix").min.distance(fixed) < 1.5);

    driver.press(NONE, Key::A);
    assert_eq!(driver.rect("mix"), start);
    let middle = driver.rect("uv").union(driver.rect("out")).union(driver.rect("wave")).center();
    driver.select(&["wave"]);
    driver.press(NONE, Key::F);
    assert!(driver.rect("wave").center().distance(middle) < 2.0);
    assert_eq!(driver.bytes(), before);
}

#[test]
fn nodes_move_and_wire_at_every_zoom() {
    for zoom in [0.3, 0.5, 0.7, 1.3] {
        let mut driver = Driver::sample();
        driver.hover(driver.rect("mix").min);
        driver.send([Event::Zoom(zoom)]);
        driver.wire("parts.y", "wave.x");
        driver.drag(driver.input("mix.t"), driver.input("mix.a"));
        driver.drag(driver.header("wave"), driver.header("wave") + vec2(0.0, 100.0 * zoom));
        assert_eq!([driver.value("wave.x"), driver.value("mix.a")], ["parts.y"; 2], "at {zoom}");
        assert_eq!(driver.node("wave")["at"], json!([220, 360]), "at {zoom}");

        driver.hover(driver.header("mix") + vec2(20.0, 8.0) * zoom);
        driver.button(PointerButton::Primary, true);
        driver.wait(2.0);
        driver.button(PointerButton::Primary, false);
        assert_eq!(driver.selected(), ["mix"], "a slow click at {zoom}");
    }
}

/// Nodes far from the pointer have no widget, and must look as they will when they get one.
#[test]
fn a_node_that_the_pointer_leaps_to_stays_as_drawn_and_takes_the_press() {
    let node = |i: usize| (format!("n{i}"), json!({ "type": "lerp", "at": [i % 6 * 170, i / 6 * 180] }));
    for zoom in [0.15, 0.4, 0.7, 1.0] {
        let mut driver = Driver::with((0..30).map(node).collect());
        driver.press(NONE, Key::Home);
        driver.hover(driver.header("n0"));
        driver.send([Event::Zoom(zoom)]);
        driver.settle();
        let last = driver.rect("n29");
        let texts = |driver: &Driver| -> Vec<_> {
            let places = driver.placed_texts().into_iter().map(|(_, rect)| rect);
            places.filter(|rect| last.contains_rect(*rect)).collect()
        };
        let before = texts(&driver);
        let pos = last.center_bottom() - vec2(0.0, 2.0);
        let button =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: NONE };
        driver.send([Event::PointerMoved(pos), button(true), button(false)]);
        driver.settle();
        assert_eq!((driver.selected(), texts(&driver)), (vec!["n29"], before), "at {zoom}");
    }
}

#[test]
fn a_reroute_is_wired_by_its_ends_and_moved_by_its_middle() {
    let mut nodes = sample_nodes();
    nodes["bend"] = json!({ "type": "reroute", "at": [100, 400] });
    let mut driver = Driver::with(nodes);
    driver.wire("uv.uv", "bend.x");
    driver.wire("bend.value", "wave.x");
    assert_eq!([driver.value("bend.x"), driver.value("wave.x")], ["uv", "bend"]);
    let before = driver.rect("bend");
    driver.drag(before.center(), before.center() + vec2(0.0, 60.0));
    assert!(driver.rect("bend").top() > before.bottom());
}

#[test]
fn menus_show_shortcuts_and_lay_the_graph_out() {
    let mut driver = Driver::with(json!({
        "a": { "type": "uv", "at": [0, 0] },
        "b": { "type": "split", "inputs": { "x": "a" }, "at": [0, 0] },
        "c": { "type": "output", "inputs": { "color": "b" }, "at": [0, 0] },
    }));
    driver.choose(&["Node"]);
    assert!(driver.shows("Ctrl+L") && driver.shows("Ctrl+G"));
    driver.choose(&["Lay Out"]);
    assert!(
        driver.rect("a").right() < driver.rect("b").left()
            && driver.rect("b").right() < driver.rect("c").left()
    );
    driver.clicks(driver.header("a"), PointerButton::Secondary, 1);
    driver.choose(&["Delete"]);
    assert_eq!([driver.node("a"), driver.value("b.x")], [Json::Null, Json::Null]);
}

#[test]
fn a_chain_of_any_length_dissolves_to_its_source() {
    for length in [1, 2, 3, 4, 5, 8, 9, 20_000] {
        let mut graph = tideforge::graph::Graph::default();
        let mut reader = tideforge::graph::Node::new("sin");
        reader.inputs.insert("x".into(), json!(format!("n{length}")).into());
        graph.add("reader", reader);
        graph
            .bypass((1..=length).map(|i| (format!("n{i}"), format!("n{}", i - 1).as_str().into())).collect());
        assert_eq!(graph.nodes["reader"].wire("x"), Some(&"n0".into()));
    }
}

#[test]
fn a_graph_takes_one_screen_output() {
    let mut driver = Driver::sample();
    for _ in 0..2 {
        driver.send([Event::Paste(
            json!({ "format": 1, "nodes": { "a": { "type": "screen_output" } } }).to_string(),
        )]);
        driver.settle();
    }
    let nodes = tideforge::graph::Document::parse(&driver.bytes(), "").unwrap().graph.nodes;
    assert_eq!(nodes.values().filter(|node| node.kind == "screen_output").count(), 1);
}

#[test]
fn a_paste_adds_something_that_can_be_saved_or_says_why_not() {
    let mut driver = Driver::sample();
    let before = driver.bytes();
    for (nodes, reason) in [
        (r#""Nodes": { "a": { "type": "sin" } }"#, "nothing under nodes"),
        (r#""nodes": { "a": { "type": "output" } }"#, "one Output node"),
    ] {
        driver.send([Event::Paste(format!(r#"{{ "format": 1, {nodes} }}"#))]);
        driver.settle();
        assert!(driver.shows(reason) && driver.bytes() == before, "{:?}", driver.texts());
    }
    let far = json!({ "a": { "type": "sin", "at": [1e308, 0] }, "b": { "type": "sin", "at": [-1e308, 0] } });
    driver.send([Event::Paste(json!({ "format": 1, "nodes": far }).to_string())]);
    assert_eq!(tideforge::graph::Document::parse(&driver.bytes(), "").unwrap().graph.nodes.len(), 7);
}
