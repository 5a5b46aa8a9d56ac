//! Code that only a GPU can run: naga writes it out again, under names that clash with nothing.

pub(crate) mod blocks;
mod browsers;
mod detours;
mod loops;

use std::hash::BuildHasher;

use naga::back::wgsl::{WriterFlags, write_string};

use super::data::Data;
use super::{Code, Parameter, on_deep_stack, validated};
use crate::ir::{Expr, TextureId, Type};
use crate::nodes::{Build, Foreign, decided_texture};

/// A call for each output.
pub(super) fn calls<'a>(n: &Build<'a>, code: &Code, arguments: &[Data<'a>]) -> Result<Vec<Expr<'a>>, String> {
    browsers::check(&code.module).map_err(|(span, cause)| format!("{}{cause}", code.at_line(span)))?;
    let function = &code.module.functions[code.main];
    let result = function.result.as_ref().map(|result| &code.module.types[result.ty].inner);
    let is_struct = matches!(result, Some(naga::TypeInner::Struct { .. }));
    let inputs: Vec<Expr> = arguments.iter().flat_map(Data::leaves).collect();
    let textures = textures_among(n, function, arguments)?;
    let (parameters, passed) = signature(code, &inputs, textures.len())?;

    let call = |(index, (output, width)): (usize, &(String, u8))| {
        // Letters only, because naga changes a name that ends in a digit.
        let hash = rustc_hash::FxBuildHasher.hash_one((&code.source, &textures, index));
        let suffix: String =
            hash.to_le_bytes()[2..].iter().map(|byte| char::from(b'a' + byte % 26)).collect();
        let module = renamed(code, &suffix);
        let mut name = module.functions[code.main].name.clone().unwrap_or_default();
        let is_live = n.site.resources.live;
        let mut wgsl = on_deep_stack(&code.source, || written(module, code, &suffix, is_live))?;
        if is_struct || inputs.len() < arguments.len() {
            let member = if is_struct { format!(".{}", member_name(index)) } else { String::new() };
            let (inner, result) = (name, Type::float(*width).name());
            name = format!("{inner}_{}", ascii(output));
            wgsl += &format!(
                "fn {name}({parameters}) -> {result} {{\n    return {inner}({passed}){member};\n}}\n"
            );
        }
        let foreign = Foreign { discards: wgsl.contains("discard;"), name, wgsl, textures: textures.clone() };
        Ok(n.b.foreign(n.site.resources.foreign(foreign), &inputs, *width))
    };
    code.outputs.iter().enumerate().map(call).collect()
}

fn textures_among(
    n: &Build,
    function: &naga::Function,
    arguments: &[Data],
) -> Result<Vec<TextureId>, String> {
    let texture = |(argument, parameter): (&Data, &naga::FunctionArgument)| {
        let Data::Texture(id) = *argument else { return None };
        let id = decided_texture(n.site, id, true);
        Some(match n.site.resources.texture_of(id).format().is_float() {
            true => Err(format!(
                "`{}` has more than 8 bits a channel, which no sampler can filter, so only pure arithmetic can \
                 read it; give each loop a fixed number of turns",
                parameter.name.as_deref().unwrap_or_default()
            )),
            false => Ok(id),
        })
    };
    arguments.iter().zip(&function.arguments).filter_map(texture).collect()
}

/// The parameters of a function that takes what a [`Foreign`] is given, and the arguments that it passes on.
/// A sampler is that of the texture before it.
fn signature(code: &Code, inputs: &[Expr], texture_count: usize) -> Result<(String, String), String> {
    let numbers = inputs.iter().enumerate().map(|(i, input)| format!("input_{i}: {}", input.ty().name()));
    let images = (0..texture_count).map(|i| format!("image_{i}: texture_2d<f32>, filter_{i}: sampler"));
    let (mut next_input, mut images_passed) = (0.., 0_usize);
    let pass = |argument| match code.parameter(argument) {
        Parameter::Numbers => Ok(format!("input_{}", next_input.next().unwrap_or(0))),
        Parameter::Texture => {
            images_passed += 1;
            Ok(format!("image_{}", images_passed - 1))
        }
        Parameter::Sampler if texture_count == 0 => Err("it takes a sampler, but no texture".to_owned()),
        Parameter::Sampler => Ok(format!("filter_{}", images_passed.saturating_sub(1))),
    };
    let passed =
        code.module.functions[code.main].arguments.iter().map(pass).collect::<Result<Vec<_>, _>>()?;
    Ok((numbers.chain(images).collect::<Vec<_>>().join(", "), passed.join(", ")))
}

fn written(mut module: naga::Module, code: &Code, suffix: &str, is_live: bool) -> Result<String, String> {
    detours::add_detours(&mut module, &code.info, suffix);
    if is_live {
        loops::bound(&mut module, suffix);
    }
    let info = validated(&module, &code.source)?;
    let wgsl = write_string(&module, &info, WriterFlags::empty()).map_err(|error| error.to_string())?;
    // naga brackets every operation, so a long expression may come out too deep to read. It also writes a
    // `let` of a constant in place, where dividing by zero is an error.
    let unfit = |cause: &str| {
        format!(
            "code that is not pure arithmetic goes to the GPU as written, and a shader compiler refuses this: {cause}"
        )
    };
    naga::front::wgsl::parse_str(&wgsl).map_err(|error| unfit(error.message()))?;
    #[cfg(feature = "render")]
    {
        use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
        let module = wgpu::naga::front::wgsl::parse_str(&wgsl).map_err(|error| unfit(error.message()))?;
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
        validator.validate(&module).map_err(|error| unfit(&super::root_cause(error.as_inner())))?;
    }
    Ok(wgsl)
}

/// A name that naga writes unchanged.
fn ascii(name: &str) -> String {
    format!("code_{}", name.chars().filter(char::is_ascii_alphabetic).collect::<String>())
}

fn member_name(index: usize) -> String {
    format!("member{index}th")
}

fn renamed(code: &Code, suffix: &str) -> naga::Module {
    let mut module = code.module.clone();
    let rename =
        |name: &mut Option<String>| *name = name.as_deref().map(|name| format!("{}{suffix}", ascii(name)));
    // The main function is named apart, so that naga never has to number it.
    for (handle, function) in module.functions.iter_mut() {
        rename(&mut function.name);
        function.name.iter_mut().filter(|_| handle != code.main).for_each(|name| name.insert_str(0, "in_"));
        // The naga inside wgpu reserves more words.
        let variables = function.local_variables.iter_mut().map(|(_, variable)| &mut variable.name);
        let locals = function.arguments.iter_mut().map(|argument| &mut argument.name).chain(variables);
        locals.flatten().chain(function.named_expressions.values_mut()).for_each(|name| *name = ascii(name));
    }
    module.constants.iter_mut().for_each(|(_, constant)| rename(&mut constant.name));
    module.global_variables.iter_mut().for_each(|(_, global)| rename(&mut global.name));
    for (handle, ty) in code.module.types.iter() {
        let mut ty = ty.clone();
        let is_predeclared =
            code.module.special_types.predeclared_types.values().any(|known| *known == handle);
        if let (naga::TypeInner::Struct { members, .. }, false) = (&mut ty.inner, is_predeclared) {
            for (index, member) in members.iter_mut().enumerate() {
                member.name = Some(member_name(index));
            }
            ty.name = Some(format!("Struct{}{suffix}", handle.index()));
            module.types.replace(handle, ty);
        }
    }
    module
}
