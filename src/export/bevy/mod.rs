//! The `bevy` target: a Rust module with a plugin, a material, its shaders and the surface queries.
//!
//! The files in `runtime` are shipped as they are. Bevy does not export its `wgpu`, so they cannot use `gpu`.

mod graph;
mod images;
mod shader;
mod sky;

use super::header::credit;
use super::output::{Output, Place};
use super::wgsl::validated;
use super::{Export, rust};
use crate::codegen::FrameWork;
use crate::graph::FileError;

macro_rules! runtime {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("runtime/", $name)))),*]
    };
}

/// The main file comes last.
const RUNTIME: &[(&str, &str)] = &runtime![
    "bindings.rs",
    "cameras.rs",
    "component.rs",
    "floater.rs",
    "grids.rs",
    "images.rs",
    "material.rs",
    "mesh.rs",
    "passes.rs",
    "plan.rs",
    "readers.wesl",
    "screen.rs",
    "shaders.rs",
    "sky.rs",
    "twin.rs",
    "update.rs",
    "view.wesl",
    "mod.rs"
];
/// It has longer lines than a game's `rustfmt` would leave.
const SCHEDULE: &str =
    concat!("#![cfg_attr(rustfmt, rustfmt::skip)]\n", include_str!("../../plan/schedule.rs"));

pub fn outputs(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    // naga cannot read WESL, so it checks the plain shader, which has the same functions.
    let plain = validated(export, FrameWork::Host)?.shader;
    let queries = export.rust_queries("bevy::math")?;
    let frame = rust::frame_function(&export.compiled, &plain.layout);
    let source =
        |name: &str, text: &str| place.source(name, format!("// {}\n\n{text}", credit(&export.title)));

    let mut outputs = images::outputs(export, &plain.plan, place)?;
    outputs.extend([
        source("host.wesl", &shader::host()),
        source("water.wesl", &shader::water(&export.compiled)),
        source("surface.rs", &format!("{}\n{frame}{}", queries.items, queries.texels)),
        source("graph.rs", &graph::source(export, &plain.plan, place)),
        source("schedule.rs", SCHEDULE),
    ]);
    outputs.extend(RUNTIME.iter().map(|(name, text)| source(name, text)));
    Ok(outputs)
}
