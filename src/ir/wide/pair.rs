//! A number as the sum of two `f32`s, after Dekker (1971) and Knuth.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::ir::builder::Builder;
use crate::ir::exact::{LEADING_BITS, Rounded};
use crate::ir::expr::Expr;
use crate::ir::math::Math;
use crate::ir::op::Input;

/// `high` is the `f32` nearest the sum. A boolean is held in `high` alone.
#[derive(Clone, Copy)]
pub struct Wide<'a> {
    pub high: Expr<'a>,
    pub low: Expr<'a>,
}

impl<'a> From<Expr<'a>> for Wide<'a> {
    fn from(high: Expr<'a>) -> Self {
        Self { high, low: high.builder.float(0.0) }
    }
}

impl<'a> Wide<'a> {
    pub fn of_frame_work(value: Expr<'a>) -> Self {
        Self { high: value.unary(Math::Narrow), low: value.unary(Math::Residue).unary(Math::Narrow) }
    }

    pub fn of_time(b: &'a Builder) -> Self {
        let parts = b.input(Input::TimeParts);
        Self::from(parts.x()) + parts.y().into() + parts.z().into()
    }

    pub(super) fn constant(self, number: f64) -> Self {
        Self::of_frame_work(self.high.builder.float(number))
    }

    /// A sum, and what rounding it lost.
    fn sum_of(a: Rounded<'a>, b: Rounded<'a>) -> Self {
        let sum = a + b;
        let from_b = sum - a;
        Self { high: sum.0.named("sum"), low: ((a - (sum - from_b)) + (b - from_b)).0 }
    }

    /// The same in half the steps, where `small` is the smaller.
    pub(super) fn corrected(large: Expr<'a>, small: Expr<'a>) -> Self {
        let sum = Rounded(large) + small;
        Self { high: sum.0.named("high"), low: (Rounded(small) - (sum - large)).0 }
    }

    /// A product, and what rounding it lost.
    fn product_of(a: Rounded<'a>, b: Rounded<'a>) -> Self {
        let halves = |x: Rounded<'a>| {
            let head = (x.0.unary(Math::ToBits) & LEADING_BITS).bits_as_float().named("head");
            [head, (x - head).0.named("tail")]
        };
        let ([a_head, a_tail], [b_head, b_tail], product) = (halves(a), halves(b), a * b);
        let lost = Rounded(a_head * b_head) - product + a_head * b_tail + a_tail * b_head + a_tail * b_tail;
        Self { high: product.0.named("product"), low: lost.0 }
    }

    /// Makes `body` a function of the shader.
    pub(super) fn unary(self, name: &'static str, body: impl FnOnce(Self) -> Self) -> Self {
        let arguments = [("x", self.high), ("x_low", self.low.widen(self.high.width()))];
        let [high, low] = self
            .high
            .builder
            .library_helper(name, arguments, |[high, low]| body(Self { high, low }).results());
        Self { high, low }
    }

    pub(super) fn binary(
        self,
        other: Self,
        name: &'static str,
        body: impl FnOnce(Self, Self) -> Self,
    ) -> Self {
        let width = self.high.width().max(other.high.width());
        let arguments = [("a", self.high), ("a_low", self.low), ("b", other.high), ("b_low", other.low)]
            .map(|(name, part)| (name, part.widen(width)));
        let [high, low] = self.high.builder.library_helper(name, arguments, |[a, a_low, b, b_low]| {
            body(Self { high: a, low: a_low }, Self { high: b, low: b_low }).results()
        });
        Self { high, low }
    }

    fn results(self) -> [(&'a str, Expr<'a>); 2] {
        [("high", self.high), ("low", self.low)]
    }

    /// By a power of two, which is exact.
    pub(super) fn scaled(self, by: Expr<'a>) -> Self {
        Self { high: self.high * by, low: self.low * by }
    }

    /// `self` where the condition holds.
    pub(super) fn or_else(self, condition: Expr<'a>, other: Self) -> Self {
        Self { high: condition.select(self.high, other.high), low: condition.select(self.low, other.low) }
    }

    /// Has the sign of `self - other`.
    pub(super) fn gap(self, other: Self) -> Expr<'a> {
        ((Rounded(self.high) - other.high) + (Rounded(self.low) - other.low)).0
    }

    pub fn floor(self) -> Self {
        self.unary("wide_floor", |Self { high, low }| {
            let whole = high.floor().named("whole");
            Self::sum_of(Rounded(whole), Rounded(whole.equals(high).select(low.floor(), 0.0)))
        })
    }

    /// How far it lies from the nearest whole number. Each part loses its own, which rounds nothing.
    pub fn off_whole(self) -> Expr<'a> {
        let arguments = [("x", self.high), ("x_low", self.low.widen(self.high.width()))];
        let [off] = self.high.builder.library_helper("wide_off_whole", arguments, |[high, low]| {
            let off = |x: Expr<'a>| Rounded(x) - x.unary(Math::Round);
            [("off", off((off(high) + off(low)).0.named("sum")).0)]
        });
        off
    }

    pub(super) fn sqrt(self) -> Self {
        self.unary("wide_sqrt", |x| {
            let root = x.high.unary(Math::Sqrt).unary(Math::Narrow).named("root");
            let missing = (Rounded(missing(x.high, root, root)) + x.low).0;
            Self::corrected(root, (missing / (root * 2.0)).unary(Math::Narrow))
        })
    }
}

/// `whole - a * b`, which has no rounding where the two are close.
fn missing<'a>(whole: Expr<'a>, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    let Wide { high, low } = Wide::product_of(Rounded(a), Rounded(b));
    (Rounded(whole) - high - low).0.named("missing")
}

/// The `f32` next to `x`, further from zero or nearer.
fn next_to<'a>(x: Expr<'a>, is_further: Expr<'a>) -> Expr<'a> {
    (x.unary(Math::ToBits) + is_further.select(1_u32, u32::MAX)).bits_as_float().named("next")
}

/// The `f32` nearest `a / b`. One correction leaves a choice of two, and what is still missing makes it.
pub fn nearest_ratio<'a>(a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    let over_b = |x: Expr<'a>| Rounded(x.binary(Math::Divide, b).unary(Math::Narrow));
    let guess = over_b(a).0.named("guess");
    let ratio = (over_b(missing(a, guess, b)) + guess).0.named("ratio");
    let missing = missing(a, ratio, b);
    let next = next_to(ratio, (missing * a.sign()).gt(0.0));
    (missing.abs() * 2.0).gt(((Rounded(next) - ratio).0 * b).abs()).select(next, ratio)
}

/// The `f32` nearest a square root, in the same way, by Tuckerman's test.
pub fn nearest_root(x: Expr) -> Expr {
    let root = Wide::from(x).sqrt().high;
    let missing = missing(x, root, root);
    let next = next_to(root, missing.gt(0.0));
    let halfway = (Rounded(next) - root).0 * root;
    (missing.gt(0.0).select(missing.gt(halfway), missing.le(halfway)) & x.gt(0.0)).select(next, root)
}

impl Neg for Wide<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Add for Wide<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.binary(other, "wide_sum", |a, b| {
            let Self { high, low } = Self::sum_of(Rounded(a.high), Rounded(b.high));
            Self::sum_of(Rounded(high), Rounded(low) + (Rounded(a.low) + b.low))
        })
    }
}

impl Sub for Wide<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Wide<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.binary(other, "wide_product", |a, b| {
            let Self { high, low } = Self::product_of(Rounded(a.high), Rounded(b.high));
            Self::corrected(high, (Rounded(low) + (Rounded(a.high) * b.low + Rounded(a.low) * b.high)).0)
        })
    }
}

impl Div for Wide<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.binary(other, "wide_ratio", |a, b| {
            let over_b =
                |x: Expr<'_>| b.high.builder.expr(x.value).binary(Math::Divide, b.high).unary(Math::Narrow);
            let ratio = over_b(a.high).named("ratio");
            let missing = Rounded(missing(a.high, ratio, b.high)) + a.low - Rounded(ratio) * b.low;
            Self::corrected(ratio, over_b(missing.0))
        })
    }
}
