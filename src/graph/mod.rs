//! The document: a graph as the user made it, mistakes included, and its JSON file.

mod document;
mod edit;
mod excerpt;
mod floater;
mod history;
pub mod kind;
pub(crate) mod paths;
pub mod presets;
mod read;
mod scene;
mod write;

#[doc(inline)]
pub use crate::files::FileError;
pub use document::{CommentFrame, Document, Graph, Input, MAX_COORDINATE, Node, Numbers, Wire};
pub use edit::{Ids, without_number};
pub use floater::{Floater, FloaterMode, FloaterShape};
pub use history::{History, State};
pub use read::{FORMAT, MAX_FILE_MIB, MAX_NODES};
pub use scene::*;
