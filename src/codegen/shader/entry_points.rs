//! The entry points of each pass: what a mesh supplies, and what passes from one stage to the other.

use super::{COLOR, Entries, OFFSET, Queries};
use crate::codegen::liveness::Liveness;
use crate::codegen::search;
use crate::codegen::tree::{Function, Kind};
use crate::compile::Compiled;
use crate::ir::{Input, Type};
use crate::plan::{Geometry, VertexAttribute};

/// The world y of level water.
pub const LEVEL: &str = "host.world_from_model[3].y";

/// A vertex attribute, and the input that it becomes.
struct Attribute {
    location: u32,
    name: &'static str,
    input: Input,
    doc: &'static str,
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
        "normalize(\n        mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * vertex.normal,\n    )",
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

/// An engine that draws the surface as one of its own materials. It gives `host` and the scene's readers its own way.
pub struct Guest {
    pub start: &'static str,
    /// The attribute that places the graph's bindings.
    pub graph_group: &'static str,
    /// More lines of the `Vertex` struct.
    pub vertex_members: &'static str,
    pub vertex_start: &'static str,
    /// One more flat member of the `Pixel` struct: its name, its type and its value.
    pub passed: Option<[&'static str; 3]>,
    pub fragment_start: &'static str,
    pub screen_px: &'static str,
    /// What goes before and after the pixel's colour.
    pub around_color: [&'static str; 2],
    /// For a grid or screen pass, as `fragment_start` and `screen_px`.
    pub cover_start: &'static str,
    pub cover_px: &'static str,
}

const NO_GUEST: Guest = Guest {
    start: "",
    graph_group: "",
    vertex_members: "",
    vertex_start: "",
    passed: None,
    fragment_start: "",
    screen_px: "pixel.clip_position.xy",
    around_color: ["", ""],
    cover_start: "",
    cover_px: "pixel.xy",
};

pub fn declares(name: &str) -> bool {
    matches!(
        name,
        "host"
            | "Host"
            | "frame"
            | "Frame"
            | "parameters"
            | "Parameters"
            | "Vertex"
            | "Pixel"
            | "PlacedVertex"
            | "vertex_main"
            | "fragment_main"
            | "cover_main"
            | "screen_main"
            | "surface_rest_position"
            | "surface_height"
            | "surface_particle"
            | search::LOOP
            | search::LOOP_RESULT
    )
}

pub struct Stages<'a> {
    geometry: Geometry,
    entries: &'a Entries,
    functions: &'a [Function],
    /// The per-point inputs of each entry.
    inputs: Vec<Vec<Input>>,
    guest: Option<&'a Guest>,
    attributes: Vec<&'static Attribute>,
    /// What a vertex passes to its pixels: how, under what name, of what type, and its value.
    passed: Vec<[String; 4]>,
}

impl<'a> Stages<'a> {
    pub fn new(
        compiled: &Compiled,
        live: &Liveness,
        entries: &'a Entries,
        functions: &'a [Function],
        guest: Option<&'a Guest>,
    ) -> Self {
        let read =
            |order: &Vec<_>| live.point_inputs(order).into_iter().map(|((input, _), _)| input).collect();
        let (inputs, geometry): (Vec<Vec<Input>>, _) =
            (live.entries.iter().map(read).collect(), compiled.geometry);
        let at_pixel = |input| inputs[COLOR].contains(&input);
        // A pixel finds its own footprint, from its neighbours' rest positions.
        let is_passed = |input| match input {
            Input::RestPosition => at_pixel(input) || at_pixel(Input::Footprint),
            _ => input != Input::Footprint && at_pixel(input),
        };
        let is_read =
            |input| is_passed(input) || (geometry != Geometry::Flat && inputs[OFFSET].contains(&input));
        let smooth =
            [Input::RestPosition, Input::Position].into_iter().chain(ATTRIBUTES.iter().map(|a| a.input));
        let smooth = smooth.filter(|&input| is_passed(input)).map(|input| {
            ["", input.name(), Type::float(input.width()).name(), input.name()].map(String::from)
        });
        let mut passed: Vec<[String; 4]> = smooth.collect();

        let flat = |[name, ty, value]: [&str; 3]| ["@interpolate(flat) ", name, ty, value].map(String::from);
        let totals = entries.totals.map_or(&[][..], |totals| &functions[totals].members);
        for (index, &total) in entries.list[COLOR].given.iter().enumerate() {
            let name = totals.get(index).map_or("total", |(name, _)| name);
            let value = if totals.is_empty() { "totals".to_owned() } else { format!("totals.{name}") };
            passed.push(flat([&format!("flat_{name}"), live.program.ty(total).name(), &value]));
        }
        passed.extend(guest.and_then(|guest| guest.passed).map(flat));
        let attributes = ATTRIBUTES.iter().filter(|attribute| is_read(attribute.input)).collect();
        Self { geometry, entries, functions, inputs, guest, attributes, passed }
    }

    pub fn attributes(&self) -> Vec<VertexAttribute> {
        let attribute = |location, name: &str, width: u8, doc: &str| VertexAttribute {
            location,
            name: name.to_owned(),
            format: ["float32", "float32x2", "float32x3", "float32x4"][usize::from(width) - 1].to_owned(),
            doc: doc.to_owned(),
        };
        let others = self.attributes.iter().map(|a| attribute(a.location, a.name, a.input.width(), a.doc));
        [attribute(0, "position", 3, "At rest, in model space.")].into_iter().chain(others).collect()
    }

    /// A call of an entry. `argument` gives each input, unless that is a variable of its own name.
    fn call(&self, entry: usize, argument: impl Fn(Input) -> Option<&'a str>) -> String {
        let arguments: Vec<&str> =
            self.inputs[entry].iter().map(|&input| argument(input).unwrap_or(input.name())).collect();
        format!("{}({})", self.functions[entry].name, arguments.join(", "))
    }

    pub fn queries(&self, queries: Queries) -> String {
        if queries == Queries::None {
            return String::new();
        }
        let in_query = |entry| self.call(entry, |input| (input == Input::Footprint).then_some("0.0"));
        let mut out = format!(
            "fn surface_rest_position(xz: vec2f) -> vec3f {{
    let rest = {}(xz.x, xz.y);
    return vec3f(rest.x, {LEVEL}, rest.z);
}}

// The world y of the surface above or below a world x and z.
fn surface_height(xz: vec2f) -> f32 {{
    let rest_position = surface_rest_position(xz);
    return rest_position.y + {}.y;
}}

",
            search::LOOP,
            in_query(OFFSET)
        );
        if let Some(entry) = self.entries.particle
            && let Some(Kind::Struct(result)) = &self.functions[entry].result
        {
            out += &format!(
                "fn surface_particle(rest_position: vec3f) -> {result} {{\n    return {};\n}}\n\n",
                in_query(entry)
            );
        }
        out
    }

    pub fn entry_points(&self) -> String {
        self.structs() + &self.vertex_main() + &self.fragment_main() + &self.other_passes()
    }

    fn guest(&self) -> &'a Guest {
        self.guest.unwrap_or(&NO_GUEST)
    }

    fn structs(&self) -> String {
        let attribute = |a: &&Attribute| {
            format!(
                "    // {}\n    @location({}) {}: {},\n",
                a.doc,
                a.location,
                a.name,
                Type::float(a.input.width()).name()
            )
        };
        let attributes: String = self.attributes.iter().map(attribute).collect();
        let member = |(location, [how, name, ty, _]): (usize, &[String; 4])| {
            format!("    @location({location}) {how}{name}: {ty},\n")
        };
        let passed: String = self.passed.iter().enumerate().map(member).collect();
        // There are two, since GLSL refuses an invariant input.
        format!(
            "struct Vertex {{
{}    @location(0) position: vec3f,
{attributes}}}

// Invariant, so that a depth prepass puts each vertex in the very same place.
struct PlacedVertex {{
    @builtin(position) @invariant clip_position: vec4f,
{passed}}}

struct Pixel {{
    @builtin(position) clip_position: vec4f,
{passed}}}

",
            self.guest().vertex_members
        )
    }

    fn vertex_main(&self) -> String {
        let mut out = format!(
            "@vertex\nfn vertex_main(vertex: Vertex) -> PlacedVertex {{\n{}",
            self.guest().vertex_start
        );
        out += "    let rest_position = (host.world_from_model * vec4f(vertex.position, 1.0)).xyz;\n";
        if self.attributes.iter().any(|attribute| attribute.in_world.contains("axes")) {
            out += "    let model = host.world_from_model;\n";
            out += "    let axes = mat3x3f(model[0].xyz, model[1].xyz, model[2].xyz);\n";
        }
        out.extend(
            self.attributes.iter().flat_map(|a| ["    let ", a.input.name(), " = ", a.in_world, ";\n"]),
        );
        out += "    let position = rest_position";
        if self.geometry != Geometry::Flat {
            out.extend([" + ", &self.call(OFFSET, |_| None)]);
        }
        out.extend(
            self.entries.totals.map(|totals| format!(";\n    let totals = {}", self.call(totals, |_| None))),
        );
        out += ";\n    return PlacedVertex(\n        host.clip_from_world * vec4f(position, 1.0),\n";
        out.extend(self.passed.iter().flat_map(|[.., value]| ["        ", value, ",\n"]));
        out + "    );\n}\n\n"
    }

    fn fragment_main(&self) -> String {
        let (at_pixel, guest) = (&self.inputs[COLOR], self.guest());
        let facing = if at_pixel.contains(&Input::FrontFacing) {
            ", @builtin(front_facing) front_facing: bool"
        } else {
            ""
        };
        let mut out = format!(
            "@fragment\nfn fragment_main(pixel: Pixel{facing}) -> @location(0) vec4f {{\n{}",
            guest.fragment_start
        );
        if at_pixel.contains(&Input::Footprint) {
            let rest = if self.geometry == Geometry::Mesh {
                "pixel.rest_position"
            } else {
                "pixel.rest_position.xz"
            };
            out += &format!("    let across = dpdx({rest});\n    let down = dpdy({rest});\n");
            out += "    let footprint_m = sqrt(max(dot(across, across), dot(down, down)));\n";
        }
        let argument = |input: &Input| match input {
            Input::Footprint => "footprint_m".to_owned(),
            Input::RestNormal => "normalize(pixel.rest_normal)".to_owned(),
            Input::ScreenPosition => guest.screen_px.to_owned(),
            Input::FrontFacing => "f32(front_facing)".to_owned(),
            _ => format!("pixel.{}", input.name()),
        };
        let totals =
            self.passed.iter().filter(|[how, ..]| !how.is_empty()).take(self.entries.list[COLOR].given.len());
        let arguments =
            at_pixel.iter().map(argument).chain(totals.map(|[_, name, ..]| format!("pixel.{name}")));
        let arguments: String = arguments.map(|argument| format!("        {argument},\n")).collect();
        let [before, after] = guest.around_color;
        out + &format!("    return {before}surface_color(\n{arguments}    ){after};\n}}\n")
    }

    fn other_passes(&self) -> String {
        let &Guest { cover_start, cover_px, .. } = self.guest();
        let main = |name: &str, body: &str| {
            format!(
                "\n@fragment\nfn {name}_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {{\n{cover_start}{body}}}\n"
            )
        };
        let grids =
            std::collections::BTreeSet::from_iter(self.entries.grids.iter().map(|&(.., entry)| entry));
        let fill = |entry: usize| {
            main(
                &self.functions[entry].name,
                &format!("    return {};\n", self.call(entry, |_| Some("floor(pixel.xy)"))),
            )
        };
        let cover = |entry: usize| {
            let cover = self.call(entry, |_| Some(cover_px));
            let drawn = "    let drawn = textureLoad(drawn_texture, vec2i(pixel.xy), 0);\n";
            main(
                "screen",
                &format!(
                    "{drawn}    let cover = {cover};\n    return vec4f(mix(drawn.rgb, cover.rgb, cover.a), drawn.a);\n"
                ),
            )
        };
        let mains: String = grids.into_iter().map(fill).chain(self.entries.screen.map(cover)).collect();
        if mains.is_empty() { mains } else { format!("\n{}{mains}", include_str!("helpers/cover.wgsl")) }
    }
}
