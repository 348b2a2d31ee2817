//! The tokens of JSON text, by their position.
//!
//! Most of a call is punctuation, short numbers, and short strings without escapes. Finding those here
//! is much faster than asking jiter for each. It reads the other numbers and strings, and says what
//! is wrong with bad text.

use bumpalo::Bump;
use jiter::{Jiter, JiterError, NumberAny, NumberInt, Peek};

/// A string that is longer than this goes to jiter, which scans more bytes at once.
const SHORT_STRING: usize = 64;

/// A double holds any integer of so many digits.
const SHORT_NUMBER: usize = f64::DIGITS as usize;

const POWERS_OF_TEN: [f64; 6] = [1e1, 1e2, 1e3, 1e4, 1e5, 1e6];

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
                    return Some((self.between(quote + 1, at + end)?, at + end + 1));
                }
                Some(_) => {
                    // It would otherwise grow in many small steps.
                    self.tape.reserve(4 * SHORT_STRING);
                    break;
                }
            }
        }
        self.any_string(quote)
    }

    /// The key that comes next from `at` on, and the position after its colon.
    #[inline(always)]
    pub(super) fn key(&mut self, at: usize) -> Token<&'a str> {
        let (b'"', quote) = self.peek(at)? else { return None };
        let (key, end) = self.string(quote)?;
        let (b':', colon) = self.peek(end)? else { return None };
        Some((key, colon + 1))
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
        let (whole, point) = self.digits(0, at);
        let has_good_start = point == at + 1 || (point > at && first != b'0');
        let (numeral, end) = match self.rest(point).first() {
            Some(b'.') => {
                let (digits, end) = self.digits(whole, point + 1);
                // Both sides are exact, so their quotient is the nearest double.
                let power = (end - point).checked_sub(2).and_then(|at| POWERS_OF_TEN.get(at));
                (power.map(|power| Numeral::Float(digits as f64 / power)), end)
            }
            _ => (Some(Numeral::Integer(whole)), point),
        };
        let is_short = end - at <= SHORT_NUMBER;
        match (numeral, self.rest(end).first()) {
            (Some(numeral), Some(b',' | b'}' | b']')) if has_good_start && is_short => {
                Some((numeral, end))
            }
            _ => self.any_number(first, at),
        }
    }

    /// `number` with the digits at `at` after it, and the position after those. It may wrap around.
    #[inline(always)]
    fn digits(&self, mut number: i64, mut at: usize) -> (i64, usize) {
        while let Some(byte @ b'0'..=b'9') = self.text.as_bytes().get(at) {
            number = number.wrapping_mul(10).wrapping_add(i64::from(byte - b'0'));
            at += 1;
        }
        (number, at)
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

    /// The text from `start` up to `end`. Each half is small enough to be inlined, as `get` is not.
    #[inline(always)]
    pub(super) fn between(&self, start: usize, end: usize) -> Option<&'a str> {
        self.text.get(..end)?.get(start..)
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
    fn a_short_decimal_is_the_nearest_double() {
        let (arena, mut rng) = (Bump::new(), fastrand::Rng::with_seed(0));
        for _ in 0..50_000 {
            let (whole, decimals) = (rng.u64(..10_u64.pow(12)) >> rng.u32(..40), rng.usize(1..9));
            let fraction = String::from_iter((0..decimals).map(|_| rng.digit(10)));
            let text = format!("{whole}.{fraction},");
            let end = text.len() - 1;
            let read = Tokens::new(&text, &arena).number(text.as_bytes()[0], 0);
            let expected: f64 = text[..end].parse().unwrap();
            assert!(
                matches!(read, Some((Numeral::Float(it), at)) if (it, at) == (expected, end)),
                "{text}"
            );
        }
    }

    #[test]
    fn every_pair_of_bytes_is_scanned_as_one_by_one() {
        for (pair, at) in (0..=u16::MAX).flat_map(|pair| [(pair, 0), (pair, 6)]) {
            let mut bytes = [b'a'; 8];
            bytes[at..at + 2].copy_from_slice(&pair.to_le_bytes());
            assert_eq!(first_special(bytes), bytes.iter().position(is_special), "{bytes:?}");
        }
    }
}
