//! Titles that a generator made up from names, and that cost a model tokens for nothing.

use serde_json::Value;

use super::Tool;
use crate::schema::{Holds, Keyword, RawSchema, raw_children_mut};
use crate::util::text::letters;

impl Tool {
    /// Drops each `title` that only respells the name of its property or definition, as pydantic's
    /// `"Shelf Name"` does for `shelf_name`.
    #[must_use]
    pub fn without_made_up_titles(mut self) -> Self {
        for key in ["inputSchema", "outputSchema"] {
            if let Some(schema) = self.get_mut(key) {
                drop_titles(schema);
            }
        }
        self
    }
}

fn drop_titles(root: &mut Value) {
    let mut pending = vec![root];
    while let Some(schema) = pending.pop() {
        for child in raw_children_mut(schema) {
            if let (Holds::NamedSchemas, Some(name)) = (child.keyword.holds(), &child.step)
                && child.schema.text(Keyword::Title).is_some_and(|it| letters(it).eq(letters(name)))
            {
                child.schema.unset(Keyword::Title);
            }
            pending.push(child.schema);
        }
    }
}
