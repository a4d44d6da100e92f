//! Tables and lists of values.

use leptos::prelude::*;

use crate::web::{Html, html, rendered};

/// It scrolls sideways on a phone.
#[component]
pub fn Table<'a>(#[prop(into)] label: String, columns: &'a [&'a str], rows: Vec<Html>) -> Html {
    let headings = columns.iter().map(|name| view! { <th scope="col">{*name}</th> });
    html! {
        <div class="scrolls" role="region" aria-label=label tabindex="0">
            <table>
                <thead><tr>{headings.collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
}

pub fn row(heading: impl RenderHtml, cells: impl IntoIterator<Item = impl RenderHtml>) -> Html {
    rendered_row(rendered(heading), cells.into_iter().map(rendered).collect())
}

/// Not generic, so that it is compiled once.
fn rendered_row(heading: Html, cells: Vec<Html>) -> Html {
    let cells = cells.into_iter().map(|cell| view! { <td>{cell}</td> });
    html! { <tr><th scope="row">{heading}</th>{cells.collect_view()}</tr> }
}

#[component]
pub fn Facts<'a>(facts: Vec<(&'a str, String)>) -> Html {
    list("facts", facts)
}

/// A few counts, in large type.
#[component]
pub fn Headline<'a>(figures: Vec<(&'a str, String)>) -> Html {
    list("figures", figures)
}

fn list(class: &str, entries: Vec<(&str, String)>) -> Html {
    let entry =
        |(name, value): (&str, String)| html! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    html! { <dl class=class>{entries.into_iter().map(entry).collect_view()}</dl> }
}
