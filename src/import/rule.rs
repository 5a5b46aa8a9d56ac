//! What a rule for one type of Shader Forge node is handed.

use std::cell::RefCell;
use std::ops::Deref;

use super::draft::{Added, Draft, Form, Shape, Sketch, Value, sketch};
use super::parse::{Fields, Record, excerpt};
use super::translate::Translator;

/// By Shader Forge's id for each. The first is the main one.
pub type Outputs = Vec<(&'static str, Value)>;

pub fn out(value: Value) -> Outputs {
    vec![("OUT", value)]
}

/// Something to tell the user about a node.
pub struct Remark {
    pub text: String,
    /// What the file said, where it has no equivalent.
    pub original: Option<String>,
}

/// One Shader Forge node on its way over.
pub struct Rule<'a> {
    pub translator: &'a Translator<'a>,
    pub record: &'a Record<'a>,
    pub fields: &'a Fields<'a>,
    /// Its place in the source.
    pub index: usize,
    /// Whether this copy of it feeds the vertex offset.
    pub at_rest: bool,
    pub inputs: Vec<(&'a str, Value)>,
    /// The id of the node that stands for it.
    pub id: RefCell<Option<String>>,
    pub remarks: RefCell<Vec<Remark>>,
}

impl Deref for Rule<'_> {
    type Target = Draft;
    fn deref(&self) -> &Draft {
        &self.translator.draft
    }
}

impl Rule<'_> {
    pub fn remark(&self, text: impl Into<String>) {
        self.remarks.borrow_mut().push(Remark { text: text.into(), original: None });
    }

    /// Reports something that has no equivalent.
    pub fn lose(&self, text: impl Into<String>, original: impl Into<String>) {
        self.remarks.borrow_mut().push(Remark { text: text.into(), original: Some(original.into()) });
    }

    /// Adds the node that stands for this one, under the name that the user gave it if there is one.
    pub fn main(&self, sketch: Sketch) -> Added {
        let id = match self.translator.take_name(self.index) {
            Some(name) => name,
            None => self.plain_id(sketch.kind()),
        };
        self.id.borrow_mut().get_or_insert_with(|| id.clone());
        self.keep(id, sketch)
    }

    /// An input in whatever shape and form it has.
    pub fn raw(&self, input: &str) -> Option<Value> {
        self.inputs.iter().find(|(name, _)| *name == input).map(|(_, value)| value.clone())
    }

    /// The Shader Forge node that is linked to an input.
    pub fn source_of(&self, input: &str) -> Option<&Record<'_>> {
        Some(&self.translator.source.nodes[self.record.link(input)?.from?])
    }

    pub fn has(&self, input: &str) -> bool {
        self.raw(input).is_some()
    }

    /// An optional input that is numbers.
    pub fn input_as(&self, input: &str, form: Form) -> Option<Value> {
        let value = self.raw(input)?;
        if !matches!(value.shape, Shape::Numbers(_)) {
            self.remark(format!("its input {input} takes numbers, so the link into it is left out"));
            return None;
        }
        Some(self.convert(value, form))
    }

    pub fn input(&self, input: &str) -> Option<Value> {
        self.input_as(input, Form::Unity)
    }

    /// An input without which Shader Forge would not have compiled the node.
    pub fn need_as(&self, input: &str, form: Form) -> Option<Value> {
        if !self.has(input) && self.translator.is_used[self.index] {
            self.remark(format!("its input {input} was not wired, and takes a default here"));
        }
        self.input_as(input, form)
    }

    pub fn need(&self, input: &str) -> Option<Value> {
        self.need_as(input, Form::Unity)
    }

    pub fn need_or_zero(&self, input: &str) -> Value {
        self.need(input).unwrap_or(0.0.into())
    }

    /// A library node with its ports wired from these inputs, as in `"A>a B?>b"`. A `?` marks an optional one.
    pub fn wired_as(&self, kind: &str, wires: &str, form: Form) -> Sketch {
        wires.split(' ').filter_map(|wire| wire.split_once('>')).fold(sketch(kind), |node, (input, port)| {
            match input.strip_suffix('?') {
                Some(optional) => node.maybe(port, self.input_as(optional, form)),
                None => node.maybe(port, self.need_as(input, form)),
            }
        })
    }

    pub fn wired(&self, kind: &str, wires: &str) -> Sketch {
        self.wired_as(kind, wires, Form::Unity)
    }

    /// What a numbered choice stands for. `meanings` is by code, with `""` for the unused ones.
    pub fn choice(&self, key: &str, default: usize, meanings: &[&'static str]) -> &'static str {
        let Some(text) = self.fields.text(key) else { return meanings[default] };
        let meaning = text.parse().ok().and_then(|code: usize| meanings.get(code)).filter(|m| !m.is_empty());
        meaning.copied().unwrap_or_else(|| {
            self.remark(format!("`{key}:{}` is not known, so it is taken as {default}", excerpt(text)));
            meanings[default]
        })
    }

    /// A vector under the first of `names`, and its components under the rest.
    pub fn with_components(&self, whole: Value, names: &[&'static str]) -> Outputs {
        let parts = names[1..].iter().enumerate().map(|(index, name)| (*name, self.component(&whole, index)));
        [(names[0], whole.clone())].into_iter().chain(parts).collect()
    }

    /// The outputs of a colour node.
    pub fn channels(&self, rgb: Value, alpha: impl Into<Value>) -> Outputs {
        [self.with_components(rgb, &["RGB", "R", "G", "B"]), vec![("A", alpha.into())]].concat()
    }
}
