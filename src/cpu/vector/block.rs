//! The interpreter: each instruction, over a block of points.

use pulp::{Simd, WithSimd};

use super::frame::{from_lane, to_lane};
use super::lanes::Lanes;
use super::{Instruction, MOST_LANES, Machine, Register, Sum};
use crate::compile::queries::Real;
use crate::cpu::environment::CpuEnvironment;
use crate::ir::{Environment, Fetch, Math, Scalar};
use crate::texture::{Image, decoded_bytes};

/// The registers for up to `N` vectors of points.
pub struct Block<'a, S: Simd, const N: usize> {
    pub(super) simd: S,
    pub(super) machine: &'a Machine,
    pub(super) environment: &'a CpuEnvironment<'a>,
    pub(super) weights: &'a [f32],
    pub(super) registers: &'a mut [[S::f32s; N]],
    /// How many lanes hold points.
    pub(super) count: usize,
}

impl<'a, S: Simd, const N: usize> Block<'a, S, N> {
    /// Fills a register with a number from each point. Spare lanes repeat the first.
    #[inline(always)]
    pub fn load<T>(&mut self, register: Register, points: &[T], number: impl Fn(&T) -> f32) {
        let vectors = &mut self.registers[register as usize];
        *vectors = [self.simd.splat_f32s(number(&points[0])); N];
        // A lone lane would be stored narrow and read back wide, which stalls.
        if points.len() > 1 {
            for (lane, point) in bytemuck::cast_slice_mut(vectors.as_mut_slice()).iter_mut().zip(points) {
                *lane = number(point);
            }
        }
    }

    /// A register's number for each point.
    #[inline(always)]
    pub fn numbers(&self, register: Register) -> &[f32] {
        &bytemuck::cast_slice(self.registers[register as usize].as_slice())[..self.count]
    }

    #[inline(always)]
    pub fn get(&self, register: Register, vector: usize) -> Lanes<S> {
        Lanes { simd: self.simd, vector: self.registers[register as usize][vector] }
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, vector: usize, lanes: Lanes<S>) {
        self.registers[register as usize][vector] = lanes.vector;
    }

    /// Runs a routine, and returns the registers of its outputs.
    #[inline(always)]
    pub fn run(&mut self, routine: usize) -> &'a [Register] {
        let routine = &self.machine.routines[routine];
        let Self { simd, machine, environment, weights, count, .. } = *self;
        let block = Block { simd, machine, environment, weights, registers: self.registers, count };
        simd.vectorize(Interpret { block, instructions: &routine.instructions });
        &routine.outputs
    }

    #[inline(always)]
    fn splat(&self, number: f32) -> Lanes<S> {
        Lanes { simd: self.simd, vector: self.simd.splat_f32s(number) }
    }

    #[inline(always)]
    fn sum(&self, Sum { start, products, end }: Sum) -> [Lanes<S>; N] {
        let (terms, weights) = (&self.machine.terms[..end as usize], &self.weights[..end as usize]);
        let mut sums = [self.splat(weights[start as usize]); N];
        for term in start as usize + 1..products.min(end) as usize {
            let weight = self.splat(weights[term]);
            for (i, sum) in sums.iter_mut().enumerate() {
                *sum = self.get(terms[term][0], i).mul_add(weight, *sum);
            }
        }
        for term in products as usize..end as usize {
            let ([a, b], weight) = (terms[term], self.splat(weights[term]));
            for (i, sum) in sums.iter_mut().enumerate() {
                *sum = (self.get(a, i) * weight).mul_add(self.get(b, i), *sum);
            }
        }
        sums
    }

    #[inline(always)]
    fn wave(&mut self, to: [Option<Register>; 2], angle: Sum) {
        let angles = self.sum(angle);
        // A loop for each case, so that none computes what it does not keep.
        macro_rules! keep {
            ($($register:ident = $part:tt),*) => {
                for (i, angle) in angles.iter().enumerate() {
                    let wave = angle.sin_cos();
                    $(self.set($register, i, wave.$part);)*
                }
            };
        }
        match to {
            [Some(sine), Some(cosine)] => keep!(sine = 0, cosine = 1),
            [Some(sine), None] => keep!(sine = 0),
            [None, Some(cosine)] => keep!(cosine = 1),
            [None, None] => {}
        }
    }

    #[inline(always)]
    fn math(
        &mut self,
        to: Register,
        math: Math,
        is_exact: bool,
        [scalar, result]: [Scalar; 2],
        from: [Register; 3],
    ) {
        macro_rules! each {
            (|$($operand:ident),*| $result:expr) => {
                for i in 0..N {
                    let [$($operand,)* ..] = [self.get(from[0], i), self.get(from[1], i), self.get(from[2], i)];
                    self.set(to, i, $result);
                }
            };
        }
        match (math, scalar == Scalar::Uint) {
            (Math::Abs, false) => each!(|a| a.abs()),
            (Math::Floor, false) => each!(|a| a.floor()),
            (Math::Round, false) => each!(|a| a.round()),
            (Math::Sqrt, false) => each!(|a| a.sqrt()),
            (Math::Exp, false) if !is_exact => each!(|a| a.exp()),
            (Math::Narrow | Math::ToBits | Math::FromBits, _) => each!(|a| a),
            (Math::Negate, false) => each!(|a| -a),
            (Math::Add, false) => each!(|a, b| a + b),
            (Math::Subtract, false) => each!(|a, b| a - b),
            (Math::Multiply, false) => each!(|a, b| a * b),
            (Math::Divide, false) => each!(|a, b| a / b),
            (Math::Min, false) => each!(|a, b| a.min(b)),
            (Math::Max, false) => each!(|a, b| a.max(b)),
            (Math::Less, false) => each!(|a, b| a.is_less(b)),
            (Math::LessOrEqual, false) => each!(|a, b| a.is_at_most(b)),
            (Math::Equal, false) => each!(|a, b| a.is_equal(b)),
            (Math::Select, false) => each!(|a, b, c| a.select(b, c)),
            (Math::ToUint, false) => each!(|a| a.float_to_uint()),
            (Math::ToFloat, true) => each!(|a| a.uint_to_float()),
            (Math::Add, true) => each!(|a, b| a.wrapping_add(b)),
            (Math::Subtract, true) => each!(|a, b| a.wrapping_sub(b)),
            (Math::Multiply, true) => each!(|a, b| a.wrapping_mul(b)),
            (Math::SignedToFloat, true) => each!(|a| a.signed_to_float()),
            (Math::Less, true) => each!(|a, b| a.is_less_as_uint(b)),
            (Math::LessOrEqual, true) => each!(|a, b| a.is_at_most_as_uint(b)),
            (Math::Equal, true) => each!(|a, b| a.is_equal_as_uint(b)),
            (Math::ShiftLeft, true) => each!(|a, b| a.shift_left(b)),
            (Math::ShiftRight, true) => each!(|a, b| a.shift_right(b)),
            (Math::And, _) => each!(|a, b| a.and(b)),
            (Math::Or, _) => each!(|a, b| a.or(b)),
            (Math::Xor, _) => each!(|a, b| a.xor(b)),
            _ => self.points().math(to, math, [scalar, result], from),
        }
    }

    #[inline(always)]
    fn points(&mut self) -> Points<'_> {
        let lanes = bytemuck::cast_slice_mut(self.registers.as_flattened_mut());
        Points { lanes, stride: N * S::F32_LANES, count: self.count }
    }
}

struct Interpret<'a, S: Simd, const N: usize> {
    block: Block<'a, S, N>,
    instructions: &'a [Instruction],
}

impl<S: Simd, const N: usize> WithSimd for Interpret<'_, S, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<Same: Simd>(self, _: Same) {
        let Self { mut block, instructions } = self;
        for instruction in instructions {
            match *instruction {
                Instruction::Sum { to, sum } => {
                    let sums = block.sum(sum);
                    for (i, sum) in sums.iter().enumerate() {
                        block.set(to, i, *sum);
                    }
                }
                Instruction::Wave { to, angle } => block.wave(to, angle),
                Instruction::Math { to, math, is_exact, scalar, result, from } => {
                    block.math(to, math, is_exact, [scalar, result], from)
                }
                Instruction::Lookup { to, table, result, index: [index] } => {
                    let table = &block.machine.frame_work.tables[table as usize];
                    block.points().lookup(to, table, result, index);
                }
                Instruction::Fetch { to, fetch, from } => {
                    let environment = block.environment;
                    block.points().fetch(environment, to, fetch, from);
                }
            }
        }
    }
}

/// A block's registers, for what is done one point at a time. Spare lanes get the first point's result.
struct Points<'a> {
    lanes: &'a mut [f32],
    stride: usize,
    count: usize,
}

impl Points<'_> {
    fn lane(&mut self, register: Register, point: usize) -> &mut f32 {
        &mut self.lanes[register as usize * self.stride + point]
    }

    fn fill_spare_lanes(&mut self, register: Register) {
        let lanes = &mut self.lanes[register as usize * self.stride..][..self.stride];
        let first = lanes[0];
        lanes[self.count..].fill(first);
    }

    /// A rare primitive, by its definition.
    fn math(mut self, to: Register, math: Math, [scalar, result]: [Scalar; 2], from: [Register; 3]) {
        for point in 0..self.count {
            let operands = from.map(|register| from_lane(*self.lane(register, point), scalar));
            *self.lane(to, point) = to_lane(math.apply(result, operands).unwrap_or_default(), result);
        }
        self.fill_spare_lanes(to);
    }

    fn lookup(mut self, to: Register, table: &[f64], result: Scalar, index: Register) {
        for point in 0..self.count {
            *self.lane(to, point) = to_lane(table[self.lane(index, point).to_bits() as usize], result);
        }
        self.fill_spare_lanes(to);
    }

    fn fetch(
        mut self,
        environment: &CpuEnvironment,
        to: [Option<Register>; 4],
        fetch: Fetch,
        from: [Register; 4],
    ) {
        match fetch {
            Fetch::Texel(id) if let Some(image) = environment.images.image(id) => {
                self.texels(image, to, from)
            }
            _ => {
                for point in 0..self.count {
                    let channels =
                        environment.fetch(fetch, &from.map(|from| f64::from(*self.lane(from, point))));
                    for (register, channel) in to.iter().zip(channels) {
                        register.iter().for_each(|&register| *self.lane(register, point) = channel as f32);
                    }
                }
            }
        }
        to.into_iter().flatten().for_each(|register| self.fill_spare_lanes(register));
    }

    /// Filtering upstream of `offset` reads nine texels a point, so this decodes only what is kept.
    fn texels(&mut self, image: &Image, to: [Option<Register>; 4], [x, y, ..]: [Register; 4]) {
        if let Some(floats) = image.floats() {
            for point in 0..self.count {
                let [x, y] = [x, y].map(|register| *self.lane(register, point) as u32 as usize);
                for (channel, register) in to.into_iter().enumerate() {
                    let value = floats.at(y * floats.size[0] as usize + x, channel);
                    register.into_iter().for_each(|register| *self.lane(register, point) = value);
                }
            }
            return;
        }
        let (pixels, width) = (image.pixels().as_raw().as_chunks::<4>().0, image.size()[0] as f32);
        let mut texels = [[0; 4]; MOST_LANES];
        let [xs, ys] = [x, y].map(|register| &self.lanes[register as usize * self.stride..][..self.count]);
        for ((texel, &x), &y) in texels.iter_mut().zip(xs).zip(ys) {
            // An `f64` holds any index exactly, and one conversion is quicker than two.
            let index = (f64::from(y) * f64::from(width) + f64::from(x)) as u32;
            *texel = pixels.get(index as usize).copied().unwrap_or_default();
        }
        for (channel, register) in to.into_iter().enumerate() {
            let Some(register) = register else { continue };
            let decoded = decoded_bytes(image.is_srgb() && channel < 3);
            let lanes = &mut self.lanes[register as usize * self.stride..][..self.count];
            lanes
                .iter_mut()
                .zip(&texels)
                .for_each(|(lane, texel)| *lane = decoded[usize::from(texel[channel])]);
        }
    }
}
