//! `ordering`: whether the list that a reply gives is the right one.

use std::sync::LazyLock;

use num_traits::Signed;
use serde::Deserialize;
use serde_json::Value;

use super::{Checked, Finding, excerpt};
use crate::numbers::{self, Exact};
use crate::reading::{Grammar, Needs, Reading, Token, amount, lex_grouping_if};
use crate::{Error, Result};

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[include_str!("ordering.grammar")]));

#[derive(Deserialize)]
pub struct OrderingParams {
    /// Long numbers are given as text, since JSON would round them.
    expected: Vec<Value>,
}

impl OrderingParams {
    fn key(&self) -> Result<Vec<Exact>> {
        let read = |value: &Value| {
            numbers::parse(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let key: Option<Vec<Exact>> = self.expected.iter().map(read).collect();
        key.filter(|key| key.len() > 1).ok_or_else(|| {
            Error::new(
                "the checker `ordering` needs `expected`, a list of numbers in the right order",
            )
        })
    }
}

fn written(list: &[Exact]) -> String {
    list.iter().map(numbers::written).collect::<Vec<_>>().join(", ")
}

/// Commas set off thousands if that gives a number as long as one of the key's.
fn tokens_of(text: &str, key: &[Exact]) -> Vec<Token> {
    let lengths: Vec<usize> =
        key.iter().map(|number| number.to_integer().magnitude().to_string().len()).collect();
    lex_grouping_if(text, &|digits| lengths.contains(&digits.len()))
}

fn lists(reading: &mut Reading) -> Vec<Vec<Exact>> {
    reading.read(reading.working(), &GRAMMAR, &(), |clause| {
        let list: Option<Vec<_>> =
            clause.all("n").map(|part| Some(amount(part, 0)?.value)).collect();
        list.filter(|list| list.len() > 1).map(|list| vec![list])
    })
}

fn only_list(tokens: &[Token]) -> Option<Vec<Exact>> {
    let mut reading = Reading::new(tokens.to_vec());
    let [list] = lists(&mut reading).try_into().ok()?;
    reading.is_complete().then_some(list)
}

/// The declared list, or else each that it has.
fn read(reply: &str, key: &[Exact]) -> (Reading, Vec<Vec<Exact>>) {
    let mut reading = Reading::new(tokens_of(reply, key));
    let lists = reading.declared(only_list).map_or_else(|| lists(&mut reading), |list| vec![list]);
    (reading, lists)
}

pub fn alone(params: Option<&OrderingParams>, text: &str) -> Option<String> {
    let key = params.and_then(|params| params.key().ok()).unwrap_or_default();
    only_list(&tokens_of(text, &key)).map(|list| written(&list))
}

pub fn stated(params: &OrderingParams, reply: &str) -> Option<String> {
    read(reply, &params.key().ok()?).1.last().map(|list| written(list))
}

pub fn check(params: &OrderingParams, reply: &str) -> Result<Checked> {
    let key = params.key()?;
    let ((reading, lists), right) =
        (read(reply, &key), format!("the order is {}", excerpt(&written(&key))));
    let Some(list) = lists.last() else { return Ok(Checked::without_result(reading, &right)) };
    let finding = if *list == key {
        Finding::proved(Needs::Result, 2, "the order is right")
    } else {
        // It may have its digits in groups, or a rank beside each number.
        let closing = &reading.tokens[reading.working().end..];
        let numbers = if closing.is_empty() { &reading.tokens } else { closing };
        let count = numbers.iter().filter(|token| token.number.is_some()).count();
        let has_more = list.len() > key.len() || list.len() < key.len().min(count);
        let differs_in_signs = list.iter().map(Exact::abs).eq(key.iter().map(Exact::abs));
        let doubt = (has_more.then_some("it has more numbers than that"))
            .or(differs_in_signs.then_some("a dash in it may have been misread"));
        Finding::proved(Needs::Result, 0, format!("{right}, not {}", excerpt(&written(list))))
            .unless(doubt)
    };
    let doubt = lists.iter().any(|other| other != list).then_some("it has another list too");
    Ok(Checked { coverage: reading.coverage(), finding: finding.unless(doubt) })
}
