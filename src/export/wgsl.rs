//! The `wgsl` target: one shader that needs only a camera, time and its parameters.

use super::manifest::Manifest;
use super::output::{Output, Place};
use super::{Export, Target, header};
use crate::codegen::shader::{Queries, Request};
use crate::codegen::{FrameWork, Shader, validate};
use crate::compile::Geometry;
use crate::graph::FileError;

/// A shader that naga has accepted.
#[cfg_attr(not(feature = "translate"), expect(dead_code))]
pub struct Validated {
    pub shader: Shader,
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

const HEIGHT_NOTES: &[&str] = &[
    "surface_height(xz: vec2f) -> f32 is the water's world y at a world x and z. To draw a waterline,",
    "append your own entry points to this file, and bind the water's groups 0 and 1 as they are.",
];

/// Queries cover level water only.
fn has_height(export: &Export) -> bool {
    export.target == Target::Wgsl && export.compiled.geometry == Geometry::Plane
}

/// The shader under its header.
pub fn text(export: &Export, shader: &Shader, manifest: &Manifest) -> String {
    header::comment(manifest, if has_height(export) { HEIGHT_NOTES } else { &[] }) + &shader.wgsl
}

pub fn validated(export: &Export, frame_work: FrameWork) -> Result<Validated, FileError> {
    let queries = if has_height(export) { Queries::Heights } else { Queries::None };
    let shader = Shader::new(&export.compiled, frame_work, Request { queries, ..Request::default() });
    let (module, info) = validate(&shader.wgsl).map_err(|cause| export.failure(cause))?;
    Ok(Validated { shader, module, info })
}

pub fn outputs(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    let Validated { shader, .. } = validated(export, FrameWork::Shader)?;
    let manifest = Manifest::new(export, &shader.plan, place);
    let mut outputs = manifest.side_files(export, place)?;
    outputs.push(place.main(text(export, &shader, &manifest)));
    Ok(outputs)
}
