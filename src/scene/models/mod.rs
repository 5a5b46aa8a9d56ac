//! Triangles, and the textures that their materials show.

mod batch;
pub mod cards;
pub mod floaters;
mod look;
pub mod materials;
mod model;

pub use batch::{Batch, Part};
pub use cards::Card;
pub use look::Look;
pub use model::*;
