//! A schema as it was understood.

use serde_json::Value;

use super::Schema;

impl Schema {
    /// The schema in 2020-12 spelling, with its slips mended and only the definitions that it uses.
    /// It is always an object, and allows the same values.
    pub fn to_value(&self) -> Value {
        let document = self.document();
        document
            .standalone(|refer| document.render_keywords(document.root(), |_| true, refer))
            .into()
    }
}
