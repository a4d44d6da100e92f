//! The words that are known in an open problem: the question's own, and those of any working.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crate::numbers::Exact;
use crate::reading::{Terminals, Token, lex};

/// Each list of `words.txt`, by its name.
static LISTS: LazyLock<HashMap<&str, HashSet<&str>>> = LazyLock::new(|| {
    let lists =
        include_str!("words.txt").split("\n[").skip(1).filter_map(|list| list.split_once(']'));
    let words = |text: &'static str| {
        text.lines().filter(|line| !line.starts_with("//")).flat_map(str::split_whitespace)
    };
    lists.map(|(name, text)| (name, words(text).collect())).collect()
});

const MEASURES: [&str; 5] = ["time", "length", "mass", "volume", "money"];

#[derive(Default)]
pub struct Vocabulary {
    /// Every stem of every word of the question.
    words: HashSet<String>,
    /// The words of its last sentences, from "how" or "what" on.
    asked: Vec<String>,
    numbers: Vec<Exact>,
    /// Its capitalised words that are in no list.
    names: HashSet<String>,
}

/// The word, and what it may be a form of.
fn stems(word: &str) -> impl Iterator<Item = String> {
    const ENDINGS: [(&str, &str); 11] = [
        ("", ""),
        ("'s", ""),
        ("s", ""),
        ("es", ""),
        ("ies", "y"),
        ("ed", ""),
        ("ed", "e"),
        ("ied", "y"),
        ("ing", ""),
        ("ing", "e"),
        ("ly", ""),
    ];
    let stems = ENDINGS.iter().filter_map(move |(ending, stem_ending)| {
        let stem = word.strip_suffix(ending).filter(|stem| ending.is_empty() || stem.len() > 1)?;
        Some(format!("{stem}{stem_ending}"))
            .filter(|stem| ending.is_empty() || stem.len() > 2 || *ending == "'s")
    });
    stems.flat_map(|stem| {
        let undoubled = matches!(stem.as_bytes(), [_, .., a, b] if a == b && a.is_ascii())
            .then(|| stem[..stem.len() - 1].to_owned());
        [Some(stem), undoubled].into_iter().flatten()
    })
}

pub fn is_listed(list: &str, word: &str) -> bool {
    stems(word).any(|stem| LISTS[list].contains(stem.as_str()))
}

/// What a unit measures.
pub fn measure(word: &str) -> Option<&'static str> {
    MEASURES.into_iter().find(|measure| is_listed(measure, word))
}

/// One name for each unit.
fn in_full(unit: &str) -> Option<String> {
    let stem =
        stems(unit).find(|stem| MEASURES.iter().any(|kind| LISTS[kind].contains(&**stem)))?;
    let spellings = LISTS["spellings"].iter().filter_map(|pair| pair.split_once('='));
    let mut full = spellings.filter(|(short, _)| *short == stem).map(|(_, full)| full.to_owned());
    Some(full.next().unwrap_or_else(|| stem.replace("tre", "ter")))
}

impl Vocabulary {
    pub fn of(question: &str) -> Self {
        let tokens = lex(question);
        let asking = tokens
            .iter()
            .rposition(|token| ["how", "what", "calculate", "find"].contains(&&*token.text));
        let is_name = |token: &&Token| {
            question[token.span.clone()].starts_with(char::is_uppercase)
                && token.number.is_none()
                && !token.text.ends_with("day")
                && !LISTS.keys().any(|list| is_listed(list, &token.text))
        };
        let names = tokens.iter().filter(is_name).map(|token| token.text.trim_end_matches("'s"));
        Self {
            names: names.map(str::to_owned).collect(),
            words: tokens.iter().flat_map(|token| stems(&token.text)).collect(),
            asked: tokens[asking.unwrap_or(0)..].iter().map(|token| token.text.clone()).collect(),
            numbers: tokens.into_iter().filter_map(|token| token.number).collect(),
        }
    }

    pub fn gives(&self, number: &Exact) -> bool {
        self.numbers.contains(number)
    }

    pub fn has(&self, word: &str) -> bool {
        stems(word).any(|stem| self.words.contains(&stem))
    }

    /// Whether the question asks in some other unit, or has only other units of this measure.
    pub fn asks_other_unit(&self, unit: &str) -> bool {
        if ["%", "percent", "cent", "cents"].contains(&unit) {
            let names: &[&str] = if unit.starts_with('c') {
                &["cent", "penny"]
            } else {
                &["%", "percent", "percentage"]
            };
            return !self.words.is_empty() && !names.iter().any(|name| self.has(name));
        }
        let Some(kind) = measure(unit).filter(|kind| *kind != "money") else { return false };
        let is_same = |word: &&String| in_full(word) == in_full(unit);
        // As in "how many minutes" and "in minutes", but not "in 3 weeks".
        let named = self.asked.windows(2).filter(|pair| match &*pair[0] {
            "many" => measure(&pair[1]).is_some(),
            "in" => measure(&pair[1]) == Some(kind),
            _ => false,
        });
        let mut rivals: Vec<&String> = named.map(|pair| &pair[1]).collect();
        if rivals.is_empty() {
            rivals.extend(
                self.words.iter().filter(|word| word.len() > 1 && measure(word) == Some(kind)),
            );
        }
        !rivals.is_empty() && !rivals.iter().any(is_same)
    }

    /// Whether it names someone else than those whom the question asks about, or turns them round.
    pub fn names_another(&self, sentence: &[Token]) -> bool {
        let name = |word: &str| self.names.get(word.trim_end_matches("'s"));
        let asked: Vec<_> = self.asked.iter().filter_map(|word| name(word)).collect();
        let named = sentence.iter().filter_map(|token| name(&token.text));
        let places: Option<Vec<_>> =
            named.map(|one| asked.iter().position(|other| *other == one)).collect();
        !asked.is_empty() && !places.is_some_and(|places| places.is_sorted())
    }

    /// A noun, verb or adjective. The question cannot lend one that negates, compares or scales.
    pub fn is_content(&self, token: &Token) -> bool {
        let word = token.text.as_str();
        let is_own = self.has(word) && !word.ends_with("n't");
        token.is_word()
            && token.number.is_none()
            && !LISTS["operators"].contains(word)
            && !LISTS["links"].contains(word)
            && (is_own
                || is_listed("content", word)
                || is_listed("things", word)
                || measure(word).is_some())
    }

    fn is_working(&self, token: &Token) -> bool {
        let word = token.text.as_str();
        token.number.is_some()
            || token.is_letter()
            || self.is_content(token)
            || self.has(word) && word != "?"
            || LISTS["links"].contains(word)
            || is_listed("working", word)
    }
}

impl Terminals for Vocabulary {
    fn take(&self, name: &str, tokens: &[Token], at: usize) -> Option<usize> {
        let token = tokens.get(at)?;
        let holds = match name {
            "content" => self.is_content(token),
            "length" => measure(&token.text) == Some("length"),
            "link" => LISTS["links"].contains(token.text.as_str()),
            "working" => self.is_working(token),
            // With no subject, these tell the reader to change the code.
            "technical" if ["replace", "swap"].contains(&&*token.text) => {
                at > 0
                    && ["we", "and", "to", "repeatedly", "comment"].contains(&&*tokens[at - 1].text)
            }
            "technical" => is_listed("technical", &token.text),
            "given" => token.number.as_ref().is_some_and(|number| self.gives(number)),
            // A word such as "more" or "off" changes nothing where the question asks in it.
            "asked" => {
                LISTS["comparisons"].contains(token.text.as_str())
                    && self.asked.contains(&token.text)
            }
            _ => return ().take(name, tokens, at),
        };
        holds.then_some(at + 1)
    }
}
