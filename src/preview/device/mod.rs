//! The device, and the wgpu calls that all of the preview shares.

mod gpu;
pub mod pipelines;
pub mod resources;
mod timing;

pub use gpu::Gpu;
pub use timing::{AutoScale, Timer};
