//! All integration tests, in one binary because linking is slow.

#![allow(clippy::unwrap_used)]

#[cfg(feature = "render")]
mod arithmetic;
mod bed;
mod command_line;
mod compiler;
mod editor;
#[cfg(feature = "render")]
mod every_node;
mod export;
#[cfg(feature = "render")]
mod hosts;
mod import;
mod library;
#[cfg(feature = "render")]
mod open_worlds;
#[cfg(feature = "render")]
mod passes;
mod pixel;
mod presets;
#[cfg(feature = "render")]
mod preview;
mod structure;
mod support;
mod surface;
#[cfg(feature = "editor")]
mod window;
