use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::formula::{self, FORMULA, Givens};
use super::rays::{self, ATTRIBUTES, DVec2, DVec3, Limits, OffsetBounds, Ray, RayHit, Source, Water};
use super::{Parameters, Surface, Vec2, Vec3, particles};

/// What bounds and rays need besides the frame.
#[derive(Clone, Debug)]
pub struct Casting {
    givens: Givens,
    origin: DVec2,
    level_m: f64,
    seconds: f64,
    pub limits: OnceLock<Arc<Limits>>,
}

impl Casting {
    pub fn new(parameters: &Parameters, level_m: f64, seconds: f64) -> Self {
        let (givens, origin) = (formula::givens(parameters, level_m), formula::origin(parameters).into());
        Self { givens, origin, level_m, seconds, limits: OnceLock::new() }
    }
}

impl Surface {
    /// A box that `offset` never leaves, at any place or time, with these parameters.
    pub fn offset_bounds(&self) -> OffsetBounds {
        self.limits().offset
    }

    /// The least and the greatest world y that the water can ever have, with these parameters.
    pub fn height_bounds(&self) -> [f32; 2] {
        self.offset_bounds().heights(self.1.heights_m(), self.2.level_m as f32)
    }

    /// Where a ray first crosses the surface, from above or from below, within a distance that may be infinite.
    /// Its direction may have any length. With none, or with numbers that are not finite, it hits nothing.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, max_distance_m: f32) -> Option<RayHit> {
        rays::cast(&FORMULA, self.limits(), &AtOneTime(self), Ray::new(origin, direction, max_distance_m)?)
    }

    /// A surface lasts a frame, and most have the limits of the one before.
    fn limits(&self) -> &Limits {
        static LATEST: Mutex<Option<(Surface, Arc<Limits>)>> = Mutex::new(None);
        self.2.limits.get_or_init(|| {
            let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some((_, limits)) = latest.as_ref().filter(|(known, _)| known.identity() == self.identity()) {
                return Arc::clone(limits);
            }
            let water = AtOneTime(self);
            let attributes = rays::attribute_ranges(water.vertices());
            let limits = Arc::new(Limits::new(&FORMULA, &water, attributes, self.world_shift()));
            *latest = Some((self.clone(), Arc::clone(&limits)));
            limits
        })
    }

    /// Of a mesh.
    fn world_shift(&self) -> DVec3 {
        AtOneTime(self).shift() + DVec3::new(self.2.origin.x, 0.0, self.2.origin.y)
    }

    /// All that the limits depend on.
    fn identity(&self) -> impl PartialEq {
        let bed = self.0.own_bed.as_ref().map(|bed| (bed.heights_m().as_ptr(), bed.placement().texels()));
        (self.2.givens, self.world_shift(), self.1.vertices().map(|vertices| vertices.as_ptr()), bed)
    }
}

struct AtOneTime<'a>(&'a Surface);

impl Source for AtOneTime<'_> {
    fn given(&self, index: u32) -> f64 {
        self.0.2.givens.as_slice()[index as usize]
    }

    fn texel(&self, channel: u32, x: f32, y: f32) -> f32 {
        formula::texel(&self.0.0, channel, x, y)
    }

    fn extremes(&self, channel: u32) -> [f32; 2] {
        formula::extremes(&self.0.0, channel)
    }
}

impl Water for AtOneTime<'_> {
    fn seconds(&self) -> f64 {
        self.0.2.seconds
    }

    fn origin(&self) -> DVec2 {
        self.0.2.origin
    }

    fn shift(&self) -> DVec3 {
        self.0.1.mesh_shift().with_y(self.0.2.level_m)
    }

    fn vertices(&self) -> Option<&[[f32; ATTRIBUTES]]> {
        self.0.1.vertices()
    }

    fn triangles(&self, is_wanted: &dyn Fn([Vec3; 2]) -> bool, list: &mut dyn FnMut([u32; 3])) {
        self.0.1.triangles(is_wanted, list);
    }

    fn offsets(&self, rests: &[Vec2], offsets: &mut [Vec3]) {
        for (&rest, offset) in rests.iter().zip(offsets) {
            *offset = self.0.1.resting(rest).map_or(Vec3::ZERO, |particle| particle.offset(&self.0.0));
        }
    }

    fn particle(&self, triangle: Option<[u32; 3]>, place: DVec2) -> [Vec3; 3] {
        let point = self.0.point(&self.0.1.placed(triangle.unwrap_or_default(), place));
        [point.position, point.normal, point.velocity]
    }
}
