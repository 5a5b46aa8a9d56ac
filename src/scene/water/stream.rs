//! The sheet of water in the `stream` scene.

use glam::{Vec2, Vec3};

use super::mesh::MeshVertex;
use crate::graph::Document;
use crate::scene::grid::lattice_indices;
use crate::scene::scenery::stream::course::{MOUTH_M, SOURCE_M, half_width_m, level_m, middle_x, on_water};

const COLUMNS: u32 = 64;
/// The sheet reaches this far under each bank.
const TUCK_M: f32 = 0.9;
const STEP_M: f32 = 0.01;

/// U runs across it and v down it, each by one in the default `size_m`.
pub fn mesh() -> (Vec<MeshVertex>, Vec<u32>) {
    let uv_m = Document::DEFAULT_SIZE_M as f32;
    let (mut vertices, mut along_m, mut travelled_m) = (Vec::new(), SOURCE_M, SOURCE_M);
    while along_m < MOUTH_M {
        let run_per_m =
            1.0 / Vec2::new(1.0, (level_m(along_m + STEP_M) - level_m(along_m)) / STEP_M).length();
        let (cell_m, reach_m) = (0.09 + 0.008 * along_m.abs(), half_width_m(along_m) + TUCK_M);
        vertices.extend((0..=COLUMNS).map(|column| {
            let x = middle_x(along_m) + reach_m * (2.0 * column as f32 / COLUMNS as f32 - 1.0);
            let slope = |step: Vec2| {
                (on_water(x + step.x, along_m + step.y) - on_water(x - step.x, along_m - step.y))
                    / (2.0 * STEP_M)
            };
            let [across, down]: [Vec3; 2] = Vec2::AXES.map(|axis| slope(axis * STEP_M));
            MeshVertex {
                position: on_water(x, along_m),
                cell_m: cell_m.max(2.0 * reach_m / COLUMNS as f32),
                normal: down.cross(across).normalize(),
                uv: Vec2::new(x, travelled_m) / uv_m + 0.5,
                position_per_u: across * uv_m,
                position_per_v: down * run_per_m * uv_m,
                color: [1.0; 4],
            }
        }));
        (along_m, travelled_m) = (along_m + cell_m * run_per_m, travelled_m + cell_m);
    }
    let rows = vertices.len() as u32 / (COLUMNS + 1) - 1;
    (vertices, lattice_indices(0, COLUMNS, rows).collect())
}
