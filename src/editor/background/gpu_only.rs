//! The values that a thumbnail cannot show, since the CPU would read a part of them as 0.

use rustc_hash::FxHashSet;

use crate::compile::Compiled;
use crate::graph::Document;
use crate::ir::{Op, Program, Value, post_order};
use crate::nodes::Signal;

/// What a value is worked out from, with the body of a function that gives it.
fn sources(program: &Program, value: Value) -> impl Iterator<Item = Value> {
    let operands = program.operands(value);
    let body = match (program.op(value), operands.first().map(|&call| program.op(call))) {
        (Op::Result(index), Some(Op::Call { function, .. })) => {
            Some(program.function(function).results[index as usize].1)
        }
        _ => None,
    };
    operands.iter().copied().chain(body)
}

/// The values that depend on code that only a GPU runs, or on a screen derivative of the user's. Those that nodes
/// take for their own filtering do not count: read as 0, they only make a thumbnail sharper.
pub fn values(document: &Document, compiled: &Compiled) -> FxHashSet<Value> {
    let nodes = document.graphs().flat_map(|graph| &graph.nodes);
    let askers: FxHashSet<&str> =
        nodes.filter(|(_, node)| matches!(&*node.kind, "code" | "derivative")).map(|(id, _)| &**id).collect();
    let mut found = FxHashSet::default();
    if askers.is_empty() && compiled.linked_files.is_empty() {
        return found;
    }
    let outputs = compiled.nodes.iter().flat_map(|node| &node.outputs).flat_map(Signal::values);
    let (program, roots, mut seen) =
        (&compiled.program, Vec::from_iter(outputs.copied()), FxHashSet::default());
    for value in
        post_order(&roots, |value| seen.insert(value), |value, out| out.extend(sources(program, value)))
    {
        let needs_gpu = match program.op(value) {
            Op::Foreign { .. } => true,
            Op::ScreenSlope(_) if askers.contains(program.node_id(program.origin(value))) => true,
            _ => sources(program, value).any(|source| found.contains(&source)),
        };
        found.extend(needs_gpu.then_some(value));
    }
    found
}
