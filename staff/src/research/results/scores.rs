//! The verdicts, the main figure and the population × level table.

use engine::Word;
use engine::export::TableName;
use engine::results::{Cell, Drawing, QUESTION, Results, View};
use leptos::prelude::*;

use super::answers::answers_address;
use super::downloads::table_list;
use super::figures::figure_view;
use super::hypotheses::{sections, verdicts};
use super::test_table::{TestTable, sentences};
use super::{Looking, address, provisional_mark, table_class};
use crate::components::{Step, Table, link, range, row};
use app::web::{Html, Reply, html, paths, rendered};

pub async fn show(looking: Looking) -> Reply {
    let results = &looking.results;
    let body = results.compute(|results| {
        let (findings, figures) = (results.findings(), opening(results));
        let head = match results.is_experiment() {
            true => (figures, sections(results, &findings, false)),
            false => (verdicts(results, &findings), figures),
        };
        rendered((flagged(results), head, changes(results), level_tables(results, true)))
    });
    let body = body.await?;
    looking.page(Step::Results.path(&results.study), || {
        let tables = [TableName::Levels, TableName::Wide, TableName::Means];
        html! { {body} {table_list(&results.study, &results.view, &tables)} }
    })
}

fn flagged(results: &Results) -> Option<Html> {
    let people: usize = results.headcounts.iter().map(|count| count.counted_with_flags).sum();
    let page = super::address(paths::Counted::to(&results.study.name), &results.view);
    (people > 0).then(|| {
        html! {
            <p class="hint">
                {format!("Counted here with a flag, such as for pasting: {people}. ")}
                <a href=page>"See the scores without them"</a>
            </p>
        }
    })
}

/// Over all levels. Each population's own page has the rest.
fn changes(results: &Results) -> Option<Html> {
    let all = results.changes();
    let rows = Vec::from_iter(all.iter().filter(|row| row.level == engine::quiz::Level::ALL));
    (!rows.is_empty()).then(|| {
        html! {
            <h2>"From wave to wave"</h2>
            <TestTable results label="From wave to wave".to_owned() rows=&rows />
        {sentences(results, "In words", &rows, &[], false)}
        {rows.iter().any(|row| !row.same_questions).then(|| html! {
            <p class="notice warning">"The waves had different questions, so a change may only show that one set is easier."</p>
        })}
        }
    })
}

/// The study's own charts that have something to show, or else the main one of the usual figures.
fn opening(results: &Results) -> Html {
    let own = results.study.definition.charts.iter().filter(|_| !results.view.is_by_question());
    let mut drawn = Vec::from_iter(own.map(|plan| (plan.id.as_str(), results.chart(&plan.id))));
    drawn.retain(|(_, drawing)| matches!(drawing, Drawing::Drawn(_)));
    if drawn.is_empty() {
        let usual = results.main_figure().word();
        drawn.push((usual, results.chart(usual)));
    }
    rendered(
        drawn
            .into_iter()
            .map(|(name, drawing)| figure_view(results, name, drawing, true))
            .collect_view(),
    )
}

/// One for each value of the split. An experiment's conditions are never pooled unasked.
pub fn level_tables(results: &Results, has_links: bool) -> Html {
    let (view, cells) = match results.is_experiment() && results.view.by.is_empty() {
        true => {
            let by = results.usual_split();
            (View { by: by.clone(), ..results.view.clone() }, &results.cells_by(&by))
        }
        false => (results.view.clone(), &results.cells),
    };
    // Questions are rows, and not tables of their own.
    let table_of = |cell: &Cell| {
        let values = view.by.iter().zip(&cell.split);
        Vec::from_iter(
            values
                .map(|(name, value)| if name == QUESTION { String::new() } else { value.clone() }),
        )
    };
    let tables = cells.chunk_by(|a, b| table_of(a) == table_of(b));
    let mut method = format!(
        "Mean score out of {}, with its 95% interval (method: {}); n counts {}s. {} Failed and unreached answers are left out.",
        results.study.definition.score_range().1,
        results.view.interval.word(),
        results.unit(),
        results.skips(),
    );
    if results.study.definition.has_follow_ups() {
        method += " Follow-ups are asked only after a right answer, so “All levels” averages each respondent’s own answers.";
    }
    if results.total(|tally| tally.ungraded) > 0 {
        method += " Where over a tenth is ungraded, a range stands for the mean.";
    }
    if cells.iter().any(|cell| cell.other_mix.is_some()) {
        method += " “Other mix” marks means whose questions differ enough to mislead, and leads to the split.";
    }
    html! {
        {tables.map(|cells| level_table(results, &view, &table_of(&cells[0]), cells, has_links)).collect_view()}
        <p class="hint">{method} {has_links.then_some(" Each mean leads to its answers.")}</p>
    }
}

fn level_table(
    results: &Results,
    view: &View,
    split: &[String],
    cells: &[Cell],
    has_links: bool,
) -> Html {
    let mut populations = results.populations();
    populations.retain(|member| cells.iter().any(|cell| cell.population == member.name));
    let cell_at = |cells: &[Cell], level: &str, population: &str| {
        let Some(cell) =
            cells.iter().find(|cell| cell.population == population && cell.level == level)
        else {
            return html! { <span class="muted">"not asked"</span> };
        };
        let mix = cell.other_mix.as_ref().map(|factor| {
            let by = [&view.by[..], std::slice::from_ref(factor)].concat();
            let href = address(Step::Results.path(&results.study), &View { by, ..view.clone() });
            html! { <small class="mix">{if has_links { link(href, "other mix") } else { rendered("other mix") }}</small> }
        });
        rendered((
            cell_view(cell, has_links.then(|| answers_address(&results.study, view, cell, 0))),
            mix,
        ))
    };
    let question = view.by.iter().position(|name| name == QUESTION);
    let mut rows = Vec::new();
    for cells in cells.chunk_by(|a, b| a.split == b.split) {
        let mut levels = Vec::from_iter(cells);
        levels.sort_by_key(|cell| (cell.is_pooled, engine::quiz::Level::order(&cell.level)));
        levels.dedup_by_key(|cell| &cell.level);
        for Cell { level, split, .. } in levels {
            let name = results.study.definition.level_name(level);
            let heading = match question {
                Some(place) => html! { {split[place].as_str()} <small>{name}</small> },
                None => rendered(name),
            };
            rows.push(row(
                heading,
                populations.iter().map(|member| cell_at(cells, level, &member.name)),
            ));
        }
    }
    let label = match results.split_name(&view.by, split) {
        name if name.is_empty() => "Table of scores".to_owned(),
        name => format!("Table of scores: {name}"),
    };
    let mut columns = vec![if question.is_some() { "Question" } else { "Level" }];
    columns.extend(populations.iter().map(|member| member.label.as_str()));
    html! {
        <h2>{label.as_str()}</h2>
        <div class=table_class(populations.len())><Table label=&label columns=&columns rows /></div>
    }
}

pub fn cell_view(cell: &Cell, href: Option<String>) -> Html {
    let tally = cell.tally;
    let counts = [
        (tally.judged - tally.unsampled, "by a model judge, corrected"),
        (tally.unsampled, "by a model judge, not yet counted"),
        (tally.old_rubric, "under an earlier rubric or key"),
        (tally.under_review, "under review"),
        (tally.drawn, "drawn"),
        (tally.ungraded - tally.unsampled, "ungraded"),
        (tally.failed, "failed"),
        (tally.not_reached, "not reached"),
        (tally.not_asked, "not asked"),
    ];
    let beside: String = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, why)| format!(", {count} {why}"))
        .collect();
    let measured = cell.measured.filter(|_| cell.n > 0);
    let mean = match measured {
        Some(found) if found.value.is_some() => html! { <strong>{found.printed()}</strong> },
        Some(found) => rendered(found.printed()),
        None => rendered("–"),
    };
    html! {
        {match href {
            Some(href) => html! { <a href=href>{mean}</a> },
            None => mean,
        }}
        {provisional_mark(tally.is_provisional())}
        {measured.and_then(|found| found.interval).map(|ends| html! { " " <span class="interval">{range(ends)}</span> })}
        " "
        <small>{format!("n = {}{beside}", cell.n)}</small>
    }
}
