//! What the server remembers. The work itself is the page's, and comes with each request.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use toolform::draft::Document;

use super::disk::{Disk, Revision};
use crate::handler::Handler;

#[derive(Debug)]
pub(crate) struct Session {
    pub(super) disk: Disk,
    pub(super) handler: Option<Handler>,
    /// Each content that a page has opened, since its edits are relative to that.
    opened: Mutex<HashMap<Revision, Arc<Document>>>,
    /// Keeps two pages from both finding the file unchanged.
    saving: Mutex<()>,
}

impl Session {
    pub(crate) fn start(path: &Path, handler: Option<Handler>) -> Result<Self> {
        let disk = Disk::new(path)?;
        let source = disk.read()?;
        let document = Document::open(&source.text).map_err(|error| source.blame(error))?;
        let opened = HashMap::from([(Revision::of(&source.text), Arc::new(document))]);
        Ok(Self { disk, handler, opened: opened.into(), saving: Mutex::default() })
    }

    /// Opens the file as it is now.
    pub(super) fn open(&self) -> Result<Revision> {
        let source = self.disk.read()?;
        let revision = Revision::of(&source.text);
        if self.document(&revision).is_err() {
            let document = Document::open(&source.text).context(source.name)?;
            let mut opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
            opened.insert(revision.clone(), Arc::new(document));
        }
        Ok(revision)
    }

    pub(super) fn document(&self, base: &Revision) -> Result<Arc<Document>> {
        let opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        opened.get(base).cloned().context("that version of the file was never opened here")
    }

    /// Says whether the file was still as `expected`, and so now holds `text`.
    pub(super) fn save(&self, expected: &Revision, text: &str) -> Result<bool> {
        let _turn = self.saving.lock().unwrap_or_else(PoisonError::into_inner);
        self.disk.replace(expected, text)
    }
}
