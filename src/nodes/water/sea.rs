//! A sea raised by the wind, after the JONSWAP measurements (Hasselmann and others, 1973).
//!
//! A wave's phase is its frequency times the age of the sea, and its wavenumber times the distance from the origin,
//! so neither may follow the wind. Each wave instead has a ladder of fixed frequencies, one of which lies in its
//! band of the spectrum. The bands slide with the wind, and a wave changes rung only where it has faded to nothing.

use std::f64::consts::{SQRT_2, TAU};

use super::gerstner::resolved;
use super::{GRAVITY_M_S2, ROUGHNESS_OUTPUT, heading, roughness_from_variance};
use crate::ir::{Expr, power_of_two};
use crate::nodes::build::Build;
use crate::nodes::noise::{hash, random_pair};
use crate::nodes::{Fallback, NodeType, PortKind, SettingKind, node};
use crate::support::portable::{ln, log2};

/// The value of `g * fetch / wind²` past which a sea grows no more.
const FULLY_DEVELOPED: f64 = 23_000.0;
/// The lowest frequency drawn, as a share of the peak's. Under 1% of the energy lies below it.
const LOWEST: f64 = 0.7;
/// The greatest root mean square squeeze of the surface. It then folds only beyond three deviations.
const MOST_SQUEEZE: f64 = 0.3;
const GOLDEN_FRACTION: f64 = 0.618_033_988_749_895;

/// The bands tile the spectrum from its top, an octave apart. Those that would fall below it gather round the peak
/// instead, where a few strong waves would show as a grid. Each fades into the next over what is left of its length.
const BAND_OCTAVES: f64 = 1.25;
const FADE_OCTAVES: f64 = BAND_OCTAVES - 1.0;
/// For each band from the lowest, the widest angle from the wind at a `spread` of 1. Short waves stray further.
const FANS_RAD: [f64; 4] = [1.3, 1.45, 1.95, 2.3];
/// Each band's weight where several overlap, which keeps the peak's waves close to the wind.
const WEIGHTS: [f64; 4] = [1.0, 1.0, 0.5, 0.25];
/// How far each band's phases follow the [`wander`].
const STRAYS: [f64; 4] = [2.2, 3.2, 6.5, 12.0];
/// Every rung is a whole number of these steps of an octave, so that no arithmetic on it is rounded.
const STEPS_PER_OCTAVE: f64 = 256.0;

#[derive(Clone, Copy)]
struct Spectrum<'a> {
    count: u32,
    significant_height_m: Expr<'a>,
    /// In octaves above 1 Hz, as is where each band starts.
    peak: Expr<'a>,
    starts: Expr<'a>,
    /// In octaves from the peak to the highest frequency.
    reach: Expr<'a>,
    seed: Expr<'a>,
}

struct Wave<'a> {
    hertz: Expr<'a>,
    wavenumber: Expr<'a>,
    /// In proportion to the other waves'.
    energy: Expr<'a>,
    phase: Expr<'a>,
    /// 1 for its band, and 0 for the others.
    band: Expr<'a>,
    /// Its index in the golden-ratio sequence that picks its direction.
    place: Expr<'a>,
}

/// It takes two waves for one to carry a band while the other changes rung.
fn band_count(waves: u32) -> u32 {
    (waves / 2).min(4)
}

impl<'a> Spectrum<'a> {
    fn new(count: u32, [wind_m_s, fetch_km, scale, shortest_m, seed]: [Expr<'a>; 5]) -> Self {
        let (count, wind_m_s) = (count.max(2), wind_m_s.clamp(0.01, 200.0).named("wind"));
        let length_m = (wind_m_s.squared() / GRAVITY_M_S2).named("wind_length_m");
        let fetch = (fetch_km * 1000.0 / length_m).clamp(0.0, FULLY_DEVELOPED).named("fetch");
        let peak = ((22.0 * GRAVITY_M_S2 / TAU / wind_m_s).log2() - fetch.max(1.0).log2() / 3.0)
            .named("peak_octave");
        let (lowest, last_band) =
            ((peak + log2(LOWEST)).named("lowest_octave"), f64::from(band_count(count) - 1));
        // A sea of centimetre waves fades out: `f32` positions are too coarse to place its crests.
        let ruffled = (1.0 - peak.smoothstep(2.5, 3.5)).named("ruffled");
        let highest = (GRAVITY_M_S2 / TAU / shortest_m.max(0.01)).log2() * 0.5;
        let last_start = (highest + (0.5 * FADE_OCTAVES - BAND_OCTAVES))
            .clamp(lowest, lowest + last_band)
            .named("last_band_start");
        Self {
            count,
            significant_height_m: (0.0016 * fetch.sqrt() * length_m * scale.clamp(0.0, 100.0) * ruffled)
                .named("significant_height_m"),
            peak,
            starts: (last_start + [0.0, 1.0, 2.0, 3.0].map(|band| band - last_band))
                .max(lowest)
                .named("band_starts"),
            reach: last_start - peak + (BAND_OCTAVES - 0.5 * FADE_OCTAVES),
            seed: seed.clamp(0.0, 1e6).floor(),
        }
    }

    fn wave(self, index: Expr<'a>) -> Wave<'a> {
        let bands = f64::from(band_count(self.count));
        // The waves take the bands in turn, so that bands which coincide fill each other's gaps.
        let turn = ((index + 0.5) / bands).floor().named("turn");
        let band = (index - bands * turn).equals([0.0, 1.0, 2.0, 3.0]).select(1.0, 0.0).named("band");
        let bits = hash(index.join(self.seed).to_uint()).named("bits");
        let jitter = (bits & 15_u32).to_float() / 32.0;
        let steps_apart = (BAND_OCTAVES * STEPS_PER_OCTAVE / f64::from(self.count)).round();
        let first_rung = (((index + jitter) * steps_apart).floor() / STEPS_PER_OCTAVE).named("first_rung");
        let rungs_up = ((self.starts.dot(band) - first_rung) / BAND_OCTAVES).ceil().named("rungs_up");
        let octave = (first_rung + rungs_up * BAND_OCTAVES).named("octave");
        let hertz = rung_hertz(octave).named("hertz");

        let into = (octave - self.starts).named("into_bands");
        let weights: [f64; 4] =
            std::array::from_fn(|band| if (band as f64) < bands { WEIGHTS[band] } else { 0.0 });
        let says = ((into.min(BAND_OCTAVES - into) / FADE_OCTAVES).saturate().named("band_fade").squared()
            * weights)
            .named("says");
        // At the two ends of the spectrum no other band takes over, and the waves just fade.
        let share = (says.dot(band) / says.dot(1.0).max(0.8 * WEIGHTS[bands as usize - 1])).named("share");

        let over_peak = (octave - self.peak).as_exponent_of(2.0).named("over_peak");
        let from_peak =
            ((over_peak - 1.0) * over_peak.lt(1.0).select(1.0 / 0.07, 1.0 / 0.09)).named("from_peak");
        let enhancement = ((-0.5 * from_peak.squared()).exp() * ln(3.3)).named("enhancement");
        let tail = (1.0 / over_peak.max(0.5).squared().squared()).named("tail");
        Wave {
            hertz,
            wavenumber: (hertz.squared() * (TAU * TAU / GRAVITY_M_S2)).named("wavenumber"),
            energy: (tail * (enhancement - 1.25 * tail).exp() * share).named("energy"),
            phase: (random_pair(bits).y() * TAU).named("first_phase"),
            band,
            // Both neighbours in one band and neighbours across bands then point far apart.
            place: turn + band.dot([0.0, 12.0, 24.0, 36.0]),
        }
    }

    fn peak_wavenumber_octave(self) -> Expr<'a> {
        (self.peak * 2.0 + log2(TAU * TAU / GRAVITY_M_S2)).named("peak_wavenumber_octave")
    }
}

/// Within 0.4% of two to this power, and put together from bits, so that it is the same on every GPU.
fn rung_hertz(octave: Expr) -> Expr {
    let whole = octave.floor().named("exponent");
    let part = (octave - whole).named("into_octave");
    let fraction = (part * (part * 11.0 + 21.0) * f64::from(1 << 18)).named("mantissa");
    (((whole + 127.0).to_uint() << 23_u32) + fraction.to_uint()).bits_as_float()
}

/// A unit vector turned by about this angle. It uses no `sin`, whose error on a GPU would shift far crests.
fn turned_by<'a>(vector: Expr<'a>, angle: Expr<'a>) -> Expr<'a> {
    let quarter = angle * 0.25;
    let tangent = quarter * (1.0 + quarter.squared() * (1.0 / 3.0 + quarter.squared() * 0.15));
    let half = (1.0 - tangent.squared()).join(2.0 * tangent) / (1.0 + tangent.squared());
    let (cosine, sine) = (half.x().squared() - half.y().squared(), 2.0 * half.x() * half.y());
    vector * cosine + vector.pick("yx") * (sine * [-1.0, 1.0])
}

/// Two numbers that vary over many wavelengths. Each wave's phase follows its own mix of them, so that a few
/// dozen waves do not line up in rows when seen from high above. Their wavenumbers step by octaves and
/// fade between steps, as the waves' do, so that a change of wind moves nothing.
fn wander<'a>(position: Expr<'a>, sea: Spectrum<'a>) -> Expr<'a> {
    let place = ((sea.peak_wavenumber_octave() - [1.0, 0.0, 1.0, 0.0]) * 0.5).named("wander_place");
    let (rung, into) = (place.floor().named("wander_rung"), (place - place.floor()).named("into_rung"));
    let scale = power_of_two(rung * 2.0 + [2.0, 1.0, 2.0, 1.0]).named("wander_per_m");
    let phase = position.x() * (scale * [0.071, -0.023, 0.034, -0.057]).named("wander_per_x")
        + position.y() * (scale * [0.019, 0.043, -0.067, -0.031]).named("wander_per_z");
    let sine = ((phase + [0.0, 1.0, 2.0, 3.0]).named("wander_phase").sin()
        * (into * (1.0 - into) * (4.0 * SQRT_2)).named("wander_size"))
    .named("slow_sine");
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
    inputs!(n, wind_m_s, direction, fetch_km, scale, spread, sharpness, shortest_m, seed, position, time);
    let (b, footprint_m) = (n.b, n.site.footprint_m());
    let sea = Spectrum::new(n.integer("waves"), [wind_m_s, fetch_km, scale, shortest_m, seed]);
    let [energy, slope_energy] = b.sum("sea_energy", sea.count, [], |index, []| {
        let wave = sea.wave(index);
        [
            ("energy", wave.energy),
            ("slope_energy", (wave.energy * wave.wavenumber.squared()).named("slope_energy")),
        ]
    });
    // However few the waves, together they have the variance of the whole spectrum.
    let variance_per_energy = ((sea.significant_height_m / 4.0).squared().named("height_variance") / energy)
        .named("variance_per_energy");
    let slope_variance = (slope_energy * variance_per_energy).named("slope_variance");
    let sharpness = sharpness
        .max(0.0)
        .named("wanted_sharpness")
        .min(MOST_SQUEEZE / slope_variance.max(1e-9).sqrt())
        .named("safe_sharpness");
    let downwind =
        direction.dot(direction).gt(0.0).select(direction, [1.0, 0.0]).normalize().named("downwind");

    let wander = wander(position, sea);
    let arguments = [("xz", position), ("wander", wander), ("seconds", time), ("footprint_m", footprint_m)];
    let [offset] = b.sum("wind_sea", sea.count, arguments, |index, [xz, wander, time, footprint_m]| {
        let Wave { hertz, wavenumber, energy, phase, band, place } = sea.wave(index);
        // In whole numbers, since a large seed would leave an `f32` no fraction.
        let golden = (place + sea.seed).to_uint() * (GOLDEN_FRACTION * f64::from(u32::MAX)) as u32;
        let side = golden.signed_to_float() / f64::from(1_u32 << 31);
        let direction = turned_by(downwind, side * (0.6 + 0.4 * side.abs()) * band.dot(FANS_RAD) * spread)
            .named("direction");
        let shift = (phase - TAU * (hertz * time).fract()).named("shift");
        let wave_vector = (direction * wavenumber).named("wave_vector");
        let stray = (heading(index * 2.1) * band.dot(STRAYS)).named("stray");
        let phase = (xz.dot(wave_vector) + wander.dot(stray) + shift).named("phase");
        let amplitude_m =
            (energy * (2.0 * variance_per_energy).named("square_per_energy")).sqrt().named("amplitude_m");
        let resolved = resolved(wavenumber, footprint_m);
        let sway_m = ((direction * (amplitude_m * sharpness)).named("reach_m") * (phase.cos() * resolved))
            .named("sway_m");
        [("offset", b.compose(&[sway_m.x(), amplitude_m * (phase.sin() * resolved), sway_m.y()]))]
    });

    // Above the peak, each octave holds about as much slope as the next.
    let fading_octave = (sea.peak_wavenumber_octave() + log2(3.0 / TAU)).named("fading_octave");
    let octaves_lost = (0.5 * (footprint_m.log2() + fading_octave)).named("octaves_lost");
    let faded = (1.0 + octaves_lost * (1.0 / sea.reach).named("share_per_octave")).saturate().named("faded");
    outputs!(
        n,
        offset,
        roughness = roughness_from_variance(slope_variance * faded),
        significant_height_m = sea.significant_height_m
    );
}

pub fn nodes() -> Vec<NodeType> {
    vec![wind_sea()]
}
