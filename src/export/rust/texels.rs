//! The texels that feed `offset`, embedded as byte strings.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::code::Names;
use crate::compile::{Compiled, Diagnostic};
use crate::ir::{Fetch, StepOp, Tape, TextureId};
use crate::texture::Image;
use crate::texture::decoded_bytes;

/// Each takes about three bytes of source, or twelve if it is a float.
const MOST_TEXELS: usize = 1 << 26;
const BYTES_A_LINE: usize = 32;

const CHANNEL: &str = "
/// One channel of an image, row by row from the top.
struct Channel {
    width: usize,
    bytes: &'static [u8],
    /// The linear value of each byte, if it is not a plain fraction.
    decoded: Option<&'static [f32; 256]>,
}

impl Channel {
    fn at(&self, x: f32, y: f32) -> f32 {
        let byte = self.bytes[(y as usize * self.width + x as usize).min(self.bytes.len() - 1)];
        self.decoded.map_or(f32::from(byte) / 255.0, |decoded| decoded[usize::from(byte)])
    }
}
";

const FLOAT_CHANNEL: &str = "
/// One channel of an image that is deeper than bytes, row by row from the top, as little-endian floats.
struct FloatChannel {
    width: usize,
    bytes: &'static [u8],
}

impl FloatChannel {
    fn at(&self, x: f32, y: f32) -> f32 {
        let bytes = &self.bytes[(4 * (y as usize * self.width + x as usize)).min(self.bytes.len() - 4)..];
        f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
    }
}
";

/// The images that a tape reads, and a name for each channel of them that it reads.
pub struct Texels {
    images: BTreeMap<TextureId, Arc<Image>>,
    channels: BTreeMap<(TextureId, u8), String>,
}

impl Texels {
    pub fn new(compiled: &Compiled, tape: &Tape) -> Result<Self, Diagnostic> {
        let mut texels = Self { images: BTreeMap::new(), channels: BTreeMap::new() };
        let (mut names, mut count) = (Names::for_fields(), 0);
        for step in &tape.steps {
            let StepOp::Fetch(fetch, channel) = step.op else { continue };
            let Some(id) = fetch.texture() else { continue };
            if let Entry::Vacant(slot) = texels.images.entry(id) {
                slot.insert(compiled.load_texture(id)?);
            }
            if fetch != Fetch::Texel(id) || texels.channels.contains_key(&(id, channel)) {
                continue;
            }
            let node = &compiled.textures[id.0 as usize].1;
            let name =
                names.name(&format!("{node}_{}", ["red", "green", "blue", "alpha"][usize::from(channel)]));
            texels.channels.insert((id, channel), name.to_ascii_uppercase());
            count += texels.images[&id].size().iter().product::<u32>() as usize;
            if count > MOST_TEXELS {
                let cause = format!(
                    "its image moves the surface, and Rust source holds at most {MOST_TEXELS} texels"
                );
                return Err(Diagnostic {
                    node: Some(node.clone()),
                    ..Diagnostic::new(&compiled.name, cause)
                });
            }
        }
        Ok(texels)
    }

    /// An image's width (0) or height (1), as a float literal.
    pub fn size(&self, id: TextureId, axis: u8) -> String {
        format!("{}.0", self.images[&id].size()[usize::from(axis)])
    }

    pub fn read(&self, id: TextureId, channel: u8, coordinates: &[String]) -> String {
        format!("{}.at({})", self.channels[&(id, channel)], coordinates.join(", "))
    }

    pub fn items(&self) -> String {
        let is_srgb = |&(id, channel): &(TextureId, u8)| channel < 3 && self.images[&id].is_srgb();
        let mut text = String::new();
        for (is_float, item) in [(false, CHANNEL), (true, FLOAT_CHANNEL)] {
            let is_used = self.channels.keys().any(|(id, _)| self.images[id].format().is_float() == is_float);
            text.push_str(if is_used { item } else { "" });
        }
        if self.channels.keys().any(is_srgb) {
            let row = |row: &[f32]| format!("    {},\n", format!("{row:?}").trim_matches(['[', ']']));
            let rows: String = decoded_bytes(true).chunks(8).map(row).collect();
            text += &format!("\n#[allow(clippy::all)]\nstatic LINEAR_FROM_SRGB: [f32; 256] = [\n{rows}];\n");
        }
        for (key @ (id, channel), name) in &self.channels {
            let (image, channel) = (&self.images[id], usize::from(*channel));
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
            text += &format!(
                "\n#[allow(non_upper_case_globals)]\nstatic {name}: {ty} = {ty} {{\n    width: {width},\n    \
                 {decoded}bytes: b\"",
            );
            for (index, byte) in bytes.into_iter().enumerate() {
                text.push_str(if index % BYTES_A_LINE == 0 { "\\\n        " } else { "" });
                match byte {
                    // A line that goes on from the last would lose it.
                    b' ' => text.push_str("\\x20"),
                    byte => text.extend(byte.escape_ascii().map(char::from)),
                }
            }
            text.push_str("\",\n};\n");
        }
        text
    }
}
