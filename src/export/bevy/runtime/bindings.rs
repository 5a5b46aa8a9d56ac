//! Bind groups for any pass, from what the plan says that it reads.

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::material_bind_groups::FallbackBuffer;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::binding_types::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::storage::GpuShaderBuffer;
use bevy::render::texture::{FallbackImageZero, GpuImage};
use bevy::render::{RenderApp, RenderStartup};

use super::graph::PLAN;
use super::plan::{Draws, Pass, Resource, Texels};
use super::surface::{Parameters, frame_uniform};

/// Water is mostly seen at a slant.
const ANISOTROPY: u16 = 4;
// The bindings that `view.wesl` and `readers.wesl` add to the graph's.
const VIEW: u32 = 200;
const REFLECTION: u32 = 201;
const SKY: u32 = 202;
const SCENE_SAMPLER: u32 = 203;
pub(super) const DRAWN: u32 = 204;

/// All that the passes of one water read in one frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Inputs {
    pub parameters: Parameters,
    pub seconds: f64,
    pub view: WaterView,
    /// The one that reflections and grids are for.
    pub camera: Option<Entity>,
    /// The graph's textures and this water's grids, by binding.
    pub images: HashMap<u32, Handle<Image>>,
    pub reflection: Option<Handle<Image>>,
    pub sky: Handle<Image>,
}

/// Mirrors `WaterView` in view.wesl.
#[derive(Clone, Debug, Default, ShaderType)]
pub(super) struct WaterView {
    pub world_from_model: Mat4,
    pub sky_from_world: Mat3,
    pub eye: Vec3,
    pub has_mirror: f32,
    pub mesh_shift: Vec3,
    pub time_fraction: f32,
    pub whole_seconds: u32,
    pub fog_per_m: f32,
    pub sky_brightness: f32,
    pub sky_ambient: f32,
    /// Those that a blur of 0 and of 1 read.
    pub sky_mips: Vec2,
}

fn reads(pass: &Pass) -> impl Iterator<Item = &'static (u32, Resource)> {
    PLAN.bindings
        .iter()
        .filter(|(binding, _)| pass.reads.contains(binding))
}

/// The graph's own bindings that a pass reads, and what it needs beside Bevy's view.
pub(super) fn layout(pass: &Pass) -> BindGroupLayoutDescriptor {
    let filterable = TextureSampleType::Float { filterable: true };
    let own = reads(pass).map(|(binding, resource)| {
        let kind = match resource {
            Resource::Uniform => uniform_buffer_sized(false, None),
            Resource::Texture {
                texels: Texels::Png(_),
                ..
            } => texture_2d(filterable),
            Resource::Texture { .. } | Resource::Grid { .. } => {
                texture_2d(TextureSampleType::Float { filterable: false })
            }
            Resource::Sampler { .. } => sampler(SamplerBindingType::Filtering),
        };
        (*binding, kind)
    });
    let added = [
        (VIEW, uniform_buffer_sized(false, None)),
        (REFLECTION, texture_2d(filterable)),
        (SKY, texture_cube(filterable)),
        (SCENE_SAMPLER, sampler(SamplerBindingType::Filtering)),
    ];
    let drawn = (pass.draws == Draws::Screen).then(|| (DRAWN, texture_2d(filterable)));
    let entries = own
        .chain(added)
        .chain(drawn)
        .map(|(binding, kind)| kind.build(binding, ShaderStages::VERTEX_FRAGMENT));
    BindGroupLayoutDescriptor::new("water", &entries.collect::<Vec<_>>())
}

pub(super) fn plugin(app: &mut App) {
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.add_systems(RenderStartup, create_samplers);
    }
}

/// By binding.
#[derive(Resource)]
struct Samplers(HashMap<u32, Sampler>);

fn create_samplers(
    mut commands: Commands,
    device: Res<RenderDevice>,
    adapter: Res<RenderAdapterInfo>,
) {
    // A software GPU takes minutes over anisotropy. Bevy does not export the type to compare with.
    let is_software = format!("{:?}", adapter.device_type) == "Cpu";
    let linear = SamplerDescriptor {
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        ..default()
    };
    let mut samplers = HashMap::from([(SCENE_SAMPLER, device.create_sampler(&linear))]);
    for (binding, resource) in PLAN.bindings {
        if let Resource::Sampler {
            address_mode,
            mag_filter,
        } = *resource
        {
            let is_anisotropic = mag_filter == FilterMode::Linear && !is_software;
            let descriptor = SamplerDescriptor {
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter,
                anisotropy_clamp: if is_anisotropic { ANISOTROPY } else { 1 },
                ..linear
            };
            samplers.insert(*binding, device.create_sampler(&descriptor));
        }
    }
    commands.insert_resource(Samplers(samplers));
}

pub(super) type Entry = (u32, UnpreparedBindingResource);

/// Finds what to bind. `None` means that an image is not on the GPU yet.
#[derive(SystemParam)]
pub struct Binder<'w> {
    device: Res<'w, RenderDevice>,
    cache: Res<'w, PipelineCache>,
    images: Res<'w, RenderAssets<GpuImage>>,
    samplers: Res<'w, Samplers>,
    transparent: Res<'w, FallbackImageZero>,
    fallback_buffer: Res<'w, FallbackBuffer>,
    buffers: Res<'w, RenderAssets<GpuShaderBuffer>>,
}

impl Binder<'_> {
    /// What goes with [`layout`] at some time, but for a screen pass's picture.
    pub(super) fn entries(&self, pass: &Pass, inputs: &Inputs, seconds: f64) -> Option<Vec<Entry>> {
        let own = reads(pass).map(|&(binding, ref resource)| match resource {
            Resource::Uniform => {
                let floats = frame_uniform(&inputs.parameters, seconds);
                Some(self.buffer(binding, floats.map(f32::to_le_bytes).as_flattened()))
            }
            Resource::Texture { .. } | Resource::Grid { .. } => {
                self.texture(binding, inputs.images.get(&binding)?)
            }
            Resource::Sampler { .. } => Some(self.sampler(binding)),
        });
        let mut view = inputs.view.clone();
        // Times before zero wrap round.
        view.whole_seconds = seconds.floor() as i64 as u32;
        view.time_fraction = (seconds - seconds.floor()) as f32;
        let mut view_bytes = encase::UniformBuffer::new(Vec::<u8>::new());
        view_bytes.write(&view).ok()?;
        let mirror = inputs
            .reflection
            .as_ref()
            .and_then(|image| self.images.get(image));
        let added = [
            self.buffer(VIEW, view_bytes.as_ref()),
            texture_entry(
                REFLECTION,
                &mirror.unwrap_or(&self.transparent).texture_view,
            ),
            self.texture(SKY, &inputs.sky)?,
            self.sampler(SCENE_SAMPLER),
        ];
        own.chain(added.map(Some)).collect()
    }

    pub(super) fn bind_group(&self, pass: &Pass, entries: &[Entry]) -> BindGroup {
        let entries = entries.iter().map(|(binding, resource)| BindGroupEntry {
            binding: *binding,
            resource: resource.get_binding(&self.fallback_buffer, &self.buffers),
        });
        let layout = self.cache.get_bind_group_layout(&layout(pass));
        self.device
            .create_bind_group("water", &layout, &entries.collect::<Vec<_>>())
    }

    fn buffer(&self, binding: u32, contents: &[u8]) -> Entry {
        let descriptor = BufferInitDescriptor {
            label: Some("water"),
            contents,
            usage: BufferUsages::UNIFORM,
        };
        (
            binding,
            UnpreparedBindingResource::Buffer(self.device.create_buffer_with_data(&descriptor)),
        )
    }

    fn texture(&self, binding: u32, image: &Handle<Image>) -> Option<Entry> {
        Some(texture_entry(
            binding,
            &self.images.get(image)?.texture_view,
        ))
    }

    fn sampler(&self, binding: u32) -> Entry {
        let sampler = self.samplers.0[&binding].clone();
        (
            binding,
            UnpreparedBindingResource::Sampler(SamplerBindingType::Filtering, sampler),
        )
    }
}

pub(super) fn texture_entry(binding: u32, view: &TextureView) -> Entry {
    // Only a bindless material is asked for the dimension.
    (
        binding,
        UnpreparedBindingResource::TextureView(default(), view.clone()),
    )
}
