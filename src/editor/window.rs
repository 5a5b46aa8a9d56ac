//! The editor in a window of its own.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{Context, IconData, RawInput, ViewportBuilder};
use eframe::egui_wgpu::WgpuConfiguration;

use super::{Editor, Graphics, files, fonts, theme};
use crate::render::{Gpu, RenderError};

/// Opens a graph file, a Shader Forge file or a preset, and returns when the window is closed.
pub fn run(graph: Option<&Path>) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let opened = files::open_first(graph)?;
    let state_folder = state_folder();
    let options = eframe::NativeOptions {
        viewport: ViewportBuilder::default()
            .with_app_id("tideforge")
            .with_icon(icon())
            .with_inner_size([1600.0, 940.0])
            .with_min_inner_size([640.0, 400.0]),
        wgpu_options: WgpuConfiguration {
            supported_backends: wgpu::util::backend_bits_from_env().unwrap_or(wgpu::Backends::PRIMARY),
            device_descriptor: Arc::new(Gpu::device_descriptor),
            ..Default::default()
        },
        persistence_path: Some(state_folder.join("window.ron")),
        dithering: false,
        ..Default::default()
    };
    let has_opened = &Cell::new(false);
    let create: eframe::AppCreator = Box::new(move |creation| {
        has_opened.set(true);
        let state = creation.wgpu_render_state.as_ref().ok_or(RenderError::NoAdapter)?;
        let is_software = state.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let graphics =
            match std::env::var("TIDEFORGE_PREVIEW").map_or(is_software, |wanted| wanted == "apart") {
                true => Graphics::Apart(Gpu::new()?),
                false => {
                    let gpu =
                        Gpu::from_device(state.device.clone(), state.queue.clone(), state.adapter.get_info());
                    Graphics::Shared(gpu, state.renderer.clone())
                }
            };
        fonts::load_system_fonts(creation.egui_ctx.clone());
        Ok(Box::new(Editor::with(&creation.egui_ctx, opened, state_folder, Some(graphics))))
    });
    // wgpu panics when the window's device is lost, and winit when a system library is missing.
    let outcome = catch_unwind(AssertUnwindSafe(|| eframe::run_native("Tideforge", options, create)));
    outcome.map_err(|_| if has_opened.get() { STOPPED } else { NO_DISPLAY })?.map_err(|error| match error {
        eframe::Error::Wgpu(_) => RenderError::NoAdapter.into(),
        eframe::Error::WinitEventLoop(_) | eframe::Error::Winit(_) => NO_DISPLAY.into(),
        other => other.to_string().into(),
    })
}

const STOPPED: &str = "the editor had to stop. Start it again, and it will offer back any unsaved work.";
const NO_DISPLAY: &str = "the editor found no display. Run it on an X11 or Wayland desktop, with DISPLAY or \
    WAYLAND_DISPLAY set (on Debian and Ubuntu it needs `libxkbcommon-x11-0`, `libxcursor1` and `libxi6`; without a \
    desktop, install `xvfb`). The commands in `tideforge --help` need no display.";

fn state_folder() -> PathBuf {
    let folders = directories::ProjectDirs::from("", "", "tideforge");
    folders.map_or_else(
        || PathBuf::from(".tideforge"),
        |own| own.state_dir().unwrap_or(own.data_local_dir()).to_owned(),
    )
}

/// A wave in a disc.
fn icon() -> IconData {
    const SIDE: u32 = 64;
    let pixel = |index: u32| {
        let [x, y] = [index % SIDE, index / SIDE].map(|at| (at as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0);
        let cover = |inside: f32| (inside * SIDE as f32 / 2.0 + 0.5).clamp(0.0, 1.0);
        let [r, g, b, _] =
            theme::PANEL.lerp_to_gamma(theme::ACCENT, cover(y - 0.22 * (4.0 * x).sin())).to_array();
        [r, g, b, (255.0 * cover(0.97 - x.hypot(y))) as u8]
    };
    IconData { rgba: (0..SIDE * SIDE).flat_map(pixel).collect(), width: SIDE, height: SIDE }
}

impl eframe::App for Editor {
    fn update(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.show(ctx);
    }

    fn raw_input_hook(&mut self, ctx: &Context, input: &mut RawInput) {
        self.pace(ctx, input);
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}
