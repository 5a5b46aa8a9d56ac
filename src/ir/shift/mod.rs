//! A world whose origin moves.
//!
//! A graph reads world positions, and a host far out can only give them from an origin near its camera. So values
//! are built again on a local position plus [`WORLD_ORIGIN`], with the origin's share kept apart, as time's is
//! in [`clock`](super::clock). What repeats keeps only that share's fraction, and two shares that cancel meet before
//! any rounding. Anything else is given the sum, which is as coarse as an `f32`.
//!
//! This comes after a graph is lowered, so no node needs to know, and a shader whose origin stays put pays nothing.

mod calls;
mod cancelling;
mod linear;
mod parts;

use std::f64::consts::TAU;

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, Operands};
use super::expr::Expr;
use super::math::Math;
use super::op::{Fetch, FunctionId, GridId, Input, Op, Reason, SceneRead, Stage, TextureId};
use super::program::{Value, post_order};
use cancelling::Probe;
use parts::Parts;

/// The uniform that holds the world x and z of the host's origin.
pub const WORLD_ORIGIN: u32 = u32::MAX - 1;

/// What a value has become.
#[derive(Clone, Copy)]
struct Shifted<'a> {
    /// What it was.
    world: Expr<'a>,
    /// The same, if it grows with the origin.
    parts: Option<Parts<'a>>,
}

impl<'a> From<Expr<'a>> for Shifted<'a> {
    fn from(world: Expr<'a>) -> Self {
        Self { world, parts: None }
    }
}

impl<'a> From<Parts<'a>> for Shifted<'a> {
    fn from(parts: Parts<'a>) -> Self {
        Self { world: parts.joined(), parts: Some(parts) }
    }
}

impl<'a> Shifted<'a> {
    /// Its parts, if a host can work out all but the rest.
    fn hosted(self) -> Option<Parts<'a>> {
        self.parts.filter(|parts| parts.is_hosted())
    }

    /// The same value but for whole periods.
    fn wrapped(self, period: f64) -> Expr<'a> {
        self.hosted().map_or(self.world, |parts| parts.wrapped(period))
    }
}

/// Builds values again for a host that gives every position and matrix from its own origin.
pub struct Shifter<'a> {
    b: &'a Builder,
    /// In UV, if the texture repeats.
    texture_period: &'a dyn Fn(TextureId) -> Option<f64>,
    /// Whether [`Input::WorldFromModel`] is one of those matrices. If not, it leads to the world itself.
    is_model_local: bool,
    done: FxHashMap<Value, Shifted<'a>>,
    /// The results of each call whose function was traced again.
    calls: FxHashMap<Value, Vec<Shifted<'a>>>,
    /// Whether each function's body reads a position of its own accord.
    reads_places: FxHashMap<FunctionId, bool>,
    /// The grids that hold the numbers of cells, as the corner of a window is held.
    counting_grids: FxHashMap<GridId, Parts<'a>>,
    probe: Probe,
}

impl<'a> Shifter<'a> {
    /// Shifts the program's grids in place.
    pub fn new(
        b: &'a Builder,
        texture_period: &'a dyn Fn(TextureId) -> Option<f64>,
        is_model_local: bool,
    ) -> Self {
        let (done, calls, reads_places, counting_grids, probe) = Default::default();
        let mut shifter =
            Self { b, texture_period, is_model_local, done, calls, reads_places, counting_grids, probe };
        let grids: Vec<_> = b.program().grids().iter().map(|grid| (grid.id, grid.texel)).collect();
        for (id, texel) in grids {
            let texel = shifter.shift(texel);
            shifter.counting_grids.extend(texel.hosted().filter(|parts| parts.counts_cells).map(|p| (id, p)));
            b.state.borrow_mut().program.grids[id.index as usize].texel = texel.world.value;
        }
        shifter
    }

    /// The same number as before, from local inputs.
    pub fn world(&mut self, value: Value) -> Value {
        self.shift(value).world.value
    }

    /// What most readers of a value now read instead.
    pub fn successor(&self, value: Value) -> Value {
        let read = |shifted: &Shifted<'a>| shifted.parts.map_or(shifted.world, |parts| parts.rest).value;
        self.done.get(&value).map_or(value, read)
    }

    fn known(&self, value: Value) -> Shifted<'a> {
        self.done.get(&value).copied().unwrap_or_else(|| self.b.expr(value).into())
    }

    /// Recurses only into calls, whose depth the compiler limits, and into the expansion of a primitive.
    fn shift(&mut self, root: Value) -> Shifted<'a> {
        let (b, mut seen) = (self.b, FxHashSet::default());
        let enter = |value| {
            b.program().stage(value) > Stage::Frame && !self.done.contains_key(&value) && seen.insert(value)
        };
        let children = |value, out: &mut Vec<Value>| {
            let program = b.program();
            let is_shortcut = program.op(value) == Op::Substitute(Reason::Quicker);
            out.extend(if is_shortcut { program.sources(value) } else { program.operands(value) });
        };
        for value in post_order(&[root], enter, children) {
            let (current, first_new) = (b.set_origin(b.facts(value).origin), b.program().value_count());
            let mut shifted = b.plainly(|| self.step(value));
            shifted.parts.iter_mut().for_each(|parts| parts.namesake = value);
            b.set_origin(current);
            for form in shifted.parts.map(|parts| parts.rest).into_iter().chain([shifted.world]) {
                if form.value.index() >= first_new {
                    b.inherit_label(form.value, value);
                }
            }
            self.done.insert(value, shifted);
        }
        self.known(root)
    }

    fn step(&mut self, value: Value) -> Shifted<'a> {
        let (b, own) = (self.b, self.b.expr(value));
        let (op, ty, operands) = b.parts(value);
        let given: Vec<Shifted> = operands.iter().map(|&operand| self.known(operand)).collect();
        let worlds: Operands = given.iter().map(|operand| operand.world.value).collect();
        let rebuilt = |new: &[Value]| if new == &*operands { own } else { b.rebuild(op, ty, new) };
        let with_first = |first: Expr| rebuilt(&[&[first.value], &worlds[1..]].concat());
        let has_parts = given.iter().any(|operand| operand.parts.is_some());
        match op {
            Op::Input(input) => self.input(input),
            Op::Call { function, sum_of, .. } => self.call(value, function, sum_of),
            Op::Result(index) if let Some(results) = self.calls.get(&operands[0]) => results[index as usize],
            Op::Substitute(Reason::Quicker) if worlds[0] != operands[0] || has_parts => given[0],
            Op::Substitute(Reason::Finer) if let Some(parts) = given[0].parts => {
                let written = given[1].world - parts.share();
                let rest = b.substitute(Reason::Finer, parts.rest, written);
                Shifted { world: rebuilt(&worlds), parts: Some(Parts { rest, ..parts }) }
            }
            Op::Fetch(Fetch::Scene(SceneRead::Position)) => Parts::new(rebuilt(&worlds), origin(b)).into(),
            Op::Fetch(Fetch::Scene(SceneRead::Shadow)) => with_first(self.local(given[0])).into(),
            Op::Fetch(Fetch::Grid(id)) if let Some(&texel) = self.counting_grids.get(&id) => {
                Parts::counted(rebuilt(&worlds), texel.share())
            }
            _ if !has_parts => rebuilt(&worlds).into(),
            Op::Fetch(fetch)
                if fetch.is_filtered()
                    && let Some(period) = fetch.texture().and_then(self.texture_period) =>
            {
                with_first(given[0].wrapped(period)).into()
            }
            Op::ScreenSlope(_) => with_first(given[0].hosted().map_or(given[0].world, |p| p.rest)).into(),
            Op::Math(Math::Sin | Math::Cos) => with_first(given[0].wrapped(TAU)).into(),
            Op::Math(math) | Op::Exact(math) if let Some(shifted) = self.jump(math, value, &given) => shifted,
            _ => self.linear(value, &given, || rebuilt(&worlds)),
        }
    }

    fn input(&self, input: Input) -> Shifted<'a> {
        let (b, local) = (self.b, self.b.input(input));
        if !self.is_local(input) {
            return local.into();
        }
        let before = |column: fn(u8) -> Input| {
            -(b.input(column(0)) * origin(b).x() + b.input(column(2)) * origin(b).z())
        };
        let large = b.in_common(|| match input {
            Input::WorldFromModel(_) => origin(b).join(0.0),
            Input::ViewFromWorld(_) => before(Input::ViewFromWorld),
            Input::ClipFromWorld(_) => before(Input::ClipFromWorld),
            _ => origin(b),
        });
        let shifted = b.in_common(|| Shifted::from(Parts::new(local, large)));
        b.label(shifted.world.value, &[input.name(), "_in_world"]);
        shifted
    }

    fn is_local(&self, input: Input) -> bool {
        use Input::{CameraPosition, ClipFromWorld, Position, RestPosition, ViewFromWorld, WorldFromModel};
        matches!(input, RestPosition | Position | CameraPosition | ViewFromWorld(3) | ClipFromWorld(3))
            || (input == WorldFromModel(3) && self.is_model_local)
    }

    /// A world position as the host has it.
    fn local(&mut self, position: Shifted<'a>) -> Expr<'a> {
        let parts = position.parts.unwrap_or_else(|| Parts::near(position.world));
        self.settled(Parts { large: parts.large - origin(self.b), ..parts }).joined()
    }

    /// Rounding, comparing and the exact waves. Once a place is the number of a cell these read its sum, which is the
    /// same from every origin, and so is a hash of it.
    fn jump(&mut self, math: Math, value: Value, given: &[Shifted<'a>]) -> Option<Shifted<'a>> {
        let (b, (op, ty, operands)) = (self.b, self.b.parts(value));
        let with = |operands: &[Expr]| b.rebuild(op, ty, &super::builder::values(operands));
        let smooth = |index: usize| given[index].hosted().filter(|parts| !parts.counts_cells);
        let is_own_floor = || {
            let (floor, _, of) = b.parts(operands[1]);
            floor == Op::Math(Math::Floor) && of[0] == operands[0]
        };
        Some(match math {
            Math::Sin | Math::Cos => with(&[smooth(0)?.wrapped(TAU)]).into(),
            Math::Fract => with(&[smooth(0)?.wrapped(1.0)]).into(),
            Math::Subtract if is_own_floor() => {
                let small = smooth(0)?.small_and_whole(1.0)[0];
                with(&[small, small.floor()]).into()
            }
            Math::Floor | Math::Ceil | Math::Round | Math::Trunc => {
                let parts = given[0].hosted()?;
                // A tie goes to an even number, so rounding repeats every two.
                let [small, whole] = parts.small_and_whole(if math == Math::Round { 2.0 } else { 1.0 });
                if parts.counts_cells {
                    return Some(Parts::counted(with(&[given[0].world]), whole));
                }
                let rest = match math {
                    Math::Trunc => given[0].world.lt(0.0).select(small.ceil(), small.floor()),
                    _ => with(&[small]),
                };
                Parts { counts_cells: true, ..Parts::new(rest, whole) }.into()
            }
            Math::Less | Math::LessOrEqual | Math::Equal | Math::Step => {
                with(&self.compared(given[0], given[1])?).into()
            }
            Math::Smoothstep => {
                let (start, parts) = (given[0].world, smooth(2).filter(|parts| parts.sums_itself())?);
                let from_start = Parts { offset: parts.offset - start, ..parts }.joined();
                with(&[b.float(0.0), given[1].world - start, from_start]).into()
            }
            _ => return None,
        })
    }
}

/// As a position.
fn origin(b: &Builder) -> Expr<'_> {
    b.in_common(|| {
        let xz = b.uniform(WORLD_ORIGIN, 2).named("origin_m");
        b.compose(&[xz.x(), b.float(0.0), xz.y()]).named("origin")
    })
}
