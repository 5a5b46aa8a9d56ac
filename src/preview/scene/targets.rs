//! The textures that one view of the scene is drawn into.

use std::cell::Cell;

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::preview::device::Gpu;
use crate::preview::device::pipelines::{DEPTH_FORMAT, GBUFFER_FORMAT};
use crate::preview::device::resources::{COMPUTED, COPIED, DRAWN, HDR_FORMAT, Texture};
use crate::scene::view::View;

/// Larger pictures are stills, which gain nothing from a [`Backup`].
const LIVE_PIXELS: u32 = 1920 * 1080;

/// Which copies of the opaque scene the water's graph reads.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Copies {
    pub color: bool,
    pub depth: bool,
    pub normal: bool,
}

/// The G-buffer and depth of the scenery alone. A software adapter copies them far faster than it draws them.
pub struct Backup {
    pub gbuffer: Texture,
    pub depth: Texture,
    pub view: Cell<Option<View>>,
}

pub struct Targets {
    pub backup: Option<Backup>,
    pub gbuffer: Texture,
    pub depth: Texture,
    /// The lit scene, which the water is then drawn over.
    pub lit: Texture,
    pub copies: Copies,
    /// Each of these three is a single texel unless it is in `copies`.
    pub scene_color: Texture,
    pub scene_depth: Texture,
    pub scene_normal: Texture,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: UVec2, copies: Copies) -> Self {
        let copy = |label, wanted, format| {
            gpu.texture(label, if wanted { size } else { UVec2::ONE }, format, COMPUTED)
        };
        let drawn = |format| gpu.texture("G-buffer", size, format, DRAWN | COPIED);
        let backup =
            || Backup { gbuffer: drawn(GBUFFER_FORMAT), depth: drawn(DEPTH_FORMAT), view: Cell::new(None) };
        Self {
            backup: (gpu.is_software() && size.element_product() <= LIVE_PIXELS).then(backup),
            gbuffer: drawn(GBUFFER_FORMAT),
            depth: drawn(DEPTH_FORMAT),
            lit: gpu.texture("lit", size, HDR_FORMAT, COMPUTED | DRAWN | TextureUsages::COPY_SRC),
            copies,
            scene_color: copy("scene colour", copies.color, HDR_FORMAT),
            scene_depth: copy("scene depth", copies.depth, TextureFormat::R32Float),
            scene_normal: copy("scene normal", copies.normal, HDR_FORMAT),
        }
    }
}
