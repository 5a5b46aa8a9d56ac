//! The primitives of arithmetic, and what each computes. Rust exports ship this file.

use crate::support::portable;

/// What one component holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Float,
    /// 32 bits. A signed integer is held as its two's complement.
    Uint,
    Bool,
}

/// Operands are as wide as the result or scalar, except for `Dot` and `Cross`.
///
/// The compound primitives exist so that shaders can use the built-in of the same name. Their one
/// definition is their expansion into core primitives, and a tape has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Negate,
    Abs,
    Floor,
    /// Ties go to the even number.
    Round,
    /// Of a number that is not negative.
    Sqrt,
    Sin,
    Cos,
    Exp,
    /// Of a positive number, as are `Log2`, `Log10` and `Pow`.
    Log,
    Log2,
    Log10,
    Pow,
    /// `y`, then `x`; not both zero.
    Atan2,
    /// Wraps on integers, as do `Subtract` and `Multiply`.
    Add,
    Subtract,
    Multiply,
    /// By a float that is not zero, unless a `Select` drops the result; or by an integer above zero.
    Divide,
    /// Integers have no sign here, nor in `Max` and the comparisons.
    Min,
    Max,
    Less,
    LessOrEqual,
    Equal,
    /// On booleans or bits, as is `Or`.
    And,
    Or,
    Xor,
    /// By less than 32, as is `ShiftRight`.
    ShiftLeft,
    ShiftRight,
    /// The condition, the value if true, the value if false.
    Select,
    /// The two's complement of a whole number within the range of `i32`.
    ToUint,
    ToFloat,
    /// Of a two's complement.
    SignedToFloat,
    /// The bits of an `f32`.
    ToBits,
    FromBits,
    /// The nearest `f32`. Nothing is fused or reordered across it.
    Narrow,
    /// What `Narrow` leaves of frame work, which has more digits.
    Residue,

    // Compound.
    Sign,
    Ceil,
    Trunc,
    Fract,
    Saturate,
    Step,
    /// Between rising, literal edges.
    Smoothstep,
    Mix,
    Dot,
    Cross,
}

/// The nearest `f32`.
#[inline]
pub fn narrow(number: f64) -> f64 {
    f64::from(number as f32)
}

impl Math {
    /// A core primitive on one component, with a result of this kind. Integers are held exactly, and
    /// booleans as 0 or 1. Compound primitives give `None`.
    #[inline]
    pub fn apply(self, scalar: Scalar, [a, b, c]: [f64; 3]) -> Option<f64> {
        let bits = |op: fn(u32, u32) -> u32| f64::from(op(a as u32, b as u32));
        let integer = scalar == Scalar::Uint;
        Some(match self {
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Floor => a.floor(),
            Self::Round => a.round_ties_even(),
            Self::Sqrt => a.sqrt(),
            Self::Sin => portable::sin(a),
            Self::Cos => portable::cos(a),
            Self::Exp => portable::exp(a),
            Self::Log => portable::ln(a),
            Self::Log2 => portable::log2(a),
            Self::Log10 => portable::log10(a),
            Self::Pow => portable::pow(a, b),
            Self::Atan2 => portable::atan2(a, b),
            Self::Add if integer => bits(u32::wrapping_add),
            Self::Subtract if integer => bits(u32::wrapping_sub),
            Self::Multiply if integer => bits(u32::wrapping_mul),
            Self::Divide if integer => (a / b).floor(),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Min => portable::min(a, b),
            Self::Max => portable::max(a, b),
            Self::Less => f64::from(a < b),
            Self::LessOrEqual => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
            Self::And => bits(|a, b| a & b),
            Self::Or => bits(|a, b| a | b),
            Self::Xor => bits(|a, b| a ^ b),
            Self::ShiftLeft => bits(u32::wrapping_shl),
            Self::ShiftRight => bits(u32::wrapping_shr),
            Self::Select if a != 0.0 => b,
            Self::Select => c,
            Self::ToUint => f64::from(a as i32 as u32),
            Self::ToFloat => a,
            Self::SignedToFloat => f64::from(a as u32 as i32),
            Self::ToBits => f64::from((a as f32).to_bits()),
            Self::FromBits => f64::from(f32::from_bits(a as u32)),
            Self::Narrow => narrow(a),
            Self::Residue => a - narrow(a),
            Self::Sign
            | Self::Ceil
            | Self::Trunc
            | Self::Fract
            | Self::Saturate
            | Self::Step
            | Self::Smoothstep
            | Self::Mix
            | Self::Dot
            | Self::Cross => return None,
        })
    }

    pub fn is_core(self) -> bool {
        self.apply(Scalar::Float, [1.0; 3]).is_some()
    }

    /// What it gives, if not what its last operand holds.
    pub(super) fn result(self) -> Option<Scalar> {
        match self {
            Self::Less | Self::LessOrEqual | Self::Equal => Some(Scalar::Bool),
            Self::ToUint | Self::ToBits => Some(Scalar::Uint),
            Self::ToFloat | Self::SignedToFloat | Self::FromBits => Some(Scalar::Float),
            _ => None,
        }
    }

    /// Whether each driver has its own approximation of it, some with only four good digits.
    pub fn is_transcendental(self) -> bool {
        matches!(
            self,
            Self::Sin
                | Self::Cos
                | Self::Exp
                | Self::Log
                | Self::Log2
                | Self::Log10
                | Self::Pow
                | Self::Atan2
        )
    }

    /// Whether a core primitive's result on `f32`s may be no `f32`.
    pub(super) fn rounds(self) -> bool {
        use Math::{Add, Divide, Multiply, SignedToFloat, Sqrt, Subtract, ToFloat};
        self.is_transcendental()
            || matches!(self, Add | Subtract | Multiply | Divide | Sqrt | ToFloat | SignedToFloat)
    }

    /// Whether it is flat between its jumps.
    pub fn is_stepped(self) -> bool {
        use Math::{Ceil, Equal, Floor, Less, LessOrEqual, Round, Sign, Step, ToUint, Trunc};
        matches!(self, Floor | Round | Ceil | Trunc | Sign | Step | Less | LessOrEqual | Equal | ToUint)
    }
}
