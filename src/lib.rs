//! Tideforge compiles a node graph to WGSL, and answers questions about the same water on the CPU.
//!
//! Most games need only [`Surface`]. Tools start from [`graph::Document`], and pass it to [`export`] or
//! [`compile`].

#[doc(hidden)]
pub mod card;
pub mod compile;
#[cfg(feature = "editor")]
#[doc(hidden)]
pub mod editor;
pub mod export;
pub mod graph;
pub mod import;
#[doc(hidden)]
mod naga_blocks;
pub mod nodes;
pub mod presets;
#[cfg(feature = "render")]
pub mod render;
pub mod surface;
pub mod texture;

#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod timing;

mod atmosphere;
mod color;
mod ease;
mod parallel;
mod suggest;

pub use surface::{Surface, SurfacePoint};
