//! What the server remembers. The work itself is the page's, and comes with each request.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use serde_json::Value;
use toolform::CompiledTool;

use super::disk::{Disk, Revision};
use super::drafts::Drafts;
use super::{Error, TestRun};
use crate::file::EditedFile;

type Running = Pin<Box<dyn Future<Output = TestRun> + Send>>;

/// One content of the file.
#[derive(Debug)]
pub(super) struct Version {
    pub(super) text: String,
    pub(super) file: EditedFile,
}

/// The editor of one tools file.
pub struct Editor {
    pub(super) disk: Disk,
    /// How the page shows the handler.
    pub(super) command: Vec<String>,
    pub(super) handler: Option<Box<dyn Fn(CompiledTool, Value) -> Running + Send + Sync>>,
    pub(super) drafts: Option<Drafts>,
    /// Each content that a page has opened, since its edits are relative to that.
    opened: Mutex<HashMap<Revision, Arc<Version>>>,
    /// Keeps two pages from both finding the file unchanged.
    saving: Mutex<()>,
}

impl Editor {
    /// Reads the file at `path`. The first save creates a missing one.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or does not hold tools.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let unusable = |error: anyhow::Error| Error::Disk(format!("{error:#}"));
        let disk = Disk::new(path).map_err(unusable)?;
        let text = disk.read().map_err(unusable)?;
        let file = match EditedFile::open_named(&text, path) {
            Ok(file) => file,
            Err(error) => return Err(Error::NotTools { text, error }),
        };
        let first = (Revision::of(&text), Arc::new(Version { text, file }));
        Ok(Self {
            disk,
            command: Vec::new(),
            handler: None,
            drafts: None,
            opened: Mutex::new(HashMap::from([first])),
            saving: Mutex::default(),
        })
    }

    /// Keeps unsaved work below `directory`, and offers what an earlier editor of the same file
    /// left there. Without one, the page warns that such work ends with its tab.
    #[must_use]
    pub fn with_drafts(mut self, directory: &Path) -> Self {
        self.drafts = Some(Drafts::of(&self.disk.path, directory));
        self
    }

    /// Offers test runs, which the page calls by the words of `command`. The `handler` gets valid
    /// arguments, and the editor checks its result. To stop a run, its future is dropped.
    #[must_use]
    pub fn with_handler<F: Future<Output = TestRun> + Send + 'static>(
        mut self,
        command: Vec<String>,
        handler: impl Fn(CompiledTool, Value) -> F + Send + Sync + 'static,
    ) -> Self {
        self.command = command;
        self.handler = Some(Box::new(move |tool, arguments| Box::pin(handler(tool, arguments))));
        self
    }

    /// Opens a content that the file has, or once had.
    pub(super) fn open_text(&self, text: String) -> Result<Revision> {
        let revision = Revision::of(&text);
        if self.version(&revision).is_err() {
            let file = EditedFile::open_named(&text, &self.disk.path)
                .context(self.disk.path.display().to_string())?;
            let mut opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
            opened.insert(revision.clone(), Arc::new(Version { text, file }));
        }
        Ok(revision)
    }

    pub(super) fn version(&self, base: &Revision) -> Result<Arc<Version>> {
        let opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        opened.get(base).cloned().context("that version of the file was never opened here")
    }

    pub(super) fn drafts(&self) -> Result<&Drafts> {
        self.drafts.as_ref().context("there is no directory for drafts")
    }

    /// Says whether the file was still as `expected`, and so now holds `text`.
    pub(super) fn save(&self, expected: &Revision, text: &str) -> Result<bool> {
        let _turn = self.saving.lock().unwrap_or_else(PoisonError::into_inner);
        self.disk.replace(expected, text)
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Editor").field(&self.disk.path).finish()
    }
}
