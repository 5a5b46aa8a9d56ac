//! What is plain about a value's size, so that guards it cannot need are left out.

use super::builder::{Builder, State};
use super::expr::Expr;
use super::math::Math;
use super::op::{Fetch, Input, Op, Scalar};
use super::program::{Program, Value};

impl Builder {
    /// If no component of a float can be negative, a number that none is below.
    pub(super) fn least(&self, value: Value) -> Option<f64> {
        let State { program, lower_bounds, .. } = &mut *self.state.borrow_mut();
        // Worked out only when asked for, in the arena's order, which puts operands first.
        for index in lower_bounds.len()..=value.index() {
            lower_bounds.push(least(program, Value(index as u32), lower_bounds));
        }
        lower_bounds[value.index()].map(f64::from)
    }
}

impl Expr<'_> {
    /// Whether it is plain, within so many steps back, that every component is a whole number.
    pub(super) fn is_whole(self, depth: u8) -> bool {
        let (op, _, operands) = self.builder.parts(self.value);
        let all_whole = |operands: &[Value]| {
            depth > 0 && operands.iter().all(|&v| self.builder.expr(v).is_whole(depth - 1))
        };
        match (op, self.numbers()) {
            (_, Some(numbers)) => numbers.iter().all(|number| number.fract() == 0.0),
            (Op::Math(math), _) if math.is_stepped() => true,
            (Op::Substitute(_) | Op::Math(Math::Select), _) => all_whole(&operands[1..]),
            (Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { .. }, _)
            | (Op::Math(Math::Add | Math::Subtract | Math::Multiply | Math::Negate), _) => {
                all_whole(&operands)
            }
            _ => false,
        }
    }
}

/// Only sums and products of values that are not negative count, since rounding cannot carry those below zero.
fn least(program: &Program, value: Value, known: &[Option<f32>]) -> Option<f32> {
    let operands = program.operands(value);
    let least = |index: usize| known[operands[index].index()];
    let low = match program.op(value) {
        _ if program.ty(value).scalar != Scalar::Float => return None,
        Op::Number(bits, _) => Some(f64::from_bits(bits)).filter(|&number| number >= 0.0)? as f32,
        Op::Fetch(Fetch::Size(_)) => 1.0,
        Op::Input(Input::Footprint) => 0.0,
        Op::Splat | Op::Swizzle(_) | Op::Argument { .. } | Op::Substitute(_) => least(0)?,
        Op::Compose => (0..operands.len()).try_fold(f32::MAX, |low, index| Some(low.min(least(index)?)))?,
        Op::Math(math) | Op::Exact(math) => match math {
            Math::Abs
            | Math::Exp
            | Math::Pow
            | Math::Saturate
            | Math::Smoothstep
            | Math::Step
            | Math::ToFloat => 0.0,
            Math::Narrow => least(0)?,
            Math::Sqrt => least(0).map_or(0.0, f32::sqrt),
            Math::Multiply | Math::Dot if operands[0] == operands[1] => least(0).map_or(0.0, |low| low * low),
            Math::Multiply | Math::Dot => least(0)? * least(1)?,
            Math::Divide => least(0).and(least(1)).map(|_| 0.0)?,
            Math::Add => least(0)? + least(1)?,
            Math::Min => least(0)?.min(least(1)?),
            Math::Select => least(1)?.min(least(2)?),
            Math::Max => least(0).into_iter().chain(least(1)).reduce(f32::max)?,
            _ => return None,
        },
        _ => return None,
    };
    // A GPU flushes smaller numbers to zero, and a later product would not bring them back.
    Some(if low < f32::MIN_POSITIVE { 0.0 } else { low.min(f32::MAX) })
}
