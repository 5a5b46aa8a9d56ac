//! What each of Shader Forge's nodes becomes, a file to a family.

pub mod code;
pub mod lighting;
pub mod material;
pub mod maths;
pub mod properties;
pub mod scene;
pub mod textures;
