//! A ray, and where it can meet a nearly flat piece of the surface.

use glam::{DVec2, DVec3, Vec3};

use super::form::{Range, times};
use crate::support::portable::{max, min};

/// No ray is followed further, which keeps the arithmetic finite.
const LONGEST_M: f64 = 1e9;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    /// A unit vector.
    pub direction: DVec3,
    pub length_m: f64,
    /// Its direction in x and z, as a unit vector. Any will do for a vertical ray.
    pub heading: DVec2,
    /// What measures a point's side, its height over the ray and, if it is on the ray, its distance along it.
    pub axes: [DVec3; 3],
}

impl Ray {
    /// `None` if it has no direction or no length, or is not finite.
    pub fn new(origin: Vec3, direction: Vec3, max_distance_m: f32) -> Option<Self> {
        let (origin, direction) = (origin.as_dvec3(), direction.as_dvec3().try_normalize()?);
        let heading = DVec2::new(direction.x, direction.z).try_normalize().unwrap_or(DVec2::X);
        let level = DVec3::new(heading.x, 0.0, heading.y);
        let (side, run) = (DVec3::new(-heading.y, 0.0, heading.x), direction.dot(level));
        // A height is less certain than a place, so distance goes by the place unless the ray is steep.
        let ahead = if run > 0.1 { level / run } else { DVec3::Y / direction.y };
        let (axes, length_m) = ([side, side.cross(direction), ahead], min(max_distance_m.into(), LONGEST_M));
        (origin.is_finite() && max_distance_m >= 0.0).then_some(Self {
            origin,
            direction,
            length_m,
            heading,
            axes,
        })
    }

    /// How far it goes along its heading in a metre.
    pub fn run(&self) -> f64 {
        self.heading.dot(DVec2::new(self.direction.x, self.direction.z))
    }

    /// A vector as its side, height and distance.
    #[inline]
    pub fn measure(&self, vector: DVec3) -> DVec3 {
        DVec3::new(self.axes[0].dot(vector), self.axes[1].dot(vector), self.axes[2].dot(vector))
    }

    /// The same for an error along each axis of the world.
    #[inline]
    pub fn measure_error(&self, error: DVec3) -> DVec3 {
        self.axes.map(|axis| (0..3).map(|index| times(axis[index].abs(), error[index])).sum()).into()
    }

    /// The distances between which it is inside a box.
    pub fn inside(&self, low: DVec3, high: DVec3) -> Option<Range> {
        let mut span = [0.0, self.length_m];
        for axis in 0..3 {
            narrow_to(
                &mut span,
                self.direction[axis],
                [low, high].map(|side| side[axis] - self.origin[axis]),
            );
        }
        (span[0] <= span[1]).then_some(span)
    }
}

/// Keeps the part of a span where `rate` times it lies in a range. An end that is NaN rules nothing out.
#[inline]
fn narrow_to(span: &mut Range, rate: f64, [low, high]: Range) {
    if rate != 0.0 {
        let (first, last) = if rate > 0.0 { (low, high) } else { (high, low) };
        *span = [max(span[0], first / rate), min(span[1], last / rate)];
    } else if low > 0.0 || high < 0.0 {
        *span = [f64::INFINITY, f64::NEG_INFINITY];
    }
}

/// In a ray's measure, the surface is within `error` of `centre + slopes[0] * u + slopes[1] * v` for u and v in -1..1.
#[derive(Clone, Copy)]
pub struct Patch {
    pub centre: DVec3,
    pub slopes: [DVec3; 2],
    pub error: DVec3,
}

impl Patch {
    /// From the corners at the least and the greatest u, first at the least v. `error` is that of blending them.
    #[inline]
    pub fn spanning([a, b, c, d]: [DVec3; 4], error: DVec3) -> Self {
        let slopes = [(b - a + (d - c)) * 0.25, (c - a + (d - b)) * 0.25];
        Self { centre: (a + b + c + d) * 0.25, slopes, error: error + (a - b - (c - d)).abs() * 0.25 }
    }

    /// The least and the greatest u and v at which side and height can both be zero. Taken again and again, this is
    /// Newton's method, and it loses no crossing.
    #[inline]
    pub fn meeting(&self) -> Option<[DVec2; 2]> {
        let Self { centre, error, .. } = *self;
        let span = |own: DVec3, other: DVec3| {
            let mut span = [-1.0, 1.0];
            let mut keep =
                |at: f64, rate: f64, room: f64| narrow_to(&mut span, rate, [-room - at, room - at]);
            keep(centre.x, own.x, error.x + other.x.abs());
            keep(centre.y, own.y, error.y + other.y.abs());
            // The mix of the two in which the other coordinate cancels.
            let mix = |vector: DVec3| other.y * vector.x - other.x * vector.y;
            keep(mix(centre), mix(own), other.y.abs() * error.x + other.x.abs() * error.y);
            (span[0] <= span[1]).then_some(span)
        };
        let (u, v) = (span(self.slopes[0], self.slopes[1])?, span(self.slopes[1], self.slopes[0])?);
        Some([DVec2::new(u[0], v[0]), DVec2::new(u[1], v[1])])
    }

    /// The distance along the ray at the middle of a part, and how far it may differ elsewhere in the part.
    #[inline]
    pub fn distance(&self, [low, high]: [DVec2; 2]) -> (f64, f64) {
        let rates = DVec2::new(self.slopes[0].z, self.slopes[1].z);
        (self.centre.z + 0.5 * rates.dot(low + high), 0.5 * rates.abs().dot(high - low) + self.error.z)
    }
}

/// The distance at which a ray passes through a triangle, whose corners are in its measure.
pub fn through_triangle([a, b, c]: [DVec3; 3]) -> Option<f64> {
    let area = |a: DVec3, b: DVec3| a.x * b.y - a.y * b.x;
    let weights = DVec3::new(area(b, c), area(c, a), area(a, b));
    let weights = weights / weights.element_sum();
    weights.cmpge(DVec3::ZERO).all().then(|| weights.dot(DVec3::new(a.z, b.z, c.z)))
}
