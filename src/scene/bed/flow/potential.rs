//! The potential whose fall drives the flow: Poisson's equation, by conjugate gradients with a modified incomplete
//! Cholesky preconditioner.

use crate::scene::bed::lattice::Lattice;

/// Several times what the largest maps take.
const MOST_ITERATIONS: usize = 2000;
/// How much of the fill that the factor drops goes back on its diagonal, and the least that this may leave there.
const RESTORED_SHARE: f64 = 0.99;
const LEAST_PIVOT_SHARE: f64 = 0.05;

pub struct Potential {
    pub values: Vec<f64>,
    /// Water comes and goes in the cells that are held, and is conserved in those that are free.
    pub is_held: Vec<bool>,
    pub is_free: Vec<bool>,
    pub free: Vec<usize>,
    /// Those that it last settled in.
    conductances: Vec<[f64; 2]>,
}

/// A free cell's equation. Its neighbours are places in the list of those, or one past its end.
#[derive(Clone, Copy)]
struct Row {
    neighbours: [usize; 4],
    links: [f64; 4],
    diagonal: f64,
}

impl Potential {
    pub fn new(count: usize) -> Self {
        let (is_held, is_free) = (vec![false; count], vec![false; count]);
        Self { values: vec![0.0; count], is_held, is_free, free: Vec::new(), conductances: Vec::new() }
    }

    /// For a free cell, `value` is a first guess.
    pub fn add(&mut self, cell: usize, value: f32, is_held: bool) {
        (self.values[cell], self.is_held[cell], self.is_free[cell]) = (value.into(), is_held, !is_held);
        self.free.extend((!is_held).then_some(cell));
    }

    /// The cell beyond each side, as [`Lattice::neighbours`] orders them, and the conductance to it.
    fn sides(&self, lattice: &Lattice, cell: usize) -> [(usize, f64); 4] {
        let neighbours = lattice.neighbours(cell);
        std::array::from_fn(|side| match neighbours[side] {
            Some(next) => (next, self.conductances[cell.min(next)][side / 2]),
            None => (cell, 0.0),
        })
    }

    /// The discharge out through each side.
    pub fn outflows(&self, lattice: &Lattice, cell: usize) -> [f32; 4] {
        self.sides(lattice, cell).map(|(next, link)| (link * (self.values[cell] - self.values[next])) as f32)
    }

    /// Moves the free cells' values until the error left is `tolerance` times what it was.
    pub fn settle(&mut self, lattice: &Lattice, conductances: &[[f64; 2]], tolerance: f64) {
        self.free.sort_unstable();
        self.conductances = conductances.to_vec();
        let count = self.free.len();
        let mut places = vec![count; lattice.count()];
        self.free.iter().enumerate().for_each(|(place, &cell)| places[cell] = place);
        let (mut rows, mut residual) = (Vec::new(), Vec::new());
        for &cell in &self.free {
            let sides = self.sides(lattice, cell);
            residual
                .push(sides.iter().map(|&(next, link)| link * (self.values[next] - self.values[cell])).sum());
            rows.push(Row {
                neighbours: sides.map(|(next, _)| places[next]),
                links: sides.map(|(next, link)| if self.is_free[next] { link } else { 0.0 }),
                diagonal: sides.iter().map(|(_, link)| link).sum(),
            });
        }
        for (&cell, change) in self.free.iter().zip(conjugate_gradients(&rows, residual, tolerance)) {
            self.values[cell] += change;
        }
    }
}

fn conjugate_gradients(rows: &[Row], mut residual: Vec<f64>, tolerance: f64) -> Vec<f64> {
    let (count, pivots) = (rows.len(), inverse_pivots(rows));
    let [mut solution, mut search, mut smoothed, mut applied] = [(); 4].map(|()| vec![0.0; count + 1]);
    let (mut goal, mut last_error) = (None, f64::INFINITY);
    for _ in 0..MOST_ITERATIONS {
        let error = precondition(rows, &pivots, &residual, &mut smoothed);
        if error <= *goal.get_or_insert(error * tolerance * tolerance) {
            break;
        }
        let kept = error / std::mem::replace(&mut last_error, error);
        search.iter_mut().zip(&smoothed).for_each(|(search, smoothed)| *search = smoothed + kept * *search);
        let (search, mut curvature) = (search.as_slice(), 0.0);
        for (place, Row { neighbours: [a, b, c, d], links, diagonal }) in rows.iter().enumerate() {
            let around =
                links[0] * search[*a] + links[1] * search[*b] + links[2] * search[*c] + links[3] * search[*d];
            let outflow = diagonal * search[place] - around;
            (applied[place], curvature) = (outflow, curvature + outflow * search[place]);
        }
        let (step, solution, applied) = (error / curvature, solution.as_mut_slice(), applied.as_slice());
        for (place, residual) in residual.iter_mut().enumerate() {
            solution[place] += step * search[place];
            *residual -= step * applied[place];
        }
    }
    solution
}

fn inverse_pivots(rows: &[Row]) -> Vec<f64> {
    let mut inverses = vec![0.0; rows.len() + 1];
    for (place, row) in rows.iter().enumerate() {
        let mut pivot = row.diagonal;
        // Each earlier neighbour, and its own link along the other axis.
        for (side, across) in [(0, 3), (2, 1)] {
            let (link, before) = (row.links[side], row.neighbours[side]);
            let dropped = rows.get(before).map_or(0.0, |before| before.links[across]);
            pivot -= link * (link + RESTORED_SHARE * dropped) * inverses[before];
        }
        inverses[place] = 1.0 / if pivot < LEAST_PIVOT_SHARE * row.diagonal { row.diagonal } else { pivot };
    }
    inverses
}

/// Solves by the factor, forwards and then back, and returns the product of the result and the residual.
fn precondition(rows: &[Row], inverse_pivots: &[f64], residual: &[f64], out: &mut [f64]) -> f64 {
    for (place, Row { neighbours, links, .. }) in rows.iter().enumerate() {
        let earlier = links[0] * out[neighbours[0]] + links[2] * out[neighbours[2]];
        out[place] = (residual[place] + earlier) * inverse_pivots[place];
    }
    let mut product = 0.0;
    for (place, Row { neighbours, links, .. }) in rows.iter().enumerate().rev() {
        out[place] += (links[1] * out[neighbours[1]] + links[3] * out[neighbours[3]]) * inverse_pivots[place];
        product += out[place] * residual[place];
    }
    product
}
