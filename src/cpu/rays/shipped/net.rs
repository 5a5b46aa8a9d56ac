//! Narrowing a search of level water whose curvature has a bound: a net is spread over a cell, and the waves carry
//! its knots in one batch. Between knots the water cannot sag by more than the curvature allows.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::bounds::OffsetBounds;
use super::curvature::Curvature;
use super::patch::{Patch, Ray};
use super::search::{Cell, ROUNDING, Search, Water, level_rest};
use crate::support::portable::{max, min};

/// On new ground. A cell that may hold a crossing gets fewer.
const MOST_KNOTS: usize = 64;
const MOST_ROWS: usize = 15;
/// Meshes may sag by this share of the waves' greatest span, and by more where the ray is far from their middle.
const SAG_SHARE: f64 = 0.02;
const SAG_PER_CLEARANCE: f64 = 0.3;

pub struct Net {
    /// In the ray's measure, for each square metre of a mesh's side along the ray and across it.
    sags: [DVec3; 2],
    /// The sides of a mesh that each sag by a metre.
    widest_m: DVec2,
    /// What measures side and height.
    axes: [Vec3; 2],
    /// What rounding costs for each metre from the origin.
    rounding: DVec3,
    span_m: f64,
    middle_m: f64,
    /// The least that the waves carry water along the ray.
    setback_m: f64,
    rests: [Vec2; MOST_KNOTS],
    offsets: [Vec3; MOST_KNOTS],
}

impl Net {
    pub fn new(ray: &Ray, curvature: &Curvature, offset: OffsetBounds) -> Self {
        // A blend of two ends is wrong by an eighth of the curvature times the square of their distance.
        let sags = curvature.seen_from(ray).map(|second| second / 8.0);
        Self {
            widest_m: sags.map(|sag| 1.0 / (sag.x + sag.y).sqrt()).into(),
            sags,
            axes: [ray.axes[0].as_vec3(), ray.axes[1].as_vec3()],
            rounding: ray.measure_error(curvature.slope * ROUNDING),
            span_m: ray.measure_error((offset.max - offset.min).as_dvec3()).truncate().element_sum(),
            middle_m: 0.5 * f64::from(offset.min.y + offset.max.y),
            setback_m: curvature.reach(DVec3::new(ray.heading.x, 0.0, ray.heading.y))[0],
            rests: [Vec2::ZERO; MOST_KNOTS],
            offsets: [Vec3::ZERO; MOST_KNOTS],
        }
    }

    /// The columns and rows of meshes for a cell, and how much of its length they cover.
    fn shape(&self, search: &Search<impl Water>, cell: &Cell) -> ([usize; 2], f64) {
        let (ray, sides_m) = (&search.ray, cell.high - cell.low);
        let height_m = ray.origin.y + ray.direction.y * cell.nearest_m - search.water.shift().y;
        let sag_m =
            max(SAG_SHARE * self.span_m, SAG_PER_CLEARANCE * (height_m - self.middle_m).abs() * ray.run());
        let widest_m = (self.widest_m * sag_m.sqrt()).map(|side_m| max(side_m, search.finest_m()));
        let is_line = sides_m.y == 0.0;
        match (sides_m / widest_m).to_array().map(|count| (count as usize).saturating_add(1)) {
            [..=7, _] if is_line => ([7, 0], sides_m.x),
            [..=3, ..=3] => ([3, 3], sides_m.x),
            [columns, rows] => {
                let rows = if is_line { 0 } else { rows.min(MOST_ROWS) };
                let most = MOST_KNOTS / (rows + 1) - 1;
                ([columns.min(most), rows], min(sides_m.x, most as f64 * widest_m.x))
            }
        }
    }

    /// Spreads the net over the near end of a cell. Keeps the rest of it, and the meshes that may meet the ray.
    pub fn divide(&mut self, search: &mut Search<impl Water>, cell: Cell) {
        let (ray, sides_m, ([columns, rows], length_m)) =
            (search.ray, cell.high - cell.low, self.shape(search, &cell));
        if length_m < sides_m.x {
            let low = cell.low + DVec2::X * length_m;
            let nearest_m = max(cell.nearest_m, (low.x + self.setback_m) / ray.run());
            search.keep(Cell { nearest_m: min(nearest_m, ray.length_m), low, ..cell });
        }
        let mesh_m = DVec2::new(length_m / columns as f64, sides_m.y / rows.max(1) as f64);
        let place = |column: usize, row: usize| cell.low + mesh_m * DVec2::new(column as f64, row as f64);
        let (stride, count, origin) =
            (rows + 1, (columns + 1) * (rows + 1), level_rest(&ray, cell.low).as_vec2());
        let steps = [ray.heading * mesh_m.x, ray.heading.perp() * mesh_m.y].map(|step| step.as_vec2());
        for (rests, column) in self.rests[..count].chunks_mut(stride).zip(0_u8..) {
            for (rest, row) in rests.iter_mut().zip(0_u8..) {
                *rest = origin + (steps[0] * f32::from(column) + steps[1] * f32::from(row));
            }
        }
        search.water.offsets(&self.rests[..count], &mut self.offsets[..count]);
        search.work += count as u32;

        let out_m = self.rests[0].abs().max(self.rests[count - 1].abs()).element_sum();
        let rounding = self.rounding * (f64::from(out_m) + 4.0) + 1e-6;
        let error = self.sags[0] * (mesh_m.x * mesh_m.x) + self.sags[1] * (mesh_m.y * mesh_m.y) + rounding;
        // At rest, in the ray's measure: the first knot, and the way to the next column.
        let along = ray.measure(DVec3::new(ray.heading.x, 0.0, ray.heading.y));
        let level = ray.measure(DVec3::Y * (search.water.shift().y - ray.origin.y));
        let (first, along) = (level + along * cell.low.x + DVec3::X * cell.low.y, along * mesh_m.x);

        // For each knot, a bit for each side of the ray that it is well clear on. An `f32` is quicker, and will do.
        let mut sides = [0_u8; MOST_KNOTS];
        let (room, row_m) = ((error.truncate() + 1e-4).as_vec2(), mesh_m.y as f32);
        let columns_of = self.offsets[..count].chunks(stride).zip(sides.chunks_mut(stride));
        for ((offsets, sides), column) in columns_of.zip(0_u8..) {
            let mut rest = (first + along * f64::from(column)).truncate().as_vec2();
            for (offset, bits) in offsets.iter().zip(sides) {
                let knot = rest + Vec2::new(self.axes[0].dot(*offset), self.axes[1].dot(*offset));
                *bits = (knot.cmpgt(room).bitmask() | knot.cmplt(-room).bitmask() << 2) as u8;
                rest.x += row_m;
            }
        }

        let (next_row, is_finest) = (rows.min(1), mesh_m.max_element() < 0.5 * search.finest_m());
        for column in 0..columns {
            for row in 0..rows.max(1) {
                let knots = [
                    (column, row),
                    (column + 1, row),
                    (column, row + next_row),
                    (column + 1, row + next_row),
                ];
                if knots.iter().fold(u8::MAX, |bits, (column, row)| bits & sides[column * stride + row]) != 0
                {
                    continue;
                }
                let corners = knots.map(|(column, row)| {
                    let offset = ray.measure(self.offsets[column * stride + row].as_dvec3());
                    first + along * column as f64 + DVec3::X * (mesh_m.y * row as f64) + offset
                });
                let mesh = Cell { low: place(column, row), high: place(column + 1, row + next_row), ..cell };
                match search.narrowed(mesh, &Patch::spanning(corners, error), rounding) {
                    Some(_) if is_finest => search.try_corners(mesh, corners),
                    Some(part) => search.keep(part),
                    None => {}
                }
            }
        }
    }
}
