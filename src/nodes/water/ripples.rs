//! Detail too fine for the mesh: wind ripples and rain.

use std::f64::consts::{LOG2_E, TAU};

use super::charts::{Chart, blended, carried_charts};
use super::{
    GRAVITY_M_S2, along_and_across, heading, pixel_m, pixel_octave, roughness_from_variance, sample_tile,
    variance_from_roughness,
};
use crate::ir::{Expr, jump};
use crate::nodes::noise::{hash, random_pair};
use crate::nodes::normals::gradient;
use crate::nodes::texture::{builtin_texture, sample};
use crate::nodes::{NodeType, SettingKind, node};
use crate::texture::builtin::{RIPPLE_CYCLES, RIPPLE_DEVIATION};

/// Each layer's name, its size, and its angle from the wind. No two share a ratio or an axis, so no grid shows.
const LAYERS: [(&str, f64, f64); 4] =
    [("large", 1.0, 0.35), ("medium", 0.383, -0.52), ("small", 0.139, 0.13), ("tiny", 0.0531, -0.95)];
/// The root mean square slope at a strength of 1: that of a sea in a fresh breeze.
const FULL_SLOPE: f64 = 0.25;

/// The vector that points up a slope, given along two tangents.
fn uphill<'a>([along_u, along_v]: [Expr<'a>; 2], slope: Expr<'a>) -> Expr<'a> {
    // On level water the tangents are axes, whose zeros fold away one component at a time.
    slope.builder.compose(&[0, 1, 2].map(|axis| along_u.at(axis) * slope.x() + along_v.at(axis) * slope.y()))
}

fn ripples() -> NodeType {
    node(
        "ripples",
        "Ripples",
        "Wind ripples in the normal, in layers of unrelated sizes that never visibly repeat. Far away they \
         become `roughness`. With no `position`, they ride the current.",
    )
    .aliases(&["detail normal", "chop", "wavelets", "bump"])
    .input("strength", 0.5, "0.1 is a breath of air, and 1 a fresh breeze.")
    .range(0.0, 1.5)
    .input("size_m", 1.5, "The longest wavelength.")
    .range(0.1, 10.0)
    .input("direction", [0.6, 0.8], "The way the wind blows, as x and z.")
    .input("speed", 0.6, "At 1 they move as fast as real ones.")
    .range(0.0, 2.0)
    .input("gusts", 0.5, "Breaks them into ruffled and calm patches.")
    .range(0.0, 1.0)
    .normal()
    .roughness()
    .pattern_position()
    .time()
    .setting("layers", SettingKind::Integer { default: 3, min: 1, max: 4 }, "Each adds finer ripples.")
    .output("normal", "The rippled normal.")
    .output("roughness", "What came in, with the ripples that are too small to draw here.")
    .build(|n| {
        inputs!(n, strength, size_m, direction, speed, gusts, normal, roughness, time);
        let (field, noise) = (builtin_texture(n, "ripple_field"), builtin_texture(n, "noise"));
        let layers = &LAYERS[..n.integer("layers") as usize];
        let [longest_cycles, shortest_cycles] = RIPPLE_CYCLES.map(f64::from);
        let (size_m, downwind) = (size_m.clamp(1e-3, 1e4), direction.y().atan2(direction.x()));

        let (mut tilted, mut variance) = (normal, variance_from_roughness(roughness));
        for Chart { position, tangents, share } in carried_charts(n).0 {
            let drifted =
                along_and_across(position, heading(downwind)).named("downwind_m") - time * speed * [1.5, 0.0];
            let weather = sample(n.site, noise, drifted / (size_m * [130.0, 190.0]), None).named("weather");
            let ruffle = (1.0 + gusts * (weather.x() * 6.0 - 3.0).clamp(-1.0, 0.7)).max(0.0).named("ruffle");
            let slope_per_layer =
                (strength * (FULL_SLOPE / (layers.len() as f64).sqrt()) * ruffle).named("slope");

            let (mut slope, mut faded) = (n.b.floats(&[0.0; 2]), n.b.float(0.0));
            for (index, &(layer, scale, turn)) in layers.iter().enumerate() {
                let named =
                    |value: Expr<'_>, noun: &str| n.b.expr(value.named(&format!("{layer}_{noun}")).value);
                let (tile_m, axis) = (size_m * (scale * longest_cycles), heading(downwind + turn));
                let wavenumber = TAU * (longest_cycles * shortest_cycles).sqrt() / tile_m;
                // In deep water a group of waves moves at half the speed of the crests that run through it.
                let half_rad_s = 0.5 * speed * (GRAVITY_M_S2 * wavenumber).sqrt();
                let travelled = named(along_and_across(position, axis), "m")
                    - time * (half_rad_s / wavenumber) * [1.0, 0.0];
                let octave = pixel_octave(n.site) - tile_m.ln() * LOG2_E;

                let texel = named(
                    sample_tile(n.site, field, named((travelled / tile_m).wrap_time(1.0), "uv"), tile_m)
                        - 0.5,
                    "ripple",
                );
                // The phase wanders from place to place, so that no tile is like its neighbour.
                let phase = heading(named(
                    (time * half_rad_s + weather.at(1 + index as u8 % 2) * 30.0).wrap_time(TAU),
                    "phase",
                ));
                let local = named(texel.pick("xy") * phase.x() + texel.pick("zw") * phase.y(), "wave");
                slope = slope + named(axis * local.x() + (-axis.y()).join(axis.x()) * local.y(), "slope");
                // Filtering takes half of a ripple's variance at five texels a wavelength.
                let lost_octaves = octave + (5.0 * shortest_cycles).log2();
                faded = faded
                    + named((lost_octaves / (shortest_cycles / longest_cycles).log2()).saturate(), "faded");
            }
            let slope = (slope * (slope_per_layer / f64::from(RIPPLE_DEVIATION))).named("ripple_slope");
            // Unrelated ripples add in variance, so they are as strong where charts meet as anywhere.
            tilted = tilted - uphill(tangents, slope * share.sqrt());
            variance = variance + slope_per_layer.squared() * faded * share;
        }
        outputs!(n, normal = tilted.normalize(), roughness = roughness_from_variance(variance));
    })
}

fn rain_ripples() -> NodeType {
    /// Drops fall in new places until this many have fallen in a cell.
    const GENERATIONS: f64 = 256.0;
    /// How far a ring spreads, in cells. It stays inside its own, so a pixel need not look at the neighbours.
    const REACH: f64 = 0.36;
    node("rain_ripples", "Rain Ripples", "Rings that spread from raindrops.")
        .aliases(&["drops", "rings", "puddle"])
        .input("amount", 0.7, "From no rain to a downpour.")
        .range(0.0, 1.0)
        .input("radius_m", 0.35, "How far a ring spreads.")
        .range(0.05, 2.0)
        .input("life_s", 1.3, "How long a ring lasts.")
        .range(0.2, 4.0)
        .input("strength", 0.5, "The slope of a young ring.")
        .range(0.0, 1.0)
        .normal()
        .roughness()
        .pattern_position()
        .time()
        .setting("layers", SettingKind::Integer { default: 4, min: 1, max: 8 }, "How many rings may overlap.")
        .output("normal", "The rippled normal.")
        .output("roughness", "What came in, with the rings that are too small to draw here.")
        .output("height_m", "The height of the rings.")
        .build(|n| {
            const CRESTS: f64 = 5.0;
            inputs!(n, amount, radius_m, life_s, strength, normal, roughness, time);
            let radius_m = radius_m.clamp(1e-3, 1e4).named("ring_m");
            let rings = blended(n, |position| {
                let arguments = [
                    ("point", position * (REACH / radius_m).named("cells_per_m")),
                    ("clock", (time / life_s.max(1e-3)).wrap_time(GENERATIONS)),
                ];
                let [rings] =
                    n.b.sum("rain_rings", n.integer("layers"), arguments, |layer, [point, clock]| {
                        let point = (along_and_across(point, heading(layer * 1.1 + 0.4).named("axis"))
                            + (layer * 37.3).named("shift"))
                        .named("point");
                        let corner = jump::floor(point).named("corner");
                        let clock = (clock + random_pair(hash(corner.to_uint())).x()).named("cell_clock");
                        let generation =
                            ((clock.floor() / GENERATIONS).fract() * GENERATIONS).named("generation");
                        let drop = random_pair(hash((corner + (generation + 1.0) * [37.0, 101.0]).to_uint()))
                            .named("drop");
                        let falls = ((amount - (drop.x() * 61.0).fract()) * 20.0).saturate().named("falls");
                        let age = (clock - clock.floor()).named("age");
                        let distance = (point - corner - REACH - drop * (1.0 - 2.0 * REACH))
                            .named("from_drop")
                            .length()
                            .named("radius")
                            / REACH;
                        // 0 at the front of the train of rings, and 1 at its back.
                        let behind = ((age - distance) * 2.0).saturate().named("behind");
                        let train = (4.0 * behind * (1.0 - behind)).named("envelope").squared()
                            * (behind * (0.5 * CRESTS * TAU)).named("ring_phase").sin();
                        [("height", train * (1.0 - age) * falls * 1.5)]
                    });
                rings
            });
            let wavenumber = (TAU * CRESTS / radius_m).named("wavenumber");
            let drawn = (1.5 - pixel_m(n.site) * wavenumber * (2.0 / TAU)).saturate().named("drawn");
            let height_m = rings * (strength / wavenumber) * drawn;
            let faded = 0.02 * amount.saturate() * strength.squared() * (1.0 - drawn.squared());
            let roughness = roughness_from_variance(variance_from_roughness(roughness) + faded);
            let tilted = normal - gradient(n.site, height_m);
            outputs!(n, normal = tilted.normalize(), roughness, height_m);
        })
}

pub fn nodes() -> Vec<NodeType> {
    vec![ripples(), rain_ripples()]
}
