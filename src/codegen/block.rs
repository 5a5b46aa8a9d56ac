//! Functions' text: which values get a `let`, and under what name.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::expression::{Precedence, Printer};
use super::module::{Module, Signature};
use super::names::Namer;
use super::parts::{self, Parts};
use super::{push, type_name};
use crate::ir::{Fetch, Input, Math, Op, Origin, Program, Value, post_order};

/// An expression with more operations than this gets a name, which keeps lines short and nesting shallow.
const MOST_INLINE_OPERATIONS: u8 = 6;

const LONGEST_EXPRESSION_BYTES: usize = 100;
const MOST_PARAMETERS_ON_A_LINE: usize = 4;

type Few = SmallVec<Value, 16>;

/// What is known of a value in the function being written.
#[derive(Clone, Default)]
pub(super) struct Slot {
    uses: u8,
    /// The operations in its expression, if it is written in place.
    size: u8,
    /// Whether a variable takes it from one part of the function to another.
    is_carried: bool,
    /// Where in the output it was declared; empty if it is written in place.
    pub name: Range<u32>,
}

impl Slot {
    fn add_uses(&mut self, count: u8) {
        self.uses = self.uses.saturating_add(count);
    }
}

/// A function to write.
pub(super) struct Body<'a> {
    pub signature: &'a Signature,
    pub doc: &'a str,
    pub parameters: Vec<(Cow<'a, str>, Value)>,
    pub results: Vec<(&'a String, Value)>,
    pub discard: Option<Value>,
    /// Each value after its operands.
    pub order: &'a [Value],
    /// In an entry, unlike a shared function, a value belongs to one node and can be named after it.
    pub is_entry: bool,
}

/// Writes a module's functions, one after another.
pub(super) struct Writer<'a> {
    module: &'a Module<'a>,
    pub out: String,
    /// The node behind each statement, by the byte at which its line starts.
    pub statements: Vec<(u32, Origin)>,
    slots: Vec<Slot>,
    globals: Namer,
    locals: Namer,
    /// The variables that carry values between the parts of a long function.
    carriers: FxHashMap<Value, Range<u32>>,
    is_entry: bool,
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module<'a>, globals: Namer, out: String) -> Self {
        let slots = vec![Slot::default(); module.program.value_count()];
        let (statements, locals, carriers) = (Vec::new(), Namer::for_scope(0), FxHashMap::default());
        Self { module, out, statements, slots, globals, locals, carriers, is_entry: false }
    }

    pub fn function(&mut self, body: &Body) {
        let (program, signature) = (self.module.program, body.signature);
        let roots: Few = body.results.iter().map(|result| result.1).chain(body.discard).collect();
        let parameters: Few = body.parameters.iter().map(|parameter| parameter.1).collect();
        (self.locals, self.is_entry) = (Namer::for_scope(body.order.len()), body.is_entry);
        self.carriers.clear();
        self.statements.reserve(body.order.len());
        self.count_uses(body.order, &parameters, &roots);
        let parts = parts::cut(&self.module.live, body.order, &parameters, &roots)
            .map(|parts| self.parts(&signature.name, &parts, &parameters));

        if let Some(name) = &signature.result_struct {
            push!(self.out, "struct ", name, " {\n");
            for (member, value) in &body.results {
                push!(self.out, "    ", member, ": ", type_name(program.ty(*value)), ",\n");
            }
            self.out.push_str("}\n\n");
        }
        body.doc.lines().for_each(|line| push!(self.out, "// ", line, "\n"));
        self.header(body);
        match parts {
            Some(names) => self.run_parts(&names, &parameters),
            None => self.statements(body.order),
        }
        if let Some(discard) = body.discard {
            self.out.push_str("    if (");
            self.printer().expression(discard, Precedence::Any);
            self.out.push_str(") {\n        discard;\n    }\n");
        }
        let start = self.out.len();
        self.out.push_str("    return ");
        match &signature.result_struct {
            Some(name) => self.printer().call(name, body.results.iter().map(|result| result.1)),
            None => self.printer().expression(body.results[0].1, Precedence::Any),
        }
        self.end_statement(start, "    ");
        self.out.push_str("}\n\n");
    }

    fn count_uses(&mut self, order: &[Value], parameters: &[Value], roots: &[Value]) {
        let (live, program) = (&self.module.live, self.module.program);
        // Operands come first, so each slot is cleared before its uses are counted.
        for &value in order {
            self.slots[value.index()] = Slot::default();
            if program.is_steady(value) && parameters.contains(&value) {
                continue;
            }
            let repeats =
                program.is_indexed(value) || matches!(program.op(value), Op::Call { sum_of: 1.., .. });
            for operand in live.operands(value) {
                self.slots[operand.index()].add_uses(if repeats && !program.is_indexed(operand) {
                    2
                } else {
                    1
                });
            }
        }
        roots.iter().for_each(|root| self.slots[root.index()].add_uses(1));
    }

    /// A function's first line; or, if it has many parameters, a line for each.
    fn header(&mut self, body: &Body) {
        let program = self.module.program;
        let is_long = body.parameters.len() > MOST_PARAMETERS_ON_A_LINE;
        let [open, between, close] = if is_long { ["(\n    ", ",\n    ", ",\n)"] } else { ["(", ", ", ")"] };
        push!(self.out, "fn ", &body.signature.name, open);
        for (index, (name, value)) in body.parameters.iter().enumerate() {
            self.out.push_str(if index == 0 { "" } else { between });
            self.slots[value.index()].name = self.declare(name);
            push!(self.out, ": ", type_name(program.ty(*value)));
        }
        let single = type_name(program.ty(body.results[0].1));
        push!(self.out, close, " -> ", body.signature.result_struct.as_deref().unwrap_or(single), " {\n");
    }

    fn statements(&mut self, order: &[Value]) {
        let program = self.module.program;
        order
            .iter()
            .filter(|&&value| !program.is_indexed(value))
            .for_each(|&value| self.statement(value, "    "));
    }

    /// Declares what the parts carry, then writes them. Gives their names.
    fn parts(&mut self, function: &str, parts: &Parts, parameters: &[Value]) -> Vec<Range<u32>> {
        for &value in &parts.carried {
            self.out.push_str("var<private> ");
            let name = self.declare_global(&self.name_for(value));
            push!(self.out, ": ", self.module.type_of(value), ";\n");
            self.carriers.insert(value, name);
            self.slots[value.index()].is_carried = true;
        }
        parameters.iter().for_each(|value| self.slots[value.index()].name = self.carriers[value].clone());
        let mut names = Vec::new();
        for order in &parts.orders {
            self.out.push_str("\nfn ");
            names.push(self.declare_global(&format!("{function}_part")));
            self.out.push_str("() {\n");
            self.statements(order);
            self.out.push_str("}\n");
        }
        self.out.push('\n');
        names
    }

    fn run_parts(&mut self, names: &[Range<u32>], parameters: &[Value]) {
        for value in parameters {
            self.out.push_str("    ");
            push_name(&mut self.out, &self.carriers[value]);
            self.out.push_str(" = ");
            push_name(&mut self.out, &self.slots[value.index()].name);
            self.out.push_str(";\n");
        }
        for name in names {
            self.out.push_str("    ");
            push_name(&mut self.out, name);
            self.out.push_str("();\n");
        }
    }

    /// Ends a statement whose expression lies after `start`. A long call gets a line for each argument.
    #[inline(always)]
    fn end_statement(&mut self, start: usize, indent: &str) {
        if self.out.len() - start > LONGEST_EXPRESSION_BYTES {
            let wrapped = wrap_call(&self.out[start..], indent);
            wrapped.into_iter().for_each(|wrapped| self.out.replace_range(start.., &wrapped));
        }
        self.out.push_str(";\n");
    }

    #[inline]
    fn printer(&mut self) -> Printer<'_> {
        Printer { module: self.module, slots: &self.slots, out: &mut self.out }
    }

    /// Writes a new name.
    fn declare(&mut self, text: &str) -> Range<u32> {
        let start = self.out.len() as u32;
        self.locals.push(&mut self.out, text, Some(&self.globals));
        start..self.out.len() as u32
    }

    fn declare_global(&mut self, text: &str) -> Range<u32> {
        let name = self.declare(text);
        self.globals.reserve(&self.out[name.start as usize..]);
        name
    }

    fn name_for(&self, value: Value) -> Cow<'a, str> {
        let program = self.module.program;
        match (program.label(value), program.op(value)) {
            _ if self.is_entry => name_in_graph(program, value),
            (Some(label), _) => label.into(),
            (None, Op::Call { function, .. }) => format!("{}_result", program.function(function).name).into(),
            (None, op) => noun(op).into(),
        }
    }

    /// Starts a line that declares `value`, or gives it to its carrier.
    #[inline(always)]
    fn begin(&mut self, value: Value, indent: &str, keyword: &str) -> Range<u32> {
        self.statements.push((self.out.len() as u32, self.module.program.origin(value)));
        self.out.push_str(indent);
        let name = if self.slots[value.index()].is_carried {
            let carrier = &self.carriers[&value];
            push_name(&mut self.out, carrier);
            carrier.clone()
        } else {
            self.out.push_str(keyword);
            self.declare(&self.name_for(value))
        };
        self.out.push_str(" = ");
        name
    }

    /// Declares a value, unless it is better written in place.
    #[inline(always)]
    fn statement(&mut self, value: Value, indent: &str) {
        let (module, program) = (self.module, self.module.program);
        let slot = &self.slots[value.index()];
        if !slot.name.is_empty() || program.is_literal(value) || module.live.is_stored(value) {
            return;
        }
        let operand_size = || {
            let sizes = module.live.operands(value).map(|operand| self.slots[operand.index()].size);
            sizes.fold(0, u8::saturating_add)
        };
        let op = program.op(value);
        let is_named = match op {
            Op::Call { sum_of: 1.., .. } => return self.sum(value),
            _ if slot.is_carried => true,
            Op::Call { function, .. } => module.signatures[&function].result_struct.is_some(),
            Op::Input(input) => matches!(input, Input::Time | Input::TimeParts),
            Op::Index(_) => false,
            Op::Cycle => true,
            // A part of something that has a name reads well as it is.
            Op::Swizzle(_) | Op::Splat | Op::Result(_) | Op::Substitute(_) if operand_size() == 0 => return,
            _ => program.has_label(value) || slot.uses > 1 || operand_size() >= MOST_INLINE_OPERATIONS,
        };
        if !is_named {
            self.slots[value.index()].size =
                operand_size().saturating_add(u8::from(!matches!(op, Op::Input(_) | Op::Substitute(_))));
            return;
        }
        let name = self.begin(value, indent, "let ");
        let start = self.out.len() - " = ".len();
        self.printer().expression(value, Precedence::Any);
        self.end_statement(start, indent);
        self.slots[value.index()].name = name;
    }

    fn sum(&mut self, call: Value) {
        let (module, program) = (self.module, self.module.program);
        let Op::Call { function: id, sum_of, .. } = program.op(call) else { return };
        let (signature, used) = (&module.signatures[&id], &module.live.functions[&id]);
        let total = self.begin(call, "    ", "var ");
        push!(self.out, module.type_of(call), "();\n");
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

/// Repeats a name that was written earlier.
pub(super) fn push_name(out: &mut String, name: &Range<u32>) {
    out.extend_from_within(name.start as usize..name.end as usize);
}

/// A name for a value outside any function: its own, or one after its node.
pub fn name_in_graph(program: &Program, value: Value) -> Cow<'_, str> {
    let after_node =
        || [program.node_id(program.origin(value)), "_", noun(program.op(value))].concat().into();
    program.label(value).map_or_else(after_node, Cow::Borrowed)
}

/// A word for a value that has no name.
pub fn noun(op: Op) -> &'static str {
    match op {
        Op::Exact(math) => noun(Op::Math(math)),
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
        Op::Math(
            Math::And
            | Math::Or
            | Math::Xor
            | Math::ShiftLeft
            | Math::ShiftRight
            | Math::ToUint
            | Math::ToBits,
        ) => "bits",
        Op::Compose | Op::Splat => "vector",
        Op::Cycle => "phase",
        Op::Lookup(_) => "entry",
        Op::Fetch(Fetch::Size(_)) => "size",
        Op::Fetch(_) => "texel",
        Op::Input(input) => input.name(),
        Op::Call { .. } | Op::Result(_) | Op::Foreign { .. } => "result",
        _ => "value",
    }
}
