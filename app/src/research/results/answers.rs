//! The answers behind one cell.

use axum::extract::State;
use engine::results::{ANSWERS_PAGE, TracedAnswer};
use leptos::prelude::*;

use super::scores::cell_view;
use super::{Looking, address, scope};
use crate::components::{Step, count, fraction, link, row, study_page, table};
use crate::web::{App, Problem, Query, Reply};

/// They name the cell, beside the view's own.
pub const PARAMETERS: [&str; 4] = ["population", "level", "split", "page"];

pub async fn show(
    State(app): State<App>,
    Query(query): Query,
    Looking { account, results }: Looking,
) -> Reply {
    let (population, level, split) =
        (query.text("population"), query.text("level"), query.all("split"));
    let page: usize = query.number("page")?.unwrap_or(0);
    let cell = results
        .cells
        .iter()
        .find(|cell| (&cell.population, &cell.level, &cell.split) == (&population, &level, &split));
    let cell = cell.cloned().ok_or_else(Problem::no_such_page)?;
    let (total, answers) =
        results.answers_behind(&app.engine, &split, &population, &level, page).await?;
    let study = results.study.clone();
    let body = move || {
        let name = &results.study.name;
        let mut next = vec![
            ("population", population.clone()),
            ("level", level.clone()),
            ("page", page.saturating_add(1).to_string()),
        ];
        next.extend(split.iter().map(|value| ("split", value.clone())));
        let has_more = page.saturating_add(1).saturating_mul(ANSWERS_PAGE) < total;
        let rows = answers.iter().map(|answer| answer_row(name, answer)).collect();
        view! {
            <h2>{format!("{population}, {}{}", results.study.definition.level_name(&level), scope(&results, &split))}</h2>
            <p class="level-table">{cell_view(&cell, None)}</p>
            <p class="muted">
                {format!("It rests on {}. Each respondent’s scores are averaged first. ", count(total, "answer"))}
                {link(address(name, "results", &results.view, &[]), "Back to the table")}
            </p>
            {table("Answers", ["Respondent", "Question", "Score", "From", "Answer"], rows)}
            {has_more.then(|| link(address(name, "results/answers", &results.view, &next), "More answers"))}
        }
    };
    study_page(account, &study, Step::Results, body).reply()
}

fn answer_row(study: &str, answer: &TracedAnswer) -> AnyView {
    let (score, source) = match answer.score {
        Some((score, source)) => (fraction(score), source.to_owned()),
        None if answer.state.is_gradable() => ("–".into(), "ungraded".into()),
        None => ("–".into(), answer.state.word().replace('_', " ")),
    };
    let excerpt = view! { <span class="excerpt">{answer.excerpt.clone()}</span> }.into_any();
    row(
        link(format!("/studies/{study}/attempts/{}", answer.attempt_id), answer.respondent.clone()),
        [answer.question.clone().into_any(), score.into_any(), source.into_any(), excerpt],
    )
}
