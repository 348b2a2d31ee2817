//! Repair touches only what fails, says what it did, completes nothing and changes no data.
//!
//! The input is the text of a call's arguments.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use serde_json::Value;
use toolform::{Compiled, Target};
use toolform_fuzz::{PROBE, compile, is_same, open_schema, probe, typed_schema};

struct Subject {
    repairing: Compiled,
    exact: Compiled,
    referee: jsonschema::Validator,
}

impl Subject {
    fn new(schema: Value, target: Target) -> Self {
        Self {
            referee: jsonschema::draft202012::new(&schema).expect("the schema is sound"),
            repairing: compile(&probe(schema.clone()), target.clone()),
            exact: compile(&probe(schema).repair(false), target),
        }
    }

    fn check(&self, text: &str) {
        let repaired = self.repairing.decode(PROBE, text);
        match (self.exact.decode(PROBE, text), &repaired) {
            (Ok(exact), _) => assert_eq!(Ok(exact), repaired, "a good call was touched"),
            (Err(_), Ok(decoded)) => assert_ne!(decoded.repairs, [], "a repair was not reported"),
            (Err(_), Err(error)) => assert_ne!(error.to_string(), "", "there is no feedback"),
        }
        if let Ok(decoded) = repaired {
            assert!(self.referee.is_valid(&decoded.value), "{} is invalid", decoded.value);
        }
    }
}

static OPEN: LazyLock<Subject> = LazyLock::new(|| Subject::new(open_schema(), Target::Mcp));
static TYPED: LazyLock<[Subject; 3]> = LazyLock::new(|| {
    [Target::Mcp, Target::OpenAiChatStrict, Target::GeminiOpenApi]
        .map(|target| Subject::new(typed_schema(), target))
});

/// The text of an object, with each slip that repair undoes.
fn slips(text: &str, is_empty: bool) -> impl Iterator<Item = String> {
    let open = text.trim_end().strip_suffix('}').filter(|_| !is_empty);
    [format!("```json\n{text}\n```"), format!("{{}}{text}"), Value::from(text).to_string()]
        .into_iter()
        .chain(open.map(|open| format!("{open},}}")))
}

fuzz_target!(|text: &str| {
    TYPED.iter().chain([&*OPEN]).for_each(|subject| subject.check(text));

    match (serde_json::from_str::<Value>(text), OPEN.repairing.decode(PROBE, text)) {
        (Err(error), Ok(decoded)) if error.is_eof() && !text.is_empty() => {
            panic!("text that was cut off became {}", decoded.value);
        }
        (Ok(Value::Object(members)), Ok(decoded)) => {
            for slip in slips(text, members.is_empty()) {
                let mended = OPEN.repairing.decode(PROBE, &slip).map(|mended| mended.value);
                assert_eq!(mended.as_ref(), Ok(&decoded.value), "from {slip}");
            }
            assert!(is_same(&members.into(), &decoded.value), "it became {}", decoded.value);
        }
        _ => {}
    }
});
