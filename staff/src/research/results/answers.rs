//! The answers behind one cell.

use engine::Word;
use engine::model::Study;
use engine::results::{ANSWERS_PAGE, Cell, TracedAnswer, View};
use leptos::prelude::*;
use serde::Deserialize;

use super::scores::cell_view;
use super::{Looking, address, scope};
use crate::components::{Step, Table, count, fraction, link, row};
use app::web::{Html, Problem, Query, Reply, html, paths, rendered};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WhichCell {
    population: String,
    level: String,
    split: Vec<String>,
    page: Option<usize>,
}

pub fn answers_address(study: &Study, view: &View, cell: &Cell, page: usize) -> String {
    let mut pairs = view.pairs();
    pairs.extend([("population", cell.population.clone()), ("level", cell.level.clone())]);
    pairs.extend((page > 0).then(|| ("page", page.to_string())));
    pairs.extend(cell.split.iter().map(|value| ("split", value.clone())));
    paths::with_query(paths::CellAnswers::to(&study.name), pairs)
}

pub async fn show(Looking { permit, results }: Looking, Query(which): Query<WhichCell>) -> Reply {
    let (study, WhichCell { population, level, split, page }) = (&results.study, which);
    let page = page.unwrap_or(0);
    let is_meant =
        |cell: &&Cell| cell.population == population && cell.level == level && cell.split == split;
    let cell = results.cells.iter().find(is_meant).ok_or_else(Problem::no_such_page)?;
    let (total, answers) =
        results.answers_behind(&permit.engine, &split, &population, &level, page).await?;
    let next = page.saturating_add(1);
    let body = html! {
        <h2>{format!("{}, {}{}", results.label(&population), study.definition.level_name(&level), scope(&results, &split))}</h2>
        <p class="level-table">{cell_view(cell, None)}</p>
        <p class="muted">
            {format!("It rests on {}. Each respondent’s scores are averaged first. ", count(total, "answer"))}
            {link(address(Step::Results.path(study), &results.view), "Back to the table")}
        </p>
        <Table label="Answers" columns=&["Respondent", "Question", "Score", "From", "Answer"]
            rows=answers.iter().map(|answer| answer_row(study, answer)).collect() />
        {(next.saturating_mul(ANSWERS_PAGE) < total)
            .then(|| link(answers_address(study, &results.view, cell, next), "More answers"))}
    };
    Step::Results.page(&permit, body).reply()
}

fn answer_row(study: &Study, answer: &TracedAnswer) -> Html {
    let (score, source) = match answer.score {
        Some((score, source)) => (fraction(score), source.to_owned()),
        None if answer.state.is_gradable() => ("–".into(), "ungraded".into()),
        None => ("–".into(), answer.state.word().replace('_', " ")),
    };
    let excerpt = html! { <span class="excerpt">{answer.excerpt.as_str()}</span> };
    row(
        link(paths::OneAttempt::to(&study.name, answer.attempt_id), &answer.respondent),
        [rendered(answer.question.as_str()), rendered(score), rendered(source), excerpt],
    )
}
