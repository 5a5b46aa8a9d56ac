//! Spreading work that is done once, behind a lock, over the cores.
//!
//! rayon cannot do it: a worker that waits for the rest takes up another job, which may want the same lock.

use std::sync::LazyLock;
use std::thread;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// What `make` gives for each index below `count`, end to end. A thread is started for no fewer
/// than `least` of them.
pub fn flat_map<I>(count: u32, least: u32, make: impl Fn(u32) -> I + Sync) -> Vec<I::Item>
where
    I: IntoIterator<Item: Send>,
{
    let share = count.div_ceil(*CORES as u32).max(least).max(1);
    let part = &|start: u32| {
        let mut items = Vec::new();
        (start..count.min(start + share)).for_each(|index| items.extend(make(index)));
        items
    };
    thread::scope(|scope| {
        let starts = (share..count).step_by(share as usize);
        let others: Vec<_> = starts.map(|start| scope.spawn(move || part(start))).collect();
        let mut items = part(0);
        for other in others {
            items.append(&mut other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        items
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_index_is_taken_once_and_in_order() {
        for (count, least) in [(0, 0), (1, 0), (7, 1), (1001, 3), (1001, 5000)] {
            let expected: Vec<u32> = (0..2 * count).collect();
            assert_eq!(super::flat_map(count, least, |index| [2 * index, 2 * index + 1]), expected);
        }
    }
}
