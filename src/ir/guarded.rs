//! Operations with awkward inputs. Each is given a finite result there, in the IR, so that every
//! back end and every derivative inherits the same one.

use super::expr::{Expr, IntoExpr};
use super::math::Math;
use super::op::{Needs, Op, Reason};
use crate::support::portable;

/// Anything smaller counts as zero. It is far above the denormals that GPUs flush.
const TINY: f64 = 1e-30;
/// `exp` of more would overflow an `f32`.
const LARGEST_EXPONENT: f64 = 88.0;
/// How far back through a divisor's sums and products an `exp` is looked for.
const EXPONENTIAL_DEPTH: u8 = 6;

impl<'a, T: IntoExpr<'a>> std::ops::Div<T> for Expr<'a> {
    type Output = Self;

    /// Dividing by zero gives 0.
    fn div(self, divisor: T) -> Self {
        let builder = self.builder;
        let divisor = builder.of(divisor);
        if let Some(numbers) = divisor.numbers()
            && numbers[..divisor.width().into()].iter().all(|number| number.abs() >= TINY)
        {
            return self.binary(Math::Divide, divisor);
        }
        let [above, below] = [self, divisor].map(Expr::facts);
        // One reciprocal serves every point.
        if below.is_uniform() && (!above.is_uniform() || above.growth.drifts) {
            return builder.substitute(Reason::Quicker, self * (1.0 / divisor), self.divided_by(divisor));
        }
        // A call would hide that it grows with time.
        if divisor.is_clear_of_zero() || above.growth.any() {
            return self.divided_by(divisor);
        }
        builder.helper("divide_or_zero", [("a", self), ("b", divisor)], |[a, b]| a.guarded_ratio(b))
    }
}

impl<'a> Expr<'a> {
    pub(super) fn is_clear_of_zero(self) -> bool {
        self.is_at_least(TINY)
    }

    fn divided_by(self, divisor: Self) -> Self {
        if divisor.is_clear_of_zero() {
            self.binary(Math::Divide, divisor)
        } else {
            self.guarded_ratio(divisor)
        }
    }

    fn guarded_ratio(self, divisor: Self) -> Self {
        divisor.abs().lt(TINY).select(0.0, self.binary(Math::Divide, divisor))
    }

    /// This quotient, with no slope where its divisor has all but overflowed, as far from the crest of `1 / cosh²`.
    pub(super) fn flat_under_huge(self, divisor: Self) -> Self {
        if !divisor.grows_exponentially(EXPONENTIAL_DEPTH) {
            return self;
        }
        (divisor.abs().widen(self.width()).gt(1.0 / TINY) & self.abs().lt(TINY)).select(0.0, self)
    }

    fn grows_exponentially(self, depth: u8) -> bool {
        match self.builder.parts(self.value) {
            (Op::Math(Math::Exp), ..) => true,
            (Op::Math(Math::Add | Math::Subtract | Math::Multiply | Math::Negate), _, operands)
            | (Op::Splat | Op::Argument { .. }, _, operands) => {
                depth > 0 && operands.iter().any(|&v| self.builder.expr(v).grows_exponentially(depth - 1))
            }
            _ => false,
        }
    }

    /// Of integers with no sign. As in WGSL, dividing by zero changes nothing.
    pub fn quotient(self, divisor: Self) -> Self {
        match divisor.number().map(|number| number as u32) {
            Some(power) if power.is_power_of_two() => (self >> power.ilog2()).widen(divisor.width()),
            _ => self.binary(Math::Divide, divisor.max(1_u32)),
        }
    }

    fn is_at_least(self, bound: f64) -> bool {
        self.builder.least(self.value).is_some_and(|least| least as f32 >= bound as f32)
    }

    /// `max`, unless that plainly changes nothing.
    pub fn kept_above(self, bound: f64) -> Self {
        if self.is_at_least(bound) { self } else { self.max(bound) }
    }

    /// 0 for a negative number.
    pub fn sqrt(self) -> Self {
        self.kept_above(0.0).unary(Math::Sqrt)
    }

    /// Levels off at `exp(88)`.
    pub fn exp(self) -> Self {
        self.min(LARGEST_EXPONENT).unary(Math::Exp)
    }

    /// The natural logarithm. It levels off at `ln(1e-30)`, for zero and negative numbers too.
    pub fn ln(self) -> Self {
        self.kept_above(TINY).unary(Math::Log)
    }

    /// Levels off as [`Self::ln`] does.
    pub fn log2(self) -> Self {
        self.kept_above(TINY).unary(Math::Log2)
    }

    pub fn log10(self) -> Self {
        self.kept_above(TINY).unary(Math::Log10)
    }

    /// A positive base to this power. It levels off as [`Self::exp`] does.
    pub fn as_exponent_of(self, base: impl IntoExpr<'a>) -> Self {
        let base = self.builder.of(base);
        let power = base.binary(Math::Pow, self).min(portable::exp(LARGEST_EXPONENT));
        self.builder.substitute(Reason::Quicker, (self * base.unary(Math::Log)).exp(), power)
    }

    /// For a base from 0 up and a result that cannot overflow, as in lighting. A negative base counts as 0.
    pub fn pow(self, exponent: impl IntoExpr<'a>) -> Self {
        self.kept_above(TINY).binary(Math::Pow, exponent)
    }

    /// For any base. A negative one gives the true result when the exponent is whole, and otherwise 0.
    /// Zero to the power 0 is 1, and to any other power 0.
    pub fn signed_pow(self, exponent: Self) -> Self {
        if let Some(whole @ (1.0 | 2.0 | 3.0 | 4.0)) = exponent.number() {
            return (1..whole as u8).fold(self, |product, _| product * self).widen(exponent.width());
        }
        self.builder.helper("power", [("base", self), ("exponent", exponent)], |[base, exponent]| {
            let parity = (exponent * 0.5).unary(Math::Fract).named("parity");
            let sign = parity.equals(0.0).select(1.0, parity.equals(0.5).select(-1.0, 0.0)).named("sign");
            let size = exponent.as_exponent_of(base.abs().kept_above(TINY)).named("size");
            let at_zero = exponent.equals(0.0).select(1.0, exponent.equals(1.0).select(base, 0.0));
            base.abs().lt(TINY).select(at_zero, base.lt(0.0).select(sign * size, size))
        })
    }

    /// The angle of the point (`x`, `self`); 0 at the origin.
    pub fn atan2(self, x: impl IntoExpr<'a>) -> Self {
        self.builder.helper("angle_of", [("y", self), ("x", self.builder.of(x))], |[y, x]| {
            // On the axes WGSL leaves the result open, so x is kept off zero and y = 0 is settled here.
            let angle = y.binary(Math::Atan2, x.abs().lt(TINY).select(TINY, x)).named("angle");
            let behind = y.equals(0.0) & x.lt(0.0);
            behind.select(angle.abs(), angle)
        })
    }

    /// Its slope at zero is 0.
    pub fn length(self) -> Self {
        if self.width() == 1 { self.abs() } else { self.dot(self).unary(Math::Sqrt) }
    }

    /// Zero stays zero.
    pub fn normalize(self) -> Self {
        if self.needs().intersects(Needs::BEYOND_QUERIES) {
            return self.normalize_in_pixel();
        }
        self.builder.helper("normalize_or_zero", [("v", self)], |[v]| {
            let square = v.dot(v).named("square");
            let over_length =
                |x: Self| square.lt(TINY).select(0.0, x.binary(Math::Divide, square.unary(Math::Sqrt)));
            v.builder.substitute(Reason::Quicker, v * over_length(v.builder.float(1.0)), over_length(v))
        })
    }

    /// A step shorter than [`Self::normalize`], but its slope at zero is huge, which only a pixel can shrug off.
    pub fn normalize_in_pixel(self) -> Self {
        self.builder.helper("unit_or_zero", [("v", self)], |[v]| v * (1.0 / v.dot(v).max(TINY).sqrt()))
    }

    /// Eases from 0 at `from` to 1 at `to`, whichever is greater. Equal edges make a step.
    pub fn smoothstep(self, from: impl IntoExpr<'a>, to: impl IntoExpr<'a>) -> Self {
        let builder = self.builder;
        let (from, to) = (builder.of(from), builder.of(to));
        if let (Some(low), Some(high)) = (from.number(), to.number())
            && (high as f32 - low as f32) > 1e-20
        {
            return builder.math(Math::Smoothstep, &[from.value, to.value, self.value]);
        }
        builder.helper("smooth_between", [("start", from), ("end", to), ("x", self)], |[start, end, x]| {
            let span = (end - start).named("span");
            span.abs().lt(TINY).select(start.step(x), (x - start).binary(Math::Divide, span)).ease()
        })
    }

    /// Smoothstep from 0 to 1.
    pub(super) fn ease(self) -> Self {
        let t = self.saturate();
        t * t * (3.0 - 2.0 * t)
    }
}
