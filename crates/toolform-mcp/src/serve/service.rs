//! Answers `tools/list` and `tools/call`. The rest of the protocol is rmcp's.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, JsonObject, ListToolsResult,
    PaginatedRequestParams, ProtocolVersion, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::value::RawValue;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use toolform::{CompiledTool, McpRevision, Output, ValueError};

use super::answer::Answer;
use super::capacity::Capacity;
use super::exchange::{Exchange, Outcome, Stop};
use super::tools::{Pending, Request};
use super::{Server, request};
use crate::output_schema::Formats;
use crate::{listing, rpc};

/// How many lists of the tools may be on their way to clients at once.
const LISTINGS: usize = 16;

pub(super) struct Service<C>(Arc<Shared<C>>);

struct Shared<C> {
    server: Server<C>,
    calls: Capacity,
    others: Capacity,
    small_bodies: Capacity,
    large_bodies: Capacity,
    turns: Arc<Semaphore>,
    listings: Arc<Semaphore>,
    handshake_list: Arc<str>,
    stateless_list: Arc<str>,
    /// The input schemas that copy a parameter into a header, by their tools' names.
    header_schemas: HashMap<String, Arc<JsonObject>>,
}

impl<C: Clone + Send + Sync + 'static> Service<C> {
    pub(super) fn new(server: Server<C>) -> Self {
        let tools = server.tools.all();
        let list = |revision| {
            let entry = |tool: &CompiledTool| {
                listing::entry(&tool.declaration().to_string(), tool, revision, Formats::Asserted)
            };
            rpc::text(&Vec::from_iter(tools.iter().filter_map(entry))).into()
        };
        let header_schemas = tools.iter().filter_map(|tool| {
            let schema =
                tool.declared_schema().as_object().filter(|it| request::has_headers(it))?;
            Some((tool.declared_name().to_owned(), Arc::new(schema.clone())))
        });
        Self(Arc::new(Shared {
            calls: Capacity::new(server.concurrency.get()),
            others: Capacity::new(0),
            small_bodies: Capacity::new(0),
            large_bodies: Capacity::new(0),
            turns: Semaphore::new(server.concurrency.get().min(Semaphore::MAX_PERMITS)).into(),
            listings: Semaphore::new(LISTINGS).into(),
            handshake_list: list(McpRevision::Handshake),
            stateless_list: list(McpRevision::Stateless),
            header_schemas: header_schemas.collect(),
            server,
        }))
    }

    /// The room for calls, which may be open for long.
    pub(super) fn calls(&self) -> &Capacity {
        &self.0.calls
    }

    /// The room for all other requests, which are answered at once.
    pub(super) fn others(&self) -> &Capacity {
        &self.0.others
    }

    /// The room for HTTP bodies on their way in. Large ones have their own, so that no small one
    /// waits behind them.
    pub(super) fn bodies(&self, are_large: bool) -> &Capacity {
        if are_large { &self.0.large_bodies } else { &self.0.small_bodies }
    }

    pub(super) fn header_schema(&self, tool: &str) -> Option<&JsonObject> {
        self.0.header_schemas.get(tool).map(Arc::as_ref)
    }

    /// The outer error is the protocol's, and the inner one is feedback for the model.
    fn decode(
        &self,
        name: &str,
        exchange: &Exchange,
        context: &RequestContext<RoleServer>,
    ) -> Result<Result<Pending<'_, Answer>, ValueError>, ErrorData> {
        let Server { tools, state, bindings, .. } = &self.0.server;
        let state = state(context.extensions.get::<Parts>())
            .map_err(|reason| ErrorData::invalid_request(reason, None))?;
        let tool = tools.declared_tool(name);
        let tool = tool.map_err(|unknown| ErrorData::invalid_params(unknown.to_string(), None))?;
        let arguments = exchange.take_arguments().filter(|text| text.get() != "null");
        let request = Request {
            id: &context.id.to_string(),
            tool,
            name,
            arguments: arguments.as_deref().map_or("{}", RawValue::get),
            bindings: bindings.iter().map(|(name, value)| (name.as_str(), value(&state))).collect(),
            revision: revision(context),
        };
        Ok(tools.decode(request, state))
    }

    /// Runs a valid call in its turn. The error is for the model.
    async fn run(&self, call: Pending<'_, Answer>, exchange: &Exchange) -> Result<Outcome, String> {
        let turn = tokio::select! {
            biased;
            stop = exchange.stopped() => return Err(did_not_run(stop)),
            turn = Arc::clone(&self.0.turns).acquire_owned() => turn.ok(),
        };
        let within_limit = async {
            let Some(limit) = self.0.server.timeout else { return Ok(call.await) };
            timeout(limit, call).await.map_err(|_| format!(" at its time limit of {limit:?}"))
        };
        let answer = tokio::select! {
            biased;
            answer = within_limit => answer,
            stop = exchange.stopped() => Err(format!(", since {}", reason(stop))),
        };
        let answer = answer.map_err(|why| {
            format!("The tool was stopped{why}. It may have done part of its work.")
        })?;
        Ok(Outcome { answer, turn })
    }
}

impl<C: Clone + Send + Sync + 'static> ServerHandler for Service<C> {
    fn get_info(&self) -> ServerConfig {
        self.0.server.info.clone()
    }

    /// rmcp asks only to learn which headers a call must have.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        Some(Tool::new(name.to_owned(), "", Arc::clone(self.0.header_schemas.get(name)?)))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if request.and_then(|request| request.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params(listing::NO_CURSORS, None));
        }
        let answer = Answer::Tools(Arc::clone(match revision(&context) {
            McpRevision::Handshake => &self.0.handshake_list,
            McpRevision::Stateless => &self.0.stateless_list,
        }));
        let turn = context.ct.run_until_cancelled(Arc::clone(&self.0.listings).acquire_owned());
        let turn = turn.await.ok_or_else(abandoned)?.ok();
        exchange(&context)?.set_outcome(Outcome { answer, turn });
        Ok(ListToolsResult::default())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let exchange = exchange(&context)?;
        let decoded = match exchange.stop_reason() {
            Some(stop) => Err(did_not_run(stop)),
            None => self.decode(&request.name, exchange, &context)?.map_err(|it| it.to_string()),
        };
        let outcome = context.ct.run_until_cancelled(async { self.run(decoded?, exchange).await });
        let outcome = outcome.await.ok_or_else(abandoned)?.unwrap_or_else(|reason| Outcome {
            answer: Answer::Output(Output::error(reason), revision(&context)),
            turn: None,
        });
        let mut result = CallToolResult::default();
        result.is_error = Some(outcome.answer.is_error());
        exchange.set_outcome(outcome);
        Ok(result.into())
    }
}

impl<C> Clone for Service<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

fn revision(context: &RequestContext<RoleServer>) -> McpRevision {
    McpRevision::of_version(context.protocol_version().as_ref().map(ProtocolVersion::as_str))
}

fn exchange(context: &RequestContext<RoleServer>) -> Result<&Exchange, ErrorData> {
    Exchange::of(&context.extensions).ok_or_else(abandoned)
}

fn abandoned() -> ErrorData {
    ErrorData::internal_error("The request was cancelled.", None)
}

fn did_not_run(stop: Stop) -> String {
    format!("The tool did not run: {}.", reason(stop))
}

fn reason(stop: Stop) -> &'static str {
    match stop {
        Stop::Cancelled => "the call was cancelled",
        Stop::Busy => "the server is at its limit on calls that wait; try again later",
        Stop::InputEnded => "the client's input ended",
    }
}
