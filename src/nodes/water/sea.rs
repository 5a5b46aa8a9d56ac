//! A sea raised by the wind, after the JONSWAP measurements (Hasselmann and others, 1973).

use std::f64::consts::TAU;

use super::{GRAVITY_M_S2, ROUGHNESS_OUTPUT, heading, roughness_from_variance};
use crate::ir::Expr;
use crate::nodes::build::Build;
use crate::nodes::definition::{Fallback, NodeType, PortKind, SettingKind, node};
use crate::nodes::noise::{hash, random_pair};
use crate::nodes::waves::resolved;

/// The value of `g * fetch / wind²` past which a sea grows no more.
const FULLY_DEVELOPED: f64 = 23_000.0;
/// The lowest frequency drawn, as a share of the peak's. Under 2% of the energy lies below it.
const LOWEST: f64 = 0.76;
/// Frequencies are whole multiples of this, so that `f32` and `f64` agree on them at any age.
const FREQUENCY_STEP_HZ: f64 = 1.0 / 4096.0;
/// The greatest root mean square squeeze of the surface. It then folds only beyond three deviations.
const MOST_SQUEEZE: f64 = 0.3;
const GOLDEN_FRACTION: f64 = 0.618_033_988_749_895;

#[derive(Clone, Copy)]
struct Spectrum<'a> {
    count: u32,
    significant_height_m: Expr<'a>,
    peak_rad_s: Expr<'a>,
    /// The logarithm of the highest frequency over the lowest.
    span: Expr<'a>,
    seed: Expr<'a>,
}

/// One of the bands into which the spectrum is cut.
struct Band<'a> {
    over_peak: Expr<'a>,
    wavenumber: Expr<'a>,
    /// In proportion to the other bands'.
    energy: Expr<'a>,
    phase: Expr<'a>,
}

impl<'a> Spectrum<'a> {
    fn new(count: u32, [wind_m_s, fetch_km, scale, shortest_m, seed]: [Expr<'a>; 5]) -> Self {
        let wind_m_s = wind_m_s.clamp(0.01, 200.0);
        let length_m = wind_m_s.squared() / GRAVITY_M_S2;
        let fetch = (fetch_km * 1000.0 / length_m).clamp(0.0, FULLY_DEVELOPED).named("fetch");
        let peak_rad_s =
            (22.0 * GRAVITY_M_S2 / wind_m_s * fetch.max(1.0).pow(-1.0 / 3.0)).named("peak_rad_s");
        let highest_rad_s = (GRAVITY_M_S2 * TAU / shortest_m.max(0.01)).sqrt();
        Self {
            count,
            significant_height_m: (0.0016 * fetch.sqrt() * length_m * scale.clamp(0.0, 100.0))
                .named("significant_height_m"),
            peak_rad_s,
            span: ((highest_rad_s / peak_rad_s).clamp(1.5, 40.0) / LOWEST).ln().named("span"),
            seed: seed.clamp(0.0, 1e6).floor(),
        }
    }

    fn band(self, index: Expr<'a>) -> Band<'a> {
        let random = random_pair(hash(index.join(self.seed).to_uint())).named("random");
        // Bands crowd round the peak, where a few strong waves would show as a grid.
        let place = (index + 0.2 + 0.6 * random.x()) / f64::from(self.count);
        let over_peak = (LOWEST * (self.span * place * (0.4 + 0.6 * place)).exp()).named("over_peak");
        let width = over_peak * (0.4 + 1.2 * place);
        let from_peak = (over_peak - 1.0) * over_peak.lt(1.0).select(1.0 / 0.07, 1.0 / 0.09);
        let enhancement = (-0.5 * from_peak.squared()).exp() * 3.3_f64.ln();
        let density = over_peak.pow(-5.0) * (enhancement - 1.25 * over_peak.pow(-4.0)).exp();
        Band {
            over_peak,
            wavenumber: ((over_peak * self.peak_rad_s).squared() / GRAVITY_M_S2).named("wavenumber"),
            energy: (density * width).named("energy"),
            phase: random.y() * TAU,
        }
    }
}

/// Two numbers that vary over many wavelengths. Each wave's phase follows its own mix of them, so that a few
/// dozen waves do not line up in rows when seen from high above.
fn wander<'a>(position: Expr<'a>, peak_wavenumber: Expr<'a>) -> Expr<'a> {
    let point = position * peak_wavenumber;
    let phase = point.x() * [0.071, -0.023, 0.034, -0.057] + point.y() * [0.019, 0.043, -0.067, -0.031];
    let sine = (phase + [0.0, 1.0, 2.0, 3.0]).sin().named("slow_sine");
    (sine.pick("xz") + sine.pick("yw")).named("wander")
}

fn wind_sea() -> NodeType {
    node(
        "wind_sea",
        "Wind Sea",
        "The waves that a wind raises, drawn from the JONSWAP spectrum. Waves too short for a pixel fade \
         into `roughness`.",
    )
    .aliases(&["ocean", "jonswap", "spectrum", "waves"])
    .input("wind_m_s", 7.0, "The wind's speed, 10 m above the water.")
    .range(0.0, 30.0)
    .input("direction", [0.6, 0.8], "The way the wind blows, as x and z.")
    .input("fetch_km", 10.0, "How much open water the wind has crossed. More gives longer, higher waves.")
    .range(0.05, 200.0)
    .input("scale", 1.0, "Multiplies the height. At 1 it is what that wind really raises.")
    .range(0.0, 3.0)
    .input("spread", 0.6, "At 0 all waves run with the wind. At 1 the sea is confused.")
    .range(0.0, 1.0)
    .input("sharpness", 1.2, "Pinches the crests. It is held short of folding the sea over.")
    .range(0.0, 3.0)
    .input("shortest_m", 1.0, "The shortest wavelength. Leave finer detail to Ripples.")
    .range(0.2, 10.0)
    .input("seed", 0.0, "Each whole number gives another sea.")
    .port("position", PortKind::Width(2), Fallback::REST_XZ, "In metres.")
    .time()
    .setting(
        "waves",
        SettingKind::Integer { default: 24, min: 1, max: 64 },
        "More look richer, and cost more.",
    )
    .output("offset", "For the output's `offset`.")
    .output("roughness", ROUGHNESS_OUTPUT)
    .output("significant_height_m", "The mean height of the highest third of the waves.")
    .build(build)
}

fn build(n: &mut Build) {
    let [wind_m_s, direction, fetch_km, scale, spread, sharpness, shortest_m, seed, position, time] =
        n.inputs();
    let (b, footprint_m) = (n.b, n.site.footprint_m());
    let sea = Spectrum::new(n.integer("waves"), [wind_m_s, fetch_km, scale, shortest_m, seed]);
    let [energy, slope_energy] = b.sum("sea_energy", sea.count, [], |index, []| {
        let band = sea.band(index);
        [("energy", band.energy), ("slope_energy", band.energy * band.wavenumber.squared())]
    });
    // However few the waves, together they have the variance of the whole spectrum.
    let variance_per_energy = ((sea.significant_height_m / 4.0).squared() / energy).named("variance");
    let slope_variance = (slope_energy * variance_per_energy).named("slope_variance");
    let sharpness = sharpness.max(0.0).min(MOST_SQUEEZE / slope_variance.max(1e-9).sqrt());
    let downwind = direction.y().atan2(direction.x());

    let wander = wander(position, sea.peak_rad_s.squared() / GRAVITY_M_S2);
    let arguments = [("xz", position), ("wander", wander), ("seconds", time), ("footprint_m", footprint_m)];
    let [offset] = b.sum("wind_sea", sea.count, arguments, |index, [xz, wander, time, footprint_m]| {
        let Band { over_peak, wavenumber, energy, phase } = sea.band(index);
        let side = ((index + sea.seed) * GOLDEN_FRACTION + 0.5).fract() * 2.0 - 1.0;
        // Short waves stray further from the wind than long ones.
        let fan = spread * (1.3 + over_peak.ln().saturate());
        let direction = heading(downwind + side * (0.6 + 0.4 * side.abs()) * fan).named("direction");
        let steps = (over_peak * sea.peak_rad_s / (TAU * FREQUENCY_STEP_HZ)).round();
        let shift = (phase - TAU * (steps * FREQUENCY_STEP_HZ * time).fract()).named("shift");
        let wave_vector = (direction * wavenumber).named("wave_vector");
        let stray = (heading(index * 2.1) * (2.0 * over_peak)).named("stray");
        let phase = (xz.dot(wave_vector) + wander.dot(stray) + shift).named("phase");
        let amplitude_m = (2.0 * energy * variance_per_energy).sqrt().named("amplitude_m");
        let resolved = resolved(wavenumber, footprint_m);
        let sway_m = ((direction * (amplitude_m * sharpness)).named("reach_m") * (phase.cos() * resolved))
            .named("sway_m");
        [("offset", b.compose(&[sway_m.x(), amplitude_m * (phase.sin() * resolved), sway_m.y()]))]
    });

    // Above the peak, each octave holds about as much slope as the next.
    let highest = sea.span + LOWEST.ln();
    let peak_wavelength_m = TAU * GRAVITY_M_S2 / sea.peak_rad_s.squared();
    let faded = (1.0 + 0.5 * (footprint_m * (3.0 / peak_wavelength_m)).ln() / highest).saturate();
    n.give([offset, roughness_from_variance(slope_variance * faded), sea.significant_height_m]);
}

pub fn nodes() -> Vec<NodeType> {
    vec![wind_sea()]
}
