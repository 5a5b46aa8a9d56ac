//! The numbers of a compiled graph that can change without compiling again.

use std::sync::Arc;

use glam::DVec2;

use super::color_scale::check_numbers;
use crate::graph::Numbers;
use crate::ir::{WORLD_ORIGIN, meant};
use crate::plan::Control;

/// A `parameter` node.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// The node's id; inside a subgraph, `subgraph.id`.
    pub name: String,
    /// As the graph stores it, so a colour is sRGB.
    pub value: Numbers,
    pub is_color: bool,
    pub is_toggle: bool,
    /// The ends of its slider, where the graph gives them.
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Its index in the IR.
    pub uniform: u32,
}

/// A typed number that [`super::Options::live`] made a uniform.
#[derive(Clone, Debug)]
pub(super) struct LiveInput {
    pub subgraph: Option<String>,
    pub node: String,
    pub port: String,
    pub is_color: bool,
    pub uniform: u32,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct ParameterError(String);

#[derive(Clone, Debug, Default)]
pub struct Parameters {
    /// By name.
    pub(super) list: Vec<Parameter>,
    pub(super) live_inputs: Arc<[LiveInput]>,
    /// By uniform index.
    pub(super) linear: Vec<Numbers>,
    /// The same, as the graph has them.
    pub(super) saved: Arc<[Numbers]>,
    pub(super) origin_m: DVec2,
}

/// What a typed number is to a shader.
pub(super) fn linear(stored: Numbers, is_color: bool) -> Numbers {
    if is_color { stored.linear_from_srgb() } else { stored }
}

impl Parameters {
    /// In the order of their names.
    pub fn iter(&self) -> std::slice::Iter<'_, Parameter> {
        self.list.iter()
    }

    /// Sets a parameter. A colour is given as sRGB, and a single number fills every component.
    /// Only the digits count that a plain shader can tell from its `f32`.
    pub fn set(&mut self, name: &str, value: &[f64]) -> Result<(), ParameterError> {
        let Ok(index) = self.list.binary_search_by(|known| known.name.as_str().cmp(name)) else {
            let names = self.list.iter().map(|known| known.name.as_str());
            return Err(ParameterError(crate::support::suggest::unknown("parameter", name, names)));
        };
        let parameter = &mut self.list[index];
        let width = parameter.value.len();
        let failure = |cause: String| ParameterError(format!("parameter `{name}`: {cause}"));
        let value = match *value {
            [single] => Numbers::new(&[single; 4][..width]),
            _ if value.len() == width => Numbers::new(value),
            _ => return Err(failure(format!("it has width {width}, but was given {} numbers", value.len()))),
        };
        let value = value.ok_or_else(|| failure("its numbers must be finite and fit an f32".into()))?;
        if parameter.is_color {
            check_numbers(&value, true).map_err(failure)?;
        }
        let saved = self.saved[parameter.uniform as usize];
        let as_meant: Vec<f64> =
            value.iter().zip(saved.iter()).map(|(&number, &saved)| meant(number, saved)).collect();
        parameter.value = Numbers::new(&as_meant).filter(|_| !parameter.is_color).unwrap_or(value);
        self.linear[parameter.uniform as usize] = linear(parameter.value, parameter.is_color);
        Ok(())
    }

    /// Changes a typed number of a live graph. False if that takes compiling, as when its width changes.
    pub fn set_input(&mut self, subgraph: Option<&str>, node: &str, port: &str, value: Numbers) -> bool {
        let wanted = |known: &&LiveInput| {
            (known.subgraph.as_deref(), &*known.node, &*known.port) == (subgraph, node, port)
        };
        let Some(input) = self.live_inputs.iter().find(wanted) else { return false };
        let slot = &mut self.linear[input.uniform as usize];
        let is_off_scale =
            (input.is_color || port == "color") && check_numbers(&value, input.is_color).is_err();
        if slot.width() != value.width() || is_off_scale {
            return false;
        }
        *slot = linear(value, input.is_color);
        self.list
            .iter_mut()
            .filter(|known| known.uniform == input.uniform)
            .for_each(|known| known.value = value);
        true
    }

    /// The world x and z from which the host gives every position and matrix.
    pub fn origin(&self) -> DVec2 {
        self.origin_m
    }

    /// Moves that origin, which starts at zero. The water stays where it is in the world.
    pub fn set_origin(&mut self, world_xz: DVec2) {
        self.origin_m = world_xz;
    }

    pub(crate) fn saved_uniform(&self, index: u32) -> [f64; 4] {
        if index == WORLD_ORIGIN { [0.0; 4] } else { self.saved[index as usize].padded() }
    }

    /// The value that a shader sees for a uniform of the IR.
    pub fn uniform(&self, index: u32) -> [f64; 4] {
        match index {
            WORLD_ORIGIN => [self.origin_m.x, self.origin_m.y, 0.0, 0.0],
            _ => self.linear[index as usize].padded(),
        }
    }
}

impl Parameter {
    pub fn control(&self) -> Control {
        match (self.is_color, self.is_toggle) {
            (true, _) => Control::Color,
            (_, true) => Control::Toggle,
            _ => Control::Number,
        }
    }
}
