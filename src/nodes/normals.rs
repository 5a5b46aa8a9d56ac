//! Bending the way the surface faces, without moving it.

use rustc_hash::FxHashSet;

use super::site::Site;
use super::uv_slopes::{FILTER_TEXELS, function_behind, picture_axes, spelt_out, squared_up};
use super::{Fallback, NodeType, PortKind, SettingKind, node};
use crate::ir::{Expr, Math, Op, Program, Rewrite, Rewriter, Scalar, Value, post_order};
use crate::texture::Channels;

/// Unit vectors to the right of, up and out of a picture that lies on a surface with this normal.
pub(super) fn surface_frame<'a>(site: &Site<'a>, normal: Expr<'a>) -> [Expr<'a>; 3] {
    let [along_u, along_v] = site.rest_tangents();
    let tangent = across(along_u, normal).normalize().named("tangent");
    let bitangent = normal.cross(tangent);
    // A mesh's UVs may be mirrored, and the normal may have been turned over.
    [tangent, (bitangent * -bitangent.dot(along_v).sign()).named("bitangent"), normal]
}

/// The part of `x` at right angles to a unit vector.
fn across<'a>(x: Expr<'a>, unit: Expr<'a>) -> Expr<'a> {
    x - unit * x.dot(unit)
}

/// The vector that points up a height along the surface at rest, and is as long as that is steep.
pub(super) fn gradient<'a>(site: &Site<'a>, height_m: Expr<'a>) -> Expr<'a> {
    let ([per_u, across_u], [along_u, along_v]) =
        (squared_up(site, site.slopes(height_m)), site.rest_tangents());
    along_u * per_u + across(along_v, along_u).normalize() * across_u
}

/// The UV at which a value was read from an image, if it was.
fn uv_of_read(program: &Program, value: Value) -> Option<Value> {
    let operands = program.operands(value);
    match (program.op(value), function_behind(program, value)) {
        (Op::Fetch(fetch), _) if fetch.is_filtered() => Some(operands[0]),
        (_, Some((function, _))) if function.name == FILTER_TEXELS => Some(program.operands(operands[0])[0]),
        _ => None,
    }
}

/// The reads that a colour is a blend of, each with its UV. Those that only weight others are left out.
fn blended_reads(color: Expr) -> Vec<[Expr; 2]> {
    let (b, program, mut seen) = (color.builder, color.builder.program(), FxHashSet::default());
    let blended = |value: Value, out: &mut Vec<Value>| {
        let (op, width) = (program.op(value), program.ty(value).width);
        let is_blended = |&(index, &operand): &(usize, &Value)| match (op, program.ty(operand)) {
            (Op::Math(Math::Mix), _) if index == 2 => false,
            (Op::Compose | Op::Result(_), _) => true,
            (_, ty) => ty.scalar == Scalar::Float && ty.width >= width,
        };
        if uv_of_read(&program, value).is_none() && !matches!(op, Op::Fetch(_)) {
            out.extend(
                program.operands(value).iter().enumerate().filter(is_blended).map(|(_, operand)| operand),
            );
        }
    };
    let parts = post_order(&[color.value], |value| seen.insert(value), blended);
    parts.into_iter().filter_map(|read| Some([b.expr(read), b.expr(uv_of_read(&program, read)?)])).collect()
}

/// A normal map's colour, and the [`picture_axes`] that it is to be understood in. Of maps that were
/// blended, each is first turned from its own axes into those.
fn aligned<'a>(site: &Site<'a>, rgb: Expr<'a>, green_down: f64) -> (Expr<'a>, [Expr<'a>; 2]) {
    let spelt = spelt_out(rgb, Rewriter::default()).0;
    let mut reads = blended_reads(spelt).into_iter().map(|[read, uv]| (read, picture_axes(site, uv)));
    let Some((_, axes)) = reads.next() else {
        return (rgb, [[1.0, 0.0], [0.0, 1.0]].map(|axis| site.b.of(axis)));
    };
    let mut others =
        reads.filter(|(_, own)| own.map(|axis| axis.value) != axes.map(|axis| axis.value)).peekable();
    if others.peek().is_none() {
        return (rgb, axes);
    }
    let mut rewriter = Rewriter::default();
    for (read, own) in others {
        let lean = ((read.pick("xy") - 0.5) * [1.0, green_down]).transformed_by(&own);
        let turned = site.b.compose(&axes.map(|axis| lean.dot(axis))) * [1.0, green_down] + 0.5;
        rewriter.replace(read.value, turned.join(read.pick("zw")));
    }
    let rule = |program: &Program, value| match uv_of_read(program, value) {
        Some(_) => Rewrite::Keep,
        None => Rewrite::Build(program.op(value)),
    };
    (rewriter.rewrite(spelt, &rule), axes)
}

/// A normal map's colour as a vector. A file with two channels leaves z to be worked out.
fn unpacked<'a>(site: &Site<'a>, rgb: Expr<'a>) -> Expr<'a> {
    let bump = rgb * 2.0 - 1.0;
    let textures = site.resources.textures.borrow();
    if textures.iter().all(|(texture, _)| texture.layout.channels != Channels::RedGreen) {
        return bump;
    }
    let lean = bump.pick("xy");
    lean.join(bump.z().lt(0.01).select((1.0 - lean.dot(lean)).sqrt(), bump.z()))
}

fn bending(node: NodeType) -> NodeType {
    node.input("strength", 1.0, "0 leaves the surface smooth.")
        .range(0.0, 2.0)
        .port(
            "normal",
            PortKind::Width(3),
            Fallback::NORMAL,
            "The normal to bend. Chain these nodes to add detail.",
        )
        .output("normal", "A unit vector in world space.")
}

pub fn nodes() -> Vec<NodeType> {
    const FLAT: &str = "The normal that counts as no bump at all. In tangent space, (0, 0, 1).";
    let map = node("normal_map", "Normal Map", "Turns the colour of a normal map into a world normal.")
        .aliases(&["unpack normal", "bump map"])
        .input("rgb", [0.5, 0.5, 1.0], "From a Texture node. The bumps turn with the UVs that it reads.")
        .choice("green", &["up", "down"], "Up as in Blender, Unity and glTF, or down as in Unreal.");
    let height = node(
        "normal_from_height",
        "Normal from Height",
        "Shades the surface as if it were raised by a height, using exact slopes.",
    )
    .aliases(&["bump", "height to normal"])
    .input("height_m", 0.0, "Anything that varies over the surface: noise, a texture, a formula.");
    vec![
        bending(map).output("tangent_space", "The map itself, from -1 to 1, with `strength` applied.").build(
            |n| {
                inputs!(n, rgb, strength, normal);
                let green = if n.text("green") == "up" { 1.0 } else { -1.0 };
                let bump = |rgb| unpacked(n.site, rgb) * (strength * [1.0, green]).join(1.0);
                let (aligned_rgb, axes) = aligned(n.site, rgb, -green);
                // A map's y is up, and a picture's is down.
                let in_picture = bump(aligned_rgb);
                let lean = (in_picture.pick("xy") * [1.0, -1.0]).transformed_by(&axes) * [1.0, -1.0];
                let bent = lean.join(in_picture.z()).transformed_by(&surface_frame(n.site, normal));
                outputs!(n, normal = bent.normalize(), tangent_space = bump(rgb));
            },
        ),
        bending(height).build(|n| {
            inputs!(n, height_m, strength, normal);
            let uphill = gradient(n.site, height_m);
            n.give("normal", (normal - across(uphill, normal) * strength).normalize());
        }),
        node(
            "normal_blend",
            "Normal Blend",
            "Lays the bumps of one normal over those of another, by turning the detail to follow the base.",
        )
        .aliases(&["reoriented normal", "rnm", "blend normals"])
        .port("base", PortKind::Width(3), Fallback::NORMAL, "The larger bumps.")
        .port("detail", PortKind::Width(3), Fallback::NORMAL, "The finer bumps.")
        .port("flat", PortKind::Width(3), Fallback::NORMAL, FLAT)
        .setting("normalize", SettingKind::Flag(true), "Whether the result is brought to length 1.")
        .output("normal", "")
        .build(|n| {
            inputs!(n, base, detail, flat);
            let (halfway, mirrored) = (base + flat, -detail.reflect(flat));
            let blended = halfway * (halfway.dot(mirrored) / halfway.dot(flat)) - mirrored;
            n.give("normal", if n.flag("normalize") { blended.normalize() } else { blended });
        }),
        node("normal_strength", "Normal Strength", "Makes the slopes of a normal gentler or steeper.")
            .aliases(&["flatten normal"])
            .normal()
            .input("strength", 0.5, "0 is flat, and 1 changes nothing.")
            .range(0.0, 2.0)
            .port(
                "flat",
                PortKind::Width(3),
                Fallback::Implied("rest normal", |site| site.rest_normal()),
                FLAT,
            )
            .output("normal", "A unit vector.")
            .build(|n| {
                inputs!(n, normal, strength, flat);
                n.give("normal", (normal + across(normal, flat) * (strength - 1.0)).normalize());
            }),
    ]
}
