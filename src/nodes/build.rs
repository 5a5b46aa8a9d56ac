//! What a node's build function is handed: its inputs and settings, and a place for its outputs.

use std::cell::RefCell;

use serde_json::Value as Json;

use super::definition::{NodeType, SettingKind};
use super::site::Site;
use crate::graph::{Document, Node};
use crate::ir::{Builder, Expr, Flattener, TextureId, Value};

/// What a wire carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Numbers(Value),
    Texture(TextureId),
    /// Four columns.
    Matrix([Value; 4]),
    /// An optional input with nothing in it, or a component that a vector does not have.
    Absent,
    /// The output of a node with an error, or downstream of one.
    Broken,
}

impl Signal {
    pub fn values(&self) -> &[Value] {
        match self {
            Self::Numbers(value) => std::slice::from_ref(value),
            Self::Matrix(columns) => columns,
            _ => &[],
        }
    }
}

/// One use of a node. Its inputs have been checked against its ports, and broadcast to any fixed width.
pub struct Build<'a> {
    pub b: &'a Builder,
    pub site: &'a Site<'a>,
    pub id: &'a str,
    pub(crate) document: &'a Document,
    pub(crate) node: &'a Node,
    pub(crate) node_type: &'a NodeType,
    pub(crate) inputs: &'a [Signal],
    pub(crate) outputs: &'a mut Vec<Signal>,
    pub(crate) failure: Option<String>,
    pub(crate) parameter_uniforms: &'a [u32],
    /// The uniforms whose numbers were built in, so that changing one takes compiling.
    pub(crate) built_in: &'a RefCell<Vec<u32>>,
}

impl<'a> Build<'a> {
    /// The first `N` inputs, which are numbers.
    pub fn inputs<const N: usize>(&self) -> [Expr<'a>; N] {
        std::array::from_fn(|i| self.numbers(self.inputs[i]).unwrap_or_else(|| self.b.float(0.0)))
    }

    /// An input that is numbers.
    pub fn get(&self, port: &str) -> Expr<'a> {
        self.optional(port).unwrap_or_else(|| self.b.float(0.0))
    }

    /// An input that is numbers, unless it is absent.
    pub fn optional(&self, port: &str) -> Option<Expr<'a>> {
        self.numbers(self.signal(port))
    }

    /// Tries to build something on a scalar as a constant, if it follows from typed numbers alone.
    pub fn with_typed<T>(&self, scalar: Expr<'a>, build: impl FnOnce(Expr<'a>) -> Option<T>) -> Option<T> {
        let (read, scratch) = (RefCell::new(Vec::new()), Builder::default());
        let uniform = |index: u32| {
            read.borrow_mut().push(index);
            self.site.resources.uniforms.borrow()[index as usize].padded()
        };
        let number =
            Flattener::new(&self.b.program(), &scratch).folding(&uniform).scalars(scalar.value)[0].number();
        let is_typed = !read.borrow().iter().any(|index| self.parameter_uniforms.contains(index));
        let built = build(self.b.float(number.filter(|_| is_typed)?))?;
        self.built_in.borrow_mut().extend(read.take());
        Some(built)
    }

    pub fn signal(&self, port: &str) -> Signal {
        let index = self.node_type.inputs.iter().position(|known| known.name == port);
        debug_assert!(index.is_some(), "`{}` has no input `{port}`", self.node_type.name);
        index.map_or(Signal::Absent, |index| self.inputs[index])
    }

    /// A matrix input's columns. With nothing wired, the identity.
    pub fn matrix(&self, port: &str) -> [Expr<'a>; 4] {
        match self.signal(port) {
            Signal::Matrix(columns) => columns.map(|column| self.b.expr(column)),
            _ => glam::DMat4::IDENTITY.to_cols_array_2d().map(|column| self.b.floats(&column)),
        }
    }

    fn numbers(&self, signal: Signal) -> Option<Expr<'a>> {
        if let Signal::Numbers(value) = signal { Some(self.b.expr(value)) } else { None }
    }

    /// A setting's kind, and its value in the file if that is valid.
    fn setting(&self, name: &str) -> (Option<&'a SettingKind>, Option<&'a Json>) {
        let kind = self.node_type.settings.iter().find(|known| known.name == name).map(|known| &known.kind);
        debug_assert!(kind.is_some(), "`{}` has no setting `{name}`", self.node_type.name);
        (
            kind,
            self.node.settings.get(name).filter(|value| kind.is_some_and(|kind| kind.check(value).is_ok())),
        )
    }

    /// A setting that is a choice, text, code or an image.
    pub fn text(&self, name: &str) -> &'a str {
        let (kind, value) = self.setting(name);
        match (kind, value.and_then(Json::as_str)) {
            (Some(SettingKind::Choice(choices)), text) => {
                let chosen = |choice: &&&str| text.is_some_and(|text| choice.eq_ignore_ascii_case(text));
                choices.iter().find(chosen).unwrap_or(&choices[0])
            }
            (_, Some(text)) => text,
            (Some(SettingKind::Text(text) | SettingKind::Code(text) | SettingKind::Image(text)), _) => text,
            _ => "",
        }
    }

    fn json(&self, name: &str) -> Json {
        let (kind, value) = self.setting(name);
        value.cloned().or_else(|| kind.map(SettingKind::default_value)).unwrap_or_default()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.json(name).as_bool().unwrap_or_default()
    }

    pub fn integer(&self, name: &str) -> u32 {
        self.json(name).as_f64().unwrap_or_default() as u32
    }

    /// A gradient's stops in rising order: a position, and a linear RGBA that the editor can change live.
    pub fn gradient(&self, name: &str) -> Vec<(Expr<'a>, Expr<'a>)> {
        let stops = SettingKind::gradient_stops(&self.json(name)).unwrap_or_default();
        self.site.resources.gradient(self.b, stops)
    }

    /// Gives the next outputs.
    pub fn give<const N: usize>(&mut self, outputs: [Expr<'a>; N]) {
        outputs.into_iter().for_each(|output| self.outputs.push(Signal::Numbers(output.value)));
    }

    pub fn give_signal(&mut self, output: Signal) {
        self.outputs.push(output);
    }

    pub fn give_matrix(&mut self, columns: [Expr<'a>; 4]) {
        self.outputs.push(Signal::Matrix(columns.map(|column| column.widen(4).value)));
    }

    /// Reports an error on the node. Its outputs need not be given.
    pub fn fail(&mut self, cause: impl Into<String>) {
        self.failure = Some(cause.into());
    }
}
