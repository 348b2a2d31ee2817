//! Recent short keys, and values that may repeat, as Python's strings. One that comes again needs no allocation, and Python has its
//! hash already.

use std::cell::Cell;

use pyo3::prelude::*;
use pyo3::types::PyString;

const SLOTS: usize = 512;

/// The latest string for each slot.
pub(crate) struct Keys(Box<[Option<Key>; SLOTS]>);

type Key = (Packed, Py<PyString>);

/// All of a string of up to 16 bytes: its length, and its two ends, which may overlap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Packed(usize, u64, u64);

impl Packed {
    #[inline]
    pub(crate) fn of(text: &[u8]) -> Option<Self> {
        let (first, last) = match text.len() {
            17.. | 0 => return None,
            8.. => {
                (u64::from_le_bytes(*text.first_chunk()?), u64::from_le_bytes(*text.last_chunk()?))
            }
            4.. => {
                let word = |bytes: &[u8; 4]| u32::from_le_bytes(*bytes).into();
                (word(text.first_chunk()?), word(text.last_chunk()?))
            }
            length => {
                (u16::from_le_bytes([text[0], text[length / 2]]).into(), text[length - 1].into())
            }
        };
        Some(Self(text.len(), first, last))
    }

    /// A collision only costs the allocation that would have been saved.
    #[inline]
    fn slot(self) -> usize {
        let mixed = (self.1 ^ self.2.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> (u64::BITS - SLOTS.ilog2())) as usize
    }
}

impl Keys {
    /// Lends the thread's own.
    #[inline]
    pub(crate) fn lend<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static KEYS: Cell<Option<Keys>> = const { Cell::new(None) });
        // Taken and not borrowed, since building can start a collection, whose finalizers may decode.
        let kept = KEYS.try_with(Cell::take).ok().flatten();
        let mut keys = kept.unwrap_or_else(|| Self(Box::new([const { None }; SLOTS])));
        let result = work(&mut keys);
        let _ = KEYS.try_with(|slot| slot.set(Some(keys)));
        result
    }

    /// Lends `text` to `work`.
    #[inline(always)]
    pub(crate) fn with<'py, T>(
        &mut self,
        py: Python<'py>,
        text: &str,
        work: impl FnOnce(&Bound<'py, PyString>) -> T,
    ) -> T {
        let Some(packed) = Packed::of(text.as_bytes()) else {
            return work(&PyString::new(py, text));
        };
        let slot = &mut self.0[packed.slot()];
        let (_, string) = match slot {
            Some(kept) if kept.0 == packed => kept,
            _ => {
                // A plain drop would first ask whether this thread holds the GIL.
                if let Some((_, old)) = slot.take() {
                    old.drop_ref(py);
                }
                slot.insert((packed, PyString::new(py, text).unbind()))
            }
        };
        work(string.bind(py))
    }
}
