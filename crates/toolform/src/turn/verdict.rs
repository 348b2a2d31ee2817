//! What came of decoding one of a turn's calls.

use std::sync::{Mutex, PoisonError};

use crate::call::repair::Repair;
use crate::call::{Decoded, Misspelling, View};
use crate::schema::ValueError;

/// It is filled where it lies, since to return it from each step would copy it each time. The
/// arguments as JSON are in the turn.
pub(super) struct Verdict<T> {
    /// The call's place in its turn.
    pub(super) index: usize,
    pub(super) error: Option<ValueError>,
    pub(super) repairs: Vec<Repair>,
    pub(super) misspellings: Vec<Misspelling>,
    /// The arguments as they were first read, until they are taken. `T` need not be `Clone`.
    typed: Mutex<Option<T>>,
}

impl<T> Verdict<T> {
    /// A blank one, which must [`accept`](Self::accept) arguments or get an error.
    #[inline]
    pub(super) fn new(index: usize) -> Self {
        let (repairs, misspellings) = (Vec::new(), Vec::new());
        Self { index, error: None, repairs, misspellings, typed: Mutex::new(None) }
    }

    /// The one that `decode` fills, with its error if it fails.
    #[inline]
    pub(super) fn of(
        index: usize,
        decode: impl FnOnce(&mut Self) -> Result<(), ValueError>,
    ) -> Self {
        let mut verdict = Self::new(index);
        verdict.error = decode(&mut verdict).err();
        verdict
    }

    /// Keeps valid arguments, unless `read` cannot make the caller's type of them.
    #[inline]
    pub(super) fn accept<'a>(
        &mut self,
        decoded: Decoded<View<'a>>,
        read: impl FnOnce(&View<'a>) -> Result<T, ValueError>,
    ) -> Result<(), ValueError> {
        *self.typed.get_mut().unwrap_or_else(PoisonError::into_inner) = Some(read(&decoded.value)?);
        (self.repairs, self.misspellings) = (decoded.repairs, decoded.misspellings);
        Ok(())
    }

    /// The arguments, if nobody has taken them yet.
    #[inline]
    pub(super) fn take(&self) -> Option<T> {
        self.typed.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl<T> Clone for Verdict<T> {
    fn clone(&self) -> Self {
        Self {
            index: self.index,
            error: self.error.clone(),
            repairs: self.repairs.clone(),
            misspellings: self.misspellings.clone(),
            typed: Mutex::new(None),
        }
    }
}
