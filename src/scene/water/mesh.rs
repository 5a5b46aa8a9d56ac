//! The water's vertices, and the meshes that do not depend on a view.

use std::cmp::Reverse;
use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::queried::WaterMesh;
use crate::scene::grid::lattice_indices;
use crate::scene::models::{level, on_sphere};
use crate::scene::scenery::SPHERE_RADIUS_M;
pub use crate::scene::vertex::MeshVertex;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PlaneVertex {
    pub position: Vec3,
    pub cell_m: f32,
}

impl WaterMesh {
    /// Builds the tree that queries search. It panics if an index is not that of a vertex.
    pub fn new(vertices: &[MeshVertex], indices: &[u32]) -> Self {
        let attributes = |vertex: &MeshVertex| {
            let [x, y, z, _cell_m, others @ ..]: [f32; 19] = bytemuck::cast(*vertex);
            std::array::from_fn(|column| if column < 3 { [x, y, z][column] } else { others[column - 3] })
        };
        Self::from_attributes(vertices.iter().map(attributes).collect(), indices)
    }
}

/// Given an eye, puts the triangles that are farthest from it first, the order in which layers of water are blended.
pub fn far_first<V>(
    (vertices, mut indices): (Vec<V>, Vec<u32>),
    eye: Option<Vec3>,
    position: fn(&V) -> Vec3,
) -> (Vec<V>, Vec<u32>) {
    let Some(eye) = eye else { return (vertices, indices) };
    let nearness = |corners: &[u32; 3]| {
        let centre = corners.iter().map(|&corner| position(&vertices[corner as usize])).sum::<Vec3>() / 3.0;
        Reverse(centre.distance_squared(eye).to_bits())
    };
    indices.as_chunks_mut().0.sort_by_cached_key(nearness);
    (vertices, indices)
}

/// One triangle that covers a square of `side_m` round the origin.
pub fn cover(side_m: f32) -> (Vec<PlaneVertex>, Vec<u32>) {
    let corner = |[x, z]: [f32; 2]| PlaneVertex { position: Vec3::new(x, 0.0, z) * side_m, cell_m: 0.0 };
    ([[-0.5, -0.5], [-0.5, 1.5], [1.5, -0.5]].map(corner).to_vec(), vec![0, 1, 2])
}

/// U runs round from the back, left to right as seen from outside; v runs from the top down.
pub fn sphere() -> (Vec<MeshVertex>, Vec<u32>) {
    const ROWS: u32 = 96;
    const COLUMNS: u32 = 2 * ROWS;
    let vertex = |index: u32| {
        let (column, row) = (index % (COLUMNS + 1), index / (COLUMNS + 1));
        // The seam's two sides, and each pole's many vertices, must agree to the bit.
        let turn = 0.75 - (column % COLUMNS) as f32 / COLUMNS as f32;
        let uv = Vec2::new(column as f32 / COLUMNS as f32, row as f32 / ROWS as f32);
        let normal = if row % ROWS == 0 {
            Vec3::Y * (1.0 - 2.0 * uv.y)
        } else {
            on_sphere(Vec2::new(turn, 1.0 - uv.y))
        };
        let east = Vec3::Y.cross(level(TAU * turn));
        MeshVertex {
            position: normal * SPHERE_RADIUS_M,
            cell_m: PI * SPHERE_RADIUS_M / ROWS as f32,
            normal,
            uv,
            position_per_u: east * TAU * SPHERE_RADIUS_M * (PI * uv.y).sin().max(0.01),
            position_per_v: east.cross(normal) * PI * SPHERE_RADIUS_M,
            color: [1.0; 4],
        }
    };
    ((0..(COLUMNS + 1) * (ROWS + 1)).map(vertex).collect(), lattice_indices(0, COLUMNS, ROWS).collect())
}
