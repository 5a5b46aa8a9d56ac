//! The node library. Each node is defined once, as its ports and a function that builds IR.
//! Its WGSL, CPU value, derivatives, widgets, search entry and reference page all follow from that.

#[macro_use]
mod build;
mod definition;
mod ports;
pub mod reference;
mod site;

pub(crate) mod code;
mod color;
mod grids;
mod inputs;
mod lighting;
mod math;
mod matrix;
mod noise;
mod normals;
mod output;
mod range;
mod scene;
mod seamless;
mod shapes;
mod texture;
mod uv;
mod uv_slopes;
mod vector;
mod view;
mod water;

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

pub use build::{Build, Signal};
#[cfg(feature = "translate")]
pub(crate) use code::foreign::blocks as naga_blocks;
pub(crate) use definition::node;
pub use definition::{Category, NodeType};
pub use ports::{Fallback, Output, Port, PortKind, Setting, SettingKind};
pub(crate) use seamless::{Seamless, seamless};
pub use site::{Foreign, Resources, Site};
pub(crate) use texture::decided_texture;
pub(crate) use water::along_surface;

type Family = (Category, fn() -> Vec<NodeType>);

/// Each family of nodes, in the order of menus and of the manual.
const FAMILIES: &[Family] = &[
    (Category::Input, inputs::nodes),
    (Category::Input, view::nodes),
    (Category::Math, math::nodes),
    (Category::Math, range::nodes),
    (Category::Vector, vector::nodes),
    (Category::Vector, normals::nodes),
    (Category::Vector, matrix::nodes),
    (Category::Color, color::nodes),
    (Category::Uv, uv::nodes),
    (Category::Texture, texture::nodes),
    (Category::Texture, shapes::nodes),
    (Category::Texture, grids::nodes),
    (Category::Noise, noise::nodes),
    (Category::Scene, scene::nodes),
    (Category::Lighting, lighting::nodes),
    (Category::Water, water::nodes),
    (Category::Graph, output::nodes),
    (Category::Graph, code::nodes),
];

static LIBRARY: LazyLock<Vec<Arc<NodeType>>> = LazyLock::new(|| {
    let family = |&(category, nodes): &Family| {
        nodes().into_iter().map(move |node| Arc::new(NodeType { category, ..node }))
    };
    FAMILIES.iter().flat_map(family).collect()
});

pub fn library() -> &'static [Arc<NodeType>] {
    &LIBRARY
}

/// A node type, by the name that files use.
pub fn find(name: &str) -> Option<&'static Arc<NodeType>> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Arc<NodeType>>> =
        LazyLock::new(|| library().iter().map(|node| (&*node.name, node)).collect());
    BY_NAME.get(name).copied()
}
