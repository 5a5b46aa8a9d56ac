//! The user's glTF files in the editor.

use eframe::egui::{Key, PointerButton};
use glam::Vec3;
use serde_json::json;
use tideforge::graph::{Document, Floater};

use super::driver::{CTRL, Driver, NONE, SHIFT, folder_with, graphics, sample_nodes};
use crate::preview::levels::sample;

impl Driver {
    fn drop_sample(&mut self, name: &str, answer: &str) {
        std::fs::copy(sample(name), self.path(name)).unwrap();
        self.drop_file(self.path(name));
        assert!(self.shows(&format!("What is {name}?")));
        self.choose(&[answer]);
    }
}

#[test]
fn a_dropped_model_becomes_what_the_user_says_and_each_step_can_be_undone() {
    let mut driver = Driver::sample();
    let mut scenes = vec![driver.json()["scene"].clone()];
    driver.drop_sample("island.glb", "Cancel");
    assert_eq!(driver.json()["scene"], scenes[0]);
    for (name, answer) in [("island.glb", "Scenery"), ("ship.glb", "Floater"), ("river.glb", "Water")] {
        driver.drop_sample(name, answer);
        scenes.push(driver.json()["scene"].clone());
    }
    assert_eq!(scenes[1], json!({ "name": "sea", "scenery": "island.glb" }));
    let ship = serde_json::from_value::<Floater>(scenes[2]["floaters"][0].clone()).unwrap();
    assert_eq!(ship.shape.file(), Some("ship.glb"));
    assert!((12.0..30.0).contains(&ship.at.length()), "at {}, the ship is not just off the island", ship.at);
    assert_eq!(["name", "mesh", "scenery"].map(|key| &scenes[3][key]), ["mesh", "river.glb", "island.glb"]);

    for scene in scenes.iter().rev().skip(1) {
        driver.press(CTRL, Key::Z);
        assert_eq!(driver.json()["scene"], *scene);
    }
}

#[test]
fn a_ship_dropped_by_an_island_is_in_view() {
    let mut driver = Driver::open(folder_with(sample_nodes()), Some(graphics()));
    driver.press(NONE, Key::K);
    driver.drop_sample("island.glb", "Scenery");
    driver.drop_sample("ship.glb", "Floater");
    let at = driver.editor.document().scene.placed_floaters().pop().unwrap().at;
    let uv = driver.editor.preview().unwrap().0.view.unwrap().project(Vec3::new(at.x, 0.0, at.y)).unwrap();
    assert!((uv - 0.5).abs().max_element() < 0.47, "{at} is drawn at {uv}");
}

#[test]
fn scenery_follows_save_as_and_can_be_cleared_and_picked_again() {
    let mut driver = Driver::sample();
    driver.drop_sample("island.glb", "Scenery");
    std::fs::create_dir(driver.path("deeper")).unwrap();
    driver.press(CTRL.plus(SHIFT), Key::S);
    driver.name_file("deeper/moved.json");
    let saved = |driver: &mut Driver| {
        driver.press(CTRL, Key::S);
        Document::load(driver.path("deeper/moved.json")).unwrap().scene.scenery
    };
    assert_eq!(saved(&mut driver).as_deref(), Some("../island.glb"));

    driver.choose(&["Scene", "island.glb", "none"]);
    assert_eq!(saved(&mut driver), None);
    driver.choose(&["Scenery", "island.glb"]);
    assert_eq!(saved(&mut driver).as_deref(), Some("../island.glb"));
}

#[test]
fn a_level_is_read_again_when_it_changes_and_a_bad_one_keeps_its_path() {
    let mut driver = Driver::open(folder_with(sample_nodes()), Some(graphics()));
    driver.press(NONE, Key::K);
    driver.drop_sample("island.glb", "Scenery");
    let distance_m = |driver: &Driver| driver.editor.preview().unwrap().0.camera.unwrap().distance_m;
    let island_m = distance_m(&driver);

    std::fs::write(driver.path("island.glb"), "half written").unwrap();
    driver.wait_until(|driver| driver.shows("island.glb: it is not glTF"));
    assert_eq!(driver.json()["scene"]["scenery"], "island.glb");

    std::fs::write(driver.path("island.glb"), std::fs::read(sample("ship.glb")).unwrap()).unwrap();
    driver.wait_until(|driver| !driver.shows("not glTF") && !driver.editor.is_busy());
    assert!(distance_m(&driver) < 0.7 * island_m, "the smaller model is not framed");
}

#[test]
fn floaters_leave_new_land_in_the_same_step_and_a_double_click_goes_to_a_place() {
    let mut driver = Driver::open(folder_with(sample_nodes()), Some(graphics()));
    driver.press(NONE, Key::K);
    driver.choose(&["flat", "sea", "Scene", "+ Buoy"]);
    let before = driver.json();
    driver.drop_sample("island.glb", "Scenery");
    for floater in driver.editor.document().scene.placed_floaters() {
        assert!((8.0..25.0).contains(&floater.at.length()), "{floater:?} is not just off the island");
    }

    let (picture, rect) = driver.editor.preview().unwrap();
    // The island's peak, by the bounds in its file.
    let peak_m = 5.44;
    let uv = picture.view.unwrap().project(Vec3::Y * (peak_m - 1.0)).unwrap();
    driver.clicks(rect.lerp_inside(uv.to_array().into()), PointerButton::Primary, 2);
    let target = driver.editor.preview().unwrap().0.camera.unwrap().target;
    assert!((peak_m - 1.0..peak_m).contains(&target.y) && target.with_y(0.0).length() < 4.0, "{target}");

    driver.press(CTRL, Key::Z);
    assert_eq!(driver.json(), before);
}

#[test]
fn the_bed_follows_the_level_as_it_is_chosen_and_as_its_file_changes() {
    let mut driver = Driver::with(json!({ "bed": { "type": "bed_depth" }, "out": { "type": "output" } }));
    let depths = |driver: &Driver| [0.1, 0.3, 0.5, 0.7, 0.9].map(|across| driver.thumbnail("bed", across));
    let of_cove = depths(&driver);
    driver.drop_sample("island.glb", "Scenery");
    driver.wait_until(|driver| depths(driver) != of_cove);
    let of_island = depths(&driver);
    std::fs::write(driver.path("island.glb"), std::fs::read(sample("river_bed.glb")).unwrap()).unwrap();
    driver.wait_until(|driver| !driver.editor.is_busy() && depths(driver) != of_island);
}
