//! Shader Forge's `.shader` files.

mod canvas;
mod parse;
mod preview;
mod rule;
mod rules;
mod translate;

use std::path::Path;

pub use parse::MAX_NODES;

use super::{Imported, unity};
use crate::files::FileError;

/// The largest `.shader` file that is read.
pub const MAX_FILE_MIB: u64 = 16;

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
