//! Keeps a long array or object from taking four times its memory as it is parsed.
//!
//! An arena frees nothing, so a stack that doubles leaves each of its earlier sizes behind. Here it
//! grows once, by a count of what is still to come, and then becomes the container.

use bumpalo::collections::Vec as ArenaVec;

/// How many children make a container long.
pub(super) const LONG: usize = 1 << 15;

/// Counts ahead in a text, and no part of it twice.
#[derive(Debug, Default)]
pub(super) struct Lookahead {
    counted_to: usize,
}

impl Lookahead {
    /// Makes room on `stack` for `copies` of each child of a container that has just become long,
    /// and whose next child begins at `at`.
    #[cold]
    pub(super) fn reserve<T>(
        &mut self,
        stack: &mut ArenaVec<'_, T>,
        copies: usize,
        text: &str,
        at: usize,
    ) {
        if at >= self.counted_to {
            let (children, length) = count(text.as_bytes().get(at..).unwrap_or_default());
            self.counted_to = at + length;
            // The children's own children wait on the same stack.
            stack.reserve_exact(copies * (children + LONG));
        }
    }
}

/// How many children follow in a container, and in how many bytes. The syntax is not checked.
fn count(rest: &[u8]) -> (usize, usize) {
    let (mut commas, mut depth, mut is_in_string) = (0, 0_usize, false);
    let mut bytes = rest.iter();
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'\\', true) => _ = bytes.next(),
            (b'"', _) => is_in_string = !is_in_string,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) if depth == 0 => break,
            (b']' | b'}', false) => depth -= 1,
            (b',', false) if depth == 0 => commas += 1,
            _ => {}
        }
    }
    let length = rest.len() - bytes.len();
    (commas.min(length / 2), length)
}

/// Takes the children from `start` on with the stack's own memory, if that spares a long copy.
#[inline]
pub(super) fn take<'a, T: Copy>(
    stack: &mut ArenaVec<'a, T>,
    start: usize,
) -> Option<ArenaVec<'a, T>> {
    (stack.len() - start >= LONG && start < LONG).then(|| {
        let mut children = std::mem::replace(stack, ArenaVec::new_in(stack.bump()));
        stack.extend(children.drain(..start));
        children
    })
}

#[cfg(test)]
mod tests {
    use bumpalo::Bump;
    use serde_json::Value;

    use super::*;
    use crate::json::{ParseErrorKind, parse};

    fn list(items: usize, last: &str) -> String {
        format!("[{}{last}]", "7,".repeat(items))
    }

    fn object(members: usize, last: &str) -> String {
        let members = Vec::from_iter((0..members).map(|n| format!(r#""k{n}":{n},"#)));
        format!("{{{}{last}}}", members.concat())
    }

    fn read(text: &str) -> Result<Value, ParseErrorKind> {
        parse(text, &Bump::new()).map(|parsed| parsed.value.to_value()).map_err(|error| error.kind)
    }

    #[test]
    fn a_long_container_reads_as_a_short_one_does() {
        for text in [
            format!("[1,{},2]", list(LONG, &list(LONG, r#"{"a":["\"],"]}"#))),
            format!(r#"{{"a":1,"b":{},"c":2}}"#, object(LONG, r#""k0":0,"z":{"y":1}"#)),
        ] {
            assert_eq!(read(&text), Ok(serde_json::from_str(&text).unwrap()));
        }
        assert_eq!(read(&list(LONG, "1,")), Err(ParseErrorKind::Syntax));
        assert_eq!(read(&list(LONG, "[")), Err(ParseErrorKind::CutOff));
        assert_eq!(read(&object(LONG, r#""k0":1"#)), Err(ParseErrorKind::Lossy));
    }

    #[test]
    fn a_long_list_takes_little_more_than_its_items() {
        let (text, arena) = (list(32 * LONG, "7"), Bump::new());
        let value = parse(&text, &arena).unwrap().value;
        assert!(arena.allocated_bytes() < 48 * LONG * size_of_val(&value));
    }
}
