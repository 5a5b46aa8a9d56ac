//! Bending the way the surface faces, without moving it.

use super::definition::{Fallback, NodeType, PortKind, SettingKind, node};
use super::site::Site;
use crate::ir::Expr;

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
        .input("rgb", [0.5, 0.5, 1.0], "From a Texture node whose `content` is `data`.")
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
                let [rgb, strength, normal] = n.inputs();
                let green = if n.text("green") == "up" { 1.0 } else { -1.0 };
                let bump = (rgb * 2.0 - 1.0) * (strength * [1.0, green]).join(1.0);
                n.give([bump.transformed_by(&surface_frame(n.site, normal)).normalize(), bump]);
            },
        ),
        bending(height).build(|n| {
            let [height_m, strength, normal] = n.inputs();
            let ([per_u, per_v], [along_u, along_v]) = (n.site.slopes(height_m), n.site.rest_tangents());
            let uphill = along_u * per_u + along_v * per_v;
            n.give([(normal - across(uphill, normal) * strength).normalize()]);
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
            let [base, detail, flat] = n.inputs();
            let (halfway, mirrored) = (base + flat, -detail.reflect(flat));
            let blended = halfway * (halfway.dot(mirrored) / halfway.dot(flat)) - mirrored;
            n.give([if n.flag("normalize") { blended.normalize() } else { blended }]);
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
                let [normal, strength, flat] = n.inputs();
                n.give([(normal + across(normal, flat) * (strength - 1.0)).normalize()]);
            }),
    ]
}
