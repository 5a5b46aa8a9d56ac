//! A frame with exported water in it: the scene in a mirror, the scene itself, and the water over it.

use glam::Vec3;
use wgpu::{BufferUsages, TextureView};

use crate::device::{DEPTH, Gpu, HDR, Outcome, begin_pass};
use crate::scenery::{Scenery, Targets, Vertex};
use crate::water::runtime::{self, Host, Picture, Pictures, Setup, Water};
use crate::water::{Parameters, gpu::Frame};

const CELLS: u32 = 200;

pub struct Renderer {
    gpu: Gpu,
    scenery: Scenery,
    scene: Targets,
    mirror: Targets,
    /// The water reads the scene while it draws over it, so it needs copies.
    scene_color: TextureView,
    scene_depth: TextureView,
    /// What a screen pass draws to.
    covered: TextureView,
    water: Water,
    pictures: Pictures,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl Renderer {
    pub fn new(size: [u32; 2], sky_faces: &[Vec3]) -> Outcome<Self> {
        let gpu = Gpu::new()?;
        let scenery = Scenery::new(&gpu, sky_faces);
        let [scene, mirror] = [size, size.map(|side| side.div_ceil(2))].map(|size| Targets::new(&gpu, size));
        let [scene_color, scene_depth, covered] =
            [HDR, DEPTH, HDR].map(|format| gpu.texture(size, 1, format));
        // A shadow map with nothing in it.
        let (shadow, mut encoder) =
            (gpu.texture([1, 1], 1, DEPTH), gpu.device.create_command_encoder(&Default::default()));
        drop(begin_pass(&mut encoder, &[], Some(&shadow), Some(1.0)));
        gpu.queue.submit([encoder.finish()]);

        // Software adapters filter anisotropically many times slower.
        let anisotropy = if gpu.device.adapter_info().device_type == wgpu::DeviceType::Cpu { 1 } else { 4 };
        let setup = Setup { is_depth_reversed: true, anisotropy, ..Setup::new(HDR) };
        let water = runtime::load(&gpu.device, &gpu.queue, &setup)?;
        let pictures = water.bind_pictures(&gpu.device, |picture| {
            Some(match picture {
                Picture::Depth => &scene_depth,
                Picture::Color => &scene_color,
                Picture::Normals => &scene.normal,
                Picture::Reflection => &mirror.color,
                Picture::Sky => &scenery.sky,
                Picture::Shadow => &shadow,
                Picture::Drawn => &scene.color,
            })
        })?;
        let vertices = gpu.buffer(&water_vertices(), BufferUsages::VERTEX);
        let indices = gpu.buffer(&water_indices(), BufferUsages::INDEX);
        Ok(Self {
            gpu,
            scenery,
            scene,
            mirror,
            scene_color,
            scene_depth,
            covered,
            water,
            pictures,
            vertices,
            indices,
        })
    }

    pub fn draw(
        &mut self,
        land: &[Vertex],
        host: &Host,
        parameters: &Parameters,
        seconds: f64,
    ) -> Outcome<image::RgbaImage> {
        let Self { gpu, scenery, scene, water, pictures, .. } = self;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let uniform = |seconds| Frame::new(parameters, seconds).to_bytes();
        water.update(&gpu.device, &gpu.queue, &mut encoder, host, seconds, uniform);

        let level_m = host.world_from_model.w_axis.y;
        scenery.draw(gpu, &mut encoder, &self.mirror, land, host.clip_from_world, Some(level_m));
        scenery.draw(gpu, &mut encoder, scene, land, host.clip_from_world, None);
        for copy in [[&scene.color, &self.scene_color], [&scene.depth, &self.scene_depth]] {
            let [from, to] = copy.map(TextureView::texture);
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
        }

        water.draw(
            &mut begin_pass(&mut encoder, &[&scene.color], Some(&scene.depth), None),
            pictures,
            |pass| {
                pass.set_vertex_buffer(0, self.vertices.slice(..));
                pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..6 * CELLS * CELLS, 0, 0..1);
            },
        );
        if !water.has_screen_pass() {
            return gpu.finish(encoder, &scene.color);
        }
        water.cover_screen(&mut begin_pass(&mut encoder, &[&self.covered], None, None), pictures);
        gpu.finish(encoder, &self.covered)
    }
}

/// Positions and cell sizes of a grid whose cells grow with distance. The last reach the horizon.
fn water_vertices() -> Vec<[f32; 4]> {
    let along = |index: u32| {
        let spread = 6.0 * (2.0 * index as f32 / CELLS as f32 - 1.0);
        let stretch = if index.is_multiple_of(CELLS) { 50.0 } else { 1.0 };
        (2.0 * stretch * spread.sinh(), 24.0 * stretch * spread.cosh() / CELLS as f32)
    };
    let vertex = |index: u32| {
        let [(x, width_m), (z, length_m)] = [index % (CELLS + 1), index / (CELLS + 1)].map(along);
        [x, 0.0, z, width_m.max(length_m)]
    };
    (0..(CELLS + 1).pow(2)).map(vertex).collect()
}

/// The triangles face up.
fn water_indices() -> Vec<u32> {
    let triangles = |cell: u32| {
        let (corner, below) = (cell + cell / CELLS, cell + cell / CELLS + CELLS + 1);
        [corner, below, below + 1, corner, below + 1, corner + 1]
    };
    (0..CELLS * CELLS).flat_map(triangles).collect()
}
