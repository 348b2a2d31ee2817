//! `toolform completions`

use std::io::{self, Write};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;
use toolform::{Rule, Target};

use crate::{Cli, Status};

/// Print a script that completes commands, options, targets and rules in a shell
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  source <(toolform completions bash)\n  toolform completions fish > ~/.config/fish/completions/toolform.fish"
)]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let mut command =
        Cli::command().mut_subcommands(|command: Command| command.mut_args(with_names));
    // The generator panics where it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "toolform", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::Fine)
}

/// The library parses these names, with better errors than clap's, so clap has to be told them.
fn with_names(argument: Arg) -> Arg {
    let names: Vec<&'static str> = match argument.get_id().as_str() {
        // Where it takes several, a word can stand for a group.
        "target" if argument.get_value_delimiter().is_some() => {
            Target::ALL.iter().map(Target::name).chain(["main", "all"]).collect()
        }
        "target" => Target::ALL.iter().map(Target::name).collect(),
        "allow" | "explain" => Rule::ALL.iter().map(|rule| rule.name()).collect(),
        _ => return argument,
    };
    argument.value_parser(PossibleValuesParser::new(names))
}
