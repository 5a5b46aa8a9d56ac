//! The scene that the graph is shown in: place, sky and floaters. It is saved with the graph.

use std::path::PathBuf;

use eframe::egui::{Button, Ui};
use glam::DVec2;

use super::row_with_button;
use crate::editor::widgets::{self, Field};
use crate::editor::workspace::command::{Action, FileUse, ModelUse};
use crate::editor::workspace::{Sailing, Workspace};
use crate::graph::{Floater, FloaterMode, FloaterShape, Scene, SceneName, Sky};

pub const SHAPES: [&str; 5] = ["Crate", "Buoy", "Ball", "Boat", "Leaf"];

pub fn choose_scene(mut field: Field, label: &str, workspace: &mut Workspace) {
    let scene = &workspace.session.document().scene;
    match field
        .choice(label, scene.name.as_str(), &SceneName::ALL.map(SceneName::as_str))
        .map(|index| SceneName::ALL[index])
    {
        Some(SceneName::Mesh) if scene.mesh.is_none() => {
            workspace.actions.push(Action::Browse(FileUse::Model(ModelUse::Water)))
        }
        Some(name) if name != scene.name => workspace.switch_scene(|scene| scene.rename(name)),
        _ => {}
    }
}

/// A floater's own rows. True if it is to be removed.
pub fn floater_rows(ui: &mut Ui, floater: &mut Floater) -> bool {
    const MODES: [(FloaterMode, &str); 2] =
        [(FloaterMode::Buoyant, "buoyant"), (FloaterMode::Ride, "rides the surface")];
    let (mut field, is_removed) = row_with_button(ui, "mode", Some(("🗙", "Remove")));
    let mode = field.choice(
        floater.shape.index().map_or(file_name(floater.shape.name()), |index| SHAPES[index]),
        MODES[floater.mode as usize].1,
        &MODES.map(|(_, name)| name),
    );
    floater.mode = mode.map_or(floater.mode, |index| MODES[index].0);
    row_with_button(ui, "yaw", None).0.slider("Heading (°)", &mut floater.yaw_deg, -180.0..=180.0);
    if floater.mode == FloaterMode::Buoyant {
        let density = floater.density.and_then(|density| density.to_string().parse().ok());
        if let Some(typed) = row_with_button(ui, "density", None).0.number(
            "Density (water is 1)",
            density,
            "its own",
            Some([0.05, 1.5]),
        ) {
            floater.density = typed.first().map(|density| density.clamp(0.01, 25.0) as f32);
        }
    }
    let speed = floater.speed_m_s.to_string().parse().ok();
    if let Some(typed) =
        row_with_button(ui, "speed", None).0.number("Speed (m/s)", speed, "", Some([0.0, 10.0]))
    {
        let most = Floater::MOST_SPEED_M_S;
        floater.speed_m_s = typed.first().map_or(0.0, |&speed| (speed as f32).clamp(-most, most));
    }
    if floater.speed_m_s == 0.0 {
        floater.moored =
            row_with_button(ui, "moored", None).0.toggle("Moored", floater.moored).unwrap_or(floater.moored);
    }
    is_removed
}

pub fn sailing_row(ui: &mut Ui, index: usize, sailing: &mut Sailing) {
    let (is_steered, is_followed) = (sailing.steered == Some(index), sailing.followed == Some(index));
    ui.horizontal(|ui| {
        if ui.add(Button::new("Sail").selected(is_steered)).on_hover_text("With the arrow keys").clicked() {
            sailing.steer((!is_steered).then_some(index));
        }
        if ui.add(Button::new("Follow").selected(is_followed)).on_hover_text("With the camera").clicked() {
            sailing.followed = (!is_followed).then_some(index);
        }
    });
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A row that names a file, and offers `recent` ones. True if the file is to be given up.
fn file_row(
    ui: &mut Ui,
    label: &str,
    written: Option<&str>,
    (file_use, recent): (FileUse, &[PathBuf]),
    actions: &mut Vec<Action>,
) -> bool {
    let names: Vec<_> =
        recent.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
    let choices: Vec<_> =
        ["Choose a file…", "none"].into_iter().chain(names.iter().map(AsRef::as_ref)).collect();
    match Field::row(ui, label).choice(label, written.map_or("none", file_name), &choices) {
        Some(0) => actions.push(Action::Browse(file_use)),
        Some(1) => return written.is_some(),
        Some(index) => actions.push(Action::Use(file_use, recent[index - 2].clone())),
        None => {}
    }
    false
}

fn place_rows(ui: &mut Ui, scene: &Scene, workspace: &mut Workspace) {
    choose_scene(Field::row(ui, "scene"), "Scene", workspace);
    let water = (FileUse::Model(ModelUse::Water), &[][..]);
    if scene.name == SceneName::Mesh
        && file_row(ui, "Water mesh", scene.mesh.as_deref(), water, &mut workspace.actions)
    {
        let name = if scene.scenery.is_some() { SceneName::Sea } else { SceneName::default() };
        workspace.switch_scene(|scene| (scene.name, scene.mesh) = (name, None));
    }
    let levels = (FileUse::Model(ModelUse::Scenery), &workspace.recent_levels[..]);
    if file_row(ui, "Scenery", scene.scenery.as_deref(), levels, &mut workspace.actions) {
        workspace.switch_scene(|scene| scene.scenery = None);
    }
    if scene.name != SceneName::Flat {
        let target = workspace.current_camera().target;
        let shown = [target.x, target.z].map(|metres| format!("{:.0}", metres.round() + 0.0)).join(", ");
        if let Some(&[x, z]) = Field::row(ui, "target").number("Look at x, z", None, &shown, None).as_deref()
        {
            workspace.slide_camera_to(DVec2::new(x, z).as_vec2());
        }
    }
}

pub fn scene(ui: &mut Ui, workspace: &mut Workspace) {
    let before = workspace.session.document().scene.clone();
    widgets::heading(ui, "Place");
    place_rows(ui, &before, workspace);
    widgets::heading(ui, "Sky");
    let mut sky = before.sky.clone();
    if file_row(ui, "Panorama", sky.panorama.as_deref(), (FileUse::Panorama, &[]), &mut workspace.actions) {
        sky.panorama = None;
    }
    let rows = [
        ("Time of day", &mut sky.hour, Sky::HOUR),
        ("Clouds", &mut sky.clouds, Sky::CLOUDS),
        ("Turn (°)", &mut sky.turn_deg, -180.0..=180.0),
        ("Haze", &mut sky.haze, 0.0..=20.0),
        ("Exposure (stops)", &mut sky.exposure_stops, -4.0..=4.0),
    ];
    for (label, value, range) in rows.into_iter().skip(if before.sky.panorama.is_some() { 2 } else { 0 }) {
        Field::row(ui, label).slider(label, value, range);
    }
    if sky != before.sky {
        workspace.session.annotate().scene.sky = sky;
    }
    if !before.name.has_floaters() {
        return;
    }
    widgets::heading(ui, "Floaters");
    ui.horizontal_wrapped(|ui| {
        for (shape, name) in FloaterShape::ALL.into_iter().zip(SHAPES) {
            if ui.button(format!("+ {name}")).clicked() {
                workspace.add_floater(shape);
            }
        }
        if ui.button("+ glTF…").clicked() {
            workspace.actions.push(Action::Browse(FileUse::Model(ModelUse::Floater)));
        }
    });
    let mut sailing = workspace.sailing;
    workspace.edit_floaters(|list| {
        let mut indices = 0..;
        list.retain_mut(|floater| {
            let index = indices.next().unwrap_or_default();
            ui.add_space(6.0);
            let is_removed = ui.push_id(index, |ui| floater_rows(ui, floater)).inner;
            sailing_row(ui, index, &mut sailing);
            !is_removed
        });
    });
    workspace.sailing = sailing;
}
