//! One request's tools, and the decoding of single calls.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString};
use serde_json::Value;
use toolform_host::{self as host, Arena};

use crate::dump::{dump, json_text};
use crate::load::{key, load, load_schema, load_view};
use crate::plain::PlainTools;
use crate::turn::{Calls, Item, Reply, Stream, Turn};
use crate::{OrRaise, exception, sized};

type Object<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, module = "toolform._native")]
pub(crate) struct Tools(host::Tools);

/// Valid arguments in the author's shape, and what was noticed on the way.
#[pyclass(frozen, module = "toolform")]
pub(crate) struct Decoded {
    /// The tool's name in the set.
    #[pyo3(get)]
    name: Py<PyString>,
    /// An instance of the tool's class, or else a dict.
    #[pyo3(get)]
    value: Py<PyAny>,
    /// Most calls have none.
    findings: Option<Box<Value>>,
}

#[pymethods]
impl Decoded {
    /// What was mended. It is empty for a call that was valid as it came.
    #[getter]
    fn repairs<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.findings(py, "repairs")
    }

    /// Keys that the schema allows and that were passed on, but that look like slips.
    #[getter]
    fn misspellings<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.findings(py, "misspellings")
    }

    fn _with_value(&self, py: Python<'_>, value: Py<PyAny>) -> Self {
        Self { name: self.name.clone_ref(py), value, findings: self.findings.clone() }
    }

    // The value may hold bound secrets.
    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<Decoded {}, repairs={}>", self.name.bind(py).repr()?, self.repairs(py)?))
    }
}

impl Decoded {
    fn findings<'py>(&self, py: Python<'py>, which: &str) -> PyResult<Object<'py>> {
        match &self.findings {
            Some(findings) => {
                py.import("toolform._records")?.call_method1(which, (load(py, findings)?,))
            }
            None => Ok(PyList::empty(py).into_any()),
        }
    }
}

/// JSON text for pydantic, whose rules for that are the ones that its schemas describe.
pub(crate) fn as_bytes<'py>(
    py: Python<'py>,
    value: &impl serde::Serialize,
) -> PyResult<Object<'py>> {
    Ok(PyBytes::new(py, &serde_json::to_vec(value).map_err(std::io::Error::from)?).into_any())
}

fn loaded(py: Python<'_>, value: host::Result<Value>) -> PyResult<Object<'_>> {
    load(py, &value.or_raise(py)?)
}

#[pymethods]
impl Tools {
    #[new]
    fn new(set: &Object<'_>, plain: Option<&PlainTools>, target: &Object<'_>) -> PyResult<Self> {
        let (py, set, target) = (set.py(), dump(set)?, dump(target)?);
        let read = plain.map_or_else(Vec::new, |plain| plain.0.clone());
        py.detach(|| host::Tools::compile_with(&set, read, &target)).map(Self).or_raise(py)
    }

    fn select(&self, py: Python<'_>, names: Vec<String>) -> PyResult<Self> {
        self.0.select(&names).map(Self).or_raise(py)
    }

    fn bind(&self, values: &Object<'_>) -> PyResult<Self> {
        self.0.bind(&dump(values)?).map(Self).or_raise(values.py())
    }

    fn declarations<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let each = self.0.declarations().into_iter().map(|it| load_schema(py, &it));
        PyList::new(py, each.collect::<PyResult<Vec<_>>>()?)
    }

    fn names(&self) -> Vec<&str> {
        self.0.names()
    }

    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        load(py, &self.0.describe())
    }

    fn describe_tool<'py>(&self, py: Python<'py>, name: Option<&str>) -> PyResult<Object<'py>> {
        loaded(py, self.0.describe_tool(name))
    }

    fn response_format<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        loaded(py, self.0.response_format())
    }

    fn tool_choice<'py>(
        &self,
        py: Python<'py>,
        mode: &str,
        tool: Option<&str>,
        is_single: bool,
    ) -> PyResult<Object<'py>> {
        loaded(py, self.0.tool_choice(mode, tool, is_single))
    }

    fn user_message<'py>(&self, py: Python<'py>, text: &str) -> PyResult<Object<'py>> {
        load(py, &self.0.user_message(text))
    }

    fn encode<'py>(&self, name: Option<&str>, arguments: &Object<'py>) -> PyResult<Object<'py>> {
        loaded(arguments.py(), self.0.encode(name, &dump(arguments)?))
    }

    /// For the tools that are named in `as_text`, the value is JSON text in `bytes`.
    #[pyo3(signature = (name, arguments, as_text = None))]
    fn decode(
        &self,
        name: Option<&str>,
        arguments: &Object<'_>,
        as_text: Option<&Object<'_>>,
    ) -> PyResult<Decoded> {
        let (py, text) = (arguments.py(), json_text(arguments)?);
        let text = &*text;
        Arena::lend(|arena| {
            // Only a unique reference to the arena may leave the GIL's protection.
            let decode = move || {
                let moved = arena;
                self.0.decode(moved, name, text)
            };
            let decoded = sized(py, text.len(), decode);
            let decoded =
                decoded.as_ref().map_err(|error| self.0.failure(name, error)).or_raise(py)?;
            let name = key(py, decoded.value.name());
            let value = match as_text {
                Some(names) if names.contains(&name)? => as_bytes(py, &decoded.value)?,
                _ => load_view(py, &decoded.value)?,
            };
            let findings = host::findings(decoded).map(Box::new);
            Ok(Decoded { name: name.unbind(), value: value.unbind(), findings })
        })
    }

    fn refuse<'py>(
        &self,
        name: Option<&str>,
        arguments: &Object<'py>,
        problems: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        let py = arguments.py();
        exception(py, &self.0.refuse(name, &json_text(arguments)?, &dump(problems)?).or_raise(py)?)
    }

    fn call(&self, id: &str, name: &str, arguments: &Object<'_>) -> PyResult<Item> {
        let text = json_text(arguments)?;
        Ok(Item(sized(arguments.py(), text.len(), || self.0.call(id, name, &text))))
    }

    fn calls(&self, response: &Object<'_>) -> PyResult<Calls> {
        let py = response.py();
        let text;
        let bytes = if let Ok(bytes) = response.cast::<PyBytes>() {
            bytes.as_bytes()
        } else {
            text = json_text(response)?;
            text.as_bytes()
        };
        sized(py, bytes.len(), || self.0.calls(bytes)).map(Calls).or_raise(py)
    }

    fn resume(&self, turn: &Turn) -> Calls {
        Calls(self.0.resume(&turn.0))
    }

    fn stream(&self) -> Stream {
        Stream(self.0.stream())
    }

    fn render<'py>(&self, py: Python<'py>, turn: &Turn) -> PyResult<Object<'py>> {
        load(py, &self.0.render(&turn.0))
    }

    fn messages<'py>(&self, py: Python<'py>, replies: Vec<Py<Reply>>) -> PyResult<Object<'py>> {
        load(py, &self.0.messages(Reply::unwrap_all(&replies)))
    }
}
