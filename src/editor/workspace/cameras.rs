//! A camera for each scene. A graph saves only that of its own, so the editor remembers the others.

use rustc_hash::FxHashMap;

use super::Workspace;
use crate::graph::{Camera, Scene, SceneName};

/// A scene, and its file if it shows one.
type Place = (SceneName, Option<String>);

fn place_of(scene: &Scene) -> Place {
    (scene.name, scene.mesh.clone().filter(|_| scene.name == SceneName::Mesh))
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
    pub fn switch_scene(&mut self, name: SceneName, mesh: Option<String>) {
        let saved = &mut self.other_cameras.saved;
        self.session.edit(|document, _| {
            let scene = &mut document.scene;
            saved.insert(place_of(scene), scene.camera);
            (scene.name, scene.mesh) = (name, mesh);
            scene.camera = saved.get(&place_of(scene)).copied().flatten();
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
