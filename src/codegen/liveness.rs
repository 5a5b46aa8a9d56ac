//! Which values, functions, parameters and results a shader really needs.

use std::collections::BTreeMap;

use super::FrameWork;
use crate::ir::{FunctionId, Op, Program, Scalar, Stage, Value, post_order};

/// The parts of a function that some caller uses.
#[derive(Clone, Default)]
pub(super) struct Used {
    pub parameters: Vec<bool>,
    pub results: Vec<bool>,
    /// Its body, each value after its operands.
    pub order: Vec<Value>,
}

pub(super) struct Liveness<'a> {
    pub program: &'a Program,
    frame_work: FrameWork,
    pub functions: BTreeMap<FunctionId, Used>,
    /// The body of each entry.
    pub entries: Vec<Vec<Value>>,
}

impl<'a> Liveness<'a> {
    pub fn new(program: &'a Program, frame_work: FrameWork, entries: &[Vec<Value>]) -> Self {
        let mut live = Self { program, frame_work, functions: BTreeMap::new(), entries: Vec::new() };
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
        let Op::Call { function: id, .. } = program.op(program.operands(value)[0]) else { return false };
        if self.is_stored(value) {
            return false;
        }
        let function = program.function(id);
        let used = self.functions.entry(id).or_insert_with(|| Used {
            parameters: vec![false; function.parameters.len()],
            results: vec![false; function.results.len()],
            order: Vec::new(),
        });
        !std::mem::replace(&mut used.results[index as usize], true)
    }

    /// Whether the shader reads this value from its uniform or from a table, instead of computing it.
    #[inline]
    pub fn is_stored(&self, value: Value) -> bool {
        let program = self.program;
        match program.op(value) {
            _ if program.stage(value) > Stage::Frame => false,
            Op::Uniform(_) => true,
            Op::Number(..) | Op::Index(_) | Op::Call { .. } | Op::Splat => false,
            _ if program.ty(value).scalar != Scalar::Float => false,
            _ if program.stage(value) == Stage::Constant => program.is_indexed(value),
            _ => self.frame_work == FrameWork::Host,
        }
    }

    /// The operands that the shader needs to compute a value. Literals are left out.
    #[inline(always)]
    pub fn operands(&self, value: Value) -> impl Iterator<Item = Value> {
        let program = self.program;
        let (operands, passed) = match program.op(value) {
            // A constant rate is written from its exact value, not from its operand.
            Op::Cycle if matches!(*program.operands(value), [rate] if program.stage(rate) == Stage::Constant) => {
                (&[][..], &[][..])
            }
            Op::Call { function, .. } => match self.functions.get(&function) {
                Some(used) => (program.operands(value), used.parameters.as_slice()),
                None => (&[][..], &[][..]),
            },
            _ if self.is_stored(value) => (&[][..], &[][..]),
            _ => (program.sources(value), &[][..]),
        };
        let is_needed = move |&(index, &operand): &(usize, &Value)| {
            !program.is_literal(operand) && passed.get(index) != Some(&false)
        };
        operands.iter().enumerate().filter(is_needed).map(|(_, operand)| *operand)
    }

    /// The body that computes values which some other body already has, if it is given those that `is_given`.
    pub fn order_of(&self, roots: &[Value], is_given: impl Fn(Value) -> bool) -> Vec<Value> {
        let mut seen = vec![false; self.program.value_count()];
        let enter = |value: Value| !std::mem::replace(&mut seen[value.index()], true);
        post_order(roots, enter, |value, out| out.extend(self.operands(value).filter(|_| !is_given(value))))
    }

    /// Every value of every body. One that is in several comes several times.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.iter().chain(self.functions.values().map(|used| &used.order)).flatten()
    }
}

/// The items whose flag is set.
pub(super) fn only<'a, T>(items: &'a [T], flags: &'a [bool]) -> impl Iterator<Item = &'a T> {
    items.iter().zip(flags).filter(|(_, flag)| **flag).map(|(item, _)| item)
}
