//! A graph's parameters as a Rust struct.

use rustc_hash::FxHashMap;

use crate::codegen::Namer;
use crate::codegen::dialect::{RUST, WGSL};
use crate::codegen::scalar::indented;
use crate::codegen::tree::{Expression, Name};
use crate::compile::{Compiled, Parameter};
use crate::ir::WORLD_ORIGIN;

/// The fields of the exported `Parameters`.
pub struct Fields<'a> {
    list: Vec<(Name, &'a Parameter)>,
    /// The place in that list of each uniform.
    places: FxHashMap<u32, usize>,
    origin: Name,
}

impl<'a> Fields<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        // A field has the name that it has in a shader.
        let mut names = Namer::for_members(&WGSL).inside(RUST.is_keyword);
        let list = compiled
            .parameters
            .iter()
            .map(|parameter| (names.name(&parameter.name.to_lowercase()), parameter))
            .collect();
        Self {
            list,
            origin: names.name("origin_m"),
            places: compiled.parameters.iter().map(|parameter| parameter.uniform).zip(0..).collect(),
        }
    }

    /// The struct, and its defaults.
    pub fn items(&self) -> String {
        format!(
            "/// The graph's parameters. They are `f64` so that a speed still gives the right phase after weeks.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameters {{
{}}}

#[rustfmt::skip]
#[allow(clippy::all, clippy::pedantic)]
impl Default for Parameters {{
    fn default() -> Self {{
        Self {{
{}        }}
    }}
}}

#[allow(dead_code)]
impl Parameters {{
    fn origin(&self) -> [f64; 2] {{
        self.{}
    }}
}}
",
            indented(&self.declarations(), "    "),
            indented(&self.defaults(), "            "),
            self.origin
        )
    }

    fn declarations(&self) -> String {
        let field = |(name, parameter): &(Name, &Parameter)| {
            let mut notes = Vec::new();
            notes.extend(
                (**name != parameter.name).then(|| format!("The graph calls it {:?}.", parameter.name)),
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
        let doc =
            "/// The world x and z from which every position and matrix is given. Keep it near the camera.";
        self.list.iter().map(field).chain([format!("{doc}\npub {}: [f64; 2],\n", self.origin)]).collect()
    }

    fn defaults(&self) -> String {
        let field = |(name, parameter): &(Name, &Parameter)| match *parameter.value {
            [single] => format!("{name}: {single:?},\n"),
            ref numbers => format!("{name}: {numbers:?},\n"),
        };
        self.list.iter().map(field).chain([format!("{}: [0.0, 0.0],\n", self.origin)]).collect()
    }

    /// One component of a uniform, as a shader sees it.
    pub fn read(&self, uniform: u32, component: u8) -> Expression {
        if uniform == WORLD_ORIGIN {
            return Expression::name(&format!("parameters.{}[{component}]", self.origin));
        }
        let (name, parameter) = &self.list[self.places[&uniform]];
        Expression::name(&match parameter.value.len() {
            1 => format!("parameters.{name}"),
            _ if parameter.is_color && component < 3 => {
                format!("super::linear_from_srgb(parameters.{name}[{component}])")
            }
            _ => format!("parameters.{name}[{component}]"),
        })
    }
}
