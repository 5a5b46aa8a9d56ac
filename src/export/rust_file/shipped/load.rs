//! The water of this export, whose files are built into the program.

use super::super::gpu::SHADER;
use super::{Error, FILES, MANIFEST, Setup, Water};

/// Decodes the images and builds the pipelines, which may take seconds.
pub fn load(device: &wgpu::Device, queue: &wgpu::Queue, setup: &Setup) -> Result<Water, Error> {
    Water::from_export(device, queue, setup, SHADER, MANIFEST, |wanted| {
        let file = FILES.iter().find(|(name, _)| *name == wanted);
        file.map(|(_, bytes)| bytes).ok_or(std::io::ErrorKind::NotFound.into())
    })
}
