//! Short messages and links.

use leptos::prelude::*;

use crate::islands::CopyButton;
use crate::web::{Html, Problem, html, island, rendered};

/// It shows nothing without a text.
#[component]
pub fn Notice(
    #[prop(into)] text: String,
    #[prop(default = true)] when: bool,
    /// `good`, `warning` or `error`.
    #[prop(optional)]
    tone: &'static str,
    #[prop(optional)] role: Option<&'static str>,
) -> Html {
    let class = format!("notice {tone}");
    rendered((when && !text.is_empty()).then(|| view! { <p class=class role=role>{text}</p> }))
}

#[component]
pub fn ProblemNotice<'a>(problem: &'a Option<Problem>) -> Html {
    rendered(problem.as_ref().map(|Problem { status, message, .. }| {
        let tone = if status.is_server_error() { "error server-fault" } else { "error" };
        html! { <Notice text=message tone role="alert" /> }
    }))
}

#[component]
pub fn Badge(
    #[prop(into)] text: String,
    #[prop(default = true)] when: bool,
    #[prop(optional)] tone: &'static str,
) -> Html {
    rendered(when.then(|| view! { <span class=format!("badge {tone}")>{text}</span> }))
}

/// A link to pass on to someone else.
#[component]
pub fn Shareable(#[prop(into)] url: String) -> Html {
    let button = island(|| html! { <CopyButton text=url.clone() /> });
    html! { <div class="shareable"><code>{url}</code>{button}</div> }
}

pub fn link(href: impl Into<String>, text: impl Into<String>) -> Html {
    html! { <a href=href.into()>{text.into()}</a> }
}

/// `label` is for screen readers, where the text alone does not say enough.
#[component]
pub fn LinkButton<'a>(
    href: String,
    text: &'a str,
    #[prop(optional, into)] label: Option<String>,
) -> Html {
    html! { <a class="button small" href=href aria-label=label>{text}</a> }
}
