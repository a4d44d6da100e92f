use leptos::prelude::*;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::highlight::highlight;
use super::maths::formula;
use crate::web::{Html, html};

#[component]
pub fn Markdown<'a>(source: &'a str) -> Html {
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
    use super::to_html;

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
