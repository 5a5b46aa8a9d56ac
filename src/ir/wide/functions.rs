//! The primitives on wide numbers.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E, LOG10_E};

use super::Wide;
use crate::ir::exact::factorial;
use crate::ir::expr::Expr;
use crate::ir::math::Math;

/// Where the exponent lies in an `f32`, and what is added to it.
const EXPONENT_SHIFT: u32 = 23;
const EXPONENT_BIAS: u32 = 127;

impl<'a> Wide<'a> {
    /// A core primitive that reads no integer.
    pub fn apply(math: Math, operands: &[Self]) -> Self {
        let [a, b, c] = [0, 1, 2].map(|index| operands[index.min(operands.len() - 1)]);
        match math {
            Math::Negate => -a,
            Math::Abs => (-a).or_else(a.high.lt(0.0), a),
            Math::Floor => a.floor(),
            Math::Round => {
                let up = (a + a.constant(0.5)).floor();
                let is_odd = ((up.high * 0.5).unary(Math::Fract) + up.low * 0.5).unary(Math::Fract).gt(0.0);
                up - ((up - a).gap(a.constant(0.5)).equals(0.0) & is_odd).select(1.0, 0.0).into()
            }
            Math::Sqrt => a.sqrt(),
            Math::Sin => a.sin(),
            Math::Cos => a.cos(),
            Math::Exp => a.exp(),
            Math::Log => a.ln(),
            Math::Log2 => a.ln() * a.constant(LOG2_E),
            Math::Log10 => a.ln() * a.constant(LOG10_E),
            Math::Pow => (a.ln() * b).exp(),
            Math::Atan2 => a.atan2(b),
            Math::Add => a + b,
            Math::Subtract => a - b,
            Math::Multiply => a * b,
            Math::Divide => a / b,
            Math::Min => a.or_else(a.gap(b).lt(0.0), b),
            Math::Max => b.or_else(a.gap(b).lt(0.0), a),
            Math::Less | Math::LessOrEqual | Math::Equal => a.gap(b).binary(math, 0.0).into(),
            Math::And | Math::Or => a.high.binary(math, b.high).into(),
            Math::Select => b.or_else(a.high, c),
            other => unreachable!("{other:?} is a leaf, or expanded, before anything is made wide"),
        }
    }

    /// The terms from `first_narrow` on are too small to need more than an `f32`.
    fn polynomial(self, coefficients: &[f64], first_narrow: usize) -> Self {
        let (wide, narrow) = coefficients.split_at(first_narrow);
        let tail = narrow.iter().rfold(self.high.builder.float(0.0), |sum, &next| sum * self.high + next);
        wide.iter().rfold(tail.unary(Math::Narrow).into(), |sum, &next| sum * self + self.constant(next))
    }

    /// It levels off at the ends of the range of an `f32`.
    fn exp(self) -> Self {
        self.unary("wide_exp", |x| {
            let x = x.or_else(x.high.abs().lt(88.7), x.high.clamp(-88.7, 88.7).into());
            let doublings = (x.high * LOG2_E).round().named("doublings");
            let taylor: Vec<f64> = (0..12).map(|power| 1.0 / factorial(power)).collect();
            let near_one = (x - x.constant(LN_2) * doublings.into()).polynomial(&taylor, 7);
            // In two steps, since 2^128 is no `f32`.
            let half = (doublings * 0.5).floor().named("half");
            let scaled = near_one.scaled(power_of_two(half));
            Self { high: scaled.high.unary(Math::Narrow), ..scaled }.scaled(power_of_two(doublings - half))
        })
    }

    fn ln(self) -> Self {
        self.unary("wide_log", |x| {
            let exponent =
                (x.high.unary(Math::ToBits) >> EXPONENT_SHIFT).to_float() - f64::from(EXPONENT_BIAS);
            let exponent = exponent.min(126.0).named("exponent");
            let near_one = x.scaled(power_of_two(-exponent));
            // The driver's logarithm, and the series for what it missed.
            let guess = near_one.high.equals(1.0).select(0.0, near_one.high.unary(Math::Log)).named("guess");
            let missed = near_one * Self::from(-guess).exp() - x.constant(1.0);
            let missed = missed + (missed.high.squared() * -0.5).unary(Math::Narrow).into();
            x.constant(LN_2) * exponent.into() + (missed + guess.into())
        })
    }

    fn sin(self) -> Self {
        self.unary("wide_sin", |x| {
            let quarters = (x.high * FRAC_2_PI).round().named("quarters");
            let rest = x - x.constant(FRAC_PI_2) * quarters.into();
            let series = |first_power: u8| {
                let taylor = |term: u8| (-1_f64).powi(term.into()) / factorial(2 * term + first_power);
                (rest * rest).polynomial(&(0..9).map(taylor).collect::<Vec<f64>>(), 5)
            };
            let wave = series(0).or_else((quarters * 0.5).unary(Math::Fract).gt(0.0), rest * series(1));
            wave.or_else((quarters * 0.25).unary(Math::Fract).lt(0.5), -wave)
        })
    }

    fn cos(self) -> Self {
        (self + self.constant(FRAC_PI_2)).sin()
    }

    fn atan2(self, x: Self) -> Self {
        self.binary(x, "wide_angle", |y, x| {
            // The driver's angle, and the series for what is left once the point is turned back by it.
            let guess = Self::from(y.high.binary(Math::Atan2, x.high).unary(Math::Narrow).named("guess"));
            let (sine, cosine) = (guess.sin(), guess.cos());
            let slope = (y * cosine - x * sine) / (x * cosine + y * sine);
            let angle =
                guess + slope + (slope.high * slope.high.squared() * (-1.0 / 3.0)).unary(Math::Narrow).into();
            y.or_else(y.high.equals(0.0) & x.high.gt(0.0), angle)
        })
    }
}

/// Of a whole number from -126 to 127.
pub fn power_of_two(exponent: Expr) -> Expr {
    ((exponent.to_uint() + EXPONENT_BIAS) << EXPONENT_SHIFT).bits_as_float()
}
