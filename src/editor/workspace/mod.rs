//! What every pane shares.

pub mod cameras;
pub mod command;
pub mod models;
pub mod rewiring;
mod sailing;

use std::path::PathBuf;

use eframe::egui::Context;

use super::background::analysis::Compiler;
use super::background::scene_files::SceneLoader;
use super::background::thumbnails::Thumbnails;
use super::session::wiring::Carries;
use super::session::{Selection, Session};
use super::storage::preferences::{LastExport, Preferences};
use crate::files::Backup;
use crate::graph::{Camera, Input, Node, Numbers, Wire};
use cameras::OtherCameras;
use command::{Action, Command};
use rewiring::Rewiring;
pub use sailing::Sailing;

pub struct Clock {
    pub seconds: f64,
    pub speed: f32,
    pub is_playing: bool,
}

impl Clock {
    pub const MAX_SECONDS: f64 = 1e9;

    pub fn advance(&mut self, elapsed_s: f32) {
        if self.is_playing {
            self.seconds =
                (self.seconds + f64::from(elapsed_s.clamp(0.0, 0.25) * self.speed)).min(Self::MAX_SECONDS);
        }
    }
}

/// The line in the status bar.
pub struct Notice {
    pub text: String,
    pub is_failure: bool,
}

pub struct Workspace {
    pub session: Session,
    pub compiler: Compiler,
    pub scene_loader: SceneLoader,
    pub rewiring: Rewiring,
    pub thumbnails: Thumbnails,
    pub preferences: Preferences,
    pub clock: Clock,
    /// Where the user has moved the preview's camera. Looking around is no edit, but saving keeps it.
    pub camera: Option<Camera>,
    pub other_cameras: OtherCameras,
    /// The levels that have been shown since the editor started, newest first.
    pub recent_levels: Vec<PathBuf>,
    pub sailing: Sailing,
    /// Whether a level or mesh that was just chosen is being read. What follows from that is part of the same edit.
    pub is_moving_in: bool,
    pub wireframe: bool,
    pub last_export: Option<LastExport>,
    pub notice: Option<Notice>,
    pub actions: Vec<Action>,
}

impl Workspace {
    pub fn new(ctx: &Context, session: Session, preferences: Preferences) -> Self {
        Self {
            other_cameras: OtherCameras::new(&session.document().scene),
            session,
            compiler: Compiler::new(ctx),
            scene_loader: SceneLoader::new(ctx),
            rewiring: Rewiring::new(ctx),
            thumbnails: Thumbnails::new(ctx),
            preferences,
            clock: Clock { seconds: 0.0, speed: 1.0, is_playing: true },
            camera: None,
            recent_levels: Vec::new(),
            sailing: Sailing::default(),
            is_moving_in: false,
            wireframe: false,
            last_export: None,
            notice: None,
            actions: Vec::new(),
        }
    }

    pub fn run(&mut self, command: Command) {
        self.actions.push(Action::Run(command));
    }

    pub fn inform(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_failure: false });
    }

    /// Says what was written, and where the files that it replaced are kept.
    pub fn inform_of_write(&mut self, text: String, backups: &[Backup]) {
        self.inform(backups.iter().fold(text, |text, backup| format!("{text}; {backup}")));
    }

    pub fn complain(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_failure: true });
    }

    pub fn current_camera(&self) -> Camera {
        let (scene, loaded) = (&self.session.document().scene, &self.scene_loader.latest);
        let framing = loaded.mesh.as_ref().map(|mesh| mesh.camera).or_else(|| loaded.level.as_ref()?.camera);
        self.camera.or(scene.camera).or(framing).unwrap_or_else(|| scene.name.default_camera())
    }

    pub fn collapse(&mut self) -> Result<(), String> {
        let (analysis, before) = (self.compiler.latest().cloned(), self.session.document().clone());
        let (ids, graph) = (self.session.selection.nodes.clone(), before.graph_in(self.session.scope()));
        let input_for = |wire: &Wire| {
            let mut input = Node::new("graph_input");
            let source = graph.nodes.get(&wire.node).map_or("", |node| &node.kind);
            match (analysis.as_ref().map_or(Carries::Unknown, |analysis| analysis.carries(wire)), source) {
                (Carries::Texture, _) => drop(input.settings.insert("kind".to_owned(), "texture".into())),
                (Carries::Matrix, _) => drop(input.settings.insert("kind".to_owned(), "matrix".into())),
                (_, kind @ ("uv" | "time")) => drop(input.settings.insert("kind".to_owned(), kind.into())),
                (Carries::Numbers(width @ 2..), _) => {
                    let zeros = Numbers::new(&[0.0; 4][..width.into()]);
                    input.inputs.extend(zeros.map(|zeros| ("value".to_owned(), Input::Numbers(zeros))));
                }
                _ => {}
            }
            input
        };
        let id = self.session.edit(|document, scope| document.collapse(scope, &ids, input_for))?;
        self.session.selection = Selection::of([id]);
        Ok(())
    }

    pub fn is_enabled(&self, command: Command) -> bool {
        let session = &self.session;
        let selects_subgraph = || session.only_selected().is_some_and(|(_, node)| node.subgraph().is_some());
        match command {
            Command::Undo => session.history().can_undo(),
            Command::Redo => session.history().can_redo(),
            Command::Cut | Command::Copy | Command::Duplicate | Command::Delete => {
                !session.selection.is_empty()
            }
            Command::Dissolve | Command::Collapse => !session.selection.nodes.is_empty(),
            Command::Rename => session.selection.nodes.len() + session.selection.frames.len() == 1,
            Command::Enter => selects_subgraph(),
            Command::Leave => session.scope().is_some(),
            Command::SaveSubgraph => session.subgraph_in_hand().is_some(),
            Command::ExportOnSave => self.last_export.is_some(),
            Command::ResetCamera => self.camera.is_some() || session.document().scene.camera.is_some(),
            _ => true,
        }
    }

    /// Whether a command that switches something has it on.
    pub fn is_on(&self, command: Command) -> bool {
        match command {
            Command::ExportOnSave => self.last_export.as_ref().is_some_and(|export| export.on_save),
            Command::Solo => self.session.solo().is_some(),
            Command::Thumbnails => self.preferences.thumbnails,
            Command::AutoRange => self.preferences.auto_range,
            Command::WheelPans => self.preferences.wheel_pans,
            Command::Play => self.clock.is_playing,
            Command::Wireframe => self.wireframe,
            Command::Orthographic => self.current_camera().orthographic,
            _ => false,
        }
    }
}
