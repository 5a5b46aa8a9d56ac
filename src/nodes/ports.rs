//! A node type's inputs, settings and outputs.

use std::borrow::Cow;

use serde_json::Value as Json;

use super::site::Site;
use crate::graph::Numbers;
use crate::ir::Expr;

/// Fixed for library nodes, and the user's own for subgraphs and code.
pub(super) type Text = Cow<'static, str>;

/// What a node type declares, each in order.
#[derive(Clone, Copy)]
pub(crate) struct Signature<'a> {
    pub inputs: &'a [Port],
    pub settings: &'a [Setting],
    pub outputs: &'a [Output],
}

#[derive(Clone, Debug)]
pub struct Port {
    pub name: Text,
    pub doc: Text,
    pub kind: PortKind,
    pub fallback: Fallback,
    /// The span of a slider. It is not a limit.
    pub range: Option<[f64; 2]>,
    /// False where the number can only be typed.
    pub wirable: bool,
    /// Whether what feeds it is worked out at a grid's texels, which have no screen.
    pub fills_grid: bool,
}

/// What a port takes. Wherever a vector is wanted, a scalar broadcasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortKind {
    /// So many numbers.
    Width(u8),
    /// As many numbers as the node's other ports of this kind.
    Matched,
    /// One to four numbers.
    Free,
    /// RGB (3) or RGBA (4; a missing alpha is 1). Typed in, it is sRGB; wired, it is linear.
    Color(u8),
    Texture,
    Matrix,
    /// Numbers, a texture or a matrix.
    Anything,
}

/// What an input is when the file says nothing of it.
#[derive(Clone, Copy, Debug)]
pub enum Fallback {
    Numbers(Numbers),
    /// Something about the surface, such as its UV, with the words that stand for it on the node.
    Implied(&'static str, for<'a> fn(&Site<'a>) -> Expr<'a>),
    /// The node works without it.
    Absent,
}

impl Fallback {
    pub const UV: Self = Self::Implied("UV", |site| site.uv());
    pub const TIME: Self = Self::Implied("time", |site| site.time());
    pub const NORMAL: Self = Self::Implied("surface normal", |site| site.normal());
    pub const POSITION: Self = Self::Implied("position", |site| site.position());
    pub const REST_XZ: Self = Self::Implied("rest xz", |site| site.rest_position().pick("xz"));
    pub const SCREEN_UV: Self = Self::Implied("this pixel", |site| site.screen_uv());
}

impl<T: Into<Numbers>> From<T> for Fallback {
    fn from(numbers: T) -> Self {
        Self::Numbers(numbers.into())
    }
}

#[derive(Clone, Debug)]
pub struct Output {
    pub name: Text,
    pub doc: Text,
}

/// A choice that shapes the generated code, so that changing it compiles.
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: &'static str,
    pub doc: &'static str,
    pub kind: SettingKind,
}

#[derive(Clone, Debug)]
pub enum SettingKind {
    /// The first is the default.
    Choice(&'static [&'static str]),
    Flag(bool),
    Integer {
        default: u32,
        min: u32,
        max: u32,
    },
    /// Optional, and only for the editor: it does not reach the shader.
    Number,
    Text(&'static str),
    /// WGSL.
    Code(&'static str),
    /// A path relative to the graph, or `builtin:NAME`.
    Image(&'static str),
    /// Stops of `[position, r, g, b, a]`, with the colours in sRGB.
    Gradient(&'static [[f64; 5]]),
}

impl SettingKind {
    pub const MAX_GRADIENT_STOPS: usize = 64;

    pub fn default_value(&self) -> Json {
        match self {
            Self::Choice(choices) => choices[0].into(),
            Self::Flag(default) => (*default).into(),
            Self::Integer { default, .. } => (*default).into(),
            Self::Number => Json::Null,
            Self::Text(default) | Self::Code(default) | Self::Image(default) => (*default).into(),
            Self::Gradient(stops) => stops.iter().map(|stop| Json::from(stop.as_slice())).collect(),
        }
    }

    /// Says what is wrong with a value, if anything is.
    pub fn check(&self, value: &Json) -> Result<(), String> {
        let fits_f32 = |number: f64| Numbers::new(&[number]).is_some();
        let (valid, wanted): (bool, Text) = match (self, value.as_str()) {
            (Self::Choice(choices), Some(text)) if !choices.iter().any(|c| c.eq_ignore_ascii_case(text)) => {
                return Err(crate::support::suggest::unknown("choice", text, choices.iter().copied()));
            }
            (Self::Choice(_) | Self::Text(_) | Self::Code(_) | Self::Image(_), text) => {
                (text.is_some(), "text".into())
            }
            (Self::Flag(_), _) => (value.is_boolean(), "true or false".into()),
            (Self::Number, _) => {
                (value.as_f64().is_some_and(fits_f32), "a number within the range of an f32".into())
            }
            (&Self::Integer { min, max, .. }, _) => {
                let fits = |number: f64| number.fract() == 0.0 && (min.into()..=max.into()).contains(&number);
                (value.as_f64().is_some_and(fits), format!("a whole number from {min} to {max}").into())
            }
            (Self::Gradient(_), _) => {
                let most = Self::MAX_GRADIENT_STOPS;
                let stops = Self::gradient_stops(value).unwrap_or_default();
                stops.iter().try_for_each(|stop| crate::support::color::check_scale(&stop[1..], true))?;
                let fits = (1..=most).contains(&stops.len()) && stops.into_iter().flatten().all(fits_f32);
                (
                    fits,
                    format!("1 to {most} stops of [position, r, g, b, a], within the range of an f32").into(),
                )
            }
        };
        if valid { Ok(()) } else { Err(format!("it must be {wanted}, not {value}")) }
    }

    pub fn gradient_stops(value: &Json) -> Option<Vec<[f64; 5]>> {
        serde::Deserialize::deserialize(value).ok()
    }
}
