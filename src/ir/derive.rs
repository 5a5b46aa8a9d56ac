//! Forward-mode differentiation, from IR to IR, along several directions at once.

use std::f64::consts::{LN_2, LN_10};

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, Operands};
use super::expr::Expr;
use super::math::Math;
use super::op::{Fetch, FunctionId, Input, Op, Reason, Scalar};
use super::program::{Value, post_order};

/// A rate of change along each direction; `None` is zero. That of an integer is a float: see [`chain_rule_on_bits`].
type Derivatives<const N: usize> = [Option<Value>; N];

/// Nearer than this, two tries of a value would differ mostly by rounding.
const LEAST_REACH_M: f64 = 1e-3;

/// The derivatives of values along `N` directions. Work is shared between calls of [`Self::of`].
pub struct Tangents<'a, const N: usize> {
    builder: &'a Builder,
    /// Suffixes for the names of derivatives, such as `dx`.
    directions: [&'a str; N],
    rates: FxHashMap<Value, Derivatives<N>>,
    /// The rates of each result of a call.
    calls: FxHashMap<Value, Vec<Derivatives<N>>>,
    through_sines: Option<SineRule<N>>,
}

/// Takes the rates of an angle, and gives those that its sine or cosine is to see.
type SineRule<const N: usize> = for<'e> fn([Expr<'e>; N]) -> [Expr<'e>; N];

impl<'a, const N: usize> Tangents<'a, N> {
    pub fn new(builder: &'a Builder, directions: [&'a str; N]) -> Self {
        Self {
            builder,
            directions,
            rates: FxHashMap::default(),
            calls: FxHashMap::default(),
            through_sines: None,
        }
    }

    /// Has every sine and cosine see other rates than its angle's own.
    pub fn through_sines(self, rule: SineRule<N>) -> Self {
        Self { through_sines: Some(rule), ..self }
    }

    /// Says how fast an input changes along each direction. All other inputs hold still.
    pub fn seed(self, input: Input, rates: [Expr; N]) -> Self {
        let input = self.builder.input(input);
        self.seed_value(input, rates)
    }

    /// Says how fast any value changes, whatever it is made from.
    pub fn seed_value(mut self, value: Expr, rates: [Expr; N]) -> Self {
        self.rates.insert(value.value, rates.map(|rate| nonzero(rate.widen(value.width()))));
        self
    }

    pub fn of(&mut self, root: Expr) -> [Expr<'a>; N] {
        let builder = self.builder;
        let or_zero = |rate: Option<Value>| rate.map_or(builder.float(0.0), |rate| builder.expr(rate));
        let count_before = builder.program().value_count();
        let rates = builder.plainly(|| self.rates_of(root.value));
        let added = builder.program().value_count() - count_before;
        builder.state.borrow_mut().derived_values += added;
        rates.map(|rate| or_zero(rate).widen(root.width()))
    }

    fn rates_of(&mut self, root: Value) -> Derivatives<N> {
        let builder = self.builder;
        let mut seen = FxHashSet::default();
        let enter = |value| !self.rates.contains_key(&value) && seen.insert(value);
        for value in post_order(&[root], enter, |value, out| out.extend(differentiated(builder, value))) {
            let current = builder.set_origin(builder.facts(value).origin);
            let rates = self.step(value);
            builder.set_origin(current);
            let label = builder.program().label(value).map(str::to_owned);
            for (rate, direction) in rates.iter().zip(self.directions) {
                if let (Some(rate), Some(label)) = (rate, &label) {
                    builder.label(*rate, &[label, "_", direction]);
                }
            }
            self.rates.insert(value, rates);
        }
        self.rates[&root]
    }

    fn step(&mut self, value: Value) -> Derivatives<N> {
        let builder = self.builder;
        let ((op, ty, _), operands) = (builder.parts(value), differentiated(builder, value));
        let mut given: Vec<Derivatives<N>> = operands.iter().map(|operand| self.rates[operand]).collect();
        let still = given.iter().flatten().all(Option::is_none);
        match op {
            Op::Result(index) => {
                return self.calls.get(&operands[0]).map_or([None; N], |r| r[index as usize]);
            }
            // A cycle's rate is steady, so it only changes with time.
            Op::Cycle => {
                let time = self.rates.get(&builder.input(Input::Time).value).copied().unwrap_or([None; N]);
                return time.map(|rate| nonzero(builder.expr(operands[0]) * builder.expr(rate?)));
            }
            // Its cell is a whole number, so only time moves a texel. Memory holds still between its steps.
            Op::Fetch(Fetch::Grid(id)) => {
                let time = self.rates.get(&builder.input(Input::Time).value).copied().unwrap_or([None; N]);
                let grid = builder.program().grid(id).clone();
                return time.map(|rate| {
                    let rate = builder.expr(rate.filter(|_| !grid.keeps_last_step)?);
                    let mut in_time = Tangents::new(builder, ["dt"]).seed(Input::Time, [builder.float(1.0)]);
                    let texel_dt = builder.expr(nonzero(in_time.of(builder.expr(grid.texel))[0])?);
                    let grid_dt = Fetch::Grid(builder.grid(grid.size, texel_dt));
                    nonzero(builder.fetch(grid_dt, &[builder.expr(operands[0])]) * rate)
                });
            }
            Op::Call { function, sum_of, .. } => {
                // A body may refer to tables that move with time even when no argument does.
                if !still || builder.facts(value).is_animated() {
                    let results = self.through_call(function, sum_of, &operands, &given);
                    self.calls.insert(value, results);
                }
                return [None; N];
            }
            _ if still || ty.scalar == Scalar::Bool => return [None; N],
            Op::Substitute(_) => return given[0],
            Op::Math(Math::Sin | Math::Cos) | Op::Exact(Math::Sin | Math::Cos)
                if let Some(rule) = self.through_sines =>
            {
                let rates = given[0].map(|rate| rate.map_or(builder.float(0.0), |rate| builder.expr(rate)));
                given[0] = rule(rates).map(nonzero);
            }
            Op::Math(math @ (Math::Saturate | Math::Smoothstep | Math::Mix)) => {
                return builder
                    .expand(math, &operands)
                    .map_or([None; N], |simpler| self.rates_of(simpler.value));
            }
            _ => {}
        }
        let operands: Vec<Expr> = operands.iter().map(|&operand| builder.expr(operand)).collect();
        std::array::from_fn(|direction| {
            let zero = |operand: &Expr<'a>| builder.float(0.0).widen(operand.width());
            let rates: Vec<Expr> = (operands.iter().zip(&given))
                .map(|(operand, rates)| rates[direction].map_or_else(|| zero(operand), |r| builder.expr(r)))
                .collect();
            if given.iter().all(|rates| rates[direction].is_none()) {
                return None;
            }
            let rate = match op {
                Op::Math(math) if ty.scalar == Scalar::Uint => chain_rule_on_bits(math, &operands, &rates),
                _ => chain_rule(op, builder.expr(value), &operands, &rates),
            };
            nonzero(rate?.widen(ty.width))
        })
    }

    /// Differentiates a function's body as a new function of its arguments and their rates.
    fn through_call(
        &self,
        id: FunctionId,
        sum_of: u32,
        arguments: &[Value],
        given: &[Derivatives<N>],
    ) -> Vec<Derivatives<N>> {
        let builder = self.builder;
        let function = builder.program().function(id).clone();
        let mut inner = Self { through_sines: self.through_sines, ..Self::new(builder, self.directions) };
        let time = builder.input(Input::Time).value;
        inner.rates.extend(self.rates.get(&time).map(|rates| (time, *rates)));

        builder.open(false, sum_of);
        let passed: Vec<Value> = (function.parameters.iter().zip(arguments).zip(&function.periods))
            .map(|(((name, _), &v), &period)| builder.argument(name, builder.expr(v)).repeating(period).value)
            .collect();
        for (((name, _), &argument), rates) in function.parameters.iter().zip(&passed).zip(given) {
            let pass = |direction: usize| {
                let rate = builder.expr(rates[direction]?);
                // Axes stay visible, so that the products with their zeros fold away.
                let is_axis = rate.numbers().is_some_and(|all| all.iter().all(|&n| n == 0.0 || n == 1.0));
                let name = format!("{name}_{}", self.directions[direction]);
                Some(if is_axis { rate } else { builder.argument(&name, rate) }.value)
            };
            inner.rates.insert(argument, std::array::from_fn(pass));
        }
        let bodies: Vec<Value> = function.results.iter().map(|(_, body)| *body).collect();
        let mut rates: Vec<Derivatives<N>> =
            builder.inline(id, &passed, &bodies).into_iter().map(|result| inner.rates_of(result)).collect();

        let mut named = Vec::new();
        for ((name, _), rates) in function.results.iter().zip(&rates) {
            for (rate, direction) in rates.iter().zip(self.directions) {
                named.extend(rate.map(|rate| (format!("{name}_{direction}"), builder.expr(rate))));
            }
        }
        let named: Vec<(&str, Expr)> = named.iter().map(|(name, rate)| (name.as_str(), *rate)).collect();
        let results = builder.close_function(&format!("{}_slopes", function.name), &named);
        for (rate, result) in rates.iter_mut().flatten().filter(|rate| rate.is_some()).zip(results) {
            *rate = nonzero(result);
        }
        rates
    }
}

/// The operands that a value's rates come from.
fn differentiated(builder: &Builder, value: Value) -> Operands {
    match builder.parts(value) {
        (Op::Substitute(why), _, operands) => {
            Operands::from_elem(operands[usize::from(why == Reason::Finer)], 1)
        }
        (Op::Math(math), ..) if math.is_stepped() => Operands::new(),
        (.., operands) => operands,
    }
}

fn nonzero(rate: Expr) -> Option<Value> {
    (rate.number() != Some(0.0)).then_some(rate.value)
}

/// The rate of `result`, given its operands and theirs. `None` where it is flat.
fn chain_rule<'a>(op: Op, result: Expr<'a>, operands: &[Expr<'a>], rates: &[Expr<'a>]) -> Option<Expr<'a>> {
    let builder = result.builder;
    let last = operands.len() - 1;
    let [a, b] = [operands[0], operands[last.min(1)]];
    let [da, db, dc] = [rates[0], rates[last.min(1)], rates[last]];
    Some(match op {
        Op::Argument { .. } => da,
        Op::Splat | Op::Compose | Op::Swizzle(_) => {
            builder.rebuild(op, super::Type::float(result.width()), &super::builder::values(rates))
        }
        // Hardware filtering has no usable slope, so look a texel or a pixel to each side.
        Op::Fetch(
            fetch @ (Fetch::Sample(texture) | Fetch::SampleLevel(texture) | Fetch::SampleGrad(texture)),
        ) if a.width() == 2 => {
            let [right, down] = if last == 2 { [b, operands[2]] } else { [0, 1].map(|i| a.screen_slope(i)) };
            let pixel = right.abs() + down.abs();
            let reach = (1.0 / builder.fetch(Fetch::Size(texture), &[])).max(pixel * 0.5);
            let at = |uv: Expr<'a>| builder.fetch(fetch, &[uv, b, operands[last]][..=last]);
            let along = |axis: [f64; 2], i: u8| {
                (at(a + reach * axis) - at(a - reach * axis)).binary(Math::Divide, reach.at(i) * 2.0)
            };
            along([1.0, 0.0], 0) * da.x() + along([0.0, 1.0], 1) * da.y()
        }
        Op::ScreenSlope(axis) => da.screen_slope(axis),
        Op::Fetch(Fetch::Size(_) | Fetch::Texel(_)) | Op::Lookup(_) => return None,
        // These are closed to us, so they are tried a little to each side. Only pixels have them.
        Op::Fetch(Fetch::Sample(_) | Fetch::SampleLevel(_) | Fetch::SampleGrad(_) | Fetch::Scene(_))
        | Op::Foreign { .. } => {
            let reach_m = builder.input(Input::Footprint).max(LEAST_REACH_M).named("reach_m");
            let moved = |by: Expr<'a>| {
                let operands: Operands =
                    operands.iter().zip(rates).map(|(&x, &rate)| (x + rate * by).value).collect();
                builder.rebuild(op, result.ty(), &operands)
            };
            (moved(reach_m) - moved(-reach_m)) / (reach_m * 2.0)
        }
        Op::Math(math) | Op::Exact(math) => match math {
            Math::Negate => -da,
            Math::Fract | Math::Narrow | Math::ToFloat | Math::SignedToFloat => da,
            Math::FromBits => da * last_place(result),
            Math::Log2 => da.binary(Math::Divide, a * LN_2),
            Math::Log10 => da.binary(Math::Divide, a * LN_10),
            Math::Pow => {
                scaled(scaled(da.binary(Math::Divide, a), b) + scaled(db, a.unary(Math::Log)), result)
            }
            Math::Abs => scaled(da, a.sign()),
            Math::Sqrt => scaled(da, 0.5 / result),
            Math::Sin => scaled(da, a.unary(Math::Cos)),
            Math::Cos => scaled(da, -a.unary(Math::Sin)),
            Math::Exp => scaled(da, result),
            Math::Log => da.binary(Math::Divide, a),
            Math::Atan2 => (b * da - a * db) / (a * a + b * b),
            Math::Add => da + db,
            Math::Subtract => da - db,
            Math::Multiply if a.value == b.value => scaled(da, a * 2.0),
            Math::Multiply => scaled(da, b) + scaled(db, a),
            Math::Divide => (da - result * db).binary(Math::Divide, b),
            // On a tie the second operand wins. It is the bound in every guard, which keeps those flat.
            Math::Min => a.lt(b).select(da, db),
            Math::Max => b.lt(a).select(da, db),
            Math::Select => a.select(db, dc),
            Math::Dot if a.value == b.value => a.dot(da) * 2.0,
            Math::Dot => dotted(da, b) + dotted(db, a),
            Math::Cross => da.cross(b) + a.cross(db),
            Math::Residue => return None,
            other => unreachable!("{other:?} is flat, is expanded first, or gives no float"),
        },
        Op::Number(..)
        | Op::Input(_)
        | Op::Uniform(_)
        | Op::Parameter { .. }
        | Op::Index(_)
        | Op::Substitute(_)
        | Op::Cycle
        | Op::Fetch(Fetch::Grid(_))
        | Op::Call { .. }
        | Op::Result(_) => unreachable!("{op:?} has no operand, or is dealt with before"),
    })
}

/// The bits of a float rise with it, and some arithmetic on them carries that through: a quick square root, or
/// a sign set by a mask. The rate of such bits is in whole numbers. Anything else scrambles them, and is flat.
fn chain_rule_on_bits<'a>(math: Math, operands: &[Expr<'a>], rates: &[Expr<'a>]) -> Option<Expr<'a>> {
    const FRACTION_BITS: u32 = 0x007f_ffff;
    let last = operands.len() - 1;
    let ([a, b], [da, db]) = ([operands[0], operands[last.min(1)]], [rates[0], rates[last.min(1)]]);
    let passed = |keeping: u32| {
        let through =
            |mask: Expr<'a>, rate: Expr<'a>| (mask & FRACTION_BITS).equals(keeping).select(rate, 0.0);
        match [da, db].map(|rate| rate.number() == Some(0.0)) {
            [false, true] => Some(through(b, da)),
            [true, false] => Some(through(a, db)),
            _ => None,
        }
    };
    let doubled = || (a.builder.of(1_u32) << b).to_float();
    match math {
        Math::ToBits => Some(da / last_place(a)),
        Math::Add => Some(da + db),
        Math::Subtract => Some(da - db),
        Math::ShiftLeft => Some(da * doubled()),
        Math::ShiftRight => Some(da / doubled()),
        Math::Divide => Some(da / b.to_float()),
        Math::Select => Some(a.select(db, rates[last])),
        Math::And => passed(FRACTION_BITS),
        Math::Or | Math::Xor => passed(0),
        _ => None,
    }
}

/// How much a float changes when 1 is added to its bits.
fn last_place(x: Expr) -> Expr {
    const SIGN_AND_EXPONENT: u32 = 0xff80_0000;
    (x.unary(Math::ToBits) & SIGN_AND_EXPONENT).bits_as_float() * f64::from(f32::EPSILON)
}

/// A rate's varying factor and its steady one, if it is such a product. A wave's rates along different
/// directions differ only in the steady factor, so keeping that outermost lets them share the rest.
fn factors(rate: Expr) -> Option<[Expr; 2]> {
    let (Op::Math(Math::Multiply), _, operands) = rate.builder.parts(rate.value) else { return None };
    let [varying, steady] = [0, 1].map(|index| rate.builder.expr(operands[index]));
    (steady.is_uniform() && !varying.is_uniform()).then_some([varying, steady])
}

fn scaled<'a>(rate: Expr<'a>, by: Expr<'a>) -> Expr<'a> {
    factors(rate).map_or_else(|| by * rate, |[varying, steady]| by * varying * steady)
}

fn dotted<'a>(rate: Expr<'a>, other: Expr<'a>) -> Expr<'a> {
    match factors(rate) {
        Some([varying, steady]) if steady.width() == 1 => varying.dot(other) * steady,
        Some([varying, steady]) if other.is_uniform() => varying.dot(steady * other),
        Some([varying, steady]) => (varying * other).dot(steady),
        None => rate.dot(other),
    }
}
