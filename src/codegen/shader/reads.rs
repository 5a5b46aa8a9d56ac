//! How a shader reads what its host supplies: uniforms, time, images and pictures of the scene.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::bindings::Bindings;
use super::readers::reader;
use crate::codegen::liveness::Liveness;
use crate::codegen::names::Namer;
use crate::codegen::statements::at_saved_parameters;
use crate::codegen::tree::{COUNTER, Expression, Operation, Table};
use crate::compile::Compiled;
use crate::ir::{Fetch, Input, Math, Op, Scalar, Stage, TextureId, Type, Value};
use crate::plan::Format;

/// A function that is declared only if it is called. Those with a width are written for `vec2`, and made for others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Helper {
    Exact(u8),
    SignedSeconds,
    Seconds,
    TimeParts,
    Cycle(u8),
    TunedCycle(u8),
    Foreign(u32),
}

pub struct Reads<'a> {
    compiled: &'a Compiled,
    live: &'a Liveness<'a>,
    bindings: &'a Bindings,
    stored: FxHashMap<Value, Expression>,
    /// For each cycle, its rate at the saved parameters: the nearest `f32`, and what that leaves.
    rates: FxHashMap<Value, [Expression; 2]>,
    pub tables: Vec<Table>,
    pub helpers: String,
}

pub fn declares(name: &str) -> bool {
    matches!(
        name.trim_end_matches(['2', '3', '4']),
        "exact"
            | "signed_seconds"
            | "elapsed_seconds"
            | "time_parts"
            | "cycle"
            | "tuned_cycle"
            | "float_texel"
            | "float_level"
            | "sample_floats"
            | "sample_floats_level"
            | "sample_floats_grad"
    ) || super::readers::declares(name)
}

impl<'a> Reads<'a> {
    pub fn new(
        compiled: &'a Compiled,
        live: &'a Liveness,
        bindings: &'a Bindings,
        globals: &mut Namer,
    ) -> Self {
        let (program, stored) = (live.program, bindings.layout.readers(live.program, bindings.uniform[0]));
        let mut reads = Self {
            compiled,
            live,
            bindings,
            stored,
            rates: FxHashMap::default(),
            tables: Vec::new(),
            helpers: String::new(),
        };
        let mut helpers = BTreeSet::new();
        for &value in live.values().filter(|&&value| !live.is_stored(value)) {
            let width = program.ty(value).width;
            match program.op(value) {
                Op::Math(Math::Narrow) if live.is_stored(program.operands(value)[0]) => {}
                Op::Exact(_) | Op::Math(Math::Narrow) => helpers.extend([Helper::Exact(width)]),
                Op::Input(Input::Time) => helpers.extend([Helper::SignedSeconds, Helper::Seconds]),
                Op::Input(Input::TimeParts) => helpers.extend([Helper::SignedSeconds, Helper::TimeParts]),
                Op::Cycle => {
                    helpers.extend([Helper::SignedSeconds, Helper::Cycle(width)]);
                    // The others are given both parts of their rates by the shader itself.
                    if let [rate] = *program.operands(value) {
                        helpers.extend(
                            (program.stage(rate) > Stage::Constant).then_some(Helper::TunedCycle(width)),
                        );
                        reads.add_rate(value, rate, globals);
                    }
                }
                Op::Foreign { id, .. } => {
                    globals.reserve(&compiled.foreign[id.0 as usize].name);
                    helpers.insert(Helper::Foreign(id.0));
                }
                _ => {}
            }
        }
        reads.helpers = helpers.into_iter().map(|helper| helper.wgsl(compiled) + "\n").collect();
        reads
    }

    fn add_rate(&mut self, cycle: Value, rate: Value, globals: &mut Namer) {
        let program = self.live.program;
        if self.rates.contains_key(&cycle) {
            return;
        }
        let (element, exact) = (program.ty(cycle), at_saved_parameters(self.compiled, self.live, rate));
        let remainders = exact.iter().map(|&rate| rate - f64::from(rate as f32)).collect();
        let parts = [(exact, "rate"), (remainders, "rate_remainder")].map(|(numbers, noun)| {
            if !program.is_indexed(cycle) {
                return Expression::literal(element, &numbers);
            }
            let name = globals.name(&format!("{}_{noun}", program.node_id(program.origin(cycle))));
            self.tables.push(Table { name: name.clone(), element, numbers });
            Expression::Name(name).element(Expression::name(COUNTER))
        });
        self.rates.insert(cycle, parts);
    }

    pub fn spell(&self, value: Value, mut operands: Vec<Expression>) -> Expression {
        let program = self.live.program;
        match program.op(value) {
            _ if let Some(stored) = self.stored.get(&value) => stored.clone(),
            Op::Input(Input::Time) => Expression::name("elapsed_seconds()"),
            Op::Input(Input::TimeParts) => Expression::name("time_parts()"),
            Op::Input(
                input @ (Input::WorldFromModel(column)
                | Input::ViewFromWorld(column)
                | Input::ClipFromWorld(column)),
            ) => Expression::name(&format!("host.{}[{column}]", input.name())),
            Op::Input(input) => Expression::name("host").member(input.name()),
            Op::Cycle => {
                let name = if operands.len() == 1 { "tuned_cycle" } else { "cycle" };
                operands.extend(self.rates.get(&value).into_iter().flatten().cloned());
                Expression::HostCall(for_width(name, program.ty(value).width).into(), operands)
            }
            Op::Fetch(Fetch::Scene(read)) => Expression::HostCall(reader(read).function.into(), operands),
            Op::Fetch(Fetch::Grid(id)) => load(self.bindings.grid(id), operands),
            Op::Fetch(fetch) if let Some(id) = fetch.texture() => self.texture(fetch, id, operands),
            Op::Foreign { id, .. } => {
                let foreign = &self.compiled.foreign[id.0 as usize];
                let textures = foreign.textures.iter().filter_map(|&id| self.bindings.texture(id));
                operands.extend(
                    textures
                        .flat_map(|(name, sampler)| [name].into_iter().chain(sampler))
                        .map(Expression::name),
                );
                Expression::HostCall(foreign.name.clone().into(), operands)
            }
            op => unreachable!("{op:?} is not the host's to give"),
        }
    }

    fn texture(&self, fetch: Fetch, id: TextureId, operands: Vec<Expression>) -> Expression {
        let Some((name, sampler)) = self.bindings.texture(id) else {
            unreachable!("every read texture is bound")
        };
        let texture = self.compiled.texture(id);
        let sample = |[by_hardware, by_shader]: [&'static str; 2], operands: Vec<Expression>| {
            let (function, filter) = match sampler {
                Some(sampler) => (by_hardware, vec![Expression::name(sampler)]),
                None => (
                    by_shader,
                    vec![
                        Expression::uint(texture.wrap as u32),
                        Expression::Number(Scalar::Bool, texture.smooth.into()),
                    ],
                ),
            };
            Expression::HostCall(function.into(), [vec![Expression::name(name)], filter, operands].concat())
        };
        let rgba = match fetch {
            Fetch::Size(_) => return call("vec2f", call("textureDimensions", Expression::name(name))),
            Fetch::Texel(_) => load(name, operands),
            Fetch::Sample(_) => sample(["textureSample", "sample_floats"], operands),
            Fetch::SampleLevel(_) => sample(["textureSampleLevel", "sample_floats_level"], operands),
            Fetch::SampleGrad(_) => sample(["textureSampleGrad", "sample_floats_grad"], operands),
            Fetch::Scene(_) | Fetch::Grid(_) => unreachable!("{fetch:?} reads no image"),
        };
        match texture.format() {
            Format::R32Float => Expression::Operation(
                Operation::Vector,
                Type::float(4),
                vec![rgba.member("xxx"), Expression::Number(Scalar::Float, 1.0)],
            ),
            Format::Rgba8Unorm | Format::Rgba8UnormSrgb | Format::Rgba32Float => rgba,
        }
    }
}

impl Helper {
    fn wgsl(self, compiled: &Compiled) -> String {
        let (text, width) = match self {
            Self::Exact(width) => (include_str!("helpers/exact.wgsl"), width),
            Self::Cycle(width) => (include_str!("helpers/cycle.wgsl"), width),
            Self::TunedCycle(width) => (include_str!("helpers/tuned_cycle.wgsl"), width),
            Self::SignedSeconds => (include_str!("helpers/signed_seconds.wgsl"), 2),
            Self::Seconds => (include_str!("helpers/elapsed_seconds.wgsl"), 2),
            Self::TimeParts => (include_str!("helpers/time_parts.wgsl"), 2),
            Self::Foreign(id) => return compiled.foreign[id as usize].wgsl.clone(),
        };
        // WGSL has no generics.
        let signed = ["i32", "vec2i", "vec3i", "vec4i"][usize::from(width) - 1];
        let types = [
            ("vec2f", Type::float(width).name()),
            ("vec2u", Type { scalar: Scalar::Uint, width }.name()),
            ("vec2i", signed),
        ];
        let named = ["exact", "cycle"]
            .into_iter()
            .fold(text.to_owned(), |text, name| text.replace(&for_width(name, 2), &for_width(name, width)));
        types.into_iter().fold(named, |text, (written, wanted)| text.replace(written, wanted))
    }
}

fn for_width(name: &str, width: u8) -> String {
    if width == 1 { name.to_owned() } else { format!("{name}{width}") }
}

fn call(name: &'static str, argument: Expression) -> Expression {
    Expression::HostCall(name.into(), vec![argument])
}

fn load(name: &str, cell: Vec<Expression>) -> Expression {
    Expression::HostCall(
        "textureLoad".into(),
        vec![Expression::name(name), Expression::HostCall("vec2i".into(), cell), Expression::name("0")],
    )
}
