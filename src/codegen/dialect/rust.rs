//! Rust, in `f32` for each point and in `f64` for frame work.

use super::{Dialect, Precedence, Spelling, integer, is_among};
use crate::codegen::tree::Operation;
use crate::ir::{Math, Scalar, Type};

pub static RUST: Dialect = Dialect { for_points: Some(&IN_F32), ..IN_F64 };

static IN_F32: Dialect = Dialect {
    is_wide: false,
    prelude: "use super::portable;\n\n",
    type_name: |ty| type_name("f32", ty),
    number: |scalar, value| number(scalar, value, format!("{:?}", value as f32)),
    operation: |which, ty| operation("f32", which, ty),
    ..IN_F64
};

const IN_F64: Dialect = Dialect {
    name: "rust",
    has_vectors: false,
    is_wide: true,
    for_points: None,
    is_keyword: |name| is_among(KEYWORDS, name),
    is_predeclared: |name| is_among("f32 f64 u32 i32 bool usize portable stored Some None Ok Err Self", name),
    prelude: "use super::portable;\n\n\
        /// The nearest finite `f32`.\nfn stored(x: f64) -> f32 {\n    (x as f32).clamp(f32::MIN, f32::MAX)\n}\n\n",
    line_width: 100,
    indent: "    ",
    type_name: |ty| type_name("f64", ty),
    number: |scalar, value| number(scalar, value, format!("{value:?}")),
    operation: |which, ty| operation("f64", which, ty),
    table: ["static $0: [$1; $2] = [", "];"],
    declare_struct: ["#[derive(Clone, Copy)]\npub struct $0 {", "pub $0: $1,", "}"],
    make_struct: ["$0 { ", "$0: ", " }"],
    function: ["pub fn $0(", ") -> $0 {", ") {"],
    parameter: "$0: $1",
    constant: "let $0: $1 = ",
    variable: "let mut $0: $1 = ",
    references: ["&$0", "&mut $0"],
    loop_start: "for i in 0..$0_u32 {",
    if_start: ["if ", " {"],
    returned: ["", ""],
};

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self \
    static struct super trait true try type typeof unsafe unsized use virtual where while yield";

fn type_name(float: &'static str, ty: Type) -> &'static str {
    if ty.scalar == Scalar::Float { float } else { ty.name() }
}

fn number(scalar: Scalar, number: f64, as_float: String) -> String {
    match scalar {
        Scalar::Float => as_float,
        Scalar::Uint => integer(number) + "_u32",
        Scalar::Bool => (number != 0.0).to_string(),
    }
}

fn operation(float: &'static str, operation: Operation, ty: Type) -> Option<Spelling> {
    let (own, is_integer, is_wide) = (type_name(float, ty), ty.scalar == Scalar::Uint, float == "f64");
    let math = match operation {
        Operation::Math(math) => math,
        Operation::Element => {
            return Some(Spelling::Pattern("$0[$1 as usize]".into(), Precedence::Unary, Precedence::Atom));
        }
        Operation::Stored => return Spelling::call("stored"),
        // Rust rounds an `f32`'s arithmetic as the IR does, and `portable` its functions.
        Operation::Exact(math) if !is_wide => {
            return self::operation(float, Operation::Math(math), ty)
                .or_else(|| super::usual(Operation::Math(math)));
        }
        _ => return None,
    };
    match math {
        Math::Min if !is_integer => Spelling::call(format!("portable::min::<{own}>")),
        Math::Max if !is_integer => Spelling::call(format!("portable::max::<{own}>")),
        _ if math.is_transcendental() => {
            let module = if is_wide { "portable" } else { "portable::single" };
            Spelling::call(format!("{module}::{}", function(math, false)?))
        }
        // Not a method, which could not be called on a literal.
        _ if let Some(function) = function(math, is_integer) => Spelling::call(format!("{own}::{function}")),
        Math::Select => {
            Some(Spelling::Pattern("if $0 { $1 } else { $2 }".into(), Precedence::Any, Precedence::Any))
        }
        Math::ToUint => Spelling::open("$0 as i32 as u32"),
        Math::ToFloat => Spelling::open(format!("$0 as {own}")),
        Math::SignedToFloat => Spelling::open(format!("$0 as i32 as {own}")),
        Math::ToBits => Spelling::open("f32::to_bits($0 as f32)"),
        Math::FromBits => Spelling::closed(format!("{own}::from(f32::from_bits($0))")),
        Math::Narrow if is_wide => Spelling::open("$0 as f32 as f64"),
        Math::Narrow => Spelling::open("$0"),
        _ => None,
    }
}

fn function(math: Math, is_integer: bool) -> Option<&'static str> {
    Some(match math {
        Math::Abs => "abs",
        Math::Floor => "floor",
        Math::Round => "round_ties_even",
        Math::Sqrt => "sqrt",
        Math::Sin => "sin",
        Math::Cos => "cos",
        Math::Exp => "exp",
        Math::Log => "ln",
        Math::Log2 => "log2",
        Math::Log10 => "log10",
        Math::Pow => "pow",
        Math::Atan2 => "atan2",
        Math::Min => "min",
        Math::Max => "max",
        Math::Add if is_integer => "wrapping_add",
        Math::Subtract if is_integer => "wrapping_sub",
        Math::Multiply if is_integer => "wrapping_mul",
        Math::ShiftLeft => "wrapping_shl",
        Math::ShiftRight => "wrapping_shr",
        _ => return None,
    })
}
