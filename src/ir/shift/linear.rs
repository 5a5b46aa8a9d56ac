//! Carrying the origin's share through arithmetic.

use super::parts::Parts;
use super::{Shifted, Shifter, origin};
use crate::ir::builder::Operands;
use crate::ir::clock::linear_operands;
use crate::ir::expr::Expr;
use crate::ir::math::Math;
use crate::ir::op::{Op, Scalar, Stage};
use crate::ir::program::Value;

impl<'a> Shifter<'a> {
    /// Any other operation on a value that has parts. `on_sums` builds it on the sums of its operands.
    pub(super) fn linear(
        &mut self,
        value: Value,
        given: &[Shifted<'a>],
        on_sums: impl Fn() -> Expr<'a>,
    ) -> Shifted<'a> {
        let (b, (op, ty, operands)) = (self.b, self.b.parts(value));
        let plain = if let Op::Exact(math) = op { Op::Math(math) } else { op };
        let placed = || given.iter().filter_map(|operand| operand.parts);
        let is_exact = plain != op || placed().any(|parts| parts.is_exact);
        let is_factor = |index: usize| given[index].parts.is_none();
        let parts = match plain {
            _ if ty.scalar != Scalar::Float => None,
            Op::Math(Math::Mix) if !is_factor(2) => {
                return b
                    .expand(Math::Mix, &operands)
                    .map_or_else(|| on_sums().into(), |e| self.shift(e.value));
            }
            Op::Math(Math::Mix) => self.blended(value, given, 2, [0, 1]),
            Op::Math(Math::Select) => {
                self.blended(value, given, 0, [1, 2]).or_else(|| self.branch(value, given))
            }
            Op::Math(math @ (Math::Min | Math::Max)) => {
                extreme(math, [term(given[0], true), term(given[1], true)])
            }
            Op::Math(Math::Abs) => given[0].parts.and_then(|x| extreme(Math::Max, [x, negated(x)])),
            Op::Math(math @ (Math::Multiply | Math::Dot)) if placed().count() == 2 => {
                self.product(math, [given[0], given[1]])
            }
            Op::Math(Math::Add | Math::Subtract) => {
                Some(self.each_part(value, given, &[0, 1], |operand| term(operand, is_exact)))
            }
            _ => linear_operands(plain, operands.len(), is_factor)
                .map(|linear| self.each_part(value, given, linear, in_parts)),
        };
        let Some(parts) = parts else { return on_sums().into() };
        let parts = self.settled(Parts {
            counts_cells: placed().all(|parts| parts.counts_cells),
            follows_operands: parts.follows_operands || placed().any(|parts| parts.follows_operands),
            is_exact,
            namesake: value,
            ..parts
        });
        let has_cancelled = parts.large.number() == Some(0.0);
        let may_cancel = match plain {
            Op::Math(Math::Add | Math::Subtract) => {
                given.iter().all(|operand| operand.parts.is_some() || operand.world.stage() <= Stage::Frame)
            }
            _ => matches!(plain, Op::Math(Math::Dot | Math::Cross)),
        };
        if let Op::Math(math @ (Math::Add | Math::Subtract)) = plain
            && let Some(world) = beside_drawn(math, given, is_exact)
        {
            return Shifted { world, parts: Some(Parts { follows_operands: true, ..parts }) };
        }
        let is_finer_joined =
            parts.sums_itself() || (may_cancel && placed().count() == 2 && !parts.counts_cells);
        let is_joined = is_finer_joined && (has_cancelled || (may_cancel && parts.is_hosted()));
        let world = if is_joined { parts.joined() } else { on_sums() };
        Shifted { world, parts: (!has_cancelled).then_some(parts) }
    }

    /// The operation on the rests of the operands that it is linear in, and again on each of their other parts.
    fn each_part(
        &self,
        value: Value,
        given: &[Shifted<'a>],
        linear: &[usize],
        split: impl Fn(Shifted<'a>) -> Parts<'a>,
    ) -> Parts<'a> {
        let (b, (op, ty, _)) = (self.b, self.b.parts(value));
        let worlds: Operands = given.iter().map(|operand| operand.world.value).collect();
        let with = |mut operands: Operands, part: fn(Parts<'a>) -> Expr<'a>| {
            linear.iter().for_each(|&index| operands[index] = part(split(given[index])).value);
            operands
        };
        let share = |part| {
            let factors = worlds.iter().map(|&factor| with_all_digits(b.expr(factor)).value).collect();
            let operands = with(factors, part);
            match op {
                // A function takes frame work from its caller as it needs it.
                Op::Argument { .. } if b.expr(operands[0]).stage() <= Stage::Frame => b.expr(operands[0]),
                Op::Exact(math) => b.math(math, &operands),
                _ => b.rebuild(op, ty, &operands),
            }
        };
        let rest = b.rebuild(op, ty, &with(worlds.clone(), |parts| parts.rest));
        Parts { large: share(|parts| parts.large), offset: share(|parts| parts.offset), ..Parts::near(rest) }
    }

    /// A blend or a choice between two operands. Where that varies, they must follow the origin alike.
    fn blended(
        &mut self,
        value: Value,
        given: &[Shifted<'a>],
        control: usize,
        sides: [usize; 2],
    ) -> Option<Parts<'a>> {
        if given[control].world.stage() <= Stage::Frame {
            return Some(self.each_part(value, given, &sides, in_parts));
        }
        let (b, [first, second]) = (self.b, [given[sides[0]].parts?, given[sides[1]].parts?]);
        let gap = self.settled(Parts {
            large: second.large - first.large,
            offset: second.offset - first.offset,
            ..second
        });
        let (op, ty, mut operands) = b.parts(value);
        (gap.large.number() == Some(0.0)).then(|| {
            operands[control] = given[control].world.value;
            [operands[sides[0]], operands[sides[1]]] = [first.rest.value, gap.joined().value];
            let [large, offset] = [first.large, first.offset].map(|part| part.widen(ty.width));
            Parts { large, offset, ..Parts::near(b.rebuild(op, ty, &operands)) }
        })
    }

    /// A choice by comparing positions, from the share of whichever side is chosen at the origin.
    fn branch(&self, value: Value, given: &[Shifted<'a>]) -> Option<Parts<'a>> {
        let (op, _, compared) = self.b.parts(self.b.parts(value).2[0]);
        let Op::Math(math @ (Math::Less | Math::LessOrEqual)) = op else { return None };
        let [left, right] = [0, 1].map(|index| term(self.known(compared[index]), false));
        let at_origin = left.share().binary(math, right.share());
        let sides = [given[1].parts?, given[2].parts?];
        piecewise(sides, |a, b| at_origin.select(a, b), |a, b| given[0].world.select(a, b))
    }

    /// Of two values that both have parts, if those cancel, as a row of the camera's matrix and a position do.
    fn product(&mut self, math: Math, given: [Shifted<'a>; 2]) -> Option<Parts<'a>> {
        let [a, b] = given.map(in_parts);
        let [near_a, near_b] = [a, b].map(|parts| parts.rest + parts.offset);
        let large = near_a.binary(math, b.large) + a.large.binary(math, near_b + b.large);
        self.probe.is_zero(large).then(|| Parts::near(near_a.binary(math, near_b)))
    }

    /// Two values that compare as these do.
    pub(super) fn compared(&mut self, a: Shifted<'a>, b: Shifted<'a>) -> Option<[Expr<'a>; 2]> {
        let is_fit = [a, b].iter().filter_map(|side| side.parts).all(Parts::sums_itself);
        let [a, b] = [a, b].map(|side| term(side, false));
        let is_exact = a.is_exact || b.is_exact;
        let gap = |to: Parts<'a>, from: Parts<'a>| Parts {
            large: to.large - from.large,
            offset: to.offset - from.offset,
            is_exact,
            ..to
        };
        // A side that is all frame work takes the other's share for nothing.
        let is_first = a.rest.number() == Some(0.0);
        let moved = self.settled(if is_first { gap(a, b) } else { gap(b, a) });
        (is_fit && moved.is_hosted())
            .then(|| if is_first { [moved.joined(), b.rest] } else { [a.rest, moved.joined()] })
    }

    /// With a plain zero for each part that has cancelled.
    pub(super) fn settled(&mut self, parts: Parts<'a>) -> Parts<'a> {
        let [large, offset] = [parts.large, parts.offset]
            .map(|part| if self.probe.is_zero(part) { self.b.float(0.0) } else { part })
            .map(|part| part.widen(parts.rest.width()));
        Parts { large, offset, ..parts }
    }
}

fn in_parts(value: Shifted) -> Parts {
    value.parts.unwrap_or_else(|| Parts::near(value.world))
}

/// A term of a sum. Frame work goes to the offset, or in an exact sum does so once the origin has moved.
fn term(value: Shifted, is_exact: bool) -> Parts {
    let (b, parts) = (value.world.builder, in_parts(value));
    if value.parts.is_some() || value.world.stage() > Stage::Frame {
        return parts;
    }
    let (world, zero, origin) = (value.world, parts.offset, origin(b));
    let has_moved = if is_exact { b.in_common(|| origin.dot(origin).gt(0.0)) } else { b.of(true) };
    Parts { rest: has_moved.select(zero, world), offset: has_moved.select(world, zero), ..parts }
}

fn negated(parts: Parts) -> Parts {
    Parts { rest: -parts.rest, large: -parts.large, offset: -parts.offset, ..parts }
}

/// `Min` or `Max`, from the share of whichever side wins at the origin.
fn extreme<'a>(math: Math, sides: [Parts<'a>; 2]) -> Option<Parts<'a>> {
    let winner = |a: Expr<'a>, b: Expr<'a>| a.binary(math, b);
    piecewise(sides, winner, winner)
}

/// One of two sides, as `at_point` picks, with the share that `at_origin` picks.
fn piecewise<'a>(
    sides: [Parts<'a>; 2],
    at_origin: impl Fn(Expr<'a>, Expr<'a>) -> Expr<'a>,
    at_point: impl Fn(Expr<'a>, Expr<'a>) -> Expr<'a>,
) -> Option<Parts<'a>> {
    let large = at_origin(sides[0].share(), sides[1].share());
    (large.stage() <= Stage::Frame).then(|| {
        let [first, second] = sides.map(|side| Parts { offset: side.offset - large, ..side }.joined());
        Parts { follows_operands: true, ..Parts::new(at_point(first, second), large) }
    })
}

/// A sum or a difference of a position and a place that only the draw knows, such as the middle of a map.
fn beside_drawn<'a>(math: Math, given: &[Shifted<'a>], is_exact: bool) -> Option<Expr<'a>> {
    let drawn = given.iter().position(|side| side.parts.is_none() && side.world.stage() == Stage::Draw)?;
    let signed = |index: usize| index == 0 || math == Math::Add;
    let parts = given[1 - drawn].hosted().filter(|parts| parts.sums_itself())?;
    let parts = Parts { is_exact, ..if signed(1 - drawn) { parts } else { negated(parts) } };
    let place = if signed(drawn) { given[drawn].world } else { -given[drawn].world };
    let share = parts.share();
    Some(parts.plus(share.unary(Math::Narrow) + place + share.unary(Math::Residue), "at_origin"))
}

/// A factor without the rounding that [`Expr::product`] gave it, which the origin would magnify.
fn with_all_digits(factor: Expr) -> Expr {
    let (b, mut inner) = (factor.builder, factor.value);
    let program = b.program();
    while matches!(program.op(inner), Op::Argument { opaque: false, .. } | Op::Splat) {
        inner = program.operands(inner)[0];
    }
    let is_narrowed = program.op(inner) == Op::Math(Math::Narrow) && program.stage(inner) == Stage::Frame;
    let unrounded = is_narrowed.then(|| b.expr(program.operands(inner)[0]));
    drop(program);
    unrounded.map_or(factor, |unrounded| unrounded.widen(factor.width()))
}
