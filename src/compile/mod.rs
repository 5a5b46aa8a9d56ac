//! Graph to IR.

mod color_scale;
mod diagnostic;
mod fit;
mod image_uses;
mod link;
mod located;
mod lower;
mod movable;
mod parameters;
mod passes;
#[doc(hidden)]
pub mod queries;
mod resolve;
mod state;
mod uses;

use std::path::PathBuf;
use std::sync::Arc;

pub use diagnostic::{Diagnostic, Diagnostics};
pub use link::{MAX_SUBGRAPH_DEPTH, node_type};
pub use parameters::{Parameter, ParameterError, Parameters};
pub use passes::grid_passes;
pub use state::{Blend, RenderState};
pub use uses::{Use, Uses};

use crate::graph::Document;
use crate::ir::{Program, TextureId, Value};
use crate::nodes::{Foreign, NodeType, Signal};
pub use crate::plan::{BlendFactor, Cull, Geometry};
use crate::texture::Texture;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub geometry: Geometry,
    /// Makes every typed number a uniform, so that changing one leaves the WGSL as it is,
    /// and fills in [`Compiled::nodes`].
    pub live: bool,
    /// Compiles this subgraph of the document by itself, on its inputs' defaults or, if `live`, on what its
    /// first use gives them.
    pub subgraph: Option<String>,
}

/// A graph as IR.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The document's name, for messages.
    pub name: String,
    pub program: Program,
    /// Three wide, and with nothing in it that queries lack.
    pub offset: Value,
    /// The flow in world x and z, in metres a second. It too has nothing in it that queries lack.
    pub current: Value,
    /// Linear RGB and straight alpha.
    pub color: Value,
    /// A boolean: whether the pixel is dropped.
    pub discard: Value,
    /// What a screen pass lays over the picture, with straight alpha.
    pub screen: Option<Value>,
    pub state: RenderState,
    pub geometry: Geometry,
    pub size_m: f64,
    pub parameters: Parameters,
    /// By [`TextureId`], each with the id of a node that uses it.
    pub textures: Vec<(Texture, String)>,
    /// The document without its graphs. Nothing here reads it: it says where baked images come from.
    pub scene: Arc<Document>,
    pub foreign: Vec<Foreign>,
    pub uses: Uses,
    /// The subgraph files that were read.
    pub linked_files: Vec<PathBuf>,
    /// Whether an error reached the output, so that the values above are only stand-ins.
    pub is_broken: bool,
    /// Whether it came from [`Self::movable`], so that its inputs are local.
    pub is_movable: bool,
    /// Every node, in the order of their ids. Empty unless [`Options::live`].
    pub nodes: Vec<NodeReport>,
}

/// What one node came to, at a pixel.
#[derive(Clone, Debug)]
pub struct NodeReport {
    pub id: String,
    /// `None` for an unknown type.
    pub node_type: Option<Arc<NodeType>>,
    pub inputs: Vec<Signal>,
    pub outputs: Vec<Signal>,
}

/// Compiles a graph, or lists everything that is wrong with it.
pub fn compile(document: &Document, options: &Options) -> Result<Compiled, Diagnostics> {
    let (compiled, diagnostics) = compile_leniently(document, options);
    if diagnostics.0.is_empty() { Ok(compiled) } else { Err(diagnostics) }
}

/// Compiles as much as can be, and lists what is wrong with the rest.
pub fn compile_leniently(document: &Document, options: &Options) -> (Compiled, Diagnostics) {
    let files = link::Files::load(document);
    let mut report = diagnostic::Report::default();
    let (graphs, root) = link::check(&files, options.subgraph.as_deref(), &mut report);
    let mut compiled = lower::lower(&graphs, root, options, &mut report);
    compiled.linked_files = files.paths();
    image_uses::settle(&mut compiled);
    (compiled, report.finish())
}

impl Compiled {
    /// All that queries are made from.
    pub fn query_roots(&self) -> [Value; 2] {
        [self.offset, self.current]
    }

    pub fn texture(&self, id: TextureId) -> &Texture {
        &self.textures[id.0 as usize].0
    }
}
