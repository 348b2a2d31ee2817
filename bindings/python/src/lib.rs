//! `toolform._native`, the module behind the Python package. `toolform/_native.pyi` has its types.

mod dump;
mod keys;
mod load;
mod plain;
mod tools;
mod turn;

use pyo3::marker::Ungil;
use pyo3::prelude::*;

// Compiling schemas is mostly small allocations, which this allocator makes faster.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// From this size on, an input takes long enough to be worth the wait for the GIL afterwards.
const LARGE: usize = 32 << 10;

/// Does `work` on an input of so many `bytes`, and lets other threads run if that is large.
#[inline]
fn sized<T: Ungil>(py: Python<'_>, bytes: usize, work: impl FnOnce() -> T + Ungil) -> T {
    if bytes < LARGE { work() } else { py.detach(work) }
}

/// The package's own exception for an error.
#[cold]
fn exception<'py>(py: Python<'py>, error: &toolform_host::Error) -> PyResult<Bound<'py, PyAny>> {
    py.import("toolform._errors")?
        .call_method1("from_native", (load::load(py, &error.describe())?,))
}

trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for toolform_host::Result<T> {
    #[inline]
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| exception(py, &error).map_or_else(|error| error, PyErr::from_value))
    }
}

#[pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    use crate::OrRaise;
    use crate::dump::dump;
    use crate::load::load;
    #[pymodule_export]
    use crate::{
        dump::Json,
        plain::PlainTools,
        tools::{Decoded, Tools},
        turn::{Calls, Item, Reply, Stream, Turn},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and returns its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| toolform_cli::main(arguments))
    }

    #[pyfunction]
    fn loads<'py>(py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyAny>> {
        crate::load::parse(py, text)
    }

    #[pyfunction]
    fn decode_file(py: Python<'_>, name: &str, bytes: &[u8]) -> PyResult<String> {
        toolform_host::decode_file(name, bytes).or_raise(py)
    }

    #[pyfunction]
    fn target_at(api: &str, host: &str, model: &str, may_be_strict: bool) -> String {
        toolform_host::target_at(api, host, model, may_be_strict)
    }

    #[pyfunction]
    fn require_finished(py: Python<'_>, reason: &str) -> PyResult<()> {
        toolform_host::require_finished(reason).or_raise(py)
    }

    #[pyfunction]
    fn targets(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        load(py, &toolform_host::targets())
    }

    #[pyfunction]
    fn check<'py>(
        set: &Bound<'py, PyAny>,
        targets: &Bound<'py, PyAny>,
        as_is: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, set, targets) = (set.py(), dump(set)?, dump(targets)?);
        load(py, &py.detach(|| toolform_host::check(&set, &targets, as_is)).or_raise(py)?)
    }
}
