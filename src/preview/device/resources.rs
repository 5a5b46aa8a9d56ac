//! Short forms of the wgpu calls that every pass makes.

use encase::ShaderType;
use encase::internal::WriteInto;
use glam::{UVec2, UVec3};
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::gpu::Gpu;

pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Written by a compute pass, then sampled.
pub const COMPUTED: TextureUsages = TextureUsages::STORAGE_BINDING.union(TextureUsages::TEXTURE_BINDING);
/// Drawn to, then sampled.
pub const DRAWN: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);
pub const COPIED: TextureUsages = TextureUsages::COPY_SRC.union(TextureUsages::COPY_DST);
/// Uploaded, then sampled.
pub const UPLOADED: TextureUsages = TextureUsages::COPY_DST.union(TextureUsages::TEXTURE_BINDING);

/// Every compute shader of the preview has workgroups of this many texels a side.
const WORKGROUP_SIDE: u32 = 8;

/// A texture with a view of all of it.
pub struct Texture {
    pub raw: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl Texture {
    pub fn binding(&self) -> BindingResource<'_> {
        BindingResource::TextureView(&self.view)
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.raw.width(), self.raw.height())
    }

    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, other: &Self) {
        encoder.copy_texture_to_texture(self.raw.as_image_copy(), other.raw.as_image_copy(), self.raw.size());
    }

    pub fn color_attachment(&self, load: wgpu::LoadOp<wgpu::Color>) -> wgpu::RenderPassColorAttachment<'_> {
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        wgpu::RenderPassColorAttachment { view: &self.view, resolve_target: None, ops }
    }

    pub fn depth_attachment(&self, load: wgpu::LoadOp<f32>) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
        wgpu::RenderPassDepthStencilAttachment { view: &self.view, depth_ops, stencil_ops: None }
    }
}

/// The extent of a texture.
#[derive(Clone, Copy)]
pub struct Shape {
    pub size: UVec3,
    pub mips: u32,
    pub view: wgpu::TextureViewDimension,
}

impl From<UVec2> for Shape {
    fn from(size: UVec2) -> Self {
        Self { size: size.max(UVec2::ONE).extend(1), mips: 1, view: wgpu::TextureViewDimension::D2 }
    }
}

#[doc(hidden)]
impl Gpu {
    pub fn texture(
        &self,
        label: &str,
        shape: impl Into<Shape>,
        format: TextureFormat,
        usage: TextureUsages,
    ) -> Texture {
        let Shape { size, mips, view } = shape.into();
        let raw = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
            mip_level_count: mips,
            sample_count: 1,
            dimension: view.compatible_texture_dimension(),
            format,
            usage,
            view_formats: &[],
        });
        let view =
            raw.create_view(&wgpu::TextureViewDescriptor { dimension: Some(view), ..Default::default() });
        Texture { raw, view }
    }

    /// Fills one mip of one layer; of a 3D texture, the whole mip.
    pub fn upload(&self, texture: &Texture, layer: u32, mip_level: u32, bytes: &[u8]) {
        let raw = &texture.raw;
        let mut extent = raw.size().mip_level_size(mip_level, raw.dimension());
        if raw.dimension() == wgpu::TextureDimension::D2 {
            extent.depth_or_array_layers = 1;
        }
        let origin = wgpu::Origin3d { z: layer, ..Default::default() };
        let layout = wgpu::ImageDataLayout {
            offset: 0,
            bytes_per_row: raw.format().block_copy_size(None).map(|texel| texel * extent.width),
            rows_per_image: Some(extent.height),
        };
        let destination = wgpu::ImageCopyTexture { mip_level, origin, ..raw.as_image_copy() };
        self.queue.write_texture(destination, bytes, layout, extent);
    }

    /// A zeroed buffer that can also be copied to.
    pub(crate) fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        let usage = usage | BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn buffer_of<T: bytemuck::Pod>(
        &self,
        label: &str,
        values: &[T],
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(values);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some(label),
            contents,
            usage,
        })
    }

    /// A buffer of a value as WGSL lays it out.
    pub(crate) fn laid_out(
        &self,
        label: &str,
        value: &(impl ShaderType + WriteInto),
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        let mut bytes = encase::StorageBuffer::new(Vec::<u8>::new());
        // A vector has room for anything.
        let _ = bytes.write(value);
        self.buffer_of(label, &bytes.into_inner(), usage)
    }

    pub(crate) fn uniform(&self, value: impl ShaderType + WriteInto) -> wgpu::Buffer {
        self.laid_out("uniform", &value, BufferUsages::UNIFORM)
    }

    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[(u32, BindingResource<'_>)],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = resources
            .iter()
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding: *binding, resource: resource.clone() })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Runs a compute shader once for each of `threads`, with `resources` as its group 0.
    pub(crate) fn dispatch(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::ComputePipeline,
        threads: UVec3,
        resources: &[(u32, BindingResource<'_>)],
    ) {
        let group = self.bind(&pipeline.get_bind_group_layout(0), resources);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(
            threads.x.div_ceil(WORKGROUP_SIDE),
            threads.y.div_ceil(WORKGROUP_SIDE),
            threads.z,
        );
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }
}

/// Triangles on the GPU.
pub struct IndexedMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
}

impl IndexedMesh {
    pub fn new<V: bytemuck::Pod>(gpu: &Gpu, vertices: &[V], indices: &[u32]) -> Self {
        Self {
            vertices: gpu.buffer_of("vertices", vertices, BufferUsages::VERTEX),
            indices: gpu.buffer_of("indices", indices, BufferUsages::INDEX),
            index_count: indices.len() as u32,
        }
    }

    pub fn draw_all(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.draw(pass, [(self.indices(), 0)]);
    }

    pub fn indices(&self) -> std::ops::Range<u32> {
        0..self.index_count
    }

    /// Draws some ranges of the indices, each as the given instance.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        parts: impl IntoIterator<Item = (std::ops::Range<u32>, u32)>,
    ) {
        if self.index_count == 0 {
            return;
        }
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for (indices, instance) in parts.into_iter().filter(|(indices, _)| !indices.is_empty()) {
            pass.draw_indexed(indices, 0, instance..instance + 1);
        }
    }
}

/// Starts a render pass with at most one colour target.
pub fn render_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: Option<wgpu::RenderPassColorAttachment<'_>>,
    depth: Option<wgpu::RenderPassDepthStencilAttachment<'_>>,
) -> wgpu::RenderPass<'a> {
    let colors: Vec<_> = color.into_iter().map(Some).collect();
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colors,
        depth_stencil_attachment: depth,
        ..Default::default()
    })
}
