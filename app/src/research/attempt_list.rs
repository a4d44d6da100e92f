use engine::attempts::transcript::{PAGE_SIZE, Summary};
use engine::attempts::{RespondentKind, Stage};
use engine::time;
use leptos::prelude::*;

use crate::components::{link, row, table};

/// One page of attempts, each leading to its transcript. `here` is the page that holds the list.
pub fn attempt_list(study: &str, here: &str, attempts: &[Summary]) -> AnyView {
    let attempt_row = |attempt: &Summary| {
        row(
            link(format!("/studies/{study}/attempts/{}", attempt.id), respondent_name(attempt)),
            [
                attempt.population.clone().unwrap_or_else(|| "–".into()),
                attempt.form.clone().unwrap_or_else(|| "–".into()),
                attempt.answered.to_string(),
                stage_name(attempt.stage).to_owned(),
                time::readable(attempt.started_at),
            ],
        )
    };
    let columns = ["Respondent", "Population", "Form", "Answers", "State", "Started"];
    let older =
        attempts.get(PAGE_SIZE as usize - 1).map(|last| format!("{here}?before={}", last.id));
    view! {
        {(!attempts.is_empty()).then(|| table("Attempts", columns, attempts.iter().map(attempt_row).collect()))}
        {older.map(|older| view! { <p>{link(older, "Older attempts")}</p> })}
    }
    .into_any()
}

pub fn respondent_name(attempt: &Summary) -> String {
    match (&attempt.label, attempt.kind) {
        (Some(label), _) => format!("Respondent {label}"),
        (None, RespondentKind::Model) => format!("Session {}", attempt.respondent),
        (None, _) => format!("Person {}", attempt.respondent),
    }
}

pub fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Finished => "Finished",
        Stage::Failed => "Failed",
        Stage::Background | Stage::SelfRating | Stage::Questions => "Unfinished",
    }
}
