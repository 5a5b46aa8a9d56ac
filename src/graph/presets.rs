//! The graphs in `graphs/`, embedded in the binary.

use std::path::Path;

use crate::graph::{Document, FileError, MAX_FILE_MIB};

macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        const PRESETS: &[(&str, &str)] = &[$(($name, include_str!(concat!("../../graphs/", $name, ".json")))),*];

        /// A preset's picture, as a JPEG of 640x360.
        #[cfg(feature = "editor")]
        pub fn picture(name: &str) -> Option<&'static [u8]> {
            match name {
                $($name => Some(include_bytes!(concat!("../../docs/images/", $name, ".jpg"))),)*
                _ => None,
            }
        }
    };
}

// In the gallery's order. The editor starts on the first.
presets![
    "tropical_shallows",
    "open_ocean",
    "golden_hour",
    "storm",
    "moonlit_sea",
    "mirror_lake",
    "river",
    "mountain_stream",
    "swimming_pool",
    "rainy_pond",
    "water4_advanced",
    "gerstner_floaters",
    "shallow_to_deep",
    "toon_water",
    "moon_reflection"
];

pub fn names() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|(name, _)| *name)
}

/// A preset, by name.
pub fn load(name: &str) -> Result<Document, FileError> {
    match PRESETS.iter().find(|(known, _)| *known == name) {
        Some((_, text)) => Document::parse(text, name),
        None => Err(FileError::new(name, crate::support::suggest::unknown("preset", name, names()))),
    }
}

/// The file at this path or, if there is none, the preset of this name.
pub fn open(path_or_name: impl AsRef<Path>) -> Result<Document, FileError> {
    let path = path_or_name.as_ref();
    match path.to_str() {
        Some(name) if !name.contains(['.', '/', '\\']) && !path.is_file() => {
            load(name).map_err(|error| FileError::new(name, format!("no such file, and {}", error.cause)))
        }
        _ => Document::from_file(path, crate::files::read_stream(path, MAX_FILE_MIB)),
    }
}
