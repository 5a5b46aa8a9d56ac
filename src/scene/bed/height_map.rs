//! The bed's heights, and where they lie. Rust exports ship this file, so it needs only glam.

use std::sync::Arc;

use super::{DVec2, UVec2, Vec2};

/// How far the bed falls beyond the edge of its map, and how deep it lies where there is none.
pub const OPEN_SEA_M: f32 = 1000.0;

/// Where a map lies in world x and z. Columns run along +x, and rows along +z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub centre: Vec2,
    /// The size of a cell at the centre.
    pub cell_m: Vec2,
    /// Zero on an even grid. Above that, cells grow away from the centre, as [`Self::cell_at`] shows.
    pub growth: Vec2,
    /// Columns and rows.
    pub size: UVec2,
}

impl Placement {
    /// From metres away from the centre to cells from the map's first corner.
    pub fn cell_at(&self, away_m: Vec2) -> Vec2 {
        away_m / (self.cell_m + self.growth * away_m.abs()) + 0.5 * self.size.as_vec2()
    }

    /// The inverse of [`Self::cell_at`].
    pub fn away_m(&self, cell: Vec2) -> Vec2 {
        let away = cell - 0.5 * self.size.as_vec2();
        away * self.cell_m / (1.0 - self.growth * away.abs())
    }

    /// As a shader is given it: an `rgba32float` image of 2x1.
    pub fn texels(&self) -> [[f32; 4]; 2] {
        let pair = |a: Vec2, b: Vec2| [a.x, a.y, b.x, b.y];
        [pair(self.centre, self.cell_m), pair(self.growth, self.size.as_vec2())]
    }
}

/// The world y of the ground under the water and round it. A clone shares its heights.
#[derive(Clone)]
pub struct HeightMap {
    pub(super) placement: Placement,
    pub(super) heights_m: Arc<[f32]>,
}

impl HeightMap {
    /// Every WebGPU adapter takes this many columns or rows.
    pub const MAX_SIDE: usize = 8192;

    /// Rows of `columns` heights along +x, one after another along +z. The first is at the world x and z `first`.
    pub fn new(first: Vec2, spacing_m: Vec2, columns: usize, heights_m: &[f32]) -> Result<Self, String> {
        let (count, most) = (heights_m.len(), Self::MAX_SIDE);
        let rows = count.checked_div(columns).unwrap_or(0);
        if rows == 0 || rows * columns != count {
            return Err(format!("the bed has {count} heights, which are not whole rows of {columns}"));
        }
        if columns.max(rows) > most {
            return Err(format!("the bed is {columns}x{rows}, and a side may be at most {most}"));
        }
        if let Some(index) = heights_m.iter().position(|height| !height.is_finite()) {
            return Err(format!("the bed's height {index} is {}", heights_m[index]));
        }
        let size = UVec2::new(columns as u32, rows as u32);
        let centre = first + 0.5 * (size.as_vec2() - 1.0) * spacing_m;
        if !centre.is_finite() || spacing_m.min_element() <= 0.0 {
            return Err(format!(
                "the bed must have a finite place and a spacing above 0, not {first} and {spacing_m}"
            ));
        }
        let placement = Placement { centre, cell_m: spacing_m, growth: Vec2::ZERO, size };
        Ok(Self { placement, heights_m: heights_m.into() })
    }

    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// Row by row: as a shader is given them, in an `r32float` image.
    pub fn heights_m(&self) -> &[f32] {
        &self.heights_m
    }

    /// The height in a column and a row, or in the nearest that there are.
    pub fn texel(&self, column: f32, row: f32) -> f32 {
        let size = self.placement.size;
        self.heights_m[((row as u32).min(size.y - 1) * size.x + (column as u32).min(size.x - 1)) as usize]
    }

    /// The bed's world y, as `bed_depth` reads it: a quadratic B-spline, which falls at 45° beyond the edge.
    pub fn height(&self, xz: Vec2) -> f32 {
        self.height_from([0.0; 2], xz)
    }

    /// The same for a place that is measured from a host's origin.
    pub fn height_from(&self, origin_m: [f64; 2], xz: Vec2) -> f32 {
        let (placement, size) = (&self.placement, self.placement.size.as_vec2());
        let away_m = (DVec2::from(origin_m) - placement.centre.as_dvec2() + xz.as_dvec2()).as_vec2();
        let cell = placement.cell_at(away_m).clamp(Vec2::ZERO, size);
        let (nearest, t) = (cell.floor(), cell - cell.floor());
        let blend = |[before, middle, after]: [f32; 3], t: f32| {
            middle + 0.5 * ((before - middle) * (1.0 - t) * (1.0 - t) + (after - middle) * t * t)
        };
        let taps = [nearest - 1.0, nearest, nearest + 1.0];
        let row = |row: Vec2| blend(taps.map(|column| self.texel(column.x, row.y)), t.x);
        let beyond_m = (away_m.abs() - placement.away_m(size)).max_element();
        blend(taps.map(row), t.y) - beyond_m.clamp(0.0, OPEN_SEA_M)
    }
}

/// A map equals its clones.
impl PartialEq for HeightMap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.heights_m, &other.heights_m)
    }
}

impl std::fmt::Debug for HeightMap {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("HeightMap").field(&self.placement).finish()
    }
}
