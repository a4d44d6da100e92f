//! Finds the value that a reply states, whether declared or in its closing sentence.

use std::sync::LazyLock;

use num_traits::Signed;

use crate::checkers::prose::{Vocabulary, measure};
use crate::numbers::{self, Exact, exact};
use crate::reading::{
    Amount, Expression, Grammar, Reading, Terminals, Token, amount, equation, lex, text_at,
};

static WORKING: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[include_str!("../prose/working.grammar")]));
static CLOSING: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[include_str!("../prose/closing.grammar")]));
static DECLINING: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[include_str!("../prose/declining.grammar")]));

/// A value with the words that it was given in.
#[derive(Clone)]
pub struct Stated {
    pub value: Exact,
    /// Such as `1.2 million`, `2.5M` and `1.500`, which may be meant on another scale.
    pub has_own_scale: bool,
    /// The token after the number.
    pub unit: String,
}

impl Stated {
    fn of(found: &Amount, tokens: &[Token]) -> Self {
        let last = &tokens[found.end - 1];
        let has_own_scale =
            last.text.contains(' ') || last.may_be_thousands() || text_at(tokens, found.end) == "m";
        Self { value: found.value.clone(), has_own_scale, unit: text_at(tokens, found.end).into() }
    }
}

/// A number with nothing round it but a name, true working, or known units.
fn value_of(tokens: &[Token], vocabulary: &Vocabulary) -> Option<Stated> {
    let tokens = without_other_spelling(without_approximation(tokens));
    let start = match equation(tokens, 0) {
        Some((sides, end)) if sides.len() > 1 => {
            let values: Vec<Exact> = sides.iter().filter_map(Expression::value).collect();
            if values.windows(2).any(|pair| pair[0] != pair[1]) {
                return None;
            }
            tokens[..end].iter().rposition(|token| token.text == "=")? + 1
        }
        _ => usize::from(text_at(tokens, 0) == "the"),
    };
    let found = amount(tokens, start)?;
    let mut value = Reading::new(tokens[start..].to_vec());
    let closing = Closing { vocabulary, value: amount(&value.tokens, 0) };
    value.read(value.working(), &CLOSING, &closing, |_| Some(vec![()]));
    value.is_complete().then(|| Stated::of(&found, tokens))
}

/// The second half of `1/2, or 0.5`.
fn without_other_spelling(tokens: &[Token]) -> &[Token] {
    let second_half = || {
        let first = amount(tokens, 0)?;
        let or = first.end + usize::from(text_at(tokens, first.end) == ",");
        let second = amount(tokens, or + 1).filter(|_| text_at(tokens, or) == "or")?;
        (first.value == second.value).then(|| &tokens[or + 1..])
    };
    second_half().unwrap_or(tokens)
}

/// The exact part of `1/3 ≈ 0.33`.
fn without_approximation(tokens: &[Token]) -> &[Token] {
    let exact_part = || {
        let sign = tokens.iter().position(|token| ["≈", "approx"].contains(&&*token.text))?;
        let rounded = amount(tokens, sign + 1).filter(|found| found.end == tokens.len())?;
        let before = amounts(&tokens[..sign]).pop().filter(|found| found.end == sign)?;
        ((before.value - rounded.value).abs() * exact(100) < exact(1)).then(|| &tokens[..sign])
    };
    exact_part().unwrap_or(tokens)
}

/// The value of a declared result, unless it has a unit or the like that could change it.
pub fn whole_value(tokens: &[Token], vocabulary: &Vocabulary) -> Option<Exact> {
    let is_plain = |token: &Token| {
        !token.may_be_thousands() && token.text != "%" && !vocabulary.asks_other_unit(&token.text)
    };
    value_of(tokens, vocabulary).filter(|_| tokens.iter().all(is_plain)).map(|stated| stated.value)
}

/// The value of a text that is one number and no more.
pub fn alone(text: &str, prompt: &str) -> Option<Exact> {
    let vocabulary = Vocabulary::of(prompt);
    let mut reading = Reading::new(lex(&format!("Answer: {text}")));
    reading.declared(|tokens| value_of(tokens, &vocabulary)).map(|stated| stated.value)
}

pub fn stated(reply: &str, prompt: &str) -> Option<String> {
    read(reply, &Vocabulary::of(prompt)).1.map(|stated| numbers::written(&stated.value))
}

pub fn amounts(tokens: &[Token]) -> Vec<Amount> {
    let (mut found, mut at) = (Vec::<Amount>::new(), 0);
    while at < tokens.len() {
        let is_operator =
            tokens[at].number.is_none() && found.last().is_some_and(|last| last.end == at);
        match amount(tokens, at).filter(|_| !is_operator) {
            Some(next) => {
                at = next.end;
                found.push(next);
            }
            None => at += 1,
        }
    }
    found
}

/// The vocabulary, with the number that a closing sentence comes to.
struct Closing<'a> {
    vocabulary: &'a Vocabulary,
    value: Option<Amount>,
}

impl Terminals for Closing<'_> {
    fn take(&self, name: &str, tokens: &[Token], at: usize) -> Option<usize> {
        match name {
            "value" => self.value.as_ref().filter(|value| value.start == at).map(|value| value.end),
            _ => self.vocabulary.take(name, tokens, at),
        }
    }
}

/// The result of its last equation, or else its one number that the question does not give.
fn closing_value(sentence: &[Token], before: &[Token], vocabulary: &Vocabulary) -> Option<Amount> {
    let all = amounts(sentence);
    // What follows from an equation comes after it, as in "23/5 = 4.6, so they need 5 cars".
    let pause = sentence.iter().rposition(|token| ["so", "->", "=>"].contains(&&*token.text));
    if let Some(after) = pause
        .map(|pause| pause + 1)
        .filter(|after| all.last().is_some_and(|last| last.start >= *after))
    {
        let found =
            closing_value(&sentence[after..], &[before, &sentence[..after]].concat(), vocabulary)?;
        return Some(Amount { start: found.start + after, end: found.end + after, ..found });
    }
    let follows_equals =
        |tokens: &[Token], found: &Amount| found.start > 0 && tokens[found.start - 1].text == "=";
    // "2 hours and 30 minutes" is one amount, which is not read.
    let is_compound = |pair: &[Amount]| {
        let [first, second] = [0, 1].map(|index| measure(text_at(sentence, pair[index].end)));
        let between = &sentence[pair[0].end..pair[1].start];
        let is_near =
            between.len() == 1 || between.len() == 2 && ["and", ","].contains(&&*between[1].text);
        first.is_some() && first == second && is_near
    };
    if let Some(result) = all.iter().rposition(|found| follows_equals(sentence, found)) {
        return (!all[result..].windows(2).any(is_compound)).then(|| all[result].clone());
    }
    let computed = amounts(before).into_iter().rfind(|found| follows_equals(before, found));
    let new: Vec<&Amount> = all.iter().filter(|found| !vocabulary.gives(&found.value)).collect();
    let chosen = match (&new[..], &all[..]) {
        _ if all.windows(2).any(is_compound) => None,
        ([only], _) => Some(*only),
        ([], [only]) => Some(only),
        ([], _) => {
            all.iter().find(|found| computed.as_ref().is_some_and(|last| last.value == found.value))
        }
        _ => all
            .last()
            .filter(|found| computed.as_ref().is_some_and(|last| last.value == found.value)),
    };
    chosen.cloned()
}

/// Where the reply is not all read, the value is only a guess.
pub fn read(reply: &str, vocabulary: &Vocabulary) -> (Reading, Option<Stated>) {
    let mut reading = Reading::new(lex(reply));
    if let Some(stated) = reading.declared(|tokens| value_of(tokens, vocabulary)) {
        return (reading, Some(stated));
    }
    let last = reading.last_sentence();
    let sentence: Vec<Token> =
        reading.tokens[last.clone()].iter().filter(|token| !token.is_box_edge()).cloned().collect();
    let value = closing_value(&sentence, &reading.tokens[..last.start], vocabulary);
    let closing = Closing { vocabulary, value: value.clone() };
    reading.pass_over(0..last.start, &WORKING, vocabulary);
    reading.read(last.clone(), &CLOSING, &closing, |_| Some(vec![()]));
    reading.pass_over(last.end..reading.tokens.len(), &CLOSING, &closing);
    let guess = || amounts(&reading.tokens).last().map(|found| Stated::of(found, &reading.tokens));
    let stated = value.map(|found| Stated::of(&found, &sentence)).or_else(guess);
    (reading, stated)
}

pub fn is_declining(tokens: &[Token]) -> Option<()> {
    let mut reading = Reading::new(tokens.to_vec());
    let said = reading.read(reading.working(), &DECLINING, &(), |_| Some(vec![()]));
    (reading.is_complete() && !said.is_empty()).then_some(())
}
