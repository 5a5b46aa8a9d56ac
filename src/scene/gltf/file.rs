//! An open glTF file, and the numbers in its accessors.

use std::collections::BTreeSet;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use draco_gltf::container::build_glb_from_json;
use draco_gltf::{ComponentType, DecodeLimits, GltfError, Import, ImportOptions, ResourceLimits};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::schema::Root;
use super::{Limits, Outcome, item};
use crate::graph::FileError;
use crate::scene::sources::Sources;

const MAX_FILE_MIB: u64 = 1024;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const MESHOPT: [&str; 2] = [draco_gltf::EXT_MESHOPT_COMPRESSION, draco_gltf::KHR_MESHOPT_COMPRESSION];

pub struct File<'a> {
    path: &'a Path,
    sources: &'a Sources,
    pub limits: Limits,
    pub root: Root,
    /// Holds the buffers, with whatever meshopt compressed already unpacked.
    pub import: Import,
}

impl<'a> File<'a> {
    pub fn open(path: &'a Path, sources: &'a Sources, limits: Limits) -> Outcome<Self> {
        let bytes = sources.read(path, MAX_FILE_MIB)?;
        let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
        if !bytes.starts_with(b"glTF") && !bytes.trim_ascii_start().starts_with(b"{") {
            return Err("it is not glTF 2.0; export it as .gltf or .glb".into());
        }
        let container = draco_gltf::parse_gltf_container(bytes).map_err(cause)?;
        let mut json = serde_json::from_slice(container.json)?;
        spell_integers_plainly(&mut json);
        mark_fallback_buffers(&mut json);
        let (root, json) = (serde_path_to_error::deserialize::<_, Root>(&json)?, serde_json::to_vec(&json)?);
        let bytes = &match container.bin {
            Some(bin) => build_glb_from_json(&json, bin, container.format).map_err(cause)?,
            None => json,
        };
        let read_beside = |uri: &str| {
            let path = beside(path, uri);
            let unreadable = |error| GltfError::InvalidGltf(FileError::new(&path, error).to_string());
            sources.read(&path, MAX_FILE_MIB).map_err(unreadable)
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
                .with_max_points(limits.vertices as u64)
                .with_max_faces(limits.triangles as u64),
            ..Default::default()
        };
        let import = draco_gltf::import_slice_with_options(bytes, &options).map_err(cause)?;
        Ok(Self { path, sources, limits, root, import })
    }

    pub fn beside(&self, uri: &str) -> PathBuf {
        beside(self.path, uri)
    }

    /// The bytes in a data URI, or in the file that any other names.
    pub fn resource(&self, uri: &str) -> Outcome<Vec<u8>> {
        match uri.starts_with("data:") {
            true => Ok(draco_gltf::decode_data_uri(uri, None).map_err(cause)?),
            false => Ok(self.sources.read(&self.beside(uri), MAX_FILE_MIB)?),
        }
    }

    /// The bytes of a buffer view.
    pub fn view(&self, view: &Json) -> Outcome<Vec<u8>> {
        let number = |name: &str| view[name].as_u64().map(|number| number as usize);
        let bytes = || {
            let buffer = self.import.resources.buffers.get(number("buffer")?)?;
            buffer.get(number("byteOffset").unwrap_or(0)..)?.get(..number("byteLength")?)
        };
        Ok(bytes().ok_or("its data is not in the file")?.to_vec())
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
        match width {
            1 => self.limits.check(0, accessor.count.div_ceil(3))?,
            _ => self.limits.check(accessor.count, 0)?,
        }
        if !accessor.has_data() {
            return Ok(Table { width, numbers: vec![0.0; width * accessor.count] });
        }
        let data = self.import.accessor_source().read_accessor(index);
        let data = data.map_err(|error| format!("accessor {index}: {}", cause(error)))?;
        Table::decode(&data.bytes, width, component, data.normalized)
    }
}

/// The files that a glTF file names. None if it is not one.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    const GLB_HEADER_BYTES: usize = 20;
    let read = || {
        // Opening a pipe could wait for ever.
        let mut file = std::io::BufReader::new(path.is_file().then(|| std::fs::File::open(path).ok())??);
        let start = file.fill_buf().ok()?;
        let skipped = if start.starts_with(b"glTF") {
            GLB_HEADER_BYTES
        } else if start.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK.len()
        } else {
            0
        };
        file.consume(skipped);
        // It stops at the end of the JSON, before any binary chunk.
        Json::deserialize(&mut serde_json::Deserializer::from_reader(file.take(MAX_FILE_MIB << 20))).ok()
    };
    let json = read().unwrap_or_default();
    let holders = ["buffers", "images"].into_iter().filter_map(|list| json[list].as_array()).flatten();
    let uris = holders.filter_map(|holder| holder["uri"].as_str()).filter(|uri| !uri.starts_with("data:"));
    uris.map(|uri| beside(path, uri)).collect()
}

/// The file that a URI names. Exporters that forget to escape a name are forgiven.
fn beside(gltf: &Path, uri: &str) -> PathBuf {
    let uri = uri.trim_start_matches("file://");
    let path = |name: &str| gltf.with_file_name("").join(name.replace('\\', "/"));
    let (decoded, plain) = (path(&urlencoding::decode(uri).unwrap_or(uri.into())), path(uri));
    if !decoded.exists() && plain.exists() { plain } else { decoded }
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
