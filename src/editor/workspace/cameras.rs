//! A camera for each scene. A graph saves only that of its own, so the editor remembers the others.

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::Workspace;
use crate::graph::{Camera, Floater, Scene, SceneName};
use crate::scene::view::Ray;

/// Of a scene's own camera.
const IN_SIGHT_M: f32 = 5000.0;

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
            // Floaters that lay by a far level would be lost without it.
            let has_file = scene.scenery.is_some() || scene.name == SceneName::Mesh;
            let reach_m = if has_file { scene.reach_m() } else { IN_SIGHT_M };
            let is_lost = |floater: &&mut Floater| floater.at.abs().max_element() > reach_m;
            for (floater, place) in scene.floaters.iter_mut().flatten().filter(is_lost).zip(0_u8..) {
                floater.at = Vec2::X * 4.0 * f32::from(place);
            }
        });
        self.follow_scene();
    }

    /// Slides the camera until its target is at a world x and z.
    pub fn slide_camera_to(&mut self, xz: Vec2) {
        let mut camera = self.current_camera();
        (camera.target.x, camera.target.z) = xz.into();
        camera.keep_within(&self.session.document().scene);
        self.camera = Some(camera);
    }

    /// Makes the land or water that a ray first meets the camera's target, at half its distance.
    pub fn go_to(&mut self, ray: Ray, camera: Camera) {
        let (document, mut files) = (self.session.document(), self.scene_loader.latest.files.clone());
        let (scenery, mesh) =
            (files.scenery(document, &document.scene), files.water_mesh(document, &document.scene));
        let land = scenery.iter().flat_map(|scenery| scenery.solid_triangles());
        let water = mesh.iter().flatten().flat_map(|mesh| {
            let (vertices, indices) = &mesh.triangles;
            indices
                .as_chunks::<3>()
                .0
                .iter()
                .map(|corners| corners.map(|corner| vertices[corner as usize].position))
        });
        let sea = ray.at_height(0.0).filter(|_| document.scene.name.has_sea_level());
        let met = land.chain(water).filter_map(|corners| ray.on_triangle(corners)).chain(sea);
        let Some(target) = met.min_by_key(|point| point.distance(ray.origin).to_bits()) else { return };
        let distance_m = if camera.orthographic { camera.distance_m } else { target.distance(ray.origin) };
        let mut camera =
            Camera { target, distance_m: 0.5 * distance_m.min(2.0 * camera.distance_m), ..camera };
        camera.keep_within(&document.scene);
        self.camera = Some(camera);
    }

    /// Keeps a moved camera with its own scene, which undoing and reloading can change too.
    pub fn follow_scene(&mut self) {
        let OtherCameras { shown, moved, .. } = &mut self.other_cameras;
        let now = place_of(&self.session.document().scene);
        if now != *shown {
            self.is_moving_in = false;
            moved.insert(std::mem::replace(shown, now), self.camera);
            self.camera = moved.remove(shown).flatten();
        }
    }
}
