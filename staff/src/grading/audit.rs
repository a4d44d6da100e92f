//! For researchers: what the checkers settled, and how often people agree with them.

use engine::checking::{Audit, Disagreement, PopulationAudit, Upgrade};
use engine::model::Study;
use leptos::prelude::*;

use crate::components::{ActionButton, Table, count, fraction, link, or_dash, percentage, row};
use app::web::{Html, html, paths};

const MOST_LISTED: usize = 50;

pub fn audit_section(study: &Study, audit: &Audit, upgrade: &Upgrade) -> Html {
    if study.definition.questions.iter().all(|question| question.checker.is_none()) {
        return Html::new("");
    }
    let columns = &[
        "Population",
        "Checked",
        "Settled",
        "Sampled",
        "Graded",
        "Agree",
        "Agreement (95% interval)",
    ];
    let rows: Vec<Html> =
        audit.populations.iter().map(|(name, counts)| population_row(name, counts)).collect();
    html! {
        <h2 id="checkers">"Checkers"</h2>
        <p class="muted">{format!(
            "Checkers settle the answers whose score can be proved. A random {} of those in each \
             population still go to the graders, with no hint; identical ones count once. A \
             person’s grade always overrides a checker’s.",
            percentage(study.definition.audit_share.to_f64()),
        )}</p>
        {upgrade_note(upgrade)}
        {(!rows.is_empty()).then(|| html! {
            <Table label="Audit of the checkers" columns rows />
            {disagreements(study, &audit.disagreements)}
            <div class="actions">
                <a class="button" href=paths::Settled::to(&study.name)>"Review what they settled"</a>
                <ActionButton to=paths::Recheck::to(&study.name) label="Check all answers again" />
            </div>
        })}
    }
}

fn upgrade_note(upgrade: &Upgrade) -> Option<Html> {
    let Upgrade { waiting, checked, doubted, newly_settled, rescored } = *upgrade;
    let rest = (waiting > 0)
        .then(|| format!(" Still to check, with the old verdict until then: {waiting}."));
    (waiting + checked > 0).then(|| {
        html! {
            <p class="notice">
                {format!(
                    "The checkers have been upgraded, and have checked {} again. No longer \
                     settled, and so for a grader: {doubted}. Newly settled: {newly_settled}. \
                     Settled with another score: {rescored}. People’s grades stand.",
                    count(checked, "earlier answer")
                )}
                {rest}
            </p>
        }
    })
}

fn population_row(name: &str, counts: &PopulationAudit) -> Html {
    let agreement = or_dash(counts.agreement(), |share| {
        format!(
            "{} ({} to {})",
            percentage(share.value),
            percentage(share.low),
            percentage(share.high)
        )
    });
    let numbers = [counts.checked, counts.settled, counts.sampled, counts.graded, counts.agreed]
        .map(|count| count.to_string());
    row(name.to_owned(), numbers.into_iter().chain([agreement]))
}

fn disagreements(study: &Study, all: &[Disagreement]) -> Option<Html> {
    let disagreement_row = |found: &Disagreement| {
        let transcript =
            link(paths::OneAttempt::to(&study.name, found.attempt_id), &found.question);
        row(transcript, [fraction(found.checker), fraction(found.people)])
    };
    let rows = all.iter().rev().take(MOST_LISTED).map(disagreement_row).collect();
    (!all.is_empty())
        .then(|| {
            html! {
                <details>
                    <summary>{format!("Where people overrode a checker ({})", all.len())}</summary>
                    <Table label="The newest overrides" columns=&["Question", "Checker", "People"] rows />
                </details>
            }
        })
}
