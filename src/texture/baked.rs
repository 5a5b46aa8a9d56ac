//! Images that are baked from whatever scene a graph is used in. A graph names them; `scene::bed` makes them.

use super::{Channels, Depth, Layout};
use crate::plan;

/// How many evenly spaced directions [`Heading::Any`] is solved for, from +x towards +z.
pub const HEADING_COUNT: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Baked {
    /// The world y of the bed.
    Bed,
    /// Two texels that say where [`Self::Bed`] lies.
    BedPlacement,
    /// A row that starts with its own placement, and then a map for each heading: the velocity's x and z at a
    /// typical speed of 1, turbulence, and slack.
    Flow(Flow),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flow {
    pub heading: Heading,
    pub has_wakes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Heading {
    /// Downhill or, where the water is level, along its length.
    Natural,
    /// The bits of a unit vector's x and z, as `f32`s.
    Fixed([u32; 2]),
    /// One that is not known until the graph runs.
    Any,
}

impl Baked {
    /// As a manifest spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bed => plan::BED,
            Self::BedPlacement => plan::BED_PLACEMENT,
            Self::Flow(_) => plan::FLOW,
        }
    }

    pub(super) fn layout(self) -> Layout {
        let channels = if self == Self::Bed { Channels::Grey } else { Channels::Rgba };
        Layout { depth: Depth::Float, channels }
    }
}
