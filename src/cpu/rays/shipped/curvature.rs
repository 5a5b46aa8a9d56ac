//! How sharply water that is made of waves can bend, at any place and time.
//!
//! With that, the offset at a rectangle's corners says what it can be inside, which is far quicker than intervals.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use super::form::{Form, Range, hull, product, scaled, size, sum, times};
use super::formula::{Formula, Op};
use super::patch::Ray;
use crate::ir::Math;
use crate::support::portable::{cos, sin};

/// Spread over half a turn.
const HEADINGS: usize = 16;
/// Between two headings, a second derivative exceeds both by less than this share of the largest.
const BETWEEN_HEADINGS: f64 = 0.021;

/// The offset as a sum of waves.
#[derive(Clone, Debug)]
pub struct Curvature {
    headings: [DVec2; HEADINGS],
    terms: Vec<Term>,
    /// The most that x, y and z change for each metre.
    pub slope: DVec3,
}

/// A number that varies, times a vector.
#[derive(Clone, Debug)]
struct Term {
    vector: DVec3,
    range: Range,
    /// The greatest size of the number's second derivative, along any line from each heading to the next.
    second: [f64; HEADINGS],
}

/// A step's first derivative along a line, and the greatest size of its second.
#[derive(Clone, Copy, Default)]
struct Bend(Range, f64);

impl Bend {
    fn plus(self, other: Self) -> Self {
        Self(sum(self.0, other.0), self.1 + other.1)
    }

    fn times(self, factor: Range) -> Self {
        Self(product(self.0, factor), times(self.1, size(factor)))
    }

    /// Through a function whose first two derivatives both lie in this range.
    fn through(self, derivatives: Range) -> Self {
        Self(self.0, self.1 + size(self.0) * size(self.0)).times(derivatives)
    }
}

impl Curvature {
    /// `forms` hold every step over all places and times. `None` if the water may have a crease or a jump.
    pub fn of(formula: &Formula, forms: &[Form]) -> Option<Self> {
        let angle = |index: usize| PI * index as f64 / HEADINGS as f64;
        let headings = std::array::from_fn(|index| DVec2::new(cos(angle(index)), sin(angle(index))));
        let (summed, mut bends) = (summed(formula, forms), Vec::new());
        let term = |&(step, vector): &(usize, DVec3)| Term {
            vector,
            range: forms[step].range,
            second: [0.0; HEADINGS],
        };
        let (mut terms, mut slope) = (Vec::from_iter(summed.iter().map(term)), DVec3::ZERO);
        for (index, heading) in headings.into_iter().enumerate() {
            bend_along(heading, formula, forms, &mut bends);
            let mut steepest = DVec3::ZERO;
            for (term, (step, _)) in terms.iter_mut().zip(&summed) {
                let bend = step
                    .checked_sub(formula.first_varying)
                    .map_or(Some(Bend::default()), |step| bends[step])?;
                (size(bend.0) + bend.1 + size(term.range)).is_finite().then_some(())?;
                term.second[index] = bend.1;
                steepest += term.vector.abs() * size(bend.0);
            }
            slope = slope.max(steepest);
        }
        for Term { second, .. } in &mut terms {
            let between = BETWEEN_HEADINGS * second.iter().copied().fold(0.0, f64::max);
            *second =
                std::array::from_fn(|index| second[index].max(second[(index + 1) % HEADINGS]) + between);
        }
        Some(Self { headings, terms, slope })
    }

    /// What the offset can be along a vector.
    pub fn reach(&self, along: DVec3) -> Range {
        let add = |reach, term: &Term| sum(reach, scaled(term.range, term.vector.dot(along)));
        let [low, high] = self.terms.iter().fold([0.0; 2], add);
        let rounding = 1e-3 * (high - low);
        [low - rounding, high + rounding]
    }

    /// The greatest second derivatives along a ray's heading and across it, in the ray's measure.
    pub fn seen_from(&self, ray: &Ray) -> [DVec3; 2] {
        let side = |index: usize| self.headings[index].perp_dot(ray.heading);
        let along = (1..HEADINGS).find(|&next| side(next - 1) * side(next) <= 0.0).unwrap_or(HEADINGS) - 1;
        let across = (along + HEADINGS / 2) % HEADINGS;
        self.terms.iter().fold([DVec3::ZERO; 2], |sums, term| {
            let size = ray.measure(term.vector).abs();
            [sums[0] + size * term.second[along], sums[1] + size * term.second[across]]
        })
    }
}

/// The steps that the offset is a plain sum of, each with its share in x, y and z.
fn summed(formula: &Formula, forms: &[Form]) -> Vec<(usize, DVec3)> {
    let (mut shares, mut found) = (vec![DVec3::ZERO; formula.steps.len()], Vec::new());
    formula.outputs.iter().zip(DVec3::AXES).for_each(|(&step, axis)| shares[step as usize] += axis);
    for (step, &(op, from)) in formula.steps.iter().enumerate().rev() {
        let ([a, b, _], share) = (from.map(|step| step as usize), shares[step]);
        let parts = match op {
            _ if share == DVec3::ZERO => continue,
            Op::Float(Math::Add) => [(a, 1.0), (b, 1.0)],
            Op::Float(Math::Subtract) => [(a, 1.0), (b, -1.0)],
            Op::Float(Math::Multiply) if forms[a].is_constant() => [(a, 0.0), (b, forms[a].value)],
            Op::Float(Math::Multiply) if forms[b].is_constant() => [(a, forms[b].value), (b, 0.0)],
            _ => {
                found.push((step, share));
                continue;
            }
        };
        parts.into_iter().for_each(|(part, factor)| shares[part] += share * factor);
    }
    found
}

/// Fills `bends` for the steps that vary.
fn bend_along(heading: DVec2, formula: &Formula, forms: &[Form], bends: &mut Vec<Option<Bend>>) {
    let first = formula.first_varying;
    let read = |bends: &[Option<Bend>], step: u32| match (step as usize).checked_sub(first) {
        Some(varying) => bends[varying],
        None => Some(Bend::default()),
    };
    bends.clear();
    for (&(op, from), own) in formula.steps[first..].iter().zip(&forms[first..]) {
        let bend = |operand: usize| read(bends, from[operand]);
        let [a, b, _] = from.map(|step| forms[step as usize].range);
        let is_steady = |operand: usize| (from[operand] as usize) < first;
        let of_math = |math| {
            Some(match math {
                Math::Narrow => bend(0)?,
                Math::Negate => bend(0)?.times([-1.0; 2]),
                Math::Add => bend(0)?.plus(bend(1)?),
                Math::Subtract => bend(0)?.plus(bend(1)?.times([-1.0; 2])),
                Math::Multiply => {
                    let mixed = Bend([0.0; 2], 2.0 * times(size(bend(0)?.0), size(bend(1)?.0)));
                    bend(0)?.times(b).plus(bend(1)?.times(a)).plus(mixed)
                }
                Math::Divide if is_steady(1) => bend(0)?.times(forms[from[1] as usize].reciprocal().range),
                Math::Sin | Math::Cos => bend(0)?.through([-1.0, 1.0]),
                Math::Exp => bend(0)?.through(own.range),
                Math::Min | Math::Max if a[1] <= b[0] => bend(usize::from(math == Math::Max))?,
                Math::Min | Math::Max if b[1] <= a[0] => bend(usize::from(math == Math::Min))?,
                Math::Select if a[0] == a[1] => bend(if a[0] == 0.0 { 2 } else { 1 })?,
                Math::Select if is_steady(0) => {
                    Bend(hull(bend(1)?.0, bend(2)?.0), bend(1)?.1.max(bend(2)?.1))
                }
                _ => return None,
            })
        };
        let found = match op {
            _ if own.is_constant() => Some(Bend::default()),
            Op::Attribute(axis @ (0 | 2)) => {
                Some(Bend(scaled([1.0; 2], heading[usize::from(axis / 2)]), 0.0))
            }
            Op::Within => bend(0),
            Op::Float(math) | Op::Exact(math) => of_math(math),
            _ => None,
        };
        bends.push(found);
    }
}
