//! Exact time in a shader that has no host to wrap it.

use super::{fill_types, push};

pub(super) const TIME: &str = "signed_seconds(host.whole_seconds) + host.time_fraction";
pub(super) const TIME_PARTS: &str =
    "vec3f(signed_seconds(host.whole_seconds & ~255u), f32(host.whole_seconds & 255u), host.time_fraction)";

/// All else here calls it. It agrees with [`crate::plan::host::SHADER_SECONDS`].
pub(super) const SIGNED_SECONDS: &str = "\
// Whole seconds wrap, and the last quarter of their range is the time before zero.
fn signed_seconds(whole: u32) -> f32 {
    return select(f32(whole), f32(i32(whole)), whole >= 0xc0000000u);
}

";

const CYCLE: &str = "\
// rate * time, less some whole number, smooth at any age: the whole seconds meet a fixed-point rate in a
// wrapping product. The remainder holds the digits of the rate that an f32 lacks.
fn CYCLE(rate: FLOAT, remainder: FLOAT) -> FLOAT {
    let fixed = fract(abs(rate)) * 4294967296.0;
    let turns = FLOAT(SIGNED(UINT(fixed)) * SIGNED(sign(rate)) * i32(host.whole_seconds)) / 4294967296.0;
    let slow = sign(rate) * fract(fixed) / 4294967296.0 + remainder;
    return turns + slow * signed_seconds(host.whole_seconds) + rate * host.time_fraction;
}

";

const TUNED_CYCLE: &str = "\
// The same for a pattern whose rate parameters set. While they have their exported values, the exact rate is used.
fn tuned_CYCLE(rate: FLOAT, exported: FLOAT, remainder: FLOAT) -> FLOAT {
    let unchanged = abs(rate - exported) <= abs(exported) * 1e-5;
    return CYCLE(select(rate, exported, unchanged), remainder * FLOAT(unchanged));
}

";

/// The function for a rate of this width. A rate that is not constant takes the `tuned` one.
pub(super) fn function_name(width: u8, tuned: bool) -> &'static str {
    let name = ["tuned_cycle", "tuned_cycle2", "tuned_cycle3", "tuned_cycle4"][usize::from(width) - 1];
    if tuned { name } else { name.trim_start_matches("tuned_") }
}

pub(super) fn push_functions(out: &mut String, width: u8, tuned: bool) {
    static TEXTS: std::sync::LazyLock<[[String; 2]; 4]> = std::sync::LazyLock::new(|| {
        [1, 2, 3, 4].map(|width| {
            [CYCLE, TUNED_CYCLE]
                .map(|text| fill_types(text, width).replace("CYCLE", function_name(width, false)))
        })
    });
    let [plain, for_parameters] = &TEXTS[usize::from(width) - 1];
    push!(out, plain, if tuned { for_parameters } else { "" });
}
