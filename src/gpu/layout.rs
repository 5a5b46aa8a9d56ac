//! The two bind groups of a pass: the host's and the graph's.

use wgpu::{BindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};

use super::error::Error;
use super::plan::{Binding, Resource, SampleType, ViewDimension};

/// The layouts of groups 0 and 1, for some of a plan's bindings.
pub struct Layout {
    pub groups: [wgpu::BindGroupLayout; 2],
    bindings: Vec<Binding>,
}

/// Groups 0 and 1, which fit a [`Layout`].
pub struct BindGroups(pub [wgpu::BindGroup; 2]);

impl Layout {
    /// Refuses more than the device allows.
    pub fn new<'a>(
        device: &wgpu::Device,
        bindings: impl IntoIterator<Item = &'a Binding>,
        visibility: wgpu::ShaderStages,
    ) -> Result<Self, Error> {
        let bindings: Vec<Binding> = bindings.into_iter().cloned().collect();
        check_limits(&bindings, &device.limits())?;
        let groups = [0, 1].map(|group| {
            let entry = |binding: &Binding| {
                let ty = binding_type(&binding.resource);
                wgpu::BindGroupLayoutEntry { binding: binding.binding, visibility, ty, count: None }
            };
            let entries: Vec<_> =
                bindings.iter().filter(|binding| binding.group == group).map(entry).collect();
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        });
        Ok(Self { groups, bindings })
    }

    pub(super) fn bind<'a>(
        &self,
        device: &wgpu::Device,
        resource: impl Fn(&Binding) -> Option<wgpu::BindingResource<'a>>,
    ) -> Result<BindGroups, Error> {
        let entry = |binding: &Binding| {
            let missing = || Error(format!("the shader reads `{}`, and none was given", binding.name));
            Ok(wgpu::BindGroupEntry {
                binding: binding.binding,
                resource: resource(binding).ok_or_else(missing)?,
            })
        };
        let group = |group: u32| {
            let own = self.bindings.iter().filter(|binding| binding.group == group);
            let entries = &own.map(entry).collect::<Result<Vec<_>, Error>>()?;
            let layout = &self.groups[group as usize];
            Ok(device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }))
        };
        Ok(BindGroups([group(0)?, group(1)?]))
    }
}

impl BindGroups {
    pub fn set(&self, pass: &mut wgpu::RenderPass<'_>) {
        for (index, group) in (0..).zip(&self.0) {
            pass.set_bind_group(index, group, &[]);
        }
    }
}

fn binding_type(resource: &Resource) -> BindingType {
    let texture = |sample_type, view_dimension| BindingType::Texture {
        sample_type: match sample_type {
            SampleType::Float => TextureSampleType::Float { filterable: true },
            SampleType::UnfilterableFloat => TextureSampleType::Float { filterable: false },
            SampleType::Depth => TextureSampleType::Depth,
        },
        view_dimension: match view_dimension {
            ViewDimension::D2 => TextureViewDimension::D2,
            ViewDimension::Cube => TextureViewDimension::Cube,
        },
        multisampled: false,
    };
    match resource {
        Resource::Uniform { .. } => BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        Resource::SceneTexture { sample_type, view_dimension, .. } => texture(*sample_type, *view_dimension),
        Resource::Texture(image) => texture(image.sample_type, ViewDimension::D2),
        Resource::Grid { .. } => texture(SampleType::UnfilterableFloat, ViewDimension::D2),
        Resource::Sampler(sampler) => BindingType::Sampler(match sampler.compare {
            Some(_) => SamplerBindingType::Comparison,
            None => SamplerBindingType::Filtering,
        }),
    }
}

fn check_limits(bindings: &[Binding], limits: &wgpu::Limits) -> Result<(), Error> {
    let (mut textures, mut samplers, mut uniform_bytes) = (0, 0, 0);
    for binding in bindings {
        match binding.resource {
            Resource::Uniform { size_bytes, .. } => uniform_bytes = uniform_bytes.max(size_bytes.into()),
            Resource::SceneTexture { .. } | Resource::Texture(_) | Resource::Grid { .. } => textures += 1,
            Resource::Sampler(_) => samplers += 1,
        }
    }
    let needs: [(&str, u64, u64); 3] = [
        ("textures", textures, limits.max_sampled_textures_per_shader_stage.into()),
        ("samplers", samplers, limits.max_samplers_per_shader_stage.into()),
        ("bytes of uniforms", uniform_bytes, limits.max_uniform_buffer_binding_size.into()),
    ];
    match needs.into_iter().find(|(_, needed, limit)| needed > limit) {
        Some((what, needed, limit)) => {
            Err(Error(format!("it needs {needed} {what}, and this device allows {limit}")))
        }
        None => Ok(()),
    }
}
