//! The object that draws a graph's water in a scene, keeping between frames whatever has not changed.

use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};

use glam::{UVec2, Vec2, Vec3};

use super::device::{Gpu, Timer};
use super::error::RenderError;
use super::frame::Frame;
use super::post::Post;
use super::renderer::Renderer;
use super::snapshot::{Physics, Snapshot};
use super::water::{Builder, LoadedWater, Request};
use crate::compile::{Compiled, Parameters};
use crate::cpu::{Helm, Pose};
use crate::graph::Camera;
use crate::scene::files::SceneFiles;
use crate::scene::view::{Bounds, View};
use crate::support::timing::median;
use crate::texture::Image;

const WARM_UP_MS: f64 = 400.0;

pub struct Preview {
    gpu: Gpu,
    builder: Builder,
    shown: Option<LoadedWater>,
    building: Option<(mpsc::Receiver<Result<LoadedWater, RenderError>>, Parameters)>,
    /// Whether the newest graph failed to build, so that its parameters are not the shown one's.
    refused: bool,
    files: SceneFiles,
    physics: Physics,
    renderer: Renderer,
    timer: Timer,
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
            files: SceneFiles::default(),
            physics: None,
            renderer: Renderer::default(),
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
        let previous = self.shown.as_ref().map(|water| water.uploads.clone());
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

    fn accept(&mut self, answer: Option<Result<LoadedWater, RenderError>>) -> Result<(), RenderError> {
        let parameters = self.building.take().map(|(_, parameters)| parameters).unwrap_or_default();
        self.refused = true;
        let mut water =
            answer.ok_or_else(|| RenderError::Gpu("the thread that builds shaders has stopped".into()))??;
        water.parameters = parameters;
        (self.shown, self.refused) = (Some(water), false);
        Ok(())
    }

    pub fn is_building(&self) -> bool {
        self.building.is_some()
    }

    /// Changes the numbers of the graph most recently given. It builds nothing.
    pub fn set_parameters(&mut self, parameters: &Parameters) {
        match (&mut self.building, &mut self.shown) {
            (Some((_, newest)), _) => newest.clone_from(parameters),
            (None, Some(water)) if !self.refused => water.parameters.clone_from(parameters),
            _ => {}
        }
    }

    /// How many water pipelines this preview has built.
    pub fn pipelines_built(&self) -> usize {
        self.builder.pipelines_built.load(Ordering::Relaxed)
    }

    /// Takes the scene's files from a host that has read them on another thread. Otherwise drawing reads them.
    pub fn use_files(&mut self, files: SceneFiles) {
        self.files = files;
    }

    /// The camera that a frame is drawn with: the saved one, or else the scene's own.
    pub fn camera(&mut self, frame: &Frame) -> Result<Camera, RenderError> {
        frame.camera(&mut self.files)
    }

    /// The view of the last frame drawn, for picking.
    pub fn view(&self) -> Option<&View> {
        self.view.as_ref()
    }

    /// Draws a frame, and returns the picture: sRGB, and the same texture until the size changes.
    /// Water that was compiled for another scene's geometry is left out.
    pub fn draw(&mut self, frame: &Frame) -> Result<&wgpu::TextureView, RenderError> {
        let snapshot = self.advance(frame)?;
        self.render(frame, &snapshot)?;
        self.view = Some(snapshot.view.with_origin(Vec3::ZERO));
        Ok(&self.post()?.picture.view)
    }

    fn advance(&mut self, frame: &Frame) -> Result<Snapshot, RenderError> {
        frame.check(&self.gpu)?;
        let water = self.shown.as_ref().filter(|water| water.fits(frame.scene.name));
        Snapshot::take(frame, water, &mut self.files, &mut self.physics)
    }

    fn render(&mut self, frame: &Frame, snapshot: &Snapshot) -> Result<(), RenderError> {
        let Self { gpu, shown, files, renderer, timer, .. } = self;
        let drawn = gpu.checked(|| {
            let water = shown.as_mut().filter(|water| water.fits(frame.scene.name));
            let passes = renderer.prepare(gpu, frame, snapshot, files, water)?;
            timer.submit(gpu, |encoder| passes.record(encoder));
            Ok(())
        });
        drawn.inspect_err(|_| {
            // Some of what is on the GPU may be invalid.
            *renderer = Renderer::default();
            shown.iter_mut().for_each(LoadedWater::restart);
        })?
    }

    fn post(&self) -> Result<&Post, RenderError> {
        self.renderer.post.as_ref().map(|(_, post)| post).ok_or_else(nothing_drawn)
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
        let (size, texture) = self.renderer.flat.as_ref().ok_or_else(nothing_drawn)?;
        image::Rgba32FImage::from_raw(size.x, size.y, self.gpu.read_texture(&texture.raw)?)
            .ok_or_else(nothing_drawn)
    }

    /// The last 3D frame's last sample in linear light, before exposure, bloom and tone mapping.
    pub fn read_linear(&self) -> Result<image::Rgba32FImage, RenderError> {
        let lit = &self.renderer.scene.targets().ok_or_else(nothing_drawn)?.lit;
        let lit = self.renderer.spare.as_ref().map_or(lit, |(_, covered)| covered);
        let channels = self.gpu.read_texture::<half::f16>(&lit.raw)?.into_iter().map(f32::from).collect();
        image::Rgba32FImage::from_raw(lit.size().x, lit.size().y, channels).ok_or_else(nothing_drawn)
    }

    /// The last frame's raw depths, water included, row by row. [`View::unproject`] turns them into points.
    pub fn read_depth(&self) -> Result<Vec<f32>, RenderError> {
        self.gpu.read_texture(&self.renderer.scene.targets().ok_or_else(nothing_drawn)?.depth.raw)
    }

    /// The GPU's time for a recent frame. `None` until one is known.
    pub fn frame_ms(&self) -> Option<f64> {
        self.timer.last_ms
    }

    /// The median GPU time of a frame drawn `frames` times, every pass each time, once the sky is baked.
    /// A device without timestamp queries is timed by the clock instead.
    pub fn measure_ms(&mut self, frame: &Frame, frames: u32) -> Result<f64, RenderError> {
        self.draw(frame)?;
        let (snapshot, mut frame) = (self.advance(frame)?, *frame);
        let most_warm_ups = if self.gpu.is_software() { 1 } else { 200 };
        let mut time_one = || {
            // So that each frame steps the grids once, as it would in play.
            frame.seconds += self.shown.as_ref().map_or(0.0, |water| water.plan().step_s);
            self.render(&frame, &snapshot)?;
            self.gpu.checked(|| {
                self.gpu.device.poll(wgpu::Maintain::Wait);
                self.timer.collect(&self.gpu).unwrap_or_default()
            })
        };
        // An idle GPU lowers its clock several times over, and needs steady work to raise it again.
        let mut warmed_ms = 0.0;
        for _ in 0..most_warm_ups {
            warmed_ms += if warmed_ms < WARM_UP_MS { time_one()? } else { break };
        }
        Ok(median((0..frames.max(1)).map(|_| time_one()).collect::<Result<Vec<_>, _>>()?))
    }

    /// Where the last frame shows each floater.
    pub fn floater_poses(&self) -> Vec<Pose> {
        self.physics.iter().flat_map(|(_, floating)| floating.floaters.poses()).collect()
    }

    /// The box round each floater's hull, in its own space.
    pub fn floater_bounds(&self) -> Vec<Bounds> {
        self.physics
            .iter()
            .flat_map(|(_, floating)| floating.floaters.vessels())
            .map(|vessel| vessel.bounds)
            .collect()
    }

    /// See [`crate::cpu::Floaters::steer`].
    pub fn steer_floater(&mut self, index: usize, helm: Option<Helm>) {
        if let Some((_, floating)) = &mut self.physics {
            floating.floaters.steer(index, helm);
        }
    }

    /// Holds a floater at a point until it is released.
    pub fn hold_floater(&mut self, index: usize, position: Vec3) {
        if let Some((_, floating)) = &mut self.physics {
            floating.floaters.hold(index, position);
        }
    }

    /// Drops a held floater, and returns its new `at`, to be saved in the scene.
    pub fn release_floater(&mut self, index: usize) -> Option<Vec2> {
        Some(self.physics.as_mut()?.1.floaters.release(index))
    }
}

fn nothing_drawn() -> RenderError {
    RenderError::Scene("no such frame has been drawn".into())
}
