use engine::Word;
use engine::access::Permit;
use engine::export::{self, Format, TableName};
use engine::model::Study;
use engine::results::{Results, View};
use leptos::prelude::*;

use super::{Looking, address};
use crate::components::{LinkButton, link};
use crate::files::attachment;
use crate::files::streamed;
use app::web::{Fields, Html, Problem, Query, Reply, html, paths, rendered};

pub async fn show(looking: Looking) -> Reply {
    let Results { study, view, .. } = &*looking.results;
    let methods = looking.results.methods(&looking.permit).await?;
    let bundles = [
        (
            "Paper’s figures and tables",
            "Every figure as PDF, SVG and PNG, the tables as LaTeX and CSV, and the methods",
            address(paths::Paper::to(&study.name), view),
        ),
        (
            "Report",
            "One HTML file with the methods, tables, figures and tests",
            address(paths::Report::to(&study.name), view),
        ),
        (
            "Workbook",
            "Every table as a sheet for Excel, with a codebook",
            address(paths::TableFile::to(&study.name, "all.xlsx"), view),
        ),
        (
            "Replication archive",
            "The whole study, its seeds, settings, answers, grades and tables, without participants’ identifiers",
            paths::Replication::to(&study.name),
        ),
    ];
    let bundle = |(name, holds, href): (&str, &str, String)| {
        let label = &format!("Download the {}", name.to_lowercase());
        entry(name, holds, html! { <LinkButton href text="Download" label /> })
    };
    looking.page(paths::Downloads::to(&study.name), || html! {
        <h2>"Everything at once"</h2>
        <ul class="downloads">{bundles.map(bundle)}</ul>
        <h2>"Tables"</h2>
        {table_list(study, view, &Vec::from_iter(TableName::each()))}
        <p class="muted">"Scripts can read the same tables through the " {link(paths::TOKENS, "API")} "."</p>
        <h2>"Methods"</h2>
        <div class="prose"><p>{methods}</p></div>
    })
}

/// The file is such as `levels.csv`.
pub async fn table(
    permit: Permit,
    paths::TableFile { study, file }: paths::TableFile,
    Query(query): Query<Fields>,
) -> Reply {
    let (table, extension) = file.split_once('.').ok_or_else(Problem::no_such_page)?;
    let format = Format::ALL.iter().copied().find(|format| format.extension() == extension);
    let format = format.map_or_else(|| extension.parse(), Ok)?;
    let download =
        export::export(&permit, table.parse()?, format, View::from_pairs(query.pairs())?).await?;
    attachment(&format!("{study}-{file}"), format.media_type(), streamed(download))
}

pub async fn paper(permit: Permit, Query(query): Query<Fields>) -> Reply {
    let bytes = export::paper(&permit, View::from_pairs(query.pairs())?).await?;
    attachment(&format!("{}-paper.zip", permit.study.name), "application/zip", bytes)
}

pub async fn archive(permit: Permit) -> Reply {
    attachment(
        &format!("{}-replication.zip", permit.study.name),
        "application/zip",
        export::archive(&permit).await?,
    )
}

/// Links to these tables in every format.
pub fn table_list(study: &Study, view: &View, tables: &[TableName]) -> Html {
    let table_entry = |table: &TableName| {
        let file = |format: &Format| {
            let text = match format {
                Format::Csv => "CSV",
                Format::Json => "JSON",
                Format::Xlsx => "Excel",
                Format::Latex => "LaTeX",
                Format::Markdown => "Markdown",
            };
            let path = paths::TableFile::to(
                &study.name,
                format!("{}.{}", table.word(), format.extension()),
            );
            html! { <LinkButton href=address(path, view) text label=format!("{} as {text}", table.word()) /> }
        };
        entry(
            table.word(),
            table.description(),
            rendered(Format::ALL.iter().map(file).collect_view()),
        )
    };
    html! { <ul class="downloads">{tables.iter().map(table_entry).collect_view()}</ul> }
}

fn entry(name: &str, holds: &str, links: Html) -> Html {
    html! { <li><span><strong>{name}</strong> <span class="muted">{format!(" {holds}")}</span></span>{links}</li> }
}
