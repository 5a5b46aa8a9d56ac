//! What differs between releases of wgpu. An export has the newest one's file in place of this module.

mod wgpu_22;
#[cfg(false)]
mod wgpu_31;

pub use wgpu_22::*;
