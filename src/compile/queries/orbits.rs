//! How the motion of the surface dies away below it.
//!
//! In deep water a wave of wavenumber k moves the water at depth d by `exp(-k d)` of what it moves the surface. A
//! graph does not say what its waves are, but every sine whose angle changes in both place and time is one, and the
//! slope of that angle is its k. Whatever else moves is taken for a single wave, whose k is read off its shape.

use super::ways::Ways;
use crate::ir::{Builder, Expr, Input};

/// The shape is tried this share of the depth to each side, so it shows every wave that reaches that deep.
const REACH: f64 = 0.25;

/// The rate of `offset` at [`Input::Depth`].
pub fn velocity_below<'a>(ways: &Ways<'a>, offset: Expr<'a>) -> Expr<'a> {
    let b = offset.builder;
    let [_, _, velocity, irregular] = ways
        .tangents(["dx", "dz", "dt", "dt_irregular"])
        .seed(Input::Time, [0.0, 0.0, 1.0, 1.0].map(|rate| b.float(rate)))
        .through_sines(travelling_wave)
        .of(offset);
    if irregular.is_uniform() {
        return velocity;
    }
    velocity - irregular * (1.0 - share_left(ways, irregular))
}

fn depth_m(b: &Builder) -> Expr<'_> {
    // No wave reaches this deep, and an endless depth would give no number.
    b.input(Input::Depth).clamp(0.0, 1e4)
}

/// Fades the first of an angle's rates in time, and leaves the wave out of the second.
fn travelling_wave(rates: [Expr; 4]) -> [Expr; 4] {
    let ([dx, dz, dt, _], b) = (rates, rates[0].builder);
    if [dx, dz].iter().all(|rate| rate.number() == Some(0.0)) || dt.number() == Some(0.0) {
        return rates;
    }
    let wavenumber = (dx.squared() + dz.squared()).sqrt().named("wavenumber");
    [dx, dz, dt * (-wavenumber * depth_m(b)).exp().named("left"), b.float(0.0)]
}

/// `exp(-k d)`, since the curvature of any pattern of one wavelength is k² times its size.
fn share_left<'a>(ways: &Ways<'a>, velocity: Expr<'a>) -> Expr<'a> {
    let reach_m = depth_m(velocity.builder) * REACH;
    let [[east, west], [south, north]] =
        [0, 1].map(|way| [reach_m, -reach_m].map(|distance_m| ways.aside(velocity, way, distance_m)));
    let size = velocity.length().max(1e-12).named("size");
    let curvature = (east + west + south + north - velocity * 4.0).length().named("curvature");
    // Where several wavelengths mix, the curvature passes through zero, and the slope must stand in.
    let slope = ((east - west).length().squared() + (south - north).length().squared()).sqrt() * 0.5;
    (-(curvature / size).sqrt().max(0.5 * slope / size) / REACH).exp()
}
