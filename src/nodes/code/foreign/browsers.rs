//! Rules of WGSL that browsers enforce, and naga does not.

use naga::{Block, Expression, Function, Handle, Literal, Module, SampleLevel, Span, Statement};

const UNSURE_SLOPE: &str = "code that is not pure arithmetic cannot take a screen derivative or call `textureSample` in a \
    branch or loop, or after an early return; do that first, or use `textureSampleLevel`";

/// Where a rule is first broken, and which. A browser checks even a function that nothing calls.
pub(super) fn check(module: &Module) -> Result<(), (Span, &'static str)> {
    // A function comes after those that it calls.
    let mut slopes = Vec::new();
    for (_, function) in module.functions.iter() {
        let mut walk = Walk { module, function, slopes: &slopes, slope: None, returns: 0 };
        walk.block(&function.body, false)?;
        slopes.push(walk.slope);
    }
    Ok(())
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    /// Where each earlier function takes a screen derivative, itself or in one that it calls.
    slopes: &'a [Option<Span>],
    slope: Option<Span>,
    /// How many have been passed.
    returns: usize,
}

impl Walk<'_> {
    /// Any branch counts, whether or not neighbouring pixels can differ over it.
    fn note_slope(&mut self, span: Option<Span>, is_in_branch: bool) -> Result<(), (Span, &'static str)> {
        self.slope = self.slope.or(span);
        span.filter(|_| is_in_branch || self.returns > 0).map_or(Ok(()), |span| Err((span, UNSURE_SLOPE)))
    }

    fn expression(
        &mut self,
        handle: Handle<Expression>,
        is_in_branch: bool,
    ) -> Result<(), (Span, &'static str)> {
        let (expressions, span) = (&self.function.expressions, self.function.expressions.get_span(handle));
        match expressions[handle] {
            Expression::ImageSample { offset: Some(offset), .. }
                if !is_near(self.module, expressions, offset) =>
            {
                Err((span, "a texel offset must be from -8 to 7"))
            }
            Expression::Derivative { .. }
            | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. } => {
                self.note_slope(Some(span), is_in_branch)
            }
            _ => Ok(()),
        }
    }

    /// Says whether a `break` in the block leaves it.
    fn block(&mut self, block: &Block, is_in_branch: bool) -> Result<bool, (Span, &'static str)> {
        let mut breaks = false;
        for (statement, &span) in block.span_iter() {
            match statement {
                Statement::Emit(range) => {
                    range.clone().try_for_each(|handle| self.expression(handle, is_in_branch))?
                }
                Statement::Call { function, .. } => {
                    self.note_slope(self.slopes[function.index()], is_in_branch)?
                }
                Statement::Return { .. } => self.returns += 1,
                Statement::Break => breaks = true,
                Statement::Block(body) => breaks |= self.block(body, is_in_branch)?,
                Statement::If { accept, reject, .. } => {
                    breaks |= self.block(accept, true)? | self.block(reject, true)?
                }
                Statement::Switch { cases, .. } => {
                    cases.iter().try_for_each(|case| self.block(&case.body, true).map(drop))?
                }
                Statement::Loop { body, continuing, break_if } => {
                    let returns_before = self.returns;
                    let is_left = self.block(body, true)? | self.block(continuing, true)?;
                    if !is_left && break_if.is_none() && self.returns == returns_before {
                        return Err((span, "it has a loop with no way out"));
                    }
                }
                _ => {}
            }
        }
        Ok(breaks)
    }
}

fn is_near(module: &Module, expressions: &naga::Arena<Expression>, offset: Handle<Expression>) -> bool {
    match expressions[offset] {
        Expression::Literal(Literal::I32(texels)) => (-8..8).contains(&texels),
        Expression::Constant(constant) => {
            is_near(module, &module.global_expressions, module.constants[constant].init)
        }
        Expression::Splat { value, .. } => is_near(module, expressions, value),
        Expression::Compose { ref components, .. } => {
            components.iter().all(|&part| is_near(module, expressions, part))
        }
        _ => true,
    }
}
