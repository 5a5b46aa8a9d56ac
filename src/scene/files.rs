//! The files that a scene names, each read once and again when it changes.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use super::asset::Asset;
use super::gltf;
use super::scenery::Scenery;
use super::sky::panorama::Panorama;
use super::sources::{Reader, Reading};
use super::view::Bounds;
use super::water::mesh::{MeshVertex, sphere};
use super::water::queried::WaterMesh;
use crate::graph::{Camera, Document, FileError, Scene, SceneName};

static PANORAMAS: Reader<Panorama> = Reader::new(|path, _| Panorama::load(path));
static MESHES: Reader<UserMesh> = Reader::new(|path, sources| gltf::water(path, sources).map(UserMesh::new));
static LEVELS: Reader<Scenery> =
    Reader::new(|path, sources| gltf::asset(path, sources).map(Scenery::of_level));
static HULLS: Reader<Asset> = Reader::new(gltf::asset);

/// Water that is not a plane.
pub struct UserMesh {
    pub triangles: (Vec<MeshVertex>, Vec<u32>),
    pub bounds: Bounds,
    /// Frames the whole mesh.
    pub camera: Camera,
    queried: OnceLock<Arc<WaterMesh>>,
}

impl UserMesh {
    pub fn new(triangles: (Vec<MeshVertex>, Vec<u32>)) -> Self {
        let bounds = Bounds::of(triangles.0.iter().map(|vertex| vertex.position));
        let size = bounds.max - bounds.min;
        let is_level = size.y < 0.25 * size.max_element();
        let camera = Camera {
            target: bounds.centre(),
            distance_m: (size.length() * if is_level { 1.05 } else { 1.3 })
                .max(*Camera::MESH_DISTANCE_M.start()),
            yaw_deg: 25.0,
            pitch_deg: if is_level { 35.0 } else { 15.0 },
            ..SceneName::Mesh.default_camera()
        };
        Self { triangles, bounds, camera, queried: OnceLock::new() }
    }

    /// As queries read it. Its tree is built on first use.
    pub fn queried(&self) -> Arc<WaterMesh> {
        Arc::clone(
            self.queried.get_or_init(|| Arc::new(WaterMesh::new(&self.triangles.0, &self.triangles.1))),
        )
    }

    /// One plane must mirror all of it. That is right for a lake, and for the part of a river that is looked at.
    pub fn mirror_m(&self, camera: &Camera) -> f32 {
        camera.target.y.clamp(self.bounds.min.y, self.bounds.max.y)
    }
}

/// The files of one kind that are held, by path.
type Held<T> = BTreeMap<PathBuf, Reading<T>>;

/// Holds what it has read. The same file gives the same `Arc` until it changes, here or in any other `SceneFiles`.
#[derive(Clone, Default)]
pub struct SceneFiles {
    panoramas: Held<Panorama>,
    meshes: Held<UserMesh>,
    levels: Held<Scenery>,
    hulls: Held<Asset>,
}

/// `role` is what the file is to the scene, for messages.
fn read<T>(
    held: &mut Held<T>,
    reader: &Reader<T>,
    document: &Document,
    written: &str,
    role: &str,
) -> Result<Arc<T>, FileError> {
    let path = document.resolve(written);
    if !held.get(&path).is_some_and(|reading| reading.sources.are_unchanged()) {
        held.insert(path.clone(), reader.read(&path));
    }
    let unreadable =
        |error| FileError::new(&document.name, format!("cannot read the scene's {role} {error}"));
    held[&path].outcome.clone().map_err(unreadable)
}

impl SceneFiles {
    /// `None` for the built-in sky. Here and below, paths start from the folder of `document`.
    pub fn panorama(
        &mut self,
        document: &Document,
        scene: &Scene,
    ) -> Result<Option<Arc<Panorama>>, FileError> {
        let read = |written| read(&mut self.panoramas, &PANORAMAS, document, written, "panorama");
        scene.sky.panorama.as_deref().map(read).transpose()
    }

    /// The triangles that the water lies on. `None` where it is level.
    pub fn water_mesh(
        &mut self,
        document: &Document,
        scene: &Scene,
    ) -> Result<Option<Arc<UserMesh>>, FileError> {
        static SPHERE: LazyLock<Arc<UserMesh>> = LazyLock::new(|| {
            Arc::new(UserMesh { camera: SceneName::Sphere.default_camera(), ..UserMesh::new(sphere()) })
        });
        match (scene.name, &scene.mesh) {
            (SceneName::Sphere, _) => Ok(Some(Arc::clone(&SPHERE))),
            (SceneName::Mesh, Some(written)) => {
                read(&mut self.meshes, &MESHES, document, written, "mesh").map(Some)
            }
            (SceneName::Mesh, None) => {
                Err(FileError::new(&document.name, "the `mesh` scene needs a glTF file, and none is named"))
            }
            _ => Ok(None),
        }
    }

    /// The user's level, or else the scene's own land and bed.
    pub fn scenery(&mut self, document: &Document, scene: &Scene) -> Result<Arc<Scenery>, FileError> {
        match scene.level() {
            Some(written) => read(&mut self.levels, &LEVELS, document, written, "scenery"),
            None => Ok(Arc::clone(Scenery::of(scene.name))),
        }
    }

    /// A floater's model.
    pub fn hull(&mut self, document: &Document, written: &str) -> Result<Arc<Asset>, FileError> {
        read(&mut self.hulls, &HULLS, document, written, "floater")
    }
}
