//! The real window, on an X server of its own, driven by xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use eframe::egui::Pos2;

use crate::editor::driver::{Driver, folder_with, graphics, sample_nodes};

/// Killed when the test ends, however it does.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

struct Screen {
    display: String,
    _server: Process,
}

impl Screen {
    fn start() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1600x940x24", "-nolisten", "tcp", "-noreset"];
        let server =
            Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Process(server.expect("install xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    fn run(&self, program: &str, words: &str) -> Vec<u8> {
        let ran = Command::new(program).args(words.split(' ')).env("DISPLAY", &self.display).output();
        ran.unwrap_or_else(|_| panic!("install {program}")).stdout
    }

    fn xdotool(&self, words: &str) -> String {
        String::from_utf8(self.run("xdotool", words)).unwrap()
    }

    fn pixel(&self, at: Pos2) -> [u8; 3] {
        let crop = format!("-silent -window root -crop 1x1+{:.0}+{:.0} -depth 8 rgb:-", at.x, at.y);
        self.run("import", &crop).try_into().unwrap()
    }

    fn shows_title(&self, pattern: &str) -> bool {
        !self.xdotool(&format!("search --onlyvisible --name {pattern}")).is_empty()
    }

    fn editor(&self, twin: &Driver, preview: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tideforge"));
        command.arg("graph.json").current_dir(twin.folder.path()).stderr(Stdio::null());
        command.env("TIDEFORGE_PREVIEW", preview).env("XDG_STATE_HOME", twin.path("home"));
        command
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY")
            .env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    fn open(&self, editor: &mut Command) -> Process {
        let editor = Process(editor.spawn().unwrap());
        self.focus("^graph.*Tideforge");
        editor
    }

    fn focus(&self, title: &str) {
        wait_for("the window", || self.shows_title(title));
        self.xdotool("search --onlyvisible --name Tideforge windowmove 0 0 windowfocus");
    }

    /// Pauses, and mixes the sample graph's colours by U in place of V.
    fn rewire(&self, twin: &Driver) {
        self.wait_for_preview(twin, "red, where V is 0", |rgb| matches!(rgb, [220..=255, ..20, ..120]));
        let (from, to) = (move_to(twin.output("parts.x")), move_to(twin.input("mix.t")));
        self.xdotool(&format!("key k {from} mousedown 1 {to} mouseup 1"));
        self.wait_for_rewired(twin);
    }

    fn wait_for_rewired(&self, twin: &Driver) {
        self.wait_for_preview(twin, "blue, where U is 1", |rgb| matches!(rgb, [..120, ..20, 220..=255]));
    }

    fn recover(&self, twin: &Driver) {
        self.wait_for_preview(twin, "the offer to recover", |rgb| matches!(rgb, [60..200, ..20, ..100]));
        self.focus("^graph.*Tideforge");
        self.xdotool("key Return");
        self.wait_for_rewired(twin);
        assert!(self.shows_title("^graph\\*"));
    }

    /// Watches the top right of the preview.
    fn wait_for_preview(&self, twin: &Driver, what: &str, is_it: fn([u8; 3]) -> bool) {
        let top_right = twin.editor.preview().unwrap().1.lerp_inside([0.97, 0.12].into());
        wait_for(what, || is_it(self.pixel(top_right)));
    }
}

/// The same editor without a window, which says where things are.
fn twin() -> Driver {
    Driver::open(folder_with(sample_nodes()), Some(graphics()))
}

fn wait_for(what: &str, mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed().as_secs() < 120, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn move_to(at: Pos2) -> String {
    format!("mousemove {:.0} {:.0}", at.x, at.y)
}

#[test]
fn a_wire_changes_the_preview_is_exported_and_outlives_a_kill() {
    let (twin, screen) = (twin(), Screen::start());
    let editor = screen.open(&mut screen.editor(&twin, "apart"));
    screen.rewire(&twin);

    screen.xdotool("key ctrl+e sleep 1.5 key Return");
    wait_for("the export", || twin.path("graph.wgsl").exists());
    let wgsl = std::fs::read_to_string(twin.path("graph.wgsl")).unwrap();
    tideforge::codegen::validate(&wgsl).unwrap();
    assert!(wgsl.contains("uv.x") && !wgsl.contains("uv.y"), "{wgsl}");

    let drafts = || std::fs::read_dir(twin.path("home/tideforge/recovery")).into_iter().flatten().flatten();
    wait_for("a draft", || drafts().any(|entry| entry.path().extension().is_some_and(|end| end == "json")));
    drop(editor);
    // This time the preview draws on the window's own device, as it does with a GPU.
    let _editor = screen.open(&mut screen.editor(&twin, "shared"));
    screen.recover(&twin);
}

/// Has the editor lose its devices when `lose` appears in the twin's folder.
fn with_flaky_vulkan(editor: &mut Command, twin: &Driver) {
    let found = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().expect("install cc");
    let real = format!("-DREAL_VULKAN={:?}", String::from_utf8(found.stdout).unwrap().trim());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/editor/flaky_vulkan.c");
    let built = Command::new("cc")
        .args(["-shared", "-fPIC", &real, source, "-o"])
        .arg(twin.path("libvulkan.so.1"))
        .status();
    assert!(built.unwrap().success());
    editor.env("LD_LIBRARY_PATH", twin.folder.path()).env("LOSE_DEVICE_FILE", twin.path("lose"));
}

#[test]
fn a_lost_device_reopens_the_window_once_and_the_work_is_kept_though_nobody_reads_stderr() {
    let (twin, screen) = (twin(), Screen::start());
    let lose_device = || {
        std::fs::write(twin.path("lose"), "").unwrap();
        wait_for("a frame", || {
            screen.xdotool("mousemove 300 700 mousemove 310 700");
            !twin.path("lose").exists()
        });
    };
    for preview in ["shared", "apart"] {
        let mut command = screen.editor(&twin, preview);
        with_flaky_vulkan(&mut command, &twin);
        let mut editor = screen.open(command.stderr(Stdio::piped()));
        let stderr = editor.0.stderr.take().filter(|_| preview == "apart");
        if stderr.is_some() {
            screen.recover(&twin)
        } else {
            screen.rewire(&twin)
        }
        lose_device();
        screen.recover(&twin);
        lose_device();
        wait_for("it to stay down", || editor.0.try_wait().unwrap().is_some());
        assert_eq!(editor.0.wait().unwrap().code(), Some(1));
        if let Some(said) = stderr.map(|stderr| std::io::read_to_string(stderr).unwrap()) {
            let last = said.lines().last().unwrap();
            assert!(last.contains("device is lost") && last.contains("offer back"), "{said}");
        }
    }
}

#[test]
fn with_no_display_it_says_what_is_missing() {
    let ran = crate::support::tideforge(folder_with(sample_nodes()).path(), &["graph.json"], "");
    assert!(
        ran.status == Some(1) && ran.stderr.contains("no display") && ran.stderr.contains("xvfb"),
        "{}",
        ran.stderr
    );
}

#[test]
fn with_no_adapter_it_says_what_to_install() {
    let (screen, folder) = (Screen::start(), folder_with(sample_nodes()));
    let mut command = Command::new(env!("CARGO_BIN_EXE_tideforge"));
    command
        .env("DISPLAY", &screen.display)
        .env_remove("WAYLAND_DISPLAY")
        .env("XDG_STATE_HOME", folder.path());
    let no_driver = folder.path().join("no-driver.json");
    let ran =
        command.env("VK_ICD_FILENAMES", &no_driver).env("VK_DRIVER_FILES", &no_driver).output().unwrap();
    let stderr = String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.code() == Some(1) && stderr.contains("mesa-vulkan-drivers"), "{stderr}");
}
