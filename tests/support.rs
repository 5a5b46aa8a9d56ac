//! What many tests need.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use serde_json::{Value as Json, json};
use tideforge::codegen::FrameWork;
use tideforge::compile::{Compiled, Options, Parameters, compile};
use tideforge::graph::Document;
use tideforge::ir::{Builder, Environment, Fetch, Flattener, Input, Math, StepOp, Tape, Value};
use tideforge::nodes::{NodeType, SettingKind};

/// A document with these nodes.
pub fn graph(nodes: Json) -> Document {
    file(json!({ "nodes": nodes }))
}

/// A document with these keys.
pub fn file(mut keys: Json) -> Document {
    keys["format"] = 1.into();
    Document::parse(&keys.to_string(), "test.json").unwrap()
}

/// A node's settings: the defaults, and then each other choice and flag in turn.
pub fn variations(node: &NodeType) -> Vec<Json> {
    let others = node.settings.iter().flat_map(|setting| match setting.kind {
        SettingKind::Choice(choices) => {
            choices[1..].iter().map(|choice| json!({ setting.name: choice })).collect()
        }
        SettingKind::Flag(default) => vec![json!({ setting.name: !default })],
        _ => Vec::new(),
    });
    [json!({})].into_iter().chain(others).collect()
}

/// For a property test: so many cases, which are the same on every run.
pub fn cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(seeds(1).start);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// So many seeds, from 0 or from `TIDEFORGE_SEED`.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let first = std::env::var("TIDEFORGE_SEED").map_or(0, |seed| seed.parse().unwrap());
    first..first + count
}

pub fn compiled(document: &Document) -> Compiled {
    compile(document, &Options::default()).unwrap_or_else(|errors| panic!("{errors}"))
}

pub fn errors(document: &Document) -> Vec<String> {
    compile(document, &Options::default()).unwrap_err().0.iter().map(ToString::to_string).collect()
}

/// The plain export's functions and entry points, validated by naga.
pub fn wgsl(document: &Document) -> String {
    let wgsl = compiled(document).shader(FrameWork::Shader).wgsl;
    tideforge::codegen::validate(&wgsl).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
    wgsl
}

pub struct RestPoint<'a> {
    pub parameters: &'a Parameters,
    pub xz: [f64; 2],
    pub seconds: f64,
}

impl Environment for RestPoint<'_> {
    fn input(&self, input: Input) -> [f64; 4] {
        match input {
            Input::Time => [self.seconds; 4],
            Input::RestPosition => [self.xz[0], 0.0, self.xz[1], 0.0],
            Input::Footprint => [0.0; 4],
            _ => panic!("the test reads {input:?}"),
        }
    }

    fn uniform(&self, index: u32) -> [f64; 4] {
        self.parameters.uniform(index)
    }

    fn fetch(&self, fetch: Fetch, _: &[f64]) -> [f64; 4] {
        panic!("the test reads {fetch:?}")
    }
}

/// A value that needs only rest position, time and parameters, in `f64`.
pub fn evaluate(compiled: &Compiled, value: Value, xz: [f64; 2], seconds: f64) -> Vec<f64> {
    let builder = Builder::default();
    let scalars = Flattener::new(&compiled.program, &builder).scalars(value);
    Tape::new(&builder, &scalars).evaluate(&RestPoint { parameters: &compiled.parameters, xz, seconds })
}

/// A value's tape with no rounding to `f32`s, even where a jump sees it: as near to real numbers as a tape comes.
pub fn unrounded_tape(compiled: &Compiled, value: Value) -> Tape {
    let builder = Builder::default();
    let mut tape = Tape::new(&builder, &Flattener::new(&compiled.program, &builder).scalars(value));
    for step in &mut tape.steps {
        step.op = match step.op {
            StepOp::Exact(math) => StepOp::Math(math),
            // Its missing operand reads as 0.
            StepOp::Math(Math::Narrow) => StepOp::Math(Math::Add),
            StepOp::Math(Math::Residue) => StepOp::Number(0.0),
            other => other,
        };
    }
    tape
}

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    let close = actual.len() == expected.len()
        && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{actual:?} is not within {tolerance} of {expected:?}");
}

/// Validates a shader with naga, and with the older naga inside wgpu.
pub fn both_nagas(name: &str, wgsl: &str) {
    tideforge::codegen::validate(wgsl).unwrap_or_else(|error| panic!("{name}: {error}\n{wgsl}"));
    #[cfg(feature = "render")]
    {
        use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
        let module =
            wgpu::naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{name}: {error}"));
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
        validator.validate(&module).unwrap_or_else(|error| panic!("{name}: {error:?}"));
    }
}

/// Validates shaders with Tint. Each comes with a name for messages.
pub fn tint(shaders: impl IntoIterator<Item = (String, String)>) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tint/run"));
    for (name, wgsl) in shaders {
        let path = folder.path().join(format!("{name}.wgsl"));
        std::fs::write(&path, wgsl).unwrap();
        command.arg(path);
    }
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    let complaints: Vec<&str> = report.lines().filter(|line| !line.ends_with(": ok")).collect();
    assert!(output.status.success(), "{}\nin {:?}", complaints.join("\n"), folder.keep());
}

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs the `tideforge` command in a folder, with no display.
pub fn tideforge(folder: &Path, arguments: &[&str], stdin: &str) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tideforge"));
    command.current_dir(folder).args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(stdin.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// `cargo` for a crate in `folder`, with a build folder that all its callers share. Keep the file while it runs.
pub fn cargo(verb: &str, folder: &Path, build_name: &str) -> (Command, std::fs::File) {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join(build_name);
    let turn = std::fs::File::create(target.with_extension("lock")).unwrap();
    turn.lock().unwrap();
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(folder).args([verb, "--quiet", "--target-dir"]).arg(target);
    (command, turn)
}

/// Compiles a Rust file, with warnings as errors, against nothing but these crates.
/// Returns the program, which lies beside the file.
pub fn rustc(source: &Path, crates: &[&str]) -> std::path::PathBuf {
    rustc_with(source, crates, &[])
}

/// The same with more flags for the compiler.
pub fn rustc_with(source: &Path, crates: &[&str], flags: &[&str]) -> std::path::PathBuf {
    let (folder, program) =
        (source.parent().unwrap(), source.with_extension(std::env::consts::EXE_EXTENSION));
    let dependencies: String = crates.iter().map(|name| format!("{name} = '*'\n")).collect();
    let manifest = format!(
        "package = {{ name = 'program', edition = '2021' }}\nbin = [{{ name = 'program', path = {source:?} }}]\n\
         profile.dev.debug = false\n[workspace]\n[dependencies]\n{dependencies}"
    );
    std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    let (mut command, _turn) = cargo("rustc", folder, "exported");
    // To cargo these are all one crate, and a source older than the last build would count as built.
    std::fs::File::options().append(true).open(source).unwrap().set_modified(SystemTime::now()).unwrap();
    let output = command.args(["--offline", "--", "-D", "warnings"]).args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join("exported/debug/program");
    std::fs::copy(built.with_extension(std::env::consts::EXE_EXTENSION), &program).unwrap();
    program
}
