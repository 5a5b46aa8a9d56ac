//! Everyday wgpu: a device, its textures and buffers, and reading a picture back.

use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BindingType, TextureFormat, TextureSampleType};

use super::Outcome;

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const UNIFORM: BindingType = BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};
pub const FILTERED: TextureSampleType = TextureSampleType::Float { filterable: true };
pub const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
/// A position, and the size of the cells round it.
pub const WATER_VERTEX: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: 16,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32],
};

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::AdapterInfo,
}

impl Gpu {
    pub fn new() -> Outcome<Self> {
        let descriptor = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            flags: wgpu::InstanceFlags::empty(),
            ..Default::default()
        };
        let instance = wgpu::Instance::new(descriptor);
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        }))
        .ok_or("no GPU adapter")?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default(), None))?;
        Ok(Self { device, queue, adapter: adapter.get_info() })
    }

    pub fn buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// `texels` has each layer with all its mips, or nothing.
    pub fn texture(
        &self,
        [width, height, layers]: [u32; 3],
        mips: u32,
        format: wgpu::TextureFormat,
        texels: &[u8],
    ) -> wgpu::Texture {
        use wgpu::TextureUsages as Usages;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: mips,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: Usages::TEXTURE_BINDING | Usages::RENDER_ATTACHMENT | Usages::COPY_SRC | Usages::COPY_DST,
            view_formats: &[],
        };
        match texels {
            [] => self.device.create_texture(&descriptor),
            _ => self.device.create_texture_with_data(
                &self.queue,
                &descriptor,
                TextureDataOrder::LayerMajor,
                texels,
            ),
        }
    }

    /// A layout and its group together, from each binding's number, type and resource.
    pub fn group(
        &self,
        bound: Vec<(u32, wgpu::BindingType, wgpu::BindingResource)>,
    ) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let (types, entries): (Vec<_>, Vec<_>) = bound
            .into_iter()
            .map(|(binding, ty, resource)| {
                (
                    wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
                    wgpu::BindGroupEntry { binding, resource },
                )
            })
            .unzip();
        let layout = self
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &types });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        (layout, group)
    }

    /// Group 1 of an exported shader. Each image has its binding, and perhaps a sampler at the next.
    pub fn graph_group(
        &self,
        uniform: &wgpu::Buffer,
        images: &[(u32, wgpu::Texture, Option<wgpu::Sampler>)],
    ) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
        let mut bound = vec![(0, UNIFORM, uniform.as_entire_binding())];
        let views: Vec<_> = images.iter().map(|image| view(&image.1)).collect();
        for ((binding, image, sampler), view) in images.iter().zip(&views) {
            // Floats are unfilterable.
            let sample_type = image.format().sample_type(None, None).unwrap_or(FILTERED);
            let view_dimension = wgpu::TextureViewDimension::D2;
            let ty = BindingType::Texture { sample_type, view_dimension, multisampled: false };
            bound.push((*binding, ty, BindingResource::TextureView(view)));
            bound.extend(
                sampler.as_ref().map(|sampler| (binding + 1, SAMPLER, BindingResource::Sampler(sampler))),
            );
        }
        self.group(bound)
    }

    pub fn sampler(
        &self,
        address_mode: wgpu::AddressMode,
        smooth: bool,
        compare: Option<wgpu::CompareFunction>,
    ) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: address_mode,
            address_mode_v: address_mode,
            mag_filter: if smooth { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest },
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::FilterMode::Linear,
            compare,
            ..Default::default()
        })
    }

    pub fn pipeline(
        &self,
        wgsl: &str,
        bind_group_layouts: &[&wgpu::BindGroupLayout],
        buffer: wgpu::VertexBufferLayout,
        targets: &[Option<wgpu::ColorTargetState>],
        (cull_mode, depth_write_enabled): (Option<wgpu::Face>, bool),
    ) -> wgpu::RenderPipeline {
        let device = &self.device;
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: "vertex_main",
                compilation_options: Default::default(),
                buffers: &[buffer],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: "fragment_main",
                compilation_options: Default::default(),
                targets,
            }),
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled,
                // Water must pass over its own depth prepass.
                depth_compare: wgpu::CompareFunction::LessEqual,
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview: None,
            cache: None,
        })
    }

    /// Submits the work, and waits for the picture.
    pub fn finish(
        &self,
        mut encoder: wgpu::CommandEncoder,
        picture: &wgpu::Texture,
    ) -> Outcome<image::RgbaImage> {
        let row_bytes = (4 * picture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = self.buffer(&vec![0; (row_bytes * picture.height()) as usize], usage);
        let layout = wgpu::ImageDataLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        encoder.copy_texture_to_buffer(
            picture.as_image_copy(),
            wgpu::ImageCopyBuffer { buffer: &buffer, layout },
            picture.size(),
        );
        self.queue.submit([encoder.finish()]);
        buffer.slice(..).map_async(wgpu::MapMode::Read, drop);
        self.device.poll(wgpu::Maintain::Wait);
        let padded = image::RgbaImage::from_raw(
            row_bytes / 4,
            picture.height(),
            buffer.slice(..).get_mapped_range().to_vec(),
        );
        Ok(image::imageops::crop_imm(&padded.ok_or("a short read")?, 0, 0, picture.width(), picture.height())
            .to_image())
    }
}

pub fn view(texture: &wgpu::Texture) -> wgpu::TextureView {
    let dimension = (texture.depth_or_array_layers() == 6).then_some(wgpu::TextureViewDimension::Cube);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}

/// With no `clear` colour, it draws over what is there.
pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colors: &[&wgpu::Texture],
    depth: &wgpu::Texture,
    clear: Option<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    fn operations<T>(clear: Option<T>) -> wgpu::Operations<T> {
        wgpu::Operations {
            load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
            store: wgpu::StoreOp::Store,
        }
    }
    let views: Vec<_> = colors.iter().map(|texture| view(texture)).collect();
    let attachment =
        |view| Some(wgpu::RenderPassColorAttachment { view, resolve_target: None, ops: operations(clear) });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &views.iter().map(attachment).collect::<Vec<_>>(),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &view(depth),
            depth_ops: Some(operations(clear.map(|_| 1.0))),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Triangles over a square grid whose vertices are stored row by row, with rows along +x. They face up.
pub fn grid_indices(cells: u32) -> Vec<u32> {
    let triangles = |cell: u32| {
        let (corner, below) = (cell + cell / cells, cell + cell / cells + cells + 1);
        [corner, below, below + 1, corner, below + 1, corner + 1]
    };
    (0..cells * cells).flat_map(triangles).collect()
}
