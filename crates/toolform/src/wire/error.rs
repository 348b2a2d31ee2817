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
    /// The response is from an API that toolform does not read.
    #[error("expected a response from {expected}, but this looks like one from {found}")]
    UnsupportedApi {
        /// The format that was asked for.
        expected: Wire,
        /// The API that the response seems to be from.
        found: &'static str,
    },
    /// The response has several choices or candidates, and a turn is only one.
    #[error("the response has several choices; ask for one, or pass each on its own")]
    SeveralChoices,
    /// A second response follows the first.
    #[error("a second response follows the first; pass each on its own")]
    SeveralResponses,
    /// The server is still at work on the response, as in background mode.
    #[error("the response is not ready ({status}); fetch it again when it is")]
    Pending {
        /// The provider's word, such as `queued`.
        status: String,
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

impl ResponseError {
    pub(super) fn provider(message: &str, code: Option<&str>) -> Self {
        Self::Provider { message: message.to_owned(), code: code.map(str::to_owned) }
    }
}

fn in_parentheses(code: Option<&str>) -> String {
    code.map(|code| format!(" ({code})")).unwrap_or_default()
}
