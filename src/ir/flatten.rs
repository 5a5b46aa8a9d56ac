//! Rewriting values as straight-line scalar code, the form that the CPU runs.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::builder::{Builder, Operands};
use super::expr::Expr;
use super::math::Math;
use super::op::{Fetch, FunctionId, Input, Op, Reason};
use super::program::{Function, Origin, Program, Value, post_order};

/// The scalars that a value became. For a call, those of all its results, four to each.
type Scalars = SmallVec<Value, 4>;

/// What is fixed inside one call, or one term of a sum.
#[derive(Default)]
struct Activation {
    index: u32,
    /// The values that depend on a parameter.
    scalars: FxHashMap<Value, Scalars>,
}

/// Copies values into another builder with calls inlined, sums unrolled and vectors split.
/// Only inputs, uniforms and fetches remain vectors, each read through a swizzle.
pub struct Flattener<'a> {
    source: &'a Program,
    target: &'a Builder,
    /// All other values, each with its term if it is indexed.
    shared: FxHashMap<(Value, u32), Scalars>,
    uniforms: Option<&'a dyn Fn(u32) -> [f64; 4]>,
    keeps_structure: bool,
    /// Only [`Self::for_bounds`].
    is_timeless: Option<Value>,
    calls: Vec<(FunctionId, Vec<Value>)>,
}

impl<'a> Flattener<'a> {
    pub fn new(source: &'a Program, target: &'a Builder) -> Self {
        let (shared, calls) = Default::default();
        Self { source, target, shared, uniforms: None, keeps_structure: false, is_timeless: None, calls }
    }

    /// For intervals, which pairs of `f32`s would defeat: takes what was written in place of its finer form. Frame
    /// work keeps its finer form, unless this boolean says that all times are meant.
    pub fn for_bounds(self, is_timeless: Expr) -> Self {
        Self { is_timeless: Some(is_timeless.value), ..self }
    }

    /// After [`Self::for_bounds`]: the function of each call that was inlined, with four scalars of its first result and then its
    /// arguments.
    pub fn into_calls(self) -> Vec<(FunctionId, Vec<Value>)> {
        self.calls
    }

    fn sources(&self, value: Value) -> &'a [Value] {
        let (source, operands) = (self.source, self.source.operands(value));
        let is_finer = self.is_timeless.is_some() && source.op(value) == Op::Substitute(Reason::Finer);
        // A remainder's finer form is the one that shows its bounds.
        if is_finer && source.op(operands[0]) != Op::Math(Math::Select) {
            return &operands[usize::from(!source.is_uniform(value))..];
        }
        source.sources(value)
    }

    /// Keeps functions, sums and nodes, for printing in a language with no vectors and only the core primitives.
    /// The target must go on from a copy of the source.
    pub fn keeping_structure(self) -> Self {
        self.target.is_core_only.set(true);
        Self { keeps_structure: true, ..self }
    }

    /// Takes the uniforms as constants, so that what reads nothing else folds to numbers.
    pub fn folding(self, uniforms: &'a dyn Fn(u32) -> [f64; 4]) -> Self {
        Self { uniforms: Some(uniforms), ..self }
    }

    /// Uses `scalars`, built in the target, wherever the source has `value`.
    pub fn replace(&mut self, value: Value, scalars: &[Expr]) {
        self.shared.insert((value, 0), super::builder::values(scalars));
    }

    /// A value's components, in the target.
    pub fn scalars(&mut self, value: Value) -> Vec<Expr<'a>> {
        self.scalars_in_term(value, 0)
    }

    /// The components that an indexed value has in one term of its sum.
    pub fn scalars_in_term(&mut self, value: Value, index: u32) -> Vec<Expr<'a>> {
        let scalars = self.run(value, &mut Activation { index, ..Activation::default() });
        scalars.iter().map(|&scalar| self.target.expr(scalar)).collect()
    }

    /// `None` for a value that belongs to the frame.
    fn shared_key(&self, value: Value, activation: &Activation) -> Option<(Value, u32)> {
        let facts = self.source.facts(value);
        (!facts.bound).then_some((value, if facts.indexed { activation.index } else { 0 }))
    }

    fn known<'f>(&'f self, value: Value, activation: &'f Activation) -> Option<&'f Scalars> {
        self.shared_key(value, activation)
            .map_or_else(|| activation.scalars.get(&value), |key| self.shared.get(&key))
    }

    /// Recurses only into calls, whose depth the compiler limits.
    fn run(&mut self, root: Value, activation: &mut Activation) -> Scalars {
        let source = self.source;
        let mut seen = FxHashSet::default();
        let order = post_order(
            &[root],
            |value| self.known(value, activation).is_none() && seen.insert(value),
            |value, out| {
                let is_sum = source.is_sum(value) && !self.keeps_structure;
                out.extend(self.sources(value).iter().filter(|&&v| !(is_sum && source.is_indexed(v))));
            },
        );
        for value in order {
            self.target.set_origin(if self.keeps_structure {
                source.origin(value)
            } else {
                Origin::default()
            });
            let scalars = self.step(value, activation);
            source.label(value).into_iter().for_each(|label| self.label(value, &scalars, label));
            match self.shared_key(value, activation) {
                Some(key) => self.shared.insert(key, scalars),
                None => activation.scalars.insert(value, scalars),
            };
        }
        self.known(root, activation).cloned().unwrap_or_default()
    }

    /// Names the scalars that a value became, unless they have names.
    fn label(&self, value: Value, scalars: &[Value], label: &str) {
        let width = usize::from(self.source.ty(value).width);
        for (scalar, suffix) in scalars.iter().zip(suffixes(width)).filter(|_| scalars.len() == width) {
            self.target.label(*scalar, &[label, suffix]);
        }
    }

    fn step(&mut self, value: Value, activation: &Activation) -> Scalars {
        let (source, target) = (self.source, self.target);
        let (op, ty) = (source.op(value), source.ty(value));
        let width = usize::from(ty.width);
        let given = |operand: &Value| self.known(*operand, activation).cloned();
        let operands: SmallVec<Option<Scalars>, 4> = self.sources(value).iter().map(given).collect();
        if let Op::Call { function: id, sum_of, .. } = op {
            let function = source.function(id);
            if self.keeps_structure {
                return self.call(function, sum_of, &operands.into_iter().flatten().collect::<Vec<_>>());
            }
            let mut totals = Scalars::new();
            for index in 0..sum_of.max(1) {
                let mut term = Activation { index, ..Activation::default() };
                let mut body = Activation::default();
                for (i, (name, parameter)) in function.parameters.iter().enumerate() {
                    let argument = source.operands(value)[i];
                    let scalars = match &operands[i] {
                        Some(scalars) if sum_of == 0 || !source.is_indexed(argument) => scalars.clone(),
                        _ => self.run(argument, &mut term),
                    };
                    self.label(argument, &scalars, name);
                    body.scalars.insert(*parameter, scalars);
                }
                let mut results = Scalars::new();
                for (_, result) in &function.results {
                    results.extend(self.run(*result, &mut body).into_iter().cycle().take(4));
                }
                for (result, total) in results.iter_mut().zip(&totals) {
                    *result = target.math(Math::Add, &[*total, *result]).value;
                }
                totals = results;
            }
            if self.is_timeless.is_some() && sum_of == 0 {
                let arguments = operands.iter().flatten().flatten();
                self.calls.push((id, totals.iter().take(4).chain(arguments).copied().collect()));
            }
            return totals;
        }

        let operands: SmallVec<Scalars, 4> = operands.into_iter().flatten().collect();
        let all: Operands = operands.iter().flatten().copied().collect();
        let split = |vector: Expr| (0..ty.width).map(|i| vector.at(i).value).collect();
        let lane =
            |i: usize| -> Operands { operands.iter().map(|scalars| scalars[i % scalars.len()]).collect() };
        match op {
            Op::Index(_) if self.keeps_structure => split(target.expr(value)),
            Op::Cycle if self.keeps_structure => {
                let cycles =
                    |&rate: &Value| target.expr(rate).binary(Math::Multiply, target.input(Input::Time));
                all.iter().map(|rate| cycles(rate).unary(Math::Fract).value).collect()
            }
            Op::Index(_) => split(target.float(activation.index.into())),
            Op::Uniform(index) if let Some(uniforms) = self.uniforms => {
                uniforms(index)[..width].iter().map(|&number| target.float(number).value).collect()
            }
            Op::Input(Input::TimeParts) => target.plainly(|| {
                let time = target.input(Input::Time);
                let [most, whole] = [(time * (1.0 / 256.0)).floor() * 256.0, time.floor()];
                [most, whole - most, (time - whole).unary(Math::Narrow)].map(|part| part.value)[..].into()
            }),
            Op::Splat => Scalars::from_elem(all[0], width),
            Op::Substitute(_) if let Some(is_timeless) = self.is_timeless => {
                let either = |forms: Operands| [is_timeless, forms[forms.len() - 1], forms[0]];
                (0..width).map(|i| target.math(Math::Select, &either(lane(i))).value).collect()
            }
            Op::Compose | Op::Argument { .. } | Op::Substitute(_) => all,
            Op::Lookup(id) => split(target.lookup(ty.scalar, source.table(id), target.expr(all[0]))),
            Op::Swizzle(picks) => picks[..width].iter().map(|&pick| all[usize::from(pick)]).collect(),
            Op::Result(index) => Scalars::from(&all[4 * index as usize..][..width]),
            Op::Math(Math::Dot) => {
                let product = |i: usize| target.math(Math::Multiply, &lane(i));
                split((1..operands[0].len()).fold(product(0), |sum, i| sum.binary(Math::Add, product(i))))
            }
            Op::Math(Math::Cross) => {
                let term = |i: usize, j: usize| target.math(Math::Multiply, &[all[i % 3], all[3 + j % 3]]);
                (0..3).map(|i| term(i + 1, i + 2).binary(Math::Subtract, term(i + 2, i + 1)).value).collect()
            }
            Op::Math(_) | Op::Exact(_) | Op::Cycle | Op::ScreenSlope(_) => {
                (0..width).map(|i| target.rebuild(op, ty.with_width(1), &lane(i)).value).collect()
            }
            // The CPU reads only the largest level.
            Op::Fetch(Fetch::SampleGrad(id)) => {
                split(target.rebuild(Op::Fetch(Fetch::Sample(id)), ty, &all[..2]))
            }
            _ => split(target.rebuild(op, ty, &all)),
        }
    }

    /// A call of the same function on scalars.
    fn call(&mut self, function: &Function, sum_of: u32, arguments: &[Scalars]) -> Scalars {
        let (target, origin, mut body) = (self.target, self.target.origin(), Activation::default());
        let named = |name: &str, scalars: &Scalars| -> Vec<(String, Expr<'a>)> {
            let parts = scalars.iter().zip(suffixes(scalars.len()));
            parts.map(|(&scalar, suffix)| (format!("{name}{suffix}"), target.expr(scalar))).collect()
        };
        target.open(sum_of == 0, sum_of);
        for ((name, parameter), scalars) in function.parameters.iter().zip(arguments) {
            // A zero stays visible, so that the products with it fold away.
            let pass = |(name, scalar): (String, Expr)| {
                if scalar.number() == Some(0.0) {
                    scalar.value
                } else {
                    target.argument(&name, target.expr(scalar.value)).value
                }
            };
            body.scalars.insert(*parameter, named(name, scalars).into_iter().map(pass).collect());
        }
        let results: Vec<_> = function
            .results
            .iter()
            .map(|(name, result)| named(name, &self.run(*result, &mut body)))
            .collect();
        let is_zero = |scalar: &Expr| scalar.number() == Some(0.0);
        let returned = results.iter().flatten().filter(|(_, scalar)| !is_zero(scalar));
        let returned: Vec<(&str, Expr)> = returned.map(|(name, scalar)| (name.as_str(), *scalar)).collect();
        target.set_origin(origin);
        let mut called = target.close_function(&function.name, &returned).into_iter();
        let mut all = Scalars::new();
        for parts in &results {
            let read = |&(_, scalar): &(String, Expr<'a>)| if is_zero(&scalar) { scalar } else { called.next().unwrap_or(scalar) }.value;
            all.extend(parts.iter().map(read).collect::<Scalars>().into_iter().cycle().take(4));
        }
        all
    }
}

/// What tells the names of a value's components apart.
fn suffixes(width: usize) -> &'static [&'static str] {
    if width == 1 { &[""] } else { &["_x", "_y", "_z", "_w"] }
}
