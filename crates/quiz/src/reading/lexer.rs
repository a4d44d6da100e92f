//! Text as tokens, the same whether it was typed plainly or in Markdown, LaTeX or HTML.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::markup::{self, Markup};
use crate::numbers::{self, Exact};

pub const BOX_START: &str = "⟦";
pub const BOX_END: &str = "⟧";
/// In bytes. A longer answer goes to a person.
const LONGEST_TEXT: usize = 100_000;
/// No number in words is longer.
const LONGEST_NUMBER: usize = 60;

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    /// In lower case. Arrows are `->`, products `*`, quotients `/` and line ends `\n`.
    pub text: String,
    /// Its value, if it is a number in digits or in words. Only words carry a sign.
    pub number: Option<Exact>,
    /// Its bytes in the answer.
    pub span: Range<usize>,
    /// No space comes before it.
    pub is_joined: bool,
}

impl Token {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphabetic)
    }

    pub fn is_letter(&self) -> bool {
        matches!(self.text.as_bytes(), [b'a'..=b'z'])
    }

    pub fn ends_sentence(&self) -> bool {
        matches!(self.text.as_str(), "\n" | "." | "!")
    }

    /// In much of the world, `1.500` is 1500.
    pub fn may_be_thousands(&self) -> bool {
        let parts = self.text.split_once('.').filter(|_| self.number.is_some());
        parts.is_some_and(|(whole, places)| whole.len() <= 3 && whole != "0" && places.len() == 3)
    }

    pub fn is_box_edge(&self) -> bool {
        self.text == BOX_START || self.text == BOX_END
    }
}

/// Nothing past the end.
pub fn text_at(tokens: &[Token], at: usize) -> &str {
    tokens.get(at).map_or("", |token| &token.text)
}

/// Commas between digits set off thousands.
pub fn lex(text: &str) -> Vec<Token> {
    lex_grouping_if(text, &|_| true)
}

/// `is_one_number` is given the digits of a text such as `391,299`, which may also be a pair.
pub fn lex_grouping_if(text: &str, is_one_number: &dyn Fn(&str) -> bool) -> Vec<Token> {
    if text.len() > LONGEST_TEXT {
        // No grammar knows this token, so all of the text stays unread.
        return vec![Token {
            text: "\0".into(),
            number: None,
            span: 0..text.len(),
            is_joined: false,
        }];
    }
    // Each byte's place in `text`, since the plain form of a character may be shorter.
    let (mut plain, mut origin) = (String::new(), Vec::new());
    for (at, letter) in text.char_indices() {
        plain.push(markup::plain(letter));
        origin.resize(plain.len(), at);
    }
    origin.push(text.len());
    let mut lexer = Lexer {
        text: &plain,
        at: 0,
        tokens: Vec::new(),
        is_joined: false,
        markup: Markup::default(),
    };
    while lexer.at < plain.len() {
        lexer.step(is_one_number);
    }
    for token in &mut lexer.tokens {
        token.span = origin[token.span.start]..origin[token.span.end];
    }
    with_spelt_numbers(lexer.tokens)
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    is_joined: bool,
    markup: Markup,
}

impl Lexer<'_> {
    fn step(&mut self, is_one_number: &dyn Fn(&str) -> bool) {
        static WORD: LazyLock<Regex> =
            LazyLock::new(|| markup::pattern(r"^\p{Alphabetic}+(?:'(?:s|t|d|m|ll|re|ve)\b)?"));
        let (before, rest) = self.text.split_at(self.at);
        if rest.starts_with(' ') {
            (self.at, self.is_joined) = (self.at + 1, false);
        } else if let Some((length, texts)) = self.markup.take(before, rest, self.tokens.last()) {
            texts.iter().for_each(|text| self.push(text, length));
            self.at += length;
        } else if let Some((length, digits)) = self.digits(rest, is_one_number) {
            self.push(&digits, length);
            self.at += length;
        } else {
            let sign = rest.chars().next().map_or(1, char::len_utf8);
            let length = WORD.find(rest).map_or(sign, |word| word.len());
            self.push(&rest[..length].to_lowercase(), length);
            self.at += length;
        }
    }

    /// How much of `rest` is one number, and that without its commas.
    fn digits(&self, rest: &str, is_one_number: &dyn Fn(&str) -> bool) -> Option<(usize, String)> {
        static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
            markup::pattern(
                r"^([1-9][0-9]{0,2}(?:(?:,|\{,\}|\\,|,\\!)[0-9]{3}){1,300})(\.[0-9]+)?([0-9]?)",
            )
        });
        static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
            markup::pattern(r"^(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3}\b)?")
        });
        let is_full_stop = rest.starts_with('.')
            && self.is_joined
            && self.tokens.last().is_some_and(|last| last.is_word() || last.number.is_some());
        let plain = PLAIN.find(rest).filter(|_| !is_full_stop)?;
        if let Some(found) = GROUPED.captures(rest).filter(|found| found[3].is_empty()) {
            let whole: String = found[1].chars().filter(char::is_ascii_digit).collect();
            if is_one_number(&whole) {
                return Some((
                    found[0].len(),
                    whole + found.get(2).map_or("", |part| part.as_str()),
                ));
            }
        }
        Some((plain.len(), plain.as_str().to_owned()))
    }

    fn push(&mut self, text: &str, length: usize) {
        let is_repeated_break =
            text == "\n" && self.tokens.last().is_none_or(|last| last.text == "\n");
        if text != " " && !is_repeated_break {
            let (span, is_joined) = (self.at..self.at + length, self.is_joined);
            let number = numbers::decimal(text);
            self.tokens.push(Token { text: text.to_owned(), number, span, is_joined });
        }
        self.is_joined = !text.trim().is_empty();
    }
}

/// Makes one token of `twenty-two`, and of `1.2 million`.
fn with_spelt_numbers(tokens: Vec<Token>) -> Vec<Token> {
    let (mut merged, mut at) = (Vec::with_capacity(tokens.len()), 0);
    while at < tokens.len() {
        let is_hyphen = |&place: &usize| {
            tokens[place].text == "-"
                && tokens[place].is_joined
                && tokens.get(place + 1).is_some_and(|next| next.is_joined && next.is_word())
        };
        let places = (at..tokens.len()).filter(|place| *place == at || !is_hyphen(place));
        let read = |count: usize| {
            let words: Vec<&str> = places.clone().take(count).map(|at| &*tokens[at].text).collect();
            numbers::read_start(&words)
        };
        // In "ten minus three", that word is an operator.
        let may_begin = tokens[at].text != "minus"
            && (tokens[at].is_word() || tokens.get(at + 1).is_some_and(Token::is_word));
        match may_begin.then(|| read(3).and_then(|_| read(LONGEST_NUMBER))).flatten() {
            Some((value, used)) => {
                let last = places.clone().take(used).last().unwrap_or(at);
                let words: Vec<&str> = places.take(used).map(|at| &*tokens[at].text).collect();
                let span = tokens[at].span.start..tokens[last].span.end;
                merged.push(Token {
                    text: words.join(" "),
                    number: Some(value),
                    span,
                    ..tokens[at].clone()
                });
                at = last + 1;
            }
            None => {
                merged.push(tokens[at].clone());
                at += 1;
            }
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_the_mathematics_stays() {
        for (written, plain) in [
            (r"\( 946 = 2 \times 462 + 22 \)", "946 = 2 * 462 + 22"),
            (r"**GCD** is $\boxed{22}$", "gcd is ⟦ 22 ⟧"),
            (r"s \xrightarrow{7} u → t—>v", "s - 7 -> u -> t -> v"),
            (r"\gcd(4{,}088, 73) \text{ and } 9 \bmod 2", "gcd ( 4088 , 73 ) and 9 mod 2"),
            ("* 2*3*4 is *not* 2**3", "2 * 3 * 4 is not 2 ^ 3"),
            ("1. US$4.50\n2) １２", "4.50 \n 12"),
            ("3. Then", "3 . then"),
        ] {
            assert_eq!(
                Vec::from_iter(lex(written).into_iter().map(|token| token.text)).join(" "),
                plain
            );
        }
    }

    #[test]
    fn a_span_is_of_the_text_as_it_was_written() {
        let text = "“Twenty-two” − １";
        let spans = Vec::from_iter(lex(text).into_iter().map(|token| &text[token.span]));
        assert_eq!(spans, ["Twenty-two", "−", "１"]);
    }
}
