//! Numbers, strings, and the types that other crates write as strings.

use std::num::{NonZeroI32, NonZeroU8};

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use uuid::Uuid;

use crate::agreement::shape;

#[test]
fn integers_keep_their_ranges() {
    macro_rules! check {
        ($($integer:ty),*) => {$(
            let (least, most) = (i64::from(<$integer>::MIN), i64::from(<$integer>::MAX));
            shape::<$integer>()
                .takes(json!([least, 0, most]))
                .refuses(json!([least - 1, most + 1, 1.5, "1", null]));
        )*};
    }
    check!(i8, u8, i16, u16, i32, u32);
}

#[test]
fn integers_of_64_bits_are_never_rounded() {
    shape::<i64>()
        .takes(json!([-9_007_199_254_740_991_i64, 0]))
        .takes_wide(json!([i64::MIN, i64::MAX]))
        .refuses(json!([i64::MAX as u64 + 1, u64::MAX, 1e30]));
    shape::<u64>()
        .takes(json!([0, 9_007_199_254_740_991_u64]))
        .takes_wide(json!([9_007_199_254_740_993_u64, u64::MAX]))
        .refuses(json!([-1, 0.5]))
        .only_serde_refuses(json!([1e30]));
    shape::<usize>().takes(json!([0, 7])).refuses(json!([-1]));
    shape::<isize>().takes(json!([-7, 7])).refuses(json!([u64::MAX]));
}

#[test]
fn nonzero_integers() {
    shape::<NonZeroU8>().takes(json!([1, 255])).refuses(json!([0, 256]));
    shape::<NonZeroI32>().takes(json!([-1, 1])).refuses(json!([0]));
}

#[test]
fn floats() {
    shape::<f64>()
        .takes(json!([0, -2, 0.1, 5.0, 1e300, 5e-324, 0.123_456_789_012_345_68]))
        .refuses(json!(["0.1", null]));
    shape::<f32>().takes(json!([0.1, 3, -1e30])).refuses(json!([true]));
}

#[test]
fn a_float_that_would_overflow_is_refused() {
    let tools = toolform::Toolset::<Vec<f32>>::single("f", "");
    let tools = tools.compile(toolform::Target::Mcp).unwrap();
    let wire = tools.tools()[0].encode(&json!([1e300])).unwrap();
    assert!(tools.decode_value("f", &wire).unwrap_err().to_string().contains("expected f32"));
}

#[test]
fn booleans_strings_and_the_unit() {
    shape::<bool>().takes(json!([true, false])).refuses(json!([1, "true"]));
    shape::<String>().takes(json!(["", "null", "[1]", "é\n😀"])).refuses(json!([1, null]));
    shape::<char>().takes(json!(["a", "😀"])).refuses(json!(["", "ab"]));
    shape::<()>().takes(json!([null])).refuses(json!([0, {}]));
}

#[test]
fn newtypes_keep_their_docs_and_constraints() {
    /// A share of the whole.
    #[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Percent(#[schemars(range(max = 100))] u8);

    shape::<Percent>()
        .takes(json!([0, 100]))
        .refuses(json!([-1, [1]]))
        .only_the_schema_refuses(json!([101]))
        .says(&["A share of the whole.", "100"]);
}

#[test]
fn chrono() {
    shape::<DateTime<Utc>>()
        .takes(json!(["2024-02-29T12:00:00Z", "2024-02-29T12:00:00.5+02:00"]))
        .refuses(json!(["2023-02-29T12:00:00Z", "2024-02-29T12:00:00", "noon"]));
    shape::<NaiveDate>().takes(json!(["2024-02-29"])).refuses(json!(["2023-02-29", "today"]));
    shape::<NaiveDateTime>()
        .takes(json!(["2024-02-29T12:00:00"]))
        .only_serde_refuses(json!(["noon"]))
        .says(&["partial-date-time"]);
    shape::<NaiveTime>().takes(json!(["12:00:00"])).only_serde_refuses(json!(["25:00:00"]));
}

#[test]
fn uuid() {
    shape::<Uuid>()
        .takes(json!(["67e55044-10b1-426f-9247-bb680e5fe0c8"]))
        .refuses(json!(["67e55044", 7]))
        .says(&["uuid"]);
}

#[test]
fn url() {
    shape::<Url>()
        .takes(json!(["https://example.com/a?b=c#d", "mailto:a@example.com"]))
        .refuses(json!(["example.com", "/a"]))
        .only_serde_refuses(json!(["https://example.com:99999/"]));
}
