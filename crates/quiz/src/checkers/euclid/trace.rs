//! Scores a run of the algorithm on two given numbers.

use serde::Deserialize;

use super::arithmetic::{gcd, ordered, steps_in_words};
use super::phrase;
use super::replay::Replay;
use super::statements::Statement;
use super::tokens::{LARGEST_NUMBER, Token, Tokens, is_among, is_spelled_value};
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
    let Some(tokens) = Tokens::read(answer, a.max(b)) else { return Ok(too_long()) };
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
    let doubt = find_doubt(&tokens).or_else(|| find_denial(&tokens)).or(reading.doubt.clone());
    Ok(if stated != truth {
        let in_words =
            tokens.texts().any(is_spelled_value).then(|| "some numbers are in words".into());
        let doubt = doubt.or(in_words);
        reading.score_wrong_result(stated, truth, doubt)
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

struct Reading {
    replay: Replay,
    results: Vec<i64>,
    unread: Vec<Option<i64>>,
    /// Why the stated result may not be the one that is meant.
    doubt: Option<String>,
}

impl Reading {
    fn new(statements: &[Statement], a: i64, b: i64) -> Self {
        let mut replay = Replay::new(a, b);
        let (mut results, mut unread, mut conclusions) = (Vec::new(), Vec::new(), Vec::new());
        let (mut unread_before_result, mut foreign_results) = (0, 0);
        let reduced = ordered(a / gcd(a, b), b / gcd(a, b));
        for (index, statement) in statements.iter().enumerate() {
            let steps = replay.steps;
            replay.follow(statement);
            if replay.steps > steps {
                unread.extend(conclusions.drain(..).map(Some));
                unread_before_result = unread.len();
            }
            let subject = match statements.get(index.wrapping_sub(1)) {
                Some(Statement::Pair(left, right)) => Some(ordered(*left, *right)),
                _ => None,
            };
            match *statement {
                // A check that nothing common is left, as in "gcd(43, 21) = 1".
                Statement::Result(1) if gcd(a, b) > 1 && subject == Some(reduced) => {}
                Statement::Conclusion(value) if index == 0 => results.push(value),
                Statement::Conclusion(value) => conclusions.push(value),
                Statement::Result(value) => {
                    let (larger, smaller) = replay.pair;
                    // "gcd(4, 2) = 2" may stand for the last division.
                    if steps > 0
                        && subject == Some(replay.pair)
                        && value == smaller
                        && larger.checked_rem(smaller) == Some(0)
                        && replay.end().is_none()
                    {
                        replay.follow(&Statement::Pair(smaller, 0));
                    }
                    foreign_results +=
                        usize::from(subject.is_some_and(|pair| !replay.has_visited(pair)));
                    results.push(value);
                    unread.extend(conclusions.drain(..).map(Some));
                    unread_before_result = unread.len();
                }
                Statement::Unread(value) => unread.push(value),
                _ => {}
            }
        }
        replay.finish();
        // After a named result, "the second argument is 0" is no rival to it.
        conclusions.retain(|value| *value != 0 || results.is_empty());
        results.append(&mut conclusions);
        // A stray number after the working and the result could be a second result.
        let afterthought = (unread.iter().skip(unread_before_result).flatten().copied())
            .find(|number| ![0, a, b].contains(number) && results.first() != Some(number));
        let doubt = match afterthought {
            Some(number) => Some(format!("it goes on to mention {number}")),
            None if foreign_results == results.len() => {
                Some("that is said of other numbers".into())
            }
            None => {
                results.iter().any(|result| *result < 0).then(|| "the sign may be a dash".into())
            }
        };
        Self { replay, results, unread, doubt }
    }

    /// Something in the working that was not understood, or that is false outside the steps.
    fn loose_end(&self) -> Option<String> {
        let is_known =
            |number| self.replay.known.contains(&number) || self.results.first() == Some(&number);
        self.replay.problem.clone().or_else(|| {
            Some(match self.unread.iter().find(|number| !number.is_some_and(is_known))? {
                Some(number) => format!("could not place {number} in the working"),
                None => "could not read every number".into(),
            })
        })
    }

    fn flaw_in_steps(&self) -> Option<String> {
        let Replay { pair: (larger, smaller), steps, .. } = self.replay;
        let slip = self.replay.slips.first().map(|slip| slip.description.clone());
        slip.or_else(|| self.loose_end()).or_else(|| match (steps, self.replay.end()) {
            (0, _) => Some("found no steps".into()),
            (_, None) => Some(format!("found no step from ({larger}, {smaller})")),
            _ => None,
        })
    }

    fn score_wrong_result(&self, stated: i64, truth: i64, doubt: Option<String>) -> Verdict {
        let replay = &self.replay;
        let wrong = format!("gives {stated}, not {truth}");
        let doubt = doubt.or_else(|| self.loose_end());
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
                Verdict::hint(
                    score,
                    format!("{}; the steps do not reach {stated}", slip.description),
                )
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
                    replay.has_stray_step || !self.unread.iter().all(|n| n.is_some_and(is_input));
                let unclear = has_unread.then(|| "some working may be unread".into());
                settle(0, format!("{wrong}, with no step of the algorithm"), doubt.or(unclear))
            }
            [] if stated == 0 && smaller == 0 => {
                settle(0, format!("gives the last remainder, 0, not {truth}"), doubt)
            }
            [] if stated == smaller && replay.end().is_none() => {
                let has_unread = !self.unread.is_empty() || replay.has_stray_step;
                let unclear = has_unread.then(|| "a last step may have slipped".into());
                settle(
                    0,
                    format!("stops early at ({larger}, {smaller}); {wrong}"),
                    doubt.or(unclear),
                )
            }
            [] => Verdict::hint(0, format!("{wrong}, which does not follow from its steps")),
        }
    }
}

/// A trace has no need of denials or alternatives, beyond "the remainder is not 0".
fn find_denial(tokens: &Tokens) -> Option<String> {
    let harmless = [
        "not|≠ ~yet ~equal ~to Z",
        "not ~yet zero|done|finished",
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
        let is_other_matter = is_among(text, "lcm least lowest false instead rather half");
        let is_denial = is_among(text, NEGATIONS) && !is_harmless();
        (is_denial || is_alternative || is_other_matter)
            .then(|| format!("it may deny or qualify its result (\"{text}\")"))
    })
}
