//! The ways that a graph's shader is drawn: its depth alone, its colour, and the edges of its triangles.

use std::sync::OnceLock;

use wgpu::CompareFunction;

use super::Gpu;
use super::resources::{HDR_FORMAT, depth_state};
use super::water_mesh::{MeshVertex, PlaneVertex};
use crate::codegen::Shader;
use crate::compile::{BlendFactor, Cull, Geometry};

/// The `flat` scene keeps every bit of the graph's colour.
pub const FLAT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;

pub struct WaterPipelines {
    vertices: VertexStage,
    /// For a pass with no colour target, where the graph needs a depth prepass.
    pub depth: Option<wgpu::RenderPipeline>,
    pub filled: wgpu::RenderPipeline,
    wireframe: OnceLock<wgpu::RenderPipeline>,
}

impl WaterPipelines {
    pub fn new(gpu: &Gpu, shader: &Shader, groups: &[wgpu::BindGroupLayout; 2]) -> Self {
        let layout =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups.each_ref(), ..Default::default() };
        let vertices = VertexStage {
            module: gpu.shader_module(&shader.wgsl),
            layout: gpu.device.create_pipeline_layout(&layout),
            buffer: if shader.geometry == Geometry::Mesh { MeshVertex::LAYOUT } else { PlaneVertex::LAYOUT },
        };
        let shade = |targets| fragment(&vertices.module, "fragment_main", targets);
        if shader.geometry == Geometry::Flat {
            let targets = [Some(FLAT_FORMAT.into())];
            let filled = vertices.pipeline(gpu, Some(shade(&targets)), Default::default(), None);
            return Self { vertices, depth: None, filled, wireframe: OnceLock::new() };
        }

        let state = shader.state;
        let cull_mode = match state.cull {
            Cull::None => None,
            Cull::Back => Some(wgpu::Face::Back),
            Cull::Front => Some(wgpu::Face::Front),
        };
        let primitive = wgpu::PrimitiveState { cull_mode, ..Default::default() };
        let depth = state.needs_depth_prepass().then(|| {
            // Only a dropped pixel makes the fragment stage matter to depth.
            let fragment = shader.wgsl.contains("discard").then(|| shade(&[]));
            vertices.pipeline(gpu, fragment, primitive, Some(depth_state(true, CompareFunction::Greater)))
        });
        let test = match depth {
            Some(_) => depth_state(false, CompareFunction::GreaterEqual),
            None => depth_state(state.depth_write, CompareFunction::Greater),
        };
        let targets =
            [Some(wgpu::ColorTargetState { blend: blend_state(state.blend.factors()), ..HDR_FORMAT.into() })];
        let filled = vertices.pipeline(gpu, Some(shade(&targets)), primitive, Some(test));
        Self { vertices, depth, filled, wireframe: OnceLock::new() }
    }

    pub fn wireframe(&self, gpu: &Gpu) -> &wgpu::RenderPipeline {
        self.wireframe.get_or_init(|| {
            let lines = gpu.shader_module(include_str!("../../shaders/wireframe.wgsl"));
            let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
            self.vertices.pipeline(
                gpu,
                Some(fragment(
                    &lines,
                    "line",
                    &[Some(wgpu::ColorTargetState { blend, ..HDR_FORMAT.into() })],
                )),
                wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..Default::default() },
                Some(depth_state(false, CompareFunction::GreaterEqual)),
            )
        })
    }
}

/// What all the pipelines share.
struct VertexStage {
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    buffer: wgpu::VertexBufferLayout<'static>,
}

impl VertexStage {
    fn pipeline(
        &self,
        gpu: &Gpu,
        fragment: Option<wgpu::FragmentState>,
        primitive: wgpu::PrimitiveState,
        depth_stencil: Option<wgpu::DepthStencilState>,
    ) -> wgpu::RenderPipeline {
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("water"),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: "vertex_main",
                compilation_options: Default::default(),
                buffers: std::slice::from_ref(&self.buffer),
            },
            fragment,
            primitive,
            depth_stencil,
            multisample: Default::default(),
            multiview: None,
            cache: None,
        })
    }
}

fn fragment<'a>(
    module: &'a wgpu::ShaderModule,
    entry_point: &'a str,
    targets: &'a [Option<wgpu::ColorTargetState>],
) -> wgpu::FragmentState<'a> {
    wgpu::FragmentState { module, entry_point, compilation_options: Default::default(), targets }
}

fn blend_state(factors: [BlendFactor; 2]) -> Option<wgpu::BlendState> {
    let [src_factor, dst_factor] = factors.map(|factor| match factor {
        BlendFactor::Zero => wgpu::BlendFactor::Zero,
        BlendFactor::One => wgpu::BlendFactor::One,
        BlendFactor::SrcAlpha => wgpu::BlendFactor::SrcAlpha,
        BlendFactor::OneMinusSrcAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
        BlendFactor::OneMinusSrc => wgpu::BlendFactor::OneMinusSrc,
        BlendFactor::Dst => wgpu::BlendFactor::Dst,
    });
    let color = wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
    (color != wgpu::BlendComponent::REPLACE)
        .then_some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::OVER })
}
