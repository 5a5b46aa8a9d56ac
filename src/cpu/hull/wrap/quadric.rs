//! Garland and Heckbert's measure of how far a point is from many planes.

use glam::{DMat3, DMat4, DVec3};

#[derive(Clone, Copy)]
pub struct Quadric(DMat4);

impl Quadric {
    pub const ZERO: Self = Self(DMat4::ZERO);

    pub fn plane(point: DVec3, normal: DVec3, area_m2: f64) -> Self {
        let plane = normal.extend(-normal.dot(point));
        Self(DMat4::from_cols(plane * plane.x, plane * plane.y, plane * plane.z, plane * plane.w) * area_m2)
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self(self.0 + other.0)
    }

    /// The sum of the squared distances, each times its plane's area.
    pub fn error(&self, point: DVec3) -> f64 {
        point.extend(1.0).dot(self.0 * point.extend(1.0))
    }

    /// The point of least error. Where the planes leave it free, it stays by `start`.
    pub fn best_near(&self, start: DVec3) -> DVec3 {
        let planes = DMat3::from_mat4(self.0);
        let tether = 0.01 * (planes.x_axis.x + planes.y_axis.y + planes.z_axis.z) + 1e-30;
        let inverse = (planes + DMat3::IDENTITY * tether).inverse();
        (0..4).fold(start, |point, _| point - inverse * (self.0 * point.extend(1.0)).truncate())
    }
}
