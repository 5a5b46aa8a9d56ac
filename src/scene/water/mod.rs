//! The triangles that a graph's shader is drawn on.

pub mod mesh;
pub mod plane;
pub mod queried;
pub mod stream;
