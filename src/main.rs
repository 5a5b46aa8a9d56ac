//! The `tideforge` command.

mod cli;

/// Parsing, compiling and naga all make many small allocations. A game that uses the library picks its own.
#[cfg(feature = "editor")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
