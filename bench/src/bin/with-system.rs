//! The benchmarks that run with the system's allocator, which is a Rust program's default.

use toolform_bench::{Fallible, calls, select, tasks};

fn main() -> Fallible<()> {
    match Vec::from_iter(std::env::args().skip(1)).as_slice() {
        [work, folder] if work == "calls" => calls::report(folder.as_ref()),
        [work, folder] if work == "responses" => calls::responses::report(folder.as_ref()),
        [work, folder] if work == "tasks" => tasks::report(folder.as_ref()),
        [work] if work == "select" => select::report(),
        _ => {
            Err("usage: with-system calls FOLDER | responses FOLDER | tasks FOLDER | select".into())
        }
    }
}
