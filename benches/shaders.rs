//! The four article presets against the same shaders written directly in WGSL:
//! `cargo bench --bench shaders -- [WIDTH HEIGHT ROUNDS]`. Only a real GPU's times mean anything.
//!
//! The contenders take turns on one mesh and one scene. The baseline runs twice, which shows the noise.

#[path = "../examples/plain_wgpu/device.rs"]
mod device;

use std::time::Instant;

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Vec2, Vec3};
use tideforge::codegen::Core;
use tideforge::codegen::{FrameProgram, FrameWork, Shader};
use tideforge::compile::{Compiled, Geometry, Options, compile};
use tideforge::plan::host::Host;
use tideforge::texture::Wrap;
use wgpu::{
    BindingResource, BindingType, BufferUsages, TextureFormat, TextureSampleType, TextureViewDimension,
};

use device::{FILTERED, Gpu, begin_pass, view};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const BASELINES: [(&str, &str); 4] = [
    ("gerstner_floaters", include_str!("baselines/gerstner_floaters.wgsl")),
    ("shallow_to_deep", include_str!("baselines/shallow_to_deep.wgsl")),
    ("toon_water", include_str!("baselines/toon_water.wgsl")),
    ("moon_reflection", include_str!("baselines/moon_reflection.wgsl")),
];
const SECONDS: f64 = 3.25;
const CELLS: u32 = 256;
/// In each timed submission, so that waiting for it is a small part of the time.
const PASSES: u32 = 8;
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

fn main() -> Outcome {
    let numbers: Vec<u32> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let gpu = Gpu::new()?;
    // A software adapter can still check that the pictures agree.
    let usual =
        if gpu.adapter.device_type == wgpu::DeviceType::Cpu { [320, 180, 1] } else { [1920, 1080, 60] };
    let [width, height, rounds] = numbers.try_into().unwrap_or(usual);
    println!("{}, {width}x{height}, medians of {rounds} rounds", gpu.adapter.name);
    println!(
        "{:18} {:>12} {:>7} {:>7} {:>16} {:>10}",
        "", "baseline ms", "again", "wgsl", "rust, web, bevy", "unlike"
    );
    let mut stale = Vec::new();
    for (name, baseline) in BASELINES {
        let document = tideforge::presets::load(name)?;
        let compiled =
            compile(&document, &Options { geometry: document.scene.name.geometry(), ..Options::default() })?;
        let stage = Stage::new(&gpu, &compiled, [width, height]);
        let [plain, hosted] =
            [FrameWork::Shader, FrameWork::Host].map(|frame_work| compiled.shader(frame_work));
        let mut direct = String::new();
        Core::new(&compiled, &compiled.program, &compiled.entries(), FrameWork::Shader, &[])
            .push_bindings(&mut direct, FrameWork::Shader);
        direct.extend([include_str!("baselines/common.wgsl"), baseline]);
        let sources = [(&plain, &direct), (&plain, &direct), (&plain, &plain.wgsl), (&hosted, &hosted.wgsl)];
        let contenders = sources
            .map(|(shader, wgsl)| stage.contender(&compiled, shader, wgsl))
            .into_iter()
            .collect::<Outcome<Vec<_>>>()?;

        let unlike = stage.share_unlike(&contenders)?;
        let mut times = [const { Vec::new() }; 4];
        for round in 0..rounds as usize {
            // Each round starts with another, so that none always follows the same one.
            for index in (round..round + 4).map(|turn| turn % 4) {
                times[index].push(stage.time_ms(&contenders[index]));
            }
        }
        let [baseline_ms, others @ ..] = times.map(tideforge::support::timing::median);
        let [again, plain, hosted] = others.map(|ms| ms / baseline_ms);
        println!(
            "{name:18} {baseline_ms:12.3} {again:7.3} {plain:7.3} {hosted:16.3} {:9.3}%",
            100.0 * unlike
        );
        // Hard edges and sparkles fall either way on a rounding.
        stale.extend((unlike > 0.002).then_some(name));
    }
    if stale.is_empty() {
        Ok(())
    } else {
        Err(format!("the baselines of {stale:?} draw another picture").into())
    }
}

struct Contender {
    pipeline: wgpu::RenderPipeline,
    graph: wgpu::BindGroup,
}

/// A camera whose picture is all water, over a bed that rises to the surface on the left.
struct Stage<'a> {
    gpu: &'a Gpu,
    host: (wgpu::BindGroupLayout, wgpu::BindGroup),
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    picture: wgpu::Texture,
    depth: wgpu::Texture,
}

impl<'a> Stage<'a> {
    fn new(gpu: &'a Gpu, compiled: &Compiled, [width, height]: [u32; 2]) -> Self {
        let is_flat = compiled.geometry == Geometry::Flat;
        let half_m = if is_flat { compiled.size_m as f32 / 2.0 } else { 40.0 };
        let (eye, up, projection) = match is_flat {
            true => {
                (Vec3::Y, Vec3::NEG_Z, directx::orthographic(-half_m, half_m, -half_m, half_m, 0.1, 10.0))
            }
            false => (
                Vec3::new(0.0, 7.0, 10.0),
                Vec3::Y,
                directx::perspective(0.78, width as f32 / height as f32, 0.1, 1e3),
            ),
        };
        let view_from_world = look_at_mat4(eye, Vec3::ZERO, up);
        let clip_from_world = projection * view_from_world;
        let mut host = Host {
            clip_from_world,
            world_from_clip: clip_from_world.inverse(),
            view_from_world,
            world_from_model: Mat4::IDENTITY,
            camera_position: eye,
            sun_direction: Vec3::new(0.3, 0.6, -0.8).normalize(),
            sun_color: Vec3::new(1.1, 1.0, 0.9),
            ambient_color: Vec3::new(0.2, 0.3, 0.4),
            fog_per_m: 0.002,
            viewport_px: Vec2::new(width as f32, height as f32),
            ..Host::default()
        };
        host.set_time(SECONDS);

        let bed = host.world_from_clip.transpose() * glam::Vec4::new(0.2, 1.0, 0.0, 1.6);
        let depth = |index: u32| {
            let ndc = (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5) / host.viewport_px
                * 2.0
                - 1.0;
            -(bed.x * ndc.x - bed.y * ndc.y + bed.w) / bed.z
        };
        let depths: Vec<f32> = (0..width * height).map(depth).collect();
        let screen = |format, texels: &[u8]| gpu.texture([width, height, 1], 1, format, texels);
        let normals = [50, 250, 0, 0].repeat((width * height) as usize);
        let fading = |index: u32| [200, 90, 40, (255 * (index / width) / height) as u8];
        let mirrored: Vec<u8> = (0..width * height).flat_map(fading).collect();
        let sky: Vec<u8> = (0..6).flat_map(|face| [90 + 20 * face, 170, 230, 255].repeat(21845)).collect();
        let (flat, cube) = (TextureViewDimension::D2, TextureViewDimension::Cube);
        let pictures = [
            (
                1,
                TextureSampleType::Float { filterable: false },
                flat,
                screen(TextureFormat::R32Float, bytemuck::cast_slice(&depths)),
            ),
            (3, FILTERED, flat, screen(TextureFormat::Rgba8Unorm, &normals)),
            (4, FILTERED, flat, screen(FORMAT, &mirrored)),
            (5, FILTERED, cube, gpu.texture([128, 128, 6], 8, FORMAT, &sky)),
        ]
        .map(|(place, sample_type, view_dimension, texture)| {
            (place, BindingType::Texture { sample_type, view_dimension, multisampled: false }, view(&texture))
        });
        let (uniform, clamped) =
            (gpu.buffer(bytemuck::bytes_of(&host), BufferUsages::UNIFORM), sampler(gpu, Wrap::Clamp));
        let mut bound = vec![
            (0, device::UNIFORM, uniform.as_entire_binding()),
            (7, device::SAMPLER, BindingResource::Sampler(&clamped)),
        ];
        bound.extend(
            pictures.iter().map(|(binding, ty, view)| (*binding, *ty, BindingResource::TextureView(view))),
        );

        let cells = if is_flat { 1 } else { CELLS };
        let cell_m = 2.0 * half_m / cells as f32;
        let vertex = |index: u32| {
            [
                (index % (cells + 1)) as f32 * cell_m - half_m,
                0.0,
                (index / (cells + 1)) as f32 * cell_m - half_m,
                cell_m,
            ]
        };
        let vertices: Vec<[f32; 4]> = (0..(cells + 1).pow(2)).map(vertex).collect();
        Self {
            gpu,
            host: gpu.group(bound),
            vertices: gpu.buffer(bytemuck::cast_slice(&vertices), BufferUsages::VERTEX),
            indices: gpu.buffer(bytemuck::cast_slice(&device::grid_indices(cells)), BufferUsages::INDEX),
            picture: screen(FORMAT, &[]),
            depth: screen(device::DEPTH, &[]),
        }
    }

    /// `wgsl` is bound as `shader` is.
    fn contender(&self, compiled: &Compiled, shader: &Shader, wgsl: &str) -> Outcome<Contender> {
        let bytes = FrameProgram::new(compiled, &shader.layout).bytes(&compiled.parameters, SECONDS);
        let uniform = self.gpu.buffer(&bytes, BufferUsages::UNIFORM);
        let mut images = Vec::new();
        for bound in &shader.textures {
            let image = compiled.load_texture(bound.id)?;
            let levels: Vec<&[u8]> = image.levels().map(|level| level.as_raw().as_slice()).collect();
            let format = if image.is_srgb() { FORMAT } else { TextureFormat::Rgba8Unorm };
            let texture = self.gpu.texture(
                [image.pixels().width(), image.pixels().height(), 1],
                levels.len() as u32,
                format,
                &levels.concat(),
            );
            let own_sampler = bound.own_sampler().map(|_| sampler(self.gpu, bound.texture.wrap));
            images.push((bound.binding, texture, own_sampler));
        }
        let (layout, graph) = self.gpu.graph_group(&uniform, &images);
        let pipeline = self.gpu.pipeline(
            wgsl,
            &[&self.host.0, &layout],
            device::WATER_VERTEX,
            &[Some(FORMAT.into())],
            (None, true),
        );
        Ok(Contender { pipeline, graph })
    }

    fn encode(&self, contender: &Contender, passes: u32) -> wgpu::CommandEncoder {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for _ in 0..passes {
            let mut pass = begin_pass(&mut encoder, &[&self.picture], &self.depth, Some(wgpu::Color::BLACK));
            pass.set_pipeline(&contender.pipeline);
            pass.set_bind_group(0, &self.host.1, &[]);
            pass.set_bind_group(1, &contender.graph, &[]);
            pass.set_vertex_buffer(0, self.vertices.slice(..));
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..self.indices.size() as u32 / 4, 0, 0..1);
        }
        encoder
    }

    fn time_ms(&self, contender: &Contender) -> f64 {
        let commands = self.encode(contender, PASSES).finish();
        let start = Instant::now();
        self.gpu.queue.submit([commands]);
        self.gpu.device.poll(wgpu::Maintain::Wait);
        start.elapsed().as_secs_f64() * 1e3 / f64::from(PASSES)
    }

    /// The share of pixels in which any contender is more than 2/255 from the first.
    fn share_unlike(&self, contenders: &[Contender]) -> Outcome<f64> {
        let draw = |contender| self.gpu.finish(self.encode(contender, 1), &self.picture);
        let pictures = contenders.iter().map(draw).collect::<Outcome<Vec<_>>>()?;
        let first = &pictures[0];
        if first.pixels().any(|pixel| pixel.0 == [0, 0, 0, 255]) {
            return Err("the water does not fill the picture".into());
        }
        let is_unlike = |&(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
            pictures.iter().any(|other| other[(x, y)].0.iter().zip(pixel.0).any(|(a, b)| a.abs_diff(b) > 2))
        };
        Ok(first.enumerate_pixels().filter(is_unlike).count() as f64 / first.pixels().len() as f64)
    }
}

fn sampler(gpu: &Gpu, wrap: Wrap) -> wgpu::Sampler {
    let address_mode = match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    gpu.sampler(address_mode, true, None)
}
