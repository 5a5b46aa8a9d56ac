//! A project in gamma colour space computes on sRGB numbers, where our nodes give and take linear light.

use super::draft::Value;
use super::rule::{Outputs, Rule};

impl Rule<'_> {
    pub fn is_gamma(&self) -> bool {
        self.translator.project.is_gamma
    }

    /// Light, as the numbers that the project's shaders would see.
    pub fn as_numbers(&self, light: Value) -> Value {
        if self.is_gamma() { self.of("linear_to_srgb", light) } else { light }
    }

    /// The outputs of a node that reads light.
    pub fn light_channels(&self, light: Value) -> Outputs {
        self.channels(self.as_numbers(light), 1.0)
    }

    /// The light that the project's numbers stand for.
    pub fn as_light(&self, numbers: Value) -> Value {
        if self.is_gamma() { self.of("srgb_to_linear", numbers) } else { numbers }
    }
}
