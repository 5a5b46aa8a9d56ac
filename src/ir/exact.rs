//! Arithmetic that gives the same bits on every back end.
//!
//! Back ends are free to reorder, fuse and approximate, which moves a result by a few units in its last place.
//! A jump can turn that into a whole step, and a hash into another surface. So what a jump reads is built again
//! from [`Op::Exact`]s, in the order in which it was written.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use rustc_hash::FxHashSet;

use super::builder::{Builder, Operands};
use super::expr::{Expr, IntoExpr};
use super::math::{Math, narrow};
use super::op::{Input, Op, Reason, Scalar};
use super::program::{Value, post_order};
use super::wide::Wide;

/// An `f32` whose operators are [`Op::Exact`].
#[derive(Clone, Copy)]
pub(super) struct Rounded<'a>(pub Expr<'a>);

impl<'a> IntoExpr<'a> for Rounded<'a> {
    fn into_expr(self, _: &'a Builder) -> Expr<'a> {
        self.0
    }
}

macro_rules! operators {
    ($($name:ident $method:ident => $op:ident),*) => {$(
        impl<'a, T: IntoExpr<'a>> std::ops::$name<T> for Rounded<'a> {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                let b = self.0.builder;
                Self(b.exact(Math::$op, &[self.0.value, b.of(other).value]))
            }
        }
    )*};
}

operators!(Add add => Add, Sub sub => Subtract, Mul mul => Multiply);

/// The bits of an `f32` that hold its first 12 digits. The product of two such numbers is exact.
pub(super) const LEADING_BITS: u32 = 0xffff_f000;

/// A sea of dozens of waves is too dear to make exact, and is only ever cut at a height.
const MOST_TERMS_UNROLLED: u32 = 10;

/// So many quarter turns are first taken away at a time, so that the rest can be counted exactly.
const MANY: f64 = 524_288.0;

impl<'a> Expr<'a> {
    /// This value by `f32` arithmetic, step by step as it was written.
    ///
    /// Where it only colours pixels and changes smoothly, rounding can only move an edge by a hair, so it is
    /// left as it is.
    pub fn as_written(self) -> Self {
        let b = self.builder;
        let known = |value: Value| match b.is_shading() && b.facts(value).continuous {
            true => Some(value),
            false => b.state.borrow().as_written.get(&value).copied(),
        };
        let mut seen = FxHashSet::default();
        let enter = |value| known(value).is_none() && seen.insert(value);
        for value in post_order(&[self.value], enter, |value, out| out.extend(b.written_operands(value))) {
            let current = b.set_origin(b.facts(value).origin);
            let operands: Operands =
                b.written_operands(value).iter().map(|&v| known(v).unwrap_or(v)).collect();
            let exact = b.on_exact_operands(value, &operands);
            b.set_origin(current);
            b.inherit_label(exact, value);
            b.state.borrow_mut().as_written.extend([(value, exact), (exact, exact)]);
        }
        b.expr(known(self.value).unwrap_or(self.value))
    }

    /// This value, unless a jump reads it. That gets `exact`, which is the same but for rounding.
    pub fn or_exactly(self, exact: Self) -> Self {
        self.builder.substitute(Reason::Quicker, self, exact)
    }

    /// The same value, with only its last sums and products made exact, so many deep.
    pub(super) fn with_exact_terms(self, depth: u8) -> Self {
        let b = self.builder;
        match b.parts(self.value) {
            _ if self.facts().is_frame_work() => self.as_written(),
            (Op::Math(math @ (Math::Add | Math::Subtract | Math::Multiply)), _, operands) if depth > 0 => {
                let exact = |&operand: &Value| b.expr(operand).with_exact_terms(depth - 1).value;
                b.exact(math, &operands.iter().map(exact).collect::<Operands>())
            }
            _ => self,
        }
    }

    /// The definition of an exact `Sin` or `Cos`. It is within 1e-7 for angles up to 800,000, and beyond
    /// that as coarse as the angle is.
    pub(super) fn portable_wave(self, math: Math) -> Self {
        let leading = |x: f64| f64::from(f32::from_bits((x as f32).to_bits() & LEADING_BITS));
        let first = leading(FRAC_PI_2);
        let second = leading(FRAC_PI_2 - first);
        let third = FRAC_PI_2 - first - second;

        self.builder.plainly(|| {
            let angle = Rounded(self.builder.expr(self.builder.narrowed(self.value)));
            let many = Rounded((angle * (FRAC_2_PI / MANY)).0.trunc() * MANY);
            let angle = angle - many * first - many * second - many * third;
            let angle = Rounded(angle.0.clamp(-1e6, 1e6));
            let quarters = (angle * FRAC_2_PI).0.round().named("quarters");
            let high = ((quarters * (1.0 / 1024.0)).trunc() * 1024.0).named("most_quarters");
            let low = (Rounded(quarters) - high).0.named("other_quarters");
            // These four products, and the differences, have no rounding.
            let rest = angle - high * first - low * first - high * second - low * second;
            let rest = rest - Rounded(quarters) * third;

            let quadrant = (quarters + f64::from(math == Math::Cos)).named("quadrant");
            let is_cosine = (quadrant * 0.5).unary(Math::Fract).gt(0.0).named("is_cosine");
            let coefficient = |term: u8| {
                let taylor = |power: u8| narrow((-1_f64).powi(term.into()) / factorial(power));
                Rounded(is_cosine.select(taylor(2 * term), taylor(2 * term + 1)))
            };
            let square = rest * rest;
            let series = (1..5).rev().fold(coefficient(5), |sum, term| sum * square + coefficient(term));
            let lead = Rounded(is_cosine.select(1.0, rest));
            let wave = (lead + lead * square * series).0;
            (quadrant * 0.25).unary(Math::Fract).lt(0.5).select(wave, -wave)
        })
    }
}

pub(super) fn factorial(n: u8) -> f64 {
    (1..=n).map(f64::from).product()
}

impl Builder {
    /// What must be made exact before a value is. With none, it is taken as it stands.
    fn written_operands(&self, value: Value) -> Operands {
        let (op, ty, operands) = self.parts(value);
        let facts = self.facts(value);
        // Integers have no rounding, and `jump` has seen to whatever a graph makes one of.
        let is_left_alone = facts.literal
            || ty.scalar == Scalar::Uint
            || (facts.is_frame_work() && facts.growth.drifts)
            || (self.is_shading() && operands.iter().any(|&operand| self.facts(operand).continuous));
        match op {
            _ if is_left_alone => Operands::new(),
            Op::Substitute(Reason::Quicker) => Operands::from(&operands[1..]),
            // A hash of a fraction of time needs the very same clock everywhere.
            Op::Substitute(Reason::Finer) if self.expr(value).finer_than(Math::Fract).is_some() => {
                Operands::from(&operands[..1])
            }
            Op::Math(Math::Narrow | Math::Residue) => Operands::new(),
            Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { .. } | Op::Math(_) | Op::Lookup(_) => {
                operands
            }
            Op::Result(_) if let (Op::Call { sum_of, .. }, _, arguments) = self.parts(operands[0]) => {
                match sum_of {
                    0 => arguments,
                    1..=MOST_TERMS_UNROLLED => Operands::from_elem(self.unrolled(value).value, 1),
                    _ => Operands::new(),
                }
            }
            _ => Operands::new(),
        }
    }

    fn on_exact_operands(&self, value: Value, operands: &[Value]) -> Value {
        let (op, ty, own_operands) = self.parts(value);
        let (written, is_float) = (self.expr(value), ty.scalar == Scalar::Float);
        let is_leaf = operands.is_empty();
        let operand = |index: usize| self.expr(operands[index]);
        let exact = match op {
            _ if written.facts().literal => return self.narrowed(value),
            // In pairs even where there is an `f64`, which would round otherwise.
            Op::Cycle => self.plainly(|| {
                let rate = self.expr(own_operands[0]);
                let turns = Wide::of_frame_work(rate) * Wide::of_time(self);
                let written = (rate * self.input(Input::Time)).unary(Math::Fract);
                self.substitute(Reason::Finer, (turns - turns.floor()).high, written)
            }),
            Op::Input(input) if input != Input::Time => written,
            Op::Math(math) if is_leaf && math.is_stepped() && !written.facts().growth.drifts => written,
            _ if is_leaf && is_float => written.unary(Math::Narrow),
            _ if is_leaf => written,
            Op::Substitute(_) => operand(0),
            Op::Result(index)
                if let (Op::Call { function, sum_of: 0, .. }, ..) = self.parts(own_operands[0]) =>
            {
                self.expr(self.inline_result(function, index, operands)).as_written()
            }
            Op::Result(_) => operand(0),
            Op::Math(math) if is_float && math.rounds() => self.exact(math, operands),
            Op::Math(math @ (Math::Fract | Math::Smoothstep | Math::Mix | Math::Dot | Math::Cross)) => {
                let expansion = self.expand(math, operands).map_or(written, Expr::as_written);
                // A blend ends exactly where it is told to.
                if math == Math::Mix {
                    operand(2).equals(1.0).select(operand(1), expansion)
                } else {
                    expansion
                }
            }
            _ => self.rebuild(op, ty, operands),
        };
        exact.value
    }
}
