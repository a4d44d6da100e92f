//! Cuts an answer into words, numbers and signs, leaving out list markers and step numbers.

use std::ops::{Index, Range};
use std::sync::LazyLock;

use regex::Regex;

use crate::checkers::plain_text::plain_text;

/// Real answers are far smaller. These limits bound every later pass, and rule out overflow.
const MOST_BYTES: usize = 40_000;
const MOST_TOKENS: usize = 8_000;
pub const LARGEST_NUMBER: u64 = 1_000_000_000_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Number(u64),
    /// Fractional, negative, huge or infinite.
    OddNumber,
    Sign,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: Kind,
    /// In lower case, with one spelling for each sign.
    pub text: String,
    pub written: String,
    /// No space comes before it.
    is_joined: bool,
}

impl Token {
    fn new(kind: Kind, written: &str) -> Self {
        Self { kind, text: written.to_lowercase(), written: written.to_owned(), is_joined: false }
    }

    /// `choices` are separated by spaces. One that ends in `~` is a stem.
    pub fn is(&self, choices: &str) -> bool {
        choices.as_bytes().split(|&byte| byte == b' ').any(|choice| match choice {
            [stem @ .., b'~'] => self.text.as_bytes().starts_with(stem),
            _ => choice == self.text.as_bytes(),
        })
    }

    pub fn number(&self) -> Option<u64> {
        if let Kind::Number(value) = self.kind { Some(value) } else { None }
    }

    pub fn spelled_number(&self) -> Option<u64> {
        (0..).zip(SPELLED.split(' ')).find_map(|(value, word)| (word == self.text).then_some(value))
    }

    pub fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }

    pub fn ends_line(&self) -> bool {
        self.text.is_empty() || self.text == "\n"
    }

    pub fn ends_sentence(&self) -> bool {
        self.ends_line() || self.is(". ; ! ?")
    }
}

/// An index out of range gives an empty token, so parsers may look either way freely.
pub struct Tokens(Vec<Token>);

static NOTHING: Token =
    Token { kind: Kind::Sign, text: String::new(), written: String::new(), is_joined: false };

impl Index<usize> for Tokens {
    type Output = Token;

    fn index(&self, at: usize) -> &Token {
        self.0.get(at).unwrap_or(&NOTHING)
    }
}

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let signs = r"<-+>|-+>|=+>|<-+|-+|\.\.+|\n";
    let numbers = r"[0-9]+(?:\.[0-9]+|(?:,000)+|(?:st|nd|rd|th)\b)?";
    let words = r"\p{L}[\p{L}\p{N}_]*(?:'\p{L}*)?";
    Regex::new(&format!(r"{signs}|[A-Z]{{2,}}[0-9]+\b|{numbers}|{words}|\S"))
        .expect("a valid pattern")
});

impl Tokens {
    /// `None` if the answer is too long.
    pub fn read(answer: &str) -> Option<Self> {
        if answer.len() > MOST_BYTES {
            return None;
        }
        let text = plain_text(answer);
        let mut tokens = Vec::new();
        for found in PIECE.find_iter(&text) {
            push_piece(&mut tokens, &text[..found.start()], found.as_str());
        }
        (tokens.len() <= MOST_TOKENS).then(|| Self(tokens).without_labels().with_spelled_numbers())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn before(&self, at: usize, distance: usize) -> &Token {
        &self[at.wrapping_sub(distance)]
    }

    pub fn has(&self, choices: &str) -> bool {
        self.has_within(0..self.len(), choices)
    }

    pub fn has_within(&self, mut range: Range<usize>, choices: &str) -> bool {
        range.any(|at| self[at].is(choices))
    }

    pub fn has_pair(&self, first: &str, second: &str) -> bool {
        (0..self.len()).any(|at| self[at].is(first) && self[at + 1].is(second))
    }

    /// Whether this is the comma of `4,5` or `1,500`, which may be one number or two.
    pub fn is_comma_in_number(&self, at: usize) -> bool {
        let is_digits = |token: &Token| token.number().is_some();
        self[at].is(",")
            && is_digits(self.before(at, 1))
            && is_digits(&self[at + 1])
            && self[at + 1].is_joined
    }

    /// The dash of `a -6` may be a sign.
    pub fn may_be_negative(&self, at: usize) -> bool {
        self[at].is_joined && self.before(at, 1).is("-") && !self.before(at, 1).is_joined
    }

    /// The first place from `at` that holds none of `choices`, within a short reach.
    pub fn skip(&self, at: usize, choices: &str) -> usize {
        (at..at + 8).find(|&next| !self[next].is(choices)).unwrap_or(at + 8)
    }

    /// The stretches between the tokens that `is_end` picks.
    pub fn split(&self, is_end: fn(&Token) -> bool) -> Vec<Range<usize>> {
        let mut start = 0;
        let ends = (0..=self.len()).filter(|&at| is_end(&self[at]));
        ends.map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
    }

    /// "Two units" and "capacity two" are numbers, but "one path" and "the second one" are not.
    fn with_spelled_numbers(mut self) -> Self {
        for at in 0..self.len() {
            let (previous, next) = (self.before(at, 1), &self[at + 1]);
            let is_quantity = self[self.skip(at + 1, "more")].is("unit units")
                || previous.is("capacity") && !next.is("edge edges")
                || (at == 0 || previous.is("is of = :")) && next.ends_sentence();
            let is_meant = |&value: &u64| is_quantity || value > 2 && next.ends_sentence();
            if let Some(value) = self[at].spelled_number().filter(is_meant) {
                self.0[at].kind = Kind::Number(value);
            }
        }
        self
    }

    /// A number is a label only if it counts on from the last one: "10. Because" is an answer.
    fn without_labels(self) -> Self {
        let mut kept: Vec<Token> = Vec::new();
        let (mut last_label, mut open_brackets, mut at) = (0, 0_usize, 0);
        while at < self.len() {
            let (token, next) = (&self[at], &self[at + 1]);
            let starts_line = kept.last().is_none_or(Token::ends_line);
            let label = token.number().filter(|&number| number <= last_label + 1);
            let noun = if self.before(at, 1).is("#") { 2 } else { 1 };
            let follows_noun = self.before(at, noun).is(NUMBERED_THINGS)
                && !self.before(at, noun + 1).is("this that the each per every");
            let is_marker = label.is_some_and(|number| number > 0)
                && (starts_line && next.is(".") && !self[at + 2].ends_line()
                    || next.is(")") && open_brackets == 0);
            let is_bracketed_marker = starts_line
                && token.is("(")
                && next.number().is_some_and(|number| number <= last_label + 1)
                && self[at + 2].is(")");
            if is_bracketed_marker {
                last_label += 1;
                at += 2;
            } else if let Some(label) = label.filter(|_| is_marker || follows_noun) {
                last_label = last_label.max(label);
                at += usize::from(is_marker && (!follows_noun || next.is(")")));
            } else if !(starts_line && token.is("- >")) {
                match token.text.as_str() {
                    "(" | "[" => open_brackets += 1,
                    ")" | "]" => open_brackets = open_brackets.saturating_sub(1),
                    _ => {}
                }
                kept.push(token.clone());
            }
            at += 1;
        }
        Self(kept)
    }
}

const SPELLED: &str = "zero one two three four five six seven eight nine ten eleven twelve \
    thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty";
const NUMBERED_THINGS: &str = "step iteration iter round path augmentation route phase pass";

fn push_piece(tokens: &mut Vec<Token>, before: &str, piece: &str) {
    let sign = |text| Token::new(Kind::Sign, text);
    let token = match piece.as_bytes() {
        b"'" | b"\"" | b"_" => return,
        [b'<', .., b'>'] => sign("<->"),
        [b'-', .., b'>'] => sign("->"),
        [b'=', .., b'>'] => sign("=>"),
        [b'<', b'-', ..] => sign("<-"),
        [b'-', ..] => sign("-"),
        [b'.', b'.', ..] => sign("..."),
        _ if piece == "…" => sign("..."),
        _ if piece == "↔" => sign("<->"),
        _ if piece == "∞" => Token::new(Kind::OddNumber, piece),
        [b'0'..=b'9', .., b'a'..=b'z'] => Token::new(Kind::Word, piece),
        [b'0'..=b'9', ..] => {
            let is_negative = ["= -", "=-", "is -"].iter().any(|end| before.ends_with(end));
            let value = piece.trim_end_matches(".0").replace(',', "").parse().ok();
            let value = value.filter(|&value| value <= LARGEST_NUMBER && !is_negative);
            Token::new(value.map_or(Kind::OddNumber, Kind::Number), piece)
        }
        // Such as `ABD7`.
        [b'A'..=b'Z', b'A'..=b'Z', .., b'0'..=b'9'] => {
            let letters = piece.trim_end_matches(|letter: char| letter.is_ascii_digit());
            tokens.push(Token::new(Kind::Word, letters));
            return push_piece(tokens, "", &piece[letters.len()..]);
        }
        _ if piece.starts_with(char::is_alphabetic) => {
            // A closing quote is no prime.
            let word = if before.ends_with('\'') { piece.trim_end_matches('\'') } else { piece };
            Token::new(Kind::Word, &word.chars().filter_map(level_letter).collect::<String>())
        }
        _ => sign(piece),
    };
    tokens.push(Token { is_joined: !before.ends_with(char::is_whitespace), ..token });
}

/// Makes `v_1` and `v₁` the same name as `v1`.
fn level_letter(letter: char) -> Option<char> {
    match letter {
        '_' => None,
        'ᵢ' => Some('i'),
        '₀'..='₉' => char::from_digit(u32::from(letter) - u32::from('₀'), 10),
        _ => Some(letter),
    }
}
