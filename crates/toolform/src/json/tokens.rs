//! The tokens of JSON text, by their position.
//!
//! Most of a call is punctuation, plain integers and short strings without escapes. Finding those here
//! is much faster than asking jiter for each. It reads the other numbers and strings, and says what
//! is wrong with bad text.

use bumpalo::Bump;
use jiter::{Jiter, JiterError, NumberAny, NumberInt, Peek};

/// A string that is longer than this goes to jiter, which scans more bytes at once.
const SHORT_STRING: usize = 64;

/// So many digits fit an `i64`, whatever they are.
const SHORT_INTEGER: usize = 18;

/// What was read, and the position after it.
pub(super) type Token<T> = Option<(T, usize)>;

/// A number, as far as it can be told without a second look at its digits.
pub(super) enum Numeral {
    Integer(i64),
    Float(f64),
    /// `-0`, or an integer that is no `i64`.
    Rare,
}

pub(super) struct Tokens<'a> {
    pub(super) text: &'a str,
    /// Where strings live that had escapes. The others stay in the text.
    pub(super) arena: &'a Bump,
    /// jiter's buffer for those.
    tape: Vec<u8>,
}

impl<'a> Tokens<'a> {
    #[inline]
    pub(super) fn new(text: &'a str, arena: &'a Bump) -> Self {
        Self { text, arena, tape: Vec::new() }
    }

    /// The first byte from `at` on that is not white space, and its own position.
    #[inline(always)]
    pub(super) fn peek(&self, mut at: usize) -> Option<(u8, usize)> {
        loop {
            match *self.text.as_bytes().get(at)? {
                byte @ b'!'.. => return Some((byte, at)),
                b' ' | b'\n' | b'\r' | b'\t' => at += 1,
                control => return Some((control, at)),
            }
        }
    }

    /// The position after `word`, if that stands at `at`.
    #[inline(always)]
    pub(super) fn word(&self, at: usize, word: &str) -> Option<usize> {
        self.rest(at).starts_with(word.as_bytes()).then_some(at + word.len())
    }

    /// The string whose opening quote is at `quote`.
    #[inline(always)]
    pub(super) fn string(&mut self, quote: usize) -> Token<&'a str> {
        let mut at = quote + 1;
        while at < quote + SHORT_STRING {
            let found = match self.rest(at).first_chunk() {
                Some(bytes) => first_special(*bytes),
                None => Some(self.rest(at).iter().position(is_special)?),
            };
            match found {
                None => at += 8,
                Some(end) if self.rest(at + end).first() == Some(&b'"') => {
                    return Some((self.text.get(quote + 1..at + end)?, at + end + 1));
                }
                Some(_) => break,
            }
        }
        self.any_string(quote)
    }

    #[inline(never)]
    fn any_string(&mut self, quote: usize) -> Token<&'a str> {
        let mut jiter = Jiter::with_tape(self.rest(quote), std::mem::take(&mut self.tape));
        let read = jiter.known_str().ok()?;
        let start = read.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        let in_text = self.text.get(start..start.wrapping_add(read.len()));
        let string = in_text.unwrap_or_else(|| self.arena.alloc_str(read));
        let end = quote + jiter.current_index();
        self.tape = jiter.into_tape();
        Some((string, end))
    }

    /// The number that starts with the byte `first`, at `at`.
    #[inline(always)]
    pub(super) fn number(&self, first: u8, at: usize) -> Token<Numeral> {
        let mut integer = 0;
        for (length, byte) in self.rest(at).iter().take(SHORT_INTEGER + 1).enumerate() {
            match byte {
                b'0'..=b'9' if length < SHORT_INTEGER => {
                    integer = 10 * integer + i64::from(byte - b'0')
                }
                b',' | b'}' | b']' if length == 1 || (length > 1 && first != b'0') => {
                    return Some((Numeral::Integer(integer), at + length));
                }
                _ => break,
            }
        }
        self.any_number(first, at)
    }

    #[inline]
    fn any_number(&self, first: u8, at: usize) -> Token<Numeral> {
        let mut jiter = Jiter::new(self.rest(at));
        let numeral = match jiter.known_number(Peek::new(first)) {
            Ok(NumberAny::Int(NumberInt::Int(integer))) if integer != 0 || first != b'-' => {
                Numeral::Integer(integer)
            }
            Ok(NumberAny::Float(float)) => Numeral::Float(float),
            _ => return self.rare_number(first, at),
        };
        Some((numeral, at + jiter.current_index()))
    }

    #[cold]
    fn rare_number(&self, first: u8, at: usize) -> Token<Numeral> {
        let length = Jiter::new(self.rest(at)).known_number_bytes(Peek::new(first)).ok()?.len();
        Some((Numeral::Rare, at + length))
    }

    /// The first thing that is wrong with the text.
    #[cold]
    pub(super) fn fault(&self) -> Option<JiterError> {
        let mut jiter = Jiter::new(self.text.as_bytes());
        jiter.next_skip().and_then(|()| jiter.finish()).err()
    }

    #[inline(always)]
    fn rest(&self, at: usize) -> &'a [u8] {
        self.text.as_bytes().get(at..).unwrap_or_default()
    }
}

fn is_special(byte: &u8) -> bool {
    matches!(byte, ..b' ' | b'"' | b'\\')
}

/// The place of the first that [`is_special`] among eight bytes, which are tested at once.
#[inline(always)]
fn first_special(bytes: [u8; 8]) -> Option<usize> {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    // Sets the top bit of each byte that is below the bound. A borrow can only spoil later bytes.
    let below = |word: u64, bound: u8| word.wrapping_sub(each(bound)) & !word & each(0x80);
    let word = u64::from_le_bytes(bytes);
    let found = below(word, b' ') | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1);
    (found != 0).then(|| found.trailing_zeros() as usize / 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_bytes_is_scanned_as_one_by_one() {
        for (pair, at) in (0..=u16::MAX).flat_map(|pair| [(pair, 0), (pair, 6)]) {
            let mut bytes = [b'a'; 8];
            bytes[at..at + 2].copy_from_slice(&pair.to_le_bytes());
            assert_eq!(first_special(bytes), bytes.iter().position(is_special), "{bytes:?}");
        }
    }
}
