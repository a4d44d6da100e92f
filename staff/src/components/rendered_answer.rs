//! An answer with its Markdown, maths and code rendered. Nothing in it runs, links or loads.

use std::ops::Range;

use leptos::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Verbatim, is_too_large_to_render, maths};
use app::web::{Html, html};

#[component]
pub fn RenderedAnswer<'a>(text: &'a str) -> Html {
    if is_too_large_to_render(text) {
        return html! { <p class="hint">"This is too large to render, so it is shown as typed."</p> <Verbatim text /> };
    }
    html! { <div class="prose rendered" inner_html=to_html(text)></div> }
}

fn to_html(text: &str) -> String {
    let source = with_dollar_maths(text);
    let events = Parser::new_ext(&source, Options::ENABLE_TABLES | Options::ENABLE_MATH)
        .into_offset_iter()
        .map(|(event, range)| inert(event, &source, range));
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn inert<'a>(event: Event<'a>, source: &'a str, range: Range<usize>) -> Event<'a> {
    let markup = |html: &'static str| Event::InlineHtml(html.into());
    // In `a*b*c` and `2**3**4` the stars are arithmetic.
    let is_arithmetic = || {
        source[..range.start].ends_with(|letter: char| letter.is_alphanumeric() || letter == ')')
    };
    let formula =
        |latex: &str, is_display| Event::InlineHtml(maths::formula(latex, is_display).into());
    match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => markup("<p class=\"lines\">"),
        Event::End(TagEnd::HtmlBlock) => markup("</p>"),
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Event::Text(format!("({dest_url}) [").into())
        }
        Event::End(TagEnd::Link | TagEnd::Image) => Event::Text("]".into()),
        Event::Start(Tag::Heading { .. }) => markup("<p><strong>"),
        Event::End(TagEnd::Heading(_)) => markup("</strong></p>"),
        Event::Start(Tag::CodeBlock(_)) => markup("<pre><code>"),
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if is_arithmetic() => {
            Event::Text(source[range.start..][..1].into())
        }
        Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if is_arithmetic() => {
            Event::Text(source[range.start..][..2].into())
        }
        // A column's alignment would be a style attribute, which pages may not have.
        Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
        Event::SoftBreak => Event::HardBreak,
        Event::InlineMath(latex) => formula(&latex, false),
        Event::DisplayMath(latex) => formula(&latex, true),
        event => event,
    }
}

/// Chat models write `\(x\)` and `\[x\]`, and the parser knows only `$x$` and `$$x$$`. Code is left alone.
fn with_dollar_maths(text: &str) -> String {
    let code = Parser::new(text).into_offset_iter().filter_map(|(event, range)| {
        matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))).then_some(range)
    });
    let (mut output, mut done) = (String::new(), 0);
    for range in code.chain(std::iter::once(text.len()..text.len())) {
        output +=
            &redelimit(&redelimit(&text[done..range.start], "\\[", "\\]", "$$"), "\\(", "\\)", "$");
        output += &text[range.clone()];
        done = range.end;
    }
    output
}

fn redelimit(prose: &str, open: &str, close: &str, dollars: &str) -> String {
    let mut pieces = prose.split(open);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |output, piece| match piece.split_once(close) {
        Some((latex, rest)) => output + dollars + &latex.trim().replace('\n', " ") + dollars + rest,
        None => output + open + piece,
    })
}

#[cfg(test)]
mod tests {
    use super::to_html;

    #[test]
    fn nothing_in_an_answer_runs_links_or_loads() {
        let html = to_html(
            "<script>x</script>\n\na <b onclick=x> ![cat](http://h/c.png) [go](javascript:x) <http://h>\n\n\
             $\\text{<img src=x>}$ $\\href{http://h}{x}$ $\\color{red} x$ $\\operatorname{<b>}$\n\n\
             ```\"><i>\n<i>\n```\n|a|\n|-:|\n|1|",
        );
        for live in ["<script", "<b ", "<b>", "<img", "<a ", "<i>", "href=", "style="] {
            assert!(!html.contains(live), "{live} in {html}");
        }
        assert!(
            html.contains("&lt;script&gt;")
                && html.contains("http://h/c.png")
                && html.contains("<td>1")
        );
    }

    #[test]
    fn working_keeps_its_meaning() {
        assert_eq!(
            to_html("a*b*c, 2**3**4\n0<x<55, *so*"),
            "<p>a*b*c, 2**3**4<br />\n0&lt;x&lt;55, <em>so</em></p>\n"
        );
        assert!(to_html("$24 % 15 = 9$").contains("<mn>9</mn>"));
        assert!(
            to_html("`\\(x\\)` costs $5 or $6").contains("<code>\\(x\\)</code> costs $5 or $6")
        );
    }

    #[test]
    fn each_way_of_writing_maths_is_rendered_and_an_overgrown_formula_is_shown_as_source() {
        for text in [
            "$\\frac{a}{b}$",
            "\\( \\frac{a}{b} \\)",
            "\\[\n\\frac{a}{b}\n- 1\n\\]",
            "$$\\frac{a}{b} \\bmod 3$$",
        ] {
            assert!(to_html(text).contains("<mfrac>"), "{}", to_html(text));
        }
        for latex in ["{".repeat(900) + &"}".repeat(900), "\\sqrt ".repeat(300) + "x"] {
            assert!(to_html(&format!("${latex}$")).contains("<code>"));
        }
        assert!(
            to_html(&format!("${}x$", "\\sqrt ".repeat(super::super::maths::MOST_COMMANDS)))
                .contains("<msqrt>")
        );
    }
}
