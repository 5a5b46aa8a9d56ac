//! The triangles that a graph's shader is drawn on.

use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::grid::{Focus, Grid, TILE_VERTICES, Tile, lattice_indices, tile_indices};
use super::model::{level, on_sphere};
use super::resources::IndexedMesh;
use super::scenery::SPHERE_RADIUS_M;
use super::view::Bounds;
use super::{Gpu, View};
use crate::graph::Camera;

/// From a few metres up, the edge lies within a pixel of the true horizon.
const HALF_EXTENT_M: f32 = 65_536.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PlaneVertex {
    position: Vec3,
    cell_m: f32,
}

impl PlaneVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32],
    };
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct MeshVertex {
    pub position: Vec3,
    pub cell_m: f32,
    pub normal: Vec3,
    pub uv: Vec2,
    pub position_per_u: Vec3,
    pub position_per_v: Vec3,
    pub color: [f32; 4],
}

impl MeshVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32, 2 => Float32x3, 3 => Float32x2, 4 => Float32x3, 5 => Float32x3, 6 => Float32x4
        ],
    };
}

/// Uploads triangles or, for a wireframe, their edges.
pub fn upload<V: Pod>(gpu: &Gpu, (vertices, indices): &(Vec<V>, Vec<u32>), edges: bool) -> IndexedMesh {
    if !edges {
        return IndexedMesh::new(gpu, vertices, indices);
    }
    let sides = indices
        .chunks_exact(3)
        .flat_map(|corners| [0, 1, 2].map(|side| [corners[side], corners[(side + 1) % 3]]));
    let mut lines: Vec<_> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    lines.sort_unstable();
    lines.dedup();
    IndexedMesh::new(gpu, vertices, lines.as_flattened())
}

/// A grid whose cells look about equally large all over the picture, and are fine at `floaters`.
pub fn grid(camera: &Camera, view: &View, picture_height: u32, floaters: &[Focus]) -> Grid {
    // Small triangles are slow to shade, so a small picture gets fewer. Normals come per pixel regardless.
    let cell_per_height = 0.034 * (540.0 / picture_height as f32).clamp(1.0, 2.5);
    let cell = cell_per_height * view.height_m();
    let seen = match view.orthographic {
        true => Focus {
            at: camera.target.with_y(0.0),
            radius_m: 1.2 * view.height_m(),
            cell_m: 0.6 * cell,
            growth: 0.04,
        },
        false => Focus { at: view.eye(), radius_m: 0.0, cell_m: 0.0, growth: cell.clamp(0.012, 0.1) },
    };
    let foci =
        std::iter::once(Focus { cell_m: seen.cell_m.max(0.07), ..seen }).chain(floaters.iter().copied());
    Grid { half_extent_m: HALF_EXTENT_M, foci: foci.collect() }
}

/// The part of a grid that `view` may see, cut to a basin if there is one. Near tiles come first.
pub fn plane(
    grid: &Grid,
    view: &View,
    wave_reach_m: f32,
    basin_m: Option<Vec2>,
) -> (Vec<PlaneVertex>, Vec<u32>) {
    let (sees, half) = (view.sees(), basin_m.unwrap_or(Vec2::MAX));
    let lift = |at: Vec2| Vec3::new(at.x, 0.0, at.y);
    let mut tiles = grid.tiles(|tile: Tile| {
        // Waves may carry a tile into the picture, and far off they may be larger than those measured.
        let reach_m = wave_reach_m + 2.0 * tile.cell_m();
        let in_basin = tile.min.cmplt(half).all() && tile.max().cmpgt(-half).all();
        in_basin && sees(Bounds { min: lift(tile.min) - reach_m, max: lift(tile.max()) + reach_m })
    });
    let eye = view.eye();
    tiles.sort_by_cached_key(|tile| lift(tile.centre()).distance_squared(eye).to_bits());
    let vertex = |at: Vec2| PlaneVertex { position: lift(at), cell_m: grid.cell_m(at) };
    let vertices = tiles.iter().flat_map(|&tile| grid.vertices(tile)).map(|at| vertex(at.clamp(-half, half)));
    let indices = (0..tiles.len()).flat_map(|index| tile_indices((index * TILE_VERTICES) as u32));
    (vertices.collect(), indices.collect())
}

/// One triangle that covers a square of `side_m` round the origin.
pub fn cover(side_m: f32) -> (Vec<PlaneVertex>, Vec<u32>) {
    let corner = |[x, z]: [f32; 2]| PlaneVertex { position: Vec3::new(x, 0.0, z) * side_m, cell_m: 0.0 };
    ([[-0.5, -0.5], [-0.5, 1.5], [1.5, -0.5]].map(corner).to_vec(), vec![0, 1, 2])
}

/// U runs round from the back, left to right as seen from outside; v runs from the top down.
/// Triangles nearer the eye come first, so that they hide the far side of translucent water.
pub fn sphere(towards_eye: Vec3) -> (Vec<MeshVertex>, Vec<u32>) {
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
    let vertices: Vec<_> = (0..(COLUMNS + 1) * (ROWS + 1)).map(vertex).collect();
    let mut indices: Vec<_> = lattice_indices(0, COLUMNS, ROWS).collect();
    let band = |cell: &[u32; 6]| (-16.0 * vertices[cell[0] as usize].normal.dot(towards_eye)) as i8;
    indices.as_chunks_mut().0.sort_by_cached_key(band);
    (vertices, indices)
}
