//! Many models in one vertex buffer and one index buffer.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;

use super::materials::Layer;
use super::model::{Model, Vertex};
use crate::scene::view::Bounds;

/// One of the models, as ranges of the batch's indices.
#[derive(Clone, Serialize)]
pub struct Part {
    pub solid: Range<u32>,
    pub cards: Range<u32>,
    pub bounds: Bounds,
}

#[derive(Clone, Default)]
pub struct Batch {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub parts: Vec<Part>,
    /// The detail textures that it shows.
    pub layers: BTreeSet<Layer>,
}

impl Batch {
    pub fn new<'a>(models: impl IntoIterator<Item = &'a Model>) -> Self {
        let mut batch = Self::default();
        models.into_iter().for_each(|model| _ = batch.add(model));
        batch
    }

    /// Returns the index of its part.
    pub fn add(&mut self, model: &Model) -> usize {
        let [solid, cards] = [&model.indices, &model.card_indices].map(|indices| {
            let start = self.indices.len() as u32;
            self.indices.extend(indices.iter().map(|index| self.vertices.len() as u32 + index));
            start..self.indices.len() as u32
        });
        let bounds = Bounds::of(model.vertices.iter().map(|vertex| vertex.position));
        self.parts.push(Part { solid, cards, bounds });
        self.vertices.extend(&model.vertices);
        self.layers.extend(model.layers());
        self.parts.len() - 1
    }

    pub fn has_cards(&self) -> bool {
        self.parts.iter().any(|part| !part.cards.is_empty())
    }
}
