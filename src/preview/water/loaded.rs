//! The water on show: a compiled graph, its numbers, and the runtime that draws it.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec2, Mat4, Vec3};
use wgpu::{CommandEncoder, LoadOp, TextureView};

use super::mesh::Meshes;
use super::shader::WaterShader;
use crate::codegen::{FrameProgram, FrameWork};
use crate::compile::{Compiled, Geometry, Parameters};
use crate::cpu::Surface;
use crate::gpu::{self, Host, Picture, Pictures, Water};
use crate::graph::SceneName;
use crate::plan::Plan;
use crate::preview::device::Gpu;
use crate::preview::device::resources::{Texture, render_pass};
use crate::preview::error::RenderError;
use crate::scene::files::UserMesh;
use crate::support::cache::{Same, Slot, cached, try_cached};
use crate::texture::Image;

/// What is slow to put on the GPU, and may serve the next graph too.
#[derive(Clone)]
pub struct Uploads {
    shader: Arc<WaterShader>,
    images: Vec<(Arc<Image>, Arc<TextureView>)>,
}

pub struct LoadedWater {
    pub compiled: Arc<Compiled>,
    pub parameters: Parameters,
    pub uploads: Uploads,
    /// For level water.
    surface: Option<Surface>,
    /// For water on a mesh, which is not known until it is drawn.
    on_mesh: RefCell<Slot<Same<UserMesh>, Surface>>,
    images: Vec<Arc<Image>>,
    frame_program: FrameProgram,
    runtime: Water,
    pictures: Slot<Vec<Option<wgpu::Id<TextureView>>>, Pictures>,
    /// The time and the numbers of the last update.
    updated_for: Option<(f64, Parameters)>,
}

/// With every level, since the next graph may read them.
pub fn upload(gpu: &Gpu, image: &Image) -> Result<TextureView, gpu::Error> {
    gpu::upload(&gpu.device, &gpu.queue, image.format(), image.size(), &image.texture_data(true))
}

impl LoadedWater {
    pub fn new(
        gpu: &Gpu,
        compiled: Arc<Compiled>,
        images: &[Arc<Image>],
        previous: Option<&Uploads>,
        pipelines_built: &AtomicUsize,
    ) -> Result<Self, RenderError> {
        let refused = |cause: String| RenderError::Shader { graph: compiled.name.clone(), cause };
        let (wanted, given) = (compiled.textures.len(), images.len());
        if wanted != given {
            return Err(refused(format!("it has {wanted} images, but {given} were given")));
        }
        // Level water is made afresh round each origin, and a mesh is moved.
        let movable = if compiled.geometry == Geometry::Mesh {
            compiled.movable()
        } else {
            compiled.movable_in_place()
        };
        let shader = movable.shader(FrameWork::Host);
        let frame_program = FrameProgram::new(&compiled, &shader.layout);
        let read: Vec<_> = shader.plan.textures().map(|(_, texture)| &images[texture.image]).collect();
        let built = gpu.checked(|| {
            let shader = match previous.filter(|old| old.shader.serves(&shader.wgsl, &shader.plan)) {
                Some(old) => Arc::clone(&old.shader),
                None => {
                    let shader = WaterShader::new(gpu, shader.wgsl, shader.plan)?;
                    pipelines_built.fetch_add(1, Ordering::Relaxed);
                    Arc::new(shader)
                }
            };
            let uploaded = |image: &Arc<Image>| {
                let known =
                    previous.iter().flat_map(|old| &old.images).find(|old| Arc::ptr_eq(&old.0, image));
                known.cloned().map_or_else(|| Ok((Arc::clone(image), Arc::new(upload(gpu, image)?))), Ok)
            };
            let images = read.into_iter().map(uploaded).collect::<Result<Vec<_>, gpu::Error>>()?;
            let views = images.iter().map(|(_, view)| Arc::clone(view));
            Ok((Water::new(&gpu.device, Arc::clone(&shader.pipelines), views)?, Uploads { shader, images }))
        });
        let (runtime, uploads) = match built {
            Ok(Ok(built)) => built,
            Ok(Err(gpu::Error(cause))) | Err(RenderError::Gpu(cause)) => return Err(refused(cause)),
            Err(error) => return Err(error),
        };
        Ok(Self {
            parameters: compiled.parameters.clone(),
            surface: (compiled.geometry == Geometry::Plane)
                .then(|| Surface::with_images(&compiled, images, None)),
            on_mesh: RefCell::default(),
            images: images.to_vec(),
            compiled,
            uploads,
            frame_program,
            runtime,
            pictures: None,
            updated_for: None,
        })
    }

    pub fn plan(&self) -> &Plan {
        self.runtime.plan()
    }

    /// Whether it was compiled for this scene's geometry.
    pub fn fits(&self, scene: SceneName) -> bool {
        self.compiled.geometry == scene.geometry()
    }

    /// `None` unless the water is level, or its mesh is given.
    pub fn surface(&self, mesh: Option<&Arc<UserMesh>>) -> Option<Surface> {
        let on = |mesh: &Same<UserMesh>| {
            Surface::with_images(&self.compiled, &self.images, Some(mesh.0.queried()))
        };
        let mut surface = match mesh {
            Some(mesh) => cached(&mut self.on_mesh.borrow_mut(), Same(mesh.clone()), on).clone(),
            None => self.surface.clone()?,
        };
        surface.set_parameters(&self.parameters);
        Some(surface)
    }

    /// The contents of the graph's uniform.
    pub fn uniform_bytes(&self, seconds: f64) -> Vec<u8> {
        self.frame_program.bytes(&self.parameters, seconds)
    }

    pub fn has_screen_pass(&self) -> bool {
        self.runtime.has_screen_pass()
    }

    /// For when what was recorded may never have run.
    pub fn restart(&mut self) {
        self.runtime.restart();
        self.pictures = None;
    }

    /// Makes bind groups only if a texture has been replaced.
    pub fn bind_pictures<'a>(
        &mut self,
        gpu: &Gpu,
        picture: impl Fn(Picture) -> Option<&'a Texture>,
    ) -> Result<(), RenderError> {
        let view = |wanted| picture(wanted).map(|texture| &texture.view);
        let ids =
            self.plan().scene_inputs.iter().map(|&input| view(input).map(TextureView::global_id)).collect();
        let bound = try_cached(&mut self.pictures, ids, |_| self.runtime.bind_pictures(&gpu.device, view));
        bound
            .map(drop)
            .map_err(|error| RenderError::Shader { graph: self.compiled.name.clone(), cause: error.0 })
    }

    /// Steps the grids. Like the floaters, they start again if a number changes while time stands still.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        host: &Host,
        origin: DVec2,
        seconds: f64,
    ) {
        let last = self.updated_for.replace((seconds, self.parameters.clone()));
        let last_step = |parameters| self.frame_program.bytes(parameters, seconds - self.plan().step_s);
        if last
            .as_ref()
            .is_some_and(|(last_s, old)| *last_s == seconds && last_step(old) != last_step(&self.parameters))
        {
            self.runtime.restart();
        }
        let mut parameters = self.parameters.clone();
        parameters.set_origin(origin);
        let uniform = |seconds| self.frame_program.bytes(&parameters, seconds);
        self.runtime.update(&gpu.device, &gpu.queue, encoder, host, seconds, uniform);
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        host: &Host,
        meshes: &Meshes,
        color: &Texture,
        depth: Option<&Texture>,
    ) {
        let Some((_, pictures)) = &self.pictures else { return };
        let attachments = || {
            (color.color_attachment(LoadOp::Load), depth.map(|depth| depth.depth_attachment(LoadOp::Load)))
        };
        self.runtime.set_host(&gpu.device, &gpu.queue, encoder, host);
        let (color, depth) = attachments();
        self.runtime.draw(&mut render_pass(encoder, Some(color), depth), pictures, |pass| {
            meshes.triangles.draw_all(pass)
        });

        let Some(edges) = meshes.edges else { return };
        let Some((pipeline, groups)) = self.uploads.shader.wireframe(gpu).zip(pictures.surface()) else {
            return;
        };
        // Lifted towards the eye, or the triangles would hide half of each line.
        let lift = if host.orthographic == 0.0 { 1.01 } else { 1.0002 };
        let clip_from_world = Mat4::from_scale(Vec3::new(1.0, 1.0, lift)) * host.clip_from_world;
        self.runtime.set_host(&gpu.device, &gpu.queue, encoder, &Host { clip_from_world, ..*host });
        let (color, depth) = attachments();
        let mut pass = render_pass(encoder, Some(color), depth);
        pass.set_pipeline(pipeline);
        groups.set(&mut pass);
        edges.draw_all(&mut pass);
        drop(pass);
        self.runtime.set_host(&gpu.device, &gpu.queue, encoder, host);
    }

    pub fn cover_screen(&self, encoder: &mut CommandEncoder, target: &Texture) {
        if let Some((_, pictures)) = &self.pictures {
            let color = target.color_attachment(LoadOp::Clear(wgpu::Color::TRANSPARENT));
            self.runtime.cover_screen(&mut render_pass(encoder, Some(color), None), pictures);
        }
    }
}
