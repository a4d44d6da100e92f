//! What follows from an attempt's answers together: which follow-ups count, and any exclusion.

use std::collections::BTreeMap;

use quiz::Definition;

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
    for attempt in &mut attempts {
        count_follow_ups(&mut attempt.answers, &follow_ups, definition);
        if let Some(rule) = excluding_rule(definition, attempt) {
            attempt.exclusion = Some(Exclusion::Rule(rule));
        }
    }
    // The run paused before such a session's first call, perhaps over a misspelt model.
    attempts.retain(|attempt| {
        attempt.kind != RespondentKind::Model
            || attempt
                .answers
                .iter()
                .chain(&attempt.unscored)
                .any(|answer| answer.state != AnswerState::NotReached)
    });
    attempts
}

fn excluding_rule(definition: &Definition, attempt: &AttemptRecord) -> Option<usize> {
    let count = |state| attempt.answers.iter().filter(|answer| answer.state == state).count();
    let (answered, asked) =
        (count(AnswerState::Answered), attempt.answers.len() - count(AnswerState::NotAsked));
    definition.exclusions.iter().position(|rule| {
        attempt.kind != RespondentKind::Model
            && rule.when.excludes(attempt.self_rating, answered, asked)
    })
}

/// A question that requires an earlier one counts as not asked, unless that one got full marks.
fn count_follow_ups(
    answers: &mut [AnswerRecord],
    required_by: &BTreeMap<&str, &str>,
    definition: &Definition,
) {
    for index in 0..answers.len() {
        let (before, [answer, ..]) = answers.split_at_mut(index) else { continue };
        let Some(required) = required_by.get(&*answer.question) else { continue };
        let Some(earlier) = before.iter().rfind(|earlier| earlier.question == *required) else {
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
