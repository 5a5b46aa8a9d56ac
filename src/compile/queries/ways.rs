//! Two ways across the surface at rest, and what changes along them.

use crate::ir::{Builder, Expr, Input, Rewrite, Rewriter, Tangents};
use crate::plan::Geometry;

/// What each vertex of a mesh has, in the order of its numbers.
const ATTRIBUTES: [Input; 6] = [
    Input::RestPosition,
    Input::RestNormal,
    Input::MeshUv,
    Input::PositionPerU,
    Input::PositionPerV,
    Input::VertexColor,
];

/// One number that a query on a mesh is given for each point. A column is a place among a vertex's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshRead {
    Attribute {
        column: usize,
    },
    Rate {
        way: usize,
        column: usize,
    },
    /// Of the place that is searched for: x (0) or z (1).
    Target(usize),
    LastStep(usize),
    Depth,
}

impl MeshRead {
    /// Of an input that differs between points.
    pub fn new(input: Input, component: u8) -> Self {
        let component = usize::from(component);
        let column = |attribute: usize| {
            ATTRIBUTES[..attribute].iter().map(|earlier| usize::from(earlier.width())).sum::<usize>()
                + component
        };
        match input {
            Input::Rate { attribute, way } => {
                Self::Rate { way: way.into(), column: column(attribute.into()) }
            }
            Input::Position => Self::Target(component / 2),
            Input::LastStep => Self::LastStep(component),
            Input::Depth => Self::Depth,
            _ if let Some(attribute) = ATTRIBUTES.iter().position(|&known| known == input) => {
                Self::Attribute { column: column(attribute) }
            }
            _ => unreachable!("a query cannot read {input:?}"),
        }
    }
}

/// Unit vectors that are square to each other: x and z on a plane, and any two in a triangle of a mesh.
/// The second crossed with the first points up.
pub struct Ways<'a> {
    b: &'a Builder,
    /// Each input that differs across the surface, and its change for each metre along each way.
    rates: Vec<(Input, [Expr<'a>; 2])>,
}

impl<'a> Ways<'a> {
    pub fn new(b: &'a Builder, geometry: Geometry) -> Self {
        let of_attribute = |(input, attribute): (Input, u8)| {
            let rate = |way| b.input(Input::Rate { attribute, way }).pick(&"xyzw"[..input.width().into()]);
            (input, [0, 1].map(rate))
        };
        let rates = match geometry {
            Geometry::Mesh => ATTRIBUTES.into_iter().zip(0..).map(of_attribute).collect(),
            _ => vec![(Input::RestPosition, [b.floats(&[1.0, 0.0, 0.0]), b.floats(&[0.0, 0.0, 1.0])])],
        };
        Self { b, rates }
    }

    pub fn axes(&self) -> [Expr<'a>; 2] {
        self.rates[0].1
    }

    /// Derivatives whose first two directions are the ways.
    pub fn tangents<const N: usize>(&self, directions: [&'a str; N]) -> Tangents<'a, N> {
        let seed = |tangents: Tangents<'a, N>, (input, rates): &(Input, [Expr<'a>; 2])| {
            tangents.seed(*input, std::array::from_fn(|way| *rates.get(way).unwrap_or(&self.b.float(0.0))))
        };
        self.rates.iter().fold(Tangents::new(self.b, directions), seed)
    }

    /// A value as it is some way off.
    pub fn aside(&self, value: Expr<'a>, way: usize, distance_m: Expr<'a>) -> Expr<'a> {
        let moved = |(input, rates): &(Input, [Expr<'a>; 2])| {
            (*input, self.b.input(*input) + rates[way] * distance_m)
        };
        with_inputs(value, self.rates.iter().map(moved))
    }
}

/// A value, built again on what stands for some inputs.
pub fn with_inputs<'a>(value: Expr<'a>, inputs: impl IntoIterator<Item = (Input, Expr<'a>)>) -> Expr<'a> {
    let mut rewriter = Rewriter::default();
    inputs.into_iter().for_each(|(input, new)| rewriter.replace(value.builder.input(input).value, new));
    rewriter.rewrite(value, &|program, value| match program.is_uniform(value) {
        true => Rewrite::Keep,
        false => Rewrite::Build(program.op(value)),
    })
}
