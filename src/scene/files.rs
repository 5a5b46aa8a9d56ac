//! The files that a scene names, each read once and again when it changes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use super::asset::Asset;
use super::gltf;
use super::scenery::Scenery;
use super::sky::panorama::Panorama;
use super::sources::{Reader, Reading, Sources};
use super::view::Bounds;
use super::water::mesh::{MeshVertex, sphere};
use super::water::queried::WaterMesh;
use super::water::stream;
use crate::graph::{Camera, Document, FileError, Scene, SceneName};

static PANORAMAS: Reader<Panorama> = Reader::new("panorama", |path, _| Panorama::load(path));
static MESHES: Reader<UserMesh> =
    Reader::new("mesh", |path, sources| gltf::water(path, sources).map(UserMesh::new));
static LEVELS: Reader<Scenery> =
    Reader::new("scenery", |path, sources| gltf::asset(path, sources).map(Scenery::of_level));
static HULLS: Reader<Asset> = Reader::new("floater", gltf::asset);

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
struct Held<T> {
    readings: BTreeMap<PathBuf, Reading<T>>,
    is_frozen: bool,
}

impl<T> Default for Held<T> {
    fn default() -> Self {
        Self { readings: BTreeMap::new(), is_frozen: false }
    }
}

impl<T> Clone for Held<T> {
    fn clone(&self) -> Self {
        Self { readings: self.readings.clone(), ..*self }
    }
}

impl<T> Held<T> {
    fn read(&mut self, reader: &Reader<T>, document: &Document, written: &str) -> Result<Arc<T>, FileError> {
        let path = document.resolve(written);
        if !self.readings.get(&path).is_some_and(|held| self.is_frozen || held.sources.are_unchanged()) {
            self.readings.insert(path.clone(), reader.read(&path));
        }
        let unreadable = |error| {
            FileError::new(&document.name, format!("cannot read the scene's {} {error}", reader.role))
        };
        self.readings[&path].outcome.clone().map_err(unreadable)
    }

    fn frozen(&self) -> Self {
        Self { is_frozen: true, ..self.clone() }
    }

    fn sources(&self) -> impl Iterator<Item = &Sources> {
        self.readings.values().map(|reading| &*reading.sources)
    }
}

/// What is wrong with a scene's files.
#[derive(Default)]
pub struct Faults {
    pub errors: Vec<FileError>,
    /// Textures that cannot be read. Their models are drawn without them.
    pub warnings: Vec<FileError>,
}

/// Holds what it has read. The same file gives the same `Arc` until it changes, here or in any other `SceneFiles`.
#[derive(Clone, Default)]
pub struct SceneFiles {
    panoramas: Held<Panorama>,
    meshes: Held<UserMesh>,
    levels: Held<Scenery>,
    hulls: Held<Asset>,
}

impl SceneFiles {
    /// Does all the slow work that showing a scene needs of its files, and lets go of any others.
    pub fn read_all(&mut self, document: &Document, scene: &Scene) -> Faults {
        // What is still wanted is shared from here, rather than read again.
        let _before = std::mem::take(self);
        let mut faults = Faults::default();
        faults.errors.extend(self.panorama(document, scene).err());
        faults.errors.extend(
            (scene.name == SceneName::Mesh).then(|| self.water_mesh(document, scene).err()).flatten(),
        );
        let level = scene
            .level()
            .map(|written| (written, self.scenery(document, scene).map(|scenery| scenery.level.clone())));
        let floaters = scene.floaters.iter().flatten().filter(|_| scene.name.has_floaters());
        let hulls: BTreeSet<&str> = floaters.filter_map(|floater| floater.shape.file()).collect();
        let hulls = hulls.into_iter().map(|written| (written, self.hull(document, written).map(Some)));
        for (written, outcome) in level.into_iter().chain(hulls) {
            let Some(model) = outcome.map_err(|error| faults.errors.push(error)).ok().flatten() else {
                continue;
            };
            faults.warnings.extend(
                model.warnings().iter().map(|cause| FileError::new(document.resolve(written), cause)),
            );
            model.solids();
        }
        faults
    }

    /// A copy that never looks at the disk for what it holds, so that it answers at once.
    pub fn frozen(&self) -> Self {
        let Self { panoramas, meshes, levels, hulls } = self;
        Self {
            panoramas: panoramas.frozen(),
            meshes: meshes.frozen(),
            levels: levels.frozen(),
            hulls: hulls.frozen(),
        }
    }

    fn all_sources(&self) -> impl Iterator<Item = &Sources> {
        self.panoramas
            .sources()
            .chain(self.meshes.sources())
            .chain(self.levels.sources())
            .chain(self.hulls.sources())
    }

    /// Every file that it has read or tried.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.all_sources().flat_map(Sources::paths).collect()
    }

    pub fn are_unchanged(&self) -> bool {
        self.all_sources().all(Sources::are_unchanged)
    }

    /// `None` for the built-in sky. Here and below, paths start from the folder of `document`.
    pub fn panorama(
        &mut self,
        document: &Document,
        scene: &Scene,
    ) -> Result<Option<Arc<Panorama>>, FileError> {
        let read = |written| self.panoramas.read(&PANORAMAS, document, written);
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
        static STREAM: LazyLock<Arc<UserMesh>> = LazyLock::new(|| {
            Arc::new(UserMesh { camera: SceneName::Stream.default_camera(), ..UserMesh::new(stream::mesh()) })
        });
        match (scene.name, &scene.mesh) {
            (SceneName::Stream, _) => Ok(Some(Arc::clone(&STREAM))),
            (SceneName::Sphere, _) => Ok(Some(Arc::clone(&SPHERE))),
            (SceneName::Mesh, Some(written)) => self.meshes.read(&MESHES, document, written).map(Some),
            (SceneName::Mesh, None) => {
                Err(FileError::new(&document.name, "the `mesh` scene needs a glTF file, and none is named"))
            }
            _ => Ok(None),
        }
    }

    /// The user's level, or else the scene's own land and bed.
    pub fn scenery(&mut self, document: &Document, scene: &Scene) -> Result<Arc<Scenery>, FileError> {
        match scene.level() {
            Some(written) => self.levels.read(&LEVELS, document, written),
            None => Ok(Arc::clone(Scenery::of(scene.name))),
        }
    }

    /// A floater's model.
    pub fn hull(&mut self, document: &Document, written: &str) -> Result<Arc<Asset>, FileError> {
        self.hulls.read(&HULLS, document, written)
    }
}

/// The buffers and textures that a scene's glTF files keep in files of their own. Those are not read to find out.
pub fn companions(document: &Document) -> Vec<PathBuf> {
    document.scene.paths().flat_map(|written| gltf::companions(&document.resolve(written))).collect()
}
