//! The values of `format`, with the verdicts of ajv-formats 3 in its full mode.
//!
//! Every check takes linear time. Where Ajv departs from a standard by accident, the standard
//! wins, and the tests beside the check say so.

mod calendar;
mod duration;
mod encoding;
mod host;
mod number;
mod pointer;
mod regex;
mod template;
mod uri;

use serde_json::Number;

pub(crate) use self::calendar::{compare, is_ordered};

/// A format's name, and the test that its values pass.
type Format<T> = (&'static str, fn(&T) -> bool);

/// The formats of strings, less those that allow anything.
pub(crate) const STRING_FORMATS: &[Format<str>] = &[
    ("date", calendar::is_date),
    ("time", calendar::is_time),
    ("date-time", calendar::is_date_time),
    ("iso-time", calendar::is_iso_time),
    ("iso-date-time", calendar::is_iso_date_time),
    ("duration", duration::is_duration),
    ("uri", uri::is_uri),
    ("uri-reference", uri::is_uri_reference),
    ("uri-template", template::is_uri_template),
    ("url", uri::is_url),
    ("email", host::is_email),
    ("hostname", host::is_hostname),
    ("ipv4", host::is_ipv4),
    ("ipv6", host::is_ipv6),
    ("regex", regex::is_regex),
    ("uuid", encoding::is_uuid),
    ("json-pointer", pointer::is_pointer),
    ("json-pointer-uri-fragment", pointer::is_fragment),
    ("relative-json-pointer", pointer::is_relative),
    ("byte", encoding::is_base64),
];

/// The formats of numbers, less those that allow anything.
pub(crate) const NUMBER_FORMATS: &[Format<Number>] =
    &[("int32", number::is_int32), ("int64", number::is_int64)];

/// What shows a model how to write a format, which its name alone often does not.
pub(crate) fn hint(format: &str) -> Option<String> {
    match format {
        "int32" => Some(format!("an integer from {} to {}", i32::MIN, i32::MAX)),
        "int64" => Some(format!("an integer from {} to {}", i64::MIN, i64::MAX)),
        _ => example(format).map(|example| format!("such as \"{example}\"")),
    }
}

pub(crate) fn example(format: &str) -> Option<&'static str> {
    Some(match format {
        "date" => "2030-01-31",
        "time" => "09:30:00Z",
        "date-time" => "2030-01-31T09:30:00Z",
        "iso-time" => "09:30:00",
        "iso-date-time" => "2030-01-31T09:30:00",
        "duration" => "P1DT2H30M",
        "uri" | "url" => "https://example.com/a%20b",
        "uri-reference" => "/a%20b?c=1",
        "uri-template" => "https://example.com/{id}",
        "email" => "name@example.com",
        "hostname" => "www.example.com",
        "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "regex" => "^[a-z]+$",
        "uuid" => "0f8c2a6e-5b1d-4c3a-9e7f-2d4b6a8c0e1f",
        "json-pointer" => "/items/0",
        "json-pointer-uri-fragment" => "#/items/0",
        "relative-json-pointer" => "1/items",
        "byte" => "aGVsbG8=",
        _ => return None,
    })
}

#[test]
fn each_format_has_an_example_that_passes() {
    for (name, check) in STRING_FORMATS {
        assert!(example(name).is_some_and(check), "{name}");
    }
}

#[cfg(test)]
#[track_caller]
fn assert_verdicts(check: fn(&str) -> bool, valid: &[&str], invalid: &[&str]) {
    for text in valid {
        assert!(check(text), "{text:?} should be valid");
    }
    for text in invalid {
        assert!(!check(text), "{text:?} should be invalid");
    }
}
