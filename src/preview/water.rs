//! A compiled graph as a wgpu pipeline with its textures.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::UVec3;
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::{BindingResource, BindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};

use super::pipelines::Sampler;
use super::resources::{Shape, Texture, UNIFORM_BINDING, UPLOADED};
use super::water_pipelines::WaterPipelines;
use super::{Gpu, RenderError};
use crate::codegen::{FrameProgram, FrameWork, Shader};
use crate::compile::{Compiled, Geometry, Parameters};
use crate::cpu::Surface;
use crate::ir::SceneRead;
use crate::plan::host::Host;
use crate::texture::{Format, Image, Wrap};

struct Pipeline {
    shader: Shader,
    groups: [wgpu::BindGroupLayout; 2],
    draws: WaterPipelines,
}

pub struct Water {
    pub compiled: Arc<Compiled>,
    /// For level water.
    surface: Option<Surface>,
    frame_program: FrameProgram,
    pipeline: Arc<Pipeline>,
    /// In the shader's order.
    textures: Vec<(Arc<Image>, Arc<Texture>, wgpu::Sampler)>,
}

impl Water {
    /// Takes over from `previous` whatever has not changed: the pipeline, and images already on the GPU.
    pub fn new(
        gpu: &Gpu,
        compiled: Arc<Compiled>,
        images: Vec<Arc<Image>>,
        previous: Option<&Self>,
        pipelines_built: &AtomicUsize,
    ) -> Result<Self, RenderError> {
        let refused = |cause: String| RenderError::Shader { graph: compiled.name.clone(), cause };
        if images.len() != compiled.textures.len() {
            return Err(refused(format!(
                "it has {} images, but {} were given",
                compiled.textures.len(),
                images.len()
            )));
        }
        let shader = compiled.shader(FrameWork::Host);
        let frame_program = FrameProgram::new(&compiled, &shader.layout);
        let surface =
            (compiled.geometry == Geometry::Plane).then(|| Surface::with_images(&compiled, &images));
        let bindings = shader.textures.clone();
        let built = gpu.checked(|| {
            let same = |old: &&Arc<Pipeline>| {
                (&old.shader.wgsl, old.shader.state, old.shader.geometry)
                    == (&shader.wgsl, shader.state, shader.geometry)
            };
            let pipeline = match previous.map(|water| &water.pipeline).filter(same) {
                Some(pipeline) => Arc::clone(pipeline),
                None => {
                    let pipeline = Pipeline::new(gpu, shader)?;
                    pipelines_built.fetch_add(1, Ordering::Relaxed);
                    Arc::new(pipeline)
                }
            };
            let texture = |binding: &crate::codegen::TextureBinding| {
                let image = &images[binding.id.0 as usize];
                let known =
                    previous.iter().flat_map(|water| &water.textures).find(|old| Arc::ptr_eq(&old.0, image));
                let texture = known.map_or_else(|| Arc::new(upload(gpu, image)), |old| Arc::clone(&old.1));
                (Arc::clone(image), texture, sampler(gpu, &binding.texture))
            };
            Ok((pipeline, bindings.iter().map(texture).collect()))
        });
        match built {
            Ok(Ok((pipeline, textures))) => Ok(Self { compiled, surface, frame_program, pipeline, textures }),
            Ok(Err(cause)) | Err(RenderError::Gpu(cause)) => Err(refused(cause)),
            Err(error) => Err(error),
        }
    }

    /// `None` unless the water is level.
    pub fn surface(&self, parameters: &Parameters) -> Option<Surface> {
        let mut surface = self.surface.clone()?;
        surface.set_parameters(parameters);
        Some(surface)
    }

    pub fn reads(&self, read: SceneRead) -> bool {
        self.pipeline.shader.scene_reads.contains(&read)
    }

    pub fn reads_scene(&self) -> bool {
        !self.pipeline.shader.scene_reads.is_empty()
    }

    /// The contents of the graph's uniform.
    pub fn uniform_bytes(&self, parameters: &Parameters, seconds: f64) -> Vec<u8> {
        self.frame_program.bytes(parameters, seconds)
    }

    /// The graph's own bind group, for one moment.
    pub fn bind_graph(&self, gpu: &Gpu, parameters: &Parameters, seconds: f64) -> wgpu::BindGroup {
        let uniform =
            gpu.buffer_of("graph", &self.uniform_bytes(parameters, seconds), wgpu::BufferUsages::UNIFORM);
        let mut resources = vec![(0, uniform.as_entire_binding())];
        for ((_, texture, sampler), declared) in self.textures.iter().zip(&self.pipeline.shader.textures) {
            resources.push((declared.binding, texture.binding()));
            resources
                .extend(declared.own_sampler().map(|own| (own.binding, BindingResource::Sampler(sampler))));
        }
        gpu.bind(&self.pipeline.groups[1], &resources)
    }

    /// Group 0. `picture` gives the texture behind each thing that the graph reads.
    pub fn bind_host<'a>(
        &self,
        gpu: &Gpu,
        host: Host,
        picture: impl Fn(SceneRead) -> Option<&'a Texture>,
    ) -> wgpu::BindGroup {
        let uniform = gpu.uniform(host);
        let mut resources = vec![
            (0, uniform.as_entire_binding()),
            (7, gpu.sampler(Sampler::Clamp)),
            (8, gpu.sampler(Sampler::Shadow)),
        ];
        for &read in &self.pipeline.shader.scene_reads {
            resources.extend(picture(read).map(|texture| (read as u32 + 1, texture.binding())));
        }
        gpu.bind(&self.pipeline.groups[0], &resources)
    }

    pub fn pipelines(&self) -> &WaterPipelines {
        &self.pipeline.draws
    }
}

impl Pipeline {
    fn new(gpu: &Gpu, shader: Shader) -> Result<Self, String> {
        let groups = layout_entries(&shader);
        check(&shader, &groups.concat(), &gpu.device.limits())?;
        let groups = groups.map(|entries| {
            gpu.device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        });
        let draws = WaterPipelines::new(gpu, &shader, &groups);
        Ok(Self { shader, groups, draws })
    }
}

fn layout_entries(shader: &Shader) -> [Vec<wgpu::BindGroupLayoutEntry>; 2] {
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    };
    let texture = |sample_type, view_dimension| BindingType::Texture {
        sample_type,
        view_dimension,
        multisampled: false,
    };
    let (filterable, filtering) =
        (TextureSampleType::Float { filterable: true }, BindingType::Sampler(SamplerBindingType::Filtering));

    let mut scene = vec![
        entry(0, UNIFORM_BINDING),
        entry(7, filtering),
        entry(8, BindingType::Sampler(SamplerBindingType::Comparison)),
    ];
    scene.extend(shader.scene_reads.iter().map(|&read| {
        let ty = match read {
            SceneRead::Position => {
                texture(TextureSampleType::Float { filterable: false }, TextureViewDimension::D2)
            }
            SceneRead::Shadow => texture(TextureSampleType::Depth, TextureViewDimension::D2),
            SceneRead::Sky => texture(filterable, TextureViewDimension::Cube),
            _ => texture(filterable, TextureViewDimension::D2),
        };
        entry(read as u32 + 1, ty)
    }));
    let mut graph = vec![entry(0, UNIFORM_BINDING)];
    for declared in &shader.textures {
        let sample_type = TextureSampleType::Float { filterable: !declared.texture.format().is_float() };
        graph.push(entry(declared.binding, texture(sample_type, TextureViewDimension::D2)));
        graph.extend(declared.own_sampler().map(|own| entry(own.binding, filtering)));
    }
    [scene, graph]
}

/// Finds, without the device, what would make wgpu refuse a shader.
fn check(
    shader: &Shader,
    entries: &[wgpu::BindGroupLayoutEntry],
    limits: &wgpu::Limits,
) -> Result<(), String> {
    let count =
        |is_kind: fn(&BindingType) -> bool| entries.iter().filter(|entry| is_kind(&entry.ty)).count() as u32;
    let needs = [
        (
            "textures",
            count(|ty| matches!(ty, BindingType::Texture { .. })),
            limits.max_sampled_textures_per_shader_stage,
        ),
        ("samplers", count(|ty| matches!(ty, BindingType::Sampler(_))), limits.max_samplers_per_shader_stage),
        ("bytes of uniforms", shader.layout.size_bytes, limits.max_uniform_buffer_binding_size),
    ];
    if let Some((what, needed, limit)) = needs.into_iter().find(|(_, needed, limit)| needed > limit) {
        return Err(format!("it needs {needed} {what}, and this device allows {limit}"));
    }
    let wgsl = &shader.wgsl;
    let module = wgpu::naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    validator.validate(&module).map(drop).map_err(|error| error.emit_to_string(wgsl))
}

pub(super) fn upload(gpu: &Gpu, image: &Image) -> Texture {
    let ([width, height], levels) = (image.size(), image.texture_data(true));
    let shape = Shape {
        size: UVec3::new(width, height, 1),
        mips: levels.len() as u32,
        view: TextureViewDimension::D2,
    };
    let format = match image.format() {
        Format::Rgba8Unorm => wgpu::TextureFormat::Rgba8Unorm,
        Format::Rgba8UnormSrgb => wgpu::TextureFormat::Rgba8UnormSrgb,
        Format::R32Float => wgpu::TextureFormat::R32Float,
        Format::Rgba32Float => wgpu::TextureFormat::Rgba32Float,
    };
    let texture = gpu.texture("graph image", shape, format, UPLOADED);
    for (level, mip) in levels.into_iter().zip(0..) {
        gpu.upload(&texture, 0, mip, level);
    }
    texture
}

fn sampler(gpu: &Gpu, texture: &crate::texture::Texture) -> wgpu::Sampler {
    let address = match texture.wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address,
        address_mode_v: address,
        mag_filter: if texture.smooth { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::FilterMode::Linear,
        // Software adapters filter anisotropically many times slower, and differently from one another.
        anisotropy_clamp: if texture.smooth && !gpu.is_software() { 4 } else { 1 },
        ..Default::default()
    })
}
