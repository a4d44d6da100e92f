//! The Results pages. They share one view, which lives in the address.

mod answers;
mod comparisons;
mod controls;
mod counted;
pub mod downloads;
mod figures;
mod hypotheses;
pub mod judged;
mod populations;
mod questions;
pub mod report;
mod scores;
mod test_table;

use std::sync::Arc;

use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::get;
use axum_extra::routing::TypedPath;
use engine::access::Permit;
use engine::results::{self, Results, View, listed};
use leptos::prelude::*;

use crate::components::{Notice, Step, Switch, Tab, count, link};
use app::web::{App, Fields, Html, Reply, html, paths, refusal};

pub fn routes() -> Router<App> {
    Router::new()
        .route(paths::Scores::PATH, get(scores::show))
        .route(paths::Comparisons::PATH, get(comparisons::show))
        .route(paths::Pair::PATH, get(comparisons::show_pair))
        .route(paths::Questions::PATH, get(questions::show))
        .route(paths::ShownPopulations::PATH, get(populations::show).post(populations::save))
        .route(paths::Paper::PATH, get(downloads::paper))
        .route(paths::Figures::PATH, get(figures::show))
        .route(paths::Counted::PATH, get(counted::show))
        .route(paths::Downloads::PATH, get(downloads::show))
        .route(paths::CellAnswers::PATH, get(answers::show))
        .route(paths::TableFile::PATH, get(downloads::table))
        .route(paths::FigureFile::PATH, get(figures::download))
        .route(paths::Report::PATH, get(report::download))
        .route(paths::Replication::PATH, get(downloads::archive))
}

/// A path, seen through the view.
pub fn address(path: String, view: &View) -> String {
    paths::with_query(path, view.pairs())
}

/// They name a cell or a pair, beside the view's own.
const PAGE_PARAMETERS: [&str; 5] = ["population", "against", "level", "split", "page"];

/// The results that the address asks for, and who asks.
pub struct Looking {
    permit: Permit,
    results: Arc<Results>,
}

impl FromRequestParts<App> for Looking {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let permit = Permit::from_request_parts(parts, app).await?;
        let query = Fields::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let view = View::from_pairs(query.without(&PAGE_PARAMETERS).pairs()).map_err(refusal)?;
        Ok(Self { results: results::results(&permit, view).await.map_err(refusal)?, permit })
    }
}

impl Looking {
    /// `path` is the tab's.
    fn page(&self, path: String, body: impl FnOnce() -> Html) -> Reply {
        let results = &self.results;
        let body = if results.headcounts.is_empty() && results.view.filters.is_empty() {
            html! {
                <h2>"No answers yet"</h2>
                <p>"The results appear here once a student or a model has answered."</p>
                <a class="button primary" href=Step::Collect.path(&results.study)>"Collect answers"</a>
            }
        } else {
            frame(results, &path, body())
        };
        Step::Results.page(&self.permit, body).reply()
    }
}

fn frame(results: &Results, path: &str, body: Html) -> Html {
    let study = &results.study.name;
    let tabs = [
        (paths::Scores::to(study), "Scores"),
        (paths::Comparisons::to(study), "Comparisons"),
        (paths::Questions::to(study), "Questions"),
        (paths::Figures::to(study), "Figures"),
        (paths::Counted::to(study), "Who was counted"),
        (paths::Downloads::to(study), "Downloads"),
    ];
    let options = tabs.map(|(tab, name)| (address(tab.clone(), &results.view), name, tab == path));
    html! {
        <Switch label="Results" options=options.into() />
        {controls::controls(results, path)}
        {scoring_notices(results)}
        {pooling_notices(results)}
        <Notice when=results.cells.is_empty()
            text="Nobody is counted: all so far are filtered out or excluded, or have yet to answer enough." />
        {body}
    }
}

fn scoring_notices(results: &Results) -> Html {
    let ungraded = results.total(|tally| tally.ungraded);
    let under_review = results.total(|tally| tally.under_review);
    let waiting =
        [(ungraded, "not yet graded"), (under_review, "waiting to be adjudicated or graded again")];
    let waiting = waiting.into_iter().filter(|(answers, _)| *answers > 0);
    let waiting = Vec::from_iter(
        waiting.map(|(answers, state)| format!("{} {state}", count(answers, "answer"))),
    );
    let (judged, old_rubric) =
        (results.total(|tally| tally.judged), results.total(|tally| tally.old_rubric));
    let counting = match results.total(|tally| tally.unsampled) {
        0 => "They count as corrected by a sample that people graded.".to_owned(),
        unsampled => {
            format!("Until people have graded a sample, {unsampled} of them count as ungraded.")
        }
    };
    html! {
        {(!waiting.is_empty()).then(|| html! {
            <p class="notice">
                <strong>"Provisional. "</strong>
                {format!("With {}, the numbers marked † may change. ", waiting.join(" and "))}
                {link(Step::Grade.path(&results.study), "Go to grading")}
            </p>
        })}
        {(judged > 0).then(|| html! {
            <p class="notice warning">
                {format!("A model judge ({}), and no person, scored {}. {counting} ", results.judge(), count(judged, "answer"))}
                {link(Tab::Judge.path(&results.study), "See the judge’s corrected means")}
            </p>
        })}
        <Notice when={old_rubric > 0}
            text=format!("A rubric, key or note has changed since the grading of {}.", count(old_rubric, "answer")) />
    }
}

fn pooling_notices(results: &Results) -> Html {
    let is_split_by = |factor: &str| results.view.by.iter().any(|name| name == factor);
    let mut notices = Vec::new();
    if results.set_aside > 0 {
        notices.push(format!(
            "Runs or imports with {} are set aside.",
            count(results.set_aside, "respondent")
        ));
    }
    let reworded = Vec::from_iter(results.reworded());
    if results.versions.len() > 1 && !is_split_by("study_version") && reworded.is_empty() {
        let versions = Vec::from_iter(results.versions.iter().map(i64::to_string)).join(", ");
        notices.push(format!(
            "These results pool versions {versions} of the study, whose wording may differ."
        ));
    }
    for count in &results.headcounts {
        if count.form_sets.len() > 1 && !is_split_by("form_set") {
            let sets = Vec::from_iter(count.form_sets.iter().cloned()).join(" and ");
            let population = results.label(count.population.as_deref().unwrap_or_default());
            notices.push(format!(
                "{population} pools the form sets {sets}. Split by form set to keep them apart."
            ));
        }
    }
    html! {
        {notices.into_iter().map(|text| html! { <Notice text /> }).collect_view()}
        {(!reworded.is_empty() && results.versions.len() > 1).then(|| html! {
            <p class="notice">
                {format!("These results pool versions of the study. Each wording of {} counts as another question. ", listed(&reworded))}
                {link(Step::Design.path(&results.study) + "#decisions", "Call an edit a correction")}
            </p>
        })}
    }
}

/// Such as `: the Euclidean algorithm`, to follow a heading. Empty if the view has no split.
fn scope(results: &Results, split: &[String]) -> String {
    let name = results.split_name(&results.view.by, split);
    if name.is_empty() { name } else { format!(": {name}") }
}

/// The class of a table with a column for each population.
fn table_class(populations: usize) -> &'static str {
    if populations > 4 { "level-table crowded" } else { "level-table" }
}

fn provisional_mark(is_provisional: bool) -> Option<Html> {
    is_provisional.then(|| html! { <abbr title="provisional">"†"</abbr> })
}
