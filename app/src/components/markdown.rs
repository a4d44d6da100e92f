use leptos::prelude::*;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::highlight::highlight;
use super::maths::formula;
use crate::web::{Html, html};

const LONGEST_SOURCE: usize = 200 * 1024;
/// Of a text's elements, and of its tables' cells. The parser fills short rows up, so a few KB can make millions.
const MOST_PARTS: usize = 20_000;
/// In bytes. Such a text has few parts but for a table's cells, so it need not be parsed twice.
const SURELY_SMALL: usize = 2000;

/// Whether its rendering would be too large for a page, so that it is to be shown as typed.
pub fn is_too_large_to_render(source: &str) -> bool {
    let is_rule =
        |line: &&str| line.contains('-') && line.chars().all(|mark| "|-:> \t".contains(mark));
    let lines = || source.split(['\n', '\r']);
    let columns = lines().filter(is_rule).map(|line| line.matches('|').count()).max().unwrap_or(0);
    source.len() > LONGEST_SOURCE
        || columns * lines().count() > MOST_PARTS
        || source.len() > SURELY_SMALL
            && Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_MATH)
                .nth(2 * MOST_PARTS)
                .is_some()
}

#[component]
pub fn Markdown<'a>(source: &'a str) -> Html {
    if is_too_large_to_render(source) {
        return html! { <p class="lines">{source}</p> };
    }
    html! { <div class="prose" inner_html=to_html(source)></div> }
}

/// HTML in the source stays text, images load nothing, and links lead only to the web or to mail.
fn to_html(source: &str) -> String {
    let mut language = None;
    let events = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_MATH).filter_map(
        |event| {
            Some(match event {
                Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
                Event::InlineMath(latex) => Event::InlineHtml(formula(&latex, false).into()),
                Event::DisplayMath(latex) => Event::InlineHtml(formula(&latex, true).into()),
                // A column's alignment would be a style attribute, which pages may not have.
                Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
                Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
                Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
                    let is_safe = link_type == pulldown_cmark::LinkType::Email
                        || ["https://", "http://", "mailto:"]
                            .iter()
                            .any(|scheme| dest_url.starts_with(scheme));
                    Event::Start(Tag::Link {
                        link_type,
                        dest_url: if is_safe { dest_url } else { "#".into() },
                        title,
                        id,
                    })
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    language = Some(match kind {
                        CodeBlockKind::Fenced(language) => language,
                        CodeBlockKind::Indented => "".into(),
                    });
                    // Long lines scroll, which a keyboard can do only to something that takes focus.
                    Event::Html("<pre tabindex=\"0\"><code>".into())
                }
                Event::End(TagEnd::CodeBlock) => {
                    language = None;
                    Event::Html("</code></pre>".into())
                }
                Event::Text(code) if language.as_deref() == Some("python") => {
                    Event::Html(highlight(&code).into())
                }
                event => event,
            })
        },
    );
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

#[cfg(test)]
mod tests {
    use super::{is_too_large_to_render, to_html};

    #[test]
    fn only_what_would_swell_is_too_large() {
        let table = |columns: usize, rows: usize| {
            format!("{}|\n{}|\n{}", "|a".repeat(columns), "|-".repeat(columns), "x\n".repeat(rows))
        };
        for swelling in [
            table(200, 600).repeat(30),
            table(200, 600).replace('\n', "\r"),
            ">".repeat(60_000),
            "x".repeat(700_000),
        ] {
            assert!(is_too_large_to_render(&swelling));
        }
        for ordinary in [table(12, 300), "Some *words*, and $x^2$.\n\n".repeat(2000)] {
            assert!(!is_too_large_to_render(&ordinary));
        }
    }

    #[test]
    fn markup_in_a_study_file_stays_text() {
        let html = to_html(
            "<script>x</script>\n\na <b onclick=x> ![cat](http://h/c.png) \
             [go](javascript:x)\n\n```python\n'<i>' < 1\n```",
        );
        for live in ["<script", "<b ", "<img", "javascript:", "<i>"] {
            assert!(!html.contains(live), "{html}");
        }
        assert!(html.contains("&lt;script&gt;") && html.contains("cat"));
    }

    #[test]
    fn maths_is_rendered_and_prices_are_not() {
        assert!(to_html("$\\frac{a}{b}$").contains("<mfrac>"));
        assert_eq!(to_html("$5 or $6"), "<p>$5 or $6</p>\n");
    }

    #[test]
    fn python_is_highlighted_and_its_gap_marked() {
        assert_eq!(
            to_html("```python\nif iffy2 > 10: __MISSING__ # if\n```"),
            "<pre tabindex=\"0\"><code><span class=\"keyword\">if</span> iffy2 &gt; <span class=\"literal\">10</span>: \
             <mark>__MISSING__</mark> <span class=\"comment\"># if</span>\n</code></pre>"
        );
    }
}
