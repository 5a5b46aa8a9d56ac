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

#[derive(Default)]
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
        for model in models {
            let [solid, cards] = [&model.indices, &model.card_indices].map(|indices| {
                let start = batch.indices.len() as u32;
                batch.indices.extend(indices.iter().map(|index| batch.vertices.len() as u32 + index));
                start..batch.indices.len() as u32
            });
            let bounds = Bounds::of(model.vertices.iter().map(|vertex| vertex.position));
            batch.parts.push(Part { solid, cards, bounds });
            batch.vertices.extend(&model.vertices);
            batch.layers.extend(model.layers());
        }
        batch
    }

    pub fn has_cards(&self) -> bool {
        self.parts.iter().any(|part| !part.cards.is_empty())
    }
}
