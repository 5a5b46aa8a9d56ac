//! What is drawn, how, and when.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub name: String,
    #[serde(flatten)]
    pub draws: Draws,
    pub runs: Runs,
    pub entry_points: EntryPoints,
    /// The names of the bindings that its groups hold.
    pub reads: Vec<String>,
}

/// A grid or screen pass draws three vertices with no buffer, depth or blending, which cover its target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Draws {
    /// Every texel of the grid with this name.
    Grid { grid: String },
    /// The water's mesh, over the opaque scene.
    Surface,
    /// Every pixel of the picture, before tone mapping. It replaces [`Picture::Drawn`](super::Picture::Drawn).
    Screen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runs {
    /// At first, and again after a parameter or the water's level has changed.
    OnChange,
    /// Once for each fixed step, with the uniforms of that step's time.
    EachStep,
    EachFrame,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryPoints {
    pub vertex: String,
    pub fragment: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VertexAttribute {
    pub location: u32,
    pub name: String,
    /// From `float32` to `float32x4`.
    pub format: String,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RenderState {
    /// Always `triangle-list`.
    pub topology: String,
    /// Always `ccw`.
    pub front_face: String,
    pub cull_mode: Cull,
    pub src_factor: BlendFactor,
    pub dst_factor: BlendFactor,
    pub depth_write: bool,
    /// Whether depth is drawn alone first. Without that, a wave behind another would be blended as well.
    pub depth_prepass: bool,
    /// Whether the fragment stage drops pixels, so that a depth prepass has to run it.
    pub discards: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BlendFactor {
    Zero,
    One,
    SrcAlpha,
    OneMinusSrcAlpha,
    OneMinusSrc,
    Dst,
}

/// Which faces are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cull {
    #[default]
    None,
    Back,
    Front,
}
