//! A shader's frame work as JavaScript.

use crate::codegen::Layout;
use crate::codegen::dialect::JAVASCRIPT;
use crate::codegen::scalar::{self, Host};
use crate::codegen::tree::Expression;
use crate::compile::Compiled;
use crate::ir::WORLD_ORIGIN;

/// `frameUniform(parameters, seconds)`, which gives the shader's `frame`. It takes the uniforms in linear light,
/// and after them the origin.
pub fn function(compiled: &Compiled, layout: &Layout) -> String {
    let read = |uniform, component| {
        let row =
            if uniform == WORLD_ORIGIN { "parameters.length - 1".to_owned() } else { format!("{uniform}") };
        Expression::name(&format!("parameters[{row}][{component}]"))
    };
    let host = Host { dialect: &JAVASCRIPT, parameters: ("number[][]", &read), reserved: &[] };
    let work = scalar::frame_uniform(compiled, layout, &host, "Float32Array");
    format!(
        "function frameUniform(parameters, seconds) {{\n{}  const floats = new Float32Array({});\n  \
         fill_frame(parameters, seconds, floats);\n  return floats;\n}}\n",
        scalar::indented(&work, JAVASCRIPT.indent),
        layout.size_bytes / 4
    )
}
