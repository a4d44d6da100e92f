//! `gcd-most-steps` and `gcd-calls`: score a number that was chosen to make the algorithm behave in some way.

use std::sync::LazyLock;

use serde::Deserialize;

use super::arithmetic::{count_divisions, steps_in_words};
use super::statements::{self, GcdStatement};
use crate::checkers::{Checked, Finding, Setting};
use crate::reading::{Clause, Grammar, Needs, Reading, Terminals, Token, lex, text_at};
use crate::{Error, Result, ensure};

/// A solution is found by search.
const LARGEST_ARGUMENT: i64 = 100_000;

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[super::STEPS, include_str!("choice.grammar")]));

#[derive(Deserialize)]
pub struct MostStepsParams {
    n: i64,
}

#[derive(Deserialize)]
pub struct CallsParams {
    calls: Vec<[Argument; 2]>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Argument {
    Known(i64),
    Unknown(String),
}

impl CallsParams {
    fn unknown(&self) -> Result<String> {
        let mut names = Vec::new();
        for argument in self.calls.iter().flatten() {
            match argument {
                Argument::Unknown(name) => names.push(name.to_lowercase()),
                Argument::Known(value) => ensure((0..=LARGEST_ARGUMENT).contains(value), || {
                    format!("gcd-calls needs numbers from 0 to {LARGEST_ARGUMENT}")
                })?,
            }
        }
        names.dedup();
        match names.as_slice() {
            [name] if self.calls.len() > 1 && matches!(name.as_bytes(), [b'a'..=b'z']) => {
                Ok(name.clone())
            }
            _ => {
                Err(Error::new("gcd-calls needs two or more calls, and one letter as the unknown"))
            }
        }
    }

    /// The first call that is not followed by the next one, with that next one.
    fn first_break(&self, unknown: i64) -> Option<[[i64; 2]; 2]> {
        let fill = |call: &[Argument; 2]| {
            call.each_ref().map(|argument| match argument {
                Argument::Known(value) => *value,
                Argument::Unknown(_) => unknown,
            })
        };
        let mut steps = self.calls.windows(2).map(|calls| [fill(&calls[0]), fill(&calls[1])]);
        steps.find(|[[a, b], [first, second]]| b != first || a.checked_rem(*b) != Some(*second))
    }
}

/// The letter that the question asks for.
struct Unknown<'a>(&'a str);

impl Terminals for Unknown<'_> {
    fn take(&self, _: &str, tokens: &[Token], at: usize) -> Option<usize> {
        (text_at(tokens, at) == self.0).then_some(at + 1)
    }
}

enum Said {
    Offer(i64),
    /// Working, or a sound idea.
    Method,
    Fallacy,
}

fn said(clause: &Clause) -> Option<Vec<Said>> {
    let offer =
        || clause.whole("n").or_else(|| clause.sides("e")?.last()?.whole()).map(Said::Offer);
    Some(match clause.tag {
        "Choice" | "Fallacious" if clause.part("e").is_none() => vec![offer()?],
        "Choice" | "Reasoned" => vec![offer()?, Said::Method],
        "Method" => vec![Said::Method],
        "Fallacy" => vec![Said::Fallacy],
        _ => {
            let is_false = |stated: &GcdStatement| matches!(stated, GcdStatement::Falsehood(_));
            (!statements::of(clause)?.iter().any(is_false)).then(|| vec![Said::Method])?
        }
    })
}

/// `judge` says whether a number is right, and why.
fn check(
    answer: &str,
    unknown: &str,
    key: &str,
    setting: Setting<'_>,
    judge: impl Fn(i64) -> (bool, String),
) -> Checked {
    let read =
        |reading: &mut Reading| reading.read(reading.working(), &GRAMMAR, &Unknown(unknown), said);
    let mut reading = Reading::new(lex(answer));
    let declared = reading.declared(|tokens| {
        let mut value = Reading::new(tokens.to_vec());
        let [Said::Offer(offer)] = read(&mut value)[..] else { return None };
        (value.is_complete() && tokens.len() <= 3).then_some(offer)
    });
    let working = read(&mut reading);
    let offers = working
        .iter()
        .filter_map(|said| if let Said::Offer(offer) = said { Some(*offer) } else { None });
    let offered: Vec<i64> = declared.map_or_else(|| offers.collect(), |offer| vec![offer]);
    let Some(&value) = offered.last() else { return Checked::without_result(reading, key) };
    let has_method = working.iter().any(|said| matches!(said, Said::Method));
    let finding = match judge(value) {
        (true, reason) => Finding::proved(Needs::Result, 2, reason).only_if(
            declared.is_some() || !working.iter().any(|said| matches!(said, Said::Fallacy)),
        ),
        (false, reason) if setting.is_right_or_wrong => Finding::proved(Needs::Result, 0, reason),
        (false, reason) => Finding::proved(Needs::Everything, 0, reason)
            .unless(has_method.then_some("its working may hold one slip")),
    };
    let rival =
        offered.iter().find(|other| **other != value).map(|other| format!("it also gives {other}"));
    Checked { coverage: reading.coverage(), finding: finding.unless(rival) }
}

pub fn check_most_steps(
    params: &MostStepsParams,
    answer: &str,
    setting: Setting<'_>,
) -> Result<Checked> {
    let n = params.n;
    ensure((2..=LARGEST_ARGUMENT).contains(&n), || {
        format!("gcd-most-steps needs `n` from 2 to {LARGEST_ARGUMENT}")
    })?;
    let best = (1..n).max_by_key(|x| count_divisions(n, *x)).unwrap_or(1);
    let most = count_divisions(n, best);
    let key = format!("{best} takes {}", steps_in_words(most));
    Ok(check(answer, "x", &key, setting, |value| {
        let steps = count_divisions(n, value);
        let takes = format!("GCD({n}, {value}) takes {}", steps_in_words(steps));
        match (1..n).contains(&value) {
            false => (false, format!("{value} is not from 1 to {}; {key}", n - 1)),
            true if steps == most => (true, format!("{takes}, the most possible")),
            true => (false, format!("{takes}; {key}")),
        }
    }))
}

pub fn check_calls(params: &CallsParams, answer: &str, setting: Setting<'_>) -> Result<Checked> {
    let name = params.unknown()?;
    let solution = (1..=2 * LARGEST_ARGUMENT)
        .find(|value| params.first_break(*value).is_none())
        .ok_or_else(|| Error::new(format!("no {name} makes the algorithm take those `calls`")))?;
    Ok(check(answer, &name, &format!("{name} = {solution} works"), setting, |value| {
        let Some([[a, b], [first, second]]) = params.first_break(value) else {
            return (value > 0, format!("{name} = {value} makes exactly those calls"));
        };
        let reason = match a.checked_rem(b) {
            Some(remainder) if b == first => format!("{a} mod {b} is {remainder}, not {second}"),
            _ => format!("({a}, {b}) does not lead to ({first}, {second})"),
        };
        (false, format!("with {name} = {value}, {reason}"))
    }))
}
