//! A graph as one WGSL module, with the plan that draws it.

mod bindings;
mod entry_points;
mod frame;
mod layout;
mod planning;
mod readers;
mod reads;

use std::ops::Range;
use std::sync::Arc;

pub use entry_points::Guest;
pub use frame::{FrameEnvironment, FrameProgram};
pub use layout::{Field, Layout};

use super::dialect::WGSL;
use super::liveness::{FrameWork, Liveness};
use super::names::Namer;
use super::printer::Printer;
use super::search;
use super::statements::{self, Entry, name_in_graph};
use super::tree::{Expression, Function, Operation};
use crate::compile::queries::Motion;
use crate::compile::{Compiled, grid_passes};
use crate::ir::{GridId, Input, Op, Origin, OwnFrameWork, Program, Scalar, Stage, Type, Value};
use crate::plan::{Plan, Runs};
use bindings::Bindings;
use reads::Reads;

/// With a mesh's attributes, that stays within WebGPU's 16 locations.
const MOST_TOTALS: usize = 6;

/// What a shader holds beside its passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Queries {
    #[default]
    None,
    /// `surface_height(xz)` and `surface_rest_position(xz)`, for a graph compiled for a plane.
    Heights,
    /// Also `surface_particle(rest_position)`, with a `position`, a `normal` and a `velocity`.
    Particles,
}

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub queries: Queries,
    /// Names that will be declared beside the shader's.
    pub reserved: &'a [&'a str],
    pub guest: Option<&'a Guest>,
}

#[derive(Clone, Debug)]
pub struct Shader {
    pub wgsl: String,
    pub plan: Plan,
    /// That of the graph's uniform.
    pub layout: Layout,
    /// The length of the text's start, which declares the bindings and reads the scene.
    pub declarations_bytes: usize,
    origins: Vec<(usize, Origin)>,
}

/// The functions that entry points call, in the order in which they are printed.
struct Entries {
    list: Vec<Entry>,
    /// Each grid pass, and the place in the list of its function.
    grids: Vec<(GridId, Runs, usize)>,
    screen: Option<usize>,
    totals: Option<usize>,
    search: Option<usize>,
    particle: Option<usize>,
}

const OFFSET: usize = 0;
const COLOR: usize = 1;

impl Compiled {
    pub fn shader(&self, frame_work: FrameWork) -> Shader {
        Shader::new(self, frame_work, Request::default())
    }
}

impl Shader {
    pub fn new(compiled: &Compiled, frame_work: FrameWork, request: Request) -> Self {
        let movable = (frame_work == FrameWork::Host).then(|| compiled.movable());
        let compiled = movable.as_deref().unwrap_or(compiled);
        let motion = (request.queries > Queries::None).then(|| Motion::new(compiled));
        let source = motion.as_ref().map_or(&compiled.program, |motion| &motion.program);
        let mut globals =
            Namer::for_scope(&WGSL).inside(|name| entry_points::declares(name) || reads::declares(name));
        request.reserved.iter().for_each(|name| globals.reserve(name));
        let mut entries = Entries::new(
            compiled,
            source,
            motion.as_ref().map(|motion| (motion, request.queries)),
            &mut globals,
        );

        let roots: Vec<Vec<Value>> = entries.list.iter().map(Entry::roots).collect();
        let mut live = Liveness::new(source, frame_work, &WGSL, &roots);
        let saved = |index| compiled.parameters.saved_uniform(index);
        let own = (frame_work == FrameWork::Shader)
            .then_some(OwnFrameWork { saved: &saved, offset: compiled.offset });
        let for_gpu = source.for_gpu(live.values().copied().filter(|&value| !live.is_stored(value)), own);
        if let Some(program) = &for_gpu {
            live = Liveness::new(program, frame_work, &WGSL, &roots);
        }
        entries.pass_totals(&mut live);

        let bindings = Bindings::new(compiled, &live, frame_work, &entries, &mut globals);
        let reads = Reads::new(compiled, &live, &bindings, &mut globals);
        let mut module = statements::module(compiled, &live, &entries.list, globals, &|value, operands| {
            reads.spell(value, operands)
        });
        let functions = &module.functions[module.functions.len() - entries.list.len()..];
        let search = motion.is_some().then(|| search_loop(&live, &entries, functions));
        let stages = entry_points::Stages::new(compiled, &live, &entries, functions, request.guest);
        let ending = stages.queries(request.queries) + &stages.entry_points();
        let plan = planning::plan(compiled, live.program, &entries, &bindings, stages.attributes());
        module.functions.extend(search);
        module.tables.splice(..0, reads.tables);

        let mut wgsl = bindings.declarations(&plan, request.guest);
        let declarations_bytes = wgsl.len();
        wgsl.push_str(&reads.helpers);
        let mut printer = Printer::new(&WGSL, &[], wgsl);
        printer.module(&module);
        let extended = (motion.is_some() || compiled.is_movable).then(|| Arc::new(source.clone()));
        let layout = Layout { extended, ..bindings.layout };
        Self { wgsl: printer.out + &ending, plan, layout, declarations_bytes, origins: printer.origins }
    }

    /// The bytes of each line that a node is behind, with the node's id. A subgraph's lines belong to its first use.
    pub fn lines<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        let line = |start: usize| start..start + self.wgsl[start..].find('\n').unwrap_or(0);
        self.origins
            .iter()
            .map(move |&(start, origin)| (line(start), program.node_id(program.outermost(origin))))
    }
}

impl Entries {
    fn new(
        compiled: &Compiled,
        program: &Program,
        queries: Option<(&Motion, Queries)>,
        globals: &mut Namer,
    ) -> Self {
        let discard = (program.number(compiled.discard) != Some(0.0)).then_some(compiled.discard);
        let mut list = vec![
            Entry::new(
                "surface_offset",
                "How far the surface moves from rest, in world metres.",
                &[("offset", compiled.offset)],
            ),
            Entry {
                discard,
                ..Entry::new(
                    "surface_color",
                    "Linear light, with straight alpha.",
                    &[("color", compiled.color)],
                )
            },
        ];
        let mut add = |entry: Entry| {
            list.push(entry);
            list.len() - 1
        };
        let screen = compiled.screen.map(|cover| {
            add(Entry::new(
                "screen_color",
                "What covers the picture, with straight alpha.",
                &[("color", cover)],
            ))
        });
        let step = queries
            .and_then(|(motion, _)| motion.search)
            .map(|step| search::STEP_RESULTS.into_iter().zip(step).collect::<Vec<_>>());
        let search = step.map(|step| add(Entry::new(search::STEP, search::STEP_DOC, &step)));
        let particle = queries.filter(|(_, queries)| *queries == Queries::Particles);
        let particle = particle
            .map(|(motion, _)| add(Entry::new("surface_motion", Motion::PARTICLE_DOC, &motion.particle())));

        let mut grids: Vec<(GridId, Runs, usize)> = Vec::new();
        for (id, runs) in grid_passes(program, &list.iter().flat_map(Entry::roots).collect::<Vec<_>>()) {
            let known = grids.iter().find(|pass| pass.0 == id).map(|pass| pass.2);
            let entry = known.unwrap_or_else(|| {
                let name = globals.name(&format!("{}_texel", grid_noun(program, id)));
                globals.reserve(&format!("{name}_main"));
                list.push(Entry::new(&name, "One texel of a grid.", &[("texel", program.grid(id).texel)]));
                list.len() - 1
            });
            grids.push((id, runs, entry));
        }
        Self { list, grids, screen, totals: None, search, particle }
    }

    /// A shader that does its own frame work would add up each such sum again at every pixel. Vertices are fewer,
    /// so they do it, and pass the totals on.
    fn pass_totals(&mut self, live: &mut Liveness) {
        let program = live.program;
        let is_total = |&&value: &&Value| {
            let is_summed =
                matches!(program.op(value), Op::Result(_)) && program.is_sum(program.call_behind(value));
            is_summed
                && program.stage(value) == Stage::Frame
                && !live.is_stored(value)
                && program.ty(value).scalar == Scalar::Float
        };
        let totals: Vec<Value> =
            live.entries[COLOR].iter().filter(is_total).take(MOST_TOTALS).copied().collect();
        if totals.is_empty() {
            return;
        }
        let results = totals.iter().map(|&total| (name_in_graph(program, total), total)).collect();
        let doc = "Sums that are the same at every pixel. Vertices are fewer, so they work them out.";
        self.totals = Some(self.list.len());
        self.list.push(Entry { name: "surface_totals".into(), doc, results, ..Entry::default() });
        live.entries.push(totals.clone());
        self.list[COLOR].given = totals;
    }
}

/// A grid of one texel only says where another lies.
fn grid_noun(program: &Program, id: GridId) -> String {
    let grid = program.grid(id);
    format!("{}{}", program.node_id(grid.origin), if grid.size == [1; 2] { "_window" } else { "" })
}

fn search_loop(live: &Liveness, entries: &Entries, functions: &[Function]) -> Function {
    search::function(entries.search.map(|index| &functions[index]), |[target, rest, last_step]| {
        let vector = |parts: Vec<Expression>| {
            Expression::Operation(Operation::Vector, Type::float(parts.len() as u8), parts)
        };
        let at_level = |[x, z]: &[Expression; 2]| {
            vector(vec![x.clone(), Expression::name(entry_points::LEVEL), z.clone()])
        };
        let argument = |((input, _), _)| match input {
            Input::Position => at_level(&target),
            Input::RestPosition => at_level(&rest),
            Input::LastStep => vector(last_step.to_vec()),
            Input::Footprint => Expression::literal(Type::float(1), &[0.0]),
            other => unreachable!("`offset` on a plane cannot read {other:?}"),
        };
        entries
            .search
            .iter()
            .flat_map(|&index| live.point_inputs(&live.entries[index]))
            .map(argument)
            .collect()
    })
}

/// Parses and validates WGSL with naga.
pub fn validate(wgsl: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), String> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    Ok((module, info.map_err(|error| error.emit_to_string(wgsl))?))
}
