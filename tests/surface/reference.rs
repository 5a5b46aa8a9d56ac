//! Any graph's offset in `f64`, by the interpreter that defines the IR, with no derivatives taken.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use tideforge::compile::Compiled;
use tideforge::ir::{Environment, Fetch, Input, Tape};
use tideforge::texture::Image;

use crate::support::unrounded_tape;

pub struct Reference<'a> {
    compiled: &'a Compiled,
    images: Vec<Arc<Image>>,
    tape: Tape,
}

struct Point<'a> {
    reference: &'a Reference<'a>,
    rest: DVec2,
    seconds: f64,
}

impl Environment for Point<'_> {
    fn input(&self, input: Input) -> [f64; 4] {
        match input {
            Input::Time => [self.seconds; 4],
            Input::RestPosition => [self.rest.x, 0.0, self.rest.y, 0.0],
            Input::WorldFromModel(column) => glam::DMat4::IDENTITY.col(column.into()).into(),
            _ => [0.0; 4],
        }
    }

    fn uniform(&self, index: u32) -> [f64; 4] {
        self.reference.compiled.parameters.uniform(index)
    }

    fn fetch(&self, fetch: Fetch, at: &[f64]) -> [f64; 4] {
        let image = &self.reference.images[fetch.texture().unwrap().0 as usize];
        match fetch {
            Fetch::Size(_) => [image.pixels().width().into(), image.pixels().height().into(), 0.0, 0.0],
            _ => image.texel(at[0] as u32, at[1] as u32),
        }
    }
}

impl<'a> Reference<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        Self {
            compiled,
            images: compiled.load_textures().unwrap(),
            tape: unrounded_tape(compiled, compiled.offset),
        }
    }

    pub fn offset(&self, rest: DVec2, seconds: f64) -> DVec3 {
        DVec3::from_slice(&self.tape.evaluate(&Point { reference: self, rest, seconds }))
    }

    /// By fixed-point steps. `None` where they do not settle, as in a fold.
    #[cfg(feature = "render")]
    pub fn height(&self, xz: DVec2, seconds: f64) -> Option<f64> {
        use glam::Vec3Swizzles;

        let mut rest = xz;
        for _ in 0..200 {
            let offset = self.offset(rest, seconds);
            if (rest + offset.xz()).distance(xz) < 1e-6 {
                return Some(offset.y);
            }
            rest = xz - offset.xz();
        }
        None
    }
}
