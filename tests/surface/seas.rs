//! Gerstner seas, both as graphs and as `f64` formulas that owe nothing to the compiler.

use std::f64::consts::TAU;

use glam::{DMat2, DVec2, DVec3, Vec2, Vec3Swizzles};
use serde_json::{Value as Json, json};
use tideforge::Surface;
use tideforge::graph::Document;

use crate::support::{compiled, graph};

pub const WEEK_S: f64 = 7.0 * 86_400.0;

pub struct Wave {
    amplitude: f64,
    frequency: f64,
    steepness: f64,
    speed: f64,
    direction: DVec2,
}

pub struct Sea(Vec<Wave>);

pub struct Particle {
    pub position: DVec3,
    pub normal: DVec3,
    pub velocity: DVec3,
    sideways_slopes: DMat2,
}

impl Sea {
    /// Waves in fours, whose sideways slopes add up to `fold`; above 1 the surface may fold over.
    /// Their directions are within `spread` radians of each other.
    pub fn random(seed: u64, fours: usize, fold: f64, spread: f64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (count, heading) = (4 * fours, TAU * random.f64());
        let wave = |_| {
            let frequency = TAU / (0.5 * 200_f64.powf(random.f64()));
            let steepness = 0.7 + random.f64();
            let direction = DVec2::from_angle(heading + spread * random.f64());
            let amplitude = fold / count as f64 / frequency / steepness;
            Wave { amplitude, frequency, steepness, speed: (9.81 * frequency).sqrt(), direction }
        };
        Self((0..count).map(wave).collect())
    }

    /// One wave that travels towards -x.
    pub fn single(wavelength_m: f64, fold: f64) -> Self {
        let frequency = TAU / wavelength_m;
        let wave = |share: f64| Wave {
            amplitude: share * fold / frequency,
            frequency,
            steepness: 1.0,
            speed: (9.81 * frequency).sqrt(),
            direction: DVec2::X,
        };
        Self([1.0, 0.0, 0.0, 0.0].map(wave).into())
    }

    pub fn document(&self) -> Document {
        let mut nodes = json!({});
        let mut total = json!(0);
        for (index, four) in self.0.chunks(4).enumerate() {
            let each = |part: fn(&Wave) -> f64| four.iter().map(part).collect::<Vec<_>>();
            let directions =
                |two: &[Wave]| two.iter().flat_map(|wave| wave.direction.to_array()).collect::<Vec<_>>();
            nodes[format!("waves{index}")] = json!({ "type": "gerstner4", "inputs": {
                "amplitude": each(|wave| wave.amplitude), "frequency": each(|wave| wave.frequency),
                "steepness": each(|wave| wave.steepness), "speed": each(|wave| wave.speed),
                "direction_ab": directions(&four[..2]), "direction_cd": directions(&four[2..]), "scale": 1,
            }});
            nodes[format!("sum{index}")] =
                json!({ "type": "add", "inputs": { "a": total, "b": format!("waves{index}") } });
            total = json!(format!("sum{index}"));
        }
        nodes["out"] = json!({ "type": "output", "inputs": { "offset": total } });
        graph(nodes)
    }

    pub fn surface(&self) -> Surface {
        Surface::new(&compiled(&self.document())).unwrap()
    }

    pub fn particle(&self, rest: DVec2, seconds: f64) -> Particle {
        let (mut position, mut velocity) = (DVec3::new(rest.x, 0.0, rest.y), DVec3::ZERO);
        let (mut along_x, mut along_z) = (DVec3::X, DVec3::Z);
        for Wave { amplitude, frequency, steepness, speed, direction } in &self.0 {
            let (sin, cos) = (frequency * direction.dot(rest) + (speed * seconds) % TAU).sin_cos();
            let sway = steepness * amplitude * direction;
            position += DVec3::new(sway.x * cos, amplitude * sin, sway.y * cos);
            let per_radian = DVec3::new(-sway.x * sin, amplitude * cos, -sway.y * sin);
            velocity += per_radian * speed;
            along_x += per_radian * frequency * direction.x;
            along_z += per_radian * frequency * direction.y;
        }
        let sideways_slopes = DMat2::from_cols(along_x.xz(), along_z.xz());
        Particle { position, normal: along_z.cross(along_x).normalize(), velocity, sideways_slopes }
    }

    /// Each wave's orbit shrinks by `exp(-k depth)`.
    pub fn velocity_below(&self, rest: DVec2, depth_m: f64, seconds: f64) -> DVec3 {
        let shrunk =
            |wave: &Wave| Wave { amplitude: wave.amplitude * (-wave.frequency * depth_m).exp(), ..*wave };
        Self(self.0.iter().map(shrunk).collect()).particle(rest, seconds).velocity
    }

    /// The particle above or below a point, by fixed-point steps, which converge on any sea that cannot fold.
    pub fn at(&self, xz: Vec2, seconds: f64) -> Particle {
        let mut rest = xz.as_dvec2();
        for _ in 0..1000 {
            let particle = self.particle(rest, seconds);
            let miss = particle.position.xz() - xz.as_dvec2();
            if miss.length() < 1e-7 {
                assert!(particle.sideways_slopes.determinant() > 0.0);
                return particle;
            }
            rest -= miss;
        }
        panic!("the sea folds at {xz}")
    }
}

/// Points within 50 m of the origin along each axis.
pub fn scattered(seed: u64, count: usize) -> Vec<Vec2> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| Vec2::new(random.f32(), random.f32()) * 100.0 - 50.0).collect()
}

/// Seas at 0.9 of the folding limit, from one long crest to many that cross.
pub fn steep_seas() -> Vec<Sea> {
    let singles = [0.5, 6.0, 80.0].map(|wavelength_m| Sea::single(wavelength_m, 0.9));
    let mixed = (0..9)
        .map(|seed| Sea::random(seed, [1, 1, 8][seed as usize % 3], 0.9, [0.0, 0.6, TAU][seed as usize / 3]));
    singles.into_iter().chain(mixed).collect()
}

/// The water whose `offset` is the node `offset`.
pub fn surface_of(mut nodes: Json) -> Surface {
    nodes["out"] = json!({ "type": "output", "inputs": { "offset": "offset" } });
    Surface::new(&compiled(&graph(nodes))).unwrap()
}
