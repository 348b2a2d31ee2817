//! The server under trial, and the key that it wants.

use std::cell::Cell;
use std::env::{self, VarError};
use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use tokio::runtime::Runtime;
use toolform::escape_controls;
use toolform::probe::{Probe, Response};
use toolform_mcp::{JsonClient, Remote};

use crate::handler;

/// No provider's own variable is read unasked, since the URL may be anyone's.
const KEY_VARIABLE: &str = "TOOLFORM_API_KEY";
/// How many characters of a server's words are shown.
const QUOTED: usize = 300;

/// Its `Debug` shows nothing, and clap parses none of the values that may hold a secret.
#[derive(clap::Args)]
pub(super) struct EndpointOptions {
    /// The API's base URL, as its SDKs take it
    #[arg(long, value_name = "BASE", required_unless_present = "list")]
    url: Option<String>,
    /// The environment variable that holds the key [default: TOOLFORM_API_KEY, if it is set]
    #[arg(long, value_name = "VARIABLE")]
    key_env: Option<String>,
    /// The header for the key, if not the API's usual one; Authorization gets "Bearer KEY"
    #[arg(long, value_name = "NAME")]
    key_header: Option<String>,
    /// How long to wait for one answer
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = handler::seconds)]
    timeout: Duration,
    /// How long to wait between requests, to stay within a rate limit
    #[arg(long, value_name = "SECONDS", value_parser = handler::seconds)]
    pause: Option<Duration>,
}

impl fmt::Debug for EndpointOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EndpointOptions").finish_non_exhaustive()
    }
}

impl EndpointOptions {
    fn variable(&self) -> &str {
        self.key_env.as_deref().unwrap_or(KEY_VARIABLE)
    }

    fn key(&self) -> Result<Option<String>> {
        match env::var(self.variable()) {
            Ok(key) if !key.trim().is_empty() => Ok(Some(key.trim().to_owned())),
            Ok(_) | Err(VarError::NotPresent) if self.key_env.is_none() => Ok(None),
            // With a `$` too many, the variable's name is the key itself.
            _ => bail!(
                "the variable for the key is not set, is empty, or is not UTF-8; \
                --key-env takes its name, without a $"
            ),
        }
    }
}

pub(super) struct Endpoint<'a> {
    options: &'a EndpointOptions,
    remote: Remote,
    has_key: bool,
    client: JsonClient,
    runtime: Runtime,
    sent: Cell<usize>,
}

impl<'a> Endpoint<'a> {
    pub(super) fn new(options: &'a EndpointOptions, probe: &Probe) -> Result<Self> {
        let url = options.url.as_deref().context("--url is required")?;
        let mut remote = Remote::new(url)?.at(|base| probe.path(base))?;
        let key = options.key()?;
        if let Some(key) = &key {
            if !remote.is_confidential() {
                bail!(
                    "the key in {} would go to {} in clear text; use https, or leave the key out",
                    options.variable(),
                    remote.origin()
                );
            }
            let name = options.key_header.as_deref().unwrap_or(probe.key_header());
            let is_bearer = name.trim().eq_ignore_ascii_case("authorization");
            remote =
                remote.header(name, &format!("{}{key}", if is_bearer { "Bearer " } else { "" }))?;
        }
        // These are no secrets, so the `remote` that redacts does not get them.
        let mut headers = probe.headers().iter();
        let full =
            headers.try_fold(remote.clone(), |full, (name, value)| full.header(name, value))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (client, has_key) = (JsonClient::new(&full)?, key.is_some());
        Ok(Self { options, remote, has_key, client, runtime, sent: Cell::new(0) })
    }

    pub(super) fn send(&self, body: &Value) -> Result<Response, String> {
        let EndpointOptions { timeout, pause, .. } = *self.options;
        let is_first = self.sent.replace(self.sent.get() + 1) == 0;
        self.runtime.block_on(async {
            if let Some(pause) = pause.filter(|_| !is_first) {
                tokio::time::sleep(pause).await;
            }
            match tokio::time::timeout(timeout, self.client.post(body)).await {
                Ok(Ok((status, body))) => Ok(Response { status, body: body.into() }),
                Ok(Err(error)) => Err(error.to_string()),
                Err(_) => Err(format!("no answer came within {timeout:?}")),
            }
        })
    }

    /// How many requests have been made.
    pub(super) fn sent(&self) -> usize {
        self.sent.get()
    }

    pub(super) fn origin(&self) -> String {
        self.remote.origin()
    }

    /// Where the key comes from, as a phrase.
    pub(super) fn credentials(&self) -> String {
        match self.has_key {
            true => format!("with the key in {}", self.options.variable()),
            false => "with no key (--key-env names one)".to_owned(),
        }
    }

    /// Someone else's text as one short line, with no key in it and nothing that acts on a terminal.
    pub(super) fn quote(&self, text: &str) -> String {
        // The key goes first, since a part of it could not be found.
        let line = Vec::from_iter(self.remote.redact(text).split_whitespace()).join(" ");
        let mut short: String = line.chars().take(QUOTED).collect();
        if short.len() < line.len() {
            short.push('…');
        }
        escape_controls(&short).into_owned()
    }
}
