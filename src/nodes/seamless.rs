//! Functions that cut their place into cells, and yet do not jump from one to the next. Bounds cannot see that.

use super::noise::LATTICE_SLOPE;
use super::uv_slopes::FILTER_TEXELS;
use crate::ir::{Function, Op, Program};

/// The place is the first two arguments.
#[derive(Clone, Copy)]
pub enum Seamless {
    /// With the most that it changes for each unit.
    Noise { slope: f64 },
    /// Of an image, if it blends nine texels. The place is in texels, or else a UV.
    Filter { is_in_texels: bool },
}

pub fn seamless(program: &Program, function: &Function) -> Option<Seamless> {
    // A user's own noise may have the same name.
    let calls_corner = |value| match program.op(value) {
        Op::Call { function, .. } => program.function(function).name == "random_slope",
        _ => false,
    };
    match function.name.as_str() {
        FILTER_TEXELS => Some(Seamless::Filter { is_in_texels: false }),
        "read_bed" | "read_flow" => Some(Seamless::Filter { is_in_texels: true }),
        "gradient_noise" | "churning_noise" | "value_noise" => {
            let is_ours = program.reachable(&[function.results[0].1]).into_iter().any(calls_corner);
            is_ours.then_some(Seamless::Noise { slope: LATTICE_SLOPE })
        }
        _ => None,
    }
}
