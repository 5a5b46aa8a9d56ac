//! While code is being typed, its loops often have no end, and that would hang the GPU.

use std::cell::RefCell;

use naga::{
    AddressSpace, Arena, BinaryOperator, Block, Expression, GlobalVariable, Handle, Literal, Module, Range,
    Scalar, Span, Statement, Type, TypeInner,
};

use super::blocks::change_each;

const MAX_TURNS: u32 = 4096;

/// Ends every loop once a pixel has taken too many turns of them all.
pub(super) fn bound(module: &mut Module, suffix: &str) {
    let ty = module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, Span::UNDEFINED);
    let (name, space) = (Some(format!("turns_{suffix}")), AddressSpace::Private);
    let turns =
        GlobalVariable { name, space, ty, binding: None, init: None, memory_decorations: Default::default() };
    let turns = module.global_variables.append(turns, Span::UNDEFINED);
    for (_, function) in module.functions.iter_mut() {
        let expressions = RefCell::new(&mut function.expressions);
        change_each(&mut function.body, &|block| {
            for statement in block.iter_mut() {
                if let Statement::Loop { body, .. } = statement {
                    body.splice(..0, guard(&mut expressions.borrow_mut(), turns));
                }
            }
        });
    }
}

/// `turns++; if turns > MAX_TURNS { break; }`
fn guard(expressions: &mut Arena<Expression>, turns: Handle<GlobalVariable>) -> Block {
    let mut add = |expression| expressions.append(expression, Span::UNDEFINED);
    let pointer = add(Expression::GlobalVariable(turns));
    let [one, most] = [1, MAX_TURNS].map(|number| add(Expression::Literal(Literal::U32(number))));
    let before = add(Expression::Load { pointer });
    let value = add(Expression::Binary { op: BinaryOperator::Add, left: before, right: one });
    let condition = add(Expression::Binary { op: BinaryOperator::Greater, left: value, right: most });
    Block::from_vec(vec![
        Statement::Emit(Range::new_from_bounds(before, condition)),
        Statement::Store { pointer, value },
        Statement::If { condition, accept: Block::from_vec(vec![Statement::Break]), reject: Block::new() },
    ])
}
