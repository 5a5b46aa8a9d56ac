//! How the water is drawn over the scene: the `output` node's settings.

use crate::nodes::Build;
use crate::plan::{BlendFactor, Cull};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Blend {
    #[default]
    Alpha,
    Opaque,
    Premultiplied,
    Add,
    Multiply,
    Screen,
}

impl Blend {
    /// What the shader's colour and the scene's are multiplied by before they are added.
    pub fn factors(self) -> [BlendFactor; 2] {
        use BlendFactor::*;
        match self {
            Self::Alpha => [SrcAlpha, OneMinusSrcAlpha],
            Self::Opaque => [One, Zero],
            Self::Premultiplied => [One, OneMinusSrcAlpha],
            Self::Add => [SrcAlpha, One],
            Self::Multiply => [Dst, Zero],
            Self::Screen => [One, OneMinusSrc],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub blend: Blend,
    pub cull: Cull,
    pub depth_write: bool,
}

impl Default for RenderState {
    fn default() -> Self {
        Self { blend: Blend::default(), cull: Cull::default(), depth_write: true }
    }
}

impl RenderState {
    /// Whether a host draws the water's depth alone before it draws the water. Without that, a wave that is
    /// drawn before the one that hides it would be blended as well.
    pub fn needs_depth_prepass(self) -> bool {
        self.depth_write && self.blend != Blend::Opaque
    }

    pub(super) fn of(output: &Build) -> Self {
        Self {
            blend: match output.text("blend") {
                "opaque" => Blend::Opaque,
                "premultiplied" => Blend::Premultiplied,
                "add" => Blend::Add,
                "multiply" => Blend::Multiply,
                "screen" => Blend::Screen,
                _ => Blend::Alpha,
            },
            cull: match output.text("cull") {
                "back" => Cull::Back,
                "front" => Cull::Front,
                _ => Cull::None,
            },
            depth_write: output.flag("depth_write"),
        }
    }
}
