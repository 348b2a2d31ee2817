//! Times whole responses with the system's allocator, which is a Rust program's default.

fn main() -> toolform_bench::Fallible<()> {
    toolform_bench::calls::responses::report()
}
