//! The `gpu` module of a `rust` export: the files in `shipped`, and the constants that tell of this graph.

use super::source::{AS_SHIPPED, module};
use crate::plan::host::Host;
use crate::plan::{Binding, DDS_HEADER_BYTES, Filter, Format, Picture, Plan, Resource, Texture};

/// `frame_function` is the source of `frame_uniform`, which fills `frame_bytes`.
pub fn source(plan: &Plan, wgsl: &str, frame_function: &str, frame_bytes: u32) -> String {
    // More hashes than the shader has in a row, whatever a code node holds.
    let hashes = "#".repeat(wgsl.split(|letter| letter != '#').map(str::len).max().unwrap_or(0) + 1);
    let items = [
        "use super::*;\npub use description::*;\npub use uniforms::*;\n".to_owned(),
        constants(plan),
        format!(
            "const DDS_HEADER_BYTES: usize = {DDS_HEADER_BYTES};\nconst FRAME_BYTES: usize = {frame_bytes};\n"
        ),
        module(
            "mod uniforms",
            &format!("{}\nhost! {{\n{}}}", include_str!("shipped/uniforms.rs"), host_fields()),
        ),
        module("mod description", include_str!("shipped/description.rs")),
        module("pub(super) mod mips", include_str!("../../texture/mips.rs")),
        "use super::portable;".to_owned(),
        module("mod srgb", include_str!("../../support/srgb.rs")),
        "use {description::rows, glam::Vec4, srgb::linear_from_srgb};\n".to_owned(),
        frame_function.to_owned(),
        format!(
            "/// WGSL that reads [`Host`] and [`Frame`]. Its first lines say what else to bind.\n\
            pub const SHADER: &str = r{hashes}\"{wgsl}\"{hashes};"
        ),
    ];
    format!("/// What it takes to draw this water.\n{AS_SHIPPED}{}", module("pub mod gpu", &items.join("\n")))
}

fn constants(plan: &Plan) -> String {
    let state = &plan.render_state;
    let (source, scene) = (state.src_factor, state.dst_factor);
    let attributes: Vec<_> =
        plan.vertex_attributes.iter().map(|attribute| (attribute.location, &attribute.name)).collect();
    let textures: String = plan.textures().map(|(binding, image)| texture(plan, binding, image)).collect();
    let mut constants = vec![
        (
            "The mesh that the shader was made for.",
            format!("GEOMETRY: Geometry = Geometry::{:?}", plan.geometry),
        ),
        ("On a plane, UV is world xz / `SIZE_M` + 0.5.", format!("SIZE_M: f32 = {:?}", plan.size_m as f32)),
        (
            "The location and name of each that the shader reads.",
            format!("ATTRIBUTES: &[(u32, &str)] = &{attributes:?}"),
        ),
        (
            "What the shader's colour and the scene's are multiplied by before they are added.",
            format!("BLEND: [BlendFactor; 2] = [BlendFactor::{source:?}, BlendFactor::{scene:?}]"),
        ),
        ("Front faces wind counter-clockwise.", format!("CULL: Cull = Cull::{:?}", state.cull_mode)),
        ("Whether the water writes depth.", format!("DEPTH_WRITE: bool = {}", state.depth_write)),
        (
            "Whether to draw depth alone first, and then pass equal depths, so that only the nearest wave is blended.",
            format!("DEPTH_PREPASS: bool = {}", state.depth_prepass),
        ),
        ("The graph's images.", format!("TEXTURES: &[Texture] = &[\n{textures}]")),
    ];
    use Picture::{Color, Depth, Normals, Reflection, Shadow, Sky};
    constants.extend([Depth, Color, Normals, Reflection, Sky, Shadow].map(|picture| {
        let (name, is_read) = (format!("{picture:?}").to_uppercase(), plan.scene_inputs.contains(&picture));
        ("Whether the shader reads this picture of the scene.", format!("READS_{name}: bool = {is_read}"))
    }));
    constants.iter().map(|(doc, item)| format!("/// {doc}\npub const {item};\n")).collect()
}

fn texture(plan: &Plan, bound: &Binding, texture: &Texture) -> String {
    let Texture { size, format, mipmaps, alpha_is_coverage, .. } = texture;
    let sampler = plan.bindings.iter().find_map(|next| match next.resource {
        Resource::Sampler(sampler) if (next.group, next.binding) == (bound.group, bound.binding + 1) => {
            let (wrap, smooth) = (sampler.address_mode, sampler.mag_filter == Filter::Linear);
            Some(format!("Some(Sampler {{ wrap: Wrap::{wrap:?}, smooth: {smooth} }})"))
        }
        _ => None,
    });
    let fields = [
        format!("binding: {}", bound.binding),
        format!("file: {:?}", texture.file.as_ref().unwrap_or(&texture.source)),
        format!("size: {size:?}"),
        format!("format: Format::{format:?}"),
        format!("srgb: {}", *format == Format::Rgba8UnormSrgb),
        format!("mipmaps: {mipmaps}"),
        format!("alpha_is_coverage: {alpha_is_coverage}"),
        format!("sampler: {}", sampler.as_deref().unwrap_or("None")),
    ];
    format!("    Texture {{\n{}    }},\n", fields.map(|field| format!("        {field},\n")).concat())
}

/// As the `host!` of `shipped/uniforms.rs` takes them.
fn host_fields() -> String {
    let host = Host::default();
    let field = |&(name, wgsl_type, offset_bytes, doc): &(&str, &str, usize, &str)| {
        let floats: &[f32] = &bytemuck::cast_slice(bytemuck::bytes_of(&host))[offset_bytes / 4..];
        let default = match wgsl_type {
            "mat4x4f" => format!("[[f32; 4]; 4] = {:?}", floats[..16].as_chunks::<4>().0),
            "vec3f" => format!("[f32; 3] = {:?}", &floats[..3]),
            "vec2f" => format!("[f32; 2] = {:?}", &floats[..2]),
            "u32" => format!("u32 = {}", floats[0].to_bits()),
            scalar => format!("{scalar} = {:?}", floats[0]),
        };
        let doc = if doc.is_empty() { String::new() } else { format!("    ///{doc}\n") };
        format!("{doc}    {name} @ {offset_bytes}: {default};\n")
    };
    Host::FIELDS.iter().map(field).collect()
}
