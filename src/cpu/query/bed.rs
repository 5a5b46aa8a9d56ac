//! The bed under a surface: the scene's, or a game's own.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};

use super::Surface;
use crate::compile::Compiled;
use crate::graph::{Document, FileError};
use crate::scene::bed::{Bed, HeightMap, StillWater};
use crate::texture::{Baked, Source};

/// The flow over a game's bed is solved again when the level has moved this far, and not for each step of a tide.
const SOLVED_WITHIN_M: f32 = 0.5;

#[derive(Clone, Debug)]
pub struct Underlay {
    scene: Arc<Document>,
    /// The scene's is baked when it is first asked for.
    bed: Arc<OnceLock<Result<Arc<Bed>, FileError>>>,
    /// Which map each of the graph's images is, if it is one.
    maps: Arc<[Option<Baked>]>,
    /// The level at which a game's own bed was given.
    given_at_m: Option<f32>,
}

impl Underlay {
    pub fn new(compiled: &Compiled) -> Self {
        let map = |source: &Source| if let Source::Baked(map) = *source { Some(map) } else { None };
        let maps = compiled.textures.iter().map(|(texture, _)| map(&texture.source)).collect();
        Self { scene: Arc::clone(&compiled.scene), bed: Arc::default(), maps, given_at_m: None }
    }
}

impl Surface {
    /// What [`Self::set_bed`] gave, or else the scene's, which is baked on the first call.
    pub fn bed(&self) -> Result<&Bed, FileError> {
        self.underlay.bed.get_or_init(|| Bed::of(&self.underlay.scene)).as_deref().map_err(FileError::clone)
    }

    /// From the surface down to the bed, waves included. It is negative on land. `None` where a mesh has no water,
    /// or if [`Self::bed`] fails.
    pub fn bed_depth(&self, xz: Vec2, seconds: f64) -> Option<f32> {
        let surface_m = Some(self.height(xz, seconds)).filter(|height_m| height_m.is_finite())?;
        Some(surface_m - self.bed().ok()?.heights().height_from(self.origin().into(), xz))
    }

    /// Puts a game's own ground under the water, and solves the flow over it again, which may take a second. To draw
    /// the same water, give [`Self::bed`] to [`Compiled::load_textures_over`].
    pub fn set_bed(&mut self, heights: HeightMap) {
        let lift = Vec3::Y * self.level();
        let water = self.mesh().map_or(StillWater::Level(self.level()), |mesh| {
            StillWater::Mesh(mesh.triangles().map(|corners| corners.map(|corner| corner + lift)).collect())
        });
        let bed = Arc::new(Bed::new(heights, water));
        self.images.replace(|index| Some(bed.image(self.underlay.maps[index]?)));
        (self.underlay.bed, self.underlay.given_at_m) = (Arc::new(Ok(bed).into()), Some(self.level()));
        self.refresh();
    }

    /// Keeps the flow over a game's bed right for a new level.
    pub(super) fn follow_level(&mut self) {
        let has_moved = |given_at_m: f32| (given_at_m - self.level()).abs() > SOLVED_WITHIN_M;
        if self.underlay.given_at_m.is_some_and(has_moved)
            && let Ok(heights) = self.bed().map(|bed| bed.heights().clone())
        {
            self.set_bed(heights);
        }
    }
}
