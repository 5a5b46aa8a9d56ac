//! Exact time.
//!
//! An `f32` of seconds steps by 62 ms after a week. So a value that grows with time is split into a small rest
//! and a large part, which is worked out to more digits. Where it reaches something periodic, only the large
//! part's fraction is kept; where two such values cancel, their large parts meet first.

use std::f64::consts::TAU;

use super::builder::Builder;
use super::expr::Expr;
use super::facts::Facts;
use super::jump;
use super::math::Math;
use super::op::{Input, Op, Reason, Stage};
use super::program::{Value, post_order};

/// An `f32` holds a number below this to four millionths.
pub(super) const SMALL: f64 = 64.0;

/// A value as `rest + large`.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub rest: Value,
    pub large: Value,
    /// If `large` is just this times time: frame work that holds steady, or changes only in steps.
    pub rate: Option<Value>,
}

/// The operands that an operation is linear in, if all its others are factors.
pub(super) fn linear_operands(
    op: Op,
    count: usize,
    is_factor: impl Fn(usize) -> bool,
) -> Option<&'static [usize]> {
    Some(match op {
        Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { .. } => &[0, 1, 2, 3][..count],
        Op::Math(Math::Negate | Math::Add | Math::Subtract) => &[0, 1][..count],
        Op::Math(Math::Multiply | Math::Dot | Math::Cross | Math::Divide) if is_factor(1) => &[0],
        Op::Math(Math::Multiply | Math::Dot | Math::Cross) if is_factor(0) => &[1],
        Op::Math(Math::Select) if is_factor(0) => &[1, 2],
        _ => return None,
    })
}

impl Builder {
    /// Unless `with_cells`, the numbers of moving cells stay in the rest.
    pub(super) fn split(&self, root: Value, with_cells: bool) -> Split {
        let grows = |facts: Facts| facts.growth.drifts || (with_cells && facts.growth.counts_cells);
        let known = |value: Value| {
            if grows(self.facts(value)) {
                return self.state.borrow().splits.get(&(value, with_cells)).copied();
            }
            let zero = self.float(0.0).widen(self.expr(value).width()).value;
            Some(Split { rest: value, large: zero, rate: Some(zero) })
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let enter = |value| grows(self.facts(value)) && known(value).is_none() && seen.insert(value);
        for value in post_order(&[root], enter, |value, out| out.extend(self.program().sources(value))) {
            let split = self.split_one(value, with_cells, &known).unwrap_or_else(|| Split {
                rest: self.float(0.0).widen(self.expr(value).width()).value,
                large: value,
                rate: None,
            });
            self.state.borrow_mut().splits.insert((value, with_cells), split);
        }
        known(root).unwrap_or(Split { rest: root, large: root, rate: None })
    }

    /// `None` if all of the value must count as large.
    fn split_one(
        &self,
        value: Value,
        with_cells: bool,
        known: &dyn Fn(Value) -> Option<Split>,
    ) -> Option<Split> {
        let (op, ty, operands) = self.parts(value);
        let facts = self.facts(value);
        let of = |index: usize| self.facts(operands[index]);
        let is_factor = |index: usize| of(index).is_frame_work() && !of(index).growth.any();
        // As in `time - start`, what is added to the clock itself may be as large as it is.
        let is_small = |&operand: &Value| {
            let term = self.expr(operand);
            let is_modest = term.numbers().is_none_or(|numbers| numbers.iter().all(|n| n.abs() <= SMALL));
            term.facts().growth.any() || (term.stage() == Stage::Constant && is_modest)
        };
        let magnifies = |factor: usize| {
            let rest = known(operands[1 - factor]).and_then(|split| self.expr(split.rest).number());
            is_factor(factor) && self.expr(operands[factor]).is_likely_large() && rest != Some(0.0)
        };
        let linear: &[usize] = match op {
            Op::Input(Input::Time) => {
                return Some(Split {
                    rest: self.float(0.0).value,
                    large: value,
                    rate: Some(self.float(1.0).value),
                });
            }
            // Splitting a count of frames would make two of its values round differently.
            _ if facts.is_frame_work() && !facts.continuous => return None,
            Op::Substitute(_) if of(0).growth.any() => return known(operands[0]),
            Op::Math(Math::Mix) => {
                return Some(self.split(self.expand(Math::Mix, &operands)?.value, with_cells));
            }
            Op::Math(Math::Add | Math::Subtract)
                if facts.is_frame_work() && !operands.iter().all(is_small) =>
            {
                return None;
            }
            Op::Math(Math::Multiply) if facts.is_frame_work() && (magnifies(0) || magnifies(1)) => {
                return None;
            }
            _ => linear_operands(op, operands.len(), is_factor)?,
        };
        let rebuilt = |part: fn(Split) -> Option<Value>| {
            let mut parts = operands.clone();
            for &index in linear {
                parts[index] = part(known(operands[index])?)?;
            }
            Some(match op {
                // Plain time leaves nothing behind, and a function needs no parameter for that.
                Op::Argument { .. } if self.expr(parts[0]).number() == Some(0.0) => parts[0],
                Op::Math(math @ (Math::Multiply | Math::Dot)) => {
                    self.expr(parts[0]).product(math, self.expr(parts[1])).value
                }
                _ => self.rebuild(op, ty, &parts).value,
            })
        };
        let rate = rebuilt(|split| split.rate).filter(|&rate| !self.facts(rate).continuous);
        Some(Split {
            rest: rebuilt(|split| Some(split.rest))?,
            large: rebuilt(|split| Some(split.large))?,
            rate,
        })
    }
}

impl<'a> Expr<'a> {
    /// The same value but for whole periods, without the part that grows with time.
    /// Use it on the way into anything that repeats with this period.
    pub fn wrap_time(self, period: f64) -> Self {
        let b = self.builder;
        if !self.facts().growth.drifts {
            return self;
        }
        let Split { rest, large, rate } = b.split(self.value, false);
        let passed = b.plainly(|| match rate {
            Some(rate) => (b.expr(rate) / period).cycle() * period,
            None => {
                // Each wrap across the surface is a jump between two pixels, so those are kept far apart.
                let periods =
                    if b.facts(large).is_frame_work() { 1.0 } else { (SMALL / period).floor().max(1.0) };
                (b.expr(large) * (1.0 / (periods * period))).off_whole() * (periods * period)
            }
        });
        let wrapped = b.expr(rest) + passed;
        b.inherit_label(wrapped.value, self.value);
        // A hash of a count of frames must not depend on where it was wrapped.
        if self.facts().continuous { wrapped } else { b.substitute(Reason::Quicker, wrapped, self) }
    }

    /// How far a large value lies from the nearest whole number.
    pub(super) fn off_whole(self) -> Self {
        let off = match self.facts().is_frame_work() {
            true => self.binary(Math::Subtract, (self + 0.5).floor()),
            false => self.builder.wide(self.value, None).off_whole(),
        };
        self.builder.substitute(Reason::Finer, off, self.unary(Math::Fract))
    }

    /// A large value, worked out to more digits and then rounded. Frame work always is.
    pub(super) fn settled(self) -> Self {
        if self.facts().is_frame_work() {
            return self;
        }
        self.builder.substitute(Reason::Finer, self.builder.wide(self.value, None).high, self)
    }

    /// `Add` or `Subtract`, with no digits lost where one operand's growth cancels the other's.
    pub(super) fn sum(self, math: Math, other: Self) -> Self {
        let (b, plain) = (self.builder, self.binary(math, other));
        let [first, second] = [self, other].map(|operand| operand.facts().growth);
        if !(first.any() && second.any()) || b.is_plain() {
            return plain;
        }
        if math == Math::Subtract && other.finer_than(Math::Floor).is_some_and(|x| x.value == self.value) {
            return jump::fract(self);
        }
        let facts = plain.facts();
        if facts.is_frame_work() || !facts.continuous {
            return plain;
        }
        let Split { rest, large, .. } = b.split(plain.value, true);
        // Two patterns that each fade in with time are not worth the extra digits at every point.
        if !b.facts(large).is_frame_work() && !facts.growth.counts_cells {
            return plain;
        }
        b.substitute(Reason::Finer, b.expr(rest).binary(Math::Add, b.expr(large).settled()), plain)
    }

    /// `Multiply` or `Dot`. Distance magnifies a driver's error in a factor, so that is worked out afresh.
    pub(super) fn product(self, math: Math, other: Self) -> Self {
        let b = self.builder;
        let checked = |factor: Self, of: Self| {
            let [factor_facts, of] = [factor, of].map(Self::facts);
            let is_magnified = factor_facts.approximate && of.far && !of.growth.drifts;
            let holds_steady = factor_facts.stage == Stage::Frame && !factor_facts.is_animated();
            if is_magnified && holds_steady && !b.is_shading() && !b.is_plain() {
                factor.unary(Math::Narrow)
            } else {
                factor
            }
        };
        checked(self, other).stretchable_by(other).binary(math, checked(other, self).stretchable_by(self))
    }

    /// `x`, if this is a finer form of `math(x)`.
    pub(super) fn finer_than(self, math: Math) -> Option<Self> {
        let b = self.builder;
        let (Op::Substitute(Reason::Finer), _, forms) = b.parts(self.value) else { return None };
        let (op, _, operands) = match b.parts(forms[1]) {
            (Op::Splat, _, scalar) => b.parts(scalar[0]),
            written => written,
        };
        (op == Op::Math(math)).then(|| b.expr(operands[0]).widen(self.width()))
    }

    pub(super) fn cycle(self) -> Self {
        if self.number() == Some(0.0) {
            return self;
        }
        let (op, ty, operands) = self.builder.parts(self.value);
        if op == Op::Splat {
            return self.builder.expr(operands[0]).cycle().widen(ty.width);
        }
        // A scroll along one axis needs one clock.
        if op == Op::Compose && self.numbers().is_some_and(|rates| rates[..ty.width.into()].contains(&0.0)) {
            let parts: Vec<Expr> = operands.iter().map(|&rate| self.builder.expr(rate).cycle()).collect();
            return self.builder.compose(&parts);
        }
        self.builder.insert(Op::Cycle, ty, &[self.value])
    }

    pub fn sin(self) -> Self {
        self.wrap_time(TAU).unary(Math::Sin)
    }

    pub fn cos(self) -> Self {
        self.wrap_time(TAU).unary(Math::Cos)
    }

    /// `x - floor(x)`.
    pub fn fract(self) -> Self {
        self.wrap_time(1.0).unary(Math::Fract)
    }
}
