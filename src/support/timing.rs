//! Typical times, for `bench`, the preview and the benchmarks.

use std::hint::black_box;
use std::time::{Duration, Instant};

const FEWEST_RUNS: usize = 5;

/// The middle one of some values, or the higher of the middle two. There must be one.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The median time of some work that is run once to warm up, and then for about `duration`.
pub fn median_s<T>(duration: Duration, mut work: impl FnMut() -> T) -> f64 {
    black_box(work());
    let start = Instant::now();
    let runs = (0..).take_while(|&run| run < FEWEST_RUNS || start.elapsed() < duration);
    median(runs.map(|_| {
        let run_start = Instant::now();
        black_box(work());
        run_start.elapsed().as_secs_f64()
    }))
}
