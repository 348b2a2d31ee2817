//! Arenas that a thread keeps between calls, so that a call need not allocate one.

use std::cell::RefCell;

use bumpalo::Bump;

/// A thread should not hold on to the memory of one huge call.
const LARGEST_KEPT: usize = 4 << 20;

thread_local! {
    static SPARE: RefCell<Vec<Bump>> = const { RefCell::new(Vec::new()) };
}

/// Lends `work` an empty arena.
#[inline]
pub(crate) fn with_arena<T>(work: impl FnOnce(&Bump) -> T) -> T {
    let arena = take();
    let outcome = work(&arena);
    give_back(arena);
    outcome
}

#[inline]
pub(crate) fn take() -> Bump {
    SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten().unwrap_or_default()
}

#[inline]
pub(crate) fn give_back(mut arena: Bump) {
    if arena.allocated_bytes() <= LARGEST_KEPT {
        arena.reset();
        // A thread that is ending has no place for it.
        let _ = SPARE.try_with(|spare| spare.borrow_mut().push(arena));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_small_arena_is_kept() {
        let capacity = || with_arena(Bump::chunk_capacity);
        with_arena(|arena| _ = arena.alloc_slice_fill_copy(1 << 16, 0_u8));
        assert!(capacity() >= 1 << 16);
        with_arena(|arena| _ = arena.alloc_slice_fill_copy(LARGEST_KEPT, 0_u8));
        assert_eq!(capacity(), 0);
    }
}
