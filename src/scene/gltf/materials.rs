//! The base colour of a material: its factor, its texture and its holes.

use glam::Vec4;
use serde::Deserialize;
use serde_json::Value as Json;

use super::file::File;
use super::primitive::UvSet;
use super::schema::TextureTransform;
use crate::plan::Wrap;
use crate::scene::asset::{Coat, Picture};

const NEAREST: u64 = 9728;
const CLAMP_TO_EDGE: u64 = 33071;
const MIRRORED_REPEAT: u64 = 33648;

/// A part of a material that is malformed takes its default.
pub struct Material<'a> {
    pub factor: Vec4,
    /// Zero if it is opaque. Nothing is blended: what would be is either there or not.
    pub cutoff: f32,
    texture: &'a Json,
}

/// The item of a list that some JSON gives the index of, or null.
fn indexed<'a>(list: &'a [Json], index: &Json) -> &'a Json {
    index.as_u64().and_then(|index| list.get(index as usize)).unwrap_or(&Json::Null)
}

impl<'a> Material<'a> {
    pub fn new(file: &'a File<'a>, index: Option<usize>) -> Self {
        let json = indexed(&file.root.materials, &index.into());
        let (factor, texture) = match &json["extensions"]["KHR_materials_pbrSpecularGlossiness"] {
            Json::Null => {
                let base = &json["pbrMetallicRoughness"];
                (&base["baseColorFactor"], &base["baseColorTexture"])
            }
            older => (&older["diffuseFactor"], &older["diffuseTexture"]),
        };
        let cutoff = match json["alphaMode"].as_str() {
            Some("MASK") => json["alphaCutoff"].as_f64().unwrap_or(0.5).clamp(0.0, 1.0) as f32,
            Some("BLEND") => 0.5,
            _ => 0.0,
        };
        Self { factor: Vec4::deserialize(factor).unwrap_or(Vec4::ONE), cutoff, texture }
    }

    pub fn uv_set(&self) -> UvSet {
        let transform = &self.texture["extensions"]["KHR_texture_transform"];
        UvSet {
            number: transform["texCoord"].as_u64().or(self.texture["texCoord"].as_u64()).unwrap_or(0),
            transform: TextureTransform::deserialize(transform).unwrap_or_default().affine(),
        }
    }
}

/// The images that materials have asked for.
#[derive(Default)]
pub struct Pictures {
    /// The index of each in the file, and whether it cuts holes.
    keys: Vec<(usize, bool)>,
}

impl Pictures {
    pub fn coat(&mut self, file: &File, material: &Material) -> Coat {
        let texture = indexed(&file.root.textures, &material.texture["index"]);
        // Without a plain image to fall back on, an extension holds the only one.
        let extended = texture["extensions"].as_object().into_iter().flat_map(|all| all.values());
        let Some(image) = [texture].into_iter().chain(extended).find_map(|holder| holder["source"].as_u64())
        else {
            return Coat::BARE;
        };
        let key = (image as usize, material.cutoff > 0.0);
        let picture = self.keys.iter().position(|other| *other == key).unwrap_or_else(|| {
            self.keys.push(key);
            self.keys.len() - 1
        });
        let sampler = indexed(&file.root.samplers, &texture["sampler"]);
        let wrap = ["wrapS", "wrapT"].map(|axis| match sampler[axis].as_u64() {
            Some(CLAMP_TO_EDGE) => Wrap::Clamp,
            Some(MIRRORED_REPEAT) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Coat { picture: Some(picture), wrap, smooth: sampler["magFilter"] != NEAREST }
    }

    pub fn read(self, file: &File) -> Vec<Picture> {
        let read = |(index, cuts_holes): (usize, bool)| {
            let image = indexed(&file.root.images, &index.into());
            let (name, bytes) = match image["uri"].as_str() {
                Some(uri) if !uri.starts_with("data:") => {
                    (file.beside(uri).display().to_string(), file.resource(uri))
                }
                Some(data) => (index.to_string(), file.resource(data)),
                None => {
                    (index.to_string(), file.view(indexed(&file.root.buffer_views, &image["bufferView"])))
                }
            };
            Picture::new(name, bytes.map_err(|error| error.to_string()), cuts_holes)
        };
        self.keys.into_iter().map(read).collect()
    }
}
