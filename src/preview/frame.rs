//! The description of one picture.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::device::Gpu;
use super::error::{MAX_PIXELS, RenderError};
use crate::graph::{Camera, Document, FileError, Scene};
use crate::scene::files::SceneFiles;
use crate::scene::scenery::Scenery;
use crate::scene::view::{Ray, View};

pub const MAX_SAMPLES: u32 = 64;
/// The eye keeps this far above the ground and the water's level.
const EYE_CLEARANCE_M: f32 = 0.25;
const WAVE_ROOM_M: f32 = 4.0;

/// What to draw.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// Gives the folder that the scene's files are relative to.
    pub document: &'a Document,
    pub scene: &'a Scene,
    /// In place of the scene's own land and bed.
    pub scenery: Option<&'a Arc<Scenery>>,
    pub seconds: f64,
    /// Width and height in pixels, before `scale`.
    pub size: [u32; 2],
    /// Below 1, the picture has fewer pixels and is quicker to draw.
    pub scale: f32,
    /// How many slightly shifted pictures are averaged. Below 4, an edge filter makes up for them.
    pub samples: u32,
    /// The floater that the camera's target keeps over.
    pub follows: Option<usize>,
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
            scenery: None,
            seconds: 0.0,
            size,
            scale: 1.0,
            samples: 1,
            follows: None,
            wireframe: false,
            checkerboard: false,
        }
    }

    pub(super) fn shown_scenery(&self, files: &mut SceneFiles) -> Result<Arc<Scenery>, FileError> {
        self.scenery.map_or_else(|| files.scenery(self.document, self.scene), |given| Ok(Arc::clone(given)))
    }

    /// Refuses a size, a time or a scene that cannot be drawn. Drawing does so too, but after the water is built.
    pub fn check(&self, gpu: &Gpu) -> Result<(), RenderError> {
        let ([width, height], max_side) = (self.size, gpu.device.limits().max_texture_dimension_2d);
        if width.min(height) == 0
            || width.max(height) > max_side
            || u64::from(width) * u64::from(height) > MAX_PIXELS
        {
            return Err(RenderError::Size { width, height, max_side });
        }
        if !(-1e9..=f64::from(u32::MAX)).contains(&self.seconds) {
            return Err(RenderError::Scene(format!(
                "the time must be from -1000000000 to {} seconds",
                u32::MAX
            )));
        }
        self.scene.check().map_err(|cause| RenderError::Scene(format!("{}: {cause}", self.document.name)))
    }

    pub(super) fn scaled_size(&self) -> UVec2 {
        (UVec2::from(self.size).as_vec2() * self.scale.min(1.0)).round().as_uvec2().max(UVec2::ONE)
    }

    /// The saved camera or else the scene's own, raised out of the ground and the water.
    pub(super) fn camera(&self, files: &mut SceneFiles) -> Result<Camera, RenderError> {
        self.camera_over(None, files)
    }

    /// [`Self::camera`], with its target moved to a world x and z.
    pub(super) fn camera_over(
        &self,
        xz: Option<Vec2>,
        files: &mut SceneFiles,
    ) -> Result<Camera, RenderError> {
        let (name, scenery) = (self.scene.name, self.shown_scenery(files)?);
        let framing = files.water_mesh(self.document, self.scene)?.map(|mesh| mesh.camera).or(scenery.camera);
        let mut camera = self.scene.camera.or(framing).unwrap_or(name.default_camera());
        camera.target = xz.map_or(camera.target, |xz| Vec3::new(xz.x, camera.target.y, xz.y));
        let has_floor = name.has_sea_level() || scenery.level.is_some();
        while has_floor && camera.pitch_deg < 90.0 && !self.is_in_the_open(&camera, &scenery) {
            camera.pitch_deg = (camera.pitch_deg + 0.1).min(90.0);
        }
        Ok(camera)
    }

    fn is_in_the_open(&self, camera: &Camera, scenery: &Scenery) -> bool {
        let ground_m = |point: Vec3| scenery.floor_m(point.xz());
        let sea_m = if self.scene.name.has_sea_level() { 0.0 } else { f32::MIN };
        let eye = camera.target + camera.backward() * camera.distance_m;
        // Parallel rays start far behind that, clear of the waves, and must not start inside a hill.
        let starts_above_ground = |step: u8| {
            let Ray { origin, direction } =
                View::new(camera, self.aspect()).ray(Vec2::new(f32::from(step) / 8.0, 1.0));
            let start = origin - direction * (WAVE_ROOM_M - origin.y).max(0.0) / (-direction.y).max(1e-4);
            start.y >= ground_m(start) || ground_m(start) < sea_m
        };
        eye.y >= ground_m(eye).max(sea_m) + EYE_CLEARANCE_M
            && (!camera.orthographic || sea_m < 0.0 || (0..=8).all(starts_above_ground))
    }

    pub(super) fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}
