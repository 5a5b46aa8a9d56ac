//! The preview's own pipelines and samplers, each made on first use and shared by a device's previews.

use std::sync::OnceLock;

use wgpu::{AddressMode, BindingResource, CompareFunction, FilterMode};

use crate::scene::asset::AssetVertex;
use crate::scene::models::Vertex;
use crate::scene::shaders::{GBUFFER, POST, SHADE, SKY};

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const GBUFFER_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;

pub const UNIFORM_BINDING: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};

const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Unorm8x4, 3 => Uint8x4],
};

const ASSET_VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<AssetVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Unorm16x4, 3 => Float32x2],
};

/// A compute shader.
#[derive(Clone, Copy)]
pub enum Kernel {
    SkyDome,
    SkyCube,
    PanoramaCube,
    BlurCube,
    Shade,
    BloomExtract,
    BloomDown,
    BloomUp,
    Grade,
    Finish,
    EncodeFlat,
}

/// A way to draw the scenery and floaters.
#[derive(Clone, Copy)]
pub enum Raster {
    GBuffer,
    /// As `GBuffer`, leaving out whatever is under the water plane.
    AboveWater,
    Shadow,
    /// As `GBuffer`, for cut-out cards. They stand on land, so the mirror uses it too.
    Cards,
    CardShadows,
    /// As `GBuffer` and `AboveWater`, for a user's model.
    Asset,
    AssetShadows,
    /// Depth alone: keeps the water out of a hull.
    Mask,
}

impl Raster {
    pub fn is_shadow(self) -> bool {
        matches!(self, Self::Shadow | Self::CardShadows | Self::AssetShadows)
    }
}

#[derive(Clone, Copy)]
pub enum Sampler {
    Clamp,
    Repeat,
    /// Repeats round the horizon, and clamps at the poles.
    Dome,
    /// Clamps, and reads one mip.
    Card,
    Shadow,
}

#[derive(Default)]
pub struct ScenePipelines {
    kernels: [OnceLock<wgpu::ComputePipeline>; Kernel::EncodeFlat as usize + 1],
    rasters: [OnceLock<wgpu::RenderPipeline>; Raster::Mask as usize + 1],
    samplers: [OnceLock<wgpu::Sampler>; Sampler::Shadow as usize + 1],
}

impl ScenePipelines {
    pub(super) fn kernel(&self, device: &wgpu::Device, kernel: Kernel) -> &wgpu::ComputePipeline {
        let (source, entry_point) = match kernel {
            Kernel::SkyDome => (SKY, "bake_dome"),
            Kernel::SkyCube => (SKY, "bake_cube"),
            Kernel::PanoramaCube => (SKY, "cube_from_panorama"),
            Kernel::BlurCube => (SKY, "blur_cube"),
            Kernel::Shade => (SHADE, "shade"),
            Kernel::BloomExtract => (POST, "bloom_extract"),
            Kernel::BloomDown => (POST, "bloom_down"),
            Kernel::BloomUp => (POST, "bloom_up"),
            Kernel::Grade => (POST, "grade"),
            Kernel::Finish => (POST, "finish"),
            Kernel::EncodeFlat => (POST, "encode_flat"),
        };
        self.kernels[kernel as usize].get_or_init(|| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: matches!(kernel, Kernel::EncodeFlat)
                    .then(|| Self::flat_encoder_layout(device))
                    .as_ref(),
                module: &shader_module(device, source),
                entry_point,
                compilation_options: Default::default(),
                cache: None,
            })
        })
    }

    /// A derived layout would take the source to be filterable, which 32-bit floats are not.
    fn flat_encoder_layout(device: &wgpu::Device) -> wgpu::PipelineLayout {
        let view_dimension = wgpu::TextureViewDimension::D2;
        let sample_type = wgpu::TextureSampleType::Float { filterable: false };
        let (access, format) = (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureFormat::Rgba8Unorm);
        let bindings = [
            (0, UNIFORM_BINDING),
            (1, wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }),
            (6, wgpu::BindingType::StorageTexture { access, format, view_dimension }),
        ];
        let visibility = wgpu::ShaderStages::COMPUTE;
        let entries = &bindings.map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        });
        let group =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[&group],
            ..Default::default()
        })
    }

    pub(super) fn raster(&self, device: &wgpu::Device, raster: Raster) -> &wgpu::RenderPipeline {
        self.rasters[raster as usize].get_or_init(|| {
            let module = &shader_module(device, GBUFFER);
            let mut depth = depth_state(true, CompareFunction::Greater);
            let (vertex_entry, fragment_entry) = match raster {
                Raster::GBuffer => ("place", Some("record")),
                Raster::AboveWater => ("place", Some("record_above_water")),
                Raster::Cards => ("place_card", Some("record_card")),
                Raster::CardShadows => ("place_card", Some("cut_card")),
                Raster::Asset => ("place_asset", Some("record_asset")),
                Raster::AssetShadows => ("place_asset", Some("cut_asset")),
                Raster::Mask | Raster::Shadow => ("place_for_depth", None),
            };
            let (is_shadow, is_asset) =
                (raster.is_shadow(), matches!(raster, Raster::Asset | Raster::AssetShadows));
            if is_shadow {
                depth.depth_compare = CompareFunction::Less;
                depth.bias = wgpu::DepthBiasState { constant: 2, slope_scale: 2.0, clamp: 0.0 };
            }
            let targets = [Some(GBUFFER_FORMAT.into())];
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("scenery"),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: vertex_entry,
                    compilation_options: Default::default(),
                    buffers: &[if is_asset { ASSET_VERTEX_LAYOUT } else { VERTEX_LAYOUT }],
                },
                fragment: fragment_entry.map(|entry_point| wgpu::FragmentState {
                    module,
                    entry_point,
                    compilation_options: Default::default(),
                    targets: if is_shadow { &[] } else { &targets },
                }),
                primitive: Default::default(),
                depth_stencil: Some(depth),
                multisample: Default::default(),
                multiview: None,
                cache: None,
            })
        })
    }

    pub(super) fn sampler(&self, device: &wgpu::Device, sampler: Sampler) -> BindingResource<'_> {
        BindingResource::Sampler(self.samplers[sampler as usize].get_or_init(|| {
            let (address_mode_u, address_mode_v) = match sampler {
                Sampler::Repeat => (AddressMode::Repeat, AddressMode::Repeat),
                Sampler::Dome => (AddressMode::Repeat, AddressMode::ClampToEdge),
                _ => (AddressMode::ClampToEdge, AddressMode::ClampToEdge),
            };
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                address_mode_w: address_mode_v,
                mag_filter: FilterMode::Linear,
                min_filter: FilterMode::Linear,
                mipmap_filter: if matches!(sampler, Sampler::Card) {
                    FilterMode::Nearest
                } else {
                    FilterMode::Linear
                },
                compare: matches!(sampler, Sampler::Shadow).then_some(CompareFunction::LessEqual),
                ..Default::default()
            })
        }))
    }
}

pub fn depth_state(write: bool, compare: wgpu::CompareFunction) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: write,
        depth_compare: compare,
        stencil: Default::default(),
        bias: Default::default(),
    }
}

pub fn shader_module(device: &wgpu::Device, wgsl: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}
