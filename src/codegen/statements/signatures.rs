//! What each function is called, takes and gives. All of it is settled before any body is written.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Entry;
use super::naming::{name_in_graph, name_in_node};
use crate::codegen::liveness::{Liveness, only};
use crate::codegen::names::Namer;
use crate::codegen::outline::{Membership, Outline, Role, Unit};
use crate::codegen::tree::{Kind, Name};
use crate::compile::Compiled;
use crate::ir::{FunctionId, Op, Value};

/// A unit that takes this many of another's outputs is handed the struct that holds them.
const FEWEST_IN_A_BUNDLE: usize = 3;
/// A sum whose term has more values than this calls it. A shorter one is written in its loop.
const LONGEST_TERM_IN_PLACE: usize = 64;

pub struct Signature {
    pub name: Name,
    pub doc: String,
    /// `None` with fewer than two results.
    pub result_struct: Option<Name>,
    pub results: Vec<(Name, Kind)>,
    /// What a unit or an entry takes one by one.
    pub inputs: Vec<Value>,
    /// The units whose structs it takes after those.
    pub bundles: Vec<usize>,
    /// What to call its result.
    pub noun: String,
}

pub struct Signatures {
    /// Those of the IR's functions that are called, and not only written in a loop.
    pub functions: BTreeMap<FunctionId, Signature>,
    pub units: Vec<Signature>,
    pub entries: Vec<Signature>,
    /// The name that each output of a unit has there.
    members: FxHashMap<Value, Name>,
}

impl Signature {
    fn new(name: Name, doc: &str, results: Vec<(String, Kind)>, globals: &mut Namer) -> Self {
        let mut members = Namer::for_members(globals.dialect);
        Self {
            result_struct: (results.len() > 1).then(|| globals.type_name(&name)),
            results: results.into_iter().map(|(name, kind)| (members.name(&name), kind)).collect(),
            doc: doc.to_owned(),
            inputs: Vec::new(),
            bundles: Vec::new(),
            noun: String::new(),
            name,
        }
    }

    pub fn result(&self) -> Kind {
        self.result_struct.clone().map_or_else(|| self.results[0].1.clone(), Kind::Struct)
    }
}

impl Signatures {
    pub fn new(
        compiled: &Compiled,
        outline: &Outline,
        entries: &[Entry],
        memberships: &[Membership],
        globals: &mut Namer,
    ) -> Self {
        let (live, program) = (outline.live, outline.live.program);
        let typed = |(name, value): &(String, Value)| (name.clone(), Kind::Value(program.ty(*value)));
        let mut signatures = Self {
            functions: BTreeMap::new(),
            units: Vec::new(),
            entries: Vec::new(),
            members: FxHashMap::default(),
        };
        for (&id, used) in live
            .functions
            .iter()
            .filter(|(_, used)| used.is_called_alone || used.order.len() > LONGEST_TERM_IN_PLACE)
        {
            let function = program.function(id);
            // The same function may be wanted for another type.
            let last_type = function.parameters.last().map_or("", |(_, value)| program.ty(*value).name());
            let name = globals.first_free([function.name.clone(), format!("{}_{last_type}", function.name)]);
            let results = only(&function.results, &used.results).map(typed).collect();
            signatures.functions.insert(
                id,
                Signature::new(
                    name,
                    crate::nodes::find(&function.name).map_or("", |node| &node.doc),
                    results,
                    globals,
                ),
            );
        }

        // A node's function is named first for the first entry that calls it.
        let mut callers = vec![None; outline.units.len()];
        for (entry, nodes) in entries.iter().zip(memberships) {
            nodes.values().for_each(|&unit| callers[unit] = callers[unit].or(Some((entry, nodes))));
        }
        for (unit, caller) in outline.units.iter().zip(callers) {
            let mut signature =
                of_unit(compiled, live, unit, caller.map_or("", |(entry, _)| &entry.name), globals);
            let producer = |value: &Value| {
                let producer = outline.shared.get(value).copied();
                producer.filter(|&producer| outline.units[producer].role != Role::Total)
            };
            let mut counts = BTreeMap::<usize, usize>::new();
            unit.inputs
                .iter()
                .filter_map(producer)
                .for_each(|producer| *counts.entry(producer).or_default() += 1);
            counts.retain(|_, count| *count >= FEWEST_IN_A_BUNDLE);
            let is_alone =
                |value: &&Value| !producer(value).is_some_and(|producer| counts.contains_key(&producer));
            signature.inputs = unit.inputs.iter().filter(is_alone).copied().collect();
            signature.bundles = counts.into_keys().collect();
            let members =
                unit.outputs.iter().zip(&signature.results).map(|(&value, (name, _))| (value, name.clone()));
            signatures.members.extend(members.filter(|_| unit.role != Role::Node));
            signatures.units.push(signature);
        }

        for (entry, order) in entries.iter().zip(&live.entries) {
            let mut signature = Signature::new(
                entry.name.as_str().into(),
                entry.doc,
                entry.results.iter().map(typed).collect(),
                globals,
            );
            signature.inputs = live
                .point_inputs(order)
                .into_iter()
                .map(|(_, value)| value)
                .filter(|value| !entry.given.contains(value))
                .chain(entry.given.iter().copied())
                .collect();
            signatures.entries.push(signature);
        }
        signatures
    }

    /// What to call a value that a function is handed.
    pub fn passed_name(&self, live: &Liveness, value: Value) -> String {
        match (self.members.get(&value), live.read(value)) {
            (Some(member), _) => member.to_string(),
            (_, (Op::Input(input), Some(axis))) => {
                format!("{}_{}", input.name(), ["x", "y", "z", "w"][usize::from(axis)])
            }
            (_, (Op::Input(input), None)) => input.name().to_owned(),
            _ => name_in_graph(live.program, value),
        }
    }
}

fn of_unit(compiled: &Compiled, live: &Liveness, unit: &Unit, entry: &str, globals: &mut Namer) -> Signature {
    let (program, ports) = (live.program, &compiled.uses.large[&unit.origin]);
    let (id, node_type) = (program.node_id(unit.origin), &ports.node_type);
    let output = |&value: &Value| {
        // A derivative is named after what it is of, which for the first output is the node.
        let derivative = |label: &str| {
            Some(format!(
                "{}_d{}",
                node_type.outputs.first()?.name,
                label.strip_prefix(id)?.strip_prefix("_d")?
            ))
        };
        let name = ports
            .output(value)
            .map(|(_, port)| port.to_owned())
            .or_else(|| program.label(value).and_then(derivative));
        (name.unwrap_or_else(|| name_in_node(program, value)), Kind::Value(program.ty(value)))
    };
    let results: Vec<(String, Kind)> = unit.outputs.iter().map(output).collect();
    let (first, last) = (results[0].0.clone(), results[results.len() - 1].0.clone());
    // The node's id is left for the variable that takes the result.
    let stem = if id == node_type.name || !ports.is_only_one {
        format!("{id}_node")
    } else {
        node_type.name.to_string()
    };
    let (names, nouns, doc) = match unit.role {
        Role::Node => {
            let names = [
                stem.clone(),
                format!("{stem}_for_{}", entry.trim_start_matches("surface_")),
                format!("{stem}_{last}"),
            ];
            (names, id.to_owned(), format!("{}: {}", node_type.title, node_type.doc))
        }
        role => {
            let (noun, doc) = match role {
                Role::Term => ("term", "what one term of its sum has at every point"),
                Role::Total => ("totals", "a sum that is the same at every point"),
                _ => ("uniforms", "what is the same at every point"),
            };
            let names = [noun.to_owned(), format!("{last}_{noun}"), format!("{first}_{noun}")];
            let is_second = globals.is_taken(&format!("{stem}_{noun}"));
            let noun = format!("{id}_{}", names[usize::from(is_second)]);
            (names.map(|name| format!("{stem}_{name}")), noun, format!("{}: {doc}.", node_type.title))
        }
    };
    let noun = if results.len() == 1 { name_in_graph(program, unit.outputs[0]) } else { nouns };
    Signature { noun, ..Signature::new(globals.first_free(names), &doc, results, globals) }
}
