//! Queries on level water, where the search runs on whole vectors of points.

use std::ops::Range;

use pulp::Simd;

use super::answers::{Particles, Query};
use super::routines::{REST_X, REST_Z, SEARCH};
use crate::compile::queries::{MOST_STEPS, Real, Search};
use crate::cpu::vector::{Block, Job};

pub struct OnPlane<'a> {
    pub query: Query<'a>,
    pub sways: bool,
}

impl Job for OnPlane<'_> {
    #[inline(always)]
    fn block<S: Simd, const N: usize>(&mut self, block: &mut Block<S, N>, points: Range<usize>) {
        block.load(REST_X, &self.query.xz[points.clone()], |xz| xz.x);
        block.load(REST_Z, &self.query.xz[points.clone()], |xz| xz.y);
        if self.sways && matches!(self.query.particles, Particles::There) {
            search(block);
        }
        self.query.answers.read(block, points);
    }
}

/// Replaces each x and z with the rest position of the particle that is there. A lane stops when it
/// has its answer, so that answer does not depend on its neighbours.
#[inline(always)]
fn search<S: Simd, const N: usize>(block: &mut Block<S, N>) {
    let (zero, one) = (block.get(REST_X, 0).constant(0.0), block.get(REST_X, 0).constant(1.0));
    let mut targets = [[zero; 2]; N];
    for (i, target) in targets.iter_mut().enumerate() {
        *target = [block.get(REST_X, i), block.get(REST_Z, i)];
    }
    let mut last_steps = [[zero; 2]; N];
    let mut searching = [one; N];
    for _ in 0..MOST_STEPS {
        let &[x, z, x_dx, z_dx, x_dz, z_dz] = block.run(SEARCH) else { return };
        let mut any = zero;
        for i in 0..N {
            let rest = [block.get(REST_X, i), block.get(REST_Z, i)];
            let search = Search {
                target: targets[i],
                rest,
                last_step: last_steps[i],
                offset: [block.get(x, i), block.get(z, i)],
                offset_dx: [block.get(x_dx, i), block.get(z_dx, i)],
                offset_dz: [block.get(x_dz, i), block.get(z_dz, i)],
            };
            let (step, goes_on) = search.step();
            block.set(REST_X, i, step[0].mul_add(searching[i], rest[0]));
            block.set(REST_Z, i, step[1].mul_add(searching[i], rest[1]));
            last_steps[i] = step;
            searching[i] = searching[i].when(goes_on, zero);
            any = any.max(searching[i]);
        }
        if any.largest() == 0.0 {
            return;
        }
    }
}
