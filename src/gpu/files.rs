//! Reads an export's manifest and images.

use super::error::Error;
use super::mips;
use super::pipelines::{Pipelines, Setup};
use super::plan::{DDS_HEADER_BYTES, Format, Plan, Resource, Texture};
use super::resources::{extent, upload};
use super::uniforms::GRAPH_GROUP;
use super::water::Water;

#[derive(serde::Deserialize)]
struct Manifest {
    format: u32,
    #[serde(flatten)]
    plan: Plan,
}

impl Water {
    /// From the shader and the manifest of a `wgsl` or `rust` export. `read` gives a file that the manifest names.
    pub fn from_export<Bytes: AsRef<[u8]>>(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        setup: &Setup,
        wgsl: &str,
        manifest: &str,
        read: impl Fn(&str) -> std::io::Result<Bytes>,
    ) -> Result<Self, Error> {
        let Manifest { format, plan } =
            serde_json::from_str(manifest).map_err(|cause| Error(format!("the manifest: {cause}")))?;
        if format != 1 {
            return Err(Error(format!("the manifest has format {format}, and only 1 is known")));
        }
        let load = |texture: &Texture| {
            let name = texture.file.as_ref().unwrap_or(&texture.source);
            let decode = || -> Result<_, Box<dyn std::error::Error>> {
                let levels = levels(texture, extent(device, texture.size)?, read(name)?.as_ref())?;
                Ok(upload(device, queue, texture.format, texture.size, &levels)?)
            };
            decode().map_err(|cause| Error(format!("{name}: {cause}")))
        };
        let images = plan.textures().map(|(_, texture)| load(texture)).collect::<Result<Vec<_>, _>>()?;
        Self::new(device, Pipelines::new(device, plan, wgsl, setup)?, images)
    }
}

/// A DDS holds its mips, and those of a PNG are made here.
fn levels(
    texture: &Texture,
    size: wgpu::Extent3d,
    file: &[u8],
) -> Result<Vec<Vec<u8>>, Box<dyn std::error::Error>> {
    let mismatch = "it is not the image that the manifest describes";
    let texel_bytes = match texture.format {
        Format::R32Float => 4,
        Format::Rgba32Float => 16,
        Format::Rgba8Unorm | Format::Rgba8UnormSrgb => {
            let png = image::load_from_memory_with_format(file, image::ImageFormat::Png)?.into_rgba8();
            if texture.size != [png.width(), png.height()] {
                return Err(mismatch.into());
            }
            let is_srgb = texture.format == Format::Rgba8UnormSrgb;
            let levels = mips::levels(
                (texture.size, png.into_raw()),
                texture.mipmaps,
                is_srgb,
                texture.alpha_is_coverage,
            );
            return Ok(levels.into_iter().map(|(_, rgba)| rgba).collect());
        }
    };
    let mut rest = file.get(DDS_HEADER_BYTES..).unwrap_or_default();
    let level = |level: u32| {
        let [width, height] = texture.size.map(|side| (side as usize >> level).max(1));
        Ok(rest.split_off(..width * height * texel_bytes).ok_or(mismatch)?.to_vec())
    };
    let count = if texture.mipmaps { size.max_mips(wgpu::TextureDimension::D2) } else { 1 };
    (0..count).map(level).collect()
}

/// The graph's uniform of a plain `wgsl` export: its defaults, but for `changes`. Those go by the parameters' names
/// in the graph, and a colour is in linear light.
pub fn parameter_bytes(plan: &Plan, changes: &[(&str, &[f64])]) -> Result<Vec<u8>, Error> {
    let mut unused = changes.to_vec();
    let mut bytes = Vec::new();
    for binding in plan.bindings.iter().filter(|binding| binding.group as usize == GRAPH_GROUP) {
        let Resource::Uniform { size_bytes, fields } = &binding.resource else { continue };
        bytes.resize(*size_bytes as usize, 0);
        for field in fields {
            let Some(parameter) = &field.parameter else { continue };
            let fits = |(name, values): &mut (&str, &[f64])| {
                *name == parameter.parameter && values.len() == parameter.default.len()
            };
            let values = unused.extract_if(.., fits).last().map_or(&*parameter.default, |(_, values)| values);
            let source = values.iter().flat_map(|&value| (value as f32).to_le_bytes());
            bytes
                .iter_mut()
                .skip(field.offset_bytes as usize)
                .zip(source)
                .for_each(|(byte, new)| *byte = new);
        }
    }
    match unused.first() {
        Some((name, values)) => {
            Err(Error(format!("the shader reads no parameter {name:?} of width {}", values.len())))
        }
        None => Ok(bytes),
    }
}
