//! The WGSL spelling of each operation.

use super::block::{Slot, push_name};
use super::liveness::only;
use super::module::Module;
use super::readers;
use super::{barrier, clock, push, type_name};
use crate::ir::{Fetch, Input, Math, Op, Scalar, Stage, Type, Value};

/// The loosest expression that may stand in a place without brackets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Precedence {
    Atom,
    Unary,
    Product,
    Sum,
    /// Comparisons and bit operations, which WGSL does not let mix.
    Any,
}

enum Spelling {
    Infix(&'static str, Precedence),
    Function(&'static str),
    Special,
}

fn spelling(math: Math) -> Spelling {
    use Spelling::{Function, Infix, Special};
    match math {
        Math::Add => Infix(" + ", Precedence::Sum),
        Math::Subtract => Infix(" - ", Precedence::Sum),
        Math::Multiply => Infix(" * ", Precedence::Product),
        Math::Divide => Infix(" / ", Precedence::Product),
        Math::Less => Infix(" < ", Precedence::Any),
        Math::LessOrEqual => Infix(" <= ", Precedence::Any),
        Math::Equal => Infix(" == ", Precedence::Any),
        Math::And => Infix(" & ", Precedence::Any),
        Math::Or => Infix(" | ", Precedence::Any),
        Math::Xor => Infix(" ^ ", Precedence::Any),
        Math::ShiftLeft => Infix(" << ", Precedence::Any),
        Math::ShiftRight => Infix(" >> ", Precedence::Any),
        Math::Abs => Function("abs"),
        Math::Floor => Function("floor"),
        Math::Round => Function("round"),
        Math::Sqrt => Function("sqrt"),
        Math::Sin => Function("sin"),
        Math::Cos => Function("cos"),
        Math::Exp => Function("exp"),
        Math::Log => Function("log"),
        Math::Log2 => Function("log2"),
        Math::Atan2 => Function("atan2"),
        Math::Min => Function("min"),
        Math::Max => Function("max"),
        Math::Sign => Function("sign"),
        Math::Ceil => Function("ceil"),
        Math::Trunc => Function("trunc"),
        Math::Fract => Function("fract"),
        Math::Saturate => Function("saturate"),
        Math::Step => Function("step"),
        Math::Smoothstep => Function("smoothstep"),
        Math::Mix => Function("mix"),
        Math::Pow => Function("pow"),
        Math::Dot => Function("dot"),
        Math::Cross => Function("cross"),
        Math::Negate | Math::Select | Math::Log10 | Math::Narrow | Math::Residue => Special,
        Math::ToUint | Math::ToFloat | Math::SignedToFloat | Math::ToBits | Math::FromBits => Special,
    }
}

#[inline]
fn push_comma(out: &mut String, index: usize) {
    if index > 0 {
        out.push_str(", ");
    }
}

pub(super) fn push_numbers(out: &mut String, ty: Type, numbers: &[f64]) {
    let shown = if numbers.iter().all(|number| *number == numbers[0]) { &numbers[..1] } else { numbers };
    if ty.width > 1 {
        push!(out, type_name(ty), "(");
    }
    for (index, &number) in shown.iter().enumerate() {
        push_comma(out, index);
        match ty.scalar {
            Scalar::Float if (number as f32).is_finite() => {
                out.push_str(zmij::Buffer::new().format_finite(number as f32))
            }
            Scalar::Float => out.push_str("0.0"),
            Scalar::Uint if number > 4096.0 => out.push_str(&format!("{:#x}u", number as u32)),
            Scalar::Uint => push!(out, itoa::Buffer::new().format(number as u32), "u"),
            Scalar::Bool => out.push_str(if number == 0.0 { "false" } else { "true" }),
        }
    }
    if ty.width > 1 {
        out.push(')');
    }
}

/// Writes expressions. It recurses, but only as deep as a block lets an expression grow.
pub(super) struct Printer<'a> {
    pub module: &'a Module<'a>,
    pub slots: &'a [Slot],
    pub out: &'a mut String,
}

impl Printer<'_> {
    #[inline]
    pub fn expression(&mut self, value: Value, place: Precedence) {
        match &self.slots[value.index()].name {
            name if name.is_empty() => self.in_place(value, place),
            name => push_name(self.out, name),
        }
    }

    fn in_place(&mut self, value: Value, place: Precedence) {
        let (module, program) = (self.module, self.module.program);
        let (ty, operands) = (program.ty(value), program.operands(value));
        if let Some(numbers) = program.numbers(value) {
            return push_numbers(self.out, ty, &numbers[..ty.width.into()]);
        }
        if module.live.is_stored(value) {
            return self.out.push_str(&module.readers[&value]);
        }
        match program.op(value) {
            Op::Math(math) => self.math(math, ty, operands, place),
            Op::Exact(math) => {
                push!(self.out, barrier::function_name(ty.width), "(");
                self.math(math, ty, operands, Precedence::Any);
                self.out.push(')');
            }
            Op::Substitute(_) => self.expression(operands[0], place),
            Op::Lookup(id) => {
                push!(self.out, &module.lookups[&id], "[");
                self.expression(operands[0], Precedence::Any);
                self.out.push(']');
            }
            Op::Splat | Op::Compose => self.call(type_name(ty), operands.iter().copied()),
            Op::Swizzle(picks) => {
                self.expression(operands[0], Precedence::Atom);
                self.out.push('.');
                self.out.extend(
                    picks[..ty.width.into()].iter().map(|&pick| char::from(b"xyzw"[usize::from(pick)])),
                );
            }
            Op::Input(Input::Time) => self.out.push_str(clock::TIME),
            Op::Input(Input::TimeParts) => self.out.push_str(clock::TIME_PARTS),
            Op::Input(input) => {
                push!(self.out, "host.", input.name());
                if let Input::WorldFromModel(column)
                | Input::ViewFromWorld(column)
                | Input::ClipFromWorld(column) = input
                {
                    push!(self.out, "[", itoa::Buffer::new().format(column), "]");
                }
            }
            Op::Cycle if operands.len() == 2 => {
                self.call(clock::function_name(ty.width, false), operands.iter().copied())
            }
            Op::Cycle => {
                let [saved, remainder] = &module.rates[&value];
                let tuned = program.stage(operands[0]) > Stage::Constant;
                push!(self.out, clock::function_name(ty.width, tuned), "(");
                if tuned {
                    self.expression(operands[0], Precedence::Sum);
                    self.out.push_str(", ");
                }
                push!(self.out, saved, ", ", remainder, ")");
            }
            Op::Fetch(fetch) => self.fetch(fetch, operands),
            Op::ScreenSlope(axis) => self.call(["dpdx", "dpdy"][usize::from(axis)], operands.iter().copied()),
            Op::Call { function, .. } => {
                let passed = only(operands, &module.live.functions[&function].parameters);
                self.call(&module.signatures[&function].name, passed.copied());
            }
            Op::Result(index) => {
                self.expression(operands[0], Precedence::Atom);
                if let Op::Call { function, .. } = program.op(operands[0])
                    && module.signatures[&function].result_struct.is_some()
                {
                    push!(self.out, ".", &module.signatures[&function].members[index as usize]);
                }
            }
            Op::Index(_) => self.out.push_str("f32(i)"),
            Op::Foreign { id, .. } => {
                let foreign = &module.compiled.foreign[id.0 as usize];
                self.call(&foreign.name, operands.iter().copied());
                self.out.pop();
                for (index, &texture) in foreign.textures.iter().enumerate() {
                    push_comma(self.out, operands.len() + index);
                    self.out.push_str(&module.textures.arguments(texture));
                }
                self.out.push(')');
            }
            // Named or stored, and so written above; an `Argument` does not outlive tracing.
            Op::Number(..) | Op::Uniform(_) | Op::Parameter { .. } | Op::Argument { .. } => {}
        }
    }

    /// Comparisons among the arguments are bracketed, or `f(a < b, c > d)` would read as a template.
    pub fn call(&mut self, name: &str, arguments: impl Iterator<Item = Value>) {
        push!(self.out, name, "(");
        for (index, argument) in arguments.enumerate() {
            push_comma(self.out, index);
            self.expression(argument, Precedence::Sum);
        }
        self.out.push(')');
    }

    /// An operand that must be `width` wide.
    fn widened(&mut self, value: Value, width: u8, place: Precedence) {
        let ty = self.module.program.ty(value);
        if ty.width >= width {
            return self.expression(value, place);
        }
        self.call(type_name(ty.with_width(width)), [value].into_iter());
    }

    /// `x`, for `1 / sqrt(x)` written in place. A GPU does that in one step.
    fn inverse_square_root(&self, math: Math, operands: &[Value]) -> Option<Value> {
        let (Math::Divide, &[one, root]) = (math, operands) else { return None };
        let program = self.module.program;
        let is_in_place = self.slots[root.index()].name.is_empty() && !self.module.live.is_stored(root);
        let is_match = program.op(root) == Op::Math(Math::Sqrt) && program.number(one) == Some(1.0);
        (is_match && is_in_place).then(|| program.operands(root)[0])
    }

    fn math(&mut self, math: Math, ty: Type, operands: &[Value], place: Precedence) {
        let program = self.module.program;
        if let Some(square) = self.inverse_square_root(math, operands) {
            return self.call("inverseSqrt", [square].into_iter());
        }
        if math == Math::Narrow && !barrier::is_needed(program, operands[0]) {
            return self.expression(operands[0], place);
        }
        let spelling = spelling(math);
        let bracketed = match spelling {
            Spelling::Infix(_, precedence) => precedence > place,
            _ => math == Math::Negate && place == Precedence::Atom,
        };
        if bracketed {
            self.out.push('(');
        }
        match (spelling, operands) {
            (Spelling::Infix(symbol, Precedence::Any), &[a, b]) => {
                let (a, symbol, b) = match math {
                    Math::Less if program.is_literal(a) => (b, " > ", a),
                    Math::LessOrEqual if program.is_literal(a) => (b, " >= ", a),
                    _ => (a, symbol, b),
                };
                let is_comparison = matches!(math, Math::Less | Math::LessOrEqual | Math::Equal);
                let place = if is_comparison { Precedence::Sum } else { Precedence::Unary };
                self.widened(a, ty.width, place);
                self.out.push_str(symbol);
                self.widened(b, ty.width, place);
            }
            (Spelling::Infix(symbol, precedence), &[a, b]) => {
                self.expression(a, precedence);
                self.out.push_str(symbol);
                self.expression(
                    b,
                    if precedence == Precedence::Sum { Precedence::Product } else { Precedence::Unary },
                );
            }
            (Spelling::Function(name), _) => {
                if let (Math::Sqrt, Op::Math(Math::Dot), &[a, b]) =
                    (math, program.op(operands[0]), program.operands(operands[0]))
                    && a == b
                    && self.slots[operands[0].index()].name.is_empty()
                    && !self.module.live.is_stored(operands[0])
                {
                    return self.call("length", [a].into_iter());
                }
                push!(self.out, name, "(");
                for (index, &operand) in operands.iter().enumerate() {
                    push_comma(self.out, index);
                    let may_be_scalar = math == Math::Mix && index == 2;
                    self.widened(operand, if may_be_scalar { 1 } else { ty.width }, Precedence::Sum);
                }
                self.out.push(')');
            }
            (_, &[condition, if_true, if_false]) => {
                self.out.push_str("select(");
                for branch in [if_false, if_true] {
                    self.widened(branch, ty.width, Precedence::Sum);
                    self.out.push_str(", ");
                }
                self.expression(condition, Precedence::Any);
                self.out.push(')');
            }
            _ if math == Math::Negate => {
                self.out.push('-');
                self.expression(operands[0], Precedence::Atom);
            }
            _ => {
                let (own, signed) = (type_name(ty), super::signed_type_name(ty.width));
                let (before, after): (&[&str], _) = match math {
                    Math::ToUint => (&["bitcast<", own, ">(", signed], ")"),
                    Math::SignedToFloat => (&[own, "(bitcast<", signed, ">"], ")"),
                    Math::ToBits | Math::FromBits => (&["bitcast<", own, ">"], ""),
                    Math::Log10 => (&["(0.4342945 * log"], ")"),
                    Math::Narrow => (&[barrier::function_name(ty.width)], ""),
                    // A residue is stored, or replaced before anything is printed.
                    _ => (&[own], ""),
                };
                self.call(&before.concat(), operands.iter().copied());
                self.out.push_str(after);
            }
        }
        if bracketed {
            self.out.push(')');
        }
    }

    fn fetch(&mut self, fetch: Fetch, operands: &[Value]) {
        if let Fetch::Scene(read) = fetch {
            return self.call(readers::reader(read).function, operands.iter().copied());
        }
        let Some(id) = fetch.texture() else { return };
        let [before, after] = self.module.textures.around_operands(fetch, id);
        self.out.push_str(&before);
        for (index, &operand) in operands.iter().enumerate() {
            push_comma(self.out, index);
            self.expression(operand, Precedence::Sum);
        }
        self.out.push_str(&after);
    }
}
