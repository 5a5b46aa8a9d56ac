//! The naga inside wgpu can only index an array or matrix at run time if that is a variable.

use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Block, Expression, Function, Handle, Module, Span, Statement, Type, TypeInner};
use rustc_hash::FxHashMap;

/// Turns each such index of a value into a call of a function that copies it to a variable first.
pub(super) fn copy_before_indexing(module: &mut Module, info: &ModuleInfo, suffix: &str) {
    // A function must come after those that it calls, so all are added again.
    let mut moved = FxHashMap::default();
    for (handle, mut function, span) in module.functions.take().drain() {
        let mut readers = FxHashMap::default();
        for (access, expression) in function.expressions.iter_mut() {
            match *expression {
                Expression::CallResult(called) => *expression = Expression::CallResult(moved[&called]),
                Expression::Access { base, index } if is_aggregate(module, &info[handle], base) => {
                    let types = [base, index, access].map(|value| type_of(module, &info[handle], value));
                    let reader = reader(format!("element{}of{suffix}", module.functions.len()), types);
                    let function = module.functions.append(reader, Span::UNDEFINED);
                    *expression = Expression::CallResult(function);
                    readers.insert(
                        access,
                        Statement::Call { function, arguments: vec![base, index], result: Some(access) },
                    );
                }
                _ => {}
            }
        }
        call_readers(&mut function.body, &readers, &moved);
        moved.insert(handle, module.functions.append(function, span));
    }
}

fn is_aggregate(module: &Module, info: &FunctionInfo, value: Handle<Expression>) -> bool {
    matches!(info[value].ty.inner_with(&module.types), TypeInner::Array { .. } | TypeInner::Matrix { .. })
}

fn type_of(module: &mut Module, info: &FunctionInfo, value: Handle<Expression>) -> Handle<Type> {
    match &info[value].ty {
        TypeResolution::Handle(handle) => *handle,
        TypeResolution::Value(inner) => {
            module.types.insert(Type { name: None, inner: inner.clone() }, Span::UNDEFINED)
        }
    }
}

/// `fn name(whole, index) -> part { var copy = whole; return copy[index]; }`
fn reader(name: String, [whole, index, part]: [Handle<Type>; 3]) -> Function {
    let argument = |name: &str, ty| naga::FunctionArgument { name: Some(name.into()), ty, binding: None };
    let mut function = Function {
        name: Some(name),
        arguments: vec![argument("whole", whole), argument("index", index)],
        result: Some(naga::FunctionResult { ty: part, binding: None }),
        ..Function::default()
    };
    let copy = naga::LocalVariable { name: Some("copy".into()), ty: whole, init: None };
    let copy = function.local_variables.append(copy, Span::UNDEFINED);
    let mut add = |expression| function.expressions.append(expression, Span::UNDEFINED);
    let [whole, index] = [0, 1].map(|place| add(Expression::FunctionArgument(place)));
    let copy = add(Expression::LocalVariable(copy));
    let pointer = add(Expression::Access { base: copy, index });
    let part = add(Expression::Load { pointer });
    function.body = Block::from_vec(vec![
        Statement::Store { pointer: copy, value: whole },
        Statement::Emit(naga::Range::new_from_bounds(pointer, part)),
        Statement::Return { value: Some(part) },
    ]);
    function
}

/// Recurses as deep as blocks are nested, which naga limits.
fn call_readers(
    block: &mut Block,
    readers: &FxHashMap<Handle<Expression>, Statement>,
    moved: &FxHashMap<Handle<Function>, Handle<Function>>,
) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        let inner: Vec<&mut Block> = match &mut statement {
            Statement::Emit(range) => {
                let emit = |handle| Statement::Emit(naga::Range::new_from_bounds(handle, handle));
                range.for_each(|handle| {
                    block.push(readers.get(&handle).cloned().unwrap_or_else(|| emit(handle)), span)
                });
                continue;
            }
            Statement::Call { function, .. } => {
                *function = moved[function];
                Vec::new()
            }
            Statement::Block(body) => vec![body],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
            _ => Vec::new(),
        };
        inner.into_iter().for_each(|inner| call_readers(inner, readers, moved));
        block.push(statement, span);
    }
}
