//! A shader's frame work as JavaScript.

use crate::codegen::Layout;
use crate::codegen::dialect::JAVASCRIPT;
use crate::codegen::scalar::{self, Host};
use crate::codegen::tree::Expression;
use crate::compile::Compiled;

/// `frameUniform(parameters, seconds)`, which gives the shader's `frame`. It takes the uniforms in linear light.
pub fn function(compiled: &Compiled, layout: &Layout) -> String {
    let read = |uniform, component| Expression::name(&format!("parameters[{uniform}][{component}]"));
    let host = Host { dialect: &JAVASCRIPT, parameters: ("number[][]", &read), reserved: &[] };
    let work = scalar::frame_uniform(compiled, layout, &host, "Float32Array");
    format!(
        "function frameUniform(parameters, seconds) {{\n{}  const floats = new Float32Array({});\n  \
         fill_frame(parameters, seconds, floats);\n  return floats;\n}}\n",
        scalar::indented(&work, JAVASCRIPT.indent),
        layout.size_bytes / 4
    )
}
