//! The bed as Rust source: the library's own height map, and the scene's heights.

use super::bytes::byte_string;
use crate::compile::{Compiled, Diagnostic};
use crate::scene::bed::Placement;
use crate::texture::{Baked, Source};

/// The items of the module `bed`. A game has no use for the bed of one of our scenes, unless its graph reads it.
pub fn items(compiled: &Compiled, glam: &str) -> Result<String, Diagnostic> {
    let is_item = |line: &&str| !line.starts_with("//!") && !line.starts_with("use super");
    let height_map =
        Vec::from_iter(include_str!("../../scene/bed/height_map.rs").lines().filter(is_item)).join("\n");
    let types = format!("use {glam}::{{DVec2, UVec2, Vec2}};\n{}\n", height_map.trim());
    let is_read = compiled.textures.iter().any(|(texture, _)| texture.source == Source::Baked(Baked::Bed));
    if !is_read && compiled.scene.scene.level().is_none() {
        return Ok(types + "\npub fn exported() -> Option<&'static HeightMap> {\n    None\n}\n");
    }
    let bed = compiled.bed()?;
    let Placement { centre, cell_m, growth, size } = bed.heights().placement();
    let [centre, cell_m, growth] =
        [centre, cell_m, growth].map(|pair| format!("Vec2::new({:?}, {:?})", pair.x, pair.y));
    Ok(format!(
        "{types}\n{}
const PLACEMENT: Placement = Placement {{
    centre: {centre},
    cell_m: {cell_m},
    growth: {growth},
    size: UVec2::new({}, {}),
}};
static HEIGHTS: &[u8] = {};\n",
        include_str!("shipped/baked_bed.rs"),
        size.x,
        size.y,
        byte_string(bed.heights().heights_m().iter().flat_map(|height_m| height_m.to_le_bytes()))
    ))
}
