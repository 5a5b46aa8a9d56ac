//! Why a picture could not be drawn.

use crate::graph::FileError;

/// A little more than 7680x4320.
pub const MAX_PIXELS: u64 = 36_000_000;

/// What to do when there is no adapter.
const DRIVER_ADVICE: &str = if cfg!(windows) {
    "update the graphics driver, which must have Direct3D 12 or Vulkan"
} else if cfg!(target_os = "macos") {
    "Metal is needed, which some virtual machines lack"
} else {
    "install a Vulkan driver (on Debian and Ubuntu, `libvulkan1` and `mesa-vulkan-drivers`, which also draws \
     without a GPU)"
};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RenderError {
    #[error("no graphics adapter was found; {DRIVER_ADVICE}")]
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
