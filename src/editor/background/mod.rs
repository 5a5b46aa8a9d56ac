//! What is worked out from the document off the UI thread.

pub mod analysis;
mod gpu_only;
pub mod scene_files;
pub mod thumbnails;
