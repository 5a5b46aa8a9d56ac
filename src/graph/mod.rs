//! The document: a graph as the user made it, mistakes included, and its JSON file.

mod document;
mod edit;
mod excerpt;
mod history;
pub(crate) mod layout;
pub(crate) mod paths;
pub mod presets;
mod read;
mod scene;
mod write;

pub use document::{Document, Frame, Graph, Input, Node, Numbers, Wire};
pub use edit::{Ids, without_number};
pub use history::{History, State};
pub use read::{FORMAT, FileError, MAX_FILE_MIB, MAX_NODES};
pub use scene::*;
