//! The benchmarks. An allocator is chosen for a whole program, so each choice has a binary of its own.

pub mod calls;
pub mod growth;
pub mod select;
pub mod tasks;

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// Any failure ends the benchmark.
pub type Fallible<T> = Result<T, Box<dyn Error>>;

/// The best of several batches of `work`, in microseconds for one run. Freeing the result is included.
pub fn microseconds<T>(mut work: impl FnMut() -> T) -> f64 {
    const BATCH: Duration = Duration::from_millis(5);
    const BATCHES: usize = 12;
    /// Slow work gets fewer batches.
    const PATIENCE: Duration = Duration::from_millis(200);
    let mut batch = |runs: u32| {
        let start = Instant::now();
        (0..runs).for_each(|_| drop(black_box(work())));
        start.elapsed()
    };
    let mut runs = 1;
    while batch(runs) < BATCH {
        runs *= 2;
    }
    let start = Instant::now();
    let batches = (0..BATCHES).take_while(|&done| done < 2 || start.elapsed() < PATIENCE);
    let best = batches.map(|_| batch(runs)).min().unwrap_or_default();
    best.as_secs_f64() * 1e6 / f64::from(runs)
}
