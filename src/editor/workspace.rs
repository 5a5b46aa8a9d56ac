//! What every pane shares.

use eframe::egui::Context;

use super::analysis::Compiler;
use super::cameras::OtherCameras;
use super::command::{Action, Command};
use super::preferences::{LastExport, Preferences};
use super::rewiring::Rewiring;
use super::session::Session;
use super::thumbnails::Thumbnails;
use crate::files::Backup;
use crate::graph::Camera;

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
    pub rewiring: Rewiring,
    pub thumbnails: Thumbnails,
    pub preferences: Preferences,
    pub clock: Clock,
    /// Where the user has moved the preview's camera. Looking around is no edit, but saving keeps it.
    pub camera: Option<Camera>,
    pub other_cameras: OtherCameras,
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
            rewiring: Rewiring::new(ctx),
            thumbnails: Thumbnails::new(ctx),
            preferences,
            clock: Clock { seconds: 0.0, speed: 1.0, is_playing: true },
            camera: None,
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
        let scene = &self.session.document().scene;
        self.camera.or(scene.camera).unwrap_or_else(|| scene.name.default_camera())
    }
}
