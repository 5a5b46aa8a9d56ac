//! Choices between vectors, made one component at a time.
//!
//! naga's HLSL has `?:` on vectors, which DXC refuses by default, and FXC lacks the `select` that replaced it.
//! So each operation that naga would write that way becomes a call of a function that does it on scalars.

use std::collections::{BTreeMap, BTreeSet};

use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{
    BinaryOperator, Expression, Function, Handle, MathFunction, Module, ScalarKind, Statement, TypeInner,
};

use super::Translation;
use crate::codegen::validate;
use crate::export::wgsl::Validated;

/// A function that does one operation on each component.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Helper {
    operation: &'static str,
    /// In WGSL, on the components `a.#`, `b.#` and `c.#` of its arguments.
    formula: &'static str,
    scalar: &'static str,
    width: usize,
    argument_count: usize,
}

impl Helper {
    /// No name that the compiler makes has two underscores in a row.
    fn name(&self) -> String {
        format!("{}__{}x{}", self.operation, self.scalar, self.width)
    }

    fn wgsl(&self) -> String {
        let Self { scalar, width, .. } = self;
        let vector = format!("vec{width}<{scalar}>");
        let arguments = [format!("a: {vector}"), format!("b: {vector}"), format!("c: vec{width}<bool>")];
        let components = ["x", "y", "z", "w"].map(|letter| self.formula.replace('#', letter));
        let (arguments, components) =
            (arguments[..self.argument_count].join(", "), components[..*width].join(", "));
        format!("fn {}({arguments}) -> {vector} {{ return {vector}({components}); }}\n", self.name())
    }
}

/// The expressions of one function that are to be calls, with their arguments.
type Calls = BTreeMap<Handle<Expression>, (Helper, Vec<Handle<Expression>>)>;

fn calls_in(function: &Function, info: &FunctionInfo, module: &Module) -> Calls {
    let vector = |value: Handle<Expression>| match *info[value].ty.inner_with(&module.types) {
        TypeInner::Vector { size, scalar } => Some((size as usize, scalar.kind)),
        _ => None,
    };
    let call = |(handle, expression): (Handle<Expression>, &Expression)| {
        let (width, kind) = vector(handle)?;
        let scalar = match kind {
            ScalarKind::Sint | ScalarKind::AbstractInt => "i32",
            ScalarKind::Uint => "u32",
            ScalarKind::Float | ScalarKind::AbstractFloat => "f32",
            ScalarKind::Bool => "bool",
        };
        let (operation, formula, arguments) = match (expression, scalar) {
            (&Expression::Select { reject, accept, condition }, _) if vector(condition).is_some() => {
                ("choose", "select(a.#, b.#, c.#)", vec![reject, accept, condition])
            }
            (&Expression::Binary { op: BinaryOperator::Divide, left, right }, "i32" | "u32") => {
                ("divide", "a.# / b.#", vec![left, right])
            }
            (&Expression::Binary { op: BinaryOperator::Modulo, left, right }, "i32" | "u32") => {
                ("remainder", "a.# % b.#", vec![left, right])
            }
            (&Expression::Math { fun: MathFunction::Abs, arg, .. }, "i32") => ("abs", "abs(a.#)", vec![arg]),
            (&Expression::Math { fun: MathFunction::CountLeadingZeros, arg, .. }, "i32") => {
                ("leading_zeros", "countLeadingZeros(a.#)", vec![arg])
            }
            _ => return None,
        };
        Some((
            handle,
            (Helper { operation, formula, scalar, width, argument_count: arguments.len() }, arguments),
        ))
    };
    function.expressions.iter().filter_map(call).collect()
}

/// For each function, and then each entry point.
fn calls(module: &Module, info: &ModuleInfo) -> Vec<Calls> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    let entries = entries.map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    functions.chain(entries).map(|(function, info)| calls_in(function, info, module)).collect()
}

/// The same shader, with nothing that naga would write as `?:` on vectors.
pub fn rewritten(source: &Validated) -> Translation<(Module, ModuleInfo)> {
    let found = calls(&source.module, &source.info).into_iter().flat_map(Calls::into_values);
    let helpers: BTreeSet<Helper> = found.map(|(helper, _)| helper).collect();
    // A function can call only those before it, so the helpers cannot be added to the module afterwards.
    let (mut module, info) =
        validate(&(helpers.iter().map(Helper::wgsl).collect::<String>() + &source.shader.wgsl))?;
    let named =
        module.functions.iter().filter_map(|(handle, function)| Some((function.name.clone()?, handle)));
    let (by_name, calls): (BTreeMap<_, _>, _) = (named.collect(), calls(&module, &info));

    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for (caller, calls) in module.functions.iter_mut().map(|(_, function)| function).chain(entries).zip(calls)
    {
        let mut statements = BTreeMap::new();
        for (result, (helper, arguments)) in calls {
            let function = by_name[&helper.name()];
            caller.expressions[result] = Expression::CallResult(function);
            statements.insert(result, Statement::Call { function, arguments, result: Some(result) });
        }
        crate::nodes::naga_blocks::place_calls(&mut caller.body, &statements);
    }
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)?;
    Ok((module, info))
}
