//! Operations with awkward inputs. Each is given a finite result there, in the IR, so that every
//! back end and every derivative inherits the same one.

use super::expr::{Expr, IntoExpr};
use super::op::{Math, Stage};

/// Anything smaller counts as zero. It is far above the denormals that GPUs flush.
const TINY: f64 = 1e-30;
/// `exp` of more would overflow an `f32`.
const LARGEST_EXPONENT: f64 = 88.0;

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
        // One reciprocal serves every point, and a product keeps time exact.
        let [above, below] = [self, divisor].map(|part| builder.facts(part.value));
        if below.steady && (!above.steady || above.drifts) {
            return self * (1.0 / divisor);
        }
        if divisor.is_at_least(TINY) {
            return self.binary(Math::Divide, divisor);
        }
        builder.helper("divide_or_zero", [("a", self), ("b", divisor)], |[a, b]| {
            b.abs().lt(TINY).select(0.0, a.binary(Math::Divide, b))
        })
    }
}

impl<'a> Expr<'a> {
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
            let size = (exponent * base.abs().ln()).exp().named("size");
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
        if self.stage() == Stage::Fragment {
            return self.normalize_in_pixel();
        }
        self.builder.helper("normalize_or_zero", [("v", self)], |[v]| {
            let square = v.dot(v).named("square");
            v * square
                .lt(TINY)
                .select(0.0, v.builder.float(1.0).binary(Math::Divide, square.unary(Math::Sqrt)))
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
