//! JavaScript. Its numbers are `f64`s, and an integer is one from 0 to 2^32.

use super::{Dialect, Precedence, Spelling, integer, is_among};
use crate::codegen::tree::Operation;
use crate::ir::{Math, Scalar, Type};

pub static JAVASCRIPT: Dialect = Dialect {
    name: "javascript",
    has_vectors: false,
    is_wide: true,
    for_points: None,
    is_keyword: |name| is_among(KEYWORDS, name),
    is_predeclared: |name| is_among("Math Float32Array Uint32Array NaN Infinity roundTiesEven within", name),
    prelude: "\
const within = (/** @type {number} */ x, /** @type {number} */ low, /** @type {number} */ high) =>
  Math.min(Math.max(x, low), high);

const roundTiesEven = (/** @type {number} */ x) =>
  Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x);

",
    line_width: 120,
    indent: "  ",
    type_name: |ty| if ty.scalar == Scalar::Bool { "boolean" } else { "number" },
    number: |scalar, number| match scalar {
        Scalar::Float => format!("{number:?}"),
        Scalar::Uint => integer(number),
        Scalar::Bool => (number != 0.0).to_string(),
    },
    operation,
    table: ["const $0 = [", "];"],
    declare_struct: ["/** @typedef {{", "$0: $1,", "}} $0 */"],
    make_struct: ["{ ", "$0: ", " }"],
    function: ["function $0(", ") {", ") {"],
    parameter: "/** @type {$1} */ $0",
    constant: "const $0 = ",
    variable: "let $0 = ",
    references: ["$0", "$0"],
    loop_start: "for (let i = 0; i < $0; i++) {",
    if_start: ["if (", ") {"],
    returned: ["return ", ";"],
};

const KEYWORDS: &str = "arguments await break case catch class const continue debugger default delete do else enum \
    eval export extends false finally for function if implements import in instanceof interface let new null package \
    private protected public return static super switch this throw true try typeof undefined var void while with yield";

fn operation(operation: Operation, ty: Type) -> Option<Spelling> {
    let math = match operation {
        Operation::Math(math) => math,
        Operation::Stored => return Spelling::closed("Math.fround(within($0, -3.4e38, 3.4e38))"),
        _ => return None,
    };
    let (is_integer, is_test) = (ty.scalar == Scalar::Uint, ty.scalar == Scalar::Bool);
    let unsigned = |symbol: &str| Spelling::open(format!("($0 {symbol} $1) >>> 0"));
    match math {
        Math::Abs => Spelling::call("Math.abs"),
        Math::Floor => Spelling::call("Math.floor"),
        Math::Round => Spelling::call("roundTiesEven"),
        Math::Sqrt => Spelling::call("Math.sqrt"),
        Math::Sin => Spelling::call("Math.sin"),
        Math::Cos => Spelling::call("Math.cos"),
        Math::Exp => Spelling::call("Math.exp"),
        Math::Log => Spelling::call("Math.log"),
        Math::Log2 => Spelling::call("Math.log2"),
        Math::Log10 => Spelling::call("Math.log10"),
        Math::Pow => Spelling::call("Math.pow"),
        Math::Min => Spelling::call("Math.min"),
        Math::Max => Spelling::call("Math.max"),
        Math::Narrow => Spelling::call("Math.fround"),
        Math::Atan2 => Spelling::open("Math.atan2($0 + 0, $1)"),
        Math::Equal => Some(Spelling::Infix("===", Precedence::Comparison)),
        Math::And if is_test => Some(Spelling::Infix("&&", Precedence::Any)),
        Math::Or if is_test => Some(Spelling::Infix("||", Precedence::Any)),
        Math::Xor if is_test => Some(Spelling::Infix("!==", Precedence::Comparison)),
        Math::Add if is_integer => unsigned("+"),
        Math::Subtract if is_integer => unsigned("-"),
        Math::Multiply if is_integer => Spelling::open("Math.imul($0, $1) >>> 0"),
        Math::Divide if is_integer => unsigned("/"),
        Math::And => unsigned("&"),
        Math::Or => unsigned("|"),
        Math::Xor => unsigned("^"),
        Math::ShiftLeft => unsigned("<<"),
        Math::ShiftRight => Some(Spelling::Infix(">>>", Precedence::Any)),
        Math::Select => {
            Some(Spelling::Pattern("$0 ? $1 : $2".into(), Precedence::Comparison, Precedence::Any))
        }
        Math::ToUint => Spelling::open("within($0, -(2 ** 31), 2 ** 31 - 1) >>> 0"),
        Math::ToFloat => Spelling::open("$0"),
        Math::SignedToFloat => Spelling::open("$0 | 0"),
        Math::ToBits => Spelling::closed("new Uint32Array(Float32Array.of($0).buffer)[0]"),
        Math::FromBits => Spelling::closed("new Float32Array(Uint32Array.of($0).buffer)[0]"),
        _ => None,
    }
}
