//! Finding the value that an instruction already has. This is most of compiling.

use rustc_hash::FxHashMap;

use super::op::{Op, Scalar, Type};
use super::program::{Instruction, Program, Value};

#[derive(Default)]
pub(super) struct Twins {
    /// For each value, the first instruction that has it as its newest operand. Most values have no second,
    /// so most instructions are never hashed. The first value reads nothing, and so stands for none.
    first_readers: Vec<Value>,
    /// By their bits.
    floats: FxHashMap<(u64, u32), Value>,
    others: FxHashMap<Instruction, Value>,
}

impl Twins {
    pub fn with_capacity(values: usize) -> Self {
        let mut twins = Self::default();
        twins.first_readers.reserve(values);
        twins.floats.reserve(values / 3);
        twins.others.reserve(values / 8);
        twins
    }

    pub fn of(program: &Program) -> Self {
        let mut twins = Self::with_capacity(program.value_count());
        for (instruction, _) in &program.entries {
            twins.find_or_add(program, instruction.op, instruction.ty, instruction.operands());
        }
        twins
    }

    /// The value of an equal instruction, or else the next value, which the caller must then add.
    #[inline(always)]
    pub fn find_or_add(&mut self, program: &Program, op: Op, ty: Type, operands: &[Value]) -> Value {
        let next = Value(self.first_readers.len() as u32);
        let first_reader = operands.iter().max().map(|newest| &mut self.first_readers[newest.index()]);
        let value = match (op, first_reader) {
            (Op::Number(wide, narrow), _) if ty.scalar == Scalar::Float => {
                *self.floats.entry((wide, narrow)).or_insert(next)
            }
            (_, Some(first @ Value(0))) => {
                *first = next;
                next
            }
            (_, Some(first)) if program.entries[first.index()].0.is(op, ty, operands) => *first,
            _ => self.find_or_add_other(Instruction::new(op, ty, operands), next),
        };
        if value == next {
            self.first_readers.push(Value(0));
        }
        value
    }

    /// For an instruction with no operands that is no number.
    pub fn has(&self, op: Op, ty: Type) -> bool {
        self.others.contains_key(&Instruction::new(op, ty, &[]))
    }

    fn find_or_add_other(&mut self, instruction: Instruction, next: Value) -> Value {
        *self.others.entry(instruction).or_insert(next)
    }
}
