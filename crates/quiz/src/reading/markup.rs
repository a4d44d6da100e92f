//! What Markdown, LaTeX and HTML stand for, as tokens.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::lexer::{BOX_END, BOX_START, Token};

type Texts = &'static [&'static str];

const BREAK: Texts = &["\n"];

/// Tried in order, wherever a token could begin.
const FORMS: [(&str, Texts); 19] = [
    (r"\\(?:q?quad|[,;: ])", &[" "]),
    (r"\n|\\\\|\\[\[\]]|```+[a-z+]*|</?(?:p|br|li|ul|ol|div) ?/?>", BREAK),
    (r"\\(?:begin|end)\{[a-z*]+\}(?:\{[lcr|]+\})?", BREAK),
    (r"(?i)<answer>", &[BOX_START]),
    (r"(?i)</answer>", &[BOX_END]),
    (r"</?(?:b|i|u|em|strong|code)>|\\[()!$]|\\(?:left|right|big|Big|displaystyle|hline)\b", &[]),
    (r#"(?:US|AU|CA|NZ|HK)\\?\$|[$€£₹`"'&\u{200b}\u{feff}\u{fe0f}]|__+"#, &[]),
    (r"[-—]+ ?>|[→⟶➔➝➜↦]|\\(?:to|rightarrow|longrightarrow|mapsto)\b", &["->"]),
    (r"=+>|[⇒⟹]|\\(?:Rightarrow|Longrightarrow|implies)\b", &["=>"]),
    (r"[×·⋅∗✕]|\\(?:times|cdot|ast)|\\\*", &["*"]),
    (r"[÷∕]|\\div", &["/"]),
    (r"!=|=/=|\\neq?\b", &["≠"]),
    (r"\\equiv", &["≡"]),
    (r"\\b?mod", &["mod"]),
    (r"\.\.\.|\\[lc]?dots\b", &["…"]),
    (r"--+", &["-"]),
    (r"==", &["="]),
    (r"²", &["^", "2"]),
    (r"³", &["^", "3"]),
];

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The form of a character that keyboards and word processors vary.
pub fn plain(letter: char) -> char {
    match letter {
        '−' | '–' | '‑' | '‐' => '-',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\n' | '\r' => '\n',
        '、' => ',',
        '。' => '.',
        // Full-width digits and signs, from East Asian keyboards.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(letter) - 0xfee0).unwrap_or(letter),
        _ if letter.is_whitespace() => ' ',
        _ => letter,
    }
}

#[derive(Default)]
pub struct Markup {
    /// What the end of each open brace stands for.
    braces: Vec<Texts>,
    list_numbers: BTreeSet<u32>,
    has_dashes: bool,
}

impl Markup {
    /// If `rest` begins with markup, its length and the tokens that it stands for.
    pub fn take(
        &mut self,
        before: &str,
        rest: &str,
        last: Option<&Token>,
    ) -> Option<(usize, Texts)> {
        static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
            FORMS.iter().map(|(form, _)| pattern(&format!("^(?:{form})"))).collect()
        });
        let starts_line = last.is_none_or(|last| last.text == "\n");
        if let Some(found) = starts_line.then(|| self.line_opening(rest)).flatten() {
            return Some(found);
        }
        if let Some(found) =
            before.ends_with(' ').then(|| self.next_in_line(before, rest)).flatten()
        {
            return Some(found);
        }
        if rest.starts_with(|first: char| first.is_ascii_digit() || first.is_ascii_lowercase()) {
            return None;
        }
        let mut forms = PATTERNS.iter().zip(FORMS);
        forms
            .find_map(|(pattern, (_, texts))| Some((pattern.find(rest)?.len(), texts)))
            .or_else(|| self.group(rest))
            .or_else(|| stars(before, rest, last))
    }

    /// Headings, bullets, the numbers of a list, and rules.
    fn line_opening(&mut self, rest: &str) -> Option<(usize, Texts)> {
        static RESULT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^#### *[-$0-9][^\p{L}\n]*\s*$"));
        static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"^(?:#{1,6} |[*•] |- +[^0-9 ]|(?m:[|: ]*--[-|: ]*$|[|:][-|: ]+$|[=*_]{3,}$))")
        });
        static BEFORE_DIGITS: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^- +[0-9][^\n]*[^0-9.,/\s]"));
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^\(?([0-9]{1,3})[.)](?:\*\*)? +\S"));
        if RESULT.is_match(rest) {
            return Some((4, &["answer", ":"]));
        }
        // Alone before a number, a dash may be a minus sign, unless other lines have one too.
        let is_list = || rest.contains("\n- ") || self.has_dashes;
        if rest.starts_with("- ")
            && (PLAIN.is_match(rest) || BEFORE_DIGITS.is_match(rest) || is_list())
        {
            self.has_dashes = true;
            return Some((2, &[]));
        }
        if let Some(found) = PLAIN.find(rest) {
            return Some((found.len(), &[]));
        }
        // A number that goes on no list may be the answer.
        let digits = NUMBER.captures(rest)?.get(1)?;
        let number: u32 = digits.as_str().parse().ok()?;
        let is_next = number == 1 || self.list_numbers.contains(&number.checked_sub(1)?);
        is_next.then(|| {
            self.list_numbers.insert(number);
            (digits.end() + 1, &[][..])
        })
    }

    /// The `2)` of a list that runs on in one line.
    fn next_in_line(&mut self, before: &str, rest: &str) -> Option<(usize, Texts)> {
        let next = self.list_numbers.last()? + 1;
        let marker = format!("{next}) ");
        let is_unopened = || before.rfind('(') <= before.rfind(')');
        (rest.starts_with(&marker) && is_unopened()).then(|| {
            self.list_numbers.insert(next);
            (marker.len(), BREAK)
        })
    }

    /// LaTeX's commands, and braces.
    fn group(&mut self, rest: &str) -> Option<(usize, Texts)> {
        static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\\[a-zA-Z]+|[_^])? ?\{"));
        const NUMERATOR_END: Texts = &[")", "/", "("];
        if rest.starts_with('}') {
            let closing = self.braces.pop().unwrap_or(&["}"]);
            if closing == NUMERATOR_END && rest.starts_with("}{") {
                self.braces.push(&[")"]);
                return Some((2, closing));
            }
            return Some((1, closing));
        }
        let Some(found) = COMMAND.captures(rest) else {
            // Such as `\gcd`, `\min` and `\%`.
            return rest.starts_with('\\').then_some((1, &[]));
        };
        let (opening, closing): (Texts, Texts) = match found.get(1).map_or("", |name| name.as_str())
        {
            "" => (&["{"], &["}"]),
            "_" => (&["_"], &[]),
            "^" => (&["^", "("], &[")"]),
            r"\boxed" | r"\fbox" => (&[BOX_START], &[BOX_END]),
            r"\frac" | r"\dfrac" | r"\tfrac" => (&["("], NUMERATOR_END),
            r"\xrightarrow" | r"\xlongrightarrow" => (&["-"], &["->"]),
            r"\pmod" => (&["(", "mod"], &[")"]),
            r"\text" | r"\textbf" | r"\textit" | r"\mathrm" | r"\mathbf" | r"\mathit"
            | r"\boldsymbol" | r"\operatorname" | r"\underline" => (&[], &[]),
            _ => return Some((1, &[])),
        };
        self.braces.push(closing);
        Some((found[0].len(), opening))
    }
}

/// Between two operands a star multiplies, and two raise to a power. Others are emphasis.
fn stars(before: &str, rest: &str, last: Option<&Token>) -> Option<(usize, Texts)> {
    let after = rest.trim_start_matches('*');
    let length = Some(rest.len() - after.len()).filter(|&length| length > 0)?;
    let is_digit = |letter: char| letter.is_ascii_digit();
    let follows_number = last.is_some_and(|last| last.number.is_some() || last.text == ")");
    let is_even = before.ends_with(' ') == after.starts_with(' ');
    let next = after.trim_start_matches(' ');
    let is_between = last.is_some_and(|last| follows_number || last.is_word() || last.text == "%")
        && next.starts_with(|next: char| next.is_alphanumeric() || "($-\\.".contains(next))
        && !next.starts_with(". ")
        && next != ".";
    Some((
        length,
        match length {
            1 if is_even && is_between || follows_number && next.starts_with(is_digit) => &["*"],
            2 if is_even && follows_number && next.starts_with(is_digit) => &["^"],
            _ => &[],
        },
    ))
}
