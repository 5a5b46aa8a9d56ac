//! Places far from a surface's origin. Each is answered from an origin near it, so the waves lose no digits.

use glam::{DVec2, Vec2, Vec3};

use super::Surface;
use super::answers::{Answers, Query};
use crate::cpu::vector::MOST_LANES;
use crate::support::origin::{NEAR_M, origin_near};

/// Whether any of these may be far. It has no branch, so that it runs on whole vectors.
pub fn reaches_far(xz: &[Vec2]) -> bool {
    bytemuck::cast_slice(xz)
        .iter()
        .fold(false, |is_far, number: &f32| is_far | (number.abs() > NEAR_M as f32))
}

impl Surface {
    pub(super) fn ask_far(&self, Query { xz, particles, mut answers }: Query, seconds: f64) {
        let (origin_of, mut done) = (|xz: &Vec2| origin_near(xz.as_dvec2()), 0);
        let mut local = [Vec2::ZERO; MOST_LANES];
        for run in xz.chunk_by(|a, b| origin_of(a) == origin_of(b)).flat_map(|run| run.chunks(MOST_LANES)) {
            let (origin, range) = (origin_of(&run[0]), done..done + run.len());
            local.iter_mut().zip(run).for_each(|(local, xz)| *local = xz - origin.as_vec2());
            let query = Query { xz: &local[..run.len()], particles, answers: answers.part(range.clone()) };
            self.ask_from(origin, query, seconds);
            answers.part(range).move_by(origin);
            done += run.len();
        }
    }
}

impl Answers<'_> {
    fn part(&mut self, range: std::ops::Range<usize>) -> Answers<'_> {
        match self {
            Self::Heights(heights) => Answers::Heights(&mut heights[range]),
            Self::Points(points) => Answers::Points(&mut points[range]),
            Self::PointsAtDepth(places, points) => {
                Answers::PointsAtDepth(&places[range.clone()], &mut points[range])
            }
            Self::Currents(currents) => Answers::Currents(&mut currents[range]),
            Self::Offsets(offsets) => Answers::Offsets(&mut offsets[range]),
            Self::Rests(rests) => Answers::Rests(&mut rests[range]),
        }
    }

    fn move_by(self, xz: DVec2) {
        let xz = xz.as_vec2();
        match self {
            Self::Points(points) | Self::PointsAtDepth(_, points) => {
                points.iter_mut().for_each(|point| point.position += Vec3::new(xz.x, 0.0, xz.y));
            }
            Self::Rests(rests) => rests.iter_mut().for_each(|rest| *rest += xz),
            Self::Heights(_) | Self::Currents(_) | Self::Offsets(_) => {}
        }
    }
}
