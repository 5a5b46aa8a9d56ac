//! Cutting a very long function into parts. naga's time grows with the square of a function's length.

use rustc_hash::FxHashSet;

use super::liveness::Liveness;
use crate::ir::Value;

/// Below this, cutting saves naga little, and the text reads better whole.
const MOST_VALUES_UNCUT: usize = 6000;
const VALUES_IN_A_PART: usize = 2000;

/// A function's body, as parts that run one after another.
pub(super) struct Parts {
    pub orders: Vec<Vec<Value>>,
    /// The parameters, the results, and what one part leaves for a later one.
    pub carried: Vec<Value>,
}

/// `None` for a body that is short enough as it is.
pub(super) fn cut(live: &Liveness, order: &[Value], parameters: &[Value], roots: &[Value]) -> Option<Parts> {
    if order.len() <= MOST_VALUES_UNCUT {
        return None;
    }
    let program = live.program;
    let given: FxHashSet<Value> = parameters.iter().copied().collect();
    // Node by node, so that a derivative comes beside its value and little is carried.
    let mut by_node = order.to_vec();
    by_node.sort_by_key(|&value| program.origin(value));
    let order = live.order_of(&by_node, |value| given.contains(&value));

    let mut part_of = vec![0; program.value_count()];
    let mut carried = [parameters, roots].concat();
    for (place, &value) in order.iter().enumerate() {
        let part = place / VALUES_IN_A_PART;
        part_of[value.index()] = part;
        // An indexed value is written inside its sum's loop, wherever that is.
        let is_elsewhere = |operand: &Value| program.is_indexed(value) || part_of[operand.index()] != part;
        carried.extend(live.operands(value).filter(|_| !given.contains(&value)).filter(is_elsewhere));
    }
    carried
        .retain(|&value| !program.is_indexed(value) && !program.is_literal(value) && !live.is_stored(value));
    carried.sort();
    carried.dedup();
    Some(Parts { orders: order.chunks(VALUES_IN_A_PART).map(<[Value]>::to_vec).collect(), carried })
}
