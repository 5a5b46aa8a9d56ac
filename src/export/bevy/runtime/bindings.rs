//! Bind groups for any pass, from what the plan says that it reads.

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::material_bind_groups::FallbackBuffer;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::binding_types::*;
use bevy::render::render_resource::encase::UniformBuffer;
use bevy::render::render_resource::encase::internal::WriteInto;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::storage::GpuShaderBuffer;
use bevy::render::texture::{FallbackImageZero, GpuImage};
use bevy::render::{RenderApp, RenderStartup};

use super::graph::PLAN;
use super::plan::{Pass, Resource, Texels};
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

/// Whole seconds, which wrap round before zero, and the rest.
pub(super) fn split_time(seconds: f64) -> (u32, f32) {
    (
        seconds.floor() as i64 as u32,
        (seconds - seconds.floor()) as f32,
    )
}

fn reads(pass: &Pass) -> impl Iterator<Item = &'static (u32, Resource)> {
    PLAN.bindings
        .iter()
        .filter(|(binding, _)| pass.reads.contains(binding))
}

/// The graph's own bindings that a pass reads.
pub(super) fn graph_layout(pass: &Pass) -> Vec<BindGroupLayoutEntry> {
    let texture = |filterable| texture_2d(TextureSampleType::Float { filterable });
    let entry = |(binding, resource): &(u32, Resource)| {
        let kind = match resource {
            Resource::Uniform => uniform_buffer_sized(false, None),
            Resource::Texture { texels, .. } => texture(matches!(texels, Texels::Png(_))),
            Resource::Grid { .. } => texture(false),
            Resource::Sampler { .. } => sampler(SamplerBindingType::Filtering),
        };
        kind.build(*binding, ShaderStages::VERTEX_FRAGMENT)
    };
    reads(pass).map(entry).collect()
}

/// Those, and what a pass with a camera reads beside Bevy's own view.
pub(super) fn view_layout(pass: &Pass) -> Vec<BindGroupLayoutEntry> {
    let filterable = TextureSampleType::Float { filterable: true };
    let added = [
        (VIEW, uniform_buffer_sized(false, None)),
        (REFLECTION, texture_2d(filterable)),
        (SKY, texture_cube(filterable)),
        (SCENE_SAMPLER, sampler(SamplerBindingType::Filtering)),
    ];
    let added = added.map(|(binding, kind)| kind.build(binding, ShaderStages::VERTEX_FRAGMENT));
    [graph_layout(pass), added.into()].concat()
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

type Entry = (u32, UnpreparedBindingResource);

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
    /// For [`graph_layout`], with the uniform of some time.
    pub(super) fn graph_entries(
        &self,
        pass: &Pass,
        inputs: &Inputs,
        seconds: f64,
    ) -> Option<Vec<Entry>> {
        let entry = |&(binding, ref resource): &(u32, Resource)| match resource {
            Resource::Uniform => {
                let floats = frame_uniform(&inputs.parameters, seconds);
                Some(self.buffer(binding, floats.map(f32::to_le_bytes).as_flattened()))
            }
            Resource::Texture { .. } | Resource::Grid { .. } => {
                self.texture(binding, inputs.images.get(&binding)?)
            }
            Resource::Sampler { .. } => Some(self.sampler(binding)),
        };
        reads(pass).map(entry).collect()
    }

    /// For [`view_layout`].
    pub(super) fn view_entries(&self, pass: &Pass, inputs: &Inputs) -> Option<Vec<Entry>> {
        let reflection = inputs
            .reflection
            .as_ref()
            .and_then(|image| self.texture(REFLECTION, image));
        let mut entries = self.graph_entries(pass, inputs, inputs.seconds)?;
        entries.extend([
            self.uniform(VIEW, &inputs.view)?,
            reflection.unwrap_or_else(|| view_entry(REFLECTION, &self.transparent.texture_view)),
            self.texture(SKY, &inputs.sky)?,
            self.sampler(SCENE_SAMPLER),
        ]);
        Some(entries)
    }

    pub(super) fn bind_group(
        &self,
        layout: &BindGroupLayoutDescriptor,
        entries: &[Entry],
    ) -> BindGroup {
        let entries = entries.iter().map(|(binding, resource)| BindGroupEntry {
            binding: *binding,
            resource: resource.get_binding(&self.fallback_buffer, &self.buffers),
        });
        let layout = self.cache.get_bind_group_layout(layout);
        self.device
            .create_bind_group("water", &layout, &entries.collect::<Vec<_>>())
    }

    pub(super) fn uniform(
        &self,
        binding: u32,
        value: &(impl ShaderType + WriteInto),
    ) -> Option<Entry> {
        let mut bytes = UniformBuffer::new(Vec::<u8>::new());
        bytes.write(value).ok()?;
        Some(self.buffer(binding, bytes.as_ref()))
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
        Some(view_entry(binding, &self.images.get(image)?.texture_view))
    }

    fn sampler(&self, binding: u32) -> Entry {
        let sampler = self.samplers.0[&binding].clone();
        (
            binding,
            UnpreparedBindingResource::Sampler(SamplerBindingType::Filtering, sampler),
        )
    }
}

pub(super) fn view_entry(binding: u32, view: &TextureView) -> Entry {
    // Only a bindless material is asked for the dimension.
    (
        binding,
        UnpreparedBindingResource::TextureView(default(), view.clone()),
    )
}

/// It is cleared to zeros.
pub(super) fn attachment(view: &TextureView) -> Option<RenderPassColorAttachment<'_>> {
    Some(RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Operations::default(),
    })
}

pub(super) fn clearing<'a>(
    color_attachments: &'a [Option<RenderPassColorAttachment>],
) -> RenderPassDescriptor<'a> {
    RenderPassDescriptor {
        label: Some("water"),
        color_attachments,
        ..default()
    }
}
