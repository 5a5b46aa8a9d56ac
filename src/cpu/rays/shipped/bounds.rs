//! How far the waves can move the water.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec3, Vec3};

use super::curvature::Curvature;
use super::form::{ANY, Form, Range, hull};
use super::formula::{ATTRIBUTES, Formula, Moment, Source};

/// Room for a GPU's sines, and for sums taken in another order.
const ROUNDING: f64 = 1e-3;

/// A box that holds every `offset`, in metres. A side is infinite where nothing can be proved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OffsetBounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl OffsetBounds {
    pub(crate) fn of(offset: [Form; 3]) -> Self {
        let padded = |Form { range, .. }: Form, end: usize, outwards: f64| {
            let finite = range.iter().filter(|end| end.is_finite());
            (range[end] + outwards * ROUNDING * finite.fold(0.0, |most, end| end.abs().max(most)) + 0.0)
                as f32
        };
        let side = |end, outwards| Vec3::from(offset.map(|form| padded(form, end, outwards)));
        Self { min: side(0, -1.0), max: side(1, 1.0) }
    }

    /// The least and the greatest y of water that rests between two heights over a level.
    pub(crate) fn heights(&self, [low, high]: [f32; 2], level_m: f32) -> [f32; 2] {
        [low + level_m + self.min.y, high + level_m + self.max.y]
    }

    pub fn is_finite(&self) -> bool {
        self.min.is_finite() && self.max.is_finite()
    }
}

/// The range of each of the numbers of a mesh's vertices. With no mesh, they could be anything.
pub fn attribute_ranges(vertices: Option<&[[f32; ATTRIBUTES]]>) -> [Range; ATTRIBUTES] {
    let Some(vertices @ [first, ..]) = vertices else { return [ANY; ATTRIBUTES] };
    let mut ranges = first.map(|number| [f64::from(number); 2]);
    for vertex in vertices {
        ranges.iter_mut().zip(vertex).for_each(|(range, &number)| *range = hull(*range, [number.into(); 2]));
    }
    ranges
}

/// What holds at every place and time, for one set of parameters.
#[derive(Clone, Debug)]
pub struct Limits {
    pub offset: OffsetBounds,
    pub(super) attributes: [Range; ATTRIBUTES],
    /// Of every step.
    forms: Vec<Form>,
    curvature: OnceLock<Option<Curvature>>,
    /// Differs between any two that were worked out apart.
    pub(super) stamp: u64,
}

impl Limits {
    /// `attributes` are the ranges of the vertices' numbers, before they are moved by `shift`.
    pub fn new(
        formula: &Formula,
        source: &impl Source,
        mut attributes: [Range; ATTRIBUTES],
        shift: DVec3,
    ) -> Self {
        attributes
            .iter_mut()
            .zip(shift.to_array())
            .for_each(|(range, shift)| *range = range.map(|end| end + shift));
        static LATEST_STAMP: AtomicU64 = AtomicU64::new(0);
        let (moment, mut forms) =
            (Moment { seconds: None, is_drawn: true }, Vec::with_capacity(formula.steps.len()));
        formula.prepare(source, moment, &mut forms);
        let offset =
            formula.enclose(source, moment, &|index| Form::rough(0.0, attributes[index]), &mut forms);
        let stamp = LATEST_STAMP.fetch_add(1, Ordering::Relaxed) + 1;
        Self { offset: OffsetBounds::of(offset), attributes, forms, curvature: OnceLock::new(), stamp }
    }

    pub(super) fn curvature(&self, formula: &Formula) -> Option<&Curvature> {
        let find = || Curvature::of(formula, &self.forms).filter(|_| self.offset.is_finite());
        self.curvature.get_or_init(find).as_ref()
    }
}
