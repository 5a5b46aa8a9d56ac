//! What a host must do to draw a graph: resources, and the passes that read and fill them.
//!
//! A [`Plan`] is also an export's manifest, so its names are the manifest's keys. Formats and states are named
//! as in WebGPU. Nothing here refers to the rest of the crate, since exports ship these files.

pub mod host;
mod passes;
mod resources;
mod schedule;

pub use passes::*;
pub use resources::*;
pub use schedule::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub geometry: Geometry,
    /// On a plane, UV is world xz / `size_m` + 0.5.
    pub size_m: f64,
    /// Those of the surface pass.
    pub entry_points: EntryPoints,
    pub vertex_attributes: Vec<VertexAttribute>,
    /// The pictures that any pass reads.
    pub scene_inputs: Vec<Picture>,
    pub bindings: Vec<Binding>,
    /// That of the surface pass.
    pub render_state: RenderState,
    /// In the order in which they run. Exactly one draws the surface: grids come before it, and the screen after.
    pub passes: Vec<Pass>,
    /// Step `n` is at the time `n * step_s`.
    pub step_s: f64,
    /// Memory starts from zero this long before a time that it has not been stepped up to.
    pub warm_up_s: f64,
}

/// The mesh that a shader is made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Geometry {
    /// Level water. UV follows from world position, so vertices need neither UVs nor normals.
    #[default]
    Plane,
    /// A plane that `offset` shades but does not move, for 2D effects.
    Flat,
    /// Any mesh, with its own normals, UVs and tangents.
    Mesh,
}

impl Plan {
    /// What a pass binds, in the order of [`Self::bindings`].
    pub fn reads<'a>(&'a self, pass: &'a Pass) -> impl Iterator<Item = &'a Binding> {
        self.bindings.iter().filter(|binding| pass.reads.contains(&binding.name))
    }

    /// The images that the graph reads.
    pub fn textures(&self) -> impl Iterator<Item = (&Binding, &Texture)> {
        self.bindings.iter().filter_map(|binding| match &binding.resource {
            Resource::Texture(texture) => Some((binding, texture)),
            _ => None,
        })
    }
}
