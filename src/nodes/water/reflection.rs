//! Light that bounces off the water.

use super::{WATER_IOR, variance_from_roughness};
use crate::ir::{Expr, Fetch, Input, SceneRead};
use crate::nodes::build::Build;
use crate::nodes::lighting::{half_vector, schlick};
use crate::nodes::noise::{hash, random_pair};
use crate::nodes::scene::{screen_uv_of, sky_color};
use crate::nodes::site::Site;
use crate::nodes::{Fallback, NodeType, PortKind, node};

/// The mean normal of the facets that the eye can see. At a low angle those lean towards it, which is why
/// a rough sea is darker than the sky at the horizon.
fn visible_normal<'a>(site: &Site<'a>, normal: Expr<'a>, slope_variance: Expr<'a>) -> Expr<'a> {
    let normal = site.seen_side(normal);
    let arguments = [("normal", normal), ("view", site.view_direction()), ("slope_variance", slope_variance)];
    site.b.helper("visible_normal", arguments, |[normal, view, slope_variance]| {
        let facing = normal.dot(view).named("facing");
        let mean_facing = (facing.squared() + 0.8 * slope_variance).sqrt();
        (normal + view * (mean_facing - facing)).normalize()
    })
}

/// The slope variance of a roughness, which is first kept within 0 to 1.
fn slope_variance(roughness: Expr) -> Expr {
    variance_from_roughness(roughness.kept_above(0.0)).min(1.0).named("slope_variance")
}

/// The reflected ray. On level water, one that would go down meets the next wave, and comes up again.
fn bounce<'a>(site: &Site<'a>, normal: Expr<'a>) -> Expr<'a> {
    let arguments =
        [("normal", normal), ("view", site.view_direction()), ("up", site.seen_side(site.rest_normal()))];
    site.b.helper("bounce", arguments, |[normal, view, up]| {
        let ray = (normal * (2.0 * normal.dot(view)) - view).named("ray");
        site.b.compose(&[ray.x(), up.y().gt(0.999).select(ray.y().abs(), ray.y()), ray.z()])
    })
}

fn reflected_sky<'a>(site: &Site<'a>, normal: Expr<'a>, roughness: Expr<'a>) -> Expr<'a> {
    let ray = bounce(site, visible_normal(site, normal, slope_variance(roughness))).named("sky_ray");
    sky_color(ray, 0.6 * roughness.smoothstep(0.05, 0.3))
}

fn water_fresnel() -> NodeType {
    node(
        "water_fresnel",
        "Water Fresnel",
        "The share of light that the surface reflects: 2% looking straight down, and all of it at a glance. \
         Lerp from the water's colour to its reflection by it.",
    )
    .aliases(&["index of refraction", "ior", "dielectric", "reflectance"])
    .input("ior", WATER_IOR, "The index of refraction.")
    .range(1.0, 2.5)
    .normal()
    .roughness()
    .value(|n| {
        inputs!(n, ior, normal, roughness);
        let cosine =
            visible_normal(n.site, normal, slope_variance(roughness)).dot(n.site.view_direction()).saturate();
        n.b.helper(
            "dielectric_fresnel",
            [("cosine", cosine), ("ior", ior.clamp(1e-3, 100.0))],
            |[cosine, ior]| {
                // Kept off zero, which spares both divisions their guards.
                let g = (ior.squared() - 1.0 + cosine.squared()).max(1e-12).sqrt().named("g");
                let across = ((cosine - g) / (cosine + g)).named("across");
                let along = ((ior.squared() * cosine - g) / (ior.squared() * cosine + g)).named("along");
                0.5 * (across.squared() + along.squared())
            },
        )
    })
}

fn sky_reflection() -> NodeType {
    node("sky_reflection", "Sky Reflection", "The sky as the water mirrors it, blurred by roughness.")
        .aliases(&["environment", "reflection probe"])
        .normal()
        .roughness()
        .value(|n| reflected_sky(n.site, n.get("normal"), n.get("roughness")))
}

fn planar_reflection() -> NodeType {
    node(
        "planar_reflection",
        "Planar Reflection",
        "The scene and the floaters as the water mirrors them, with the sky behind.",
    )
    .aliases(&["mirror", "scene reflection"])
    .input("reach_m", 3.0, "How far off the mirrored things are taken to be. Further breaks them up more.")
    .range(0.0, 50.0)
    .normal()
    .roughness()
    .port(
        "sky",
        PortKind::Color(3),
        Fallback::Absent,
        "What shows where nothing else does. Left empty, the sky.",
    )
    .output("color", "")
    .output("coverage", "1 on mirrored things, and 0 on the sky.")
    .build(|n| {
        inputs!(n, reach_m, normal, roughness);
        let site = n.site;
        let sky = n.optional("sky").unwrap_or_else(|| reflected_sky(site, normal, roughness).named("sky"));
        // Far water mirrors things that are far from it too.
        let distance_m = site.camera_distance_m();
        let reach_m = (reach_m.max(0.0) + distance_m * (distance_m / 120.0).min(1.0)).named("far_reach_m");
        let ray = bounce(site, visible_normal(site, normal, 0.4096 * slope_variance(roughness)))
            .named("mirror_ray");
        // Bent further than this, far water would mirror things that are in front of it.
        let level_rise = site.view_direction().y();
        let most_bend_m = (0.25 * level_rise.abs() * (distance_m + reach_m)).max(1e-3).named("most_bend_m");
        let met = (site.position() + ray * reach_m).named("met");
        let image_of = |rise: Expr<'_>, name: &str| {
            let bend = ((site.b.expr(rise.value) - level_rise) * reach_m).named(name);
            let rise_m = (level_rise * reach_m).named("level_rise_m")
                + bend * most_bend_m / (most_bend_m + bend.abs());
            let mirrored_y = (2.0 * site.rest_position().y() - site.position().y()).named("image_y") - rise_m;
            screen_uv_of(site, site.b.compose(&[met.x(), mirrored_y, met.z()]))
        };
        let middle = image_of(ray.y(), "bend_m").named("mirror_uv");
        // Roughness smears a reflection towards the eye, and hardly at all sideways.
        let smear = (image_of(ray.y() + roughness.squared() * 0.35, "rough_bend_m") - middle).named("smear");
        let [near, mid, far] = [(middle - smear, "near"), (middle, "middle"), (middle + smear, "far")]
            .map(|(uv, name)| n.b.fetch(Fetch::Scene(SceneRead::Reflection), &[uv]).named(name))
            .map(|texel| (texel.pick("xyz") * texel.w()).join(texel.w()));
        // Three taps cannot spread a far thing over as much rough water as it should be, so it fades instead.
        let kept = (1.0 / (1.0 + 6.0 * variance_from_roughness(roughness) * reach_m)).named("kept");
        let mirrored = ((near + mid + far).named("taps") * (kept / 3.0)).named("mirrored");
        outputs!(n, color = sky * (1.0 - mirrored.w()) + mirrored.pick("xyz"), coverage = mirrored.w());
    })
}

/// Sparse points a pixel or two across, which average 1: those of the unseen facets that catch the sun.
fn twinkle<'a>(n: &Build<'a>, normal: Expr<'a>, time: Expr<'a>) -> Expr<'a> {
    let pixel = n.site.input(Input::ScreenPosition);
    let cell = (pixel * [0.4, 0.8] + normal.pick("xz") * 30.0).named("spark_cell");
    let random = random_pair(hash(cell.floor().to_uint()).named("spark_bits")).named("spark");
    let flash = ((random.x() + time * 1.1).fract() * 2.0 - 1.0).named("spark_age").squared().named("flash");
    flash.squared() * random.y() * 10.0
}

fn sun_glitter() -> NodeType {
    /// The slope variance that spreads a point of light as wide as the sun's disc, and a little more.
    const DISC_VARIANCE: f64 = 1e-4;
    node(
        "sun_glitter",
        "Sun Glitter",
        "The sun or the moon on the water: sparks nearby, which merge into a path far away. Add it last.",
    )
    .aliases(&["specular", "sparkle", "glint", "moon path"])
    .input("strength", 1.0, "")
    .range(0.0, 3.0)
    .input("limit", 6.0, "The brightest spark, as a multiple of sunlit white.")
    .range(0.5, 50.0)
    .input("sparkle", 0.8, "Breaks the light on rough water into twinkling points.")
    .range(0.0, 1.0)
    .normal()
    .roughness()
    .sunlit()
    .time()
    .value(|n| {
        inputs!(n, strength, limit, sparkle, normal, roughness, shadow, time);
        let site = n.site;
        let arguments = [
            ("normal", site.seen_side(normal)),
            ("view", site.view_direction()),
            ("halfway", half_vector(site)),
            ("variance", slope_variance(roughness) + DISC_VARIANCE),
        ];
        // The slopes of real water are Gaussian but for a few steep ones, so sparks have hardly any halo.
        let glint = n.b.helper("glint", arguments, |[normal, view, halfway, variance]| {
            let aligned = normal.dot(halfway).max(1e-3).named("cosine").squared().named("aligned");
            let narrowness = (1.0 / (aligned * variance)).named("narrowness");
            let wide = ((aligned - 1.0) * 0.25 * narrowness).exp().named("wide");
            let facets = (0.22 * wide.squared().squared() + 0.0075 * wide) * narrowness.squared() * variance;
            let per_facing = 1.0 / (normal.dot(view).squared() + variance).sqrt();
            facets.named("facets") * schlick(n.b.float(0.02), view.dot(halfway)) * per_facing
        });
        // The true range, from the path's edge to its core, is more than a picture can hold.
        // It is never negative. `abs` is free on a GPU, and spares the root its guard.
        let glint = (glint.named("true_glint") / (1.0 + 1.5 * glint.abs().sqrt())).named("eased_glint");
        let grain = (sparkle.saturate() * (roughness * 5.0 - 0.4).saturate()
            / (1.0 + site.footprint_m() / 40.0))
            .named("grain");
        let glint =
            (glint * strength.max(0.0) * (1.0 + grain * (twinkle(n, normal, time) - 1.0))).named("sparkling");
        site.input(Input::SunColor) * (shadow * glint / (1.0 + glint.abs() / limit.max(1e-3)))
    })
}

pub fn nodes() -> Vec<NodeType> {
    vec![water_fresnel(), sky_reflection(), planar_reflection(), sun_glitter()]
}
