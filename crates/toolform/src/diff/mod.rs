//! Says what a new version of some tools means for those who call the old one.
//!
//! Inputs may only widen, and outputs only narrow. Schemas are compared by the values that they
//! take, and not by how they are written.
//!
//! ```
//! use serde_json::json;
//! use toolform::diff::{Diff, Kind};
//! use toolform::{Tool, Toolset};
//!
//! let search = |most: u32| {
//!     let schema = json!({"properties": {"limit": {"type": "integer", "maximum": most}}});
//!     Toolset::from_tools([Tool::new("search", "Finds notes.", schema)])
//! };
//! assert!(Diff::new().tools(&search(100), &search(500)).is_compatible());
//!
//! let report = Diff::new().tools(&search(100), &search(50));
//! assert_eq!(report.changes[0].kind, Kind::Breaking);
//! assert_eq!(report.changes[0].example, Some(json!({"limit": 51})));
//! ```

mod edits;
mod fields;
mod formula;
mod places;
mod report;
mod schemas;
mod sets;
mod solve;
mod words;

pub use self::report::{Change, Kind, Report, Site};
use self::sets::Set;
use crate::source::ToolsFile;
use crate::target::Target;
use crate::toolset::Toolset;

/// A comparison of two versions of a set of tools.
#[derive(Debug, Clone, Default)]
pub struct Diff {
    targets: Vec<Target>,
}

impl Diff {
    /// Compares the tools themselves, whatever the target.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also tells of a tool that loses strict mode on one of `targets`, or can no longer be declared
    /// to it. Each version counts as one request.
    #[must_use]
    pub fn targets(mut self, targets: impl IntoIterator<Item = Target>) -> Self {
        for target in targets {
            if !self.targets.contains(&target) {
                self.targets.push(target);
            }
        }
        self
    }

    /// Compares two sets. Tools are matched by name, and hidden parameters are left out.
    pub fn tools<A, B>(&self, old: &Toolset<A>, new: &Toolset<B>) -> Report {
        let sets = [Set::new(old, None, &self.targets), Set::new(new, None, &self.targets)];
        Report { changes: sets::compare(&sets, &self.targets).map(|(change, _)| change).collect() }
    }

    /// Compares two files, and gives each [`Site`] its place in them.
    pub fn files(&self, old: &ToolsFile, new: &ToolsFile) -> Report {
        let files = [old, new];
        let sets = files.map(|file| Set::new(&Toolset::from_file(file), Some(file), &self.targets));
        let (mut changes, origins): (Vec<_>, Vec<_>) = sets::compare(&sets, &self.targets).unzip();
        let sites = changes.iter_mut().map(|change| (change.part, &mut change.old));
        places::locate(old, sites.zip(origins.iter().map(|[old, _]| *old)));
        let sites = changes.iter_mut().map(|change| (change.part, &mut change.new));
        places::locate(new, sites.zip(origins.iter().map(|[_, new]| *new)));
        Report { changes }
    }
}
