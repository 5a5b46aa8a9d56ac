//! A wgpu program that knows a `wgsl` export only by its files, and a wall that stands in the water.

use std::path::Path;

use glam::{Mat4, Vec3};
use serde_json::{Value as Json, json};
use wgpu::CompareFunction::{Greater, Less};
use wgpu::{BindingResource, BindingType, BufferUsages, TextureFormat, TextureSampleType};

use super::device::{DEPTH, FILTERED, Gpu, SAMPLER, UNIFORM, WATER_VERTEX, begin_pass, grid_indices, view};
use crate::export::read;

const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const SKY: wgpu::Color = wgpu::Color { r: 0.3, g: 0.5, b: 0.8, a: 1.0 };

/// One picture.
#[derive(Clone, Copy)]
pub struct Shot {
    pub size: [u32; 2],
    pub seconds: f64,
    pub level_m: f32,
    pub view_from_world: Mat4,
    pub clip_from_view: Mat4,
    pub is_depth_reversed: bool,
    /// Places the square from -1 to 1 in x and y.
    pub world_from_wall: Mat4,
    pub draws_water: bool,
}

pub struct Program {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    manifest: Json,
    folder: std::path::PathBuf,
}

enum Bound {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

type Group = (wgpu::BindGroupLayout, wgpu::BindGroup);

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().unwrap().iter()
}

fn whole(number: &Json) -> u32 {
    number.as_u64().unwrap() as u32
}

impl Program {
    /// `appended` has the wall's entry points, `hull_vertex` and `hull`.
    pub fn new(shader: &Path, appended: &str) -> Self {
        let gpu = Gpu::new().unwrap();
        let source = wgpu::ShaderSource::Wgsl((read(shader) + appended).into());
        let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let manifest = serde_json::from_str(&read(shader.with_added_extension("manifest.json"))).unwrap();
        Self { gpu, module, manifest, folder: shader.parent().unwrap().to_owned() }
    }

    pub fn draw(&self, shot: &Shot) -> image::RgbaImage {
        let gpu = &self.gpu;
        let [picture, depth, scene_depth] =
            [COLOR, DEPTH, DEPTH].map(|format| gpu.texture([shot.size[0], shot.size[1], 1], 1, format, &[]));
        let place = gpu.buffer(bytemuck::bytes_of(&shot.world_from_wall), BufferUsages::UNIFORM);
        let [host, graph] = [0, 1].map(|group| self.group(group, shot, &scene_depth));
        let groups = [host, graph, gpu.group(vec![(0, UNIFORM, place.as_entire_binding())])];
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        drop(begin_pass(&mut encoder, &[&picture], &scene_depth, Some(SKY)));
        // A new texture holds zeros, which are the farthest depth only if that is reversed.
        if !shot.is_depth_reversed {
            drop(begin_pass(&mut encoder, &[], &depth, Some(SKY)));
        }

        let wall = grid(1, |x, y| [x, y, 0.0, 0.0]);
        self.pass(&mut encoder, [&picture, &depth], shot, &groups, &wall, None);
        encoder.copy_texture_to_texture(depth.as_image_copy(), scene_depth.as_image_copy(), depth.size());
        if shot.draws_water {
            let water = grid(160, |x, z| [20.0 * x, 0.0, 20.0 * z, 0.25]);
            self.pass(&mut encoder, [&picture, &depth], shot, &groups[..2], &water, Some(&self.manifest));
        }
        gpu.finish(encoder, &picture).unwrap()
    }

    fn group(&self, group: u32, shot: &Shot, scene_depth: &wgpu::Texture) -> Group {
        let listed = items(&self.manifest["bindings"]).filter(|binding| binding["group"] == group);
        let bound: Vec<_> = listed
            .map(|binding| (whole(&binding["binding"]), self.resource(binding, shot, scene_depth)))
            .collect();
        let entries = bound.iter().map(|(binding, (ty, bound))| {
            let resource = match bound {
                Bound::Buffer(buffer) => buffer.as_entire_binding(),
                Bound::Texture(view) => BindingResource::TextureView(view),
                Bound::Sampler(sampler) => BindingResource::Sampler(sampler),
            };
            (*binding, *ty, resource)
        });
        self.gpu.group(entries.collect())
    }

    fn resource(&self, binding: &Json, shot: &Shot, scene_depth: &wgpu::Texture) -> (BindingType, Bound) {
        use wgpu::TextureViewDimension::{Cube, D2};
        let gpu = &self.gpu;
        let texture = |sample_type, view_dimension, texture: &wgpu::Texture| {
            (
                BindingType::Texture { sample_type, view_dimension, multisampled: false },
                Bound::Texture(view(texture)),
            )
        };
        let plain =
            |layers: u32, rgba: [u8; 4]| gpu.texture([1, 1, layers], 1, COLOR, &rgba.repeat(layers as usize));
        let word = |key: &str| binding[key].as_str().unwrap_or_default();
        match ["kind", "sample_type", "view_dimension"].map(word) {
            ["uniform", ..] => {
                (UNIFORM, Bound::Buffer(gpu.buffer(&uniform(binding, shot), BufferUsages::UNIFORM)))
            }
            ["scene_texture", "unfilterable-float", "2d"] => {
                texture(TextureSampleType::Float { filterable: false }, D2, scene_depth)
            }
            ["scene_texture", "float", "2d"] => texture(FILTERED, D2, &plain(1, [0; 4])),
            ["scene_texture", "float", "cube"] => texture(FILTERED, Cube, &plain(6, [149, 188, 231, 255])),
            ["texture", ..] if word("format") == "rgba8unorm" => {
                let png = image::open(self.folder.join(word("file"))).unwrap().into_rgba8();
                let size = [png.width(), png.height(), 1];
                texture(FILTERED, D2, &gpu.texture(size, 1, TextureFormat::Rgba8Unorm, &png))
            }
            ["sampler", ..] => {
                let repeats = word("address_mode") == "repeat";
                let mode = if repeats { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge };
                (SAMPLER, Bound::Sampler(gpu.sampler(mode, word("mag_filter") == "linear", None)))
            }
            _ => panic!("this program cannot bind {binding}"),
        }
    }

    /// Draws the water as its manifest says or, with none, the wall.
    fn pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        [picture, depth]: [&wgpu::Texture; 2],
        shot: &Shot,
        groups: &[Group],
        (vertices, indices): &(Vec<[f32; 4]>, Vec<u32>),
        manifest: Option<&Json>,
    ) {
        let (device, module) = (&self.gpu.device, &self.module);
        let [vertex, fragment] = manifest.map_or(["hull_vertex", "hull"], |manifest| {
            let state = &manifest["render_state"];
            assert_eq!([&state["src_factor"], &state["dst_factor"]], ["src-alpha", "one-minus-src-alpha"]);
            ["vertex", "fragment"].map(|stage| manifest["entry_points"][stage].as_str().unwrap())
        });
        let depth_compare = if shot.is_depth_reversed { Greater } else { Less };
        let bind_group_layouts = &groups.iter().map(|group| &group.0).collect::<Vec<_>>();
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
        let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..COLOR.into() };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: vertex,
                compilation_options: Default::default(),
                buffers: &[WATER_VERTEX],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: fragment,
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: true,
                depth_compare,
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview: None,
            cache: None,
        });

        let mut pass = begin_pass(encoder, &[picture], depth, None);
        pass.set_pipeline(&pipeline);
        groups.iter().zip(0..).for_each(|(group, index)| pass.set_bind_group(index, &group.1, &[]));
        pass.set_vertex_buffer(
            0,
            self.gpu.buffer(bytemuck::cast_slice(vertices), BufferUsages::VERTEX).slice(..),
        );
        let index_buffer = self.gpu.buffer(bytemuck::cast_slice(indices), BufferUsages::INDEX);
        pass.set_index_buffer(index_buffer.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..indices.len() as u32, 0, 0..1);
    }
}

/// A uniform's bytes: the host's fields by their names, and the parameters at their defaults.
fn uniform(binding: &Json, shot: &Shot) -> Vec<u8> {
    let clip_from_world = shot.clip_from_view * shot.view_from_world;
    let host = json!({
        "clip_from_world": clip_from_world,
        "world_from_clip": clip_from_world.as_dmat4().inverse(),
        "view_from_world": shot.view_from_world,
        "world_from_model": Mat4::from_translation(Vec3::Y * shot.level_m),
        "camera_position": shot.view_from_world.inverse().w_axis.truncate(),
        "whole_seconds": [shot.seconds.floor()],
        "time_fraction": [shot.seconds.fract()],
        "sun_direction": [-0.48, 0.8, 0.36],
        "sun_color": [1.1, 1.0, 0.86],
        "ambient_color": [0.2, 0.27, 0.4],
        "viewport_px": shot.size,
    });
    let mut words = vec![0_u32; whole(&binding["size_bytes"]) as usize / 4];
    for field in items(&binding["fields"]) {
        let numbers = field.get("default").or(host.get(field["name"].as_str().unwrap()));
        let numbers = numbers.into_iter().flat_map(items).map(|number| number.as_f64().unwrap());
        for (word, number) in words[whole(&field["offset_bytes"]) as usize / 4..].iter_mut().zip(numbers) {
            *word = if field["type"] == "u32" { number as u32 } else { (number as f32).to_bits() };
        }
    }
    bytemuck::cast_slice(&words).to_vec()
}

/// `vertex` is given two numbers from -1 to 1.
fn grid(cells: u32, vertex: fn(f32, f32) -> [f32; 4]) -> (Vec<[f32; 4]>, Vec<u32>) {
    let steps = || (0..=cells).map(|step| 2.0 * step as f32 / cells as f32 - 1.0);
    (steps().flat_map(|row| steps().map(move |column| vertex(column, row))).collect(), grid_indices(cells))
}
