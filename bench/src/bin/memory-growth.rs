//! How the peak of allocated bytes grows.

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn main() -> toolform_bench::Fallible<()> {
    toolform_bench::growth::report(|work| {
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        work();
        (HEAP.peak_usage() - before) as f64
    })
}
