//! A list of scalar steps, and the `f64` interpreter that defines what they compute.
//! It runs frame work, and is the reference for every faster evaluator.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::builder::Builder;
use super::expr::Expr;
use super::math::{Math, narrow};
use super::op::{Fetch, Input, Op, Scalar};
use super::program::{Table, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepOp {
    Number(f64),
    /// With a component, as for `Uniform` and `Fetch`.
    Input(Input, u8),
    Uniform(u32, u8),
    Fetch(Fetch, u8),
    /// Always a core primitive.
    Math(Math),
    /// Rounded to the nearest `f32`, and never a sine or cosine.
    Exact(Math),
    /// In one of the tape's tables.
    Lookup(u32),
    Cycle,
    /// A screen slope or foreign WGSL, which only a GPU can run. It reads as 0.
    GpuOnly,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub op: StepOp,
    /// Earlier steps, by index.
    pub operands: SmallVec<u32, 4>,
    pub scalar: Scalar,
    /// What the step computes, in the program the tape was made from.
    pub value: Value,
}

/// What a tape reads.
pub trait Environment {
    fn input(&self, input: Input) -> [f64; 4];
    fn uniform(&self, index: u32) -> [f64; 4];
    fn fetch(&self, fetch: Fetch, operands: &[f64]) -> [f64; 4];
}

#[derive(Clone, Debug, Default)]
pub struct Tape {
    pub steps: Vec<Step>,
    /// The step that holds each root.
    pub outputs: Vec<u32>,
    pub tables: Vec<Table>,
}

impl Tape {
    /// Lists what `roots` need. They are scalars from a [`super::Flattener`], or built from such.
    pub fn new(builder: &Builder, roots: &[Expr]) -> Self {
        let mut tape = Self { tables: builder.program().tables.clone(), ..Self::default() };
        let mut slots = FxHashMap::default();
        let roots = super::builder::values(roots);
        let order = builder.program().reachable(&roots);
        for value in order {
            tape.push(builder, value, &mut slots);
        }
        tape.outputs = roots.iter().map(|root| slots[root]).collect();
        tape
    }

    fn push(&mut self, builder: &Builder, value: Value, slots: &mut FxHashMap<Value, u32>) {
        let (op, ty, operands) = builder.parts(value);
        if ty.width > 1 || slots.contains_key(&value) {
            return;
        }
        let expansion = match op {
            Op::Math(math) => builder.expand(math, &operands),
            Op::Exact(math @ (Math::Sin | Math::Cos)) => Some(builder.expr(operands[0]).portable_wave(math)),
            Op::Substitute(_) => Some(builder.expr(operands[0])),
            _ => None,
        };
        if let Some(expansion) = expansion {
            let mut seen = rustc_hash::FxHashSet::default();
            let enter = |value| !slots.contains_key(&value) && seen.insert(value);
            let children = |value, out: &mut Vec<Value>| out.extend(builder.program().sources(value));
            for part in super::post_order(&[expansion.value], enter, children) {
                self.push(builder, part, slots);
            }
            slots.insert(value, slots[&expansion.value]);
            return;
        }
        let ((op, _, operands), component) = match op {
            Op::Swizzle([component, ..]) => (builder.parts(operands[0]), component),
            _ => ((op, ty, operands), 0),
        };
        let op = match op {
            Op::Number(bits, _) => StepOp::Number(f64::from_bits(bits)),
            Op::Input(input) => StepOp::Input(input, component),
            Op::Uniform(index) => StepOp::Uniform(index, component),
            Op::Fetch(fetch) => StepOp::Fetch(fetch, component),
            Op::Math(math) => StepOp::Math(math),
            Op::Exact(math) => StepOp::Exact(math),
            Op::Lookup(id) => StepOp::Lookup(id),
            Op::Cycle => StepOp::Cycle,
            Op::ScreenSlope(_) | Op::Foreign { .. } => StepOp::GpuOnly,
            Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Substitute(_) | Op::Index(_) => {
                unreachable!("flattening leaves no {op:?}")
            }
            Op::Parameter { .. } | Op::Argument { .. } | Op::Call { .. } | Op::Result(_) => {
                unreachable!("flattening inlines every function")
            }
        };
        let operands = operands.iter().map(|operand| slots[operand]).collect();
        slots.insert(value, self.steps.len() as u32);
        self.steps.push(Step { op, operands, scalar: ty.scalar, value });
    }

    /// Fills `registers` with the value of every step. It allocates only if they must grow.
    pub fn run(&self, environment: &impl Environment, registers: &mut Vec<f64>) {
        registers.clear();
        for step in &self.steps {
            let value = step.evaluate(environment, &self.tables, registers);
            registers.push(value);
        }
    }

    /// The roots' values.
    pub fn evaluate(&self, environment: &impl Environment) -> Vec<f64> {
        let mut registers = Vec::new();
        self.run(environment, &mut registers);
        self.outputs.iter().map(|&slot| registers[slot as usize]).collect()
    }
}

/// What [`StepOp::Cycle`] gives: the share of a cycle that has passed since the last whole one.
#[inline(always)]
pub fn cycle(rate: f64, seconds: f64) -> f64 {
    let cycles = rate * seconds;
    cycles - cycles.floor()
}

impl Step {
    /// `registers` holds the values of the steps that this one reads.
    #[inline]
    pub fn evaluate(&self, environment: &impl Environment, tables: &[Table], registers: &[f64]) -> f64 {
        let mut given = [0.0; 4];
        for (number, &slot) in given.iter_mut().zip(&self.operands) {
            *number = registers[slot as usize];
        }
        let apply = |math: Math| math.apply(self.scalar, [given[0], given[1], given[2]]).unwrap_or_default();
        match self.op {
            StepOp::Number(number) => number,
            StepOp::Input(input, component) => environment.input(input)[usize::from(component)],
            StepOp::Uniform(index, component) => environment.uniform(index)[usize::from(component)],
            StepOp::Fetch(fetch, component) => {
                environment.fetch(fetch, &given[..self.operands.len()])[usize::from(component)]
            }
            StepOp::Math(math) => apply(math),
            StepOp::Exact(math) => narrow(apply(math)),
            StepOp::Lookup(id) => tables[id as usize][given[0] as usize],
            StepOp::Cycle => cycle(given[0], environment.input(Input::Time)[0]),
            StepOp::GpuOnly => 0.0,
        }
    }
}
