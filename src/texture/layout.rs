//! What an image file holds, and the format in which a shader is given it.

/// How a file stores each channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Depth {
    #[default]
    Byte,
    /// An integer of more than 8 bits.
    Wide,
    /// Of any range. A colour is linear light, not its encoding.
    Float,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Channels {
    Grey,
    /// As in a normal map that leaves z to be worked out.
    RedGreen,
    #[default]
    Rgb,
    /// Also grey with alpha.
    Rgba,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    pub depth: Depth,
    pub channels: Channels,
}

/// A texture's format on the GPU.
///
/// Half floats have only 11 bits, so whatever is deeper than bytes is held as `f32`. Core WebGPU cannot filter
/// that, so the shader does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Rgba8Unorm,
    Rgba8UnormSrgb,
    /// Grey, and opaque.
    R32Float,
    Rgba32Float,
}

impl Channels {
    /// Grey or RGB, with or without alpha after it.
    pub(super) fn counting(count: u8) -> Self {
        match count {
            1 => Self::Grey,
            3 => Self::Rgb,
            _ => Self::Rgba,
        }
    }
}

impl Layout {
    pub(super) fn format(self, srgb: bool) -> Format {
        match (self.depth, self.channels) {
            (Depth::Byte, _) if srgb => Format::Rgba8UnormSrgb,
            (Depth::Byte, _) => Format::Rgba8Unorm,
            (_, Channels::Grey) => Format::R32Float,
            _ => Format::Rgba32Float,
        }
    }
}

impl Format {
    /// As in WebGPU.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rgba8Unorm => "rgba8unorm",
            Self::Rgba8UnormSrgb => "rgba8unorm-srgb",
            Self::R32Float => "r32float",
            Self::Rgba32Float => "rgba32float",
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::R32Float | Self::Rgba32Float)
    }
}
