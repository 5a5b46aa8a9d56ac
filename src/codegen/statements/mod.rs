//! From live values to the tree: a function for each entry, each unit and each function of the IR.

mod block;
mod naming;
mod signatures;

use std::cell::RefCell;
use std::collections::BTreeMap;

use block::{Block, Visits};
pub use naming::name_in_graph;
use signatures::{Signature, Signatures};

use super::dialect::Dialect;
use super::liveness::{Liveness, only};
use super::names::Namer;
use super::outline::{Membership, Outline, Role};
use super::parts;
use super::tree::{COUNTER, Expression, Function, Kind, Module, Name, Statement, Table};
use crate::compile::Compiled;
use crate::ir::{Builder, Flattener, FunctionId, Op, Scalar, Type, Value};

/// A function for a host to call. Its parameters are the per-point inputs that it reads, and then `given`.
#[derive(Clone, Default)]
pub struct Entry {
    pub name: String,
    pub doc: &'static str,
    /// Several are returned in a struct.
    pub results: Vec<(String, Value)>,
    /// Where this is true the pixel is dropped.
    pub discard: Option<Value>,
    /// Values that its caller has worked out.
    pub given: Vec<Value>,
    /// Values to put in places. One that differs between terms is stored in a loop.
    pub stores: Vec<(Expression, Value)>,
}

impl Entry {
    pub fn new(name: &str, doc: &'static str, results: &[(&str, Value)]) -> Self {
        let results = results.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        Self { name: name.to_owned(), doc, results, ..Self::default() }
    }

    pub fn roots(&self) -> Vec<Value> {
        let results = self.results.iter().map(|result| result.1);
        results.chain(self.discard).chain(self.stores.iter().map(|store| store.1)).collect()
    }
}

/// How a host spells a value that it supplies, from the operands of that value.
pub type HostReads<'a> = &'a dyn Fn(Value, Vec<Expression>) -> Expression;

/// What every function of a module shares.
struct Shared<'a> {
    compiled: &'a Compiled,
    dialect: &'a Dialect,
    live: &'a Liveness<'a>,
    outline: Outline<'a>,
    signatures: Signatures,
    /// The names of constant tables, by the value that is one or the index of one that is looked up.
    tables: BTreeMap<Result<Value, u32>, Name>,
    globals: Namer<'a>,
    host_reads: HostReads<'a>,
    /// Whether each section's text has been printed.
    explained: RefCell<Vec<bool>>,
    visits: RefCell<Visits>,
}

/// `globals` has the names that the host declares. The module's last functions are the entries, in order.
pub fn module(
    compiled: &Compiled,
    live: &Liveness,
    entries: &[Entry],
    mut globals: Namer,
    host_reads: HostReads,
) -> Module {
    entries.iter().for_each(|entry| globals.reserve(&entry.name));
    globals.reserve(COUNTER);
    let roots: Vec<Value> = entries.iter().flat_map(Entry::roots).collect();
    let mut outline = Outline::new(live, &compiled.uses, &roots);
    let memberships: Vec<Membership> =
        entries.iter().map(|entry| outline.nodes(&entry.roots(), &entry.given)).collect();
    let (mut module, mut tables) = (Module::default(), BTreeMap::new());
    for &value in live.values() {
        let (program, key) = (live.program, live.table_key(value));
        let Some(key) = key.filter(|key| !tables.contains_key(key)) else { continue };
        let (node, noun) = (program.node_id(program.origin(value)), program.label(value).unwrap_or("table"));
        let name = globals.name(&format!("{node}_{noun}"));
        let numbers =
            key.map_or_else(|id| program.table(id).to_vec(), |_| at_saved_parameters(compiled, live, value));
        module.tables.push(Table { name: name.clone(), element: program.ty(value), numbers });
        tables.insert(key, name);
    }
    let signatures = Signatures::new(compiled, &outline, entries, &memberships, &mut globals);
    let explained = vec![false; compiled.uses.sections.len()].into();
    let (dialect, visits) = (globals.dialect, Visits::new(live.program, outline.units.len()).into());
    let shared = Shared {
        compiled,
        dialect,
        live,
        outline,
        signatures,
        tables,
        globals,
        host_reads,
        explained,
        visits,
    };

    let of_the_ir = shared.signatures.functions.iter().map(|(&id, signature)| shared.function(id, signature));
    let mut units: Vec<usize> = (0..shared.outline.units.len()).collect();
    units.sort_by_key(|&unit| {
        (shared.outline.units[unit].origin, shared.outline.units[unit].role == Role::Node)
    });
    let mut functions: Vec<Function> =
        of_the_ir.chain(units.into_iter().map(|unit| shared.unit(unit))).collect();
    let first_entry = functions.len();
    let described = entries.iter().zip(&shared.signatures.entries).zip(&memberships);
    functions.extend(described.map(|((entry, signature), nodes)| shared.entry(entry, signature, nodes)));
    let mut globals = shared.globals;
    let mut mains = Vec::new();
    for (index, function) in functions.into_iter().enumerate() {
        let main = parts::cut(function, &mut globals, &mut module.functions);
        if index < first_entry { &mut module.functions } else { &mut mains }.push(main);
    }
    module.functions.append(&mut mains);
    module
}

/// A frame value's components, for each of its terms.
pub fn at_saved_parameters(compiled: &Compiled, live: &Liveness, value: Value) -> Vec<f64> {
    let program = live.program;
    if let Some(numbers) = program.numbers(value) {
        return numbers[..program.ty(value).width.into()].to_vec();
    }
    let (uniform, scratch) = (|index| compiled.parameters.uniform(index), Builder::default());
    let mut flattener = Flattener::new(program, &scratch).folding(&uniform);
    let terms = (0..program.term_count(value)).flat_map(|term| flattener.scalars_in_term(value, term));
    terms.map(|scalar| scalar.number().unwrap_or_else(|| unreachable!("steady frame work folds"))).collect()
}

impl Shared<'_> {
    fn function(&self, id: FunctionId, signature: &Signature) -> Function {
        let (function, used) = (self.live.program.function(id), &self.live.functions[&id]);
        let mut block = Block::new(self, None);
        let parameters =
            only(&function.parameters, &used.parameters).map(|(name, value)| block.parameter(name, *value));
        let parameters = parameters.collect();
        let results: Vec<Value> = only(&function.results, &used.results).map(|result| result.1).collect();
        block.compute(&results);
        block.finish(signature, parameters, &results)
    }

    fn unit(&self, index: usize) -> Function {
        let (unit, signature) = (&self.outline.units[index], &self.signatures.units[index]);
        let (ports, nodes) = (&self.compiled.uses.large[&unit.origin], Membership::default());
        let mut block = Block::new(self, Some((&nodes, Some(index))));
        let counter = (COUNTER.into(), Kind::Value(Type { scalar: Scalar::Uint, width: 1 }));
        let mut parameters = Vec::from_iter((unit.role == Role::Term).then_some(counter));
        for &value in &signature.inputs {
            let name = ports
                .input(value)
                .map_or_else(|| self.signatures.passed_name(self.live, value), |(_, port)| port.into());
            parameters.push(block.parameter(&name, value));
        }
        parameters.extend(signature.bundles.iter().map(|&bundle| block.bundle_parameter(bundle)));
        block.compute(&unit.outputs);
        block.finish(signature, parameters, &unit.outputs)
    }

    fn entry(&self, entry: &Entry, signature: &Signature, nodes: &Membership) -> Function {
        let mut block = Block::new(self, Some((nodes, None)));
        let program = self.live.program;
        let passed = signature
            .inputs
            .iter()
            .map(|&value| block.parameter(&self.signatures.passed_name(self.live, value), value));
        let parameters = passed.collect();
        block.compute(&entry.roots());
        let (in_loops, singles): (Vec<_>, Vec<_>) =
            entry.stores.iter().cloned().partition(|store| program.is_indexed(store.1));
        block.store(&singles);
        let mut loops = BTreeMap::<_, Vec<_>>::new();
        for store in in_loops {
            loops.entry((program.origin(store.1), program.term_count(store.1))).or_default().push(store);
        }
        loops.into_iter().for_each(|((_, count), stores)| block.store_in_loop(count, &stores));
        if let Some(test) = entry.discard.map(|discard| block.expression(discard)) {
            block.push(Statement::DiscardIf(test));
        }
        block.finish(signature, parameters, &entry.results.iter().map(|result| result.1).collect::<Vec<_>>())
    }

    /// That of a call is what its function returns.
    fn kind(&self, value: Value) -> Kind {
        match self.live.program.op(value) {
            Op::Call { function, .. } => self.signatures.functions[&function].result(),
            _ => Kind::Value(self.live.program.ty(value)),
        }
    }
}
