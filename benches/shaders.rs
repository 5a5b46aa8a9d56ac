//! The four article presets against the same shaders written directly in WGSL:
//! `cargo bench --bench shaders -- [WIDTH HEIGHT ROUNDS]`. Only a real GPU's times mean anything.
//! With `BASELINES=FOLDER`, every preset runs against its `NAME.wgsl` there, such as an earlier export.
//!
//! The contenders take turns on one mesh and one scene. The baseline runs twice, which shows the noise.

use std::time::Instant;

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{UVec2, UVec3, Vec2, Vec3};
use tideforge::codegen::{FrameProgram, FrameWork, Shader};
use tideforge::compile::{Compiled, Geometry, Options, compile};
use tideforge::gpu::{Host, Picture, Pictures, Pipelines, Setup, Water, upload};
use tideforge::plan::{BlendFactor, Cull};
use tideforge::preview::Gpu;
use tideforge::preview::device::resources::{COPIED, DRAWN, IndexedMesh, Shape, Texture, render_pass};
use tideforge::scene::grid::lattice_indices;
use wgpu::{LoadOp, TextureFormat};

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
    let usual = if gpu.is_software() { [320, 180, 1] } else { [1920, 1080, 60] };
    let [width, height, rounds] = numbers.try_into().unwrap_or(usual);
    println!("{}, {width}x{height}, medians of {rounds} rounds", gpu.name());
    println!(
        "{:18} {:>12} {:>7} {:>7} {:>16} {:>10}",
        "", "baseline ms", "again", "wgsl", "rust, web, bevy", "unlike"
    );
    let mut stale = Vec::new();
    for name in tideforge::presets::names() {
        let document = tideforge::presets::load(name)?;
        let compiled =
            compile(&document, &Options { geometry: document.scene.name.geometry(), ..Options::default() })?;
        let Some(direct) = baseline(name, &compiled)? else { continue };
        let stage = Stage::new(&gpu, &compiled, [width, height]);
        let [plain, hosted] =
            [FrameWork::Shader, FrameWork::Host].map(|frame_work| compiled.shader(frame_work));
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

/// One of ours takes its declarations from the plain shader.
fn baseline(name: &str, compiled: &Compiled) -> Outcome<Option<String>> {
    if let Ok(folder) = std::env::var("BASELINES") {
        return Ok(Some(std::fs::read_to_string(format!("{folder}/{name}.wgsl"))?));
    }
    let shader = compiled.shader(FrameWork::Shader);
    let declarations = &shader.wgsl[..shader.declarations_bytes];
    let functions = BASELINES.iter().find(|(own, _)| *own == name);
    Ok(functions.map(|(_, own)| [declarations, include_str!("baselines/common.wgsl"), own].concat()))
}

type Contender = (Water, Pictures);

/// A camera whose picture is all water, over a bed that rises to the surface on the left.
struct Stage<'a> {
    gpu: &'a Gpu,
    host: Host,
    scene: [(Picture, Texture); 6],
    mesh: IndexedMesh,
    picture: Texture,
    depth: Texture,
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
        let host = Host {
            clip_from_world,
            world_from_clip: clip_from_world.inverse(),
            view_from_world,
            camera_position: eye,
            sun_direction: Vec3::new(0.3, 0.6, -0.8).normalize(),
            sun_color: Vec3::new(1.1, 1.0, 0.9),
            ambient_color: Vec3::new(0.2, 0.3, 0.4),
            fog_per_m: 0.002,
            viewport_px: Vec2::new(width as f32, height as f32),
            ..Host::default()
        };

        let bed = host.world_from_clip.transpose() * glam::Vec4::new(0.2, 1.0, 0.0, 1.6);
        let depth = |index: u32| {
            let ndc = (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5) / host.viewport_px
                * 2.0
                - 1.0;
            -(bed.x * ndc.x - bed.y * ndc.y + bed.w) / bed.z
        };
        let depths: Vec<f32> = (0..width * height).map(depth).collect();
        let target = |format| gpu.texture("stage", UVec2::new(width, height), format, DRAWN | COPIED);
        let filled = |format, texels: &[u8]| {
            let texture = target(format);
            gpu.upload(&texture, 0, 0, texels);
            texture
        };
        let normals = [50, 250, 0, 0].repeat((width * height) as usize);
        let fading = |index: u32| [200, 90, 40, (255 * (index / width) / height) as u8];
        let mirrored: Vec<u8> = (0..width * height).flat_map(fading).collect();
        let cube = Shape { size: UVec3::new(128, 128, 6), mips: 8, view: wgpu::TextureViewDimension::Cube };
        let sky = gpu.texture("sky", cube, FORMAT, DRAWN | COPIED);
        for (face, mip) in (0..6).flat_map(|face| (0..8).map(move |mip| (face, mip))) {
            gpu.upload(
                &sky,
                face.into(),
                mip,
                &[90 + 20 * face, 170, 230, 255].repeat((128 * 128) >> (2 * mip)),
            );
        }
        let scene = [
            (Picture::Depth, filled(TextureFormat::R32Float, bytemuck::cast_slice(&depths))),
            (Picture::Normals, filled(TextureFormat::Rgba8Unorm, &normals)),
            (Picture::Reflection, filled(FORMAT, &mirrored)),
            (Picture::Color, filled(FORMAT, &mirrored)),
            (Picture::Shadow, gpu.texture("shadow", UVec2::splat(1024), TextureFormat::Depth32Float, DRAWN)),
            (Picture::Sky, sky),
        ];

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
        let mesh = IndexedMesh::new(gpu, &vertices, &lattice_indices(0, cells, cells).collect::<Vec<_>>());
        Self { gpu, host, scene, mesh, picture: target(FORMAT), depth: target(TextureFormat::Depth32Float) }
    }

    /// `wgsl` is bound as `shader` is.
    fn contender(&self, compiled: &Compiled, shader: &Shader, wgsl: &str) -> Outcome<Contender> {
        let (Gpu { device, queue, .. }, images) = (self.gpu, compiled.load_textures()?);
        let read = shader.plan.textures().map(|(_, texture)| &images[texture.image]);
        let views =
            read.map(|image| upload(device, queue, image.format(), image.size(), &image.texture_data(true)));
        // One opaque draw, so that the shader is all that is timed.
        let mut plan = shader.plan.clone();
        let state = &mut plan.render_state;
        (state.src_factor, state.dst_factor, state.cull_mode) =
            (BlendFactor::One, BlendFactor::Zero, Cull::None);
        (state.depth_write, state.depth_prepass) = (true, false);
        let pipelines = Pipelines::new(device, plan, wgsl, &Setup { anisotropy: 1, ..Setup::new(FORMAT) })?;
        let mut water = Water::new(device, pipelines, views.collect::<Result<Vec<_>, _>>()?)?;

        let program = FrameProgram::new(compiled, &shader.layout);
        let uniform = |seconds| program.bytes(&compiled.parameters, seconds);
        self.gpu.submit(|encoder| water.update(device, queue, encoder, &self.host, SECONDS, uniform));
        let picture =
            |wanted| self.scene.iter().find(|(own, _)| *own == wanted).map(|(_, texture)| &texture.view);
        let pictures = water.bind_pictures(device, picture)?;
        Ok((water, pictures))
    }

    fn encode(&self, (water, pictures): &Contender, passes: u32) -> wgpu::CommandBuffer {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for _ in 0..passes {
            let color = self.picture.color_attachment(LoadOp::Clear(wgpu::Color::BLACK));
            let mut pass =
                render_pass(&mut encoder, Some(color), Some(self.depth.depth_attachment(LoadOp::Clear(1.0))));
            water.draw(&mut pass, pictures, |pass| self.mesh.draw_all(pass));
        }
        encoder.finish()
    }

    fn time_ms(&self, contender: &Contender) -> f64 {
        let commands = self.encode(contender, PASSES);
        let start = Instant::now();
        self.gpu.queue.submit([commands]);
        self.gpu.device.poll(wgpu::Maintain::Wait);
        start.elapsed().as_secs_f64() * 1e3 / f64::from(PASSES)
    }

    /// The share of pixels in which any contender is more than 2/255 from the first.
    fn share_unlike(&self, contenders: &[Contender]) -> Outcome<f64> {
        let draw = |contender| {
            self.gpu.queue.submit([self.encode(contender, 1)]);
            self.gpu.read_texture::<[u8; 4]>(&self.picture.raw)
        };
        let pictures = contenders.iter().map(draw).collect::<Result<Vec<_>, _>>()?;
        let first = &pictures[0];
        if first.contains(&[0, 0, 0, 255]) {
            return Err("the water does not fill the picture".into());
        }
        let is_unlike = |&(index, pixel): &(usize, &[u8; 4])| {
            pictures.iter().any(|other| other[index].iter().zip(pixel).any(|(a, &b)| a.abs_diff(b) > 2))
        };
        Ok(first.iter().enumerate().filter(is_unlike).count() as f64 / first.len() as f64)
    }
}
