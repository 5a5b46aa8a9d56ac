//! The runtime's spellings for wgpu 22.

pub use wgpu::{FilterMode as MipmapFilterMode, ImageDataLayout as TexelCopyBufferLayout};

/// A descriptor's field that later releases have made an `Option`.
pub fn optional<T>(value: T) -> T {
    value
}

pub fn default_pipeline(vertex: wgpu::VertexState<'_>) -> wgpu::RenderPipelineDescriptor<'_> {
    wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex,
        fragment: None,
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview: None,
        cache: None,
    }
}

pub fn default_texture(format: wgpu::TextureFormat) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: Default::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    }
}

pub fn cleared_attachment(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    wgpu::RenderPassColorAttachment { view, resolve_target: None, ops: Default::default() }
}
