//! The passes that exported water needs: the scene in a mirror, the scene itself, and the water over it.
//!
//! This draws one frame. A game would keep the pipelines and groups, and only rewrite the two uniforms.

use std::path::Path;

use glam::{Mat4, Vec3};
use wgpu::{
    BindingResource, BindingType, BufferUsages, SamplerBindingType, TextureFormat, TextureSampleType,
};

use crate::Outcome;
use crate::device::{DEPTH, FILTERED, Gpu, SAMPLER, UNIFORM, WATER_VERTEX, begin_pass, grid_indices, view};
use crate::water::gpu::{self, Frame, Geometry, Host};

const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const NORMAL: TextureFormat = TextureFormat::Rgba16Float;
/// In linear light.
const HORIZON: Vec3 = Vec3::new(0.42, 0.6, 0.85);
const ZENITH: Vec3 = Vec3::new(0.1, 0.24, 0.6);

/// A unit cube, placed and painted.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Block {
    pub world_from_model: [f32; 16],
    pub color: [f32; 3],
}

pub struct Renderer {
    gpu: Gpu,
    size: [u32; 2],
}

impl Renderer {
    pub fn new(size: [u32; 2]) -> Outcome<Self> {
        if gpu::GEOMETRY == Geometry::Mesh {
            return Err("this example has only a level mesh: export with --geometry plane".into());
        }
        let gpu = Gpu::new()?;
        eprintln!("drawing on {}", gpu.adapter.name);
        Ok(Self { gpu, size })
    }

    pub fn draw(&self, host: Host, frame: &Frame, blocks: &[Block]) -> Outcome<image::RgbaImage> {
        let [picture, depth, scene_depth, scene_color, scene_normal, reflection] =
            [COLOR, DEPTH, DEPTH, COLOR, NORMAL, COLOR]
                .map(|format| self.gpu.texture([self.size[0], self.size[1], 1], 1, format, &[]));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());

        let level_m = host.world_from_model[3][1];
        let mirror =
            Mat4::from_translation(Vec3::Y * 2.0 * level_m) * Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
        let clip_from_world = Mat4::from_cols_array_2d(&host.clip_from_world);
        self.draw_blocks(
            &mut encoder,
            [&reflection, &scene_normal, &depth],
            &host,
            clip_from_world * mirror,
            level_m,
            blocks,
        );
        self.draw_blocks(
            &mut encoder,
            [&picture, &scene_normal, &depth],
            &host,
            clip_from_world,
            f32::MIN,
            blocks,
        );
        // The water reads the scene while it draws over it, so it needs copies.
        for (from, to) in [(&picture, &scene_color), (&depth, &scene_depth)] {
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
        }

        // A shadow map with nothing in it.
        let shadow = self.gpu.texture([1; 3], 1, DEPTH, &[]);
        drop(begin_pass(&mut encoder, &[], &shadow, Some(wgpu::Color::WHITE)));
        let pictures = [&scene_depth, &scene_color, &scene_normal, &reflection, &self.sky(), &shadow];
        let groups = [self.host_group(&host, pictures.map(view)), self.graph_group(frame)?];
        self.draw_water(&mut encoder, [&picture, &depth], &groups);
        self.gpu.finish(encoder, &picture)
    }

    /// Group 0. A layout may hold more than a shader reads, so this one serves every graph.
    fn host_group(
        &self,
        host: &Host,
        pictures: [wgpu::TextureView; 6],
    ) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
        use wgpu::TextureViewDimension::{Cube, D2};
        let uniform = self.gpu.buffer(&host.to_bytes(), BufferUsages::UNIFORM);
        let unfiltered = TextureSampleType::Float { filterable: false };
        let types = [
            (unfiltered, D2),
            (FILTERED, D2),
            (FILTERED, D2),
            (FILTERED, D2),
            (FILTERED, Cube),
            (TextureSampleType::Depth, D2),
        ];
        let clamped = gpu::Sampler { wrap: gpu::Wrap::Clamp, smooth: true };
        let [plain, comparing] =
            [None, Some(wgpu::CompareFunction::LessEqual)].map(|compare| self.sampler(clamped, compare));
        let mut bound = vec![
            (0, UNIFORM, uniform.as_entire_binding()),
            (7, SAMPLER, BindingResource::Sampler(&plain)),
            (8, BindingType::Sampler(SamplerBindingType::Comparison), BindingResource::Sampler(&comparing)),
        ];
        for ((picture, (sample_type, view_dimension)), binding) in pictures.iter().zip(types).zip(1..) {
            let ty = BindingType::Texture { sample_type, view_dimension, multisampled: false };
            bound.push((binding, ty, BindingResource::TextureView(picture)));
        }
        self.gpu.group(bound)
    }

    /// Group 1: the graph's uniform, and the images that were exported beside `water.rs`.
    fn graph_group(&self, frame: &Frame) -> Outcome<(wgpu::BindGroupLayout, wgpu::BindGroup)> {
        let uniform = self.gpu.buffer(&frame.to_bytes(), BufferUsages::UNIFORM);
        let mut images = Vec::new();
        for texture in gpu::TEXTURES {
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file!()).with_file_name(texture.file);
            let levels = if texture.is_float() {
                texture.float_levels(&std::fs::read(path)?).to_vec()
            } else {
                let levels = texture.levels(texture.size, image::open(path)?.into_rgba8().into_raw());
                levels.into_iter().flat_map(|level| level.1).collect()
            };
            let format = match texture.format {
                gpu::Format::Rgba8Unorm => TextureFormat::Rgba8Unorm,
                gpu::Format::Rgba8UnormSrgb => TextureFormat::Rgba8UnormSrgb,
                gpu::Format::R32Float => TextureFormat::R32Float,
                gpu::Format::Rgba32Float => TextureFormat::Rgba32Float,
            };
            let [width, height] = texture.size;
            let image = self.gpu.texture([width, height, 1], texture.level_count(), format, &levels);
            images.push((texture.binding, image, texture.sampler.map(|sampler| self.sampler(sampler, None))));
        }
        Ok(self.gpu.graph_group(&uniform, &images))
    }

    fn sampler(&self, sampler: gpu::Sampler, compare: Option<wgpu::CompareFunction>) -> wgpu::Sampler {
        let address_mode = match sampler.wrap {
            gpu::Wrap::Repeat => wgpu::AddressMode::Repeat,
            gpu::Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            gpu::Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        };
        self.gpu.sampler(address_mode, sampler.smooth, compare)
    }

    /// A cube with one texel a face. Filtering between the faces makes the gradient.
    fn sky(&self) -> wgpu::Texture {
        let faces = [HORIZON, HORIZON, ZENITH, HORIZON, HORIZON, HORIZON];
        let texels = faces.map(|color| color.extend(1.0).to_array().map(|channel| (255.0 * channel) as u8));
        self.gpu.texture([1, 1, 6], 1, TextureFormat::Rgba8Unorm, texels.as_flattened())
    }

    fn draw_water(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        [picture, depth]: [&wgpu::Texture; 2],
        groups: &[(wgpu::BindGroupLayout, wgpu::BindGroup); 2],
    ) {
        let [src_factor, dst_factor] = gpu::BLEND.map(|factor| match factor {
            gpu::BlendFactor::Zero => wgpu::BlendFactor::Zero,
            gpu::BlendFactor::One => wgpu::BlendFactor::One,
            gpu::BlendFactor::SrcAlpha => wgpu::BlendFactor::SrcAlpha,
            gpu::BlendFactor::OneMinusSrcAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
            gpu::BlendFactor::OneMinusSrc => wgpu::BlendFactor::OneMinusSrc,
            gpu::BlendFactor::Dst => wgpu::BlendFactor::Dst,
        });
        let color = wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
        let blend = Some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::OVER });
        let cull_mode = match gpu::CULL {
            gpu::Cull::None => None,
            gpu::Cull::Back => Some(wgpu::Face::Back),
            gpu::Cull::Front => Some(wgpu::Face::Front),
        };
        let (vertices, indices) = water_mesh();
        let vertex_buffer = self.gpu.buffer(bytemuck::cast_slice(&vertices), BufferUsages::VERTEX);
        let index_buffer = self.gpu.buffer(bytemuck::cast_slice(&indices), BufferUsages::INDEX);
        let mut draw = |pictures: &[&wgpu::Texture], targets: &[Option<wgpu::ColorTargetState>]| {
            let layouts = groups.each_ref().map(|group| &group.0);
            let pipeline = self.gpu.pipeline(
                gpu::SHADER,
                &layouts,
                WATER_VERTEX,
                targets,
                (cull_mode, gpu::DEPTH_WRITE),
            );
            let mut pass = begin_pass(encoder, pictures, depth, None);
            pass.set_pipeline(&pipeline);
            groups.iter().zip(0..).for_each(|(group, index)| pass.set_bind_group(index, &group.1, &[]));
            pass.set_vertex_buffer(0, vertex_buffer.slice(..));
            pass.set_index_buffer(index_buffer.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..indices.len() as u32, 0, 0..1);
        };
        if gpu::DEPTH_PREPASS {
            draw(&[], &[]);
        }
        draw(&[picture], &[Some(wgpu::ColorTargetState { blend, ..COLOR.into() })]);
    }

    /// Leaves out what is below `lowest_m`. Alpha stays 0 on the sky, as the reflection needs it.
    fn draw_blocks(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        [color, normal, depth]: [&wgpu::Texture; 3],
        host: &Host,
        clip_from_world: Mat4,
        lowest_m: f32,
        blocks: &[Block],
    ) {
        let light = [host.sun_direction, host.sun_color, host.ambient_color]
            .map(|xyz| Vec3::from(xyz).extend(lowest_m).to_array());
        let view = [&clip_from_world.to_cols_array()[..], light.as_flattened()].concat();
        let uniform = self.gpu.buffer(bytemuck::cast_slice(&view), BufferUsages::UNIFORM);
        let (layout, group) = self.gpu.group(vec![(0, UNIFORM, uniform.as_entire_binding())]);
        let attributes = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x3];
        let array_stride = size_of::<Block>() as u64;
        let instances =
            wgpu::VertexBufferLayout { array_stride, step_mode: wgpu::VertexStepMode::Instance, attributes };
        let targets = [Some(COLOR.into()), Some(NORMAL.into())];
        let pipeline =
            self.gpu.pipeline(include_str!("blocks.wgsl"), &[&layout], instances, &targets, (None, true));

        let [r, g, b] = HORIZON.as_dvec3().to_array();
        let is_mirror = lowest_m > f32::MIN;
        let sky = wgpu::Color { r, g, b, a: if is_mirror { 0.0 } else { 1.0 } };
        let mut pass = begin_pass(encoder, &[color, normal], depth, Some(sky));
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_vertex_buffer(
            0,
            self.gpu.buffer(bytemuck::cast_slice(blocks), BufferUsages::VERTEX).slice(..),
        );
        // A flat picture has no scenery in it.
        pass.draw(0..36, 0..if gpu::GEOMETRY == Geometry::Flat { 0 } else { blocks.len() as u32 });
    }
}

/// A grid whose cells grow with distance. The last reach the horizon.
fn water_mesh() -> (Vec<[f32; 4]>, Vec<u32>) {
    const CELLS: u32 = 200;
    let along = |index: u32| {
        let spread = 6.0 * (2.0 * index as f32 / CELLS as f32 - 1.0);
        let stretch = if index.is_multiple_of(CELLS) { 50.0 } else { 1.0 };
        (2.0 * stretch * spread.sinh(), 24.0 * stretch * spread.cosh() / CELLS as f32)
    };
    let vertex = |index: u32| {
        let [(x, width_m), (z, length_m)] = [index % (CELLS + 1), index / (CELLS + 1)].map(along);
        [x, 0.0, z, width_m.max(length_m)]
    };
    ((0..(CELLS + 1).pow(2)).map(vertex).collect(), grid_indices(CELLS))
}
