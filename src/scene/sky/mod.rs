//! The sky, and the light that it gives.

pub mod atmosphere;
pub mod clouds;
mod map;
pub mod panorama;

pub use map::{SkyMap, half_floats};
