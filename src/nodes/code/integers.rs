//! WGSL's integer arithmetic, on the IR's 32 bits.

use naga::{BinaryOperator as Binary, MathFunction as Function};

use super::data::{Outcome, components};
use crate::ir::{Expr, Scalar};

const SIGN_BIT: u32 = 1 << 31;

/// Whether bits are those of an `i32`.
#[derive(Clone, Copy)]
pub(super) struct Signed(pub bool);

pub(super) fn negated(a: Expr) -> Expr {
    a.builder.of(0_u32) - a
}

impl Signed {
    fn is_negative(self, a: Expr) -> Expr {
        if self.0 { a.ge(SIGN_BIT) } else { a.builder.of(false) }
    }

    /// Flips the sign bit of an `i32`, so that unsigned comparison orders it rightly. It is its own inverse.
    fn ordered(self, a: Expr) -> Expr {
        if self.0 { a ^ SIGN_BIT } else { a }
    }

    fn abs(self, a: Expr) -> Expr {
        self.is_negative(a).select(negated(a), a)
    }

    /// All ones for a negative number, and otherwise zero.
    fn sign_mask(self, a: Expr) -> Expr {
        self.is_negative(a).select(u32::MAX, 0_u32)
    }

    fn quotient<'a>(self, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
        let size = self.abs(a).quotient(self.abs(b));
        self.is_negative(a ^ b).select(negated(size), size)
    }

    fn shifted_right<'a>(self, a: Expr<'a>, by: Expr<'a>) -> Expr<'a> {
        ((a ^ self.sign_mask(a)) >> (by & 31_u32)) ^ self.sign_mask(a)
    }

    /// `count` bits from `offset` up, which both stop at the end of the word.
    pub fn extracted<'a>(self, a: Expr<'a>, offset: Expr<'a>, count: Expr<'a>) -> Expr<'a> {
        let (offset, count) = field(offset, count);
        let at_top = a << (negated(offset + count) & 31_u32);
        count.equals(0_u32).select(0_u32, self.shifted_right(at_top, negated(count)))
    }

    pub fn binary<'a>(self, op: Binary, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
        match op {
            Binary::Add => a + b,
            Binary::Subtract => a - b,
            Binary::Multiply => a * b,
            Binary::Divide => self.quotient(a, b),
            Binary::Modulo => b.equals(0_u32).select(0_u32, a - b * self.quotient(a, b)),
            Binary::And | Binary::LogicalAnd => a & b,
            Binary::InclusiveOr | Binary::LogicalOr => a | b,
            Binary::ExclusiveOr => a ^ b,
            Binary::ShiftLeft => a << (b & 31_u32),
            Binary::ShiftRight => self.shifted_right(a, b),
            Binary::Equal => a.equals(b),
            Binary::NotEqual => !a.equals(b),
            Binary::Less => self.ordered(a).lt(self.ordered(b)),
            Binary::LessEqual => self.ordered(a).le(self.ordered(b)),
            Binary::Greater => self.ordered(a).gt(self.ordered(b)),
            Binary::GreaterEqual => self.ordered(a).ge(self.ordered(b)),
        }
    }

    pub fn function(self, function: Function, [a, b, c, d]: [Expr; 4]) -> Outcome<Expr> {
        let ordered = |x| self.ordered(x);
        let trailing_zeros = || count_ones((a - 1_u32) & (a ^ u32::MAX));
        Ok(match function {
            Function::Abs => self.abs(a),
            Function::Sign => self.sign_mask(a) | a.min(1_u32),
            Function::Min => ordered(ordered(a).min(ordered(b))),
            Function::Max => ordered(ordered(a).max(ordered(b))),
            Function::Clamp => ordered(ordered(a).clamp(ordered(b), ordered(c))),
            Function::Dot => total(a * b),
            Function::CountOneBits => count_ones(a),
            Function::CountTrailingZeros => trailing_zeros(),
            Function::CountLeadingZeros => a.builder.of(32_u32) - length_in_bits(a),
            Function::FirstTrailingBit => a.equals(0_u32).select(u32::MAX, trailing_zeros()),
            Function::FirstLeadingBit => length_in_bits(a ^ self.sign_mask(a)) - 1_u32,
            Function::ReverseBits => reversed(a),
            Function::ExtractBits => self.extracted(a, b, c),
            Function::InsertBits => {
                let (offset, count) = field(c, d);
                let ones =
                    count.equals(0_u32).select(0_u32, a.builder.of(u32::MAX) >> (negated(count) & 31_u32));
                a ^ ((a ^ (b << (offset & 31_u32))) & (ones << (offset & 31_u32)))
            }
            Function::Pack4xI8 | Function::Pack4xU8 => packed(a),
            Function::Pack4xU8Clamp => packed(a.min(255_u32)),
            Function::Pack4xI8Clamp => packed(ordered(ordered(a).clamp(SIGN_BIT - 128, SIGN_BIT + 127))),
            Function::Unpack4xI8 => Signed(true).unpacked(a, 4),
            Function::Unpack4xU8 => Signed(false).unpacked(a, 4),
            Function::Dot4I8Packed => total(Signed(true).unpacked(a, 4) * Signed(true).unpacked(b, 4)),
            Function::Dot4U8Packed => total(Signed(false).unpacked(a, 4) * Signed(false).unpacked(b, 4)),
            _ => return Err("it calls a built-in function that only a GPU has"),
        })
    }

    /// A word as so many equal fields, the lowest first.
    pub fn unpacked(self, word: Expr, count: u8) -> Expr {
        let (b, bits) = (word.builder, 32 / u32::from(count));
        self.extracted(word, field_offsets(word, count), b.of(bits))
    }
}

fn field<'a>(offset: Expr<'a>, count: Expr<'a>) -> (Expr<'a>, Expr<'a>) {
    let offset = offset.min(32_u32);
    (offset, count.min(offset.builder.of(32_u32) - offset))
}

fn field_offsets(word: Expr, count: u8) -> Expr {
    let offsets: Vec<f64> = (0..count).map(|index| f64::from(32 / count * index)).collect();
    word.builder.literal(Scalar::Uint, &offsets)
}

/// A vector's low bits, side by side in one word.
pub(super) fn packed(vector: Expr) -> Expr {
    let count = vector.width();
    total((vector & (u32::MAX >> (32 - 32 / count))) << field_offsets(vector, count))
}

fn total(vector: Expr) -> Expr {
    components(vector).reduce(|sum, next| sum + next).unwrap_or(vector)
}

/// Masks of every other group of 1, 2, 4, 8 and 16 bits.
const GROUPS: [(u32, u32); 5] =
    [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0x0000_ffff)];

fn count_ones(a: Expr) -> Expr {
    GROUPS.iter().fold(a, |counts, &(size, lower)| (counts & lower) + ((counts >> size) & lower))
}

fn reversed(a: Expr) -> Expr {
    GROUPS.iter().fold(a, |bits, &(size, lower)| ((bits & lower) << size) | ((bits >> size) & lower))
}

/// One more than the place of the highest bit that is set.
fn length_in_bits(a: Expr) -> Expr {
    count_ones(GROUPS.iter().fold(a, |bits, &(size, _)| bits | (bits >> size)))
}
