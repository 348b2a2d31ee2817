//! Whatever `encode` takes comes back the same with no repair, and whatever decodes is valid.
//!
//! The input is a byte that chooses the target, and then either the JSON `[schema, value...]` or
//! bytes from which a schema and values are generated.

#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use serde_json::Value;
use toolform::Target;
use toolform_fuzz::{PROBE, generate, is_same, probe};

const VALUES: usize = 6;

fn check(target: Target, schema: &Value, values: &[Value], is_standard: bool) {
    let Ok(tools) = probe(schema.clone()).compile(target) else { return };
    let (tool, target) = (&tools.tools()[0], tools.target());
    // A second validator shares none of our reading, so it cannot judge a schema that was mended.
    let referee = (is_standard && tool.input_schema().notes().is_empty())
        .then(|| jsonschema::draft202012::new(schema).ok())
        .flatten();
    for value in values {
        if let Ok(wire) = tool.encode(value) {
            let back = tools.decode(PROBE, &wire.to_string());
            assert!(
                back.as_ref().is_ok_and(|it| is_same(&it.value, value) && it.repairs.is_empty()),
                "{target}: {value} went as {wire} and came back as {back:?}\nschema: {schema}"
            );
        }
        if let Ok(decoded) = tools.decode(PROBE, &value.to_string()) {
            assert!(
                tool.input_schema().validate(&decoded.value).is_ok()
                    && referee.iter().all(|referee| referee.is_valid(&decoded.value)),
                "{target}: {value} decoded to the invalid {}\nschema: {schema}",
                decoded.value
            );
        }
    }
}

fn generated(mut bytes: Unstructured<'_>) -> Result<(Value, Vec<Value>)> {
    let schema = generate::document(&mut bytes)?;
    let values = (0..VALUES).map(|_| generate::arguments(&mut bytes));
    Ok((schema, values.collect::<Result<_>>()?))
}

fuzz_target!(|input: &[u8]| {
    let [choice, rest @ ..] = input else { return };
    let target = toolform_fuzz::target(*choice);
    if let Ok([schema, values @ ..]) = serde_json::from_slice::<Vec<Value>>(rest).as_deref() {
        check(target, schema, values, false);
    } else if let Ok((schema, values)) = generated(Unstructured::new(rest)) {
        check(target, &schema, &values, true);
    }
});
