//! Code that only a GPU can run: naga writes it out again, under names that clash with nothing.

use std::hash::BuildHasher;

use naga::back::wgsl::{WriterFlags, write_string};

use super::{Code, on_deep_stack};
use crate::ir::{Expr, Type, type_name};
use crate::nodes::{Build, Foreign};

/// A call for each output.
pub(super) fn calls<'a>(n: &Build<'a>, code: &Code, inputs: &[Expr]) -> Result<Vec<Expr<'a>>, String> {
    let type_of = |width: u8| type_name(Type::float(width));
    let function = &code.module.functions[code.main];
    let result = function.result.as_ref().map(|result| &code.module.types[result.ty].inner);
    let is_struct = matches!(result, Some(naga::TypeInner::Struct { .. }));

    let call = |(index, (output, width)): (usize, &(String, u8))| {
        // Letters only, because naga changes a name that ends in a digit.
        let hash = rustc_hash::FxBuildHasher.hash_one((&code.source, index));
        let suffix: String =
            hash.to_le_bytes()[2..].iter().map(|byte| char::from(b'a' + byte % 26)).collect();
        let module = renamed(code, &suffix);
        let mut wgsl = on_deep_stack(&code.source, || written(&module, code))?;
        if n.site.resources.live {
            wgsl = with_bounded_loops(&wgsl, &suffix);
        }
        let mut name = module.functions[code.main].name.clone().unwrap_or_default();
        if is_struct {
            let names: Vec<String> = (0..inputs.len()).map(|i| format!("input_{i}")).collect();
            let typed =
                names.iter().zip(inputs).map(|(name, input)| format!("{name}: {}", type_of(input.width())));
            let (parameters, arguments) = (typed.collect::<Vec<_>>().join(", "), names.join(", "));
            let (inner, member) = (name, member_name(index));
            name = format!("{inner}_{}", ascii(output));
            wgsl += &format!(
                "fn {name}({parameters}) -> {} {{\n    return {inner}({arguments}).{member};\n}}\n",
                type_of(*width)
            );
        }
        Ok(n.b.foreign(n.site.resources.foreign(Foreign { name, wgsl }), inputs, *width))
    };
    code.outputs.iter().enumerate().map(call).collect()
}

fn written(module: &naga::Module, code: &Code) -> Result<String, String> {
    let wgsl = write_string(module, &code.info, WriterFlags::empty()).map_err(|error| error.to_string())?;
    // naga brackets every operation, so a long expression comes out nested deeper than it can read.
    let is_readable = naga::front::wgsl::parse_str(&wgsl).is_ok();
    is_readable
        .then_some(wgsl)
        .ok_or("an expression is too long for the GPU; name its parts with `let`".into())
}

/// Ends every loop once a pixel has taken too many turns: while code is being typed, its loops often have no
/// end, and that would hang the GPU. naga writes every kind of loop as `loop`.
fn with_bounded_loops(wgsl: &str, suffix: &str) -> String {
    const MAX_TURNS: u32 = 4096;
    let turns = format!("turns_{suffix}");
    let guarded = format!("loop {{\n        {turns}++;\n        if {turns} > {MAX_TURNS}u {{ break; }}\n");
    format!("var<private> {turns}: u32;\n\n{}", wgsl.replace(" loop {\n", &format!(" {guarded}")))
}

/// A name that naga writes unchanged.
fn ascii(name: &str) -> String {
    format!("code_{}", name.chars().filter(char::is_ascii_alphabetic).collect::<String>())
}

fn member_name(index: usize) -> String {
    format!("output{index}th")
}

fn renamed(code: &Code, suffix: &str) -> naga::Module {
    let mut module = code.module.clone();
    let rename =
        |name: &mut Option<String>| *name = name.as_deref().map(|name| format!("{}{suffix}", ascii(name)));
    // The main function is named apart, so that naga never has to number it.
    for (handle, function) in module.functions.iter_mut() {
        rename(&mut function.name);
        function.name.iter_mut().filter(|_| handle != code.main).for_each(|name| name.insert_str(0, "in_"));
    }
    module.constants.iter_mut().for_each(|(_, constant)| rename(&mut constant.name));
    module.global_variables.iter_mut().for_each(|(_, global)| rename(&mut global.name));
    let result = module.functions[code.main].result.as_ref().map(|result| result.ty);
    for (handle, ty) in code.module.types.iter() {
        let mut ty = ty.clone();
        let is_predeclared =
            code.module.special_types.predeclared_types.values().any(|known| *known == handle);
        if let (naga::TypeInner::Struct { members, .. }, false) = (&mut ty.inner, is_predeclared) {
            for (index, member) in members.iter_mut().enumerate().filter(|_| Some(handle) == result) {
                member.name = Some(member_name(index));
            }
            ty.name = Some(format!("Struct{}{suffix}", handle.index()));
            module.types.replace(handle, ty);
        }
    }
    module
}
