//! The runtime's spellings for wgpu 31.

pub use wgpu::{MipmapFilterMode, TexelCopyBufferLayout};

/// A descriptor's field that later releases have made an `Option`.
pub fn optional<T>(value: T) -> Option<T> {
    Some(value)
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
        multiview_mask: None,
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
        texture_binding_view_dimension: None,
    }
}

pub fn cleared_attachment(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() }
}
