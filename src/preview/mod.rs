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

#[doc(hidden)]
pub mod device;
mod error;
mod floating;
mod frame;
mod passes;
mod post;
mod probe;
mod renderer;
mod scene;
mod snapshot;
mod viewer;
mod water;

pub use device::{AutoScale, Gpu};
pub use error::{MAX_PIXELS, RenderError};
pub use frame::{Frame, MAX_SAMPLES};
pub use probe::Probe;
pub use viewer::Preview;

pub use crate::scene::view::{Ray, View};
