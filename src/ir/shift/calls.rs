//! Carrying the origin's share into functions and sums, and out again.

use super::parts::Parts;
use super::{Shifted, Shifter};
use crate::ir::builder::Operands;
use crate::ir::expr::Expr;
use crate::ir::op::{Fetch, FunctionId, Op, SceneRead};
use crate::ir::program::Value;

impl<'a> Shifter<'a> {
    /// The same call, unless the origin reaches its body. That is then traced again, and its results are noted.
    pub(super) fn call(&mut self, call: Value, id: FunctionId, sum_of: u32) -> Shifted<'a> {
        let (b, arguments) = (self.b, self.b.parts(call).2);
        let periods = b.program().function(id).periods.clone();
        let passed = |(&argument, period): (&Value, Option<f64>)| {
            let argument = self.known(argument);
            period.map_or(argument, |period| argument.wrapped(period).into())
        };
        let given: Vec<Shifted> = arguments.iter().zip(periods).map(passed).collect();
        let is_reached = given.iter().any(|argument| argument.parts.is_some()) || self.reads_places(id);
        if !is_reached || b.program().function(id).is_wide {
            let worlds: Operands = given.iter().map(|argument| argument.world.value).collect();
            return b.call(id, &worlds, sum_of).into();
        }

        let function = b.program().function(id).clone();
        b.open(false, sum_of);
        let passed: Vec<Value> = (function.parameters.iter().zip(&arguments))
            .map(|((name, _), &argument)| b.argument(name, b.expr(argument)).value)
            .collect();
        let bodies: Vec<Value> = function.results.iter().map(|(_, body)| *body).collect();
        let results: Vec<Shifted> =
            b.inline(id, &passed, &bodies).into_iter().map(|body| self.shift(body)).collect();
        let kept = |result: &Shifted<'a>| result.hosted().filter(|_| sum_of == 0);
        let mut named: Vec<(String, Expr)> = Vec::new();
        for ((name, _), result) in function.results.iter().zip(&results) {
            named.push((name.clone(), result.world));
            let parts = kept(result).into_iter().flat_map(|parts| [parts.rest, parts.large, parts.offset]);
            named.extend(parts.map(|part| (format!("local_{name}"), part)));
        }
        let named: Vec<(&str, Expr)> = named.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let mut returned = b.close_function(&function.name, &named).into_iter();
        let mut next = || returned.next().unwrap_or_else(|| unreachable!("a call gives every result"));
        let outside = |result: &Shifted<'a>| Shifted {
            world: next(),
            parts: kept(result).map(|parts| Parts { rest: next(), large: next(), offset: next(), ..parts }),
        };
        self.calls.insert(call, results.iter().map(outside).collect());
        b.expr(call).into()
    }

    fn reads_places(&mut self, id: FunctionId) -> bool {
        if let Some(&known) = self.reads_places.get(&id) {
            return known;
        }
        let program = self.b.program();
        let results: Vec<Value> = program.function(id).results.iter().map(|(_, body)| *body).collect();
        let reads = program.within_reach(&results).into_iter().any(|value| match program.op(value) {
            Op::Input(input) => self.is_local(input),
            op => matches!(op, Op::Fetch(Fetch::Scene(SceneRead::Position | SceneRead::Shadow))),
        });
        *self.reads_places.entry(id).or_insert(reads)
    }
}
