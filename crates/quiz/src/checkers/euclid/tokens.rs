//! Splits an answer into numbers, words and signs, with one spelling for each notion.

use std::sync::LazyLock;

use regex::Regex;

use super::numerals::{join_thousands, spelled_number, tens_in_digits};
use crate::checkers::plain_text::plain_text;

/// No honest answer comes near this many bytes, and it bounds all later work.
const LONGEST_ANSWER: usize = 50_000;
pub const LARGEST_NUMBER: i64 = 1_000_000_000_000;

#[derive(Debug, Clone, PartialEq)]
pub enum Token {
    Number(i64),
    /// A decimal, a huge number, or digits of another script.
    OtherNumber,
    /// A word in lower case, a sign, or a line break.
    Text(String),
}

/// Reading past either end is harmless: it finds a line break.
pub struct Tokens(pub Vec<Token>);

impl Tokens {
    /// `4,088` is one number if it is at most `largest_grouped`, and otherwise a pair.
    pub fn read(answer: &str, largest_grouped: i64) -> Option<Self> {
        (answer.len() <= LONGEST_ANSWER).then(|| {
            let mut text = tens_in_digits(plain_text(answer).to_lowercase());
            for (pattern, replacement) in SPELLINGS.iter() {
                text = pattern.replace_all(&text, *replacement).into_owned();
            }
            split(&without_numbering(&text), largest_grouped).normalised()
        })
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Any number reads as `#`.
    pub fn text(&self, at: usize) -> &str {
        match self.0.get(at) {
            Some(Token::Text(text)) => text,
            Some(_) => "#",
            None => "\n",
        }
    }

    pub fn before(&self, at: usize) -> &str {
        self.text(at.wrapping_sub(1))
    }

    pub fn number(&self, at: usize) -> Option<i64> {
        match self.0.get(at) {
            Some(Token::Number(value)) => Some(*value),
            _ => None,
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|at| self.text(at))
    }

    pub fn mentions(&self, words: &str) -> bool {
        self.texts().any(|text| is_among(text, words))
    }

    fn normalised(&self) -> Self {
        let mut kept = Self(Vec::new());
        let mut open_brackets = 0_usize;
        let mut has_side_note = false;
        for (at, token) in self.0.iter().enumerate() {
            let (last, text, next) = (kept.before(kept.len()), self.text(at), self.text(at + 1));
            open_brackets += usize::from(text == "(");
            // A label within a line, as in "72 2) 468".
            let is_numbering = open_brackets == 0
                && next == ")"
                && self.number(at).is_some_and(|label| label < 20)
                && !ends_sentence(self.text(at + 2));
            open_brackets = open_brackets.saturating_sub(usize::from(text == ")"));
            let joins_numbers = is_among(last, "# )") && is_among(next, "# (");
            // A line that starts with "=" continues the one before, but not a note at its side.
            let is_continued = is_among(next, "= ->") && !has_side_note;
            has_side_note = text != "\n" && (has_side_note || is_among(text, "because as"));
            let is_filler = is_numbering
                || (text == "boxed" && is_among(last, "+ * -"))
                || is_among(text, FILLERS)
                || (text == "a" && is_word(next) && !is_among(next, "mod and is by b"))
                || (text == "\n" && (last == "\n" || is_continued))
                || (text == "#"
                    && last != "="
                    && is_among(next, COUNTED)
                    && !self.is_heading(at + 1));
            if is_filler {
                continue;
            }
            kept.0.push(match spelled_number(text) {
                Some(value) if next == "times" => Token::Number(value),
                Some(value) if is_among(last, BEFORE_VALUE) && ends_value(next) => {
                    Token::Number(value)
                }
                _ if is_among(text, "x times") && joins_numbers => Token::Text("*".into()),
                _ => token.clone(),
            });
        }
        kept
    }

    fn is_heading(&self, at: usize) -> bool {
        is_among(self.text(at + 1), ": =")
    }
}

const FILLERS: &str = "the an we i you u just simply exactly indeed now \" ' _ ⌊ ⌋ \
                       lfloor rfloor floor ✓ ✔ ✅ \u{fe0f} checkmark";
const COUNTED: &str = "steps divisions iterations numbers integers";
const BEFORE_VALUE: &str = "is = : of remainder leaves so gcd answer its not reaches becomes \n";

/// `words` are separated by single spaces.
pub fn is_among(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| word == text)
}

pub fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
}

pub fn ends_sentence(text: &str) -> bool {
    is_among(text, ". ! ? \n")
}

/// Whether a number before this stands on its own, as opposed to counting or starting something.
pub fn ends_value(text: &str) -> bool {
    ends_sentence(text) || is_among(text, ", ; : ) ( ] | -- - because and so which as")
}

static SPELLINGS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    [
        (r"(?m)^[ >]*(?:[-+] +)?", ""),
        (r"^\s*(?:question|problem|q) ?\d[:.)]\s", ""),
        (r"\b(?:greatest|highest|largest) common (?:divisor|factor|denominator)\b", "gcd"),
        (r"\b(?:gdc|gcf|hcf|euclid)\(", "gcd("),
        (r"\b(?:gdc|gcf|hcf)\b|\bg\.c\.d\b\.?", "gcd"),
        (r"\b(?:ggt|pgcd|mcd|mdc|ggd|nwd|нод)\b|最大公[约約因]数", " gcd "),
        (r"gcd +(?:(?:ist|est|es|é)\b|是|为)", "gcd is "),
        (r"gcd \(gcd\)", "gcd"),
        (r"(?m)\b(into \d+) exactly( ?[.,;]|$)", "$1 evenly$2"),
        (r"\b(?:last|final) (?:non-? ?zero) (?:remainder|value|number|one|divisor)\b", "lastnonzero"),
        (r"\b(?:step|iteration|round|call|case|example|attempt) ?#?\d{1,2} ?(?:[:.)]|-+ |(?m:$))", " ; "),
        (r"\b(?:in|from|at|to|after|repeat) (?:step|equation|line) \(?\d{1,2}\b\)?", " "),
        (r"\b\d+(?:st|nd|rd|th)\b", "nth"),
        (r"(\p{L})(?:_\d+|[₀-₉]+)", "$1"),
        (r"\b([a-z])\d( ?=)", "$1$2"),
        (r"\bdivided by\b|//", " / "),
        (r"\bmultiplied by\b", " * "),
        (r"\bminus\b", " - "),
        (r"\bplus\b", " + "),
        (r"%|\bmodulo\b", " mod "),
        (r"\b(?:no|without a|without any|without) remainder\b", "remainder 0"),
        (r"\bnothing (?:is )?(?:left over|left|remains)\b|\bleaves nothing\b", "remainder 0"),
        (r"\bleft ?over\b", "left"),
        (r"\bonce\b([,.]| with| and| leaving| r)", "1 times$1"),
        (r"^\s*(?:nope|nah)\b", "no"),
        (r"\btwice\b", "2 times"),
        (r"\b(?:is equal to|equals)\b", "is"),
        (r"n't\b|\b(?:isnt|doesnt|dont|cant|cannot|wont|arent)\b", " not"),
        (r"\b(it|that|let)'s\b", "${1}s"),
        (r"\b(?:bc|b/c|cuz|cause|since)\b", "because"),
        (r"\b(?:therefore|thus|hence)\b,?|\bso,|∴", " so "),
        (r"\b(?:exactly|just|precisely) one (pair|solution|such)\b", "unique $1"),
        (r"\bcounter[- ]example", "counterexample"),
        (r"\b(?:e\.g|i\.e)\b\.?", " "),
        (r"!=|=/=", "≠"),
        (r"=+>|-+>", "->"),
        (r"==|:=", "="),
        (r"²", "^2"),
        (r"³", "^3"),
    ]
    .map(|(pattern, replacement)| (Regex::new(pattern).expect("a valid pattern"), replacement))
    .into()
});

/// Only numbers that count up are labels, so that the answer `22. It divides both` keeps its 22.
fn without_numbering(text: &str) -> String {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:\(?(\d{1,2})(?:[.:] |\))( *\S)|\| *(\d{1,2}) *(\|))")
            .expect("a valid pattern")
    });
    let mut expected = 1;
    let lines = text.lines().map(|line| {
        let label = LABEL.captures(line).and_then(|found| {
            let number: u32 = found.get(1).or(found.get(3))?.as_str().parse().ok()?;
            Some((number, found.get(2).or(found.get(4))?.start()))
        });
        match label {
            Some((number, rest)) if number <= 1 || number == expected => {
                expected = number + 1;
                line.get(rest..).unwrap_or(line)
            }
            _ => line,
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn split(text: &str, largest_grouped: i64) -> Tokens {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[0-9]+\.[0-9]+|[0-9]+(?:,[0-9]+)*|\p{L}+|->|<-|--+|\.\.+|\n|\S")
            .expect("a valid pattern")
    });
    let mut tokens = Vec::new();
    for piece in PIECE.find_iter(text).map(|found| found.as_str()) {
        if !piece.starts_with(char::is_numeric) {
            tokens.push(Token::Text(synonym(piece).into()));
            continue;
        }
        for (index, digits) in join_thousands(piece, largest_grouped).iter().enumerate() {
            if index > 0 {
                tokens.push(Token::Text(",".into()));
            }
            let value = digits.parse().ok().filter(|value| *value <= LARGEST_NUMBER);
            tokens.push(value.map_or(Token::OtherNumber, Token::Number));
        }
    }
    Tokens(tokens)
}

fn synonym(word: &str) -> &str {
    match word {
        "r" | "rem" | "rest" | "rmd" | "remainer" | "reminder" => "remainder",
        "ans" => "answer",
        "dividing" => "divide",
        "subtracting" => "subtract",
        "leaving" | "leave" => "leaves",
        "giving" | "yields" | "give" => "gives",
        "time" => "times",
        "&" => "|",
        // It starts a comment, and must not pass for a number.
        "#" => ";",
        "…" => "...",
        _ if word.starts_with("--") => "--",
        _ if word.starts_with("..") => "...",
        _ => word,
    }
}
