//! Bounds on the waves, and ray casts, from a graph's `offset` as a [`Formula`].

mod bounds;
mod cast;
mod curvature;
mod form;
mod formula;
mod intervals;
mod net;
mod patch;
mod search;

pub use bounds::{Limits, OffsetBounds, attribute_ranges};
pub use cast::{RayHit, cast};
pub use formula::{ATTRIBUTES, Formula, MOST_COEFFICIENTS, Op, Source, Step};
pub use patch::Ray;
pub use search::Water;
#[allow(unused_imports)] // Only the preview asks about a region.
pub use {form::Form, formula::Moment};
