//! One vector of numbers, and the kernels that work on it.
//!
//! Everything here must be inlined into a function that `pulp` has compiled for the CPU at hand.

use std::f32::consts::{LN_2, LOG2_E, PI};
use std::ops::{Add, Div, Mul, Neg, Sub};

use pulp::Simd;

use crate::compile::queries::Real;

#[derive(Clone, Copy)]
pub struct Lanes<S: Simd> {
    pub simd: S,
    pub vector: S::f32s,
}

/// Adding this to a float below 2^22 rounds it, and leaves the whole number in the lowest bits.
const ROUNDER: f32 = 12_582_912.0;

/// sin(pi x) / x and cos(pi x) as polynomials in x squared, from the highest power down. They are
/// fitted for |x| up to 1/2, where they are within 1e-7.
const SINE: [f32; 5] = [0.077_505_06, -0.598_217_7, 2.550_067_4, -5.167_71, PI];
const COSINE: [f32; 5] = [0.220_079_93, -1.332_093_6, 4.058_451, -4.934_795_4, 1.0];
/// 2^x in the same way, within 2e-7 of its value.
const POWER_OF_TWO: [f32; 6] = [0.001_340_725_5, 0.009_671_88, 0.055_503_085, 0.240_222_35, LN_2, 1.0];

/// A fused multiply-add for a CPU that has none. Some systems' own is slow, and some round twice.
#[inline(always)]
fn fused(a: f32, b: f32, addend: f32) -> f32 {
    let (product, addend) = (f64::from(a) * f64::from(b), f64::from(addend));
    let sum = product + addend;
    // Rounding twice can only go wrong from halfway between two `f32`s, where the last digits are zeros.
    if sum.to_bits() << 36 != 0 {
        return sum as f32;
    }
    let taken = sum - product;
    let lost = (product - (sum - taken)) + (addend - taken);
    (if lost > 0.0 {
        sum.next_up()
    } else if lost < 0.0 {
        sum.next_down()
    } else {
        sum
    }) as f32
}

macro_rules! on_floats {
    ($($visibility:vis $name:ident => $op:ident),*) => {$(
        #[inline(always)]
        $visibility fn $name(self, other: Self) -> Self {
            self.with(self.simd.$op(self.vector, other.vector))
        }
    )*};
}

macro_rules! on_bits {
    ($($name:ident => $op:ident),*) => {$(
        #[inline(always)]
        pub fn $name(self, other: Self) -> Self {
            self.with(bytemuck::cast(self.simd.$op(bytemuck::cast(self.vector), bytemuck::cast(other.vector))))
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident => $op:ident),*) => {$(
        /// 1 or 0.
        #[inline(always)]
        pub fn $name(self, other: Self) -> Self {
            self.splat(1.0).when(self.simd.$op(bytemuck::cast(self.vector), bytemuck::cast(other.vector)), self.splat(0.0))
        }
    )*};
}

/// For what `pulp` has no portable instruction; the compiler finds one.
macro_rules! lane_by_lane {
    ($($name:ident => |$lane:ident| $result:expr),*) => {$(
        #[inline(always)]
        pub fn $name(mut self) -> Self {
            for lane in bytemuck::cast_slice_mut::<S::f32s, f32>(std::slice::from_mut(&mut self.vector)) {
                let $lane = *lane;
                *lane = $result;
            }
            self
        }
    )*};
}

impl<S: Simd> Lanes<S> {
    const IS_AVX: bool = cfg!(any(target_arch = "x86", target_arch = "x86_64")) && S::F32_LANES >= 8;
    const HAS_FMA: bool = Self::IS_AVX || cfg!(target_arch = "aarch64");

    #[inline(always)]
    fn with(self, vector: S::f32s) -> Self {
        Self { simd: self.simd, vector }
    }

    #[inline(always)]
    pub fn splat(self, number: f32) -> Self {
        self.with(self.simd.splat_f32s(number))
    }

    /// `other` if they are equal or either is NaN, as on x86. Other processors' own instructions differ there.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        if Self::IS_AVX {
            self.with(self.simd.min_f32s(self.vector, other.vector))
        } else {
            self.when(self.lt(other), other)
        }
    }

    on_bits! {
        wrapping_add => add_u32s, wrapping_sub => sub_u32s, wrapping_mul => mul_u32s,
        and => and_u32s, or => or_u32s, xor => xor_u32s,
        shift_left => wrapping_dyn_shl_u32s, shift_right => wrapping_dyn_shr_u32s
    }
    comparisons! {
        is_less => less_than_f32s, is_at_most => less_than_or_equal_f32s, is_equal => equal_f32s,
        is_less_as_uint => less_than_u32s, is_at_most_as_uint => less_than_or_equal_u32s, is_equal_as_uint => equal_u32s
    }
    lane_by_lane! {
        floor => |lane| lane.floor(),
        round => |lane| lane.round_ties_even(),
        trunc => |lane| lane.trunc(),
        uint_to_float => |lane| lane.to_bits() as f32,
        signed_to_float => |lane| lane.to_bits() as i32 as f32
    }

    /// `self * factor + addend`, rounded once on every CPU.
    #[inline(always)]
    pub fn mul_add(mut self, factor: Self, addend: Self) -> Self {
        if Self::HAS_FMA {
            return self.with(self.simd.mul_add_f32s(self.vector, factor.vector, addend.vector));
        }
        if cfg!(feature = "unfused") {
            return self * factor + addend;
        }
        let [factors, addends] = [&factor.vector, &addend.vector]
            .map(|vector| bytemuck::cast_slice::<S::f32s, f32>(std::slice::from_ref(vector)));
        let lanes = bytemuck::cast_slice_mut::<S::f32s, f32>(std::slice::from_mut(&mut self.vector));
        for (index, lane) in lanes.iter_mut().enumerate() {
            *lane = fused(*lane, factors[index], addends[index]);
        }
        self
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.with(self.simd.sqrt_f32s(self.vector))
    }

    #[inline(always)]
    pub fn largest(self) -> f32 {
        self.simd.reduce_max_f32s(self.vector)
    }

    /// Chooses by a boolean.
    #[inline(always)]
    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        if_true.when(self.splat(0.0).lt(self), if_false)
    }

    #[inline(always)]
    fn uint(self, number: u32) -> Self {
        self.splat(f32::from_bits(number))
    }

    #[inline(always)]
    fn clamp(self, low: f32, high: f32) -> Self {
        // In this order, a NaN is passed on.
        self.splat(high).min(self.splat(low).max(self))
    }

    #[inline(always)]
    fn polynomial<const TERMS: usize>(self, coefficients: [f32; TERMS]) -> Self {
        let mut sum = self.splat(coefficients[0]);
        for &coefficient in &coefficients[1..] {
            sum = sum.mul_add(self, self.splat(coefficient));
        }
        sum
    }

    /// Of an angle in half turns.
    #[inline(always)]
    pub fn sin_cos(self) -> (Self, Self) {
        let shifted = self + self.splat(ROUNDER);
        let sign = shifted.shift_left(self.uint(31));
        // The clamp only matters for angles so large that they have no fraction left.
        let rest = (self - (shifted - self.splat(ROUNDER))).clamp(-0.5, 0.5);
        let square = rest * rest;
        (rest.xor(sign) * square.polynomial(SINE), square.polynomial(COSINE).xor(sign))
    }

    /// It levels off at the ends of the range of an `f32`.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let exponent = (self * self.splat(LOG2_E)).clamp(-127.0, 127.0);
        let shifted = exponent + self.splat(ROUNDER);
        let scale = shifted.wrapping_add(self.uint(127)).shift_left(self.uint(23));
        (exponent - (shifted - self.splat(ROUNDER))).polynomial(POWER_OF_TWO) * scale
    }

    /// The bits of `self as i32`, put together from two halves that are small enough to round.
    #[inline(always)]
    pub fn float_to_uint(self) -> Self {
        let (whole, rounder) = (self.trunc().clamp(-2_147_483_648.0, 2_147_483_648.0), self.splat(ROUNDER));
        let high = whole.mul_add(self.splat(1.0 / 65536.0), rounder);
        let low = (high - rounder).mul_add(self.splat(-65536.0), whole) + rounder;
        let bits = high.shift_left(self.uint(16)).wrapping_add(low.wrapping_sub(rounder));
        bits.when(whole.lt(self.splat(2_147_483_648.0)), self.uint(i32::MAX as u32))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident => $op:ident),*) => {$(
        impl<S: Simd> $name for Lanes<S> {
            type Output = Self;
            on_floats!($method => $op);
        }
    )*};
}

operators!(Add add => add_f32s, Sub sub => sub_f32s, Mul mul => mul_f32s, Div div => div_f32s);

impl<S: Simd> Neg for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.xor(self.splat(-0.0))
    }
}

impl<S: Simd> Real for Lanes<S> {
    type Test = S::m32s;

    /// As [`Self::min`].
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if Self::IS_AVX {
            self.with(self.simd.max_f32s(self.vector, other.vector))
        } else {
            self.when(other.lt(self), other)
        }
    }

    #[inline(always)]
    fn constant(self, number: f64) -> Self {
        self.splat(number as f32)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.and(self.uint(i32::MAX as u32))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> S::m32s {
        self.simd.less_than_f32s(self.vector, other.vector)
    }

    #[inline(always)]
    fn when(self, test: S::m32s, otherwise: Self) -> Self {
        let simd = self.simd;
        self.with(bytemuck::cast(simd.select_u32s(
            test,
            bytemuck::cast(self.vector),
            bytemuck::cast(otherwise.vector),
        )))
    }

    #[inline(always)]
    fn named(self, _: &str) -> Self {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::fused;

    #[test]
    fn a_multiply_add_in_software_rounds_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            // With 13 digits each, many products lie halfway between two `f32`s, and a tiny addend tips them.
            let [a, b] = [(); 2].map(|()| random.i32(-8192..8192) as f32);
            for addend in [1e-12, -1e-12, 0.0, random.f32(), f32::INFINITY] {
                assert_eq!(fused(a, b, addend).to_bits(), a.mul_add(b, addend).to_bits(), "{a} {b} {addend}");
            }
        }
    }
}
