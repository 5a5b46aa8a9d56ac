//! Work that is the same at every pixel of a draw: the vertex stage does it, and passes the results on flat.

use std::borrow::Cow;
use std::cmp::Reverse;

use smallvec::SmallVec;

use super::block::name_in_graph;
use super::liveness::Liveness;
use crate::ir::{Math, Op, Program, Scalar, Value};

/// Each holds four floats. With a mesh's attributes, that stays within WebGPU's 16 locations.
pub(super) const MOST_LOCATIONS: usize = 6;

/// The values that share a location.
pub(super) type Location = SmallVec<Value, 4>;

/// Takes the steady work that is worth passing out of a pixel's body, and lists its results by location.
/// They stay in `order`, as leaves.
pub(super) fn hoist(live: &Liveness, order: &mut Vec<Value>, roots: &[Value]) -> Vec<Location> {
    let program = live.program;
    let costs = costs(live, order);
    let width = |value: &Value| program.ty(*value).width;
    let is_worth_passing = |value: Value| {
        // A vector that is put together may have constant or repeated parts, so its parts are passed.
        costs[value.index()] > width(&value).into()
            && !matches!(program.op(value), Op::Call { .. } | Op::Compose | Op::Splat | Op::Swizzle(_))
            && program.ty(value).scalar == Scalar::Float
            && !program.is_indexed(value)
    };
    let mut is_read = read_by_pixel(live, order, roots, is_worth_passing);
    let mut offered: Vec<Value> =
        order.iter().copied().filter(|&value| is_read[value.index()] && is_worth_passing(value)).collect();
    // By the instructions saved for each float; every width divides 12.
    offered.sort_unstable_by_key(|value| {
        (Reverse(12 * u64::from(costs[value.index()]) / u64::from(width(value))), *value)
    });

    let mut locations: Vec<Location> = Vec::with_capacity(MOST_LOCATIONS);
    let mut is_all_passed = true;
    for value in offered {
        let has_room = |location: &Location| location.iter().map(width).sum::<u8>() + width(&value) <= 4;
        match locations.iter().position(has_room) {
            Some(index) => locations[index].push(value),
            None if locations.len() < MOST_LOCATIONS => locations.push(Location::from_elem(value, 1)),
            None => is_all_passed = false,
        }
    }
    if !is_all_passed {
        is_read = read_by_pixel(live, order, roots, |value| locations.iter().flatten().any(|&v| v == value));
    }
    order.retain(|value| is_read[value.index()]);
    locations
}

/// A phase in radians is named like the phase in cycles.
pub(super) fn name(program: &Program, value: Value) -> Cow<'_, str> {
    match *program.operands(value) {
        [phase, _] if !program.has_label(value) && program.op(phase) == Op::Cycle => {
            name_in_graph(program, phase)
        }
        _ => name_in_graph(program, value),
    }
}

/// Marks the values that a pixel needs, if it is given those that are passed.
fn read_by_pixel(
    live: &Liveness,
    order: &[Value],
    roots: &[Value],
    is_passed: impl Fn(Value) -> bool,
) -> Vec<bool> {
    let mut is_read = vec![false; live.program.value_count()];
    roots.iter().for_each(|root| is_read[root.index()] = true);
    for &value in order.iter().rev() {
        if is_read[value.index()] && !(live.program.is_steady(value) && is_passed(value)) {
            live.operands(value).for_each(|operand| is_read[operand.index()] = true);
        }
    }
    is_read
}

/// For each steady value, the instructions that it takes with its operands; 0 for any other.
fn costs(live: &Liveness, order: &[Value]) -> Vec<u32> {
    let program = live.program;
    let mut costs = vec![0; program.value_count()];
    for &value in order.iter().filter(|&&value| program.is_steady(value) && !live.is_stored(value)) {
        let operand_costs = live.operands(value).map(|operand| costs[operand.index()]);
        costs[value.index()] = operand_costs.fold(instruction_count(program, value), u32::saturating_add);
    }
    costs
}

/// A rough cost, in additions. Reading a flat float costs about one, and a root or a sine three.
fn instruction_count(program: &Program, value: Value) -> u32 {
    let operands = program.operands(value);
    let per_component = match program.op(value) {
        Op::Call { sum_of, .. } => 8 * sum_of.max(1),
        Op::Cycle => 6,
        Op::Fetch(_) => 4,
        Op::Math(Math::Negate | Math::Abs | Math::Saturate) => 0,
        Op::Math(Math::Dot) => program.ty(operands[0]).width.into(),
        Op::Math(Math::Divide) if program.is_literal(operands[1]) => 1,
        Op::Math(
            Math::Divide
            | Math::Sqrt
            | Math::Sin
            | Math::Cos
            | Math::Exp
            | Math::Log
            | Math::Log2
            | Math::Log10
            | Math::Pow
            | Math::Atan2,
        ) => 3,
        Op::Exact(_) | Op::Lookup(_) => 2,
        Op::Math(_) => 1,
        _ => 0,
    };
    per_component * u32::from(program.ty(value).width)
}
