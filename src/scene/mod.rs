//! The worlds that water is shown in, as data. The preview and the `web` export draw the same ones.

pub mod asset;
pub mod bed;
pub mod files;
mod gltf;
pub mod grid;
mod images;
pub mod models;
pub(crate) mod noise;
pub mod scenery;
pub(crate) mod shaders;
pub mod sky;
mod sources;
mod vertex;
pub mod view;
pub mod water;
pub(crate) mod wet;
