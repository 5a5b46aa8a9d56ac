//! Functions and sums.
//!
//! A body is traced in place, on its real arguments, so stages and exact time work as they do anywhere.
//! It is then cut out: the part that varies across the surface becomes the function, and the frame work
//! that part needs is left with the caller and passed in.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, Operands, values};
use super::expr::Expr;
use super::facts::own_stage;
use super::flatten::Flattener;
use super::math::Math;
use super::op::{FunctionId, Op, Stage, Type};
use super::program::{Function, Origin, Value, post_order};

/// A function being traced.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// The number of values before it was opened.
    start: u32,
    id: u32,
    opaque: bool,
    sum_of: u32,
}

type Substitution = FxHashMap<Value, Value>;

impl Expr<'_> {
    /// Of a function's argument: says that whole periods of it change no result, so a caller far away may drop them.
    pub fn repeating(self, period: impl Into<Option<f64>>) -> Self {
        self.builder.state.borrow_mut().periods.extend(period.into().map(|period| (self.value, period)));
        self
    }
}

impl Builder {
    /// A named function whose frame work is hoisted out, and through which time stays exact.
    /// Whatever varying values the body uses must come in through `arguments`.
    pub fn function<'a, const N: usize, const M: usize>(
        &'a self,
        name: &str,
        arguments: [(&str, Expr<'a>); N],
        body: impl FnOnce([Expr<'a>; N]) -> [(&'a str, Expr<'a>); M],
    ) -> [Expr<'a>; M] {
        self.open_function();
        let results = body(arguments.map(|(name, value)| self.argument(name, value)));
        let results = self.close_function(name, &results);
        std::array::from_fn(|i| results[i])
    }

    /// A function that stays whole whatever it is given: for self-contained maths, such as noise.
    /// Wrap time before passing it in.
    pub fn helper<'a, const N: usize>(
        &'a self,
        name: &str,
        arguments: [(&str, Expr<'a>); N],
        body: impl FnOnce([Expr<'a>; N]) -> Expr<'a>,
    ) -> Expr<'a> {
        self.helper_with_results(name, arguments, |arguments| [("value", body(arguments))])[0]
    }

    /// [`Self::helper`] with several results.
    pub fn helper_with_results<'a, const N: usize, const M: usize>(
        &'a self,
        name: &str,
        arguments: [(&str, Expr<'a>); N],
        body: impl FnOnce([Expr<'a>; N]) -> [(&'a str, Expr<'a>); M],
    ) -> [Expr<'a>; M] {
        self.open(true, 0);
        let results = body(arguments.map(|(name, value)| self.argument(name, value)));
        let results = self.close_function(name, &results);
        std::array::from_fn(|i| results[i])
    }

    /// [`Self::helper_with_results`] for arithmetic in pairs: a body that is the only one of its name, and whose
    /// arguments have one type. It is traced only once for each type.
    pub(super) fn library_helper<'a, const N: usize, const M: usize>(
        &'a self,
        name: &'static str,
        arguments: [(&str, Expr<'a>); N],
        body: impl FnOnce([Expr<'a>; N]) -> [(&'a str, Expr<'a>); M],
    ) -> [Expr<'a>; M] {
        let (ty, mut given) = (arguments[0].1.ty(), Substitution::default());
        let stand_ins: [_; N] = std::array::from_fn(|index| {
            let stand_in = self.insert(Op::Parameter { family: u32::MAX, index: index as u32 }, ty, &[]);
            given.insert(stand_in.value, arguments[index].1.value);
            (arguments[index].0, stand_in)
        });
        let known = self.state.borrow().library_calls.get(&(name, ty)).cloned();
        let results = known.unwrap_or_else(|| {
            let results = values(&self.helper_with_results(name, stand_ins, body));
            let state = &mut *self.state.borrow_mut();
            if let Op::Call { function, .. } = state.program.op(state.program.call_behind(results[0])) {
                state.program.functions[function.0 as usize].is_wide = true;
            }
            state.library_calls.insert((name, ty), results.clone());
            results
        });
        std::array::from_fn(|i| match self.parts(results[i]) {
            (Op::Result(index), _, call) => {
                let (op, ty, passed) = self.parts(call[0]);
                let passed: Operands =
                    passed.iter().map(|value| *given.get(value).unwrap_or(value)).collect();
                self.result(self.rebuild(op, ty, &passed).value, index)
            }
            _ => self.expr(*given.get(&results[i]).unwrap_or(&results[i])),
        })
    }

    /// The bounded loop: adds up `term(index, arguments)` for the floats 0, 1, ... below `count`.
    /// What depends only on the index and the frame becomes a table. A sum inside a sum is unrolled.
    pub fn sum<'a, const N: usize, const M: usize>(
        &'a self,
        name: &str,
        count: u32,
        arguments: [(&str, Expr<'a>); N],
        term: impl Fn(Expr<'a>, [Expr<'a>; N]) -> [(&'a str, Expr<'a>); M],
    ) -> [Expr<'a>; M] {
        let nested = self.state.borrow().scopes.iter().any(|scope| scope.sum_of > 0);
        if nested || count < 2 {
            return (0..count).fold([self.float(0.0); M], |sums, index| {
                let terms = self.function(name, arguments, |given| term(self.float(index.into()), given));
                std::array::from_fn(|i| sums[i] + terms[i])
            });
        }
        self.open(false, count);
        let index = self.insert(Op::Index(count), Type::float(1), &[]).named("index");
        let results = term(index, arguments.map(|(name, value)| self.argument(name, value)));
        let results = self.close_function(name, &results);
        std::array::from_fn(|i| results[i])
    }

    /// Starts a [`Self::function`] whose shape is only known at run time.
    pub fn open_function(&self) {
        self.open(false, 0);
    }

    pub(super) fn open(&self, opaque: bool, sum_of: u32) {
        let state = &mut *self.state.borrow_mut();
        let start = state.program.value_count() as u32;
        // An enclosing scope may have the same start, but not the same depth.
        let id = start + state.scopes.len() as u32;
        state.scopes.push(Scope { start, id, opaque, sum_of });
    }

    /// Passes a value into the innermost open function.
    pub fn argument<'a>(&'a self, name: &str, value: Expr<'a>) -> Expr<'a> {
        let scope = self.state.borrow().scopes.last().copied();
        scope.map_or(value, |scope| self.argument_of(scope, name, value))
    }

    /// Passes a value built outside every open function into the innermost one.
    pub fn capture<'a>(&'a self, name: &str, value: Expr<'a>) -> Expr<'a> {
        let scopes = self.state.borrow().scopes.clone();
        scopes.into_iter().fold(value, |value, scope| self.argument_of(scope, name, value))
    }

    fn argument_of<'a>(&'a self, scope: Scope, name: &str, value: Expr<'a>) -> Expr<'a> {
        let serial = self.program().value_count() as u32;
        let op = Op::Argument { scope: scope.id, serial, opaque: scope.opaque };
        self.insert(op, value.ty(), &[value.value]).named(name)
    }

    /// Ends the innermost open function, and calls it.
    pub fn close_function<'a>(&'a self, name: &str, results: &[(&str, Expr<'a>)]) -> Vec<Expr<'a>> {
        let Some(scope) = self.state.borrow_mut().scopes.pop() else {
            return results.iter().map(|(_, result)| *result).collect();
        };
        let traced = self.program().value_count() - scope.start as usize;
        self.state.borrow_mut().unrolled_values += traced * scope.sum_of as usize;
        // What grows with time is worked out around the function, so time stays exact beyond it.
        let split = |result: Expr<'a>| {
            let (growth, zero) = (result.facts().growth, self.float(0.0));
            if scope.sum_of > 0 || result.stage() <= Stage::Frame || !growth.any() {
                return (result, zero);
            }
            if growth.counts_cells {
                return (zero, result);
            }
            let split = self.split(result.value, false);
            (self.expr(split.rest), self.expr(split.large))
        };
        let parts: Vec<(Expr, Expr)> = results.iter().map(|(_, result)| split(*result)).collect();
        let is_returned = |value: Value| scope.sum_of > 0 || !self.is_boundary(scope, value);
        let returned: Vec<(&str, Value)> = (results.iter().zip(&parts))
            .map(|((name, _), (rest, _))| (*name, rest.value))
            .filter(|(_, value)| is_returned(*value))
            .collect();

        let mut outside = Substitution::default();
        let call = (!returned.is_empty()).then(|| {
            let (function, arguments) = self.outline(name, scope, &returned, &mut outside);
            self.call(function, &arguments, scope.sum_of).value
        });
        let mut next_result = 0..;
        let rejoin = |&(rest, large): &(Expr<'a>, Expr<'a>)| {
            let rest = match call {
                Some(call) if is_returned(rest.value) => self.result(call, next_result.next().unwrap_or(0)),
                _ => self.expr(self.take_out(scope, rest.value, &mut outside)),
            };
            match self.expr(self.take_out(scope, large.value, &mut outside)) {
                large if large.number() == Some(0.0) => rest,
                large => rest + large,
            }
        };
        parts.iter().map(rejoin).collect()
    }

    /// Whether a value stays with the caller.
    fn is_boundary(&self, scope: Scope, value: Value) -> bool {
        let program = self.program();
        // What a term takes from before its sum is worked out once, and may hold a sum of its own.
        let is_captured = scope.sum_of > 0 && value.0 < scope.start && !program.is_indexed(value);
        is_captured
            || program.stage(value) <= Stage::Frame
            || matches!(program.op(value), Op::Argument { .. } | Op::Parameter { .. })
            || matches!(program.op(value), Op::Input(input) if input.is_per_point())
    }

    /// Makes a function of a traced body, and finds the arguments that this use of it passes.
    fn outline(
        &self,
        name: &str,
        scope: Scope,
        results: &[(&str, Value)],
        outside: &mut Substitution,
    ) -> (FunctionId, Vec<Value>) {
        let roots: Vec<Value> = results.iter().map(|(_, value)| *value).collect();
        let mut seen = FxHashSet::default();
        let mut tables = Vec::new();
        let order = post_order(
            &roots,
            |value| !self.program().is_literal(value) && seen.insert(value),
            |value, out| {
                let program = self.program();
                let is_sum = matches!(program.op(value), Op::Call { sum_of: 1.., .. });
                for &operand in program.operands(value).iter().filter(|_| !self.is_boundary(scope, value)) {
                    // A table cannot be passed as one value, so the body goes on referring to it.
                    if is_sum && program.is_indexed(operand) { &mut tables } else { &mut *out }.push(operand);
                }
            },
        );
        let (mut passed, body): (Vec<Value>, Vec<Value>) =
            order.iter().partition(|&&v| self.is_boundary(scope, v));
        // Declared arguments come first, as declared; hoisted work follows in the order of its use.
        passed.sort_by_key(|&value| match self.program().op(value) {
            Op::Argument { scope: id, serial, .. } if id == scope.id => serial,
            _ => u32::MAX,
        });

        let family = {
            let families = &mut self.state.borrow_mut().families;
            let next = families.len() as u32;
            families.get(name).copied().unwrap_or_else(|| *families.entry(name.to_owned()).or_insert(next))
        };
        let mut inside = Substitution::default();
        let mut stage = Stage::Constant;
        for table in tables {
            inside.insert(table, self.take_out(scope, table, outside));
            stage = stage.max(self.expr(table).stage());
        }
        let mut parameters = Vec::new();
        for (&value, index) in passed.iter().zip(0..) {
            let parameter = self.insert(Op::Parameter { family, index }, self.expr(value).ty(), &[]).value;
            inside.insert(value, parameter);
            parameters.push(parameter);
        }
        for &value in &body {
            let program = self.program();
            stage = stage.max(own_stage(&program, program.op(value)).0);
        }
        self.replay(&body, &mut inside);
        let bodies: Vec<Value> = roots.iter().map(|root| *inside.get(root).unwrap_or(root)).collect();

        let key = (family, parameters, bodies);
        let known = self.state.borrow().functions.get(&key).copied();
        let id = known.unwrap_or_else(|| {
            let function = Function {
                name: name.to_owned(),
                parameters: passed.iter().zip(&key.1).map(|(&v, &p)| (self.parameter_name(v), p)).collect(),
                results: results.iter().zip(&key.2).map(|((name, _), &v)| ((*name).to_owned(), v)).collect(),
                periods: passed.iter().map(|value| self.state.borrow().periods.get(value).copied()).collect(),
                is_wide: false,
                stage,
            };
            let state = &mut *self.state.borrow_mut();
            let id = FunctionId(state.program.functions.len() as u32);
            state.program.functions.push(function);
            state.functions.insert(key, id);
            id
        });
        (id, passed.iter().map(|&value| self.take_out(scope, value, outside)).collect())
    }

    /// The name of the value, or of the nearest one that it is made from.
    pub(super) fn parameter_name(&self, mut value: Value) -> String {
        let program = self.program();
        loop {
            let mut operands =
                program.operands(value).iter().filter(|&&operand| !program.is_literal(operand));
            value = match (program.label(value), program.op(value), operands.next()) {
                (_, Op::Input(input), _) => return input.name().to_owned(),
                (Some(label), ..) => return label.to_owned(),
                (_, Op::Cycle, _) => return "phase".to_owned(),
                (.., Some(&operand)) => operand,
                _ => return "value".to_owned(),
            };
        }
    }

    /// A value as it is seen from outside every open function.
    pub(super) fn outside_functions(&self, value: Value) -> Value {
        let scopes = self.state.borrow().scopes.clone();
        scopes
            .into_iter()
            .rfold(value, |value, scope| self.take_out(scope, value, &mut Substitution::default()))
    }

    /// A value as the caller sees it: without the scope's `Argument` barriers, and folded again.
    fn take_out(&self, scope: Scope, root: Value, outside: &mut Substitution) -> Value {
        let mut seen = FxHashSet::default();
        let enter =
            |value: Value| value.0 >= scope.start && !outside.contains_key(&value) && seen.insert(value);
        for value in post_order(&[root], enter, |value, out| out.extend(self.program().operands(value))) {
            match self.parts(value) {
                (Op::Argument { scope: id, .. }, _, operands) if id == scope.id => {
                    outside.insert(value, *outside.get(&operands[0]).unwrap_or(&operands[0]));
                }
                _ => self.replay(&[value], outside),
            }
        }
        *outside.get(&root).unwrap_or(&root)
    }

    /// Rebuilds values, in order, on substituted operands. The copies keep their names and nodes.
    fn replay(&self, order: &[Value], substitution: &mut Substitution) {
        let current = self.set_origin(Origin::default());
        for &value in order {
            let (op, ty, operands) = self.parts(value);
            let replaced: Operands = operands.iter().map(|v| *substitution.get(v).unwrap_or(v)).collect();
            self.set_origin(self.facts(value).origin);
            let copy = if replaced == operands { value } else { self.rebuild(op, ty, &replaced).value };
            self.inherit_label(copy, value);
            substitution.insert(value, copy);
        }
        self.set_origin(current);
    }

    pub(super) fn call(&self, function: FunctionId, arguments: &[Value], sum_of: u32) -> Expr<'_> {
        let op = Op::Call { function, arguments: self.argument_list(arguments), sum_of };
        self.insert(op, Type::float(1), &[])
    }

    /// One result of a call. A call on constants is worked out here.
    pub(super) fn result(&self, call: Value, index: u32) -> Expr<'_> {
        let (Op::Call { function, sum_of, .. }, _, arguments) = self.parts(call) else {
            return self.expr(call);
        };
        let body = self.program().function(function).results[index as usize].1;
        let facts = self.facts(call);
        let is_known = |&argument: &Value| self.facts(argument).literal || self.facts(argument).indexed;
        let is_constant = facts.stage == Stage::Constant && !facts.indexed && arguments.iter().all(is_known);
        if is_constant && sum_of == 0 {
            let folded = self.expr(self.inline(function, &arguments, &[body])[0]);
            if folded.numbers().is_some() {
                return folded;
            }
        }
        let result = self.insert(Op::Result(index), self.expr(body).ty(), &[call]);
        if !is_constant {
            return result;
        }
        // The terms are unrolled apart, so that they do not fill this program.
        let scratch = Builder::default();
        let numbers: Option<Vec<f64>> = Flattener::new(&self.program(), &scratch)
            .scalars(result.value)
            .into_iter()
            .map(Expr::number)
            .collect();
        numbers.map_or(result, |numbers| self.literal(result.ty().scalar, &numbers))
    }

    /// One result of a function, with its body spelt out on these arguments.
    pub(super) fn inline_result(&self, function: FunctionId, index: u32, arguments: &[Value]) -> Value {
        let body = self.program().function(function).results[index as usize].1;
        self.inline(function, arguments, &[body])[0]
    }

    /// A result of a sum, as one call for each term, added up in order.
    pub(super) fn unrolled(&self, result: Value) -> Expr<'_> {
        let (Op::Result(index), _, call) = self.parts(result) else { return self.expr(result) };
        let (Op::Call { function, sum_of, .. }, _, arguments) = self.parts(call[0]) else {
            return self.expr(result);
        };
        let mut seen = FxHashSet::default();
        let enter = |value| self.facts(value).indexed && seen.insert(value);
        let mut per_term =
            post_order(&arguments, enter, |value, out| out.extend(self.program().operands(value)));
        let counter = self.insert(Op::Index(sum_of), Type::float(1), &[]).value;
        per_term.retain(|&value| value != counter);
        (0..sum_of).fold(self.float(0.0), |sum, term| {
            let mut substitution = Substitution::from_iter([(counter, self.float(term.into()).value)]);
            self.replay(&per_term, &mut substitution);
            let arguments: Vec<Value> = arguments.iter().map(|v| *substitution.get(v).unwrap_or(v)).collect();
            sum.binary(Math::Add, self.result(self.call(function, &arguments, 0).value, index))
        })
    }

    /// Values of a function's body, rebuilt on `arguments`.
    pub(super) fn inline(&self, function: FunctionId, arguments: &[Value], roots: &[Value]) -> Vec<Value> {
        let parameters = |function: &Function| function.parameters.iter().map(|p| p.1).collect::<Operands>();
        let parameters = parameters(self.program().function(function));
        let mut substitution: Substitution = parameters.into_iter().zip(arguments.iter().copied()).collect();
        let mut seen = FxHashSet::default();
        let enter =
            |value| self.facts(value).bound && !substitution.contains_key(&value) && seen.insert(value);
        let order = post_order(roots, enter, |value, out| out.extend(self.program().operands(value)));
        self.replay(&order, &mut substitution);
        roots.iter().map(|root| *substitution.get(root).unwrap_or(root)).collect()
    }
}
