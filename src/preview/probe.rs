//! Surface queries answered on a GPU, by the same WGSL that is exported.

use glam::{Mat4, Vec2, Vec3};
use wgpu::BufferUsages;

use super::resources::{Texture, UNIFORM_BINDING};
use super::{Gpu, RenderError};
use crate::SurfacePoint;
use crate::codegen::Core;
use crate::codegen::{FrameProgram, FrameWork};
use crate::compile::{Compiled, Diagnostics, Parameters};
use crate::cpu::WgslQueries;
use crate::plan::host::{Host, SHADER_SECONDS};

/// Keeps buffers and dispatches within every adapter's limits.
const MOST_POINTS_AT_ONCE: usize = 1 << 20;
const WORKGROUP_SIZE: u32 = 64;

const NAMES: [&str; 4] = ["Question", "questions", "answers", "probe"];
const ENTRY_POINT: &str = "
struct Question {
    xz: vec2f,
    is_at_rest: f32,
}

@group(0) @binding(1) var<storage, read> questions: array<Question>;
@group(0) @binding(2) var<storage, read_write> answers: array<mat3x3f>;

@compute @workgroup_size(64)
fn probe(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= arrayLength(&questions)) {
        return;
    }
    let question = questions[id.x];
    var rest_position = vec3f(question.xz.x, host.world_from_model[3].y, question.xz.y);
    if (question.is_at_rest == 0.0) {
        rest_position = surface_rest_position(question.xz);
    }
    var particle = surface_particle(rest_position);
    if (question.is_at_rest == 0.0) {
        particle.position.y = surface_height(question.xz);
    }
    answers[id.x] = mat3x3f(particle.position, particle.normal, particle.velocity);
}
";

/// What [`crate::Surface`] answers on the CPU, from a compute shader. It waits for the GPU, so it is
/// for checking a shader rather than for games.
pub struct Probe {
    pub parameters: Parameters,
    /// The world y of the water at rest.
    pub level_m: f32,
    gpu: Gpu,
    graph: String,
    frame_work: FrameWork,
    pipeline: wgpu::ComputePipeline,
    /// `None` if the shader has no uniform of its own.
    frame_program: Option<FrameProgram>,
    textures: Vec<Texture>,
}

/// The layout that wgpu would infer takes only textures that can be filtered.
fn layout(gpu: &Gpu, core: &Core) -> wgpu::PipelineLayout {
    let storage = |read_only| wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let texels = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let uniform = (!core.layout.fields.is_empty()).then_some((0, UNIFORM_BINDING));
    let graph = uniform.into_iter().chain(core.textures.iter().map(|texture| (texture.binding, texels)));
    let group = |types: Vec<(u32, wgpu::BindingType)>| {
        let visibility = wgpu::ShaderStages::COMPUTE;
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = types.into_iter().map(entry).collect();
        gpu.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    };
    let groups =
        [vec![(0, UNIFORM_BINDING), (1, storage(true)), (2, storage(false))], graph.collect()].map(group);
    let layout =
        wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups.each_ref(), ..Default::default() };
    gpu.device.create_pipeline_layout(&layout)
}

impl Probe {
    /// For a graph compiled for a plane. [`FrameWork::Shader`] is the plain `wgsl` export's form, and
    /// [`FrameWork::Host`] the preview's.
    pub fn new(gpu: &Gpu, compiled: &Compiled, frame_work: FrameWork) -> Result<Self, RenderError> {
        let refused = |cause: String| RenderError::Shader { graph: compiled.name.clone(), cause };
        let queries = WgslQueries::all(compiled);
        let core =
            queries.core(compiled, compiled.entries().into_iter().take(1).collect(), frame_work, &NAMES);
        let mut wgsl = String::new();
        core.push_bindings(&mut wgsl, frame_work);
        wgsl.extend([&core.wgsl, ENTRY_POINT]);
        let images = core.textures.iter().map(|binding| compiled.load_texture(binding.id));
        let images: Vec<_> = images
            .collect::<Result<_, _>>()
            .map_err(|error| refused(Diagnostics::from(error).to_string()))?;

        let built = gpu.checked(|| {
            let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("probe"),
                layout: Some(&layout(gpu, &core)),
                module: &gpu.shader_module(&wgsl),
                entry_point: "probe",
                compilation_options: Default::default(),
                cache: None,
            });
            (pipeline, images.iter().map(|image| super::water::upload(gpu, image)).collect())
        });
        let (pipeline, textures) = built.map_err(|error| refused(error.to_string()))?;
        let extended = Compiled { program: queries.program, ..compiled.clone() };
        let frame_program =
            (!core.layout.fields.is_empty()).then(|| FrameProgram::new(&extended, &core.layout));
        Ok(Self {
            parameters: extended.parameters,
            level_m: 0.0,
            gpu: gpu.clone(),
            graph: extended.name,
            frame_work,
            pipeline,
            frame_program,
            textures,
        })
    }

    /// As [`crate::Surface::points`].
    pub fn points(&self, xz: &[Vec2], seconds: f64) -> Result<Vec<SurfacePoint>, RenderError> {
        self.ask(xz, false, seconds)
    }

    /// As [`crate::Surface::particles`].
    pub fn particles(&self, rest_xz: &[Vec2], seconds: f64) -> Result<Vec<SurfacePoint>, RenderError> {
        self.ask(rest_xz, true, seconds)
    }

    fn ask(&self, xz: &[Vec2], is_at_rest: bool, seconds: f64) -> Result<Vec<SurfacePoint>, RenderError> {
        if self.frame_work == FrameWork::Shader && !SHADER_SECONDS.contains(&seconds) {
            let cause = format!(
                "a plain shader's clock runs from {} to {} seconds",
                SHADER_SECONDS.start, SHADER_SECONDS.end
            );
            return Err(RenderError::Shader { graph: self.graph.clone(), cause });
        }
        let mut points = Vec::with_capacity(xz.len());
        for batch in xz.chunks(MOST_POINTS_AT_ONCE) {
            let questions: Vec<[f32; 4]> =
                batch.iter().map(|xz| [xz.x, xz.y, is_at_rest.into(), 0.0]).collect();
            let readable = self.gpu.checked(|| self.dispatch(&questions, seconds))?;
            points.extend(self.gpu.read_buffer::<[[f32; 4]; 3]>(&readable)?.into_iter().map(|columns| {
                let [position, normal, velocity] = columns.map(|column| Vec3::from_slice(&column));
                SurfacePoint { position, normal, velocity }
            }));
        }
        Ok(points)
    }

    /// Returns the buffer from which to read the answers.
    fn dispatch(&self, questions: &[[f32; 4]], seconds: f64) -> wgpu::Buffer {
        let (gpu, count) = (&self.gpu, questions.len() as u32);
        let mut host =
            Host { world_from_model: Mat4::from_translation(Vec3::Y * self.level_m), ..Host::default() };
        host.set_time(seconds);
        let size_bytes = u64::from(count) * size_of::<[[f32; 4]; 3]>() as u64;
        let buffers = [
            gpu.uniform(host),
            gpu.buffer_of("questions", questions, BufferUsages::STORAGE),
            gpu.buffer("answers", size_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        ];
        let uniform = (self.frame_program.as_ref()).map(|program| {
            gpu.buffer_of("graph", &program.bytes(&self.parameters, seconds), BufferUsages::UNIFORM)
        });
        let textures = (1..).step_by(2).zip(self.textures.iter().map(Texture::binding));
        let resources: [Vec<_>; 2] = [
            (0..).zip(buffers.iter().map(wgpu::Buffer::as_entire_binding)).collect(),
            uniform.iter().map(|uniform| (0, uniform.as_entire_binding())).chain(textures).collect(),
        ];
        let readable = gpu.buffer("answers", size_bytes, BufferUsages::MAP_READ);
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            for (group, resources) in (0..).zip(&resources) {
                pass.set_bind_group(
                    group,
                    &gpu.bind(&self.pipeline.get_bind_group_layout(group), resources),
                    &[],
                );
            }
            pass.dispatch_workgroups(count.div_ceil(WORKGROUP_SIZE), 1, 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&buffers[2], 0, &readable, 0, size_bytes);
        });
        readable
    }
}
