//! What queries ask of a graph's `offset` and `current`, as IR.

mod orbits;
mod search;
mod steady;
mod ways;

pub use search::{MOST_STEPS, Real, Search};
pub use ways::MeshRead;

use super::{Compiled, Geometry};
use crate::ir::{Builder, Expr, Flattener, Input, Program, Tangents, Tape, Value};
use crate::nodes::along_surface;
use ways::{Ways, with_inputs};

/// A compiled graph's program, and values built on it. They are functions of [`Input::RestPosition`] or, on a mesh,
/// of each [`MeshRead`].
#[derive(Clone, Debug)]
pub struct Motion {
    pub program: Program,
    pub geometry: Geometry,
    pub offset: Value,
    /// Whether the water moves sideways.
    pub sways: bool,
    /// The x and z of the offset, and of its slope along each way across the surface: on a plane, x and z.
    pub sway: [Value; 3],
    /// The next step along each way of a search for [`Input::Position`], and whether to go on after it.
    /// `None` for level water that only moves up and down, so that there is nothing to search for.
    pub search: Option<[Value; 3]>,
    pub height: Value,
    pub position: Value,
    pub normal: Value,
    /// With the current.
    pub velocity: Value,
    /// Three wide, along the surface.
    pub current: Value,
}

impl Motion {
    pub fn new(compiled: &Compiled) -> Self {
        let (b, geometry) = (Builder::from(compiled.program.clone()), compiled.geometry);
        let (rest, ways) = (b.input(Input::RestPosition), Ways::new(&b, geometry));
        let [mut offset, mut current] = compiled.query_roots().map(|root| b.expr(root));
        let axes = ways.axes();
        let mut shaded_axes = axes;
        if geometry == Geometry::Mesh {
            // As at a pixel, the normal is smooth from one triangle to the next, and of unit length.
            let normal = b.input(Input::RestNormal).normalize();
            [offset, current] =
                [offset, current].map(|root| with_inputs(root, [(Input::RestNormal, normal)]));
            shaded_axes = axes.map(|axis| axis - normal * axis.dot(normal));
        }
        let facing = |[dx, dz]: [Expr; 2]| {
            (shaded_axes[1] + b.expr(dz.value)).cross(shaded_axes[0] + b.expr(dx.value)).normalize()
        };
        let [offset_dx, offset_dz] = ways.tangents(["dx", "dz"]).of(offset);
        let [velocity] = Tangents::new(&b, ["dt"]).seed(Input::Time, [b.float(1.0)]).of(offset);
        let normal = facing([offset_dx, offset_dz]);
        let current = if current.number() == Some(0.0) {
            b.floats(&[0.0; 3])
        } else {
            let lie = ways.tangents(["dx", "dz"]).of(steady::steady_height(offset) * [0.0, 1.0, 0.0]);
            along_surface(current, facing(lie)).named("current")
        };

        let last_step = b.input(Input::LastStep);
        // The search takes its ways for x and z, so a triangle's tilt is one more slope of the offset.
        let search = Search {
            target: sideways(b.input(Input::Position)),
            rest: sideways(rest),
            last_step: [last_step.x(), last_step.y()],
            offset: sideways(offset),
            offset_dx: sideways(offset_dx + (axes[0] - [1.0, 0.0, 0.0])),
            offset_dz: sideways(offset_dz + (axes[1] - [0.0, 0.0, 1.0])),
        };
        let ([step_x, step_z], goes_on) = search.step();
        let search = [step_x.value, step_z.value, goes_on.value];
        let sway = [offset, offset_dx, offset_dz].map(|vector| vector.pick("xz").value);
        let (height, position) =
            ((rest.y() + offset.y()).named("height").value, (rest + offset).named("position").value);
        let [offset, normal, velocity, current] =
            [offset, normal, velocity + current, current].map(|expr| expr.value);

        let program = b.finish();
        // Only once it is split into components does a vertical offset show its zeros.
        let scalars = Builder::default();
        let sways =
            Flattener::new(&program, &scalars).scalars(sway[0]).iter().any(|x| x.number() != Some(0.0));
        let search = (sways || geometry == Geometry::Mesh).then_some(search);
        Self { program, geometry, offset, sways, sway, search, height, position, normal, velocity, current }
    }

    /// The same with a longer program, and in that the water's velocity at [`Input::Depth`].
    pub fn with_velocity_below(&self) -> (Self, Value) {
        let b = Builder::from(self.program.clone());
        let orbit = orbits::velocity_below(&Ways::new(&b, self.geometry), b.expr(self.offset));
        let velocity = (orbit + b.expr(self.current)).value;
        (Self { program: b.finish(), ..*self }, velocity)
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
