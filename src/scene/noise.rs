//! Noise for shaping and painting the scenery. Graphs have their own, in the IR.

use glam::{IVec2, IVec3, Vec2, Vec3};

pub use crate::support::ease::{lerp, smoothstep};
use crate::support::portable::single::{cos, pow, sin};
use crate::texture::paint::{Scattering, floor};

/// The period of noise that is not meant to tile.
const ENDLESS: IVec2 = IVec2::splat(1 << 20);

fn mix_bits(mut bits: u32) -> u32 {
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

fn hash(x: i32, y: i32, seed: u32) -> u32 {
    mix_bits(
        (x as u32).wrapping_mul(0x9e37_79b1)
            ^ (y as u32).wrapping_mul(0x85eb_ca77)
            ^ seed.wrapping_mul(0xc2b2_ae3d),
    )
}

/// Three numbers in 0..1 that belong to a lattice cell.
pub fn cell_random(cell: IVec2, seed: u32) -> Vec3 {
    let bits = hash(cell.x, cell.y, seed);
    Vec3::new((bits & 1023) as f32, (bits >> 10 & 1023) as f32, (bits >> 20 & 1023) as f32) / 1024.0
}

/// Gradient noise in about -1..1 that repeats after `period` cells.
fn gradient(point: Vec2, period: IVec2, seed: u32) -> f32 {
    // Written on scalars: this is the inner loop of every bake.
    let split = |value: f32, period: i32| {
        let cell = floor(value);
        let low = cell.rem_euclid(period);
        (low, if low + 1 == period { 0 } else { low + 1 }, value - cell as f32)
    };
    let ((x0, x1, x), (y0, y1, y)) = (split(point.x, period.x), split(point.y, period.y));
    let corner = |column, row, dx: f32, dy: f32| {
        let bits = hash(column, row, seed);
        (f32::from(bits as i16) * dx + f32::from((bits >> 16) as i16) * dy) / 18_000.0
    };
    let fade = |t: f32| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let top = lerp(corner(x0, y0, x, y), corner(x1, y0, x - 1.0, y), fade(x));
    let bottom = lerp(corner(x0, y1, x, y - 1.0), corner(x1, y1, x - 1.0, y - 1.0), fade(x));
    lerp(top, bottom, fade(y))
}

/// Fractal noise in about -1..1 that tiles over the unit square, with `cells` features across it.
pub fn tiling(uv: Vec2, cells: impl Into<IVec2>, octaves: u32, seed: u32) -> f32 {
    let cells = cells.into();
    let octave = |index: u32| {
        let cells = cells << index;
        gradient(uv * cells.as_vec2() + 0.37 * index as f32, cells, seed + index)
            * 0.55_f32.powi(index as i32)
    };
    (0..octaves).map(octave).sum::<f32>() * 0.8
}

/// Sums `shape` of gradient noise over octaves, each turned so that no lattice shows.
fn octaves(mut point: Vec2, count: u32, seed: u32, shape: impl Fn(f32) -> f32) -> f32 {
    let (mut sum, mut weight) = (0.0, 1.0);
    for index in 0..count {
        sum += weight * shape(gradient(point, ENDLESS, seed + index));
        point = Vec2::new(1.6, 1.2).rotate(point) + 7.3;
        weight *= 0.5;
    }
    sum
}

/// Fractal noise in about -1..1, with features one unit across.
pub fn fractal(point: Vec2, count: u32, seed: u32) -> f32 {
    0.8 * octaves(point, count, seed, |value| value)
}

/// Sharp crests in about 0..1, for mountains.
pub fn ridges(point: Vec2, count: u32, seed: u32) -> f32 {
    0.52 * octaves(point, count, seed, |value| pow(1.0 - value.abs(), 2.0))
}

/// Fractal noise that varies through space.
pub fn solid(point: Vec3, count: u32, seed: u32) -> f32 {
    let planes = [Vec2::new(point.x, point.y), Vec2::new(point.y, point.z), Vec2::new(point.z, point.x)];
    planes.into_iter().map(|plane| fractal(plane, count, seed)).sum::<f32>() * 0.58
}

/// Random points that tile over the unit square. [`cell_random`] gives more numbers for each.
pub fn scattering(cells: i32, seed: u32) -> Scattering {
    Scattering::new(cells, |cell| cell_random(cell, seed).truncate())
}

/// Round lumps, 1 at their centres, that tile over the unit cube.
pub fn billows(point: Vec3, cells: i32, seed: u32) -> f32 {
    let point = point * cells as f32;
    let home = (point - 0.5).floor().as_ivec3();
    let distance_squared = |corner: i32| {
        let cell = home + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        let wrapped = cell.rem_euclid(IVec3::splat(cells));
        let site = 0.15 + 0.7 * cell_random(wrapped.truncate(), seed + 97 * wrapped.z as u32);
        point.distance_squared(cell.as_vec3() + site)
    };
    1.0 - (0..8).map(distance_squared).fold(1.0, f32::min).sqrt()
}

/// A repeatable stream of random numbers.
pub struct Random(pub u32);

impl Random {
    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        mix_bits(self.0) >> 8
    }

    pub fn unit(&mut self) -> f32 {
        self.bits() as f32 / (1 << 24) as f32
    }

    pub fn range(&mut self, from: f32, to: f32) -> f32 {
        lerp(from, to, self.unit())
    }

    pub fn angle(&mut self) -> f32 {
        self.unit() * std::f32::consts::TAU
    }

    pub fn heading(&mut self) -> Vec2 {
        let angle = self.angle();
        Vec2::new(cos(angle), sin(angle))
    }

    /// A point of the unit sphere.
    pub fn direction(&mut self) -> Vec3 {
        let y = self.range(-1.0, 1.0);
        let across = self.heading() * (1.0 - y * y).sqrt();
        Vec3::new(across.x, y, across.y)
    }

    /// A point of the unit disc.
    pub fn in_disc(&mut self) -> Vec2 {
        self.heading() * self.unit().sqrt()
    }
}
