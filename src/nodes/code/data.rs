//! What code computes with: values, and the arrays, matrices and structs that are made of them.

use std::rc::Rc;

use crate::ir::{Expr, Scalar, Table, TextureId, narrow};

/// The error says why the code cannot become part of the graph.
pub(super) type Outcome<T> = Result<T, &'static str>;

/// A longer array of constants is looked up, rather than searched.
const MOST_ENTRIES_SEARCHED: usize = 8;

#[derive(Clone)]
pub(super) enum Data<'a> {
    /// A scalar or vector. An `i32` is held as its two's complement.
    Value(Expr<'a>),
    /// A matrix's columns, an array's elements or a struct's members. Every branch has a copy of each variable.
    Parts(Rc<Vec<Data<'a>>>),
    /// A variable, and the indices of a part of it.
    Pointer(usize, Vec<Expr<'a>>),
    Texture(TextureId),
}

impl<'a> FromIterator<Data<'a>> for Data<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self::Parts(Rc::new(parts.into_iter().collect()))
    }
}

impl<'a> Data<'a> {
    /// What a sampler holds, and what a function with no result gives.
    pub fn nothing() -> Self {
        Self::Parts(Rc::default())
    }

    pub fn leaves(&self) -> Vec<Expr<'a>> {
        match self {
            Self::Value(value) => vec![*value],
            Self::Parts(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Pointer(..) | Self::Texture(_) => Vec::new(),
        }
    }

    pub fn leaf_count(&self) -> usize {
        if let Self::Parts(parts) = self { parts.iter().map(Self::leaf_count).sum() } else { 1 }
    }

    pub fn value(&self) -> Outcome<Expr<'a>> {
        if let Self::Value(value) = self { Ok(*value) } else { Err("it does this to a matrix or array") }
    }

    fn parts(&self) -> Rc<Vec<Self>> {
        match self {
            Self::Value(vector) => Rc::new(components(*vector).map(Self::Value).collect()),
            Self::Parts(parts) => parts.clone(),
            Self::Pointer(..) | Self::Texture(_) => Rc::default(),
        }
    }

    /// WGSL lets an index that is out of range give any part. Here it gives the last.
    pub fn part(&self, index: Expr<'a>) -> Self {
        if let Self::Pointer(variable, path) = self {
            return Self::Pointer(*variable, [path.as_slice(), &[index]].concat());
        }
        let parts = self.parts();
        let index = index.min(parts.len() as u32 - 1);
        index.number().map_or_else(|| chosen(&parts, index), |index| parts[index as usize].clone())
    }

    /// A copy with the part at `path` replaced.
    pub fn with(&self, path: &[Expr<'a>], data: &Self) -> Self {
        let [index, rest @ ..] = path else { return data.clone() };
        let parts = self.parts();
        let index = index.min(parts.len() as u32 - 1);
        let replaced = |(part, place): (&Self, u32)| match index.number() {
            Some(index) if index == f64::from(place) => part.with(rest, data),
            Some(_) => part.clone(),
            None => part.with(rest, data).or_else(index.equals(place), part),
        };
        let whole: Self = parts.iter().zip(0..).map(replaced).collect();
        if let Self::Value(vector) = self {
            Self::Value(vector.builder.compose(&whole.leaves()))
        } else {
            whole
        }
    }

    /// `self` where the condition holds, and elsewhere `other`.
    pub fn or_else(&self, condition: Expr<'a>, other: &Self) -> Self {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => Self::Value(condition.select(*a, *b)),
            (Self::Parts(a), Self::Parts(b)) if !Rc::ptr_eq(a, b) => {
                a.iter().zip(b.iter()).map(|(a, b)| a.or_else(condition, b)).collect()
            }
            _ => self.clone(),
        }
    }
}

pub(super) fn components(vector: Expr) -> impl Iterator<Item = Expr> {
    (0..vector.width()).map(move |index| vector.at(index))
}

/// One of several parts of one type, at an index that is only known when the code runs.
fn chosen<'a>(parts: &[Data<'a>], index: Expr<'a>) -> Data<'a> {
    if let Data::Parts(members) = &parts[0] {
        let of_each =
            |member: usize| parts.iter().map(|part| part.parts()[member].clone()).collect::<Vec<_>>();
        return (0..members.len()).map(|member| chosen(&of_each(member), index)).collect();
    }
    let values: Vec<Expr> = parts.iter().flat_map(Data::leaves).collect();
    let (b, ty) = (index.builder, values[0].ty());
    let constants: Option<Vec<[f64; 4]>> = values.iter().map(|value| value.numbers()).collect();
    Data::Value(match constants {
        Some(rows) if rows.len() > MOST_ENTRIES_SEARCHED && ty.scalar != Scalar::Bool => {
            let entry = |number: f64| if ty.scalar == Scalar::Float { narrow(number) } else { number };
            let column = |lane: usize| rows.iter().map(|row| entry(row[lane])).collect::<Table>();
            b.compose(
                &(0..ty.width.into())
                    .map(|lane| b.lookup(ty.scalar, &column(lane), index))
                    .collect::<Vec<_>>(),
            )
        }
        _ => (values.iter().zip(0_u32..).skip(1))
            .fold(values[0], |found, (&value, place)| index.equals(place).select(value, found)),
    })
}
