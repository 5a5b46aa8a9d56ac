//! Opens other tools' graphs as ordinary ones. Each source has a folder, and builds on one `draft`.

mod draft;
mod shader_forge;
mod unity;

use std::fmt;
use std::path::Path;

pub use shader_forge::{MAX_FILE_MIB, MAX_NODES, shader_forge, shader_forge_text};

use crate::graph::Document;

#[derive(Clone, Debug)]
pub struct Imported {
    /// Laid out, with image paths relative to the folder of the imported file.
    pub document: Document,
    /// Everything that was left out, stood in for or changed. Each is also marked on the canvas.
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    /// An id in the new graph.
    pub node: String,
    pub text: String,
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "node `{}`: {}", self.node, self.text)
    }
}

/// Whether a path is named like a file for [`shader_forge()`].
pub fn is_importable(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("shader"))
}
