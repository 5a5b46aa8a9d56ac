//! The texels that queries read, embedded as byte strings.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bytes::byte_string;
use crate::codegen::tree::Name;
use crate::compile::{Compiled, Diagnostic};
use crate::ir::{Op, TextureId};
use crate::texture::{Image, decoded_bytes};

/// Each takes about three bytes of source, or twelve if it is a float.
const MOST_TEXELS: usize = 1 << 26;

/// The images that feed `offset` or `current`.
pub fn images(compiled: &Compiled) -> Result<BTreeMap<TextureId, Arc<Image>>, Diagnostic> {
    let (program, mut roots) = (&compiled.program, compiled.query_roots().to_vec());
    roots.extend(program.grids_behind(&roots).into_iter().map(|grid| program.grid(grid).texel));
    let read = |value| if let Op::Fetch(fetch) = program.op(value) { fetch.texture() } else { None };
    let ids =
        std::collections::BTreeSet::from_iter(program.within_reach(&roots).into_iter().filter_map(read));
    ids.into_iter().map(|id| Ok((id, compiled.load_texture(id)?))).collect()
}

/// A static for each channel that is read, and their types.
pub fn items(
    compiled: &Compiled,
    images: &BTreeMap<TextureId, Arc<Image>>,
    channels: &[(Name, TextureId, u8)],
) -> Result<String, Diagnostic> {
    let mut count = 0;
    for (_, id, _) in channels {
        count += images[id].size().iter().product::<u32>() as usize;
        if count > MOST_TEXELS {
            let cause =
                format!("its image moves the surface, and Rust source holds at most {MOST_TEXELS} texels");
            let node = Some(compiled.textures[id.0 as usize].1.clone());
            return Err(Diagnostic { node, ..Diagnostic::new(&compiled.name, cause) });
        }
    }
    let is_srgb = |(_, id, channel): &(Name, TextureId, u8)| *channel < 3 && images[id].is_srgb();
    let mut text = String::new();
    for (is_float, item) in
        [(false, include_str!("shipped/channel.rs")), (true, include_str!("shipped/float_channel.rs"))]
    {
        let is_used = channels.iter().any(|(_, id, _)| images[id].format().is_float() == is_float);
        text.push_str(if is_used { item } else { "" });
    }
    if channels.iter().any(is_srgb) {
        let row = |row: &[f32]| format!("    {},\n", format!("{row:?}").trim_matches(['[', ']']));
        let rows: String = decoded_bytes(true).chunks(6).map(row).collect();
        text += &format!("\nstatic LINEAR_FROM_SRGB: [f32; 256] = [\n{rows}];\n");
    }
    for key @ (name, id, channel) in channels {
        let (image, channel) = (&images[id], usize::from(*channel));
        let [width, height] = image.size().map(|side| side as usize);
        let (ty, decoded, bytes): (_, _, Vec<u8>) = match image.floats() {
            Some(floats) => {
                let values = (0..width * height).map(|index| floats.at(index, channel));
                ("FloatChannel", "", values.flat_map(f32::to_le_bytes).collect())
            }
            None => {
                let decoded = if is_srgb(key) {
                    "decoded: Some(&LINEAR_FROM_SRGB),\n    "
                } else {
                    "decoded: None,\n    "
                };
                ("Channel", decoded, image.pixels().pixels().map(|pixel| pixel[channel]).collect())
            }
        };
        let bytes = byte_string(bytes);
        text += &format!(
            "\npub static {name}: {ty} = {ty} {{\n    width: {width},\n    {decoded}bytes: {bytes},\n}};\n"
        );
    }
    Ok(text)
}
