//! Queries and frame work, for any language that has no vectors.

use rustc_hash::FxHashMap;

use super::dialect::Dialect;
use super::liveness::{FrameWork, Liveness};
use super::names::Namer;
use super::printer::Printer;
use super::search;
use super::shader::Layout;
use super::statements::{self, Entry, name_in_graph};
use super::tree::{COUNTER, Expression, Function, Kind, Module, Name, Operation, Statement};
use crate::compile::queries::{MeshRead, Motion};
use crate::compile::{Compiled, Geometry, grid_passes};
use crate::ir::{
    Builder, Expr, Fetch, Flattener, GridId, Input, Math, Op, Program, Scalar, TextureId, Type, Value,
};
use crate::texture::{Baked, Source};

/// The uniform that stands for the water's level.
const LEVEL: u32 = u32::MAX;

/// What one language's packager supplies.
pub struct Host<'a> {
    pub dialect: &'static Dialect,
    /// The type of `parameters`, and how to read one component of a uniform from it.
    pub parameters: (&'a str, &'a dyn Fn(u32, u8) -> Expression),
    /// Names that the packager declares.
    pub reserved: &'a [&'a str],
}

/// The text of two modules, which may use the same names.
pub struct Queries {
    /// `fill_frame(parameters, level_m, seconds, frame)`, which stores to [`Self::fields`].
    pub frame_work: String,
    /// On a plane: `surface_height`, `surface_offset`, `surface_particle` and `surface_current` of `(frame, rest_x, rest_z)`,
    /// `surface_velocity_below` of those and a depth, and `surface_rest_xz(frame, x, z)`. On a mesh: the first five
    /// and `surface_search`, each of `(frame, particle)`.
    pub at_point: String,
    /// What those read of a particle on a mesh.
    pub mesh_reads: Vec<MeshRead>,
    /// Whether the water moves sideways.
    pub sways: bool,
    /// The floats of `frame`, each with a length if it is an array.
    pub fields: Vec<(Name, Option<u32>)>,
    /// The grids of `frame`, to be filled in order after the floats. Code reads one as `frame.NAME.at(x, y, channel)`.
    pub grids: Vec<GridField>,
    /// The channels of images that code reads, each as `NAME.at(x, y)`.
    pub channels: Vec<(Name, TextureId, u8)>,
}

pub struct GridField {
    pub id: GridId,
    pub name: Name,
    pub size: [u32; 2],
    /// Of `(frame, x, y)`, with the results `x`, `y`, `z` and `w`.
    pub function: Name,
}

/// `fill_frame(parameters, seconds, floats)`, which stores a shader's `frame` uniform to an array of this type.
pub fn frame_uniform(compiled: &Compiled, layout: &Layout, host: &Host, array_type: &str) -> String {
    let (source, mut stores) = (layout.program(compiled), Vec::new());
    let b = Builder::from(source.clone());
    let mut flattener = Flattener::new(source, &b).keeping_structure();
    let integer = |math, operands| {
        Expression::Operation(Operation::Math(math), Type { scalar: Scalar::Float, width: 1 }, operands)
    };
    for field in &layout.fields {
        let scalars: Vec<Expr> = field.values.iter().flat_map(|&value| flattener.scalars(value)).collect();
        for (scalar, place) in scalars.into_iter().zip(field.offset_bytes / 4..) {
            let at = |index| (Expression::name("floats").element(index), scalar.value);
            let row = integer(Math::Multiply, vec![Expression::uint(4), Expression::name(COUNTER)]);
            match field.rows {
                Some(_) if b.program().is_indexed(scalar.value) => {
                    stores.push(at(integer(Math::Add, vec![Expression::uint(place), row])))
                }
                rows => {
                    stores.extend((0..rows.unwrap_or(1)).map(|row| at(Expression::uint(place + 4 * row))))
                }
            }
        }
    }
    fill_frame(compiled, &b.finish(), host, stores, &["seconds"], ["floats", array_type])
}

/// `image_size` has the images that feed `offset` or `current`.
pub fn queries(compiled: &Compiled, host: &Host, image_size: &dyn Fn(TextureId) -> [u32; 2]) -> Queries {
    let dialect = host.dialect.for_points.unwrap_or(host.dialect);
    let mut globals =
        namer(dialect, host, &["frame", "particle", "Particle", search::LOOP, search::LOOP_RESULT]);
    let mut members = Namer::for_members(dialect);
    let compiled = &*compiled.movable_in_place();
    ["own_bed", "host_origin_m"].into_iter().for_each(|name| members.reserve(name));
    let (motion, velocity_below) = Motion::new(compiled).with_velocity_below();
    let (program, entries, grids) = scalar_entries(&motion, velocity_below, image_size, &mut globals);
    let live = Liveness::new(
        &program,
        FrameWork::Host,
        dialect,
        &entries.iter().map(Entry::roots).collect::<Vec<_>>(),
    );

    let grid_field = |(id, entry): (&GridId, &Entry)| {
        let (grid, function) = (program.grid(*id), entry.name.as_str().into());
        (
            *id,
            GridField {
                id: *id,
                name: members.name(&format!("{}_grid", program.node_id(grid.origin))),
                size: grid.size,
                function,
            },
        )
    };
    let grids: Vec<_> = grids.iter().zip(&entries).map(grid_field).collect();
    let (mut places, mut fields, mut stores, mut channels) =
        (FxHashMap::default(), Vec::new(), Vec::new(), Vec::new());
    for &value in live.values() {
        match live.read(value) {
            _ if live.is_stored(value) && live.table_key(value).is_none() && !places.contains_key(&value) => {
                let name = members.name(&name_in_graph(&program, value));
                let (field, is_array) = (Expression::name("frame").member(&name), program.is_indexed(value));
                let place = if is_array { field.element(Expression::name(COUNTER)) } else { field };
                fields.push((name, is_array.then(|| program.term_count(value))));
                stores.push((place.clone(), value));
                places.insert(value, place);
            }
            (Op::Fetch(Fetch::Texel(id)), Some(channel))
                if bed_reader(compiled, id).is_none()
                    && !channels.iter().any(|&(_, i, c)| (i, c) == (id, channel)) =>
            {
                let noun = ["red", "green", "blue", "alpha"][usize::from(channel)];
                channels.push((
                    globals.name(&format!("{}_{noun}", compiled.textures[id.0 as usize].1)),
                    id,
                    channel,
                ));
            }
            _ => {}
        }
    }
    let reads = |value, mut operands: Vec<Expression>| match live.read(value) {
        _ if let Some(place) = places.get(&value) => place.clone(),
        (Op::Fetch(Fetch::Grid(id)), Some(channel))
            if let Some((_, grid)) = grids.iter().find(|grid| grid.0 == id) =>
        {
            operands.push(Expression::uint(channel.into()));
            Expression::HostCall(format!("frame.{}.at", grid.name).into(), operands)
        }
        (Op::Fetch(Fetch::Texel(id)), Some(channel)) if let Some(reader) = bed_reader(compiled, id) => {
            operands.push(Expression::uint(channel.into()));
            Expression::HostCall(reader.into(), operands)
        }
        (Op::Fetch(Fetch::Texel(id)), Some(channel))
            if let Some((name, ..)) = channels.iter().find(|&&(_, i, c)| (i, c) == (id, channel)) =>
        {
            Expression::HostCall(format!("{name}.at").into(), operands)
        }
        (op, _) => unreachable!("a query cannot read {op:?}"),
    };
    let mut module = statements::module(compiled, &live, &entries, globals, &reads);
    let mut mesh_reads = Vec::new();
    if motion.geometry == Geometry::Mesh {
        let first_query = module.functions.len() - (entries.len() - grids.len());
        for (function, values) in module.functions[first_query..].iter_mut().zip(&live.entries[grids.len()..])
        {
            let read = |((input, component), _): ((Input, Option<u8>), _)| {
                MeshRead::new(input, component.unwrap_or(0))
            };
            let reads: Vec<MeshRead> = live.point_inputs(values).into_iter().map(read).collect();
            read_from_particle(function, &reads, dialect);
            mesh_reads.extend(reads);
        }
    } else {
        let step = module.functions.last().filter(|_| motion.search.is_some());
        module.functions.push(search::function(step, |pairs| pairs.into_iter().flatten().collect()));
    }
    let frame_type = |is_mutable: bool| dialect.references[usize::from(is_mutable)].replace("$0", "Frame");
    Queries {
        at_point: print(&module, dialect, &[["frame", &frame_type(false)]]),
        frame_work: fill_frame(
            compiled,
            &program,
            host,
            stores,
            &["level_m", "seconds"],
            ["frame", &frame_type(true)],
        ),
        fields,
        grids: grids.into_iter().map(|(_, grid)| grid).collect(),
        channels,
        mesh_reads,
        sways: motion.sways,
    }
}

/// Has a function take a `particle` in place of its parameters, and read each from that.
fn read_from_particle(function: &mut Function, reads: &[MeshRead], dialect: &Dialect) {
    let particle = ("particle".into(), Kind::Struct(dialect.references[0].replace("$0", "Particle").into()));
    let parameters = std::mem::replace(&mut function.parameters, vec![particle]);
    let declare = |((name, kind), &read)| {
        let (method, numbers): (_, &[usize]) = match read {
            MeshRead::Attribute { column: axis @ 0..3 } => ("rest", &[axis]),
            MeshRead::Attribute { column } => ("attribute", &[column]),
            MeshRead::Rate { way, column } => ("rate", &[way, column]),
            MeshRead::Target(axis) => ("target", &[axis]),
            MeshRead::LastStep(way) => ("last_step", &[way]),
            MeshRead::Depth => ("depth_m", &[]),
        };
        let arguments = numbers.iter().map(|number| Expression::name(&number.to_string())).collect();
        let value = Expression::HostCall(format!("particle.{method}").into(), arguments);
        Statement::Let { name, kind, value, is_mutable: false, origin: Default::default() }
    };
    function.body.splice(..0, parameters.into_iter().zip(reads).map(declare));
}

/// A game may replace the bed, so its images are read through the frame.
pub fn bed_reader(compiled: &Compiled, id: TextureId) -> Option<&'static str> {
    match compiled.texture(id).source {
        Source::Baked(Baked::Bed) => Some("frame.bed_height"),
        Source::Baked(Baked::BedPlacement) => Some("frame.bed_placement"),
        Source::Baked(Baked::Flow(_)) | Source::Builtin(_) | Source::File(_) => None,
    }
}

/// An entry for each grid, and then those of the queries, with the search's step last.
fn scalar_entries(
    motion: &Motion,
    velocity_below: Value,
    image_size: &dyn Fn(TextureId) -> [u32; 2],
    globals: &mut Namer,
) -> (Program, Vec<Entry>, Vec<GridId>) {
    let (source, b) = (&motion.program, Builder::from(motion.program.clone()));
    let mut roots = vec![motion.height, motion.position, motion.normal, motion.velocity, velocity_below];
    let is_level = motion.geometry != Geometry::Mesh;
    roots.extend(motion.search.iter().flatten());
    let grids: Vec<GridId> = grid_passes(source, &roots).into_iter().map(|(id, _)| id).collect();
    roots.extend(grids.iter().map(|&id| source.grid(id).texel));

    // What is the same in every query is folded in, or becomes frame work.
    let (mut flattener, level) =
        (Flattener::new(source, &b).keeping_structure(), b.uniform(LEVEL, 1).named("level_m"));
    let (rest, target, last_step, cell) =
        [Input::RestPosition, Input::Position, Input::LastStep, Input::Cell]
            .map(|input| b.input(input))
            .into();
    for value in source.within_reach(&roots) {
        let scalars: Vec<Expr> = match source.op(value) {
            Op::Input(Input::RestPosition) if is_level => vec![rest.x(), level, rest.z()],
            Op::Input(Input::Footprint) => vec![b.float(0.0)],
            Op::Input(Input::WorldFromModel(3)) => vec![b.float(0.0), level, b.float(0.0), b.float(1.0)],
            Op::Input(Input::WorldFromModel(column)) => {
                (0..4).map(|row| b.float(f64::from(row == column))).collect()
            }
            Op::Fetch(Fetch::Size(id)) => image_size(id).map(|side| b.float(side.into())).into(),
            _ => continue,
        };
        flattener.replace(value, &scalars);
    }
    let mut entry = |name: &str, doc, given: &[Expr], results: &[(&str, Value)]| {
        let mut scalars = |&(name, value): &(&str, Value)| {
            let parts = flattener.scalars(value);
            let axes = if parts.len() == 1 { &[""][..] } else { &["x", "y", "z", "w"] };
            parts
                .iter()
                .zip(axes)
                .map(|(part, axis)| (format!("{name}_{axis}"), part.value))
                .collect::<Vec<_>>()
        };
        let (results, given) = (
            results.iter().flat_map(&mut scalars).collect(),
            given.iter().map(|input| input.value).collect(),
        );
        Entry { name: name.to_owned(), doc, results, given, ..Entry::default() }
    };
    let mut entries = Vec::new();
    for grid in grids.iter().map(|&id| source.grid(id)) {
        let name = globals.name(&format!("{}_texel", source.node_id(grid.origin)));
        entries.push(entry(&name, "One texel of a grid.", &[cell.x(), cell.y()], &[("", grid.texel)]));
    }
    // On a mesh, a function takes just what it reads.
    let given = |inputs: &[_]| inputs.iter().copied().filter(|_| is_level).collect::<Vec<Expr>>();
    let at_rest = given(&[rest.x(), rest.z()]);
    entries.push(entry(
        "surface_height",
        "The world y of the particle that rests at some x and z.",
        &at_rest,
        &[("height", motion.height)],
    ));
    entries.push(entry(
        "surface_offset",
        "How far the waves have moved a particle.",
        &at_rest,
        &[("", motion.offset)],
    ));
    entries.push(entry("surface_particle", Motion::PARTICLE_DOC, &at_rest, &motion.particle()));
    entries.push(entry(
        "surface_current",
        "The current, along the surface.",
        &at_rest,
        &[("", motion.current)],
    ));
    entries.push(entry(
        "surface_velocity_below",
        "The velocity of the water some way below a particle.",
        &given(&[rest.x(), rest.z(), b.input(Input::Depth)]),
        &[("", velocity_below)],
    ));
    if let Some(step) = motion.search {
        let given = given(&[target.x(), target.z(), rest.x(), rest.z(), last_step.x(), last_step.y()]);
        let mut results = Vec::from_iter(search::STEP_RESULTS.into_iter().zip(step));
        results.extend((!is_level).then_some(("offset", motion.offset)));
        entries.push(entry(search::STEP, search::STEP_DOC, &given, &results));
    }
    (b.finish(), entries, grids)
}

/// `given` are the floats that come after `parameters`, and `out` the name and type of what is stored to.
fn fill_frame(
    compiled: &Compiled,
    program: &Program,
    host: &Host,
    stores: Vec<(Expression, Value)>,
    given: &[&str],
    out: [&str; 2],
) -> String {
    let doc = "The work that depends only on parameters and time.";
    let (dialect, entry) =
        (host.dialect, Entry { name: "fill_frame".into(), doc, stores, ..Entry::default() });
    let live = Liveness::new(program, FrameWork::Shader, dialect, &[entry.roots()]);
    let reads = |value, _| match live.read(value) {
        (Op::Uniform(LEVEL), _) => Expression::name("level_m"),
        (Op::Uniform(index), component) => (host.parameters.1)(index, component.unwrap_or(0)),
        (Op::Input(Input::Time), _) => Expression::name("seconds"),
        (op, _) => unreachable!("{op:?} is not frame work"),
    };
    let globals = namer(dialect, host, &[given, &["parameters", out[0]]].concat());
    let mut module = statements::module(compiled, &live, &[entry], globals, &reads);
    module
        .functions
        .iter_mut()
        .rev()
        .take(1)
        .for_each(|main| main.parameters.push((out[0].into(), Kind::Struct(out[1].into()))));
    let floats = given.iter().map(|name| [name, (dialect.type_name)(Type::float(1))]);
    print(
        &module,
        dialect,
        &[["parameters", host.parameters.0]].into_iter().chain(floats).collect::<Vec<_>>(),
    )
}

fn namer(dialect: &'static Dialect, host: &Host, names: &[&str]) -> Namer<'static> {
    let mut namer = Namer::for_scope(dialect);
    host.reserved.iter().chain(names).chain(&["Frame"]).for_each(|name| namer.reserve(name));
    namer
}

fn print(module: &Module, dialect: &Dialect, context: &[[&str; 2]]) -> String {
    let mut printer = Printer::new(dialect, context, dialect.prelude.to_owned());
    printer.module(module);
    printer.out
}

/// Each line that is not empty, one level in.
pub fn indented(text: &str, indent: &str) -> String {
    text.lines().flat_map(|line| [if line.is_empty() { "" } else { indent }, line, "\n"]).collect()
}
