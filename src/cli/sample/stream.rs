//! Lines of stdin, answered in batches as they arrive.

use std::io::{BufRead, BufReader};

use glam::DVec2;

use super::Args;
use crate::cli::Outcome;
use crate::cli::points::{LONGEST_LINE_BYTES, Points, Reader};

/// Enough for a batch to run at full speed.
const BUFFER_BYTES: usize = 1 << 20;
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Reads lines of the numbers in `names`, each from its own origin, and with its own time or `--time`. `answer` prints a batch of them, up to
/// the first that has no finite answer, and returns how many it printed.
pub fn answer_lines<const N: usize>(
    args: &Args,
    names: [&'static str; N],
    mut answer: impl FnMut(&[[f32; N]], &[DVec2], &[f64]) -> Outcome<usize>,
) -> Outcome {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, std::io::stdin());
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let (mut text, mut reader) = (String::new(), Reader::new(names, args.time));
    // Each round answers the lines that have arrived. So a file goes in large batches, and a program
    // that waits for each answer gets it.
    loop {
        let bytes = input.fill_buf().map_err(|error| format!("stdin: {error}"))?;
        let (byte_count, is_last) = (bytes.len(), bytes.is_empty());
        text.reserve(decoder.max_utf8_buffer_length(byte_count).unwrap_or_default());
        let _ = decoder.decode_to_string(bytes, &mut text, is_last);
        input.consume(byte_count);

        // A final CR may be half of a CRLF.
        let whole = text.strip_suffix('\r').unwrap_or(&text).rfind(LINE_ENDS).map_or(0, |last| last + 1);
        let end = if is_last || text.len() - whole > LONGEST_LINE_BYTES + 1 { text.len() } else { whole };
        let lines: Vec<&str> = lines(&text[..end]).collect();
        let Points { numbers, origins, seconds, lines, fault } = reader.read(&lines, is_last);
        // The lines before a bad one are answered first.
        if let Some(line) = lines.get(answer(&numbers, &origins, &seconds)?) {
            let cause = "the graph's `offset`, its slope or its `current` is not a finite number";
            return Err(format!("{}: {cause} at the point on line {line}", args.graph.graph.display()).into());
        }
        if let Some(fault) = fault {
            return Err(format!("stdin: {fault}").into());
        }
        if is_last {
            return Ok(());
        }
        text.drain(..end);
    }
}

/// Lines that end in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_terminator('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}
