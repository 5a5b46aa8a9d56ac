//! Far from the world's origin, the water is as fine as near it, and moving a host's origin changes nothing.

mod heights;
mod pictures;
mod values;

use glam::{DVec2, dvec2};

/// 200 km out.
const FAR: DVec2 = dvec2(160_000.0, -120_000.0);
