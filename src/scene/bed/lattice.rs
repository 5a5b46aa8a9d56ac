//! The cells of a map, by index: their places, their neighbours, and the triangles over them.

use std::collections::VecDeque;

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::height_map::Placement;

/// Triangles are met this far from a cell's middle, where none has an edge: so a sheet is met exactly once.
const NUDGE_M: DVec2 = DVec2::new(1.0e-6 * std::f64::consts::SQRT_2, 1.0e-6 * std::f64::consts::LN_2);

pub struct Lattice {
    pub placement: Placement,
    pub columns: usize,
    pub rows: usize,
    /// Along x and along z: each cell's middle, from the centre, and its width.
    pub middles_m: [Vec<f32>; 2],
    pub widths_m: [Vec<f32>; 2],
}

/// How a flood came to a cell.
#[derive(Clone, Copy)]
pub struct Reached {
    pub seed: u32,
    pub steps: u32,
}

impl Lattice {
    pub fn new(placement: Placement) -> Self {
        let along = |axis: usize, measure: &dyn Fn(Vec2) -> Vec2| {
            (0..placement.size[axis]).map(|index| measure(Vec2::splat(index as f32))[axis]).collect()
        };
        Self {
            placement,
            columns: placement.size.x as usize,
            rows: placement.size.y as usize,
            middles_m: [0, 1].map(|axis| along(axis, &|cell| placement.away_m(cell + 0.5))),
            widths_m: [0, 1]
                .map(|axis| along(axis, &|cell| placement.away_m(cell + 1.0) - placement.away_m(cell))),
        }
    }

    pub fn count(&self) -> usize {
        self.columns * self.rows
    }

    /// From the centre.
    pub fn middle_m(&self, cell: usize) -> Vec2 {
        Vec2::new(self.middles_m[0][cell % self.columns], self.middles_m[1][cell / self.columns])
    }

    pub fn width_m(&self, cell: usize) -> Vec2 {
        Vec2::new(self.widths_m[0][cell % self.columns], self.widths_m[1][cell / self.columns])
    }

    /// Towards -x, +x, -z and +z.
    pub fn neighbours(&self, cell: usize) -> [Option<usize>; 4] {
        let (columns, column) = (self.columns, cell % self.columns);
        [
            if column > 0 { Some(cell - 1) } else { None },
            if column + 1 < columns { Some(cell + 1) } else { None },
            cell.checked_sub(columns),
            if cell + columns < self.count() { Some(cell + columns) } else { None },
        ]
    }

    /// Spreads from all the seeds at once into open cells that are not yet reached, and lists where it has been.
    pub fn flood_into(
        &self,
        reached: &mut [Option<Reached>],
        seeds: impl IntoIterator<Item = usize>,
        is_open: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut pending = VecDeque::from_iter(seeds);
        pending.iter().for_each(|&seed| reached[seed] = Some(Reached { seed: seed as u32, steps: 0 }));
        let mut visited = Vec::new();
        while let Some(cell) = pending.pop_front() {
            visited.push(cell);
            let onward = reached[cell].map(|here| Reached { steps: here.steps + 1, ..here });
            for neighbour in self.neighbours(cell) {
                if let Some(next) = neighbour
                    && reached[next].is_none()
                    && is_open(next)
                {
                    reached[next] = onward;
                    pending.push_back(next);
                }
            }
        }
        visited
    }

    /// For each cell, the nearest of those that are known.
    pub fn nearest(&self, is_known: impl Fn(usize) -> bool) -> Vec<Option<Reached>> {
        let mut reached = vec![None; self.count()];
        self.flood_into(&mut reached, (0..self.count()).filter(|&cell| is_known(cell)), |_| true);
        reached
    }

    /// The columns (axis 0) or rows whose middles lie between two distances from the centre.
    fn between(&self, axis: usize, low_m: f64, high_m: f64) -> std::ops::Range<usize> {
        let before =
            |end_m| self.middles_m[axis].partition_point(|&at| f64::from(at) + NUDGE_M[axis] < end_m);
        before(low_m)..before(high_m)
    }

    pub fn rows_under(&self, [a, b, c]: &[Vec3; 3]) -> std::ops::Range<usize> {
        let away_m = |z: f32| f64::from(z) - f64::from(self.placement.centre.y);
        self.between(1, away_m(a.z.min(b.z).min(c.z)), away_m(a.z.max(b.z).max(c.z)))
    }

    /// Gives `meet` each column of a row that a triangle lies over, and the triangle's y there.
    pub fn scan(&self, triangle: &[Vec3; 3], row: usize, mut meet: impl FnMut(usize, f32)) {
        let centre = self.placement.centre.as_dvec2();
        let z = f64::from(self.middles_m[1][row]) + NUDGE_M.y;
        // Where the row enters the triangle and leaves it, as x and y.
        let (mut left, mut right) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        for side in 0..3 {
            let (a, b) = (triangle[side], triangle[(side + 1) % 3]);
            let (from, to) = if a.z < b.z { (a, b) } else { (b, a) };
            let (from_z, to_z) = (f64::from(from.z) - centre.y, f64::from(to.z) - centre.y);
            if from_z <= z && z < to_z {
                let mut crossing =
                    from.xy().as_dvec2().lerp(to.xy().as_dvec2(), (z - from_z) / (to_z - from_z));
                crossing.x -= centre.x;
                left = if crossing.x < left.x { crossing } else { left };
                right = if crossing.x > right.x { crossing } else { right };
            }
        }
        let slope = (right.y - left.y) / (right.x - left.x);
        for column in self.between(0, left.x, right.x) {
            meet(
                column,
                (left.y + slope * (f64::from(self.middles_m[0][column]) + NUDGE_M.x - left.x)) as f32,
            );
        }
    }

    /// The y of the highest triangle over each cell, or minus infinity.
    pub fn highest(&self, triangles: &[[Vec3; 3]]) -> Vec<f32> {
        let mut highest = vec![f32::NEG_INFINITY; self.count()];
        for triangle in triangles {
            for row in self.rows_under(triangle) {
                let cells = &mut highest[row * self.columns..];
                self.scan(triangle, row, |column, y| cells[column] = cells[column].max(y));
            }
        }
        highest
    }
}
