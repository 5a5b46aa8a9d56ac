//! Any values of a graph at many points at once, for thumbnails, probes and tests.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec2;
use pulp::Simd;

use super::environment::{CpuEnvironment, HostInputs, Images};
use super::grids::Grids;
use super::vector::{Block, FrameValues, Job, Machine, Registers};
use crate::compile::queries::replace_input;
use crate::compile::{Compiled, Geometry, Parameters};
use crate::ir::{Builder, Expr, Flattener, Input, Scalar, StepOp, Tape, Value};
use crate::texture::Image;

/// Computes values as a pixel would, in one pass that shares their common work.
///
/// Position is the rest position plus `offset`. Textures are read at full size. What only a GPU can
/// compute, a screen slope or a code node's own WGSL, reads as 0.
#[derive(Debug)]
pub struct Evaluator {
    machine: Machine,
    per_point: Vec<(Input, u8)>,
    widths: Vec<usize>,
    images: Images,
    /// Kept, so that memory goes on from the last time that was asked for.
    grids: Mutex<Grids>,
}

impl Evaluator {
    /// `images` are by texture id, as [`Compiled::load_textures`] gives them.
    pub fn new(compiled: &Compiled, values: &[Value], images: &[Arc<Image>]) -> Self {
        let (program, b) = (&compiled.program, Builder::default());
        let mut flattener = Flattener::new(program, &b);
        let rest = b.input(Input::RestPosition);
        let moved = if compiled.geometry == Geometry::Flat { 0.0 } else { 1.0 };
        let position: Vec<Expr> = flattener
            .scalars(compiled.offset)
            .iter()
            .zip(0..)
            .map(|(&by, i)| rest.at(i) + by * moved)
            .collect();
        replace_input(&mut flattener, program, values, Input::Position, &position);

        let scalars = values.iter().flat_map(|&value| flattener.scalars(value));
        let roots: Vec<Expr> =
            scalars.map(|x| if x.ty().scalar == Scalar::Uint { x.to_float() } else { x }).collect();
        let tape = Tape::new(&b, &roots);
        let per_point: Vec<(Input, u8)> = (tape.steps.iter())
            .filter_map(|step| match step.op {
                StepOp::Input(input, component) if input.is_per_point() => Some((input, component)),
                _ => None,
            })
            .collect();
        Self {
            machine: Machine::new(&tape, &per_point, &[roots.len()]),
            per_point,
            widths: values.iter().map(|&value| program.ty(value).width.into()).collect(),
            images: Images::new(compiled, images.iter().cloned().map(Some)),
            grids: Mutex::new(Grids::new(program, &[values, &[compiled.offset]].concat())),
        }
    }

    /// Each value at each UV. A scalar fills all four numbers, and a vector is padded with zeros.
    pub fn at(
        &self,
        uvs: &[Vec2],
        parameters: &Parameters,
        seconds: f64,
        host_inputs: &dyn HostInputs,
    ) -> Vec<Vec<[f32; 4]>> {
        let environment = CpuEnvironment {
            parameters,
            seconds,
            origin: parameters.origin(),
            images: &self.images,
            grids: &[],
            host_inputs,
        };
        let mut grids = self.grids.lock().unwrap_or_else(PoisonError::into_inner);
        grids.invalidate();
        grids.advance(environment);
        let environment = CpuEnvironment { grids: &grids.texels, ..environment };
        let mut frame = FrameValues::default();
        self.machine.prepare(&environment, &mut frame);
        let mut results = vec![vec![[0.0; 4]; uvs.len()]; self.widths.len()];
        let job = Pass { evaluator: self, uvs, host_inputs, results: &mut results };
        self.machine.run(job, uvs.len(), &environment, &frame, &mut Registers::default());
        results
    }

    /// [`Self::at`] the centres of a picture's pixels, row by row from the top.
    pub fn grid(
        &self,
        width: u32,
        height: u32,
        parameters: &Parameters,
        seconds: f64,
        host_inputs: &dyn HostInputs,
    ) -> Vec<Vec<[f32; 4]>> {
        let size = Vec2::new(width as f32, height as f32);
        let row = |y: u32| (0..width).map(move |x| (Vec2::new(x as f32, y as f32) + 0.5) / size);
        self.at(&(0..height).flat_map(row).collect::<Vec<Vec2>>(), parameters, seconds, host_inputs)
    }
}

struct Pass<'a> {
    evaluator: &'a Evaluator,
    uvs: &'a [Vec2],
    host_inputs: &'a dyn HostInputs,
    results: &'a mut [Vec<[f32; 4]>],
}

impl Job for Pass<'_> {
    fn block<S: Simd, const N: usize>(&mut self, block: &mut Block<S, N>, points: Range<usize>) {
        for (register, &(input, component)) in (0..).zip(&self.evaluator.per_point) {
            let read = |&uv: &Vec2| self.host_inputs.input(input, uv)[component.into()];
            block.load(register, &self.uvs[points.clone()], read);
        }
        let mut outputs = block.run(0).iter();
        for (results, &width) in self.results.iter_mut().zip(&self.evaluator.widths) {
            for (component, &register) in outputs.by_ref().take(width).enumerate() {
                for (result, &number) in results[points.clone()].iter_mut().zip(block.numbers(register)) {
                    match width {
                        1 => *result = [number; 4],
                        _ => result[component] = number,
                    }
                }
            }
        }
    }
}
