//! The WGSL modules that draw a scene, for the preview and the web page alike.

macro_rules! wgsl {
    ($($name:literal),+) => { concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl"))),+) };
}

pub const SKY: &str = wgsl!("common", "sky_bake");
pub const GBUFFER: &str = wgsl!("common", "object", "view", "gbuffer");
pub const SHADE: &str = wgsl!("common", "object", "view", "backdrop", "materials", "shade");
pub const POST: &str = wgsl!("common", "post");
/// The struct that those read for each object, for a shader that writes it.
pub const OBJECT: &str = wgsl!("object");
