//! From a graph's `offset` to a [`Formula`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::lemmas::Lemmas;
use super::shipped::{Formula, Op};
use super::steps::{Channel, Given, Steps};
use crate::compile::Geometry;
use crate::compile::queries::MeshRead;
use crate::ir::{
    Builder, Expr, Fetch, Flattener, GridId, Input, Math, Program, Scalar, Step, StepOp, Tape, Value,
    WORLD_ORIGIN, post_order,
};
use crate::nodes::{Seamless, seamless};

/// The uniform that stands for [`Op::IsTimeless`].
const IS_TIMELESS: u32 = u32::MAX - 16;

/// A formula, and what it reads.
#[derive(Debug)]
pub struct Lowered {
    pub formula: Formula,
    pub givens: Vec<Given>,
    pub channels: Vec<Channel>,
}

struct Lowering<'a> {
    program: &'a Program,
    is_on_mesh: bool,
    steps: Steps,
    givens: Vec<Given>,
    channels: Vec<Channel>,
    /// Any texel of each grid.
    grids: FxHashMap<GridId, Vec<u32>>,
}

impl Lowered {
    pub fn new(program: &Program, offset: Value, geometry: Geometry) -> Self {
        let mut lowering = Lowering {
            program,
            is_on_mesh: geometry == Geometry::Mesh,
            steps: Steps::default(),
            givens: Vec::new(),
            channels: Vec::new(),
            grids: FxHashMap::default(),
        };
        let zero = lowering.steps.number(0.0);
        for id in program.grids_behind(&[offset]) {
            let grid = program.grid(id);
            let texel = lowering.lower(grid.texel, Some(grid.size));
            lowering.grids.insert(id, texel);
        }
        let offset = lowering.lower(offset, None);
        let Lowering { steps, givens, channels, .. } = lowering;
        Self {
            formula: steps.finish([0, 1, 2].map(|axis| *offset.get(axis).unwrap_or(&zero))),
            givens,
            channels,
        }
    }
}

/// An item's place in a list, to which it is added if it is new.
fn place<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u32
}

impl Lowering<'_> {
    /// The steps of a value's components. `cells` is the size of the grid whose texel it is.
    fn lower(&mut self, value: Value, cells: Option<[u32; 2]>) -> Vec<u32> {
        let b = Builder::default();
        let mut flattener = Flattener::new(self.program, &b).for_bounds(b.uniform(IS_TIMELESS, 1).gt(0.0));
        let mut roots: Vec<Expr> = flattener.scalars(value);
        let width = roots.len();
        let mut calls = Vec::new();
        for (function, scalars) in flattener.into_calls().into_iter().filter(|_| cells.is_none()) {
            if let Some(kind) = seamless(self.program, self.program.function(function)) {
                calls.push((kind, roots.len()..roots.len() + scalars.len()));
                roots.extend(scalars.into_iter().map(|scalar| b.expr(scalar)));
            }
        }
        let tape = Tape::new(&b, &roots);
        // By the step of each result: its function's kind, and the steps of its arguments.
        let mut results = FxHashMap::default();
        for (kind, roots) in calls {
            let (own, arguments) = tape.outputs[roots].split_at(4);
            results.extend(own.iter().map(|&result| (result, (kind, arguments))));
        }

        let mut lemmas = Lemmas::new(&tape);
        for (index, step) in (0..).zip(&tape.steps) {
            let operands =
                Vec::from_iter(step.operands.iter().map(|&operand| lemmas.lowered[operand as usize]));
            let mut plain = self.step(&tape, step, &operands, cells);
            if let Some(&(kind, arguments)) = results.get(&index)
                && let Some(reach) = self.reach(&tape, &lemmas.lowered, kind, arguments)
            {
                let range = self.steps.push(Op::Near, &[plain, reach]);
                plain = self.steps.push(Op::Within, &[plain, range]);
            }
            lemmas.follow(plain, &mut self.steps);
        }
        tape.outputs[..width].iter().map(|&output| lemmas.lowered[output as usize]).collect()
    }

    /// How far the tape's next step, which a seamless function gives, can be from its value at the centre.
    fn reach(&mut self, tape: &Tape, lowered: &[u32], kind: Seamless, arguments: &[u32]) -> Option<u32> {
        let given: Vec<u32> =
            arguments.iter().map(|&step| lowered.get(step as usize).copied()).collect::<Option<_>>()?;
        let (place, others) = given.split_first_chunk::<2>()?;
        (!others.iter().any(|&other| self.steps.varies(other))).then_some(())?;
        let (slope, scales) = match kind {
            Seamless::Noise { slope } => (self.steps.number(slope), [self.steps.number(1.0); 2]),
            // Over one texel it changes by no more than its texels differ.
            Seamless::Filter { is_in_texels } => {
                let (mut seen, fetch) =
                    (FxHashSet::default(), |step: u32| match tape.steps[step as usize].op {
                        StepOp::Fetch(fetch, _) => Some(fetch),
                        _ => None,
                    });
                let enter = |step| !arguments.contains(&step) && seen.insert(step);
                let sources = |step: u32, out: &mut Vec<u32>| out.extend(&tape.steps[step as usize].operands);
                let mut texels = post_order(&[lowered.len() as u32], enter, sources);
                texels.retain(|&step| matches!(fetch(step), Some(Fetch::Texel(_) | Fetch::Grid(_))));
                // With fewer, they are not blended.
                let texels: [u32; 9] = texels.try_into().ok()?;
                let sides = match fetch(texels[0])? {
                    _ if is_in_texels => [self.steps.number(1.0); 2],
                    Fetch::Grid(id) => self.program.grid(id).size.map(|side| self.steps.number(side.into())),
                    image => [
                        self.given(Given::Size(image.texture()?, 0)),
                        self.given(Given::Size(image.texture()?, 1)),
                    ],
                };
                let texels = texels.map(|step| lowered[step as usize]);
                let rows = [0, 3, 6].map(|first| self.steps.push(Op::Between, &texels[first..first + 3]));
                let any = self.steps.push(Op::Between, &rows);
                (self.steps.math(Math::Subtract, &[any, any]), sides)
            }
        };
        let moves = [0, 1].map(|axis| {
            let spread = self.steps.push(Op::Spread, &[place[axis]]);
            self.steps.math(Math::Multiply, &[spread, scales[axis]])
        });
        let distance = self.steps.math(Math::Add, &moves);
        Some(self.steps.math(Math::Multiply, &[slope, distance]))
    }

    fn given(&mut self, given: Given) -> u32 {
        self.steps.push(Op::Given(place(&mut self.givens, given)), &[])
    }

    fn between(&mut self, ends: [f64; 2]) -> u32 {
        let ends = ends.map(|end| self.steps.number(end));
        self.steps.push(Op::Between, &ends)
    }

    fn step(&mut self, tape: &Tape, step: &Step, operands: &[u32], cells: Option<[u32; 2]>) -> u32 {
        let op = match step.op {
            StepOp::Number(number) => return self.steps.number(number),
            StepOp::Uniform(IS_TIMELESS, _) => Op::IsTimeless,
            StepOp::Uniform(WORLD_ORIGIN, _) => Op::Number(0.0),
            StepOp::Uniform(index, component) => return self.given(Given::Uniform(index, component)),
            StepOp::Input(input, component) => return self.input(input, component, cells),
            StepOp::Math(math) | StepOp::Exact(math) if step.scalar == Scalar::Uint => Op::Uint(math),
            StepOp::Math(math) => Op::Float(math),
            StepOp::Exact(math) => Op::Exact(math),
            StepOp::Lookup(id) => {
                let (table, numbers) = (&tape.tables[id as usize], &mut self.steps.numbers);
                let start =
                    numbers.windows(table.len()).position(|known| *known == **table).unwrap_or_else(|| {
                        numbers.extend(table.iter());
                        numbers.len() - table.len()
                    });
                Op::Lookup(start as u32, table.len() as u32)
            }
            StepOp::Cycle => {
                let seconds = self.steps.push(Op::Seconds, &[]);
                let cycles = self.steps.math(Math::Multiply, &[operands[0], seconds]);
                let whole = self.steps.math(Math::Floor, &[cycles]);
                let share = self.steps.math(Math::Subtract, &[cycles, whole]);
                return self.steps.between(share, [0.0, 1.0]);
            }
            StepOp::Fetch(Fetch::Size(id), axis) => return self.given(Given::Size(id, axis)),
            StepOp::Fetch(Fetch::Texel(id), channel) => {
                Op::Texel(place(&mut self.channels, Channel::Image(id, channel)))
            }
            StepOp::Fetch(Fetch::Grid(id), channel) => {
                // A grid that reads its own last step could hold anything.
                let any = self.grids.get(&id).map(|texel| texel[usize::from(channel)]);
                let any = any.unwrap_or_else(|| self.between([f64::NEG_INFINITY, f64::INFINITY]));
                let op = Op::Cell(place(&mut self.channels, Channel::Grid(id, channel)));
                return self.steps.push(op, &[operands[0], operands[1], any]);
            }
            StepOp::Fetch(..) | StepOp::GpuOnly => unreachable!("`offset` cannot read {:?}", step.op),
        };
        self.steps.push(op, operands)
    }

    fn input(&mut self, input: Input, component: u8, cells: Option<[u32; 2]>) -> u32 {
        match (input, component, cells) {
            (Input::Time, ..) => self.steps.push(Op::Seconds, &[]),
            (Input::Footprint, ..) => self.steps.push(Op::Footprint, &[]),
            (Input::Cell, _, Some(size)) => self.between([0.0, f64::from(size[usize::from(component)] - 1)]),
            (Input::WorldFromModel(3), 1, _) => self.given(Given::Level),
            (Input::WorldFromModel(column), row, _) => self.steps.number(f64::from(column == row)),
            (Input::RestPosition, 1, _) if !self.is_on_mesh => self.given(Given::Level),
            // As at a pixel, it is made a unit vector.
            (Input::RestNormal, ..) => {
                let normal = [0, 1, 2].map(|axis| self.attribute(input, axis));
                let [x, y, z] = normal.map(|part| self.steps.math(Math::Multiply, &[part, part]));
                let tiny = self.steps.number(1e-30);
                let square =
                    [y, z, tiny].into_iter().fold(x, |sum, part| self.steps.math(Math::Add, &[sum, part]));
                let length = self.steps.math(Math::Sqrt, &[square]);
                let part = self.steps.math(Math::Divide, &[normal[usize::from(component)], length]);
                self.steps.between(part, [-1.0, 1.0])
            }
            _ => self.attribute(input, component),
        }
    }

    fn attribute(&mut self, input: Input, component: u8) -> u32 {
        let MeshRead::Attribute { column } = MeshRead::new(input, component) else {
            unreachable!("`offset` cannot read {input:?}")
        };
        self.steps.push(Op::Attribute(column as u8), &[])
    }
}
