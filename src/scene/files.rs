//! The files that a scene names, read once each.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

#[cfg(feature = "render")]
use super::gltf::load as load_gltf;
use super::sky::panorama::Panorama;
use super::view::Bounds;
use super::water::mesh::MeshVertex;
use crate::graph::{Camera, Document, FileError, SceneName};
use crate::support::cache::{Slot, cached};

/// A file, as of its last change.
#[derive(Clone, PartialEq)]
pub struct Version {
    path: PathBuf,
    modified: Option<SystemTime>,
    /// The graph that names it, for messages.
    graph: String,
}

impl Version {
    /// The file at a path that is written in a graph.
    pub fn of(document: &Document, written: &str) -> Self {
        let path = document.resolve(written);
        let modified = path.metadata().and_then(|file| file.modified()).ok();
        Self { path, modified, graph: document.name.clone() }
    }

    fn unreadable(&self, what: &str, error: FileError) -> FileError {
        FileError::new(&self.graph, format!("cannot read the scene's {what} {error}"))
    }
}

pub struct UserMesh {
    pub triangles: (Vec<MeshVertex>, Vec<u32>),
    pub bounds: Bounds,
    /// Frames the whole mesh.
    pub camera: Camera,
}

/// Failures are kept too, so that a bad file is not read again for every frame.
#[derive(Default)]
pub struct SceneFiles {
    panorama: Slot<Version, Result<Arc<Panorama>, FileError>>,
    mesh: Slot<Version, Result<Arc<UserMesh>, FileError>>,
}

impl SceneFiles {
    pub fn panorama(&mut self, file: &Version) -> Result<Arc<Panorama>, FileError> {
        let load = |file: &Version| Panorama::load(&file.path).map(Arc::new);
        cached(&mut self.panorama, file.clone(), load)
            .clone()
            .map_err(|error| file.unreadable("panorama", error))
    }

    pub fn mesh(&mut self, file: &Version) -> Result<Arc<UserMesh>, FileError> {
        let load = |file: &Version| {
            let triangles = load_gltf(&file.path)?;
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
            Ok(Arc::new(UserMesh { triangles, bounds, camera }))
        };
        cached(&mut self.mesh, file.clone(), load).clone().map_err(|error| file.unreadable("mesh", error))
    }
}

#[cfg(not(feature = "render"))]
fn load_gltf(path: &std::path::Path) -> Result<(Vec<MeshVertex>, Vec<u32>), FileError> {
    Err(FileError::new(path, "glTF files are read only with the `render` feature"))
}
