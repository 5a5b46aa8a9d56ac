//! The `wgsl` target: one shader that needs only a camera, time and its parameters.

use super::manifest::Manifest;
use super::output::{Output, Place};
use super::{Export, header};
use crate::compile::{FrameWork, Shader, validate};
use crate::graph::FileError;

/// A shader that naga has accepted.
pub struct Validated {
    pub shader: Shader,
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

pub fn validated(export: &Export, frame_work: FrameWork) -> Result<Validated, FileError> {
    let shader = export.compiled.shader(frame_work);
    let (module, info) = validate(&shader.wgsl).map_err(|cause| export.failure(cause))?;
    Ok(Validated { shader, module, info })
}

pub fn outputs(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    let Validated { shader, .. } = validated(export, FrameWork::Shader)?;
    let manifest = Manifest::new(export, &shader, FrameWork::Shader, place);
    let mut outputs = manifest.side_files(export, &shader, place)?;
    outputs.push(place.main(header::comment(&manifest, &[]) + &shader.wgsl));
    Ok(outputs)
}
