//! A compiled graph, made ready on a thread of its own and drawn by [`crate::gpu`].

mod builder;
mod loaded;
mod mesh;
mod shader;

pub use builder::{Builder, Request};
pub use loaded::{LoadedWater, upload};
pub use mesh::{MeshCache, Meshes, Triangles};
pub use shader::FLAT_FORMAT;
