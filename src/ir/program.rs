//! The arena, and what is known about each value in it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::facts::Facts;
use super::op::{FunctionId, GridId, Needs, Op, Scalar, Stage, Type};

/// Constants of one kind, to be read at any index.
pub type Table = Arc<[f64]>;

/// A handle to an instruction's result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(super) u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Something for each value of a program.
pub struct PerValue<T>(Vec<T>);

impl<T> std::ops::Index<Value> for PerValue<T> {
    type Output = T;

    fn index(&self, value: Value) -> &T {
        &self.0[value.index()]
    }
}

impl<T> std::ops::IndexMut<Value> for PerValue<T> {
    fn index_mut(&mut self, value: Value) -> &mut T {
        &mut self.0[value.index()]
    }
}

impl PerValue<bool> {
    /// Whether the value was not yet marked.
    pub fn mark(&mut self, value: Value) -> bool {
        !std::mem::replace(&mut self[value], true)
    }
}

/// The use of a node that made a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Instruction {
    pub op: Op,
    pub ty: Type,
    count: u8,
    operands: [Value; 4],
}

impl Instruction {
    pub(super) fn new(op: Op, ty: Type, given: &[Value]) -> Self {
        let operand = |index: usize| given.get(index).copied().unwrap_or_default();
        Self { op, ty, count: given.len() as u8, operands: [operand(0), operand(1), operand(2), operand(3)] }
    }

    /// Without a call's arguments.
    pub(super) fn operands(&self) -> &[Value] {
        &self.operands[..usize::from(self.count)]
    }
}

impl std::hash::Hash for Instruction {
    /// As few words as will tell instructions apart.
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let [a, b, c, d] = self.operands.map(|operand| u64::from(operand.0));
        self.op.hash(state);
        state.write_u64(a | b << 32);
        state.write_u64(c | d << 32);
    }
}

/// A range of the program's text; names are stored end to end to save allocations.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Text {
    start: u32,
    end: u32,
}

impl Text {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<(String, Value)>,
    pub results: Vec<(String, Value)>,
    /// For each parameter, the period with which the results repeat in it, where that was said.
    pub(super) periods: Vec<Option<f64>>,
    /// Whether it works in pairs of `f32`s, and so must be given each argument whole.
    pub(super) is_wide: bool,
    /// The stage of a call whose arguments are all constant.
    pub(super) stage: Stage,
}

/// Values that a pass works out at each texel, to be read anywhere afterwards.
#[derive(Clone, Debug)]
pub struct Grid {
    pub id: GridId,
    pub size: [u32; 2],
    /// Four floats, from [`Input::Cell`](super::Input::Cell).
    pub texel: Value,
    pub keeps_last_step: bool,
    pub origin: Origin,
    /// Grids of one size and kind are the same grid if these are equal.
    pub(super) identity: Vec<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(super) entries: Vec<(Instruction, Facts)>,
    pub(super) argument_lists: Vec<Box<[Value]>>,
    pub(super) functions: Vec<Function>,
    pub(super) tables: Vec<Table>,
    pub(super) grids: Vec<Grid>,
    /// Each origin's node id, and the subgraph use it is inside.
    pub(super) origins: Vec<(Text, Origin)>,
    text: String,
}

impl Program {
    pub(super) fn with_capacity(values: usize) -> Self {
        Self {
            entries: Vec::with_capacity(values),
            origins: Vec::with_capacity(values / 2),
            text: String::with_capacity(values * 4),
            ..Self::default()
        }
    }

    /// One more than the largest [`Value::index`].
    pub fn value_count(&self) -> usize {
        self.entries.len()
    }

    pub fn per_value<T>(&self, of: impl FnMut(Value) -> T) -> PerValue<T> {
        PerValue((0..self.entries.len() as u32).map(Value).map(of).collect())
    }

    pub fn op(&self, value: Value) -> Op {
        self.entries[value.index()].0.op
    }

    pub fn ty(&self, value: Value) -> Type {
        self.entries[value.index()].0.ty
    }

    pub fn operands(&self, value: Value) -> &[Value] {
        let instruction = &self.entries[value.index()].0;
        match instruction.op {
            Op::Call { arguments, .. } | Op::Foreign { arguments, .. } => {
                &self.argument_lists[arguments as usize]
            }
            _ => instruction.operands(),
        }
    }

    /// The operands that computing a value takes. What a substitute stands for is not among them.
    pub fn sources(&self, value: Value) -> &[Value] {
        let operands = self.operands(value);
        if let Op::Substitute(_) = self.op(value) { &operands[..1] } else { operands }
    }

    pub fn stage(&self, value: Value) -> Stage {
        self.facts(value).stage
    }

    pub fn is_literal(&self, value: Value) -> bool {
        self.facts(value).literal
    }

    pub fn needs(&self, value: Value) -> Needs {
        self.facts(value).needs
    }

    /// Whether the value is the same at every point.
    pub fn is_uniform(&self, value: Value) -> bool {
        self.facts(value).is_uniform()
    }

    /// Whether the value differs between the terms of the sum that reads it.
    pub fn is_indexed(&self, value: Value) -> bool {
        self.facts(value).indexed
    }

    pub fn is_sum(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Call { sum_of: 1.., .. })
    }

    /// The call that a value is a result of, or else the value.
    pub fn call_behind(&self, value: Value) -> Value {
        if let Op::Result(_) = self.op(value) { self.operands(value)[0] } else { value }
    }

    /// The number of terms in the sum that an indexed value belongs to; 1 for any other value.
    pub fn term_count(&self, mut value: Value) -> u32 {
        while let Some(&operand) =
            self.operands(value).iter().find(|&&operand| self.is_indexed(operand) && self.is_indexed(value))
        {
            value = operand;
        }
        if let Op::Index(count) = self.op(value) { count } else { 1 }
    }

    /// The number that every component of a literal holds.
    pub fn number(&self, value: Value) -> Option<f64> {
        match self.op(value) {
            Op::Number(bits, _) => Some(f64::from_bits(bits)),
            Op::Splat => self.number(self.operands(value)[0]),
            _ => None,
        }
    }

    /// A literal's components. A scalar fills all four.
    pub fn numbers(&self, value: Value) -> Option<[f64; 4]> {
        if !self.is_literal(value) {
            return None;
        }
        if let Some(number) = self.number(value) {
            return Some([number; 4]);
        }
        let mut numbers = [0.0; 4];
        for (number, part) in numbers.iter_mut().zip(self.operands(value)) {
            *number = self.number(*part)?;
        }
        Some(numbers)
    }

    /// A literal's components as `f32` arithmetic gives them.
    pub(super) fn narrow_numbers(&self, value: Value) -> Option<[f64; 4]> {
        match self.op(value) {
            Op::Number(_, bits) if self.ty(value).scalar == Scalar::Float => {
                Some([f32::from_bits(bits).into(); 4])
            }
            Op::Number(..) => self.numbers(value),
            Op::Splat => self.narrow_numbers(self.operands(value)[0]),
            Op::Compose if self.is_literal(value) => {
                let part = |index: usize| self.narrow_numbers(*self.operands(value).get(index)?);
                Some(std::array::from_fn(|index| part(index).map_or(0.0, |numbers| numbers[0])))
            }
            _ => None,
        }
    }

    /// What an [`Op::Lookup`] reads.
    pub fn table(&self, id: u32) -> &Table {
        &self.tables[id as usize]
    }

    pub fn grids(&self) -> &[Grid] {
        &self.grids
    }

    pub fn grid(&self, id: GridId) -> &Grid {
        &self.grids[id.index as usize]
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    /// The name that a node or its author gave the value.
    pub fn label(&self, value: Value) -> Option<&str> {
        let label = self.facts(value).label;
        (!label.is_empty()).then(|| self.text(label))
    }

    pub fn has_label(&self, value: Value) -> bool {
        !self.facts(value).label.is_empty()
    }

    pub fn origin(&self, value: Value) -> Origin {
        self.facts(value).origin
    }

    /// The id of the node behind an origin; empty for work that belongs to no node.
    pub fn node_id(&self, origin: Origin) -> &str {
        self.origins.get(origin.0 as usize).map_or("", |(id, _)| self.text(*id))
    }

    /// The node of the outermost graph that an origin is, or is inside.
    pub fn outermost(&self, mut origin: Origin) -> Origin {
        while let Some(&(_, parent @ Origin(1..))) = self.origins.get(origin.0 as usize) {
            origin = parent;
        }
        origin
    }

    /// Everything that computing `roots` takes, each value after its operands. Function bodies are not entered.
    pub fn reachable(&self, roots: &[Value]) -> Vec<Value> {
        let mut seen = FxHashSet::default();
        post_order(roots, |value| seen.insert(value), |value, out| out.extend(self.sources(value)))
    }

    /// [`Self::reachable`], and the bodies of the functions that are called.
    pub fn within_reach(&self, roots: &[Value]) -> Vec<Value> {
        let mut seen = FxHashSet::default();
        let children = |value, out: &mut Vec<Value>| {
            out.extend(self.sources(value));
            if let Op::Call { function, .. } = self.op(value) {
                out.extend(self.function(function).results.iter().map(|result| result.1));
            }
        };
        post_order(roots, |value| seen.insert(value), children)
    }

    pub(super) fn facts(&self, value: Value) -> &Facts {
        &self.entries[value.index()].1
    }

    pub(super) fn text(&self, text: Text) -> &str {
        &self.text[text.start as usize..text.end as usize]
    }

    pub(super) fn store(&mut self, pieces: &[&str]) -> Text {
        let start = self.text.len() as u32;
        for piece in pieces {
            self.text.push_str(piece);
        }
        Text { start, end: self.text.len() as u32 }
    }
}

/// Walks depth first with an explicit stack, and lists each item after its children.
/// `enter` says whether an item is to be visited, and must say so at most once for each.
pub fn post_order<T: Copy>(
    roots: &[T],
    mut enter: impl FnMut(T) -> bool,
    mut children: impl FnMut(T, &mut Vec<T>),
) -> Vec<T> {
    let mut order = Vec::new();
    // Each open item, with the height that `pending` has once its children are done.
    let (mut open, mut pending) = (Vec::<(T, usize)>::new(), Vec::new());
    for &root in roots {
        if !enter(root) {
            continue;
        }
        // Most walks are short, and then never grow these.
        order.reserve(16);
        open.reserve(16);
        pending.reserve(16);
        let mut entered = Some(root);
        loop {
            if let Some(item) = entered {
                let height = pending.len();
                open.push((item, height));
                children(item, &mut pending);
                pending[height..].reverse();
            }
            while let Some((done, _)) = open.pop_if(|(_, height)| *height == pending.len()) {
                order.push(done);
            }
            let Some(item) = pending.pop() else { break };
            entered = enter(item).then_some(item);
        }
    }
    order
}
