//! A tape as straight-line Rust.

use crate::codegen::Namer;
use crate::ir::{Input, Math, Program, Scalar, Step, StepOp, Tape};

/// An expression with more operations than this gets a name, which keeps lines short.
const MOST_INLINE_OPERATIONS: u32 = 4;

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// What the code around a tape declares.
const LOCALS: &str =
    "parameters seconds level_m position rest last_step fract nearest_f32 residue linear_from_srgb frame";

/// Hands out distinct snake-case identifiers for any text.
pub struct Names(Namer);

impl Names {
    pub fn for_fields() -> Self {
        let mut namer = Namer::for_members(0);
        KEYWORDS.split(' ').for_each(|keyword| namer.reserve(keyword));
        Self(namer)
    }

    fn for_locals() -> Self {
        let mut names = Self::for_fields();
        LOCALS.split(' ').for_each(|local| names.0.reserve(local));
        names
    }

    pub fn name(&mut self, text: &str) -> String {
        self.0.name(&text.to_lowercase())
    }
}

/// How loosely an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Atom,
    Unary,
    Product,
    Sum,
    Any,
}

#[derive(Clone)]
struct Expression {
    text: String,
    precedence: Precedence,
    operations: u32,
}

impl Expression {
    fn atom(text: String) -> Self {
        Self { text, precedence: Precedence::Atom, operations: 0 }
    }

    fn within(&self, place: Precedence) -> String {
        if self.precedence > place { format!("({})", self.text) } else { self.text.clone() }
    }
}

/// The body of a function.
pub struct Code {
    /// Its `let` statements, one to a line and not indented.
    pub lines: String,
    /// For each output, a name, a literal or a call, which needs no brackets.
    pub outputs: Vec<String>,
}

pub struct Writer<'a> {
    pub tape: &'a Tape,
    /// What the tape was made from, for its names.
    pub program: Option<&'a Program>,
    /// `f32` or `f64`.
    pub float: &'static str,
}

impl Writer<'_> {
    /// Computes `roots`. `given` has an expression for each step that is not to be computed here, and
    /// `fetch` writes a fetch from its operands.
    pub fn body(
        &self,
        roots: &[u32],
        given: impl Fn(u32) -> Option<String>,
        fetch: impl Fn(&Step, &[String]) -> String,
    ) -> Code {
        let steps = &self.tape.steps;
        let mut uses = vec![0_u32; steps.len()];
        let mut expressions: Vec<Option<Expression>> = vec![None; steps.len()];
        // Counting an output twice gives it a name.
        roots.iter().for_each(|&root| uses[root as usize] += 2);
        for (index, step) in steps.iter().enumerate().rev() {
            if uses[index] > 0 {
                expressions[index] = given(index as u32).map(Expression::atom);
                let operands = step.operands.iter().filter(|_| expressions[index].is_none());
                operands.for_each(|&operand| uses[operand as usize] += 1);
            }
        }
        let (mut lines, mut names) = (String::new(), Names::for_locals());
        let mut tables = std::collections::BTreeSet::new();
        for (index, step) in steps.iter().enumerate() {
            if uses[index] == 0 || expressions[index].is_some() {
                continue;
            }
            let operands: Vec<&Expression> =
                step.operands.iter().filter_map(|&operand| expressions[operand as usize].as_ref()).collect();
            let (text, precedence) = match step.op {
                StepOp::Math(math) => self.math(math, step, &operands),
                StepOp::Exact(math) => self.exact(math, step, &operands),
                StepOp::Lookup(id) => {
                    let name = format!("TABLE_{id}");
                    if tables.insert(id) {
                        let table = &self.tape.tables[id as usize];
                        let entries: Vec<String> =
                            table.iter().map(|&entry| self.number(entry, step.scalar).0).collect();
                        let ty = self.type_name(step.scalar);
                        lines +=
                            &format!("static {name}: [{ty}; {}] = [{}];\n", table.len(), entries.join(", "));
                    }
                    (format!("{name}[{} as usize]", operands[0].within(Precedence::Atom)), Precedence::Atom)
                }
                StepOp::Cycle => (
                    format!("fract({} * seconds)", operands[0].within(Precedence::Product)),
                    Precedence::Atom,
                ),
                StepOp::Fetch(..) => {
                    let operands: Vec<String> = operands.iter().map(|operand| operand.text.clone()).collect();
                    (fetch(step, &operands), Precedence::Atom)
                }
                StepOp::Number(number) => self.number(number, step.scalar),
                _ => self.number(0.0, step.scalar),
            };
            let operations = 1 + operands.iter().map(|operand| operand.operations).sum::<u32>();
            let is_named =
                uses[index] > 1 || operations > MOST_INLINE_OPERATIONS || self.label(step).is_some();
            expressions[index] = Some(if is_named && !operands.is_empty() {
                let name = names.name(self.noun(step));
                lines += &format!("let {name}: {} = {text};\n", self.type_name(step.scalar));
                Expression::atom(name)
            } else {
                Expression { text, precedence, operations: if operands.is_empty() { 0 } else { operations } }
            });
        }
        let outputs =
            roots.iter().filter_map(|&root| Some(expressions[root as usize].as_ref()?.text.clone()));
        Code { lines, outputs: outputs.collect() }
    }

    fn label(&self, step: &Step) -> Option<&str> {
        self.program?.label(step.value)
    }

    /// The step's name or, with none, a word for what it does.
    pub fn noun(&self, step: &Step) -> &str {
        self.label(step).unwrap_or(match step.op {
            StepOp::Math(math) | StepOp::Exact(math) => crate::codegen::noun(crate::ir::Op::Math(math)),
            StepOp::Input(Input::Time, _) => "seconds",
            StepOp::Input(..) => "level_m",
            StepOp::Cycle => "phase",
            StepOp::Fetch(..) => "texel",
            _ => "value",
        })
    }

    pub fn type_name(&self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Float => self.float,
            Scalar::Uint => "u32",
            Scalar::Bool => "bool",
        }
    }

    fn number(&self, number: f64, scalar: Scalar) -> (String, Precedence) {
        let text = match scalar {
            Scalar::Float if self.float == "f32" => format!("{:?}", number as f32),
            Scalar::Float => format!("{number:?}"),
            Scalar::Uint if number > 4096.0 => format!("{:#x}_u32", number as u32),
            Scalar::Uint => format!("{}_u32", number as u32),
            Scalar::Bool => (number != 0.0).to_string(),
        };
        (text, if number < 0.0 { Precedence::Unary } else { Precedence::Atom })
    }

    /// Rust rounds an `f32`'s arithmetic as the IR does, but leaves its functions to the system.
    fn exact(&self, math: Math, step: &Step, operands: &[&Expression]) -> (String, Precedence) {
        if self.float == "f64" {
            return (format!("nearest_f32({})", self.math(math, step, operands).0), Precedence::Atom);
        }
        if !math.is_transcendental() {
            return self.math(math, step, operands);
        }
        let widened = |operand: &&Expression| Expression::atom(format!("f64::from({})", operand.text));
        let operands: Vec<Expression> = operands.iter().map(widened).collect();
        let (call, _) =
            Writer { float: "f64", ..*self }.math(math, step, &operands.iter().collect::<Vec<_>>());
        (format!("{call} as f32"), Precedence::Any)
    }

    fn math(&self, math: Math, step: &Step, operands: &[&Expression]) -> (String, Precedence) {
        use Precedence::{Any, Atom, Product, Sum, Unary};
        let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
        let ty = self.type_name(step.scalar);
        // Not a method, which could not be called on a literal.
        let call = |function: &str| {
            let arguments: Vec<&str> = operands.iter().map(|operand| operand.text.as_str()).collect();
            (format!("{ty}::{function}({})", arguments.join(", ")), Atom)
        };
        let infix = |symbol: &str, [left, right, whole]: [Precedence; 3]| {
            (format!("{} {symbol} {}", a.within(left), b.within(right)), whole)
        };
        let is_integer = step.scalar == Scalar::Uint;
        let is_wide = self.float == "f64";
        match math {
            Math::Negate => (format!("-{}", a.within(Atom)), Unary),
            Math::Abs => call("abs"),
            Math::Floor => call("floor"),
            Math::Round => call("round_ties_even"),
            Math::Sqrt => call("sqrt"),
            Math::Sin => call("sin"),
            Math::Cos => call("cos"),
            Math::Exp => call("exp"),
            Math::Log => call("ln"),
            Math::Log2 => call("log2"),
            Math::Log10 => call("log10"),
            Math::Pow => call("powf"),
            // Adding zero drops the sign of -0, as the other back ends do.
            Math::Atan2 => (format!("{ty}::atan2({} + 0.0, {})", a.within(Sum), b.text), Atom),
            Math::Add if is_integer => call("wrapping_add"),
            Math::Subtract if is_integer => call("wrapping_sub"),
            Math::Multiply if is_integer => call("wrapping_mul"),
            Math::Add if b.precedence <= Product && b.text.starts_with('-') => {
                (format!("{} - {}", a.within(Sum), &b.text[1..]), Sum)
            }
            Math::Add => infix("+", [Sum, Product, Sum]),
            Math::Subtract => infix("-", [Sum, Product, Sum]),
            Math::Multiply => infix("*", [Product, Unary, Product]),
            Math::Divide => infix("/", [Product, Unary, Product]),
            Math::Min => call("min"),
            Math::Max => call("max"),
            Math::Less => infix("<", [Sum, Sum, Any]),
            Math::LessOrEqual => infix("<=", [Sum, Sum, Any]),
            Math::Equal => infix("==", [Sum, Sum, Any]),
            Math::And => infix("&", [Atom, Atom, Any]),
            Math::Or => infix("|", [Atom, Atom, Any]),
            Math::Xor => infix("^", [Atom, Atom, Any]),
            Math::ShiftLeft => call("wrapping_shl"),
            Math::ShiftRight => call("wrapping_shr"),
            Math::Select => (format!("if {} {{ {} }} else {{ {} }}", a.text, b.text, operands[2].text), Any),
            Math::ToUint => (format!("{} as i32 as u32", a.within(Atom)), Any),
            Math::ToFloat => (format!("{} as {ty}", a.within(Atom)), Any),
            Math::SignedToFloat => (format!("{} as i32 as {ty}", a.within(Atom)), Any),
            Math::ToBits if is_wide => (format!("f32::to_bits({} as f32)", a.within(Atom)), Atom),
            Math::ToBits => (format!("f32::to_bits({})", a.text), Atom),
            Math::FromBits if is_wide => (format!("f64::from(f32::from_bits({}))", a.text), Atom),
            Math::FromBits => call("from_bits"),
            Math::Narrow if is_wide => (format!("nearest_f32({})", a.text), Atom),
            Math::Narrow => (a.text.clone(), a.precedence),
            Math::Residue => (format!("residue({})", a.text), Atom),
            compound => unreachable!("a tape has only core primitives, not {compound:?}"),
        }
    }
}
