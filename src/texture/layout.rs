//! What an image file holds, and the format in which a shader is given it.

use crate::plan::Format;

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
