//! Steady flow over a bed.
//!
//! Discharge is a conductance times the fall of a potential, and as much leaves each cell as enters it. Conductance is
//! depth in deep water, which gives potential flow, and less in the shallows and in the lee of things. So slack water
//! and slow banks cost no discharge: the rest of the river runs faster.

mod ends;
mod potential;
mod reach;
mod wakes;

use std::f64::consts::TAU;

use glam::{UVec2, Vec2, Vec3Swizzles};
use potential::Potential;
use reach::Reach;

use super::framing::cover_m2;
use super::height_map::{HeightMap, Placement};
use super::still_water::StillWater;
use crate::scene::view::Bounds;
use crate::support::{parallel, portable};
use crate::texture::{Floats, Flow, HEADING_COUNT, Heading};

/// These bound the time that a solution takes, and the size of its image. A level that is too large for cells a metre
/// wide may have the second number of cells.
const MOST_WET_CELLS: f32 = 64.0 * 1024.0;
const MOST_CELLS: [f32; 2] = [128.0 * 1024.0, 1024.0 * 1024.0];
const MOST_SIDE: f32 = 1000.0;
const FINEST_CELL_M: f32 = 0.08;
/// The share of its conductance that water loses right behind a rock.
const WAKE_DRAG: f32 = 0.96;
/// What is solved goes on this many cells into the banks, so that filtering does not slow the water beside them.
const SPILL_CELLS: u32 = 2;

/// As [`Baked::Flow`](crate::texture::Baked::Flow) describes it.
pub fn image(bed: &HeightMap, water: &StillWater, flow: Flow) -> Floats {
    let turned = |step: u32| {
        let angle = TAU * f64::from(step) / f64::from(HEADING_COUNT);
        Some(Vec2::new(portable::cos(angle) as f32, portable::sin(angle) as f32))
    };
    let directions = match flow.heading {
        Heading::Natural => vec![None],
        Heading::Fixed(bits) => vec![Some(bits.map(f32::from_bits).into())],
        Heading::Any => (0..HEADING_COUNT).map(turned).collect(),
    };
    let count = directions.len() as u32;
    let placement = placement(bed, water, (count as f32).sqrt());
    let reach = Reach::new(bed, water, placement);
    let mut texels = placement.texels().to_vec();
    texels.resize(placement.size.x as usize, [0.0; 4]);
    let map = |index: u32| solve(&reach, directions[index as usize], flow.has_wakes);
    texels.extend(parallel::flat_map(count, 1, map));
    Floats {
        size: [placement.size.x, 1 + count * placement.size.y],
        channels: 4,
        values: texels.into_flattened(),
    }
}

/// Over the water's mesh or else the whole bed, with `thinning` times fewer cells than the limits.
fn placement(bed: &HeightMap, water: &StillWater, thinning: f32) -> Placement {
    let (finest, wet_cells) = match water {
        StillWater::Level(level_m) => {
            (bed.placement, bed.heights_m.iter().filter(|&height_m| height_m < level_m).count() as f32)
        }
        StillWater::Mesh(mesh) if mesh.is_empty() => (bed.placement, 0.0),
        StillWater::Mesh(mesh) => {
            let bounds = Bounds::of(mesh.as_flattened().iter().copied());
            let extent_m = (bounds.max - bounds.min).xz();
            let cell_m = FINEST_CELL_M.max(extent_m.max_element() / MOST_SIDE);
            let (centre, size) =
                (bounds.centre().xz(), (extent_m / cell_m).ceil().as_uvec2().max(UVec2::ONE));
            let placement = Placement { centre, cell_m: Vec2::splat(cell_m), growth: Vec2::ZERO, size };
            (placement, cover_m2(mesh) / (cell_m * cell_m))
        }
    };
    let size = finest.size.as_vec2();
    let most_cells = (size * finest.cell_m).element_product().clamp(MOST_CELLS[0], MOST_CELLS[1]);
    let share = (most_cells / size.element_product()).min(MOST_WET_CELLS / wet_cells) / thinning;
    let scale = share.sqrt().min(MOST_SIDE / size.max_element()).min(1.0);
    let coarser = (size * scale).round().max(Vec2::splat(4.0));
    let [cell_m, growth] = [finest.cell_m, finest.growth].map(|each| each * size / coarser);
    Placement { cell_m, growth, size: coarser.as_uvec2(), ..finest }
}

/// The texels for one direction or, with none, for the way that the water would go by itself.
fn solve(reach: &Reach, direction: Option<Vec2>, has_wakes: bool) -> Vec<[f32; 4]> {
    let (lattice, mut potential) = (&reach.lattice, ends::drive(reach, direction));
    let mut slack = vec![0.0; lattice.count()];
    if has_wakes {
        potential.settle(lattice, &reach.conductances(|_| 1.0), 1e-2);
        slack = wakes::slack(reach, &velocities(reach, &potential));
    }
    potential.settle(lattice, &reach.conductances(|cell| 1.0 - WAKE_DRAG * slack[cell]), 1e-4);
    let velocities = velocities(reach, &potential);
    let turbulence = wakes::turbulence(reach, &potential, &velocities, &slack);

    let nearest = lattice.nearest(|cell| potential.is_free[cell]);
    let texel = |cell: usize| match nearest[cell] {
        Some(solved) if potential.is_held[cell] || solved.steps <= SPILL_CELLS => {
            let from = solved.seed as usize;
            [velocities[from].x, velocities[from].y, turbulence[from], slack[from]]
        }
        _ => [0.0; 4],
    };
    (0..lattice.count()).map(texel).collect()
}

/// Scaled so that half of the discharge is faster than 1.
fn velocities(reach: &Reach, potential: &Potential) -> Vec<Vec2> {
    let mut velocities = vec![Vec2::ZERO; reach.lattice.count()];
    let mut speeds = Vec::new();
    for &cell in &potential.free {
        let ([west, east, north, south], depth_m) =
            (potential.outflows(&reach.lattice, cell), reach.depths_m[cell]);
        let width_m = reach.lattice.width_m(cell);
        velocities[cell] = Vec2::new((east - west) / width_m.y, (south - north) / width_m.x) * 0.5 / depth_m;
        let speed = velocities[cell].length();
        speeds.push((speed, f64::from(speed * depth_m)));
    }
    speeds.sort_unstable_by_key(|(speed, _)| speed.to_bits());
    let mut left = 0.5 * speeds.iter().map(|(_, discharge)| discharge).sum::<f64>();
    let typical = speeds.iter().find(|(_, discharge)| {
        left -= discharge;
        left < 0.0
    });
    let scale = typical.map_or(0.0, |(speed, _)| speed.recip());
    potential.free.iter().for_each(|&cell| velocities[cell] *= scale);
    velocities
}
