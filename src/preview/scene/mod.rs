//! Everything but the water, on the GPU: the sky, the scenery and the floaters, and the pictures made of them.

mod asset;
mod cache;
mod opaque;
mod scenery;
mod sky;
mod targets;

pub use cache::{SceneCache, ScenePasses, SkyCache, Stage};
pub use opaque::{Object, WetMark};
