//! The self-saving text box that the question pages and the closing page share.

use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use engine::attempts::{AskedResult, Attempt, Edit, Move, Saved, Signals};
use engine::drafts::{fingerprint, joined};
use engine::model::Stage;
use engine::time::Millis;
use engine::{Error, token};
use leptos::prelude::*;
use serde::Deserialize;

use super::visit::{NoSender, Visit};
use super::{Stop, result_field};
use crate::components::{Hidden, HiddenFields, ProblemNotice, TextArea, link};
use crate::islands::{CLOSING_NOTICE, Counts, KeeperRole, NEWS, READ_AS, TextBox};
use crate::web::{Fields, Form, Html, Problem, html};

/// A form with a self-saving box. Without its text it must not be taken for an emptied answer.
#[derive(Deserialize)]
pub struct Written {
    text: String,
    page: i64,
    edit: Option<i64>,
    #[serde(default)]
    base: String,
    typed_at: Option<Millis>,
}

/// Text that could not be saved, and why.
pub struct Unsaved {
    pub text: String,
    pub problem: Problem,
}

impl Unsaved {
    pub fn new(form: &Form<Written>, error: Error) -> Self {
        let text = read_text(form);
        let Error::EditedElsewhere { saved } = error else {
            return Self { text, problem: error.into() };
        };
        let message = "This was also changed in another tab or on another device. The box has \
            both versions: keep what you want, then go on.";
        Self {
            text: format!("{saved}\n\n{text}"),
            problem: Problem::new(StatusCode::CONFLICT, message),
        }
    }

    /// What is left to show if the person's own page cannot be.
    pub fn last_resort(&self) -> Problem {
        self.problem.clone().keeping(self.text.clone())
    }
}

pub struct Writing<'a> {
    pub visit: &'a Visit,
    pub attempt: &'a Attempt,
    pub action: &'a str,
    pub saved: &'a Saved,
    pub unsaved: Option<&'a Unsaved>,
    /// `None` if nothing is to be counted.
    pub signals: Option<Signals>,
}

impl Writing<'_> {
    pub fn problem(&self) -> Option<Problem> {
        self.unsaved.map(|unsaved| unsaved.problem.clone())
    }

    /// The form's fields. With no `label` there is nothing to write, and no box.
    pub fn fields(
        &self,
        label: Option<&str>,
        is_code: bool,
        rows: u8,
        asked: Option<&AskedResult>,
    ) -> Html {
        let Self { visit, attempt, action, saved, unsaved, signals } = *self;
        let counts = signals.map(|Signals { pasted, away_ms }| Counts { pasted, away_ms });
        let (page, base, saved_by) =
            (token::random_id(), fingerprint(&saved.text), (saved.page, saved.edit));
        let text_box = TextBox { save_url: format!("{action}/save"), page, base, saved_by, counts };
        let whole = unsaved.map_or(&saved.text, |unsaved| &unsaved.text);
        let (text, result) = asked.map_or((whole.as_str(), ""), |asked| asked.split(whole));
        let result = asked.map(|asked| {
            let reading = unsaved.is_none().then(|| result_field::reading(asked, whole));
            result_field::field(asked, result, reading.unwrap_or_default())
        });
        let keeper = match label {
            Some(label) => {
                let working = html! { <TextArea name="text" label text is_code rows /> };
                let boxes = match asked.filter(|asked| asked.kind.is_choice()) {
                    Some(_) => html! {
                        {result}
                        <details class="working" open=!text.is_empty()><summary>"Add a note"</summary>{working}</details>
                    },
                    None => html! { {working} {result} },
                };
                visit.keeper(attempt, KeeperRole::Writing(text_box), boxes)
            }
            None => {
                html! { <Hidden name="text" value=text /> {visit.keeper(attempt, KeeperRole::Step, Html::new(""))} }
            }
        };
        let is_over = !attempt.accepts_answers() || attempt.stage == Stage::Finished;
        let problem = &self.problem();
        let way_on = link(visit.path(Stop::Done), "See what is saved, and what you can still do");
        html! {
            <ProblemNotice problem />
            {is_over.then(|| html! { <p>{way_on}</p> })}
            {version_fields(&visit.tag(), page, saved)}
            // Empty unless a script fills them in.
            {counts.map(|counts| html! { <HiddenFields fields=Fields::of(counts.fields().map(|(name, _)| (name, ""))) /> })}
            {keeper}
        }
    }
}

/// Whose text a form holds, and which version it was typed over. The `Keeper` keeps them up to date.
pub fn version_fields(tag: &str, page: i64, saved: &Saved) -> Html {
    let fields = [
        ("attempt", tag.to_owned()),
        ("page", page.to_string()),
        ("edit", "0".to_owned()),
        ("base", fingerprint(&saved.text)),
        ("typed_at", String::new()),
    ];
    html! { <HiddenFields fields=Fields::of(fields) /> }
}

/// These are buttons, so that they save the box without scripts too.
pub fn ways_out() -> Html {
    html! {
        <p class="ways-out">
            <button class="link" name="go" value="pause">"Pause or withdraw"</button>
            <button class="link" name="go" value="leave">"Leave this computer"</button>
        </p>
    }
}

/// The working, with any result after it.
pub fn read_text(form: &Form<Written>) -> String {
    joined(form.typed.text("text"), &result_field::read(&form.typed))
}

pub fn read_edit(form: &Form<Written>) -> engine::Result<Edit> {
    let Written { text, page, edit, base, typed_at } = form.value.as_ref().map_err(Error::clone)?;
    Ok(Edit {
        text: joined(text, &result_field::read(&form.typed)),
        page: *page,
        edit: edit.unwrap_or(0),
        base: base.clone(),
        typed_at: *typed_at,
    })
}

/// Counts that cannot be read must not cost anyone their text.
pub fn read_signals(form: &Form<Written>) -> Option<Signals> {
    let [pasted, away_ms] =
        Counts::default().fields().map(|(name, _)| form.typed.text(name).parse().ok());
    Some(Signals { pasted: pasted?, away_ms: away_ms? })
}

/// The attempt that the form belongs to. Failing that, its text is handed back.
pub async fn author(visit: &Visit, form: &Form<Written>) -> Result<Attempt, Problem> {
    visit.sender(&form.typed).await.map_err(|cause| Problem::from(cause).keeping(read_text(form)))
}

/// The move that the pressed button stands for from `position`, and the page that it leads to.
pub fn read_move(
    visit: &Visit,
    attempt: &Attempt,
    position: i64,
    form: &Form<Written>,
) -> (Move, String) {
    let to = |other| (Move::To(other), visit.question_path(attempt, other));
    match form.typed.text("go") {
        "pause" => (Move::Stay, visit.path(Stop::OwnLink)),
        "leave" => (Move::Stay, visit.path(Stop::Leave)),
        "stay" => (Move::Stay, visit.question_path(attempt, position) + "#drawings"),
        "back" => to(position - 1),
        other => other.parse().map_or((Move::Forward, to(position + 1).1), to),
    }
}

/// 204 once the text is committed. Otherwise plain text for the `Keeper`: the version that is in
/// the way, or the reason. `save` says how it has read any result.
pub async fn autosave(
    visit: &Visit,
    form: &Form<Written>,
    save: impl AsyncFnOnce(&Attempt) -> engine::Result<String>,
) -> Response {
    let attempt = match visit.sender(&form.typed).await {
        Ok(attempt) => attempt,
        Err(NoSender::Failed(Error::Withdrawn)) => return StatusCode::GONE.into_response(),
        Err(cause @ NoSender::NotHeld) => {
            return (StatusCode::LOCKED, Problem::from(cause).message).into_response();
        }
        Err(NoSender::Failed(error)) => return refusal(error),
    };
    let reading = match save(&attempt).await {
        Ok(reading) => reading,
        Err(error) => return refusal(error),
    };
    let closing = attempt.closing_notice(visit.app.engine.now()).unwrap_or_default();
    let news = Fields::of([(READ_AS, reading), (CLOSING_NOTICE, closing)]);
    let mut response = StatusCode::NO_CONTENT.into_response();
    if let Ok(news) = HeaderValue::try_from(news.encoded()) {
        response.headers_mut().insert(NEWS, news);
    }
    response
}

fn refusal(error: Error) -> Response {
    if let Error::EditedElsewhere { saved } = error {
        return (StatusCode::PRECONDITION_FAILED, saved).into_response();
    }
    let Problem { status, message, .. } = error.into();
    (status, message).into_response()
}
