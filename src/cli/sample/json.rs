//! Answers as lines of JSON.

use std::io::Write;

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use tideforge::SurfacePoint;

const LINES_A_TASK: usize = 1024;

/// An object that is being written. With no member it is `null`.
pub struct Line {
    out: Vec<u8>,
    is_empty: bool,
    is_finite: bool,
}

impl Line {
    /// One that was found from `origin`.
    pub fn point(&mut self, point: &SurfacePoint, origin: DVec2) {
        match origin {
            DVec2::ZERO => self.numbers("position", point.position.as_ref()),
            _ => self.far_position(point.position.as_dvec3() + DVec3::new(origin.x, 0.0, origin.y)),
        }
        self.numbers("normal", point.normal.as_ref());
        self.numbers("velocity", point.velocity.as_ref());
    }

    pub fn number(&mut self, key: &str, number: f32) {
        self.key(key);
        self.push(number);
    }

    pub fn numbers<const N: usize>(&mut self, key: &str, numbers: &[f32; N]) {
        self.key(key);
        for (index, &number) in numbers.iter().enumerate() {
            self.out.push(if index == 0 { b'[' } else { b',' });
            self.push(number);
        }
        self.out.push(b']');
    }

    fn far_position(&mut self, position: DVec3) {
        const DIGITS_A_METRE: f64 = 1e5;
        self.key("position");
        let rounded = ((position * DIGITS_A_METRE).round() / DIGITS_A_METRE + 0.0).to_array();
        self.is_finite &= position.is_finite() && serde_json::to_writer(&mut self.out, &rounded).is_ok();
    }

    #[inline]
    fn key(&mut self, key: &str) {
        self.out.extend_from_slice(if std::mem::take(&mut self.is_empty) { b"{\"" } else { b",\"" });
        self.out.extend_from_slice(key.as_bytes());
        self.out.extend_from_slice(b"\":");
    }

    fn push(&mut self, number: f32) {
        // Adding zero turns -0 into 0.
        self.is_finite &= number.is_finite() && serde_json::to_writer(&mut self.out, &(number + 0.0)).is_ok();
    }
}

/// Prints a line for each answer, up to the first with a number that JSON cannot say, and returns how many.
pub fn print<T: Sync>(answers: &[T], write: impl Fn(&mut Line, &T) + Sync) -> std::io::Result<usize> {
    let piece = |answers: &[T]| {
        let mut line = Line { out: Vec::with_capacity(160 * answers.len()), is_empty: true, is_finite: true };
        for (count, answer) in answers.iter().enumerate() {
            let start = line.out.len();
            write(&mut line, answer);
            if !line.is_finite {
                line.out.truncate(start);
                return (line.out, count);
            }
            let was_empty = std::mem::replace(&mut line.is_empty, true);
            line.out.extend_from_slice(if was_empty { b"null\n" } else { b"}\n" });
        }
        (line.out, answers.len())
    };
    let pieces: Vec<_> = answers.par_chunks(LINES_A_TASK).map(piece).collect();
    let (mut out, mut printed) = (std::io::stdout().lock(), 0);
    for (bytes, count) in pieces {
        out.write_all(&bytes)?;
        printed += count;
        if count < LINES_A_TASK {
            break;
        }
    }
    out.flush()?;
    Ok(printed)
}
