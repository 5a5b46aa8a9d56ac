/// A point of the water's surface, in world space: right-handed, y up, in metres and seconds.
#[allow(dead_code)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfacePoint {
    pub position: Vec3,
    /// A unit vector out of the water.
    pub normal: Vec3,
    /// Of the water there.
    pub velocity: Vec3,
}

/// The water at one moment. Make one each frame, and ask it about any number of points.
#[derive(Clone, Debug)]
pub struct Surface(at_point::Frame);

#[allow(dead_code)]
impl Surface {
    /// Does the work that is the same at every point. `level_m` is the world y of the water at rest.
    pub fn new(parameters: &Parameters, level_m: f32, seconds: f64) -> Self {
        Self(at_point::Frame::new(parameters, level_m.into(), seconds))
    }

    /// The world y of the surface above or below a world x and z.
    pub fn height(&self, xz: Vec2) -> f32 {
        let rest = self.rest_xz(xz);
        at_point::surface_height(&self.0, rest.x, rest.y)
    }

    /// The point of the surface above or below a world x and z.
    pub fn at(&self, xz: Vec2) -> SurfacePoint {
        self.particle(self.rest_xz(xz))
    }

    /// The particle of water that rests at a world x and z, wherever the waves have carried it.
    pub fn particle(&self, rest: Vec2) -> SurfacePoint {
        let found = at_point::surface_particle(&self.0, rest.x, rest.y);
        SurfacePoint {
            position: Vec3::new(found.position_x, found.position_y, found.position_z),
            normal: Vec3::new(found.normal_x, found.normal_y, found.normal_z),
            velocity: Vec3::new(found.velocity_x, found.velocity_y, found.velocity_z),
        }
    }

    /// Where the particle rests that is now above or below a world x and z.
    pub fn rest_xz(&self, xz: Vec2) -> Vec2 {
        let rest = at_point::surface_rest_xz(&self.0, xz.x, xz.y);
        Vec2::new(rest.x, rest.z)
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
