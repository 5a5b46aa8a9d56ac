//! What a node's build function is handed: its inputs and settings, and a place for its outputs.

use std::cell::RefCell;

use serde_json::Value as Json;

use super::ports::{SettingKind, Signature};
use super::site::Site;
use crate::graph::{Document, Node};
use crate::ir::{Builder, Expr, Flattener, TextureId, Value};

/// Binds each variable to the input of the same name: `inputs!(n, uv, time)`.
macro_rules! inputs {
    ($n:ident, $($port:ident),+ $(,)?) => {
        $(let $port = $n.get(stringify!($port));)+
    };
}

/// Gives outputs by name, as `format!` takes arguments: `outputs!(n, offset, height_m = offset.y())`.
macro_rules! outputs {
    (@value $port:ident) => { $port };
    (@value $port:ident $value:expr) => { $value };
    ($n:ident, $($port:ident $(= $value:expr)?),+ $(,)?) => {{
        $($n.give(stringify!($port), outputs!(@value $port $($value)?));)+
    }};
}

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
///
/// A name that the node's type does not declare is a mistake in the library, which no graph can cause. It panics.
pub struct Build<'a> {
    pub b: &'a Builder,
    pub site: &'a Site<'a>,
    pub id: &'a str,
    pub(crate) document: &'a Document,
    pub(crate) node: &'a Node,
    pub(crate) signature: Signature<'a>,
    pub(crate) inputs: &'a [Signal],
    pub(crate) outputs: &'a mut Vec<Signal>,
    pub(crate) failure: Option<String>,
    pub(crate) parameter_uniforms: &'a [u32],
    /// The uniforms whose numbers were built in, so that changing one takes compiling.
    pub(crate) built_in: &'a RefCell<Vec<u32>>,
}

impl<'a> Build<'a> {
    /// An input that is numbers.
    pub fn get(&self, port: &str) -> Expr<'a> {
        self.optional(port).unwrap_or_else(|| self.undeclared("numbers in its input", port))
    }

    /// An input that is numbers, unless it is absent.
    pub fn optional(&self, port: &str) -> Option<Expr<'a>> {
        if let Signal::Numbers(value) = self.signal(port) { Some(self.b.expr(value)) } else { None }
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
        let index = self.signature.inputs.iter().position(|known| known.name == port);
        self.inputs[index.unwrap_or_else(|| self.undeclared("input", port))]
    }

    fn undeclared(&self, what: &str, name: &str) -> ! {
        panic!("`{}` has no {what} `{name}`", self.node.kind)
    }

    /// A matrix input's columns. With nothing wired, the identity.
    pub fn matrix(&self, port: &str) -> [Expr<'a>; 4] {
        match self.signal(port) {
            Signal::Matrix(columns) => columns.map(|column| self.b.expr(column)),
            _ => glam::DMat4::IDENTITY.to_cols_array_2d().map(|column| self.b.floats(&column)),
        }
    }

    /// A setting's kind, and its value in the file if that is valid.
    fn setting(&self, name: &str) -> (&'a SettingKind, Option<&'a Json>) {
        let setting = self.signature.settings.iter().find(|known| known.name == name);
        let kind = &setting.unwrap_or_else(|| self.undeclared("setting", name)).kind;
        (kind, self.node.settings.get(name).filter(|value| kind.check(value).is_ok()))
    }

    /// A setting that is a choice, text, code or an image.
    pub fn text(&self, name: &str) -> &'a str {
        let (kind, value) = self.setting(name);
        match (kind, value.and_then(Json::as_str)) {
            (SettingKind::Choice(choices), text) => {
                let chosen = |choice: &&&str| text.is_some_and(|text| choice.eq_ignore_ascii_case(text));
                choices.iter().find(chosen).unwrap_or(&choices[0])
            }
            (SettingKind::Text(default) | SettingKind::Code(default) | SettingKind::Image(default), text) => {
                text.unwrap_or(default)
            }
            _ => self.undeclared("text setting", name),
        }
    }

    fn json(&self, name: &str) -> Json {
        let (kind, value) = self.setting(name);
        value.cloned().unwrap_or_else(|| kind.default_value())
    }

    pub fn flag(&self, name: &str) -> bool {
        self.json(name).as_bool().unwrap_or_else(|| self.undeclared("flag", name))
    }

    pub fn integer(&self, name: &str) -> u32 {
        self.json(name).as_f64().unwrap_or_else(|| self.undeclared("integer setting", name)) as u32
    }

    /// A gradient's stops in rising order: a position, and a linear RGBA that the editor can change live.
    pub fn gradient(&self, name: &str) -> Vec<(Expr<'a>, Expr<'a>)> {
        let stops = SettingKind::gradient_stops(&self.json(name));
        self.site.resources.gradient(self.b, stops.unwrap_or_else(|| self.undeclared("gradient", name)))
    }

    pub fn give(&mut self, port: &str, output: Expr<'a>) {
        self.give_signal(port, Signal::Numbers(output.value));
    }

    pub fn give_matrix(&mut self, port: &str, columns: [Expr<'a>; 4]) {
        self.give_signal(port, Signal::Matrix(columns.map(|column| column.widen(4).value)));
    }

    /// An output that is never given stays broken.
    pub fn give_signal(&mut self, port: &str, output: Signal) {
        let index = self.signature.outputs.iter().position(|known| known.name == port);
        let index = index.unwrap_or_else(|| self.undeclared("output", port));
        self.outputs.resize(self.signature.outputs.len(), Signal::Broken);
        self.outputs[index] = output;
    }

    /// Reports an error on the node. Its outputs need not be given.
    pub fn fail(&mut self, cause: impl Into<String>) {
        self.failure = Some(cause.into());
    }
}
