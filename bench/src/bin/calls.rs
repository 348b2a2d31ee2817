//! Times the calls with the allocator that the `toolform` command uses.

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> toolform_bench::Fallible<()> {
    toolform_bench::calls::report()
}
