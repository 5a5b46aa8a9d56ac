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

    fn open_editor(&self, twin: &Driver, preview: &str) -> Process {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tideforge"));
        command
            .env("TIDEFORGE_PREVIEW", preview)
            .arg("graph.json")
            .current_dir(twin.folder.path())
            .stderr(Stdio::null());
        command
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY")
            .env("WINIT_X11_SCALE_FACTOR", "1");
        let editor = Process(command.env("XDG_STATE_HOME", twin.path("home")).spawn().unwrap());
        wait_for("the window", || self.shows_title("^graph.*Tideforge"));
        self.xdotool("search --onlyvisible --name Tideforge windowmove 0 0 windowfocus");
        editor
    }
}

fn wait_for(what: &str, is_done: impl Fn() -> bool) {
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
    // The same editor without a window says where things are.
    let twin = Driver::open(folder_with(sample_nodes()), Some(graphics()));
    let top_right = twin.editor.preview().unwrap().1.lerp_inside([0.97, 0.12].into());
    let screen = Screen::start();
    let editor = screen.open_editor(&twin, "apart");
    wait_for("red, where V is 0", || matches!(screen.pixel(top_right), [220..=255, ..20, ..120]));

    let (from, to) = (move_to(twin.output("parts.x")), move_to(twin.input("mix.t")));
    screen.xdotool(&format!("key k {from} mousedown 1 {to} mouseup 1"));
    let is_blue = || matches!(screen.pixel(top_right), [..120, ..20, 220..=255]);
    wait_for("blue, where U is 1", is_blue);

    screen.xdotool("key ctrl+e sleep 1.5 key Return");
    wait_for("the export", || twin.path("graph.wgsl").exists());
    let wgsl = std::fs::read_to_string(twin.path("graph.wgsl")).unwrap();
    tideforge::compile::validate(&wgsl).unwrap();
    assert!(wgsl.contains("uv.x") && !wgsl.contains("uv.y"), "{wgsl}");

    let drafts = || std::fs::read_dir(twin.path("home/tideforge/recovery")).into_iter().flatten().flatten();
    wait_for("a draft", || drafts().any(|entry| entry.path().extension().is_some_and(|end| end == "json")));
    drop(editor);
    // This time the preview draws on the window's own device, as it does with a GPU.
    let _editor = screen.open_editor(&twin, "shared");
    wait_for("the offer to recover", || matches!(screen.pixel(top_right), [60..200, ..20, ..100]));
    screen.xdotool("key Return");
    wait_for("the recovered wire", is_blue);
    assert!(screen.shows_title("^graph\\*"));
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
