//! The names and addresses of hosts and mailboxes.

use std::net::{Ipv4Addr, Ipv6Addr};

const MAX_NAME_LENGTH: usize = 253;
const MAX_LABEL_LENGTH: usize = 63;

const IN_LABEL: &[bool; 256] = &alphanumeric_or(b"");
const IN_ATOM: &[bool; 256] = &alphanumeric_or(b"!#$%&'*+-/=?^_`{|}~");

/// A table of bytes, which is faster to ask than ranges are.
const fn alphanumeric_or(mut others: &[u8]) -> [bool; 256] {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    while let [other, rest @ ..] = others {
        (table[*other as usize], others) = (true, rest);
    }
    table
}

pub(super) fn is_ipv4(text: &str) -> bool {
    text.parse::<Ipv4Addr>().is_ok()
}

pub(super) fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

/// An RFC 1123 name, which may end in the root's dot.
pub(super) fn is_hostname(text: &str) -> bool {
    let name = text.strip_suffix('.').unwrap_or(text).as_bytes();
    name.len() <= MAX_NAME_LENGTH
        && is_domain(name)
        && name.split(|&byte| byte == b'.').all(|label| label.len() <= MAX_LABEL_LENGTH)
}

/// An RFC 5322 address with no quoted name or address literal, at a domain that has a dot.
pub(super) fn is_email(text: &str) -> bool {
    let Some(at) = text.bytes().position(|byte| byte == b'@') else { return false };
    let (name, domain) = (&text.as_bytes()[..at], &text.as_bytes()[at + 1..]);
    is_dotted(name, IN_ATOM, None)
        && is_domain(domain)
        && domain.iter().rev().any(|&byte| byte == b'.')
}

fn is_domain(text: &[u8]) -> bool {
    is_dotted(text, IN_LABEL, Some(b'-'))
}

/// Whether `text` is parts with one dot between them. Each has letters, and within it perhaps a `joiner`.
#[inline]
fn is_dotted(text: &[u8], letters: &[bool; 256], joiner: Option<u8>) -> bool {
    let (mut is_after_letter, mut is_at_start) = (false, true);
    for &byte in text {
        if letters[usize::from(byte)] {
            (is_after_letter, is_at_start) = (true, false);
        } else if byte == b'.' && is_after_letter {
            (is_after_letter, is_at_start) = (false, true);
        } else if Some(byte) == joiner && !is_at_start {
            is_after_letter = false;
        } else {
            return false;
        }
    }
    is_after_letter
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::format::assert_verdicts;

    #[test]
    fn addresses() {
        assert_verdicts(is_ipv4, &["0.0.0.0"], &["01.1.1.1", "1.1.1", "1.1.1.256"]);
        let valid = ["::", "1:2:3:4:5:6:7::", "::ffff:1.2.3.4"];
        assert_verdicts(is_ipv6, &valid, &["1::2::3", "::1%eth0", "::01.2.3.4", "00000::"]);
    }

    #[test]
    fn hostnames() {
        let longest = "a.".repeat(127);
        let valid = ["a", "a.example.", "xn--a.1", &"a".repeat(63), &longest];
        let invalid = ["", ".", "-a", "a-", "a..b", "a_b", &"a".repeat(64), &format!("a{longest}")];
        assert_verdicts(is_hostname, &valid, &invalid);
    }

    #[test]
    fn emails() {
        let valid = ["a@b.c", "a.b+{c}@x-y.example"];
        let invalid =
            ["a@b", "a@b.c.", "a..b@c.d", "@b.c", "a@b@c.d", "\"a\"@b.c", "a@[1.1.1.1]", "é@b.c"];
        assert_verdicts(is_email, &valid, &invalid);
    }
}
