//! The preview: a graph's water in a lit scene, drawn with wgpu for a window or a file.
//!
//! ```no_run
//! use tideforge::compile::{Options, compile};
//! use tideforge::render::{Frame, Gpu, Preview};
//!
//! let document = tideforge::presets::load("gerstner_floaters")?;
//! let options = Options { geometry: document.scene.name.geometry(), ..Options::default() };
//! let compiled = compile(&document, &options)?;
//! let mut preview = Preview::new(&Gpu::new()?);
//! preview.set_water(compiled.load_textures()?, compiled)?;
//! preview.draw(&Frame { seconds: 2.0, ..Frame::new(&document, [1280, 720]) })?;
//! preview.read_image()?.save("water.png")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod floating;
mod frame;
mod gpu;
mod kept;
mod opaque;
mod passes;
mod pipelines;
mod post;
mod preview;
mod probe;
mod resources;
mod sky;
mod stage;
mod targets;
mod timing;
mod water;
mod water_mesh;
mod water_pipelines;

pub use frame::{Frame, MAX_PIXELS, MAX_SAMPLES};
pub use gpu::Gpu;
pub use preview::Preview;
pub use probe::Probe;
pub use timing::AutoScale;

use crate::graph::FileError;
pub use crate::scene::view::{Ray, View};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RenderError {
    #[error("no graphics adapter was found; {}", gpu::DRIVER_ADVICE)]
    NoAdapter,
    #[error("the graphics device was lost ({0})")]
    DeviceLost(String),
    #[error("the graphics device reported: {0}")]
    Gpu(String),
    /// The graph is valid, but this device cannot run it.
    #[error("{graph}: its shader cannot be drawn: {cause}")]
    Shader { graph: String, cause: String },
    #[error(
        "cannot draw {width}x{height} pixels: each side must be from 1 to {max_side}, and the whole at most \
         {MAX_PIXELS} pixels"
    )]
    Size { width: u32, height: u32, max_side: u32 },
    /// Something is wrong with the scene or the frame asked for.
    #[error("{0}")]
    Scene(String),
    #[error(transparent)]
    File(#[from] FileError),
}
