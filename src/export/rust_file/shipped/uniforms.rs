//! The two uniforms.

use super::{FRAME_BYTES, Parameters, frame_uniform};

/// The graph's uniform, at group 1, binding 0: all that depends only on parameters and time.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame(pub [f32; FRAME_BYTES / 4]);

impl Frame {
    /// Call this once a frame. It works in `f64`, so the water is as smooth after a week as at the start.
    pub fn new(parameters: &Parameters, seconds: f64) -> Self {
        Self(frame_uniform(parameters, seconds))
    }

    /// The contents of its uniform buffer.
    pub fn to_bytes(&self) -> [u8; FRAME_BYTES] {
        let mut bytes = [0; FRAME_BYTES];
        self.0.write_to(&mut bytes);
        bytes
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::new(&Parameters::default(), 0.0)
    }
}

/// A member of a uniform.
trait Words {
    fn write_to(&self, bytes: &mut [u8]);
}

impl Words for u32 {
    fn write_to(&self, bytes: &mut [u8]) {
        bytes[..4].copy_from_slice(&self.to_le_bytes());
    }
}

impl Words for f32 {
    fn write_to(&self, bytes: &mut [u8]) {
        self.to_bits().write_to(bytes);
    }
}

impl<T: Words, const N: usize> Words for [T; N] {
    fn write_to(&self, bytes: &mut [u8]) {
        self.iter().zip(bytes.chunks_mut(size_of::<T>())).for_each(|(item, bytes)| item.write_to(bytes));
    }
}

impl Host {
    /// Time may run from 34 years before zero to 102 years after.
    pub fn set_time(&mut self, seconds: f64) {
        self.whole_seconds = seconds.floor() as i64 as u32;
        self.time_fraction = (seconds - seconds.floor()) as f32;
    }
}

/// Declares `Host` from each field's name, byte offset in the shader, type and default.
macro_rules! host {
    ($($(#[$doc:meta])* $name:ident @ $offset:literal: $type:ty = $default:expr;)*) => {
        /// The uniform at group 0, binding 0. Matrices are column by column.
        #[repr(C, align(16))]
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Host {
            $($(#[$doc])* pub $name: $type,)*
        }

        // The build stops if Rust and the shader would disagree.
        $(const _: () = assert!(core::mem::offset_of!(Host, $name) == $offset);)*

        impl Default for Host {
            /// Daylight. The camera and the viewport are yours to fill in.
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Host {
            /// The contents of its uniform buffer.
            pub fn to_bytes(&self) -> [u8; size_of::<Host>()] {
                let mut bytes = [0; size_of::<Host>()];
                $(self.$name.write_to(&mut bytes[$offset..]);)*
                bytes
            }
        }
    };
}
