//! Everyday wgpu: a device, its textures and passes, and reading a picture back.

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages, TextureView};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn new() -> Outcome<Self> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(descriptor.with_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        eprintln!("drawing on {}", adapter.get_info().name);
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        Ok(Self { device, queue })
    }

    pub fn buffer<T: bytemuck::Pod>(&self, contents: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let (contents, usage) = (bytemuck::cast_slice(contents), usage | BufferUsages::COPY_DST);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// Six layers make a cube.
    pub fn texture(&self, [width, height]: [u32; 2], layers: u32, format: TextureFormat) -> TextureView {
        let copied = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT | copied,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let dimension = (layers == 6).then_some(wgpu::TextureViewDimension::Cube);
        texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
    }

    /// Submits the work, and waits for `picture` in sRGB.
    pub fn finish(
        &self,
        mut encoder: wgpu::CommandEncoder,
        picture: &TextureView,
    ) -> Outcome<image::RgbaImage> {
        let (size, format) = (picture.texture().size(), TextureFormat::Rgba8UnormSrgb);
        let encoded = self.texture([size.width, size.height], 1, format);
        wgpu::util::TextureBlitter::new(&self.device, format).copy(
            &self.device,
            &mut encoder,
            picture,
            &encoded,
        );

        let row_bytes = (4 * size.width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = &self.buffer(&vec![0_u8; (row_bytes * size.height) as usize], BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        encoder.copy_texture_to_buffer(
            encoded.texture().as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            size,
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let padded =
            image::RgbaImage::from_raw(row_bytes / 4, size.height, buffer.get_mapped_range(..)?.to_vec());
        Ok(image::imageops::crop_imm(&padded.ok_or("a short read")?, 0, 0, size.width, size.height)
            .to_image())
    }
}

/// With `clear_depth`, depth starts at that. Colours are kept.
pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colors: &[&TextureView],
    depth: Option<&TextureView>,
    clear_depth: Option<f32>,
) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store };
    let color =
        |&view| Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops });
    let depth_ops =
        Some(wgpu::Operations { load: clear_depth.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colors.iter().map(color).collect::<Vec<_>>(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
