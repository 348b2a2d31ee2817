//! Asks schemars for a type's schema, in a form that can be cut into tools.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::tighten;
use crate::schema::keyword::{self, raw_children};

/// A type's schema, apart from the definitions that it refers to.
pub(super) struct Generated {
    pub(super) root: Value,
    pub(super) definitions: Map<String, Value>,
}

impl Generated {
    /// What the type reads.
    pub(super) fn of<T: JsonSchema>() -> Self {
        let mut read = Self::with::<T>(SchemaSettings::draft2020_12().for_deserialize());
        tighten::mark_plain_options(
            &mut read,
            &Self::with::<T>(SchemaSettings::draft2020_12().for_serialize()),
        );
        read.root = read.expanded(read.root.clone());
        read
    }

    /// `root_schema_for` would write a recursive type as `#`, which means something else in each tool.
    fn with<T: JsonSchema>(settings: SchemaSettings) -> Self {
        let mut generator = settings.into_generator();
        let root = generator.subschema_for::<T>().to_value();
        Self { root, definitions: generator.take_definitions(true) }
    }

    /// The name and the body of the definition that `schema` refers to.
    pub(super) fn target(&self, schema: &Value) -> Option<(&String, &Value)> {
        let name = schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")?;
        let name = percent_encoding::percent_decode_str(name).decode_utf8().ok()?;
        self.definitions.get_key_value(&*referencing::unescape_segment(&name))
    }

    /// `schema` with a `$ref` at its top replaced by the definition, whose keywords join its own.
    pub(super) fn expanded(&self, mut schema: Value) -> Value {
        for _ in 0..self.definitions.len() {
            let (Some((_, target)), Value::Object(own)) = (self.target(&schema), &mut schema)
            else {
                break;
            };
            own.shift_remove("$ref");
            for (name, value) in target.as_object().into_iter().flatten() {
                match (own.get_mut(name), value) {
                    (Some(Value::Object(listed)), Value::Object(more)) if name == "properties" => {
                        listed.extend(more.clone())
                    }
                    (Some(Value::Array(names)), Value::Array(more)) if name == "required" => {
                        names.extend(more.clone())
                    }
                    (Some(Value::String(text)), Value::String(more)) if name == "description" => {
                        *text = format!("{text}\n{more}")
                    }
                    (Some(_), _) => {}
                    (None, _) => drop(own.insert(name.clone(), value.clone())),
                }
            }
        }
        schema
    }

    /// The schema of a tool's arguments, as exact as serde is, with the definitions that it uses.
    pub(super) fn standalone(&self, schema: Value) -> Value {
        // Any value would be read as a tool without parameters.
        let takes_anything = schema == true
            || schema
                .as_object()
                .is_some_and(|own| own.keys().all(|name| keyword::is_annotation(name)));
        let schema = if takes_anything {
            json!({"type": "object", "additionalProperties": true})
        } else {
            schema
        };
        self.with_definitions(schema, |schema| tighten::input(self, schema))
    }

    fn with_definitions(&self, mut root: Value, adjust: impl Fn(&mut Value)) -> Value {
        fn references<'g>(
            generated: &'g Generated,
            schema: &Value,
            found: &mut indexmap::IndexMap<&'g String, &'g Value>,
        ) {
            found.extend(generated.target(schema));
            raw_children(schema)
                .iter()
                .for_each(|child| references(generated, child.schema, found));
        }
        adjust(&mut root);
        let (mut used, mut definitions) = (indexmap::IndexMap::new(), Map::new());
        references(self, &root, &mut used);
        while let Some((name, body)) =
            used.get_index(definitions.len()).map(|(name, body)| ((*name).clone(), (*body).clone()))
        {
            let body = definitions.entry(name).or_insert(body);
            adjust(body);
            references(self, body, &mut used);
        }
        if let Some(root) = root.as_object_mut().filter(|_| !definitions.is_empty()) {
            root.insert("$defs".to_owned(), definitions.into());
        }
        root
    }
}

/// The schema of what a type writes. A `Result` is opened, as its values are.
pub(crate) fn output_schema<T: JsonSchema>() -> Value {
    let generated = Generated::with::<T>(SchemaSettings::draft2020_12().for_serialize());
    let mut root = generated.expanded(generated.root.clone());
    if T::schema_id().starts_with("Result<") {
        root = generated.expanded(root["oneOf"][0]["properties"]["Ok"].take());
    }
    generated.with_definitions(root, tighten::output)
}

/// Removes a doc comment from a schema. schemars has split off its `# Heading` as the title.
pub(super) fn take_description(schema: &mut Value) -> String {
    let parts = ["title", "description"]
        .map(|name| schema.as_object_mut().and_then(|own| own.shift_remove(name)));
    parts.iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join("\n\n")
}

/// Removes the keywords that JSON Schema does not know, which come from `#[schemars(extend(...))]`.
pub(super) fn take_extensions(schema: &mut Value) -> Map<String, Value> {
    let Value::Object(own) = schema else { return Map::new() };
    let is_known =
        |name: &str| keyword::find(name).is_some() || keyword::STRUCTURAL.contains(&name);
    let (known, extensions) = std::mem::take(own).into_iter().partition(|(name, _)| is_known(name));
    *own = known;
    extensions
}
