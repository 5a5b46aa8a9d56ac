//! Functions that give the same bits on every processor and system. Rust exports ship this file.
//!
//! The standard library leaves these to the system, and systems differ in the last digit. Here they are made of
//! sums, products, quotients and roots, which IEEE 754 fixes and Rust never fuses. All but `pow` are within a few
//! units of the last place.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E, LOG10_E, PI, SQRT_2, TAU};

/// Adding this to a number below 2^51 rounds it, and leaves the whole number in the lowest bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// In parts, of which the first two can be multiplied by a whole number below 2^20 without rounding.
const QUARTER_TURN: [f64; 3] = parts(FRAC_PI_2, 6.123_233_995_736_766e-17);
const OCTAVE: [f64; 3] = parts(LN_2, 2.319_046_813_846_299_6e-17);
/// 1 / n! for each n.
const TAYLOR: [f64; 18] = {
    let (mut terms, mut factorial, mut n) = ([1.0; 18], 1.0, 1);
    while n < terms.len() {
        factorial *= n as f64;
        terms[n] = 1.0 / factorial;
        n += 1;
    }
    terms
};

const fn parts(nearest: f64, left_over: f64) -> [f64; 3] {
    let leading = f64::from_bits(nearest.to_bits() >> 21 << 21);
    [leading, nearest - leading, left_over]
}

/// The nearest whole number of periods, and what is left of `x` without them.
#[inline(always)]
fn reduced(x: f64, period: [f64; 3], per_period: f64) -> (i32, f64) {
    let shifted = x * per_period + ROUNDER;
    let count = shifted - ROUNDER;
    (shifted.to_bits() as i32, x - count * period[0] - count * period[1] - count * period[2])
}

#[inline(always)]
fn series(x: f64, terms: usize, coefficient: impl Fn(usize) -> f64) -> f64 {
    (0..terms - 1).rev().fold(coefficient(terms - 1), |sum, term| sum * x + coefficient(term))
}

#[inline(always)]
fn wave(angle: f64, terms: usize) -> (f64, f64) {
    // The remainder is exact, and its period is wrong by less than the angle's own rounding.
    let angle = if angle.abs() < 3e6 { angle } else { angle % TAU };
    let (quarters, rest) = reduced(angle, QUARTER_TURN, FRAC_2_PI);
    let sine = rest * series(-rest * rest, terms, |term| TAYLOR[2 * term + 1]);
    let cosine = series(-rest * rest, terms, |term| TAYLOR[2 * term]);
    // On bits, since a branch here could not be predicted.
    let quarters = quarters as u64;
    let swap = (sine.to_bits() ^ cosine.to_bits()) & (quarters & 1).wrapping_neg();
    let placed = |x: f64, quarters: u64| f64::from_bits(x.to_bits() ^ swap ^ (quarters >> 1 << 63));
    (placed(sine, quarters), placed(cosine, quarters.wrapping_add(1)))
}

#[inline]
pub fn sin(angle: f64) -> f64 {
    wave(angle, 9).0
}

#[inline]
pub fn cos(angle: f64) -> f64 {
    wave(angle, 9).1
}

/// `exp(small)` times two to a power.
#[inline]
fn scaled_exp(small: f64, octaves: i32) -> f64 {
    let power_of_two = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    series(small, 14, |term| TAYLOR[term]) * power_of_two(octaves / 2) * power_of_two(octaves - octaves / 2)
}

#[inline]
pub fn exp(x: f64) -> f64 {
    if x.is_nan() {
        return x;
    }
    let (octaves, rest) = reduced(x.clamp(-800.0, 800.0), OCTAVE, LOG2_E);
    scaled_exp(rest, octaves)
}

/// A whole number of octaves, and the natural logarithm of what is left.
fn logarithm(x: f64) -> (f64, f64) {
    if !(x > 0.0 && x < f64::INFINITY) {
        return (
            0.0,
            if x == 0.0 {
                f64::NEG_INFINITY
            } else if x > 0.0 {
                x
            } else {
                f64::NAN
            },
        );
    }
    let (x, bias) = if x < f64::MIN_POSITIVE { (x * (1_u64 << 54) as f64, 1077.0) } else { (x, 1023.0) };
    let octaves = (x.to_bits() >> 52) as f64 - bias;
    let mantissa = f64::from_bits(x.to_bits() << 12 >> 12 | 1_f64.to_bits());
    let (octaves, mantissa) =
        if mantissa > SQRT_2 { (octaves + 1.0, 0.5 * mantissa) } else { (octaves, mantissa) };
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    (octaves, 2.0 * ratio * series(ratio * ratio, 11, |term| 1.0 / (2 * term + 1) as f64))
}

pub fn ln(x: f64) -> f64 {
    let (octaves, rest) = logarithm(x);
    octaves * OCTAVE[0] + (octaves * OCTAVE[1] + rest)
}

pub fn log2(x: f64) -> f64 {
    let (octaves, rest) = logarithm(x);
    octaves + rest * LOG2_E
}

pub fn log10(x: f64) -> f64 {
    let near = ln(x) * LOG10_E;
    if pow(10.0, near.round()) == x { near.round() } else { near }
}

/// Its error grows with the result's logarithm, to 1e-14 of it at the ends of an `f32`'s range.
pub fn pow(base: f64, exponent: f64) -> f64 {
    if exponent.abs() <= 32.0 && f64::from(exponent as i32) == exponent {
        let power = (0..exponent.abs() as i32).fold(1.0, |power, _| power * base);
        return if exponent < 0.0 { 1.0 / power } else { power };
    }
    let octaves = (exponent * log2(base)).clamp(-1200.0, 1200.0);
    let whole = (octaves + ROUNDER) - ROUNDER;
    scaled_exp((octaves - whole) * LN_2, whole as i32)
}

/// Zero has no sign here.
pub fn atan2(y: f64, x: f64) -> f64 {
    let is_steep = y.abs() > x.abs();
    let tangent = match (is_steep, y.abs() == x.abs()) {
        (true, _) => x / y,
        (_, true) => f64::from(y != 0.0),
        _ => y / x,
    };
    let halved = |tangent: f64| tangent / (1.0 + (1.0 + tangent * tangent).sqrt());
    let small = halved(halved(tangent.abs()));
    let angle = 4.0 * small * series(-small * small, 12, |term| 1.0 / (2 * term + 1) as f64);
    let angle = if is_steep { FRAC_PI_2 - angle } else { angle };
    let angle = if x < 0.0 { PI - angle } else { angle };
    if y < 0.0 { -angle } else { angle }
}

/// `a`, unless `b` is less or `a` is NaN. The standard one may give either of two zeros.
#[inline(always)]
pub fn min<T: PartialOrd>(a: T, b: T) -> T {
    if b < a || a.partial_cmp(&a).is_none() { b } else { a }
}

#[inline(always)]
pub fn max<T: PartialOrd>(a: T, b: T) -> T {
    if b > a || a.partial_cmp(&a).is_none() { b } else { a }
}

/// The same for `f32`s.
pub mod single {
    #[inline]
    pub fn sin(angle: f32) -> f32 {
        super::wave(angle.into(), 5).0 as f32
    }

    #[inline]
    pub fn cos(angle: f32) -> f32 {
        super::wave(angle.into(), 5).1 as f32
    }

    #[inline]
    pub fn exp(x: f32) -> f32 {
        super::exp(x.into()) as f32
    }

    pub fn ln(x: f32) -> f32 {
        super::ln(x.into()) as f32
    }

    pub fn log2(x: f32) -> f32 {
        super::log2(x.into()) as f32
    }

    pub fn log10(x: f32) -> f32 {
        super::log10(x.into()) as f32
    }

    #[inline]
    pub fn pow(base: f32, exponent: f32) -> f32 {
        super::pow(base.into(), exponent.into()) as f32
    }

    pub fn atan2(y: f32, x: f32) -> f32 {
        super::atan2(y.into(), x.into()) as f32
    }
}
