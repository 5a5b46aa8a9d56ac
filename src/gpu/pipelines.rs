//! A plan's passes as pipelines: the part of a water that is slow to make and never changes.

use wgpu::{ColorTargetState, CompareFunction, TextureFormat, VertexBufferLayout};

use super::error::Error;
use super::layout::{BindGroups, Layout};
use super::plan::{BlendFactor, Cull, Draws, Geometry, Pass, Plan, RenderState};
use super::version::{default_pipeline, optional};

pub const GRID_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

/// One buffer with `position` and `cell_m` and then, for a mesh, `normal`, `uv`, `position_per_u`,
/// `position_per_v` and `color`.
pub fn vertex_layout(geometry: Geometry) -> VertexBufferLayout<'static> {
    const ATTRIBUTES: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![
        0 => Float32x3, 1 => Float32, 2 => Float32x3, 3 => Float32x2, 4 => Float32x3, 5 => Float32x3, 6 => Float32x4
    ];
    let attributes = if geometry == Geometry::Mesh { ATTRIBUTES } else { &ATTRIBUTES[..2] };
    let array_stride = attributes.iter().map(|attribute| attribute.format.size()).sum();
    VertexBufferLayout { array_stride, step_mode: wgpu::VertexStepMode::Vertex, attributes }
}

/// How the host draws.
#[derive(Clone, Debug)]
pub struct Setup<'a> {
    /// The format of the target that the surface is drawn to. It takes linear light.
    pub color: TextureFormat,
    pub depth: Option<TextureFormat>,
    /// Whether nearer things have greater depths.
    pub is_depth_reversed: bool,
    /// The MSAA count of those two targets.
    pub samples: u32,
    /// The format of the screen pass's target, which has one sample and no depth.
    pub screen: TextureFormat,
    /// `None` is [`vertex_layout`].
    pub vertex_buffers: Option<&'a [VertexBufferLayout<'a>]>,
    /// For the graph's images, from 1 to 16.
    pub anisotropy: u16,
}

impl Setup<'_> {
    /// With ordinary depth in `Depth32Float`, and no MSAA.
    pub fn new(color: TextureFormat) -> Self {
        Self {
            color,
            depth: Some(TextureFormat::Depth32Float),
            is_depth_reversed: false,
            samples: 1,
            screen: color,
            vertex_buffers: None,
            anisotropy: 4,
        }
    }

    fn depth_state(&self, writes: bool, passes_equal: bool) -> Option<wgpu::DepthStencilState> {
        let compare = match (self.is_depth_reversed, passes_equal) {
            (false, false) => CompareFunction::Less,
            (false, true) => CompareFunction::LessEqual,
            (true, false) => CompareFunction::Greater,
            (true, true) => CompareFunction::GreaterEqual,
        };
        Some(wgpu::DepthStencilState {
            format: self.depth?,
            depth_write_enabled: optional(writes),
            depth_compare: optional(compare),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }
}

/// Any number of [`Water`](super::Water)s may share these, and any thread may make them.
pub struct Pipelines {
    pub(super) plan: Plan,
    module: wgpu::ShaderModule,
    /// In the plan's order.
    pub(super) passes: Vec<PassPipelines>,
    pub(super) anisotropy: u16,
}

pub(super) struct PassPipelines {
    pub layout: Layout,
    /// The pass draws with each in turn. Only a depth prepass makes two.
    draws: Vec<wgpu::RenderPipeline>,
}

impl PassPipelines {
    pub fn draw<'a>(
        &self,
        pass: &mut wgpu::RenderPass<'a>,
        groups: &BindGroups,
        mut draw_mesh: impl FnMut(&mut wgpu::RenderPass<'a>),
    ) {
        groups.set(pass);
        for pipeline in &self.draws {
            pass.set_pipeline(pipeline);
            draw_mesh(pass);
        }
    }

    pub fn cover(&self, pass: &mut wgpu::RenderPass<'_>, groups: &BindGroups) {
        self.draw(pass, groups, |pass| pass.draw(0..3, 0..1));
    }
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, plan: Plan, wgsl: &str, setup: &Setup) -> Result<Self, Error> {
        let layout = |pass| Layout::new(device, plan.reads(pass), wgpu::ShaderStages::VERTEX_FRAGMENT);
        let layouts = plan.passes.iter().map(layout).collect::<Result<Vec<_>, _>>()?;
        let module = shader_module(device, wgsl);
        let build = |(pass, layout): (&Pass, Layout)| {
            let draws = pass_pipelines(device, &module, &plan, pass, &layout, setup);
            PassPipelines { layout, draws }
        };
        let passes = plan.passes.iter().zip(layouts).map(build).collect();
        Ok(Self { plan, module, passes, anisotropy: setup.anisotropy })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// For pipelines of your own, whose entry points you have appended to the WGSL.
    pub fn module(&self) -> &wgpu::ShaderModule {
        &self.module
    }

    /// That of [`Pictures::surface`](super::Pictures::surface).
    pub fn surface_layout(&self) -> Option<&Layout> {
        self.find(&Draws::Surface).map(|pass| &pass.layout)
    }

    pub(super) fn find(&self, draws: &Draws) -> Option<&PassPipelines> {
        self.passes.get(self.plan.passes.iter().position(|pass| pass.draws == *draws)?)
    }
}

fn shader_module(device: &wgpu::Device, wgsl: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("water"), source })
}

fn pass_pipelines(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    plan: &Plan,
    pass: &Pass,
    layout: &Layout,
    setup: &Setup,
) -> Vec<wgpu::RenderPipeline> {
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &layout.groups.each_ref().map(optional),
        ..Default::default()
    });
    let vertex_state = |buffers| wgpu::VertexState {
        module,
        entry_point: optional(&*pass.entry_points.vertex),
        compilation_options: Default::default(),
        buffers,
    };
    let create = |(module, entry_point): (&_, &str), target, rest: wgpu::RenderPipelineDescriptor| {
        let (entry_point, targets) = (optional(entry_point), &[Some(target)]);
        let fragment =
            wgpu::FragmentState { module, entry_point, compilation_options: Default::default(), targets };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&pass.name),
            layout: Some(&layout),
            fragment: Some(fragment),
            ..rest
        })
    };
    let shade = (module, &*pass.entry_points.fragment);
    let cover =
        |format: TextureFormat| vec![create(shade, format.into(), default_pipeline(vertex_state(&[])))];
    match pass.draws {
        Draws::Grid { .. } => return cover(GRID_FORMAT),
        Draws::Screen => return cover(setup.screen),
        Draws::Surface => {}
    }

    let state = &plan.render_state;
    let usual = [vertex_layout(plan.geometry)];
    let buffers: Vec<_> = setup.vertex_buffers.unwrap_or(&usual).iter().cloned().map(optional).collect();
    let cull_mode = match state.cull_mode {
        Cull::None => None,
        Cull::Back => Some(wgpu::Face::Back),
        Cull::Front => Some(wgpu::Face::Front),
    };
    let surface = |writes_depth, passes_equal| wgpu::RenderPipelineDescriptor {
        primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
        depth_stencil: setup.depth_state(writes_depth, passes_equal),
        multisample: wgpu::MultisampleState { count: setup.samples, ..Default::default() },
        ..default_pipeline(vertex_state(&buffers))
    };
    let blended = ColorTargetState { blend: blend_state(state), ..setup.color.into() };
    if !state.depth_prepass || setup.depth.is_none() {
        return vec![create(shade, blended, surface(state.depth_write, false))];
    }
    // The prepass shares the host's render pass, so it needs a fragment stage, if only an empty one.
    let empty = shader_module(device, "@fragment fn depth_only() {}");
    let masked = ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..setup.color.into() };
    vec![
        create(if state.discards { shade } else { (&empty, "depth_only") }, masked, surface(true, false)),
        create(shade, blended, surface(false, true)),
    ]
}

fn blend_state(state: &RenderState) -> Option<wgpu::BlendState> {
    let [src_factor, dst_factor] = [state.src_factor, state.dst_factor].map(|factor| match factor {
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
