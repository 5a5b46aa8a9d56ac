//! Random patterns that tile, from which the built-in images are painted.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2};

/// A number from 0 to 1.
pub fn random(cell: IVec2, seed: u32) -> f32 {
    let mut bits =
        (cell.x as u32).wrapping_add((cell.y as u32).wrapping_mul(4099)) ^ seed.wrapping_mul(0x9e37_79b9);
    for _ in 0..3 {
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d).wrapping_add(1);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

pub fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The distances, in cells, to the nearest two of a scattering of points, one to each cell.
pub fn nearest_points(uv: Vec2, cells: i32, seed: u32) -> [f32; 2] {
    let point = uv * cells as f32;
    let mut nearest = [f32::MAX; 2];
    for step in 0..9 {
        let cell = point.floor().as_ivec2() + IVec2::new(step % 3 - 1, step / 3 - 1);
        let wrapped = cell.rem_euclid(IVec2::splat(cells));
        let inside = Vec2::new(random(wrapped, seed), random(wrapped, seed + 1));
        let square = point.distance_squared(cell.as_vec2() + inside);
        nearest = [nearest[0].min(square), nearest[1].min(nearest[0].max(square))];
    }
    nearest.map(f32::sqrt)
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
        let wave = |k: IVec2| (k, Vec2::from_angle(TAU * random(k, seed)) * amplitude(k.as_vec2()));
        let waves = all.filter(|k| (fewest..=most).contains(&k.as_vec2().length())).map(wave).collect();
        Self { most_cycles: reach, waves }
    }

    /// The same in every direction, with amplitudes that fall as this power of the cycles.
    pub fn falling(cycles: [f32; 2], power: f32, seed: u32) -> Self {
        Self::new(cycles, seed, |k| k.length().powf(-power))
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
        let Field { values, .. } = self.sum(side);
        let deviation = (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt();
        Field { side, values: values.iter().map(|value| value / deviation).collect() }
    }

    /// A Fourier sum, along rows and then along columns.
    fn sum(&self, side: u32) -> Field {
        let turns: Vec<Vec2> = (0..side).map(|i| Vec2::from_angle(TAU * i as f32 / side as f32)).collect();
        let turn =
            |cycles: i32, texel: usize| turns[(cycles * texel as i32).rem_euclid(side as i32) as usize];
        let mut rows = vec![vec![Vec2::ZERO; side as usize]; self.most_cycles as usize + 1];
        for &(k, wave) in &self.waves {
            // Only the real part is kept, so a wave may stand in for its mirror image.
            let (k, wave) = if k.y < 0 { (-k, wave * Vec2::new(1.0, -1.0)) } else { (k, wave) };
            for (x, sum) in rows[k.y as usize].iter_mut().enumerate() {
                *sum += wave.rotate(turn(k.x, x));
            }
        }
        let mut values = vec![0.0; (side * side) as usize];
        for (y, line) in values.chunks_mut(side as usize).enumerate() {
            for (row, cycles) in rows.iter().zip(0..) {
                let turn = turn(cycles, y);
                line.iter_mut()
                    .zip(row)
                    .for_each(|(value, wave)| *value += wave.x * turn.x - wave.y * turn.y);
            }
        }
        Field { side, values }
    }
}

/// A square of numbers that repeats.
pub struct Field {
    pub side: u32,
    pub values: Vec<f32>,
}

impl Field {
    pub fn from_fn(side: u32, value: impl Fn(Vec2) -> f32) -> Self {
        let uv = |i: u32| (Vec2::new((i % side) as f32, (i / side) as f32) + 0.5) / side as f32;
        Self { side, values: (0..side * side).map(|i| value(uv(i))).collect() }
    }

    /// The four texels round a UV, each with its share.
    pub fn corners(&self, uv: Vec2) -> [(usize, f32); 4] {
        let point = uv * self.side as f32 - 0.5;
        let (corner, side) = (point.floor(), self.side as i32);
        let (t, x, y) =
            (point - corner, (corner.x as i32).rem_euclid(side), (corner.y as i32).rem_euclid(side));
        let index = |dx: i32, dy: i32| ((x + dx) % side + (y + dy) % side * side) as usize;
        [
            (index(0, 0), (1.0 - t.x) * (1.0 - t.y)),
            (index(1, 0), t.x * (1.0 - t.y)),
            (index(0, 1), (1.0 - t.x) * t.y),
            (index(1, 1), t.x * t.y),
        ]
    }

    pub fn at(&self, uv: Vec2) -> f32 {
        self.corners(uv).iter().map(|&(index, share)| self.values[index] * share).sum()
    }

    /// Replaces each value by its rank, from 0 to 1, so that a cut at `t` keeps `1 - t` of the area.
    pub fn ranked(mut self) -> Self {
        let mut order: Vec<usize> = (0..self.values.len()).collect();
        order.sort_unstable_by(|&a, &b| self.values[a].total_cmp(&self.values[b]));
        for (rank, &index) in order.iter().enumerate() {
            self.values[index] = rank as f32 / order.len() as f32;
        }
        self
    }
}
