//! The core of a shader: its functions, and a list of what they expect an adapter to declare.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::block::{Body, Writer};
use super::expression::push_numbers;
use super::layout::{Layout, row_count};
use super::liveness::{Liveness, only};
use super::names::Namer;
use super::textures::{TextureBinding, Textures};
use super::{FrameWork, barrier, clock, push, steady, type_name};
use crate::compile::Compiled;
use crate::ir::{
    Builder, Fetch, Flattener, ForeignId, FunctionId, Input, Op, Origin, OwnFrameWork, Program, SceneRead,
    Stage, TextureId, Type, Value,
};

/// A function for an adapter to call. Its parameters are the per-point inputs that it reads.
pub struct Entry<'a> {
    pub name: &'a str,
    pub doc: &'a str,
    /// Several are returned in a struct, named like the function in upper camel case.
    pub results: Vec<(&'a str, Value)>,
    /// If so, its steady work moves to `surface_steady`, whose results are its last parameters.
    pub is_per_pixel: bool,
    /// Where this is true the pixel is dropped.
    pub discard: Option<Value>,
}

pub(super) const STEADY: &str = "surface_steady";

/// A result of `surface_steady`.
pub(super) struct SteadyValue {
    /// Empty if it is the only one.
    pub member: String,
    pub width: u8,
}

/// Functions that name no binding. They refer to `host`, to `frame` or `parameters`, to the textures
/// below, and to the functions of [`super::readers::reader`]; an adapter declares those.
pub struct Core {
    pub wgsl: String,
    /// The parameters of each entry.
    pub inputs: Vec<Vec<Input>>,
    /// By the location at which a vertex passes them on.
    pub(super) steady: Vec<SmallVec<SteadyValue, 1>>,
    pub layout: Layout,
    pub textures: Vec<TextureBinding>,
    pub scene_reads: BTreeSet<SceneRead>,
    /// The node behind each statement, by the byte at which its line starts.
    pub statements: Vec<(u32, Origin)>,
}

/// The names of a function, of its struct of results and of that struct's members.
pub(super) struct Signature {
    pub name: String,
    /// `None` if only one result is used.
    pub result_struct: Option<String>,
    pub members: Vec<String>,
}

/// What every function body of a module shares.
pub(super) struct Module<'a> {
    pub program: &'a Program,
    pub compiled: &'a Compiled,
    pub live: Liveness<'a>,
    pub signatures: BTreeMap<FunctionId, Signature>,
    pub textures: Textures,
    /// The expression for each stored value.
    pub readers: FxHashMap<Value, String>,
    /// For each cycle, its rate at the saved parameters: the nearest `f32`, and what that leaves.
    pub rates: FxHashMap<Value, [String; 2]>,
    /// The name of each table that is looked up.
    pub lookups: FxHashMap<u32, String>,
}

/// What a module's values refer to.
#[derive(Default)]
struct Needs {
    in_uniform: Vec<Value>,
    in_tables: Vec<Value>,
    cycles: Vec<Value>,
    reads_time: bool,
    /// By width.
    barriers: BTreeSet<u8>,
    /// A value that reads each table.
    lookups: BTreeMap<u32, Value>,
    /// And whether each is filtered.
    textures: BTreeMap<TextureId, bool>,
    scene_reads: BTreeSet<SceneRead>,
    foreign: BTreeSet<ForeignId>,
}

impl Needs {
    fn of(program: &Program, live: &Liveness) -> Self {
        let mut needs = Self::default();
        let mut seen = FxHashSet::default();
        for &value in live.values() {
            let list = match program.op(value) {
                _ if live.is_stored(value) && program.stage(value) == Stage::Constant => &mut needs.in_tables,
                _ if live.is_stored(value) => &mut needs.in_uniform,
                Op::Cycle => &mut needs.cycles,
                Op::Input(Input::Time | Input::TimeParts) => {
                    needs.reads_time = true;
                    continue;
                }
                Op::Lookup(id) => {
                    needs.lookups.insert(id, value);
                    continue;
                }
                _ if barrier::is_called_by(program, value) => {
                    needs.barriers.insert(program.ty(value).width);
                    continue;
                }
                Op::Fetch(Fetch::Scene(read)) => {
                    needs.scene_reads.insert(read);
                    continue;
                }
                Op::Fetch(fetch) => {
                    fetch
                        .texture()
                        .into_iter()
                        .for_each(|id| *needs.textures.entry(id).or_default() |= fetch.is_filtered());
                    continue;
                }
                Op::Foreign { id, .. } => {
                    needs.foreign.insert(id);
                    continue;
                }
                _ => continue,
            };
            list.extend(seen.insert(value).then_some(value));
        }
        needs
    }
}

impl Core {
    /// `program` is the compiled graph's own, or one that was built on from it.
    /// `reserved` are the names that the adapter declares, beyond the usual ones.
    pub fn new(
        compiled: &Compiled,
        program: &Program,
        entries: &[Entry],
        frame_work: FrameWork,
        reserved: &[&str],
    ) -> Self {
        let roots: Vec<Vec<Value>> = entries.iter().map(Entry::roots).collect();
        let live = Liveness::new(program, frame_work, &roots);
        let saved = |index| compiled.parameters.saved_uniform(index);
        let own = (frame_work == FrameWork::Shader)
            .then_some(OwnFrameWork { saved: &saved, offset: compiled.offset });
        let for_gpu = program.for_gpu(live.values().copied().filter(|&value| !live.is_stored(value)), own);
        let (program, mut live) = match &for_gpu {
            Cow::Borrowed(_) => (program, live),
            Cow::Owned(changed) => (changed, Liveness::new(changed, frame_work, &roots)),
        };
        let mut needs = Needs::of(program, &live);
        let passed_to_code = needs.foreign.iter().flat_map(|id| &compiled.foreign[id.0 as usize].textures);
        needs.textures.extend(passed_to_code.map(|&id| (id, true)));
        let per_pixel = entries.iter().position(|entry| entry.is_per_pixel);
        let locations = per_pixel.map_or_else(Vec::new, |index| {
            let mut order = std::mem::take(&mut live.entries[index]);
            let locations = steady::hoist(&live, &mut order, &roots[index]);
            live.entries[index] = order;
            locations
        });
        let passed: Vec<Value> = locations.iter().flatten().copied().collect();
        let passed_names: Vec<_> = passed.iter().map(|&value| steady::name(program, value)).collect();
        let steady_entry = (!passed.is_empty()).then(|| {
            live.entries.push(live.order_of(&passed, |_| false));
            Entry {
                name: STEADY,
                doc: "What is the same at every pixel. Vertices are fewer, so they work it out.",
                results: passed_names.iter().map(AsRef::as_ref).zip(passed.iter().copied()).collect(),
                is_per_pixel: false,
                discard: None,
            }
        });
        let entries: Vec<&Entry> = entries.iter().chain(&steady_entry).collect();

        let mut namer = Namer::for_scope(14);
        reserved.iter().chain(entries.iter().map(|entry| &entry.name)).for_each(|name| namer.reserve(name));
        needs.foreign.iter().for_each(|id| namer.reserve(&compiled.foreign[id.0 as usize].name));

        if frame_work == FrameWork::Shader {
            needs.in_uniform.sort_by_key(|&value| program.label(value));
        }
        let layout = Layout::new(program, &needs.in_uniform, &mut Namer::for_members(needs.in_uniform.len()));
        let tables = Layout::new(program, &needs.in_tables, &mut namer);
        let mut readers = FxHashMap::default();
        layout.add_readers(program, &[frame_work.uniform_names().0, "."].concat(), &mut readers);
        tables.add_readers(program, "", &mut readers);

        let textures = Textures::bind(compiled, &needs.textures, &mut namer);
        let mut signatures = BTreeMap::new();
        for (&id, used) in &live.functions {
            let function = program.function(id);
            let results = function.results.iter().map(|(name, _)| name.as_str());
            let count = only(&function.results, &used.results).count();
            signatures.insert(id, Signature::new(namer.name(&function.name), results, count, &mut namer));
        }
        let sign = |entry: &&Entry| {
            Signature::new(
                entry.name.to_owned(),
                entry.results.iter().map(|r| r.0),
                entry.results.len(),
                &mut namer,
            )
        };
        let mut entry_signatures: Vec<Signature> = entries.iter().map(sign).collect();

        let mut wgsl = String::with_capacity(program.value_count() * 24 + 2048);
        let (rates, lookups) = Default::default();
        let mut module = Module { program, compiled, live, signatures, textures, readers, rates, lookups };
        module.push_tables(&mut wgsl, &tables);
        for (&id, &reader) in &needs.lookups {
            let name = namer.name(&format!("{}_entries", program.node_id(program.origin(reader))));
            push_table(&mut wgsl, &name, program.table(id), program.ty(reader));
            module.lookups.insert(id, name);
        }
        needs.barriers.iter().for_each(|&width| barrier::push_function(&mut wgsl, width));
        if needs.reads_time || !needs.cycles.is_empty() {
            wgsl.push_str(clock::SIGNED_SECONDS);
        }
        module.push_cycles(&mut wgsl, &needs.cycles, &mut namer);
        needs.foreign.iter().for_each(|id| push!(wgsl, &compiled.foreign[id.0 as usize].wgsl, "\n"));

        let mut writer = Writer::new(&module, namer, wgsl);
        module.live.functions.keys().for_each(|&id| writer.function(&module.body_of(id)));
        let mut inputs = Vec::new();
        for ((entry, order), signature) in entries.iter().zip(&module.live.entries).zip(&entry_signatures) {
            let as_input = |&value: &Value| match program.op(value) {
                Op::Input(input) if input.is_per_point() => Some((input, value)),
                _ => None,
            };
            let mut read: Vec<(Input, Value)> = order.iter().filter_map(as_input).collect();
            read.sort();
            let mut parameters: Vec<_> =
                read.iter().map(|(input, value)| (input.name().into(), *value)).collect();
            if entry.is_per_pixel {
                parameters.extend(passed_names.iter().cloned().zip(passed.iter().copied()));
            }
            let results = signature.members.iter().zip(entry.results.iter().map(|result| result.1)).collect();
            let (doc, discard) = (entry.doc, entry.discard);
            writer.function(&Body { signature, doc, parameters, results, discard, order, is_entry: true });
            inputs.push(read.into_iter().map(|(input, _)| input).collect());
        }
        let Writer { out: wgsl, statements, .. } = writer;

        let mut members = entry_signatures.pop().into_iter().flat_map(|signature| signature.members);
        let mut describe = |&value: &Value| SteadyValue {
            member: members.next().unwrap_or_default(),
            width: program.ty(value).width,
        };
        let steady = locations.iter().map(|location| location.iter().map(&mut describe).collect()).collect();
        let textures = module.textures.bindings;
        Self { wgsl, inputs, steady, layout, textures, scene_reads: needs.scene_reads, statements }
    }
}

impl Entry<'_> {
    fn roots(&self) -> Vec<Value> {
        self.results.iter().map(|result| result.1).chain(self.discard).collect()
    }
}

impl Signature {
    fn new<'a>(name: String, results: impl Iterator<Item = &'a str>, used: usize, namer: &mut Namer) -> Self {
        let capitalise = |word: &str| {
            let mut letters = word.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
        };
        let result_struct =
            (used > 1).then(|| namer.name(&name.split('_').map(capitalise).collect::<String>()));
        let mut members = Namer::for_members(if used > 1 { used } else { 0 });
        let member = |result| if used > 1 { members.name(result) } else { String::new() };
        Self { name, result_struct, members: results.map(member).collect() }
    }
}

impl Module<'_> {
    /// The parts of a shared function that its callers use.
    fn body_of(&self, id: FunctionId) -> Body<'_> {
        let (function, signature, used) =
            (self.program.function(id), &self.signatures[&id], &self.live.functions[&id]);
        let values = only(&function.results, &used.results).map(|result| result.1);
        Body {
            signature,
            doc: "",
            parameters: only(&function.parameters, &used.parameters)
                .map(|(name, value)| (name.into(), *value))
                .collect(),
            results: only(&signature.members, &used.results).zip(values).collect(),
            discard: None,
            order: &used.order,
            is_entry: false,
        }
    }

    /// A value's WGSL type. That of a call is what its function returns.
    pub fn type_of(&self, value: Value) -> &str {
        let Op::Call { function: id, .. } = self.program.op(value) else {
            return type_name(self.program.ty(value));
        };
        let first = only(&self.program.function(id).results, &self.live.functions[&id].results).next();
        let single = type_name(self.program.ty(first.map_or(value, |result| result.1)));
        self.signatures[&id].result_struct.as_deref().unwrap_or(single)
    }

    /// Frame values at the saved parameters. Each list has a value's components, for every row it has.
    fn evaluate(&self, values: impl Iterator<Item = Value>) -> Vec<Vec<f64>> {
        let uniform = |index| self.compiled.parameters.uniform(index);
        let scratch = OnceCell::new();
        let mut flattener = None;
        let numbers = |value: Value| {
            let scratch = scratch.get_or_init(|| Builder::with_capacity(64));
            let flattener =
                flattener.get_or_insert_with(|| Flattener::new(self.program, scratch).folding(&uniform));
            let rows =
                (0..row_count(self.program, value)).flat_map(|row| flattener.scalars_in_term(value, row));
            rows.map(|scalar| scalar.number().unwrap_or_default()).collect()
        };
        values.map(numbers).collect()
    }

    fn push_tables(&self, out: &mut String, tables: &Layout) {
        for field in &tables.fields {
            let columns = self.evaluate(field.values.iter().copied());
            let rows = field.rows.unwrap_or(1) as usize;
            let row = |row: usize| {
                let cells = columns.iter().flat_map(|column| column.chunks(column.len() / rows).nth(row));
                cells.flatten().copied().chain([0.0; 4]).take(4).collect::<Vec<f64>>()
            };
            push_table(out, &field.name, &(0..rows).flat_map(row).collect::<Vec<f64>>(), Type::float(4));
        }
    }

    /// Declares the `cycle` functions, and works out the exact rate that each call passes.
    fn push_cycles(&mut self, out: &mut String, cycles: &[Value], namer: &mut Namer) {
        let program = self.program;
        let rate_of = |cycle: &Value| program.operands(*cycle)[0];
        let mut widths: BTreeMap<u8, bool> =
            cycles.iter().map(|&cycle| (program.ty(cycle).width, false)).collect();
        // The others are given both parts of their rates by the shader itself.
        let cycles = cycles.iter().filter(|&&cycle| program.operands(cycle).len() == 1);
        for (cycle, exact) in cycles.clone().zip(self.evaluate(cycles.map(rate_of))) {
            let width = program.ty(*cycle).width;
            let remainders = exact.iter().map(|&rate| rate - f64::from(rate as f32)).collect();
            let node = program.node_id(program.origin(*cycle));
            let texts = [(exact, "rate"), (remainders, "rate_remainder")].map(|(numbers, what)| {
                let mut text = String::with_capacity(64);
                if program.is_indexed(*cycle) {
                    text = namer.name(&format!("{node}_{what}"));
                    push_table(out, &text, &numbers, Type::float(width));
                    text.push_str("[i]");
                } else {
                    push_numbers(&mut text, Type::float(width), &numbers);
                }
                text
            });
            self.rates.insert(*cycle, texts);
            *widths.entry(width).or_default() |= program.stage(rate_of(cycle)) > Stage::Constant;
        }
        for (width, tuned) in widths {
            clock::push_functions(out, width, tuned);
        }
    }
}

/// A `var` with its type spelt out, because the naga inside wgpu cannot index a `const` at run time.
fn push_table(out: &mut String, name: &str, numbers: &[f64], ty: Type) {
    let rows = numbers.chunks(ty.width.into());
    let array = format!("array<{}, {}>", type_name(ty), rows.len());
    push!(out, "var<private> ", name, ": ", &array, " = ", &array, "(\n");
    for row in rows {
        out.push_str("    ");
        push_numbers(out, ty, row);
        out.push_str(",\n");
    }
    out.push_str(");\n\n");
}
