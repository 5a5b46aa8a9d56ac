//! Which values, functions, parameters and results generated code really needs.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::Dialect;
use crate::ir::{FunctionId, Input, Op, PerValue, Program, Scalar, Stage, Value, post_order};

/// Where the work that depends only on parameters and time is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameWork {
    /// Once a frame, in `f64`, as by a [`FrameProgram`](super::FrameProgram). The code reads its results.
    Host,
    /// In the code itself, which reads only parameters.
    Shader,
}

/// The parts of a function that some caller uses.
#[derive(Clone, Default)]
pub struct Used {
    pub parameters: Vec<bool>,
    pub results: Vec<bool>,
    /// Its body, each value after its operands.
    pub order: Vec<Value>,
    /// Whether it is called other than as the term of a sum.
    pub is_called_alone: bool,
    /// The values in `order`.
    reached: FxHashSet<Value>,
}

pub struct Liveness<'a> {
    pub program: &'a Program,
    has_vectors: bool,
    stored: PerValue<bool>,
    /// Where each live value's [`Self::direct`] lies in `bases`.
    places: PerValue<Range<u32>>,
    bases: Vec<Value>,
    /// Whether a function came to need more parameters, after a call of it had been walked.
    is_stale: bool,
    /// The results that are read of each sum.
    totals: FxHashMap<Value, Vec<Value>>,
    pub functions: BTreeMap<FunctionId, Used>,
    /// The body of each entry.
    pub entries: Vec<Vec<Value>>,
}

impl<'a> Liveness<'a> {
    pub fn new(
        program: &'a Program,
        frame_work: FrameWork,
        dialect: &Dialect,
        entries: &[Vec<Value>],
    ) -> Self {
        let (has_vectors, (totals, functions, bases)) = (dialect.has_vectors, Default::default());
        let stored = program.per_value(|value| is_stored(program, value, has_vectors, frame_work));
        let places = program.per_value(|_| 0..0);
        let mut live = Self {
            program,
            has_vectors,
            stored,
            places,
            bases,
            is_stale: true,
            totals,
            functions,
            entries: Vec::new(),
        };
        while std::mem::take(&mut live.is_stale) {
            for used in live.functions.values_mut() {
                used.results.fill(false);
                (used.order, used.reached) = Default::default();
            }
            let body = |roots: &Vec<Value>| {
                let mut reached = program.per_value(|_| false);
                live.walk(roots, |value| reached.mark(value))
            };
            live.entries = entries.iter().map(body).collect();
        }
        let (mut bases, mut places) = (Vec::new(), program.per_value(|_| 0..0));
        for &value in live.values() {
            let start = bases.len() as u32;
            bases.extend(live.sources(value).filter_map(|source| live.base(source)));
            places[value] = start..bases.len() as u32;
        }
        Self { bases, places, ..live }
    }

    /// It recurses only as deep as calls do.
    fn walk(&mut self, roots: &[Value], enter: impl FnMut(Value) -> bool) -> Vec<Value> {
        post_order(roots, enter, |value, out| {
            self.use_result(value);
            out.extend(self.sources(value).filter(|&operand| !self.program.is_literal(operand)));
        })
    }

    /// If the value is a function's result, makes that live, and with it the parameters that it reads.
    fn use_result(&mut self, value: Value) {
        let program = self.program;
        let Op::Result(index) = program.op(value) else { return };
        let call = program.call_behind(value);
        let Op::Call { function: id, sum_of, .. } = program.op(call) else { return };
        if self.is_stored(value) {
            return;
        }
        let function = program.function(id);
        let used = self.functions.entry(id).or_insert_with(|| Used {
            parameters: vec![false; function.parameters.len()],
            results: vec![false; function.results.len()],
            ..Used::default()
        });
        used.is_called_alone |= sum_of == 0;
        if sum_of > 0 && !self.totals.entry(call).or_default().contains(&value) {
            self.totals.entry(call).or_default().push(value);
        }
        if std::mem::replace(&mut used.results[index as usize], true) {
            return;
        }
        let mut used = std::mem::take(used);
        let added = self.walk(&[function.results[index as usize].1], |value| used.reached.insert(value));
        for &value in &added {
            if let Op::Parameter { index, .. } = program.op(value) {
                let is_new = !std::mem::replace(&mut used.parameters[index as usize], true);
                self.is_stale |= is_new && !used.order.is_empty();
            }
        }
        used.order.extend(added);
        self.functions.insert(id, used);
    }

    pub fn results_of(&self, sum: Value) -> &[Value] {
        &self.totals[&sum]
    }

    /// A value's operation. Without vectors, picking a component is part of the read that gives the vector.
    pub fn read(&self, value: Value) -> (Op, Option<u8>) {
        read(self.program, value, self.has_vectors)
    }

    /// Whether the code reads this value from its host or from a table, instead of computing it.
    pub fn is_stored(&self, value: Value) -> bool {
        self.stored[value]
    }

    /// If it is read from a table of constants: the value that is that table, or the program's own table.
    pub fn table_key(&self, value: Value) -> Option<Result<Value, u32>> {
        match self.program.op(value) {
            _ if self.is_stored(value) => (self.program.stage(value) == Stage::Constant).then_some(Ok(value)),
            Op::Lookup(id) => Some(Err(id)),
            _ => None,
        }
    }

    /// Whether any function can read it, with nothing passed in.
    pub fn is_global(&self, value: Value) -> bool {
        match self.read(value).0 {
            Op::Input(input) => !input.is_per_point(),
            op => matches!(op, Op::Index(_)) || self.is_stored(value),
        }
    }

    /// Whether it is only ever read, and no function computes it.
    pub fn is_leaf(&self, value: Value) -> bool {
        self.is_global(value) || matches!(self.read(value).0, Op::Input(_))
    }

    /// The per-point inputs among some values, in a fixed order.
    pub fn point_inputs(&self, values: &[Value]) -> Vec<((Input, Option<u8>), Value)> {
        let input = |&value: &Value| match self.read(value) {
            (Op::Input(input), component) if input.is_per_point() => Some(((input, component), value)),
            _ => None,
        };
        let mut inputs: Vec<_> = values.iter().filter_map(input).collect();
        inputs.sort();
        inputs
    }

    /// The operands that the code computes a value from.
    pub fn sources(&self, value: Value) -> impl Iterator<Item = Value> + use<'a, '_> {
        let program = self.program;
        let (operands, passed) = match self.read(value) {
            // A constant rate is written from its exact value, not from its operand.
            (Op::Cycle, _) if matches!(*program.operands(value), [rate] if program.stage(rate) == Stage::Constant) => {
                (&[][..], &[][..])
            }
            (Op::Call { function, .. }, _) => match self.functions.get(&function) {
                Some(used) => (program.operands(value), used.parameters.as_slice()),
                None => (&[][..], &[][..]),
            },
            _ if self.is_stored(value) => (&[][..], &[][..]),
            (_, Some(_)) => (program.sources(program.operands(value)[0]), &[][..]),
            (_, None) => (program.sources(value), &[][..]),
        };
        let is_passed = move |&(index, _): &(usize, &Value)| passed.get(index) != Some(&false);
        operands.iter().enumerate().filter(is_passed).map(|(_, operand)| *operand)
    }

    /// What a value is only a view of, as `position.xz` is of `position`; or else the value. `None` for a literal.
    pub fn base(&self, mut value: Value) -> Option<Value> {
        let program = self.program;
        loop {
            let is_view = matches!(self.read(value).0, Op::Swizzle(_) | Op::Splat | Op::Substitute(_))
                && !self.is_stored(value)
                && (!program.has_label(value) || self.is_leaf(program.operands(value)[0]));
            match is_view {
                _ if program.is_literal(value) => return None,
                true => value = program.operands(value)[0],
                false => return Some(value),
            }
        }
    }

    pub fn bases(&self, values: &[Value]) -> Vec<Value> {
        values.iter().filter_map(|&value| self.base(value)).collect()
    }

    /// The bases of a value's sources.
    pub fn direct(&self, value: Value) -> &[Value] {
        let Range { start, end } = self.places[value];
        &self.bases[start as usize..end as usize]
    }

    /// Every value of every body. One that is in several comes several times.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.iter().chain(self.functions.values().map(|used| &used.order)).flatten()
    }
}

fn read(program: &Program, value: Value, has_vectors: bool) -> (Op, Option<u8>) {
    match program.op(value) {
        Op::Swizzle([component, ..]) if !has_vectors => {
            (program.op(program.operands(value)[0]), Some(component))
        }
        op => (op, None),
    }
}

fn is_stored(program: &Program, value: Value, has_vectors: bool, frame_work: FrameWork) -> bool {
    match read(program, value, has_vectors).0 {
        _ if program.stage(value) > Stage::Frame => false,
        Op::Uniform(_) => true,
        Op::Number(..) | Op::Index(_) | Op::Call { .. } | Op::Splat => false,
        _ if program.ty(value).scalar != Scalar::Float => false,
        _ if program.stage(value) == Stage::Constant => program.is_indexed(value),
        _ => frame_work == FrameWork::Host,
    }
}

/// The items whose flag is set.
pub fn only<'a, T>(items: &'a [T], flags: &'a [bool]) -> impl Iterator<Item = &'a T> {
    items.iter().zip(flags).filter(|(_, flag)| **flag).map(|(item, _)| item)
}
