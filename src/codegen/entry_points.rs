//! `vertex_main` and `fragment_main`: what a mesh supplies, and what passes from one stage to the other.

use super::module::{Core, STEADY, SteadyValue};
use super::steady::MOST_LOCATIONS;
use super::{push, type_name};
use crate::compile::Geometry;
use crate::ir::{Input, Type};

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

/// Where a host's entry points differ from plain WGSL's.
pub struct Hooks {
    /// More lines of the `Vertex` struct.
    pub vertex_members: &'static str,
    pub vertex_start: &'static str,
    /// One more flat member of the `Pixel` struct: its name, its type and its value.
    pub passed: Option<[&'static str; 3]>,
    pub fragment_start: &'static str,
    pub screen_px: &'static str,
    /// What goes before and after the pixel's colour.
    pub around_color: [&'static str; 2],
}

pub(super) const PLAIN: Hooks = Hooks {
    vertex_members: "",
    vertex_start: "",
    passed: None,
    fragment_start: "",
    screen_px: "pixel.clip_position.xy",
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
    // A pixel finds its own footprint.
    let is_passed =
        |attribute: &&Attribute| attribute.input != Input::Footprint && at_pixel.contains(&attribute.input);
    let is_read = |attribute: &&Attribute| {
        is_passed(attribute) || (geometry != Geometry::Flat && at_vertex.contains(&attribute.input))
    };
    let attributes: Vec<&Attribute> = ATTRIBUTES.iter().filter(is_read).collect();
    let mut passed: Vec<Input> = attributes.iter().copied().filter(is_passed).map(|a| a.input).collect();
    if at_pixel.contains(&Input::Position) {
        passed.insert(0, Input::Position);
    }
    if at_pixel.contains(&Input::RestPosition) || at_pixel.contains(&Input::Footprint) {
        passed.insert(0, Input::RestPosition);
    }
    let stages = Stages { geometry, core, hooks, attributes, passed };
    stages.push_structs(out);
    stages.push_vertex_main(out);
    stages.push_fragment_main(out);
    stages.attributes
}

struct Stages<'a> {
    geometry: Geometry,
    core: &'a Core,
    hooks: &'a Hooks,
    attributes: Vec<&'static Attribute>,
    /// The inputs that are interpolated.
    passed: Vec<Input>,
}

const STEADY_MEMBERS: [&str; MOST_LOCATIONS] =
    ["steady_0", "steady_1", "steady_2", "steady_3", "steady_4", "steady_5"];

fn floats(width: u8) -> &'static str {
    type_name(Type::float(width))
}

fn total_width(location: &[SteadyValue]) -> u8 {
    location.iter().map(|value| value.width).sum()
}

impl Stages<'_> {
    fn push_structs(&self, out: &mut String) {
        let mut number = itoa::Buffer::new();
        push!(out, "struct Vertex {\n", self.hooks.vertex_members, "    @location(0) position: vec3f,\n");
        for attribute in &self.attributes {
            push!(out, "    // ", attribute.doc, "\n    @location(", number.format(attribute.location), ") ");
            push!(out, attribute.name, ": ", floats(attribute.input.width()), ",\n");
        }
        out.push_str("}\n\n// Invariant, so that a depth prepass puts each vertex in the very same place.\n");
        self.push_passed(out, "PlacedVertex", "@invariant ");
        // GLSL refuses an invariant input.
        self.push_passed(out, "Pixel", "");
    }

    /// A struct of what passes from one stage to the other.
    fn push_passed(&self, out: &mut String, name: &str, invariance: &str) {
        let mut number = itoa::Buffer::new();
        push!(out, "struct ", name, " {\n    @builtin(position) ", invariance, "clip_position: vec4f,\n");
        let smooth = self.passed.iter().map(|input| ("", input.name(), floats(input.width())));
        let steady = (STEADY_MEMBERS.into_iter().zip(&self.core.steady))
            .map(|(name, location)| (name, floats(total_width(location))));
        let hooked = self.hooks.passed.map(|[name, ty, _]| (name, ty));
        let flat = steady.chain(hooked).map(|(name, ty)| ("@interpolate(flat) ", name, ty));
        for (location, (how, name, ty)) in smooth.chain(flat).enumerate() {
            push!(out, "    @location(", number.format(location), ") ", how, name, ": ", ty, ",\n");
        }
        out.push_str("}\n\n");
    }

    fn push_vertex_main(&self, out: &mut String) {
        push!(out, "@vertex\nfn vertex_main(vertex: Vertex) -> PlacedVertex {\n", self.hooks.vertex_start);
        out.push_str("    let rest_position = (host.world_from_model * vec4f(vertex.position, 1.0)).xyz;\n");
        if self.attributes.iter().any(|attribute| attribute.in_world.contains("axes")) {
            out.push_str("    let model = host.world_from_model;\n");
            out.push_str("    let axes = mat3x3f(model[0].xyz, model[1].xyz, model[2].xyz);\n");
        }
        for attribute in &self.attributes {
            push!(out, "    let ", attribute.input.name(), " = ", attribute.in_world, ";\n");
        }
        out.push_str("    let position = rest_position");
        if self.geometry != Geometry::Flat {
            let arguments: Vec<&str> = self.core.inputs[0].iter().map(|input| input.name()).collect();
            push!(out, " + surface_offset(", &arguments.join(", "), ")");
        }
        if !self.core.steady.is_empty() {
            push!(out, ";\n    let steady = ", STEADY, "()");
        }
        out.push_str(";\n    return PlacedVertex(\n        host.clip_from_world * vec4f(position, 1.0),\n");
        self.passed.iter().for_each(|input| push!(out, "        ", input.name(), ",\n"));
        for location in &self.core.steady {
            let is_packed = location.len() > 1;
            push!(out, "        ", if is_packed { floats(total_width(location)) } else { "" });
            for (index, value) in location.iter().enumerate() {
                let before = if index > 0 {
                    ", "
                } else if is_packed {
                    "("
                } else {
                    ""
                };
                push!(out, before, "steady", if value.member.is_empty() { "" } else { "." }, &value.member);
            }
            out.push_str(if is_packed { "),\n" } else { ",\n" });
        }
        self.hooks.passed.iter().for_each(|[.., value]| push!(out, "        ", value, ",\n"));
        out.push_str("    );\n}\n\n");
    }

    fn push_fragment_main(&self, out: &mut String) {
        let (at_pixel, hooks) = (&self.core.inputs[1], self.hooks);
        out.push_str("@fragment\nfn fragment_main(pixel: Pixel");
        if at_pixel.contains(&Input::FrontFacing) {
            out.push_str(", @builtin(front_facing) front_facing: bool");
        }
        push!(out, ") -> @location(0) vec4f {\n", hooks.fragment_start);
        if at_pixel.contains(&Input::Footprint) {
            let is_mesh = self.geometry == Geometry::Mesh;
            let rest = if is_mesh { "pixel.rest_position" } else { "pixel.rest_position.xz" };
            push!(out, "    let across = dpdx(", rest, ");\n    let down = dpdy(", rest, ");\n");
            out.push_str("    let footprint_m = sqrt(max(dot(across, across), dot(down, down)));\n");
        }
        push!(out, "    return ", hooks.around_color[0], "surface_color(\n");
        for input in at_pixel {
            out.push_str("        ");
            match input {
                Input::Footprint => out.push_str("footprint_m"),
                Input::RestNormal => out.push_str("normalize(pixel.rest_normal)"),
                Input::ScreenPosition => out.push_str(hooks.screen_px),
                Input::FrontFacing => out.push_str("f32(front_facing)"),
                _ => push!(out, "pixel.", input.name()),
            }
            out.push_str(",\n");
        }
        for (name, location) in STEADY_MEMBERS.into_iter().zip(&self.core.steady) {
            let mut letters = "xyzw";
            for value in location {
                let own;
                (own, letters) = letters.split_at(value.width.into());
                let [dot, own] = if location.len() > 1 { [".", own] } else { [""; 2] };
                push!(out, "        pixel.", name, dot, own, ",\n");
            }
        }
        push!(out, "    )", hooks.around_color[1], ";\n}\n");
    }
}
