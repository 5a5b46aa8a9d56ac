//! Light that has been through the water.

use super::{WATER_IOR, along_and_across, sample_tile};
use crate::ir::{Expr, Fetch, Input, SceneRead};
use crate::nodes::scene::{daylight, screen_uv_of, sun_visibility, water_depth};
use crate::nodes::site::Site;
use crate::nodes::texture::builtin_texture;
use crate::nodes::{Fallback, NodeType, PortKind, node};
use crate::texture::builtin::CAUSTICS_MEAN;

pub const SCENE_COLOR: Fallback = Fallback::Implied("scene colour", |site| scene_color(site.screen_uv()));

fn scene_color(screen_uv: Expr) -> Expr {
    screen_uv.builder.fetch(Fetch::Scene(SceneRead::Color), &[screen_uv])
}

/// The cosine of a ray's angle from the vertical under water, from that in the air. Snell's law.
fn cosine_under_water(cosine: Expr) -> Expr {
    (1.0 - (1.0 - cosine.squared()) / WATER_IOR.powi(2)).sqrt()
}

fn refraction() -> NodeType {
    node(
        "refraction",
        "Refraction",
        "What lies under the water, bent by the waves. It never picks up anything in front of the water or \
         above it.",
    )
    .aliases(&["distortion", "grab pass", "see through"])
    .input("strength", 1.0, "At 1 things sway about as much as under real water.")
    .range(0.0, 3.0)
    .normal()
    .output("color", "What is seen, before the water tints it.")
    .output("distance_m", "How far the bent ray runs through the water.")
    .output("depth_m", "How far below the surface it ends.")
    .output("bed", "Where it ends, in the world.")
    .build(|n| {
        /// Deeper things sway no more than this, or they would fall apart.
        const DEEPEST_SWAY_M: f64 = 2.0;
        inputs!(n, strength, normal);
        let site = n.site;
        let (here, up) = (site.screen_uv(), site.rest_normal());
        let straight = water_depth(site, here);
        let reach_m =
            (straight.ray_m.min(DEEPEST_SWAY_M) * strength * (1.0 - 1.0 / WATER_IOR)).named("reach_m");
        let sway_m = ((up - normal) * reach_m).named("sway_m");
        let shift = (screen_uv_of(site, site.position() + sway_m) - screen_uv_of(site, site.position()))
            .named("shift_uv");
        // The shift dies away at the picture's edge, beyond which nothing is known.
        let margin = (here.min(1.0 - here) * 25.0).saturate().named("margin");
        // The middle of a pixel, so that the colour is that of the depth that was tested, and no neighbour's.
        let size = site.input(Input::ViewportSize);
        let bent_uv = ((((here + shift * margin) * size).floor() + 0.5) / size).named("bent_uv");
        let bent = water_depth(site, bent_uv);
        let to_surface = (site.position() - bent.behind.named("bent_bed")).named("bent_to_surface");
        let is_under =
            (to_surface.dot(site.view_direction()).gt(0.0) & to_surface.dot(up).gt(0.0)).named("is_under");
        let depth_m = is_under.select(bent.vertical_m, straight.vertical_m);
        outputs!(
            n,
            color = scene_color(is_under.select(bent_uv, here)),
            distance_m = depth_m / cosine_under_water(site.view_direction().dot(up)),
            depth_m,
            bed = is_under.select(bent.behind, straight.behind)
        );
    })
}

fn absorption() -> NodeType {
    let ray = Fallback::Implied("ray length", |site| water_depth(site, site.screen_uv()).ray_m);
    node(
        "absorption",
        "Absorption",
        "The colour of the water itself. By the Beer-Lambert law it takes light from what lies behind, red \
         first, and puts its own scattered light in its place.",
    )
    .aliases(&["beer lambert", "extinction", "scattering", "underwater fog", "water colour"])
    .port("behind", PortKind::Color(3), SCENE_COLOR, "What is seen through the water.")
    .color("tint", [0.35, 0.8, 0.85], "What white light becomes after `clarity_m` of water.")
    .input("clarity_m", 4.0, "Larger is clearer.")
    .range(0.1, 30.0)
    .color("deep", [0.02, 0.2, 0.3], "The colour of water too deep to see through.")
    .port("distance_m", PortKind::Width(1), ray, "The light's way from the bed to the eye.")
    .vertical_depth("Its way down to the bed.")
    .normal()
    .sunlit()
    .output("color", "")
    .output("transmittance", "The share of each colour that gets through.")
    .build(|n| {
        inputs!(n, behind, tint, clarity_m, deep, distance_m, depth_m, normal, shadow);
        let per_m = tint.clamp(1e-4, 0.999).ln() / clarity_m.max(1e-3);
        let transmittance =
            (per_m * (distance_m + depth_m).max(0.0).named("path_m")).exp().named("transmittance");
        // Light scatters in from all round a shadow, so that one only dims the water.
        let scattered = (deep * daylight(n.site, normal, 0.45 + 0.55 * shadow)).named("scattered");
        outputs!(n, color = scattered.mix(behind, transmittance), transmittance);
    })
}

/// Where the sunlight that reaches a point under water came through the surface.
fn entry_point<'a>(site: &Site<'a>, bed: Expr<'a>, depth_m: Expr<'a>) -> Expr<'a> {
    let sun = site.input(Input::SunDirection);
    bed.pick("xz") + sun.pick("xz") * (depth_m / (WATER_IOR * cosine_under_water(sun.y())))
}

fn caustics() -> NodeType {
    let bed = Fallback::Implied("scene position", |site| water_depth(site, site.screen_uv()).behind);
    node(
        "caustics",
        "Caustics",
        "The net of sunlight that ripples focus on the bed. There is none in shadow.",
    )
    .aliases(&["light pattern", "sun net"])
    .port("color", PortKind::Color(3), SCENE_COLOR, "The bed, as Refraction gives it.")
    .port("bed", PortKind::Width(3), bed, "Its position in the world.")
    .input("strength", 1.0, "")
    .range(0.0, 2.0)
    .input("size_m", 0.5, "The width of a mesh of the net.")
    .range(0.05, 3.0)
    .input("speed", 1.0, "")
    .range(0.0, 3.0)
    .time()
    .output("color", "The bed with the net on it.")
    .output("light", "What the bed was multiplied by. It averages about 1.")
    .build(|n| {
        inputs!(n, color, bed, strength, size_m, speed, time);
        let site = n.site;
        let (image, noise) = (builtin_texture(n, "caustics"), builtin_texture(n, "noise"));
        let depth_m = (site.position().y() - bed.y()).clamp(0.0, 100.0).named("bed_depth_m");
        let tile_m = size_m.max(1e-3) * 9.0;
        let point = (entry_point(site, bed, depth_m) / tile_m).named("caustic_point");
        let clock = time * speed;
        // A slow swell bends the nets and dims them in patches, so that they writhe and never repeat.
        let swell = sample_tile(site, noise, point * 0.27 + clock * [-0.021, 0.013], tile_m / 0.27) - 0.5;
        let swell = swell.named("swell");
        let first = sample_tile(site, image, point + swell.pick("xy") * 0.2 + clock * [0.023, 0.011], tile_m)
            .named("first_net");

        let turned =
            along_and_across(point, n.b.floats(&[0.62, 0.55])).named("turned_point") + swell.pick("yz") * 0.2;
        let second = sample_tile(site, image, turned - clock * [0.013, 0.021], tile_m).named("second_net");
        let net = first.mix(second, (0.5 + 1.8 * swell.z()).saturate()).pick("xyz")
            / f64::from(CAUSTICS_MEAN)
            - 1.0;
        // Light needs some depth to come to a focus, and blurs again beyond it.
        let focus = (depth_m.smoothstep(0.0, 0.7) / (1.0 + 0.08 * depth_m.squared())
            * (1.0 + 2.2 * swell.x()))
        .named("focus");
        let sun = (site.input(Input::SunColor).y() * site.input(Input::SunDirection).y().max(0.0))
            .named("sunlight");
        let sunny = (sun / (sun + site.input(Input::AmbientColor).y()) * sun_visibility(bed)).named("sunny");
        let light = (1.0 + net * (strength * focus * sunny)).max(0.0);
        outputs!(n, color = color * light, light);
    })
}

fn crest_glow() -> NodeType {
    node(
        "crest_glow",
        "Crest Glow",
        "Light that shines through the thin tops of waves, most of all towards the sun. Add it to the water's \
         colour.",
    )
    .aliases(&["subsurface", "sss", "translucency"])
    .color("color", [0.1, 0.6, 0.55], "")
    .input("strength", 1.0, "")
    .range(0.0, 3.0)
    .input("height_m", 0.8, "The waves' height from trough to crest.")
    .range(0.05, 8.0)
    .normal()
    .sunlit()
    .value(|n| {
        inputs!(n, color, strength, height_m, normal, shadow);
let site = n.site;
        let (view, sun, up) = (site.view_direction(), site.input(Input::SunDirection), site.rest_normal());
        let lift_m = (site.position() - site.rest_position()).dot(up);
        let thin = (0.45 + 0.7 * lift_m / height_m.max(1e-3)).saturate().named("crest").squared().named("thin");
        // The eye looks into a crest through the face that leans towards it, and from a low angle.
        let level = (1.0 - view.dot(up).abs()).named("grazing");
        let leaning = ((0.25 + 3.0 * (normal - up).dot(view)).saturate() * (0.3 + 0.7 * level.squared())).named("leaning");
        let backlit = (0.5 - 0.5 * view.dot(sun)).named("towards_sun").squared().named("backlit");
        let sunlight = (site.input(Input::SunColor) * ((0.15 + 0.5 * backlit) * shadow)).named("sunlight");
        color * (sunlight + 0.5 * site.input(Input::AmbientColor)) * (thin * leaning * strength)
    })
}

pub fn nodes() -> Vec<NodeType> {
    vec![refraction(), absorption(), caustics(), crest_glow()]
}
