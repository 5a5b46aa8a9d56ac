//! Inserting into a program: sharing equal work, inferring stages and naming values.

use std::cell::{Cell, Ref, RefCell};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::clock::linear_operands;
use super::expr::{Expr, IntoExpr};
use super::op::{Fetch, ForeignId, FunctionId, Input, Op, Scalar, Stage, Type};
use super::program::{Facts, Instruction, Origin, Program, Text, Value};
use super::twins::Twins;

/// Just under `f32::MAX`, whose shortest decimal form lies above it and is refused by Tint.
const LARGEST_NUMBER: f64 = 3.4e38;

pub(super) type Operands = SmallVec<[Value; 4]>;

#[derive(Default)]
pub(super) struct State {
    pub program: Program,
    twins: Twins,
    argument_lists: FxHashMap<Box<[Value]>, u32>,
    pub families: FxHashMap<String, u32>,
    /// By family, parameters and results.
    pub functions: FxHashMap<(u32, Vec<Value>, Vec<Value>), FunctionId>,
    /// A drifting value's remainder and rate.
    pub splits: FxHashMap<Value, (Value, Value)>,
    /// For the first so many values, what [`Builder::least`] says.
    pub lower_bounds: Vec<Option<f32>>,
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
}

impl From<Program> for Builder {
    /// Goes on building where an earlier builder stopped. Its values stay valid.
    fn from(program: Program) -> Self {
        let mut state = State {
            twins: Twins::of(&program),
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
        Self { state: RefCell::new(state), origin: Cell::default() }
    }
}

impl Builder {
    pub fn with_capacity(values: usize) -> Self {
        let (program, twins) = (Program::with_capacity(values), Twins::with_capacity(values));
        Self { state: RefCell::new(State { program, twins, ..State::default() }), origin: Cell::default() }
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
        let ty = Type { scalar, width: numbers.len() as u8 };
        let first = self.number(scalar, numbers[0]);
        let part = |index: usize| match numbers.get(index) {
            Some(&number) if number != numbers[0] => self.number(scalar, number).value,
            _ => first.value,
        };
        let parts = [first.value, part(1), part(2), part(3)];
        if parts == [first.value; 4] {
            return first.widen(ty.width);
        }
        self.insert_in_line(Op::Compose, ty, &parts[..numbers.len()])
    }

    /// Folding may overflow, but a constant is always finite: no shader compiler takes any other.
    pub(super) fn number(&self, scalar: Scalar, number: f64) -> Expr<'_> {
        let finite = if number.is_nan() { 0.0 } else { number.clamp(-LARGEST_NUMBER, LARGEST_NUMBER) + 0.0 };
        self.insert_in_line(Op::Number(finite.to_bits()), Type { scalar, width: 1 }, &[])
    }

    pub fn input(&self, input: Input) -> Expr<'_> {
        self.insert(Op::Input(input), Type::float(input.width()), &[])
    }

    pub fn uniform(&self, index: u32, width: u8) -> Expr<'_> {
        self.insert(Op::Uniform(index), Type::float(width), &[])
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

    /// Returns the origin that it replaces.
    pub fn set_origin(&self, origin: Origin) -> Origin {
        self.origin.replace(origin)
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
        (program.op(value), program.ty(value), Operands::from_slice(program.operands(value)))
    }

    pub(super) fn argument_list(&self, arguments: &[Value]) -> u32 {
        let state = &mut *self.state.borrow_mut();
        *state.argument_lists.entry(arguments.into()).or_insert_with(|| {
            state.program.argument_lists.push(arguments.into());
            state.program.argument_lists.len() as u32 - 1
        })
    }

    /// Inserts an instruction as it stands, or finds its twin.
    pub(super) fn insert(&self, op: Op, ty: Type, operands: &[Value]) -> Expr<'_> {
        self.insert_in_line(op, ty, operands)
    }

    /// For the few callers that make most values. Each knows its kind of `op`, which leaves little of this.
    #[inline(always)]
    pub(super) fn insert_in_line(&self, op: Op, ty: Type, operands: &[Value]) -> Expr<'_> {
        let State { program, twins, .. } = &mut *self.state.borrow_mut();
        let value = twins.find_or_add(program, op, ty, operands);
        if value.index() == program.value_count() {
            let facts = infer(program, op, operands, self.origin.get());
            program.entries.push((Instruction::new(op, ty, operands), facts));
        }
        self.expr(value)
    }
}

pub(super) fn values(exprs: &[Expr]) -> Operands {
    exprs.iter().map(|expr| expr.value).collect()
}

/// The stage of an operation on constants.
#[inline]
pub(super) fn own_stage(program: &Program, op: Op) -> Stage {
    match op {
        Op::Input(input) => input.stage(),
        Op::Uniform(_) | Op::Cycle => Stage::Frame,
        Op::Fetch(Fetch::Size(_) | Fetch::Texel(_)) => Stage::Vertex,
        Op::Fetch(_) | Op::ScreenSlope(_) | Op::Foreign { .. } => Stage::Fragment,
        Op::Call { function, .. } => program.function(function).stage,
        _ => Stage::Constant,
    }
}

#[inline(always)]
fn infer(program: &Program, op: Op, operands: &[Value], origin: Origin) -> Facts {
    let operands = match op {
        Op::Call { arguments, .. } | Op::Foreign { arguments, .. } => {
            &program.argument_lists[arguments as usize]
        }
        _ => operands,
    };
    let stage = own_stage(program, op);
    let mut facts = Facts {
        stage,
        steady: if let Op::Input(input) = op { input.is_steady() } else { stage < Stage::Fragment },
        literal: matches!(op, Op::Number(_) | Op::Splat | Op::Compose),
        animated: matches!(op, Op::Input(Input::Time) | Op::Cycle),
        drifts: false,
        indexed: matches!(op, Op::Index(_)),
        bound: false,
        origin,
        label: Text::default(),
    };
    for &operand in operands {
        let operand = program.facts(operand);
        facts.stage = facts.stage.max(operand.stage);
        facts.literal &= operand.literal;
        facts.steady &= operand.steady;
        facts.animated |= operand.animated;
        facts.drifts |= operand.drifts;
        facts.indexed |= operand.indexed;
        facts.bound |= operand.bound;
    }
    facts.drifts = facts.drifts && linear_operands(program, op, operands) != 0;
    match op {
        Op::Input(Input::Time) => facts.drifts = true,
        Op::Parameter { .. } => (facts.stage, facts.steady, facts.bound) = (Stage::Vertex, false, true),
        Op::Argument { opaque: true, .. } => {
            (facts.stage, facts.steady) = (facts.stage.max(Stage::Vertex), false)
        }
        Op::Call { function, sum_of, .. } => {
            facts.indexed &= sum_of == 0;
            facts.animated |= program.function(function).results.iter().any(|(_, v)| program.is_animated(*v));
        }
        _ => {}
    }
    facts
}
