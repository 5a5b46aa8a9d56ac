//! What the editor remembers between runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::dock::Dock;
use crate::export::Target;

const MAX_RECENT: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastExport {
    pub target: Target,
    pub path: PathBuf,
    pub on_save: bool,
}

/// Where a graph is exported to is kept here, so that opening someone else's graph never writes anywhere.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    pub path: PathBuf,
    pub export: Option<LastExport>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub thumbnails: bool,
    pub auto_range: bool,
    /// For trackpads that the system reports as wheels.
    pub wheel_pans: bool,
    /// Newest first.
    pub recent: Vec<Recent>,
    pub dock: Dock,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            thumbnails: true,
            auto_range: true,
            wheel_pans: false,
            recent: Vec::new(),
            dock: Dock::default(),
        }
    }
}

impl Preferences {
    const FILE: &str = "preferences.json";

    pub fn load(state_folder: &Path) -> Self {
        let text = crate::files::read_text(&state_folder.join(Self::FILE), 16).unwrap_or_default();
        serde_json::from_str(&text).unwrap_or_default()
    }

    pub fn save(&self, state_folder: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(state_folder)?;
        crate::files::write(&state_folder.join(Self::FILE), &serde_json::to_vec(self)?)
    }

    /// Moves a file to the head of the recent ones.
    pub fn remember(&mut self, path: &Path) -> &mut Recent {
        let export =
            self.recent.extract_if(.., |recent| recent.path == path).last().and_then(|old| old.export);
        self.recent.truncate(MAX_RECENT - 1);
        self.recent.insert(0, Recent { path: path.to_owned(), export });
        &mut self.recent[0]
    }
}
