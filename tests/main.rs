//! All integration tests, in one binary because linking is slow.

#![allow(clippy::unwrap_used)]

mod compiler;
mod editor;
mod support;
mod surface;
