//! Tideforge compiles a node graph to WGSL, and answers questions about the same water on the CPU.
//!
//! Most games need only [`Surface`]. Tools start from [`graph::Document`], and pass it to [`export`] or
//! [`compile`].

pub mod codegen;
pub mod compile;
pub mod cpu;
#[cfg(feature = "editor")]
#[doc(hidden)]
pub mod editor;
pub mod export;
#[doc(hidden)]
pub mod files;
#[cfg(feature = "render")]
pub mod gpu;
pub mod graph;
pub mod import;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod layout;
pub mod nodes;
pub mod plan;
#[cfg(feature = "render")]
pub mod preview;
pub mod scene;
#[doc(hidden)]
pub mod support;
pub mod texture;

pub use cpu as surface;
pub use cpu::{OffsetBounds, RayHit, Surface, SurfacePoint};
pub use graph::presets;
#[cfg(feature = "render")]
pub use preview as render;
