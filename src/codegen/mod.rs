//! IR to source text.
//!
//! ```text
//! IR -> liveness -> outline -> statements -> tree -> printer + dialect -> text
//! ```
//!
//! All analysis ends with the [`tree`], which every language shares. [`shader`] puts bindings and entry points
//! round it for WGSL, and [`scalar`] prepares it for languages that have no vectors.

pub mod dialect;
mod liveness;
mod names;
mod outline;
mod parts;
mod printer;
pub mod scalar;
mod search;
pub mod shader;
mod statements;
pub mod tree;

pub use liveness::FrameWork;
pub use names::{Namer, identifier};
pub use shader::{FrameEnvironment, FrameProgram, Layout, Shader, validate};
