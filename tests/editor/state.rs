//! The editor's own files, when they are shared, edited by hand or damaged.

use std::fs;

use eframe::egui::Key;
use serde_json::{Value as Json, json};

use super::driver::{CTRL, Driver, NONE, SHIFT};

const PREFERENCES: &str = "state/preferences.json";

impl Driver {
    fn preferences(&self) -> Json {
        serde_json::from_str(&fs::read_to_string(self.path(PREFERENCES)).unwrap()).unwrap()
    }

    fn restarted_with(&self, preferences: &str) -> Self {
        fs::write(self.path(PREFERENCES), preferences).unwrap();
        Self::open(self.folder.clone(), None)
    }
}

#[test]
fn a_bad_preference_is_named_and_costs_no_other() {
    let driver = Driver::sample();
    for (text, fault, wheel_pans) in [
        ("\u{feff}{\r\n\"wheel_pans\": true\r\n}", None, true),
        (r#"{ "wheel_pans": true, "thumbnails": "no" }"#, Some("thumbnails: invalid type"), true),
        (r#"{ "wheel_pans": true, "Thumbnails": false }"#, Some("unknown field Thumbnails"), true),
        (r#"{ "wheel_pans": true, "dock": {} }"#, Some("dock: missing field"), true),
        (r#"{ "wheel_pans": true, }"#, Some("trailing comma at line 1"), false),
    ] {
        let again = driver.restarted_with(text);
        assert_eq!(again.preferences()["wheel_pans"], wheel_pans, "{text}");
        assert_eq!(again.shows("preferences.json"), fault.is_some());
        if let Some(fault) = fault {
            assert!(again.shows(fault), "{:?}", again.texts());
            assert_eq!(fs::read_to_string(driver.path("state/preferences.damaged.json")).unwrap(), text);
        }
    }
}

/// The JSON pointer of every number.
fn numbers(json: &Json, at: String) -> Vec<String> {
    match json {
        Json::Number(_) => vec![at],
        Json::Array(items) => {
            items.iter().zip(0..).flat_map(|(item, i)| numbers(item, format!("{at}/{i}"))).collect()
        }
        Json::Object(keys) => {
            keys.iter().flat_map(|(key, item)| numbers(item, format!("{at}/{key}"))).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn no_number_in_the_saved_panels_brings_the_editor_down() {
    let driver = Driver::sample();
    let sound = driver.preferences();
    for pointer in numbers(&sound["dock"], "/dock".to_owned()) {
        for number in [json!(0), json!(11), json!(-1), json!(1e39)] {
            let mut preferences = sound.clone();
            *preferences.pointer_mut(&pointer).unwrap() = number.clone();
            let mut again = driver.restarted_with(&preferences.to_string());
            again.choose(&["View", "Reset Panels"]);
            assert!(["Graph", "Preview", "WGSL"].iter().all(|tab| again.shows(tab)), "{pointer}: {number}");
        }
    }
}

#[test]
fn one_editor_keeps_what_another_remembers() {
    let mut first = Driver::sample();
    let mut second = Driver::open(first.folder.clone(), None);
    first.press(CTRL, Key::E);
    first.press(NONE, Key::Enter);
    first.choose(&["Export", "Export on Save"]);
    second.press(CTRL | SHIFT, Key::S);
    second.enter("other");
    let recent = second.preferences()["recent"].clone();
    assert_eq!(
        [&recent[0]["path"], &recent[1]["export"]["on_save"]],
        [&json!(first.path("other.json")), &json!(true)]
    );
}

#[test]
fn a_damaged_recovery_copy_is_named_and_left_for_the_user() {
    let mut driver = Driver::sample();
    driver.set_wave("7");
    let (folder, drafts) = (driver.folder.clone(), driver.path("state/recovery"));
    drop(driver);
    let path = fs::read_dir(drafts).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read_to_string(&path).unwrap();
    for damaged in [&whole[..whole.len() / 2], &whole.replace("format", "form"), ""] {
        fs::write(&path, damaged).unwrap();
        let mut driver = Driver::open(folder.clone(), None);
        driver.choose(&["Recover"]);
        assert!(driver.shows(path.to_str().unwrap()), "{:?}", driver.texts());
        assert_eq!(fs::read_to_string(&path).unwrap(), damaged);
    }
}
