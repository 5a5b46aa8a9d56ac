//! Tideforge compiles a node graph to WGSL, and answers questions about the same water on the CPU.

pub mod compile;
pub mod graph;
pub mod nodes;
pub mod presets;
pub mod texture;

#[doc(hidden)]
pub mod ir;

mod color;
mod files;
mod suggest;
