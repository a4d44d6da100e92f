//! One answer at a time.

use axum::extract::State;
use engine::access::Account;
use engine::grading::{self, Sheet, Verdict};
use engine::quiz::{Mark, Network};
use leptos::prelude::*;

use super::rubric_form::rubric_form;
use crate::components::{
    Step, checker_note, count, fraction, level_name, link, markdown, network_figure, posed,
    problem_notice, verbatim,
};
use crate::web::{App, Fields, Page, Problem, Query, Reply, Segments, Staff, go_to};

pub async fn next(
    State(app): State<App>,
    Staff(grader): Staff,
    Segments(study): Segments<String>,
    Query(query): Query,
) -> Reply {
    go_to_next(&app, grader, &study, query.number("after")?).await
}

pub async fn show(
    State(app): State<App>,
    Staff(grader): Staff,
    Segments((study, id)): Segments<(String, i64)>,
) -> Reply {
    page(&app, grader, &study, id, None).await
}

pub async fn submit(
    State(app): State<App>,
    Staff(grader): Staff,
    Segments((study, id)): Segments<(String, i64)>,
    fields: Fields,
) -> Reply {
    let saved =
        async { grading::grade(&app.engine, &grader, &study, id, &read_verdict(&fields)?).await };
    match saved.await {
        Ok(()) => go_to_next(&app, grader, &study, Some(id)).await,
        Err(error) => {
            let refused = Some((Problem::from(error), fields.clone()));
            page(&app, grader, &study, id, refused)
                .await
                .map_err(|problem| problem.keeping(fields.text("comment")))
        }
    }
}

fn read_verdict(fields: &Fields) -> engine::Result<Verdict> {
    Ok(Verdict {
        mark: match fields.get("score") {
            Some(score) => Mark::Point(score.parse()?),
            None => Mark::AxesMet(fields.all("axis")),
        },
        tags: fields.all("tag"),
        comment: fields.text("comment"),
        revision: fields.required_number("revision")?,
        rubric_version: fields.required_number("rubric_version")?,
    })
}

async fn go_to_next(app: &App, grader: Account, study: &str, after: Option<i64>) -> Reply {
    let next = grading::next(&app.engine, &grader, study, after).await?;
    let overview = Step::Grade.path(study);
    if let Some(id) = next {
        return go_to(&format!("{overview}/{id}"));
    }
    if waiting(app, &grader, study).await? == 0 {
        return go_to(&overview);
    }
    let body = move || {
        view! {
            <h1>"Others have the rest"</h1>
            <p>"The last answers are open on other graders’ screens. Any that they leave come back within ten minutes."</p>
            <p>{link(overview, "See the progress")}</p>
        }
    };
    Page::new("Grade", body).for_staff(grader).reply()
}

async fn waiting(app: &App, grader: &Account, study: &str) -> engine::Result<i64> {
    Ok(grading::progress(&app.engine, grader.caller(), study)
        .await?
        .iter()
        .map(|level| level.waiting)
        .sum())
}

/// `refused` is a form that could not be saved, whose entries are shown again.
async fn page(
    app: &App,
    grader: Account,
    study: &str,
    id: i64,
    refused: Option<(Problem, Fields)>,
) -> Reply {
    let sheet = grading::sheet(&app.engine, &grader, study, id).await?;
    let waiting = waiting(app, &grader, study).await?;
    let previous = grading::last_graded(&app.engine, &grader, study)
        .await?
        .filter(|(previous, _)| *previous != id);
    let (problem, fields) = refused.unzip();
    let shown = match fields {
        Some(fields) => Some(Verdict {
            mark: Mark::AxesMet(fields.all("axis")),
            tags: fields.all("tag"),
            comment: fields.text("comment"),
            revision: sheet.revision,
            rubric_version: sheet.rubric_version,
        }),
        None => sheet.earlier.clone(),
    };
    let (overview, shown_problem) = (Step::Grade.path(study), problem.clone());
    let body = move || {
        view! {
            <div class="desk-bar">
                <h1>{format!("Level {}", level_name(&sheet.study.definition, &sheet.item.level))}</h1>
                {sheet.study.is_simulated.then(|| view! { <span class="badge warning">"Simulated"</span> })}
                <nav aria-label="Queue">
                    {link(overview.clone(), format!("{} left", count(waiting, "answer")))}
                    {previous.map(|(previous, score)| view! {
                        <a href=format!("{overview}/{previous}") data-key="u">{format!("Last grade: {}", fraction(score))}</a>
                    })}
                    <a href=format!("{overview}/next?after={id}") data-key="s">"Skip"</a>
                </nav>
            </div>
            {problem_notice(shown_problem)}
            {panels(&sheet, rubric_form(&sheet, format!("{overview}/{id}"), shown))}
        }
    };
    Page::new("Grade", body).for_staff(grader).with_islands().status_of(problem.as_ref()).reply()
}

fn panels(sheet: &Sheet, form: AnyView) -> AnyView {
    let item = &sheet.item;
    view! {
        <div class="desk">
            <section class="desk-question">
                <h2>"Question " <span class="id">{item.question.clone()}</span></h2>
                {posed(&item.prompt, item.figure.as_ref())}
            </section>
            <section class="desk-answer">
                <h2>"Answer"</h2>
                {verbatim(sheet.text.clone())}
                {sheet.hint.as_ref().map(checker_note)}
                {form}
                {sheet.offered.as_ref().map(offered_network)}
            </section>
            <section class="desk-reference">
                <h2>"Reference answer"</h2>
                {markdown(&item.reference)}
                {(!item.notes.is_empty()).then(|| view! { <h2>"How to score"</h2> {markdown(&item.notes)} })}
            </section>
        </div>
    }
    .into_any()
}

fn offered_network(network: &Network) -> AnyView {
    view! {
        <div class="offered">
            <h2>"The answer’s network, as it was read"</h2>
            <p>"Its true maximum flow is " <strong>{network.max_flow()}</strong> ". Check the drawing against the text."</p>
            {network_figure(network)}
        </div>
    }
    .into_any()
}
