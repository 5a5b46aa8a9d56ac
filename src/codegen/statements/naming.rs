//! Names for values that no node has named.

use crate::ir::{Fetch, Math, Op, Program, Value};

/// How far back a name is looked for.
const MOST_STEPS: usize = 12;

/// What a value is of the one that it is made from.
pub fn noun(program: &Program, value: Value) -> &str {
    let math = match program.op(value) {
        Op::Math(math) | Op::Exact(math) => math,
        Op::Substitute(_) => return noun(program, program.operands(value)[0]),
        Op::Compose | Op::Splat => return "vector",
        Op::Swizzle(_) => return "part",
        Op::Cycle => return "phase",
        Op::Lookup(_) => return "entry",
        Op::Fetch(Fetch::Size(_)) => return "size",
        Op::Fetch(_) => return "sample",
        Op::ScreenSlope(axis) => return ["right", "down"][usize::from(axis)],
        _ if let Op::Call { function, .. } = program.op(program.call_behind(value)) => {
            return program
                .function(function)
                .name
                .trim_start_matches("wide_")
                .split('_')
                .next()
                .unwrap_or_default();
        }
        _ => return "value",
    };
    match math {
        Math::Negate => "negated",
        Math::Abs => "abs",
        Math::Sign => "sign",
        Math::Add => "sum",
        Math::Subtract => "difference",
        Math::Multiply if program.operands(value)[0] == program.operands(value)[1] => "squared",
        Math::Multiply => "scaled",
        Math::Divide => "ratio",
        Math::Dot => "dot",
        Math::Cross => "cross",
        Math::Sin => "sin",
        Math::Cos => "cos",
        Math::Atan2 => "angle",
        Math::Sqrt => "root",
        Math::Exp | Math::Pow => "power",
        Math::Log | Math::Log2 | Math::Log10 => "log",
        Math::Min => "capped",
        Math::Max => "raised",
        Math::Saturate => "saturated",
        Math::Step | Math::Smoothstep => "step",
        Math::Mix => "blend",
        Math::Select => "chosen",
        Math::Less | Math::LessOrEqual | Math::Equal => "test",
        Math::Floor | Math::Round | Math::Ceil | Math::Trunc => "whole",
        Math::Fract => "fraction",
        Math::Narrow => "rounded",
        Math::Residue => "residue",
        Math::ToFloat | Math::SignedToFloat | Math::FromBits => "float",
        Math::And
        | Math::Or
        | Math::Xor
        | Math::ShiftLeft
        | Math::ShiftRight
        | Math::ToUint
        | Math::ToBits => "bits",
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
        let label = program.label(value).filter(|_| !matches!(program.op(value), Op::Index(_)));
        if let Some(name) = known(value).or(input).or(label) {
            return Some(name);
        }
        value = *program.operands(value).iter().find(|&&operand| !program.is_literal(operand))?;
    }
    None
}

/// A name for a value among others of its node: its own, or one after what it is made from.
pub fn name_in_node(program: &Program, value: Value) -> String {
    let (noun, id) = (noun(program, value), program.node_id(program.origin(value)));
    match (program.label(value), nearest_name(program, value, |_| None)) {
        (Some(label), _) => label.to_owned(),
        _ if let (Op::Result(index), Op::Call { function, sum_of: 1.., .. }) =
            (program.op(value), program.op(program.call_behind(value))) =>
        {
            format!("total_{}", program.function(function).results[index as usize].0)
        }
        (None, Some(source)) => format!("{source}_{noun}"),
        (None, None) => format!("{id}_{noun}"),
    }
}

/// A name for a value among those of other nodes.
pub fn name_in_graph(program: &Program, value: Value) -> String {
    let after_node = || format!("{}_{}", program.node_id(program.origin(value)), noun(program, value));
    match program.label(value) {
        None if program.op(value) == Op::Cycle => after_node(),
        _ => name_in_node(program, value),
    }
}
