//! The self-saving text box that the question pages and the closing page share.

use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use engine::attempts::{AskedResult, Attempt, Edit, Move, Saved, Stage};
use engine::drafts::{fingerprint, joined};
use engine::{Error, token};
use leptos::prelude::*;

use super::visit::NoSender;
use super::{Visit, result_field};
use crate::components::{TextArea, hidden, link, problem_notice};
use crate::islands::{CLOSING_NOTICE, Keeper, NEWS, Quiz, READ_AS, Role, TextBox};
use crate::web::{Fields, Problem};

/// Text that could not be saved, and why.
pub struct Unsaved {
    pub text: String,
    pub problem: Problem,
}

impl Unsaved {
    pub fn new(text: String, error: Error) -> Self {
        let Error::EditedElsewhere { saved } = error else {
            return Self { text, problem: error.into() };
        };
        let message = "This was also changed in another tab or on another device. The box has both versions: keep what you want, then go on.";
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

pub struct Writing {
    pub action: String,
    quiz: Quiz,
    saved: Saved,
    unsaved: Option<Unsaved>,
    is_over: bool,
}

impl Writing {
    pub fn new(
        visit: &Visit,
        attempt: &Attempt,
        action: String,
        saved: Saved,
        unsaved: Option<Unsaved>,
    ) -> Self {
        let is_over = !attempt.accepts_answers() || attempt.stage == Stage::Finished;
        Self { action, quiz: visit.quiz(attempt), saved, unsaved, is_over }
    }

    pub fn problem(&self) -> Option<Problem> {
        self.unsaved.as_ref().map(|unsaved| unsaved.problem.clone())
    }

    /// The form's fields. With no `label` there is nothing to write, and no box.
    pub fn fields(
        self,
        label: Option<String>,
        is_code: bool,
        rows: u8,
        asked: Option<AskedResult>,
    ) -> AnyView {
        let problem = self.problem();
        let Self { action, quiz, saved, unsaved, is_over } = self;
        let text_box = TextBox {
            save_url: format!("{action}/save"),
            page: token::random_id(),
            base: fingerprint(&saved.text),
            saved_by: (saved.page, saved.edit),
        };
        let version = version_fields(&quiz.tag, text_box.page, &saved);
        let way_on = is_over.then(|| {
            view! { <p>{link(format!("{}/done", quiz.home), "See what is saved, and what you can still do")}</p> }
        });
        let reading = asked
            .as_ref()
            .filter(|_| unsaved.is_none())
            .map(|asked| result_field::reading(asked, &saved.text));
        let text = unsaved.map_or(saved.text, |unsaved| unsaved.text);
        let (working, result) = asked.as_ref().map_or((&*text, ""), |asked| asked.split(&text));
        let result =
            asked.map(|asked| result_field::field(&asked, result, reading.unwrap_or_default()));
        let text = working.to_owned();
        let keeper = match label {
            Some(label) => view! {
                <Keeper quiz role=Role::Writing(text_box)>
                    <TextArea name="text" label text is_code rows />
                    {result}
                </Keeper>
            }
            .into_any(),
            None => {
                view! { {hidden("text", text)} <Keeper quiz role=Role::Step>""</Keeper> }.into_any()
            }
        };
        (problem_notice(problem), way_on, version, keeper).into_any()
    }
}

/// Whose text a form holds, and which version it was typed over. The `Keeper` keeps them up to date.
pub fn version_fields(tag: &str, page: i64, saved: &Saved) -> AnyView {
    let fields = [
        ("attempt", tag.to_owned()),
        ("page", page.to_string()),
        ("edit", "0".to_owned()),
        ("base", fingerprint(&saved.text)),
        ("typed_at", String::new()),
    ];
    fields.map(|(name, value)| hidden(name, value)).into_any()
}

/// These are buttons, so that they save the box without scripts too.
pub fn ways_out() -> AnyView {
    view! {
        <p class="ways-out">
            <button class="link" name="go" value="pause">"Pause or withdraw"</button>
            <button class="link" name="go" value="leave">"Leave this computer"</button>
        </p>
    }
    .into_any()
}

/// The working, with any result after it.
pub fn read_text(fields: &Fields) -> String {
    joined(&fields.text("text"), &fields.text(result_field::NAME))
}

/// A request without the text field is malformed; it must not be taken as an emptied answer.
pub fn read_edit(fields: &Fields) -> engine::Result<Edit> {
    fields.get("text").ok_or_else(|| {
        Error::Invalid("The form arrived without its text, so nothing was changed.".into())
    })?;
    Ok(Edit {
        text: read_text(fields),
        page: fields.required_number("page")?,
        edit: fields.number("edit")?.unwrap_or(0),
        base: fields.text("base"),
        typed_at: fields.number("typed_at")?,
    })
}

/// The move that the pressed button stands for from `position`, and the page that it leads to.
pub fn read_move(
    visit: &Visit,
    attempt: &Attempt,
    position: i64,
    fields: &Fields,
) -> (Move, String) {
    let to = |other| (Move::To(other), visit.question_path(attempt, other));
    match fields.get("go").unwrap_or_default() {
        "pause" => (Move::Stay, visit.path("/own-link")),
        "leave" => (Move::Stay, visit.path("/leave")),
        "back" => to(position - 1),
        other => other.parse().map_or((Move::Forward, to(position + 1).1), to),
    }
}

/// 204 once the text is committed. Otherwise plain text for the `Keeper`: the version that is in
/// the way, or the reason. `save` says how it has read any result.
pub async fn autosave(
    visit: &Visit,
    fields: &Fields,
    save: impl AsyncFnOnce(&Attempt) -> engine::Result<String>,
) -> Response {
    let attempt = match visit.sender(fields).await {
        Ok(attempt) => attempt,
        Err(NoSender::Withdrawn) => return StatusCode::GONE.into_response(),
        Err(cause @ NoSender::NotHeld) => {
            return (StatusCode::LOCKED, Problem::from(cause).message).into_response();
        }
        Err(NoSender::Failed(error)) => return refusal(error),
    };
    let reading = match save(&attempt).await {
        Ok(reading) => reading,
        Err(error) => return refusal(error),
    };
    let mut news = Fields::default();
    news.set(READ_AS, reading);
    news.set(CLOSING_NOTICE, attempt.closing_notice(visit.app.engine.now()).unwrap_or_default());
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
