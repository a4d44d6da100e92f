//! Questions and answers, as everyone sees them.

use std::ops::Range;

use engine::quiz::Figure;
use leptos::prelude::*;

use super::text::escape;
use super::{Markdown, NetworkFigure};
use crate::web::{Html, html, paths};

#[component]
pub fn QuestionText<'a>(prompt: &'a str, figure: &'a Option<Figure>) -> Html {
    let figure = figure.as_ref().map(|figure| match figure {
        Figure::Network(network) => html! { <NetworkFigure network /> },
        Figure::Passage(text) => passage(text),
        Figure::Image { hash, alt } => {
            html! { <img class="picture" src=paths::Image::to(hash) alt=alt /> }
        }
    });
    html! { <Markdown source=prompt /> {figure} }
}

/// Each of several lines gets a row of its own, so that one which wraps is not read as two.
fn passage(text: &str) -> Html {
    if !text.trim_end().contains('\n') {
        return html! { <div class="passage">{text}</div> };
    }
    let lines = text.split_inclusive('\n').map(|line| view! { <span>{line}</span> });
    html! { <div class="passage lines">{lines.collect_view()}</div> }
}

#[component]
pub fn Reference<'a>(title: &'a str, text: &'a str) -> Html {
    html! { <div class="reference"><p class="eyebrow">{title}</p><Markdown source=text /></div> }
}

/// A respondent's text exactly as given. A `<pre>` would swallow a leading newline.
#[component]
pub fn Verbatim<'a>(
    text: &'a str,
    /// The byte ranges that a checker could not read.
    #[prop(optional)]
    unread: &'a [Range<usize>],
) -> Html {
    if text.is_empty() {
        return html! { <p class="muted">"No text."</p> };
    }
    let (mut marked, mut end) = (String::new(), 0);
    for range in unread.iter().filter(|range| !range.is_empty()) {
        if let Some((before, within)) = text.get(end..range.start).zip(text.get(range.clone())) {
            marked += &format!("{}<mark>{}</mark>", escape(before), escape(within));
            end = range.end;
        }
    }
    html! {
        <div class="verbatim" inner_html=marked + &escape(&text[end..])></div>
        {(end > 0).then(|| html! { <p class="hint">"The checker could not read what is marked."</p> })}
    }
}
