//! Finding the particle that has moved to a given x and z.
//!
//! The step is written once, for any [`Real`]. On [`Expr`] it builds the IR that every language is
//! written from; on vector lanes it is the CPU's kernel.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::ir::Expr;

/// Only a search that meets a fold or a jump in the surface comes near this.
pub const MOST_STEPS: u32 = 32;
/// Newton's error falls as the square of its step, so after a step this short it is far shorter still.
const LAST_STEP_M: f64 = 1e-3;
/// A few times the spacing of `f32`s, below which steps are noise.
const ROUNDING: f64 = 5e-7;
const TINY: f64 = 1e-25;
const HUGE: f64 = 1e25;

/// A number, or something that stands for one.
pub trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Test: Copy;

    fn constant(self, number: f64) -> Self;
    fn abs(self) -> Self;
    fn max(self, other: Self) -> Self;
    fn lt(self, other: Self) -> Self::Test;
    /// `self` where the test holds, and `otherwise` elsewhere.
    fn when(self, test: Self::Test, otherwise: Self) -> Self;
    /// What generated code calls it.
    fn named(self, name: &str) -> Self;
}

/// Where a search stands. Each pair is x and z.
pub struct Search<R> {
    /// Where the particle should be.
    pub target: [R; 2],
    /// Where the particle being tried rests. A search starts with the target.
    pub rest: [R; 2],
    /// The step that led there; zero at the start.
    pub last_step: [R; 2],
    /// How far that particle has moved, and how this changes for each metre along x and along z.
    pub offset: [R; 2],
    pub offset_dx: [R; 2],
    pub offset_dz: [R; 2],
}

impl<R: Real> Search<R> {
    /// What to add to `rest`, and whether to go on after that.
    ///
    /// It is Newton's step, cut to a reach that shrinks when the search turns back. Where the surface
    /// has folded over, the step is reversed, which leads out of the fold to a sheet that faces up.
    #[inline(always)]
    pub fn step(&self) -> ([R; 2], R::Test) {
        let Self { target, rest, last_step, offset, offset_dx, offset_dz } = *self;
        let (zero, one) = (target[0].constant(0.0), target[0].constant(1.0));
        let miss_x = (rest[0] - target[0] + offset[0]).named("miss_x");
        let miss_z = (rest[1] - target[1] + offset[1]).named("miss_z");
        let stretch_x = (offset_dx[0] + one).named("stretch_x");
        let stretch_z = (offset_dz[1] + one).named("stretch_z");
        let area = (stretch_x * stretch_z - offset_dz[0] * offset_dx[1]).named("area");
        // Newton's step is this, divided by the area.
        let way_x = (offset_dz[0] * miss_z - stretch_z * miss_x).named("way_x");
        let way_z = (offset_dx[1] * miss_x - stretch_x * miss_z).named("way_z");
        let way = (way_x.abs() + way_z.abs()).named("way");

        let size = target[0].abs() + target[1].abs();
        let tolerance = (size * one.constant(ROUNDING) + one.constant(LAST_STEP_M)).named("tolerance");
        let last = (last_step[0].abs() + last_step[1].abs()).named("last");
        let turns_back = (way_x * last_step[0] + way_z * last_step[1]).lt(zero);
        let growth = one.constant(0.5).when(turns_back, one.constant(1.5)).named("growth");
        let first_reach = (miss_x.abs() + miss_z.abs()) * one.constant(2.0);
        let reach = (last * growth).when(zero.lt(last), first_reach).max(tolerance).named("reach");
        let share = (reach / (area.abs() * reach).max(way).max(one.constant(TINY))).named("share");

        // A slope that overflowed must not lose the point.
        let is_finite = way.lt(one.constant(HUGE));
        let step = [(way_x * share).when(is_finite, zero), (way_z * share).when(is_finite, zero)];
        (step, (tolerance * area).lt(way))
    }
}

impl Real for Expr<'_> {
    type Test = Self;

    fn constant(self, number: f64) -> Self {
        self.builder.float(number)
    }

    fn abs(self) -> Self {
        Expr::abs(self)
    }

    fn max(self, other: Self) -> Self {
        Expr::max(self, other)
    }

    fn lt(self, other: Self) -> Self {
        Expr::lt(self, other)
    }

    fn when(self, test: Self, otherwise: Self) -> Self {
        test.select(self, otherwise)
    }

    fn named(self, name: &str) -> Self {
        Expr::named(self, name)
    }
}
