//! The sky, and the light that it gives.

pub mod atmosphere;
pub mod clouds;
pub mod panorama;
