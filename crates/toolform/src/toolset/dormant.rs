//! Keeps a large set small. A request calls few of its tools, so the others need neither a
//! validator nor a codec: they lie dormant, and are compiled again when something asks for those.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::tool::LoweredTool;
use super::{Entry, PreparedTool, declare};
use crate::json::{self, Plain};
use crate::note::{Note, Rule};
use crate::source::{Tool, ToolError};
use crate::target::Target;
use crate::util::{budget, limits};

/// In a set with more tools than this, all are dormant.
const MOST_AWAKE: usize = 5_000;

/// In a smaller one, those that come after so many bytes.
const AWAKE_BYTES: usize = 256 << 20;

/// A lowered tool. To dereference it is to wake it.
#[derive(Debug, Clone)]
pub(super) enum Stored {
    Awake(Arc<LoweredTool>),
    Dormant(Arc<DormantTool>),
}

/// What is asked of every tool in a set, and what it takes to compile it again.
#[derive(Debug)]
pub(super) struct DormantTool {
    entry: Entry,
    target: Target,
    /// Whether it is in a strict target's plain dialect.
    is_fallback: bool,
    pub(super) tool: Tool,
    pub(super) name: Box<str>,
    pub(super) declared_name: Box<str>,
    pub(super) position: usize,
    pub(super) is_strict: bool,
    pub(super) is_encoded: bool,
    pub(super) notes: Box<[Note]>,
    /// How many of the notes hold for every target.
    pub(super) general_notes: usize,
    /// As JSON text, which takes a tenth of the memory.
    pub(super) declaration: Box<str>,
    woken: OnceLock<Box<LoweredTool>>,
}

impl Stored {
    pub(super) fn dormant(&self) -> Option<&DormantTool> {
        match self {
            Self::Awake(_) => None,
            Self::Dormant(tool) => Some(tool),
        }
    }
}

impl Deref for Stored {
    type Target = LoweredTool;

    #[inline]
    fn deref(&self) -> &LoweredTool {
        match self {
            Self::Awake(tool) => tool,
            Self::Dormant(tool) => tool.woken.get_or_init(|| Box::new(tool.compile())),
        }
    }
}

impl DormantTool {
    #[cold]
    fn compile(&self) -> LoweredTool {
        let target = self.target.dialect();
        let dialect = target.fallback.as_deref().filter(|_| self.is_fallback).unwrap_or(target);
        // The call that wakes it must not pay for this.
        let lowered = budget::unmetered(|| {
            let (prepared, name) = (self.entry.read().ok()?, self.declared_name.to_string());
            declare::lower_tool(&prepared, self.position, name, dialect, target).ok()
        });
        lowered.expect("compiling is deterministic, and it succeeded before").0
    }

    pub(super) fn declare(&self) -> Value {
        // serde_json writes more levels than it reads.
        serde_json::from_str(&self.declaration)
            .map_or_else(|_| self.compile().declaration, |Plain(declaration)| declaration)
    }
}

/// Decides which of a catalogue's tools stay awake, from the memory that they take.
#[derive(Debug)]
pub(super) struct Storage {
    is_small_set: bool,
    awake: AtomicUsize,
    dormant: AtomicUsize,
}

impl Storage {
    pub(super) fn new(tools: usize) -> Self {
        Self { is_small_set: tools <= MOST_AWAKE, awake: 0.into(), dormant: 0.into() }
    }

    pub(super) fn keeps_awake(&self) -> bool {
        self.is_small_set && self.awake.load(Relaxed) < AWAKE_BYTES
    }

    /// Whether even a dormant tool has no room.
    pub(super) fn is_full(&self) -> bool {
        self.dormant.load(Relaxed) > limits::DECLARATION_MEMORY
    }

    /// Reads a tool's schemas. The entry keeps them if there is room.
    pub(super) fn read(&self, entry: &Entry) -> Result<Arc<PreparedTool>, ToolError> {
        if self.is_full() {
            return Err(no_room(entry.definition().name()));
        }
        if !self.keeps_awake() {
            return entry.read();
        }
        let prepared = entry.prepared().map_err(Clone::clone)?;
        self.awake.fetch_add(prepared.memory, Relaxed);
        Ok(Arc::clone(prepared))
    }

    pub(super) fn store(&self, lowered: LoweredTool, entry: &Entry, target: &Target) -> Stored {
        let notes: usize = lowered.notes.iter().map(Note::memory).sum();
        if self.keeps_awake() {
            // The codec and a request's copy are each about as large as the declaration.
            self.awake.fetch_add(3 * json::memory(&lowered.declaration) + notes, Relaxed);
            return Stored::Awake(Arc::new(lowered));
        }
        let declaration = Box::from(lowered.declaration.to_string().as_str());
        self.dormant.fetch_add(str::len(&declaration) + notes, Relaxed);
        Stored::Dormant(Arc::new(DormantTool {
            entry: entry.clone(),
            target: target.clone(),
            is_fallback: lowered.is_fallback,
            tool: lowered.prepared.tool.clone(),
            name: lowered.prepared.name.as_str().into(),
            declared_name: lowered.name.into(),
            position: lowered.position,
            is_strict: lowered.is_strict,
            is_encoded: !lowered.pipeline.is_identity(),
            notes: lowered.notes.as_slice().into(),
            general_notes: lowered.prepared.notes.len(),
            declaration,
            woken: OnceLock::new(),
        }))
    }
}

/// The error for a tool that comes when the storage [is full](Storage::is_full).
pub(super) fn no_room(name: String) -> ToolError {
    let most = limits::DECLARATION_MEMORY >> 20;
    let message = format!(
        "the declarations and notes of the other tools take the limit of {most} MiB; split the set"
    );
    ToolError { name, note: Note::on_tool(Rule::OverLimit, message) }
}
