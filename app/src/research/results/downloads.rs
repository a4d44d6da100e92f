use axum::extract::State;
use engine::export::{self, Format, TableName};
use engine::results::View;
use leptos::prelude::*;

use super::{Looking, address};
use crate::components::link;
use crate::web::{App, Problem, Query, Reply, Segments, Staff, attachment, streamed};

pub async fn show(looking: Looking) -> Reply {
    looking.page("results/downloads", |results| {
        let (study, view) = (&results.study.name, &results.view);
        let bundles = [
            ("Report", "One HTML file with the methods, tables, figures and tests", address(study, "report.html", view, &[])),
            ("Workbook", "Every table as a sheet for Excel, with a codebook", address(study, "export/all.xlsx", view, &[])),
            ("Replication archive", "The whole study, its seeds, settings, answers, grades and tables, without participants’ identifiers", address(study, "replication.zip", &View::default(), &[])),
        ];
        let bundle = |(name, holds, href): (&'static str, &'static str, String)| {
            entry(name, holds, view! { <a class="button small" href=href aria-label=format!("Download the {}", name.to_lowercase())>"Download"</a> }.into_any())
        };
        view! {
            <h2>"Everything at once"</h2>
            <ul class="downloads">{bundles.map(bundle)}</ul>
            <h2>"Tables"</h2>
            {table_list(study, view, TableName::each())}
            <p class="muted">"Scripts can read the same tables through the " {link("/tokens".into(), "API")} "."</p>
            <h2>"Methods"</h2>
            <div class="prose"><p>{results.methods()}</p></div>
        }
        .into_any()
    })
}

/// `file` is such as `levels.csv`.
pub async fn table(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, file)): Segments<(String, String)>,
    Query(query): Query,
) -> Reply {
    let (table, extension) = file.split_once('.').ok_or_else(Problem::no_such_page)?;
    let format = Format::ALL
        .iter()
        .copied()
        .find(|format| format.extension() == extension)
        .map_or_else(|| extension.parse(), Ok)?;
    let view = View::from_pairs(query.pairs())?;
    let download =
        export::export(&app.engine, account.caller(), &study, table.parse()?, format, view).await?;
    attachment(&format!("{study}-{file}"), format.media_type(), streamed(download))
}

pub async fn archive(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    let bytes = export::archive(&app.engine, account.caller(), &study).await?;
    attachment(&format!("{study}-replication.zip"), "application/zip", bytes)
}

/// Links to these tables in every format.
pub fn table_list(
    study: &str,
    view: &View,
    tables: impl IntoIterator<Item = TableName>,
) -> AnyView {
    let table_entry = |table: TableName| {
        let file = |format: &Format| {
            let text = match format {
                Format::Csv => "CSV",
                Format::Json => "JSON",
                Format::Xlsx => "Excel",
                Format::Latex => "LaTeX",
                Format::Markdown => "Markdown",
            };
            let href = address(
                study,
                &format!("export/{}.{}", table.word(), format.extension()),
                view,
                &[],
            );
            view! { <a class="button small" href=href aria-label=format!("{} as {text}", table.word())>{text}</a> }
        };
        entry(
            table.word(),
            table.description(),
            Format::ALL.iter().map(file).collect_view().into_any(),
        )
    };
    view! { <ul class="downloads">{tables.into_iter().map(table_entry).collect_view()}</ul> }
        .into_any()
}

fn entry(name: &'static str, holds: &'static str, links: AnyView) -> AnyView {
    view! { <li><span><strong>{name}</strong> <span class="muted">{format!(" {holds}")}</span></span>{links}</li> }.into_any()
}
