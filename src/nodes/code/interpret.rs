//! Runs naga's IR on expressions instead of numbers. Both sides of a branch are run and then merged,
//! and a loop is unrolled until it is certain to have ended.

use naga::{Expression, Handle, Statement, TypeInner};

use super::Code;
use super::arithmetic::{self, Outcome};
use crate::ir::{Builder, Expr};

/// Statements and expressions, once loops are unrolled.
const MAX_STEPS: usize = 50_000;
const MAX_ITERATIONS: usize = 256;
/// Blocks and calls inside each other.
const MAX_DEPTH: usize = 64;
/// In one array or struct, and in all the variables of the calls in progress. Each branch copies those.
const MAX_ARRAY_COMPONENTS: u32 = 1024;
const MAX_VARIABLE_COMPONENTS: usize = 4096;

#[derive(Clone)]
pub(super) enum Data<'a> {
    /// A scalar or vector. An `i32` is held as a float.
    Value(Expr<'a>),
    /// A matrix's columns, an array's elements or a struct's members.
    Parts(Vec<Data<'a>>),
    /// A variable, and the indices of a part of it.
    Pointer(usize, Vec<usize>),
}

impl<'a> Data<'a> {
    pub fn leaves(&self) -> Vec<Expr<'a>> {
        match self {
            Self::Value(value) => vec![*value],
            Self::Parts(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Pointer(..) => Vec::new(),
        }
    }

    fn leaf_count(&self) -> usize {
        if let Self::Parts(parts) = self { parts.iter().map(Self::leaf_count).sum() } else { 1 }
    }

    pub fn value(&self) -> Outcome<Expr<'a>> {
        if let Self::Value(value) = self { Ok(*value) } else { Err("it does this to a matrix or array") }
    }

    fn part(&self, index: usize) -> Outcome<Self> {
        match self {
            Self::Value(vector) if index < vector.width().into() => Ok(Self::Value(vector.at(index as u8))),
            Self::Parts(parts) if index < parts.len() => Ok(parts[index].clone()),
            Self::Pointer(variable, path) => {
                Ok(Self::Pointer(*variable, [path.as_slice(), &[index]].concat()))
            }
            _ => Err("an index is out of range"),
        }
    }

    fn store(&mut self, path: &[usize], data: Self) -> Outcome<()> {
        match (self, path) {
            (whole, []) => *whole = data,
            (Self::Parts(parts), [index, rest @ ..]) if *index < parts.len() => {
                parts[*index].store(rest, data)?
            }
            (Self::Value(vector), &[index]) if index < vector.width().into() => {
                let mut components: Vec<Expr> = (0..vector.width()).map(|i| vector.at(i)).collect();
                components[index] = data.value()?;
                *vector = vector.builder.compose(&components);
            }
            _ => return Err("an index is out of range"),
        }
        Ok(())
    }

    /// `self` where the condition holds, and elsewhere `other`.
    fn or_else(&self, condition: Expr<'a>, other: &Self) -> Self {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => Self::Value(condition.select(*a, *b)),
            (Self::Parts(a), Self::Parts(b)) => {
                Self::Parts(a.iter().zip(b).map(|(a, b)| a.or_else(condition, b)).collect())
            }
            _ => self.clone(),
        }
    }
}

/// One way through the code.
#[derive(Clone)]
struct Path<'a> {
    /// Where this is the way taken.
    condition: Expr<'a>,
    /// Those of every call in progress.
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
    handle: Handle<naga::Function>,
    function: &'c naga::Function,
    arguments: Vec<Data<'a>>,
    first_variable: usize,
    expressions: Vec<Option<Data<'a>>>,
    returned: Vec<Path<'a>>,
    broken: Vec<Path<'a>>,
    continued: Vec<Path<'a>>,
}

struct Interpreter<'a, 'c> {
    b: &'a Builder,
    code: &'c Code,
    steps: usize,
    depth: usize,
    /// What is being run, for messages.
    span: naga::Span,
}

/// The result of the code's main function, or why it is not pure arithmetic.
pub(super) fn call<'a>(b: &'a Builder, code: &Code, arguments: Vec<Data<'a>>) -> Result<Data<'a>, String> {
    let mut interpreter = Interpreter { b, code, steps: 0, depth: 0, span: naga::Span::UNDEFINED };
    let mut path = Path { condition: b.of(true), variables: Vec::new() };
    interpreter
        .call(code.main, arguments, &mut path)
        .map_err(|cause| format!("{}{cause}", code.at_line(interpreter.span)))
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
            function.result.as_ref().map_or(Ok(Data::Parts(Vec::new())), |result| self.zero(result.ty))?;
        path.variables.push(result);
        let mut call = Call {
            handle,
            function,
            arguments,
            first_variable: path.variables.len(),
            expressions: vec![None; function.expressions.len()],
            returned: Vec::new(),
            broken: Vec::new(),
            continued: Vec::new(),
        };
        for (_, variable) in function.local_variables.iter() {
            let initial =
                variable.init.map_or_else(|| self.zero(variable.ty), |init| self.get(&call, path, init))?;
            path.variables.push(initial);
        }
        if path.variables.iter().map(Data::leaf_count).sum::<usize>() > MAX_VARIABLE_COMPONENTS {
            return Err("its variables are too large to unroll");
        }
        let ended =
            self.block(&mut call, &function.body, Path { condition: self.b.of(true), ..path.clone() })?;
        path.variables = merge(ended.into_iter().chain(call.returned.into_iter().rev()))
            .ok_or("it never returns")?
            .variables;
        path.variables.truncate(call.first_variable);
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
            self.steps += 1 + current.variables.len() / 8;
            if self.steps > MAX_STEPS {
                return Err("it is too long once its loops are unrolled");
            }
            path = self.statement(call, statement, current)?;
        }
        self.depth -= 1;
        Ok(path)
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
                    self.steps += 1;
                    let data = self.expression(call, &path, handle)?;
                    if let (Data::Value(value), Some(name)) =
                        (&data, call.function.named_expressions.get(&handle))
                    {
                        value.named(name);
                    }
                    call.expressions[handle.index()] = Some(data);
                }
            }
            Statement::Block(block) => return self.block(call, block, path),
            Statement::If { condition, accept, reject } => {
                let condition = self.get(call, &path, *condition)?.value()?;
                if let Some(known) = condition.number() {
                    return self.block(call, if known == 0.0 { reject } else { accept }, path);
                }
                let [taken, skipped] = [condition, !condition].map(|side| path.condition & side);
                let accepted = self.block(call, accept, Path { condition: taken, ..path.clone() })?;
                let rejected = self.block(call, reject, Path { condition: skipped, ..path.clone() })?;
                return Ok(match (accepted, rejected) {
                    // Nothing left early, so the way on is as wide as the way in.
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
                    path.variables[call.first_variable - 1] = self.get(call, &path, *value)?;
                }
                call.returned.push(path);
                return Ok(None);
            }
            Statement::Store { pointer, value } => {
                let (Data::Pointer(variable, indices), data) =
                    (self.get(call, &path, *pointer)?, self.get(call, &path, *value)?)
                else {
                    return Err("it writes to a global");
                };
                path.variables[variable].store(&indices, data)?;
            }
            Statement::Call { function, arguments, result } => {
                let arguments = arguments
                    .iter()
                    .map(|&argument| self.get(call, &path, argument))
                    .collect::<Outcome<_>>()?;
                let data = self.call(*function, arguments, &mut path)?;
                result.iter().for_each(|result| call.expressions[result.index()] = Some(data.clone()));
            }
            Statement::Kill => return Err("it uses `discard`"),
            Statement::Switch { .. } => return Err("it uses `switch`"),
            _ => return Err("it uses a statement that needs a GPU"),
        }
        Ok(Some(path))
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
                let stop = self.get(call, path, break_if)?.value()?;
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

    /// An expression that was emitted, or one that needs no emitting.
    fn get(&self, call: &Call<'a, 'c>, path: &Path<'a>, handle: Handle<Expression>) -> Outcome<Data<'a>> {
        call.expressions[handle.index()].clone().map_or_else(|| self.expression(call, path, handle), Ok)
    }

    fn expression(
        &self,
        call: &Call<'a, 'c>,
        path: &Path<'a>,
        handle: Handle<Expression>,
    ) -> Outcome<Data<'a>> {
        let get = |handle| self.get(call, path, handle);
        let value = |handle| -> Outcome<Expr<'a>> { get(handle)?.value() };
        let kind = |handle: Handle<Expression>| {
            self.code.info[call.handle][handle].ty.inner_with(&self.code.module.types).scalar_kind()
        };
        Ok(match call.function.expressions[handle] {
            Expression::FunctionArgument(index) => call.arguments[index as usize].clone(),
            Expression::LocalVariable(variable) => {
                Data::Pointer(call.first_variable + variable.index(), Vec::new())
            }
            Expression::Load { pointer } => match get(pointer)? {
                Data::Pointer(variable, indices) => indices
                    .iter()
                    .try_fold(path.variables[variable].clone(), |data, &index| data.part(index))?,
                _ => return Err("it reads a global"),
            },
            Expression::AccessIndex { base, index } => get(base)?.part(index as usize)?,
            Expression::Access { base, index } => {
                get(base)?.part(value(index)?.number().ok_or("it has an index that is not fixed")? as usize)?
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = value(vector)?;
                Data::Value(
                    self.b.compose(&pattern.map(|component| vector.at(component as u8))[..size as usize]),
                )
            }
            Expression::Unary { op, expr } => Data::Value(arithmetic::unary(op, value(expr)?)?),
            Expression::Binary { op, left, right } => {
                arithmetic::binary(op, kind(left), &get(left)?, &get(right)?)?
            }
            Expression::Select { condition, accept, reject } => {
                get(accept)?.or_else(value(condition)?, &get(reject)?)
            }
            Expression::Relational { fun, argument } => {
                Data::Value(arithmetic::relational(fun, value(argument)?)?)
            }
            Expression::As { expr, target } => {
                Data::Value(arithmetic::convert(value(expr)?, kind(expr), target.kind)?)
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let [a, b, c] = [arg, arg1.unwrap_or(arg), arg2.unwrap_or(arg)].map(value);
                Data::Value(arithmetic::function(fun, [a?, b?, c?])?)
            }
            Expression::Derivative { axis, expr, .. } => {
                let [x, y] = [0, 1].map(|axis| value(expr).map(|value| value.screen_slope(axis)));
                Data::Value(match axis {
                    naga::DerivativeAxis::X => x?,
                    naga::DerivativeAxis::Y => y?,
                    naga::DerivativeAxis::Width => x?.abs() + y?.abs(),
                })
            }
            Expression::GlobalVariable(_) => return Err("it uses a global variable"),
            ref other => self.construct(other, &get)?,
        })
    }

    /// The expressions that constants are made of, in a function or outside one.
    fn construct(
        &self,
        expression: &Expression,
        get: &dyn Fn(Handle<Expression>) -> Outcome<Data<'a>>,
    ) -> Outcome<Data<'a>> {
        let module = &self.code.module;
        Ok(match *expression {
            Expression::Literal(literal) => Data::Value(arithmetic::literal(self.b, literal)?),
            Expression::Constant(constant) => self.global(module.constants[constant].init)?,
            Expression::ZeroValue(ty) => self.zero(ty)?,
            Expression::Splat { size, value } => Data::Value(get(value)?.value()?.widen(size as u8)),
            Expression::Compose { ty, ref components } => {
                self.check_size(ty)?;
                let parts = Data::Parts(components.iter().map(|&part| get(part)).collect::<Outcome<_>>()?);
                match module.types[ty].inner {
                    TypeInner::Vector { .. } => Data::Value(self.b.compose(&parts.leaves())),
                    _ => parts,
                }
            }
            Expression::Bitcast { .. } => return Err("it uses `bitcast`"),
            _ => return Err("it uses an expression that needs a GPU"),
        })
    }

    fn global(&self, handle: Handle<Expression>) -> Outcome<Data<'a>> {
        self.construct(&self.code.module.global_expressions[handle], &|part| self.global(part))
    }

    fn check_size(&self, ty: Handle<naga::Type>) -> Outcome<()> {
        let module = &self.code.module;
        let fits = module.types[ty].inner.size(module.to_ctx()) <= 4 * MAX_ARRAY_COMPONENTS;
        if fits { Ok(()) } else { Err("it has an array too large to unroll") }
    }

    fn zero(&self, ty: Handle<naga::Type>) -> Outcome<Data<'a>> {
        self.check_size(ty)?;
        let module = &self.code.module;
        let vector = |scalar: naga::Scalar, width: u8| {
            Data::Value(self.b.literal(arithmetic::held_as(scalar.kind), &[0.0]).widen(width))
        };
        Ok(match module.types[ty].inner {
            TypeInner::Scalar(scalar) => vector(scalar, 1),
            TypeInner::Vector { size, scalar } => vector(scalar, size as u8),
            TypeInner::Matrix { columns, rows, scalar } => {
                Data::Parts(vec![vector(scalar, rows as u8); columns as usize])
            }
            TypeInner::Array { base, size: naga::ArraySize::Constant(count), .. } => {
                Data::Parts(vec![self.zero(base)?; count.get() as usize])
            }
            TypeInner::Struct { ref members, .. } => {
                Data::Parts(members.iter().map(|member| self.zero(member.ty)).collect::<Outcome<_>>()?)
            }
            _ => return Err("it uses a type that needs a GPU"),
        })
    }
}
