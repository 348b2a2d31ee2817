//! Files, and standard input under the name `-`.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use toolform::json_file::{self, FileText, Syntax, TextPosition};
use toolform::{FileError, ToolsFile, limits};

use crate::diagnostic::Diagnostic;

/// A file that has been read whole.
#[derive(Debug)]
pub(crate) struct Source {
    /// How messages name it.
    pub(crate) name: String,
    pub(crate) text: String,
    /// The last place that was asked for, so that places in the file's order cost one pass.
    cursor: Cell<TextPosition>,
    may_hold_secrets: OnceCell<bool>,
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// A URL is never shown, since it may have a token in it.
pub(crate) fn display_name(path: &Path) -> String {
    match path {
        _ if is_stdin(path) => "<stdin>".to_owned(),
        _ if is_url(path) => "<url>".to_owned(),
        _ => path.display().to_string(),
    }
}

pub(crate) fn is_url(path: &Path) -> bool {
    let scheme = path.to_str().and_then(|text| Some(text.split_once("://")?.0));
    // One letter is a drive.
    scheme.is_some_and(|name| name.len() > 1 && name.chars().all(|c| c.is_ascii_alphabetic()))
}

pub(crate) fn refuse_url(path: &Path) -> Result<()> {
    if is_url(path) {
        bail!(
            "that is a URL, and nothing is ever fetched; save what it holds in a file, \
            or for an MCP server's tools run `toolform check --url URL`"
        );
    }
    Ok(())
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    refuse_url(path)?;
    Ok(Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?))
}

/// All of a file, unless it is past the limit.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_rest(open(path)?, &display_name(path))
}

pub(crate) fn read_rest(input: impl Read, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input
        .take(limits::FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    if bytes.len() > limits::FILE_BYTES {
        bail!("{name} is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
    }
    Ok(bytes)
}

/// Whether bytes that begin so can only be UTF-16's byte order mark, and no UTF-8.
pub(crate) fn is_utf16(start: &[u8]) -> bool {
    matches!(start, [0xFE | 0xFF, ..])
}

/// The text of the file called `name`. UTF-8 is not copied.
pub(crate) fn decode(bytes: Vec<u8>, name: &str) -> Result<String> {
    String::from_utf8(bytes)
        .or_else(|other| json_file::decode(other.as_bytes()).map(Cow::into_owned))
        .with_context(|| name.to_owned())
}

impl Source {
    pub(crate) fn new(name: String, text: String) -> Self {
        Self {
            name,
            text,
            cursor: Cell::new(TextPosition::START),
            may_hold_secrets: OnceCell::new(),
        }
    }

    /// Whether no message may quote it, as with an MCP client's configuration.
    pub(crate) fn may_hold_secrets(&self) -> bool {
        *self.may_hold_secrets.get_or_init(|| json_file::may_hold_secrets(&self.text))
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let name = display_name(path);
        let text = decode(read_bytes(path)?, &name)?;
        Ok(Self::new(name, text))
    }

    pub(crate) fn position(&self, offset: usize) -> TextPosition {
        self.cursor.set(self.cursor.get().seek(&self.text, offset));
        self.cursor.get()
    }

    pub(crate) fn syntax(&self) -> Syntax {
        Syntax::of_name(&self.name).unwrap_or_else(|| Syntax::of_text(&self.text))
    }

    pub(crate) fn parse(&self) -> Result<FileText> {
        FileText::parse(&self.text, self.syntax()).map_err(|error| self.error_with_excerpt(error))
    }

    pub(crate) fn tools(&self) -> Result<ToolsFile> {
        ToolsFile::parse_as(&self.text, self.syntax())
            .map_err(|error| self.error_with_excerpt(error))
    }

    /// An error that shows its place in this file.
    pub(crate) fn error_with_excerpt(&self, error: FileError) -> anyhow::Error {
        Diagnostic::error(error.message)
            .at(self, error.offset..self.text.ceil_char_boundary(error.offset + 1))
            .into()
    }
}
