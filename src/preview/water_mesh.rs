//! The water's triangles on the GPU.

use bytemuck::Pod;

use super::Gpu;
use super::resources::IndexedMesh;
pub use crate::scene::water::mesh::*;

impl PlaneVertex {
    pub(super) const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32],
    };
}

impl MeshVertex {
    pub(super) const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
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
