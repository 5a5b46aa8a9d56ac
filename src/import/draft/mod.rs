//! The graph being made: adding library nodes with HLSL's casts, and moving between Unity's conventions and ours.

pub mod document;
pub mod sampling;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::unity::TextureSettings;
use crate::graph::{Input, Node, Numbers, Wire};
use crate::nodes::{self, Fallback, PortKind};

/// A value of the source graph, as the new one holds it.
#[derive(Clone, Debug)]
pub struct Value {
    pub input: Input,
    pub shape: Shape,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Numbers(u8),
    Texture(TextureSettings),
    Matrix,
}

/// Values stay in our conventions until some maths needs Unity's numbers, which saves most conversions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// The very numbers that Unity would have.
    Unity,
    /// A UV with V running down.
    Uv,
    /// A right-handed vector: Unity's with z negated.
    World,
}

impl Value {
    pub fn width(&self) -> u8 {
        if let Shape::Numbers(width) = self.shape { width } else { 0 }
    }

    /// Says which convention the numbers are in. Nothing is converted.
    pub fn held_as(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }
}

impl<T: Into<Numbers>> From<T> for Value {
    fn from(numbers: T) -> Self {
        let numbers = numbers.into();
        Self { input: Input::Numbers(numbers), shape: Shape::Numbers(numbers.width()), form: Form::Unity }
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

/// A library node that is yet to be added.
pub struct Sketch {
    node: Node,
    inputs: Vec<(String, Value)>,
}

pub fn sketch(kind: &str) -> Sketch {
    Sketch { node: Node::new(kind), inputs: Vec::new() }
}

impl Sketch {
    pub fn with(mut self, port: &str, value: impl Into<Value>) -> Self {
        self.inputs.push((port.to_owned(), value.into()));
        self
    }

    /// With `None`, the port keeps its default.
    pub fn maybe(self, port: &str, value: Option<Value>) -> Self {
        value.into_iter().fold(self, |sketch, value| sketch.with(port, value))
    }

    pub fn set(mut self, setting: &str, value: impl Into<Json>) -> Self {
        self.node.settings.insert(setting.to_owned(), value.into());
        self
    }

    pub fn kind(&self) -> &str {
        &self.node.kind
    }
}

/// A node that has been added.
#[derive(Clone)]
pub struct Added {
    pub id: String,
    /// That of its matched inputs.
    width: u8,
}

impl Added {
    fn wire(&self, port: Option<&str>, width: u8) -> Value {
        let wire = Wire { node: self.id.clone(), port: port.map(str::to_owned) };
        Value { input: Input::Wire(wire), shape: Shape::Numbers(width), form: Form::Unity }
    }

    /// Its first output, when that is as wide as its matched inputs.
    pub fn value(&self) -> Value {
        self.wire(None, self.width)
    }

    pub fn first(&self, width: u8) -> Value {
        self.wire(None, width)
    }

    pub fn output(&self, port: &str, width: u8) -> Value {
        self.wire(Some(port), width)
    }

    /// A named output that is as wide as its matched inputs.
    pub fn matched(&self, port: &str) -> Value {
        self.output(port, self.width)
    }
}

pub struct Entry {
    pub id: String,
    pub node: Node,
    /// Whether it stays even if nothing reads it.
    pub is_kept: bool,
    /// Whether it is part of the material: what the source's master node became.
    pub is_material: bool,
}

#[derive(Default)]
struct State {
    /// Sources first.
    entries: Vec<Entry>,
    index_of: FxHashMap<String, usize>,
    /// For each name in use, the last number tried after it.
    names: FxHashMap<String, u32>,
    /// Helpers by their content, so that equal ones are shared.
    helpers: FxHashMap<String, usize>,
    /// Where the source node being translated is, and its id. `None` for the material.
    place: Option<([f64; 2], u32)>,
}

/// It is used through shared references, so that calls can nest.
#[derive(Default)]
pub struct Draft(RefCell<State>);

impl Draft {
    /// How far left of the node that needs it a helper starts out.
    const HELPER_LEAD: f64 = 190.0;

    pub fn move_to(&self, at: [f64; 2], id: u32) {
        self.0.borrow_mut().place = Some((at, id));
    }

    /// From here on, nodes belong to the material's block, which shares no helpers with the rest.
    pub fn start_material(&self) {
        let state = &mut *self.0.borrow_mut();
        state.place = None;
        state.helpers.clear();
    }

    /// A free id close to `wanted`, which is then taken.
    pub fn reserve(&self, wanted: &str) -> String {
        let names = &mut self.0.borrow_mut().names;
        let stem: String =
            wanted.chars().take(80).map(|c| if c == '.' || c.is_control() { '_' } else { c }).collect();
        let mut name = stem.clone();
        while names.contains_key(&name) {
            let count = names.entry(stem.clone()).or_default();
            *count += 1;
            name = format!("{stem}_{}", *count + 1);
        }
        names.insert(name.clone(), 0);
        name
    }

    /// An id that tells which source node a node came from.
    pub fn plain_id(&self, kind: &str) -> String {
        let place = self.0.borrow().place;
        self.reserve(&place.map_or(kind.to_owned(), |(_, id)| format!("{kind}_{id}")))
    }

    /// Adds a node that stays, under an id from [`Self::reserve`].
    pub fn keep(&self, id: String, sketch: Sketch) -> Added {
        let (node, width) = self.fit(sketch);
        self.push(id.clone(), node, true);
        Added { id, width }
    }

    /// Adds a node that is dropped unless something reads it.
    pub fn helper(&self, sketch: Sketch) -> Added {
        let (node, width) = self.fit(sketch);
        let content = format!("{node:?}");
        let known = self.0.borrow().helpers.get(&content).copied();
        let index = known.unwrap_or_else(|| self.push(self.plain_id(&node.kind), node, false));
        let state = &mut *self.0.borrow_mut();
        state.helpers.insert(content, index);
        let entry = &mut state.entries[index];
        if let (Some(at), Some((place, _))) = (&mut entry.node.at, state.place) {
            at[0] = at[0].min(place[0] - Self::HELPER_LEAD);
        }
        Added { id: entry.id.clone(), width }
    }

    fn push(&self, id: String, node: Node, is_kept: bool) -> usize {
        let state = &mut *self.0.borrow_mut();
        let (index, at) = (state.entries.len(), state.place.map(|(at, _)| at));
        state.index_of.insert(id.clone(), index);
        state.entries.push(Entry { id, node: Node { at, ..node }, is_kept, is_material: at.is_none() });
        index
    }

    pub fn edit(&self, id: &str, change: impl FnOnce(&mut Entry)) {
        let state = &mut *self.0.borrow_mut();
        if let Some(&index) = state.index_of.get(id) {
            change(&mut state.entries[index]);
        }
    }

    /// Casts each input to what its port takes. Also gives the width of the matched ones.
    fn fit(&self, Sketch { mut node, inputs }: Sketch) -> (Node, u8) {
        let ports = nodes::find(&node.kind).map_or(&[][..], |node_type| &node_type.inputs);
        let kind_of = |name: &str| ports.iter().find(|port| port.name == name).map(|port| port.kind);
        let is_matched = |(port, _): &&(String, Value)| kind_of(port) == Some(PortKind::Matched);
        let width = inputs.iter().filter(is_matched).map(|(_, value)| value.width()).fold(1, u8::max);
        // A default that is a vector would decide the width, or clash with it.
        for port in ports.iter().filter(|port| port.kind == PortKind::Matched) {
            if !matches!(port.fallback, Fallback::Numbers(numbers) if numbers.width() == 1) {
                node.inputs.insert(port.name.to_string(), Input::Numbers(0.0.into()));
            }
        }
        for (port, value) in inputs {
            let fitted = match kind_of(&port) {
                Some(PortKind::Matched) => self.cast(value, width),
                Some(PortKind::Width(width) | PortKind::Color(width)) => self.cast(value, width),
                _ => value,
            };
            node.inputs.insert(port, fitted.input);
        }
        (node, width)
    }

    /// Keeps the leading components, or pads with zeros. A scalar is left for its port to broadcast.
    pub fn cast(&self, value: Value, width: u8) -> Value {
        if value.width() == width || value.width() == 1 {
            return value;
        }
        let letter = |(index, letter): (u8, char)| if index < value.width() { letter } else { '0' };
        let letters: String = (0..width).zip("xyzw".chars()).map(letter).collect();
        self.pick(&value, &letters)
    }

    pub fn pick(&self, value: &Value, letters: &str) -> Value {
        self.helper(sketch("swizzle").with("x", value).set("pick", letters)).first(letters.len() as u8)
    }

    /// One of Unity's components, by index.
    pub fn component(&self, value: &Value, index: usize) -> Value {
        let is_flipped = matches!((value.form, index), (Form::Uv, 1) | (Form::World, 2));
        let whole = if is_flipped { self.convert(value.clone(), Form::Unity) } else { value.clone() };
        self.helper(sketch("split").with("x", whole)).output(["x", "y", "z", "w"][index], 1)
    }

    pub fn convert(&self, value: Value, form: Form) -> Value {
        let flip = |value: Value, form: Form| match form {
            Form::Unity => value,
            Form::Uv => self.helper(sketch("uv_flip").with("uv", value)).first(2),
            Form::World => self.helper(sketch("flip_z").with("x", value)).first(3),
        };
        let from = value.form;
        if from == form { value } else { flip(flip(value, from), form).held_as(form) }
    }

    pub fn unity_uv(&self) -> Value {
        self.convert(self.helper(sketch("uv")).first(2).held_as(Form::Uv), Form::Unity)
    }

    /// `kind(a, b)`, as a helper.
    pub fn apply(&self, kind: &str, a: impl Into<Value>, b: impl Into<Value>) -> Value {
        self.helper(sketch(kind).with("a", a).with("b", b)).value()
    }

    /// `kind(x)`, as a helper.
    pub fn of(&self, kind: &str, x: impl Into<Value>) -> Value {
        self.helper(sketch(kind).with("x", x)).value()
    }

    /// An output of a helper that has no inputs.
    pub fn read(&self, kind: &str, port: &str, width: u8) -> Value {
        self.helper(sketch(kind)).output(port, width)
    }

    /// The nodes, without the helpers that nothing reads.
    fn finish(self) -> Vec<Entry> {
        let mut read = FxHashSet::default();
        let is_needed = |entry: &Entry| {
            let is_needed = entry.is_kept || read.contains(&entry.id);
            for input in entry.node.inputs.values().filter(|_| is_needed) {
                if let Input::Wire(wire) = input {
                    read.insert(wire.node.clone());
                }
            }
            is_needed
        };
        self.0.into_inner().entries.into_iter().rev().filter(is_needed).collect()
    }
}
