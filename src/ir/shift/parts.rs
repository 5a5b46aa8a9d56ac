//! A value with the origin's share kept apart, and the ways to put it together again.

use super::Shifted;
use crate::ir::builder::Operands;
use crate::ir::clock::{SMALL, linear_operands};
use crate::ir::expr::Expr;
use crate::ir::math::Math;
use crate::ir::op::{Op, Reason};
use crate::ir::program::Value;

/// How far back through sums and products wrapped time is looked for.
const MOST_DEPTH: u8 = 6;

/// A value as `rest + large + offset`. All three are as wide as it is.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub rest: Expr<'a>,
    /// What grows with the origin.
    pub large: Expr<'a>,
    /// The frame work that was added, such as a place that `large` all but cancels.
    pub offset: Expr<'a>,
    /// Whether it sees the place only through the numbers of cells.
    pub counts_cells: bool,
    /// Whether it is summed more cheaply, or more finely, from the sums of its operands.
    pub follows_operands: bool,
    /// Whether a jump reads it. At an origin of zero its rest is then all of it, bit for bit.
    pub is_exact: bool,
    /// What it is named after.
    pub namesake: Value,
}

impl<'a> Parts<'a> {
    pub fn new(rest: Expr<'a>, large: Expr<'a>) -> Self {
        Self { large, ..Self::near(rest) }
    }

    /// A value that does not follow the origin.
    pub fn near(rest: Expr<'a>) -> Self {
        let zero = rest.builder.float(0.0).widen(rest.width());
        Self {
            rest,
            large: zero,
            offset: zero,
            counts_cells: false,
            follows_operands: false,
            is_exact: false,
            namesake: rest.value,
        }
    }

    /// The number of a cell, which lies near `whole`.
    pub fn counted(world: Expr<'a>, whole: Expr<'a>) -> Shifted<'a> {
        let parts = Self::new(world - whole.unary(Math::Narrow), whole.unary(Math::Narrow));
        Shifted { world, parts: Some(Self { counts_cells: true, ..parts }) }
    }

    /// All but the rest.
    pub fn share(self) -> Expr<'a> {
        self.large + self.offset
    }

    pub fn is_hosted(self) -> bool {
        self.large.facts().is_frame_work() && self.offset.facts().is_frame_work()
    }

    pub fn sums_itself(self) -> bool {
        !self.counts_cells && !self.follows_operands
    }

    pub fn joined(self) -> Expr<'a> {
        self.plus(self.share(), "at_origin")
    }

    /// The same value but for whole periods.
    pub fn wrapped(self, period: f64) -> Expr<'a> {
        // What was wrapped once is not wrapped again at each new time.
        let [steady, moving] = steady_and_moving(self.offset, MOST_DEPTH);
        let share = self.large + steady;
        let passed = (share - nearest_multiple(share, period)).unary(Math::Narrow);
        self.standing_in(self.with(passed + moving, "shift"))
    }

    /// A small part, and a large multiple of `period`.
    pub fn small_and_whole(self, period: f64) -> [Expr<'a>; 2] {
        let share = self.share();
        let whole = nearest_multiple(share, period);
        whole.builder.label(whole.unary(Math::Narrow).value, &[&self.name(), "_whole"]);
        [self.standing_in(self.plus(share - whole, "shift")), whole]
    }

    fn name(self) -> String {
        self.rest.builder.parameter_name(self.namesake)
    }

    /// Gives a value this one's name, unless the rest has taken that.
    fn standing_in(self, value: Expr<'a>) -> Expr<'a> {
        let b = value.builder;
        if b.program().label(self.rest.value) != b.program().label(self.namesake) {
            b.inherit_label(value.value, self.namesake);
        }
        value
    }

    /// The rest and some share of the others, which is worked out to more digits and then rounded.
    pub fn plus(self, share: Expr<'a>, noun: &str) -> Expr<'a> {
        self.with(if share.facts().is_frame_work() { share.unary(Math::Narrow) } else { share }, noun)
    }

    fn with(self, share: Expr<'a>, noun: &str) -> Expr<'a> {
        let b = share.builder;
        b.label(share.value, &[&self.name(), "_", noun]);
        match self.is_exact {
            true => b.exact(Math::Add, &[self.rest.value, share.unary(Math::Narrow).value]),
            false => self.rest + share,
        }
    }
}

fn nearest_multiple(x: Expr, period: f64) -> Expr {
    (x * (1.0 / period) + 0.5).floor() * period
}

/// Frame work as a sum of two terms, of which the second is small and holds what it can of time.
fn steady_and_moving(sum: Expr, depth: u8) -> [Expr; 2] {
    let b = sum.builder;
    let ((op, ty, operands), zero) = (b.parts(sum.value), b.float(0.0).widen(sum.width()));
    let is_modest = |index: usize| {
        b.expr(operands[index]).numbers().is_some_and(|numbers| numbers.iter().all(|n| n.abs() <= SMALL))
    };
    let linear: &[usize] = match op {
        _ if depth == 0 || !sum.facts().is_animated() => return [sum, zero],
        Op::Cycle | Op::Math(Math::Fract) => return [zero, sum],
        Op::Substitute(Reason::Quicker) | Op::Argument { .. } => {
            return steady_and_moving(b.expr(operands[0]), depth);
        }
        Op::Math(Math::Divide) => return [sum, zero],
        _ if let Some(linear) = linear_operands(op, operands.len(), is_modest) => linear,
        _ => return [sum, zero],
    };
    let mut terms: [Operands; 2] = [operands.clone(), operands.clone()];
    for &index in linear {
        [terms[0][index], terms[1][index]] =
            steady_and_moving(b.expr(operands[index]), depth - 1).map(|term| term.value);
    }
    terms.map(|operands| b.rebuild(op, ty, &operands))
}
