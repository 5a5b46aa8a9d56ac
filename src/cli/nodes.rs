//! `tideforge nodes`

use std::io::Write;

use tideforge::nodes::reference;

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// Print an array of objects with `type`, `inputs`, `outputs` and `doc`
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let text = if args.json { format!("{:#}\n", reference::json()) } else { reference::listing() };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
