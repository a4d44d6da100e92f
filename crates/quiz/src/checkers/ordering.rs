//! `ordering`: whether the list that a reply ends on is the right one.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::plain_text::plain_text;
use super::{Verdict, pattern};
use crate::{Result, ensure};

static ITEM_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)(^|\s)\(?[0-9]{1,2}(?:[.)]|(?:st|nd|rd|th)[.:)]?) +([0-9])"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:,[0-9]+)*"));
static JOINT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[\s,;<≤|>\-]|and|then)*$"));

#[derive(Deserialize)]
pub struct Params {
    /// Whole numbers. Long ones are given as text, since JSON would round them.
    expected: Vec<Value>,
}

impl Params {
    fn key(&self) -> Result<Vec<String>> {
        let key: Vec<String> = self
            .expected
            .iter()
            .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            .collect();
        let is_whole = |number: &String| {
            !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
        };
        ensure(key.len() > 1 && key.iter().all(is_whole), || {
            "the checker `ordering` needs `expected`, a list of whole numbers in the right order"
                .into()
        })?;
        Ok(key)
    }
}

/// Runs of numbers with nothing but separators between them.
fn lists(reply: &str, key: &[String]) -> Vec<Vec<String>> {
    let plain = plain_text(reply);
    let is_numbered = ITEM_NUMBER.find(&plain).is_some_and(|first| {
        first.as_str().trim_start().trim_start_matches('(').starts_with('1')
            && !key
                .iter()
                .any(|number| first.as_str().trim_start().starts_with(&format!("{number}.")))
    });
    let text =
        if is_numbered { ITEM_NUMBER.replace_all(&plain, "$1$2") } else { plain.as_str().into() };
    let (mut lists, mut end) = (Vec::<Vec<String>>::new(), 0);
    for found in NUMBER.find_iter(&text) {
        let (joint, joined) = (&text[end..found.start()], found.as_str().replace(',', ""));
        // Commas set off thousands if that gives a number of the right length.
        let is_one = key.iter().any(|number| number.len() == joined.len());
        let numbers = if is_one {
            vec![joined]
        } else {
            found.as_str().split(',').map(str::to_owned).collect()
        };
        match lists.last_mut() {
            Some(list)
                if JOINT.is_match(joint) && !(joint.contains('\n') && list.len() >= key.len()) =>
            {
                list.extend(numbers)
            }
            _ => lists.push(numbers),
        }
        end = found.end();
    }
    lists
}

/// The last list that is about long enough.
fn closing<'a>(lists: &'a [Vec<String>], key: &[String]) -> Option<&'a Vec<String>> {
    lists
        .iter()
        .rfind(|list| list.len() >= key.len())
        .or_else(|| lists.iter().rfind(|list| list.len() > 1))
}

pub fn stated(params: Params, reply: &str) -> Option<String> {
    let key = params.key().ok()?;
    closing(&lists(reply, &key), &key).map(|list| list.join(", "))
}

pub fn check(params: Params, reply: &str) -> Result<Verdict> {
    let key = params.key()?;
    let (lists, right) = (lists(reply, &key), key.join(", "));
    let all = lists.concat();
    let members: Vec<&String> = all.iter().filter(|number| key.contains(number)).collect();
    let holds = |order: Vec<&String>| members.windows(key.len()).any(|window| window == order);
    // It may have its digits in groups, or a rank beside each number.
    let is_somewhere = holds(key.iter().collect())
        || reply.replace(|letter: char| !letter.is_ascii_digit(), "").contains(&key.concat())
        || all.iter().rev().step_by(2).take(key.len()).eq(key.iter().rev());
    let is_changed = |list: &Vec<String>| {
        list.len() > 1
            && list.iter().all(|number| key.contains(number))
            && !key.windows(list.len()).any(|part| part == list)
    };
    let is_changed_later = lists.iter().rev().take_while(|list| **list != key).any(is_changed);
    let is_reversed = holds(key.iter().rev().collect()) && reply.contains('>');
    Ok(match closing(&lists, &key) {
        _ if all == key => Verdict::certain(2, "the order is right"),
        Some(list) if *list == key && !is_changed_later => {
            Verdict::certain(2, "the order is right")
        }
        _ if is_somewhere || is_reversed => Verdict::undecided(format!(
            "it has the right order, {right}, but that may not be its answer"
        )),
        Some(list)
            if list.len() >= key.len() && lists.last() == Some(list)
                || key.iter().any(|number| !all.contains(number)) =>
        {
            Verdict::certain(
                0,
                format!(
                    "the order is {right}, not {}",
                    list[..list.len().min(key.len() + 1)].join(", ")
                ),
            )
        }
        None if !all.is_empty() && members.len() < key.len() || reply.trim().is_empty() => {
            Verdict::certain(0, format!("the order is {right}; this gives no list"))
        }
        _ => Verdict::hint(0, format!("the order is {right}")),
    })
}
