//! Surface queries answered on a GPU, by the same WGSL that is exported.

use std::sync::{Mutex, PoisonError};

use glam::{Mat4, Vec2, Vec3};
use wgpu::BufferUsages;

use super::device::Gpu;
use super::error::RenderError;
use super::water::upload;
use crate::codegen::shader::{Queries, Request};
use crate::codegen::{FrameProgram, FrameWork, Shader, validate};
use crate::compile::{Compiled, Diagnostics, Parameters};
use crate::cpu::SurfacePoint;
use crate::gpu::{BindGroups, Layout, Pipelines, Setup, Water};
use crate::ir::TextureId;
use crate::plan::host::{Host, SHADER_SECONDS};
use crate::plan::{Binding, Draws, Plan};

/// Keeps buffers and dispatches within every adapter's limits.
const MOST_POINTS_AT_ONCE: usize = 1 << 20;
const WORKGROUP_SIZE: u32 = 64;

const NAMES: [&str; 4] = ["Question", "questions", "answers", "probe"];
const ENTRY_POINT: &str = "
struct Question {
    xz: vec2f,
    is_at_rest: f32,
}

@group(2) @binding(0) var<storage, read> questions: array<Question>;
@group(2) @binding(1) var<storage, read_write> answers: array<mat3x3f>;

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
    frame_program: FrameProgram,
    /// It has only the passes that fill the grids that `offset` reads.
    water: Mutex<Water>,
    groups: BindGroups,
}

/// The bindings that the entry point uses.
fn probe_reads(wgsl: &str, plan: &Plan) -> Result<Vec<Binding>, String> {
    let (module, info) = validate(wgsl)?;
    let uses = info.get_entry_point(module.entry_points.len() - 1);
    let used = module.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty());
    let names: Vec<_> = used.filter_map(|(_, global)| global.name.as_ref()).collect();
    Ok(plan.bindings.iter().filter(|binding| names.contains(&&binding.name)).cloned().collect())
}

/// Leaves out the passes and the bindings that `reads` does not depend on.
fn needed_by(reads: &[Binding], mut plan: Plan) -> Plan {
    let mut needed: Vec<String> = reads.iter().map(|binding| binding.name.clone()).collect();
    let is_needed =
        |draws: &Draws, needed: &[String]| matches!(draws, Draws::Grid { grid } if needed.contains(grid));
    // A pass may read the last step of a later one, so one sweep is not enough.
    for pass in plan.passes.iter().cycle().take(plan.passes.len().pow(2)) {
        if is_needed(&pass.draws, &needed) {
            needed.extend(pass.reads.iter().cloned());
        }
    }
    plan.passes.retain(|pass| is_needed(&pass.draws, &needed));
    plan.bindings.retain(|binding| needed.contains(&binding.name));
    plan
}

fn pipeline(device: &wgpu::Device, module: &wgpu::ShaderModule, layout: &Layout) -> wgpu::ComputePipeline {
    let entries = &[(0, true), (1, false)].map(|(binding, read_only)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    });
    let own = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let bind_group_layouts = &[&layout.groups[0], &layout.groups[1], &own];
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("probe"),
        layout: Some(&device.create_pipeline_layout(&layout)),
        module,
        entry_point: "probe",
        compilation_options: Default::default(),
        cache: None,
    })
}

impl Probe {
    /// For a graph compiled for a plane. [`FrameWork::Shader`] is the plain `wgsl` export's form, and
    /// [`FrameWork::Host`] the preview's.
    pub fn new(gpu: &Gpu, compiled: &Compiled, frame_work: FrameWork) -> Result<Self, RenderError> {
        let refused = |cause: String| RenderError::Shader { graph: compiled.name.clone(), cause };
        let movable = (frame_work == FrameWork::Host).then(|| compiled.movable_in_place());
        let compiled = movable.as_deref().unwrap_or(compiled);
        let shader = Shader::new(
            compiled,
            frame_work,
            Request { queries: Queries::Particles, reserved: &NAMES, guest: None },
        );

        let wgsl = shader.wgsl + ENTRY_POINT;
        let reads = probe_reads(&wgsl, &shader.plan).map_err(refused)?;
        let plan = needed_by(&reads, shader.plan);
        let load =
            |(_, texture): (_, &crate::plan::Texture)| compiled.load_texture(TextureId(texture.image as _));
        let images = plan.textures().map(load).collect::<Result<Vec<_>, _>>();
        let images = images.map_err(|error| refused(Diagnostics::from(error).to_string()))?;
        let built = gpu.checked(|| {
            let device = &gpu.device;
            let layout = Layout::new(device, &reads, wgpu::ShaderStages::COMPUTE)?;
            let setup = Setup { anisotropy: 1, ..Setup::new(wgpu::TextureFormat::Rgba8Unorm) };
            let views = images.iter().map(|image| upload(gpu, image)).collect::<Result<Vec<_>, _>>()?;
            let water = Water::new(device, Pipelines::new(device, plan, &wgsl, &setup)?, views)?;
            let groups = water.bind(device, &layout, |_| None)?;
            Ok((pipeline(device, water.pipelines().module(), &layout), groups, Mutex::new(water)))
        });
        let (pipeline, groups, water) = built
            .map_err(|error| refused(error.to_string()))?
            .map_err(|crate::gpu::Error(cause)| refused(cause))?;
        Ok(Self {
            frame_program: FrameProgram::new(compiled, &shader.layout),
            parameters: compiled.parameters.clone(),
            level_m: 0.0,
            gpu: gpu.clone(),
            graph: compiled.name.clone(),
            frame_work,
            pipeline,
            water,
            groups,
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
        let host =
            Host { world_from_model: Mat4::from_translation(Vec3::Y * self.level_m), ..Host::default() };
        let size_bytes = u64::from(count) * size_of::<[[f32; 4]; 3]>() as u64;
        let questions = gpu.buffer_of("questions", questions, BufferUsages::STORAGE);
        let answers = gpu.buffer("answers", size_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let own = [(0, questions.as_entire_binding()), (1, answers.as_entire_binding())];
        let own = gpu.bind(&self.pipeline.get_bind_group_layout(2), &own);
        let readable = gpu.buffer("answers", size_bytes, BufferUsages::MAP_READ);
        let mut water = self.water.lock().unwrap_or_else(PoisonError::into_inner);
        gpu.submit(|encoder| {
            let uniform = |seconds| self.frame_program.bytes(&self.parameters, seconds);
            water.update(&gpu.device, &gpu.queue, encoder, &host, seconds, uniform);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            for (index, group) in (0..).zip(self.groups.0.iter().chain([&own])) {
                pass.set_bind_group(index, group, &[]);
            }
            pass.dispatch_workgroups(count.div_ceil(WORKGROUP_SIZE), 1, 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&answers, 0, &readable, 0, size_bytes);
        });
        readable
    }
}
