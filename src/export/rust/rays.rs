//! Bounds and ray casts as Rust source: the library's own files, and the graph's offset as their formula.

use std::fmt::Debug;

use super::module;
use super::parameters::Fields;
use crate::codegen::scalar;
use crate::codegen::tree::Expression;
use crate::compile::Compiled;
use crate::cpu::rays::{Channel, Formula, Given, Lowered};
use crate::ir::{TextureId, WORLD_ORIGIN};
use crate::texture::{Baked, Image, Source};

const STEPS_A_LINE: usize = 4;
const NUMBERS_A_LINE: usize = 8;

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../cpu/rays/shipped/", $name, ".rs")))),*]
    };
}

/// The items of the module `rays`.
pub fn search(glam: &str) -> String {
    let files =
        files!["bounds", "cast", "curvature", "form", "formula", "intervals", "net", "patch", "search"];
    let shipped = |(name, source): (&str, &str)| {
        let source = (source.replace("use glam::", &format!("use {glam}::")))
            .replace("use crate::ir::", "use super::math::")
            .replace("use crate::support::", "use super::super::");
        module(name, &source)
    };
    let root = include_str!("../../cpu/rays/shipped/mod.rs").lines().filter(|line| !line.starts_with("mod "));
    let modules = files.into_iter().chain([("math", include_str!("../../ir/math.rs"))]).map(shipped);
    format!(
        "{}\npub use {glam}::{{DVec2, DVec3}};\npub use math::Math;\n\n{}",
        Vec::from_iter(root).join("\n"),
        Vec::from_iter(modules).join("\n")
    )
}

/// For what holds no names of the user's.
fn literal(value: impl Debug) -> String {
    format!("{value:?}").replace("inf", "1.0/0.0").replace("NaN", "0.0/0.0")
}

/// The items of the module `formula`.
pub fn formula<'a>(
    compiled: &Compiled,
    fields: &Fields,
    queries: &scalar::Queries,
    image: impl Fn(TextureId) -> &'a Image,
) -> String {
    let Lowered { formula, givens, channels } =
        Lowered::new(&compiled.program, compiled.offset, compiled.geometry);
    let given = |given: &Given| match *given {
        Given::Uniform(index, component) if let Expression::Name(name) = fields.read(index, component) => {
            name.to_string()
        }
        Given::Uniform(..) => unreachable!("a parameter is read by its name"),
        Given::Level => "level_m".to_owned(),
        Given::Size(id, axis) => format!("{}.0", image(id).size()[usize::from(axis)]),
    };
    let (mut texels, mut extremes) = (String::new(), String::new());
    for (index, &channel) in channels.iter().enumerate() {
        let (texel, range) = match channel {
            Channel::Grid(id, channel) => {
                let grid = queries.grids.iter().find(|grid| grid.id == id);
                (grid.map(|grid| format!("frame.{}.at(x, y, {channel})", grid.name)), None)
            }
            // A game may replace the bed.
            Channel::Image(id, channel) if let Some(reader) = scalar::bed_reader(compiled, id) => {
                let is_heights = compiled.texture(id).source == Source::Baked(Baked::Bed);
                (
                    Some(format!("{reader}(x, y, {channel})")),
                    is_heights.then(|| "frame.bed_extremes()".to_owned()),
                )
            }
            Channel::Image(id, channel) => {
                let known = queries.channels.iter().find(|known| (known.1, known.2) == (id, channel));
                let range = image(id).extremes().map(|texel| texel[usize::from(channel)]);
                (known.map(|(name, ..)| format!("super::texels::{name}.at(x, y)")), Some(literal(range)))
            }
        };
        texels.extend(texel.map(|texel| format!("        {index} => {texel},\n")));
        extremes.extend(range.map(|range| format!("        {index} => {range},\n")));
    }
    let Formula { steps, first_varying, numbers, outputs } = formula;
    let lines = |items: Vec<String>, count: usize| -> String {
        items.chunks(count).map(|line| format!("        {},\n", line.join(", "))).collect()
    };
    let steps = lines(steps.iter().map(|step| literal(step).replace(' ', "")).collect(), STEPS_A_LINE);
    let numbers = lines(numbers.iter().map(literal).collect(), NUMBERS_A_LINE);
    format!(
        "use std::borrow::Cow;

use super::Parameters;
use super::at_point::Frame;
use super::rays::{{Formula, Math::*, Op::*}};

pub type Givens = [f64; {}];

pub fn givens(parameters: &Parameters, level_m: f64) -> Givens {{
    [{}]
}}

pub fn origin(parameters: &Parameters) -> [f64; 2] {{
    [{}]
}}

pub fn texel(frame: &Frame, channel: u32, x: f32, y: f32) -> f32 {{
    match channel {{
{texels}        _ => 0.0,
    }}
}}

pub fn extremes(frame: &Frame, channel: u32) -> [f32; 2] {{
    match channel {{
{extremes}        _ => [f32::NEG_INFINITY, f32::INFINITY],
    }}
}}

pub static FORMULA: Formula = Formula {{
    steps: Cow::Borrowed(&[
{steps}    ]),
    first_varying: {first_varying},
    numbers: Cow::Borrowed(&[
{numbers}    ]),
    outputs: {outputs:?},
}};
",
        givens.len(),
        Vec::from_iter(givens.iter().map(given)).join(", "),
        [0, 1].map(|axis| given(&Given::Uniform(WORLD_ORIGIN, axis))).join(", ")
    )
}
