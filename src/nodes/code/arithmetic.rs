//! WGSL's literals, operators and conversions, as expressions. They take on the IR's rules for awkward inputs.

use naga::{BinaryOperator as Binary, ScalarKind};

use super::data::{Data, Outcome, components};
use super::integers::{Signed, negated};
use crate::ir::{Builder, Expr, Scalar, jump};

pub(super) fn held_as(kind: ScalarKind) -> Scalar {
    match kind {
        ScalarKind::Uint | ScalarKind::Sint | ScalarKind::AbstractInt => Scalar::Uint,
        ScalarKind::Float | ScalarKind::AbstractFloat => Scalar::Float,
        ScalarKind::Bool => Scalar::Bool,
    }
}

pub(super) fn literal(b: &Builder, literal: naga::Literal) -> Outcome<Expr<'_>> {
    Ok(match literal {
        // The decimal that was typed, not the `f32` nearest it: a rate times time needs those digits.
        naga::Literal::F32(number) => b.float(number.to_string().parse().unwrap_or_default()),
        naga::Literal::I32(number) => b.of(number.cast_unsigned()),
        naga::Literal::U32(number) => b.of(number),
        naga::Literal::Bool(truth) => b.of(truth),
        _ => return Err("it uses a number that is not 32 bits wide"),
    })
}

pub(super) fn unary(op: naga::UnaryOperator, operand: Expr) -> Expr {
    match op {
        naga::UnaryOperator::Negate if operand.ty().scalar == Scalar::Uint => negated(operand),
        naga::UnaryOperator::Negate => -operand,
        naga::UnaryOperator::LogicalNot => !operand,
        naga::UnaryOperator::BitwiseNot => operand ^ u32::MAX,
    }
}

pub(super) fn relational(function: naga::RelationalFunction, truths: Expr) -> Outcome<Expr> {
    match function {
        naga::RelationalFunction::All => {
            Ok(components(truths).reduce(|all, next| all & next).unwrap_or(truths))
        }
        naga::RelationalFunction::Any => {
            Ok(components(truths).reduce(|any, next| any | next).unwrap_or(truths))
        }
        _ => Err("it tests for NaN or infinity"),
    }
}

pub(super) fn convert(value: Expr, from: ScalarKind, to: ScalarKind) -> Expr {
    use Scalar::{Bool, Float, Uint};
    match (held_as(from), held_as(to)) {
        (Float, Float) | (Uint, Uint) | (Bool, Bool) => value,
        (Bool, Uint) => value.select(1_u32, 0_u32),
        (Bool, Float) => value.select(1.0, 0.0),
        (Uint, Bool) => !value.equals(0_u32),
        (Float, Bool) => !jump::equal(value, 0.0),
        (Uint, Float) => jump::to_float(value, from == ScalarKind::Sint),
        (Float, Uint) if to == ScalarKind::Sint => jump::to_i32(value),
        (Float, Uint) => jump::to_u32(value),
    }
}

pub(super) fn bitcast(value: Expr, to: ScalarKind) -> Expr {
    match (value.ty().scalar, held_as(to)) {
        (Scalar::Float, Scalar::Uint) => jump::to_bits(value),
        (Scalar::Uint, Scalar::Float) => value.bits_as_float(),
        _ => value,
    }
}

/// `kind` is that of the left operand.
pub(super) fn binary<'a>(
    op: Binary,
    kind: ScalarKind,
    left: &Data<'a>,
    right: &Data<'a>,
) -> Outcome<Data<'a>> {
    match (left, right) {
        (Data::Value(a), Data::Value(b)) => match held_as(kind) {
            Scalar::Float => on_floats(op, *a, *b),
            Scalar::Uint => Ok(Signed(kind == ScalarKind::Sint).binary(op, *a, *b)),
            Scalar::Bool => on_booleans(op, *a, *b),
        }
        .map(Data::Value),
        (Data::Parts(_), Data::Value(vector)) if vector.width() > 1 => {
            Ok(Data::Value(vector.transformed_by(&left.leaves())))
        }
        (Data::Value(row), Data::Parts(_)) if row.width() > 1 => Ok(Data::Value(
            row.builder.compose(&right.leaves().iter().map(|column| row.dot(*column)).collect::<Vec<_>>()),
        )),
        (Data::Parts(a), Data::Parts(b)) if op != Binary::Multiply => {
            a.iter().zip(b.iter()).map(|(a, b)| binary(op, kind, a, b)).collect()
        }
        (_, Data::Parts(b)) => b.iter().map(|column| binary(op, kind, left, column)).collect(),
        (Data::Parts(a), _) => a.iter().map(|column| binary(op, kind, column, right)).collect(),
        _ => Err("it does arithmetic on a pointer"),
    }
}

fn on_floats<'a>(op: Binary, a: Expr<'a>, b: Expr<'a>) -> Outcome<Expr<'a>> {
    Ok(match op {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => jump::divide(a, b),
        Binary::Modulo => jump::remainder(a, b),
        Binary::Equal => jump::equal(a, b),
        Binary::NotEqual => !jump::equal(a, b),
        Binary::Less => jump::less(a, b),
        Binary::LessEqual => jump::at_most(a, b),
        Binary::Greater => jump::less(b, a),
        Binary::GreaterEqual => jump::at_most(b, a),
        _ => return Err("it does to a float what only integers take"),
    })
}

fn on_booleans<'a>(op: Binary, a: Expr<'a>, b: Expr<'a>) -> Outcome<Expr<'a>> {
    Ok(match op {
        Binary::And | Binary::LogicalAnd => a & b,
        Binary::InclusiveOr | Binary::LogicalOr => a | b,
        Binary::Equal => a.select(b, !b),
        Binary::NotEqual => a.select(!b, b),
        _ => return Err("it does arithmetic on a boolean"),
    })
}
