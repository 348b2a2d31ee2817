//! Why a response gave no turn.

use super::Wire;

/// A response that holds no turn of the model's.
///
/// A call that is broken or cut off is not one of these: it is returned in its place, beside the
/// good ones.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ResponseError {
    /// The provider answered with an error, or blocked the prompt.
    #[error("the provider reported an error{}: {message}", in_parentheses(.code.as_deref()))]
    Provider {
        /// The provider's own words.
        message: String,
        /// The provider's name or number for the error.
        code: Option<String>,
    },
    /// The response is in another API's format.
    #[error("expected a response from {expected}, but this looks like one from {found}")]
    WrongWire {
        /// The format that was asked for.
        expected: Wire,
        /// The format that the response seems to have.
        found: Wire,
    },
    /// The response is empty, is not JSON, or has no API's shape.
    #[error("cannot read this as a response from {expected}: {reason}")]
    Unreadable {
        /// The format that was asked for.
        expected: Wire,
        /// What is wrong with the response.
        reason: String,
    },
}

fn in_parentheses(code: Option<&str>) -> String {
    code.map(|code| format!(" ({code})")).unwrap_or_default()
}
