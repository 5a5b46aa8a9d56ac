//! Building a value again, with some of what it is made from changed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Operands;
use super::expr::Expr;
use super::op::{Fetch, Op};
use super::program::{Program, Value, post_order};

/// What a [`Rewriter`] does with one value.
#[derive(Clone, Copy)]
pub enum Rewrite {
    /// Leaves it, and all that it is made from.
    Keep,
    /// Builds this operation on its rewritten operands.
    Build(Op),
    /// Of a result of a call that is no sum: rewrites the function's body in its place.
    Inline,
    /// Of a read from a grid that has no memory: reads a grid of the rewritten texel instead.
    Refill,
}

/// Work is shared between calls of [`Self::rewrite`], so all of them must follow the same rule.
#[derive(Default)]
pub struct Rewriter {
    done: FxHashMap<Value, Value>,
}

impl Rewriter {
    /// Uses `new` wherever `old` is met.
    pub fn replace(&mut self, old: Value, new: Expr) {
        self.done.insert(old, new.value);
    }

    /// Recurses only into calls, whose depth the compiler limits.
    pub fn rewrite<'a>(&mut self, root: Expr<'a>, rule: &dyn Fn(&Program, Value) -> Rewrite) -> Expr<'a> {
        let builder = root.builder;
        let mut seen = FxHashSet::default();
        let enter = |value| !self.done.contains_key(&value) && seen.insert(value);
        let order = post_order(&[root.value], enter, |value, out| {
            let program = builder.program();
            match rule(&program, value) {
                Rewrite::Keep => {}
                Rewrite::Build(_) | Rewrite::Refill => out.extend(program.operands(value)),
                Rewrite::Inline => out.extend(program.operands(program.operands(value)[0])),
            }
        });
        for value in order {
            let ((old, ty, operands), action) = (builder.parts(value), rule(&builder.program(), value));
            let rewritten =
                |operands: &[Value]| -> Operands { operands.iter().map(|v| self.done[v]).collect() };
            let current = builder.set_origin(builder.facts(value).origin);
            let new = match (action, old) {
                (Rewrite::Build(op), _) => match rewritten(&operands) {
                    same if op == old && same == operands => value,
                    changed => builder.rebuild(op, ty, &changed).value,
                },
                (Rewrite::Inline, Op::Result(index))
                    if let (Op::Call { function, .. }, _, arguments) = builder.parts(operands[0]) =>
                {
                    let inlined = builder.inline_result(function, index, &rewritten(&arguments));
                    self.rewrite(builder.expr(inlined), rule).value
                }
                (Rewrite::Refill, Op::Fetch(Fetch::Grid(id))) => {
                    let (operands, grid) = (rewritten(&operands), builder.program().grid(id).clone());
                    let refilled = builder.grid(grid.size, self.rewrite(builder.expr(grid.texel), rule));
                    builder.rebuild(Op::Fetch(Fetch::Grid(refilled)), ty, &operands).value
                }
                _ => value,
            };
            builder.set_origin(current);
            builder.inherit_label(new, value);
            self.done.insert(value, new);
            self.done.entry(new).or_insert(new);
        }
        builder.expr(self.done[&root.value])
    }
}
