//! The scene that the graph is shown in: place, sky and floaters. It is saved with the graph.

use eframe::egui::Ui;
use glam::Vec2;

use super::row_with_button;
use crate::editor::widgets::{self, Field};
use crate::editor::workspace::Workspace;
use crate::editor::workspace::command::{Action, FileUse};
use crate::graph::{Floater, FloaterMode, FloaterShape, Scene, SceneName, Sky};

pub const SHAPES: [&str; 5] = ["Crate", "Buoy", "Ball", "Boat", "Leaf"];

pub fn floaters(scene: &Scene) -> Vec<Floater> {
    scene.placed_floaters()
}

impl Workspace {
    pub(super) fn edit_floaters(&mut self, edit: impl FnOnce(&mut Vec<Floater>)) {
        let before = floaters(&self.session.document().scene);
        let mut list = before.clone();
        edit(&mut list);
        if list.len() > Scene::MAX_FLOATERS.max(before.len()) {
            self.complain(format!("A scene holds at most {} floaters.", Scene::MAX_FLOATERS));
        } else if list != before {
            self.session.annotate().scene.floaters = Some(list);
        }
    }
}

/// To the centimetre, and within the scene's reach.
pub fn tidy(at: Vec2) -> Vec2 {
    (at.clamp(Vec2::splat(-1000.0), Vec2::splat(1000.0)) * 100.0).round() / 100.0
}

pub fn choose_scene(mut field: Field, label: &str, workspace: &mut Workspace) {
    let scene = &workspace.session.document().scene;
    match field
        .choice(label, scene.name.as_str(), &SceneName::ALL.map(SceneName::as_str))
        .map(|index| SceneName::ALL[index])
    {
        Some(SceneName::Mesh) if scene.mesh.is_none() => {
            workspace.actions.push(Action::Browse(FileUse::Mesh))
        }
        Some(name) if name != scene.name => workspace.switch_scene(name, scene.mesh.clone()),
        _ => {}
    }
}

/// A floater's own rows. True if it is to be removed.
pub fn floater_rows(ui: &mut Ui, floater: &mut Floater) -> bool {
    const MODES: [(FloaterMode, &str); 2] =
        [(FloaterMode::Buoyant, "buoyant"), (FloaterMode::Ride, "rides the surface")];
    let (mut field, is_removed) = row_with_button(ui, "mode", Some(("🗙", "Remove")));
    let mode = field.choice(
        floater.shape.index().map_or(floater.shape.name(), |index| SHAPES[index]),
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
    is_removed
}

/// A row that names a file. True if the file is to be given up.
fn file_row(
    ui: &mut Ui,
    label: &str,
    written: &Option<String>,
    file_use: FileUse,
    workspace: &mut Workspace,
) -> bool {
    let name = written.as_deref().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or("none");
    let picked = Field::row(ui, label).choice(label, name, &["Choose a file…", "none"]);
    workspace.actions.extend((picked == Some(0)).then_some(Action::Browse(file_use)));
    picked == Some(1) && written.is_some()
}

pub fn scene(ui: &mut Ui, workspace: &mut Workspace) {
    let before = workspace.session.document().scene.clone();
    widgets::heading(ui, "Place");
    choose_scene(Field::row(ui, "scene"), "Scene", workspace);
    if before.name == SceneName::Mesh && file_row(ui, "glTF mesh", &before.mesh, FileUse::Mesh, workspace) {
        workspace.switch_scene(SceneName::default(), None);
    }
    widgets::heading(ui, "Sky");
    let mut sky = before.sky.clone();
    if file_row(ui, "Panorama", &sky.panorama, FileUse::Panorama, workspace) {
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
    if !before.name.has_sea_level() {
        return;
    }
    widgets::heading(ui, "Floaters");
    let target = workspace.current_camera().target;
    workspace.edit_floaters(|list| {
        ui.horizontal_wrapped(|ui| {
            for (shape, name) in FloaterShape::ALL.into_iter().zip(SHAPES) {
                // Along a spiral, so that new ones do not land on each other.
                let turns = list.len() as f32;
                let at =
                    tidy(Vec2::new(target.x, target.z) + Vec2::from_angle(2.4 * turns) * 1.6 * turns.sqrt());
                list.extend(ui.button(format!("+ {name}")).clicked().then_some(Floater {
                    shape,
                    at,
                    ..Floater::default()
                }));
            }
        });
        let mut index = 0..;
        list.retain_mut(|floater| {
            ui.add_space(6.0);
            !ui.push_id(index.next(), |ui| floater_rows(ui, floater)).inner
        });
    });
}
