//! A camera for each scene. A graph saves only that of its own, so the editor remembers the others.

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::Workspace;
use crate::graph::{Camera, Floater, Scene, SceneName};

/// A scene, and the mesh or else the level that it shows.
type Place = (SceneName, Option<String>);

fn place_of(scene: &Scene) -> Place {
    (scene.name, if scene.name == SceneName::Mesh { &scene.mesh } else { &scene.scenery }.clone())
}

pub struct OtherCameras {
    /// The scene that [`Workspace::camera`] was moved in.
    shown: Place,
    /// What the document had when each scene was left.
    saved: FxHashMap<Place, Option<Camera>>,
    /// Where the user had moved to from there.
    moved: FxHashMap<Place, Option<Camera>>,
}

impl OtherCameras {
    pub fn new(scene: &Scene) -> Self {
        Self { shown: place_of(scene), saved: FxHashMap::default(), moved: FxHashMap::default() }
    }
}

impl Workspace {
    /// Changes the place, and takes up the camera that it was left with.
    pub fn switch_scene(&mut self, change: impl FnOnce(&mut Scene)) {
        let saved = &mut self.other_cameras.saved;
        self.session.edit(|document, _| {
            let scene = &mut document.scene;
            saved.insert(place_of(scene), scene.camera);
            change(scene);
            scene.camera = saved.get(&place_of(scene)).copied().flatten();
            // Floaters that lay by a far level cannot stay there without it.
            let reach_m = scene.reach_m();
            let is_lost = |floater: &&mut Floater| floater.at.abs().max_element() > reach_m;
            for (floater, place) in scene.floaters.iter_mut().flatten().filter(is_lost).zip(0_u8..) {
                floater.at = Vec2::X * 4.0 * f32::from(place);
            }
        });
        self.follow_scene();
    }

    /// Keeps a moved camera with its own scene, which undoing and reloading can change too.
    pub fn follow_scene(&mut self) {
        let OtherCameras { shown, moved, .. } = &mut self.other_cameras;
        let now = place_of(&self.session.document().scene);
        if now != *shown {
            moved.insert(std::mem::replace(shown, now), self.camera);
            self.camera = moved.remove(shown).flatten();
        }
    }
}
