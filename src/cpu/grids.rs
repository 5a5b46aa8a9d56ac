//! Grid passes, run on the batch evaluator.

use std::ops::Range;
use std::sync::Arc;

use pulp::Simd;

use super::environment::{CpuEnvironment, Texels};
use super::vector::{self, Block, FrameValues, Machine, Registers};
use crate::compile::grid_passes;
use crate::ir::{Builder, Flattener, Grid, Input, Program, Tape, Value};
use crate::plan::{Job, Runs, STEP_S, Schedule, WARM_UP_S};

#[derive(Debug)]
struct Pass {
    grid: Grid,
    runs: Runs,
    machine: Machine,
}

/// The grids behind some values, and how far they have got.
#[derive(Clone, Debug)]
pub struct Grids {
    passes: Arc<[Pass]>,
    schedule: Schedule,
    /// By [`GridId`](crate::ir::GridId).
    pub texels: Vec<Texels>,
}

impl Grids {
    pub fn new(program: &Program, roots: &[Value]) -> Self {
        let pass = |(id, runs)| {
            let (grid, b) = (program.grid(id).clone(), Builder::default());
            let tape = Tape::new(&b, &Flattener::new(program, &b).scalars(grid.texel));
            Pass { grid, runs, machine: Machine::new(&tape, &[(Input::Cell, 0), (Input::Cell, 1)], &[4]) }
        };
        Self {
            passes: grid_passes(program, roots).into_iter().map(pass).collect(),
            schedule: Schedule::default(),
            texels: vec![Texels::default(); program.grids().len()],
        }
    }

    /// Says that a parameter or the water's level has changed.
    pub fn invalidate(&mut self) {
        self.schedule.invalidate();
    }

    /// Brings the grids to the environment's time. The environment's own grids are not read.
    pub fn advance(&mut self, environment: CpuEnvironment) {
        let runs = self.passes.iter().map(|pass| Some(pass.runs));
        let (mut frame, mut registers) = (FrameValues::default(), Registers::default());
        for job in self.schedule.advance_passes(runs, [STEP_S, WARM_UP_S], environment.seconds) {
            let Job::Fill { pass, seconds } = job else {
                for pass in self.passes.iter().filter(|pass| pass.grid.keeps_last_step) {
                    self.texels[pass.grid.id.index as usize] = Texels::default();
                }
                continue;
            };
            let Pass { grid, machine, .. } = &self.passes[pass];
            let [width, height] = grid.size.map(|side| side as usize);
            let mut filled = Texels { width, texels: vec![[0.0; 4]; width * height] };
            let environment = CpuEnvironment { seconds, grids: &self.texels, ..environment };
            machine.prepare(&environment, &mut frame);
            machine.run(&mut filled, width * height, &environment, &frame, &mut registers);
            self.texels[grid.id.index as usize] = filled;
        }
    }
}

impl vector::Job for &mut Texels {
    fn block<S: Simd, const N: usize>(&mut self, block: &mut Block<S, N>, points: Range<usize>) {
        let indices: [usize; vector::MOST_LANES] = std::array::from_fn(|lane| points.start + lane);
        block.load(0, &indices[..points.len()], |index| (index % self.width) as f32);
        block.load(1, &indices[..points.len()], |index| (index / self.width) as f32);
        for (channel, &register) in block.run(0).iter().enumerate() {
            let filled = self.texels[points.clone()].iter_mut().zip(block.numbers(register));
            filled.for_each(|(texel, &number)| texel[channel] = number);
        }
    }
}
