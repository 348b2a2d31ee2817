//! The benchmarks that run with the allocator of the `toolform` command.

use toolform::Toolbox;
use toolform_bench::{Fallible, calls, growth, microseconds};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An MCP server on standard input and output whose one tool takes the flat call.
#[tokio::main(flavor = "current_thread")]
async fn serve() -> Fallible<()> {
    let handler = |_: calls::types::Flat, _| Ok("done");
    Ok(toolform_mcp::serve(&Toolbox::new().tool("tool", "", handler)).await?)
}

fn main() -> Fallible<()> {
    match Vec::from_iter(std::env::args().skip(1)).as_slice() {
        [work, folder] if work == "calls" => calls::report(folder.as_ref()),
        [work] if work == "growth" => growth::report(|work| microseconds(work)),
        [work] if work == "serve" => serve(),
        _ => Err("usage: with-mimalloc calls FOLDER | growth | serve".into()),
    }
}
