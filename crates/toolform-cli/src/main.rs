//! The `toolform` command as a program of its own.

use std::process::ExitCode;

// Compiling schemas is mostly small allocations, which this allocator makes faster.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    toolform_cli::main(std::env::args_os()).into()
}
