//! What a surface says of its bounds and of rays.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::answers::{Answers, Particles, Query};
use super::{SCRATCH, Surface, SurfacePoint};
use crate::compile::Compiled;
use crate::cpu::grids::Grids;
use crate::cpu::rays::{
    self, ATTRIBUTES, Channel, Given, Limits, Lowered, OffsetBounds, Ray, RayHit, Source, Water,
};
use crate::ir::Value;
use crate::texture::Image;

/// Worked out when it is first asked for, and shared by a surface's clones.
#[derive(Clone, Debug)]
pub struct Bounding {
    /// Of world positions, so that the origin changes nothing. The motion's program still holds it.
    offset: Value,
    /// With the ranges of the mesh's numbers.
    lowered: Arc<OnceLock<(Lowered, [[f64; 2]; ATTRIBUTES])>>,
    /// For the present parameters.
    pub limits: Arc<OnceLock<Limits>>,
}

impl Bounding {
    pub fn new(compiled: &Compiled) -> Self {
        Self { offset: compiled.offset, lowered: Arc::default(), limits: Arc::default() }
    }
}

/// [`Surface::offset_bounds`] at level 0, and for any mesh if the graph is compiled for one.
pub fn offset_bounds(compiled: &Compiled, images: &[Arc<Image>]) -> OffsetBounds {
    Surface::with_images(compiled, images, None).offset_bounds()
}

impl Surface {
    /// A box that `offset` never leaves, at any place or time, while the parameters stay as they are.
    pub fn offset_bounds(&self) -> OffsetBounds {
        self.limits().offset
    }

    /// The least and the greatest world y that the water can ever have, while the parameters stay as they are.
    pub fn height_bounds(&self) -> [f32; 2] {
        let [low, high] = self.mesh().map_or([Vec3::ZERO; 2], |mesh| mesh.bounds());
        self.offset_bounds().heights([low.y, high.y], self.level())
    }

    /// For each pair of corners, a box for the offset of level water that rests between them, at one time.
    #[cfg(feature = "render")]
    pub(crate) fn offset_bounds_within(&self, regions: &[[Vec2; 2]], seconds: f64) -> Vec<OffsetBounds> {
        use rays::{Form, Moment};

        let (water, moment) = (self.water(seconds), Moment { seconds: Some(seconds), is_drawn: true });
        let (formula, mut forms) = (&water.lowered.formula, Vec::new());
        formula.prepare(&water, moment, &mut forms);
        let within = |corners: &[Vec2; 2]| {
            let rest = |index: usize| {
                Form::rough(0.0, corners.map(|corner| (corner.as_dvec2() + self.origin())[index / 2]))
            };
            OffsetBounds::of(formula.enclose(&water, moment, &rest, &mut forms))
        };
        regions.iter().map(within).collect()
    }

    /// Where a ray first crosses the surface, from above or from below, within a distance that may be infinite.
    /// Its direction may have any length. With none, or with numbers that are not finite, it hits nothing.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Vec3,
        max_distance_m: f32,
        seconds: f64,
    ) -> Option<RayHit> {
        let (ray, water) = (Ray::new(origin, direction, max_distance_m)?, self.water(seconds));
        rays::cast(&water.lowered.formula, self.limits(), &water, ray)
    }

    fn lowered(&self) -> &(Lowered, [[f64; 2]; ATTRIBUTES]) {
        let vertices = self.mesh().map(|mesh| mesh.indexed().0);
        self.bounding.lowered.get_or_init(|| {
            (
                Lowered::new(&self.motion.program, self.bounding.offset, self.motion.geometry),
                rays::attribute_ranges(vertices),
            )
        })
    }

    fn limits(&self) -> &Limits {
        self.bounding.limits.get_or_init(|| {
            let (lowered, attributes) = self.lowered();
            let water = AtOneTime { surface: self, lowered, seconds: 0.0, grids: None };
            Limits::new(&lowered.formula, &water, *attributes, DVec3::Y * f64::from(self.level()))
        })
    }

    fn water(&self, seconds: f64) -> AtOneTime<'_> {
        let grids = self.grids.as_ref().and_then(|_| {
            // Any query brings this thread's grids to its time.
            self.heights(&[], seconds, &mut []);
            SCRATCH.with_borrow(|scratch| scratch.grids.clone())
        });
        AtOneTime { surface: self, lowered: &self.lowered().0, seconds, grids }
    }
}

struct AtOneTime<'a> {
    surface: &'a Surface,
    lowered: &'a Lowered,
    seconds: f64,
    grids: Option<Arc<Grids>>,
}

impl Source for AtOneTime<'_> {
    fn given(&self, index: u32) -> f64 {
        match self.lowered.givens[index as usize] {
            Given::Uniform(index, component) => {
                self.surface.parameters.uniform(index)[usize::from(component)]
            }
            Given::Level => self.surface.level().into(),
            Given::Size(id, axis) => {
                self.surface.images.image(id).map_or(1, |image| image.size()[usize::from(axis)]).into()
            }
        }
    }

    fn texel(&self, channel: u32, x: f32, y: f32) -> f32 {
        match self.lowered.channels[channel as usize] {
            Channel::Image(id, channel) => self
                .surface
                .images
                .image(id)
                .map_or(0.0, |image| image.texel(x as u32, y as u32)[usize::from(channel)] as f32),
            Channel::Grid(id, channel) => self
                .grids
                .as_ref()
                .map_or(0.0, |grids| grids.texels[id.index as usize].at(x, y)[usize::from(channel)]),
        }
    }

    fn extremes(&self, channel: u32) -> [f32; 2] {
        match self.lowered.channels[channel as usize] {
            Channel::Image(id, channel) if let Some(image) = self.surface.images.image(id) => {
                image.extremes().map(|texel| texel[usize::from(channel)])
            }
            Channel::Image(..) | Channel::Grid(..) => [f32::NEG_INFINITY, f32::INFINITY],
        }
    }
}

impl Water for AtOneTime<'_> {
    fn seconds(&self) -> f64 {
        self.seconds
    }

    fn shift(&self) -> DVec3 {
        DVec3::new(-self.origin().x, self.surface.level().into(), -self.origin().y)
    }

    fn origin(&self) -> DVec2 {
        self.surface.origin()
    }

    fn vertices(&self) -> Option<&[[f32; ATTRIBUTES]]> {
        self.surface.mesh().map(|mesh| mesh.indexed().0)
    }

    fn triangles(&self, is_wanted: &dyn Fn([Vec3; 2]) -> bool, list: &mut dyn FnMut([u32; 3])) {
        self.surface.mesh().into_iter().for_each(|mesh| mesh.list_within(is_wanted, list));
    }

    fn offsets(&self, rests: &[Vec2], offsets: &mut [Vec3]) {
        let query = Query { xz: rests, particles: Particles::Resting, answers: Answers::Offsets(offsets) };
        self.surface.ask(query, self.seconds);
    }

    fn particle(&self, triangle: Option<[u32; 3]>, place: DVec2) -> [Vec3; 3] {
        let mut points = [SurfacePoint::default()];
        match self.surface.mesh().zip(triangle) {
            Some((mesh, corners)) => {
                self.surface.particles_of_mesh(&[mesh.place(corners, place)], self.seconds, &mut points)
            }
            None => self.surface.particles(&[place.as_vec2()], self.seconds, &mut points),
        }
        [points[0].position, points[0].normal, points[0].velocity]
    }
}
