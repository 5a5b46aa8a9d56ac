//! The lie of the water: what `offset` adds to its height that does not change with time.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Expr, Math, Needs, Op, Program, Value, post_order};

/// One component of a value.
type Part = (Value, u8);

/// The sum of those terms of `offset.y` that do not depend on time.
pub fn steady_height(offset: Expr) -> Expr {
    let (b, root) = (offset.builder, (offset.value, 1));
    let (mut seen, mut steady) = (FxHashSet::default(), FxHashMap::<Part, Expr>::default());
    let order =
        post_order(&[root], |part| seen.insert(part), |part, out| out.extend(terms(&b.program(), part)));
    for part @ (value, component) in order {
        let (terms, op) = (terms(&b.program(), part), b.program().op(value));
        let sum = match terms[..] {
            _ if !b.expr(value).needs().contains(Needs::TIME) => b.expr(value).at(component),
            [first, second] if op == Op::Math(Math::Subtract) => steady[&first] - steady[&second],
            _ => terms.iter().fold(b.float(0.0), |sum, term| sum + steady[term]),
        };
        steady.insert(part, sum);
    }
    steady[&root]
}

/// What a part that depends on time is the sum or the difference of, if anything.
fn terms(program: &Program, (value, component): Part) -> Vec<Part> {
    let (operands, index) = (program.sources(value), usize::from(component));
    let part = |&operand: &Value| (operand, component.min(program.ty(operand).width - 1));
    match program.op(value) {
        _ if !program.needs(value).contains(Needs::TIME) => Vec::new(),
        Op::Math(Math::Add | Math::Subtract) | Op::Splat | Op::Substitute(_) => {
            operands.iter().map(part).collect()
        }
        Op::Compose => vec![(operands[index], 0)],
        Op::Swizzle(picks) => vec![(operands[0], picks[index])],
        _ => Vec::new(),
    }
}
