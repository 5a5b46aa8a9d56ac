//! Choosing an origin from which `f32` positions are fine enough.

use glam::DVec2;

/// Within this distance an `f32` steps by an eighth of a millimetre.
pub const NEAR_M: f64 = 2048.0;

/// Zero within 2,048 m of it along each axis, and further out the nearest multiple of that.
pub fn origin_near(xz: DVec2) -> DVec2 {
    let is_far = xz.is_finite() && xz.abs().max_element() > NEAR_M;
    if is_far { (xz / NEAR_M).round() * NEAR_M } else { DVec2::ZERO }
}
