//! What passes read. Group 0 is the host's, and group 1 the graph's.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    /// In a language without groups: its number among the buffers, the textures or the samplers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<u8>,
    pub name: String,
    #[serde(flatten)]
    pub resource: Resource,
}

impl Binding {
    pub fn new(group: u32, binding: u32, name: &str, resource: Resource) -> Self {
        Self { group, binding, slot: None, name: name.to_owned(), resource }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Resource {
    /// In group 0 it is [`Host`](super::host::Host).
    Uniform {
        size_bytes: u32,
        fields: Vec<UniformField>,
    },
    /// A picture that the host draws.
    SceneTexture {
        picture: Picture,
        sample_type: SampleType,
        view_dimension: ViewDimension,
        doc: String,
    },
    Texture(Texture),
    /// `rgba32float` texels that a pass fills, bound as unfilterable float. They start as zeros.
    Grid {
        size: [u32; 2],
        /// Whether its own pass reads it. That pass draws to a second texture, which then takes this binding.
        keeps_last_step: bool,
    },
    Sampler(Sampler),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Picture {
    Depth,
    Color,
    Normals,
    Reflection,
    Sky,
    Shadow,
    /// All that was drawn before a screen pass, the water included.
    Drawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SampleType {
    Float,
    UnfilterableFloat,
    Depth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ViewDimension {
    #[serde(rename = "2d")]
    D2,
    #[serde(rename = "cube")]
    Cube,
}

/// Where the texels start in the DDS file of an image of floats.
pub const DDS_HEADER_BYTES: usize = 148;

/// The [`Texture::source`] of each map that is baked from the scene.
pub const BED: &str = "scene:bed";
pub const BED_PLACEMENT: &str = "scene:bed_placement";
pub const FLOW: &str = "scene:flow";

/// One of the graph's images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texture {
    /// `None` until it is exported to files.
    pub file: Option<String>,
    pub source: String,
    pub format: Format,
    pub sample_type: SampleType,
    /// Zeros until it is exported.
    pub size: [u32; 2],
    /// Whether the shader reads more than the largest level.
    pub mipmaps: bool,
    /// Whether mips should weight each colour by its alpha.
    pub alpha_is_coverage: bool,
    /// The name of the sampler that reads it, which others may share.
    pub sampler: Option<String>,
    /// Of an exported bed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placement: Option<Placement>,
    /// Its place among the compiled graph's images.
    #[serde(skip)]
    pub image: usize,
}

/// Where a map lies in world x and z. A point `d` from the centre is `d / (cell_m + growth * abs(d))` texels from the
/// map's middle. The shader reads these from an image, so that a host can replace the map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub min: [f32; 2],
    pub max: [f32; 2],
    pub centre: [f32; 2],
    pub cell_m: [f32; 2],
    pub growth: [f32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Rgba8Unorm,
    #[serde(rename = "rgba8unorm-srgb")]
    Rgba8UnormSrgb,
    /// Grey, and opaque.
    R32Float,
    Rgba32Float,
}

impl Format {
    pub fn is_float(self) -> bool {
        matches!(self, Self::R32Float | Self::Rgba32Float)
    }
}

/// It is always linear when it shrinks an image, and between mips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sampler {
    pub address_mode: Wrap,
    pub mag_filter: Filter,
    pub compare: Option<Compare>,
}

/// What lies beyond UV 0..1. Shaders know each by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrap {
    #[serde(rename = "repeat")]
    Repeat,
    #[serde(rename = "clamp-to-edge")]
    Clamp,
    #[serde(rename = "mirror-repeat")]
    Mirror,
}

impl Wrap {
    /// The step in UV after which the picture repeats.
    pub fn period(self) -> Option<f64> {
        match self {
            Self::Repeat => Some(1.0),
            Self::Mirror => Some(2.0),
            Self::Clamp => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compare {
    LessEqual,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UniformField {
    pub name: String,
    #[serde(rename = "type")]
    pub wgsl_type: String,
    pub offset_bytes: u32,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub doc: String,
    #[serde(flatten)]
    pub parameter: Option<Parameter>,
}

/// What a field that holds a parameter adds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name in the graph.
    pub parameter: String,
    /// What to write into the buffer, so a colour is linear.
    pub default: Vec<f64>,
    pub control: Control,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

/// The kind of widget that suits a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Number,
    Color,
    Toggle,
}
