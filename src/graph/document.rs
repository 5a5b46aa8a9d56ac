//! What a graph file holds. Nothing here knows the node library, so an unknown node is kept like any other.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::scene::Scene;

/// Positions further out than this are too coarse in `f32` to draw.
pub const MAX_COORDINATE: f64 = 1e8;

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub title: String,
    pub description: String,
    /// The side of the square of water over which UV runs from 0 to 1.
    pub size_m: f64,
    pub scene: Scene,
    pub graph: Graph,
    /// Used by `subgraph` nodes, by name.
    pub subgraphs: BTreeMap<String, Graph>,
    /// Keys that mean nothing here. Compiling reports them; saving keeps them.
    pub unknown: BTreeMap<String, Json>,
    /// The file's path or the preset's name, for messages. Not saved.
    pub name: String,
    /// What relative paths start from. Not saved.
    pub folder: PathBuf,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            title: String::new(),
            description: String::new(),
            size_m: Self::DEFAULT_SIZE_M,
            scene: Scene::default(),
            graph: Graph::default(),
            subgraphs: BTreeMap::new(),
            unknown: BTreeMap::new(),
            name: "untitled".to_owned(),
            folder: PathBuf::new(),
        }
    }
}

impl Document {
    pub const DEFAULT_SIZE_M: f64 = 20.0;

    /// Its scene, with the name and folder that the scene's files need.
    pub(crate) fn without_graphs(&self) -> Self {
        Self {
            scene: self.scene.clone(),
            name: self.name.clone(),
            folder: self.folder.clone(),
            ..Self::default()
        }
    }

    /// Where a path written in this document leads. Backslashes count as slashes.
    pub fn resolve(&self, written: &str) -> PathBuf {
        self.folder.join(crate::files::plain(Path::new(written)).to_string_lossy().replace('\\', "/"))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// By id, which is any text without a dot.
    pub nodes: BTreeMap<String, Node>,
    pub frames: Vec<CommentFrame>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The `type` in the file.
    pub kind: String,
    /// By port. An absent input takes its default.
    pub inputs: BTreeMap<String, Input>,
    pub settings: BTreeMap<String, Json>,
    /// The top-left corner on the canvas.
    pub at: Option<[f64; 2]>,
    /// Shown above the node.
    pub comment: String,
    /// Keys that mean nothing here. Compiling reports them; saving keeps them.
    pub unknown: BTreeMap<String, Json>,
}

impl Node {
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.to_owned(), ..Self::default() }
    }

    /// A setting that is text.
    pub fn text(&self, setting: &str) -> Option<&str> {
        self.settings.get(setting)?.as_str()
    }
}

/// A titled box drawn behind nodes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CommentFrame {
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    pub at: [f64; 2],
    pub size: [f64; 2],
    /// sRGB.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<[f64; 3]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Numbers(Numbers),
    Wire(Wire),
    /// Neither of those. Compiling reports it; saving keeps it.
    Invalid(Json),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wire {
    pub node: String,
    /// `None` is the node's first output.
    pub port: Option<String>,
}

impl From<&str> for Wire {
    /// From `node` or `node.port`.
    fn from(text: &str) -> Self {
        let (node, port) = text.split_once('.').map_or((text, None), |(node, port)| (node, Some(port)));
        Self { node: node.to_owned(), port: port.map(str::to_owned) }
    }
}

impl std::fmt::Display for Wire {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.node)?;
        self.port.iter().try_for_each(|port| write!(out, ".{port}"))
    }
}

/// One to four numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbers {
    values: [f64; 4],
    width: u8,
}

impl Numbers {
    /// `None` unless there are one to four, each within the range of an `f32`.
    pub fn new(numbers: &[f64]) -> Option<Self> {
        let mut values = [0.0; 4];
        values.get_mut(..numbers.len())?.copy_from_slice(numbers);
        let valid = !numbers.is_empty() && numbers.iter().all(|&number| (number as f32).is_finite());
        valid.then_some(Self { values, width: numbers.len() as u8 })
    }

    pub fn width(self) -> u8 {
        self.width
    }

    /// All four components: a scalar fills them, and a vector is padded with zeros.
    pub fn padded(self) -> [f64; 4] {
        if self.width == 1 { [self.values[0]; 4] } else { self.values }
    }

    /// The first three components taken from sRGB to linear; the fourth is alpha.
    pub fn linear_from_srgb(mut self) -> Self {
        for value in &mut self.values[..3] {
            *value = crate::support::color::linear_from_srgb(*value).min(f32::MAX.into());
        }
        self
    }
}

impl std::ops::Deref for Numbers {
    type Target = [f64];
    fn deref(&self) -> &[f64] {
        &self.values[..self.width.into()]
    }
}

impl From<f64> for Numbers {
    fn from(number: f64) -> Self {
        [number].into()
    }
}

impl<const N: usize> From<[f64; N]> for Numbers {
    fn from(numbers: [f64; N]) -> Self {
        const { assert!(N >= 1 && N <= 4) };
        Self { values: std::array::from_fn(|i| numbers.get(i).copied().unwrap_or(0.0)), width: N as u8 }
    }
}
