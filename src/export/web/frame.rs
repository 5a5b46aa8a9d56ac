//! The frame program as straight-line JavaScript, whose numbers are `f64` too.

use crate::codegen::FrameProgram;
use crate::ir::{Math, Scalar, Step, StepOp};

const START: &str = "\
/**
 * The graph's work that depends only on its parameters and time.
 * @param {number[][]} uniforms The parameters, with colours in linear light.
 * @param {number} seconds
 * @returns {Float32Array} The shader's `frame`.
 */
function frameUniform(uniforms, seconds) {
  const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
  const fract = (x) => x - Math.floor(x);
  const roundTiesEven = (x) => (fract(x) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
";

pub fn function(program: &FrameProgram) -> String {
    let steps = &program.tape.steps;
    let is_inline =
        |step: &Step| matches!(step.op, StepOp::Number(_) | StepOp::Input(..) | StepOp::Uniform(..));
    let operand = |slot: u32| match &steps[slot as usize] {
        step if is_inline(step) => expression(step, Default::default()),
        _ => format!("v{slot}"),
    };
    let mut text = format!("{START}  const frame = new Float32Array({});\n", program.size_bytes / 4);
    for (id, table) in program.tape.tables.iter().enumerate() {
        text += &format!("  const table{id} = {table:?};\n");
    }
    for (slot, step) in steps.iter().enumerate().filter(|(_, step)| !is_inline(step)) {
        let operands =
            std::array::from_fn(|i| step.operands.get(i).copied().map(operand).unwrap_or_default());
        text += &format!("  const v{slot} = {};\n", expression(step, operands));
    }
    for (place, &slot) in program.places.iter().zip(&program.tape.outputs) {
        text += &format!("  frame[{place}] = {};\n", operand(slot));
    }
    text + &format!("  return frame.map((value) => clamp(value, -{0:e}, {0:e}));\n}}\n", f64::from(f32::MAX))
}

/// As in `Math::apply`, integers are held exactly and booleans are 0 or 1.
fn expression(step: &Step, [a, b, c]: [String; 3]) -> String {
    let math = match step.op {
        StepOp::Number(number) if number.is_sign_negative() => return format!("({number:?})"),
        StepOp::Number(number) => return format!("{number:?}"),
        StepOp::Input(..) => return "seconds".into(),
        StepOp::Uniform(index, component) => return format!("uniforms[{index}][{component}]"),
        StepOp::Cycle => return format!("fract({a} * seconds)"),
        StepOp::Fetch(..) | StepOp::GpuOnly => return "0".into(),
        StepOp::Lookup(id) => return format!("table{id}[{a}]"),
        StepOp::Math(math) => return primitive(math, step.scalar, [a, b, c]),
        StepOp::Exact(math) => math,
    };
    format!("Math.fround({})", primitive(math, step.scalar, [a, b, c]))
}

fn primitive(math: Math, scalar: Scalar, [a, b, c]: [String; 3]) -> String {
    let call = |function: &str| format!("Math.{function}({a})");
    let infix = |operator: &str| format!("{a} {operator} {b}");
    let bits = |operator: &str| format!("({a} {operator} {b}) >>> 0");
    let test = |operator: &str| format!("Number({a} {operator} {b})");
    let is_integer = scalar == Scalar::Uint;
    match math {
        Math::Negate => format!("-{a}"),
        Math::Abs => call("abs"),
        Math::Floor => call("floor"),
        Math::Round => format!("roundTiesEven({a})"),
        Math::Sqrt => call("sqrt"),
        Math::Sin => call("sin"),
        Math::Cos => call("cos"),
        Math::Exp => call("exp"),
        Math::Log => call("log"),
        Math::Log2 => call("log2"),
        Math::Log10 => call("log10"),
        Math::Pow => infix("**"),
        Math::Atan2 => format!("Math.atan2({a} + 0, {b})"),
        Math::Add if is_integer => bits("+"),
        Math::Subtract if is_integer => bits("-"),
        Math::Multiply if is_integer => format!("Math.imul({a}, {b}) >>> 0"),
        Math::Divide if is_integer => bits("/"),
        Math::Add => infix("+"),
        Math::Subtract => infix("-"),
        Math::Multiply => infix("*"),
        Math::Divide => infix("/"),
        Math::Min => format!("Math.min({a}, {b})"),
        Math::Max => format!("Math.max({a}, {b})"),
        Math::Less => test("<"),
        Math::LessOrEqual => test("<="),
        Math::Equal => test("==="),
        Math::And => bits("&"),
        Math::Or => bits("|"),
        Math::Xor => bits("^"),
        Math::ShiftLeft => bits("<<"),
        Math::ShiftRight => infix(">>>"),
        Math::Select => format!("{a} !== 0 ? {b} : {c}"),
        Math::ToUint => format!("clamp({a}, -(2 ** 31), 2 ** 31 - 1) >>> 0"),
        Math::ToFloat => a,
        Math::SignedToFloat => format!("{a} | 0"),
        Math::ToBits => format!("new Uint32Array(Float32Array.of({a}).buffer)[0]"),
        Math::FromBits => format!("new Float32Array(Uint32Array.of({a}).buffer)[0]"),
        Math::Narrow => call("fround"),
        Math::Residue => format!("{a} - Math.fround({a})"),
        compound => unreachable!("a tape has only core primitives, not {compound:?}"),
    }
}
