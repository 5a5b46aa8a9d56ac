//! The steps of a [`Formula`] while it is being put together.

use rustc_hash::FxHashMap;

use super::shipped::{Formula, Op, Step};
use crate::ir::{GridId, Math, TextureId};

/// What an [`Op::Given`] stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Given {
    /// With a component.
    Uniform(u32, u8),
    Level,
    /// Along an axis.
    Size(TextureId, u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Image(TextureId, u8),
    Grid(GridId, u8),
}

#[derive(Default)]
pub struct Steps {
    list: Vec<Step>,
    /// Whether each differs from place to place.
    varies: Vec<bool>,
    /// Whether each may be a range, and not one number.
    is_open: Vec<bool>,
    /// By their bits.
    constants: FxHashMap<u64, u32>,
    pub numbers: Vec<f64>,
}

impl Steps {
    /// The last operand is repeated to make three.
    pub fn push(&mut self, op: Op, operands: &[u32]) -> u32 {
        let (index, last) = (self.list.len() as u32, operands.last().copied().unwrap_or_default());
        self.varies.push(matches!(op, Op::Attribute(_)) || operands.iter().any(|&step| self.varies(step)));
        let is_open = matches!(op, Op::Attribute(_) | Op::Between | Op::Seconds | Op::Footprint);
        self.is_open.push(is_open || operands.iter().any(|&step| self.is_open(step)));
        self.list.push((op, std::array::from_fn(|i| operands.get(i).copied().unwrap_or(last))));
        index
    }

    pub fn number(&mut self, number: f64) -> u32 {
        let known = self.constants.get(&number.to_bits()).copied();
        let step = known.unwrap_or_else(|| self.push(Op::Number(number), &[]));
        self.constants.insert(number.to_bits(), step);
        step
    }

    pub fn math(&mut self, math: Math, operands: &[u32]) -> u32 {
        self.push(Op::Float(math), operands)
    }

    pub fn between(&mut self, step: u32, [low, high]: [f64; 2]) -> u32 {
        let operands = [step, self.number(low), self.number(high)];
        self.push(Op::Within, &operands)
    }

    pub fn varies(&self, step: u32) -> bool {
        self.varies[step as usize]
    }

    pub fn is_open(&self, step: u32) -> bool {
        self.is_open[step as usize]
    }

    /// Keeps what the outputs need, with those that are the same at every place first.
    pub fn finish(self, outputs: [u32; 3]) -> Formula {
        // A step with no operands names the first.
        let mut is_needed: Vec<bool> =
            (0..self.list.len() as u32).map(|step| step == 0 || outputs.contains(&step)).collect();
        for (index, (_, from)) in self.list.iter().enumerate().rev() {
            if is_needed[index] {
                from.iter().for_each(|&step| is_needed[step as usize] = true);
            }
        }
        let mut order: Vec<usize> = (0..self.list.len()).filter(|&step| is_needed[step]).collect();
        order.sort_by_key(|&step| self.varies[step]);
        let mut places = vec![0; self.list.len()];
        order.iter().zip(0..).for_each(|(&step, place)| places[step] = place);
        let placed = |steps: [u32; 3]| steps.map(|step| places[step as usize]);
        Formula {
            steps: order.iter().map(|&step| (self.list[step].0, placed(self.list[step].1))).collect(),
            first_varying: order.partition_point(|&step| !self.varies[step]),
            numbers: self.numbers.into(),
            outputs: placed(outputs),
        }
    }
}
