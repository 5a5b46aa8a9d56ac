//! How UVs change across the screen, for choosing a mip, and across the surface, for turning a normal map.

use rustc_hash::{FxHashMap, FxHashSet};

use super::site::Site;
use crate::ir::{
    Expr, Fetch, Function, Input, Math, Op, Program, Rewrite, Rewriter, Scalar, Tangents, Value, post_order,
};

/// The function that reads an image upstream of `offset`. Its first argument is the UV.
pub(super) const FILTER_TEXELS: &str = "filter_texels";
/// The function that gives the small step by which a UV is kept off a flipbook's other frames.
pub(super) const STEP_INTO_FRAME: &str = "step_into_frame";
/// The functions that read the bed, and the flow over it.
pub(super) const READ_BED: &str = "read_bed";
pub(super) const READ_FLOW: &str = "read_flow";

/// Functions that are smooth, though they are made of pieces, and that only ever nudge a UV.
const NUDGES: [&str; 7] =
    ["gradient_noise", "churning_noise", "value_noise", FILTER_TEXELS, STEP_INTO_FRAME, READ_BED, READ_FLOW];
/// Functions that choose between values only to keep a result finite.
const GUARDS: [&str; 5] = ["divide_or_zero", "normalize_or_zero", "unit_or_zero", "power", "smooth_between"];

/// A slope that is less than this, in UV a metre, is only rounding.
const LEAST_SLOPE: f64 = 1e-6;

/// The function that a value is a result of, and how many terms it sums.
pub(super) fn function_behind(program: &Program, value: Value) -> Option<(&Function, u32)> {
    let Op::Result(_) = program.op(value) else { return None };
    let Op::Call { function, sum_of, .. } = program.op(program.operands(value)[0]) else { return None };
    Some((program.function(function), sum_of))
}

/// Whether a value is taken as it comes, and not differentiated: an image, a noise, the waves or their slopes.
fn is_given(program: &Program, value: Value) -> bool {
    match function_behind(program, value) {
        Some((function, sum_of)) => {
            sum_of > 0 || NUDGES.contains(&&*function.name) || function.name.ends_with("_slopes")
        }
        None => matches!(program.op(value), Op::Fetch(_) | Op::Foreign { .. } | Op::ScreenSlope(_)),
    }
}

/// A value with its subgraphs and code spelt out, and all that it is made from, down to what is given.
/// `rewriter` has whatever else is to be replaced.
pub(super) fn spelt_out(root: Expr, mut rewriter: Rewriter) -> (Expr, Vec<Value>) {
    let is_end = |program: &Program, value| program.is_uniform(value) || is_given(program, value);
    let root = rewriter.rewrite(root, &|program, value| match function_behind(program, value) {
        _ if is_end(program, value) => Rewrite::Keep,
        Some((function, _)) if !GUARDS.contains(&&*function.name) => Rewrite::Inline,
        _ => Rewrite::Build(program.op(value)),
    });
    let (program, mut seen) = (root.builder.program(), FxHashSet::default());
    let parts = post_order(
        &[root.value],
        |value| seen.insert(value),
        |value, out| out.extend(program.operands(value).iter().filter(|_| !is_end(&program, value))),
    );
    (root, parts)
}

/// How a value goes from one pixel of a triangle to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    Smooth,
    Jumps,
}

/// Whether a value is read from an image in patches of one colour, as a random shift for each tile is.
fn is_patchwork(site: &Site, value: Value) -> bool {
    let program = site.b.program();
    let is_zero = |slope: &Value| program.number(*slope) == Some(0.0);
    match program.op(value) {
        Op::Fetch(Fetch::Texel(_)) => true,
        Op::Fetch(Fetch::SampleGrad(_)) if program.operands(value)[1..].iter().all(is_zero) => true,
        Op::Fetch(fetch) => fetch.texture().is_some_and(|id| !site.resources.texture_of(id).smooth),
        _ => false,
    }
}

fn change(site: &Site, value: Value, known: &FxHashMap<Value, Change>) -> Change {
    let program = &site.b.program();
    let is_float = |value: Value| program.ty(value).scalar == Scalar::Float;
    let (op, operands) = (program.op(value), program.operands(value));
    if program.is_uniform(value) || op == Op::Input(Input::FrontFacing) {
        return Change::None;
    }
    if operands.is_empty() || is_given(program, value) {
        return if is_patchwork(site, value) { Change::Jumps } else { Change::Smooth };
    }
    let is_stepped = matches!(op, Op::Math(math) | Op::Exact(math) if math.is_stepped() || matches!(math, Math::Fract | Math::Atan2));
    let through = |operand: &Value| match known[operand] {
        Change::Smooth if is_stepped || (is_float(value) && !is_float(*operand)) => Change::Jumps,
        change => change,
    };
    operands.iter().map(through).max().unwrap_or(Change::None)
}

/// The change in a coordinate to the next pixel right and down, with any jumps left out.
pub(super) fn screen_slopes<'a>(site: &Site, coordinate: Expr<'a>) -> [Expr<'a>; 2] {
    screen_slopes_without_jumps(site, coordinate)
        .unwrap_or_else(|| [0, 1].map(|axis| coordinate.screen_slope(axis)))
}

/// If a UV can jump, its change to the next pixel right and down, with the jumps left out. A GPU takes a
/// jump for a very small picture, and draws a line of the smallest mip along it.
pub(super) fn screen_slopes_without_jumps<'a>(site: &Site, uv: Expr<'a>) -> Option<[Expr<'a>; 2]> {
    let b = uv.builder;
    let (uv, parts) = spelt_out(uv, Rewriter::default());
    let mut changes = FxHashMap::default();
    for &value in &parts {
        changes.insert(value, change(site, value, &changes));
    }
    if changes[&uv.value] != Change::Jumps {
        return None;
    }
    // Up to the first jump the GPU's own differences are right, and cost less.
    let mut tangents = Tangents::new(b, ["right", "down"]);
    for value in parts.iter().filter(|value| changes[value] == Change::Jumps) {
        if is_given(&b.program(), *value) {
            tangents = tangents.seed_value(b.expr(*value), [b.float(0.0); 2]);
            continue;
        }
        let operands = b.program().operands(*value).to_vec();
        for operand in operands.into_iter().map(|operand| b.expr(operand)) {
            let slopes = match changes[&operand.value] {
                Change::Jumps => continue,
                Change::Smooth if operand.ty().scalar == Scalar::Float => {
                    [0, 1].map(|axis| operand.screen_slope(axis))
                }
                _ => [b.float(0.0); 2],
            };
            tangents = tangents.seed_value(operand, slopes);
        }
    }
    Some(tangents.of(uv))
}

/// Slopes along the two [`Site::rest_tangents`], as slopes along the first and at right angles to it.
/// A mesh's UVs may be sheared.
pub(super) fn squared_up<'a>(site: &Site<'a>, [per_u, per_v]: [Expr<'a>; 2]) -> [Expr<'a>; 2] {
    let [along_u, along_v] = site.rest_tangents();
    let cosine = along_u.dot(along_v);
    [per_u, (per_v - per_u * cosine) / (1.0 - cosine.squared()).sqrt()]
}

/// Which ways are right and down in a picture that is read at these UVs: unit vectors, in the right and
/// down of the surface's own UVs. An image or a noise that disturbs the UVs does not turn them.
pub(super) fn picture_axes<'a>(site: &Site<'a>, uv: Expr<'a>) -> [Expr<'a>; 2] {
    // Waves that slide the surface under a picture do not turn it either.
    let (moved, mut rewriter) = (site.position() - site.rest_position(), Rewriter::default());
    rewriter.replace(site.input(Input::Position).value, site.rest_position() + moved);
    let (uv, mut held) = spelt_out(uv, rewriter);
    held.retain(|&value| value == moved.value || is_given(&site.b.program(), value));
    let [rightwards, downwards] = squared_up(site, site.slopes_holding(uv, &held));
    let [u_gradient, v_gradient] = [0, 1].map(|axis| rightwards.at(axis).join(downwards.at(axis)));
    // As in a baked tangent space, the picture's rows keep their direction, and any shear is left out.
    let length = v_gradient.length();
    let is_lost = length.lt(LEAST_SLOPE);
    let down = is_lost.select([0.0, 1.0], v_gradient * (1.0 / length.max(LEAST_SLOPE))).named("picture_down");
    let unmirrored = down.pick("yx") * [1.0, -1.0];
    let right = unmirrored * u_gradient.dot(unmirrored).lt(-LEAST_SLOPE).select(-1.0, 1.0);
    [right.named("picture_right"), down]
}
