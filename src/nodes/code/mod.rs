//! The `code` node: a WGSL function as a node.
//!
//! Pure arithmetic is run symbolically into the IR, so it has derivatives and a CPU value like any node.
//! Anything else is passed to the GPU as it is, and so cannot feed `offset`.

mod arithmetic;
mod built_ins;
mod data;
mod expressions;
pub(crate) mod foreign;
mod integers;
mod interpret;
mod textures;

use naga::valid::{Capabilities, ModuleInfo, ShaderStages, ValidationFlags, Validator};
use naga::{Handle, Module, TypeInner};

use super::build::Build;
use super::texture::wired_or_builtin;
use super::{Fallback, NodeType, PortKind, SettingKind, node};
use crate::graph::{Node, Numbers};
use crate::ir::Expr;
use data::Data;

const MAX_CODE_BYTES: usize = 32 << 10;
/// Twice what WGSL promises for all of a function's variables.
const MAX_TYPE_BYTES: u32 = 16 << 10;
/// naga recurses once for each operator of an expression, so its stack grows with the code.
const STACK_BYTES_PER_CODE_BYTE: usize = 4 << 10;
const EXAMPLE: &str = "\
fn rings(uv: vec2f, time: f32) -> f32 {
    let radius = length(uv - 0.5);
    return 0.5 + 0.5 * sin(radius * 60.0 - time * 3.0);
}
";

pub fn nodes() -> Vec<NodeType> {
    vec![
        node(
            "code",
            "Code",
            "A WGSL function as a node. The last function's parameters are the inputs, and its result, or \
             each member of a struct, is an output. Inputs named `uv` and `time` default to those, and a \
             `texture_2d<f32>` takes a texture. Arithmetic, with branches and loops of fixed length, can drive `offset` and the floaters.",
        )
        .aliases(&["wgsl", "custom function", "expression", "formula"])
        .setting("code", SettingKind::Code(EXAMPLE), "Functions, structs and constants."),
    ]
}

/// The user's code, checked.
struct Code {
    module: Module,
    info: ModuleInfo,
    main: Handle<naga::Function>,
    source: String,
    /// The name and width of each output.
    outputs: Vec<(String, u8)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Parameter {
    Numbers,
    Texture,
    /// It has no port: each texture is read as its own node says.
    Sampler,
}

/// The type of one `code` node, with the ports that its function declares.
pub fn node_type(generic: &NodeType, node: &Node) -> Result<NodeType, String> {
    let mut code = Code::parse(node.text("code").unwrap_or(EXAMPLE))?;
    let function = &code.module.functions[code.main];
    let line = code.at_line(code.module.functions.get_span(code.main));
    let width_of = |what: &str, ty: Handle<naga::Type>| match code.module.types[ty].inner {
        TypeInner::Scalar(naga::Scalar::F32) => Ok(1),
        TypeInner::Vector { size, scalar: naga::Scalar::F32 } => Ok(size as u8),
        _ => Err(format!("{line}{what} must be f32, vec2f, vec3f or vec4f")),
    };

    let mut node_type = NodeType { title: code.name().to_owned().into(), ..generic.clone() };
    for argument in &function.arguments {
        let name = argument.name.clone().unwrap_or_default();
        let width = match code.parameter(argument) {
            Parameter::Sampler => continue,
            Parameter::Texture => {
                node_type = node_type.port(name, PortKind::Texture, Fallback::Absent, "");
                continue;
            }
            Parameter::Numbers => width_of(&format!("the parameter `{name}`"), argument.ty)?,
        };
        let fallback = match (name.as_str(), width) {
            ("uv", 2) => Fallback::UV,
            ("time", 1) => Fallback::TIME,
            _ => Numbers::new(&[0.0; 4][..width.into()]).map_or(Fallback::Absent, Fallback::Numbers),
        };
        node_type = node_type.port(name, PortKind::Width(width), fallback, "");
    }
    let result = function.result.as_ref().ok_or(format!("{line}the function must return a value"))?.ty;
    let member = |member: &naga::StructMember| {
        let name = member.name.clone().unwrap_or_default();
        Ok((name.clone(), width_of(&format!("the result's member `{name}`"), member.ty)?))
    };
    code.outputs = match &code.module.types[result].inner {
        TypeInner::Struct { members, .. } => members.iter().map(member).collect::<Result<_, String>>()?,
        _ => vec![("value".to_owned(), width_of("the result", result)?)],
    };
    let node_type = code.outputs.iter().fold(node_type, |node, (name, _)| node.output(name.clone(), ""));
    Ok(node_type.build(move |n| code.build(n)))
}

impl Code {
    fn parse(source: &str) -> Result<Self, String> {
        if source.len() > MAX_CODE_BYTES {
            return Err(format!("the code is longer than the limit of {} KiB", MAX_CODE_BYTES >> 10));
        }
        on_deep_stack(source, || Self::check(source))
    }

    fn check(source: &str) -> Result<Self, String> {
        let module = naga::front::wgsl::parse_str(source)
            .map_err(|error| format!("{}{}", at_line(error.location(source)), error.message()))?;
        if module.types.iter().any(|(_, ty)| ty.inner.size(module.to_ctx()) > MAX_TYPE_BYTES) {
            return Err(format!(
                "an array or struct is larger than the limit of {} KiB",
                MAX_TYPE_BYTES >> 10
            ));
        }
        let info = validated(&module, source)?;
        let has_binding =
            module.global_variables.iter().any(|(_, global)| global.space != naga::AddressSpace::Private);
        if has_binding || !module.entry_points.is_empty() || !module.overrides.is_empty() {
            return Err("code cannot declare bindings, overrides or entry points; take values and textures as parameters"
                .to_owned());
        }
        let start =
            |handle: &Handle<naga::Function>| module.functions.get_span(*handle).to_range().map(|r| r.start);
        let main = module.functions.iter().map(|(handle, _)| handle).max_by_key(start);
        let main = main.ok_or("the code has no function")?;
        if module
            .functions
            .iter()
            .any(|(handle, _)| !info[handle].available_stages.contains(ShaderStages::FRAGMENT))
        {
            return Err("code cannot use what only a compute shader has, such as a barrier".to_owned());
        }
        Ok(Self { module, info, main, source: source.to_owned(), outputs: Vec::new() })
    }

    fn name(&self) -> &str {
        self.module.functions[self.main].name.as_deref().unwrap_or("code")
    }

    fn at_line(&self, span: naga::Span) -> String {
        at_line(span.is_defined().then(|| span.location(&self.source)))
    }

    fn parameter(&self, argument: &naga::FunctionArgument) -> Parameter {
        const FLOATS: naga::ImageClass =
            naga::ImageClass::Sampled { kind: naga::ScalarKind::Float, multi: false };
        match self.module.types[argument.ty].inner {
            TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class: FLOATS } => {
                Parameter::Texture
            }
            TypeInner::Sampler { comparison: false } => Parameter::Sampler,
            _ => Parameter::Numbers,
        }
    }

    fn build(&self, n: &mut Build) {
        let argument = |argument: &naga::FunctionArgument| {
            let name = argument.name.as_deref().unwrap_or_default();
            match self.parameter(argument) {
                Parameter::Numbers => Data::Value(n.get(name)),
                Parameter::Texture => Data::Texture(wired_or_builtin(n, name, "white")),
                Parameter::Sampler => Data::nothing(),
            }
        };
        let arguments: Vec<Data> = self.module.functions[self.main].arguments.iter().map(argument).collect();
        let outputs = self.lowered(n, &arguments, None).or_else(|cause| {
            // A loop may run for as many turns as an input says, if that is typed.
            let with_fixed = |(place, argument): (usize, &Data)| {
                let count = n.b.expr(argument.value().ok().filter(|count| count.width() == 1)?.value);
                n.with_typed(count, |count| self.lowered(n, &arguments, Some((place, count))).ok())
            };
            match arguments.iter().enumerate().find_map(with_fixed) {
                Some(outputs) => Ok(outputs),
                None if n.site.is_at_rest() => Err(format!(
                    "{cause}, so it cannot feed `offset`: only pure arithmetic also runs on the CPU"
                )),
                None => foreign::calls(n, self, &arguments),
            }
        });
        match outputs {
            Ok(outputs) => {
                self.outputs.iter().zip(outputs).for_each(|((name, _), output)| n.give(name, output))
            }
            Err(cause) => n.fail(cause),
        }
    }

    /// The outputs, as a function of the IR. It is made for one value of the `fixed` argument.
    fn lowered<'a>(
        &self,
        n: &Build<'a>,
        arguments: &[Data<'a>],
        fixed: Option<(usize, Expr<'a>)>,
    ) -> Result<Vec<Expr<'a>>, String> {
        let (b, parameters) = (n.b, &self.module.functions[self.main].arguments);
        b.open_function();
        let pass = |(place, argument): (usize, &Data<'a>)| match (argument, fixed) {
            (_, Some((fixed_place, value))) if place == fixed_place => Data::Value(value),
            (Data::Value(value), _) => {
                Data::Value(b.argument(parameters[place].name.as_deref().unwrap_or_default(), *value))
            }
            (other, _) => other.clone(),
        };
        let result = interpret::call(n.site, self, arguments.iter().enumerate().map(pass).collect());
        let values = result.iter().flat_map(Data::leaves);
        let results: Vec<(&str, Expr)> =
            self.outputs.iter().map(|(name, _)| name.as_str()).zip(values).collect();
        let lowered = b.close_function(self.name(), &results);
        result.map(|_| lowered)
    }
}

fn validated(module: &Module, source: &str) -> Result<ModuleInfo, String> {
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(module).map_err(|error| {
        // The last span is the most exact.
        let place = error.spans().last().map(|(span, _)| span.location(source));
        format!("{}{}", at_line(place), root_cause(error.as_inner()))
    })
}

fn root_cause(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

/// Runs naga's work on this source, on a thread whose stack is deep enough for it.
fn on_deep_stack<T: Send>(
    source: &str,
    work: impl FnOnce() -> Result<T, String> + Send,
) -> Result<T, String> {
    let thread = std::thread::Builder::new().stack_size((2 << 20) + source.len() * STACK_BYTES_PER_CODE_BYTE);
    std::thread::scope(|scope| {
        let working = thread.spawn_scoped(scope, work).map_err(|error| error.to_string())?;
        working.join().unwrap_or_else(|_| Err("naga could not read the code".to_owned()))
    })
}

fn at_line(place: Option<naga::SourceLocation>) -> String {
    place
        .map(|place| format!("line {}, column {}: ", place.line_number, place.line_position))
        .unwrap_or_default()
}
