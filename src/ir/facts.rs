//! What is known of each value, inferred as it is inserted.

use super::clock::SMALL;
use super::math::Math;
use super::op::{Fetch, Input, Needs, Op, Reason, Scalar, Stage, Type};
use super::program::{Origin, Program, Text, Value};

#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    pub stage: Stage,
    /// Folded down to numbers.
    pub literal: bool,
    pub needs: Needs,
    /// Changes smoothly with the point or with time, rather than only in steps.
    pub continuous: bool,
    pub growth: Growth,
    /// Grows with the distance from the origin.
    pub far: bool,
    /// Passes through a driver's transcendental function.
    pub approximate: bool,
    /// Depends on the index of a sum.
    pub indexed: bool,
    /// Depends on a function's parameter.
    pub bound: bool,
    pub origin: Origin,
    pub label: Text,
}

/// How a value may outgrow an `f32` as time passes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Growth {
    /// It has a term that is linear in time, or piecewise so.
    pub drifts: bool,
    /// It has a term that numbers the cells of a moving lattice. A cell must hash alike for as long as it
    /// lasts, so such a term is never wrapped, but it may cancel a drift.
    pub counts_cells: bool,
}

impl Growth {
    pub fn any(self) -> bool {
        self.drifts || self.counts_cells
    }

    fn or(self, other: Self) -> Self {
        Self { drifts: self.drifts || other.drifts, counts_cells: self.counts_cells || other.counts_cells }
    }
}

impl Facts {
    pub fn is_frame_work(&self) -> bool {
        self.stage <= Stage::Frame
    }

    /// Whether it is the same at every point.
    pub fn is_uniform(&self) -> bool {
        self.stage < Stage::Point
    }

    pub fn is_animated(&self) -> bool {
        self.needs.contains(Needs::TIME)
    }
}

/// The stage of an operation on constants, and what it needs itself.
pub(super) fn own_stage(program: &Program, op: Op) -> (Stage, Needs) {
    match op {
        Op::Input(input) => (input.stage(), input.needs()),
        Op::Uniform(_) => (Stage::Frame, Needs::empty()),
        Op::Cycle => (Stage::Frame, Needs::TIME),
        Op::Fetch(fetch @ (Fetch::Size(_) | Fetch::Texel(_) | Fetch::Grid(_))) => {
            (Stage::Draw, fetch.needs())
        }
        Op::Fetch(fetch) => (Stage::Point, fetch.needs()),
        Op::ScreenSlope(_) => (Stage::Point, Needs::SCREEN),
        Op::Foreign { .. } => (Stage::Point, Needs::GPU),
        Op::Parameter { .. } | Op::Argument { opaque: true, .. } => (Stage::Point, Needs::empty()),
        Op::Call { function, .. } => {
            let function = program.function(function);
            (function.stage, function.results.iter().map(|(_, result)| program.needs(*result)).collect())
        }
        Op::Number(..) | Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Math(_) | Op::Exact(_) => {
            (Stage::Constant, Needs::empty())
        }
        Op::Substitute(_) | Op::Lookup(_) | Op::Argument { .. } | Op::Result(_) | Op::Index(_) => {
            (Stage::Constant, Needs::empty())
        }
    }
}

pub(super) fn infer(program: &Program, op: Op, ty: Type, operands: &[Value], origin: Origin) -> Facts {
    let operands = match op {
        Op::Call { arguments, .. } | Op::Foreign { arguments, .. } => {
            &program.argument_lists[arguments as usize]
        }
        _ => operands,
    };
    let (stage, needs) = own_stage(program, op);
    let mut facts = Facts {
        stage,
        needs,
        literal: matches!(op, Op::Number(..) | Op::Splat | Op::Compose),
        continuous: needs.contains(Needs::TIME) && !matches!(op, Op::Call { .. }),
        growth: Growth::default(),
        far: false,
        approximate: false,
        indexed: matches!(op, Op::Index(_)),
        bound: false,
        origin,
        label: Text::default(),
    };
    for &operand in operands {
        let operand = program.facts(operand);
        facts.stage = facts.stage.max(operand.stage);
        facts.literal &= operand.literal;
        facts.needs |= operand.needs;
        facts.continuous |= operand.continuous;
        facts.growth = facts.growth.or(operand.growth);
        facts.far |= operand.far;
        facts.approximate |= operand.approximate;
        facts.indexed |= operand.indexed;
        facts.bound |= operand.bound;
    }
    if facts.growth.any() {
        facts.growth = if ty.scalar == Scalar::Float {
            growth(program, op, operands, &facts)
        } else {
            Growth::default()
        };
    }
    match op {
        Op::Input(input) => {
            facts.growth.drifts = input == Input::Time;
            facts.continuous |= input.is_per_point() && input != Input::FrontFacing;
            facts.far = input == Input::RestPosition;
        }
        Op::Parameter { .. } => (facts.bound, facts.continuous) = (true, true),
        Op::Math(math) | Op::Exact(math) => {
            let is_transcendental = math.is_transcendental() && facts.stage > Stage::Constant;
            let is_settled = math.is_stepped() || math == Math::Narrow || op == Op::Exact(math);
            facts.approximate = (facts.approximate || is_transcendental) && !is_settled;
            facts.far &=
                !math.is_transcendental() && !matches!(math, Math::Fract | Math::Saturate | Math::Smoothstep);
            facts.continuous &= !math.is_stepped();
        }
        Op::Substitute(_) => facts.continuous = program.facts(operands[1]).continuous,
        Op::Fetch(fetch) => {
            facts.far = false;
            facts.continuous |= matches!(fetch, Fetch::Scene(_));
        }
        Op::Call { sum_of, .. } => facts.indexed &= sum_of == 0,
        Op::Result(index) if let Op::Call { function, .. } = program.op(operands[0]) => {
            let body = program.facts(program.function(function).results[index as usize].1);
            // A body may read tables that move with time.
            facts.continuous = body.continuous && (facts.continuous || body.is_animated());
            facts.approximate |= body.approximate;
        }
        _ => {}
    }
    facts
}

/// For an operation with an operand that grows. `operands_together` has the facts of them all.
fn growth(program: &Program, op: Op, operands: &[Value], operands_together: &Facts) -> Growth {
    let (any, none) = (operands_together.growth, Growth::default());
    let is_frame_work = operands_together.is_frame_work();
    let of = |index: usize| program.facts(operands[index]);
    let product = |a: &Facts, b: &Facts| {
        let (grown, factor) = if a.growth.any() { (a, b) } else { (b, a) };
        // What is left of a place once its cell is taken away only seems to grow. Noise goes on to weight that.
        let counts_cells = grown.growth.counts_cells && (factor.is_frame_work() || !grown.continuous);
        if factor.growth.any() && !is_frame_work { none } else { Growth { counts_cells, ..grown.growth } }
    };
    let math = match op {
        Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { opaque: false, .. } => return any,
        Op::Substitute(Reason::Quicker) => return of(0).growth,
        Op::Substitute(Reason::Finer) => return of(1).growth,
        Op::Math(math) => math,
        _ => return none,
    };
    let is_small =
        |bound: Value| program.numbers(bound).is_some_and(|all| all.iter().all(|n| n.abs() <= SMALL));
    let is_short_clamp = |inner: Math| {
        program.op(operands[0]) == Op::Math(inner)
            && is_small(operands[1])
            && is_small(program.operands(operands[0])[1])
    };
    match math {
        Math::Min if is_short_clamp(Math::Max) => none,
        Math::Max if is_short_clamp(Math::Min) => none,
        Math::Negate | Math::Abs | Math::Add | Math::Min | Math::Max | Math::Select => any,
        Math::Subtract => {
            let cancels = |a: usize, b: usize| of(a).growth.drifts && of(b).growth.counts_cells;
            Growth { drifts: any.drifts && !cancels(0, 1) && !cancels(1, 0), ..any }
        }
        Math::Multiply | Math::Dot | Math::Cross => product(of(0), of(1)),
        Math::Divide if of(0).growth.any() => product(of(0), of(1)),
        Math::Mix => product(of(0), of(2)).or(product(of(1), of(2))),
        Math::Floor | Math::Ceil | Math::Round | Math::Trunc => {
            Growth { drifts: any.drifts && is_frame_work, counts_cells: any.drifts && !is_frame_work }
        }
        Math::Sqrt if is_frame_work => any,
        _ => none,
    }
}
