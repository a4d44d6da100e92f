//! The figures, on the page and as files.

use axum::extract::State;
use engine::results::{self, Chart, FigureFormat, Results, View};
use leptos::prelude::*;

use super::{Looking, address};
use crate::components::{row, table};
use crate::web::{App, Problem, Query, Reply, Segments, Staff, attachment};

pub async fn show(looking: Looking) -> Reply {
    let charts = looking.results.compute(all_charts).await?;
    looking.page("results/figures", move |results| {
        charts
            .into_iter()
            .map(|(name, chart)| figure_view(results, &name, chart, true))
            .collect_view()
            .into_any()
    })
}

/// `file` is such as `means.pdf`.
pub async fn download(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, file)): Segments<(String, String)>,
    Query(query): Query,
) -> Reply {
    let (name, format) = file.split_once('.').ok_or_else(Problem::no_such_page)?;
    let (name, format) = (name.to_owned(), format.parse()?);
    let results =
        results::results(&app.engine, account.caller(), &study, View::from_pairs(query.pairs())?)
            .await?;
    let media_type = match format {
        FigureFormat::Svg => "image/svg+xml",
        FigureFormat::Png => "image/png",
        FigureFormat::Pdf => "application/pdf",
    };
    attachment(
        &format!("{study}-{file}"),
        media_type,
        results.compute(move |results| results.chart_file(&name, format)).await??,
    )
}

pub fn all_charts(results: &Results) -> Vec<(String, Chart)> {
    results.figure_names().into_iter().map(|name| (name.clone(), results.chart(&name))).collect()
}

pub fn figure_view(results: &Results, name: &str, chart: Chart, has_links: bool) -> AnyView {
    let figure = match chart {
        Chart::Drawn(figure) => figure,
        Chart::Empty { title, reason } => {
            return view! { <h2>{title}</h2> <p class="muted">{reason}</p> }.into_any();
        }
        Chart::Absent => return ().into_any(),
    };
    let file = |format: &FigureFormat| {
        let href = address(
            &results.study.name,
            &format!("figures/{name}.{}", format.word()),
            &results.view,
            &[],
        );
        let text = format.word().to_uppercase();
        let label = format!("{} as {text}", figure.title);
        view! { <a class="button small" href=href aria-label=label>{text}</a> }
    };
    let numbers = figure.table();
    let rows = numbers.rows.into_iter().map(|mut cells| row(cells.remove(0), cells)).collect();
    view! {
        <div class="figure-title">
            <h2>{figure.title.clone()}</h2>
            {has_links.then(|| FigureFormat::ALL.iter().map(file).collect_view())}
        </div>
        <figure class="chart">
            <div class="scrolls" role="region" aria-label=format!("{}, as a chart", figure.title) tabindex="0" inner_html=figure.inline_svg()></div>
            <figcaption>{figure.caption.clone()}</figcaption>
        </figure>
        <details>
            <summary>"The chart’s numbers"</summary>
            {table(&format!("{}, as numbers", figure.title), numbers.columns, rows)}
        </details>
    }
    .into_any()
}
