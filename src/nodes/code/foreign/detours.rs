//! Valid WGSL that would go wrong as naga writes it, and so is moved into a function of its own:
//!
//! - The naga inside wgpu can only index an array or matrix at run time if that is a variable.
//! - It leaves the remainder of a negative integer to the driver, and some get it wrong.
//! - naga writes a `let` of a constant in place, and a browser then refuses what it would have run.

use std::collections::BTreeMap;

use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    BinaryOperator, Block, Expression, Function, Handle, MathFunction, Module, Span, Statement, Type,
    TypeInner,
};
use rustc_hash::FxHashMap;

use super::blocks::{change_each, place_calls};

pub(super) fn add_detours(module: &mut Module, info: &ModuleInfo, suffix: &str) {
    // A function must come after those that it calls, so all are added again.
    let mut moved = FxHashMap::default();
    for (handle, mut function, span) in module.functions.take().drain() {
        let (info, mut calls) = (&info[handle], BTreeMap::new());
        for (result, expression) in function.expressions.iter_mut() {
            if let Expression::CallResult(called) = expression {
                *called = moved[called];
            }
            let Some(arguments) = detoured_operands(module, info, expression) else { continue };
            let types: Vec<_> = arguments.iter().map(|&operand| type_of(module, info, operand)).collect();
            let mut detour = detour(expression, &types, type_of(module, info, result));
            detour.name = Some(format!("step{}of{suffix}", module.functions.len()));
            let function = module.functions.append(detour, Span::UNDEFINED);
            *expression = Expression::CallResult(function);
            calls.insert(result, Statement::Call { function, arguments, result: Some(result) });
        }
        change_each(&mut function.body, &|block| {
            drop_unreachable(block);
            for statement in block.iter_mut() {
                if let Statement::Call { function, .. } = statement {
                    *function = moved[function];
                }
            }
        });
        place_calls(&mut function.body, &calls);
        moved.insert(handle, module.functions.append(function, span));
    }
}

/// The operands of an expression that needs a detour.
fn detoured_operands(
    module: &Module,
    info: &FunctionInfo,
    expression: &Expression,
) -> Option<Vec<Handle<Expression>>> {
    use MathFunction::{Clamp, ExtractBits, InsertBits, Ldexp, SmoothStep};
    let type_of = |value: Handle<Expression>| info[value].ty.inner_with(&module.types);
    match *expression {
        Expression::Access { base, index }
            if matches!(type_of(base), TypeInner::Array { .. } | TypeInner::Matrix { .. }) =>
        {
            Some(vec![base, index])
        }
        Expression::Binary { op: BinaryOperator::Modulo, left, right }
            if type_of(left).scalar_kind() == Some(naga::ScalarKind::Sint) =>
        {
            Some(vec![left, right])
        }
        Expression::Math {
            fun: Clamp | SmoothStep | Ldexp | ExtractBits | InsertBits,
            arg,
            arg1,
            arg2,
            arg3,
        } => Some([Some(arg), arg1, arg2, arg3].into_iter().flatten().collect()),
        _ => None,
    }
}

fn type_of(module: &mut Module, info: &FunctionInfo, value: Handle<Expression>) -> Handle<Type> {
    match &info[value].ty {
        TypeResolution::Handle(handle) => *handle,
        TypeResolution::Value(inner) => {
            module.types.insert(Type { name: None, inner: inner.clone() }, Span::UNDEFINED)
        }
    }
}

/// A function that computes the expression from its operands.
fn detour(expression: &Expression, operands: &[Handle<Type>], result: Handle<Type>) -> Function {
    let mut function = Function {
        arguments: operands
            .iter()
            .map(|&ty| naga::FunctionArgument { name: None, ty, binding: None })
            .collect(),
        result: Some(naga::FunctionResult { ty: result, binding: None }),
        ..Function::default()
    };
    let mut add = |expression| function.expressions.append(expression, Span::UNDEFINED);
    let given: Vec<_> =
        (0..operands.len() as u32).map(|place| add(Expression::FunctionArgument(place))).collect();
    let [first, last] = match *expression {
        Expression::Math { fun, .. } => {
            let [arg1, arg2, arg3] = [1, 2, 3].map(|place| given.get(place).copied());
            [add(Expression::Math { fun, arg: given[0], arg1, arg2, arg3 }); 2]
        }
        Expression::Binary { .. } => {
            let mut binary = |op, left, right| add(Expression::Binary { op, left, right });
            let quotient = binary(BinaryOperator::Divide, given[0], given[1]);
            let taken = binary(BinaryOperator::Multiply, quotient, given[1]);
            [quotient, binary(BinaryOperator::Subtract, given[0], taken)]
        }
        _ => {
            let copy = naga::LocalVariable { name: Some("copy".into()), ty: operands[0], init: None };
            let copy = add(Expression::LocalVariable(function.local_variables.append(copy, Span::UNDEFINED)));
            function.body.push(Statement::Store { pointer: copy, value: given[0] }, Span::UNDEFINED);
            let pointer = add(Expression::Access { base: copy, index: given[1] });
            [pointer, add(Expression::Load { pointer })]
        }
    };
    function.body.push(Statement::Emit(naga::Range::new_from_bounds(first, last)), Span::UNDEFINED);
    function.body.push(Statement::Return { value: Some(last) }, Span::UNDEFINED);
    function
}

/// The naga inside wgpu refuses statements that cannot be reached.
fn drop_unreachable(block: &mut Block) {
    let leaves = |statement: &Statement| {
        matches!(statement, Statement::Return { .. } | Statement::Break | Statement::Continue)
    };
    if let Some(last) = block.iter().position(leaves) {
        block.cull(last + 1..);
    }
}
