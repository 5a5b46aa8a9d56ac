//! From a tape to a machine's instructions.
//!
//! Additions, and products with frame work, are not emitted as they come. They pile up in a [`Form`]
//! whose weights are more frame work, so a chain of them costs one multiply-add for each term.
//! Exact steps are emitted one by one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::frame::{FrameSteps, HALF_TURNS_PER_RADIAN, MINUS_ONE, ONE, Shared, ZERO};
use super::{Instruction, Machine, Register, Routine, Sum};
use crate::ir::{Fetch, Input, Math, Scalar, Step, StepOp, Tape};

/// A longer form is emitted. That keeps planning and frame work linear in the size of the graph.
const MOST_TERMS: usize = 16;

/// A weight, and the one or two steps that it multiplies.
#[derive(Clone, Copy)]
struct Term {
    weight: Shared,
    factor: u32,
    second_factor: Option<u32>,
}

/// A step's value as a constant plus terms.
#[derive(Clone)]
struct Form {
    constant: Shared,
    terms: SmallVec<Term, 2>,
}

impl Form {
    fn term(weight: Shared, factor: u32, second_factor: Option<u32>) -> Self {
        Self { constant: ZERO, terms: [Term { weight, factor, second_factor }].into() }
    }

    /// Whether using it in place costs no more than reading it from a register.
    fn is_simple(&self) -> bool {
        matches!(self.terms[..], [] | [Term { second_factor: None, .. }])
    }
}

/// Steps that one instruction computes together: a sine and cosine, or the channels of a fetch.
type Family<'a> = (Option<Fetch>, &'a [u32]);

fn family(step: &Step) -> Option<(Family<'_>, usize)> {
    match step.op {
        StepOp::Math(Math::Sin) => Some(((None, &step.operands), 0)),
        StepOp::Math(Math::Cos) => Some(((None, &step.operands), 1)),
        StepOp::Fetch(fetch, channel) => Some(((Some(fetch), &step.operands), channel.into())),
        _ => None,
    }
}

pub fn plan(tape: &Tape, per_point: &[(Input, u8)], output_counts: &[usize]) -> Machine {
    let mut machine = Machine {
        arch: pulp::Arch::new(),
        frame_work: FrameSteps::new(tape.tables.clone()),
        routines: Vec::new(),
        terms: Vec::new(),
        register_count: per_point.len(),
    };
    let mut shared: Vec<Option<Shared>> = Vec::with_capacity(tape.steps.len());
    let mut inputs = Vec::new();
    for (index, step) in tape.steps.iter().enumerate() {
        let input =
            per_point.iter().position(|&(input, component)| step.op == StepOp::Input(input, component));
        inputs.extend(input.map(|register| (index, register as Register)));
        let operands: Option<SmallVec<Shared, 4>> = match step.op {
            StepOp::GpuOnly => Some(SmallVec::new()),
            _ if input.is_some() => None,
            _ => step.operands.iter().map(|&operand| shared[operand as usize]).collect(),
        };
        shared.push(operands.map(|operands| machine.frame_work.push(step.op, &operands, step.scalar)));
    }
    let mut outputs = tape.outputs.as_slice();
    for &count in output_counts {
        let roots = outputs.split_off(..count).unwrap_or_default();
        let mut planner = Planner {
            steps: &tape.steps,
            shared: &shared,
            machine: &mut machine,
            forms: vec![None; tape.steps.len()],
            is_splatted: vec![false; tape.steps.len()],
            instructions: Vec::new(),
        };
        planner.emit_all(roots);
        let mut routine = Routine { instructions: planner.instructions, outputs: roots.to_vec() };
        allocate(&mut routine, &mut machine, tape.steps.len(), &inputs, per_point.len());
        machine.routines.push(routine);
    }
    machine.frame_work.finish();
    machine
}

/// Plans one routine. Until [`allocate`] has run, a register is the index of the step that it holds.
struct Planner<'a> {
    steps: &'a [Step],
    /// For each step, its place in the frame work, if it is the same at every point.
    shared: &'a [Option<Shared>],
    machine: &'a mut Machine,
    /// For each step that has been reached but not emitted.
    forms: Vec<Option<Form>>,
    is_splatted: Vec<bool>,
    instructions: Vec<Instruction>,
}

impl Planner<'_> {
    fn emit_all(&mut self, roots: &[u32]) {
        let steps = self.steps;
        let mut uses = vec![0_u32; steps.len()];
        roots.iter().for_each(|&root| uses[root as usize] += 1);
        let mut families: FxHashMap<Family, [Option<u32>; 4]> = FxHashMap::default();
        for (index, step) in steps.iter().enumerate().rev() {
            if uses[index] == 0 || self.shared[index].is_some() {
                continue;
            }
            if let Some((family, place)) = family(step) {
                let members = families.entry(family).or_default();
                members[place] = Some(index as u32);
                if members.iter().flatten().count() > 1 {
                    continue;
                }
            }
            step.operands.iter().for_each(|&operand| uses[operand as usize] += 1);
        }
        for (index, step) in (0..).zip(steps) {
            let use_count = uses[index as usize];
            if use_count == 0 || self.shared[index as usize].is_some() {
                continue;
            }
            if let Some((family, _)) = family(step) {
                families.remove(&family).into_iter().for_each(|members| self.emit_family(family, members));
            } else if let StepOp::Math(math) | StepOp::Exact(math) = step.op {
                self.reach(index, math, use_count);
            } else if let StepOp::Lookup(table) = step.op {
                let (to, index) = (index, self.registers(&step.operands));
                self.instructions.push(Instruction::Lookup { to, table, result: step.scalar, index });
            }
        }
        roots.iter().for_each(|&root| self.emit(root));
    }

    fn emit_family(&mut self, (fetch, operands): Family, to: [Option<u32>; 4]) {
        let instruction = match fetch {
            Some(fetch) => Instruction::Fetch { to, fetch, from: self.registers(operands) },
            None => {
                let angle = self.scaled(operands[0], HALF_TURNS_PER_RADIAN);
                Instruction::Wave { to: [to[0], to[1]], angle: self.sum(&angle) }
            }
        };
        self.instructions.push(instruction);
    }

    fn reach(&mut self, index: u32, math: Math, use_count: u32) {
        let step = &self.steps[index as usize];
        let is_exact = step.op == StepOp::Exact(math);
        let form = if is_exact { None } else { self.as_form(step, math) };
        match form {
            Some(form) => {
                let stays = form.is_simple() || (use_count == 1 && form.terms.len() <= MOST_TERMS);
                self.forms[index as usize] = Some(form);
                if !stays {
                    self.emit(index);
                }
            }
            None => {
                let (scalar, from) =
                    (self.steps[step.operands[0] as usize].scalar, self.registers(&step.operands));
                self.instructions.push(Instruction::Math {
                    to: index,
                    math,
                    is_exact,
                    scalar,
                    result: step.scalar,
                    from,
                });
            }
        }
    }

    fn as_form(&mut self, step: &Step, math: Math) -> Option<Form> {
        let (a, b) = (step.operands[0], *step.operands.last()?);
        Some(match (math, self.shared[a as usize], self.shared[b as usize]) {
            _ if step.scalar != Scalar::Float => return None,
            (Math::Negate, ..) => self.scaled(a, MINUS_ONE),
            (Math::Add, ..) => self.added(a, b, ONE),
            (Math::Subtract, ..) => self.added(a, b, MINUS_ONE),
            (Math::Multiply, Some(weight), _) => self.scaled(b, weight),
            (Math::Multiply, _, Some(weight)) => self.scaled(a, weight),
            (Math::Multiply, ..) => {
                let [(a_weight, a), (b_weight, b)] = [a, b].map(|factor| self.factor(factor));
                Form::term(self.machine.frame_work.combine(Math::Multiply, a_weight, b_weight), a, Some(b))
            }
            (Math::Divide, _, Some(divisor)) => {
                let weight = self.machine.frame_work.combine(Math::Divide, ONE, divisor);
                self.scaled(a, weight)
            }
            _ => return None,
        })
    }

    /// A step as a weight times a step that is in a register.
    fn factor(&mut self, step: u32) -> (Shared, u32) {
        if let Some(form @ Form { constant: ZERO, .. }) = &self.forms[step as usize]
            && let [Term { weight, factor, second_factor: None }] = form.terms[..]
        {
            return (weight, factor);
        }
        self.emit(step);
        (ONE, step)
    }

    fn scaled(&mut self, step: u32, by: Shared) -> Form {
        let mut form = match self.shared[step as usize] {
            Some(constant) => Form { constant, terms: SmallVec::new() },
            None => self.forms[step as usize].clone().unwrap_or_else(|| Form::term(ONE, step, None)),
        };
        for weight in form.terms.iter_mut().map(|term| &mut term.weight).chain([&mut form.constant]) {
            *weight = self.machine.frame_work.combine(Math::Multiply, *weight, by);
        }
        form
    }

    fn added(&mut self, a: u32, b: u32, b_weight: Shared) -> Form {
        let (mut form, other) = (self.scaled(a, ONE), self.scaled(b, b_weight));
        let work = &mut self.machine.frame_work;
        form.constant = work.combine(Math::Add, form.constant, other.constant);
        for term in other.terms {
            let is_like =
                |known: &&mut Term| (known.factor, known.second_factor) == (term.factor, term.second_factor);
            match form.terms.iter_mut().find(is_like) {
                Some(like) => like.weight = work.combine(Math::Add, like.weight, term.weight),
                None => form.terms.push(term),
            }
        }
        form
    }

    /// Makes sure that a step is in its register.
    fn emit(&mut self, step: u32) {
        let form = match self.shared[step as usize] {
            Some(constant) if !std::mem::replace(&mut self.is_splatted[step as usize], true) => {
                Some(Form { constant, terms: SmallVec::new() })
            }
            _ => self.forms[step as usize].take(),
        };
        if let Some(form) = form {
            let sum = self.sum(&form);
            self.instructions.push(Instruction::Sum { to: step, sum });
        }
    }

    /// Emits operands. The last is repeated to fill the array.
    fn registers<const N: usize>(&mut self, operands: &[u32]) -> [Register; N] {
        operands.iter().for_each(|&operand| self.emit(operand));
        std::array::from_fn(|i| operands[i.min(operands.len() - 1)])
    }

    fn sum(&mut self, form: &Form) -> Sum {
        let Machine { frame_work, terms, .. } = self.machine;
        let mut push = |weight: Shared, factors: [Register; 2]| {
            frame_work.push_weight(weight);
            terms.push(factors);
            terms.len() as u32
        };
        let mut end = push(form.constant, [0; 2]);
        let start = end - 1;
        for term in form.terms.iter().filter(|term| term.second_factor.is_none()) {
            end = push(term.weight, [term.factor; 2]);
        }
        let products = end;
        for term in &form.terms {
            term.second_factor.into_iter().for_each(|second| end = push(term.weight, [term.factor, second]));
        }
        Sum { start, products, end }
    }
}

impl Instruction {
    fn reads<'a>(&'a mut self, terms: &'a mut [[Register; 2]]) -> &'a mut [Register] {
        match self {
            Self::Sum { sum, .. } | Self::Wave { angle: sum, .. } => {
                terms[sum.start as usize + 1..sum.end as usize].as_flattened_mut()
            }
            Self::Math { from, .. } => from,
            Self::Lookup { index, .. } => index,
            Self::Fetch { from, .. } => from,
        }
    }

    fn writes(&mut self) -> SmallVec<&mut Register, 4> {
        match self {
            Self::Sum { to, .. } | Self::Math { to, .. } | Self::Lookup { to, .. } => [to].into(),
            Self::Wave { to, .. } => to.iter_mut().flatten().collect(),
            Self::Fetch { to, .. } => to.iter_mut().flatten().collect(),
        }
    }
}

/// Turns steps into registers. Each is used again once it has been read for the last time, which keeps
/// them in the nearest cache. An instruction reads a lane before it writes it, so it may reuse its own.
fn allocate(
    routine: &mut Routine,
    machine: &mut Machine,
    step_count: usize,
    inputs: &[(usize, Register)],
    input_count: usize,
) {
    const NEVER: usize = usize::MAX;
    let mut freed_at = vec![NEVER; step_count];
    for (index, instruction) in routine.instructions.iter_mut().enumerate() {
        instruction.reads(&mut machine.terms).iter().for_each(|&step| freed_at[step as usize] = index);
    }
    routine.outputs.iter().for_each(|&step| freed_at[step as usize] = NEVER);
    let mut registers = vec![0; step_count];
    inputs.iter().for_each(|&(step, register)| (registers[step], freed_at[step]) = (register, NEVER));

    let (mut free, mut count) = (Vec::new(), input_count as Register);
    for (index, instruction) in routine.instructions.iter_mut().enumerate() {
        for read in instruction.reads(&mut machine.terms) {
            let step = *read as usize;
            *read = registers[step];
            if freed_at[step] == index {
                freed_at[step] = NEVER;
                free.push(*read);
            }
        }
        for written in instruction.writes() {
            let register = free.pop().unwrap_or(count);
            count = count.max(register + 1);
            registers[std::mem::replace(written, register) as usize] = register;
        }
    }
    routine.outputs.iter_mut().for_each(|output| *output = registers[*output as usize]);
    machine.register_count = machine.register_count.max(count as usize);
}
