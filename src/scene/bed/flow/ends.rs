//! Where water comes in and goes out.

use glam::Vec2;

use super::potential::Potential;
use super::reach::Reach;

/// A closed body of water is a still pond if it is less than this share of the largest.
const POND_SHARE: f32 = 0.05;
/// Water that falls less from end to end is level.
const LEAST_FALL_M: f32 = 0.01;
/// The ends of a body lie within this share of its whole fall from its top and its bottom.
const END_SHARE: f32 = 0.01;

/// Holds the potential at the map's edge, for water that reaches it, and at the two ends of any other body.
pub fn drive(reach: &Reach, direction: Option<Vec2>) -> Potential {
    let (lattice, mut reached, mut bodies) = (&reach.lattice, vec![None; reach.lattice.count()], Vec::new());
    for &cell in &reach.wet {
        if reached[cell].is_none() {
            bodies.push(lattice.flood_into(&mut reached, [cell], |cell| reach.is_wet(cell)));
        }
    }
    let largest = bodies.iter().map(Vec::len).max().unwrap_or(0);
    let heading = direction.unwrap_or_else(|| lengthwise(reach));
    let upstream_m = |cell: usize| -heading.dot(lattice.middle_m(cell));
    let is_at_edge = |cell: usize| reach.is_open && lattice.neighbours(cell).contains(&None);
    let mut potential = Potential::new(lattice.count());
    for body in &bodies {
        if body.iter().any(|&cell| is_at_edge(cell)) {
            body.iter().for_each(|&cell| potential.add(cell, upstream_m(cell), is_at_edge(cell)));
        } else if body.len() as f32 >= POND_SHARE * largest as f32 {
            let level_m = |cell: usize| reach.levels_m[cell];
            let [lowest_m, highest_m] = span(body, &level_m);
            let is_downhill = direction.is_none() && highest_m - lowest_m > LEAST_FALL_M;
            end_to_end(reach, body, if is_downhill { &level_m } else { &upstream_m }, &mut potential);
        }
    }
    potential
}

/// +z, unless the water is plainly longer along x.
fn lengthwise(reach: &Reach) -> Vec2 {
    let mean = |measure: &dyn Fn(Vec2) -> Vec2| {
        let weighted = |&cell: &usize| {
            (measure(reach.lattice.middle_m(cell)).extend(1.0) * reach.depths_m[cell]).as_dvec3()
        };
        let sum: glam::DVec3 = reach.wet.iter().map(weighted).sum();
        (sum.truncate() / sum.z).as_vec2()
    };
    let middle_m = mean(&|at| at);
    let spread_m = mean(&|at| (at - middle_m).abs());
    if spread_m.x > 1.5 * spread_m.y { Vec2::X } else { Vec2::Y }
}

fn span(body: &[usize], value: &dyn Fn(usize) -> f32) -> [f32; 2] {
    body.iter().fold([f32::MAX, f32::MIN], |[low, high], &cell| [low.min(value(cell)), high.max(value(cell))])
}

/// Water enters where `head` is highest and leaves where it is lowest. Where that is a level pool, it does so on the
/// pool's far side.
fn end_to_end(reach: &Reach, body: &[usize], head: &dyn Fn(usize) -> f32, potential: &mut Potential) {
    let (lattice, [low, high]) = (&reach.lattice, span(body, head));
    let near = |end: f32| {
        Vec::from_iter(
            body.iter().copied().filter(|&cell| (head(cell) - end).abs() <= END_SHARE * (high - low)),
        )
    };
    let (top, bottom) = (near(high), near(low));
    let [from_top, from_bottom] = [&top, &bottom].map(|seeds| {
        let distances = distances(reach, seeds);
        move |cell: usize| distances[cell]
    });
    let [top_steps, bottom_steps] = [span(&top, &from_bottom)[1], span(&bottom, &from_top)[1]];
    let length = top_steps.max(bottom_steps).max(1.0);
    let mouth = (0.25 * body.len() as f32 / length).min(0.1 * length);
    let fall = length * lattice.placement.cell_m.x;
    for &cell in body {
        let (down, up) = (from_top(cell), from_bottom(cell));
        let (is_inlet, is_outlet) =
            (up >= top_steps - mouth && up > down, down >= bottom_steps - mouth && down > up);
        let share = if is_inlet {
            1.0
        } else if is_outlet {
            0.0
        } else {
            up / (up + down).max(1.0)
        };
        potential.add(cell, fall * share, is_inlet || is_outlet);
    }
}

/// From some cells to the rest of their body, by water, in cells. Fronts are round, so they lie across a channel.
fn distances(reach: &Reach, seeds: &[usize]) -> Vec<f32> {
    let (lattice, mut distances) = (&reach.lattice, vec![f32::INFINITY; reach.lattice.count()]);
    let outwards = lattice
        .flood_into(&mut vec![None; lattice.count()], seeds.iter().copied(), |cell| reach.is_wet(cell));
    seeds.iter().for_each(|&seed| distances[seed] = 0.0);
    for &cell in &outwards[seeds.len()..] {
        let [west, east, north, south] =
            lattice.neighbours(cell).map(|next| next.map_or(f32::INFINITY, |next| distances[next]));
        let (a, b) = (west.min(east), north.min(south));
        let is_slanted = (a - b).abs() < 1.0;
        distances[cell] =
            if is_slanted { 0.5 * (a + b + (2.0 - (a - b) * (a - b)).sqrt()) } else { a.min(b) + 1.0 };
    }
    distances
}
