//! The worlds that water is shown in, as data.

pub mod atmosphere;
