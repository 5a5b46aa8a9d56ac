//! The editor. [`run`] opens it in a window; [`Editor`] is the same thing for any `egui::Context`.

mod app;
mod background;
mod canvas;
mod menus;
mod panes;
mod session;
mod storage;
mod theme;
mod widgets;
mod worker;
mod workspace;

pub use app::Editor;
pub use app::window::{load_system_fonts, run};
pub use panes::{Graphics, Picture};
