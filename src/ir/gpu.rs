//! What a GPU cannot do as the IR defines it, spelt out in what it can.
//!
//! Only its sums and products are correctly rounded, and it has no `f64` for frame work.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::builder::Builder;
use super::expr::Expr;
use super::math::Math;
use super::op::{Op, Reason, Stage};
use super::program::{Instruction, Program, Value};
use super::wide::{SavedUniforms, Wide, nearest_ratio, nearest_root};

/// For a shader that does its own frame work.
#[derive(Clone, Copy)]
pub struct OwnFrameWork<'a> {
    pub saved: SavedUniforms<'a>,
    /// What queries must agree with, however its parameters are changed.
    pub offset: Value,
}

#[derive(Clone, Copy)]
enum Need {
    /// An [`Op::Exact`] that drivers only approximate.
    Rounding(Math),
    /// Frame work whose result depends on more digits than its operands would have.
    Digits,
    /// An [`Op::Cycle`] whose rate must be given in two parts.
    Rate,
}

impl Program {
    /// The program with those of the `computed` values replaced that need it, if any do. The replacements come later in
    /// the arena, so the result is only fit for printing.
    pub fn for_gpu(
        &self,
        computed: impl Iterator<Item = Value>,
        frame_work: Option<OwnFrameWork>,
    ) -> Option<Self> {
        let feeds_offset = LazyCell::new(|| {
            let mut roots = Vec::from_iter(frame_work.map(|own| own.offset));
            roots.extend(self.grids_behind(&roots).into_iter().map(|grid| self.grid(grid).texel));
            FxHashSet::from_iter(self.within_reach(&roots))
        });
        let need = |value: Value| match self.op(value) {
            Op::Exact(math) if self.is_approximated(math, value) => Some(Need::Rounding(math)),
            _ if frame_work.is_none() || self.stage(value) != Stage::Frame => None,
            Op::Cycle => {
                let is_tuned = self.stage(self.operands(value)[0]) == Stage::Frame;
                (is_tuned && feeds_offset.contains(&value)).then_some(Need::Rate)
            }
            _ => self.loses_digits(value).then_some(Need::Digits),
        };
        let mut needs: Vec<(Value, Need)> =
            computed.filter_map(|value| Some((value, need(value)?))).collect();
        if needs.is_empty() {
            return None;
        }
        // What queries must agree with comes first, since the rest only shades.
        let only_shades = |value| frame_work.is_some() && !feeds_offset.contains(&value);
        needs.sort_by_key(|need| (only_shades(need.0), need.0));
        needs.dedup_by_key(|need| need.0);

        let b = Builder::from(self.clone());
        let saved = frame_work.map(|own| own.saved);
        let replace = |(value, need): (Value, Need)| {
            b.set_origin(self.origin(value));
            if only_shades(value) {
                b.begin_shading();
            }
            let (op, ty, operands) = b.parts(value);
            let same_as = match need {
                Need::Rounding(math) => {
                    b.plainly(|| rounded(math, &operands.iter().map(|&v| b.expr(v)).collect::<Vec<_>>()))
                }
                Need::Digits if op == Op::Math(Math::Residue) => b.wide(operands[0], saved).low,
                Need::Digits if op == Op::Math(Math::Narrow) => b.wide(operands[0], saved).high,
                Need::Digits => b.wide(value, saved).high,
                Need::Rate => {
                    let Wide { high, low } = b.wide(operands[0], saved);
                    return Some((value, Instruction::new(op, ty, &[high.value, low.value])));
                }
            };
            // A leaf is its own wide value, behind a barrier.
            let is_own = same_as.value == value || b.program().operands(same_as.value) == [value];
            let same_as = same_as.widen(ty.width).value;
            (!is_own)
                .then(|| (value, Instruction::new(Op::Substitute(Reason::Finer), ty, &[same_as, same_as])))
        };
        let replacements: Vec<(Value, Instruction)> = needs.into_iter().filter_map(replace).collect();
        let mut program = b.finish();
        replacements
            .into_iter()
            .for_each(|(value, instruction)| program.entries[value.index()].0 = instruction);
        Some(program)
    }

    fn is_approximated(&self, math: Math, value: Value) -> bool {
        let is_power_of_two = |number: f64| (number as f32).to_bits().trailing_zeros() >= 23;
        match math {
            Math::Divide => !self.number(self.operands(value)[1]).is_some_and(is_power_of_two),
            _ => math == Math::Sqrt || math.is_transcendental(),
        }
    }

    /// Whether frame work would be worse than an `f32` allows, if it were done in `f32`s.
    fn loses_digits(&self, value: Value) -> bool {
        let reads_drift = |value: Value| self.operands(value).iter().any(|&v| self.facts(v).growth.drifts);
        match self.op(value) {
            Op::Math(Math::Narrow) => !matches!(self.op(self.operands(value)[0]), Op::Uniform(_)),
            Op::Math(Math::Residue) => true,
            Op::Math(Math::Negate | Math::Abs | Math::Multiply | Math::Divide | Math::Sqrt) => false,
            Op::Math(Math::Min | Math::Max | Math::Saturate | Math::Select | Math::Exp) => false,
            Op::Math(math) => !math.is_transcendental() && reads_drift(value),
            Op::Result(_) => reads_drift(self.operands(value)[0]),
            _ => false,
        }
    }
}

/// It is a call on the same operands, so it asks a host for no new frame work.
fn rounded<'a>(math: Math, operands: &[Expr<'a>]) -> Expr<'a> {
    let b = operands[0].builder;
    let name = format!("exact_{math:?}").to_lowercase();
    let arguments = [("a", operands[0]), ("b", operands[operands.len() - 1])];
    b.helper(&name, arguments, |[a, b]| match math {
        Math::Sin | Math::Cos => a.portable_wave(math),
        Math::Divide => nearest_ratio(a, b),
        Math::Sqrt => nearest_root(a),
        _ => Wide::apply(math, &[a.into(), b.into()]).high,
    })
}
