//! The Results pages. They share one view, which lives in the address.

mod answers;
mod comparisons;
mod controls;
mod counted;
pub mod downloads;
mod figures;
pub mod report;
mod scores;

use std::sync::Arc;

use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use engine::access::Account;
use engine::results::{self, Results, View};
use leptos::prelude::*;

use crate::components::{GradeTab, Step, count, link, study_page, switch};
use crate::web::{App, Problem, Query, Reply, Segments, Staff};

/// Each is a path within the study, and a name.
const TABS: [(&str, &str); 5] = [
    ("results", "Scores"),
    ("results/comparisons", "Comparisons"),
    ("results/figures", "Figures"),
    ("results/counted", "Who was counted"),
    ("results/downloads", "Downloads"),
];

pub fn routes() -> Router<App> {
    Router::new()
        .route("/studies/{study}/results", get(scores::show))
        .route("/studies/{study}/results/comparisons", get(comparisons::show))
        .route("/studies/{study}/results/figures", get(figures::show))
        .route("/studies/{study}/results/counted", get(counted::show))
        .route("/studies/{study}/results/downloads", get(downloads::show))
        .route("/studies/{study}/results/answers", get(answers::show))
        .route("/studies/{study}/export/{file}", get(downloads::table))
        .route("/studies/{study}/figures/{file}", get(figures::download))
        .route("/studies/{study}/report.html", get(report::download))
        .route("/studies/{study}/replication.zip", get(downloads::archive))
}

/// A path within the study, seen through the view, with any `more` parameters.
fn address(study: &str, path: &str, view: &View, more: &[(&'static str, String)]) -> String {
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(view.pairs())
        .extend_pairs(more)
        .finish();
    format!("/studies/{study}/{path}{}{query}", if query.is_empty() { "" } else { "?" })
}

/// The results that the address asks for, and who asks.
pub struct Looking {
    account: Account,
    results: Arc<Results>,
}

impl FromRequestParts<App> for Looking {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let Staff(account) = Staff::from_request_parts(parts, app).await?;
        let results = async {
            let Segments(study) = Segments::<String>::from_request_parts(parts, app).await?;
            let Query(query) = Query::from_request_parts(parts, app).await?;
            let view = View::from_pairs(
                query.pairs().filter(|(name, _)| !answers::PARAMETERS.contains(name)),
            )?;
            Ok::<_, Problem>(results::results(&app.engine, account.caller(), &study, view).await?)
        };
        Ok(Self { results: results.await.map_err(IntoResponse::into_response)?, account })
    }
}

impl Looking {
    /// `path` is the tab's.
    fn page(
        self,
        path: &'static str,
        body: impl FnOnce(&Results) -> AnyView + Send + 'static,
    ) -> Reply {
        let Self { account, results } = self;
        let study = results.study.clone();
        study_page(account, &study, Step::Results, move || frame(&results, path, body)).reply()
    }
}

fn frame(results: &Results, path: &'static str, body: impl FnOnce(&Results) -> AnyView) -> AnyView {
    let study = &results.study.name;
    if results.headcounts.is_empty() && results.view.filters.is_empty() {
        return view! {
            <h2>"No answers yet"</h2>
            <p>"The results appear here once a student or a model has answered."</p>
            <a class="button primary" href=Step::Collect.path(study)>"Collect answers"</a>
        }
        .into_any();
    }
    let tabs = TABS
        .map(|(tab, name)| (address(study, tab, &results.view, &[]), name.to_owned(), tab == path));
    view! {
        {switch("Results", tabs.into())}
        {controls::controls(results, path)}
        {notices(results)}
        {body(results)}
    }
    .into_any()
}

fn notices(results: &Results) -> AnyView {
    let study = &results.study.name;
    let (ungraded, judged, old_rubric) = (
        results.total(|cell| cell.left_out.ungraded),
        results.total(|cell| cell.judged),
        results.total(|cell| cell.old_rubric),
    );
    let versions: Vec<String> = results.versions.iter().map(i64::to_string).collect();
    let is_split_by = |factor: &str| results.view.by.iter().any(|name| name == factor);
    let pooled_sets = results
        .headcounts
        .iter()
        .filter(|count| count.form_sets.len() > 1 && !is_split_by("form_set"))
        .map(|count| {
            let sets = Vec::from_iter(count.form_sets.iter().cloned()).join(" and ");
            format!(
                "{} pools the form sets {sets}. Split by form set to keep them apart.",
                count.population.as_deref().unwrap_or_default()
            )
        });
    let plain = [
        (old_rubric > 0).then(|| format!("A rubric has changed since the grading of {}.", count(old_rubric, "answer"))),
        (versions.len() > 1 && !is_split_by("study_version"))
            .then(|| format!("These results pool versions {} of the study, whose wording may differ.", versions.join(", "))),
        results.cells.is_empty().then(|| "Nobody is counted: all so far are filtered out or excluded, or have yet to answer enough.".to_owned()),
    ];
    view! {
        {(ungraded > 0).then(|| view! {
            <p class="notice">
                <strong>"Provisional. "</strong>
                {format!("With {} not yet graded, the numbers marked † may change. ", count(ungraded, "answer"))}
                {link(Step::Grade.path(study), "Go to grading")}
            </p>
        })}
        {(judged > 0).then(|| view! {
            <p class="notice warning">
                {format!("A model judge, and no person, scored {}. ", count(judged, "answer"))}
                {link(GradeTab::Judge.path(study), "See how it agrees with people")}
            </p>
        })}
        {plain.into_iter().flatten().chain(pooled_sets).map(|text| view! { <p class="notice">{text}</p> }).collect_view()}
    }
    .into_any()
}

/// Such as `: the Euclidean algorithm`, to follow a heading. Empty if the view has no split.
fn scope(results: &Results, split: &[String]) -> String {
    Some(results.split_name(&results.view.by, split))
        .filter(|name| !name.is_empty())
        .map(|name| format!(": {name}"))
        .unwrap_or_default()
}

fn provisional_mark(is_provisional: bool) -> AnyView {
    is_provisional.then(|| view! { <abbr title="provisional">"†"</abbr> }).into_any()
}
