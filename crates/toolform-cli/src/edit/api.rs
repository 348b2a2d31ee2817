//! The page's requests. Their TypeScript side is `editor/src/api.ts`.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{MethodRouter, post};
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolform::draft::{self, Edit, Form, Review, SaveError, ToolDraft};
use toolform::manual::{Conversion, Fault, Field, Kind, Setting};

use super::disk::Revision;
use super::{Session, trial};

/// A failure reaches the page as plain text.
pub(super) type Reply<T> = Result<Json<T>, (StatusCode, String)>;

pub(super) fn reply<T>(outcome: Result<T>) -> Reply<T> {
    outcome.map(Json).map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")))
}

pub(super) fn router(session: Arc<Session>) -> Router {
    Router::new()
        .route("/open", blocking(open))
        .route("/review", blocking(review))
        .route("/save", blocking(save))
        .route("/faults", blocking(|_, root: Field| Ok::<Vec<Fault>, _>(root.faults())))
        .route("/to-json", blocking(|_, root: Field| Ok(root.to_json())))
        .route("/to-manual", blocking(|_, text: String| Ok(Conversion::of(&text)?)))
        .route("/mock", blocking(|_, request| trial::mock(request)))
        .route("/validate", blocking(|_, request| trial::validate(request)))
        .route("/run", post(trial::run))
        .with_state(session)
}

/// Answers on another thread, so that a slow request holds up no other.
fn blocking<Q, A>(answer: fn(&Session, Q) -> Result<A>) -> MethodRouter<Arc<Session>>
where
    Q: DeserializeOwned + Send + 'static,
    A: Serialize + Send + 'static,
{
    post(move |State(session): State<Arc<Session>>, Json(question): Json<Q>| async move {
        let answered = tokio::task::spawn_blocking(move || answer(&session, question)).await;
        reply(answered.unwrap_or_else(|error| Err(error.into())))
    })
}

/// The page's work: its tools, relative to the content that it opened.
#[derive(Debug, Deserialize)]
pub(super) struct Work {
    pub(super) base: Revision,
    pub(super) edits: Vec<Edit>,
}

#[derive(Debug, Deserialize)]
struct Open {
    /// Given by a page that was reloaded with unsaved work.
    base: Option<Revision>,
}

fn open(session: &Session, Open { base }: Open) -> Result<Value> {
    let base = base.map_or_else(|| session.open(), Ok)?;
    let document = session.document(&base)?;
    let kinds = Kind::ALL.map(|kind| {
        let settings = Setting::ALL.iter().filter(|setting| setting.kind() == kind);
        let settings = settings.map(|setting| json!({"keyword": setting, "label": setting.label()}));
        json!({"kind": kind, "settings": Value::from_iter(settings), "allowed": kind.takes_allowed_values()})
    });
    let words = session.handler.iter().flat_map(|handler| &handler.command);
    Ok(json!({
        "path": session.disk.path.display().to_string(),
        "exists": session.disk.path.exists(),
        "base": base,
        "tools": Vec::from_iter(document.tools()),
        "command": Vec::from_iter(words.map(|word| word.to_string_lossy())),
        "kinds": kinds,
        "keywords": draft::keywords(),
        "blank_tool": ToolDraft::new(""),
        "blank_row": Field::default(),
    }))
}

#[derive(Debug, Deserialize)]
struct Focus {
    work: Work,
    position: usize,
}

fn review(session: &Session, Focus { work, position }: Focus) -> Result<Review> {
    Ok(session.document(&work.base)?.review(&work.edits, position))
}

#[derive(Debug, Deserialize)]
struct Save {
    work: Work,
    /// What the page last knew the file to hold.
    expected: Revision,
    form: Form,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Saved {
    Done {
        revision: Revision,
    },
    /// The file has changed on disk. `text` is what would have been written.
    Conflict {
        text: String,
    },
    Refused {
        message: String,
        error: SaveError,
    },
}

fn save(session: &Session, Save { work, expected, form }: Save) -> Result<Saved> {
    Ok(match session.document(&work.base)?.save(&work.edits, form) {
        Ok(text) if session.save(&expected, &text)? => {
            Saved::Done { revision: Revision::of(&text) }
        }
        Ok(text) => Saved::Conflict { text },
        Err(error) => Saved::Refused { message: error.to_string(), error },
    })
}
