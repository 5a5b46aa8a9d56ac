//! A graph's parameters as a Rust struct.

use super::code::Names;
use crate::compile::{Compiled, Parameter};

/// The fields of the exported `Parameters`.
pub struct Fields<'a>(Vec<(String, &'a Parameter)>);

impl<'a> Fields<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        let mut names = Names::for_fields();
        Self(compiled.parameters.iter().map(|parameter| (names.name(&parameter.name), parameter)).collect())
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
        self.0.iter().map(field).collect()
    }

    pub fn defaults(&self) -> String {
        let field = |(name, parameter): &(String, &Parameter)| match *parameter.value {
            [single] => format!("{name}: {single:?},\n"),
            ref numbers => format!("{name}: {numbers:?},\n"),
        };
        self.0.iter().map(field).collect()
    }

    /// One component of a uniform, as a shader sees it.
    pub fn read(&self, uniform: u32, component: u8) -> Option<String> {
        let (name, parameter) = self.0.iter().find(|(_, parameter)| parameter.uniform == uniform)?;
        Some(match parameter.value.len() {
            1 => format!("parameters.{name}"),
            _ if parameter.is_color && component < 3 => {
                format!("linear_from_srgb(parameters.{name}[{component}])")
            }
            _ => format!("parameters.{name}[{component}]"),
        })
    }
}
