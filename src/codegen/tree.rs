//! Named statements, as every language has them.

use std::borrow::Cow;
use std::rc::Rc;

use crate::ir::{Math, Origin, Scalar, Type};

pub type Name = Rc<str>;

/// The counter of a loop. Loops do not nest.
pub const COUNTER: &str = "i";

#[derive(Default)]
pub struct Module {
    pub tables: Vec<Table>,
    /// Each comes after those that it calls.
    pub functions: Vec<Function>,
}

/// An array of constants.
pub struct Table {
    pub name: Name,
    pub element: Type,
    pub numbers: Vec<f64>,
}

pub struct Function {
    pub name: Name,
    pub doc: String,
    pub parameters: Vec<(Name, Kind)>,
    /// `None` if it only stores.
    pub result: Option<Kind>,
    /// If its result is a struct that it declares.
    pub members: Vec<(Name, Kind)>,
    pub body: Vec<Statement>,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Value(Type),
    Struct(Name),
}

pub enum Statement {
    /// A heading for what follows.
    Comment(String),
    Let {
        name: Name,
        kind: Kind,
        value: Expression,
        is_mutable: bool,
        origin: Origin,
    },
    Set {
        place: Expression,
        value: Expression,
    },
    Add {
        place: Expression,
        value: Expression,
    },
    /// [`COUNTER`] runs from 0 to below `count`.
    Loop {
        count: u32,
        body: Vec<Self>,
    },
    BreakUnless(Expression),
    DiscardIf(Expression),
    Return(Expression),
}

#[derive(Clone, PartialEq)]
pub enum Expression {
    Number(Scalar, f64),
    Name(Name),
    /// With the type of its result.
    Operation(Operation, Type, Vec<Self>),
    /// Of one of the module's functions.
    Call(Name, Vec<Self>),
    /// Of a function that the language or the host has.
    HostCall(Cow<'static, str>, Vec<Self>),
    /// A member of a struct, or some components of a vector.
    Member(Box<Self>, Name),
    Struct(Name, Vec<(Name, Self)>),
}

/// What a dialect spells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Math(Math),
    /// See [`Op::Exact`](crate::ir::Op::Exact). Without a spelling, it is the `Narrow` of the plain operation.
    Exact(Math),
    Greater,
    GreaterOrEqual,
    /// An array, then an integer.
    Element,
    /// A float as a store takes it: the nearest finite `f32`.
    Stored,

    // Only for a language with vectors.
    Vector,
    Length,
    InverseSqrt,
    ScreenSlope(u8),
}

impl Expression {
    pub fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub fn member(self, member: &str) -> Self {
        Self::Member(self.into(), member.into())
    }

    pub fn element(self, index: Self) -> Self {
        Self::Operation(Operation::Element, Type::float(1), vec![self, index])
    }

    pub fn uint(number: u32) -> Self {
        Self::Number(Scalar::Uint, number.into())
    }

    /// One number for each component.
    pub fn literal(ty: Type, numbers: &[f64]) -> Self {
        let is_even = numbers.iter().all(|number| *number == numbers[0]);
        let shown = if is_even { &numbers[..1] } else { numbers };
        match ty.width {
            1 => Self::Number(ty.scalar, numbers[0]),
            _ => Self::Operation(
                Operation::Vector,
                ty,
                shown.iter().map(|&n| Self::Number(ty.scalar, n)).collect(),
            ),
        }
    }

    /// Whether repeating it repeats no work.
    pub fn is_atom(&self) -> bool {
        match self {
            Self::Number(..) | Self::Name(_) => true,
            Self::Member(whole, _) => whole.is_atom(),
            Self::Operation(Operation::Element, _, parts) => parts.iter().all(Self::is_atom),
            _ => false,
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (parts, members): (&[Self], &[(Name, Self)]) = match self {
            Self::Number(..) | Self::Name(_) => (&[], &[]),
            Self::Operation(.., parts) | Self::Call(_, parts) | Self::HostCall(_, parts) => (parts, &[]),
            Self::Member(whole, _) => (std::slice::from_ref(whole), &[]),
            Self::Struct(_, members) => (&[], members),
        };
        parts.iter().chain(members.iter().map(|(_, value)| value))
    }

    /// About how many characters it takes in any language.
    pub fn length(&self) -> usize {
        let own = match self {
            Self::Number(_, number) if (number * 100.0).fract() == 0.0 => 4,
            Self::Number(..) => 10,
            Self::Name(name) | Self::Member(_, name) => name.len() + 1,
            Self::Call(name, _) | Self::Struct(name, _) => name.len() + 4,
            Self::HostCall(name, _) => name.len() + 4,
            Self::Operation(
                Operation::Math(Math::Add | Math::Subtract | Math::Multiply | Math::Divide),
                ..,
            ) => 3,
            Self::Operation(
                Operation::Math(Math::ToUint | Math::SignedToFloat | Math::ToBits | Math::FromBits),
                ..,
            ) => 20,
            Self::Operation(..) => 9,
        };
        own + self.parts().map(Self::length).sum::<usize>()
    }
}

impl Function {
    /// One that returns its only result, or else a struct of them all.
    pub fn returning(
        name: Name,
        result_struct: Option<Name>,
        parameters: Vec<(Name, Kind)>,
        mut body: Vec<Statement>,
        results: Vec<(Name, Kind, Expression)>,
    ) -> Self {
        let (mut members, values): (Vec<_>, Vec<_>) =
            results.into_iter().map(|(name, kind, value)| ((name.clone(), kind), (name, value))).unzip();
        let (result, value) = match result_struct {
            Some(name) => (Some(Kind::Struct(name.clone())), Some(Expression::Struct(name, values))),
            None => (members.pop().map(|(_, kind)| kind), values.into_iter().next().map(|(_, value)| value)),
        };
        body.extend(value.map(Statement::Return));
        Self { name, doc: String::new(), parameters, result, members, body }
    }
}
