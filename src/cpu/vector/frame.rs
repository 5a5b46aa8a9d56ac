//! The work that is the same at every point, and the weights that it leaves for the rest.

use rustc_hash::FxHashMap;

use crate::cpu::environment::CpuEnvironment;
use crate::ir::{Input, Math, Needs, Scalar, Step, StepOp, Table, Value, WORLD_ORIGIN};

/// A step of frame work.
pub type Shared = u32;

pub const ZERO: Shared = 0;
pub const ONE: Shared = 1;
pub const MINUS_ONE: Shared = 2;
pub const HALF_TURNS_PER_RADIAN: Shared = 3;

/// The results of frame work, for some parameters and a time.
#[derive(Clone, Debug, Default)]
pub struct FrameValues {
    values: Vec<f64>,
    weights: Vec<f32>,
}

impl FrameValues {
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// Allocates only to grow.
    pub fn copy_from(&mut self, other: &Self) {
        self.values.clone_from(&other.values);
        self.weights.clone_from(&other.weights);
    }
}

/// The steps and the weights that change with something.
#[derive(Debug, Default)]
struct Dependants {
    steps: Vec<usize>,
    weights: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct FrameSteps {
    steps: Vec<Step>,
    pub tables: Vec<Table>,
    is_animated: Vec<bool>,
    /// The step behind each weight.
    weights: Vec<Shared>,
    with_time: Dependants,
    with_origin: Dependants,
    /// The sums and products that planning has added, to be found again.
    combined: FxHashMap<(Math, Shared, Shared), Shared>,
}

impl FrameSteps {
    pub fn new(tables: Vec<Table>) -> Self {
        let mut work = Self { tables, ..Self::default() };
        for number in [0.0, 1.0, -1.0, std::f64::consts::FRAC_1_PI] {
            work.push(StepOp::Number(number), &[], Scalar::Float);
        }
        work
    }

    pub fn push(&mut self, op: StepOp, operands: &[Shared], scalar: Scalar) -> Shared {
        let is_animated = matches!(op, StepOp::Cycle | StepOp::Input(Input::Time, _))
            || matches!(op, StepOp::Fetch(fetch, _) if fetch.needs().contains(Needs::TIME))
            || operands.iter().any(|&operand| self.is_animated[operand as usize]);
        self.is_animated.push(is_animated);
        self.steps.push(Step { op, operands: operands.into(), scalar, value: Value::default() });
        self.steps.len() as Shared - 1
    }

    /// `Add`, `Multiply` or `Divide`.
    pub fn combine(&mut self, math: Math, a: Shared, b: Shared) -> Shared {
        match (math, a, b) {
            (Math::Add, ZERO, other) | (Math::Add, other, ZERO) => other,
            (Math::Multiply, ONE, other) | (Math::Multiply, other, ONE) => other,
            (Math::Multiply, ZERO, _) | (Math::Multiply, _, ZERO) => ZERO,
            (Math::Multiply, MINUS_ONE, MINUS_ONE) => ONE,
            // A phase is scaled twice on its way to a sine. Joined, the scales cost a new time one product.
            (Math::Multiply, ..)
                if let Some((moving, scale)) =
                    self.as_scaled(a).filter(|_| !self.is_animated[b as usize]) =>
            {
                let scale = self.find_or_push(math, scale, b);
                self.find_or_push(math, moving, scale)
            }
            _ => self.find_or_push(math, a, b),
        }
    }

    /// A step as something that depends on time, times something that does not.
    fn as_scaled(&self, step: Shared) -> Option<(Shared, Shared)> {
        let Step { op: StepOp::Math(Math::Multiply), operands, .. } = &self.steps[step as usize] else {
            return None;
        };
        let [a, b] = [operands[0], operands[1]];
        (self.is_animated[a as usize] && !self.is_animated[b as usize]).then_some((a, b))
    }

    fn find_or_push(&mut self, math: Math, a: Shared, b: Shared) -> Shared {
        self.combined.get(&(math, a, b)).copied().unwrap_or_else(|| {
            let step = self.push(StepOp::Math(math), &[a, b], Scalar::Float);
            self.combined.insert((math, a, b), step);
            step
        })
    }

    /// Once every weight is known, lists the steps that a new time or a new origin calls for.
    pub fn finish(&mut self) {
        let mut is_needed = vec![false; self.steps.len()];
        self.weights.iter().for_each(|&step| is_needed[step as usize] = true);
        for (index, step) in self.steps.iter().enumerate().rev() {
            if is_needed[index] {
                step.operands.iter().for_each(|&operand| is_needed[operand as usize] = true);
            }
        }
        let mut follows_origin: Vec<bool> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            let is_origin = matches!(step.op, StepOp::Uniform(WORLD_ORIGIN, _));
            follows_origin.push(is_origin || step.operands.iter().any(|&from| follows_origin[from as usize]));
        }
        [self.with_time, self.with_origin] = [&self.is_animated, &follows_origin].map(|changes| Dependants {
            steps: (0..self.steps.len()).filter(|&step| is_needed[step] && changes[step]).collect(),
            weights: (0..self.weights.len())
                .filter(|&weight| changes[self.weights[weight] as usize])
                .collect(),
        });
        self.combined = FxHashMap::default();
    }

    /// Makes a step's value the next of a frame's weights.
    pub fn push_weight(&mut self, step: Shared) {
        self.weights.push(step);
    }

    pub fn prepare(&self, environment: &CpuEnvironment, frame: &mut FrameValues) {
        frame.values.clear();
        for step in &self.steps {
            frame.values.push(step.evaluate(environment, &self.tables, &frame.values));
        }
        frame.weights.clear();
        frame.weights.extend(self.weights.iter().map(|&step| self.lane(step, &frame.values)));
    }

    #[inline(always)]
    pub fn set_time(&self, environment: &CpuEnvironment, frame: &mut FrameValues) {
        self.redo(&self.with_time, environment, frame);
    }

    pub fn set_origin(&self, environment: &CpuEnvironment, frame: &mut FrameValues) {
        self.redo(&self.with_origin, environment, frame);
    }

    #[inline(always)]
    fn redo(
        &self,
        due: &Dependants,
        environment: &CpuEnvironment,
        FrameValues { values, weights }: &mut FrameValues,
    ) {
        for &step in &due.steps {
            values[step] = self.steps[step].evaluate(environment, &self.tables, values);
        }
        for &weight in &due.weights {
            weights[weight] = self.lane(self.weights[weight], values);
        }
    }

    #[inline(always)]
    fn lane(&self, step: Shared, values: &[f64]) -> f32 {
        to_lane(values[step as usize], self.steps[step as usize].scalar)
    }
}

/// A number of a tape, as a register holds it.
#[inline]
pub fn to_lane(number: f64, scalar: Scalar) -> f32 {
    match scalar {
        Scalar::Uint => f32::from_bits(number as u32),
        _ => (number as f32).clamp(f32::MIN, f32::MAX),
    }
}

pub fn from_lane(lane: f32, scalar: Scalar) -> f64 {
    if scalar == Scalar::Uint { lane.to_bits().into() } else { lane.into() }
}
