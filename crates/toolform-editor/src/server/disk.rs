//! The one file that the editor touches.

use std::fs;
use std::hash::Hasher;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fnv::FnvHasher;
use serde::{Deserialize, Serialize};
use toolform::json_file::{self, BOM};
use toolform::limits::FILE_BYTES;

/// Tells one content of the file from another. Drafts hold one, so it is the same in every build.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Revision(String);

impl Revision {
    pub(super) fn of(content: impl AsRef<[u8]>) -> Self {
        let mut hasher = FnvHasher::default();
        hasher.write(content.as_ref());
        Self(format!("{:016x}", hasher.finish()))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Debug)]
pub(super) struct Disk {
    pub(super) path: PathBuf,
}

impl Disk {
    /// Fails now, rather than at the first save, where no file could ever be made.
    pub(super) fn new(path: &Path) -> Result<Self> {
        if !directory(path).is_dir() {
            bail!("there is no directory {}", directory(path).display());
        }
        if path.exists() && !path.is_file() {
            bail!("{} is not a regular file", path.display());
        }
        Ok(Self { path: path.to_owned() })
    }

    /// A missing file counts as an empty one.
    fn bytes(&self) -> Result<Vec<u8>> {
        if !self.path.try_exists()? {
            return Ok(Vec::new());
        }
        if self.path.metadata()?.len() > FILE_BYTES as u64 {
            bail!("{} is larger than the limit of {} MiB", self.path.display(), FILE_BYTES >> 20);
        }
        fs::read(&self.path).with_context(|| format!("cannot read {}", self.path.display()))
    }

    pub(super) fn read(&self) -> Result<String> {
        let bytes = self.bytes()?;
        Ok(json_file::decode(&bytes).context(self.path.display().to_string())?.into_owned())
    }

    /// That of its text, or else of its bytes. A missing file has none.
    pub(super) fn revision(&self) -> Result<Option<Revision>> {
        let bytes = self.bytes()?;
        let text = json_file::decode(&bytes);
        let revision = Revision::of(text.as_deref().map_or(&*bytes, str::as_bytes));
        Ok(self.path.try_exists()?.then_some(revision))
    }

    /// Whether saving would overwrite another's work. A file that was deleted holds none.
    pub(super) fn has_changed(&self, expected: &Revision) -> Result<bool> {
        Ok(self.revision()?.is_some_and(|revision| revision != *expected))
    }

    /// `text` in the encoding that the file has now. Only a byte order mark can say that it is UTF-16.
    fn encode(&self, text: &str) -> Result<Vec<u8>> {
        let units = text.encode_utf16();
        Ok(match self.bytes()?[..] {
            [0xFF, 0xFE, ..] if text.starts_with(BOM) => units.flat_map(u16::to_le_bytes).collect(),
            [0xFE, 0xFF, ..] if text.starts_with(BOM) => units.flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        })
    }

    /// Replaces the file in one step, unless it [has changed](Self::has_changed). Says whether it did.
    pub(super) fn replace(&self, expected: &Revision, text: &str) -> Result<bool> {
        self.try_replace(expected, text)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn try_replace(&self, expected: &Revision, text: &str) -> Result<bool> {
        // Renaming onto a link would replace the link, and leave its file as it was.
        let target = match fs::read_link(&self.path) {
            Ok(deleted) if !self.path.try_exists()? => directory(&self.path).join(deleted),
            Ok(_) => fs::canonicalize(&self.path)?,
            Err(_) => self.path.clone(),
        };
        let permissions = fs::metadata(&target).ok().map(|metadata| metadata.permissions());
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            bail!("it is read-only");
        }
        let bytes = self.encode(text)?;
        if bytes.len() > FILE_BYTES {
            bail!("it would be larger than the limit of {} MiB", FILE_BYTES >> 20);
        }
        // It may have been deleted with the file.
        fs::create_dir_all(directory(&target))?;
        // Unlike tempfile's own private files, a new file gets the usual permissions.
        let mut copy = tempfile::Builder::new()
            .make_in(directory(&target), |path| fs::File::create_new(path))?;
        permissions.map_or(Ok(()), |permissions| copy.as_file().set_permissions(permissions))?;
        copy.write_all(&bytes)?;
        copy.as_file().sync_all()?;
        // This comes after the slow part, to leave another writer the least time to slip in.
        let is_unchanged = !self.has_changed(expected)?;
        if is_unchanged {
            copy.persist(&target)?;
        }
        Ok(is_unchanged)
    }
}

fn directory(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_is_left_alone_and_nothing_is_left_behind() {
        let directory = tempfile::tempdir().unwrap();
        let disk = Disk::new(&directory.path().join("tools.json")).unwrap();
        let missing = Revision::of("");
        assert!(disk.replace(&missing, "[1]").unwrap());
        assert!(!disk.replace(&missing, "[2]").unwrap());
        assert_eq!(disk.read().unwrap(), "[1]");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }

    #[test]
    fn a_deleted_file_is_made_again_with_its_directory() {
        let directory = tempfile::tempdir().unwrap();
        let disk = Disk::new(&directory.path().join("tools.json")).unwrap();
        fs::remove_dir(&directory).unwrap();
        assert!(disk.replace(&Revision::of("[1]"), "[2]").unwrap());
        assert_eq!(disk.read().unwrap(), "[2]");
    }

    #[test]
    fn utf_16_is_saved_as_utf_16() {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let encode = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(to_bytes));
            let directory = tempfile::tempdir().unwrap();
            let disk = Disk::new(&directory.path().join("tools.json")).unwrap();
            fs::write(&disk.path, encode("\u{feff}[]")).unwrap();
            let opened = Revision::of(disk.read().unwrap());
            assert!(disk.replace(&opened, "\u{feff}[\"é🐝\"]").unwrap());
            assert_eq!(fs::read(&disk.path).unwrap(), encode("\u{feff}[\"é🐝\"]"));
            assert_eq!(disk.revision().unwrap(), Some(Revision::of("\u{feff}[\"é🐝\"]")));
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_link_and_the_permissions_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let directory = tempfile::tempdir().unwrap();
        let (file, link) = (directory.path().join("file"), directory.path().join("link"));
        fs::write(&file, "[]").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();

        assert!(Disk::new(&link).unwrap().replace(&Revision::of("[]"), "[1]").unwrap());
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "[1]");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);

        fs::remove_file(&file).unwrap();
        assert!(Disk::new(&link).unwrap().replace(&Revision::of("[1]"), "[2]").unwrap());
        assert_eq!(fs::read_to_string(&file).unwrap(), "[2]");
    }
}
