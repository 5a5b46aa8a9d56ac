//! Triangles, and the textures that their materials show.

pub mod cards;
pub mod floaters;
pub mod materials;
mod model;

pub use cards::Card;
pub use model::*;
