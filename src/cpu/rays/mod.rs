//! Bounds on the waves, and ray casts.
//!
//! [`Lowered`] turns a graph's `offset` into a formula. The files in `shipped` work on that. The Rust exports ship
//! them, so they keep to glam and the 2021 edition.

mod lemmas;
mod lower;
mod shipped;
mod steps;

pub use lower::Lowered;
pub use shipped::*;
pub use steps::{Channel, Given};
