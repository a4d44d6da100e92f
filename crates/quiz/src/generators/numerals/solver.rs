//! Solves a puzzle from its text alone, by trying every grammar and every assignment of morphemes.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::grammars::NumeralLanguage;
use super::numeral::{NumeralOperator, NumeralToken};

/// Each language's numerals from 1 up, once as it says them and once as formulas.
static NUMERALS: LazyLock<Vec<Vec<Vec<NumeralToken>>>> = LazyLock::new(|| {
    let all = |language: NumeralLanguage, is_formula| {
        (1..=language.largest()).map(|number| language.numeral(number).tokens(is_formula)).collect()
    };
    NumeralLanguage::ALL
        .into_iter()
        .flat_map(|language| [all(language, false), all(language, true)])
        .collect()
});

/// Each symbol stands for one token, and each token has one symbol.
type Assignment<'a> = Vec<(&'a str, NumeralToken)>;

/// Every value that the line which ends in `= ?` could have. Lines without ` = ` are passed over.
pub fn solve(puzzle: &str) -> BTreeSet<u32> {
    let spaced = puzzle.replace('(', "( ").replace(')', " )");
    let lines = spaced.lines().filter_map(|line| line.split_once(" = "));
    let (asked, given): (Vec<_>, Vec<_>) = lines
        .map(|(numeral, value)| (numeral.split_whitespace().collect::<Vec<_>>(), value.trim()))
        .partition(|(_, value)| *value == "?");
    let [(asked, _)] = &asked[..] else { return BTreeSet::new() };
    let mut values = BTreeSet::new();
    for numerals in NUMERALS.iter() {
        let mut known: Assignment = NumeralOperator::ALL
            .into_iter()
            .filter(|_| puzzle.contains(['+', '×', '−']))
            .map(|operator| (operator.sign(), NumeralToken::Operator(operator)))
            .collect();
        known.extend([("(", NumeralToken::Open), (")", NumeralToken::Close)]);
        let fits = given.iter().all(|(symbols, value)| {
            let tokens =
                value.parse::<usize>().ok().and_then(|value| numerals.get(value.checked_sub(1)?));
            tokens.is_some_and(|tokens| assign(&mut known, symbols, tokens))
        });
        let possible = (1..).zip(numerals).filter(|(_, tokens)| {
            fits && tokens.len() == asked.len() && assign(&mut known.clone(), asked, tokens)
        });
        values.extend(possible.map(|(value, _): (u32, _)| value));
    }
    values
}

fn assign<'a>(known: &mut Assignment<'a>, symbols: &[&'a str], tokens: &[NumeralToken]) -> bool {
    symbols.len() == tokens.len()
        && symbols.iter().zip(tokens).all(|(&symbol, &token)| {
            match known.iter().find(|(own, meaning)| *own == symbol || *meaning == token) {
                Some(&pair) => pair == (symbol, token),
                None => {
                    known.push((symbol, token));
                    true
                }
            }
        })
}
