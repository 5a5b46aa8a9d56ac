//! Reading the scene's level, mesh, hulls and panorama off the UI thread.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::Context;
use glam::Vec2;

use crate::cpu::Vessel;
use crate::editor::worker::Worker;
use crate::graph::{Document, FloaterShape, SceneName};
use crate::scene::files::{Faults, SceneFiles, UserMesh};
use crate::scene::scenery::Scenery;

/// What the scene's files held when they were last read.
#[derive(Default)]
pub struct LoadedScene {
    pub files: SceneFiles,
    pub faults: Faults,
    /// Every file that was read or tried, a glTF file's buffers and textures included.
    pub sources: Vec<PathBuf>,
    /// The shapes that cannot be floated.
    pub wrecks: Vec<FloaterShape>,
    pub level: Option<Arc<Scenery>>,
    pub mesh: Option<Arc<UserMesh>>,
}

impl LoadedScene {
    /// The height of the user's level. Without one, there is no ground.
    pub fn ground_m(&self, at: Vec2) -> f32 {
        self.level.as_ref().map_or(f32::MIN, |level| (level.ground_m)(at))
    }
}

/// All that decides which files are read, and as what.
#[derive(PartialEq)]
struct Wanted {
    graph: String,
    scene: SceneName,
    roles: [bool; 2],
    paths: Vec<PathBuf>,
}

impl Wanted {
    fn of(document: &Document) -> Self {
        let scene = &document.scene;
        Self {
            graph: document.name.clone(),
            scene: scene.name,
            roles: [scene.scenery.is_some(), scene.mesh.is_some()],
            paths: scene.paths().map(|written| document.resolve(written)).collect(),
        }
    }
}

pub struct SceneLoader {
    worker: Worker<Document, LoadedScene>,
    wanted: Option<Wanted>,
    /// Whether the files may have changed since they were read.
    is_in_doubt: bool,
    pub latest: Arc<LoadedScene>,
}

impl SceneLoader {
    pub fn new(ctx: &Context) -> Self {
        let mut files = SceneFiles::default();
        let load = move |document: Document| {
            let (scene, mut faults) = (&document.scene, files.read_all(&document, &document.scene));
            LoadedScene {
                wrecks: Vessel::make_all(&document, &mut files, &mut faults.errors),
                level: scene.level().and_then(|_| files.scenery(&document, scene).ok()),
                mesh: (scene.name == SceneName::Mesh)
                    .then(|| files.water_mesh(&document, scene).ok()?)
                    .flatten()
                    .inspect(|mesh| drop(mesh.queried())),
                sources: files.sources(),
                files: files.frozen(),
                faults,
            }
        };
        Self { worker: Worker::new(ctx, load), wanted: None, is_in_doubt: false, latest: Arc::default() }
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }

    /// Whether [`Self::latest`] holds this document's files.
    pub fn is_ready_for(&self, document: &Document) -> bool {
        !self.is_busy() && self.wanted == Some(Wanted::of(document))
    }

    /// True if a file has changed, and so will be read again. They are looked at after each reading, and on news.
    pub fn refresh(&mut self, has_news: bool) -> bool {
        let must_look = (std::mem::take(&mut self.is_in_doubt) || has_news) && !self.is_busy();
        self.wanted.take_if(|_| must_look && !self.latest.files.are_unchanged()).is_some()
    }

    pub fn update(&mut self, document: &Document) -> Result<(), String> {
        let wanted = Wanted::of(document);
        if self.wanted.as_ref() != Some(&wanted) {
            self.wanted = Some(wanted);
            self.worker.submit(Document { scene: document.scene.clone(), ..document.header() });
        }
        if let Some(loaded) = self.worker.poll() {
            self.is_in_doubt = true;
            self.latest = Arc::new(loaded?);
        }
        Ok(())
    }
}
