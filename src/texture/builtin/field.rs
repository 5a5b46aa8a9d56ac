//! Random patterns that tile, from which the built-in images are painted.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2};

use crate::support::portable::single::{cos, pow, sin};
use crate::texture::paint::{Scattering, at_texels, floor, rows};

/// `Vec2::from_angle`, the same on every system.
pub fn heading(angle: f32) -> Vec2 {
    Vec2::new(cos(angle), sin(angle))
}

/// A number from 0 to 1.
pub fn random(cell: IVec2, seed: u32) -> f32 {
    let mut bits =
        (cell.x as u32).wrapping_add((cell.y as u32).wrapping_mul(4099)) ^ seed.wrapping_mul(0x9e37_79b9);
    for _ in 0..3 {
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d).wrapping_add(1);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Random points, one to each of this many cells a side.
pub fn scattering(cells: i32, seed: u32) -> Scattering {
    Scattering::new(cells, |cell| Vec2::new(random(cell, seed), random(cell, seed + 1)))
}

/// Plane waves with random phases and whole numbers of cycles across the tile.
#[derive(Clone)]
pub struct Waves {
    most_cycles: i32,
    /// Cycles along U and V, and a complex amplitude.
    waves: Vec<(IVec2, Vec2)>,
}

impl Waves {
    /// Those within a band of cycles, with an amplitude for each wave vector.
    pub fn new([fewest, most]: [f32; 2], seed: u32, amplitude: impl Fn(Vec2) -> f32) -> Self {
        let reach = most as i32;
        let all = (-reach..=reach).flat_map(|v| (-reach..=reach).map(move |u| IVec2::new(u, v)));
        let wave = |k: IVec2| (k, heading(TAU * random(k, seed)) * amplitude(k.as_vec2()));
        let waves = all.filter(|k| (fewest..=most).contains(&k.as_vec2().length())).map(wave).collect();
        Self { most_cycles: reach, waves }
    }

    /// The same in every direction, with amplitudes that fall as this power of the cycles.
    pub fn falling(cycles: [f32; 2], power: f32, seed: u32) -> Self {
        Self::new(cycles, seed, |k| pow(k.length(), -power))
    }

    /// Multiplies each wave by a complex number.
    fn filtered(&self, factor: impl Fn(Vec2) -> Vec2) -> Self {
        let waves = self.waves.iter().map(|&(k, wave)| (k, wave.rotate(factor(k.as_vec2())))).collect();
        Self { waves, ..*self }
    }

    /// The same waves, a quarter of a period earlier.
    pub fn quadrature(&self) -> Self {
        self.filtered(|_| Vec2::NEG_Y)
    }

    /// The slopes along U and V, scaled so that the slope's mean square is 1.
    pub fn slopes(&self, side: u32) -> [Field; 2] {
        let square: f32 =
            self.waves.iter().map(|(k, wave)| k.length_squared() as f32 * wave.length_squared()).sum();
        let scale = (0.5 * square).sqrt().recip();
        [Vec2::X, Vec2::Y].map(|axis| self.filtered(|k| Vec2::Y * k.dot(axis) * scale).sum(side))
    }

    /// The height, scaled to a deviation of 1.
    pub fn heights(&self, side: u32) -> Field {
        let Field { mut values, .. } = self.sum(side);
        let deviation = (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt();
        values.iter_mut().for_each(|value| *value /= deviation);
        Field { side, values }
    }

    /// A Fourier sum, along rows and then along columns.
    fn sum(&self, side: u32) -> Field {
        let turns: Vec<Vec2> = (0..side).map(|i| heading(TAU * i as f32 / side as f32)).collect();
        let turn =
            |cycles: i32, texel: usize| turns[(cycles * texel as i32).rem_euclid(side as i32) as usize];
        let along_row = |cycles: i32| (0..side as usize).map(|x| turn(cycles, x)).collect();
        let phases: Vec<Phasors> = (-self.most_cycles..=self.most_cycles).map(along_row).collect();
        let mut lines =
            vec![Phasors::from_iter(vec![Vec2::ZERO; side as usize]); self.most_cycles as usize + 1];
        for &(k, wave) in &self.waves {
            // Only the real part is kept, so a wave may stand in for its mirror image.
            let (k, wave) = if k.y < 0 { (-k, wave * Vec2::new(1.0, -1.0)) } else { (k, wave) };
            let (line, phases) = (&mut lines[k.y as usize], &phases[(k.x + self.most_cycles) as usize]);
            phases.add_real_parts(wave, &mut line.real);
            phases.add_real_parts(-wave.perp(), &mut line.imaginary);
        }
        let row = |y: u32| {
            let mut values = vec![0.0; side as usize];
            for (line, cycles) in lines.iter().zip(0..) {
                line.add_real_parts(turn(cycles, y as usize), &mut values);
            }
            values
        };
        Field { side, values: rows([side; 2], row) }
    }
}

/// A row of complex numbers, with their parts apart so that sums over it run as vectors.
#[derive(Clone)]
struct Phasors {
    real: Vec<f32>,
    imaginary: Vec<f32>,
}

impl FromIterator<Vec2> for Phasors {
    fn from_iter<I: IntoIterator<Item = Vec2>>(numbers: I) -> Self {
        let (real, imaginary) = numbers.into_iter().map(|number| (number.x, number.y)).unzip();
        Self { real, imaginary }
    }
}

impl Phasors {
    /// Adds the real part of each one's product with `factor` to its sum.
    fn add_real_parts(&self, factor: Vec2, sums: &mut [f32]) {
        for ((sum, real), imaginary) in sums.iter_mut().zip(&self.real).zip(&self.imaginary) {
            *sum += real * factor.x - imaginary * factor.y;
        }
    }
}

/// A square of numbers that repeats. To be read between its texels, its side must be a power of two.
pub struct Field {
    pub side: u32,
    pub values: Vec<f32>,
}

impl Field {
    pub fn from_fn(side: u32, value: impl Fn(Vec2) -> f32 + Sync) -> Self {
        Self { side, values: at_texels([side; 2], value) }
    }

    /// The four texels round a UV, each with its share.
    #[inline]
    pub fn corners(&self, uv: Vec2) -> [(usize, f32); 4] {
        debug_assert!(self.side.is_power_of_two());
        let (point, side) = (uv * self.side as f32 - 0.5, self.side as i32);
        let corner = IVec2::new(floor(point.x), floor(point.y));
        let (t, near, far) = (point - corner.as_vec2(), corner & (side - 1), (corner + 1) & (side - 1));
        let index = |x: i32, y: i32| (x + y * side) as usize;
        [
            (index(near.x, near.y), (1.0 - t.x) * (1.0 - t.y)),
            (index(far.x, near.y), t.x * (1.0 - t.y)),
            (index(near.x, far.y), (1.0 - t.x) * t.y),
            (index(far.x, far.y), t.x * t.y),
        ]
    }

    #[inline]
    pub fn at(&self, uv: Vec2) -> f32 {
        self.corners(uv).iter().map(|&(index, share)| self.values[index] * share).sum()
    }

    /// Replaces each value by its rank, from 0 to 1, so that a cut at `t` keeps `1 - t` of the area.
    pub fn ranked(mut self) -> Self {
        // Whole numbers sort several times quicker. Each holds a value's place in the order, then its index.
        let key = |(value, index): (&f32, u64)| {
            let bits = if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 31 };
            u64::from(bits) << 32 | index
        };
        let mut order: Vec<u64> = self.values.iter().zip(0..).map(key).collect();
        order.sort_unstable();
        for (rank, &key) in order.iter().enumerate() {
            self.values[key as u32 as usize] = rank as f32 / order.len() as f32;
        }
        self
    }
}
