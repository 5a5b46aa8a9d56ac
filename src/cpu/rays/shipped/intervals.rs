//! Narrowing a search by interval arithmetic, which serves for any water.

use glam::{DVec2, DVec3};

use super::form::{ANY, Form};
use super::formula::{Formula, Moment};
use super::patch::Patch;
use super::search::{Cell, FINEST_M, Search, Water};

/// Of one cell, in [`Search::work`].
const WORK: u32 = 128;

/// A formula, and its steps as [`Formula::prepare`] leaves them.
pub struct Intervals<'a> {
    pub formula: &'a Formula,
    pub moment: Moment,
    pub forms: &'a mut Vec<Form>,
}

impl Intervals<'_> {
    /// Narrows a cell, and halves what is left.
    pub fn divide(&mut self, search: &mut Search<impl Water>, cell: Cell) {
        let patch = self.patch(search, &cell);
        let Some(part) = search.narrowed(cell, &patch, DVec3::ZERO) else { return };
        // A cell that is closing in on a crossing must not pay for hopeless ones elsewhere.
        let [size_m, left_m] = [&cell, &part].map(|cell| search.sides_m(cell).max_element());
        if size_m <= if left_m < 0.5 * size_m { FINEST_M } else { search.finest_m() } {
            // Wider than the cell, so that neighbours overlap. Each corner is a speck and not a point, which
            // could be rounded to the other side of a jump.
            let reach = cell.half() * 2.0;
            let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|signs| {
                let corner = cell.centre() + reach * DVec2::from(signs);
                self.patch(search, &Cell { low: corner - reach * 1e-3, high: corner + reach * 1e-3, ..cell })
                    .centre
            });
            return search.try_corners(cell, corners);
        }
        let (sides_m, middle) = (search.sides_m(&part), part.centre());
        let (mut first, mut second, way) = (part, part, usize::from(sides_m.y > sides_m.x));
        (first.high[way], second.low[way]) = (middle[way], middle[way]);
        search.keep(second);
        search.keep(first);
    }

    fn patch(&mut self, search: &mut Search<impl Water>, cell: &Cell) -> Patch {
        search.work += WORK;
        let origin = [search.water.origin().x, 0.0, search.water.origin().y];
        let attribute = |index: usize| {
            let (at, slope) = search.attribute(cell, index);
            // With a hair of error, so that no jump is lost between two cells.
            Form::new(at + origin.get(index).unwrap_or(&0.0), slope, 1e-6 * slope.abs().element_sum(), ANY)
        };
        let offset = self.formula.enclose(search.water, self.moment, &attribute, self.forms);
        let (ray, rest) = (&search.ray, [0, 1, 2].map(|axis| search.attribute(cell, axis)));
        let vector = |number: &dyn Fn(usize) -> f64| DVec3::from([0, 1, 2].map(number));
        Patch {
            centre: ray.measure(vector(&|axis| rest[axis].0 - ray.origin[axis] + offset[axis].value)),
            slopes: [0, 1]
                .map(|way| ray.measure(vector(&|axis| rest[axis].1[way] + offset[axis].slope[way]))),
            error: ray.measure_error(vector(&|axis| offset[axis].error)) + 1e-6,
        }
    }
}
