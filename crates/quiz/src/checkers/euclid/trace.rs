//! Scores a run of the algorithm on two given numbers.

use serde::Deserialize;

use super::arithmetic::{gcd, steps_in_words};
use super::numerals::{is_spelled_value, without_grouping};
use super::phrase;
use super::reading::Reading;
use super::tokens::{LARGEST_NUMBER, Token, Tokens, is_among};
use super::wording::{NEGATIONS, find_doubt, is_no_attempt, settle, too_long};
use super::working;
use crate::checkers::Verdict;
use crate::{Result, ensure};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    a: i64,
    b: i64,
    steps_required: bool,
}

pub fn check_trace(params: Params, answer: &str) -> Result<Verdict> {
    let Params { a, b, steps_required } = params;
    ensure([a, b].iter().all(|input| (0..=LARGEST_NUMBER).contains(input)) && a + b > 0, || {
        format!("gcd-trace needs `a` and `b` from 0 to {LARGEST_NUMBER}, and not both 0")
    })?;
    let answer = without_grouping(answer, a.max(b), a.min(b));
    let Some(tokens) = Tokens::read(&answer, a.max(b)) else { return Ok(too_long()) };
    if is_no_attempt(&tokens) {
        return Ok(Verdict::certain(0, "no attempt"));
    }
    let reading = Reading::new(&working::read(&tokens), a, b);
    let truth = gcd(a, b);
    let Some(&stated) = reading.results.first() else {
        return Ok(Verdict::undecided(format!("found no stated result; the GCD is {truth}")));
    };
    if let Some(other) = reading.results.iter().find(|result| **result != stated) {
        return Ok(Verdict::undecided(format!(
            "gives both {stated} and {other}; the GCD is {truth}"
        )));
    }
    let doubt = find_doubt(&tokens).or_else(|| find_denial(&tokens)).or_else(|| reading.doubt());
    Ok(if stated != truth {
        let in_words =
            tokens.texts().any(is_spelled_value).then(|| "some numbers are in words".into());
        let doubt = doubt.or(in_words);
        score_wrong_result(&reading, stated, truth, doubt)
    } else if steps_required {
        let reason = format!("{truth} is right");
        match reading.flaw_in_steps() {
            Some(flaw) => Verdict::undecided(format!("{reason}, but {flaw}")),
            None => {
                let is_anchored = tokens.0.contains(&Token::Number(a.min(b)))
                    || tokens.mentions("remainder remainders");
                let doubt = doubt.or((!is_anchored).then(|| "its numbers may not be steps".into()));
                let steps = steps_in_words(reading.replay.steps);
                settle(2, format!("{reason}, by sound working ({steps})"), doubt)
            }
        }
    } else {
        settle(2, format!("{truth} is right"), doubt)
    })
}

fn score_wrong_result(
    reading: &Reading,
    stated: i64,
    truth: i64,
    doubt: Option<String>,
) -> Verdict {
    let replay = &reading.replay;
    let wrong = format!("gives {stated}, not {truth}");
    let doubt = doubt.or_else(|| reading.loose_end());
    let is_carried = replay.end() == Some(stated);
    let (larger, smaller) = replay.pair;
    match replay.slips.as_slice() {
        [slip] if is_carried => {
            let unclear = slip.is_doubtful.then(|| "it may be more than a slip".into());
            let reason = format!("{}; carried through, it {wrong}", slip.description);
            settle(1, reason, doubt.or(unclear))
        }
        [slip] => {
            let score = i64::from(stated == smaller && larger.checked_rem(smaller) == Some(0));
            Verdict::hint(score, format!("{}; the steps do not reach {stated}", slip.description))
        }
        [first, second, ..] => {
            let doubt = doubt.or((!is_carried).then(|| "the steps do not reach it".into()));
            settle(0, format!("{wrong}; {}; {}", first.description, second.description), doubt)
        }
        [] if let Some(problem) = &replay.problem => {
            Verdict::undecided(format!("{wrong}; {problem}"))
        }
        [] if replay.steps == 0 => {
            let is_input = |n: i64| n != truth && (n == larger || n == smaller);
            let has_unread =
                replay.has_stray_step || !reading.unread.iter().all(|n| n.is_some_and(is_input));
            let unclear = has_unread.then(|| "some working may be unread".into());
            settle(0, format!("{wrong}, with no step of the algorithm"), doubt.or(unclear))
        }
        [] if stated == 0 && smaller == 0 => {
            settle(0, format!("gives the last remainder, 0, not {truth}"), doubt)
        }
        [] if stated == smaller && replay.end().is_none() => {
            let has_unread = !reading.unread.is_empty() || replay.has_stray_step;
            let unclear = has_unread.then(|| "a last step may have slipped".into());
            settle(0, format!("stops early at ({larger}, {smaller}); {wrong}"), doubt.or(unclear))
        }
        [] => Verdict::hint(0, format!("{wrong}, which does not follow from its steps")),
    }
}

/// A trace has no need of denials or alternatives, beyond "the remainder is not 0".
fn find_denial(tokens: &Tokens) -> Option<String> {
    let harmless = [
        "not|≠ ~yet ~equal ~to Z",
        "not ~yet zero|done|finished|go|continue",
        "no more|further|common|shared|factor|factors|larger|bigger",
    ];
    (0..tokens.len()).find_map(|at| {
        let text = tokens.text(at);
        let is_harmless = || {
            let mut found = harmless.iter().filter_map(|phrase| phrase::find(tokens, at, phrase));
            found.any(|found| found.get(b'Z').unwrap_or(0) == 0)
        };
        let is_alternative =
            text == "or" && (tokens.before(at) == "#" || tokens.text(at + 1) == "#");
        let is_other_matter =
            is_among(text, "lcm least lowest false instead rather half squared cubed")
                || (tokens.before(at), text) == (",", "times");
        let is_denial = is_among(text, NEGATIONS) && !is_harmless();
        (is_denial || is_alternative || is_other_matter)
            .then(|| format!("it may deny or qualify its result (\"{text}\")"))
    })
}
