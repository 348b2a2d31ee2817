//! What holds for any arguments, on any API.

use std::sync::LazyLock;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolform::{Compiled, Toolset};

use crate::calls::verdicts;
use crate::model::{Script, apis, tool, written};

/// Nothing is required and most values have a second reading, so that repair has every chance.
static SETS: LazyLock<Vec<(Compiled, Compiled)>> = LazyLock::new(|| {
    let text = json!({"type": "string"});
    let properties = json!({
        "text": text,
        "loose": {"anyOf": [text, {"type": ["integer", "boolean", "null"]}, {"type": "array", "items": text}]},
        "map": {"type": "object", "additionalProperties": text},
        "any": {},
    });
    let set = Toolset::from_tools([tool(&properties, &[])]);
    let exact = set.clone().repair(false);
    let compile = |set: &Toolset, target| set.compile(target).expect("a usable tool");
    apis().map(|target| (compile(&set, target.clone()), compile(&exact, target))).collect()
});

/// Text that looks as if it needed repair.
fn text() -> impl Strategy<Value = String> {
    let pieces =
        &["7", "true", "null", "{}", "[]", ",}", "\"", "\\", "\n", "```", "é", "😀", "data:"];
    vec(select(pieces), 0..3).prop_map(|pieces| pieces.concat())
}

fn arguments() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    let any = scalar.clone().prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map(text(), inner, 0..3).prop_map(Value::from_iter),
        ]
    });
    let member = prop_oneof![
        text().prop_map(|text| ("text", json!(text))),
        scalar.prop_map(|scalar| ("loose", scalar)),
        vec(text(), 0..3).prop_map(|list| ("loose", json!(list))),
        btree_map(text(), text(), 0..3).prop_map(|map| ("map", json!(map))),
        any.prop_map(|any| ("any", any)),
    ];
    vec(member, 0..5).prop_map(Value::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_split_of_a_stream_gives_the_same_calls(
        set in any::<Index>(),
        calls in vec(arguments(), 1..3),
        sizes in vec(1..200_usize, 1..8),
    ) {
        let (tools, _) = set.get(&SETS);
        let script = Script::calling(calls.iter().map(|arguments| written(tools, arguments)));
        let bytes = script.stream(tools.target().wire()).into_bytes();
        let (mut stream, mut events, mut rest) = (tools.stream(), Vec::new(), bytes.as_slice());
        let mut sizes = sizes.iter().cycle();
        while let Some(size) = sizes.next().filter(|_| !rest.is_empty()) {
            let (piece, later) = rest.split_at(rest.len().min(*size));
            events.extend(stream.push(piece)?);
            rest = later;
        }
        prop_assert_eq!(events, tools.stream().push(&bytes)?);
        prop_assert_eq!(verdicts(stream.finish()?), calls.into_iter().map(Ok).collect::<Vec<_>>());
    }

    #[test]
    fn no_strict_prefix_of_arguments_decodes(set in any::<Index>(), arguments in arguments()) {
        let (tools, _) = set.get(&SETS);
        let (name, text) = written(tools, &arguments);
        let pretty = format!("{:#}", text.parse::<Value>()?);
        for text in [format!("```json\n{text}\n```"), json!(text).to_string(), pretty, text] {
            for (end, _) in text.char_indices().skip(1) {
                prop_assert!(tools.decode(&name, &text[..end]).is_err(), "{}", &text[..end]);
            }
        }
    }

    #[test]
    fn repair_never_changes_a_valid_call(set in any::<Index>(), arguments in arguments()) {
        let (mending, exact) = set.get(&SETS);
        let (name, text) = written(mending, &arguments);
        let decoded = mending.decode(&name, &text)?;
        prop_assert_eq!((&decoded.value, decoded.repairs.len()), (&arguments, 0));
        prop_assert_eq!(decoded, exact.decode(&name, &text)?);
    }
}
