//! Runs naga's IR on expressions instead of numbers. Both sides of a branch are run and then merged,
//! and a loop is unrolled until it is certain to have ended.

use naga::{Expression, Handle, Statement, SwitchValue};

use super::Code;
use super::data::{Data, Outcome};
use super::expressions::{Constants, Scope};
use crate::ir::Expr;
use crate::nodes::site::Site;

/// Statements and expressions, once loops are unrolled.
const MAX_STEPS: usize = 50_000;
const MAX_ITERATIONS: usize = 256;
/// Blocks and calls inside each other.
const MAX_DEPTH: usize = 64;
/// An index that is not fixed makes an operation for each element, in one step.
const MAX_OPERATIONS: usize = 1_000_000;
/// In all the variables of the calls in progress.
const MAX_VARIABLE_COMPONENTS: usize = 4096;

/// One way through the code.
#[derive(Clone)]
struct Path<'a> {
    /// The condition under which the code takes this path.
    condition: Expr<'a>,
    /// The globals, then those of every call in progress.
    variables: Vec<Data<'a>>,
}

fn merge<'a>(paths: impl IntoIterator<Item = Path<'a>>) -> Option<Path<'a>> {
    paths.into_iter().reduce(|a, b| Path {
        condition: a.condition | b.condition,
        variables: b
            .variables
            .iter()
            .zip(&a.variables)
            .map(|(new, old)| new.or_else(b.condition, old))
            .collect(),
    })
}

/// A call in progress. Its result is kept in the variable before its own.
struct Call<'a, 'c> {
    scope: Scope<'a, 'c>,
    returned: Vec<Path<'a>>,
    broken: Vec<Path<'a>>,
    continued: Vec<Path<'a>>,
}

struct Interpreter<'a, 'c> {
    site: &'a Site<'a>,
    code: &'c Code,
    constants: &'c Constants<'a, 'c>,
    steps: usize,
    /// How many values the program had at the start.
    values_before: usize,
    depth: usize,
    /// What is being run, for messages.
    span: naga::Span,
}

/// The result of the code's main function, or why it is not pure arithmetic.
pub(super) fn call<'a>(
    site: &'a Site<'a>,
    code: &Code,
    arguments: Vec<Data<'a>>,
) -> Result<Data<'a>, String> {
    let (constants, values_before) = (&Constants::new(site.b, &code.module), site.b.program().value_count());
    let mut interpreter =
        Interpreter { site, code, constants, steps: 0, values_before, depth: 0, span: naga::Span::UNDEFINED };
    let globals = code.module.global_variables.iter().map(|(_, global)| constants.initial(global));
    let result = globals.collect::<Outcome<_>>().and_then(|variables| {
        interpreter.call(code.main, arguments, &mut Path { condition: site.b.of(true), variables })
    });
    result.map_err(|cause| format!("{}{cause}", code.at_line(interpreter.span)))
}

impl<'a, 'c> Interpreter<'a, 'c> {
    fn call(
        &mut self,
        handle: Handle<naga::Function>,
        arguments: Vec<Data<'a>>,
        path: &mut Path<'a>,
    ) -> Outcome<Data<'a>> {
        let function = &self.code.module.functions[handle];
        let result =
            function.result.as_ref().map_or(Ok(Data::nothing()), |result| self.constants.zero(result.ty))?;
        path.variables.push(result);
        let scope = Scope {
            site: self.site,
            constants: self.constants,
            function,
            info: &self.code.info[handle],
            arguments,
            first_variable: path.variables.len(),
            emitted: vec![None; function.expressions.len()],
        };
        for (_, variable) in function.local_variables.iter() {
            let initial = variable.init.map(|init| scope.get(&path.variables, init));
            path.variables.push(initial.unwrap_or_else(|| self.constants.zero(variable.ty))?);
        }
        let mut call = Call { scope, returned: Vec::new(), broken: Vec::new(), continued: Vec::new() };
        if path.variables.iter().map(Data::leaf_count).sum::<usize>() > MAX_VARIABLE_COMPONENTS {
            return Err("its variables are too large to unroll");
        }
        let ended =
            self.block(&mut call, &function.body, Path { condition: self.site.b.of(true), ..path.clone() })?;
        path.variables = merge(ended.into_iter().chain(call.returned.into_iter().rev()))
            .ok_or("it never returns")?
            .variables;
        path.variables.truncate(call.scope.first_variable);
        path.variables.pop().ok_or("it never returns")
    }

    /// The path that leaves the block at its end, if any does.
    fn block(
        &mut self,
        call: &mut Call<'a, 'c>,
        block: &naga::Block,
        path: Path<'a>,
    ) -> Outcome<Option<Path<'a>>> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("it is nested too deeply to unroll");
        }
        let mut path = Some(path);
        for (statement, span) in block.span_iter() {
            let Some(current) = path else { break };
            self.span = if span.is_defined() { *span } else { self.span };
            self.take_steps(1 + current.variables.len() / 8)?;
            path = self.statement(call, statement, current)?;
        }
        self.depth -= 1;
        Ok(path)
    }

    fn take_steps(&mut self, count: usize) -> Outcome<()> {
        self.steps += count;
        let operations = self.site.b.program().value_count() - self.values_before;
        if self.steps > MAX_STEPS || operations > MAX_OPERATIONS {
            return Err("it is too long once its loops are unrolled");
        }
        Ok(())
    }

    fn statement(
        &mut self,
        call: &mut Call<'a, 'c>,
        statement: &Statement,
        mut path: Path<'a>,
    ) -> Outcome<Option<Path<'a>>> {
        match statement {
            Statement::Emit(range) => {
                for handle in range.clone() {
                    self.take_steps(1)?;
                    let data = call.scope.evaluate(&path.variables, handle)?;
                    if let (Data::Value(value), Some(name)) =
                        (&data, call.scope.function.named_expressions.get(&handle))
                    {
                        value.named(name);
                    }
                    call.scope.emitted[handle.index()] = Some(data);
                }
            }
            Statement::Block(block) => return self.block(call, block, path),
            Statement::If { condition, accept, reject } => {
                let condition = call.scope.get(&path.variables, *condition)?.value()?;
                if let Some(known) = condition.number() {
                    return self.block(call, if known == 0.0 { reject } else { accept }, path);
                }
                let [taken, skipped] = [condition, !condition].map(|side| path.condition & side);
                let accepted = self.block(call, accept, Path { condition: taken, ..path.clone() })?;
                let rejected = self.block(call, reject, Path { condition: skipped, ..path.clone() })?;
                return Ok(match (accepted, rejected) {
                    // No branch returned or broke, so the path goes on under the condition that it came with.
                    (Some(a), Some(b))
                        if a.condition.value == taken.value && b.condition.value == skipped.value =>
                    {
                        merge([b, Path { condition, ..a }])
                            .map(|merged| Path { condition: path.condition, ..merged })
                    }
                    (accepted, rejected) => merge(rejected.into_iter().chain(accepted)),
                });
            }
            Statement::Loop { body, continuing, break_if } => {
                return self.repeat(call, [body, continuing], *break_if, path);
            }
            Statement::Break | Statement::Continue => {
                if matches!(statement, Statement::Break) { &mut call.broken } else { &mut call.continued }
                    .push(path);
                return Ok(None);
            }
            Statement::Return { value } => {
                if let Some(value) = value {
                    path.variables[call.scope.first_variable - 1] =
                        call.scope.get(&path.variables, *value)?;
                }
                call.returned.push(path);
                return Ok(None);
            }
            Statement::Store { pointer, value } => {
                let (Data::Pointer(variable, indices), data) =
                    (call.scope.get(&path.variables, *pointer)?, call.scope.get(&path.variables, *value)?)
                else {
                    return Err("it writes through something that is no pointer");
                };
                path.variables[variable] = path.variables[variable].with(&indices, &data);
            }
            Statement::Call { function, arguments, result } => {
                let arguments = arguments
                    .iter()
                    .map(|&argument| call.scope.get(&path.variables, argument))
                    .collect::<Outcome<_>>()?;
                let data = self.call(*function, arguments, &mut path)?;
                result.iter().for_each(|result| call.scope.emitted[result.index()] = Some(data.clone()));
            }
            Statement::Kill => return Err("it uses `discard`"),
            Statement::Switch { selector, cases } => {
                let selector = call.scope.get(&path.variables, *selector)?.value()?;
                return self.switch(call, selector, cases, path);
            }
            _ => return Err("it uses a statement that needs a GPU"),
        }
        Ok(Some(path))
    }

    fn switch(
        &mut self,
        call: &mut Call<'a, 'c>,
        selector: Expr<'a>,
        cases: &[naga::SwitchCase],
        path: Path<'a>,
    ) -> Outcome<Option<Path<'a>>> {
        let (never, outer_breaks) = (self.site.b.of(false), call.broken.len());
        let outer_exits = [call.returned.len(), call.continued.len()];
        let matches = |case: &naga::SwitchCase| match case.value {
            SwitchValue::I32(value) => Some(selector.equals(value.cast_unsigned())),
            SwitchValue::U32(value) => Some(selector.equals(value)),
            SwitchValue::Default => None,
        };
        let is_default = !cases.iter().filter_map(matches).fold(never, |any, next| any | next);
        // naga gives each value of a clause a case, and all but the last fall through with no body.
        for clause in cases.split_inclusive(|case| !case.fall_through) {
            let is_taken = clause.iter().fold(never, |any, case| any | matches(case).unwrap_or(is_default));
            if is_taken.number() != Some(0.0) {
                let taken = Path { condition: path.condition & is_taken, ..path.clone() };
                let ended = self.block(call, &clause[clause.len() - 1].body, taken)?;
                call.broken.extend(ended);
            }
        }
        let is_whole = outer_exits == [call.returned.len(), call.continued.len()];
        let merged = merge(call.broken.drain(outer_breaks..));
        Ok(merged.map(|merged| if is_whole { Path { condition: path.condition, ..merged } } else { merged }))
    }

    fn repeat(
        &mut self,
        call: &mut Call<'a, 'c>,
        [body, continuing]: [&naga::Block; 2],
        break_if: Option<Handle<Expression>>,
        path: Path<'a>,
    ) -> Outcome<Option<Path<'a>>> {
        let (span, outer_breaks, outer_continues) = (self.span, call.broken.len(), call.continued.len());
        let mut next = Some(path);
        for _ in 0..=MAX_ITERATIONS {
            let Some(path) = next else { break };
            let ended = self.block(call, body, path)?;
            next = merge(ended.into_iter().chain(call.continued.drain(outer_continues..)));
            next = next.map_or(Ok(None), |path| self.block(call, continuing, path))?;
            if let (Some(path), Some(break_if)) = (&mut next, break_if) {
                let stop = call.scope.get(&path.variables, break_if)?.value()?;
                if stop.number() != Some(0.0) {
                    call.broken.push(Path { condition: path.condition & stop, ..path.clone() });
                    path.condition = path.condition & !stop;
                }
                next = next.filter(|_| stop.number() != Some(1.0));
            }
        }
        if next.is_some() {
            self.span = span;
            return Err("it has a loop that does not end after a fixed number of turns, up to 256");
        }
        Ok(merge(call.broken.drain(outer_breaks..).rev()))
    }
}
