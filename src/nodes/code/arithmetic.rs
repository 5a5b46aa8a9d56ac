//! WGSL's operators and built-in functions, as expressions. They take on the IR's rules for awkward inputs.

use std::f64::consts::{LN_2, PI};

use naga::{BinaryOperator as Binary, MathFunction as Function, ScalarKind};

use super::interpret::Data;
use crate::ir::{Builder, Expr, Scalar};

/// The error says why the code is not pure arithmetic.
pub(super) type Outcome<T> = Result<T, &'static str>;

const INTEGER_MATHS: &str = "it uses integer arithmetic beyond counting and `u32` hashing";

pub(super) fn held_as(kind: ScalarKind) -> Scalar {
    match kind {
        ScalarKind::Uint => Scalar::Uint,
        ScalarKind::Bool => Scalar::Bool,
        _ => Scalar::Float,
    }
}

pub(super) fn literal(b: &Builder, literal: naga::Literal) -> Outcome<Expr<'_>> {
    Ok(match literal {
        // The decimal that was typed, not the `f32` nearest it: a rate times time needs those digits.
        naga::Literal::F32(number) => b.float(number.to_string().parse().unwrap_or_default()),
        naga::Literal::I32(number) if number.unsigned_abs() <= 1 << 24 => b.float(number.into()),
        naga::Literal::U32(number) => b.of(number),
        naga::Literal::Bool(truth) => b.of(truth),
        _ => return Err(INTEGER_MATHS),
    })
}

pub(super) fn unary(op: naga::UnaryOperator, operand: Expr) -> Outcome<Expr> {
    Ok(match (op, operand.ty().scalar) {
        (naga::UnaryOperator::Negate, _) => -operand,
        (naga::UnaryOperator::LogicalNot, _) => !operand,
        (naga::UnaryOperator::BitwiseNot, Scalar::Uint) => operand ^ u32::MAX,
        _ => return Err(INTEGER_MATHS),
    })
}

pub(super) fn relational(function: naga::RelationalFunction, truths: Expr) -> Outcome<Expr> {
    let components = (1..truths.width()).map(|index| truths.at(index));
    match function {
        naga::RelationalFunction::All => Ok(components.fold(truths.x(), |all, next| all & next)),
        naga::RelationalFunction::Any => Ok(components.fold(truths.x(), |any, next| any | next)),
        _ => Err("it tests for NaN or infinity"),
    }
}

pub(super) fn convert(value: Expr, from: Option<ScalarKind>, to: ScalarKind) -> Outcome<Expr> {
    use ScalarKind::{Bool, Float, Sint, Uint};
    Ok(match (from.unwrap_or(Float), to) {
        (from, to) if from == to => value,
        (Bool, Uint) => value.select(1_u32, 0_u32),
        (Bool, _) => value.select(1.0, 0.0),
        (Uint, Bool) => !value.to_float().equals(0.0),
        (_, Bool) => !value.equals(0.0),
        (Uint, Float) => value.to_float(),
        (Uint, Sint) if is_small(value) => value.to_float(),
        (Sint, Float) => value,
        (Sint, Uint) => value.to_uint(),
        (Float, Sint) => value.trunc(),
        (Float, Uint) => value.max(0.0).floor().to_uint(),
        _ => return Err(INTEGER_MATHS),
    })
}

/// Whether an integer is a constant that a float holds exactly.
fn is_small(integer: Expr) -> bool {
    integer.numbers().is_some_and(|numbers| numbers.iter().all(|number| number.abs() <= f64::from(1 << 24)))
}

pub(super) fn binary<'a>(
    op: Binary,
    kind: Option<ScalarKind>,
    left: &Data<'a>,
    right: &Data<'a>,
) -> Outcome<Data<'a>> {
    let columns =
        |columns: Vec<Outcome<Data<'a>>>| columns.into_iter().collect::<Outcome<_>>().map(Data::Parts);
    match (left, right) {
        (Data::Value(a), Data::Value(b)) => {
            on_vectors(op, kind.unwrap_or(ScalarKind::Float), *a, *b).map(Data::Value)
        }
        (Data::Parts(_), Data::Value(vector)) if vector.width() > 1 => {
            Ok(Data::Value(vector.transformed_by(&left.leaves())))
        }
        (Data::Value(row), Data::Parts(_)) if row.width() > 1 => Ok(Data::Value(
            row.builder.compose(&right.leaves().iter().map(|column| row.dot(*column)).collect::<Vec<_>>()),
        )),
        (Data::Parts(a), Data::Parts(b)) if op != Binary::Multiply => {
            columns(a.iter().zip(b).map(|(a, b)| binary(op, kind, a, b)).collect())
        }
        (_, Data::Parts(b)) => columns(b.iter().map(|column| binary(op, kind, left, column)).collect()),
        (Data::Parts(a), _) => columns(a.iter().map(|column| binary(op, kind, column, right)).collect()),
        _ => Err("it does arithmetic on a pointer"),
    }
}

fn on_vectors<'a>(op: Binary, kind: ScalarKind, a: Expr<'a>, b: Expr<'a>) -> Outcome<Expr<'a>> {
    use ScalarKind::{Bool, Float, Sint, Uint};
    Ok(match (op, kind) {
        (Binary::Add, _) => a + b,
        (Binary::Subtract, _) => a - b,
        (Binary::Multiply, Float | Uint) => a * b,
        // A product of signed integers that could wrap is left to the GPU.
        (Binary::Multiply, Sint) if is_small(a * b) => a * b,
        (Binary::Divide, Float) => a / b,
        (Binary::Modulo, Float) => a.remainder(b),
        // Half a unit keeps the rounding of the quotient from crossing a whole number.
        (Binary::Divide, Sint) => ((a + a.sign() * 0.5) / b).trunc(),
        (Binary::Modulo, Sint) => a - b * on_vectors(Binary::Divide, Sint, a, b)?,
        (Binary::And | Binary::LogicalAnd, Uint | Bool) => a & b,
        (Binary::InclusiveOr | Binary::LogicalOr, Uint | Bool) => a | b,
        (Binary::ExclusiveOr, Uint) => a ^ b,
        (Binary::ShiftRight, Uint) => a >> (b & 31_u32),
        (Binary::ShiftLeft, Uint) => a * 1_u32.wrapping_shl(b.number().ok_or(INTEGER_MATHS)? as u32),
        (Binary::Equal, Bool) => a.select(b, !b),
        (Binary::NotEqual, _) => !on_vectors(Binary::Equal, kind, a, b)?,
        (Binary::Equal, Uint) => (a ^ b).to_float().equals(0.0),
        (Binary::Divide | Binary::Modulo, Uint) if is_small(a) && is_small(b) => {
            on_vectors(op, Sint, a.to_float(), b.to_float())?.to_uint()
        }
        (Binary::Less | Binary::LessEqual | Binary::Greater | Binary::GreaterEqual, Uint)
            if is_small(a) || is_small(b) =>
        {
            on_vectors(op, Float, a.to_float(), b.to_float())?
        }
        (Binary::Equal, Float | Sint) => a.equals(b),
        (Binary::Less, Float | Sint) => a.lt(b),
        (Binary::LessEqual, Float | Sint) => a.le(b),
        (Binary::Greater, Float | Sint) => a.gt(b),
        (Binary::GreaterEqual, Float | Sint) => a.ge(b),
        _ => return Err(INTEGER_MATHS),
    })
}

pub(super) fn function(function: Function, [a, b, c]: [Expr; 3]) -> Outcome<Expr> {
    if a.ty().scalar != Scalar::Float {
        return Err(INTEGER_MATHS);
    }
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
        Function::Asinh => a.sign() * (a.abs() + (a.squared() + 1.0).sqrt()).ln(),
        Function::Acosh => (a + (a.squared() - 1.0).sqrt()).ln(),
        Function::Atanh => ((1.0 + a).ln() - (1.0 - a).ln()) * 0.5,
        Function::Radians => a * (PI / 180.0),
        Function::Degrees => a * (180.0 / PI),
        Function::Ceil => a.ceil(),
        Function::Floor => a.floor(),
        Function::Round => a.round(),
        Function::Fract => a.fract(),
        Function::Trunc => a.trunc(),
        Function::Exp => a.exp(),
        Function::Exp2 => (a * LN_2).exp(),
        Function::Log => a.ln(),
        Function::Log2 => a.ln() / LN_2,
        Function::Pow => a.signed_pow(b),
        Function::Dot => a.dot(b),
        Function::Cross => a.cross(b),
        Function::Distance => (a - b).length(),
        Function::Length => a.length(),
        Function::Normalize => a.normalize(),
        Function::FaceForward => b.dot(c).lt(0.0).select(a, -a),
        Function::Reflect => a.reflect(b),
        Function::Refract => a.refract(b, c),
        Function::Sign => a.sign(),
        Function::Fma => a * b + c,
        Function::Mix => a.mix(b, c),
        Function::Step => a.step(b),
        Function::SmoothStep => c.smoothstep(a, b),
        Function::Sqrt => a.sqrt(),
        Function::InverseSqrt => 1.0 / a.sqrt(),
        _ => return Err("it calls a built-in function that only a GPU has"),
    })
}
