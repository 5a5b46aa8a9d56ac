//! The surface pass, as a material.

use bevy::ecs::system::SystemParamItem;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::shader::ShaderRef;

use super::bindings::{Binder, Inputs, layout};
use super::graph::PLAN;
use super::mesh::ATTRIBUTES;
use super::plan::Picture;
use super::shaders;

/// The plugin makes one for each [`Water`](super::Water).
#[derive(Asset, Clone, Debug, TypePath)]
pub struct WaterMaterial {
    pub(super) inputs: Inputs,
    pub(super) is_depth_only: bool,
}

impl AsBindGroup for WaterMaterial {
    /// Whether it draws only depth.
    type Data = bool;
    type Param = Binder<'static>;

    fn label() -> &'static str {
        "water"
    }

    fn bind_group_data(&self) -> bool {
        self.is_depth_only
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        layout(PLAN.surface_pass()).entries
    }

    fn build_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        binder: &mut SystemParamItem<Self::Param>,
        _: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        let entries = binder.entries(PLAN.surface_pass(), &self.inputs, self.inputs.seconds);
        output.extend(entries.ok_or(AsBindGroupError::RetryNextUpdate)?);
        Ok(())
    }
}

impl Material for WaterMaterial {
    fn vertex_shader() -> ShaderRef {
        shaders::path("water.wesl").into()
    }

    fn fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    /// This only picks the pass: `specialize` sets the blend.
    fn alpha_mode(&self) -> AlphaMode {
        let state = &PLAN.render_state;
        let replaces =
            (state.src_factor, state.dst_factor) == (BlendFactor::One, BlendFactor::Zero);
        if replaces && state.depth_write {
            AlphaMode::Opaque
        } else {
            AlphaMode::Blend
        }
    }

    /// This only sorts: the water's depth is drawn just before its colour.
    fn depth_bias(&self) -> f32 {
        if self.is_depth_only { -0.1 } else { 0.0 }
    }

    fn reads_view_transmission_texture(&self) -> bool {
        PLAN.reads(Picture::Color)
    }

    /// The prepass is what lies behind the water.
    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn enable_oit() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        mesh: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let (pass, state) = (PLAN.surface_pass(), &PLAN.render_state);
        let attribute =
            |&location: &u32| ATTRIBUTES[location as usize].at_shader_location(location);
        let attributes: Vec<_> = PLAN.vertex_locations.iter().map(attribute).collect();
        descriptor.vertex.buffers = vec![mesh.0.get_layout(&attributes)?];
        descriptor.vertex.entry_point = Some(pass.vertex.into());
        descriptor.primitive.cull_mode = state.cull_mode;
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.depth_write_enabled = Some(state.depth_write);
        }
        let color = BlendComponent {
            src_factor: state.src_factor,
            dst_factor: state.dst_factor,
            operation: BlendOperation::Add,
        };
        let is_depth_only = key.bind_group_data;
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.entry_point = Some(pass.fragment.into());
            for target in fragment.targets.iter_mut().flatten() {
                target.blend = Some(BlendState {
                    color,
                    alpha: BlendComponent::OVER,
                });
                target.write_mask.set(ColorWrites::ALL, !is_depth_only);
            }
        }
        Ok(())
    }
}
