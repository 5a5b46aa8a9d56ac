//! The textures and samplers that a plan's bindings describe.

use wgpu::{AddressMode, FilterMode, TextureFormat};

use super::error::Error;
use super::plan::{Compare, Filter, Format, Sampler, Wrap};
use super::version::{MipmapFilterMode, TexelCopyBufferLayout, default_texture};

/// Makes one of the graph's images from its levels, the largest first.
pub fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    format: Format,
    size: [u32; 2],
    levels: &[impl AsRef<[u8]>],
) -> Result<wgpu::TextureView, Error> {
    let format = match format {
        Format::Rgba8Unorm => TextureFormat::Rgba8Unorm,
        Format::Rgba8UnormSrgb => TextureFormat::Rgba8UnormSrgb,
        Format::R32Float => TextureFormat::R32Float,
        Format::Rgba32Float => TextureFormat::Rgba32Float,
    };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("water image"),
        size: extent(device, size)?,
        mip_level_count: levels.len() as u32,
        ..default_texture(format)
    });
    for (mip_level, level) in (0..).zip(levels) {
        let size = texture.size().mip_level_size(mip_level, texture.dimension());
        let bytes_per_row = format.block_copy_size(None).map(|texel_bytes| texel_bytes * size.width);
        let mut destination = texture.as_image_copy();
        destination.mip_level = mip_level;
        let layout = TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        queue.write_texture(destination, level.as_ref(), layout, size);
    }
    Ok(texture.create_view(&Default::default()))
}

/// Refuses a size that the device cannot hold.
pub fn extent(device: &wgpu::Device, [width, height]: [u32; 2]) -> Result<wgpu::Extent3d, Error> {
    let limit = device.limits().max_texture_dimension_2d;
    if width.min(height) == 0 || width.max(height) > limit {
        return Err(Error(format!(
            "a texture is {width}x{height}, and this device allows sides from 1 to {limit}"
        )));
    }
    Ok(wgpu::Extent3d { width, height, depth_or_array_layers: 1 })
}

pub fn sampler(device: &wgpu::Device, sampler: Sampler, anisotropy: u16) -> wgpu::Sampler {
    let address_mode = match sampler.address_mode {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
    };
    let (mag_filter, anisotropy_clamp) = match sampler.mag_filter {
        Filter::Linear => (FilterMode::Linear, anisotropy),
        Filter::Nearest => (FilterMode::Nearest, 1),
    };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address_mode,
        address_mode_v: address_mode,
        mag_filter,
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        compare: sampler.compare.map(|Compare::LessEqual| wgpu::CompareFunction::LessEqual),
        anisotropy_clamp,
        ..Default::default()
    })
}
