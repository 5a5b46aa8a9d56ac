//! Operations that jump, for wherever the jump shows: in a graph's own arithmetic, and in code.
//!
//! Each sees its operands [as they were written](Expr::as_written), so that every back end jumps at the same
//! place, and keeps time exact through the jump.

use super::builder::values;
use super::clock::{SMALL, Split};
use super::derive::Tangents;
use super::expr::{Expr, IntoExpr};
use super::math::Math;
use super::op::{Input, Reason};

/// A shader's clock is this coarse. An instant so near an edge counts as on it, or frame 7 of 10 would be frame 6.
const TICK_S: f64 = 3e-7;
/// The same for the rounding of a large value, as a share of it.
const WIDE_ROUNDING: f64 = 4e-14;

/// The same for a colour whose rate differs from pixel to pixel: a tick at 100 turns a second, and too little to see.
const TICK_IN_A_PIXEL: f64 = 3e-5;

/// How far back a cell is looked for, through sums of whole numbers.
const WHOLE_DEPTH: u8 = 8;

/// The largest `f32`s that fit each kind of integer.
const I32_RANGE: [f64; 2] = [-2_147_483_648.0, 2_147_483_520.0];
const U32_RANGE: [f64; 2] = [0.0, 4_294_967_040.0];

fn drifts(x: Expr) -> bool {
    x.facts().growth.drifts
}

fn exactly<const N: usize>(math: Math, operands: [Expr; N]) -> Expr {
    let b = operands[0].builder;
    if b.is_shading() && operands.iter().any(|operand| operand.facts().continuous) {
        return b.math(math, &values(&operands));
    }
    b.math(math, &values(&operands.map(Expr::as_written))).as_written()
}

/// 0 where `off`, which moves as `large` does, is too near it to tell.
fn snapped<'a>(off: Expr<'a>, large: Expr<'a>, rate: Option<Expr<'a>>) -> Expr<'a> {
    let b = off.builder;
    let tolerance = rate.map(|rate| rate.abs() * TICK_S).unwrap_or_else(|| {
        if b.is_shading() && !large.facts().is_uniform() {
            return b.float(TICK_IN_A_PIXEL);
        }
        let [rate] = Tangents::new(b, ["dt"]).seed(Input::Time, [b.float(1.0)]).of(large);
        rate.abs() * TICK_S + large.abs() * WIDE_ROUNDING
    });
    off.abs().lt(tolerance).select(0.0, off)
}

/// A drifting value as a small part and a large multiple of `period`.
fn small_and_whole(x: Expr, period: f64) -> [Expr; 2] {
    let b = x.builder;
    let Split { rest, large, rate } = b.split(x.value, false);
    let rest = b.expr(rest).as_written();
    b.plainly(|| {
        let (turns, rate) = (b.expr(large) / period, rate.map(|rate| b.expr(rate) / period));
        let off = rate.map_or_else(|| turns.off_whole(), |rate| rate.cycle() - rate.cycle().round());
        let off = b.substitute(Reason::Finer, snapped(off, turns, rate), turns.unary(Math::Fract));
        [rest + off * period, (turns - off + 0.5).floor().settled() * period]
    })
}

fn rounded(math: Math, x: Expr) -> Expr {
    if !drifts(x) {
        return exactly(math, [x]);
    }
    // A tie goes to an even number, so rounding repeats every two.
    let [small, whole] = small_and_whole(x, if math == Math::Round { 2.0 } else { 1.0 });
    x.builder.substitute(Reason::Finer, small.unary(math).binary(Math::Add, whole), x.unary(math))
}

pub fn floor(x: Expr) -> Expr {
    rounded(Math::Floor, x)
}

pub fn ceil(x: Expr) -> Expr {
    rounded(Math::Ceil, x)
}

/// A tie goes to the even number.
pub fn round(x: Expr) -> Expr {
    rounded(Math::Round, x)
}

pub fn trunc(x: Expr) -> Expr {
    if drifts(x) { x.lt(0.0).select(ceil(x), floor(x)) } else { exactly(Math::Trunc, [x]) }
}

pub fn fract(x: Expr) -> Expr {
    if !drifts(x) {
        return exactly(Math::Fract, [x]);
    }
    let [small, _] = small_and_whole(x, 1.0);
    x.builder.substitute(Reason::Finer, small.unary(Math::Fract), x.unary(Math::Fract))
}

/// A quotient jumps from huge to 0 where its divisor is zero. A back end that spread a factor over the divisor's
/// terms would leave a hair there instead.
pub fn divide<'a>(x: Expr<'a>, divisor: Expr<'a>) -> Expr<'a> {
    let facts = divisor.facts();
    let is_left =
        x.builder.is_shading() || facts.is_frame_work() || facts.growth.any() || divisor.is_clear_of_zero();
    (x / if is_left { divisor } else { divisor.with_exact_terms(3) }).flat_under_huge(divisor)
}

/// What is left after dividing, with the sign of `divisor`; 0 where that is 0.
pub fn modulo<'a>(x: Expr<'a>, divisor: Expr<'a>) -> Expr<'a> {
    let x = match moving_cell(x) {
        Some([near, passed]) if divisor.numbers().is_some() && divisor.is_whole(0) => {
            near + modulo(passed, divisor).unary(Math::Narrow)
        }
        _ => x,
    };
    let left = x - divisor * floor(x / divisor);
    let (left, bound) = if drifts(x) { (left, divisor) } else { (left.as_written(), divisor.as_written()) };
    // Where the quotient rounds across a whole number, a hair less than nothing or a whole divisor is left.
    let is_inside = (left * bound.sign()).gt(0.0) & left.abs().lt(bound.abs());
    // A long period of the clock itself is still too large for an `f32` at the end of it.
    let is_short =
        divisor.numbers().is_some_and(|numbers| numbers.iter().all(|number| number.abs() <= SMALL));
    let is_bounded = drifts(x) && (is_short || !left.facts().is_frame_work());
    let written =
        if is_bounded { (x / divisor).unary(Math::Fract).binary(Math::Multiply, divisor) } else { left };
    x.builder.substitute(Reason::Finer, is_inside.select(left, 0.0), written)
}

/// What is left after dividing, with the sign of `x`; 0 where `divisor` is 0.
pub fn remainder<'a>(x: Expr<'a>, divisor: Expr<'a>) -> Expr<'a> {
    if drifts(x) || moving_cell(x).is_some() {
        let left = modulo(x, divisor.abs());
        return (x.lt(0.0) & left.gt(0.0)).select(left - divisor.abs(), left);
    }
    let is_negative = less(x, 0.0);
    let left = modulo(is_negative.select(-x, x), divisor.abs());
    is_negative.select(-left, left)
}

fn compared<'a>(math: Math, a: Expr<'a>, b: impl IntoExpr<'a>) -> Expr<'a> {
    let b = a.builder.of(b);
    if !drifts(a) && !drifts(b) {
        return exactly(math, [a, b]);
    }
    let gap = a - b;
    let gap =
        if gap.facts().is_frame_work() { snapped(gap, if drifts(a) { a } else { b }, None) } else { gap };
    gap.binary(math, 0.0)
}

pub fn less<'a>(a: Expr<'a>, b: impl IntoExpr<'a>) -> Expr<'a> {
    compared(Math::Less, a, b)
}

pub fn at_most<'a>(a: Expr<'a>, b: impl IntoExpr<'a>) -> Expr<'a> {
    compared(Math::LessOrEqual, a, b)
}

pub fn equal<'a>(a: Expr<'a>, b: impl IntoExpr<'a>) -> Expr<'a> {
    compared(Math::Equal, a, b)
}

/// 0 below the edge, and 1 from there on.
pub fn step<'a>(edge: Expr<'a>, x: Expr<'a>) -> Expr<'a> {
    if drifts(edge) || drifts(x) { at_most(edge, x).select(1.0, 0.0) } else { exactly(Math::Step, [edge, x]) }
}

pub fn sign(x: Expr) -> Expr {
    if drifts(x) {
        less(-x, 0.0).select(1.0, less(x, 0.0).select(-1.0, 0.0))
    } else {
        exactly(Math::Sign, [x])
    }
}

/// The number of a cell of a scrolling lattice, as a small whole number and the count of cells that have passed.
/// Integers and remainders can then go on telling cells apart after an `f32` no longer can.
fn moving_cell(x: Expr) -> Option<[Expr; 2]> {
    let (b, growth) = (x.builder, x.facts().growth);
    if !growth.counts_cells || growth.drifts || !x.is_whole(WHOLE_DEPTH) {
        return None;
    }
    let Split { rest, large, .. } = b.split(x.value, true);
    b.facts(large).is_frame_work().then(|| [b.expr(rest).clamp(I32_RANGE[0], I32_RANGE[1]), b.expr(large)])
}

/// As WGSL's `i32(x)`, in two's complement.
pub fn to_i32(x: Expr) -> Expr {
    to_integer(x, I32_RANGE, |x| x.to_uint())
}

/// As WGSL's `u32(x)`.
pub fn to_u32(x: Expr) -> Expr {
    // From 2^31 up an `f32` is a whole number, and the one 2^32 lower has the same bits.
    to_integer(x, U32_RANGE, |x| x.le(I32_RANGE[1]).select(x, x - 2_f64.powi(32)).to_uint())
}

fn to_integer(x: Expr, [least, most]: [f64; 2], convert: fn(Expr) -> Expr) -> Expr {
    if let Some([near, passed]) = moving_cell(x) {
        let passed = passed.clamp(I32_RANGE[0], I32_RANGE[1]);
        let bits =
            near.to_uint() + passed.unary(Math::Narrow).to_uint() + passed.unary(Math::Residue).to_uint();
        return if least < 0.0 { bits } else { x.lt(0.0).select(0_u32, bits) };
    }
    if !drifts(x) {
        return convert(x.as_written().clamp(least, most));
    }
    let whole = trunc(x);
    let whole = whole.lt(least).select(least, whole.gt(most).select(most, whole));
    let bits = match whole.facts().is_frame_work() {
        true => convert(whole.unary(Math::Narrow)) + whole.unary(Math::Residue).to_uint(),
        false => convert(whole),
    };
    x.builder.substitute(Reason::Finer, bits, whole.to_uint())
}

/// An integer as a float. One that was just made from time keeps all its digits.
pub fn to_float(bits: Expr, is_signed: bool) -> Expr {
    let converted = if is_signed { bits.signed_to_float() } else { bits.to_float() };
    bits.finer_than(Math::ToUint).unwrap_or(converted)
}

/// The bits of an `f32`. Zero has no sign, since GPUs do not keep it.
pub fn to_bits(x: Expr) -> Expr {
    let x = x.as_written();
    x.equals(0.0).select(0_u32, x.unary(Math::ToBits))
}
