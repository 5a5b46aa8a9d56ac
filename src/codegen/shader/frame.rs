//! The host's side of a shader: frame work in `f64`, packed into the graph's uniform buffer.

use super::Layout;
use crate::compile::{Compiled, Parameters};
use crate::ir::{Builder, Environment, Fetch, Flattener, Input, Tape};

/// All that frame work may read.
pub struct FrameEnvironment<'a> {
    pub parameters: &'a Parameters,
    pub seconds: f64,
}

impl Environment for FrameEnvironment<'_> {
    fn input(&self, _: Input) -> [f64; 4] {
        [self.seconds; 4]
    }

    fn uniform(&self, index: u32) -> [f64; 4] {
        self.parameters.uniform(index)
    }

    fn fetch(&self, fetch: Fetch, _: &[f64]) -> [f64; 4] {
        unreachable!("{fetch:?} is not frame work")
    }
}

/// Computes the contents of the graph's uniform buffer.
#[derive(Clone, Debug)]
pub struct FrameProgram {
    tape: Tape,
    /// Where each output of the tape goes, counted in floats.
    places: Vec<u32>,
    size_bytes: u32,
}

impl FrameProgram {
    pub fn new(compiled: &Compiled, layout: &Layout) -> Self {
        let builder = Builder::default();
        let mut flattener = Flattener::new(layout.program(compiled), &builder);
        let (mut roots, mut places) = (Vec::new(), Vec::new());
        for field in &layout.fields {
            for row in 0..field.rows.unwrap_or(1) {
                let scalars = field.values.iter().flat_map(|&value| flattener.scalars_in_term(value, row));
                for (scalar, place) in scalars.zip(field.offset_bytes / 4 + 4 * row..) {
                    roots.push(scalar);
                    places.push(place);
                }
            }
        }
        Self { tape: Tape::new(&builder, &roots), places, size_bytes: layout.size_bytes }
    }

    pub fn bytes(&self, parameters: &Parameters, seconds: f64) -> Vec<u8> {
        let mut floats = vec![0.0; self.size_bytes as usize / 4];
        let values = self.tape.evaluate(&FrameEnvironment { parameters, seconds });
        for (&place, value) in self.places.iter().zip(values) {
            floats[place as usize] = (value as f32).clamp(f32::MIN, f32::MAX);
        }
        bytemuck::cast_slice(&floats).to_vec()
    }
}
