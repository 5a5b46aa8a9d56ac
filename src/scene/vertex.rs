//! A vertex with all that a glTF file gives one, and all that the water's shader needs.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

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
