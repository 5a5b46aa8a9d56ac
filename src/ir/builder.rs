//! Inserting into a program: sharing equal work, inferring stages and naming values.

use std::cell::{Cell, Ref, RefCell};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::clock::Split;
use super::expr::{Expr, IntoExpr};
use super::facts::{Facts, infer};
use super::op::{Fetch, ForeignId, FunctionId, Input, Op, Reason, Scalar, Type};
use super::program::{Instruction, Origin, Program, Table, Text, Value};

/// Just under `f32::MAX`, whose shortest decimal form lies above it and is refused by Tint.
const LARGEST_NUMBER: f64 = 3.4e38;

pub(super) type Operands = SmallVec<Value, 4>;

#[derive(Default)]
pub(super) struct State {
    pub program: Program,
    /// Value numbering: equal instructions are one value.
    numbering: FxHashMap<Instruction, Value>,
    argument_lists: FxHashMap<Box<[Value]>, u32>,
    pub families: FxHashMap<String, u32>,
    /// By family, parameters and results.
    pub functions: FxHashMap<(u32, Vec<Value>, Vec<Value>), FunctionId>,
    /// The results of each [`Builder::library_helper`], on stand-ins for its arguments.
    pub library_calls: FxHashMap<(&'static str, Type), Operands>,
    /// By value, and by whether the numbers of cells count as growing.
    pub splits: FxHashMap<(Value, bool), Split>,
    /// What [`Expr::as_written`] made of each value.
    pub as_written: FxHashMap<Value, Value>,
    /// The high and low part of each value that has been worked out to more digits.
    pub wides: FxHashMap<Value, [Value; 2]>,
    /// For the first so many values, what [`Builder::least`] says.
    pub lower_bounds: Vec<Option<f32>>,
    /// The largest component that each uniform was given, where that is known.
    pub uniform_sizes: FxHashMap<u32, f64>,
    /// What [`Expr::repeating`] was told of each argument.
    pub periods: FxHashMap<Value, f64>,
    /// What unrolling every sum would add to the number of values.
    pub unrolled_values: usize,
    /// How many of the values were made for derivatives.
    pub derived_values: usize,
    /// The functions being traced, outermost first.
    pub scopes: Vec<super::function::Scope>,
}

/// Builds a [`Program`]. It is used through shared references, so that [`Expr`] can have operators.
#[derive(Default)]
pub struct Builder {
    pub(super) state: RefCell<State>,
    origin: Cell<Origin>,
    is_shading: Cell<bool>,
    is_plain: Cell<bool>,
    /// Whether compound primitives are expanded as they are inserted.
    pub(super) is_core_only: Cell<bool>,
}

impl From<Program> for Builder {
    /// Goes on building where an earlier builder stopped. Its values stay valid.
    fn from(program: Program) -> Self {
        let mut state = State {
            numbering: program
                .entries
                .iter()
                .map(|(instruction, _)| *instruction)
                .zip((0..).map(Value))
                .collect(),
            argument_lists: program.argument_lists.iter().cloned().zip(0..).collect(),
            ..State::default()
        };
        for (function, id) in program.functions.iter().zip(0..) {
            let next = state.families.len() as u32;
            let family = *state.families.entry(function.name.clone()).or_insert(next);
            let values = |named: &[(String, Value)]| named.iter().map(|(_, value)| *value).collect();
            let key = (family, values(&function.parameters), values(&function.results));
            state.functions.insert(key, FunctionId(id));
        }
        state.program = program;
        Self { state: RefCell::new(state), ..Self::default() }
    }
}

impl Builder {
    pub fn with_capacity(values: usize) -> Self {
        let program = Program::with_capacity(values);
        let numbering = FxHashMap::with_capacity_and_hasher(values, Default::default());
        Self { state: RefCell::new(State { program, numbering, ..State::default() }), ..Self::default() }
    }

    /// What is built from now on only colours pixels, and no query has to agree with it.
    pub fn begin_shading(&self) {
        self.is_shading.set(true);
    }

    pub(super) fn is_shading(&self) -> bool {
        self.is_shading.get()
    }

    /// Builds with operators that only do what they say, and keep no digits for time or distance.
    pub(super) fn plainly<T>(&self, build: impl FnOnce() -> T) -> T {
        let was_plain = self.is_plain.replace(true);
        let built = build();
        self.is_plain.set(was_plain);
        built
    }

    pub(super) fn is_plain(&self) -> bool {
        self.is_plain.get()
    }

    pub fn finish(self) -> Program {
        self.state.into_inner().program
    }

    /// The program so far. Nothing may be built while this is held.
    pub fn program(&self) -> Ref<'_, Program> {
        Ref::map(self.state.borrow(), |state| &state.program)
    }

    /// Roughly how many values there would be with every call inlined and every sum unrolled.
    pub fn unrolled_size(&self) -> usize {
        let state = self.state.borrow();
        state.program.value_count() + state.unrolled_values
    }

    /// How many values were made for derivatives, and how many for anything else.
    pub fn derived_and_other_values(&self) -> [usize; 2] {
        let state = self.state.borrow();
        [state.derived_values, state.program.value_count() - state.derived_values]
    }

    pub fn expr(&self, value: Value) -> Expr<'_> {
        Expr { builder: self, value }
    }

    /// A number, an array of numbers or an expression, as an expression.
    pub fn of<'a>(&'a self, source: impl IntoExpr<'a>) -> Expr<'a> {
        source.into_expr(self)
    }

    pub fn float(&self, number: f64) -> Expr<'_> {
        self.number(Scalar::Float, number)
    }

    /// A constant of one to four floats.
    pub fn floats(&self, numbers: &[f64]) -> Expr<'_> {
        self.literal(Scalar::Float, numbers)
    }

    pub fn literal(&self, scalar: Scalar, numbers: &[f64]) -> Expr<'_> {
        self.folded_literal(scalar, numbers, numbers)
    }

    /// `narrow` is what `f32` arithmetic makes of each number.
    pub(super) fn folded_literal(&self, scalar: Scalar, numbers: &[f64], narrow: &[f64]) -> Expr<'_> {
        let ty = Type { scalar, width: numbers.len() as u8 };
        let first = self.folded_number(scalar, numbers[0], narrow[0]);
        let part = |index: usize| match numbers.get(index) {
            Some(&number) if (number, narrow[index]) != (numbers[0], narrow[0]) => {
                self.folded_number(scalar, number, narrow[index]).value
            }
            _ => first.value,
        };
        let parts = [first.value, part(1), part(2), part(3)];
        if parts == [first.value; 4] {
            return first.widen(ty.width);
        }
        self.insert(Op::Compose, ty, &parts[..numbers.len()])
    }

    pub(super) fn number(&self, scalar: Scalar, number: f64) -> Expr<'_> {
        self.folded_number(scalar, number, number)
    }

    /// Folding may overflow, but a constant is always finite: no shader compiler takes any other.
    fn folded_number(&self, scalar: Scalar, number: f64, narrow: f64) -> Expr<'_> {
        let finite = |x: f64| if x.is_nan() { 0.0 } else { x.clamp(-LARGEST_NUMBER, LARGEST_NUMBER) + 0.0 };
        let op = Op::Number(finite(number).to_bits(), (finite(narrow) as f32).to_bits());
        self.insert(op, Type { scalar, width: 1 }, &[])
    }

    /// `computed`, which stands for `written`.
    pub(super) fn substitute<'a>(&'a self, why: Reason, computed: Expr<'a>, written: Expr<'a>) -> Expr<'a> {
        // Shortcuts of shortcuts would nest without end.
        let computed = match (why, self.parts(computed.value)) {
            (Reason::Quicker, (Op::Substitute(Reason::Quicker), _, operands)) => self.expr(operands[0]),
            _ => computed,
        };
        let computed = computed.widen(written.width());
        if why == Reason::Quicker && written.numbers().is_some() {
            return written;
        }
        if computed.value == written.value || computed.numbers().is_some() {
            return computed;
        }
        self.insert(Op::Substitute(why), written.ty(), &[computed.value, written.value])
    }

    /// The entry at an integer index, which must lie inside the table.
    pub fn lookup(&self, scalar: Scalar, table: &Table, index: Expr) -> Expr<'_> {
        if let Some(index) = index.number() {
            return self.number(scalar, table[index as usize]);
        }
        let id = {
            let tables = &mut self.state.borrow_mut().program.tables;
            tables.iter().position(|known| known == table).unwrap_or_else(|| {
                tables.push(table.clone());
                tables.len() - 1
            })
        };
        self.insert(Op::Lookup(id as u32), Type { scalar, width: 1 }, &[index.value])
    }

    pub fn input(&self, input: Input) -> Expr<'_> {
        self.insert(Op::Input(input), Type::float(input.width()), &[])
    }

    /// Whether anything so far has read this input.
    pub fn has_input(&self, input: Input) -> bool {
        self.state.borrow().numbering.contains_key(&Instruction::new(
            Op::Input(input),
            Type::float(input.width()),
            &[],
        ))
    }

    pub fn uniform(&self, index: u32, width: u8) -> Expr<'_> {
        self.insert(Op::Uniform(index), Type::float(width), &[])
    }

    /// Says how large a uniform is to begin with, which decides how many digits what it scales is given.
    pub fn expect_size(&self, uniform: u32, size: f64) {
        self.state.borrow_mut().uniform_sizes.insert(uniform, size);
    }

    pub fn fetch(&self, fetch: Fetch, operands: &[Expr]) -> Expr<'_> {
        self.insert(Op::Fetch(fetch), Type::float(fetch.width()), &values(operands))
    }

    pub fn foreign(&self, id: ForeignId, arguments: &[Expr], width: u8) -> Expr<'_> {
        let arguments = self.argument_list(&values(arguments));
        self.insert(Op::Foreign { id, arguments }, Type::float(width), &[])
    }

    /// Credits what is built from now on to a node, inside the subgraph use `parent` if there is one.
    pub fn enter_node(&self, id: &str, parent: Origin) -> Origin {
        let program = &mut self.state.borrow_mut().program;
        if program.origins.is_empty() {
            program.origins.push(Default::default());
        }
        let id = program.store(&[id]);
        program.origins.push((id, parent));
        self.origin.set(Origin(program.origins.len() as u32 - 1));
        self.origin.get()
    }

    pub fn origin(&self) -> Origin {
        self.origin.get()
    }

    /// Returns the origin that it replaces.
    pub fn set_origin(&self, origin: Origin) -> Origin {
        self.origin.replace(origin)
    }

    /// Builds something that many nodes may ask for, and that so belongs to none of them.
    pub fn in_common<T>(&self, build: impl FnOnce() -> T) -> T {
        let current = self.set_origin(Origin::default());
        let built = build();
        self.set_origin(current);
        built
    }

    /// Names a value, unless it has a name. A splat is often folded away, so its scalar takes the name.
    pub fn label(&self, value: Value, pieces: &[&str]) {
        self.label_with(value, |program| program.store(pieces));
    }

    /// Names a value after a node, as [`Self::label`] would.
    pub fn label_after(&self, value: Value, origin: Origin) {
        self.label_with(value, |program| program.origins[origin.0 as usize].0);
    }

    fn label_with(&self, mut value: Value, text: impl FnOnce(&mut Program) -> Text) {
        let program = &mut self.state.borrow_mut().program;
        if program.op(value) == Op::Splat {
            value = program.operands(value)[0];
        }
        if !program.has_label(value) && !program.is_literal(value) {
            program.entries[value.index()].1.label = text(program);
        }
    }

    pub(super) fn inherit_label(&self, value: Value, from: Value) {
        let program = &mut self.state.borrow_mut().program;
        if !program.has_label(value) && !program.is_literal(value) {
            program.entries[value.index()].1.label = program.facts(from).label;
        }
    }

    pub(super) fn facts(&self, value: Value) -> Facts {
        *self.program().facts(value)
    }

    pub(super) fn parts(&self, value: Value) -> (Op, Type, Operands) {
        let program = self.program();
        (program.op(value), program.ty(value), Operands::from(program.operands(value)))
    }

    pub(super) fn argument_list(&self, arguments: &[Value]) -> u32 {
        let state = &mut *self.state.borrow_mut();
        *state.argument_lists.entry(arguments.into()).or_insert_with(|| {
            state.program.argument_lists.push(arguments.into());
            state.program.argument_lists.len() as u32 - 1
        })
    }

    /// Inserts an instruction as it stands, unless an equal one is there.
    pub(super) fn insert(&self, op: Op, ty: Type, operands: &[Value]) -> Expr<'_> {
        let State { program, numbering, .. } = &mut *self.state.borrow_mut();
        let instruction = Instruction::new(op, ty, operands);
        let value = *numbering.entry(instruction).or_insert_with(|| {
            program.entries.push((instruction, infer(program, op, ty, operands, self.origin.get())));
            Value(program.entries.len() as u32 - 1)
        });
        self.expr(value)
    }
}

pub(super) fn values(exprs: &[Expr]) -> Operands {
    exprs.iter().map(|expr| expr.value).collect()
}
