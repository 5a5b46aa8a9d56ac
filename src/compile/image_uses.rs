//! What a graph uses each of its images as: a colour or data, with alpha as cover or as one more channel.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{BlendFactor, Compiled};
use crate::ir::{
    Builder, Fetch, Flattener, FunctionId, Math, Op, Program, Rewrite, Rewriter, Scalar, Step, StepOp, Tape,
    TextureId, Value,
};
use crate::nodes::{NodeType, Port, PortKind, Signal, Site};
use crate::texture::{Channels, Source, Texture};

/// Inputs that take a shape or a motion, as do those in metres. A code node's parameters count too.
const GEOMETRY: [&str; 11] = [
    "current",
    "uv",
    "screen_uv",
    "position",
    "bed",
    "direction",
    "normal",
    "bump",
    "height",
    "flow",
    "velocity",
];

/// Whether an undecided image that reaches this input is a colour. `None` leaves it to those further on.
fn takes_color(node_type: &NodeType, port: &Port) -> Option<bool> {
    let name = ["_map", "_texture"].iter().fold(&*port.name, |name, end| name.trim_end_matches(end));
    match (&*node_type.name, name) {
        // The nodes inside speak for themselves.
        ("subgraph", _) => None,
        ("normal_map", "rgb") | ("normal_blend", _) | ("transform", "x") => Some(false),
        // The graph undoes the decoding itself.
        ("linear_to_srgb", _) => Some(true),
        _ if matches!(port.kind, PortKind::Color(_)) => None,
        _ => (GEOMETRY.contains(&name) || name.ends_with("_m") || name.ends_with("_m_s")).then_some(false),
    }
}

/// Settles undecided images wire by wire, so that one may be a colour on one wire and data on another.
#[derive(Default)]
pub(super) struct Decisions {
    /// For data, and for colours.
    rewriters: [Rewriter; 2],
    reads_undecided: RefCell<FxHashMap<FunctionId, bool>>,
}

impl Decisions {
    /// What a wire carries, as the input that it reaches should get it.
    pub fn at_input(&mut self, site: &Site, node_type: &NodeType, port: &Port, signal: Signal) -> Signal {
        let resources = site.resources;
        let any_undecided = resources.textures.borrow().iter().any(|(texture, _)| texture.is_undecided);
        let Some(is_color) = any_undecided.then(|| takes_color(node_type, port)).flatten() else {
            return signal;
        };
        let decided = |id| crate::nodes::decided_texture(site, id, is_color);
        let Self { rewriters, reads_undecided } = self;
        let is_undecided = |id: TextureId| resources.textures.borrow()[id.0 as usize].0.is_undecided;
        let rule = |program: &Program, value| match program.op(value) {
            Op::Fetch(Fetch::Grid(grid)) if !program.grid(grid).keeps_last_step => Rewrite::Refill,
            Op::Fetch(fetch) => Rewrite::Build(Op::Fetch(fetch.with_texture(decided))),
            Op::Result(_)
                if let Op::Call { function, sum_of: 0, .. } = program.op(program.operands(value)[0])
                    && reads(program, function, &is_undecided, reads_undecided) =>
            {
                Rewrite::Inline
            }
            op => Rewrite::Build(op),
        };
        match signal {
            Signal::Texture(id) => Signal::Texture(decided(id)),
            Signal::Numbers(value) => {
                Signal::Numbers(rewriters[usize::from(is_color)].rewrite(site.b.expr(value), &rule).value)
            }
            other => other,
        }
    }
}

/// Whether a function, or one that it calls, reads an image of some kind.
fn reads(
    program: &Program,
    function: FunctionId,
    is_of_kind: &dyn Fn(TextureId) -> bool,
    known: &RefCell<FxHashMap<FunctionId, bool>>,
) -> bool {
    if let Some(&answer) = known.borrow().get(&function) {
        return answer;
    }
    let results: Vec<Value> = program.function(function).results.iter().map(|result| result.1).collect();
    let answer = program.reachable(&results).into_iter().any(|value| match program.op(value) {
        // It may be filled from one.
        Op::Fetch(Fetch::Grid(_)) => true,
        Op::Fetch(fetch) => fetch.texture().is_some_and(is_of_kind),
        Op::Call { function, .. } => reads(program, function, is_of_kind, known),
        _ => false,
    });
    known.borrow_mut().insert(function, answer);
    answer
}

/// Settles what is left undecided, and finds the colours whose alpha is cover.
pub(super) fn settle(compiled: &mut Compiled) {
    let textures = || compiled.textures.iter().map(|(texture, _)| texture);
    let is_also_data = |id: usize| {
        let texture = &compiled.textures[id].0;
        texture.is_undecided && textures().any(|other| *other == texture.decided(false))
    };
    let may_cover = |id: usize| {
        let texture = &compiled.textures[id].0;
        texture.srgb && texture.layout.channels == Channels::Rgba && matches!(texture.source, Source::File(_))
    };
    let outputs = std::cell::LazyCell::new(|| Outputs::of(compiled));
    let settled = |(id, texture): (usize, &Texture)| {
        // An image that is only ever data must not be loaded a second time, as a colour.
        let mut texture = texture.decided(!is_also_data(id) || outputs.read(TextureId(id as u32)));
        texture.alpha_is_coverage = texture.srgb
            && may_cover(id)
            && !outputs.show_color(TextureId(id as u32), 0.0)
            && outputs.show_color(TextureId(id as u32), 1.0);
        texture
    };
    let settled: Vec<_> = textures().enumerate().map(settled).collect();
    compiled.textures.iter_mut().zip(settled).for_each(|((texture, _), settled)| *texture = settled);
}

/// All that a graph gives, at the saved parameters: `offset`, whether a pixel is dropped, its RGBA, and then what other
/// passes draw, and `current`.
struct Outputs {
    tape: Tape,
    is_weighted_by_alpha: bool,
}

/// What is known of a value, given the alpha of an image.
#[derive(Clone, Copy, PartialEq)]
enum Knowledge {
    Number(f64),
    /// It is unknown, but not because of the image's colour.
    Independent,
    Dependent,
}

impl Outputs {
    fn of(compiled: &Compiled) -> Self {
        let (builder, uniforms) = (Builder::default(), |index| compiled.parameters.uniform(index));
        let mut flattener = Flattener::new(&compiled.program, &builder).folding(&uniforms);
        let mut roots = Vec::from_iter(
            [compiled.offset, compiled.discard, compiled.color]
                .into_iter()
                .chain(compiled.screen)
                .chain([compiled.current]),
        );
        let grids = compiled.program.grids_behind(&roots);
        roots.extend(grids.into_iter().map(|grid| compiled.program.grid(grid).texel));
        let scalars: Vec<_> = roots.into_iter().map(|value| flattener.scalars(value)).collect();
        let is_weighted_by_alpha = compiled.state.blend.factors()[0] == BlendFactor::SrcAlpha;
        Self { tape: Tape::new(&builder, &scalars.concat()), is_weighted_by_alpha }
    }

    fn read(&self, id: TextureId) -> bool {
        self.tape.steps.iter().any(|step| channel_read(step, id).is_some())
    }

    /// Whether an image's RGB can be seen where it has this alpha.
    fn show_color(&self, id: TextureId, alpha: f64) -> bool {
        let mut known = Vec::with_capacity(self.tape.steps.len());
        for step in &self.tape.steps {
            let given: Vec<Knowledge> =
                step.operands.iter().map(|&operand| known[operand as usize]).collect();
            known.push(match (step.op, channel_read(step, id)) {
                (_, Some(3)) => Knowledge::Number(alpha),
                (_, Some(_)) => Knowledge::Dependent,
                (StepOp::Number(number), _) => Knowledge::Number(number),
                (StepOp::Math(math), _) if let Some(result) = foreseen(math, step.scalar, &given) => result,
                _ if given.contains(&Knowledge::Dependent) => Knowledge::Dependent,
                _ => Knowledge::Independent,
            });
        }
        let outputs: Vec<Knowledge> = self.tape.outputs.iter().map(|&step| known[step as usize]).collect();
        let (shape, rgba, other_passes) = (&outputs[..4], &outputs[4..8], &outputs[8..]);
        let is_hidden =
            shape[3] == Knowledge::Number(1.0) || (self.is_weighted_by_alpha && rgba[3].is_nothing());
        [shape, other_passes].concat().contains(&Knowledge::Dependent)
            || (rgba.contains(&Knowledge::Dependent) && !is_hidden)
    }
}

fn channel_read(step: &Step, id: TextureId) -> Option<u8> {
    let StepOp::Fetch(fetch, channel) = step.op else { return None };
    (fetch.texture() == Some(id) && fetch != Fetch::Size(id)).then_some(channel)
}

impl Knowledge {
    /// Guards leave a power of zero just above it.
    fn is_nothing(self) -> bool {
        matches!(self, Self::Number(number) if number.abs() < 1e-9)
    }
}

/// The result of some arithmetic, if the operands that are known decide it.
fn foreseen(math: Math, scalar: Scalar, given: &[Knowledge]) -> Option<Knowledge> {
    match (math, given) {
        (Math::Multiply, [a, b]) if a.is_nothing() || b.is_nothing() => Some(Knowledge::Number(0.0)),
        (Math::Divide, [a, _]) if a.is_nothing() => Some(Knowledge::Number(0.0)),
        (Math::Select, &[Knowledge::Number(test), yes, no]) => Some(if test == 0.0 { no } else { yes }),
        _ => {
            let mut numbers = [0.0; 3];
            for (number, operand) in numbers.iter_mut().zip(given) {
                let Knowledge::Number(known) = *operand else { return None };
                *number = known;
            }
            math.apply(scalar, numbers).map(Knowledge::Number)
        }
    }
}
