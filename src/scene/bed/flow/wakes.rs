//! What potential flow lacks: slack water in the lee of things, and white water.

use glam::{DVec3, Vec2};

use super::potential::Potential;
use super::reach::Reach;
use crate::scene::bed::lattice::Lattice;
use crate::support::ease::smoothstep;

/// A wake widens by this much to each side for each metre downstream, and so fades in several widths of its rock.
const WAKE_SPREAD: f32 = 0.2;
/// White water fades to 1/e in this distance.
const FADE_M: f32 = 2.0;
/// Water runs smoothly down this slope, and turns white in dropping this much further.
const SMOOTH_SLOPE: f32 = 0.04;
const WHITE_DROP_M: f32 = 0.6;
const MOST_TURBULENCE: f32 = 4.0;
const GRAVITY_M_S2: f32 = 9.81;

/// A summed-area table of velocity times depth, and of depth.
struct Sums {
    size: Vec2,
    totals: Vec<DVec3>,
}

impl Sums {
    fn new(reach: &Reach, velocities: &[Vec2]) -> Self {
        let Lattice { columns, rows, .. } = reach.lattice;
        let mut totals = vec![DVec3::ZERO; (columns + 1) * (rows + 1)];
        for row in 0..rows {
            let mut in_row = DVec3::ZERO;
            for column in 0..columns {
                let (cell, above) = (row * columns + column, row * (columns + 1) + column + 1);
                in_row += (velocities[cell].extend(1.0) * reach.depths_m[cell]).as_dvec3();
                totals[above + columns + 1] = totals[above] + in_row;
            }
        }
        Self { size: reach.lattice.placement.size.as_vec2(), totals }
    }

    /// The places in the table of the corners of a square round a cell, within the map, and its area.
    fn square(&self, cell: Vec2, radius: f32) -> ([usize; 4], f64) {
        let span = |at: f32, side: f32| {
            let (at, side, radius) = ((at as usize).min(side as usize - 1), side as usize, radius as usize);
            (at.saturating_sub(radius), side.min(at + radius + 1))
        };
        let ((left, right), (top, bottom)) = (span(cell.x, self.size.x), span(cell.y, self.size.y));
        let (top_row, bottom_row) = (top * (self.size.x as usize + 1), bottom * (self.size.x as usize + 1));
        let corners = [top_row + left, top_row + right, bottom_row + left, bottom_row + right];
        (corners, ((right - left) * (bottom - top)) as f64)
    }

    fn mean_depth_m(&self, cell: Vec2, radius: f32) -> f32 {
        let (([a, b, c, d], area), totals) = (self.square(cell, radius), self.totals.as_slice());
        ((totals[a].z - totals[b].z - totals[c].z + totals[d].z) / area) as f32
    }

    fn mean_velocity(&self, cell: Vec2, radius: f32) -> Vec2 {
        let [a, b, c, d] = self.square(cell, radius).0.map(|corner| self.totals[corner]);
        let sum = a - b - c + d;
        (sum.truncate() / sum.z).as_vec2()
    }
}

/// From 0 to 1: how much less water there is upstream of each cell than round it, as a soft shadow is cast.
pub fn slack(reach: &Reach, velocities: &[Vec2]) -> Vec<f32> {
    let (lattice, sums) = (&reach.lattice, Sums::new(reach, velocities));
    let is_shore = |next: &Option<usize>| next.is_none_or(|next| !reach.is_wet(next));
    let shore: usize =
        reach.wet.iter().map(|&cell| lattice.neighbours(cell).into_iter().filter(is_shore).count()).sum();
    // In cells. It sets the scale of what counts as a rock, and what as a bank.
    let river_width = 2.0 * reach.wet.len() as f32 / shore.max(1) as f32;
    let reach_cells = 2.0 * river_width;
    let mut slack = vec![0.0; lattice.count()];
    for &cell in &reach.wet {
        let here = Vec2::new((cell % lattice.columns) as f32, (cell / lattice.columns) as f32) + 0.5;
        let passing = sums.mean_velocity(here, river_width);
        let upstream = -(passing / lattice.width_m(cell)).normalize_or_zero();
        let (mut distance, mut shadow) = (1.5, 0.0_f32);
        while distance < reach_cells {
            let radius = WAKE_SPREAD * distance;
            let lacking =
                1.0 - sums.mean_depth_m(here + upstream * distance, radius) / sums.mean_depth_m(here, radius);
            (shadow, distance) =
                (shadow.max(lacking * smoothstep(reach_cells, 0.3 * reach_cells, distance)), distance * 1.25);
        }
        slack[cell] = smoothstep(0.15, 0.85, shadow) * passing.length().min(1.0);
    }
    slack
}

/// 1 is solid white water, and below a fall it is more. It is made where water drops, where it is fast and shallow, and
/// where it shears past slack water, and is carried downstream as it fades.
pub fn turbulence(reach: &Reach, potential: &Potential, velocities: &[Vec2], slack: &[f32]) -> Vec<f32> {
    let (lattice, mut turbulence) = (&reach.lattice, vec![0.0; reach.lattice.count()]);
    let mut downstream = potential.free.clone();
    downstream.sort_by(|&a, &b| potential.values[b].total_cmp(&potential.values[a]));
    for cell in downstream {
        let (width_m, mut shear, mut inflow, mut brought) = (lattice.width_m(cell), 0.0_f32, 0.0, 0.0);
        let sides = lattice.neighbours(cell).into_iter().zip(potential.outflows(lattice, cell));
        for (side, (next, outflow)) in sides.enumerate() {
            let Some(next) = next.filter(|&next| potential.is_free[next]) else { continue };
            let (step_m, entering) = (width_m[side / 2], (-outflow).max(0.0));
            let drop_m = (reach.levels_m[next] - reach.levels_m[cell] - SMOOTH_SLOPE * step_m).max(0.0);
            let arriving = (turbulence[next] + drop_m / WHITE_DROP_M) / (1.0 + step_m / FADE_M);
            (inflow, brought) = (inflow + entering, brought + entering * arriving);
            shear = shear.max(velocities[next].distance(velocities[cell]) / step_m);
        }
        let froude = velocities[cell].length() / (GRAVITY_M_S2 * reach.depths_m[cell]).sqrt();
        let made =
            (0.5 * smoothstep(0.7, 1.8, froude)).max(0.7 * smoothstep(0.2, 2.0, shear) * slack[cell].sqrt());
        turbulence[cell] = made.max(if inflow > 0.0 { brought / inflow } else { 0.0 }).min(MOST_TURBULENCE);
    }
    turbulence
}
