//! Waiting for another program to let go of a file.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

/// An engine that reloads a file, or a virus scanner, holds it for less than this.
const PATIENCE: Duration = Duration::from_secs(2);
const INTERVAL: Duration = Duration::from_millis(20);
/// Access denied, and a sharing or lock violation: what Windows says of a file that is open elsewhere.
const WINDOWS_CODES: [i32; 3] = [5, 32, 33];

fn is_busy(error: &io::Error) -> bool {
    error.kind() == ErrorKind::ResourceBusy
        || cfg!(windows) && error.raw_os_error().is_some_and(|code| WINDOWS_CODES.contains(&code))
}

pub fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(error) if is_busy(&error) && started.elapsed() < PATIENCE => std::thread::sleep(INTERVAL),
            Err(error) if is_busy(&error) => {
                return Err(io::Error::new(
                    error.kind(),
                    format!("{error}; another program may have it open"),
                ));
            }
            outcome => return outcome,
        }
    }
}

/// On Windows, the standard library's rename can replace an open file where `tempfile`'s `persist` cannot.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| std::fs::rename(from, to))
}
