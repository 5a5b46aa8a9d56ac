//! Checksums, by which an export tells its own untouched files from anybody's work.
//!
//! Each text file ends with its own. An image or a binary has no room for one, so the main file and the manifest
//! list those too: `Tideforge checksum 0a1b2c3d foam_texture.png=4e5f6a7b`.

use super::output::{Output, Place, marked_text};

const LABEL: &str = "Tideforge checksum ";
const DIGITS: usize = 8;

pub fn checksum(bytes: &[u8]) -> String {
    format!("{:0DIGITS$x}", crc32fast::hash(bytes))
}

/// Git on Windows changes line ends, and that is no edit.
fn text_checksum(before_digits: &str, after_digits: &str) -> String {
    checksum([before_digits, after_digits].concat().replace('\r', "").as_bytes())
}

/// What a text file says of itself and of the files that went with it.
pub struct Seal<'t> {
    pub is_intact: bool,
    /// Names, as for [`Place::beside`], with their checksums.
    pub binaries: Vec<(&'t str, &'t str)>,
}

impl<'t> Seal<'t> {
    pub fn of(bytes: &'t [u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok()?;
        let (before, rest) = text.split_at(text.rfind(LABEL)? + LABEL.len());
        let (digits, after) = rest.split_at_checked(DIGITS)?;
        let listed =
            after.split(['\n', '"']).next()?.split_whitespace().filter_map(|pair| pair.split_once('='));
        // A name must not lead to another folder.
        let is_plain = |(name, _): &(&str, &str)| !name.contains(['/', '\\', ':']);
        Some(Self {
            is_intact: digits == text_checksum(before, after),
            binaries: listed.filter(is_plain).collect(),
        })
    }
}

fn with_seal(text: &str, binaries: &str) -> String {
    let (body, opening, closing) = match text.strip_suffix("\n}\n") {
        Some(keys) if text.starts_with('{') => (keys, ",\n  \"checksum\": \"", "\"\n}\n"),
        _ if text.starts_with('<') => (text, "<!-- ", " -->\n"),
        _ => (text.trim_end(), "\n\n// ", "\n"),
    };
    let (before, after) = ([body, opening, LABEL].concat(), [binaries, closing].concat());
    format!("{before}{}{after}", text_checksum(&before, &after))
}

pub fn sealed(mut outputs: Vec<Output>, place: &Place) -> Vec<Output> {
    let binaries = outputs.iter().filter(|output| marked_text(&output.bytes).is_none());
    let binaries: String = binaries
        .map(|Output { path, bytes }| format!(" {}={}", place.name_of(path), checksum(bytes)))
        .collect();
    let (count, manifest) = (outputs.len(), place.manifest());
    for (number, Output { path, bytes }) in (1..).zip(&mut outputs) {
        let lists_binaries = number == count || manifest.as_ref() == Some(path);
        if let Some(text) = marked_text(bytes) {
            *bytes = with_seal(text, if lists_binaries { &binaries } else { "" }).into();
        }
    }
    outputs
}
