//! What a floater is drawn as.

use std::sync::Arc;

use glam::Vec3;

use super::model::{Material, Model};
use crate::graph::FloaterShape;
use crate::scene::asset::Asset;

#[derive(Clone)]
pub enum Look {
    Ours(FloaterShape),
    /// `lid` is never seen: it keeps the water out of an open hull.
    Asset {
        model: Arc<Asset>,
        lid: Arc<[[Vec3; 3]]>,
    },
}

impl Model {
    /// Triangles that are drawn to depth alone.
    pub fn lid(triangles: &[[Vec3; 3]]) -> Self {
        let mut lid = Self::default();
        triangles.iter().for_each(|corners| lid.polygon(corners, Vec3::Y, Material::Unlit.colored(0)));
        lid
    }
}
