//! Which values become functions of their own, so that generated code reads like the graph.
//!
//! A large node's work in an entry is one [`Unit`]. Frame work that several entries or loops would repeat, such as
//! a sea's spectrum, is cut out first, and they all share it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::liveness::Liveness;
use crate::compile::Uses;
use crate::ir::{Op, Origin, PerValue, Program, Stage, Value, post_order};

/// With fewer operations than this, the call would be as long as the work.
const FEWEST_OPERATIONS: usize = 8;
const OPERATIONS_IN_A_CALL: usize = 3;
/// The most operations that one node repeats of another's, for each value that it would otherwise be passed.
const MOST_REPEATED: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    /// A node's work at a point.
    Node,
    /// Frame work that is a sum.
    Total,
    /// Other frame work.
    Frame,
    /// Frame work for one term of a sum. It is called in loops, with their counter.
    Term,
}

pub struct Unit {
    pub origin: Origin,
    pub role: Role,
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
}

/// The unit that each value belongs to, if any.
pub type Membership = FxHashMap<Value, usize>;

pub struct Outline<'a> {
    pub live: &'a Liveness<'a>,
    uses: &'a Uses,
    /// The node that each value is credited to, if that is large.
    owners: PerValue<Option<Origin>>,
    pub units: Vec<Unit>,
    pub shared: Membership,
}

impl<'a> Outline<'a> {
    pub fn new(live: &'a Liveness<'a>, uses: &'a Uses, roots: &[Value]) -> Self {
        let program = live.program;
        let mut owners = program.per_value(|_| None);
        for &value in live.values().filter(|_| !uses.large.is_empty()) {
            let origin = program.outermost(program.origin(program.call_behind(value)));
            owners[value] = (uses.large.contains_key(&origin) && !live.is_leaf(value)).then_some(origin);
        }
        let mut outline = Self { live, uses, owners, units: Vec::new(), shared: Membership::default() };
        let owner = |value: Value| {
            let is_frame_work = program.stage(value) <= Stage::Frame && !live.is_global(value);
            outline.owners[value].filter(|_| is_frame_work)
        };
        // A node's frame work is worth sharing if a second entry has some of it, or if it has a sum of its own.
        let (mut first_entries, mut repeated) = (FxHashMap::default(), FxHashSet::default());
        for (entry, order) in live.entries.iter().enumerate().filter(|_| !uses.large.is_empty()) {
            for (value, origin) in order.iter().filter_map(|&value| Some((value, owner(value)?))) {
                let is_repeated =
                    program.is_sum(value) || *first_entries.entry(origin).or_insert(entry) != entry;
                repeated.extend(is_repeated.then_some(origin));
            }
        }
        if repeated.is_empty() {
            return outline;
        }
        let (roots, mut seen) = (live.bases(roots), program.per_value(|_| false));
        let order = post_order(&roots, |value| seen.mark(value), |value, out| out.extend(live.direct(value)));
        // A sum parts what comes before it from what comes after.
        let mut sums_before = program.per_value(|_| 0);
        for &value in &order {
            let most = live.direct(value).iter().map(|&operand| sums_before[operand]).max().unwrap_or(0);
            sums_before[value] = most + u32::from(program.is_sum(value));
        }
        let role = |value| match program.is_sum(program.call_behind(value)) {
            true => Role::Total,
            false if program.is_indexed(value) => Role::Term,
            false => Role::Frame,
        };
        let place = |value| match owner(value).filter(|origin| repeated.contains(origin)) {
            Some(origin) => Place::In((origin, sums_before[value], role(value))),
            None => Place::Outside,
        };
        let mut groups = groups(program, &order, place, |value, out| out.extend(live.direct(value)));
        groups.retain(|(_, values)| outline.is_large(values));
        // The inputs of a sum are found through those of its terms.
        groups.sort_by_key(|((.., role), _)| *role != Role::Term);
        for (unit, (_, values)) in groups.iter().enumerate() {
            outline.shared.extend(values.iter().map(|&value| (value, unit)));
        }
        let shared = &outline.shared;
        let crossing = order
            .iter()
            .flat_map(|value| live.direct(*value).iter().filter(|o| shared.get(o) != shared.get(value)));
        let read_outside: FxHashSet<Value> = crossing.copied().chain(roots).collect();
        for ((origin, _, role), values) in groups {
            let outputs = values.iter().copied().filter(|value| read_outside.contains(value)).collect();
            let unit = outline.unit(origin, role, &values, outputs);
            outline.units.push(unit);
        }
        outline
    }

    /// Makes a unit of each large node in an entry, which is `given` some values as parameters. Only what a unit
    /// gives out is a member of it here: the rest is worked out by whichever function reads it.
    pub fn nodes(&mut self, roots: &[Value], given: &[Value]) -> Membership {
        let mut membership = Membership::default();
        if self.uses.large.is_empty() {
            return membership;
        }
        let owner = |value| {
            self.owners[value].filter(|_| !given.contains(&value) && !self.shared.contains_key(&value))
        };
        let sources = |value: Value, out: &mut Vec<Value>| match self.shared.get(&value) {
            _ if given.contains(&value) => {}
            Some(&unit) => out.extend(&self.units[unit].inputs),
            None => self.sources(value, out),
        };
        let program = self.live.program;
        let (mut starts, mut seen) = (Vec::new(), program.per_value(|_| false));
        self.outside_loop(&self.live.bases(roots), true, &mut starts);
        let order = post_order(&starts, |value| seen.mark(value), sources);
        let inner = self.inner_values(&order, &starts, owner, sources);
        let place = |value| match owner(value) {
            Some(_) if inner[value].is_some() => Place::Anywhere,
            Some(origin) => Place::In(origin),
            None => Place::Outside,
        };
        let unit = |(origin, outputs): (Origin, Vec<Value>)| {
            let mut seen = FxHashSet::default();
            let is_its_own = |value: Value| inner[value].is_some() || outputs.contains(&value);
            let body = post_order(&outputs, |value| is_its_own(value) && seen.insert(value), sources);
            self.is_large(&body).then(|| self.unit(origin, Role::Node, &body, outputs))
        };
        let units: Vec<Unit> = groups(program, &order, place, sources).into_iter().filter_map(unit).collect();
        // Entries that ask the same of a node share its function.
        let interface = |unit: &Unit| (unit.inputs.clone(), unit.outputs.clone());
        let mut known: FxHashMap<_, usize> = self.units.iter().map(interface).zip(0..).collect();
        for unit in units {
            let index = *known.entry(interface(&unit)).or_insert(self.units.len());
            membership.extend(unit.outputs.iter().map(|&value| (value, index)));
            self.units.extend((index == self.units.len()).then_some(unit));
        }
        membership
    }

    /// The cost of each value of a large node that its function does not give out. Nodes that happen to share a
    /// little work each do it, so that they are joined only by their wires. A shader compiler finds the repeat.
    fn inner_values(
        &self,
        order: &[Value],
        starts: &[Value],
        owner: impl Fn(Value) -> Option<Origin>,
        sources: impl Fn(Value, &mut Vec<Value>),
    ) -> PerValue<Option<usize>> {
        let (program, mut read) = (self.live.program, Vec::new());
        let [mut read_by_others, mut read_outside] = [(); 2].map(|()| program.per_value(|_| false));
        starts.iter().for_each(|&start| read_outside[start] = true);
        for &value in order {
            sources(value, &mut read);
            let own = owner(value);
            for source in read.drain(..) {
                read_by_others[source] |= own.is_some() && owner(source) != own;
                read_outside[source] |= own.is_none();
            }
        }
        let mut costs = program.per_value(|_| None);
        for (value, origin) in order.iter().filter_map(|&value| Some((value, owner(value)?))) {
            sources(value, &mut read);
            let own = if program.is_sum(value) || matches!(program.op(value), Op::Foreign { .. }) {
                usize::MAX
            } else {
                1
            };
            let cost = read.drain(..).filter_map(|source| costs[source]).fold(own, usize::saturating_add);
            let is_worth_passing =
                || cost > MOST_REPEATED || self.uses.large[&origin].output(value).is_some();
            if !(read_outside[value] || (read_by_others[value] && is_worth_passing())) {
                costs[value] = Some(cost);
            }
        }
        costs
    }

    /// What must be known before a value is. For a sum, that is whatever its terms take from outside its loop.
    fn sources(&self, value: Value, out: &mut Vec<Value>) {
        match self.live.program.is_sum(value) {
            true => self.outside_loop(self.live.direct(value), true, out),
            false => out.extend(self.live.direct(value)),
        }
    }

    /// Adds these values, with each that differs between terms replaced by what it takes from outside its loop.
    pub fn outside_loop(&self, values: &[Value], calls_units: bool, out: &mut Vec<Value>) {
        let (program, mut seen) = (self.live.program, FxHashSet::default());
        let children = |value, out: &mut Vec<Value>| match self.shared.get(&value).filter(|_| calls_units) {
            _ if !program.is_indexed(value) => {}
            Some(&unit) => out.extend(&self.units[unit].inputs),
            None => out.extend(self.live.direct(value)),
        };
        let reached = post_order(values, |value| seen.insert(value), children);
        out.extend(reached.into_iter().filter(|&value| !program.is_indexed(value)));
    }

    /// Whether values are enough for a function.
    fn is_large(&self, values: &[Value]) -> bool {
        let operations = |&value: &Value| match self.live.program.op(value) {
            Op::Call { sum_of: 1.., .. } => FEWEST_OPERATIONS,
            Op::Call { .. } | Op::Fetch(_) => OPERATIONS_IN_A_CALL,
            Op::Result(_) | Op::Swizzle(_) | Op::Splat | Op::Substitute(_) => 0,
            _ => 1,
        };
        values.iter().map(operations).sum::<usize>() >= FEWEST_OPERATIONS
    }

    fn unit(&self, origin: Origin, role: Role, body: &[Value], mut outputs: Vec<Value>) -> Unit {
        let (ports, mut inputs) = (&self.uses.large[&origin], Vec::new());
        body.iter().for_each(|&value| self.sources(value, &mut inputs));
        // A parameter that is wired to the node is passed to it, so that the call shows the wire.
        let is_passed = |value: Value| {
            !self.live.is_global(value) || (role != Role::Term && ports.input(value).is_some())
        };
        let mut seen: FxHashSet<Value> = body.iter().copied().collect();
        inputs.retain(|&value| is_passed(value) && seen.insert(value));
        inputs.sort_by_key(|&value| (ports.input(value).map_or(usize::MAX, |(port, _)| port), value));
        outputs.sort_by_key(|&value| (ports.output(value).map_or(usize::MAX, |(port, _)| port), value));
        Unit { origin, role, inputs, outputs }
    }
}

/// Where a value is worked out.
enum Place<Class> {
    In(Class),
    /// Between the calls of groups.
    Outside,
    /// Wherever it is read.
    Anywhere,
}

/// The values of each class. No group depends on itself through others: a class is split where it reads a later one.
fn groups<Class: Copy + Ord>(
    program: &Program,
    order: &[Value],
    place: impl Fn(Value) -> Place<Class>,
    sources: impl Fn(Value, &mut Vec<Value>),
) -> Vec<(Class, Vec<Value>)> {
    // How often the classes have started again, the class, and whether the value only follows that class.
    let mut ranks = program.per_value(|_| None::<(u32, Class, bool)>);
    let (mut groups, mut read) = (BTreeMap::<_, Vec<Value>>::new(), Vec::new());
    for &value in order {
        sources(value, &mut read);
        let latest = read.drain(..).filter_map(|source| ranks[source]).max();
        let rank = match place(value) {
            Place::Anywhere => latest,
            Place::Outside => latest.map(|(round, class, _)| (round, class, true)),
            Place::In(own) => {
                let round = latest
                    .map_or(0, |(round, class, follows)| round + u32::from((class, follows) > (own, false)));
                groups.entry((round, own)).or_default().push(value);
                Some((round, own, false))
            }
        };
        ranks[value] = rank;
    }
    groups.into_iter().map(|((_, class), values)| (class, values)).collect()
}
