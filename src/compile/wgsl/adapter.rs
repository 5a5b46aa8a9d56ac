//! A whole shader for wgpu or a browser: bindings and entry points around a [`Core`].

use std::collections::BTreeSet;
use std::ops::Range;

use super::layout::Layout;
use super::module::{Core, Entry, TextureBinding};
use super::{FrameWork, push, type_name};
use crate::compile::host::{self, Host};
use crate::compile::{Compiled, Geometry, RenderState};
use crate::ir::{Input, Origin, Program, SceneRead, Type};

/// Its entry points are `vertex_main` and `fragment_main`. Group 0 is described in [`host`]. Group 1 has the
/// graph's uniform at binding 0, then texture `i` at `1 + 2i` and its sampler at `2 + 2i`.
#[derive(Clone, Debug)]
pub struct Shader {
    pub wgsl: String,
    pub layout: Layout,
    pub textures: Vec<TextureBinding>,
    pub scene_reads: BTreeSet<SceneRead>,
    /// The vertex attributes that it reads, beside the position at location 0.
    pub attributes: Vec<&'static Attribute>,
    pub state: RenderState,
    pub geometry: Geometry,
    statements: Vec<(u32, Origin)>,
}

/// A vertex attribute, and the input that it becomes.
#[derive(Debug, PartialEq)]
pub struct Attribute {
    pub location: u32,
    pub name: &'static str,
    pub input: Input,
    pub doc: &'static str,
    /// The input, in the vertex stage.
    in_world: &'static str,
}

const fn attribute(
    location: u32,
    name: &'static str,
    input: Input,
    doc: &'static str,
    in_world: &'static str,
) -> Attribute {
    Attribute { location, name, input, doc, in_world }
}

static ATTRIBUTES: [Attribute; 6] = [
    attribute(
        1,
        "cell_m",
        Input::Footprint,
        "The size of the mesh's cells here; 0 keeps all detail.",
        "vertex.cell_m",
    ),
    attribute(
        2,
        "normal",
        Input::RestNormal,
        "In model space.",
        "normalize(mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * vertex.normal)",
    ),
    attribute(3, "uv", Input::MeshUv, "(0, 0) is the top left.", "vertex.uv"),
    attribute(
        4,
        "position_per_u",
        Input::PositionPerU,
        "How position changes with U.",
        "axes * vertex.position_per_u",
    ),
    attribute(
        5,
        "position_per_v",
        Input::PositionPerV,
        "How position changes with V.",
        "axes * vertex.position_per_v",
    ),
    attribute(6, "color", Input::VertexColor, "Linear RGBA.", "vertex.color"),
];

impl Compiled {
    /// The two functions that every host calls: `surface_offset`, then `surface_color`.
    pub fn entries(&self) -> Vec<Entry<'static>> {
        vec![
            Entry {
                name: "surface_offset",
                doc: "How far the surface moves from rest, in world metres.",
                results: vec![("offset", self.offset)],
                discard: None,
            },
            Entry {
                name: "surface_color",
                doc: "Linear light, with straight alpha.",
                results: vec![("color", self.color)],
                discard: (self.program.number(self.discard) != Some(0.0)).then_some(self.discard),
            },
        ]
    }

    pub fn shader(&self, frame_work: FrameWork) -> Shader {
        let core = Core::new(self, &self.program, &self.entries(), frame_work, &[]);
        Shader::new(self, core, frame_work, "")
    }
}

impl Core {
    /// The declarations that the core refers to, bound as [`Shader`] describes.
    pub fn push_bindings(&self, out: &mut String, frame_work: FrameWork) {
        let mut number = itoa::Buffer::new();
        push!(out, Host::WGSL, "\n@group(0) @binding(0) var<uniform> host: Host;\n");
        let bindings: BTreeSet<_> =
            self.scene_reads.iter().flat_map(|&read| host::reader(read).bindings).collect();
        for binding in bindings {
            push!(out, "// ", binding.doc, "\n@group(0) @binding(", number.format(binding.binding), ") var ");
            push!(out, binding.name, ": ", binding.wgsl_type, ";\n");
        }
        out.push('\n');
        self.push_graph_bindings(out, frame_work, "@group(1)");
        self.scene_reads.iter().for_each(|&read| push!(out, host::reader(read).wgsl, "\n"));
    }

    /// The graph's own uniform, textures and samplers. `group` is the attribute that places them.
    pub fn push_graph_bindings(&self, out: &mut String, frame_work: FrameWork, group: &str) {
        let mut number = itoa::Buffer::new();
        if !self.layout.fields.is_empty() {
            let (name, ty) = frame_work.uniform_names();
            self.layout.push_struct(out, ty);
            push!(out, group, " @binding(0) var<uniform> ", name, ": ", ty, ";\n");
        }
        for (index, texture) in self.textures.iter().enumerate() {
            push!(out, group, " @binding(", number.format(1 + 2 * index), ") var ");
            push!(out, &texture.name, ": texture_2d<f32>;\n");
            if let Some(sampler) = &texture.sampler {
                push!(
                    out,
                    group,
                    " @binding(",
                    number.format(2 + 2 * index),
                    ") var ",
                    sampler,
                    ": sampler;\n"
                );
            }
        }
        if !out.ends_with("\n\n") {
            out.push('\n');
        }
    }
}

impl Shader {
    /// The core's first two entries are [`Compiled::entries`]. The text starts with `header`.
    pub fn new(compiled: &Compiled, mut core: Core, frame_work: FrameWork, header: &str) -> Self {
        let mut wgsl = String::with_capacity(header.len() + core.wgsl.len() + 4096);
        wgsl.push_str(header);
        core.push_bindings(&mut wgsl, frame_work);
        core.statements.iter_mut().for_each(|(start, _)| *start += wgsl.len() as u32);
        wgsl.push_str(&core.wgsl);
        let attributes = push_entry_points(&mut wgsl, compiled.geometry, &core, &PLAIN);
        let Core { layout, textures, scene_reads, statements, .. } = core;
        let (state, geometry) = (compiled.state, compiled.geometry);
        Self { wgsl, layout, textures, scene_reads, attributes, state, geometry, statements }
    }

    /// The bytes of each line that a node is behind, with the node's id. A subgraph's lines belong to its first use.
    pub fn lines<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        self.statements.iter().map(|&(start, origin)| {
            let start = start as usize;
            (
                start..start + self.wgsl[start..].find('\n').unwrap_or(0),
                program.node_id(program.outermost(origin)),
            )
        })
    }
}

/// Where a host's entry points differ from plain WGSL's.
pub struct Hooks {
    /// More lines of the `Vertex` struct.
    pub vertex_members: &'static str,
    pub vertex_start: &'static str,
    /// One more member of the `Pixel` struct, and its value.
    pub passed: Option<(&'static str, &'static str)>,
    pub fragment_start: &'static str,
    pub screen_uv: &'static str,
    /// What goes before and after the pixel's colour.
    pub around_color: [&'static str; 2],
}

const PLAIN: Hooks = Hooks {
    vertex_members: "",
    vertex_start: "",
    passed: None,
    fragment_start: "",
    screen_uv: "pixel.clip_position.xy / host.viewport_px",
    around_color: ["", ""],
};

/// Appends `vertex_main` and `fragment_main`, and lists the attributes that they read beside the position.
pub fn push_entry_points(
    out: &mut String,
    geometry: Geometry,
    core: &Core,
    hooks: &Hooks,
) -> Vec<&'static Attribute> {
    let (at_vertex, at_pixel) = (&core.inputs[0], &core.inputs[1]);
    let mut number = itoa::Buffer::new();
    let type_of = |input: Input| type_name(Type::float(input.width()));
    let displaces = geometry != Geometry::Flat;
    // A pixel finds its own footprint.
    let is_passed =
        |attribute: &&Attribute| attribute.input != Input::Footprint && at_pixel.contains(&attribute.input);
    let is_read =
        |attribute: &&Attribute| is_passed(attribute) || (displaces && at_vertex.contains(&attribute.input));
    let attributes: Vec<&Attribute> = ATTRIBUTES.iter().filter(is_read).collect();
    let mut passed: Vec<Input> = attributes.iter().copied().filter(is_passed).map(|a| a.input).collect();
    if at_pixel.contains(&Input::Position) {
        passed.insert(0, Input::Position);
    }
    if at_pixel.contains(&Input::RestPosition) || at_pixel.contains(&Input::Footprint) {
        passed.insert(0, Input::RestPosition);
    }

    push!(out, "struct Vertex {\n", hooks.vertex_members, "    @location(0) position: vec3f,\n");
    for attribute in &attributes {
        push!(out, "    // ", attribute.doc, "\n    @location(", number.format(attribute.location), ") ");
        push!(out, attribute.name, ": ", type_of(attribute.input), ",\n");
    }
    out.push_str("}\n\nstruct Pixel {\n    @builtin(position) clip_position: vec4f,\n");
    for (location, input) in passed.iter().enumerate() {
        push!(
            out,
            "    @location(",
            number.format(location),
            ") ",
            input.name(),
            ": ",
            type_of(*input),
            ",\n"
        );
    }
    if let Some((member, _)) = hooks.passed {
        push!(out, "    @location(", number.format(passed.len()), ") ", member, ",\n");
    }
    push!(out, "}\n\n@vertex\nfn vertex_main(vertex: Vertex) -> Pixel {\n", hooks.vertex_start);
    out.push_str("    let rest_position = (host.world_from_model * vec4f(vertex.position, 1.0)).xyz;\n");
    if attributes.iter().any(|attribute| attribute.in_world.contains("axes")) {
        out.push_str("    let model = host.world_from_model;\n    let axes = mat3x3f(model[0].xyz, model[1].xyz, model[2].xyz);\n");
    }
    attributes.iter().for_each(|attribute| {
        push!(out, "    let ", attribute.input.name(), " = ", attribute.in_world, ";\n")
    });
    out.push_str("    let position = rest_position");
    if displaces {
        push!(
            out,
            " + surface_offset(",
            &at_vertex.iter().map(|input| input.name()).collect::<Vec<_>>().join(", "),
            ")"
        );
    }
    out.push_str(";\n    return Pixel(host.clip_from_world * vec4f(position, 1.0)");
    passed.iter().for_each(|input| push!(out, ", ", input.name()));
    hooks.passed.iter().for_each(|(_, value)| push!(out, ", ", value));
    out.push_str(");\n}\n\n@fragment\nfn fragment_main(pixel: Pixel");
    if at_pixel.contains(&Input::FrontFacing) {
        out.push_str(", @builtin(front_facing) front_facing: bool");
    }
    push!(out, ") -> @location(0) vec4f {\n", hooks.fragment_start);
    if at_pixel.contains(&Input::Footprint) {
        let rest = if geometry == Geometry::Mesh { "pixel.rest_position" } else { "pixel.rest_position.xz" };
        push!(out, "    let across = dpdx(", rest, ");\n    let down = dpdy(", rest, ");\n");
        out.push_str("    let footprint_m = sqrt(max(dot(across, across), dot(down, down)));\n");
    }
    push!(out, "    return ", hooks.around_color[0], "surface_color(");
    for (index, input) in at_pixel.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        match input {
            Input::Footprint => out.push_str("footprint_m"),
            Input::RestNormal => out.push_str("normalize(pixel.rest_normal)"),
            Input::ScreenUv => out.push_str(hooks.screen_uv),
            Input::FrontFacing => out.push_str("f32(front_facing)"),
            _ => push!(out, "pixel.", input.name()),
        }
    }
    push!(out, ")", hooks.around_color[1], ";\n}\n");
    attributes
}
