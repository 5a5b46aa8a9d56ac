//! The object that draws a graph's water in a scene, keeping between frames whatever has not changed.

use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};

use glam::{UVec2, Vec2, Vec3};

use super::builder::{Builder, Request};
use super::kept::Kept;
use super::post::Post;
use super::timing::Timer;
use super::water::Water;
use super::{Frame, Gpu, RenderError, View};
use crate::compile::{Compiled, Parameters};
use crate::cpu::Pose;
use crate::graph::Camera;
use crate::support::timing::median;
use crate::texture::Image;

const WARM_UP_MS: f64 = 400.0;

pub struct Preview {
    gpu: Gpu,
    builder: Builder,
    shown: Option<(Arc<Water>, Parameters)>,
    building: Option<(mpsc::Receiver<Result<Water, RenderError>>, Parameters)>,
    /// Whether the newest graph failed to build, so that its parameters are not the shown one's.
    refused: bool,
    kept: Kept,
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

    /// How many water pipelines this preview has built.
    pub fn pipelines_built(&self) -> usize {
        self.builder.pipelines_built.load(Ordering::Relaxed)
    }

    /// The camera that a frame is drawn with: the saved one, or else the scene's own.
    pub fn camera(&mut self, frame: &Frame) -> Result<Camera, RenderError> {
        frame.camera(&mut self.kept.files)
    }

    /// The view of the last frame drawn, for picking.
    pub fn view(&self) -> Option<&View> {
        self.view.as_ref()
    }

    /// Draws a frame, and returns the picture: sRGB, and the same texture until the size changes.
    /// Water that was compiled for another scene's geometry is left out.
    pub fn draw(&mut self, frame: &Frame) -> Result<&wgpu::TextureView, RenderError> {
        let Self { gpu, kept, shown, timer, .. } = self;
        let drawn = gpu.checked(|| {
            let passes = kept.prepare(gpu, frame, shown.as_ref())?;
            timer.submit(gpu, |encoder| passes.record(encoder));
            Ok::<_, RenderError>(passes.view)
        });
        match drawn {
            Ok(view) => self.view = Some(view?),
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

    /// The last 3D frame's last sample in linear light, before exposure, bloom and tone mapping.
    pub fn read_linear(&self) -> Result<image::Rgba32FImage, RenderError> {
        let lit = &self.kept.scene.targets.as_ref().ok_or_else(nothing_drawn)?.1.lit;
        let channels = self.gpu.read_texture::<half::f16>(&lit.raw)?.into_iter().map(f32::from).collect();
        image::Rgba32FImage::from_raw(lit.size().x, lit.size().y, channels).ok_or_else(nothing_drawn)
    }

    /// The last frame's raw depths, water included, row by row. [`View::unproject`] turns them into points.
    pub fn read_depth(&self) -> Result<Vec<f32>, RenderError> {
        self.gpu.read_texture(&self.kept.scene.targets.as_ref().ok_or_else(nothing_drawn)?.1.depth.raw)
    }

    /// The GPU's time for a recent frame. `None` until one is known.
    pub fn frame_ms(&self) -> Option<f64> {
        self.timer.last_ms
    }

    /// The median GPU time of a frame drawn `frames` times, every pass each time, once the sky is baked.
    /// A device without timestamp queries is timed by the clock instead.
    pub fn measure_ms(&mut self, frame: &Frame, frames: u32) -> Result<f64, RenderError> {
        self.draw(frame)?;
        let Self { gpu, kept, shown, timer, .. } = self;
        gpu.checked(|| {
            let passes = kept.prepare(gpu, frame, shown.as_ref())?;
            let mut time_one = || {
                timer.submit(gpu, |encoder| passes.record(encoder));
                gpu.device.poll(wgpu::Maintain::Wait);
                timer.collect(gpu).unwrap_or_default()
            };
            // An idle GPU lowers its clock several times over, and needs steady work to raise it again.
            let mut warmed_ms = 0.0;
            for _ in 0..if gpu.is_software() { 1 } else { 200 } {
                warmed_ms += if warmed_ms < WARM_UP_MS { time_one() } else { break };
            }
            Ok(median((0..frames.max(1)).map(|_| time_one())))
        })?
    }

    /// Where the last frame shows each floater.
    pub fn floater_poses(&self) -> Vec<Pose> {
        self.kept.floating.iter().flat_map(|(_, floating)| floating.floaters.poses()).collect()
    }

    /// Holds a floater at a point until it is released.
    pub fn hold_floater(&mut self, index: usize, position: Vec3) {
        if let Some((_, floating)) = &mut self.kept.floating {
            floating.floaters.hold(index, position);
        }
    }

    /// Drops a held floater, and returns its new `at`, to be saved in the scene.
    pub fn release_floater(&mut self, index: usize) -> Option<Vec2> {
        Some(self.kept.floating.as_mut()?.1.floaters.release(index))
    }
}

fn nothing_drawn() -> RenderError {
    RenderError::Scene("no such frame has been drawn".into())
}
