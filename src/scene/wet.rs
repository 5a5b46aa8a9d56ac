//! How the marks that water leaves are sampled.

/// The scenery's wet mark covers a square of this side round the middle of the shore, with one height a metre.
pub const SHORE_SIDE_M: f32 = 48.0;
pub const SNAPSHOT_S: f64 = 0.4;
/// What the water leaves behind dries over this many snapshots.
pub const DRYING_SNAPSHOTS: i64 = 9;
/// A floater's mark has this many cells a side.
pub const FLOATER_CELLS: u32 = 8;
