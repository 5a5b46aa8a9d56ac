//! The `gpu` module of a Rust export: the structs that a shader reads, and a description of the rest.

use super::manifest::Manifest;
use super::template::fill;
use super::{Export, rust};
use crate::codegen::{Field, TextureBinding};
use crate::codegen::{FrameProgram, Shader};
use crate::plan::host::Host;
use crate::plan::{DDS_HEADER_BYTES, Picture, Resource, Texture as TextureFile};
use crate::texture::Format;

/// `Frame`, the graph's textures and its render state: what every Rust host needs.
pub fn graph_items(export: &Export, shader: &Shader, manifest: &Manifest) -> String {
    let state = &manifest.plan.render_state;
    let reads = |input: Picture| manifest.plan.scene_inputs.contains(&input).to_string();
    let attributes = manifest.plan.vertex_attributes.iter().map(|attribute| {
        format!("    // {}\n    ({}, {:?}),\n", attribute.doc, attribute.location, attribute.name)
    });
    let holes = [
        ("frame", frame(export, shader)),
        ("textures", textures(shader, manifest)),
        ("dds_header_bytes", DDS_HEADER_BYTES.to_string()),
        ("attributes", attributes.collect()),
        ("geometry", format!("{:?}", shader.geometry)),
        ("size_m", format!("{:?}", manifest.plan.size_m as f32)),
        ("source", format!("{:?}", state.src_factor)),
        ("destination", format!("{:?}", state.dst_factor)),
        ("cull", format!("{:?}", state.cull_mode)),
        ("depth_write", state.depth_write.to_string()),
        ("depth_prepass", state.depth_prepass.to_string()),
        ("depth", reads(Picture::Depth)),
        ("color", reads(Picture::Color)),
        ("normals", reads(Picture::Normals)),
        ("reflection", reads(Picture::Reflection)),
        ("sky", reads(Picture::Sky)),
        ("shadow", reads(Picture::Shadow)),
    ];
    fill(include_str!("graph.rs.in"), &holes)
}

/// The shader itself and `Host`, for a program that makes its own pipeline.
pub fn host_items(wgsl: &str) -> String {
    let member = |&(name, wgsl_type, offset_bytes, doc): &(&str, &str, usize, &str)| {
        let (rust_type, size_bytes) = match wgsl_type {
            "mat4x4f" => ("[[f32; 4]; 4]", 64),
            "vec3f" => ("[f32; 3]", 12),
            "vec2f" => ("[f32; 2]", 8),
            scalar => (scalar, 4),
        };
        let (name, rust_type, doc) = (name.to_owned(), rust_type.to_owned(), doc.trim().to_owned());
        Member { name, rust_type, offset_bytes: offset_bytes as u32, size_bytes, doc }
    };
    let members: Vec<Member> = Host::FIELDS.iter().map(member).collect();
    // More hashes than the shader has in a row, whatever a code node holds.
    let hashes = "#".repeat(wgsl.split(|letter| letter != '#').map(str::len).max().unwrap_or(0) + 1);
    let holes = [
        ("host", uniform_struct("Host", &members, size_of::<Host>() as u32)),
        ("shader", format!("r{hashes}\"{wgsl}\"{hashes}")),
    ];
    fill(include_str!("host.rs.in"), &holes)
}

struct Member {
    name: String,
    rust_type: String,
    offset_bytes: u32,
    size_bytes: u32,
    doc: String,
}

/// Where WGSL leaves a gap between members or after them: the name of what fills it, and its length in floats.
fn padding(members: &[Member], size_bytes: u32) -> Vec<Option<(String, u32)>> {
    let ends = [0].into_iter().chain(members.iter().map(|member| member.offset_bytes + member.size_bytes));
    let starts = members.iter().map(|member| member.offset_bytes).chain([size_bytes]);
    ends.zip(starts)
        .map(|(end, start)| (start > end).then(|| (format!("_padding_{end}"), (start - end) / 4)))
        .collect()
}

fn uniform_struct(name: &str, members: &[Member], size_bytes: u32) -> String {
    let (mut fields, mut checks, mut words) = (String::new(), String::new(), String::new());
    for (index, gap) in padding(members, size_bytes).into_iter().enumerate() {
        fields.extend(gap.map(|(gap, floats)| format!("    pub {gap}: [f32; {floats}],\n")));
        let Some(Member { name: field, rust_type, offset_bytes, doc, .. }) = members.get(index) else {
            continue;
        };
        fields.extend((!doc.is_empty()).then(|| format!("    /// {doc}\n")));
        fields += &format!("    pub {field}: {rust_type},\n");
        checks += &format!("    assert!(core::mem::offset_of!({name}, {field}) == {offset_bytes});\n");
        words += &format!("        self.{field}.write_to(&mut bytes[{offset_bytes}..]);\n");
    }
    let holes = [
        ("name", name.to_owned()),
        ("fields", fields),
        ("checks", checks),
        ("words", words),
        ("size", size_bytes.to_string()),
    ];
    fill(include_str!("struct.rs.in"), &holes)
}

fn frame(export: &Export, shader: &Shader) -> String {
    let layout = &shader.layout;
    let mut names = rust::Names::for_fields();
    let member = |field: &Field| Member {
        name: names.name(&field.name),
        rust_type: match (field.rows, field.width) {
            (Some(rows), _) => format!("[[f32; 4]; {rows}]"),
            (None, 1) => "f32".into(),
            (None, width) => format!("[f32; {width}]"),
        },
        offset_bytes: field.offset_bytes,
        size_bytes: 4 * u32::from(field.width) * field.rows.unwrap_or(1),
        doc: String::new(),
    };
    let members: Vec<Member> = layout.fields.iter().map(member).collect();

    let program = FrameProgram::new(&export.compiled, layout);
    let rust::Code { lines, outputs } = rust::frame_code(&export.compiled, &program.tape);
    let mut floats = vec!["0.0".to_owned(); layout.size_bytes as usize / 4];
    for (&place, output) in program.places.iter().zip(outputs) {
        floats[place as usize] = format!("narrow({output})");
    }
    let list = |floats: &[String]| format!("[{}]", floats.join(", "));
    let mut values = String::new();
    for (field, Member { name, offset_bytes, size_bytes, .. }) in layout.fields.iter().zip(&members) {
        let own = &floats[*offset_bytes as usize / 4..][..*size_bytes as usize / 4];
        let rows =
            || own.chunks(4).map(|row| format!("                {},\n", list(row))).collect::<String>();
        let value = match (field.rows, own) {
            (Some(_), _) => format!("[\n{}            ]", rows()),
            (None, [single]) => single.clone(),
            (None, _) => list(own),
        };
        values += &format!("            {name}: {value},\n");
    }
    for (gap, floats) in padding(&members, layout.size_bytes).into_iter().flatten() {
        values += &format!("            {gap}: [0.0; {floats}],\n");
    }
    let holes = [
        ("struct", uniform_struct("Frame", &members, layout.size_bytes)),
        ("body", rust::indented(&lines, 2)),
        ("values", values),
    ];
    fill(include_str!("frame.rs.in"), &holes)
}

fn textures(shader: &Shader, manifest: &Manifest) -> String {
    let files = manifest.plan.bindings.iter().filter_map(|binding| match &binding.resource {
        Resource::Texture(file) => Some(file),
        _ => None,
    });
    let item = |(bound, file): (&TextureBinding, &TextureFile)| {
        let (TextureBinding { binding, texture, mipmaps, .. }, format) = (bound, bound.texture.format());
        let sampler = match bound.own_sampler() {
            Some(_) => {
                format!("Some(Sampler {{ wrap: Wrap::{:?}, smooth: {} }})", texture.wrap, texture.smooth)
            }
            None => "None".to_owned(),
        };
        let fields = [
            format!("binding: {binding}"),
            format!("file: {:?}", file.file.as_ref().unwrap_or(&file.source)),
            format!("size: {:?}", file.size),
            format!("format: Format::{format:?}"),
            format!("srgb: {}", format == Format::Rgba8UnormSrgb),
            format!("mipmaps: {mipmaps}"),
            format!("alpha_is_coverage: {}", texture.alpha_is_coverage),
            format!("sampler: {sampler}"),
        ];
        format!("    Texture {{\n{}    }},\n", fields.map(|field| format!("        {field},\n")).concat())
    };
    shader.textures.iter().zip(files).map(item).collect()
}

/// Wraps items in the `gpu` module. They are not indented, since the shader's text is among them.
pub fn module(items: &str) -> String {
    fill(include_str!("module.rs.in"), &[("items", items)])
}
