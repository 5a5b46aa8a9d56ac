//! A program that knows a `wgsl` export only by its files, and a wall that stands in the water.

use std::path::{Path, PathBuf};

use glam::{Mat4, UVec2, UVec3, Vec3};
use tideforge::gpu::{Error, Host, Picture, Setup, Water, parameter_bytes, vertex_layout};
use tideforge::plan::Geometry;
use tideforge::preview::device::pipelines::{DEPTH_FORMAT, UNIFORM_BINDING, depth_state};
use tideforge::preview::device::resources::{COPIED, DRAWN, IndexedMesh, Shape, Texture, render_pass};
use tideforge::scene::grid::lattice_indices;
use wgpu::CompareFunction::{Greater, Less};
use wgpu::{LoadOp, TextureFormat};

use crate::export::read;
use crate::preview::GPU;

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
    /// Above 1, the water is given no depths.
    pub samples: u32,
}

pub struct Program {
    shader: PathBuf,
    wgsl: String,
    /// In place of the exported one.
    pub bed: Option<tideforge::scene::bed::HeightMap>,
}

impl Program {
    /// `appended` has the wall's entry points, `hull_vertex` and `hull`.
    pub fn new(shader: &Path, appended: &str) -> Self {
        Self { shader: shader.into(), wgsl: read(shader) + appended, bed: None }
    }

    pub fn load(&self, &Shot { is_depth_reversed, samples, .. }: &Shot) -> Result<Water, Error> {
        let setup = Setup { is_depth_reversed, samples, anisotropy: 1, ..Setup::new(COLOR) };
        let manifest = read(self.shader.with_added_extension("manifest.json"));
        let file = |name: &str| std::fs::read(self.shader.with_file_name(name));
        Water::from_export(&GPU.device, &GPU.queue, &setup, &self.wgsl, &manifest, file)
    }

    pub fn draw(&self, shot: &Shot) -> image::RgbaImage {
        let picture = GPU.checked(|| self.submit(shot)).unwrap();
        image::RgbaImage::from_raw(shot.size[0], shot.size[1], GPU.read_texture(&picture.raw).unwrap())
            .unwrap()
    }

    fn submit(&self, shot: &Shot) -> Texture {
        let (device, mut water) = (&GPU.device, self.load(shot).unwrap());
        if let Some(bed) = &self.bed {
            water.set_bed(device, &GPU.queue, bed.placement().texels(), bed.heights_m()).unwrap();
        }
        let [picture, scene_depth, nothing] =
            [COLOR, DEPTH_FORMAT, COLOR].map(|format| target(shot, format, 1));
        let [color, depth] = [COLOR, DEPTH_FORMAT].map(|format| target(shot, format, shot.samples));
        let cube = Shape { size: UVec3::new(1, 1, 6), mips: 1, view: wgpu::TextureViewDimension::Cube };
        let sky = GPU.texture("sky", cube, COLOR, DRAWN | COPIED);
        (0..6).for_each(|face| GPU.upload(&sky, face, 0, &[149, 188, 231, 255]));
        let pictures = water.bind_pictures(device, |picture| match picture {
            Picture::Depth => Some(&scene_depth.view),
            Picture::Sky => Some(&sky.view),
            _ => Some(&nothing.view),
        });
        let (pictures, parameters) = (pictures.unwrap(), parameter_bytes(water.plan(), &[]).unwrap());
        let (wall, wall_group) = wall(&water, shot);

        GPU.submit(|encoder| {
            water.update(device, &GPU.queue, encoder, &host(shot), shot.seconds, |_| &parameters);
            let attachment = |load| match shot.samples {
                1 => picture.color_attachment(load),
                _ => wgpu::RenderPassColorAttachment {
                    resolve_target: Some(&picture.view),
                    ..color.color_attachment(load)
                },
            };
            let farthest = depth.depth_attachment(LoadOp::Clear((!shot.is_depth_reversed).into()));
            let mut pass = render_pass(encoder, Some(attachment(LoadOp::Clear(SKY))), Some(farthest));
            pass.set_pipeline(&wall);
            pictures.surface().unwrap().set(&mut pass);
            pass.set_bind_group(2, &wall_group, &[]);
            grid(1, |x, y| [x, y, 0.0, 0.0]).draw_all(&mut pass);
            drop(pass);
            if shot.samples == 1 {
                depth.copy_to(encoder, &scene_depth);
            }
            if shot.draws_water {
                let mesh = grid(160, |x, z| [20.0 * x, 0.0, 20.0 * z, 0.25]);
                let mut pass = render_pass(
                    encoder,
                    Some(attachment(LoadOp::Load)),
                    Some(depth.depth_attachment(LoadOp::Load)),
                );
                water.draw(&mut pass, &pictures, |pass| mesh.draw_all(pass));
            }
        });
        picture
    }
}

fn target(shot: &Shot, format: TextureFormat, sample_count: u32) -> Texture {
    let raw = GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: shot.size[0], height: shot.size[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: DRAWN | COPIED,
        view_formats: &[],
    });
    Texture { view: raw.create_view(&Default::default()), raw }
}

fn host(shot: &Shot) -> Host {
    let clip_from_world = shot.clip_from_view * shot.view_from_world;
    Host {
        clip_from_world,
        world_from_clip: clip_from_world.as_dmat4().inverse().as_mat4(),
        view_from_world: shot.view_from_world,
        world_from_model: Mat4::from_translation(Vec3::Y * shot.level_m),
        camera_position: shot.view_from_world.inverse().w_axis.truncate(),
        viewport_px: UVec2::from(shot.size).as_vec2(),
        ..Host::default()
    }
}

/// Its pipeline, which shares the water's groups, and its own group 2.
fn wall(water: &Water, shot: &Shot) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
    let (device, module) = (&GPU.device, water.pipelines().module());
    let visibility = wgpu::ShaderStages::VERTEX;
    let entries = &[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty: UNIFORM_BINDING, count: None }];
    let own = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let [host, graph] = &water.pipelines().surface_layout().unwrap().groups;
    let layout =
        wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[host, graph, &own], ..Default::default() };
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point: "hull_vertex",
            compilation_options: Default::default(),
            buffers: &[vertex_layout(Geometry::Plane)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: "hull",
            compilation_options: Default::default(),
            targets: &[Some(COLOR.into())],
        }),
        primitive: Default::default(),
        depth_stencil: Some(depth_state(true, if shot.is_depth_reversed { Greater } else { Less })),
        multisample: wgpu::MultisampleState { count: shot.samples, ..Default::default() },
        multiview: None,
        cache: None,
    });
    let place = GPU.buffer_of("wall", &[shot.world_from_wall], wgpu::BufferUsages::UNIFORM);
    (pipeline, GPU.bind(&own, &[(0, place.as_entire_binding())]))
}

/// `vertex` is given two numbers from -1 to 1.
fn grid(cells: u32, vertex: fn(f32, f32) -> [f32; 4]) -> IndexedMesh {
    let steps = || (0..=cells).map(|step| 2.0 * step as f32 / cells as f32 - 1.0);
    let vertices: Vec<_> = steps().flat_map(|row| steps().map(move |column| vertex(column, row))).collect();
    IndexedMesh::new(&GPU, &vertices, &lattice_indices(0, cells, cells).collect::<Vec<_>>())
}
