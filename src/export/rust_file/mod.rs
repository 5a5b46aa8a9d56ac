//! The `rust` target: one file with the queries and the shader, and beside it a runtime for wgpu.

mod gpu_module;
mod runtime;
mod source;
// Only exports compile these. They are declared so that rustfmt finds them.
#[cfg(false)]
mod shipped {
    mod description;
    mod load;
    mod uniforms;
}

use super::header::credit;
use super::manifest::Manifest;
use super::output::{Output, Place};
use super::{Export, rust, wgsl};
use crate::codegen::FrameWork;
use crate::graph::FileError;

pub fn outputs(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    let shader = wgsl::validated(export, FrameWork::Host)?.shader;
    let manifest = Manifest::new(export, &shader.plan, place);
    let credit = credit(&export.title);
    let mut outputs = manifest.side_files(export, place)?;
    let runtime = place.beside(runtime::NAME).zip(runtime::source(&manifest.plan, place));
    outputs.extend(runtime.map(|(path, source)| Output::new(path, format!("// {credit}\n\n{source}"))));

    let gpu = gpu_module::source(
        &manifest.plan,
        &wgsl::text(export, &shader, &manifest),
        &rust::frame_function(&export.compiled, &shader.layout),
        shader.layout.size_bytes,
    );
    outputs.push(main_file(export, place, &format!("\n{gpu}"))?);
    Ok(outputs)
}

/// The `queries` target.
pub fn queries_alone(export: &Export, place: &Place) -> Result<Vec<Output>, FileError> {
    Ok(vec![main_file(export, place, "")?])
}

fn main_file(export: &Export, place: &Place, drawing: &str) -> Result<Output, FileError> {
    let rust::Queries { items, texels } = export.rust_queries("glam")?;
    Ok(place.main(format!("// {}\n\n{items}{drawing}{texels}", credit(&export.title))))
}
