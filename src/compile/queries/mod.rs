//! What queries ask of a graph's `offset`, as IR.

mod search;

pub use search::{MOST_STEPS, Real, Search};

use super::Compiled;
use crate::ir::{Builder, Expr, Flattener, Input, Program, Tangents, Tape, Value};

/// A compiled graph's program, and values built on it. They are functions of [`Input::RestPosition`].
pub struct Motion {
    pub program: Program,
    /// The x and z of the offset, of its slope along x, and of its slope along z.
    pub sway: [Value; 3],
    /// The next step in x and z of a search for [`Input::Position`], and whether to go on after it.
    /// `None` if the water only moves up and down, so that there is nothing to search for.
    pub search: Option<[Value; 3]>,
    pub height: Value,
    pub position: Value,
    pub normal: Value,
    pub velocity: Value,
}

impl Motion {
    pub fn new(compiled: &Compiled) -> Self {
        let b = Builder::from(compiled.program.clone());
        let (rest, offset) = (b.input(Input::RestPosition), b.expr(compiled.offset));
        let axes = [b.floats(&[1.0, 0.0, 0.0]), b.floats(&[0.0, 0.0, 1.0])];
        let [offset_dx, offset_dz] =
            Tangents::new(&b, ["dx", "dz"]).seed(Input::RestPosition, axes).of(offset);
        let [velocity] = Tangents::new(&b, ["dt"]).seed(Input::Time, [b.float(1.0)]).of(offset);
        let normal = (axes[1] + offset_dz).cross(axes[0] + offset_dx).normalize();

        let last_step = b.input(Input::LastStep);
        let search = Search {
            target: sideways(b.input(Input::Position)),
            rest: sideways(rest),
            last_step: [last_step.x(), last_step.y()],
            offset: sideways(offset),
            offset_dx: sideways(offset_dx),
            offset_dz: sideways(offset_dz),
        };
        let ([step_x, step_z], goes_on) = search.step();
        let search = [step_x.value, step_z.value, goes_on.value];
        let sway = [offset, offset_dx, offset_dz].map(|vector| vector.pick("xz").value);
        let (height, position) =
            ((rest.y() + offset.y()).named("height").value, (rest + offset).named("position").value);
        let (normal, velocity) = (normal.value, velocity.value);

        let program = b.finish();
        // Only once it is split into components does a vertical offset show its zeros.
        let scalars = Builder::default();
        let sways =
            Flattener::new(&program, &scalars).scalars(sway[0]).iter().any(|x| x.number() != Some(0.0));
        Self { search: sways.then_some(search), sway, height, position, normal, velocity, program }
    }

    pub const PARTICLE_DOC: &str =
        "Where a particle is, which way the surface faces there, and how fast it moves.";

    pub fn particle(&self) -> [(&'static str, Value); 3] {
        [("position", self.position), ("normal", self.normal), ("velocity", self.velocity)]
    }

    /// The components of `values` in a query, end to end.
    pub fn tape(&self, values: &[Value]) -> Tape {
        let b = Builder::default();
        let mut flattener = Flattener::new(&self.program, &b);
        replace_input(&mut flattener, &self.program, values, Input::Footprint, &[b.float(0.0)]);
        let roots: Vec<Expr> = values.iter().flat_map(|&value| flattener.scalars(value)).collect();
        Tape::new(&b, &roots)
    }
}

fn sideways(vector: Expr) -> [Expr; 2] {
    [vector.x(), vector.z()]
}

/// Has a flattener use `scalars` wherever `roots` read an input.
pub fn replace_input(
    flattener: &mut Flattener,
    program: &Program,
    roots: &[Value],
    input: Input,
    scalars: &[Expr],
) {
    let is_input = |&value: &Value| program.op(value) == crate::ir::Op::Input(input);
    if let Some(value) = program.reachable(roots).into_iter().find(is_input) {
        flattener.replace(value, scalars);
    }
}
