//! IR to WGSL: a [`Core`] of functions that names no binding, and the adapter that makes it a [`Shader`].

mod adapter;
mod barrier;
mod block;
mod clock;
mod entry_points;
mod expression;
mod frame;
mod layout;
mod liveness;
mod module;
mod names;
mod parts;
mod planning;
pub mod readers;
mod steady;
mod textures;

pub use adapter::Shader;
pub(crate) use block::noun;
pub use entry_points::{Attribute, Hooks, push_entry_points};
pub use frame::{FrameEnvironment, FrameProgram};
pub use layout::{Field, Layout};
pub use module::{Core, Entry};
pub use names::{Namer, identifier};
pub use textures::{SamplerBinding, TextureBinding};

pub use crate::ir::type_name;

/// Where the work that depends only on parameters and time is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameWork {
    /// Once a frame, in `f64`, by a [`FrameProgram`]. The uniform is `frame: Frame`.
    Host,
    /// In the shader. The uniform is `parameters: Parameters`.
    Shader,
}

impl FrameWork {
    /// The names of the graph's uniform and of its type.
    pub fn uniform_names(self) -> (&'static str, &'static str) {
        if self == Self::Host { ("frame", "Frame") } else { ("parameters", "Parameters") }
    }
}

/// Parses and validates WGSL with naga.
pub fn validate(wgsl: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), String> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    Ok((module, info.map_err(|error| error.emit_to_string(wgsl))?))
}

/// The IR has no signed integers, but a few of its operations pass through them.
fn signed_type_name(width: u8) -> &'static str {
    ["i32", "vec2i", "vec3i", "vec4i"][usize::from(width) - 1]
}

/// WGSL for any width, with the types of this one in place of `FLOAT`, `UINT` and `SIGNED`.
fn fill_types(text: &str, width: u8) -> String {
    use crate::ir::{Scalar, Type};
    let [float, uint] = [Scalar::Float, Scalar::Uint].map(|scalar| type_name(Type { scalar, width }));
    text.replace("FLOAT", float).replace("UINT", uint).replace("SIGNED", signed_type_name(width))
}

/// Appends pieces of text; much quicker than `write!`.
macro_rules! push {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        $($out.push_str($piece);)+
    }};
}
use push;
