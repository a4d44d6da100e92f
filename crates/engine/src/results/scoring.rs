//! Gives each answer its final score, and each attempt the exclusion that follows from its answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::records::{AnswerRecord, AttemptRecord, Exclusion};
use crate::attempts::{AnswerState, RespondentKind};
use crate::grading::{Grade, Ledger, Source, counting, decided_by};
use crate::studies::Study;
use crate::{Result, off_thread};

const ATTEMPTS_AT_ONCE: usize = 100;

/// The ledger is handed back.
pub async fn scored(
    study: &Study,
    mut attempts: Vec<AttemptRecord>,
    ledger: Ledger,
) -> Result<(Vec<AttemptRecord>, Ledger)> {
    let study = study.clone();
    off_thread(move || {
        let questions = study.definition.questions.iter();
        let follow_ups = questions
            .filter_map(|question| Some((&*question.id, question.requires.as_deref()?)))
            .collect();
        let scoring = Scoring { study: &study, ledger: &ledger, follow_ups };
        attempts.chunks_mut(ATTEMPTS_AT_ONCE).for_each(|part| scoring.score(part));
        // The run paused before such a session's first call, perhaps over a misspelt model.
        attempts.retain(|attempt| {
            attempt.kind != RespondentKind::Model
                || attempt.answers.iter().any(|answer| answer.state != AnswerState::NotReached)
        });
        (attempts, ledger)
    })
    .await
}

struct Scoring<'a> {
    study: &'a Study,
    ledger: &'a Ledger,
    /// Each question that requires an earlier one, with that one.
    follow_ups: BTreeMap<&'a str, &'a str>,
}

impl Scoring<'_> {
    fn score(&self, attempts: &mut [AttemptRecord]) {
        let answers = attempts.iter().flat_map(|attempt| &attempt.answers);
        let mut found =
            self.ledger.of_answers(answers.map(|answer| (answer.id, answer.pile))).into_iter();
        for attempt in attempts {
            for (answer, grades) in attempt.answers.iter_mut().zip(&mut found) {
                let grades = counting(&grades);
                (answer.graded, answer.tags) =
                    (decided_by(&grades, self.study.counts_judge), tags(&grades));
            }
            self.count_follow_ups(&mut attempt.answers);
            if let Some(rule) = self.excluding_rule(attempt) {
                attempt.exclusion = Some(Exclusion::Rule(rule));
            }
        }
    }

    fn excluding_rule(&self, attempt: &AttemptRecord) -> Option<usize> {
        let count = |state| attempt.answers.iter().filter(|answer| answer.state == state).count();
        let (answered, asked) =
            (count(AnswerState::Answered), attempt.answers.len() - count(AnswerState::NotAsked));
        self.study.definition.exclusions.iter().position(|rule| {
            attempt.kind != RespondentKind::Model
                && rule.when.excludes(attempt.self_rating, answered, asked)
        })
    }

    /// A question that requires an earlier one counts as not asked, unless that one got full marks.
    fn count_follow_ups(&self, answers: &mut [AnswerRecord]) {
        for index in 0..answers.len() {
            let (before, [answer, ..]) = answers.split_at_mut(index) else { continue };
            let Some(required) = self.follow_ups.get(&*answer.question) else { continue };
            let Some(earlier) = before.iter().rfind(|earlier| *earlier.question == **required)
            else {
                continue;
            };
            if earlier.is_ungraded() {
                answer.is_pending =
                    answer.state.is_gradable() || answer.state == AnswerState::Skipped;
            } else if answer.state != AnswerState::NotReached
                && earlier
                    .graded
                    .is_none_or(|graded| graded.score < self.study.definition.score_range().1)
            {
                (answer.state, answer.graded) = (AnswerState::NotAsked, None);
            }
        }
    }
}

/// An adjudicator is asked only about the score, so their tags count only if nobody else read it.
fn tags(grades: &[&Grade]) -> Vec<Arc<Vec<String>>> {
    let from = |source| {
        grades
            .iter()
            .filter(|grade| grade.source == source)
            .map(|grade| grade.tags.clone())
            .collect::<Vec<_>>()
    };
    Some(from(Source::Person))
        .filter(|tags| !tags.is_empty())
        .unwrap_or_else(|| from(Source::Adjudication))
}
