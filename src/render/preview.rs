//! The object that draws a graph's water in a scene, keeping between frames whatever has not changed.

use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use glam::{Mat4, UVec2, Vec2, Vec3};
use wgpu::{LoadOp, TextureUsages};

use super::builder::{Builder, Request};
use super::grid::{Focus, Grid};
use super::opaque::{Object, Opaque, ShadowMap, Stage, WetMark};
use super::post::Post;
use super::resources::{DRAWN, IndexedMesh, Texture, render_pass};
use super::scenery::Scenery;
use super::setting::{SceneFiles, Version};
use super::sky::{BakedSky, dome_width};
use super::targets::{Copies, Targets};
use super::timing::{Timer, median};
use super::water::{FLAT_FORMAT, Water};
use super::{Gpu, RenderError, View, cached, floating, kept, water_mesh};
use crate::compile::host::Host;
use crate::compile::{Compiled, Parameters};
use crate::graph::{Camera, Document, Scene, SceneName, Sky};
use crate::ir::SceneRead;
use crate::texture::Image;

/// A little more than 7680x4320.
pub const MAX_PIXELS: u64 = 36_000_000;
pub const MAX_SAMPLES: u32 = 64;
/// The eye keeps this far above the ground and the water's level.
const EYE_CLEARANCE_M: f32 = 0.25;

/// What to draw.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// Gives the folder that the scene's files are relative to.
    pub document: &'a Document,
    pub scene: &'a Scene,
    pub seconds: f64,
    /// Width and height in pixels, before `scale`.
    pub size: [u32; 2],
    /// Below 1, the picture has fewer pixels and is quicker to draw.
    pub scale: f32,
    /// How many slightly shifted pictures are averaged. Below 4, an edge filter makes up for them.
    pub samples: u32,
    pub wireframe: bool,
    /// In the `flat` scene, shows transparency over a checkerboard instead of keeping it as alpha.
    pub checkerboard: bool,
}

impl<'a> Frame<'a> {
    /// The document's own scene at time 0, as a live preview draws it.
    pub fn new(document: &'a Document, size: [u32; 2]) -> Self {
        let scene = &document.scene;
        Self {
            document,
            scene,
            seconds: 0.0,
            size,
            scale: 1.0,
            samples: 1,
            wireframe: false,
            checkerboard: false,
        }
    }

    fn file(&self, written: &Option<String>) -> Option<Version> {
        written.as_ref().map(|written| Version::of(self.document.resolve(written)))
    }

    fn mesh_file(&self) -> Result<Version, RenderError> {
        let missing =
            || format!("{}: the `mesh` scene needs a glTF file, and none is named", self.document.name);
        self.file(&self.scene.mesh).ok_or_else(|| RenderError::Scene(missing()))
    }

    /// The size in pixels, if all of the frame can be drawn.
    fn checked_size(&self, gpu: &Gpu) -> Result<UVec2, RenderError> {
        let ([width, height], max_side) = (self.size, gpu.device.limits().max_texture_dimension_2d);
        if width.min(height) == 0
            || width.max(height) > max_side
            || u64::from(width) * u64::from(height) > MAX_PIXELS
        {
            return Err(RenderError::Size { width, height, max_side });
        }
        if !(0.0..=f64::from(u32::MAX)).contains(&self.seconds) {
            return Err(RenderError::Scene(format!("the time must be from 0 to {} seconds", u32::MAX)));
        }
        self.scene.check().map_err(|cause| RenderError::Scene(format!("{}: {cause}", self.document.name)))?;
        Ok((UVec2::from(self.size).as_vec2() * self.scale.min(1.0)).round().as_uvec2().max(UVec2::ONE))
    }
}

/// Which triangles the water is drawn on.
#[derive(Clone, PartialEq)]
enum Surface {
    Plane { grid: Grid, view: Box<View>, basin_m: Option<Vec2> },
    Flat { side_m: f32 },
    Sphere,
    File(Version),
}

/// What is kept from frame to frame, each with what it was made for.
#[derive(Default)]
struct Kept {
    files: SceneFiles,
    stage: Option<(SceneName, Stage)>,
    sky: Option<((Sky, Option<Version>, u32), BakedSky)>,
    shadows: Option<((SceneName, u32), ShadowMap)>,
    targets: Option<((UVec2, Copies), Targets)>,
    mirror: Option<(UVec2, Targets)>,
    flat: Option<(UVec2, Texture)>,
    post: Option<(UVec2, Post)>,
    triangles: Option<(Surface, IndexedMesh)>,
    edges: Option<(Surface, IndexedMesh)>,
}

pub struct Preview {
    gpu: Gpu,
    builder: Builder,
    shown: Option<(Arc<Water>, Parameters)>,
    building: Option<(mpsc::Receiver<Result<Water, RenderError>>, Parameters)>,
    /// Whether the newest graph failed to build, so that its parameters are not the shown one's.
    refused: bool,
    pipelines_before: usize,
    kept: Kept,
    timer: Option<Timer>,
    view: Option<View>,
}

impl Preview {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            builder: Builder::new(gpu.clone()),
            shown: None,
            building: None,
            refused: false,
            pipelines_before: gpu.shared.water_pipelines_built.load(Ordering::Relaxed),
            kept: Kept::default(),
            timer: Timer::new(gpu),
            view: None,
        }
    }

    /// Starts building a graph's pipeline on another thread, in place of any earlier request.
    /// `on_done` is called there when [`Self::poll_water`] has something to say. Until then, and after a
    /// failure, the last good water is drawn. `images` are as [`Compiled::load_textures`] gives them.
    pub fn request_water(
        &mut self,
        images: Vec<Arc<Image>>,
        compiled: impl Into<Arc<Compiled>>,
        on_done: impl FnOnce() + Send + 'static,
    ) {
        let compiled: Arc<Compiled> = compiled.into();
        let parameters = compiled.parameters.clone();
        let previous = self.shown.as_ref().map(|(water, _)| Arc::clone(water));
        let request = Request { compiled, images, previous, on_done: Box::new(on_done) };
        self.building = Some((self.builder.request(request), parameters));
    }

    /// Switches to the requested water if it is ready. `None` while there is no news.
    pub fn poll_water(&mut self) -> Option<Result<(), RenderError>> {
        match self.building.as_ref()?.0.try_recv() {
            Err(mpsc::TryRecvError::Empty) => None,
            answer => Some(self.accept(answer.ok())),
        }
    }

    /// Builds a graph's pipeline and waits for it.
    pub fn set_water(
        &mut self,
        images: Vec<Arc<Image>>,
        compiled: impl Into<Arc<Compiled>>,
    ) -> Result<(), RenderError> {
        self.request_water(images, compiled, || ());
        let answer = self.building.as_ref().and_then(|(answer, _)| answer.recv().ok());
        self.accept(answer)
    }

    fn accept(&mut self, answer: Option<Result<Water, RenderError>>) -> Result<(), RenderError> {
        let parameters = self.building.take().map(|(_, parameters)| parameters).unwrap_or_default();
        self.refused = true;
        let water =
            answer.ok_or_else(|| RenderError::Gpu("the thread that builds shaders has stopped".into()))??;
        (self.shown, self.refused) = (Some((Arc::new(water), parameters)), false);
        Ok(())
    }

    pub fn is_building(&self) -> bool {
        self.building.is_some()
    }

    /// Changes the numbers of the graph most recently given. It builds nothing.
    pub fn set_parameters(&mut self, parameters: &Parameters) {
        match (&mut self.building, &mut self.shown) {
            (Some((_, newest)), _) => newest.clone_from(parameters),
            (None, Some((_, newest))) if !self.refused => newest.clone_from(parameters),
            _ => {}
        }
    }

    /// How many water pipelines the device has built since this preview was made.
    pub fn pipelines_built(&self) -> usize {
        self.gpu.shared.water_pipelines_built.load(Ordering::Relaxed) - self.pipelines_before
    }

    /// The camera that a frame is drawn with: the saved one, or else the scene's own.
    pub fn camera(&mut self, frame: &Frame) -> Result<Camera, RenderError> {
        let name = frame.scene.name;
        let mut camera = match frame.scene.camera {
            Some(camera) => camera,
            None if name == SceneName::Mesh => self.kept.files.mesh(&frame.mesh_file()?)?.camera,
            None => name.default_camera(),
        };
        while name.has_sea_level() && camera.pitch_deg < 90.0 {
            let eye = camera.target + camera.backward() * camera.distance_m;
            if eye.y >= (Scenery::of(name).ground_m)(Vec2::new(eye.x, eye.z)).max(0.0) + EYE_CLEARANCE_M {
                break;
            }
            camera.pitch_deg = (camera.pitch_deg + 0.1).min(90.0);
        }
        Ok(camera)
    }

    /// The view of the last frame drawn, for picking.
    pub fn view(&self) -> Option<&View> {
        self.view.as_ref()
    }

    /// Draws a frame, and returns the picture: sRGB, and the same texture until the size changes.
    /// Water that was compiled for another scene's geometry is left out.
    pub fn draw(&mut self, frame: &Frame) -> Result<&wgpu::TextureView, RenderError> {
        let size = frame.checked_size(&self.gpu)?;
        let camera = self.camera(frame)?;
        match self.gpu.clone().checked(|| self.record(frame, size, &camera)) {
            Ok(drawn) => drawn?,
            Err(error) => {
                // Some of what is kept may be invalid.
                self.kept = Kept::default();
                return Err(error);
            }
        }
        Ok(&self.post()?.picture.view)
    }

    fn post(&self) -> Result<&Post, RenderError> {
        self.kept.post.as_ref().map(|(_, post)| post).ok_or_else(nothing_drawn)
    }

    /// Waits for the last frame and returns its pixels.
    pub fn read_image(&self) -> Result<image::RgbaImage, RenderError> {
        let picture = &self.post()?.picture;
        let UVec2 { x: width, y: height } = picture.size();
        image::RgbaImage::from_raw(width, height, self.gpu.read_texture(&picture.raw)?)
            .ok_or_else(nothing_drawn)
    }

    /// The last `flat` frame's colours as the graph gave them: linear RGBA, unclamped.
    pub fn read_flat(&self) -> Result<image::Rgba32FImage, RenderError> {
        let (size, texture) = self.kept.flat.as_ref().ok_or_else(nothing_drawn)?;
        image::Rgba32FImage::from_raw(size.x, size.y, self.gpu.read_texture(&texture.raw)?)
            .ok_or_else(nothing_drawn)
    }

    /// The last frame's raw depths, water included, row by row. [`View::unproject`] turns them into points.
    pub fn read_depth(&self) -> Result<Vec<f32>, RenderError> {
        self.gpu.read_texture(&self.kept.targets.as_ref().ok_or_else(nothing_drawn)?.1.depth.raw)
    }

    /// The GPU's time for a recent frame. It never waits; `None` until one is known, or without timestamp queries.
    pub fn frame_ms(&self) -> Option<f64> {
        self.timer.as_ref()?.last_ms
    }

    /// The median GPU time of `frames` frames a sixtieth of a second apart, after two to warm up.
    /// A device without timestamp queries is timed by the clock instead.
    pub fn measure_ms(&mut self, frame: &Frame, frames: u32) -> Result<f64, RenderError> {
        let mut times_ms = Vec::new();
        for index in 0..frames.max(1) + 2 {
            self.draw(&Frame { seconds: frame.seconds + f64::from(index) / 60.0, ..*frame })?;
            let start = Instant::now();
            self.gpu.checked(|| {
                self.gpu.device.poll(wgpu::Maintain::Wait);
                self.timer.iter_mut().for_each(|timer| timer.collect(&self.gpu));
            })?;
            times_ms.push(self.frame_ms().unwrap_or(start.elapsed().as_secs_f64() * 1e3));
        }
        Ok(median(&mut times_ms[2..]))
    }

    fn record(&mut self, frame: &Frame, size: UVec2, camera: &Camera) -> Result<(), RenderError> {
        let Self { gpu, kept: keep, shown, timer, .. } = self;
        let (gpu, scene, name) = (&*gpu, frame.scene, frame.scene.name);
        let water = shown.as_ref().filter(|(water, _)| water.compiled.geometry == name.geometry());
        let reads = |read| water.is_some_and(|(water, _)| water.reads(read));
        let is_flat = name == SceneName::Flat;
        let side_m = water.map_or(frame.document.size_m, |(water, _)| water.compiled.size_m) as f32;
        let view = if is_flat {
            View::flat(side_m)
        } else {
            View::new(camera, frame.size[0] as f32 / frame.size[1] as f32)
        };
        self.view = Some(view);

        let stretch = if is_flat { Vec3::new(side_m, 1.0, side_m) } else { Vec3::ONE };
        let mut objects = vec![Object {
            shape: None,
            world_from_model: Mat4::from_scale(stretch),
            wet_mark: WetMark::level(),
        }];
        let mut foci = Vec::<Focus>::new();
        if name.has_sea_level() {
            let floaters;
            (floaters, foci) =
                floating::at_rest(&scene.floaters.clone().unwrap_or_else(|| name.default_floaters()));
            objects.extend(floaters);
        }

        let surface = match name {
            SceneName::Flat => Surface::Flat { side_m },
            SceneName::Sphere => Surface::Sphere,
            SceneName::Mesh => Surface::File(frame.mesh_file()?),
            _ => Surface::Plane {
                grid: water_mesh::grid(camera, &view, size.y, &foci),
                view: Box::new(view),
                basin_m: Scenery::of(name).basin_m,
            },
        };
        let mut upload = |surface: &Surface, edges| -> Result<_, RenderError> {
            Ok(match surface {
                Surface::Plane { grid, view, basin_m } => {
                    water_mesh::upload(gpu, &water_mesh::plane(grid, view, *basin_m), edges)
                }
                Surface::Flat { side_m } => water_mesh::upload(gpu, &water_mesh::cover(*side_m), edges),
                Surface::Sphere => water_mesh::upload(gpu, &water_mesh::sphere(), edges),
                Surface::File(file) => water_mesh::upload(gpu, &keep.files.mesh(file)?.triangles, edges),
            })
        };
        let edges = match frame.wireframe && !is_flat {
            true => Some(&*cached(&mut keep.edges, surface.clone(), |surface| upload(surface, true))?),
            false => None,
        };
        let triangles = &*cached(&mut keep.triangles, surface, |surface| upload(surface, false))?;

        let sky_key = (
            Sky { exposure_stops: 0.0, ..scene.sky.clone() },
            frame.file(&scene.sky.panorama),
            dome_width(frame.size[1]),
        );
        let sky = cached(&mut keep.sky, sky_key, |(sky, file, width)| -> Result<_, RenderError> {
            let panorama = file.as_ref().map(|file| keep.files.panorama(file)).transpose()?;
            Ok(BakedSky::new(gpu, sky, panorama.as_deref(), *width))
        })?;
        let draws_scene = !is_flat || water.is_some_and(|(water, _)| water.reads_scene());
        if draws_scene {
            gpu.submit(|encoder| sky.reveal(gpu, encoder, &view));
        }
        let (sky, fog_per_m) = (&*sky, crate::atmosphere::fog_per_m(&scene.sky));
        let shadow_texels = if frame.size[1] > 400 { 2048 } else { 1024 };
        let shadow_radius_m =
            (0.5 * (2.0 * (2.2 * camera.distance_m).clamp(8.0, 256.0).log2()).round()).exp2();
        let shadow_view =
            View::shadow(sky.lighting.towards_light, camera.target, shadow_radius_m, shadow_texels);
        let samples = if is_flat { 1 } else { frame.samples.clamp(1, MAX_SAMPLES) };
        let mut scene_passes = draws_scene.then(|| {
            let stage = kept(&mut keep.stage, name, |&name| Stage::new(gpu, name));
            let copies = Copies {
                color: reads(SceneRead::Color),
                depth: reads(SceneRead::Position),
                normal: reads(SceneRead::Normal),
            };
            let mirror_size = if gpu.is_software() && samples == 1 { size / 2 } else { size };
            let mirror = &mut keep.mirror;
            (
                Opaque::new(gpu, stage, sky, shadow_view, fog_per_m, &objects),
                kept(&mut keep.shadows, (name, shadow_texels), |&(_, side)| ShadowMap::new(gpu, side)),
                &*kept(&mut keep.targets, (size, copies), |&(size, copies)| Targets::new(gpu, size, copies)),
                reads(SceneRead::Reflection).then_some(mirror).map(|slot| {
                    &*kept(slot, mirror_size, |&size| Targets::new(gpu, size, Copies::default()))
                }),
            )
        });
        let flat = is_flat.then(|| {
            &*kept(&mut keep.flat, size, |&size| {
                gpu.texture("flat", size, FLAT_FORMAT, DRAWN | TextureUsages::COPY_SRC)
            })
        });
        let post = &*kept(&mut keep.post, size, |&size| Post::new(gpu, size));
        let water =
            water.map(|(water, parameters)| (water, water.bind_graph(gpu, parameters, frame.seconds)));

        let host = |view: &View| {
            let mut host = Host {
                clip_from_world: view.clip_from_world(),
                world_from_clip: view.world_from_clip().as_mat4(),
                view_from_world: view.view_from_world(),
                world_from_model: Mat4::IDENTITY,
                shadow_from_world: shadow_view.clip_from_world(),
                camera_position: view.eye(),
                sun_direction: sky.lighting.towards_light,
                sun_color: sky.lighting.light_color,
                orthographic: view.orthographic.into(),
                ambient_color: sky.lighting.ambient_color,
                fog_per_m,
                viewport_px: size.as_vec2(),
                near_m: view.near_m,
                far_m: view.far_m,
                ..Default::default()
            };
            host.set_time(frame.seconds);
            host
        };
        let record = |encoder: &mut wgpu::CommandEncoder| {
            let scene_passes = scene_passes.as_mut().map(|(opaque, map, targets, mirror)| {
                let shadows = opaque.draw_shadows(encoder, map);
                (&*opaque, shadows, *targets, *mirror)
            });
            for sample in 0..samples {
                let view = view.jittered(jitter_px(sample, samples), size);
                let mut attachments = (None, None);
                if let Some((opaque, shadows, targets, mirror)) = scene_passes {
                    mirror.inspect(|mirror| opaque.draw(encoder, &view, true, shadows, mirror));
                    opaque.draw(encoder, &view, false, shadows, targets);
                    opaque.mask_hulls(encoder, &view, &targets.depth);
                    attachments = (
                        Some(targets.lit.color_attachment(LoadOp::Load)),
                        Some(targets.depth.depth_attachment(LoadOp::Load)),
                    );
                }
                if let Some(flat) = flat {
                    attachments =
                        (Some(flat.color_attachment(LoadOp::Clear(wgpu::Color::TRANSPARENT))), None);
                }
                let mut pass = render_pass(encoder, attachments.0, attachments.1);
                if let Some((water, graph_group)) = &water {
                    let picture = |read| {
                        let (_, shadows, targets, mirror) = scene_passes?;
                        Some(match read {
                            SceneRead::Position => &targets.scene_depth,
                            SceneRead::Color => &targets.scene_color,
                            SceneRead::Normal => &targets.scene_normal,
                            SceneRead::Reflection => &mirror?.lit,
                            SceneRead::Sky => &sky.cube,
                            SceneRead::Shadow => shadows,
                        })
                    };
                    pass.set_bind_group(0, &water.bind_host(gpu, host(&view), picture), &[]);
                    pass.set_bind_group(1, graph_group, &[]);
                    pass.set_pipeline(water.filled());
                    triangles.draw(&mut pass, [(0..triangles.index_count, 0)]);
                    if let Some(edges) = edges {
                        // Lifted towards the eye, or the triangles would hide half of each line.
                        let mut host = host(&view);
                        host.clip_from_world =
                            Mat4::from_scale(Vec3::new(1.0, 1.0, 1.01)) * host.clip_from_world;
                        pass.set_bind_group(0, &water.bind_host(gpu, host, picture), &[]);
                        pass.set_pipeline(water.wireframe(gpu));
                        edges.draw(&mut pass, [(0..edges.index_count, 0)]);
                    }
                }
                drop(pass);
                if let (None, Some((_, _, targets, _))) = (flat, scene_passes) {
                    post.add_sample(gpu, encoder, &targets.lit, scene.sky.exposure_stops.exp2(), sample);
                }
            }
            match flat {
                Some(flat) => post.finish_flat(gpu, encoder, flat, frame.checkerboard),
                None => post.finish(gpu, encoder, samples),
            }
        };
        match timer {
            Some(timer) => timer.submit(gpu, record),
            None => gpu.submit(record),
        }
        Ok(())
    }
}

fn nothing_drawn() -> RenderError {
    RenderError::Scene("no such frame has been drawn".into())
}

/// Sample positions within a pixel: no two share a row or a column, and they centre on the pixel.
fn jitter_px(sample: u32, samples: u32) -> Vec2 {
    let rank = |of: u32| (0..samples).filter(|other| other.reverse_bits() < of.reverse_bits()).count() as u32;
    // For four, this is the rotated grid.
    let row = if samples == 4 { [1, 3, 0, 2][sample as usize] } else { rank(sample) };
    (UVec2::new(sample, row).as_vec2() + 0.5) / samples as f32 - 0.5
}
