/// A point of the water's surface, in world space: right-handed, y up, in metres and seconds.
#[allow(dead_code)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfacePoint {
    pub position: Vec3,
    /// A unit vector out of the water.
    pub normal: Vec3,
    /// Of the water there, with the current.
    pub velocity: Vec3,
}

#[allow(dead_code)]
impl SurfacePoint {
    /// The answer where a mesh has no water. It is endlessly far down, so that nothing is under it.
    pub const fn dry(xz: Vec2) -> Self {
        Self {
            position: Vec3::new(xz.x, f32::NEG_INFINITY, xz.y),
            normal: Vec3::Y,
            velocity: Vec3::ZERO,
        }
    }

    /// Whether it says that there is no water here.
    pub fn is_dry(&self) -> bool {
        self.position.y == f32::NEG_INFINITY && self.normal == Vec3::Y
    }
}

/// The water at one moment. Make one each frame, and ask it about any number of points.
///
/// On a mesh, each answer is for the highest water there. Where there is none, a height is minus
/// infinity, and a point is dry.
#[derive(Clone, Debug)]
pub struct Surface(at_point::Frame, particles::Placement, casting::Casting);

#[allow(dead_code)]
impl Surface {
    /// Does the work that is the same at every point. `level_m` is the world y of the water at rest,
    /// or how far a mesh is lifted.
    pub fn new(parameters: &Parameters, level_m: f32, seconds: f64) -> Self {
        let [x, z] = parameters.origin();
        let lifted = Affine3A::from_translation(Vec3::new(-x as f32, level_m, -z as f32));
        Self::placed(parameters, lifted, seconds)
    }

    /// The same for a mesh that is moved, turned or stretched. Level water takes only its height.
    pub fn placed(parameters: &Parameters, world_from_model: Affine3A, seconds: f64) -> Self {
        let level_m = world_from_model.translation.y.into();
        let frame = at_point::Frame::new(parameters, level_m, seconds);
        let casting = casting::Casting::new(parameters, level_m, seconds);
        Self(frame, particles::Placement::new(world_from_model), casting)
    }

    /// The vertices and the triangles that the water lies on. `None` if it is level.
    #[doc(hidden)]
    #[allow(clippy::type_complexity)]
    pub fn triangles() -> Option<(&'static [[f32; 18]], &'static [[u32; 3]])> {
        particles::mesh()
    }

    /// The world y of the surface above or below a world x and z.
    pub fn height(&self, xz: Vec2) -> f32 {
        let found = self.1.there(&self.0, xz);
        found.map_or(f32::NEG_INFINITY, |found| found.height(&self.0))
    }

    /// The point of the surface above or below a world x and z.
    pub fn at(&self, xz: Vec2) -> SurfacePoint {
        let found = self.1.there(&self.0, xz);
        found.map_or(SurfacePoint::dry(xz), |found| self.point(&found))
    }

    /// [`Self::at`] a place's x and z, but with the velocity of the water at its y.
    pub fn at_depth(&self, place: Vec3) -> SurfacePoint {
        let xz = Vec2::new(place.x, place.z);
        let Some(found) = self.1.there(&self.0, xz) else {
            return SurfacePoint::dry(xz);
        };
        let point = self.point(&found);
        let velocity = found.velocity_below(&self.0, point.position.y - place.y);
        SurfacePoint { velocity, ..point }
    }

    /// The part of the velocity at a world x and z that is the current's.
    pub fn current(&self, xz: Vec2) -> Vec3 {
        let found = self.1.there(&self.0, xz);
        found.map_or(Vec3::ZERO, |found| found.current(&self.0))
    }

    /// The particle of water that rests at a world x and z, wherever the waves have carried it.
    pub fn particle(&self, rest: Vec2) -> SurfacePoint {
        let found = self.1.resting(rest);
        found.map_or(SurfacePoint::dry(rest), |found| self.point(&found))
    }

    /// Where the particle rests that is now above or below a world x and z.
    pub fn rest_xz(&self, xz: Vec2) -> Vec2 {
        let found = self.1.there(&self.0, xz);
        found.map_or(xz, |found| found.rest_xz())
    }

    fn point(&self, particle: &particles::Particle) -> SurfacePoint {
        let found = particle.motion(&self.0);
        SurfacePoint {
            position: Vec3::new(found.position_x, found.position_y, found.position_z),
            normal: Vec3::new(found.normal_x, found.normal_y, found.normal_z),
            velocity: Vec3::new(found.velocity_x, found.velocity_y, found.velocity_z),
        }
    }
}

#[allow(dead_code)]
fn linear_from_srgb(srgb: f64) -> f64 {
    if srgb <= 0.04045 {
        srgb / 12.92
    } else {
        portable::pow((srgb + 0.055) / 1.055, 2.4)
    }
}
