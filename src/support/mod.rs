//! Small things that know nothing of graphs or water.

pub mod cache;
pub mod color;
pub mod ease;
pub mod origin;
pub mod parallel;
pub mod portable;
mod srgb;
pub mod suggest;
pub mod timing;
