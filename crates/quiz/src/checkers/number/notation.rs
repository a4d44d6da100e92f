//! Brings a reply into plain text in which each number is one token, and each kind of final answer is marked alike.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pattern;
use crate::checkers::plain_text::plain_text;
use crate::numbers;

/// Stands before a number that was in bold.
pub const BOLD: char = '‖';

type Rules = LazyLock<Vec<(Regex, &'static str)>>;

fn compiled(rules: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    rules.iter().map(|&(source, replacement)| (pattern(source), replacement)).collect()
}

static IN_MARKUP: Rules = LazyLock::new(|| {
    compiled(&[
        (r"(?s)<think>.*?</think>", ""),
        (r"\\[dt]?frac ?([0-9])([0-9])", r"\frac{$1}{$2}"),
        (r"([0-9])(\\[dt]?frac)", "$1 $2"),
        (
            r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}|(?m:^#### *(-?[0-9][0-9,./]*) *$)|<answer>([^<]*)</answer>",
            "\nThe answer is $1$2$3\n",
        ),
        (r"(^|[^*0-9])\*\*(\\?\$?-?[0-9][^*\n:]{0,30})\*\*", "$1‖ $2"),
    ])
});

static IN_PLAIN_TEXT: Rules = LazyLock::new(|| {
    compiled(&[
        (r"(?m)^ *(?:Step [0-9]+[.:)]|[0-9]{1,2}[.)] ) *(\S)", "$1"),
        (r#"(?i)\banswer"? ?(?::- ?|:|-- |- | -- )"#, "answer: "),
        (r"(?i)(\b(?:[ckm]?m|ft|in|units?)) ?(?:\^ ?[23]\b|[²³])", "$1"),
        ("½", " 1/2"),
        ("⅓", " 1/3"),
        ("⅔", " 2/3"),
        ("¼", " 1/4"),
        ("¾", " 3/4"),
        (r"(?i)(\A|is |[=:(‖] ?)- ?[€£¥]? ?\(([0-9]+ ?/ ?[0-9]+)\)", "$1-$2"),
        (r"(?i)(is |[=:(‖] ?)- ?[€£¥]? ?([0-9])", "$1-$2"),
        (r"\((-[0-9]+)\)", "$1"),
    ])
});

/// Such as `(7*10 + 6)`, which some prompts teach a model to write for 76.
static EXPANDED: LazyLock<Regex> = LazyLock::new(|| {
    let term = r"[1-9] ?\* ?(?:10+|0\.0*1)\b";
    pattern(&format!(r"\( ?((?:[1-9] \+ )?{term}(?: ?\+ ?(?:{term}|[1-9]\b))*) ?\)"))
});
static MIXED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(^|[^0-9/.,])(-?)([0-9]{1,9}) +(?:and )?([0-9]{1,2}) ?/ ?([0-9]{1,2})\b")
});

/// Ways to write a number that are not read here. A dash that opens a reply may be a sign or a bullet.
pub static UNREAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)[0-9)] ?(?:\^|π|pi\b|k\b|overline|bar\b)|[⁰¹²³⁴-⁹₀-₉√]|sqrt|\.overline|[0-9]e[-+]?[0-9]|[0-9]:[0-9]|[0-9]-[0-9]+/|\A *- [0-9]|\b(?:and a half|dozen|quarters?|squared|cubed)\b",
    )
});

pub fn plain(reply: &str) -> String {
    let apply = |rules: &Rules, text: String| {
        rules.iter().fold(text, |text, (from, to)| from.replace_all(&text, *to).into_owned())
    };
    let text = apply(&IN_PLAIN_TEXT, plain_text(&apply(&IN_MARKUP, reply.to_owned())));
    let text = EXPANDED.replace_all(&text, |found: &Captures| {
        numbers::evaluate(&found[1]).map_or_else(|| found[0].to_owned(), numbers::written)
    });
    let whole = MIXED.replace_all(&text, |found: &Captures| {
        let value = numbers::evaluate(&format!(
            "{}({} + {}/{})",
            &found[2], &found[3], &found[4], &found[5]
        ));
        value.map_or_else(|| found[0].to_owned(), |value| format!("{}{value}", &found[1]))
    });
    whole.into_owned()
}
