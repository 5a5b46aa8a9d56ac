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
