//! What a rule for one type of Shader Forge node is handed.

use std::cell::RefCell;
use std::ops::Deref;

use rustc_hash::FxHashMap;

use super::parse::{Fields, Record, Source, excerpt};
use crate::import::draft::document::Remark;
use crate::import::draft::{Added, Draft, Form, Shape, Sketch, Value, sketch};
use crate::import::unity::Project;

/// By Shader Forge's id for each. The first is the main one.
pub type Outputs = Vec<(&'static str, Value)>;

pub fn out(value: Value) -> Outputs {
    vec![("OUT", value)]
}

/// What every rule can see. The lists are by place in the source.
pub struct Context<'a> {
    pub source: &'a Source<'a>,
    pub project: &'a Project,
    pub draft: Draft,
    /// Whether each node reaches an input of Main that has an effect.
    pub is_used: Vec<bool>,
    pub feeds_offset: Vec<bool>,
    /// Whether each is, or is read at, something that changes with time.
    pub is_moving: Vec<bool>,
    /// Whether each is, or is read at, an angle to the light or the eye rather than a place.
    pub is_lookup: Vec<bool>,
    pub follows_screen: Vec<bool>,
    pub reads_alpha: Vec<bool>,
    pub is_displaced: bool,
    pub is_water: bool,
    /// Main's normal and refraction, once the nodes that feed them are done.
    pub normal: Option<Value>,
    pub refracted_uv: Option<Value>,
    /// By type and uniform.
    pub properties: RefCell<FxHashMap<(String, String), Value>>,
    /// The ids that users chose, reserved before any that we make up.
    pub names: RefCell<Vec<Option<String>>>,
}

/// One Shader Forge node on its way over.
pub struct Rule<'a> {
    pub context: &'a Context<'a>,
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
        &self.context.draft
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
        let id = match self.context.names.borrow_mut()[self.index].take() {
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
        Some(&self.context.source.nodes[self.record.link(input)?.from?])
    }

    pub fn has(&self, input: &str) -> bool {
        self.raw(input).is_some()
    }

    /// An optional input that is numbers, in the form that it has.
    pub fn numbers(&self, input: &str) -> Option<Value> {
        let value = self.raw(input)?;
        if !matches!(value.shape, Shape::Numbers(_)) {
            self.remark(format!("its input {input} takes numbers, so the link into it is left out"));
            return None;
        }
        Some(value)
    }

    pub fn input_as(&self, input: &str, form: Form) -> Option<Value> {
        Some(self.convert(self.numbers(input)?, form))
    }

    pub fn input(&self, input: &str) -> Option<Value> {
        self.input_as(input, Form::Unity)
    }

    /// An input without which Shader Forge would not have compiled the node.
    pub fn need_as(&self, input: &str, form: Form) -> Option<Value> {
        if !self.has(input) && self.context.is_used[self.index] {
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

/// A project in gamma colour space computes on sRGB numbers, where our nodes give and take linear light.
impl Rule<'_> {
    pub fn is_gamma(&self) -> bool {
        self.context.project.is_gamma
    }

    /// Light, as the numbers that the project's shaders would see.
    pub fn as_numbers(&self, light: Value) -> Value {
        if self.is_gamma() { self.of("linear_to_srgb", light) } else { light }
    }

    /// The outputs of a node that reads light.
    pub fn light_channels(&self, light: Value) -> Outputs {
        self.channels(self.as_numbers(light), 1.0)
    }

    /// The light that the project's numbers stand for.
    pub fn as_light(&self, numbers: Value) -> Value {
        if self.is_gamma() { self.of("srgb_to_linear", numbers) } else { numbers }
    }
}
