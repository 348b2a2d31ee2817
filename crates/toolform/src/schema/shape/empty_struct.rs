//! How Effect writes a tool without parameters.

use super::Node;
use crate::json::Types;
use crate::schema::{Document, Keyword, SubschemaId};
use crate::util::sole;

impl Node {
    /// Whether the node is TypeScript's type `{}`, which is what Effect's `Struct({})` means. Effect 3
    /// writes it as an object or an array, and Effect 4 as anything but null.
    pub(crate) fn is_empty_struct(&self, document: &Document) -> bool {
        let only_rule =
            |id: SubschemaId| sole(document[id].names().filter(|name| !name.is_annotation()));
        let bare_type = |id: SubschemaId| {
            document[id].names().eq([Keyword::Type]).then(|| document[id].types())
        };
        self.origin.sole().is_some_and(|id| match only_rule(id) {
            Some(Keyword::AnyOf) => {
                let types = document[id].branches().map(bare_type);
                types.eq([Some(Types::OBJECT), Some(Types::ARRAY)])
            }
            Some(Keyword::Not) => {
                document[id].one(Keyword::Not).and_then(bare_type) == Some(Types::NULL)
            }
            _ => false,
        })
    }
}
