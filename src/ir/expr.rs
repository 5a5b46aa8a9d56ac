//! Maths notation for the IR. A scalar broadcasts against a vector in every operation.
//!
//! Rounding and comparing here are for patterns that do not jump where these do. Where the jump shows, use
//! [`super::jump`].

use smallvec::SmallVec;

use super::builder::Builder;
use super::facts::Facts;
use super::math::Math;
use super::op::{Needs, Op, Scalar, Stage, Type};
use super::program::Value;

/// A value together with its builder.
#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub builder: &'a Builder,
    pub value: Value,
}

/// What may stand where an expression is wanted.
pub trait IntoExpr<'a>: Copy {
    fn into_expr(self, builder: &'a Builder) -> Expr<'a>;
}

impl<'a> IntoExpr<'a> for Expr<'a> {
    fn into_expr(self, _: &'a Builder) -> Self {
        self
    }
}

impl<'a> IntoExpr<'a> for f64 {
    fn into_expr(self, builder: &'a Builder) -> Expr<'a> {
        builder.float(self)
    }
}

impl<'a> IntoExpr<'a> for u32 {
    fn into_expr(self, builder: &'a Builder) -> Expr<'a> {
        builder.number(Scalar::Uint, self.into())
    }
}

impl<'a> IntoExpr<'a> for bool {
    fn into_expr(self, builder: &'a Builder) -> Expr<'a> {
        builder.number(Scalar::Bool, self.into())
    }
}

impl<'a, const N: usize> IntoExpr<'a> for [f64; N] {
    fn into_expr(self, builder: &'a Builder) -> Expr<'a> {
        builder.floats(&self)
    }
}

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident => $op:ident),*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> Self {
            self.unary(Math::$op)
        }
    )*};
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident => $op:ident),*) => {$(
        $(#[$doc])*
        pub fn $name(self, other: impl IntoExpr<'a>) -> Self {
            self.binary(Math::$op, other)
        }
    )*};
}

impl<'a> Expr<'a> {
    pub fn ty(self) -> Type {
        self.builder.program().ty(self.value)
    }

    pub fn width(self) -> u8 {
        self.ty().width
    }

    pub fn stage(self) -> Stage {
        self.builder.program().stage(self.value)
    }

    pub fn needs(self) -> Needs {
        self.facts().needs
    }

    pub fn is_uniform(self) -> bool {
        self.builder.program().is_uniform(self.value)
    }

    /// The components, if the expression has folded to a constant.
    pub fn numbers(self) -> Option<[f64; 4]> {
        self.builder.program().numbers(self.value)
    }

    /// The number in every component, if the expression has folded to one.
    pub fn number(self) -> Option<f64> {
        self.builder.program().number(self.value)
    }

    /// Gives the value a name, and so a `let` of its own, in generated code.
    pub fn named(self, name: &str) -> Self {
        self.builder.label(self.value, &[name]);
        self
    }

    /// Broadcasts a scalar. A vector is left as it is.
    pub fn widen(self, width: u8) -> Self {
        let ty = self.ty();
        if ty.width > 1 || width == 1 {
            return self;
        }
        self.builder.insert(Op::Splat, ty.with_width(width), &[self.value])
    }

    pub fn at(self, index: u8) -> Self {
        self.builder.swizzle(self.value, &[index])
    }

    /// Components by their letters, as in `"xz"`.
    pub fn pick(self, letters: &str) -> Self {
        let index = |letter: char| "xyzw".find(letter).unwrap_or_default() as u8;
        self.builder.swizzle(self.value, &letters.chars().map(index).collect::<SmallVec<u8, 4>>())
    }

    pub fn x(self) -> Self {
        self.at(0)
    }

    pub fn y(self) -> Self {
        self.at(1)
    }

    pub fn z(self) -> Self {
        self.at(2)
    }

    pub fn w(self) -> Self {
        self.at(3)
    }

    /// This value's components followed by the other's.
    pub fn join(self, other: impl IntoExpr<'a>) -> Self {
        self.builder.compose(&[self, self.builder.of(other)])
    }

    unary! {
        abs => Abs, sign => Sign, floor => Floor, ceil => Ceil, round => Round, trunc => Trunc,
        saturate => Saturate,
        /// The bits of a whole number, for hashing.
        to_uint => ToUint,
        to_float => ToFloat,
        /// Of bits that are a two's complement.
        signed_to_float => SignedToFloat,
        /// The float that has these bits.
        bits_as_float => FromBits
    }

    binary! {
        min => Min, max => Max, lt => Less, le => LessOrEqual, equals => Equal,
        /// 1 where `self`, the edge, is at most `other`; else 0.
        step => Step
    }

    pub fn gt(self, other: impl IntoExpr<'a>) -> Self {
        self.builder.of(other).lt(self)
    }

    pub fn ge(self, other: impl IntoExpr<'a>) -> Self {
        self.builder.of(other).le(self)
    }

    /// Chooses by this boolean, component by component.
    pub fn select(self, if_true: impl IntoExpr<'a>, if_false: impl IntoExpr<'a>) -> Self {
        let builder = self.builder;
        builder.math(Math::Select, &[self.value, builder.of(if_true).value, builder.of(if_false).value])
    }

    /// `self` at `t` = 0 and `to` at `t` = 1, unclamped.
    pub fn mix(self, to: impl IntoExpr<'a>, t: impl IntoExpr<'a>) -> Self {
        let builder = self.builder;
        let to = builder.of(to);
        builder.math(
            Math::Mix,
            &[self.value, to.value, builder.of(t).stretchable_by(self).stretchable_by(to).value],
        )
    }

    /// With the bounds crossed, `high` wins.
    pub fn clamp(self, low: impl IntoExpr<'a>, high: impl IntoExpr<'a>) -> Self {
        self.max(low).min(high)
    }

    pub fn squared(self) -> Self {
        self * self
    }

    pub fn dot(self, other: impl IntoExpr<'a>) -> Self {
        let other = self.builder.of(other).widen(self.width());
        self.widen(other.width()).product(Math::Dot, other)
    }

    pub fn cross(self, other: impl IntoExpr<'a>) -> Self {
        self.widen(3).binary(Math::Cross, self.builder.of(other).widen(3))
    }

    /// The change from one pixel to the next along x (0) or y (1).
    pub fn screen_slope(self, axis: u8) -> Self {
        if self.stage() <= Stage::Frame {
            return self.builder.float(0.0).widen(self.width());
        }
        // What time has added to every pixel alike would only drown the difference in rounding.
        if self.facts().growth.drifts {
            let split = self.builder.split(self.value, false);
            if self.builder.facts(split.large).is_frame_work() {
                return self.builder.expr(split.rest).screen_slope(axis);
            }
        }
        self.builder.insert(Op::ScreenSlope(axis), self.ty(), &[self.value])
    }

    pub(super) fn facts(self) -> Facts {
        self.builder.facts(self.value)
    }

    pub(super) fn unary(self, op: Math) -> Self {
        self.builder.math(op, &[self.value])
    }

    pub(super) fn binary(self, op: Math, other: impl IntoExpr<'a>) -> Self {
        self.builder.math(op, &[self.value, self.builder.of(other).value])
    }

    /// `x`, if this is `-x`.
    pub(super) fn negated(self) -> Option<Self> {
        let program = self.builder.program();
        let is_negation = program.op(self.value) == Op::Math(Math::Negate);
        is_negation.then(|| self.builder.expr(program.operands(self.value)[0]))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident => $how:ident $op:ident),*) => {$(
        impl<'a, T: IntoExpr<'a>> std::ops::$name<T> for Expr<'a> {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                self.$how(Math::$op, self.builder.of(other))
            }
        }
    )*};
}

operators! {
    Add add => sum Add, Sub sub => sum Subtract, Mul mul => product Multiply,
    BitAnd bitand => binary And, BitOr bitor => binary Or, BitXor bitxor => binary Xor,
    Shl shl => binary ShiftLeft, Shr shr => binary ShiftRight
}

macro_rules! number_on_the_left {
    ($($name:ident $method:ident),*) => {$(
        impl<'a> std::ops::$name<Expr<'a>> for f64 {
            type Output = Expr<'a>;
            fn $method(self, other: Expr<'a>) -> Expr<'a> {
                std::ops::$name::$method(other.builder.float(self), other)
            }
        }
    )*};
}

number_on_the_left!(Add add, Sub sub, Mul mul, Div div);

impl std::ops::Neg for Expr<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(Math::Negate)
    }
}
