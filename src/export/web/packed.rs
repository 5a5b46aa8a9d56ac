//! Meshes and textures as a page holds them. `runtime/gpu.js` unpacks them.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use bytemuck::Pod;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use serde_json::{Value as Json, json};

const JPEG_QUALITY: u8 = 76;

/// The first byte of every record, then the second of every record, and so on.
fn planes(records: &[u8], stride: usize) -> Vec<u8> {
    let mut planes = Vec::with_capacity(records.len());
    (0..stride).for_each(|plane| planes.extend(records.iter().skip(plane).step_by(stride)));
    planes
}

/// The planes, each byte less the one before it. Neighbouring vertices and texels are alike, so that deflates well.
pub fn exact(records: &[u8], stride: usize) -> Json {
    let (mut steps, mut last) = (planes(records, stride), 0);
    steps.iter_mut().for_each(|byte| *byte = byte.wrapping_sub(std::mem::replace(&mut last, *byte)));
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(7));
    let deflated = encoder.write_all(&steps).and_then(|()| encoder.finish()).expect("a Vec takes any bytes");
    json!({ "stride": stride, "is_jpeg": false, "base64": BASE64.encode(deflated) })
}

/// The planes of RGBA texels as one tall grey JPEG.
pub fn lossy(texels: &[u8], width: u32) -> Json {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
        .encode(&planes(texels, 4), width, texels.len() as u32 / width, ExtendedColorType::L8)
        .expect("our own textures fit in a JPEG");
    json!({ "stride": 4, "is_jpeg": true, "base64": BASE64.encode(jpeg) })
}

pub fn records<T: Pod>(records: &[T]) -> Json {
    exact(bytemuck::cast_slice(records), size_of::<T>())
}

pub fn mesh<V: Pod>(vertices: &[V], indices: &[u32]) -> Json {
    json!({ "vertices": records(vertices), "indices": records(indices.as_chunks::<3>().0) })
}

/// `format` and `dimension` are WebGPU's names. Each mip holds all of its layers.
pub fn texture(
    format: impl serde::Serialize,
    dimension: &str,
    size: [u32; 3],
    mips: impl IntoIterator<Item = Json>,
) -> Json {
    json!({ "format": format, "dimension": dimension, "size": size, "mips": Json::from_iter(mips) })
}
