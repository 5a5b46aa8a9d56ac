//! What a node type is made of, and the words for writing one down.

use std::sync::Arc;

use super::build::Build;
use super::ports::{Fallback, Output, Port, PortKind, Setting, SettingKind, Signature, Text};
use crate::graph::Numbers;
use crate::ir::Expr;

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

    pub(crate) fn signature(&self) -> Signature<'_> {
        Signature { inputs: &self.inputs, settings: &self.settings, outputs: &self.outputs }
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
