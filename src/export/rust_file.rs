//! The `rust` target: one file with the surface queries, the uniform structs and the shader.

use super::header::credit;
use super::manifest::Manifest;
use super::output::{Output, Place};
use super::{Export, rust, textures, uniforms, wgsl};
use crate::codegen::FrameWork;
use crate::graph::FileError;

pub fn outputs(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    let shader = wgsl::validated(export, FrameWork::Host)?.shader;
    let manifest = Manifest::new(export, &shader.plan, place);
    let items = [
        uniforms::graph_items(export, &shader, &manifest),
        uniforms::host_items(&wgsl::text(export, &shader, &manifest)),
    ];
    let mut outputs = textures::outputs(export, &shader.plan, place)?;
    outputs.push(place.main(format!(
        "// {}\n\n{}",
        credit(&export.title),
        source(export, "glam", &items.join("\n"))?
    )));
    Ok(outputs)
}

/// The queries, and then a `gpu` module of these items. `glam` is the path that vectors come from.
pub fn source(export: &Export, glam: &str, gpu_items: &str) -> Result<String, FileError> {
    let on_plane = export.on_plane.as_ref().unwrap_or(&export.compiled);
    let rust::Queries { items, texels } =
        rust::queries(on_plane, glam).map_err(|error| export.failure(error))?;
    Ok(items + &uniforms::module(gpu_items) + &texels)
}
