//! What a probe shows while it runs, and when it has ended.

use std::fmt;
use std::io::{self, IsTerminal, Write};

use toolform::escape_controls;
use toolform::probe::{Finding, Outcome};

use super::endpoint::Endpoint;
use super::file::TargetFile;
use crate::diagnostic::count;

/// A line for each rule on standard error. On a terminal, only those of disagreements stay.
pub(super) struct Progress {
    planned: usize,
    is_terminal: bool,
}

const ERASE_LINE: &str = "\r\x1b[K";

impl Progress {
    pub(super) fn new(planned: usize) -> Self {
        Self { planned, is_terminal: io::stderr().is_terminal() }
    }

    /// Shows the last of the findings so far.
    pub(super) fn show(&self, findings: &[Finding]) {
        let Some(finding) = findings.last() else { return };
        let start = if self.is_terminal { ERASE_LINE } else { "" };
        let end = match finding.is_disagreement() {
            true => ", which disagrees\n",
            false if self.is_terminal => "",
            false => "\n",
        };
        let (done, rule, seen) = (findings.len(), name(finding), seen(finding.outcome()));
        let _ = write!(io::stderr(), "{start}[{done}/{}] {rule}: {seen}{end}", self.planned);
    }

    pub(super) fn finish(self) {
        let _ = write!(io::stderr(), "{}", if self.is_terminal { ERASE_LINE } else { "" });
    }
}

pub(super) struct Report<'a> {
    pub(super) findings: &'a [Finding],
    pub(super) planned: usize,
    pub(super) endpoint: &'a Endpoint<'a>,
    pub(super) file: &'a TargetFile,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let those =
            |is: fn(&Finding) -> bool| Vec::from_iter(self.findings.iter().filter(|it| is(it)));
        let disagreeing = those(Finding::is_disagreement);
        let (confirmed, doubtful) = (those(Finding::confirms_doubt), those(Finding::leaves_doubt));
        let undecided = those(|it| matches!(it.outcome(), Outcome::Undecided(_)));
        let skipped = those(|it| matches!(it.outcome(), Outcome::Skipped(_)));

        self.details(f, "The server disagrees with the target", &disagreeing)?;
        self.details(f, "Undecided, and left as they were", &undecided)?;
        names(f, "Doubtful in the target, and refused", &confirmed)?;
        names(
            f,
            "Doubtful in the target, and accepted; one sample does not lift a doubt",
            &doubtful,
        )?;
        names(f, "Skipped, since they use something that was not accepted", &skipped)?;

        let others = disagreeing.len() + doubtful.len() + undecided.len() + skipped.len();
        writeln!(
            f,
            "{} of {} in {}: {} agree, {} disagree, {} stay doubtful, {} undecided, {} skipped.",
            self.findings.len(),
            count(self.planned, "rule"),
            count(self.endpoint.sent(), "request"),
            self.findings.len() - others,
            disagreeing.len(),
            doubtful.len(),
            undecided.len(),
            skipped.len(),
        )?;
        for (rule, reason) in &self.file.left_out {
            writeln!(f, "{} is left out of the file: {reason}.", escape_controls(rule))?;
        }
        if self.file.is_saved() {
            writeln!(f, "Wrote {}; use it with --target-file.", self.file.path.display())?;
        }
        Ok(())
    }
}

impl Report<'_> {
    fn details(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        findings: &[&Finding],
    ) -> fmt::Result {
        if findings.is_empty() {
            return Ok(());
        }
        writeln!(f, "{title}:")?;
        for finding in findings {
            let (rule, outcome) = (name(finding), finding.outcome());
            writeln!(f, "  {rule}: {} in the target, {} here", finding.expected(), seen(outcome))?;
            if let Outcome::Broken(words) | Outcome::Refused(words) | Outcome::Undecided(words) =
                outcome
            {
                writeln!(f, "    {}", self.endpoint.quote(words))?;
            }
        }
        writeln!(f)
    }
}

fn names(f: &mut fmt::Formatter<'_>, title: &str, findings: &[&Finding]) -> fmt::Result {
    if findings.is_empty() {
        return Ok(());
    }
    let names = Vec::from_iter(findings.iter().map(|finding| name(finding))).join(", ");
    let layout = textwrap::Options::new(100)
        .initial_indent("  ")
        .subsequent_indent("  ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(f, "{title}:\n{}\n", textwrap::fill(&names, layout))
}

/// A target file may name any key.
fn name(finding: &Finding) -> String {
    escape_controls(&finding.rule()).into_owned()
}

fn seen(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Accepted => "accepted".to_owned(),
        Outcome::Broken(_) => "accepted but broken".to_owned(),
        Outcome::Refused(_) => "refused".to_owned(),
        Outcome::Measured { accepted, refused: None } => format!("at least {accepted}"),
        Outcome::Measured { refused: Some(refused), .. } => format!("at most {}", refused - 1),
        Outcome::Skipped(_) => "skipped".to_owned(),
        _ => "undecided".to_owned(),
    }
}
