//! Changing the statements of a naga function.

use std::collections::BTreeMap;

use naga::{Block, Expression, Handle, Range, Statement};

/// Changes a block, and then each block inside it. It recurses as deep as those are nested, which naga limits.
pub fn change_each(block: &mut Block, change: &dyn Fn(&mut Block)) {
    change(block);
    for statement in block.iter_mut() {
        let inner: Vec<&mut Block> = match statement {
            Statement::Block(body) => vec![body],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
            _ => Vec::new(),
        };
        inner.into_iter().for_each(|inner| change_each(inner, change));
    }
}

/// Puts each call where the expression that is now its result was worked out.
pub fn place_calls(body: &mut Block, calls: &BTreeMap<Handle<Expression>, Statement>) {
    change_each(body, &|block| {
        for (statement, span) in std::mem::take(block).span_into_iter() {
            let Statement::Emit(range) = statement else {
                block.push(statement, span);
                continue;
            };
            for value in range {
                let emit = || Statement::Emit(Range::new_from_bounds(value, value));
                block.push(calls.get(&value).cloned().unwrap_or_else(emit), span);
            }
        }
    });
}
