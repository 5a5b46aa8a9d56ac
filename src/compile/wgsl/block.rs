//! One function's text: which values get a `let`, and under what name.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::expression::{Precedence, Printer};
use super::module::{Module, Signature};
use super::names::Namer;
use super::{push, type_name};
use crate::ir::{Fetch, Math, Op, Origin, Value, post_order};

/// An expression with more operations than this gets a name, which keeps lines short and nesting shallow.
const MOST_INLINE_OPERATIONS: u8 = 6;

const LONGEST_EXPRESSION_BYTES: usize = 100;

/// What is known of a value in the function being written.
#[derive(Clone, Default)]
pub(super) struct Slot {
    uses: u8,
    /// The operations in its expression, if it is written in place.
    size: u8,
    /// Where in the output it was declared; empty if it is written in place.
    pub name: Range<u32>,
}

pub(super) struct Block<'a> {
    module: &'a Module<'a>,
    order: &'a [Value],
    slots: &'a mut [Slot],
    out: &'a mut String,
    statements: &'a mut Vec<(u32, Origin)>,
    namer: Namer,
    /// In an entry, unlike a shared function, a value belongs to one node and can be named after it.
    is_entry: bool,
}

impl<'a> Block<'a> {
    pub fn new(
        module: &'a Module<'a>,
        order: &'a [Value],
        slots: &'a mut [Slot],
        out: &'a mut String,
        statements: &'a mut Vec<(u32, Origin)>,
        is_entry: bool,
    ) -> Self {
        let program = module.program;
        // Operands come first, so each slot is cleared before its uses are counted.
        for &value in order {
            slots[value.index()] = Slot::default();
            let repeats =
                program.is_indexed(value) || matches!(program.op(value), Op::Call { sum_of: 1.., .. });
            for operand in module.live.operands(value) {
                let uses = if repeats && !program.is_indexed(operand) { 2 } else { 1 };
                slots[operand.index()].uses = slots[operand.index()].uses.saturating_add(uses);
            }
        }
        Self { module, order, slots, out, statements, namer: Namer::for_scope(order.len()), is_entry }
    }

    pub fn function<'p>(
        mut self,
        signature: &Signature,
        doc: &str,
        parameters: impl Iterator<Item = (&'p str, Value)>,
        results: &[(&String, Value)],
        discard: Option<Value>,
    ) {
        let program = self.module.program;
        if let Some(name) = &signature.result_struct {
            push!(self.out, "struct ", name, " {\n");
            for (member, value) in results {
                push!(self.out, "    ", member, ": ", type_name(program.ty(*value)), ",\n");
            }
            self.out.push_str("}\n\n");
        }
        doc.lines().for_each(|line| push!(self.out, "// ", line, "\n"));
        push!(self.out, "fn ", &signature.name, "(");
        for (index, (name, value)) in parameters.enumerate() {
            self.out.push_str(if index == 0 { "" } else { ", " });
            self.slots[value.index()].name = self.declare(name);
            push!(self.out, ": ", type_name(program.ty(value)));
        }
        let returned = signature.result_struct.as_deref().unwrap_or(type_name(program.ty(results[0].1)));
        push!(self.out, ") -> ", returned, " {\n");

        for root in results.iter().map(|result| result.1).chain(discard) {
            self.slots[root.index()].uses = self.slots[root.index()].uses.saturating_add(1);
        }
        for &value in self.order.iter().filter(|&&value| !program.is_indexed(value)) {
            self.statement(value, "    ");
        }
        if let Some(discard) = discard {
            self.out.push_str("    if (");
            self.printer().expression(discard, Precedence::Any);
            self.out.push_str(") {\n        discard;\n    }\n");
        }
        let start = self.out.len();
        self.out.push_str("    return ");
        match &signature.result_struct {
            Some(name) => self.printer().call(name, results.iter().map(|result| result.1)),
            None => self.printer().expression(results[0].1, Precedence::Any),
        }
        self.end_statement(start, "    ");
        self.out.push_str("}\n\n");
    }

    /// Ends a statement whose expression lies after `start`. A long call gets a line for each argument.
    fn end_statement(&mut self, start: usize, indent: &str) {
        if self.out.len() - start > LONGEST_EXPRESSION_BYTES {
            let wrapped = wrap_call(&self.out[start..], indent);
            wrapped.into_iter().for_each(|wrapped| self.out.replace_range(start.., &wrapped));
        }
        self.out.push_str(";\n");
    }

    fn printer(&mut self) -> Printer<'_> {
        Printer { module: self.module, slots: self.slots, out: self.out }
    }

    /// Writes a new name.
    fn declare(&mut self, text: &str) -> Range<u32> {
        let start = self.out.len() as u32;
        self.namer.push(self.out, text, Some(&self.module.namer));
        start..self.out.len() as u32
    }

    /// Starts a line that declares `value`.
    fn begin(&mut self, value: Value, indent: &str, keyword: &str) -> Range<u32> {
        let program = self.module.program;
        let origin = program.origin(value);
        self.statements.push((self.out.len() as u32, origin));
        push!(self.out, indent, keyword);
        let noun = || match program.op(value) {
            Op::Call { function, .. } if !self.is_entry => {
                format!("{}_result", program.function(function).name)
            }
            op if self.is_entry => format!("{}_{}", program.node_id(origin), noun(op)),
            op => noun(op).to_owned(),
        };
        let name = match program.label(value) {
            Some(label) => self.declare(label),
            None => self.declare(&noun()),
        };
        self.out.push_str(" = ");
        name
    }

    /// Declares a value, unless it is better written in place.
    fn statement(&mut self, value: Value, indent: &str) {
        let (module, program) = (self.module, self.module.program);
        let slot = &self.slots[value.index()];
        if !slot.name.is_empty() || program.is_literal(value) || module.live.is_stored(value) {
            return;
        }
        let operand_sizes = module.live.operands(value).map(|operand| self.slots[operand.index()].size);
        let operand_size = operand_sizes.fold(0, u8::saturating_add);
        let op = program.op(value);
        let is_named = match op {
            Op::Call { sum_of: 1.., .. } => return self.sum(value),
            Op::Call { function, .. } => module.signatures[&function].result_struct.is_some(),
            Op::Input(input) => input == crate::ir::Input::Time,
            Op::Index(_) => false,
            Op::Cycle => true,
            // A part of something that has a name reads well as it is.
            Op::Swizzle(_) | Op::Splat | Op::Result(_) if operand_size == 0 => return,
            _ => program.label(value).is_some() || slot.uses > 1 || operand_size >= MOST_INLINE_OPERATIONS,
        };
        if !is_named {
            self.slots[value.index()].size =
                operand_size.saturating_add(u8::from(!matches!(op, Op::Input(_))));
            return;
        }
        let name = self.begin(value, indent, "let ");
        self.printer().expression(value, Precedence::Any);
        self.end_statement(name.end as usize, indent);
        self.slots[value.index()].name = name;
    }

    fn sum(&mut self, call: Value) {
        let (module, program) = (self.module, self.module.program);
        let Op::Call { function: id, sum_of, .. } = program.op(call) else { return };
        let (signature, used) = (&module.signatures[&id], &module.live.functions[&id]);
        let first = used.results.iter().position(|&used| used).unwrap_or_default();
        let single = type_name(program.ty(program.function(id).results[first].1));
        let total = self.begin(call, "    ", "var ");
        push!(self.out, signature.result_struct.as_deref().unwrap_or(single), "();\n");
        push!(self.out, "    for (var i = 0u; i < ", itoa::Buffer::new().format(sum_of), "u; i++) {\n");

        let mut seen = FxHashSet::default();
        let enter = |value| program.is_indexed(value) && seen.insert(value);
        let arguments: Vec<Value> = module.live.operands(call).collect();
        let per_term = post_order(&arguments, enter, |value, out| out.extend(module.live.operands(value)));
        per_term.iter().for_each(|&value| self.statement(value, "        "));

        let total_name = self.out[total.start as usize..total.end as usize].to_owned();
        match signature.result_struct {
            Some(_) => self.out.push_str("        let term = "),
            None => push!(self.out, "        ", &total_name, " += "),
        }
        self.printer().expression(call, Precedence::Any);
        self.out.push_str(";\n");
        for member in super::liveness::only(&signature.members, &used.results).filter(|name| !name.is_empty())
        {
            push!(self.out, "        ", &total_name, ".", member, " += term.", member, ";\n");
        }
        self.out.push_str("    }\n");
        // Their names end with the loop.
        per_term.iter().for_each(|value| self.slots[value.index()].name = 0..0);
        self.slots[call.index()].name = total;
    }
}

/// `text` with the arguments of the call that ends it on lines of their own; `None` if it is no such call.
fn wrap_call(text: &str, indent: &str) -> Option<String> {
    let (head, arguments) = text.strip_suffix(')')?.split_once('(')?;
    let mut wrapped = String::with_capacity(2 * text.len());
    push!(wrapped, head, "(\n");
    let (mut depth, mut start) = (0_u32, 0);
    for (index, byte) in arguments.bytes().chain([b',']).enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' => depth = depth.checked_sub(1)?,
            b',' if depth == 0 => {
                push!(wrapped, indent, "    ", arguments[start..index].trim_start(), ",\n");
                start = index + 1;
            }
            _ => {}
        }
    }
    push!(wrapped, indent, ")");
    // Brackets that only group cannot take a trailing comma.
    head.ends_with(char::is_alphanumeric).then_some(wrapped)
}

/// A word for a value that has no name.
pub fn noun(op: Op) -> &'static str {
    match op {
        Op::Math(Math::Add) => "sum",
        Op::Math(Math::Subtract) => "difference",
        Op::Math(Math::Multiply | Math::Dot | Math::Cross) => "product",
        Op::Math(Math::Divide) => "ratio",
        Op::Math(Math::Sin) => "sine",
        Op::Math(Math::Cos) => "cosine",
        Op::Math(Math::Sqrt) => "root",
        Op::Math(Math::Min | Math::Max | Math::Saturate) => "limited",
        Op::Math(Math::Mix | Math::Select) => "chosen",
        Op::Math(Math::Less | Math::LessOrEqual | Math::Equal) => "test",
        Op::Math(Math::Floor | Math::Round | Math::Ceil | Math::Trunc) => "whole",
        Op::Math(Math::And | Math::Or | Math::Xor | Math::ShiftRight | Math::ToUint) => "bits",
        Op::Compose | Op::Splat => "vector",
        Op::Cycle => "phase",
        Op::Fetch(Fetch::Size(_)) => "size",
        Op::Fetch(_) => "texel",
        Op::Input(input) => input.name(),
        Op::Call { .. } | Op::Result(_) | Op::Foreign { .. } => "result",
        _ => "value",
    }
}
