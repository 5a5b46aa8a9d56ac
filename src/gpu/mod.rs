//! Draws any [`Plan`](plan::Plan) with wgpu: its grids, its surface and its screen pass.
//!
//! The preview draws through this, and the `rust` export ships these files for the newest wgpu. So they
//! reach the rest of the crate only through the imports below.
//!
//! 1. Make a [`Water`], from [`Pipelines`] and images or from an export's files.
//! 2. Whenever the window's size changes, give it the scene's pictures with [`Water::bind_pictures`].
//! 3. Each frame, call [`Water::update`], draw the opaque scene, and call [`Water::draw`] in a pass of yours.
//! 4. If it [has a screen pass](Water::has_screen_pass), call [`Water::cover_screen`] before tone mapping.

mod error;
mod files;
mod grid;
mod layout;
mod pipelines;
mod resources;
mod uniforms;
mod version;
mod water;

pub use error::Error;
pub use files::parameter_bytes;
pub use layout::{BindGroups, Layout};
pub use pipelines::{Pipelines, Setup, vertex_layout};
pub use plan::Picture;
pub use plan::host::Host;
pub use resources::upload;
pub use water::{Pictures, Water};

use super::plan;
use super::texture::mips;
