//! What every host must draw as the preview does.

pub mod compare;
pub mod stage;
