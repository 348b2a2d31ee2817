//! A server's tools as a toolbox.

use std::collections::HashMap;
use std::task::Poll;
use std::time::Duration;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use toolform::{Context, Output, Schema, Tool, Toolbox, Toolset, ValueError, json_file};

use crate::client::{Answer, Client, Offer, Refusal};
use crate::endpoint::Connection;
use crate::{Endpoint, Error, list};

/// A call's params, and who waits for its answer.
type Request = (Value, oneshot::Sender<Answer>);

/// Starts or reaches a server, and returns its tools with handlers that call it. All calls share the one
/// connection, and run concurrently. Arguments and results are validated as in any toolbox.
///
/// The session ends, and a program with its children, once the toolbox and all that was compiled from it are
/// dropped. A call whose future is dropped, say by a timeout in a [hook](Toolset::around), is cancelled.
///
/// ```no_run
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// let server = std::process::Command::new("./wiki-server");
/// let wiki = toolform_mcp::connect::<()>(server, std::time::Duration::from_secs(60)).await?;
/// let tools = wiki.prefixed("wiki").compile_isolated(toolform::Target::Anthropic);
/// # Ok(())
/// # }
/// ```
///
/// # Errors
///
/// As [`list_tools`](crate::list_tools).
pub async fn connect<C: Send + 'static>(
    server: impl Into<Endpoint>,
    timeout: Duration,
) -> Result<Toolbox<C>, Error> {
    let (connection, client, pages) = list::start(server.into(), Offer::Nothing, timeout).await?;
    let (requests, queue) = mpsc::unbounded_channel();
    tokio::spawn(relay(connection, client, queue));

    let tools: Toolset = pages.tools().map(Tool::from_mcp).collect();
    Ok(tools.try_handle_async(move |arguments, context: Context<C>| {
        let (sender, answer) = oneshot::channel();
        // If the server has ended, the sender is dropped with the request.
        let _ =
            requests.send((json!({"name": context.tool_name(), "arguments": arguments}), sender));
        async move {
            match answer.await {
                Ok(Ok(result)) => Ok(output(&result).unwrap_or_else(Output::failure)),
                Ok(Err(Refusal { reason, .. })) => {
                    Err(Error::Protocol(format!("the server gave no result: {reason}")))
                }
                Err(_) => Err(Error::Ended(None)),
            }
        }
    }))
}

fn output(result: &RawValue) -> Result<Output, ValueError> {
    // Any value fits this schema, so it refuses only text that a `Value` would not hold as it is.
    let is_exact =
        Schema::new(&true.into()).is_ok_and(|any| any.validate_text(result.get()).is_ok());
    match json_file::parse(result.get()) {
        Ok(result) if is_exact => Ok(Output::from_mcp(&result)),
        _ => Err(ValueError::withheld_for(
            "it is past a limit, repeats a key, or has an integer that would be rounded",
        )),
    }
}

/// Passes calls to the server and answers back, until the server or the last handler is gone.
async fn relay(
    mut connection: Connection,
    mut client: Client,
    mut queue: mpsc::UnboundedReceiver<Request>,
) {
    let mut waiting = HashMap::new();
    let mut has_handlers = true;
    {
        let mut gone = std::pin::pin!(connection.gone());
        while has_handlers || !waiting.is_empty() {
            tokio::select! {
                request = queue.recv(), if has_handlers => match request {
                    Some((params, sender)) => {
                        waiting.insert(client.request("tools/call", params), sender);
                    }
                    None => has_handlers = false,
                },
                answers = client.answers() => {
                    let Some(answers) = answers else { break };
                    for (id, answer) in answers {
                        if let Some(sender) = waiting.remove(&id) {
                            let _ = sender.send(answer);
                        }
                    }
                }
                id = abandoned(&mut waiting) => {
                    waiting.remove(&id);
                    client.notify("notifications/cancelled", &json!({"requestId": id}));
                }
                () = &mut gone => break,
            }
        }
    }
    drop((client, queue, waiting));
    connection.finish().await;
}

/// The id of a call that nobody waits for any more.
fn abandoned(waiting: &mut HashMap<u64, oneshot::Sender<Answer>>) -> impl Future<Output = u64> {
    std::future::poll_fn(|context| {
        let mut calls = waiting.iter_mut();
        let closed =
            calls.find_map(|(id, sender)| sender.poll_closed(context).is_ready().then_some(*id));
        closed.map_or(Poll::Pending, Poll::Ready)
    })
}
