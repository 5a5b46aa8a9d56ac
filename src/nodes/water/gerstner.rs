//! Gerstner waves, which move the surface.

use std::f64::consts::TAU;

use super::{GRAVITY_M_S2, ROUGHNESS_OUTPUT, roughness_from_variance};
use crate::ir::Expr;
use crate::nodes::{Fallback, NodeType, PortKind, node};

/// The share of a wave that is drawn: all of it at four samples a wavelength, and none at two.
pub(super) fn resolved<'a>(wavenumber: Expr<'a>, footprint_m: Expr<'a>) -> Expr<'a> {
    (2.0 - footprint_m * (wavenumber * (4.0 / TAU)).named("samples_per_m")).saturate().named("resolved")
}

/// The roughness that stands in for what is not drawn of waves with these greatest slopes.
fn faded_roughness<'a>(slope: Expr<'a>, resolved: Expr<'a>) -> Expr<'a> {
    roughness_from_variance((slope.squared() * 0.5).dot(1.0 - resolved.squared()))
}

fn gerstner() -> NodeType {
    node(
        "gerstner",
        "Gerstner Wave",
        "One deep-water wave with sharp crests. Longer waves travel faster, as real ones do.",
    )
    .aliases(&["trochoid", "wave"])
    .input("wavelength_m", 8.0, "From crest to crest.")
    .range(0.1, 100.0)
    .input("amplitude_m", 0.25, "From the rest level to a crest.")
    .range(0.0, 3.0)
    .input("sharpness", 1.0, "At 0 it is a sine wave. At 1 the water moves in circles.")
    .range(0.0, 3.0)
    .input("direction", [1.0, 0.0], "The way it travels, as x and z.")
    .port("position", PortKind::Width(2), Fallback::REST_XZ, "In metres.")
    .time()
    .output("offset", "Add up several, and wire them to the output's `offset`.")
    .output("roughness", ROUGHNESS_OUTPUT)
    .build(|n| {
        inputs!(n, wavelength_m, amplitude_m, sharpness, direction, position, time);
        let direction = direction.normalize();
        let wavenumber = TAU / wavelength_m.abs();
        let phase =
            (position.dot(direction * wavenumber) - (wavenumber * GRAVITY_M_S2).sqrt() * time).named("phase");
        let resolved = resolved(wavenumber, n.site.footprint_m());
        let arguments = [
            ("phase", phase.wrap_time(TAU)),
            ("amplitude_m", amplitude_m * resolved),
            ("sway_m", direction * amplitude_m * sharpness * resolved),
        ];
        let offset = n.b.helper("gerstner", arguments, |[phase, amplitude_m, sway_m]| {
            let sway_m = (sway_m * phase.repeating(TAU).cos()).named("sideways_m");
            n.b.compose(&[sway_m.x(), amplitude_m * phase.sin(), sway_m.y()])
        });
        outputs!(n, offset, roughness = faded_roughness(amplitude_m * wavenumber, resolved));
    })
}

fn gerstner4() -> NodeType {
    node(
        "gerstner4",
        "Gerstner x4",
        "Four waves with the controls of Unity's Water4. The defaults are its Advanced material's.",
    )
    .aliases(&["water4"])
    .input("amplitude", [0.14, 0.76, 0.175, 0.225], "Of each wave, before `scale`.")
    .input("frequency", [0.5, 0.38, 0.59, 0.6], "Radians a metre, times the length of the direction.")
    .input("steepness", [7.0, 2.0, 6.0, 2.0], "How far each wave sways sideways.")
    .input(
        "speed",
        [-3.0, 2.0, 1.0, 3.0],
        "Radians a second. A positive speed travels against the direction.",
    )
    .input("direction_ab", [0.469144, 0.354051, -0.2, 0.1], "x and z of the first wave, then of the second.")
    .input(
        "direction_cd",
        [0.703389, -0.68, 0.717574, -0.2],
        "x and z of the third wave, then of the fourth.",
    )
    .input("scale", 1.0, "Multiplies the offset. Water4's tiles have 0.5.")
    .range(0.0, 1.0)
    .output("offset", "For the output's `offset`.")
    .output("roughness", ROUGHNESS_OUTPUT)
    .build(|n| {
        inputs!(n, amplitude, frequency, steepness, speed, scale);
        let (ab, cd) = (n.get("direction_ab"), n.get("direction_cd"));
        let (along_x, along_z) = (ab.pick("xz").join(cd.pick("xz")), ab.pick("yw").join(cd.pick("yw")));
        let height = amplitude * scale;
        let wavenumber = frequency.abs() * (along_x.squared() + along_z.squared()).sqrt();
        let resolved = resolved(wavenumber, n.site.footprint_m());
        let arguments = [
            ("xz", n.site.rest_position().pick("xz")),
            ("wavenumber_x", frequency * along_x),
            ("wavenumber_z", frequency * along_z),
            ("shift", (speed * n.site.time()).wrap_time(TAU)),
            ("height", height * resolved),
            ("steepness", steepness),
            ("along_x", along_x),
            ("along_z", along_z),
        ];
        let [offset] = n.b.function(
            "gerstner4",
            arguments,
            |[xz, kx, kz, shift, height, steepness, along_x, along_z]| {
                let phase = (kx * xz.x() + kz * xz.y() + shift).named("phase");
                let sway = (height * steepness * phase.cos()).named("sway");
                [("offset", n.b.compose(&[sway.dot(along_x), height.dot(phase.sin()), sway.dot(along_z)]))]
            },
        );
        outputs!(n, offset, roughness = faded_roughness(height * wavenumber, resolved));
    })
}

pub fn nodes() -> Vec<NodeType> {
    vec![gerstner(), gerstner4()]
}
