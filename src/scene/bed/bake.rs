//! From a scene's triangles to the height of its bed.
//!
//! Each cell looks straight up from the water. A piece of the scene that it passes through an odd number of times
//! encloses the water's level there, and so is land. A bridge or an overhang is passed through twice. Counting needs
//! no winding, which levels often get wrong.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::height_map::{HeightMap, OPEN_SEA_M, Placement};
use super::lattice::Lattice;
use super::still_water::StillWater;
use crate::texture::paint::rows;

/// Where the vertical line through a cell meets a triangle.
#[derive(Clone, Copy)]
struct Hit {
    column: u32,
    piece: u32,
    y: f32,
}

/// The sets of triangles that are joined at their corners.
struct Pieces {
    of_triangle: Vec<u32>,
    lowest_m: Vec<f32>,
}

pub fn bake(triangles: &[[Vec3; 3]], water: &StillWater, placement: Placement) -> HeightMap {
    let (lattice, pieces) = (Lattice::new(placement), Pieces::of(triangles));
    let levels_m = water.levels_m(&lattice);
    // Beside a mesh, the banks are judged by the nearest water.
    let nearest =
        matches!(water, StillWater::Mesh(_)).then(|| lattice.nearest(|cell| levels_m[cell].is_finite()));
    let level_m = |cell: usize| match &nearest {
        Some(nearest) => nearest[cell].map_or(0.0, |wet| levels_m[wet.seed as usize]),
        None => levels_m[cell],
    };

    let mut over_row = vec![Vec::new(); lattice.rows];
    for (index, triangle) in triangles.iter().enumerate() {
        lattice.rows_under(triangle).for_each(|row| over_row[row].push(index as u32));
    }
    let found: Vec<Option<f32>> = rows(placement.size.into(), |row| {
        let (row, mut hits) = (row as usize, Vec::new());
        for &index in &over_row[row] {
            let piece = pieces.of_triangle[index as usize];
            lattice.scan(&triangles[index as usize], row, |column, y| {
                hits.push(Hit { column: column as u32, piece, y })
            });
        }
        hits.sort_by_key(|hit| (hit.column, hit.piece));
        let mut heights_m = vec![None; lattice.columns];
        for hits in hits.chunk_by_mut(|a, b| a.column == b.column) {
            let column = hits[0].column as usize;
            heights_m[column] = pieces.bed_m(hits, level_m(row * lattice.columns + column));
        }
        heights_m
    });

    // Where the scene has nothing, the bed falls away as it does beyond the map's edge.
    let nearest = lattice.nearest(|cell| found[cell].is_some());
    let fallen_m = |cell: usize| {
        let edge = nearest[cell]?.seed as usize;
        let distance_m = lattice.middle_m(cell).distance(lattice.middle_m(edge));
        Some(found[edge]?.min(level_m(cell)) - distance_m.min(OPEN_SEA_M))
    };
    let height_m = |cell: usize| found[cell].or_else(|| fallen_m(cell)).unwrap_or(level_m(cell) - OPEN_SEA_M);
    HeightMap { placement, heights_m: (0..lattice.count()).map(height_m).collect() }
}

impl Pieces {
    fn of(triangles: &[[Vec3; 3]]) -> Self {
        fn root(parents: &mut [u32], mut index: u32) -> u32 {
            while parents[index as usize] != index {
                parents[index as usize] = parents[parents[index as usize] as usize];
                index = parents[index as usize];
            }
            index
        }
        let (mut parents, mut first_users) =
            (Vec::from_iter(0..triangles.len() as u32), FxHashMap::default());
        for (index, triangle) in (0..).zip(triangles) {
            for corner in triangle {
                // Adding zero makes -0 into 0.
                let first = *first_users.entry((corner + 0.0).to_array().map(f32::to_bits)).or_insert(index);
                let (own, other) = (root(&mut parents, index), root(&mut parents, first));
                parents[own.max(other) as usize] = own.min(other);
            }
        }
        let of_triangle = Vec::from_iter((0..triangles.len() as u32).map(|index| root(&mut parents, index)));
        let mut lowest_m = vec![f32::INFINITY; triangles.len()];
        for (&piece, [a, b, c]) in of_triangle.iter().zip(triangles) {
            lowest_m[piece as usize] = lowest_m[piece as usize].min(a.y).min(b.y).min(c.y);
        }
        Self { of_triangle, lowest_m }
    }

    /// The bed in one cell, from its hits in the order of their pieces.
    fn bed_m(&self, hits: &mut [Hit], level_m: f32) -> Option<f32> {
        if let [only] = hits {
            return Some(only.y);
        }
        hits.chunk_by_mut(|a, b| a.piece == b.piece)
            .for_each(|hits| hits.sort_by(|a, b| a.y.total_cmp(&b.y)));
        let pieces = || hits.chunk_by(|a, b| a.piece == b.piece);
        // A sheet that never comes down to a height, such as a canopy, does not enclose it.
        let top_round = |y: f32| {
            let standing = pieces().filter(|hits| self.lowest_m[hits[0].piece as usize] <= y);
            standing.filter_map(|hits| way_out_m(hits, y)).reduce(f32::max)
        };
        let under_water = || hits.iter().map(|hit| hit.y).filter(|&y| y <= level_m).reduce(f32::max);
        let dry_land = || pieces().filter_map(|hits| way_out_m(hits, level_m)).reduce(f32::min);
        let ground_m = top_round(level_m).or_else(under_water).or_else(dry_land)?;
        // What stands on dry land is the bed too, if the water rises.
        Some(if ground_m > level_m { top_round(ground_m).unwrap_or(ground_m) } else { ground_m })
    }
}

/// Where one piece is left on the way up from a height, if that height is inside it. Its hits are in rising order.
fn way_out_m(hits: &[Hit], y: f32) -> Option<f32> {
    let above = &hits[hits.partition_point(|hit| hit.y <= y)..];
    let (pairs, rest) = above.as_chunks::<2>();
    let has_two_sided_faces = rest.is_empty() && pairs.iter().all(|[a, b]| a.y == b.y);
    let crossings = if has_two_sided_faces { pairs.len() } else { above.len() };
    (crossings % 2 == 1).then(|| above[0].y)
}
