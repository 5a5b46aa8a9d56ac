//! What a graph asks of Bevy: the manifest of other exports, as constants in Bevy's own types.

use bevy::math::Vec3;
use bevy::render::render_resource::{AddressMode, BlendFactor, Face, FilterMode, TextureFormat};

pub struct Plan {
    pub geometry: Geometry,
    /// On a plane, UV is world xz / `size_m` + 0.5.
    pub size_m: f32,
    /// Those of the attributes that the surface reads.
    pub vertex_locations: &'static [u32],
    /// The pictures that any pass reads.
    pub pictures: &'static [Picture],
    /// The graph's own, by their numbers.
    pub bindings: &'static [(u32, Resource)],
    /// Those of the bed's heights and of its placement, if the graph reads them.
    pub bed_bindings: Option<[u32; 2]>,
    pub render_state: RenderState,
    /// In the order in which they run.
    pub passes: &'static [Pass],
    pub step_s: f64,
    pub warm_up_s: f64,
}

impl Plan {
    pub fn reads(&self, picture: Picture) -> bool {
        self.pictures.contains(&picture)
    }

    pub fn surface_pass(&self) -> &Pass {
        let surface = self.passes.iter().find(|pass| pass.draws == Draws::Surface);
        surface.expect("every plan draws a surface")
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Geometry {
    Plane,
    Flat,
    Mesh,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Picture {
    Depth,
    Color,
    Normals,
    Reflection,
    Sky,
    Shadow,
    /// All that was drawn before a screen pass.
    Drawn,
}

pub enum Resource {
    /// All that depends only on parameters and time.
    Uniform,
    Texture {
        size: [u32; 2],
        format: TextureFormat,
        mip_count: u32,
        texels: Texels,
    },
    /// Floats that a pass fills.
    Grid {
        size: [u32; 2],
        keeps_last_step: bool,
    },
    Sampler {
        address_mode: AddressMode,
        mag_filter: FilterMode,
    },
}

/// Every mip of a texture, largest first and end to end.
pub enum Texels {
    /// The smaller mips fill rows under the image.
    Png(&'static [u8]),
    Floats(&'static [u8]),
}

pub struct RenderState {
    pub cull_mode: Option<Face>,
    pub src_factor: BlendFactor,
    pub dst_factor: BlendFactor,
    pub depth_write: bool,
    /// Whether depth is drawn alone first, so that only the nearest wave is blended.
    pub depth_prepass: bool,
}

pub struct Pass {
    pub draws: Draws,
    pub runs: Runs,
    pub vertex: &'static str,
    pub fragment: &'static str,
    /// The numbers of its bindings.
    pub reads: &'static [u32],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Draws {
    Grid { binding: u32 },
    Surface,
    Screen,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Runs {
    OnChange,
    EachStep,
    EachFrame,
}

/// The light that the graph was made under. Colours are linear, and 1 shows as white.
pub struct Sky {
    pub sun_direction: Vec3,
    pub sun_color: Vec3,
    pub ambient_color: Vec3,
    pub fog_per_m: f32,
    /// A cube map in `rgb9e5ufloat`, face by face, each with its mips down to 4 texels.
    pub texels: &'static [u8],
    pub side: u32,
}
