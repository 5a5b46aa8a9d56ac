//! Queries, floaters, `sample` and the Rust export.

#[cfg(feature = "floaters")]
mod floaters;
mod queries;
mod sample;
mod seas;
