//! What lies behind and around the water.

use super::site::Site;
use super::texture::{sample, wired_or_builtin};
use super::uv::panorama_uv;
use super::{Fallback, NodeType, PortKind, node};
use crate::ir::{Expr, Fetch, Input, SceneRead};

/// Water with nothing behind it is this deep, wherever the far plane is.
const OPEN_WATER_M: f64 = 1000.0;
/// A level line of sight through a crest may end on a distant shore at the same height. That is no shallow,
/// so the depth is taken to be at least this share of the distance.
const LEAST_DEPTH_PER_M: f64 = 0.03;

const MIRRORED_VIEW: Fallback =
    Fallback::Implied("reflected view", |site| (-site.view_direction()).reflect(site.normal()));

pub(super) struct WaterDepth<'a> {
    /// The world position of what is behind the water.
    pub behind: Expr<'a>,
    pub vertical_m: Expr<'a>,
    pub ray_m: Expr<'a>,
}

/// How far this point of the surface is from what the scene shows at a screen UV.
pub(super) fn water_depth<'a>(site: &Site<'a>, screen_uv: Expr<'a>) -> WaterDepth<'a> {
    let behind = site.b.fetch(Fetch::Scene(SceneRead::Position), &[screen_uv]);
    let gap = site.position() - behind;
    let ray_m = gap.dot(site.view_direction()).abs();
    let vertical_m = gap.dot(site.rest_normal()).abs().max(ray_m * LEAST_DEPTH_PER_M);
    if screen_uv.value == site.screen_uv().value {
        [(behind, "behind"), (gap, "to_surface"), (ray_m, "along_ray_m")]
            .into_iter()
            .for_each(|(value, name)| site.b.label(value.value, &[name]));
    }
    WaterDepth { behind, vertical_m: vertical_m.min(OPEN_WATER_M), ray_m: ray_m.min(OPEN_WATER_M) }
}

pub(super) fn screen_uv_of<'a>(site: &Site<'a>, point: Expr<'a>) -> Expr<'a> {
    site.b.helper("screen_uv_of", [("point", point)], |[point]| {
        let [x, y, z, origin] = site.matrix(Input::ClipFromWorld);
        // Height comes last, so that points above one another share the rest.
        let level = (origin + x * point.x() + z * point.z()).named("level_clip");
        let clip = (level + y * point.y()).named("clip");
        clip.pick("xy") / clip.w().max(1e-4) * [0.5, -0.5] + 0.5
    })
}

pub(super) fn sun_visibility(position: Expr) -> Expr {
    let (b, read) =
        (position.builder, || position.builder.fetch(Fetch::Scene(SceneRead::Shadow), &[position]));
    if position.value == b.input(Input::Position).value { b.in_common(read).named("sunlit") } else { read() }
}

pub(super) fn sky_color<'a>(direction: Expr<'a>, blur: Expr<'a>) -> Expr<'a> {
    direction.builder.fetch(Fetch::Scene(SceneRead::Sky), &[direction, blur])
}

/// What a matte white surface shows under the sun and the sky.
pub(super) fn daylight<'a>(site: &Site<'a>, normal: Expr<'a>, shadow: Expr<'a>) -> Expr<'a> {
    let facing = site.seen_side(normal).dot(site.input(Input::SunDirection)).max(0.0).named("facing_sun");
    (site.input(Input::SunColor) * (facing * shadow) + site.input(Input::AmbientColor)).named("daylight")
}

fn depths() -> Vec<NodeType> {
    vec![
        node("depth_fade", "Depth Fade", "0 where the water meets something, rising to 1 as it gets deeper.")
            .aliases(&["depth blend", "soft particle", "shore", "proximity fade"])
            .input("distance_m", 1.0, "The depth at which it reaches 1.")
            .range(0.0, 10.0)
            .choice(
                "measure",
                &["vertical", "ray"],
                "Straight down, so that shores stay put, or along the line of sight.",
            )
            .output("fade", "From 0 to 1.")
            .output("depth_m", "The depth itself.")
            .build(|n| {
                let depth = water_depth(n.site, n.site.screen_uv());
                let depth_m = if n.text("measure") == "ray" { depth.ray_m } else { depth.vertical_m };
                outputs!(n, fade = (depth_m / n.get("distance_m").max(1e-6)).saturate(), depth_m);
            }),
        node(
            "water_depth",
            "Water Depth",
            "How much water there is behind this pixel, in metres, under any camera. Open water is 1000 m deep.",
        )
        .aliases(&["thickness", "depth difference"])
        .output("vertical_m", "Straight down. Use it for shores, which then stay put as the camera moves.")
        .output("ray_m", "Along the line of sight. Use it for absorption.")
        .build(|n| {
            let depth = water_depth(n.site, n.site.screen_uv());
            outputs!(n, vertical_m = depth.vertical_m, ray_m = depth.ray_m);
        }),
    ]
}

fn pictures() -> Vec<NodeType> {
    let at_pixel = |name, title, doc| {
        node(name, title, doc).port(
            "screen_uv",
            PortKind::Width(2),
            Fallback::SCREEN_UV,
            "Where on the screen to look.",
        )
    };
    let read = |name, title, doc, read: SceneRead| {
        at_pixel(name, title, doc).value(move |n| n.b.fetch(Fetch::Scene(read), &[n.get("screen_uv")]))
    };
    vec![
        read("scene_color", "Scene Colour", "The scene as drawn before the water.", SceneRead::Color),
        read(
            "scene_normal",
            "Scene Normal",
            "The world normal of what is behind the water.",
            SceneRead::Normal,
        ),
        read(
            "scene_position",
            "Scene Position",
            "Where in the world the thing behind the water is.",
            SceneRead::Position,
        ),
        at_pixel(
            "scene_depth",
            "Scene Depth",
            "How far in front of the camera the thing behind the water is, in metres.",
        )
        .aliases(&["eye depth", "linear depth"])
        .output("eye_m", "Along the camera's axis.")
        .build(|n| {
            let behind = water_depth(n.site, n.get("screen_uv")).behind.join(1.0);
            n.give("eye_m", -behind.transformed_by(&n.site.matrix(Input::ViewFromWorld)).z());
        }),
    ]
}

fn air() -> Vec<NodeType> {
    let looking = |node: NodeType| {
        node.port("direction", PortKind::Width(3), MIRRORED_VIEW, "The way to look, in world space.")
            .input("blur", 0.0, "From sharp to an even glow.")
            .range(0.0, 1.0)
    };
    let sky_blend = node("sky_blend", "Sky Blend", "Fades between two panoramas, as from day to dusk.")
        .aliases(&["skybox blend", "two skies", "equirectangular"])
        .port("a", PortKind::Texture, Fallback::Absent, "An equirectangular image. Left empty, a day sky.")
        .port("b", PortKind::Texture, Fallback::Absent, "Another. Left empty, a sky at dusk.")
        .input("t", 0.5, "0 shows `a`, and 1 shows `b`.")
        .range(0.0, 1.0);
    vec![
        looking(node("sky", "Sky", "The scene's sky in some direction, without the sun's disc."))
            .aliases(&["skybox", "cubemap", "environment"])
            .value(|n| sky_color(n.get("direction"), n.get("blur").saturate())),
        looking(sky_blend).value(|n| {
            let [u, v] = panorama_uv(n.get("direction"));
            let [a, b] = [("a", "day_sky"), ("b", "dusk_sky")].map(|(port, builtin)| {
                let image = wired_or_builtin(n, port, builtin);
                let rows = n.b.fetch(Fetch::Size(image), &[]).y();
                // A chosen level has no seam where the angle wraps, and the poles keep off each other's rows.
                let level = n.get("blur").saturate() * (rows / 4.0).max(1.0).ln();
                let half_row = (0.5 * level.exp() / rows).min(0.5);
                let uv = u.join(v.clamp(half_row, 1.0 - half_row));
                sample(n.site, image, uv, Some(level / 2.0_f64.ln())).pick("xyz")
            });
            a.mix(b, n.get("t").saturate())
        }),
        node("shadow", "Sun Shadow", "1 where the sun reaches a point, and 0 in shade.")
            .aliases(&["light attenuation", "shadow map"])
            .port("position", PortKind::Width(3), Fallback::POSITION, "In the world.")
            .value(|n| sun_visibility(n.get("position"))),
        node(
            "fog",
            "Fog",
            "Fades a colour into the horizon with distance, as the scenery does. Use it last.",
        )
        .aliases(&["haze", "aerial perspective", "mist"])
        .color("color", [0.02, 0.2, 0.3], "")
        .input("density", 1.0, "Multiplies the scene's haze.")
        .range(0.0, 10.0)
        .output("color", "")
        .output("amount", "From 0 nearby to 1 far away.")
        .output("haze", "The colour of the haze.")
        .build(|n| {
            inputs!(n, color, density);
            let site = n.site;
            let distance_m = site.camera_distance_m();
            let amount = 1.0 - (-distance_m * site.input(Input::FogDensity) * density.max(0.0)).exp();
            let haze = sky_color(-site.view_direction(), n.b.float(0.0)).named("haze_color");
            outputs!(n, color = color.mix(haze, amount), amount, haze);
        }),
    ]
}

pub fn nodes() -> Vec<NodeType> {
    [depths(), pictures(), air()].concat()
}
