//! What the editor remembers between runs.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use crate::editor::widgets::dock::Dock;
use crate::export::Target;

/// Far more than the menu lists, since each holds where its graph is exported to.
const MAX_RECENT: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LastExport {
    pub target: Target,
    pub path: PathBuf,
    pub on_save: bool,
}

/// Where a graph is exported to is kept here, so that opening someone else's graph never writes anywhere.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recent {
    pub path: PathBuf,
    pub export: Option<LastExport>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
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
    /// As much of a file as makes sense, and what is wrong with the rest.
    fn read(path: &Path) -> (Self, Option<String>) {
        let text = crate::files::read_text(path, 16);
        let mut keys: Map<String, Json> = match text.and_then(|text| Ok(serde_json::from_str(&text)?)) {
            Ok(keys) => keys,
            Err(error) => {
                return (Self::default(), (error.kind() != ErrorKind::NotFound).then(|| error.to_string()));
            }
        };
        let mut fault = None;
        keys.retain(|key, value| {
            let read = Self::deserialize(json!({ key: value }));
            read.map_err(|error| fault = Some(format!("`{key}`: {error}"))).is_ok()
        });
        (Self::deserialize(Json::Object(keys)).unwrap_or_default(), fault)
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

/// The file of preferences, which several editors may share.
pub struct Store {
    path: PathBuf,
    /// As this editor last read or wrote them.
    known: Preferences,
}

impl Store {
    /// Also gives the preferences, and a message if some could not be read.
    pub fn open(state_folder: &Path) -> (Self, Preferences, Option<String>) {
        let path = state_folder.join("preferences.json");
        let (known, fault) = Preferences::read(&path);
        let message = fault.map(|cause| {
            std::fs::copy(&path, path.with_extension("damaged.json")).ok();
            format!("Not all preferences could be read: {cause}, in {}", path.display())
        });
        (Self { path, known: known.clone() }, known, message)
    }

    /// Writes any change, keeping the recent files that other editors have written meanwhile.
    pub fn keep(&mut self, preferences: &mut Preferences) -> io::Result<()> {
        if *preferences == self.known {
            return Ok(());
        }
        let used =
            preferences.recent.first().filter(|&first| self.known.recent.first() != Some(first)).cloned();
        if let (theirs, None) = Preferences::read(&self.path) {
            preferences.recent = theirs.recent;
        }
        used.into_iter().for_each(|used| preferences.remember(&used.path).export = used.export);
        // JSON cannot hold a path that is not Unicode.
        preferences.recent.retain(|recent| serde_json::to_value(recent).is_ok());
        self.known = preferences.clone();
        std::fs::create_dir_all(super::paths::folder_of(&self.path))?;
        crate::files::write(&self.path, &serde_json::to_vec(preferences)?)
    }
}
