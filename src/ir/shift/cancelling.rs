//! Telling whether a sum of products is always zero, by trying it on arbitrary numbers (Schwartz and Zippel).

use glam::DVec4;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::expr::Expr;
use crate::ir::math::Math;
use crate::ir::op::Op;
use crate::ir::program::{Program, Value, post_order};

/// A sum that is less than this share of its terms is only their rounding.
const ROUNDING: f64 = 1e-13;

/// What each value came to. A scalar fills all four components.
#[derive(Default)]
pub(super) struct Probe(FxHashMap<Value, DVec4>);

impl Probe {
    pub fn is_zero(&mut self, root: Expr) -> bool {
        let (program, mut seen) = (root.builder.program(), FxHashSet::default());
        if let Some(number) = program.number(root.value) {
            return number == 0.0;
        }
        let enter = |value| !self.0.contains_key(&value) && seen.insert(value);
        let children = |value, out: &mut Vec<Value>| {
            out.extend(program.sources(value).iter().filter(|_| is_followed(program.op(value))));
        };
        for value in post_order(&[root.value], enter, children) {
            let width = usize::from(program.ty(value).width);
            let is_usable = |tried: &DVec4| {
                let is_plain = |number: &f64| *number == 0.0 || (1e-100..1e100).contains(&number.abs());
                tried.to_array()[..width].iter().all(is_plain)
            };
            let tried = self.tried(&program, value).filter(is_usable).unwrap_or_else(|| arbitrary(value));
            self.0.insert(value, DVec4::from(std::array::from_fn(|index| tried[index.min(width - 1)])));
        }
        self.0[&root.value] == DVec4::ZERO
    }

    fn tried(&self, program: &Program, value: Value) -> Option<DVec4> {
        let (op, operands) = (program.op(value), program.sources(value));
        let given = |index: usize| self.0[&operands[index]];
        let components =
            |operand: &Value| self.0[operand].to_array().into_iter().take(program.ty(*operand).width.into());
        Some(match op {
            Op::Number(bits, _) => DVec4::splat(f64::from_bits(bits)),
            _ if !is_followed(op) => return None,
            Op::Compose => {
                let mut all = operands.iter().flat_map(components);
                std::array::from_fn(|_| all.next().unwrap_or_default()).into()
            }
            Op::Swizzle(picks) => picks.map(|pick| given(0)[pick.into()]).into(),
            Op::Math(Math::Negate) => -given(0),
            Op::Math(Math::Add) => sum(given(0), given(1)),
            Op::Math(Math::Subtract) => sum(given(0), -given(1)),
            Op::Math(Math::Multiply) => given(0) * given(1),
            Op::Math(Math::Divide) => given(0) / given(1),
            Op::Math(Math::Mix) => sum(given(0), sum(given(1), -given(0)) * given(2)),
            Op::Math(Math::Select) => sum(given(2), sum(given(1), -given(2)) * given(0)),
            Op::Math(Math::Dot) => (components(&operands[0]).zip(components(&operands[1])))
                .fold(DVec4::ZERO, |total, (a, b)| sum(total, DVec4::splat(a * b))),
            Op::Math(Math::Cross) => given(0).truncate().cross(given(1).truncate()).extend(0.0),
            _ => given(0),
        })
    }
}

fn is_followed(op: Op) -> bool {
    use Math::{Add, Cross, Divide, Dot, Mix, Multiply, Negate, Select, Subtract};
    matches!(op, Op::Splat | Op::Compose | Op::Swizzle(_) | Op::Argument { .. } | Op::Substitute(_))
        || matches!(op, Op::Math(Negate | Add | Subtract | Multiply | Divide | Mix | Select | Dot | Cross))
}

fn sum(a: DVec4, b: DVec4) -> DVec4 {
    DVec4::select((a + b).abs().cmple(a.abs() * ROUNDING), DVec4::ZERO, a + b)
}

/// From 1 to 2, by SplitMix64.
fn arbitrary(value: Value) -> DVec4 {
    DVec4::from([1, 2, 3, 4].map(|component| {
        let seed = (4 * value.index() as u64 + component).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let once = (seed ^ (seed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let twice = (once ^ (once >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        f64::from_bits(1_f64.to_bits() | twice >> 12)
    }))
}
