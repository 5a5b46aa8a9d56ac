//! Simplifying as values are inserted, and expanding compound primitives.

use smallvec::SmallVec;

use super::builder::{Builder, Operands};
use super::expr::Expr;
use super::math::{Math, narrow};
use super::op::{Op, Reason, Scalar, Type};
use super::program::{Program, Value};

/// One component of a value that is not itself a splat, swizzle or composition.
type Component = (Value, u8);
type Components = SmallVec<Component, 4>;

fn push_components(program: &Program, value: Value, out: &mut Components) {
    let width = program.ty(value).width;
    let operands = program.operands(value);
    // These three are normalised as they are built, so this goes at most two deep.
    match program.op(value) {
        Op::Splat => (0..width).for_each(|_| push_components(program, operands[0], out)),
        Op::Compose => operands.iter().for_each(|&part| push_components(program, part, out)),
        Op::Swizzle(picks) => out.extend(picks[..width.into()].iter().map(|&pick| (operands[0], pick))),
        _ => out.extend((0..width).map(|index| (value, index))),
    }
}

impl Builder {
    /// Joins values end to end, up to four components in all.
    pub fn compose(&self, parts: &[Expr]) -> Expr<'_> {
        let mut components = Components::new();
        parts.iter().for_each(|part| push_components(&self.program(), part.value, &mut components));
        self.gather(&components)
    }

    /// Picks components by index. A scalar has every component.
    pub(super) fn swizzle(&self, source: Value, picks: &[u8]) -> Expr<'_> {
        let mut all = Components::new();
        push_components(&self.program(), source, &mut all);
        let pick = |&index: &u8| all[if all.len() == 1 { 0 } else { usize::from(index) }];
        self.gather(&picks.iter().map(pick).collect::<Components>())
    }

    fn gather(&self, components: &[Component]) -> Expr<'_> {
        let ty = self.program().ty(components[0].0).with_width(components.len() as u8);
        if ty.width > 1 && components.iter().all(|component| *component == components[0]) {
            return self.gather(&components[..1]).widen(ty.width);
        }
        let same_vector = |a: &Component, b: &Component| a.0 == b.0 && self.program().ty(a.0).width > 1;
        let run = |run: &[Component]| {
            let source = run[0].0;
            let picks = std::array::from_fn(|i| run.get(i).map_or(0, |component| component.1));
            let whole = (0..self.program().ty(source).width).eq(run.iter().map(|component| component.1));
            let ty = ty.with_width(run.len() as u8);
            if whole { source } else { self.insert(Op::Swizzle(picks), ty, &[source]).value }
        };
        match *components.chunk_by(same_vector).map(run).collect::<Operands>() {
            [only] => self.expr(only),
            ref parts => self.insert(Op::Compose, ty, parts),
        }
    }

    /// A raw primitive. The caller keeps to the conditions in the documentation of [`Math`].
    pub(super) fn math(&self, op: Math, operands: &[Value]) -> Expr<'_> {
        self.primitive(op, false, operands)
    }

    /// An [`Op::Exact`], on floats that are already `f32`s or on literals.
    pub(super) fn exact(&self, op: Math, operands: &[Value]) -> Expr<'_> {
        let operands: Operands = operands.iter().map(|&operand| self.narrowed(operand)).collect();
        self.primitive(op, true, &operands)
    }

    /// A literal as `f32` arithmetic gives it. Any other value is left as it is.
    pub(super) fn narrowed(&self, value: Value) -> Value {
        let (ty, numbers) = (self.program().ty(value), self.program().narrow_numbers(value));
        numbers.map_or(value, |numbers| self.literal(ty.scalar, &numbers[..ty.width.into()]).value)
    }

    fn primitive(&self, op: Math, is_exact: bool, operands: &[Value]) -> Expr<'_> {
        if self.is_core_only.get()
            && let Some(simpler) = self.in_core_primitives(op, is_exact, operands)
        {
            return simpler;
        }
        let program = self.program();
        let (mut slots, mut literals) = ([Value::default(); 3], 0);
        // Of the result, and of the work, which is done on a splat's scalar where it can be.
        let (mut width, mut narrow_width) = (1, 1);
        for (slot, &operand) in slots.iter_mut().zip(operands) {
            let is_splat = program.op(operand) == Op::Splat && !matches!(op, Math::Dot | Math::Cross);
            *slot = if is_splat { program.operands(operand)[0] } else { operand };
            literals += usize::from(program.is_literal(operand));
            if op != Math::Dot {
                width = width.max(program.ty(operand).width);
                narrow_width = narrow_width.max(program.ty(*slot).width);
            }
        }
        let operands = &slots[..operands.len()];
        let scalar = op.result().unwrap_or_else(|| program.ty(operands[operands.len() - 1]).scalar);
        let ty = Type { scalar, width: narrow_width };
        drop(program);

        let result = if literals == operands.len() {
            let folded = self.fold(op, ty, operands);
            if is_exact { self.expr(self.narrowed(folded.value)) } else { folded }
        } else if is_exact {
            self.trivial(op, ty, operands).unwrap_or_else(|| self.insert(Op::Exact(op), ty, operands))
        } else if let Some(simpler) = self.simplify(op, ty, operands, literals > 0) {
            simpler
        } else {
            self.insert(Op::Math(op), ty, operands)
        };
        result.widen(width)
    }

    fn fold(&self, op: Math, ty: Type, operands: &[Value]) -> Expr<'_> {
        if !op.is_core() {
            let trivial = self.trivial(op, ty, operands).map(|result| result.widen(ty.width));
            return trivial.or_else(|| self.expand(op, operands)).unwrap_or_else(|| self.float(0.0));
        }
        let apply = |numbers: fn(&Program, Value) -> Option<[f64; 4]>| {
            let given =
                |i: usize| operands.get(i).and_then(|&v| numbers(&self.program(), v)).unwrap_or_default();
            let [a, b, c] = [0, 1, 2].map(given);
            [0, 1, 2, 3].map(|i| op.apply(ty.scalar, [a[i], b[i], c[i]]).unwrap_or_default())
        };
        let wide = apply(Program::numbers);
        let in_f32 = match op {
            _ if ty.scalar != Scalar::Float => wide,
            Math::Narrow | Math::Residue => wide,
            Math::Sin | Math::Cos => self.expr(operands[0]).portable_wave(op).numbers().unwrap_or_default(),
            _ => apply(Program::narrow_numbers),
        };
        self.folded_literal(ty.scalar, &wide[..ty.width.into()], &in_f32)
    }

    /// The number in every component of a literal, if `f32` arithmetic agrees on it.
    fn sure_number(&self, value: Value) -> Option<f64> {
        let program = self.program();
        let number = program.number(value)?;
        (program.ty(value).scalar != Scalar::Float || program.narrow_numbers(value)?[0] == narrow(number))
            .then_some(number)
    }

    /// Where a literal operand leaves nothing to compute.
    fn trivial(&self, op: Math, ty: Type, operands: &[Value]) -> Option<Expr<'_>> {
        let operand = |i: usize| self.expr(operands[i]);
        let number = |i: usize| operands.get(i).and_then(|&value| self.sure_number(value));
        let is_float = ty.scalar == Scalar::Float;
        Some(match (op, number(0), number(1), number(2)) {
            (Math::Add | Math::Subtract | Math::Xor | Math::Or, _, Some(0.0), _)
            | (Math::ShiftLeft | Math::ShiftRight, _, Some(0.0), _)
            | (Math::Multiply | Math::Divide, _, Some(1.0), _)
            | (Math::Multiply | Math::Divide | Math::And, Some(0.0), ..)
            | (Math::Mix, _, _, Some(0.0)) => operand(0),
            (Math::Add | Math::Xor | Math::Or, Some(0.0), ..)
            | (Math::Multiply | Math::Select, Some(1.0), ..)
            | (Math::Multiply | Math::And, _, Some(0.0), _)
            | (Math::Mix, _, _, Some(1.0)) => operand(1),
            (Math::And, Some(1.0), ..) if ty.scalar == Scalar::Bool => operand(1),
            (Math::Select, Some(0.0), ..) | (Math::Mix, Some(0.0), Some(1.0), _) => operand(2),
            (Math::Subtract, Some(0.0), ..) | (Math::Multiply, Some(-1.0), ..) if is_float => -operand(1),
            (Math::Multiply, _, Some(-1.0), _) => -operand(0),
            _ => return None,
        })
    }

    fn simplify(&self, op: Math, ty: Type, operands: &[Value], has_literal: bool) -> Option<Expr<'_>> {
        let operand = |i: usize| self.expr(operands[i]);
        let op_of = |i: usize| self.program().op(operands[i]);
        let quicker =
            |simpler| self.substitute(Reason::Quicker, simpler, self.insert(Op::Math(op), ty, operands));
        let is_narrow = || matches!(op_of(0), Op::Exact(_) | Op::Math(Math::Narrow));
        match (op, operands) {
            (Math::Min | Math::Max, [a, b]) | (Math::Select, [_, a, b]) | (Math::Mix, [a, b, _])
                if a == b =>
            {
                Some(self.expr(*a))
            }
            (Math::Multiply, [a, b]) if a == b && op_of(0) == Op::Math(Math::Sqrt) => {
                let square = self.program().operands(*a)[0];
                Some(quicker(self.expr(square)))
            }
            (Math::Saturate, _) if matches!(op_of(0), Op::Math(Math::Saturate | Math::Smoothstep)) => {
                Some(operand(0))
            }
            (Math::Narrow, _) if is_narrow() => Some(operand(0)),
            (Math::Residue, _) if is_narrow() => Some(self.float(0.0)),
            (Math::Negate, _) => operand(0).negated(),
            (Math::Add, _)
                if operand(1).negated().is_some() || operand(1).number().is_some_and(|b| b < 0.0) =>
            {
                Some(operand(0).binary(Math::Subtract, -operand(1)))
            }
            (Math::Dot, _) if operand(0).width() == 1 => Some(operand(0).binary(Math::Multiply, operand(1))),
            _ if !has_literal => None,
            _ => self.trivial(op, ty, operands).or_else(|| match op {
                Math::Subtract if ty.scalar == Scalar::Float => {
                    self.undone(operands[0], operands[1]).map(quicker)
                }
                Math::Dot => self.sparse_dot(operand(0), operand(1)),
                _ => None,
            }),
        }
    }

    /// `a - b`, where that undoes what one of them did: artists centre UVs, and invert masks twice.
    fn undone(&self, a: Value, b: Value) -> Option<Expr<'_>> {
        let operands_of = |value: Value, math: Math| {
            let (op, _, operands) = self.parts(value);
            (op == Op::Math(math)).then_some(operands)
        };
        if let Some(sum) = operands_of(a, Math::Add).filter(|sum| sum[1] == b) {
            return Some(self.expr(sum[0]));
        }
        let limited = operands_of(b, Math::Saturate).filter(|_| self.expr(a).number() == Some(1.0))?;
        let inverse = operands_of(limited[0], Math::Subtract).filter(|inverse| inverse[0] == a)?;
        Some(self.expr(inverse[1]).saturate())
    }

    /// Derivatives take many dot products with an axis.
    fn sparse_dot<'a>(&'a self, a: Expr<'a>, b: Expr<'a>) -> Option<Expr<'a>> {
        let (weights, vector) = if a.numbers().is_some() { (a, b) } else { (b, a) };
        let mut used = (0..vector.width()).filter(|&i| self.sure_number(weights.at(i).value) != Some(0.0));
        match (used.next(), used.next()) {
            (None, _) => Some(self.float(0.0)),
            (Some(i), None) => Some(vector.at(i).binary(Math::Multiply, weights.at(i))),
            _ => None,
        }
    }

    /// A compound primitive in terms of others: the definition that folding, derivatives and the CPU use.
    pub(super) fn expand(&self, op: Math, operands: &[Value]) -> Option<Expr<'_>> {
        let [a, b, c] = [0, 1, 2].map(|i| self.expr(operands[i.min(operands.len() - 1)]));
        self.plainly(|| {
            Some(match op {
                Math::Sign => a.gt(0.0).select(1.0, a.lt(0.0).select(-1.0, 0.0)),
                Math::Ceil => -(-a).floor(),
                Math::Trunc => a.lt(0.0).select(-(-a).floor(), a.floor()),
                Math::Fract => a - a.floor(),
                Math::Saturate => a.max(0.0).min(1.0),
                Math::Step => a.le(b).select(1.0, 0.0),
                Math::Smoothstep => ((c - a) / (b - a)).ease(),
                Math::Mix => a + (b - a) * c,
                Math::Dot => (1..a.width()).fold(a.x() * b.x(), |sum, i| sum + a.at(i) * b.at(i)),
                Math::Cross => a.pick("yzx") * b.pick("zxy") - a.pick("zxy") * b.pick("yzx"),
                _ => return None,
            })
        })
    }

    /// The same, and also for the few core primitives that a language need not spell.
    fn in_core_primitives(&self, op: Math, is_exact: bool, operands: &[Value]) -> Option<Expr<'_>> {
        let first = self.expr(operands[0]);
        match op {
            Math::Sin | Math::Cos if is_exact => Some(first.portable_wave(op)),
            Math::Residue => Some(first.binary(Math::Subtract, first.unary(Math::Narrow))),
            _ => self.expand(op, operands),
        }
    }

    /// The operation `op` on other operands, simplified afresh.
    pub(super) fn rebuild(&self, op: Op, ty: Type, operands: &[Value]) -> Expr<'_> {
        let exprs = || operands.iter().map(|&value| self.expr(value)).collect::<SmallVec<Expr, 4>>();
        match op {
            Op::Splat => self.expr(operands[0]).widen(ty.width),
            Op::Compose => self.compose(&exprs()),
            Op::Swizzle(picks) => self.swizzle(operands[0], &picks[..ty.width.into()]),
            Op::Math(math) => self.math(math, operands),
            Op::Exact(math) => self.exact(math, operands),
            Op::Substitute(why) => self.substitute(why, self.expr(operands[0]), self.expr(operands[1])),
            Op::Lookup(id) => {
                let table = self.program().table(id).clone();
                self.lookup(ty.scalar, &table, self.expr(operands[0]))
            }
            Op::Cycle => self.expr(operands[0]).cycle(),
            Op::ScreenSlope(axis) => self.expr(operands[0]).screen_slope(axis),
            Op::Call { function, sum_of, .. } => self.call(function, operands, sum_of),
            Op::Result(index) => self.result(operands[0], index),
            Op::Foreign { id, .. } => self.foreign(id, &exprs(), ty.width),
            _ => self.insert(op, ty, operands),
        }
    }
}
