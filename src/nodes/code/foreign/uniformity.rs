//! Browsers refuse a screen derivative that neighbouring pixels might not all reach, and naga does not check that.

use naga::{Block, Expression, Function, Handle, Module, SampleLevel, Span, Statement};

/// Where a function takes a screen derivative, itself or in one that it calls.
#[derive(Clone, Copy, Default)]
struct Slopes {
    any: Option<Span>,
    /// In a branch or loop, or after a return from one.
    unsure: Option<Span>,
}

/// Any branch counts, whether or not pixels can differ over it.
pub(super) fn first_unsure_slope(module: &Module) -> Option<Span> {
    // A function comes after those that it calls. A browser checks even one that nothing calls.
    let mut known: Vec<Slopes> = Vec::new();
    for (_, function) in module.functions.iter() {
        let mut walk = Walk { function, known: &known, found: Slopes::default(), may_have_returned: false };
        walk.block(&function.body, false);
        known.push(walk.found);
    }
    known.iter().find_map(|slopes| slopes.unsure)
}

struct Walk<'a> {
    function: &'a Function,
    known: &'a [Slopes],
    found: Slopes,
    may_have_returned: bool,
}

impl Walk<'_> {
    fn note(&mut self, span: Option<Span>, is_in_branch: bool) {
        self.found.any = self.found.any.or(span);
        self.found.unsure = self.found.unsure.or(span.filter(|_| is_in_branch || self.may_have_returned));
    }

    fn block(&mut self, block: &Block, is_in_branch: bool) {
        let expressions = &self.function.expressions;
        let is_slope = |&handle: &Handle<Expression>| {
            matches!(
                expressions[handle],
                Expression::Derivative { .. }
                    | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
            )
        };
        for statement in block.iter() {
            match statement {
                Statement::Emit(range) => {
                    self.note(
                        range.clone().find(is_slope).map(|handle| expressions.get_span(handle)),
                        is_in_branch,
                    );
                }
                Statement::Call { function, .. } => self.note(self.known[function.index()].any, is_in_branch),
                Statement::Return { .. } => self.may_have_returned = true,
                Statement::Block(body) => self.block(body, is_in_branch),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    [first, second].into_iter().for_each(|body| self.block(body, true));
                }
                Statement::Switch { cases, .. } => cases.iter().for_each(|case| self.block(&case.body, true)),
                _ => {}
            }
        }
    }
}
