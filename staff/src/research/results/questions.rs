//! How each question behaved, and whether the levels form a scale.

use engine::export::TableName;
use engine::results::{QUESTION, QuestionCell, Results, Scale, UnscoredQuestion, View, p_value};
use engine::stats::FEWEST_TO_DISCRIMINATE;
use leptos::prelude::*;

use super::answers::answers_address;
use super::downloads::table_list;
use super::scores::cell_view;
use super::{Looking, scope, table_class};
use crate::components::{Table, interval, number, or_dash, percentage, row};
use app::web::{Html, Reply, html, paths, rendered};

const MOST_QUESTIONS: usize = 300;

pub async fn show(looking: Looking) -> Reply {
    let Results { study, view, .. } = &*looking.results;
    let body = looking.results.compute(|results| questions(results, true)).await?;
    let unscored = looking.results.unscored(&looking.permit).await?;
    let mut tables = vec![TableName::Questions, TableName::Scales];
    tables.extend(unscored.first().map(|_| TableName::Unscored));
    let unscored =
        Vec::from_iter(unscored.iter().map(|found| unscored_table(&looking.results, found)));
    looking.page(
        paths::Questions::to(&study.name),
        || html! { {body} {unscored} {table_list(study, view, &tables)} },
    )
}

fn unscored_table(
    results: &Results,
    UnscoredQuestion { question, options, counts }: &UnscoredQuestion,
) -> Html {
    let mut populations = Vec::from_iter(&results.roster);
    populations.retain(|member| counts.contains_key(&member.name));
    let own = || populations.iter().map(|member| &counts[&member.name]);
    let option_row = |option: &String| {
        row(option.as_str(), own().map(|(_, chosen)| chosen.get(option).unwrap_or(&0).to_string()))
    };
    let all = row("Answered", own().map(|(answered, _)| answered.to_string()));
    let labels = populations.iter().map(|member| member.label.as_str());
    let (columns, label) =
        (Vec::from_iter(["Answer"].into_iter().chain(labels)), format!("Not scored: {question}"));
    html! {
        <h2>{label.as_str()}</h2>
        <div class="wrapping"><Table label=&label columns=&columns rows=options.iter().map(option_row).chain([all]).collect() /></div>
    }
}

pub fn questions(results: &Results, has_links: bool) -> Html {
    let cells = results.questions();
    let splits = cells.chunk_by(|a, b| a.cell.split == b.cell.split);
    let key = format!(
        "A question’s difficulty is its mean score, with its 95% interval. r is its discrimination: how it goes with \
         the same respondents’ other levels, from {FEWEST_TO_DISCRIMINATE} answers of which five differ. Tags are \
         shares of the answers that a person read."
    );
    html! {
        {scales(results)}
        {splits.map(|cells| question_table(results, cells, has_links)).collect_view()}
        <p class="hint">{key}</p>
    }
}

fn scales(results: &Results) -> Option<Html> {
    let scales = results.scales();
    let scale_row = |scale: &Scale| {
        let cells = [
            scale.finding.words().to_owned(),
            or_dash(scale.h, |h| format!("{} ({})", number(h.value), interval(h))),
            or_dash(scale.p, p_value),
            scale.n.to_string(),
        ];
        row(format!("{}{}", results.label(&scale.population), scope(results, &scale.split)), cells)
    };
    // Where each respondent meets one level, as in a bank of problems, there is nothing to ask.
    let applies = results.levels().iter().filter(|cell| !cell.is_pooled).count() > 1
        && !scales.is_empty()
        && (results.unit() != QUESTION || scales.iter().any(|scale| scale.n > 0));
    applies.then(|| html! {
        <h2>"Do the levels form a scale?"</h2>
        <div class="wrapping">
            <Table label="Scales" columns=&["Population", "Finding", "H (95% interval)", "p", "n"]
                rows=scales.iter().map(scale_row).collect() />
        </div>
        <p class="hint">
            "Loevinger’s H says how far those who do well at one level do well at the others, within a form. It is shown "
            "from 60 respondents, and makes a scale if its interval is above 0.3. It does not test the order of the levels."
        </p>
    })
}

fn question_table(results: &Results, cells: &[QuestionCell], has_links: bool) -> Html {
    let mut populations = results.populations();
    populations.retain(|member| cells.iter().any(|found| found.cell.population == member.name));
    let questions =
        Vec::from_iter(cells.chunk_by(|a, b| (&a.name, &a.cell.level) == (&b.name, &b.cell.level)));
    let question_row = |own: &&[QuestionCell]| {
        let heading = html! {
            {own[0].name.as_str()} <small>{results.study.definition.level_name(&own[0].cell.level)}</small>
        };
        let cells = populations.iter().map(|member| {
            match own.iter().find(|found| found.cell.population == member.name) {
                Some(found) => question_view(results, found, has_links),
                None => html! { <span class="muted">"not asked"</span> },
            }
        });
        row(heading, cells)
    };
    let mut columns = vec!["Question"];
    columns.extend(populations.iter().map(|member| member.label.as_str()));
    let label = format!("Each question{}", scope(results, &cells[0].cell.split));
    let rows = questions.iter().take(MOST_QUESTIONS).map(question_row).collect();
    html! {
        <h2>{label.as_str()}</h2>
        <div class=table_class(populations.len())><Table label=&label columns=&columns rows /></div>
        {(questions.len() > MOST_QUESTIONS).then(|| html! {
            <p class="notice">{format!("These are the first {MOST_QUESTIONS} of {}. The table to download has all.", questions.len())}</p>
        })}
    }
}

fn question_view(results: &Results, found: &QuestionCell, has_links: bool) -> Html {
    let (mut by, mut cell) = (results.view.by.clone(), found.cell.clone());
    match by.iter().position(|name| name == QUESTION) {
        Some(place) => cell.split[place].clone_from(&found.name),
        None => {
            by.push(QUESTION.to_owned());
            cell.split.push(found.name.clone());
        }
    }
    let href = has_links
        .then(|| answers_address(&results.study, &View { by, ..results.view.clone() }, &cell, 0));
    let tags = results.study.definition.tags.iter().zip(&found.tags).filter_map(|(tag, share)| {
        Some(format!(
            "{} {}",
            tag.id,
            percentage((share.filter(|share| *share > 0.0)? * 100.0).round() / 100.0)
        ))
    });
    let discrimination =
        found.discrimination.map(|r| format!("r = {} ({})", number(r.value), interval(r)));
    let lines = discrimination.into_iter().chain(tags).map(|line| html! { <small>{line}</small> });
    rendered((cell_view(&cell, href), lines.collect_view()))
}
