//! Names for values that no node has named.

use crate::ir::{Fetch, Math, Op, Program, Value};

/// How far back a name is looked for.
const MOST_STEPS: usize = 12;

/// What a value is of the one that it is made from, and the word for its operation.
pub fn words(program: &Program, value: Value) -> [&'static str; 2] {
    let math = match program.op(value) {
        Op::Math(math) | Op::Exact(math) => math,
        Op::Substitute(_) => return words(program, program.operands(value)[0]),
        Op::Compose | Op::Splat => return ["vector", "and"],
        Op::Swizzle(_) => return ["part", "and"],
        Op::Cycle => return ["phase", "and"],
        Op::Lookup(_) => return ["entry", "at"],
        Op::Fetch(Fetch::Size(_)) => return ["size", "of"],
        Op::Fetch(_) => return ["sample", "at"],
        Op::ScreenSlope(axis) => return [["right", "down"][usize::from(axis)], "and"],
        _ => return ["result", "with"],
    };
    match math {
        Math::Negate => ["negated", "and"],
        Math::Abs => ["abs", "and"],
        Math::Sign => ["sign", "and"],
        Math::Add => ["sum", "plus"],
        Math::Subtract => ["difference", "minus"],
        Math::Multiply if program.operands(value)[0] == program.operands(value)[1] => ["squared", "times"],
        Math::Multiply => ["scaled", "times"],
        Math::Divide => ["ratio", "over"],
        Math::Dot => ["dot", "dot"],
        Math::Cross => ["cross", "cross"],
        Math::Sin => ["sin", "and"],
        Math::Cos => ["cos", "and"],
        Math::Atan2 => ["angle", "over"],
        Math::Sqrt => ["root", "and"],
        Math::Exp | Math::Pow => ["power", "to"],
        Math::Log | Math::Log2 | Math::Log10 => ["log", "and"],
        Math::Min => ["capped", "under"],
        Math::Max => ["raised", "above"],
        Math::Saturate => ["saturated", "and"],
        Math::Step | Math::Smoothstep => ["step", "past"],
        Math::Mix => ["blend", "into"],
        Math::Select => ["chosen", "picks"],
        Math::Less | Math::LessOrEqual | Math::Equal => ["test", "against"],
        Math::Floor | Math::Round | Math::Ceil | Math::Trunc => ["whole", "and"],
        Math::Fract => ["fraction", "and"],
        Math::Narrow => ["rounded", "and"],
        Math::Residue => ["residue", "and"],
        Math::ToFloat | Math::SignedToFloat | Math::FromBits => ["float", "and"],
        Math::And
        | Math::Or
        | Math::Xor
        | Math::ShiftLeft
        | Math::ShiftRight
        | Math::ToUint
        | Math::ToBits => ["bits", "with"],
    }
}

/// The name of the value or of the nearest that it is made from. `known` has names beside the nodes' own.
pub fn nearest_name<'p>(
    program: &'p Program,
    mut value: Value,
    known: impl Fn(Value) -> Option<&'p str>,
) -> Option<&'p str> {
    for _ in 0..MOST_STEPS {
        let input = if let Op::Input(input) = program.op(value) { Some(input.name()) } else { None };
        if let Some(name) = known(value).or(input).or_else(|| program.label(value)) {
            return Some(name);
        }
        value = *program.operands(value).iter().find(|&&operand| !program.is_literal(operand))?;
    }
    None
}

/// A name for a value among others of its node: its own, or one after what it is made from.
pub fn name_in_node(program: &Program, value: Value) -> String {
    let ([noun, _], id) = (words(program, value), program.node_id(program.origin(value)));
    match (program.label(value), nearest_name(program, value, |_| None)) {
        (Some(label), _) => label.to_owned(),
        (None, Some(source)) => format!("{source}_{noun}"),
        (None, None) => format!("{id}_{noun}"),
    }
}

/// A name for a value among those of other nodes.
pub fn name_in_graph(program: &Program, value: Value) -> String {
    let after_node = || format!("{}_{}", program.node_id(program.origin(value)), words(program, value)[0]);
    match program.label(value) {
        None if program.op(value) == Op::Cycle => after_node(),
        _ => name_in_node(program, value),
    }
}
