//! The objects that a scene puts on the water.

use glam::Vec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An object on the water, as it is at time 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Floater {
    pub shape: FloaterShape,
    /// World x and z.
    #[serde(default)]
    pub at: Vec2,
    /// Anticlockwise, seen from above. At 0 it heads towards -z.
    #[serde(default, skip_serializing_if = "is_default")]
    pub yaw_deg: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: FloaterMode,
    /// As a share of water's. `None` is the shape's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub density: Option<f32>,
    /// Whether it stays near `at`. Otherwise it drifts from there.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub moored: bool,
    /// Over the ground, along its heading. A floater that sails neither drifts nor lies at a mooring.
    #[serde(default, skip_serializing_if = "is_default")]
    pub speed_m_s: f32,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn yes() -> bool {
    true
}

impl Default for Floater {
    fn default() -> Self {
        Self {
            shape: FloaterShape::Crate,
            at: Vec2::ZERO,
            yaw_deg: 0.0,
            mode: FloaterMode::Buoyant,
            density: None,
            moored: true,
            speed_m_s: 0.0,
        }
    }
}

impl Floater {
    /// Ahead or astern.
    pub const MOST_SPEED_M_S: f32 = 50.0;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum FloaterShape {
    #[default]
    Crate,
    Buoy,
    Ball,
    Boat,
    Leaf,
    /// The path of a glTF file, relative to the graph.
    File(String),
}

impl FloaterShape {
    /// Those that are built in.
    pub const ALL: [Self; 5] = [Self::Crate, Self::Buoy, Self::Ball, Self::Boat, Self::Leaf];
    const NAMES: [&str; 5] = ["crate", "buoy", "ball", "boat", "leaf"];

    /// Its place in [`Self::ALL`].
    pub fn index(&self) -> Option<usize> {
        Self::ALL.iter().position(|own| own == self)
    }

    pub fn file(&self) -> Option<&str> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub fn file_mut(&mut self) -> Option<&mut String> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// As a graph file spells it.
    pub fn name(&self) -> &str {
        self.file().or_else(|| Some(Self::NAMES[self.index()?])).unwrap_or_default()
    }
}

impl Serialize for FloaterShape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.file() {
            Some(path) if !is_path(path) => serializer.serialize_str(&format!("./{path}")),
            _ => serializer.serialize_str(self.name()),
        }
    }
}

impl<'de> Deserialize<'de> for FloaterShape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        match Self::ALL.into_iter().find(|own| own.name() == text) {
            Some(own) => Ok(own),
            None if is_path(&text) => Ok(Self::File(text)),
            None => Err(serde::de::Error::unknown_variant(&text, &Self::NAMES)),
        }
    }
}

/// A bare word is more likely a misspelt shape.
fn is_path(text: &str) -> bool {
    text.contains(['.', '/', '\\'])
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FloaterMode {
    /// A rigid body held up by the water that it displaces.
    #[default]
    Buoyant,
    /// Follows one particle of the surface, and tilts with its normal.
    Ride,
}
