//! Putting the user's glTF files into the scene, and finding water for a new floater.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Workspace;
use super::command::ModelUse;
use crate::graph::paths::written_path;
use crate::graph::{Camera, Floater, FloaterShape, Scene, SceneName};

const MOST_RECENT_LEVELS: usize = 5;
/// The room that a hull from a file is given, since it has yet to be read.
const SHIP_RADIUS_M: f32 = 5.0;

/// To the centimetre.
pub fn tidy(at: Vec2) -> Vec2 {
    ((at.as_dvec2() * 100.0).round() / 100.0).as_vec2()
}

impl Workspace {
    pub fn use_model(&mut self, model_use: ModelUse, path: &Path) {
        let written = written_path(path, &self.session.document().folder);
        match model_use {
            ModelUse::Scenery => self.switch_scene(|scene| scene.show_scenery(written)),
            ModelUse::Water => {
                self.switch_scene(|scene| (scene.name, scene.mesh) = (SceneName::Mesh, Some(written)))
            }
            ModelUse::Floater => return self.add_floater(FloaterShape::File(written)),
        }
        self.is_moving_in = true;
    }

    /// Once a new level or mesh has been read, moves the floaters that it leaves dry or out of sight onto its water.
    pub fn finish_moving_in(&mut self) {
        if !self.is_moving_in || !self.scene_loader.is_ready_for(self.session.document()) {
            return;
        }
        self.is_moving_in = false;
        let (loaded, camera) = (Arc::clone(&self.scene_loader.latest), self.current_camera());
        let is_afloat = |at: Vec2| {
            let water_m = match &loaded.mesh {
                Some(mesh) => {
                    mesh.queried().over(at.as_dvec2(), f64::INFINITY).map(|place| place.position.y as f32)
                }
                None => (at.distance(camera.target.xz()) < 2.0 * camera.distance_m).then_some(0.0),
            };
            water_m.is_some_and(|water_m| loaded.ground_m(at) < water_m)
        };
        let scene = &self.session.document().scene;
        let is_dry = scene.name.has_sea_level()
            && loaded.level.as_ref().is_some_and(|level| level.bounds().min.y > 0.0);
        if !loaded.faults.errors.is_empty() {
            return;
        }
        for (index, floater) in
            scene.placed_floaters().into_iter().enumerate().filter(|(_, floater)| !is_afloat(floater.at))
        {
            let at = self.open_water(radius_m(&floater.shape));
            self.edit_floaters(|list| list[index].at = at);
        }
        self.inform(match is_dry {
            true => "All of this scenery is above the water, which lies at y = 0. Lower it, or drop a mesh as the water.",
            false => "Double-click a place in the preview to go there.",
        });
    }

    /// Keeps the level in reach of the next graph, so that trying presets on it takes one click each.
    pub fn remember_level(&mut self) {
        let document = self.session.document();
        let Some(level) = document.scene.scenery.as_ref().map(|written| document.resolve(written)) else {
            return;
        };
        if self.recent_levels.first() != Some(&level) {
            let others =
                self.recent_levels.drain(..).filter(|other| *other != level).take(MOST_RECENT_LEVELS - 1);
            self.recent_levels = [level.clone()].into_iter().chain(others).collect::<Vec<PathBuf>>();
        }
    }

    pub fn edit_floaters(&mut self, edit: impl FnOnce(&mut Vec<Floater>)) {
        let scene = &self.session.document().scene;
        let (before, reach_m) = (scene.placed_floaters(), Vec2::splat(scene.reach_m()));
        let mut list = before.clone();
        edit(&mut list);
        if list.len() > Scene::MAX_FLOATERS.max(before.len()) {
            self.complain(format!("A scene holds at most {} floaters.", Scene::MAX_FLOATERS));
        } else if list != before {
            list.iter_mut().for_each(|floater| floater.at = floater.at.clamp(-reach_m, reach_m));
            self.session.annotate().scene.floaters = Some(list);
        }
    }

    pub fn add_floater(&mut self, shape: FloaterShape) {
        if !self.session.document().scene.name.has_floaters() {
            self.switch_scene(|scene| scene.name = SceneName::Sea);
        }
        let at = self.open_water(radius_m(&shape));
        self.edit_floaters(|list| list.push(Floater { shape, at, ..Floater::default() }));
    }

    /// The place nearest the camera's target that is clear of the level and of other floaters, and if possible in view.
    fn open_water(&self, radius_m: f32) -> Vec2 {
        let (loaded, camera) = (&self.scene_loader.latest, self.current_camera());
        let others = self.session.document().scene.placed_floaters();
        let is_clear = |water: &Vec3| {
            let rim = (0..8).map(|step| water.xz() + Vec2::from_angle(TAU * step as f32 / 8.0) * radius_m);
            let is_deep = |at| loaded.ground_m(at) < water.y - 0.25 * radius_m;
            others.iter().all(|other| other.at.distance(water.xz()) > radius_m + self::radius_m(&other.shape))
                && rim.chain([water.xz()]).all(is_deep)
        };
        let mut places: Vec<Vec3> = match &loaded.mesh {
            Some(mesh) => {
                let vertices = &mesh.triangles.0;
                vertices.iter().step_by(1 + vertices.len() / 4096).map(|vertex| vertex.position).collect()
            }
            None => spiral(&camera).collect(),
        };
        // A little in front of the target, so that the land does not hide it.
        let wanted = (camera.target + camera.backward() * 0.1 * camera.distance_m).xz();
        places.sort_by_cached_key(|place| {
            (!is_in_view(&camera, *place, radius_m), place.xz().distance(wanted).to_bits())
        });
        tidy(places.iter().copied().find(is_clear).or(places.first().copied()).unwrap_or_default().xz())
    }
}

fn radius_m(shape: &FloaterShape) -> f32 {
    if shape.file().is_some() { SHIP_RADIUS_M } else { 0.5 * shape.size_m().xz().length() }
}

/// Whether half of the room round a place lies in a picture of about the preview's usual shape.
fn is_in_view(camera: &Camera, place: Vec3, radius_m: f32) -> bool {
    const ASPECT: f32 = 1.3;
    let (offset, right, backward) = (place - camera.target, camera.right(), camera.backward());
    let half_height_m =
        (camera.distance_m - offset.dot(backward)) * (0.5 * camera.fov_deg).to_radians().tan();
    let off_centre_m = Vec2::new(offset.dot(right), offset.dot(backward.cross(right))).abs() + 0.5 * radius_m;
    off_centre_m.x < half_height_m * ASPECT && off_centre_m.y < half_height_m
}

/// Evenly spread places on level water round the camera's target.
fn spiral(camera: &Camera) -> impl Iterator<Item = Vec3> {
    let spacing_m = (camera.distance_m / 48.0).max(0.5);
    (0..4096).map(move |turn| {
        let offset = Vec2::from_angle(2.4 * turn as f32) * spacing_m * (turn as f32).sqrt();
        Vec3::new(camera.target.x + offset.x, 0.0, camera.target.z + offset.y)
    })
}
