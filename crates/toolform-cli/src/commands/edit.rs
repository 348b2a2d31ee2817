//! `toolform edit`

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use etcetera::BaseStrategy;
use toolform_editor::{Editor, Error, TestRun};

use crate::handler::{self, Handler};
use crate::input::Source;
use crate::{Status, diagnostic, input, runtime};

/// Edit tools in the browser, and see what each provider makes of them
///
/// The page is served on this machine only, at an address that is printed on standard output.
/// The file is not written until you save. The next start offers any work that you did not save.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  toolform edit tools.json -- python3 handler.py")]
pub(crate) struct Args {
    /// A file of tools in MCP's form or any provider's. The first save creates a missing one
    file: PathBuf,
    /// Only print the address, without opening a browser
    #[arg(long)]
    no_open: bool,
    /// The port to listen on, instead of any free one
    #[arg(long)]
    port: Option<u16>,
    /// End a test run that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = handler::seconds)]
    timeout: Duration,
    /// The handler for test runs, as in `toolform run`
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    if input::is_stdin(&args.file) {
        bail!("the editor saves to its file, so that cannot be standard input");
    }
    input::refuse_url(&args.file)?;
    let mut editor = Editor::open(&args.file).map_err(|error| match error {
        Error::NotTools { text, error } => {
            Source::new(input::display_name(&args.file), text).error_with_excerpt(error)
        }
        other => other.into(),
    })?;
    if let Some(directory) = drafts_directory() {
        editor = editor.with_drafts(&directory);
    }
    if !args.command.is_empty() {
        let handler = Handler { timeout: args.timeout, command: args.command.clone() };
        let words = args.command.iter().map(|word| word.to_string_lossy().into_owned());
        editor = editor.with_handler(words.collect(), move |tool, arguments| {
            let handler = handler.clone();
            async move {
                let (result, standard_error) =
                    handler.run_for_author(&tool, arguments.to_string()).await;
                TestRun { result: result.map_err(|failure| failure.to_string()), standard_error }
            }
        });
    }

    runtime::block_on(async {
        let server = editor.listen(args.port.unwrap_or(0)).await?;
        writeln!(io::stdout(), "{}", server.address())?;
        diagnostic::say(format_args!("editing {}; press Ctrl-C to stop", args.file.display()));
        if !args.no_open && open::that_detached(server.address()).is_err() {
            diagnostic::say("no browser could be opened, so open the address yourself");
        }
        server.run().await?;
        Ok(Status::Fine)
    })
}

fn drafts_directory() -> Option<PathBuf> {
    let user = etcetera::choose_base_strategy().ok()?;
    // Windows has no place for state. Its cache directory is the user's local application data.
    Some(user.state_dir().unwrap_or_else(|| user.cache_dir()).join("toolform").join("drafts"))
}
