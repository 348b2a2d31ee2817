//! The tokens of JSON text, by their position.
//!
//! Most of a call is punctuation, short numbers, and short strings without escapes. Finding those here
//! is much faster than asking jiter for each. It reads the other numbers and strings, and says what
//! is wrong with bad text.

use bumpalo::Bump;
use jiter::{Jiter, JiterError, NumberAny, NumberInt, Peek};
use wide::u8x64;

/// How many bytes are searched at once. A string that is longer goes to jiter.
const WINDOW: usize = u64::BITS as usize;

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
    stops: Stops,
}

/// The quotes, backslashes and control characters in a window of the text. One search serves all the
/// strings in it.
#[derive(Clone, Copy)]
struct Stops {
    start: usize,
    /// A bit for each byte.
    bits: u64,
}

impl Stops {
    /// Those of a window that lies past the end of any text.
    const NONE: Self = Self { start: isize::MAX as usize, bits: 0 };

    /// Those of a window that holds the position `at`, and as much as it can of what follows.
    #[inline(never)]
    fn around(text: &[u8], at: usize) -> Self {
        let start = at.min(text.len().saturating_sub(WINDOW));
        let Some(window) = text[start..].first_chunk() else { return Self::of_short(text) };
        let window = u8x64::from_array(*window);
        let is = |byte| window.simd_eq(u8x64::splat(byte));
        let found = is(b'"') | is(b'\\') | window.simd_le(u8x64::splat(0x1f));
        Self { start, bits: found.to_bitmask() }
    }

    #[inline(never)]
    fn of_short(text: &[u8]) -> Self {
        let mut padded = [b' '; WINDOW];
        padded[..text.len()].copy_from_slice(text);
        Self::around(&padded, 0)
    }

    #[inline(always)]
    fn has_searched(self, at: usize) -> bool {
        at.wrapping_sub(self.start) < WINDOW
    }

    /// The position of the first from `at` on.
    #[inline(always)]
    fn first_from(self, at: usize) -> Option<usize> {
        let ahead = if self.has_searched(at) { self.bits >> (at - self.start) } else { 0 };
        (ahead != 0).then(|| at + ahead.trailing_zeros() as usize)
    }
}

impl<'a> Tokens<'a> {
    #[inline]
    pub(super) fn new(text: &'a str, arena: &'a Bump) -> Self {
        Self { text, arena, tape: Vec::new(), stops: Stops::NONE }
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
        let start = quote + 1;
        let mut stop = self.stops.first_from(start);
        if stop.is_none() {
            self.stops = Stops::around(self.text.as_bytes(), start);
            stop = self.stops.first_from(start);
        }
        match stop {
            Some(end) if self.text.as_bytes().get(end) == Some(&b'"') => {
                Some((self.between(start, end)?, end + 1))
            }
            _ => self.any_string(quote),
        }
    }

    /// The position of the first quote, backslash or control character from `at` on.
    #[inline(always)]
    pub(super) fn next_stop(&mut self, mut at: usize) -> Option<usize> {
        loop {
            if let Some(stop) = self.stops.first_from(at) {
                return Some(stop);
            }
            if self.stops.has_searched(at) {
                at = self.stops.start + WINDOW;
            }
            if at >= self.text.len() {
                return None;
            }
            self.stops = Stops::around(self.text.as_bytes(), at);
        }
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
    pub(super) fn rest(&self, at: usize) -> &'a [u8] {
        self.text.as_bytes().get(at..).unwrap_or_default()
    }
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
    fn every_byte_is_found_at_every_place_as_one_by_one() {
        let is_stop = |byte: &u8| matches!(byte, ..b' ' | b'"' | b'\\');
        for (byte, length) in (0..=u8::MAX).flat_map(|it| [(it, 9), (it, WINDOW), (it, WINDOW + 9)])
        {
            for place in 0..length {
                let mut text = vec![b'a'; length];
                text[place] = byte;
                for at in [0, 5, place, place + 1, length] {
                    let stop = text[at..].iter().take(WINDOW).position(is_stop).map(|it| at + it);
                    assert_eq!(Stops::around(&text, at).first_from(at), stop, "{text:?} {at}");
                }
            }
        }
    }
}
