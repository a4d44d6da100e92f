//! The self-saving text box that the question pages and the closing page share.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use engine::attempts::{Edit, Move, Saved};
use engine::time::Millis;
use leptos::prelude::*;

use super::Visit;
use crate::components::{TextArea, problem_notice};
use crate::islands::AnswerBox;
use crate::web::{Fields, Problem};

/// Text that could not be saved, and why.
pub struct Unsaved {
    pub text: String,
    pub problem: Problem,
    was_edited_elsewhere: bool,
}

impl Unsaved {
    pub fn new(text: String, error: engine::Error) -> Self {
        let was_edited_elsewhere = matches!(error, engine::Error::EditedElsewhere);
        let problem = if was_edited_elsewhere {
            let message = "This was also changed in another tab. The box has both versions: keep what you want, then go on.";
            Problem::new(StatusCode::CONFLICT, message)
        } else {
            error.into()
        };
        Self { text, problem, was_edited_elsewhere }
    }

    /// What is left to show if the person's own page cannot be.
    pub fn last_resort(&self) -> Problem {
        self.problem.clone().keeping(self.text.clone())
    }
}

pub struct Writing {
    pub action: String,
    attempt: String,
    page: Millis,
    saved: Saved,
    unsaved: Option<Unsaved>,
}

impl Writing {
    pub fn new(visit: &Visit, action: String, saved: Saved, unsaved: Option<Unsaved>) -> Self {
        Self { action, attempt: visit.tag(), page: visit.app.engine.now(), saved, unsaved }
    }

    pub fn problem(&self) -> Option<Problem> {
        self.unsaved.as_ref().map(|unsaved| unsaved.problem.clone())
    }

    /// The form's fields. With no `label` there is nothing to write, and no box.
    pub fn fields(self, label: Option<String>, is_code: bool, rows: u8) -> AnyView {
        let problem = self.problem();
        let Self { action, attempt, page, saved, unsaved } = self;
        let hidden = view! {
            <input type="hidden" name="attempt" value=attempt.clone() />
            <input type="hidden" name="page" value=page />
            <input type="hidden" name="base" value=saved.fingerprint() />
        };
        let (is_unsaved, saved_version) = (unsaved.is_some(), (saved.page, saved.edit));
        let base = saved.fingerprint();
        let text = match unsaved {
            Some(unsaved) if unsaved.was_edited_elsewhere => {
                format!("{}\n\n{}", saved.text, unsaved.text)
            }
            Some(unsaved) => unsaved.text,
            None => saved.text,
        };
        let text_box = match label {
            Some(label) => view! {
                <AnswerBox save_url=format!("{action}/save") attempt page base saved_version is_unsaved>
                    <TextArea name="text" label text is_code rows />
                </AnswerBox>
            }
            .into_any(),
            None => view! { <input type="hidden" name="text" /> }.into_any(),
        };
        (problem_notice(problem), hidden, text_box).into_any()
    }
}

/// A request without the text field is malformed; it must not be taken as an emptied answer.
pub fn read_edit(fields: &Fields) -> engine::Result<Edit> {
    let text = fields.get("text").ok_or_else(|| {
        engine::Error::Invalid("The form arrived without its text, so nothing was changed.".into())
    })?;
    Ok(Edit {
        text: text.to_owned(),
        page: fields.required_number("page")?,
        edit: fields.number("edit")?.unwrap_or(0),
        base: fields.text("base"),
    })
}

pub fn read_move(fields: &Fields) -> Move {
    if fields.get("go") == Some("back") { Move::Back } else { Move::Forward }
}

/// 204 once the text is committed; otherwise the reason as plain text, for the box to show.
pub fn autosave_reply(outcome: engine::Result<()>) -> Response {
    match outcome.map_err(Problem::from) {
        Ok(()) => StatusCode::NO_CONTENT.into_response(),
        Err(problem) => (problem.status, problem.message).into_response(),
    }
}
