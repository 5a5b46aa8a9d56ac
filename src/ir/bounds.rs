//! What a glance at a value shows of its size, so that guards it cannot need are left out.

use super::op::{Fetch, Input, Math, Op, Scalar};
use super::program::{Program, Value};

/// How far back to look. It keeps the cost of a guard constant.
const DEPTH: u8 = 6;

impl Program {
    /// If no component of a float can be negative, a number that none is below.
    ///
    /// Only sums and products of such values count, since rounding cannot carry those below zero.
    pub(super) fn least(&self, value: Value) -> Option<f64> {
        self.least_within(value, DEPTH).filter(|_| self.ty(value).scalar == Scalar::Float)
    }

    fn least_within(&self, value: Value, depth: u8) -> Option<f64> {
        let (operands, depth) = (self.operands(value), depth.checked_sub(1)?);
        let least = |index: usize| self.least_within(operands[index], depth);
        match self.op(value) {
            Op::Number(bits) => Some(f64::from_bits(bits)).filter(|&number| number >= 0.0),
            Op::Fetch(Fetch::Size(_)) => Some(1.0),
            Op::Input(Input::Footprint) => Some(0.0),
            Op::Splat | Op::Swizzle(_) | Op::Argument { .. } => least(0),
            Op::Compose => (0..operands.len()).try_fold(f64::MAX, |low, index| Some(low.min(least(index)?))),
            Op::Math(Math::Abs | Math::Exp | Math::Saturate | Math::Smoothstep | Math::Step) => Some(0.0),
            Op::Math(Math::Sqrt) => Some(least(0).map_or(0.0, f64::sqrt)),
            Op::Math(Math::Multiply | Math::Dot) if operands[0] == operands[1] => {
                Some(least(0).map_or(0.0, |low| low * low))
            }
            Op::Math(Math::Multiply | Math::Dot) => Some(least(1)? * least(0)?),
            Op::Math(Math::Divide) => least(1).and_then(|_| least(0)).map(|_| 0.0),
            Op::Math(Math::Add) => Some(least(1)? + least(0)?),
            Op::Math(Math::Min) => Some(least(1)?.min(least(0)?)),
            Op::Math(Math::Max) => least(1).or_else(|| least(0)),
            _ => None,
        }
        // Smaller numbers vanish in an `f32`, and a later product would not bring them back.
        .map(|low| if low < f32::MIN_POSITIVE.into() { 0.0 } else { low })
    }
}
