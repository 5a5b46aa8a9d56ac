//! WGSL's built-in functions, as expressions.

use std::f64::consts::PI;

use naga::{MathFunction as Function, ScalarKind};

use super::data::{Data, Outcome};
use super::integers::{Signed, packed};
use crate::ir::{Expr, jump, power_of_two};

/// `kind` is that of the first argument. The last one is repeated to make four.
pub(super) fn call<'a>(function: Function, kind: ScalarKind, arguments: [Data<'a>; 4]) -> Outcome<Data<'a>> {
    let values = |values: &[Expr<'a>]| values.iter().copied().map(Data::Value).collect();
    let columns = arguments[0].leaves();
    let first = columns[0];
    let rows =
        || (0..first.width()).map(|row| columns.iter().map(|column| column.at(row)).collect::<Vec<_>>());
    Ok(match function {
        Function::Transpose => rows().map(|row| Data::Value(first.builder.compose(&row))).collect(),
        Function::Determinant => Data::Value(determinant(&rows().collect::<Vec<_>>())),
        Function::Modf => values(&[jump::remainder(first, first.builder.float(1.0)), jump::trunc(first)]),
        Function::Frexp => {
            let exponent = first.equals(0.0).select(0.0, exponent_of(first) + 1.0);
            values(&[times_power_of_two(first, -exponent), exponent.to_uint()])
        }
        _ => {
            let [a, b, c, d] = arguments.map(|argument| argument.value());
            let arguments = [a?, b?, c?, d?];
            Data::Value(match (packing(function, first), kind) {
                (Some(result), _) => result,
                (None, ScalarKind::Float) => on_floats(function, arguments)?,
                (None, _) => Signed(kind == ScalarKind::Sint).function(function, arguments)?,
            })
        }
    })
}

fn on_floats(function: Function, [a, b, c, _]: [Expr; 4]) -> Outcome<Expr> {
    Ok(match function {
        Function::Abs => a.abs(),
        Function::Min => a.min(b),
        Function::Max => a.max(b),
        Function::Clamp => a.clamp(b, c),
        Function::Saturate => a.saturate(),
        Function::Sin => a.sin(),
        Function::Cos => a.cos(),
        Function::Tan => a.tan(),
        Function::Sinh => (a.exp() - (-a).exp()) * 0.5,
        Function::Cosh => (a.exp() + (-a).exp()) * 0.5,
        Function::Tanh => a.tanh(),
        Function::Asin => a.asin(),
        Function::Acos => a.acos(),
        Function::Atan => a.atan2(1.0),
        Function::Atan2 => a.atan2(b),
        Function::Asinh => {
            a.lt(0.0).select(-((a.squared() + 1.0).sqrt() - a).ln(), ((a.squared() + 1.0).sqrt() + a).ln())
        }
        Function::Acosh => (a + (a.squared() - 1.0).sqrt()).ln(),
        Function::Atanh => ((1.0 + a).ln() - (1.0 - a).ln()) * 0.5,
        Function::Radians => a * (PI / 180.0),
        Function::Degrees => a * (180.0 / PI),
        Function::Ceil => jump::ceil(a),
        Function::Floor => jump::floor(a),
        Function::Round => jump::round(a),
        Function::Fract => jump::fract(a),
        Function::Trunc => jump::trunc(a),
        Function::Sign => jump::sign(a),
        Function::Step => jump::step(a, b),
        Function::Exp => a.exp(),
        Function::Exp2 => a.as_exponent_of(2.0),
        Function::Ldexp => times_power_of_two(a, b.signed_to_float()),
        Function::Log => a.ln(),
        Function::Log2 => a.log2(),
        Function::Pow => a.signed_pow(b),
        Function::Dot => a.dot(b),
        Function::Cross => a.cross(b),
        Function::Distance => (a - b).length(),
        Function::Length => a.length(),
        Function::Normalize => a.normalize(),
        Function::FaceForward => jump::less(b.dot(c), 0.0).select(a, -a),
        Function::Reflect => a.reflect(b),
        Function::Refract => a.refract(b, c),
        Function::Fma => a * b + c,
        Function::Mix => a.mix(b, c),
        Function::SmoothStep => c.smoothstep(a, b),
        Function::Sqrt => a.sqrt(),
        Function::InverseSqrt => 1.0 / a.sqrt(),
        _ => return Err("it calls a built-in function that only a GPU has"),
    })
}

/// By the cofactors of the first row.
fn determinant<'a>(rows: &[Vec<Expr<'a>>]) -> Expr<'a> {
    if rows.len() == 1 {
        return rows[0][0];
    }
    let term = |column: usize| {
        let minor: Vec<Vec<Expr>> =
            rows[1..].iter().map(|row| [&row[..column], &row[column + 1..]].concat()).collect();
        rows[0][column] * determinant(&minor)
    };
    (1..rows.len())
        .fold(term(0), |sum, column| if column % 2 == 1 { sum - term(column) } else { sum + term(column) })
}

/// The greatest whole number whose power of two is no larger than `x`.
fn exponent_of(x: Expr) -> Expr {
    ((jump::to_bits(x) >> 23_u32) & 255_u32).to_float() - 127.0
}

/// In two steps, since the power alone may be no `f32`.
fn times_power_of_two<'a>(x: Expr<'a>, exponent: Expr<'a>) -> Expr<'a> {
    let exponent = exponent.clamp(-252.0, 254.0);
    let half = (exponent * 0.5).floor();
    x * power_of_two(half) * power_of_two(exponent - half)
}

/// The functions that keep floats in fewer bits, and bring them back.
fn packing(function: Function, a: Expr) -> Option<Expr> {
    let pack = |least: f64, steps: f64| packed(jump::floor(a.clamp(least, 1.0) * steps + 0.5).to_uint());
    let unpack = |is_signed: bool, count: u8, steps: f64| {
        (Signed(is_signed).unpacked(a, count).signed_to_float() / steps).max(-1.0)
    };
    Some(match function {
        Function::Pack4x8snorm => pack(-1.0, 127.0),
        Function::Pack4x8unorm => pack(0.0, 255.0),
        Function::Pack2x16snorm => pack(-1.0, 32_767.0),
        Function::Pack2x16unorm => pack(0.0, 65_535.0),
        Function::Pack2x16float => packed(to_half(a)),
        Function::Unpack4x8snorm => unpack(true, 4, 127.0),
        Function::Unpack4x8unorm => unpack(false, 4, 255.0),
        Function::Unpack2x16snorm => unpack(true, 2, 32_767.0),
        Function::Unpack2x16unorm => unpack(false, 2, 65_535.0),
        Function::Unpack2x16float => from_half(Signed(false).unpacked(a, 2)),
        Function::QuantizeToF16 => from_half(to_half(a)),
        _ => return None,
    })
}

const HALF_SIGN: u32 = 0x8000;

/// The bits of the nearest 16-bit float.
fn to_half(x: Expr) -> Expr {
    let size = x.abs().min(65_504.0);
    let exponent = exponent_of(size).max(-14.0);
    let bits = (exponent + 14.0) * 1024.0 + jump::round(size * power_of_two(10.0 - exponent));
    bits.to_uint() | jump::less(x, 0.0).select(HALF_SIGN, 0_u32)
}

fn from_half(bits: Expr) -> Expr {
    let (exponent, fraction) = (((bits >> 10_u32) & 31_u32).to_float(), (bits & 1023_u32).to_float());
    let size = (fraction + exponent.min(1.0) * 1024.0) * power_of_two(exponent.max(1.0) - 25.0);
    bits.lt(HALF_SIGN).select(size, -size)
}
