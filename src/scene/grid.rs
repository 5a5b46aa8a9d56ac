//! A crack-free grid over the xz plane whose cells grow with distance. Water and terrain both use it.
//!
//! Tiles are the leaves of a quadtree fixed in the world, so vertices never slide as the camera
//! moves. Along an edge shared with a coarser tile, vertices snap onto that tile's.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

pub const TILE_CELLS: u32 = 8;
pub const TILE_VERTICES: usize = ((TILE_CELLS + 1) * (TILE_CELLS + 1)) as usize;

/// Asks for cells no larger than `cell_m` within `radius_m` of a point, growing by `growth` a metre beyond.
/// Growth up to 0.25 keeps neighbouring tiles close enough in size to be stitched.
#[derive(Clone, Copy, PartialEq)]
pub struct Focus {
    pub at: Vec3,
    pub radius_m: f32,
    pub cell_m: f32,
    pub growth: f32,
}

#[derive(Clone, Copy)]
pub struct Tile {
    pub min: Vec2,
    pub side_m: f32,
}

impl Tile {
    pub fn max(self) -> Vec2 {
        self.min + self.side_m
    }

    pub fn centre(self) -> Vec2 {
        self.min + 0.5 * self.side_m
    }

    pub fn cell_m(self) -> f32 {
        self.side_m / TILE_CELLS as f32
    }

    /// How far round a tile a test for [`Grid::tiling`] must look.
    pub fn margin_m(self) -> f32 {
        0.15 * self.side_m
    }

    fn key(self) -> [u32; 3] {
        // Adding zero makes -0 into 0.
        [self.min.x, self.min.y, self.side_m].map(|number| (number + 0.0).to_bits())
    }

    fn quarter(self, right: bool, down: bool) -> Self {
        let side_m = 0.5 * self.side_m;
        Self { min: self.min + side_m * Vec2::new(f32::from(right), f32::from(down)), side_m }
    }
}

#[derive(Clone, PartialEq)]
pub struct Grid {
    /// A power of two, so that shared vertices are equal to the bit.
    pub half_extent_m: f32,
    pub foci: Vec<Focus>,
}

impl Grid {
    /// An upper bound on the size of the cells at a point. It varies continuously.
    pub fn cell_m(&self, point: Vec2) -> f32 {
        self.finest_cell_m(point, point)
    }

    fn finest_cell_m(&self, min: Vec2, max: Vec2) -> f32 {
        let wanted = |focus: &Focus| {
            let across = focus.at.xz().distance_squared(focus.at.xz().clamp(min, max));
            let beyond_m = (across + focus.at.y * focus.at.y).sqrt() - focus.radius_m;
            focus.cell_m + focus.growth * beyond_m.max(0.0)
        };
        self.foci.iter().map(wanted).fold(f32::MAX, f32::min)
    }

    fn root(&self) -> Tile {
        Tile { min: Vec2::splat(-self.half_extent_m), side_m: 2.0 * self.half_extent_m }
    }

    /// Covers the plane. A tile is divided only if `matters` says so, which it must if anything within the tile's
    /// margin matters: neighbours are then close enough in size to be stitched.
    pub fn tiling(&self, matters: impl Fn(Tile) -> bool) -> Tiling {
        let (mut open, mut tiles) = (vec![self.root()], Vec::new());
        while let Some(tile) = open.pop() {
            if tile.cell_m() > self.finest_cell_m(tile.min, tile.max()) && matters(tile) {
                open.extend((0..4).map(|index| tile.quarter(index & 1 == 1, index >= 2)));
            } else {
                tiles.push(tile);
            }
        }
        Tiling { keys: tiles.iter().map(|tile| tile.key()).collect(), tiles }
    }
}

pub struct Tiling {
    pub tiles: Vec<Tile>,
    keys: FxHashSet<[u32; 3]>,
}

impl Tiling {
    /// How many times larger than `tile` its neighbour towards `side` is; 1 if it is not larger.
    fn step(&self, tile: Tile, side: Vec2) -> u32 {
        let inside = tile.centre() + side * tile.side_m;
        let is_tile = |&times: &u32| {
            let side_m = times as f32 * tile.side_m;
            self.keys.contains(&Tile { min: (inside / side_m).floor() * side_m, side_m }.key())
        };
        [2, 4, TILE_CELLS].into_iter().find(is_tile).unwrap_or(1)
    }

    /// A tile's vertices, in the order that [`tile_indices`] expects.
    pub fn vertices(&self, tile: Tile) -> impl Iterator<Item = Vec2> + use<> {
        let [left, right, top, bottom] =
            [Vec2::NEG_X, Vec2::X, Vec2::NEG_Y, Vec2::Y].map(|side| self.step(tile, side));
        let snap = |along: u32, across: u32, first: u32, last: u32| match across {
            0 => along / first * first,
            TILE_CELLS => along / last * last,
            _ => along,
        };
        (0..TILE_VERTICES as u32).map(move |index| {
            let (column, row) = (index % (TILE_CELLS + 1), index / (TILE_CELLS + 1));
            let cells =
                Vec2::new(snap(column, row, top, bottom) as f32, snap(row, column, left, right) as f32);
            tile.min + cells * tile.cell_m()
        })
    }
}

/// Triangles over a lattice of `columns` by `rows` cells whose vertices are stored row by row from
/// `first`. With columns along +x and rows along +z they face up.
pub fn lattice_indices(first: u32, columns: u32, rows: u32) -> impl Iterator<Item = u32> {
    (0..columns * rows).flat_map(move |cell| {
        let corner = first + cell / columns * (columns + 1) + cell % columns;
        let below = corner + columns + 1;
        [corner, below, below + 1, corner, below + 1, corner + 1]
    })
}

pub fn tile_indices(first: u32) -> impl Iterator<Item = u32> {
    lattice_indices(first, TILE_CELLS, TILE_CELLS)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn the_grid_is_watertight_and_covers_the_plane_once() {
        let fine = |x, z| Focus { at: Vec3::new(x, 0.0, z), radius_m: 1.0, cell_m: 1.0 / 32.0, growth: 0.25 };
        let camera = Focus { at: Vec3::new(3.0, 4.0, 11.0), radius_m: 0.0, cell_m: 0.05, growth: 0.05 };
        let grid = Grid { half_extent_m: 512.0, foci: vec![camera, fine(0.3, -2.0), fine(-128.0, 64.1)] };
        assert_watertight(&grid.tiling(|_| true));
        // A thin beam through the finest part, as a long lens sees.
        assert_watertight(
            &grid.tiling(|tile| (tile.centre().x - 0.01).abs() < 0.5 * tile.side_m + tile.margin_m()),
        );
        let whole = grid.tiling(|_| true);
        assert!(
            whole
                .tiles
                .iter()
                .all(|&tile| whole.vertices(tile).all(|point| grid.cell_m(point) >= tile.cell_m()))
        );
    }

    fn assert_watertight(tiling: &Tiling) {
        let mut edges = HashMap::<_, i32>::new();
        let mut area = 0.0;
        for &tile in &tiling.tiles {
            let points: Vec<_> = tiling.vertices(tile).collect();
            let corners: Vec<_> = tile_indices(0).map(|index| points[index as usize]).collect();
            for triangle in corners.chunks(3) {
                area +=
                    0.5 * f64::from((triangle[1] - triangle[0]).perp_dot(triangle[2] - triangle[0]).abs());
                for side in 0..3 {
                    let [a, b] =
                        [side, (side + 1) % 3].map(|end| (triangle[end] * 1024.0).as_ivec2().to_array());
                    *edges.entry((a.min(b), a.max(b))).or_default() += a.cmp(&b) as i32;
                }
            }
        }
        assert_eq!(area, 1024.0 * 1024.0);
        for ((a, b), balance) in edges {
            let on_border = (0..2).any(|axis| a[axis] == b[axis] && a[axis].abs() == 512 * 1024);
            assert!(balance == 0 || on_border, "open edge from {a:?} to {b:?}");
        }
    }
}
