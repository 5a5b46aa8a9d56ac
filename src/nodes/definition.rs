//! What a node type is made of, and the words for writing one down.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value as Json;

use super::build::Build;
use super::site::Site;
use crate::graph::Numbers;
use crate::ir::Expr;

/// Fixed for library nodes, and the user's own for subgraphs and code.
type Text = Cow<'static, str>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Category {
    Input,
    Math,
    Vector,
    Color,
    Uv,
    Texture,
    Noise,
    Scene,
    Lighting,
    Water,
    Graph,
}

impl Category {
    pub fn title(self) -> &'static str {
        match self {
            Self::Input => "Input",
            Self::Math => "Maths",
            Self::Vector => "Vector",
            Self::Color => "Colour",
            Self::Uv => "UV",
            Self::Texture => "Texture",
            Self::Noise => "Noise",
            Self::Scene => "Scene",
            Self::Lighting => "Lighting",
            Self::Water => "Water",
            Self::Graph => "Graph",
        }
    }
}

#[derive(Clone)]
pub struct NodeType {
    /// The `type` in files.
    pub name: Text,
    pub title: Text,
    pub doc: Text,
    pub category: Category,
    /// What other tools call it.
    pub aliases: &'static [&'static str],
    pub inputs: Vec<Port>,
    pub settings: Vec<Setting>,
    /// The first is the main one.
    pub outputs: Vec<Output>,
    pub(crate) build: Arc<dyn Fn(&mut Build) + Send + Sync>,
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

/// Starts a node type. Inputs, settings and outputs follow in order, and [`NodeType::build`] ends it.
pub(crate) fn node(name: impl Into<Text>, title: impl Into<Text>, doc: impl Into<Text>) -> NodeType {
    NodeType {
        name: name.into(),
        title: title.into(),
        doc: doc.into(),
        category: Category::Graph,
        aliases: &[],
        inputs: Vec::new(),
        settings: Vec::new(),
        outputs: Vec::new(),
        build: Arc::new(|_| {}),
    }
}

impl NodeType {
    pub(crate) fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(crate) fn port(
        mut self,
        name: impl Into<Text>,
        kind: PortKind,
        fallback: impl Into<Fallback>,
        doc: impl Into<Text>,
    ) -> Self {
        let (name, doc, fallback) = (name.into(), doc.into(), fallback.into());
        self.inputs.push(Port { name, doc, kind, fallback, range: None, wirable: true, fills_grid: false });
        self
    }

    /// An input as wide as its default.
    pub(crate) fn input(self, name: &'static str, default: impl Into<Numbers>, doc: &'static str) -> Self {
        let default = default.into();
        self.port(name, PortKind::Width(default.width()), default, doc)
    }

    /// An input as wide as the other matched ones.
    pub(crate) fn matched(self, name: &'static str, default: impl Into<Fallback>, doc: &'static str) -> Self {
        self.port(name, PortKind::Matched, default, doc)
    }

    /// A colour input, with its default in sRGB.
    pub(crate) fn color(self, name: &'static str, srgb: impl Into<Numbers>, doc: &'static str) -> Self {
        let srgb = srgb.into();
        self.port(name, PortKind::Color(srgb.width()), srgb, doc)
    }

    /// An input `uv` that defaults to the surface's.
    pub(crate) fn uv(self) -> Self {
        self.port("uv", PortKind::Width(2), Fallback::UV, "Where to look.")
    }

    /// An input `normal` that defaults to the derived normal of the displaced surface.
    pub(crate) fn normal(self) -> Self {
        self.port(
            "normal",
            PortKind::Width(3),
            Fallback::NORMAL,
            "The way the surface faces, in world space.",
        )
    }

    /// An input `time` that defaults to the clock.
    pub(crate) fn time(self) -> Self {
        self.port("time", PortKind::Width(1), Fallback::TIME, "In seconds.")
    }

    /// Gives the last input a slider.
    pub(crate) fn range(mut self, min: f64, max: f64) -> Self {
        self.inputs.iter_mut().rev().take(1).for_each(|port| port.range = Some([min, max]));
        self
    }

    /// Makes the last input one that takes no wire.
    pub(crate) fn typed_only(mut self) -> Self {
        self.inputs.iter_mut().rev().take(1).for_each(|port| port.wirable = false);
        self
    }

    /// Makes the last input one that is worked out at a grid's texels.
    pub(crate) fn fills_grid(mut self) -> Self {
        self.inputs.iter_mut().rev().take(1).for_each(|port| port.fills_grid = true);
        self
    }

    pub(crate) fn setting(mut self, name: &'static str, kind: SettingKind, doc: &'static str) -> Self {
        self.settings.push(Setting { name, doc, kind });
        self
    }

    pub(crate) fn choice(
        self,
        name: &'static str,
        choices: &'static [&'static str],
        doc: &'static str,
    ) -> Self {
        self.setting(name, SettingKind::Choice(choices), doc)
    }

    pub(crate) fn output(mut self, name: impl Into<Text>, doc: impl Into<Text>) -> Self {
        self.outputs.push(Output { name: name.into(), doc: doc.into() });
        self
    }

    /// Ends a node type whose outputs are the parts of one colour.
    pub(crate) fn rgba(self, rgba: impl for<'a> Fn(&Build<'a>) -> Expr<'a> + Send + Sync + 'static) -> Self {
        self.output("rgb", "").output("alpha", "").output("rgba", "").build(move |n| {
            let rgba = rgba(n);
            outputs!(n, rgb = rgba.pick("xyz"), alpha = rgba.w(), rgba);
        })
    }

    /// Ends a node type with the function that gives each of its outputs.
    pub(crate) fn build(self, build: impl Fn(&mut Build) + Send + Sync + 'static) -> Self {
        Self { build: Arc::new(build), ..self }
    }

    /// Ends a node type that has one output, `value`.
    pub(crate) fn value(
        self,
        value: impl for<'a> Fn(&Build<'a>) -> Expr<'a> + Send + Sync + 'static,
    ) -> Self {
        self.output("value", "").build(move |n| n.give("value", value(n)))
    }

    /// What a port takes on one particular node: a `parameter` is a colour if its `kind` says so.
    pub fn port_kind(&self, port: &Port, node: &crate::graph::Node) -> PortKind {
        let says_color = |kind: &str| kind.eq_ignore_ascii_case("color");
        if port.name != "value" || !node.text("kind").is_some_and(says_color) {
            return port.kind;
        }
        match node.inputs.get("value") {
            Some(crate::graph::Input::Numbers(numbers)) => PortKind::Color(numbers.width().max(3)),
            _ => PortKind::Color(3),
        }
    }
}

impl std::fmt::Debug for NodeType {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.name)
    }
}
