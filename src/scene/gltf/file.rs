//! An open glTF file, and the numbers in its accessors.

use std::collections::BTreeSet;
use std::path::Path;

use draco_gltf::container::build_glb_from_json;
use draco_gltf::{ComponentType, DecodeLimits, GltfError, Import, ImportOptions, ResourceLimits};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::schema::Root;
use super::{MAX_TRIANGLES, MAX_VERTICES, Outcome, item, too_large};
use crate::files;
use crate::graph::FileError;

const MAX_FILE_MIB: u64 = 1024;
const MESHOPT: [&str; 2] = [draco_gltf::EXT_MESHOPT_COMPRESSION, draco_gltf::KHR_MESHOPT_COMPRESSION];

pub struct File {
    pub root: Root,
    /// Holds the buffers, with whatever meshopt compressed already unpacked.
    pub import: Import,
}

impl File {
    pub fn open(path: &Path) -> Outcome<Self> {
        let bytes = files::read(path, MAX_FILE_MIB)?;
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
        if !bytes.starts_with(b"glTF") && !bytes.trim_ascii_start().starts_with(b"{") {
            return Err("it is not glTF 2.0; export the mesh as .gltf or .glb".into());
        }
        let container = draco_gltf::parse_gltf_container(bytes).map_err(cause)?;
        let mut json = serde_json::from_slice(container.json)?;
        spell_integers_plainly(&mut json);
        mark_fallback_buffers(&mut json);
        let (root, json) = (Root::deserialize(&json)?, serde_json::to_vec(&json)?);
        let bytes = &match container.bin {
            Some(bin) => build_glb_from_json(&json, bin, container.format).map_err(cause)?,
            None => json,
        };
        let read_beside = |uri: &str| {
            let name = urlencoding::decode(uri.trim_start_matches("file://")).unwrap_or(uri.into());
            let path = path.with_file_name("").join(name.replace('\\', "/"));
            files::read(&path, MAX_FILE_MIB)
                .map_err(|error| GltfError::InvalidGltf(FileError::new(&path, error).to_string()))
        };
        let most_bytes = Some((MAX_FILE_MIB << 20) as usize);
        let options = ImportOptions {
            resolver: Some(&read_beside),
            limits: ResourceLimits {
                max_resource_bytes: most_bytes,
                max_total_buffer_bytes: most_bytes,
                ..Default::default()
            },
            draco_decode_limits: DecodeLimits::default()
                .with_max_points(MAX_VERTICES as u64)
                .with_max_faces(MAX_TRIANGLES as u64),
            ..Default::default()
        };
        Ok(Self { root, import: draco_gltf::import_slice_with_options(bytes, &options).map_err(cause)? })
    }

    /// An accessor whose elements have one of these numbers of components.
    pub fn read(&self, index: usize, widths: &[usize]) -> Outcome<Table> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let shape =
            shapes.into_iter().find(|(name, width)| *name == accessor.shape && widths.contains(width));
        let (Some((_, width)), Some(component)) = (shape, ComponentType::from_gltf(accessor.component_type))
        else {
            return Err(format!("accessor {index} has the wrong type for its use").into());
        };
        if accessor.count > if width == 1 { 3 * MAX_TRIANGLES } else { MAX_VERTICES } {
            return Err(too_large());
        }
        if !accessor.has_data() {
            return Ok(Table { width, numbers: vec![0.0; width * accessor.count] });
        }
        let data = self.import.accessor_source().read_accessor(index);
        let data = data.map_err(|error| format!("accessor {index}: {}", cause(error)))?;
        Table::decode(&data.bytes, width, component, data.normalized)
    }
}

/// glTF lets an index or a count be written as `4.0` or `4e0`.
fn spell_integers_plainly(json: &mut Json) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(spell_integers_plainly),
        Json::Object(members) => members.values_mut().for_each(spell_integers_plainly),
        _ => {
            if let Some(number) = json.as_f64().filter(|&number| f64::from(number as u32) == number) {
                *json = (number as u32).into();
            }
        }
    }
}

/// The crate needs a mark, which is optional, on the empty buffer that meshopt unpacks into.
fn mark_fallback_buffers(json: &mut Json) {
    let is_packed = |view: &&Json| MESHOPT.iter().any(|name| view["extensions"][name].is_object());
    let views = json["bufferViews"].as_array().into_iter().flatten().filter(is_packed);
    let filled: BTreeSet<u64> = views.filter_map(|view| view["buffer"].as_u64()).collect();
    for index in filled {
        if let Some(Json::Object(buffer)) = json.pointer_mut(&format!("/buffers/{index}")) {
            buffer.insert("extensions".into(), json!({ MESHOPT[0]: { "fallback": true } }));
        }
    }
}

/// The crate's message, without the name of the layer that it came from.
pub fn cause(error: impl Into<draco_gltf::Error>) -> String {
    use draco_gltf::Error;
    match error.into() {
        Error::Container(GltfError::InvalidGltf(cause)) | Error::Extension(cause) => cause,
        Error::Container(error) => error.to_string(),
        Error::Validation(causes) => causes.join("; "),
        error => error.to_string(),
    }
}

/// Rows of `width` numbers.
pub struct Table {
    pub width: usize,
    /// Indices too: none within the limit on vertices is too large for an `f32`.
    pub numbers: Vec<f32>,
}

impl Table {
    pub fn decode(bytes: &[u8], width: usize, component: ComponentType, normalized: bool) -> Outcome<Self> {
        fn each<const N: usize>(bytes: &[u8], number: fn([u8; N]) -> f32) -> Vec<f32> {
            bytes.as_chunks().0.iter().copied().map(number).collect()
        }
        let (mut numbers, one) = match component {
            ComponentType::I8 => (each(bytes, |bytes| i8::from_le_bytes(bytes).into()), 127.0),
            ComponentType::U8 => (each(bytes, |bytes| u8::from_le_bytes(bytes).into()), 255.0),
            ComponentType::I16 => (each(bytes, |bytes| i16::from_le_bytes(bytes).into()), 32_767.0),
            ComponentType::U16 => (each(bytes, |bytes| u16::from_le_bytes(bytes).into()), 65_535.0),
            ComponentType::U32 => (each(bytes, |bytes| u32::from_le_bytes(bytes) as f32), u32::MAX as f32),
            ComponentType::F32 => return Ok(Self { width, numbers: each(bytes, f32::from_le_bytes) }),
            other => return Err(format!("glTF 2.0 has no component type {}", other as u32).into()),
        };
        if normalized {
            numbers.iter_mut().for_each(|number| *number = (*number / one).max(-1.0));
        }
        Ok(Self { width, numbers })
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.numbers.chunks_exact(self.width)
    }
}
