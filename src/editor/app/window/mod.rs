//! The editor in a window of its own.

mod fonts;
mod system;

pub use fonts::load_system_fonts;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{Context, IconData, RawInput, ViewportBuilder};
use eframe::egui_wgpu::WgpuConfiguration;

use super::{Editor, files};
use crate::editor::panes::Graphics;
use crate::editor::{theme, worker};
use crate::preview::{Gpu, RenderError};
use system::NO_DISPLAY;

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
        event_loop_builder: system::event_loop_hook(),
        ..Default::default()
    };
    let (progress, started) = (&Cell::new(Progress::Opening), Instant::now());
    let restart_cause = std::env::var(RESTART_CAUSE).ok();
    let is_restart = restart_cause.is_some();
    let create: eframe::AppCreator = Box::new(move |creation| {
        progress.set(Progress::Open);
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
        let mut editor = Editor::with(&creation.egui_ctx, opened, state_folder, Some(graphics));
        if let Some(cause) = restart_cause {
            editor.workspace.complain(format!("Tideforge had to start again: {cause}"));
        }
        system::close_own_console();
        Ok(Box::new(Window { editor, progress }))
    });
    // wgpu panics when the window's device is lost, and winit when a system library is missing.
    let outcome = catch_unwind(AssertUnwindSafe(|| eframe::run_native("Tideforge", options, create)));
    let cause = match outcome {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(eframe::Error::Wgpu(_))) => return Err(RenderError::NoAdapter.into()),
        Ok(Err(eframe::Error::WinitEventLoop(_) | eframe::Error::Winit(_))) => return Err(NO_DISPLAY.into()),
        Ok(Err(other)) => return Err(other.to_string().into()),
        Err(panic) => worker::cause_of(&*panic),
    };
    let is_in_a_loop = is_restart && started.elapsed() < LEAST_RUN;
    match progress.replace(Progress::Open) {
        Progress::Opening => Err(NO_DISPLAY.into()),
        Progress::Interrupted(file)
            if !is_in_a_loop && restart(file.as_deref().or(graph), &cause).is_ok() =>
        {
            Ok(())
        }
        _ => Err(format!(
            "the editor had to stop: {cause}. Start it again, and it will offer back any unsaved work."
        )
        .into()),
    }
}

/// How far the window had got, should it panic.
enum Progress {
    Opening,
    Open,
    /// The user was at work, on this file if any.
    Interrupted(Option<PathBuf>),
}

/// winit cannot open another window after a panic, so that takes a new process. It finds the recovery draft.
fn restart(graph: Option<&Path>, cause: &str) -> std::io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(graph).env(RESTART_CAUSE, cause);
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    command.spawn().map(drop)
}

/// In the environment of an editor that takes the place of one that failed.
const RESTART_CAUSE: &str = "TIDEFORGE_RESTART_CAUSE";
/// One that fails again sooner than this stays down.
const LEAST_RUN: Duration = Duration::from_secs(60);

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

struct Window<'s> {
    editor: Editor,
    progress: &'s Cell<Progress>,
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() && !self.editor.is_quitting {
            let file = self.editor.workspace.session.file.as_ref();
            self.progress.set(Progress::Interrupted(file.map(|file| file.path.clone())));
        }
    }
}

impl eframe::App for Window<'_> {
    fn update(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.editor.show(ctx);
    }

    fn raw_input_hook(&mut self, ctx: &Context, input: &mut RawInput) {
        self.editor.pace(ctx, input);
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}
