//! A graph's parameters as a Rust struct.

use rustc_hash::FxHashMap;

use super::code::Names;
use crate::compile::{Compiled, Parameter};

/// The fields of the exported `Parameters`.
pub struct Fields<'a> {
    list: Vec<(String, &'a Parameter)>,
    /// The place in that list of each uniform.
    places: FxHashMap<u32, usize>,
}

impl<'a> Fields<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        let mut names = Names::for_fields();
        let list =
            compiled.parameters.iter().map(|parameter| (names.name(&parameter.name), parameter)).collect();
        Self {
            list,
            places: compiled.parameters.iter().map(|parameter| parameter.uniform).zip(0..).collect(),
        }
    }

    pub fn declarations(&self) -> String {
        let field = |(name, parameter): &(String, &Parameter)| {
            let mut notes = Vec::new();
            notes.extend(
                (*name != parameter.name).then(|| format!("The graph calls it {:?}.", parameter.name)),
            );
            notes.extend(parameter.is_color.then(|| "An sRGB colour.".to_owned()));
            notes.extend(parameter.is_toggle.then(|| "A switch: 1 is on and 0 is off.".to_owned()));
            notes.extend(
                parameter
                    .min
                    .zip(parameter.max)
                    .map(|(min, max)| format!("Meant to be from {min} to {max}.")),
            );
            let doc = if notes.is_empty() { String::new() } else { format!("/// {}\n", notes.join(" ")) };
            match parameter.value.len() {
                1 => format!("{doc}pub {name}: f64,\n"),
                width => format!("{doc}pub {name}: [f64; {width}],\n"),
            }
        };
        self.list.iter().map(field).collect()
    }

    pub fn defaults(&self) -> String {
        let field = |(name, parameter): &(String, &Parameter)| match *parameter.value {
            [single] => format!("{name}: {single:?},\n"),
            ref numbers => format!("{name}: {numbers:?},\n"),
        };
        self.list.iter().map(field).collect()
    }

    /// One component of a uniform, as a shader sees it.
    pub fn read(&self, uniform: u32, component: u8) -> Option<String> {
        let (name, parameter) = &self.list[*self.places.get(&uniform)?];
        Some(match parameter.value.len() {
            1 => format!("parameters.{name}"),
            _ if parameter.is_color && component < 3 => {
                format!("linear_from_srgb(parameters.{name}[{component}])")
            }
            _ => format!("parameters.{name}[{component}]"),
        })
    }
}
