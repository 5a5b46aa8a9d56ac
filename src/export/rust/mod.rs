//! The surface queries as Rust source that needs only glam.

mod bed;
mod bytes;
mod mesh;
mod parameters;
mod rays;
mod texels;

use crate::codegen::Layout;
use crate::codegen::dialect::RUST;
use crate::codegen::scalar::{self, GridField, Host, indented};
use crate::compile::queries::MeshRead;
use crate::compile::{Compiled, Diagnostics};
use crate::scene::water::queried::{Attributes, WaterMesh};
use parameters::Fields;

const RESERVED: &[&str] = &["Parameters", "Grid", "Channel", "FloatChannel", "LINEAR_FROM_SRGB", "SWAYS"];

/// The mesh that a graph is compiled for.
#[derive(Clone, Copy)]
pub struct Carried<'a> {
    pub mesh: &'a WaterMesh,
    /// Whether the host draws it too, and so needs attributes that queries do not.
    pub is_drawn: bool,
}

/// The items `Parameters`, `Surface` and `SurfacePoint`, with their vectors imported from the path `glam`.
pub struct Queries {
    pub items: String,
    /// The images and the mesh that those read. They are long, so they belong at the end of a file.
    pub texels: String,
}

/// The source of `fn frame_uniform(parameters: &Parameters, seconds: f64) -> [f32; N]`, which does a shader's frame
/// work in `f64`. It stands beside [`Queries::items`].
pub fn frame_function(compiled: &Compiled, layout: &Layout) -> String {
    let (fields, count) = (Fields::new(compiled), layout.size_bytes / 4);
    let read = |uniform, component| fields.read(uniform, component);
    let work = scalar::frame_uniform(compiled, layout, &host(&read), &format!("&mut [f32; {count}]"));
    format!(
        "pub fn frame_uniform(parameters: &Parameters, seconds: f64) -> [f32; {count}] {{
    let mut floats = [0.0; {count}];
    uniform_work::fill_frame(parameters, seconds, &mut floats);
    floats
}}

{}",
        module("uniform_work", &format!("use super::Parameters;\n\n{work}"))
    )
}

pub fn queries(compiled: &Compiled, glam: &str, carried: Option<Carried>) -> Result<Queries, Diagnostics> {
    let (fields, images) = (Fields::new(compiled), texels::images(compiled)?);
    let read = |uniform, component| fields.read(uniform, component);
    let queries = scalar::queries(compiled, &host(&read), &|id| images[&id].size());
    let texels = texels::items(compiled, &images, &queries.channels)?;
    let imports = if texels.is_empty() { "" } else { "use super::texels::*;\n" };
    let (particles, on_mesh) = match carried {
        Some(_) => {
            let sways =
                format!("use super::particles::Particle;\n\npub const SWAYS: bool = {};\n", queries.sways);
            (include_str!("shipped/on_mesh.rs"), sways)
        }
        None => (include_str!("shipped/on_plane.rs"), String::new()),
    };
    let at_point = format!(
        "use super::Parameters;\n{imports}{on_mesh}\n{}\n{}",
        frame_struct(&queries),
        queries.at_point
    );
    let items = [
        format!(
            "use {glam}::{{Affine3A, Vec2, Vec3}};\n\n#[allow(unused_imports)]\npub use rays::{{OffsetBounds, RayHit}};\n"
        ),
        fields.items(),
        include_str!("shipped/surface.rs").to_owned(),
        include_str!("shipped/hull.rs").to_owned(),
        module(
            "hull",
            &include_str!("../../cpu/hull/forces.rs").replace("use glam::", &format!("use {glam}::")),
        ),
        include_str!("shipped/bed.rs").to_owned(),
        module(
            "frame_work",
            &format!("use super::Parameters;\nuse super::at_point::Frame;\n\n{}", queries.frame_work),
        ),
        module("at_point", &at_point),
        module("particles", particles),
        module("casting", include_str!("shipped/casting.rs")),
        module("rays", &rays::search(glam)),
        module("portable", include_str!("../../support/portable.rs")),
    ];
    let mut texels = if texels.is_empty() { texels } else { format!("\n{}", module("texels", &texels)) };
    texels += &format!("\n{}", module("bed", &bed::items(compiled, glam)?));
    texels +=
        &format!("\n{}", module("formula", &rays::formula(compiled, &fields, &queries, |id| &images[&id])));
    if let Some(Carried { mesh, is_drawn }) = carried {
        let is_read = |&column: &usize| {
            let reads = [0, 1].map(|way| MeshRead::Rate { way, column });
            queries
                .mesh_reads
                .iter()
                .any(|read| reads.contains(read) || *read == MeshRead::Attribute { column })
        };
        let columns =
            (0..Attributes::default().len()).filter(|column| is_drawn || *column < 3 || is_read(column));
        texels += &format!("\n{}", module("mesh_search", &mesh::search(glam)));
        texels += &format!("\n{}", module("mesh_bytes", &mesh::bytes(mesh, &columns.collect::<Vec<_>>())));
    }
    Ok(Queries { items: items.join("\n"), texels })
}

fn host<'a>(read: &'a dyn Fn(u32, u8) -> crate::codegen::tree::Expression) -> Host<'a> {
    Host { dialect: &RUST, parameters: ("&Parameters", read), reserved: RESERVED }
}

/// A game's formatter and linter leave it alone, whatever their settings.
fn module(name: &str, items: &str) -> String {
    let allowed = "dead_code, nonstandard_style, unused, clippy::all, clippy::pedantic";
    format!(
        "#[rustfmt::skip]\n#[allow({allowed})]\nmod {name} {{\n{}}}\n",
        indented(items.trim_end(), RUST.indent)
    )
}

fn frame_struct(queries: &scalar::Queries) -> String {
    let (mut members, mut zeros, mut fills) = (String::new(), String::new(), String::new());
    for (name, rows) in &queries.fields {
        let [ty, zero] =
            ["f32", "0.0"].map(|one| rows.map_or(one.to_owned(), |rows| format!("[{one}; {rows}]")));
        members += &format!("    pub {name}: {ty},\n");
        zeros += &format!("            {name}: {zero},\n");
    }
    for GridField { name, size, function, .. } in &queries.grids {
        members += &format!("    pub {name}: Grid,\n");
        zeros += &format!("            {name}: Grid::default(),\n");
        fills += &format!(
            "        self.{name} = Grid::new({size:?}, |x, y| {{
            let texel = {function}(self, x, y);
            [texel.x, texel.y, texel.z, texel.w]
        }});
"
        );
    }
    let grid = if queries.grids.is_empty() { "" } else { concat!(include_str!("shipped/grid.rs"), "\n") };
    format!(
        "{grid}/// What is the same at every point.
#[derive(Clone, Debug)]
pub struct Frame {{
{members}    pub own_bed: Option<super::HeightMap>,
    pub host_origin_m: [f64; 2],
}}

impl Frame {{
    pub fn new(parameters: &Parameters, level_m: f64, seconds: f64) -> Self {{
        let mut frame = Self {{
{zeros}            own_bed: None,
            host_origin_m: parameters.origin(),
        }};
        super::frame_work::fill_frame(parameters, level_m, seconds, &mut frame);
        frame.fill_grids();
        frame
    }}

    pub fn fill_grids(&mut self) {{
{fills}    }}
}}
"
    )
}
