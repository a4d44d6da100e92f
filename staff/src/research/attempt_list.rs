use engine::attempts::transcript::{AttemptSummary, PAGE_SIZE};
use engine::model::{RespondentKind, Stage, Study};
use engine::time;
use leptos::prelude::*;

use crate::components::{Badge, Table, link, or_dash, row};
use app::web::{Html, html, paths, rendered};

/// One page of attempts, each leading to its transcript. `here` is the page that holds the list.
#[component]
pub fn AttemptList<'a>(
    heading: &'a str,
    study: &'a Study,
    here: String,
    attempts: &'a [AttemptSummary],
) -> Html {
    let attempt_row = |attempt: &AttemptSummary| {
        let cells = [
            or_dash(attempt.population.as_deref(), str::to_owned),
            or_dash(attempt.form.as_deref(), str::to_owned),
            attempt.answered.to_string(),
            stage_name(attempt.stage).to_owned(),
            time::readable(attempt.started_at),
        ];
        let name = link(paths::OneAttempt::to(&study.name, attempt.id), respondent_name(attempt));
        let excluded = exclusion(attempt).map(|text| html! { " " <Badge text tone="warning" /> });
        row(html! { {name} {excluded} }, cells)
    };
    let older = attempts.get(PAGE_SIZE - 1).map(|last| format!("{here}?before={}", last.id));
    rendered((!attempts.is_empty()).then(|| html! {
        <h2>{heading}</h2>
        <Table label="Attempts" columns=&["Respondent", "Population", "Form", "Answers", "State", "Started"]
            rows=attempts.iter().map(attempt_row).collect() />
        {older.map(|older| html! { <p>{link(older, "Older attempts")}</p> })}
    }))
}

/// Such as `Excluded by ada`.
pub fn exclusion(attempt: &AttemptSummary) -> Option<String> {
    match (&attempt.exclusion_reason, attempt.excluded_by.as_str()) {
        (Some(_), "") => Some("Excluded by hand".into()),
        (Some(_), name) => Some(format!("Excluded by {name}")),
        (None, _) => attempt.excluded_by_rule.as_ref().map(|_| "Excluded by a rule".into()),
    }
}

pub fn respondent_name(attempt: &AttemptSummary) -> String {
    match (&attempt.label, attempt.kind) {
        (Some(label), _) => format!("Respondent {label}"),
        (None, RespondentKind::Model) => format!("Session {}", attempt.respondent_id),
        (None, _) => format!("Person {}", attempt.respondent_id),
    }
}

pub fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Finished => "Finished",
        Stage::Failed => "Failed",
        Stage::Background | Stage::SelfRating | Stage::Questions => "Unfinished",
    }
}
