//! Light on the surface.

use super::scene::{daylight, sky_color};
use super::site::Site;
use super::{Fallback, NodeType, PortKind, SettingKind, node};
use crate::ir::{Expr, Input};

/// The normal that would mirror the sun into the eye.
pub(super) fn half_vector<'a>(site: &Site<'a>) -> Expr<'a> {
    (site.view_direction() + site.input(Input::SunDirection)).normalize().named("halfway")
}

/// Schlick's approximation of reflectance, from that seen head on.
pub(super) fn schlick<'a>(head_on: Expr<'a>, cosine: Expr<'a>) -> Expr<'a> {
    let glance = (1.0 - cosine).saturate().named("glance");
    head_on.mix(1.0, glance.squared().squared() * glance)
}

/// Starts a node whose inputs are `color`, `normal` and `shadow`.
fn lit(name: &'static str, title: &'static str, doc: &'static str, srgb: [f64; 3]) -> NodeType {
    node(name, title, doc)
        .color("color", srgb, "")
        .normal()
        .input("shadow", 1.0, "1 in the sun and 0 in shade. Wire a Sun Shadow here.")
        .range(0.0, 1.0)
}

/// Ends a matte node with the function that gives its share of sunlight, from the cosine of the sun's angle.
fn matte(node: NodeType, share: for<'a> fn(&super::Build<'a>, Expr<'a>) -> Expr<'a>) -> NodeType {
    let sky = Fallback::Implied("sky light", |site| site.input(Input::AmbientColor));
    let node = node.port("ambient", PortKind::Width(3), sky, "The light that reaches every side.");
    node.output("value", "The lit colour.").output("share", "The share of sunlight alone.").build(move |n| {
        inputs!(n, color, normal, shadow, ambient);
        let site = n.site;
        let share = share(n, site.seen_side(normal).dot(site.input(Input::SunDirection))) * shadow;
        outputs!(n, value = color * (site.input(Input::SunColor) * share + ambient), share);
    })
}

fn ggx() -> NodeType {
    lit(
        "ggx",
        "GGX",
        "Physically based light from the sun and the sky, on anything from chalk to chrome.",
        [0.5; 3],
    )
    .aliases(&["pbr", "standard", "cook torrance", "metallic"])
    .input("roughness", 0.4, "From a mirror to matte.")
    .range(0.0, 1.0)
    .input("metallic", 0.0, "A metal tints its reflections, and has no matte light.")
    .range(0.0, 1.0)
    .input("reflectance", [0.04; 3], "What it mirrors head on, unless it is a metal. Water has 0.02.")
    .output("value", "The lit colour.")
    .output("sun", "The sun's highlight alone.")
    .output("sky", "The sky's reflection alone.")
    .build(|n| {
        inputs!(n, color, normal, shadow, roughness, metallic, reflectance);
        let site = n.site;
        let normal = site.seen_side(normal);
        let (view, halfway) = (site.view_direction(), half_vector(site));
        let (roughness, metallic) = (roughness.clamp(0.045, 1.0), metallic.saturate());
        let to_view = normal.dot(view).clamp(1e-4, 1.0);
        let arguments = [
            ("to_sun", normal.dot(site.input(Input::SunDirection)).saturate()),
            ("to_view", to_view),
            ("to_halfway", normal.dot(halfway).saturate()),
            ("variance", roughness.squared().squared()),
        ];
        let lobe = n.b.helper("ggx_lobe", arguments, |[to_sun, to_view, to_halfway, variance]| {
            let facets = variance / (1.0 - to_halfway.squared() + to_halfway.squared() * variance).squared();
            let [sun_spread, view_spread] = [to_sun, to_view].map(|c| variance.mix(1.0, c.squared()).sqrt());
            let visibility = 0.5 / (to_sun * view_spread + to_view * sun_spread);
            facets.named("facets") * visibility.named("visibility") * to_sun
        });
        let head_on = reflectance.mix(color, metallic).named("head_on");
        let highlight = site.input(Input::SunColor) * schlick(head_on, view.dot(halfway)) * (lobe * shadow);
        let mirrored = schlick(head_on, to_view).mix(head_on, roughness).named("mirrored");
        let matte = color * (1.0 - metallic) * daylight(site, n.get("normal"), shadow);
        let sky = sky_color((-view).reflect(normal), roughness) * mirrored;
        outputs!(n, value = matte * (1.0 - mirrored) + sky + highlight, sun = highlight, sky);
    })
}

pub fn nodes() -> Vec<NodeType> {
    const GREY: [f64; 3] = [0.8; 3];
    let lambert =
        lit("lambert", "Lambert", "Matte light from the sun and the sky.", GREY).aliases(&["diffuse"]);
    let half_lambert =
        lit("half_lambert", "Half-Lambert", "Soft matte light that wraps round to the far side.", GREY)
            .aliases(&["wrap lighting", "wrapped diffuse"]);
    let toon = lit("toon", "Toon Light", "Matte light in flat bands.", GREY)
        .aliases(&["cel shading", "banded"])
        .input("softness", 0.05, "The width of the edge between bands.")
        .range(0.0, 1.0)
        .setting("bands", SettingKind::Integer { default: 3, min: 2, max: 16 }, "Counting the unlit one.");
    vec![
        matte(lambert, |_, cosine| cosine.max(0.0)),
        matte(half_lambert, |_, cosine| cosine * 0.5 + 0.5),
        matte(toon, |n, cosine| {
            let steps = f64::from(n.integer("bands") - 1);
            let level = (cosine.saturate() * steps).named("level");
            let edge = (level - level.floor() - 0.5) / n.get("softness").clamp(1e-4, 1.0) + 0.5;
            (level.floor() + edge.smoothstep(0.0, 1.0)) / steps
        }),
        lit("blinn_phong", "Blinn-Phong", "The sun's highlight. Add it to a matte light.", [1.0; 3])
            .aliases(&["specular", "phong", "gloss"])
            .input("exponent", 100.0, "Higher is smaller and sharper.")
            .range(1.0, 1000.0)
            .input("intensity", 1.0, "")
            .range(0.0, 4.0)
            .value(|n| {
                inputs!(n, color, normal, shadow, exponent, intensity);
                let site = n.site;
                let normal = site.seen_side(normal);
                let highlight = normal.dot(half_vector(site)).saturate().pow(exponent.max(1e-3));
                let is_lit = normal.dot(site.input(Input::SunDirection)).smoothstep(0.0, 0.05);
                color * site.input(Input::SunColor) * (highlight * is_lit * shadow * intensity)
            }),
        ggx(),
    ]
}
