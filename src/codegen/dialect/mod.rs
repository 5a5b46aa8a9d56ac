//! A language is a table of spellings. In a pattern, `$0`, `$1` and so on stand for what its description lists.

mod javascript;
mod rust;
mod wgsl;

use std::borrow::Cow;

pub use javascript::JAVASCRIPT;
pub use rust::RUST;
pub use wgsl::WGSL;

use super::tree::Operation;
use crate::ir::{Math, Scalar, Type};

/// The tests of arithmetic put their questions to each of these.
pub static ALL: &[&Dialect] = &[&WGSL, &RUST, &JAVASCRIPT];

pub struct Dialect {
    pub name: &'static str,
    /// Without them, it is given only scalars and the core primitives.
    pub has_vectors: bool,
    /// Whether its floats are `f64`s, as frame work needs.
    pub is_wide: bool,
    /// The same language in `f32`, for the work at each point, if it has those.
    pub for_points: Option<&'static Self>,
    pub is_keyword: fn(&str) -> bool,
    /// Names that a variable or a function may not have, though a member may.
    pub is_predeclared: fn(&str) -> bool,
    /// Functions that its spellings call.
    pub prelude: &'static str,
    pub line_width: usize,
    pub indent: &'static str,

    pub type_name: fn(Type) -> &'static str,
    /// Of a finite number that is not negative.
    pub number: fn(Scalar, f64) -> String,
    /// With the type of the result. `None` leaves it to [`usual`].
    pub operation: fn(Operation, Type) -> Option<Spelling>,

    /// Name, element type and length; then what ends the list of elements.
    pub table: [&'static str; 2],
    /// The struct's name; each member's name and type; the end, from its name again.
    pub declare_struct: [&'static str; 3],
    /// The struct's name; what comes before each member's value, from its name; the end.
    pub make_struct: [&'static str; 3],
    /// The function's name; what follows the parameters, from the result's type; the same with no result.
    pub function: [&'static str; 3],
    /// Name and type, as are `constant` and `variable`. Those two end before the value.
    pub parameter: &'static str,
    pub constant: &'static str,
    pub variable: &'static str,
    /// The type by which a struct is passed to be read, and to be changed, from its name.
    pub references: [&'static str; 2],
    /// The count.
    pub loop_start: &'static str,
    /// Round a test.
    pub if_start: [&'static str; 2],
    /// Round a value.
    pub returned: [&'static str; 2],
}

/// How loosely an expression binds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Precedence {
    Atom,
    Unary,
    Product,
    Sum,
    Comparison,
    /// What languages rank differently, and so is always bracketed.
    Any,
}

pub enum Spelling {
    Infix(&'static str, Precedence),
    Call(Cow<'static, str>),
    /// A call that takes its three operands in another order.
    Reordered(&'static str, [usize; 3]),
    /// With how loosely an operand may bind, and how loosely the whole does.
    Pattern(Cow<'static, str>, Precedence, Precedence),
}

impl Spelling {
    fn call(name: impl Into<Cow<'static, str>>) -> Option<Self> {
        Some(Self::Call(name.into()))
    }

    /// A pattern that is closed at both ends, and whose operands are too.
    fn closed(pattern: impl Into<Cow<'static, str>>) -> Option<Self> {
        Some(Self::Pattern(pattern.into(), Precedence::Any, Precedence::Atom))
    }

    /// A pattern of operators.
    fn open(pattern: impl Into<Cow<'static, str>>) -> Option<Self> {
        Some(Self::Pattern(pattern.into(), Precedence::Unary, Precedence::Any))
    }
}

/// What the languages descended from C agree on.
pub fn usual(operation: Operation) -> Option<Spelling> {
    use Precedence::{Any, Atom, Comparison, Product, Sum, Unary};
    let infix = |symbol, precedence| Some(Spelling::Infix(symbol, precedence));
    match operation {
        Operation::Math(Math::Negate) => Some(Spelling::Pattern("-$0".into(), Atom, Unary)),
        Operation::Math(Math::Add) => infix("+", Sum),
        Operation::Math(Math::Subtract) => infix("-", Sum),
        Operation::Math(Math::Multiply) => infix("*", Product),
        Operation::Math(Math::Divide) => infix("/", Product),
        Operation::Math(Math::Less) => infix("<", Comparison),
        Operation::Math(Math::LessOrEqual) => infix("<=", Comparison),
        Operation::Math(Math::Equal) => infix("==", Comparison),
        Operation::Greater => infix(">", Comparison),
        Operation::GreaterOrEqual => infix(">=", Comparison),
        Operation::Math(Math::And) => infix("&", Any),
        Operation::Math(Math::Or) => infix("|", Any),
        Operation::Math(Math::Xor) => infix("^", Any),
        Operation::Math(Math::ShiftLeft) => infix("<<", Any),
        Operation::Math(Math::ShiftRight) => infix(">>", Any),
        Operation::Element => Spelling::closed("$0[$1]"),
        _ => None,
    }
}

/// An integer as people write it: a count in decimal, and bits in hexadecimal.
fn integer(number: f64) -> String {
    if number > 4096.0 { format!("{:#x}", number as u32) } else { (number as u32).to_string() }
}

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}
