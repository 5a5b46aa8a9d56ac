//! A float texture that a pass fills.

use wgpu::TextureUsages;

use super::error::Error;
use super::layout::BindGroups;
use super::pipelines::{GRID_FORMAT, PassPipelines};
use super::resources::extent;
use super::version::{cleared_attachment, default_texture};

pub struct Grid {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    /// What a pass that reads its own last step draws to. It is copied back, so that no bind group has to change.
    next: Option<(wgpu::Texture, wgpu::TextureView)>,
}

impl Grid {
    pub fn new(device: &wgpu::Device, size: [u32; 2], keeps_last_step: bool) -> Result<Self, Error> {
        let mut descriptor = default_texture(GRID_FORMAT);
        (descriptor.label, descriptor.size) = (Some("water grid"), extent(device, size)?);
        descriptor.usage |= TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let make = || {
            let texture = device.create_texture(&descriptor);
            let view = texture.create_view(&Default::default());
            (texture, view)
        };
        let (texture, view) = make();
        Ok(Self { texture, view, next: keeps_last_step.then(make) })
    }

    /// Sets it to zero, if it keeps its last step.
    pub fn forget(&self, encoder: &mut wgpu::CommandEncoder) {
        if self.next.is_some() {
            drop(clearing_pass(encoder, &self.view));
        }
    }

    pub fn fill(&self, encoder: &mut wgpu::CommandEncoder, pipelines: &PassPipelines, groups: &BindGroups) {
        let target = self.next.as_ref().map_or(&self.view, |(_, view)| view);
        pipelines.cover(&mut clearing_pass(encoder, target), groups);
        if let Some((next, _)) = &self.next {
            encoder.copy_texture_to_texture(next.as_image_copy(), self.texture.as_image_copy(), next.size());
        }
    }
}

fn clearing_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("water grid"),
        color_attachments: &[Some(cleared_attachment(target))],
        ..Default::default()
    })
}
