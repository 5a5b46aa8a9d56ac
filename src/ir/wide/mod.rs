//! More digits than an `f32` has, where there is no `f64`: at each point, and in a shader with no host.

mod functions;
mod pair;

pub use functions::power_of_two;
pub(super) use pair::{Wide, nearest_ratio, nearest_root};
use rustc_hash::FxHashSet;

use super::builder::{Builder, Operands};
use super::expr::Expr;
use super::math::{Math, narrow};
use super::op::{Input, Op, Reason, Scalar, Stage};
use super::program::{Value, post_order};

/// Gives a uniform's value in the graph's file.
pub type SavedUniforms<'a> = &'a dyn Fn(u32) -> [f64; 4];

/// The parts of a unit in which a changed parameter is counted: below 8, and from there to 8,192.
const DECIMAL_PARTS: [f64; 2] = [1e6, 1e3];
const DECIMAL_LIMITS: [f64; 2] = [8.0, 8192.0];

/// What a parameter means once it is set to `number`. A plain shader gets only an `f32`, and a speed must give the
/// same phase there after a year. So it means its saved value, or else a short decimal, if either has that
/// `f32`; and otherwise the `f32` itself.
pub fn meant(number: f64, saved: f64) -> f64 {
    let given = narrow(number);
    let parts = DECIMAL_PARTS[usize::from(given.abs() >= DECIMAL_LIMITS[0])];
    let decimal = (given.abs() < DECIMAL_LIMITS[1]).then(|| (given * parts).round() / parts);
    [Some(saved), decimal].into_iter().flatten().find(|&meant| narrow(meant) == given).unwrap_or(given)
}

/// [`meant`], in a shader.
fn meant_by<'a>(given: Expr<'a>, saved: &[f64]) -> Wide<'a> {
    let b = given.builder;
    let low = b.helper("digits_of_decimal", [("given", given)], |[given]| {
        let parts =
            given.abs().lt(DECIMAL_LIMITS[0]).select(DECIMAL_PARTS[0], DECIMAL_PARTS[1]).named("parts");
        let decimal = Wide::from((given * parts).round()) / Wide::from(parts);
        (decimal.high.equals(given) & given.abs().lt(DECIMAL_LIMITS[1])).select(decimal.low, 0.0)
    });
    if saved.iter().all(|&saved| meant(saved, 0.0) == saved) {
        return Wide { high: given, low };
    }
    let saved = Wide::of_frame_work(b.floats(saved));
    Wide { high: given, low: given.equals(saved.high).select(saved.low, low) }
}

impl Builder {
    /// A value to about 14 digits. Given `saved`, frame work is done that way too; otherwise its host does it.
    pub(super) fn wide(&self, root: Value, saved: Option<SavedUniforms>) -> Wide<'_> {
        let known = |value: Value| {
            let [high, low] = *self.state.borrow().wides.get(&value)?;
            Some(Wide { high: self.expr(high), low: self.expr(low) })
        };
        let mut seen = FxHashSet::default();
        let enter = |value| known(value).is_none() && seen.insert(value);
        let operands_of = |value| self.wide_operands(value, saved.is_some());
        for value in post_order(&[root], enter, |value, out| out.extend(operands_of(value))) {
            let current = self.set_origin(self.facts(value).origin);
            let operands: Vec<Wide> = operands_of(value).into_iter().filter_map(known).collect();
            let wide = self.plainly(|| match operands.is_empty() {
                true => self.wide_leaf(self.expr(value), saved),
                false => self.wide_step(value, &operands),
            });
            self.set_origin(current);
            let parts = [wide.high, wide.low].map(|part| part.widen(self.expr(value).width()).value);
            self.state.borrow_mut().wides.insert(value, parts);
        }
        known(root).unwrap_or_else(|| self.expr(root).into())
    }

    /// What must be made wide before a value is. With none, it is a leaf.
    fn wide_operands(&self, value: Value, does_frame_work: bool) -> Operands {
        let (op, ty, operands) = self.parts(value);
        let facts = self.facts(value);
        let grows = |index: usize| self.facts(operands[index]).growth.any();
        let is_entered = match facts.stage {
            Stage::Constant => false,
            Stage::Frame => does_frame_work && (ty.scalar == Scalar::Float || facts.is_animated()),
            Stage::Draw | Stage::Point => facts.growth.any(),
        };
        let reads_bits = operands.iter().any(|&operand| self.program().ty(operand).scalar == Scalar::Uint);
        match op {
            _ if !is_entered || reads_bits || ty.scalar == Scalar::Uint => Operands::new(),
            Op::Substitute(Reason::Quicker) => Operands::from(&operands[..1]),
            Op::Substitute(_) => {
                (0..2).find(|&index| grows(index)).map(|index| operands[index]).into_iter().collect()
            }
            Op::Result(index)
                if let (Op::Call { function, sum_of: 0, .. }, _, arguments) = self.parts(operands[0]) =>
            {
                Operands::from_elem(self.inline_result(function, index, &arguments), 1)
            }
            Op::Math(Math::Narrow | Math::Residue) => Operands::new(),
            // A swinging rate moves a pattern far more in a frame than its rounding can.
            Op::Math(Math::Sin | Math::Cos) if self.is_shading() && facts.continuous => Operands::new(),
            Op::Math(math) if !math.is_core() => {
                self.expand(math, &operands).map(|e| e.value).into_iter().collect()
            }
            Op::Cycle => {
                let turns = self.expr(operands[0]).binary(Math::Multiply, self.input(Input::Time));
                Operands::from_elem(turns.unary(Math::Fract).value, 1)
            }
            Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { .. } | Op::Math(_) => operands,
            _ => Operands::new(),
        }
    }

    fn wide_leaf<'a>(&'a self, leaf: Expr<'a>, saved: Option<SavedUniforms>) -> Wide<'a> {
        let op = self.program().op(leaf.value);
        match (op, saved) {
            _ if leaf.ty().scalar != Scalar::Float => leaf.into(),
            _ if leaf.stage() > Stage::Frame => leaf.as_written().unary(Math::Narrow).into(),
            (Op::Input(Input::Time), _) => Wide::of_time(self),
            (Op::Uniform(index), Some(saved)) => meant_by(leaf, &saved(index)[..leaf.width().into()]),
            (_, Some(_)) if leaf.stage() == Stage::Frame => leaf.unary(Math::Narrow).into(),
            _ => Wide::of_frame_work(leaf),
        }
    }

    fn wide_step<'a>(&'a self, value: Value, operands: &[Wide<'a>]) -> Wide<'a> {
        let (op, ty, _) = self.parts(value);
        let each =
            |part: fn(&Wide) -> Value| self.rebuild(op, ty, &operands.iter().map(part).collect::<Operands>());
        match op {
            Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { .. } if ty.scalar != Scalar::Float => {
                each(|wide| wide.high.value).into()
            }
            Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { .. } => {
                Wide { high: each(|wide| wide.high.value), low: each(|wide| wide.low.value) }
            }
            Op::Math(math) if math.is_core() => Wide::apply(math, operands),
            // Its one operand is the same value in other terms.
            _ => operands[0],
        }
    }
}
