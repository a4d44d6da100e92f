//! `phrase`: whether a reply gives a few expected words, or the right choice.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::prose::Vocabulary;
use super::{Checked, Finding, Setting, excerpt, pattern};
use crate::reading::{Needs, Reading, Token, lex};
use crate::{Result, ensure, numbers};

#[derive(Deserialize)]
pub struct PhraseParams {
    expected: Value,
    /// Any other of these is certainly wrong.
    #[serde(default)]
    choices: Vec<String>,
}

impl PhraseParams {
    fn expected(&self) -> String {
        self.expected.as_str().map_or_else(|| self.expected.to_string(), str::to_owned)
    }
}

/// Without hyphens between words, commas or a last stop, and with numbers in digits.
fn words(tokens: &[Token]) -> Vec<String> {
    let is_hyphen = |at: usize| {
        at > 0 && tokens[at].text == "-" && tokens.get(at + 1).is_some_and(Token::is_word)
    };
    let kept = (0..tokens.len())
        .filter(|&at| !is_hyphen(at) && tokens[at].text != "," && !tokens[at].ends_sentence());
    let word = |token: &Token| match (&token.number, token.text.as_bytes()) {
        (None, _) | (_, [b'0', b'0'..=b'9', ..]) => token.text.clone(),
        (Some(value), _) => numbers::written(value),
    };
    kept.map(|at| word(&tokens[at])).collect()
}

/// The signs that tokens do not keep, though `O(n!)` and `f'(x)` turn on them.
fn signs(text: &str) -> Vec<&str> {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[!$€£₹&=]|['’]\B"));
    SIGN.find_iter(text).map(|sign| sign.as_str()).collect()
}

/// All of the line from a result's first token on, with any sign that touches that.
fn as_typed<'a>(reply: &'a str, result: &[Token]) -> &'a str {
    let before = &reply[..result.first().map_or(0, |first| first.span.start)];
    let start = before.trim_end_matches(|sign| "$€£₹&".contains(sign)).len();
    reply[start..].lines().next().unwrap_or_default().trim()
}

fn without_opening(words: &[String]) -> &[String] {
    let openings = ["it", "is", "it's", "its", "the", "a", "an"];
    let start = words.iter().position(|word| !openings.contains(&word.as_str()));
    &words[start.unwrap_or(0)..]
}

/// Other words may mean the same, unless the question itself sets them against the key's.
fn is_plainly_other(given: &[String], key: &[String], question: &Vocabulary) -> bool {
    let is_number = |word: &String| numbers::parse(word).is_some();
    let is_contrast = |(own, right): (&String, &String)| {
        own == right
            || is_number(own) && is_number(right)
            || question.has(own)
                && question.has(right)
                && !right.starts_with(own.as_str())
                && !own.starts_with(right.as_str())
    };
    let is_reordered = given.iter().all(|word| key.contains(word));
    given.len() == key.len()
        && given.iter().zip(key).all(is_contrast)
        && !is_reordered
        && (key.len() > 1
            || is_number(&key[0]) && numbers::parse(&key[0]) != numbers::parse(&given[0]))
}

pub fn stated(params: &PhraseParams, reply: &str) -> Option<String> {
    let (given, length) = (words(&lex(reply)), words(&lex(&params.expected())).len());
    let unboxed: Vec<String> =
        given.into_iter().filter(|word| word.contains(char::is_alphanumeric)).collect();
    Some(unboxed.get(unboxed.len().checked_sub(length)?..)?.join(" "))
}

pub fn check(params: &PhraseParams, reply: &str, setting: Setting<'_>) -> Result<Checked> {
    let expected = params.expected();
    let key = words(&lex(&expected));
    ensure(!key.is_empty() && !params.expected.is_null(), || {
        "the checker `phrase` needs `expected`, with at least one word".into()
    })?;
    ensure(params.choices.is_empty() || params.choices.contains(&expected), || {
        format!("the key `{expected}` is none of the `choices`")
    })?;
    let question = Vocabulary::of(setting.prompt);
    let mut reading = Reading::new(lex(reply));
    let is_right = reading.declared(|tokens| {
        let (given, typed) = (words(tokens), as_typed(reply, tokens));
        let alike = params.choices.iter().filter(|choice| words(&lex(choice)) == given);
        match alike.collect::<Vec<_>>()[..] {
            [] => {}
            [only] if signs(only) == signs(typed) => return Some(given == key),
            ref several => {
                return several.iter().find(|one| **one == typed).map(|one| **one == expected);
            }
        }
        // Asked to write a number in words, one must not give it back in digits.
        let is_given = |token: &Token| token.number.as_ref().is_some_and(|n| question.gives(n));
        let is_echo = tokens.iter().any(|token| is_given(token) && !token.is_word())
            && !expected.contains(|letter: char| letter.is_ascii_digit());
        // In "A minor", that is no article.
        let bare_key = if expected.starts_with("A ") { &key } else { without_opening(&key) };
        if given == key || without_opening(&given) == bare_key {
            return (signs(typed) == signs(&expected) && !is_echo).then_some(true);
        }
        is_plainly_other(without_opening(&given), bare_key, &question).then_some(false)
    });
    let right = format!("the answer is “{}”", excerpt(&expected));
    let has_key = words(&reading.tokens).windows(key.len()).any(|window| window == key);
    let finding = match is_right {
        Some(true) => {
            Finding::proved(Needs::Result, 2, format!("“{}” is right", excerpt(&expected)))
        }
        Some(false) => Finding::proved(Needs::Result, 0, right),
        None if has_key => Finding::hint(2, format!("{right}, which it has among other words")),
        None if reading.is_no_attempt() => return Ok(Checked::without_result(reading, &right)),
        None => Finding::hint(0, format!("{right}, unless this means the same")),
    };
    Ok(Checked { coverage: reading.coverage(), finding })
}
