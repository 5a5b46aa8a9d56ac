//! Sums, as loops.

use rustc_hash::FxHashMap;

use super::Block;
use crate::codegen::liveness::only;
use crate::codegen::tree::{Expression, Statement};
use crate::ir::{Op, Value};

impl Block<'_> {
    /// A variable for each total, and a loop with the function's body in it.
    pub(super) fn sum(&mut self, call: Value) {
        let (program, live) = (self.program, self.shared.live);
        let Op::Call { function: id, sum_of, .. } = program.op(call) else { return };
        let (function, used, origin) = (program.function(id), &live.functions[&id], program.origin(call));
        let (mut terms, mut totals) = (Vec::new(), Vec::new());
        for &result in live.results_of(call) {
            let Op::Result(index) = program.op(result) else { continue };
            let (noun, term) = &function.results[index as usize];
            let name = self.namer.first_free([format!("total_{noun}"), format!("{}_{noun}", function.name)]);
            let (kind, zero) = (self.shared.kind(result), Expression::literal(program.ty(result), &[0.0]));
            self.head_section(origin);
            self.push(Statement::Let { name: name.clone(), kind, value: zero, is_mutable: true, origin });
            self.known.insert(result, Expression::Name(name.clone()));
            terms.push(*term);
            totals.push(Expression::Name(name));
        }
        self.in_loop(sum_of, |block| {
            let arguments: Vec<Value> = live.sources(call).collect();
            let starts = live.bases(&arguments);
            block.run(&starts, &starts);
            if block.shared.signatures.functions.contains_key(&id) {
                return block.add_call(call, totals);
            }
            let mut inside = FxHashMap::default();
            for ((name, parameter), &argument) in only(&function.parameters, &used.parameters).zip(&arguments)
            {
                if let Some(base) = live.base(argument).filter(|&base| block.is_pending(base)) {
                    block.name(base, Some(name));
                }
                let mut passed = block.expression(argument);
                // A row of the uniform says nothing of what it holds.
                let is_row = live.is_stored(argument)
                    && program.is_indexed(argument)
                    && live.table_key(argument).is_none();
                if !passed.is_atom() || is_row {
                    let name = block.namer.name(name);
                    block.declare(name.clone(), block.shared.kind(argument), passed, origin);
                    passed = Expression::Name(name);
                }
                inside.insert(*parameter, passed);
            }
            // The body has its own values, though an enclosing function may have the very same ones.
            let outside = (
                std::mem::replace(&mut block.known, inside),
                std::mem::take(&mut block.reads),
                block.units.take(),
            );
            let starts = live.bases(&terms);
            block.run(&starts, &starts);
            for (place, term) in totals.into_iter().zip(terms) {
                let value = block.expression(term);
                block.push(Statement::Add { place, value });
            }
            (block.known, block.reads, block.units) = outside;
        });
        self.known.insert(call, Expression::name(""));
    }

    /// Adds one call of a sum's function to its totals.
    fn add_call(&mut self, call: Value, totals: Vec<Expression>) {
        let term = self.build(call);
        self.known.insert(call, term);
        self.name(call, Some("term"));
        for (place, &result) in totals.into_iter().zip(self.shared.live.results_of(call)) {
            let value = self.build(result);
            self.push(Statement::Add { place, value });
        }
    }

    /// What is named and worked out in a loop ends with it.
    pub(super) fn in_loop(&mut self, count: u32, write: impl FnOnce(&mut Self)) {
        let (before, section) = (std::mem::take(&mut self.statements), self.section);
        let (names, bundles) = (self.namer.mark(), self.bundles.clone());
        self.per_term = Some(Vec::new());
        write(self);
        self.namer.forget_since(names);
        for value in self.per_term.take().into_iter().flatten() {
            self.known.remove(&value);
            self.reads.remove(&value);
        }
        let body = std::mem::replace(&mut self.statements, before);
        self.push(Statement::Loop { count, body });
        (self.bundles, self.section) = (bundles, (section.0, self.statements.len()));
    }
}
