//! Questions and answers, as everyone sees them.

use std::ops::Range;

use engine::quiz::Figure;
use leptos::prelude::*;

use super::text::escape;
use super::{DiagramFigure, Markdown, NetworkFigure};
use crate::web::{Html, html, paths, rendered};

#[component]
pub fn QuestionText<'a>(
    prompt: &'a str,
    figure: &'a Option<Figure>,
    /// For a page that has no control to choose among them.
    #[prop(optional)]
    options: &'a [String],
) -> Html {
    let is_verbatim = matches!(figure, Some(Figure::Passage(_)));
    let option = |text: &String| html! { <li><OptionText text is_verbatim /></li> };
    html! {
        <Markdown source=prompt />
        {figure.as_ref().map(|figure| html! { <FigureView figure /> })}
        {(!options.is_empty()).then(|| html! { <ul class="options">{options.iter().map(option).collect_view()}</ul> })}
    }
}

#[component]
pub fn FigureView<'a>(figure: &'a Figure) -> Html {
    match figure {
        Figure::Network(network) => html! { <NetworkFigure network /> },
        Figure::Diagram(diagram) => html! { <DiagramFigure diagram /> },
        Figure::Passage(text) => passage(text),
        Figure::Image { hash, alt } => {
            html! { <img class="picture" src=paths::Image::to(hash) alt=alt /> }
        }
    }
}

/// Only an option with code or maths is Markdown, or `a*b*c` and `- 3` would lose their signs.
#[component]
pub fn OptionText<'a>(text: &'a str, is_verbatim: bool) -> Html {
    match !is_verbatim && ['`', '$'].iter().any(|mark| text.matches(*mark).count() > 1) {
        true => html! { <Markdown source=text /> },
        false => rendered(text),
    }
}

/// A photo or a sketch, which opens at its full size.
#[component]
pub fn DrawnAnswer(address: String, number: u32) -> Html {
    html! {
        <a class="drawn" href=address.clone() target="_blank">
            <img class="picture" src=address.clone() alt=format!("Picture {number} of the answer") />
        </a>
    }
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
    rendered((!text.is_empty()).then(|| {
        html! {
            <div class="reference"><p class="eyebrow">{title}</p><Markdown source=text /></div>
        }
    }))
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
