//! An MCP server on standard input and output whose one tool takes the flat call.

#[tokio::main(flavor = "current_thread")]
async fn main() -> toolform_bench::Fallible<()> {
    let handler = |_: toolform_bench::calls::types::Flat, _| Ok("done");
    Ok(toolform_mcp::serve(&toolform::Toolbox::new().tool("tool", "", handler)).await?)
}
