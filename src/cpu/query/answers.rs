//! What a query asks for, and how that is read off a machine.

use std::ops::Range;

use glam::{Vec2, Vec3};
use pulp::Simd;

use super::routines::{CURRENT, DEPTH, HEIGHT, OFFSET, POINT, REST_X, REST_Z};
use crate::cpu::vector::Block;
use crate::scene::water::queried::Place;

/// A point of the water's surface, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfacePoint {
    /// In metres.
    pub position: Vec3,
    /// A unit vector out of the water.
    pub normal: Vec3,
    /// Of the water there, with the current, in metres a second.
    pub velocity: Vec3,
}

impl SurfacePoint {
    /// The answer where a mesh has no water. It is endlessly far down, so that nothing is under it.
    pub const fn dry(xz: Vec2) -> Self {
        Self { position: Vec3::new(xz.x, f32::NEG_INFINITY, xz.y), normal: Vec3::Y, velocity: Vec3::ZERO }
    }

    /// Whether it says that there is no water here.
    pub fn is_dry(&self) -> bool {
        self.position.y == f32::NEG_INFINITY && self.normal == Vec3::Y
    }
}

pub struct Query<'a> {
    pub xz: &'a [Vec2],
    pub particles: Particles<'a>,
    pub answers: Answers<'a>,
}

/// Which particles a query is about.
#[derive(Clone, Copy)]
pub enum Particles<'a> {
    /// Those that are now at its x and z.
    There,
    /// Those that rest there.
    Resting,
    /// Those that rest at these places of a mesh, whatever its x and z.
    Placed(&'a [Place]),
}

pub enum Answers<'a> {
    Heights(&'a mut [f32]),
    Points(&'a mut [SurfacePoint]),
    /// With the velocity at the heights of these places.
    PointsAtDepth(&'a [Vec3], &'a mut [SurfacePoint]),
    Currents(&'a mut [Vec3]),
    Offsets(&'a mut [Vec3]),
    Rests(&'a mut [Vec2]),
}

impl Answers<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Heights(heights) => heights.len(),
            Self::Points(points) | Self::PointsAtDepth(_, points) => points.len(),
            Self::Currents(vectors) | Self::Offsets(vectors) => vectors.len(),
            Self::Rests(rests) => rests.len(),
        }
    }

    /// Answers for the particles that the block is loaded with.
    #[inline(always)]
    pub fn read<S: Simd, const N: usize>(&mut self, block: &mut Block<S, N>, points: Range<usize>) {
        match self {
            Self::Heights(heights) => {
                let height = block.run(HEIGHT)[0];
                heights[points].copy_from_slice(block.numbers(height));
            }
            Self::Rests(rests) => {
                let found = block.numbers(REST_X).iter().zip(block.numbers(REST_Z));
                rests[points].iter_mut().zip(found).for_each(|(rest, (&x, &z))| *rest = Vec2::new(x, z));
            }
            Self::Currents(currents) => read_vectors(block, CURRENT, &mut currents[points]),
            Self::Offsets(offsets) => read_vectors(block, OFFSET, &mut offsets[points]),
            Self::Points(answers) => read_points(block, &mut answers[points]),
            Self::PointsAtDepth(places, answers) => {
                let height = block.run(HEIGHT)[0];
                block.load(DEPTH, &places[points.clone()], |place| place.y);
                for vector in 0..N {
                    let depth = block.get(height, vector) - block.get(DEPTH, vector);
                    block.set(DEPTH, vector, depth);
                }
                read_points(block, &mut answers[points]);
            }
        }
    }

    /// Says that there is no water for one point.
    pub fn set_dry(&mut self, point: usize, xz: Vec2) {
        match self {
            Self::Heights(heights) => heights[point] = f32::NEG_INFINITY,
            Self::Points(points) | Self::PointsAtDepth(_, points) => points[point] = SurfacePoint::dry(xz),
            Self::Currents(vectors) | Self::Offsets(vectors) => vectors[point] = Vec3::ZERO,
            Self::Rests(rests) => rests[point] = xz,
        }
    }
}

#[inline(always)]
fn read_vectors<S: Simd, const N: usize>(block: &mut Block<S, N>, routine: usize, vectors: &mut [Vec3]) {
    let outputs = block.run(routine);
    let [x, y, z] = std::array::from_fn(|axis| block.numbers(outputs[axis]));
    for (lane, vector) in vectors.iter_mut().enumerate() {
        *vector = Vec3::new(x[lane], y[lane], z[lane]);
    }
}

#[inline(always)]
fn read_points<S: Simd, const N: usize>(block: &mut Block<S, N>, answers: &mut [SurfacePoint]) {
    let outputs = block.run(POINT);
    let numbers: [&[f32]; 9] = std::array::from_fn(|i| block.numbers(outputs[i]));
    for (lane, answer) in answers.iter_mut().enumerate() {
        let vector = |i: usize| Vec3::new(numbers[i][lane], numbers[i + 1][lane], numbers[i + 2][lane]);
        *answer = SurfacePoint { position: vector(0), normal: vector(3), velocity: vector(6) };
    }
}
