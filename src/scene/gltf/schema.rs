//! The parts of a glTF document that place and colour triangles. All else in it goes unread, and so can do no harm.

use std::collections::BTreeMap;

use glam::{Affine2, DMat4, DQuat, DVec3, Vec2};
use serde::Deserialize;
use serde_json::Value as Json;

/// Accessors, by what they hold.
pub type Attributes = BTreeMap<String, usize>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub accessors: Vec<Accessor>,
    pub materials: Vec<Json>,
    pub textures: Vec<Json>,
    pub samplers: Vec<Json>,
    pub images: Vec<Json>,
    pub buffer_views: Vec<Json>,
    pub extensions_required: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f32>>,
    pub extensions: NodeExtensions,
    matrix: Option<DMat4>,
    translation: DVec3,
    rotation: DQuat,
    scale: Option<DVec3>,
}

impl Node {
    pub fn showing(mesh: usize) -> Self {
        Self { mesh: Some(mesh), ..Self::default() }
    }

    pub fn parent_from_node(&self) -> DMat4 {
        self.matrix
            .unwrap_or_else(|| placement(self.translation, self.rotation, self.scale.unwrap_or(DVec3::ONE)))
    }
}

pub fn placement(translation: DVec3, rotation: DQuat, scale: DVec3) -> DMat4 {
    // A rotation that was rounded to a few bits is not quite of unit length.
    DMat4::from_scale_rotation_translation(scale, rotation.normalize(), translation)
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Visibility,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub mode: Option<u32>,
    pub material: Option<usize>,
    pub targets: Vec<Attributes>,
    pub extensions: BTreeMap<String, Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub component_type: u64,
    #[serde(default)]
    pub normalized: bool,
    buffer_view: Option<usize>,
    sparse: Option<serde::de::IgnoredAny>,
}

impl Accessor {
    /// If not, it is all zeros, unless an extension fills it.
    pub fn has_data(&self) -> bool {
        self.buffer_view.is_some() || self.sparse.is_some()
    }
}

/// `KHR_texture_transform`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TextureTransform {
    offset: Vec2,
    rotation: f32,
    scale: Option<Vec2>,
}

impl TextureTransform {
    pub fn affine(&self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale.unwrap_or(Vec2::ONE), -self.rotation, self.offset)
    }
}
