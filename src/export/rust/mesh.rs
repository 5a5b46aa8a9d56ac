//! The water's mesh as Rust source: its bytes, and the library's own search.

use super::bytes::byte_string;
use crate::compile::queries::MOST_STEPS;
use crate::scene::water::queried::WaterMesh;

/// Of each vertex, only `columns` are kept.
pub fn bytes(mesh: &WaterMesh, columns: &[usize]) -> String {
    let (vertices, triangles) = mesh.indexed();
    let numbers = vertices.iter().flat_map(|vertex| columns.iter().map(|&column| vertex[column]));
    format!(
        "/// Which of a vertex's attributes are here, as little-endian floats.
pub const COLUMNS: &[usize] = &{columns:?};
pub static VERTICES: &[u8] = {};
pub static TRIANGLES: &[u8] = {};
",
        byte_string(numbers.flat_map(f32::to_le_bytes)),
        byte_string(triangles.as_flattened().iter().copied().flat_map(u32::to_le_bytes))
    )
}

/// Two of the library's files as one module.
pub fn search(glam: &str) -> String {
    let files = [include_str!("../../scene/water/queried.rs"), include_str!("../../cpu/query/hunt.rs")];
    let is_item = |line: &&str| !line.starts_with("//!") && !line.starts_with("use ");
    let items =
        files.map(|file| file.lines().filter(is_item).collect::<Vec<_>>().join("\n").trim().to_owned());
    format!(
        "pub use {glam}::{{DVec2, DVec3, Mat3, Vec2, Vec3, Vec3Swizzles}};\n\n\
         const MOST_STEPS: u32 = {MOST_STEPS};\n\n{}",
        items.join("\n\n")
    )
}
