use super::at_point::{self, Frame, SurfaceParticle};
use super::rays::{DVec2, DVec3};
use super::{Affine3A, Vec2, Vec3};

/// Level water has no mesh of its own.
pub fn mesh() -> Option<(&'static [[f32; 18]], &'static [[u32; 3]])> {
    None
}

/// Finds particles. The frame already has the water's level.
#[derive(Clone, Debug)]
pub struct Placement;

/// By the x and z where it rests.
pub struct Particle(Vec2);

impl Placement {
    pub fn new(_: Affine3A) -> Self {
        Self
    }

    pub fn there(&self, frame: &Frame, xz: Vec2) -> Option<Particle> {
        let rest = at_point::surface_rest_xz(frame, xz.x, xz.y);
        self.resting(Vec2::new(rest.x, rest.z))
    }

    pub fn resting(&self, xz: Vec2) -> Option<Particle> {
        Some(Particle(xz))
    }

    pub fn placed(&self, _: [u32; 3], xz: DVec2) -> Particle {
        Particle(xz.as_vec2())
    }

    pub fn mesh_shift(&self) -> DVec3 {
        DVec3::ZERO
    }

    pub fn heights_m(&self) -> [f32; 2] {
        [0.0; 2]
    }

    pub fn vertices(&self) -> Option<&[[f32; 18]]> {
        None
    }

    pub fn triangles(&self, _: &dyn Fn([Vec3; 2]) -> bool, _: &mut dyn FnMut([u32; 3])) {}
}

impl Particle {
    pub fn rest_xz(&self) -> Vec2 {
        self.0
    }

    pub fn height(&self, frame: &Frame) -> f32 {
        at_point::surface_height(frame, self.0.x, self.0.y)
    }

    pub fn motion(&self, frame: &Frame) -> SurfaceParticle {
        at_point::surface_particle(frame, self.0.x, self.0.y)
    }

    pub fn offset(&self, frame: &Frame) -> Vec3 {
        let offset = at_point::surface_offset(frame, self.0.x, self.0.y);
        Vec3::new(offset.x, offset.y, offset.z)
    }

    pub fn current(&self, frame: &Frame) -> Vec3 {
        let current = at_point::surface_current(frame, self.0.x, self.0.y);
        Vec3::new(current.x, current.y, current.z)
    }

    pub fn velocity_below(&self, frame: &Frame, depth_m: f32) -> Vec3 {
        let velocity = at_point::surface_velocity_below(frame, self.0.x, self.0.y, depth_m);
        Vec3::new(velocity.x, velocity.y, velocity.z)
    }
}
