//! Drawing the preview's picture, and getting it to egui.
//!
//! A GPU draws it in the window's own frame, on the window's device. A software adapter would then hold up
//! every frame for as long as the water takes, so it gets a device and a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use eframe::egui::mutex::RwLock;
use eframe::egui::{Color32, ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use eframe::egui_wgpu::Renderer;
use glam::Vec3;

use crate::compile::Parameters;
use crate::cpu::{Helm, Pose};
use crate::editor::background::analysis::Loaded;
use crate::editor::background::scene_files::LoadedScene;
use crate::editor::worker::Worker;
use crate::graph::{Camera, Document, Scene, SceneName};
use crate::preview::{AutoScale, Frame, Gpu, Preview, RenderError, View};
use crate::scene::scenery::Scenery;
use crate::scene::view::Bounds;
use crate::support::cache::Same;

/// What the preview draws with.
pub enum Graphics {
    /// The window's device, and the renderer that shows its textures.
    Shared(Gpu, Arc<RwLock<Renderer>>),
    /// Another device, whose pictures are read back.
    Apart(Gpu),
}

impl Graphics {
    pub fn gpu(&self) -> &Gpu {
        let (Self::Shared(gpu, _) | Self::Apart(gpu)) = self;
        gpu
    }
}

/// Everything but the water and the time that a picture depends on.
#[derive(Clone, PartialEq)]
pub struct FrameSettings {
    pub scene: Scene,
    pub files: Same<LoadedScene>,
    pub size_px: [u32; 2],
    pub wireframe: bool,
    /// A floater that is being dragged, and where it is.
    pub held: Option<(usize, Vec3)>,
    pub helm: Option<(usize, Helm)>,
    pub follows: Option<usize>,
}

pub struct FrameRequest {
    pub settings: FrameSettings,
    /// Only its header is read.
    pub document: Document,
    pub seconds: f64,
    /// Whether to draw at full quality, however long that takes.
    pub is_best: bool,
}

/// The whole of what is wanted, so that a request can take the place of an earlier one.
pub struct RenderRequest {
    pub water: Option<(Arc<Loaded>, Arc<Parameters>)>,
    pub frame: Option<FrameRequest>,
}

/// The state of the preview after a request.
#[derive(Clone, Default)]
pub struct Picture {
    pub texture: Option<TextureId>,
    /// Only if they were read back.
    pub pixels: Option<Arc<ColorImage>>,
    pub camera: Option<Camera>,
    pub view: Option<View>,
    /// The box round each hull, and where it is.
    pub floaters: Vec<(Bounds, Pose)>,
    pub frame_ms: f64,
    /// The share of the pane's width and height that was drawn.
    pub scale: f32,
    pub is_building: bool,
    pub pipelines_built: usize,
    pub shader_failure: Option<String>,
    pub draw_failure: Option<String>,
}

struct RenderContext {
    ctx: Context,
    graphics: Graphics,
    preview: Preview,
    auto_scale: AutoScale,
    water: Option<Arc<Loaded>>,
    /// Whether a lost device has been replaced for this water, which may be what loses it.
    has_reopened: bool,
    held: Option<usize>,
    /// The time of the last picture that was not at full quality.
    live_ms: Option<f64>,
    has_news: Arc<AtomicBool>,
    picture: Picture,
}

impl RenderContext {
    fn render(&mut self, request: RenderRequest) -> Picture {
        if let Some((water, parameters)) = request.water {
            if self.water.as_ref().is_none_or(|old| !Arc::ptr_eq(old, &water)) {
                (self.water, self.has_reopened) = (Some(water), false);
                self.request_water();
            }
            self.preview.set_parameters(&parameters);
        }
        if let Some(outcome) = self.preview.poll_water() {
            self.picture.shader_failure = outcome.err().map(|error| error.to_string());
        }
        if let Some(wanted) = request.frame {
            self.picture.draw_failure = self.draw(&wanted).err().map(|error| error.to_string());
        }
        if self.graphics.gpu().checked(|| ()).is_err() {
            self.reopen();
        }
        (self.picture.is_building, self.picture.pipelines_built) =
            (self.preview.is_building(), self.preview.pipelines_built());
        self.picture.clone()
    }

    fn request_water(&mut self) {
        let (Some(water), ctx, has_news) = (&self.water, self.ctx.clone(), self.has_news.clone()) else {
            return;
        };
        self.preview.request_water(water.images.clone(), water.compiled.clone(), move || {
            has_news.store(true, Ordering::Relaxed);
            ctx.request_repaint();
        });
    }

    /// Replaces a lost device, unless it is the window's, which takes the window with it.
    fn reopen(&mut self) {
        if matches!(self.graphics, Graphics::Apart(_))
            && !std::mem::replace(&mut self.has_reopened, true)
            && let Ok(gpu) = Gpu::new()
        {
            (self.preview, self.graphics) = (Preview::new(&gpu), Graphics::Apart(gpu));
            self.request_water();
        }
    }

    fn draw(&mut self, wanted: &FrameRequest) -> Result<(), RenderError> {
        let Self { preview, picture, .. } = self;
        let (settings, started) = (&wanted.settings, Instant::now());
        if let Some(index) = std::mem::replace(&mut self.held, settings.held.map(|(index, _)| index))
            .filter(|_| settings.held.is_none())
        {
            preview.release_floater(index);
        }
        settings.held.into_iter().for_each(|(index, position)| preview.hold_floater(index, position));
        for index in 0..picture.floaters.len() {
            preview.steer_floater(index, settings.helm.filter(|helm| helm.0 == index).map(|helm| helm.1));
        }
        picture.scale = if wanted.is_best { 1.0 } else { self.auto_scale.update(self.live_ms.take()) };
        let Same(loaded) = &settings.files;
        preview.use_files(loaded.files.clone());
        let lacks_level = settings.scene.level().is_some() && loaded.level.is_none();
        let frame = Frame {
            // The water goes on without a level that cannot be read.
            scenery: lacks_level.then(|| Scenery::of(SceneName::Sea)),
            scene: &settings.scene,
            seconds: wanted.seconds,
            scale: picture.scale,
            samples: if wanted.is_best && !self.graphics.gpu().is_software() { 4 } else { 1 },
            follows: settings.follows,
            wireframe: settings.wireframe,
            checkerboard: true,
            ..Frame::new(&wanted.document, settings.size_px)
        };
        picture.camera = Some(preview.camera(&frame)?);
        let drawn = preview.draw(&frame)?;
        match (&self.graphics, picture.texture) {
            (Graphics::Shared(gpu, renderer), Some(id)) => {
                renderer.write().update_egui_texture_from_wgpu_texture(
                    &gpu.device,
                    drawn,
                    wgpu::FilterMode::Linear,
                    id,
                );
            }
            (Graphics::Shared(gpu, renderer), None) => {
                picture.texture = Some(renderer.write().register_native_texture(
                    &gpu.device,
                    drawn,
                    wgpu::FilterMode::Linear,
                ));
            }
            (Graphics::Apart(_), _) => {
                let image = preview.read_image()?;
                let size = [image.width(), image.height()].map(|side| side as usize);
                picture.pixels = Some(Arc::new(ColorImage::from_rgba_premultiplied(size, &image)));
            }
        }
        picture.view = preview.view().copied();
        picture.floaters = preview.floater_bounds().into_iter().zip(preview.floater_poses()).collect();
        if !wanted.is_best {
            let is_timed = matches!(self.graphics, Graphics::Shared(..));
            picture.frame_ms =
                preview.frame_ms().filter(|_| is_timed).unwrap_or(started.elapsed().as_secs_f64() * 1e3);
            self.live_ms = Some(picture.frame_ms);
        }
        Ok(())
    }
}

enum Location {
    Here(Box<RenderContext>),
    Thread(Box<Worker<RenderRequest, Picture>>, TextureHandle),
}

pub struct PreviewRenderer {
    location: Location,
    has_news: Arc<AtomicBool>,
    pub picture: Picture,
}

impl PreviewRenderer {
    pub fn new(ctx: &Context, graphics: Graphics) -> Self {
        let has_news = Arc::new(AtomicBool::new(false));
        let mut state = RenderContext {
            ctx: ctx.clone(),
            preview: Preview::new(graphics.gpu()),
            auto_scale: AutoScale::new(graphics.gpu()),
            graphics,
            water: None,
            has_reopened: false,
            held: None,
            live_ms: None,
            has_news: has_news.clone(),
            picture: Picture::default(),
        };
        let location = match state.graphics {
            Graphics::Shared(..) => Location::Here(Box::new(state)),
            Graphics::Apart(_) => Location::Thread(
                Box::new(Worker::new(ctx, move |request| state.render(request))),
                ctx.load_texture(
                    "preview",
                    ColorImage::new([1, 1], Color32::TRANSPARENT),
                    TextureOptions::LINEAR,
                ),
            ),
        };
        Self { location, has_news, picture: Picture::default() }
    }

    pub fn submit(&mut self, request: RenderRequest) {
        match &mut self.location {
            Location::Here(state) => self.picture = state.render(request),
            Location::Thread(worker, _) => worker.submit(request),
        }
    }

    /// Takes in a finished picture. True if a pipeline has been built since, so that another is due.
    pub fn poll(&mut self) -> bool {
        if let Location::Thread(worker, texture) = &mut self.location {
            match worker.poll() {
                Some(Ok(picture)) => {
                    let is_new = |new: &&Arc<ColorImage>| {
                        self.picture.pixels.as_ref().is_none_or(|old| !Arc::ptr_eq(old, new))
                    };
                    picture
                        .pixels
                        .iter()
                        .filter(is_new)
                        .for_each(|pixels| texture.set(pixels.clone(), TextureOptions::LINEAR));
                    self.picture = Picture { texture: Some(texture.id()), ..picture };
                }
                Some(Err(cause)) => self.picture.draw_failure = Some(cause),
                None => {}
            }
        }
        self.has_news.swap(false, Ordering::Relaxed)
    }

    /// Whether a request is being rendered on the other thread, which wakes the window when it is done.
    pub fn is_drawing(&self) -> bool {
        matches!(&self.location, Location::Thread(worker, _) if worker.is_busy())
    }
}
