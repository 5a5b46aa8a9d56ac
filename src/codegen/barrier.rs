//! Keeping a driver from fusing or reordering exact arithmetic. WGSL has no `precise`.

use super::{fill_types, push};
use crate::ir::{Math, Op, Program, Value};

const EXACT: &str = "\
// The same number. A driver cannot tell that the mask is zero, so it has to round here, as the CPU does.
fn EXACT(x: FLOAT) -> FLOAT {
    return bitcast<FLOAT>(bitcast<UINT>(x) ^ UINT(u32(host.time_fraction > 1e30)));
}

";

pub(super) fn function_name(width: u8) -> &'static str {
    ["exact", "exact2", "exact3", "exact4"][usize::from(width) - 1]
}

/// A uniform comes already rounded.
pub(super) fn is_needed(program: &Program, narrowed: Value) -> bool {
    !matches!(program.op(narrowed), Op::Uniform(_))
}

pub(super) fn is_called_by(program: &Program, value: Value) -> bool {
    match program.op(value) {
        Op::Math(Math::Narrow) => is_needed(program, program.operands(value)[0]),
        op => matches!(op, Op::Exact(_)),
    }
}

pub(super) fn push_function(out: &mut String, width: u8) {
    push!(out, &fill_types(EXACT, width).replace("EXACT", function_name(width)));
}
