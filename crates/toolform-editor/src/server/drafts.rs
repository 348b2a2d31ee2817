//! Unsaved work, kept where the next start finds it.
//!
//! A browser keeps storage for each port, so the next start could not reach it, and any later
//! program on that port could. Drafts are therefore files that only their user can read: one for
//! each page, in a directory for the edited file.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, path};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::disk::Revision;
use crate::file::{Edit, Form};

/// A page's unsaved work. It stands alone, whatever becomes of the file.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Draft {
    pub(super) format: DraftFormat,
    /// The file as it was opened, which the edits are relative to.
    pub(super) text: String,
    pub(super) edits: Vec<Edit>,
    pub(super) saved: LastSave,
}

/// It gets a new name whenever an older [`Edit`] would be misread.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) enum DraftFormat {
    #[serde(rename = "toolform-draft-1")]
    Current,
}

/// What a page last knew the file to hold.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct LastSave {
    pub(super) revision: Revision,
    /// The edits that gave it.
    pub(super) edits: Vec<Edit>,
    /// The form that was chosen for it, which later saves keep.
    pub(super) form: Form,
}

impl Draft {
    pub(super) fn parse(json: &str) -> Result<Self> {
        serde_json::from_str(json).ok().context("it is not a draft that this version can read")
    }
}

/// The drafts of one file.
#[derive(Debug)]
pub(super) struct Drafts {
    directory: PathBuf,
}

impl Drafts {
    /// Those of `file`, by whichever path or link it is reached.
    pub(super) fn of(file: &Path, root: &Path) -> Self {
        let file = path::absolute(file).unwrap_or_else(|_| file.to_owned());
        let missing = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
        let real = file.canonicalize().ok().or_else(missing).unwrap_or(file);
        Self { directory: root.join(Revision::of(real.as_os_str().as_encoded_bytes()).as_str()) }
    }

    fn path(&self, id: &str) -> Result<PathBuf> {
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        ensure!(is_plain && !id.is_empty(), "that is not the id of a draft");
        Ok(self.directory.join(format!("{id}.json")))
    }

    /// The id of each, and when it was written. The newest comes first.
    pub(super) fn list(&self) -> Vec<(String, SystemTime)> {
        let describe = |entry: fs::DirEntry| {
            let id = entry.file_name().to_str()?.strip_suffix(".json")?.to_owned();
            Some((id, entry.metadata().ok()?.modified().ok()?))
        };
        let entries = fs::read_dir(&self.directory).into_iter().flatten().flatten();
        let mut drafts = Vec::from_iter(entries.filter_map(describe));
        drafts.sort_by_key(|(_, written)| std::cmp::Reverse(*written));
        drafts
    }

    pub(super) fn read(&self, id: &str) -> Result<Draft> {
        let path = self.path(id)?;
        let read = || Draft::parse(&fs::read_to_string(&path)?);
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Replaces a draft in one step, so that a stop at any moment leaves a whole one.
    pub(super) fn write(&self, id: &str, draft: &Draft) -> Result<()> {
        let path = self.path(id)?;
        let write = || -> Result<()> {
            let mut directories = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut directories, 0o700);
            directories.recursive(true).create(&self.directory)?;
            let mut file = NamedTempFile::new_in(&self.directory)?;
            file.write_all(&serde_json::to_vec(draft)?)?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write in {}", self.directory.display()))
    }

    pub(super) fn remove(&self, id: &str) -> Result<()> {
        let path = self.path(id)?;
        match fs::remove_file(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(())
            }
            removed => removed.with_context(|| format!("cannot remove {}", path.display())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(text: &str) -> Draft {
        let saved = LastSave { revision: Revision::of(text), edits: Vec::new(), form: Form::Own };
        Draft { format: DraftFormat::Current, text: text.to_owned(), edits: Vec::new(), saved }
    }

    #[test]
    fn drafts_belong_to_one_file_whether_or_not_it_exists() {
        let root = tempfile::tempdir().unwrap();
        let of = |name: &str| Drafts::of(&root.path().join(name), &root.path().join("drafts"));
        of("a.json").write("one", &draft("[]")).unwrap();
        fs::write(root.path().join("a.json"), "[]").unwrap();
        assert_eq!(of("drafts/../a.json").read("one").unwrap().text, "[]");
        assert_eq!(of("b.json").list(), []);

        of("a.json").remove("one").unwrap();
        assert_eq!(of("a.json").list(), []);
    }

    #[test]
    fn an_id_is_never_a_path() {
        let root = tempfile::tempdir().unwrap();
        let drafts = Drafts::of(Path::new("tools.json"), root.path());
        for id in ["", "../other", "a/b", "a.b"] {
            assert!(drafts.write(id, &draft("")).is_err() && drafts.remove(id).is_err(), "{id}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn only_their_user_can_read_them() {
        use std::os::unix::fs::PermissionsExt;

        let root = tempfile::tempdir().unwrap();
        let drafts = Drafts::of(Path::new("tools.json"), root.path());
        drafts.write("one", &draft("")).unwrap();
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(&drafts.directory), mode(&drafts.path("one").unwrap())), (0o700, 0o600));
    }
}
