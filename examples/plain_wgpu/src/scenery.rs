//! The game's own part of the picture: its sky and its land, seen directly or in the water's mirror.

use glam::{Mat4, Vec3};
use wgpu::{BindingResource, BufferUsages, TextureView};

use crate::device::{DEPTH, Gpu, HDR, begin_pass};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// As it is seen, in linear light.
    pub color: Vec3,
}

pub struct Targets {
    pub color: TextureView,
    pub normal: TextureView,
    pub depth: TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let [color, normal, depth] = [HDR, HDR, DEPTH].map(|format| gpu.texture(size, 1, format));
        Self { color, normal, depth }
    }
}

pub struct Scenery {
    pub sky: TextureView,
    sampler: wgpu::Sampler,
    sky_pipeline: wgpu::RenderPipeline,
    land_pipeline: wgpu::RenderPipeline,
}

impl Scenery {
    /// `sky_faces` are those of a cube, row by row.
    pub fn new(gpu: &Gpu, sky_faces: &[Vec3]) -> Self {
        let side = (sky_faces.len() as u32 / 6).isqrt();
        let sky = gpu.texture([side; 2], 6, HDR);
        let halves = |light: &Vec3| light.extend(1.0).to_array().map(half::f16::from_f32);
        let texels: Vec<_> = sky_faces.iter().map(halves).collect();
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(8 * side),
            rows_per_image: Some(side),
        };
        gpu.queue.write_texture(
            sky.texture().as_image_copy(),
            bytemuck::cast_slice(&texels),
            layout,
            sky.texture().size(),
        );

        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("scenery.wgsl"));
        let pipeline = |name: &str, buffers| {
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(&format!("{name}_vertex")),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(&format!("{name}_fragment")),
                    compilation_options: Default::default(),
                    targets: &[Some(HDR.into()), Some(HDR.into())],
                }),
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let vertices = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3],
        })];
        let sampler = wgpu::SamplerDescriptor { mag_filter: wgpu::FilterMode::Linear, ..Default::default() };
        let sampler = gpu.device.create_sampler(&sampler);
        Self { sky, sampler, sky_pipeline: pipeline("sky", &[]), land_pipeline: pipeline("land", &vertices) }
    }

    /// A mirror at `mirror_m` leaves out what lies below it, and has an alpha of 0 on the sky.
    pub fn draw(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        land: &[Vertex],
        clip_from_world: Mat4,
        mirror_m: Option<f32>,
    ) {
        let mirror = |level_m| {
            Mat4::from_translation(Vec3::Y * 2.0 * level_m) * Mat4::from_scale(Vec3::ONE.with_y(-1.0))
        };
        let clip_from_world = clip_from_world * mirror_m.map_or(Mat4::IDENTITY, mirror);
        let matrices = [clip_from_world, clip_from_world.as_dmat4().inverse().as_mat4()];
        let rest = [mirror_m.unwrap_or(f32::MIN), mirror_m.is_none().into(), 0.0, 0.0];
        let view = gpu.buffer(&[bytemuck::cast_slice(&matrices), &rest[..]].concat(), BufferUsages::UNIFORM);
        let resources = [
            view.as_entire_binding(),
            BindingResource::TextureView(&self.sky),
            BindingResource::Sampler(&self.sampler),
        ];
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let set = |pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline, entries| {
            let layout = &pipeline.get_bind_group_layout(0);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
                &[],
            );
        };

        let mut pass =
            begin_pass(encoder, &[&targets.color, &targets.normal], Some(&targets.depth), Some(0.0));
        set(&mut pass, &self.sky_pipeline, &entries[..]);
        pass.draw(0..3, 0..1);
        if !land.is_empty() {
            set(&mut pass, &self.land_pipeline, &entries[..1]);
            pass.set_vertex_buffer(0, gpu.buffer(land, BufferUsages::VERTEX).slice(..));
            pass.draw(0..land.len() as u32, 0..1);
        }
    }
}
