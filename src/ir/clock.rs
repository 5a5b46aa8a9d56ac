//! Exact time.
//!
//! An `f32` of seconds steps by 62 ms after a week. So when a value reaches something periodic, its
//! term `rate * time` is taken out and replaced by [`Op::Cycle`], which every back end wraps exactly.

use std::f64::consts::TAU;

use super::builder::Builder;
use super::expr::Expr;
use super::op::{Input, Math, Op, Stage};
use super::program::{Program, Value, post_order};

/// A bit for each operand in which `op` is linear while the others hold steady; 0 if no drift gets through.
pub(super) fn linear_operands(program: &Program, op: Op, operands: &[Value]) -> u8 {
    let steady = |i: usize| program.stage(operands[i]) <= Stage::Frame && !program.is_animated(operands[i]);
    match op {
        Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { opaque: false, .. } => 0b1111,
        Op::Math(Math::Negate | Math::Add | Math::Subtract) => 0b11,
        Op::Math(Math::Multiply | Math::Dot | Math::Divide) if steady(1) => 0b01,
        Op::Math(Math::Multiply | Math::Dot) if steady(0) => 0b10,
        Op::Math(Math::Mix) if steady(2) => 0b011,
        Op::Math(Math::Select) if steady(0) => 0b110,
        _ => 0,
    }
}

impl Builder {
    /// Splits a value into `rest + rate * time`, where `rate` is the same everywhere and always.
    pub(super) fn split_drift(&self, root: Value) -> (Expr<'_>, Expr<'_>) {
        let known = |value: Value| match self.facts(value).drifts {
            true => self.state.borrow().splits.get(&value).copied(),
            false => Some((value, self.float(0.0).widen(self.expr(value).width()).value)),
        };
        // Its place in the table is taken now, and filled in before anything reads it.
        let is_new = |value| {
            known(value).is_none() && self.state.borrow_mut().splits.insert(value, (value, value)).is_none()
        };
        let enter = |value| self.facts(value).drifts && is_new(value);
        for value in post_order(&[root], enter, |value, out| out.extend(self.program().operands(value))) {
            let (op, ty, operands) = self.parts(value);
            let linear = linear_operands(&self.program(), op, &operands);
            let (mut rests, mut rates) = (operands.clone(), operands.clone());
            for index in (0..operands.len()).filter(|index| linear >> index & 1 == 1) {
                (rests[index], rates[index]) = known(operands[index]).unwrap_or_default();
            }
            let (rest, rate) = match op {
                Op::Input(Input::Time) => (self.float(0.0), self.float(1.0)),
                // Plain time leaves nothing behind, and a function needs no parameter for that.
                Op::Argument { .. } if self.expr(rests[0]).number() == Some(0.0) => {
                    (self.expr(rests[0]), self.rebuild(op, ty, &rates))
                }
                _ => (self.rebuild(op, ty, &rests), self.rebuild(op, ty, &rates)),
            };
            self.inherit_label(rest.value, value);
            self.state.borrow_mut().splits.insert(value, (rest.value, rate.value));
        }
        let (rest, rate) = known(root).unwrap_or_default();
        (self.expr(rest), self.expr(rate))
    }
}

impl Expr<'_> {
    /// The same value but for whole periods, without the part that grows with time.
    /// Use it on the way into anything that repeats with this period.
    pub fn wrap_time(self, period: f64) -> Self {
        let builder = self.builder;
        if !builder.facts(self.value).drifts {
            return self;
        }
        let (rest, rate) = builder.split_drift(self.value);
        let wrapped = rest + (rate / period).cycle() * period;
        builder.inherit_label(wrapped.value, self.value);
        wrapped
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
