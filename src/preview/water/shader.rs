//! A graph's pipelines for the preview's targets, and one more that draws the edges of its triangles.

use std::sync::{Arc, OnceLock};

use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::gpu::{Error, Pipelines, Setup, vertex_layout};
use crate::plan::{BlendFactor, Cull, Draws, Geometry, Plan, Resource};
use crate::preview::device::Gpu;
use crate::preview::device::pipelines::{DEPTH_FORMAT, depth_state, shader_module};
use crate::preview::device::resources::HDR_FORMAT;

/// The `flat` scene keeps every bit of the graph's colour.
pub const FLAT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;

pub struct WaterShader {
    wgsl: String,
    plan: Plan,
    pub pipelines: Arc<Pipelines>,
    wireframe: OnceLock<Option<wgpu::RenderPipeline>>,
}

impl WaterShader {
    pub fn new(gpu: &Gpu, wgsl: String, plan: Plan) -> Result<Self, Error> {
        validate(&wgsl).map_err(Error)?;
        let mut setup = Setup {
            depth: Some(DEPTH_FORMAT),
            is_depth_reversed: true,
            // Software adapters filter anisotropically many times slower, and differently from one another.
            anisotropy: if gpu.is_software() { 1 } else { 4 },
            ..Setup::new(HDR_FORMAT)
        };
        let mut drawn = plan.clone();
        if plan.geometry == Geometry::Flat {
            // A screen pass filters what it reads, and 32-bit floats cannot be filtered.
            let is_read = plan.passes.iter().any(|pass| pass.draws == Draws::Screen);
            setup.color = if is_read { HDR_FORMAT } else { FLAT_FORMAT };
            (setup.screen, setup.depth) = (FLAT_FORMAT, None);
            let state = &mut drawn.render_state;
            (state.src_factor, state.dst_factor, state.cull_mode) =
                (BlendFactor::One, BlendFactor::Zero, Cull::None);
        }
        let pipelines = Arc::new(Pipelines::new(&gpu.device, drawn, &wgsl, &setup)?);
        Ok(Self { wgsl, plan, pipelines, wireframe: OnceLock::new() })
    }

    /// Whether it draws this as well. Parameters' defaults and the sources of images may differ.
    pub fn serves(&self, wgsl: &str, plan: &Plan) -> bool {
        let essence = |plan: &Plan| {
            let mut plan = plan.clone();
            plan.bindings.retain(|binding| {
                !matches!(binding.resource, Resource::Uniform { .. } | Resource::Texture(_))
            });
            Plan { size_m: 0.0, ..plan }
        };
        self.wgsl == wgsl && essence(&self.plan) == essence(plan)
    }

    pub fn wireframe(&self, gpu: &Gpu) -> Option<&wgpu::RenderPipeline> {
        let make = || {
            let bind_group_layouts = &self.pipelines.surface_layout()?.groups.each_ref();
            let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
            let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
            Some(gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("wireframe"),
                layout: Some(&gpu.device.create_pipeline_layout(&layout)),
                vertex: wgpu::VertexState {
                    module: self.pipelines.module(),
                    entry_point: &self.plan.entry_points.vertex,
                    compilation_options: Default::default(),
                    buffers: &[vertex_layout(self.plan.geometry)],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &shader_module(&gpu.device, include_str!("../../../shaders/wireframe.wgsl")),
                    entry_point: "line",
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() })],
                }),
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::LineList,
                    ..Default::default()
                },
                depth_stencil: Some(depth_state(false, wgpu::CompareFunction::GreaterEqual)),
                multisample: Default::default(),
                multiview: None,
                cache: None,
            }))
        };
        self.wireframe.get_or_init(make).as_ref()
    }
}

/// Finds, without the device, what would make wgpu refuse a shader.
fn validate(wgsl: &str) -> Result<(), String> {
    let module = wgpu::naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    validator.validate(&module).map(drop).map_err(|error| error.emit_to_string(wgsl))
}
