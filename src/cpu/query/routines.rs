//! The machine that answers queries: its routines, and the registers that it is given points in.

use crate::compile::Geometry;
use crate::compile::queries::{MeshRead, Motion};
use crate::cpu::vector::{Machine, Register};
use crate::ir::{Input, StepOp, Value};

/// On a plane it gives [`Motion::sway`], and on a mesh a step and the offset.
pub const SEARCH: usize = 0;
pub const HEIGHT: usize = 1;
pub const POINT: usize = 2;
pub const CURRENT: usize = 3;
pub const OFFSET: usize = 4;
const OUTPUT_COUNTS: [usize; 5] = [6, 1, 9, 3, 3];

pub const REST_X: Register = 0;
pub const REST_Z: Register = 1;
pub const DEPTH: Register = 2;
const FIRST_REGISTERS: [(Input, u8); 3] =
    [(Input::RestPosition, 0), (Input::RestPosition, 2), (Input::Depth, 0)];

#[derive(Debug)]
pub struct Routines {
    pub machine: Machine,
    /// What each of the first registers holds, on a mesh.
    pub reads: Vec<MeshRead>,
    /// Whether some arithmetic must give the bits that a shader's does, from the same origin.
    pub is_exact: bool,
}

/// What the routines give, end to end.
pub fn roots(motion: &Motion) -> Vec<Value> {
    let search = match motion.search.filter(|_| motion.geometry == Geometry::Mesh) {
        Some(step) => [&step[..], &[motion.offset]].concat(),
        None => motion.sway.into(),
    };
    [
        search,
        vec![motion.height, motion.position, motion.normal, motion.velocity, motion.current, motion.offset],
    ]
    .concat()
}

impl Routines {
    pub fn new(motion: &Motion) -> Self {
        let (tape, mut per_point) = (motion.tape(&roots(motion)), FIRST_REGISTERS.to_vec());
        for step in tape.steps.iter().filter(|_| motion.geometry == Geometry::Mesh) {
            if let StepOp::Input(input, component) = step.op
                && input.is_per_point()
                && !per_point.contains(&(input, component))
            {
                per_point.push((input, component));
            }
        }
        let reads = per_point.iter().map(|&(input, component)| MeshRead::new(input, component)).collect();
        let is_exact = tape.steps.iter().any(|step| matches!(step.op, StepOp::Exact(_)));
        Self { machine: Machine::new(&tape, &per_point, &OUTPUT_COUNTS), reads, is_exact }
    }
}
