//! The target file that a probe writes.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};
use tempfile::NamedTempFile;
use toml_edit::{DocumentMut, InlineTable, Item, Table};
use toolform::Target;
use toolform::probe::Amendment;

pub(super) struct TargetFile {
    pub(super) path: PathBuf,
    may_replace: bool,
    /// The file without amendments.
    base: DocumentMut,
    /// The key of the probe under `[sources]`.
    source: String,
    /// What the file on disk was made from, once there is one.
    saved: Option<Vec<Amendment>>,
    /// The rules whose amendments no target file can hold, each with the reason.
    pub(super) left_out: Vec<(String, String)>,
}

impl TargetFile {
    /// `text` is that of a target of the user's own, which cannot be extended and so is copied.
    /// Nothing is written yet, but a path that will not do is refused.
    pub(super) fn new(
        target: &Target,
        text: Option<String>,
        server: &str,
        path: Option<&Path>,
        may_replace: bool,
    ) -> Result<Self> {
        let name = format!("{}-probed", target.name().trim_end_matches("-probed"));
        let default = || name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_") + ".toml";
        let mut path = path.map_or_else(|| default().into(), Path::to_owned);
        if path.symlink_metadata().is_ok() {
            if !may_replace {
                bail!("{} exists; name another file with --output, or add --force", path.display());
            }
            if !path.is_file() {
                bail!("cannot write {}: it is not a regular file", path.display());
            }
            // Renaming onto a link would replace the link, and leave its file as it was.
            if path.is_symlink() {
                path = fs::canonicalize(&path)?;
            }
        }
        draft(&path).with_context(|| format!("cannot write {}", path.display()))?;

        let mut base = match text {
            Some(text) => text.parse()?,
            None => DocumentMut::from(Table::from_iter([
                ("format", toml_edit::value(1)),
                ("name", toml_edit::value(&name)),
                ("extends", toml_edit::value(target.name())),
            ])),
        };
        base["name"] = toml_edit::value(name);
        let is_free = |key: &String| target.dialect().sources().all(|(taken, _)| taken != key);
        let numbered = (2..).map(|number| format!("probe-{number}"));
        let source =
            ["probe".to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        let title = format!("toolform {} probe of {server}", env!("CARGO_PKG_VERSION"));
        let date = jiff::Timestamp::now().strftime("%F").to_string();
        let mut cited = InlineTable::from_iter([("title", title), ("date", date)]);
        cited.insert("live", true.into());
        set(&mut base, "sources", &source, cited);
        Ok(Self { path, may_replace, base, source, saved: None, left_out: Vec::new() })
    }

    pub(super) fn is_saved(&self) -> bool {
        self.saved.is_some()
    }

    /// Replaces the file in one step, unless it already has these amendments.
    pub(super) fn save(&mut self, amendments: &[Amendment]) -> Result<()> {
        if self.saved.as_deref() == Some(amendments) {
            return Ok(());
        }
        let mut document = self.base.clone();
        self.left_out.clear();
        for amendment in amendments {
            let amended = self.amended(document.clone(), amendment);
            match Target::from_toml(&amended.to_string()) {
                Ok(_) => document = amended,
                Err(error) => self.left_out.push((amendment.rule.clone(), error.to_string())),
            }
        }
        self.write(&document.to_string())
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        self.saved = Some(amendments.to_vec());
        Ok(())
    }

    fn amended(&self, mut document: DocumentMut, amendment: &Amendment) -> DocumentMut {
        for (at, entry) in amendment.entries.iter().enumerate() {
            let mut value = inline(&entry.value);
            if at == 0 {
                value.insert("source", self.source.as_str().into());
            }
            set(&mut document, entry.table, &entry.key, value);
        }
        document
    }

    fn write(&self, text: &str) -> Result<()> {
        let mut draft = draft(&self.path)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        match self.may_replace || self.is_saved() {
            true => draft.persist(&self.path)?,
            false => draft.persist_noclobber(&self.path)?,
        };
        Ok(())
    }
}

/// A temporary file beside `path`, with the usual permissions.
fn draft(path: &Path) -> std::io::Result<NamedTempFile> {
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    tempfile::Builder::new().make_in(directory.unwrap_or(Path::new(".")), |it| File::create_new(it))
}

fn set(document: &mut DocumentMut, table: &str, key: &str, value: InlineTable) {
    // The file was read as a target, so what it has under that name is a table.
    if let Some(table) = document.entry(table).or_insert_with(toml_edit::table).as_table_like_mut()
    {
        table.insert(key, Item::Value(value.into()));
    }
}

fn inline(members: &Map<String, Value>) -> InlineTable {
    let value = |member: &Value| -> Option<toml_edit::Value> {
        Some(match member {
            Value::String(text) => text.as_str().into(),
            Value::Bool(flag) => (*flag).into(),
            Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
            _ => member.as_i64()?.into(),
        })
    };
    members.iter().filter_map(|(key, member)| Some((key, value(member)?))).collect()
}
