//! Time that a graph has squeezed into 0..1, and then stretches out again: `fract(time / 86400) * 86400`.
//!
//! The squeezed value is small, so it is held as an `f32`. Stretching it magnifies that rounding, so it is then
//! built again in a form that drifts.

use super::builder::Operands;
use super::clock::SMALL;
use super::expr::Expr;
use super::jump;
use super::math::Math;
use super::op::{Input, Op, Scalar, Stage};

/// How far back a ramp, or the size of a factor, is looked for.
const MOST_DEPTH: u8 = 8;

impl Expr<'_> {
    /// This value, fit to be multiplied by `factor`.
    pub(super) fn stretchable_by(self, factor: Self) -> Self {
        let may_be_ramp =
            self.stage() == Stage::Frame && self.facts().is_animated() && !self.builder.is_plain();
        if may_be_ramp && factor.is_likely_large() { self.drifting(MOST_DEPTH) } else { self }
    }

    pub(super) fn is_likely_large(self) -> bool {
        self.likely_size(MOST_DEPTH) > SMALL
    }

    /// Roughly, for constants and parameters. Anything else counts as 1.
    fn likely_size(self, depth: u8) -> f64 {
        let b = self.builder;
        let (op, _, operands) = b.parts(self.value);
        let sizes = operands.iter().map(|&operand| b.expr(operand).likely_size(depth - 1));
        match (op, self.numbers()) {
            (_, Some(numbers)) => numbers.iter().fold(0.0, |size, number| number.abs().max(size)),
            (Op::Uniform(index), _) => b.state.borrow().uniform_sizes.get(&index).copied().unwrap_or(1.0),
            _ if depth == 0 || self.stage() > Stage::Frame => 1.0,
            (Op::Math(Math::Multiply), _) => sizes.product(),
            (Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { .. }, _)
            | (Op::Math(Math::Add | Math::Subtract | Math::Negate), _) => sizes.fold(0.0, f64::max),
            _ => 1.0,
        }
    }

    fn drifting(self, depth: u8) -> Self {
        let (b, facts) = (self.builder, self.facts());
        let (op, ty, _) = b.parts(self.value);
        if depth == 0 || !facts.is_animated() || facts.growth.drifts || ty.scalar != Scalar::Float {
            return self;
        }
        if let Some(x) = self.finer_than(Math::Fract) {
            return x.binary(Math::Subtract, jump::floor(x)).max(0.0);
        }
        let sources = b.program().sources(self.value).to_vec();
        let sources: Operands =
            sources.into_iter().map(|source| b.expr(source).drifting(depth - 1).value).collect();
        let inner = |index: usize| b.expr(sources[index]);
        match op {
            Op::Cycle => inner(0).binary(Math::Multiply, b.input(Input::Time)),
            Op::Substitute(_) => inner(0),
            Op::Math(Math::Fract) if inner(0).facts().growth.drifts => {
                inner(0).binary(Math::Subtract, inner(0).floor())
            }
            Op::Math(Math::Saturate) => inner(0).lt(0.0).select(0.0, inner(0).min(1.0)),
            Op::Math(Math::Min) => inner(0).lt(inner(1)).select(inner(0), inner(1)),
            Op::Math(Math::Max) => inner(0).lt(inner(1)).select(inner(1), inner(0)),
            Op::Splat
            | Op::Compose
            | Op::Swizzle(_)
            | Op::Argument { .. }
            | Op::Math(
                Math::Add
                | Math::Subtract
                | Math::Multiply
                | Math::Negate
                | Math::Abs
                | Math::Select
                | Math::Mix,
            ) => b.rebuild(op, ty, &sources),
            _ => self,
        }
    }
}
