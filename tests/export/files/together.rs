//! An export's files are all of one graph, whatever interrupts it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::{contents, graph_text, project};

const EBUSY: &str = "16";
const EIO: &str = "5";

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Two graphs whose exports have the same names, and differ in every file but the noise.
struct Rivals {
    project: tempfile::TempDir,
    target: &'static str,
    exports: [Files; 2],
}

impl Rivals {
    fn new(target: &'static str) -> Self {
        let project = project();
        fs::write(project.path().join("pond.json"), graph_text(0.75).replace("sand.png", "mud.png")).unwrap();
        image::RgbaImage::new(2, 2).save(project.path().join("mud.png")).unwrap();
        let built = Command::new("cc")
            .args([
                "-shared",
                "-fPIC",
                concat!(env!("CARGO_MANIFEST_DIR"), "/tests/export/files/renames.c"),
                "-o",
            ])
            .arg(project.path().join("renames.so"))
            .status();
        assert!(built.unwrap().success());
        let mut rivals = Self { project, target, exports: Default::default() };
        rivals.exports = [1, 0].map(|graph| rivals.export(graph));
        rivals.exports.reverse();
        rivals
    }

    fn command(&self, graph: usize) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tideforge"));
        command.current_dir(&self.project).args(["export", ["lake.json", "pond.json"][graph]]);
        command.args(["--target", self.target, "-o", "out/water"]);
        command
    }

    fn files(&self) -> Files {
        contents(&self.project.path().join("out"))
    }

    fn export(&self, graph: usize) -> Files {
        assert!(self.command(graph).status().unwrap().success());
        self.files()
    }

    /// Exports the second graph, with a fault in its `number`th rename and in `repeats` more.
    fn upset(&self, fault: &str, number: u32, repeats: u32) -> Output {
        let mut command = self.command(1);
        command.env("LD_PRELOAD", self.project.path().join("renames.so")).env("RENAME_FAULT", fault);
        command.env("RENAME_NUMBER", number.to_string()).env("RENAME_REPEATS", repeats.to_string());
        command.output().unwrap()
    }
}

#[test]
fn a_kill_at_any_step_never_mixes_graphs_and_the_next_export_clears_up() {
    for (target, main) in
        [("wgsl", "out/water"), ("glsl", "out/water/water.frag"), ("bevy", "out/water/mod.rs")]
    {
        let rivals = Rivals::new(target);
        let is_hidden = |path: &Path| path.file_name().unwrap().to_string_lossy().starts_with('.');
        let steps = (1..).take_while(|&number| !rivals.upset("kill", number, 0).status.success());
        let checked = steps.inspect(|number| {
            let left: Files = rivals.files().into_iter().filter(|(path, _)| !is_hidden(path)).collect();
            let is_part_of = |whole: &Files| left.iter().all(|(path, bytes)| whole.get(path) == Some(bytes));
            assert!(rivals.exports.iter().any(is_part_of), "{target}, step {number}");
            assert_eq!(rivals.project.path().join(main).exists(), rivals.exports.contains(&left));
            assert!(rivals.export(0) == rivals.exports[0], "{target}, step {number}");
        });
        assert!(checked.count() >= 6);
    }
}

#[test]
fn a_failure_at_any_step_puts_back_the_earlier_files_and_a_person_s_edits() {
    let rivals = Rivals::new("wgsl");
    fs::write(rivals.project.path().join("out/water"), "mine").unwrap();
    let before = rivals.files();
    let steps = (1..).take_while(|&number| rivals.upset(EIO, number, 0).status.code() == Some(1));
    assert_eq!(steps.inspect(|number| assert!(rivals.files() == before, "step {number}")).count(), 6);
}

#[test]
fn a_file_that_is_open_elsewhere_is_waited_for_but_not_for_ever() {
    let rivals = Rivals::new("wgsl");
    let refused = String::from_utf8(rivals.upset(EBUSY, 1, 1_000_000).stderr).unwrap();
    assert!(
        refused.contains("out/water: cannot write it") && refused.contains("may have it open"),
        "{refused}"
    );
    assert!(rivals.files() == rivals.exports[0]);
    assert!(rivals.upset(EBUSY, 2, 3).status.success() && rivals.files() == rivals.exports[1]);
}

#[test]
fn exports_at_once_take_turns() {
    let rivals = Rivals::new("wgsl");
    for _ in 0..10 {
        let running = [0, 1, 0, 1].map(|graph| rivals.command(graph).spawn().unwrap());
        assert_eq!(running.map(|mut export| export.wait().unwrap().success()), [true; 4]);
        assert!(rivals.exports.contains(&rivals.files()));
    }
}
