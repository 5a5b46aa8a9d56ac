//! One function's statements: which values get a name, and which are written in place.

mod loops;

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Shared;
use super::naming::{nearest_name, noun};
use super::signatures::Signature;
use crate::codegen::names::Namer;
use crate::codegen::outline::{Membership, Role};
use crate::codegen::tree::{COUNTER, Expression, Function, Kind, Name, Operation, Statement};
use crate::ir::{Math, Op, Origin, PerValue, Program, Type, Value, post_order};

#[derive(Clone, Copy)]
enum Step {
    Value(Value),
    Unit(usize),
}

/// The last walk to reach each step. Blocks share it, so that a short one costs little in a long program.
pub struct Visits {
    walk: u32,
    values: PerValue<u32>,
    units: Vec<u32>,
}

impl Visits {
    pub fn new(program: &Program, units: usize) -> Self {
        Self { walk: 0, values: program.per_value(|_| 0), units: vec![0; units] }
    }

    fn is_first(&mut self, step: Step) -> bool {
        let last = match step {
            Step::Value(value) => &mut self.values[value],
            Step::Unit(unit) => &mut self.units[unit],
        };
        std::mem::replace(last, self.walk) != self.walk
    }
}

pub struct Block<'a> {
    shared: &'a Shared<'a>,
    program: &'a Program,
    /// The units of nodes that it calls, and the unit that it is. `None` if it calls no units.
    units: Option<(&'a Membership, Option<usize>)>,
    namer: Namer<'a>,
    statements: Vec<Statement>,
    /// How each value that is known is written. One that is not an atom is read only once.
    known: FxHashMap<Value, Expression>,
    /// The names of its parameters.
    passed: FxHashMap<Value, Name>,
    /// How often each value is read.
    reads: FxHashMap<Value, u8>,
    /// The struct of each unit that has been called.
    bundles: FxHashMap<usize, Name>,
    /// The section of the graph that the last heading was for, and where its statements end.
    section: (Option<usize>, usize),
    /// In a loop: the values that it has read or worked out, and that differ between its turns.
    per_term: Option<Vec<Value>>,
}

impl<'a> Block<'a> {
    pub fn new(shared: &'a Shared<'a>, units: Option<(&'a Membership, Option<usize>)>) -> Self {
        let (namer, program) = (shared.globals.inner(), shared.live.program);
        let (statements, known, passed, reads, bundles, section, per_term) = Default::default();
        Self { shared, program, units, namer, statements, known, passed, reads, bundles, section, per_term }
    }

    pub fn parameter(&mut self, name: &str, value: Value) -> (Name, Kind) {
        let name = self.namer.name(name);
        self.passed.insert(value, name.clone());
        self.known.insert(value, Expression::Name(name.clone()));
        (name, self.shared.kind(value))
    }

    pub fn bundle_parameter(&mut self, unit: usize) -> (Name, Kind) {
        let signature = &self.shared.signatures.units[unit];
        let name = self.namer.name(&signature.noun);
        self.bind_outputs(unit, name.clone());
        (name, signature.result())
    }

    pub fn push(&mut self, statement: Statement) {
        self.statements.push(statement);
    }

    pub fn finish(
        mut self,
        signature: &Signature,
        parameters: Vec<(Name, Kind)>,
        results: &[Value],
    ) -> Function {
        let results = (signature.results.iter().zip(results))
            .map(|((name, kind), &value)| (name.clone(), kind.clone(), self.expression(value)))
            .collect();
        let (name, result_struct) = (signature.name.clone(), signature.result_struct.clone());
        Function {
            doc: signature.doc.clone(),
            ..Function::returning(name, result_struct, parameters, self.statements, results)
        }
    }

    /// Works out all that `roots` need outside loops. Each root may then be read once.
    pub fn compute(&mut self, roots: &[Value]) {
        let (program, outline) = (self.program, &self.shared.outline);
        let is_term =
            self.units.and_then(|(_, own)| own).is_some_and(|own| outline.units[own].role == Role::Term);
        let (per_term, mut starts): (Vec<Value>, Vec<Value>) =
            self.shared.live.bases(roots).into_iter().partition(|&root| program.is_indexed(root) && !is_term);
        let returned = starts.clone();
        self.outside_loop(&per_term, &mut starts);
        starts.clone()[returned.len()..].iter().for_each(|&value| self.count(value));
        self.run(&starts, &returned);
    }

    pub fn store(&mut self, stores: &[(Expression, Value)]) {
        for (place, value) in stores {
            let value =
                Expression::Operation(Operation::Stored, Type::float(1), vec![self.expression(*value)]);
            self.push(Statement::Set { place: place.clone(), value });
        }
    }

    pub fn store_in_loop(&mut self, count: u32, stores: &[(Expression, Value)]) {
        self.in_loop(count, |block| {
            let values = block.shared.live.bases(&stores.iter().map(|store| store.1).collect::<Vec<_>>());
            block.run(&values, &values);
            block.store(stores);
        });
    }

    fn count(&mut self, value: Value) {
        let reads = self.reads.entry(value).or_default();
        *reads = reads.saturating_add(1);
        self.note(value);
    }

    fn note(&mut self, value: Value) {
        if let Some(per_term) = self.per_term.as_mut().filter(|_| self.program.is_indexed(value)) {
            per_term.push(value);
        }
    }

    fn outside_loop(&self, values: &[Value], out: &mut Vec<Value>) {
        self.shared.outline.outside_loop(values, self.units.is_some(), out);
    }

    fn step(&self, value: Value) -> Step {
        let unit = self.units.and_then(|(nodes, own)| {
            let unit = *self.shared.outline.shared.get(&value).or_else(|| nodes.get(&value))?;
            (Some(unit) != own && !self.known.contains_key(&value)).then_some(unit)
        });
        unit.map_or(Step::Value(value), Step::Unit)
    }

    fn sources(&self, step: Step, out: &mut Vec<Value>) {
        match step {
            Step::Unit(unit) => out.extend(&self.shared.outline.units[unit].inputs),
            Step::Value(value) if self.program.is_sum(value) => {
                let start = out.len();
                self.outside_loop(self.shared.live.direct(value), out);
                // Read twice, it gets a name before the loop.
                out.extend_from_within(start..);
            }
            Step::Value(value) => out.extend(self.shared.live.direct(value)),
        }
    }

    /// Writes the steps that lead to `starts`. One of `returned` that nothing else reads needs no name.
    fn run(&mut self, starts: &[Value], returned: &[Value]) {
        let mut read = Vec::with_capacity(32);
        let walk = |block: &Self, starts: &[Step], read: &mut Vec<Value>| {
            let visits = &mut *block.shared.visits.borrow_mut();
            visits.walk += 1;
            read.clear();
            let is_known = |step| matches!(step, Step::Value(value) if block.known.contains_key(&value));
            post_order(
                starts,
                |step| visits.is_first(step) && !is_known(step),
                |step, out| {
                    let start = read.len();
                    block.sources(step, read);
                    out.extend(read[start..].iter().map(|&value| block.step(value)));
                },
            )
        };
        let mut steps =
            walk(self, &starts.iter().map(|&value| self.step(value)).collect::<Vec<_>>(), &mut read);
        if self.follows_graph() {
            // Node by node, so that a derivative stands by its value, and section by section as their last nodes were
            // built. What belongs to no node waits until it is read.
            let section = |origin| self.shared.compiled.uses.section_of.get(&origin);
            let mut last = FxHashMap::default();
            for origin in steps.iter().map(|&step| self.origin(step)) {
                if let Some(section) = section(origin) {
                    last.entry(section).and_modify(|last| *last = origin.max(*last)).or_insert(origin);
                }
            }
            steps.sort_by_cached_key(|&step| {
                let origin = self.origin(step);
                (origin == Origin::default(), section(origin).map_or(origin, |section| last[section]), origin)
            });
            steps = walk(self, &steps, &mut read);
        }
        self.reads.reserve(steps.len());
        read.iter().chain(starts).for_each(|&value| self.count(value));
        let returned: FxHashSet<Value> = returned.iter().copied().collect();
        for step in steps {
            match step {
                Step::Unit(unit) => self.call_unit(unit),
                Step::Value(value) => self.value(value, returned.contains(&value)),
            }
        }
    }

    fn is_entry(&self) -> bool {
        matches!(self.units, Some((_, None)))
    }

    fn follows_graph(&self) -> bool {
        self.is_entry() && self.per_term.is_none()
    }

    fn origin(&self, step: Step) -> Origin {
        match step {
            Step::Value(value) => self.program.outermost(self.program.origin(value)),
            Step::Unit(unit) => self.shared.outline.units[unit].origin,
        }
    }

    fn value(&mut self, value: Value, is_returned: bool) {
        let (program, live) = (self.program, self.shared.live);
        if self.known.contains_key(&value) || live.is_global(value) {
            return;
        }
        if program.is_sum(value) {
            return self.sum(value);
        }
        if !matches!(program.op(value), Op::Result(_) | Op::Substitute(_) | Op::Swizzle(_)) {
            self.shorten_operands(value);
        }
        let expression = self.build(value);
        let is_struct = matches!(self.shared.kind(value), Kind::Struct(_));
        let is_read_again = self.reads.get(&value).is_some_and(|&reads| reads > 1);
        let wants_name = is_read_again || is_struct || (program.has_label(value) && !is_returned);
        if wants_name && !expression.is_atom() {
            self.declare_value(value, expression, None);
        } else {
            self.known.insert(value, expression);
        }
    }

    /// Whether a value waits to be written in place.
    fn is_pending(&self, value: Value) -> bool {
        self.known.get(&value).is_some_and(|known| !known.is_atom())
    }

    /// Names operands, the longest first, until the expression has a chance of fitting on a line.
    fn shorten_operands(&mut self, value: Value) {
        let length = |&operand: &Value| {
            self.known.get(&operand).map(|known| (known.length(), known.is_atom(), operand))
        };
        let mut operands: SmallVec<_, 4> = self.shared.live.direct(value).iter().filter_map(length).collect();
        let mut total = 12 * self.program.sources(value).len().saturating_sub(operands.len());
        total += operands.iter().map(|operand| operand.0).sum::<usize>();
        operands.sort_unstable();
        for (length, _, operand) in
            operands.into_iter().rev().filter(|&(length, is_atom, _)| !is_atom && length > 32)
        {
            if total + 24 > self.shared.dialect.line_width {
                self.name(operand, None);
                total -= length - 12;
            }
        }
    }

    /// Turns a value that is known into a constant. `hint` is a name for it if it has none of its own.
    fn name(&mut self, value: Value, hint: Option<&str>) {
        if let Some(expression) = self.known.remove(&value) {
            self.declare_value(value, expression, hint);
        }
    }

    fn declare_value(&mut self, value: Value, expression: Expression, hint: Option<&str>) {
        let name = self.name_for(value, hint);
        self.declare(name.clone(), self.shared.kind(value), expression, self.program.origin(value));
        self.known.insert(value, Expression::Name(name));
    }

    fn name_for(&mut self, value: Value, hint: Option<&str>) -> Name {
        let (program, id) = (self.program, self.program.node_id(self.program.origin(value)));
        if let Some(label) = program.label(value).or(hint) {
            let is_among_nodes = self.is_entry() && !label.starts_with(id) && !id.is_empty();
            let in_node =
                std::iter::once_with(|| [id, "_", label].concat().into()).filter(|_| is_among_nodes);
            return self.namer.first_free(std::iter::once(Cow::from(label)).chain(in_node));
        }
        let sources = program.operands(value).iter().filter_map(|&operand| {
            nearest_name(program, operand, |value| self.passed.get(&value).map(|name| &**name))
        });
        let noun = noun(program, value);
        let candidates = sources.chain([id]).map(|source| [source, "_", noun].concat());
        self.namer.first_free(candidates)
    }

    fn declare(&mut self, name: Name, kind: Kind, value: Expression, origin: Origin) {
        self.head_section(origin);
        self.push(Statement::Let { name, kind, value, is_mutable: false, origin });
    }

    /// Starts a section with its title, and the first time with its text. What belongs to none goes with the next.
    fn head_section(&mut self, origin: Origin) {
        let uses = &self.shared.compiled.uses;
        let Some(&index) =
            uses.section_of.get(&self.program.outermost(origin)).filter(|_| self.follows_graph())
        else {
            return;
        };
        if self.section.0 != Some(index) {
            let (frame, is_explained) =
                (&uses.sections[index], &mut self.shared.explained.borrow_mut()[index]);
            let text = if std::mem::replace(is_explained, true) { "" } else { &frame.text };
            if [&frame.title, text].concat().contains(char::is_alphanumeric) {
                self.statements
                    .insert(self.section.1, Statement::Comment(format!("{}\n{text}", frame.title)));
            }
        }
        self.section = (Some(index), self.statements.len() + 1);
    }

    /// How a value is written here.
    pub fn expression(&mut self, value: Value) -> Expression {
        match self.known.entry(value) {
            Entry::Occupied(known) if known.get().is_atom() => known.get().clone(),
            Entry::Occupied(known) => known.remove(),
            Entry::Vacant(_) => self.build(value),
        }
    }

    fn build(&mut self, value: Value) -> Expression {
        let (program, live, shared) = (self.program, self.shared.live, self.shared);
        let (ty, (op, _)) = (program.ty(value), live.read(value));
        if let Some(numbers) = program.numbers(value) {
            return Expression::literal(ty, &numbers[..ty.width.into()]);
        }
        let mut operands: Vec<Expression> =
            live.sources(value).map(|operand| self.expression(operand)).collect();
        let operation = |operation, operands| Expression::Operation(operation, ty, operands);
        match op {
            _ if let Some(key) = live.table_key(value) => Expression::Name(shared.tables[&key].clone())
                .element(operands.pop().unwrap_or_else(|| Expression::name(COUNTER))),
            _ if live.is_stored(value) => (shared.host_reads)(value, operands),
            Op::Input(_) | Op::Uniform(_) | Op::Cycle | Op::Fetch(_) | Op::Foreign { .. } => {
                (shared.host_reads)(value, operands)
            }
            // A stored value comes already rounded.
            Op::Math(Math::Narrow)
                if !shared.dialect.is_wide && live.is_stored(program.operands(value)[0]) =>
            {
                operands.remove(0)
            }
            Op::Math(math) => self.math(math, value, operands),
            Op::Exact(math) => operation(Operation::Exact(math), self.widened(math, value, operands)),
            Op::Splat | Op::Compose => operation(Operation::Vector, operands),
            Op::ScreenSlope(axis) => operation(Operation::ScreenSlope(axis), operands),
            Op::Index(_) => operation(Operation::Math(Math::ToFloat), vec![Expression::name(COUNTER)]),
            Op::Substitute(_) => operands.remove(0),
            Op::Swizzle(picks) => {
                let letters: String = picks[..ty.width.into()]
                    .iter()
                    .map(|&pick| ['x', 'y', 'z', 'w'][usize::from(pick)])
                    .collect();
                operands.remove(0).member(&letters)
            }
            Op::Call { function, .. } => {
                Expression::Call(shared.signatures.functions[&function].name.clone(), operands)
            }
            Op::Result(index) if let Op::Call { function, .. } = program.op(program.call_behind(value)) => {
                let (signature, used) =
                    (&shared.signatures.functions[&function], &live.functions[&function].results);
                let member =
                    &signature.results[used[..index as usize].iter().filter(|&&is_used| is_used).count()].0;
                let call = operands.remove(0);
                if signature.result_struct.is_some() {
                    Expression::Member(call.into(), member.clone())
                } else {
                    call
                }
            }
            Op::Number(..) | Op::Parameter { .. } | Op::Argument { .. } | Op::Lookup(_) | Op::Result(_) => {
                unreachable!("{op:?} is known before it is read")
            }
        }
    }

    /// A primitive, in the words that a person would use for it.
    fn math(&self, math: Math, value: Value, operands: Vec<Expression>) -> Expression {
        let (ty, mut operands) = (self.program.ty(value), self.widened(math, value, operands));
        let has_vectors = self.shared.dialect.has_vectors;
        let is_bound_first = self.program.is_literal(self.program.operands(value)[0]);
        let operation = match (math, &mut operands[..]) {
            (Math::Less | Math::LessOrEqual, [bound, compared]) if is_bound_first => {
                std::mem::swap(bound, compared);
                if math == Math::Less { Operation::Greater } else { Operation::GreaterOrEqual }
            }
            (Math::Sqrt, [Expression::Operation(Operation::Math(Math::Dot), _, factors)])
                if factors[0] == factors[1] =>
            {
                operands = factors.split_off(1);
                Operation::Length
            }
            (
                Math::Divide,
                [Expression::Number(_, 1.0), Expression::Operation(Operation::Math(Math::Sqrt), _, square)],
            ) if has_vectors => {
                operands = std::mem::take(square);
                Operation::InverseSqrt
            }
            _ => Operation::Math(math),
        };
        Expression::Operation(operation, ty, operands)
    }

    /// Only arithmetic, a blend's share and a choice's test may be scalars among vectors.
    fn widened(&self, math: Math, value: Value, mut operands: Vec<Expression>) -> Vec<Expression> {
        let width = self.program.ty(value).width;
        for (index, (operand, &source)) in operands.iter_mut().zip(self.program.operands(value)).enumerate() {
            let ty = self.program.ty(source);
            let may_be_scalar = matches!(
                (math, index),
                (Math::Add | Math::Subtract | Math::Multiply | Math::Divide, _)
                    | (Math::Mix, 2)
                    | (Math::Select, 0)
            );
            if ty.width < width && !may_be_scalar {
                *operand =
                    Expression::Operation(Operation::Vector, ty.with_width(width), vec![operand.clone()]);
            }
        }
        operands
    }

    fn call_unit(&mut self, index: usize) {
        let (unit, signature) = (&self.shared.outline.units[index], &self.shared.signatures.units[index]);
        for &input in &signature.inputs {
            if self.is_pending(input) {
                self.name(input, None);
            }
        }
        let mut arguments = Vec::from_iter((unit.role == Role::Term).then(|| Expression::name(COUNTER)));
        arguments.extend(signature.inputs.iter().map(|&input| self.expression(input)));
        arguments
            .extend(signature.bundles.iter().map(|bundle| Expression::Name(self.bundles[bundle].clone())));
        let name = self.namer.name(&signature.noun);
        self.declare(
            name.clone(),
            signature.result(),
            Expression::Call(signature.name.clone(), arguments),
            unit.origin,
        );
        self.bind_outputs(index, name);
    }

    fn bind_outputs(&mut self, index: usize, name: Name) {
        let (unit, signature) = (&self.shared.outline.units[index], &self.shared.signatures.units[index]);
        for (&output, (member, _)) in unit.outputs.iter().zip(&signature.results) {
            let whole = Expression::Name(name.clone());
            let read = if signature.result_struct.is_some() {
                Expression::Member(whole.into(), member.clone())
            } else {
                whole
            };
            self.known.entry(output).or_insert(read);
            self.note(output);
        }
        self.bundles.insert(index, name);
    }
}
