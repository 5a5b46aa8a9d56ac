//! Document to JSON. Equal documents give equal bytes, and each node has a line of its own.

use std::io::{self, Write};
use std::path::Path;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::ser::{CompactFormatter, Formatter};

use super::document::{Document, Graph, Input, Node, Numbers};
use super::read::FORMAT;
use crate::files::FileError;

impl Document {
    /// The text of the file.
    pub fn to_json(&self) -> String {
        let mut lines = vec![entry("format", &FORMAT)];
        let texts = [("title", &self.title), ("description", &self.description)];
        lines.extend(texts.iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| entry(key, text)));
        lines.push(entry("size_m", &self.size_m));
        if self.scene != Default::default() {
            lines.push(format!("\"scene\": {}", scene(self)));
        }
        lines.extend(self.unknown.iter().map(|(key, value)| entry(key, value)));
        lines.extend(graph(&self.graph, 1));
        if !self.subgraphs.is_empty() {
            let subgraph = |(name, body)| format!("{}: {}", line(name), block("{}", graph(body, 3), 2));
            lines.push(format!("\"subgraphs\": {}", block("{}", self.subgraphs.iter().map(subgraph), 1)));
        }
        block("{}", lines, 0) + "\n"
    }

    /// Writes the file atomically: if this fails, the old one is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        crate::files::write(path.as_ref(), self.to_json().as_bytes()).map_err(|e| FileError::new(path, e))
    }
}

/// A line for each key, and for each item of a list of objects.
fn scene(document: &Document) -> String {
    // Going through text keeps an `f32` short.
    let keys: serde_json::Map<_, _> = serde_json::from_str(&line(&document.scene)).unwrap_or_default();
    let key = |(key, value): (&String, &serde_json::Value)| match value.as_array() {
        Some(items) if items.iter().all(|item| item.is_object()) => {
            format!("{}: {}", line(key), block("[]", items.iter().map(line), 2))
        }
        _ => entry(key, value),
    };
    block("{}", keys.iter().map(key), 1)
}

fn graph(graph: &Graph, depth: usize) -> Vec<String> {
    let nodes = graph.nodes.iter().map(|(id, node)| entry(id, node));
    let mut lines = vec![format!("\"nodes\": {}", block("{}", nodes, depth))];
    if !graph.frames.is_empty() {
        lines.push(format!("\"frames\": {}", block("[]", graph.frames.iter().map(line), depth)));
    }
    lines
}

fn block(brackets: &str, lines: impl IntoIterator<Item = String>, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let lines: Vec<String> = lines.into_iter().map(|line| format!("{indent}  {line}")).collect();
    let (open, close) = brackets.split_at(1);
    if lines.is_empty() {
        brackets.to_owned()
    } else {
        format!("{open}\n{}\n{indent}{close}", lines.join(",\n"))
    }
}

fn entry(key: &str, value: &impl Serialize) -> String {
    format!("{}: {}", line(&key), line(value))
}

fn line(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    // Every key here is a string and the bytes go to memory, so this cannot fail.
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, OneLine));
    String::from_utf8(bytes).unwrap_or_default()
}

/// Spaces as a person types them, and whole numbers without a fraction.
struct OneLine;

impl Formatter for OneLine {
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            return CompactFormatter.write_i64(out, number as i64);
        }
        CompactFormatter.write_f64(out, number)
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b" " } else { b", " })
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b" }")
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", &self.kind)?;
        if !self.inputs.is_empty() {
            map.serialize_entry("inputs", &self.inputs)?;
        }
        if !self.settings.is_empty() {
            map.serialize_entry("settings", &self.settings)?;
        }
        if let Some(at) = &self.at {
            map.serialize_entry("at", at)?;
        }
        if !self.comment.is_empty() {
            map.serialize_entry("comment", &self.comment)?;
        }
        self.unknown.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        map.end()
    }
}

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Numbers(numbers) => numbers.serialize(serializer),
            Self::Wire(wire) => serializer.collect_str(wire),
            Self::Invalid(json) => json.serialize(serializer),
        }
    }
}

impl Serialize for Numbers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &**self {
            [number] => number.serialize(serializer),
            numbers => numbers.serialize(serializer),
        }
    }
}
