//! `--config`: the tools of all of a client's servers, which go into one request.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::Semaphore;
use toolform::check::Check;
use toolform::{Rule, Severity, ToolsFile, Toolset};

use super::config::{self, Server, ToolFilter};
use super::{Checked, Unreadable};
use crate::diagnostic::Diagnostic;
use crate::input::{self, Source};
use crate::runtime;
use crate::set_options::SetOptions;

/// How many servers run at once.
const AT_ONCE: usize = 8;

/// What came of asking each server for its tools.
#[derive(Default)]
pub(super) struct Servers {
    listed: Vec<Listed>,
    failed: Vec<Unreadable>,
}

struct Listed {
    source: Source,
    file: ToolsFile,
    tools: Toolset,
    /// Whether the configuration leaves out all of its tools.
    is_filtered_out: bool,
}

impl Servers {
    /// A server that fails does not keep the others from being listed.
    pub(super) fn list(path: &Path, timeout: Duration) -> Result<Self> {
        let mut servers = Self::default();
        let entries = match config::read(path) {
            Ok(entries) => entries,
            Err(error) => {
                servers.failed.push(Unreadable { file: input::display_name(path), error });
                return Ok(servers);
            }
        };
        for (name, listing) in runtime::block_on(list_all(entries, timeout))? {
            let file = format!("<server {name}>");
            let listed =
                listing.and_then(|(text, filter)| Listed::new(file.clone(), text, &filter));
            match listed.with_context(|| format!("cannot list the tools of the server {name:?}")) {
                Ok(listed) if listed.file.entries().is_empty() => note(&name, "has no tools"),
                Ok(listed) if listed.is_filtered_out => {
                    note(&name, "has no tools that its configuration keeps");
                }
                Ok(listed) => servers.listed.push(listed),
                Err(error) => servers.failed.push(Unreadable { file, error }),
            }
        }
        if servers.listed.is_empty() && servers.failed.is_empty() {
            let file = input::display_name(path);
            let error = anyhow::anyhow!("{file}: no server that is enabled has any tools");
            servers.failed.push(Unreadable { file, error });
        }
        Ok(servers)
    }

    /// All their tools, if there are any.
    pub(super) fn tools(&self) -> Option<Toolset> {
        self.listed.iter().map(|listed| listed.tools.clone()).reduce(Toolset::join)
    }

    pub(super) fn check(
        self,
        check: &Check,
        options: &SetOptions,
    ) -> Result<(Vec<Checked>, Vec<Unreadable>)> {
        let tools = options.apply_known(self.tools().unwrap_or_default())?;
        let files = Vec::from_iter(self.listed.iter().map(|listed| &listed.file));
        let reports = check.parsed_files(&files, &tools);
        let checked = self.listed.into_iter().zip(reports);
        let mut checked: Vec<_> =
            checked.map(|(Listed { source, .. }, report)| Checked { source, report }).collect();
        name_rivals(&mut checked);
        Ok((checked, self.failed))
    }
}

impl Listed {
    fn new(name: String, text: String, filter: &ToolFilter) -> Result<Self> {
        let file = ToolsFile::parse_mcp(&text).map_err(|error| anyhow::anyhow!(error.message))?;
        let names = file.entries().iter().filter_map(|entry| Some(entry.tool().ok()?.name()));
        let unwanted = Vec::from_iter(names.filter(|name| !filter.keeps(name)));
        let is_filtered_out = unwanted.len() == file.entries().len();
        let tools = Toolset::from_file(&file).without(unwanted)?;
        Ok(Self { source: Source::new(name, text), file, tools, is_filtered_out })
    }
}

/// The list of each server that is enabled, in the configuration's order.
async fn list_all(
    entries: config::Servers,
    timeout: Duration,
) -> Result<Vec<(String, Result<(String, ToolFilter)>)>> {
    let turns = Arc::new(Semaphore::new(AT_ONCE));
    let mut tasks = Vec::new();
    for (name, server) in entries {
        let Some(server) = server.transpose() else {
            note(&name, "is disabled");
            continue;
        };
        let turns = Arc::clone(&turns);
        let task = tokio::spawn(async move {
            let Server { endpoint, filter } = server?;
            let _turn = turns.acquire().await;
            Ok((toolform_mcp::list_tools(endpoint, timeout).await?, filter))
        });
        tasks.push((name, task));
    }
    let mut listings = Vec::new();
    for (name, task) in tasks {
        listings.push((name, task.await?));
    }
    Ok(listings)
}

fn note(server: &str, state: &str) {
    Diagnostic::new(Severity::Info, format!("the server {server:?} {state}")).emit();
}

/// Says which other server has a name that is taken.
fn name_rivals(servers: &mut [Checked]) {
    let mut owners = HashMap::new();
    for Checked { source, report } in servers {
        for tool in &mut report.tools {
            let owner = *owners.entry(tool.name.clone()).or_insert(&source.name);
            for finding in &mut tool.findings {
                if finding.note.rule == Rule::DuplicateToolName && *owner != source.name {
                    finding.note.message = format!("{owner} has a tool of the same name");
                    "leave one of them out; if your client puts each server's name before its \
                    tools', pass --allow duplicate-tool-name"
                        .clone_into(&mut finding.help);
                }
            }
        }
    }
}
