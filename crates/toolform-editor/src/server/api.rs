//! The page's requests. Their TypeScript side is `page/src/api.ts`.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{MethodRouter, post};
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toolform::{Part, Target};

use super::disk::Revision;
use super::output::{self, OutputVerdict};
use super::vocabulary::{self, KeywordHint, KindInfo};
use super::{Editor, recovery, trial};
use crate::file::{Edit, Form, Review, SaveError, ToolDraft};
use crate::rows::{Conversion, Fault, Field};

/// A failure reaches the page as plain text.
pub(super) type Reply<T> = Result<Json<T>, (StatusCode, String)>;

pub(super) fn reply<T>(outcome: Result<T>) -> Reply<T> {
    outcome.map(Json).map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")))
}

pub(super) fn router(editor: Arc<Editor>) -> Router {
    Router::new()
        .route("/open", blocking(open))
        .route("/review", blocking(review))
        .route("/save", blocking(save))
        .route("/keep", blocking(recovery::keep))
        .route("/offers", blocking(recovery::offers))
        .route("/restore", blocking(recovery::restore))
        .route("/discard", blocking(|editor, id: String| recovery::discard(editor, &id)))
        .route("/faults", blocking(|_, root: Field| Ok::<Vec<Fault>, _>(root.faults())))
        .route("/to-json", blocking(to_json))
        .route("/to-manual", blocking(to_manual))
        .route("/from-example", blocking(|_, text: String| Field::of_example(&text)))
        .route("/fix", blocking(super::fix::fix))
        .route("/mock", blocking(|_, request| trial::mock(request)))
        .route("/validate", blocking(|_, request| trial::validate(request)))
        .route("/run", post(trial::run))
        .with_state(editor)
}

/// Answers on another thread, so that a slow request holds up no other.
fn blocking<Q, A>(answer: fn(&Editor, Q) -> Result<A>) -> MethodRouter<Arc<Editor>>
where
    Q: DeserializeOwned + Send + 'static,
    A: Serialize + Send + 'static,
{
    post(move |State(editor): State<Arc<Editor>>, Json(question): Json<Q>| async move {
        let answered = tokio::task::spawn_blocking(move || answer(&editor, question)).await;
        reply(answered.unwrap_or_else(|error| Err(error.into())))
    })
}

/// The page's work: its tools, relative to the content that it opened.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Work {
    pub(super) base: Revision,
    pub(super) edits: Vec<Edit>,
}

#[derive(Debug, Deserialize)]
struct Open {
    /// Given by a page that was reloaded with unsaved work.
    base: Option<Revision>,
}

/// All that the page needs to start.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Opened {
    path: String,
    exists: bool,
    base: Revision,
    /// The content that `base` stands for, for a draft that the page makes by itself.
    text: String,
    tools: Vec<ToolDraft>,
    command: Vec<String>,
    kinds: Vec<KindInfo>,
    keywords: Vec<KeywordHint>,
    blank_tool: ToolDraft,
    blank_row: Field,
}

impl Opened {
    pub(super) fn of(editor: &Editor, base: Revision) -> Result<Self> {
        let version = editor.version(&base)?;
        Ok(Self {
            path: editor.disk.path.display().to_string(),
            exists: editor.disk.path.exists(),
            text: version.text.clone(),
            tools: version.file.tools().cloned().collect(),
            base,
            command: editor.command.clone(),
            kinds: vocabulary::kinds(),
            keywords: vocabulary::keywords(),
            blank_tool: ToolDraft::new(""),
            blank_row: Field::default(),
        })
    }
}

fn open(editor: &Editor, Open { base }: Open) -> Result<Opened> {
    Opened::of(editor, base.map_or_else(|| editor.open_text(editor.disk.read()?), Ok)?)
}

#[derive(Debug, Deserialize)]
struct Focus {
    work: Work,
    position: usize,
    /// Whether to review it for every built-in target, which takes longer.
    #[serde(default)]
    all_targets: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Reviewed {
    review: Review,
    /// By target.
    outputs: BTreeMap<String, OutputVerdict>,
}

fn review(editor: &Editor, Focus { work, position, all_targets }: Focus) -> Result<Reviewed> {
    let targets = if all_targets { Target::ALL } else { Target::MAIN };
    let file = &editor.version(&work.base)?.file;
    let review = file.review(&work.edits, position, targets);
    let outputs = work.edits.get(position).map(|edit| output::verdicts(file, edit, &review));
    Ok(Reviewed { review, outputs: outputs.unwrap_or_default() })
}

#[derive(Debug, Deserialize)]
struct ToJson {
    work: Work,
    position: usize,
    root: Field,
}

fn to_json(editor: &Editor, ToJson { work, position, root }: ToJson) -> Result<String> {
    editor.version(&work.base)?.file.to_json(&work.edits, position, root)
}

#[derive(Debug, Deserialize)]
struct ToManual {
    work: Work,
    position: usize,
    part: Part,
    text: String,
}

fn to_manual(
    editor: &Editor,
    ToManual { work, position, part, text }: ToManual,
) -> Result<Conversion> {
    editor.version(&work.base)?.file.to_manual(&work.edits, position, part, &text)
}

#[derive(Debug, Deserialize)]
struct Save {
    work: Work,
    /// What the page last knew the file to hold.
    expected: Revision,
    form: Form,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum Saved {
    Done {
        revision: Revision,
        /// Whether the file now spells its schemas otherwise than the page does.
        is_respelt: bool,
    },
    /// The file has changed on disk.
    Conflict,
    Refused {
        message: String,
        error: SaveError,
    },
}

fn save(editor: &Editor, Save { work, expected, form }: Save) -> Result<Saved> {
    // This comes first, since correcting a mistake would not get the work saved.
    if editor.disk.has_changed(&expected)? {
        return Ok(Saved::Conflict);
    }
    let file = &editor.version(&work.base)?.file;
    let is_respelt = form == Form::Mcp && file.has_own_spelling();
    Ok(match file.save(&work.edits, form) {
        Ok(text) if editor.save(&expected, &text)? => {
            Saved::Done { revision: Revision::of(&text), is_respelt }
        }
        Ok(_) => Saved::Conflict,
        Err(error) => Saved::Refused { message: error.to_string(), error },
    })
}
