//! Opens Shader Forge files as ordinary graphs.

mod canvas;
mod code;
mod color_space;
mod draft;
mod lighting;
mod material;
mod maths;
mod parse;
mod preview;
mod properties;
mod reading;
mod rule;
mod scene;
mod textures;
mod translate;
mod unity;

use std::fmt;
use std::path::Path;

use crate::graph::{Document, FileError};

/// The largest `.shader` file that is read.
pub const MAX_FILE_MIB: u64 = 16;
/// The most nodes that one may hold.
pub const MAX_NODES: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Imported {
    /// Laid out, with image paths relative to the folder of the `.shader` file.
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

/// Whether a path is named like a file for [`shader_forge`].
pub fn is_importable(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("shader"))
}

/// Converts a `.shader` file, and looks for its textures and colour space in the Unity project around it.
pub fn shader_forge(path: impl AsRef<Path>) -> Result<Imported, FileError> {
    let path = path.as_ref();
    let bytes = crate::files::read_stream(path, MAX_FILE_MIB).map_err(|error| FileError::new(path, error))?;
    // Only the graph's own line matters, so a comment in another encoding is no reason to refuse.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let source = parse::parse(&text).map_err(|cause| FileError::new(path, cause))?;
    Ok(translate::translate(&source, path, &unity::Project::around(path, &source.texture_guids())))
}

/// Converts the text of a `.shader` file without touching the disk. `name` is what messages call it.
pub fn shader_forge_text(text: &str, name: &str) -> Result<Imported, FileError> {
    let source = parse::parse(text).map_err(|cause| FileError::new(name, cause))?;
    Ok(translate::translate(&source, Path::new(name), &unity::Project::default()))
}
