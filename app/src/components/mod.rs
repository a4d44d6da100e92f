//! Pieces that several pages share.

mod forms;
mod grade_history;
mod highlight;
mod markdown;
mod maths;
mod network_figure;
mod network_layout;
mod qr_code;
mod rendered_answer;
mod study_page;
mod text;

use engine::quiz::Figure;
use engine::quiz::checkers::Verdict;
use leptos::prelude::*;

pub use forms::{
    Field, TextArea, action_button, checkbox, choice, file_field, hidden, once, select,
    suggestions, tick,
};
pub use grade_history::grade_history;
pub use markdown::markdown;
pub use network_figure::network_figure;
pub use qr_code::qr_svg;
pub use rendered_answer::rendered_answer;
pub use study_page::{CollectTab, GradeTab, Step, study_page};
pub use text::{count, fraction, interval, money, number, percentage, thousands};

use crate::web::Problem;

/// A question as everyone sees it.
pub fn posed(prompt: &str, figure: Option<&Figure>) -> AnyView {
    view! {
        {markdown(prompt)}
        {figure.map(|figure| match figure {
            Figure::Network(network) => network_figure(network),
            Figure::Passage(text) => passage(text),
            Figure::Image { hash, alt } => view! { <img class="picture" src=format!("/images/{hash}") alt=alt.clone() /> }.into_any(),
        })}
    }
    .into_any()
}

/// Each of several lines gets a row of its own, so that one which wraps is not read as two.
fn passage(text: &str) -> AnyView {
    if !text.trim_end().contains('\n') {
        return view! { <div class="passage">{text.to_owned()}</div> }.into_any();
    }
    let lines = text.split_inclusive('\n').map(|line| view! { <span>{line.to_owned()}</span> });
    view! { <div class="passage lines">{lines.collect_view()}</div> }.into_any()
}

pub fn reference(title: &'static str, text: &str) -> AnyView {
    view! { <div class="reference"><p class="eyebrow">{title}</p>{markdown(text)}</div> }.into_any()
}

/// A respondent's text exactly as given. A `<pre>` would swallow a leading newline.
pub fn verbatim(text: String) -> AnyView {
    if text.is_empty() {
        return view! { <p class="muted">"No text."</p> }.into_any();
    }
    view! { <div class="verbatim">{text}</div> }.into_any()
}

/// The same, with these byte ranges marked.
pub fn verbatim_marking(text: &str, marked: &[std::ops::Range<usize>]) -> AnyView {
    let (mut pieces, mut end) = (Vec::new(), 0);
    for range in marked.iter().filter(|range| !range.is_empty()) {
        if let Some((before, within)) = text.get(end..range.start).zip(text.get(range.clone())) {
            pieces.push(format!("{}<mark>{}</mark>", text::escape(before), text::escape(within)));
            end = range.end;
        }
    }
    if pieces.is_empty() {
        return verbatim(text.to_owned());
    }
    view! {
        <div class="verbatim" inner_html=pieces.concat() + &text::escape(&text[end..])></div>
        <p class="hint">"The checker could not read what is marked."</p>
    }
    .into_any()
}

pub fn checker_note(verdict: &Verdict) -> AnyView {
    let opening = match verdict.score.map(fraction) {
        Some(score) if verdict.is_certain => format!("The checker is certain of {score}: "),
        Some(score) => format!("The checker suggests {score}: "),
        None => "The checker cannot tell: ".to_owned(),
    };
    view! { <p class="notice checker-note"><strong>{opening}</strong>{verdict.reason.clone()}</p> }
        .into_any()
}

pub fn problem_notice(problem: Option<Problem>) -> AnyView {
    problem
        .map(|Problem { status, message, .. }| {
            let class =
                if status.is_server_error() { "notice error server-fault" } else { "notice error" };
            view! { <p class=class role="alert">{message}</p> }
        })
        .into_any()
}

/// A table that scrolls sideways on a phone. The first cell of each row should be a `<th>`.
pub fn table(
    label: &str,
    columns: impl IntoIterator<Item = impl Into<String>>,
    rows: Vec<AnyView>,
) -> AnyView {
    table_of(label.to_owned(), columns.into_iter().map(Into::into).collect(), rows)
}

fn table_of(label: String, columns: Vec<String>, rows: Vec<AnyView>) -> AnyView {
    view! {
        <div class="scrolls" role="region" aria-label=label tabindex="0">
            <table>
                <thead>
                    <tr>{columns.into_iter().map(|name| view! { <th scope="col">{name}</th> }).collect_view()}</tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

pub fn row(heading: impl IntoAny, cells: impl IntoIterator<Item = impl IntoAny>) -> AnyView {
    row_of(heading.into_any(), cells.into_iter().map(IntoAny::into_any).collect())
}

fn row_of(heading: AnyView, cells: Vec<AnyView>) -> AnyView {
    view! {
        <tr>
            <th scope="row">{heading}</th>
            {cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}
        </tr>
    }
    .into_any()
}

pub fn link(href: String, text: impl Into<String>) -> AnyView {
    view! { <a href=href>{text.into()}</a> }.into_any()
}

/// Links to sibling pages. Each is an address, a name and whether it is the present one.
pub fn switch(label: &'static str, options: Vec<(String, String, bool)>) -> AnyView {
    let option = |(href, name, is_current): (String, String, bool)| view! { <a href=href aria-current=is_current.then_some("true")>{name}</a> };
    view! { <nav class="switch" aria-label=label>{options.into_iter().map(option).collect_view()}</nav> }.into_any()
}

pub fn facts(facts: Vec<(impl Into<String>, String)>) -> AnyView {
    let fact =
        |(name, value): (String, String)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    view! { <dl class="facts">{facts.into_iter().map(|(name, value)| fact((name.into(), value))).collect_view()}</dl> }.into_any()
}

/// A few counts, in large type.
pub fn headline(figures: Vec<(&'static str, String)>) -> AnyView {
    let figure = |(name, value): (&'static str, String)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    view! { <dl class="figures">{figures.into_iter().map(figure).collect_view()}</dl> }.into_any()
}

/// A link to pass on to someone else.
pub fn shareable(url: String) -> AnyView {
    let shown = url.clone();
    view! {
        <div class="shareable">
            <code>{shown}</code>
            <crate::islands::CopyButton text=url />
        </div>
    }
    .into_any()
}
