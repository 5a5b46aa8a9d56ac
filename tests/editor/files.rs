use std::fs;

use eframe::egui::{Key, ViewportCommand};
use serde_json::json;
use tideforge::export::Target;
use tideforge::graph::Document;

use super::driver::{CTRL, Driver, NONE, folder_with, sample_nodes};

impl Driver {
    pub fn set_wave(&mut self, number: &str) {
        self.click(self.field("wave.x"));
        self.enter(number);
    }

    pub fn on_disk(&self) -> String {
        fs::read_to_string(self.path("graph.json")).unwrap()
    }
}

#[test]
fn one_changed_value_is_one_changed_line_even_while_it_is_being_typed() {
    let mut driver = Driver::sample();
    let before = driver.on_disk();
    driver.click(driver.field("wave.x"));
    driver.write("0.3");
    driver.press(CTRL, Key::S);
    let after = driver.on_disk();
    let changed: Vec<_> = after.lines().zip(before.lines()).filter(|(new, old)| new != old).collect();
    assert!(
        matches!(changed[..], [(line, _)] if line.contains("0.3"))
            && after.lines().count() == before.lines().count()
    );
    driver.press(CTRL, Key::Z);
    driver.press(CTRL, Key::S);
    assert_eq!(driver.on_disk(), before);
}

#[test]
fn an_untouched_file_is_left_as_it_was_typed() {
    let (folder, typed) =
        (folder_with(json!({})), "\u{feff}{\"nodes\":{\"o\":{\"type\":\"output\"}},\r\n\"format\":1}");
    fs::write(folder.path().join("graph.json"), typed).unwrap();
    let mut driver = Driver::open(folder, None);
    driver.press(CTRL, Key::S);
    assert_eq!(driver.on_disk(), typed);
}

#[test]
fn closing_or_opening_over_unsaved_changes_asks_first() {
    let mut driver = Driver::sample();
    driver.close();
    assert!(!driver.commands.contains(&ViewportCommand::CancelClose));
    driver.set_wave("7");
    driver.press(CTRL, Key::N);
    driver.choose(&["Cancel"]);
    driver.close();
    assert!(
        driver.commands.contains(&ViewportCommand::CancelClose)
            && !driver.commands.contains(&ViewportCommand::Close)
    );
    driver.choose(&["Save"]);
    assert!(driver.commands.contains(&ViewportCommand::Close) && driver.on_disk().contains("\"x\": 7"));

    driver.set_wave("8");
    driver.press(CTRL, Key::N);
    driver.choose(&["Don't Save"]);
    assert_eq!(driver.editor.document().graph.nodes.len(), 1);
    driver.choose(&["File", "Open Recent", "graph.json"]);
    assert_eq!(driver.value("wave.x"), 7);
}

#[test]
fn a_failed_save_says_so_and_leaves_the_old_file_and_the_work() {
    let mut driver = Driver::sample();
    let (before, path) = (driver.on_disk(), driver.path("graph.json"));
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    driver.set_wave("7");
    driver.press(CTRL, Key::Q);
    driver.choose(&["Save"]);
    assert!(driver.shows("The graph was not saved") && !driver.commands.contains(&ViewportCommand::Close));
    assert!(driver.on_disk() == before && driver.value("wave.x") == 7);
}

#[test]
fn someone_elses_change_is_loaded_or_asked_about() {
    let mut driver = Driver::sample();
    let theirs = |driver: &Driver, kind: &str| {
        fs::write(driver.path("graph.json"), driver.on_disk().replace("\"sin\"", kind)).unwrap()
    };
    theirs(&driver, "\"cos\"");
    driver.wait_until(|driver| driver.node("wave")["type"] == "cos");
    driver.press(CTRL, Key::Z);
    driver.press(CTRL, Key::S);

    driver.set_wave("7");
    theirs(&driver, "\"abs\"");
    driver.press(CTRL, Key::S);
    driver.press(NONE, Key::Escape);
    assert!(driver.on_disk().contains("abs") && driver.value("wave.x") == 7);
    driver.press(CTRL, Key::S);
    driver.choose(&["Overwrite"]);
    assert_eq!(driver.on_disk(), driver.bytes());
    assert!(fs::read_to_string(driver.path("graph.json.1.bak")).unwrap().contains("abs"));
    driver.set_wave("8");
    driver.press(CTRL, Key::S);
    assert!(!driver.path("graph.json.2.bak").exists());
}

#[test]
fn saving_or_exporting_over_another_file_keeps_it() {
    let mut driver = Driver::sample();
    for (modifiers, key, stem, name) in
        [(CTRL | super::driver::SHIFT, Key::S, "other", "other.json"), (CTRL, Key::E, "mine", "mine.wgsl")]
    {
        fs::write(driver.path(name), "by hand").unwrap();
        driver.press(modifiers, key);
        driver.name_file(stem);
        driver.choose(&["Replace"]);
        assert!(driver.shows(&format!("{name}.1.bak")), "{:?}", driver.texts());
        assert_eq!(fs::read_to_string(driver.path(&format!("{name}.1.bak"))).unwrap(), "by hand");
    }
}

#[test]
fn each_scene_keeps_its_camera_through_switching_and_undoing() {
    let folder = folder_with(sample_nodes());
    let path = folder.path().join("graph.json");
    let scene = serde_json::from_value(json!({ "name": "sea", "camera": { "pitch_deg": 50 } })).unwrap();
    Document { scene, ..Document::load(&path).unwrap() }.save(&path).unwrap();
    let mut driver = Driver::open(folder, None);
    let saved = |driver: &mut Driver| {
        driver.press(CTRL, Key::S);
        Document::load(&path).unwrap().scene.camera.map(|camera| (camera.pitch_deg, camera.orthographic))
    };
    driver.choose(&["sea", "pool"]);
    assert_eq!(saved(&mut driver), None);
    driver.choose(&["pool", "lake", "lake", "sea"]);
    assert_eq!(saved(&mut driver), Some((50.0, false)));

    driver.choose(&["sea", "pool", "Ortho"]);
    driver.press(CTRL, Key::Z);
    driver.set_wave("7");
    assert_eq!(saved(&mut driver), Some((50.0, false)));
    driver.choose(&["Ortho", "sea", "lake", "lake", "sea"]);
    assert_eq!(saved(&mut driver), Some((50.0, true)));
}

#[test]
fn unknown_nodes_and_errors_survive_an_edit_and_a_save() {
    let mut nodes = sample_nodes();
    nodes["alien"] = json!({
        "type": "from_the_future", "at": [480, 260], "glow": true,
        "inputs": { "seed": "uv", "bad": [1, 2, 3, 4, 5], "lost": "nobody.home" }, "settings": { "mode": { "deep": [1] } },
    });
    nodes["out"]["inputs"]["alpha"] = json!("alien.some_port");
    let mut driver = Driver::with(nodes.clone());
    assert!(driver.shows("unknown node type"));
    driver.set_wave("7");
    driver.press(CTRL, Key::S);
    nodes["wave"]["inputs"] = json!({ "x": 7 });
    assert_eq!(serde_json::from_str::<serde_json::Value>(&driver.on_disk()).unwrap()["nodes"], nodes);
}

#[test]
fn each_crashed_editors_work_is_offered_back_but_not_a_running_ones() {
    let mut first = Driver::sample();
    let (folder, mut second) = (first.folder.clone(), Driver::open(first.folder.clone(), None));
    for (driver, number) in [(&mut first, "11"), (&mut second, "22")] {
        driver.set_wave(number);
        driver.wait(1.5);
    }
    assert!(!Driver::open(folder.clone(), None).shows("Recover"));

    // A copy of the state, taken while both run, is what a power cut would leave.
    let after = folder_with(sample_nodes());
    fs::create_dir_all(after.path().join("state/recovery")).unwrap();
    for entry in fs::read_dir(folder.path().join("state/recovery")).unwrap().flatten() {
        fs::copy(entry.path(), after.path().join("state/recovery").join(entry.file_name())).unwrap();
    }
    let recover = |_| {
        let mut driver = Driver::open(after.clone(), None);
        driver.choose(&["Recover"]);
        driver
    };
    let mut recovered = [0, 1].map(recover);
    recovered.sort_by_key(|driver| driver.value("wave.x").as_i64());
    assert_eq!(recovered.each_ref().map(|driver| driver.value("wave.x")), [11, 22]);
    recovered[0].press(CTRL, Key::S);
    assert!(first.on_disk().contains("\"x\": 11"));
    recovered[1].press(CTRL, Key::Q);
    recovered[1].choose(&["Don't Save"]);
    drop(recovered);
    assert!(!Driver::open(after, None).shows("Recover"));
}

#[test]
fn a_preset_from_the_gallery_is_saved_as_a_new_file() {
    let mut driver = Driver::sample();
    let name = tideforge::presets::names().next().unwrap();
    let shipped = tideforge::presets::load(name).unwrap();
    driver.choose(&["Presets", "Gallery…", &shipped.title]);
    assert_eq!(driver.editor.document().graph, shipped.graph);
    driver.press(CTRL, Key::A);
    driver.press(NONE, Key::Delete);
    driver.press(CTRL, Key::S);
    driver.name_file("graph");
    assert!(driver.shows("Replace the file?"), "graph.json exists");
    driver.choose(&["Cancel"]);
    driver.press(CTRL, Key::S);
    driver.enter("mine");
    assert!(Document::load(driver.path("mine.json")).unwrap().graph.nodes.is_empty());

    driver.press(CTRL, Key::O);
    let listed = driver.texts().into_iter().rfind(|text| text.ends_with("graph.json")).unwrap().to_owned();
    driver.choose(&[&listed]);
    driver.press(NONE, Key::Enter);
    assert_eq!(driver.bytes(), driver.on_disk());
}

#[test]
fn a_dropped_shader_forge_file_opens_unsaved_with_its_notes() {
    let mut driver = Driver::sample();
    let path = driver.path("old.shader");
    fs::write(&path, "Shader \"no graph here\" {}").unwrap();
    driver.drop_file(path.clone());
    assert!(driver.shows("The file could not be opened") && driver.node("wave").is_object());
    driver.press(NONE, Key::Enter);

    let source = "/*SF_DATA;ver:1.38;sub:START;pass:START;ps:lico:0;n:type:ShaderForge.SFN_Final,id:1,x:33000,y:32000,\
                  varname:a|emission-2-OUT,olwid-2-OUT;n:type:ShaderForge.SFN_Vector1,id:2,x:32700,y:32000,varname:b,v1:0.25;pass:END;sub:END;*/";
    fs::write(&path, source).unwrap();
    driver.drop_file(path.clone());
    assert!(driver.shows("Imported from Shader Forge"), "{:?}", driver.texts());
    driver.press(NONE, Key::Enter);
    assert!(
        driver.texts().iter().any(|text| text.to_lowercase().contains("outline")),
        "{:?}",
        driver.texts()
    );
    driver.press(CTRL, Key::S);
    assert!(driver.editor.is_choosing_file() && fs::read_to_string(path).unwrap() == source);
}

#[test]
fn an_export_after_save_as_is_the_command_lines() {
    let mut driver = Driver::sample();
    driver.press(CTRL | super::driver::SHIFT, Key::S);
    driver.enter("lagoon");
    driver.press(CTRL, Key::E);
    driver.press(NONE, Key::Enter);
    let from_editor = fs::read_to_string(driver.path("lagoon.wgsl")).unwrap();
    fs::remove_file(driver.path("lagoon.wgsl")).unwrap();
    crate::support::tideforge(driver.folder.path(), &["export", "lagoon.json", "-o", "lagoon.wgsl"], "");
    assert_eq!(fs::read_to_string(driver.path("lagoon.wgsl")).unwrap(), from_editor);
}

#[test]
fn every_target_is_in_the_menu_and_saving_can_export() {
    let mut driver = Driver::sample();
    driver.choose(&["Export"]);
    assert!(Target::ALL.iter().all(|target| driver.shows(target.label())));
    driver.choose(&[&format!("{}…", Target::Wgsl.label())]);
    driver.name_file("water");
    let exported = |driver: &Driver| fs::read_to_string(driver.path("water.wgsl")).unwrap();
    let first = exported(&driver);
    tideforge::codegen::validate(&first).unwrap();

    driver.choose(&["Export", "Export on Save"]);
    let mut again = Driver::open(driver.folder.clone(), None);
    again.wire("parts.x", "mix.t");
    assert_eq!(exported(&again), first);
    again.press(CTRL, Key::S);
    let second = exported(&again);
    assert_ne!(second, first);

    again.click(again.field("wave.x"));
    again.enter("1 2");
    again.wire("wave.value", "out.color");
    again.select(&["out"]);
    again.press(NONE, Key::Delete);
    again.press(CTRL, Key::E);
    assert!(again.shows("Nothing was exported") && exported(&again) == second);
}

/// The sample graph, exported to `graph.wgsl` on each save, and since rewired to mix by U.
fn exporting_on_save() -> Driver {
    let mut driver = Driver::sample();
    driver.press(CTRL, Key::E);
    driver.press(NONE, Key::Enter);
    driver.choose(&["Export", "Export on Save"]);
    driver.wire("parts.x", "mix.t");
    driver
}

fn mixes_by_u(path: &std::path::Path) -> bool {
    fs::read_to_string(path).unwrap().contains("uv.x")
}

#[test]
fn quitting_waits_for_an_export_and_stops_at_a_failed_one() {
    let mut driver = exporting_on_save();
    assert!(!mixes_by_u(&driver.path("graph.wgsl")));
    driver.press(CTRL, Key::Q);
    driver.key(Key::Enter, true);
    while !driver.commands.contains(&ViewportCommand::Close) {
        assert!(driver.editor.is_busy());
        driver.send([]);
    }
    assert!(mixes_by_u(&driver.path("graph.wgsl")));

    let mut driver = exporting_on_save();
    fs::remove_file(driver.path("graph.wgsl"))
        .and_then(|()| fs::create_dir(driver.path("graph.wgsl")))
        .unwrap();
    driver.press(CTRL, Key::Q);
    driver.choose(&["Save"]);
    assert!(driver.shows("Nothing was exported") && !driver.commands.contains(&ViewportCommand::Close));
    assert_eq!(driver.on_disk(), driver.bytes());
}

#[test]
fn the_newest_export_is_written_even_if_the_editor_goes_down() {
    let mut driver = exporting_on_save();
    let (_folder, path) = (driver.folder.clone(), driver.path("graph.wgsl"));
    driver.holding(CTRL, |driver| {
        [Key::Z, Key::E, Key::Y, Key::E].map(|key| driver.key(key, true)).into_iter().collect()
    });
    drop(driver);
    assert!(mixes_by_u(&path));
}

#[test]
fn undoing_back_to_the_saved_state_is_no_unsaved_change() {
    let mut driver = Driver::sample();
    driver.set_wave("7");
    driver.press(CTRL, Key::S);
    for (key, is_unsaved) in [(Key::Z, true), (Key::Y, false), (Key::Z, true)] {
        driver.press(CTRL, key);
        assert_eq!(driver.shows("unsaved"), is_unsaved);
    }
    driver.set_wave("8");
    assert!(driver.shows("unsaved"), "as many steps in as the saved state, but another");
}

#[test]
fn the_work_of_an_editor_that_was_still_dying_is_offered_a_moment_later() {
    let mut dying = Driver::sample();
    dying.set_wave("11");
    dying.wait(1.5);
    let mut next = Driver::open(dying.folder.clone(), None);
    assert!(!next.shows("Recover"));
    drop(dying);
    next.wait(4.0);
    next.settle();
    next.choose(&["Recover"]);
    assert_eq!(next.value("wave.x"), 11);
}

#[test]
fn a_folder_export_does_not_scatter_its_files_among_others() {
    let mut driver = Driver::sample();
    for _ in 0..2 {
        driver.choose(&["Export", &format!("{}…", Target::Glsl.label())]);
        driver.press(NONE, Key::Enter);
        assert!(driver.path("graph/water.frag").is_file() && !driver.path("water.frag").exists());
        fs::remove_file(driver.path("graph/water.frag")).unwrap();
    }
}

#[test]
fn an_earlier_bevy_export_is_filled_again() {
    let mut driver = Driver::sample();
    let folder = driver.folder.path().to_owned();
    let export = tideforge::export::Export::new(driver.editor.document(), &Target::Bevy.into()).unwrap();
    export.write(&folder).unwrap();
    fs::remove_file(folder.join("water.wesl")).unwrap();
    driver.choose(&["Export", &format!("{}…", Target::Bevy.label())]);
    driver.press(NONE, Key::Enter);
    assert!(folder.join("water.wesl").is_file() && !folder.join("graph").exists());
}
