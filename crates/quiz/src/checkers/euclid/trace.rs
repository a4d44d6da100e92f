//! `gcd-trace`: scores a run of the algorithm on two given numbers.

use std::sync::LazyLock;

use serde::Deserialize;

use super::arithmetic::{gcd, steps_in_words};
use super::replay::GcdReplay;
use super::statements::{self, GcdStatement};
use crate::checkers::prose::Vocabulary;
use crate::checkers::{Checked, Finding, Setting};
use crate::reading::{Grammar, Needs, Reading, Token, lex_grouping_if};
use crate::{Result, ensure};

const LARGEST_INPUT: i64 = 999_999_999_999;

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[super::STEPS, include_str!("trace.grammar")]));

#[derive(Deserialize)]
pub struct GcdTraceParams {
    a: i64,
    b: i64,
    steps_required: bool,
}

/// Such as `6`, or `gcd(84, 30) = 6`.
fn only_result(tokens: &[Token], (a, b): (i64, i64)) -> Option<i64> {
    let mut reading = Reading::whole_or_nothing(tokens);
    let statements =
        reading.read(0..tokens.len(), &GRAMMAR, &Vocabulary::default(), statements::of);
    let is_inputs = |pair: (i64, i64)| pair == (a, b) || pair == (b, a);
    let result = match statements[..] {
        [GcdStatement::Result(pair, result)] if pair.is_none_or(is_inputs) => result,
        [GcdStatement::Pair(left, right), GcdStatement::Result(_, result)]
            if is_inputs((left, right)) =>
        {
            result
        }
        _ => return None,
    };
    // It has no words but a name for the result.
    (reading.is_complete() && tokens.last()?.number.is_some()).then_some(result)
}

pub fn check_trace(params: &GcdTraceParams, answer: &str, setting: Setting<'_>) -> Result<Checked> {
    let GcdTraceParams { a, b, steps_required } = *params;
    ensure([a, b].iter().all(|input| (0..=LARGEST_INPUT).contains(input)) && a + b > 0, || {
        format!("gcd-trace needs `a` and `b` from 0 to {LARGEST_INPUT}, and not both 0")
    })?;
    // No number in a trace is above the inputs, so `391,299` is a pair unless they are that large.
    let is_one_number = |digits: &str| digits.parse().is_ok_and(|number: i64| number <= a.max(b));
    let mut reading = Reading::new(lex_grouping_if(answer, &is_one_number));
    let declared = reading.declared(|tokens| only_result(tokens, (a, b)));
    let statements =
        reading.read(reading.working(), &GRAMMAR, &Vocabulary::default(), statements::of);
    let mut replay = GcdReplay::new(a, b);
    statements.iter().for_each(|statement| replay.follow(statement));
    replay.finish();

    let truth = gcd(a, b);
    let mut results = statements.iter().rev().filter_map(|statement| match statement {
        GcdStatement::Result(Some(pair), result) if replay.is_side_check(*pair, *result) => None,
        GcdStatement::Result(_, result) => Some(*result),
        _ => None,
    });
    let Some(stated) = declared.or_else(|| results.next()) else {
        return Ok(Checked::without_result(reading, &format!("the GCD is {truth}")));
    };
    // A right result that was copied wrongly to the close may be one slip.
    let may_count = |other: i64| declared.is_none() || other == truth && !setting.is_right_or_wrong;
    let rival = results.find(|other| *other != stated && may_count(*other));
    let finding = match (stated == truth, steps_required) {
        (true, true) => with_steps(&replay, truth),
        (true, false) => Finding::proved(Needs::Result, 2, format!("{truth} is right"))
            .unless(flaw(&replay).filter(|_| declared.is_none())),
        (false, _) if setting.is_right_or_wrong => {
            Finding::proved(Needs::Result, 0, format!("gives {stated}, not {truth}"))
        }
        (false, _) => wrong_result(&replay, stated, truth),
    };
    let mut afterwards =
        statements.iter().rev().take_while(|one| !matches!(one, GcdStatement::Result(..)));
    let goes_on = declared.is_none() && afterwards.any(|one| *one == GcdStatement::Instruction);
    let finding = finding.unless(goes_on.then_some("it goes on after that"));
    let finding = finding.unless(rival.map(|other| format!("it also gives {other}")));
    Ok(Checked { coverage: reading.coverage(), finding })
}

fn flaw(replay: &GcdReplay) -> Option<String> {
    replay.slips.first().map(|slip| slip.description.clone()).or(replay.problem.clone())
}

fn with_steps(replay: &GcdReplay, truth: i64) -> Finding {
    let gap = match (replay.steps, replay.end()) {
        (0, _) if replay.pair.1 > 0 => Some("no step of the algorithm was found".to_owned()),
        (_, None) => Some(format!("its steps end at {:?}", replay.pair)),
        _ => None,
    };
    match flaw(replay).or(gap) {
        Some(flaw) => Finding::undecided(format!("{truth} is right, but {flaw}")),
        None => {
            let reason =
                format!("{truth} is right, by sound working ({})", steps_in_words(replay.steps));
            Finding::proved(Needs::Result, 2, reason)
        }
    }
}

fn wrong_result(replay: &GcdReplay, stated: i64, truth: i64) -> Finding {
    let wrong = format!("gives {stated}, not {truth}");
    let is_carried = replay.end() == Some(stated);
    let (larger, smaller) = replay.pair;
    let stray = replay.has_stray_step.then_some("some working is no step");
    let finding = match replay.slips.as_slice() {
        [slip] if is_carried => Finding::proved(
            Needs::Result,
            1,
            format!("{}; carried through, it {wrong}", slip.description),
        )
        .unless(slip.is_doubtful.then_some("it may be more than a slip")),
        [slip] => {
            let score = i64::from(stated == smaller && larger.checked_rem(smaller) == Some(0));
            Finding::hint(score, format!("{}; the steps do not reach {stated}", slip.description))
        }
        [first, second, ..] => Finding::proved(
            Needs::Result,
            0,
            format!("{wrong}; {}; {}", first.description, second.description),
        )
        .unless((!is_carried).then_some("the steps do not reach it"))
        .only_if(!first.is_doubtful && !second.is_doubtful),
        [] if replay.problem.is_some() => Finding::undecided(wrong),
        [] if replay.steps == 0 => {
            Finding::proved(Needs::Numbers, 0, format!("{wrong}, with no step of the algorithm"))
                .unless(stray)
        }
        [] if stated == 0 && smaller == 0 => {
            Finding::proved(Needs::Numbers, 0, format!("gives the last remainder, 0, not {truth}"))
        }
        [] if stated == smaller && replay.end().is_none() => Finding::proved(
            Needs::Numbers,
            0,
            format!("stops early at ({larger}, {smaller}); {wrong}"),
        )
        .unless(stray),
        [] => Finding::hint(0, format!("{wrong}, which does not follow from its steps")),
    };
    finding.unless(replay.problem.as_ref())
}
