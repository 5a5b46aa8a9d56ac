//! Queries, floaters, `sample`, `bench` and the Rust export.

mod below;
mod bench;
mod bounds;
mod current;
mod evaluator;
#[cfg(feature = "floaters")]
mod floaters;
#[cfg(feature = "render")]
mod gpu;
pub mod hulls;
mod lockstep;
pub mod meshes;
#[cfg(feature = "render")]
mod nodes;
mod portable;
mod queries;
mod rays;
pub mod reference;
mod rust_export;
mod sample;
pub mod seas;
#[cfg(feature = "floaters")]
mod ships;
