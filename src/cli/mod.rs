//! The command line. Each command has a file with its `Args` and its `run`.

mod bench;
mod check;
mod edit;
mod export;
mod fmt;
mod import;
mod nodes;
mod points;
#[cfg(feature = "render")]
mod render;
mod sample;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ContextKind;
use clap::{Parser, Subcommand};
use tideforge::compile::{Compiled, Geometry, Options, compile};
use tideforge::graph::Document;
use tideforge::scene::files::SceneFiles;

/// An error is printed as it is, and the exit status is 1.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A node-graph shader tool for water: one graph drives both the pixels and the physics.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    /// A graph file or a preset's name, to open in the editor
    graph: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Time what a graph costs to compile, to query and to draw
    Bench(bench::Args),
    /// Compile and validate graphs, and list every error
    Check(check::Args),
    /// Write a graph as a shader, or as code for a game
    Export(export::Args),
    /// Rewrite graph files as the editor would save them
    Fmt(fmt::Args),
    /// Convert a Shader Forge file to a graph
    Import(import::Args),
    /// List the node library
    Nodes(nodes::Args),
    /// Draw what the preview draws, to a picture or an animation
    #[cfg(feature = "render")]
    Render(Box<render::Args>),
    /// Say where the surface is, at each `x z` or `x z t` line of stdin
    Sample(sample::Args),
}

/// A misspelt command reads as a graph, so clap is asked again, as if there could be none.
fn usage_error(error: clap::Error) -> clap::Error {
    let again = Command::augment_subcommands(clap::Command::new("tideforge")).try_get_matches().err();
    again.filter(|again| again.get(ContextKind::SuggestedSubcommand).is_some()).unwrap_or(error)
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| usage_error(error).exit());
    let outcome = match cli.command {
        Some(Command::Bench(args)) => bench::run(args),
        Some(Command::Check(args)) => check::run(args),
        Some(Command::Export(args)) => export::run(args),
        Some(Command::Fmt(args)) => fmt::run(args),
        Some(Command::Import(args)) => import::run(args),
        Some(Command::Nodes(args)) => nodes::run(args),
        #[cfg(feature = "render")]
        Some(Command::Render(args)) => render::run(*args),
        Some(Command::Sample(args)) => sample::run(args),
        None => edit::run(cli.graph.as_deref()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has all that it wants, as with `| head`.
        Err(error) if error.downcast_ref().map(std::io::Error::kind) == Some(ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            report(&*error);
            ExitCode::FAILURE
        }
    }
}

/// Prints a line to stderr. Unlike `eprintln!`, it does not panic if nobody is listening.
pub fn note(line: &str) {
    // Ids and paths come from other people's files, and must not be able to steer the terminal.
    let shown = |c: char| if c.is_control() && c != '\n' { c.escape_debug().to_string() } else { c.into() };
    let _ = writeln!(std::io::stderr(), "{}", line.chars().map(shown).collect::<String>());
}

/// Prints an error, of which each line is a fault.
fn report(error: &dyn std::error::Error) {
    note(&format!("error: {error}").replace('\n', "\nerror: "));
}

/// Reads the files that a picture of the scene needs, and warns of textures that it will lack.
/// They are not read again while what this returns is held.
fn read_scene_files(document: &Document) -> Outcome<SceneFiles> {
    let mut files = SceneFiles::default();
    let mut faults = files.read_all(document, &document.scene);
    tideforge::surface::Vessel::make_all(document, &mut files, &mut faults.errors);
    faults.warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
    faults.errors.into_iter().next().map_or(Ok(files), |error| Err(error.into()))
}

/// Runs a command on each graph, going on past failures, and reports them all.
fn for_each(graphs: &[PathBuf], run: impl Fn(&PathBuf) -> Outcome) -> Outcome {
    let failures: Vec<String> =
        graphs.iter().filter_map(|graph| Some(run(graph).err()?.to_string())).collect();
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

/// A graph, and changes to its parameters.
#[derive(clap::Args)]
pub struct GraphArgs {
    /// A graph file or a preset's name
    pub graph: PathBuf,
    /// Set a parameter; a colour is sRGB, from 0 to 1
    #[arg(long = "set", value_name = "NAME=V[,V...]", value_parser = parse_setting)]
    pub settings: Vec<(String, Vec<f64>)>,
}

impl GraphArgs {
    pub fn open(&self) -> Outcome<Document> {
        Ok(tideforge::presets::open(&self.graph)?)
    }

    /// Compiles the document and applies `--set`.
    pub fn compile(&self, document: &Document, geometry: Geometry) -> Outcome<Compiled> {
        let mut compiled = compile(document, &Options { geometry, ..Options::default() })?;
        for (name, value) in &self.settings {
            compiled.parameters.set(name, value).map_err(|error| format!("{}: {error}", document.name))?;
        }
        Ok(compiled)
    }
}

fn parse_setting(text: &str) -> Result<(String, Vec<f64>), String> {
    let (name, values) = text.rsplit_once('=').ok_or("write it as NAME=V or NAME=V,V,V")?;
    Ok((name.to_owned(), values.split(',').map(parse_number).collect::<Result<_, _>>()?))
}

/// A finite number.
pub fn parse_number(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| format!("`{text}` is not a number"))
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|&pixels| pixels > 0);
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("write it as WIDTHxHEIGHT, each at least 1, like 1280x720".into())
}
