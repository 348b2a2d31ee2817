//! The handles of one turn.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use toolform_host::{self as host, Arena};

use crate::dump::dump;
use crate::load::{load, load_view};
use crate::tools::as_bytes;
use crate::{OrRaise, exception, sized};

type Object<'py> = Bound<'py, PyAny>;

#[pyclass(module = "toolform._native")]
pub(crate) struct Calls(pub(crate) host::Calls);

#[pymethods]
impl Calls {
    fn take_items(&mut self) -> Vec<Item> {
        self.0.take_items().into_iter().map(Item).collect()
    }

    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        load(py, &self.0.describe())
    }

    fn is_final(&self, py: Python<'_>) -> PyResult<bool> {
        self.0.is_final().or_raise(py)
    }

    fn answer_text(&self, py: Python<'_>) -> PyResult<&str> {
        self.0.answer_text().or_raise(py)
    }

    fn turn(&self) -> Turn {
        Turn(self.0.turn())
    }
}

#[pyclass(frozen, module = "toolform._native")]
pub(crate) struct Item(pub(crate) host::Item);

#[pymethods]
impl Item {
    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        load(py, &self.0.describe())
    }

    /// A call's arguments with the bound values, as objects or as text.
    fn arguments<'py>(&self, py: Python<'py>, as_text: bool) -> PyResult<Object<'py>> {
        Arena::lend(|arena| {
            let view = self.0.view(arena).or_raise(py)?;
            if as_text { as_bytes(py, &view) } else { load_view(py, &view) }
        })
    }

    /// The same without them.
    fn json<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        load(py, self.0.json().or_raise(py)?)
    }

    fn bind(&self, values: &Object<'_>) -> PyResult<Self> {
        self.0.bind(&dump(values)?).map(Self).or_raise(values.py())
    }

    fn refuse<'py>(&self, problems: &Object<'py>) -> PyResult<Object<'py>> {
        exception(problems.py(), &self.0.refuse(&dump(problems)?).or_raise(problems.py())?)
    }

    fn reply(&self, output: &Object<'_>) -> PyResult<Reply> {
        let json = dump(output)?;
        Ok(Reply(sized(output.py(), json.len(), || self.0.reply(&json))))
    }
}

#[pyclass(frozen, module = "toolform._native")]
pub(crate) struct Reply(host::Reply);

impl Reply {
    pub(crate) fn unwrap_all(replies: &[Py<Self>]) -> Vec<host::Reply> {
        replies.iter().map(|reply| reply.get().0.clone()).collect()
    }
}

#[pymethods]
impl Reply {
    fn describe<'py>(&self, py: Python<'py>, with_content: bool) -> PyResult<Object<'py>> {
        load(py, &host::describe_reply(&self.0, with_content))
    }
}

#[pyclass(module = "toolform._native")]
pub(crate) struct Turn(pub(crate) host::Turn);

#[pymethods]
impl Turn {
    #[new]
    fn new(py: Python<'_>, json: &str) -> PyResult<Self> {
        host::load_turn(json).map(Self).or_raise(py)
    }

    fn to_json(&self) -> PyResult<String> {
        Ok(serde_json::to_string(&self.0).map_err(std::io::Error::from)?)
    }

    fn text(&self) -> &str {
        self.0.text()
    }

    fn record(&mut self, py: Python<'_>, replies: Vec<Py<Reply>>) -> PyResult<()> {
        host::record(&mut self.0, Reply::unwrap_all(&replies)).or_raise(py)
    }
}

#[pyclass(module = "toolform._native")]
pub(crate) struct Stream(pub(crate) host::Stream);

#[pymethods]
impl Stream {
    /// Takes bytes, or an event that an SDK has parsed.
    fn push<'py>(&mut self, piece: &Object<'py>) -> PyResult<Object<'py>> {
        let events = match piece.cast::<PyBytes>() {
            Ok(bytes) => self.0.push(bytes.as_bytes()),
            Err(_) => self.0.push_event(&dump(piece)?),
        };
        load(piece.py(), &events.or_raise(piece.py())?)
    }

    /// The arguments so far, or else `last` if they are what they were when that was given.
    fn partial<'py>(&mut self, call: usize, last: Object<'py>) -> PyResult<Option<Object<'py>>> {
        match self.0.partial(call) {
            Some((partial, true)) => partial.peek("").map(|it| load(last.py(), it)).transpose(),
            same => Ok(same.map(|_| last)),
        }
    }

    fn finish(&mut self, py: Python<'_>) -> PyResult<Calls> {
        self.0.finish().map(Calls).or_raise(py)
    }
}
