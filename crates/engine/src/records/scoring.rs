//! What follows from an attempt's answers together: which follow-ups count, and any flags and exclusion.

use std::collections::BTreeMap;

use quiz::{Conduct, Definition};

use super::{AnswerRecord, AttemptRecord, Exclusion};
use crate::model::{AnswerState, RespondentKind};

pub fn apply_rules(
    definition: &Definition,
    mut attempts: Vec<AttemptRecord>,
) -> Vec<AttemptRecord> {
    let questions = definition.questions.iter();
    let follow_ups = questions
        .filter_map(|question| Some((&*question.id, question.requires.as_deref()?)))
        .collect();
    let flags = definition.flags();
    for attempt in &mut attempts {
        count_follow_ups(&mut attempt.answers, &follow_ups, definition);
        if attempt.kind == RespondentKind::Model {
            continue;
        }
        let conduct = conduct(attempt);
        attempt.flags = flags.into_iter().filter(|flag| flag.holds_for(&conduct)).collect();
        if let Some(rule) =
            definition.exclusions.iter().position(|rule| rule.when.holds_for(&conduct))
        {
            attempt.exclusion = Some(Exclusion::Rule(rule));
        }
    }
    attempts.retain(AttemptRecord::has_begun);
    attempts
}

fn conduct(attempt: &AttemptRecord) -> Conduct {
    let with = |state| attempt.answers.iter().filter(move |answer| answer.state == state);
    let answered = with(AnswerState::Answered).count();
    let spent_ms: f64 = with(AnswerState::Answered).map(|answer| f64::from(answer.spent_ms)).sum();
    Conduct {
        self_rating: attempt.self_rating,
        answered,
        asked: attempt.answers.len() - with(AnswerState::NotAsked).count(),
        pasted: attempt.known_total(|answer| answer.pasted),
        seconds_away: attempt.known_total(|answer| answer.away_ms) as f64 / 1000.0,
        seconds_per_answer: (spent_ms > 0.0).then(|| spent_ms / 1000.0 / answered as f64),
        failed_attention: attempt.failed_attention,
        used_aid: attempt.used_aid == Some(true),
    }
}

/// A question that requires an earlier one counts as not asked, unless that one got full marks.
fn count_follow_ups(
    answers: &mut [AnswerRecord],
    required_by: &BTreeMap<&str, &str>,
    definition: &Definition,
) {
    for index in 0..answers.len() {
        let (before, [answer, ..]) = answers.split_at_mut(index) else { continue };
        let Some(required) = required_by.get(answer.question.as_str()) else { continue };
        let Some(earlier) = before.iter().rfind(|earlier| *earlier.question == *required) else {
            continue;
        };
        if earlier.is_ungraded() {
            answer.is_pending = answer.state.is_gradable() || answer.state == AnswerState::Skipped;
        } else if answer.state != AnswerState::NotReached
            && earlier.graded.is_none_or(|graded| graded.score < definition.score_range().1)
        {
            (answer.state, answer.graded) = (AnswerState::NotAsked, None);
        }
    }
}
