//! Copies the arena tree into a [`Value`].

use serde_json::{Map, Value};

use super::{Json, Number, Object};

impl Json<'_> {
    pub(crate) fn to_value(self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::False => false.into(),
            Self::True => true.into(),
            Self::Number(Number::Unsigned(number)) => number.into(),
            Self::Number(Number::Negative(number)) => number.into(),
            Self::Number(Number::Float(number) | Number::Rounded(number)) => number.into(),
            Self::String(text) => text.into(),
            Self::Array(rows @ [Self::Object(first), _, _, ..]) => table(rows, *first),
            Self::Array(items) => items.iter().map(|item| item.to_value()).collect(),
            Self::Object(object) => {
                let members = object.members().iter();
                members.map(|(key, value)| (*key, value.to_value())).collect()
            }
        }
    }
}

/// A row with the keys of the `first` starts as a copy of one map, which spares hashing them again.
fn table(rows: &[Json<'_>], first: Object<'_>) -> Value {
    fn keys(object: Object<'_>) -> impl Iterator<Item = &str> {
        object.members().iter().map(|(key, _)| *key)
    }
    let blank = Map::from_iter(keys(first).map(|key| (key.to_owned(), Value::Null)));
    let row = |row: &Json<'_>| match row {
        Json::Object(object) if keys(*object).eq(keys(first)) => {
            let mut map = blank.clone();
            for (slot, (_, value)) in map.values_mut().zip(object.members()) {
                *slot = value.to_value();
            }
            Value::Object(map)
        }
        other => other.to_value(),
    };
    rows.iter().map(row).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn rows_keep_their_own_keys_in_their_own_order() {
        let text =
            r#"[{"b":1,"a":[2]},{"b":3,"a":null},{"a":4,"b":5},{"b":6},7,{"b":8,"a":9,"c":0}]"#;
        assert_eq!(crate::json::parse_document(text).unwrap().to_string(), text);
    }
}
