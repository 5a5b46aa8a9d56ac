//! Runs a [`Tape`] at many points with the widest vector instructions that the CPU has.
//!
//! Steps that are the same at every point are frame work, and run once, in `f64`. The rest become a
//! short list of instructions, each of which handles a block of points before the next is read.

mod block;
mod frame;
mod lanes;
mod plan;

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

pub use block::Block;
pub use frame::FrameValues;

use super::environment::CpuEnvironment;
use crate::ir::{Fetch, Input, Math, Scalar, Tape};

/// Holds one number for each point of a block: a float, the bits of an integer, or a boolean as 0 or 1.
pub type Register = u32;

/// Eight sums in flight hide the latency of a fused multiply-add, and leave registers for the rest.
const WIDE: usize = 8;
/// No vector is longer than a cache line.
pub const MOST_LANES: usize = WIDE * size_of::<Line>() / size_of::<f32>();

/// A constant plus weighted terms. Each is a place in [`Machine::terms`] and in a frame's weights.
#[derive(Clone, Copy, Debug)]
struct Sum {
    /// The constant. After it come the terms that read one register.
    start: u32,
    /// The first of the terms that multiply two registers.
    products: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug)]
enum Instruction {
    Sum {
        to: Register,
        sum: Sum,
    },
    /// The sine and cosine of an angle in half turns.
    Wave {
        to: [Option<Register>; 2],
        angle: Sum,
    },
    /// `scalar` is what the first operand holds, and `result` what it gives.
    Math {
        to: Register,
        math: Math,
        is_exact: bool,
        scalar: Scalar,
        result: Scalar,
        from: [Register; 3],
    },
    Lookup {
        to: Register,
        table: u32,
        result: Scalar,
        index: [Register; 1],
    },
    Fetch {
        to: [Option<Register>; 4],
        fetch: Fetch,
        from: [Register; 4],
    },
}

#[derive(Debug)]
struct Routine {
    instructions: Vec<Instruction>,
    outputs: Vec<Register>,
}

#[derive(Debug)]
pub struct Machine {
    arch: Arch,
    frame_work: frame::FrameSteps,
    routines: Vec<Routine>,
    /// The registers that each term of each sum reads.
    terms: Vec<[Register; 2]>,
    register_count: usize,
}

/// A cache line, so that no vector straddles two.
#[repr(C, align(64))]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Line([f32; 16]);

/// Working memory, which grows to fit and can be used again.
#[derive(Default)]
pub struct Registers(Vec<Line>);

/// Something to do at many points.
pub trait Job {
    /// Loads these points, runs routines, and reads their outputs.
    fn block<S: Simd, const N: usize>(&mut self, block: &mut Block<S, N>, points: Range<usize>);
}

impl Machine {
    /// Makes a routine of each run of the tape's outputs; `output_counts` are their lengths.
    /// The inputs in `per_point` are read from the first registers, which routines leave as they are.
    pub fn new(tape: &Tape, per_point: &[(Input, u8)], output_counts: &[usize]) -> Self {
        plan::plan(tape, per_point, output_counts)
    }

    /// Runs as on a CPU with no vector instructions.
    #[cfg(test)]
    pub fn use_scalars(&mut self) {
        self.arch = Arch::Scalar;
    }

    /// Does all the frame work.
    pub fn prepare(&self, environment: &CpuEnvironment, frame: &mut FrameValues) {
        self.frame_work.prepare(environment, frame);
    }

    /// Does again the part of the frame work that depends on time.
    pub fn set_time(&self, environment: &CpuEnvironment, frame: &mut FrameValues) {
        // With the CPU's own instructions, rounding down is not a call.
        self.arch.dispatch(
            #[inline(always)]
            || self.frame_work.set_time(environment, frame),
        );
    }

    /// Does again the part that depends on the origin.
    pub fn set_origin(&self, environment: &CpuEnvironment, frame: &mut FrameValues) {
        self.frame_work.set_origin(environment, frame);
    }

    /// Does a job at `count` points.
    pub fn run(
        &self,
        job: impl Job,
        count: usize,
        environment: &CpuEnvironment,
        frame: &FrameValues,
        registers: &mut Registers,
    ) {
        self.arch.dispatch(Run { machine: self, job, count, environment, frame, registers });
    }
}

struct Run<'a, J> {
    machine: &'a Machine,
    job: J,
    count: usize,
    environment: &'a CpuEnvironment<'a>,
    frame: &'a FrameValues,
    registers: &'a mut Registers,
}

impl<J: Job> Run<'_, J> {
    /// Does one block of `N` vectors, and returns where the next starts.
    #[inline(always)]
    fn block<S: Simd, const N: usize>(&mut self, simd: S, start: usize) -> usize {
        let points = start..self.count.min(start + N * S::F32_LANES);
        let registers =
            bytemuck::cast_slice_mut::<Line, S::f32s>(&mut self.registers.0).as_chunks_mut::<N>().0;
        let (machine, environment, weights) = (self.machine, self.environment, self.frame.weights());
        let mut block = Block { simd, machine, environment, weights, registers, count: points.len() };
        self.job.block(&mut block, points.clone());
        points.end
    }
}

impl<J: Job> WithSimd for Run<'_, J> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let lines = (self.machine.register_count * WIDE * size_of::<S::f32s>()).div_ceil(size_of::<Line>());
        if self.registers.0.len() < lines {
            self.registers.0.resize(lines, Line([0.0; 16]));
        }
        let mut done = 0;
        while done < self.count {
            done = match (self.count - done).div_ceil(S::F32_LANES) {
                1 => self.block::<S, 1>(simd, done),
                2 => self.block::<S, 2>(simd, done),
                _ => self.block::<S, WIDE>(simd, done),
            };
        }
    }
}
