//! Which values, functions, parameters and results generated code really needs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::dialect::Dialect;
use crate::ir::{FunctionId, Input, Op, Program, Scalar, Stage, Value, post_order};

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
}

pub struct Liveness<'a> {
    pub program: &'a Program,
    frame_work: FrameWork,
    has_vectors: bool,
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
        let (has_vectors, (totals, functions, orders)) = (dialect.has_vectors, Default::default());
        let mut live = Self { program, frame_work, has_vectors, totals, functions, entries: orders };
        // The number of the last walk to reach each value.
        let mut reached = vec![0_u32; program.value_count()];
        let mut walks = 0;
        // A used result makes parameters used, and those the arguments of every caller: repeat until still.
        loop {
            let mut changed = false;
            let mut walk = |live: &mut Self, roots: &[Value], changed: &mut bool| {
                walks += 1;
                let enter = |value: Value| std::mem::replace(&mut reached[value.index()], walks) != walks;
                let order = post_order(roots, enter, |value, out| out.extend(live.operands(value)));
                order.iter().for_each(|&value| *changed |= live.note_result(value));
                order
            };
            live.entries = entries.iter().map(|roots| walk(&mut live, roots, &mut changed)).collect();
            // Callers were made after their callees, so going backwards meets new ones on the way.
            let mut before = FunctionId(u32::MAX);
            while let Some((&id, used)) = live.functions.range(..before).next_back() {
                let function = program.function(id);
                let roots: Vec<Value> =
                    only(&function.results, &used.results).map(|(_, value)| *value).collect();
                let order = walk(&mut live, &roots, &mut changed);
                let used = live.functions.entry(id).or_default();
                for &value in &order {
                    if let Op::Parameter { index, .. } = program.op(value) {
                        changed |= !std::mem::replace(&mut used.parameters[index as usize], true);
                    }
                }
                (used.order, before) = (order, id);
            }
            if !changed {
                return live;
            }
        }
    }

    /// True if this is the first use of a function's result.
    fn note_result(&mut self, value: Value) -> bool {
        let program = self.program;
        let Op::Result(index) = program.op(value) else { return false };
        let call = program.call_behind(value);
        let Op::Call { function: id, sum_of, .. } = program.op(call) else { return false };
        if self.is_stored(value) {
            return false;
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
        !std::mem::replace(&mut used.results[index as usize], true)
    }

    pub fn results_of(&self, sum: Value) -> &[Value] {
        &self.totals[&sum]
    }

    /// A value's operation. Without vectors, picking a component is part of the read that gives the vector.
    pub fn read(&self, value: Value) -> (Op, Option<u8>) {
        match self.program.op(value) {
            Op::Swizzle([component, ..]) if !self.has_vectors => {
                (self.program.op(self.program.operands(value)[0]), Some(component))
            }
            op => (op, None),
        }
    }

    /// Whether the code reads this value from its host or from a table, instead of computing it.
    pub fn is_stored(&self, value: Value) -> bool {
        let program = self.program;
        match self.read(value).0 {
            _ if program.stage(value) > Stage::Frame => false,
            Op::Uniform(_) => true,
            Op::Number(..) | Op::Index(_) | Op::Call { .. } | Op::Splat => false,
            _ if program.ty(value).scalar != Scalar::Float => false,
            _ if program.stage(value) == Stage::Constant => program.is_indexed(value),
            _ => self.frame_work == FrameWork::Host,
        }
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

    /// Those that are not literals.
    fn operands(&self, value: Value) -> impl Iterator<Item = Value> {
        self.sources(value).filter(|&operand| !self.program.is_literal(operand))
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
    pub fn direct(&self, value: Value) -> impl Iterator<Item = Value> {
        self.sources(value).filter_map(|source| self.base(source))
    }

    /// Every value of every body. One that is in several comes several times.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.iter().chain(self.functions.values().map(|used| &used.order)).flatten()
    }
}

/// The items whose flag is set.
pub fn only<'a, T>(items: &'a [T], flags: &'a [bool]) -> impl Iterator<Item = &'a T> {
    items.iter().zip(flags).filter(|(_, flag)| **flag).map(|(item, _)| item)
}
