//! The rows that imported respondents become.

use super::matching::UNKNOWN_WORDING;
use super::{Answer, Import, Respondent};
use crate::attempts::{RespondentKind, Stage, store};
use crate::db::{Bulk, Transaction, json, new_ids, update_statistics};
use crate::grading::{Source, pile};
use crate::studies::{self, Study};
use crate::time::Millis;
use crate::{Result, token};

const RESPONDENTS_AT_ONCE: usize = 200;

struct Adding<'a> {
    study: &'a Study,
    import: &'a Import,
    /// For each of the import's items, its own id and its rubric's.
    item_ids: Vec<(i64, i64)>,
    now: Millis,
}

pub async fn add(
    transaction: &mut Transaction,
    study: &Study,
    import: &Import,
    respondents: &[&Respondent],
    now: Millis,
) -> Result<()> {
    let mut item_ids = Vec::new();
    for item in &import.items {
        let rubric = studies::newest_rubric(study.id, &item.rubric).one(&mut *transaction).await?;
        item_ids.push((store::item_id(transaction, study.id, item).await?, rubric.get("id")?));
    }
    let adding = Adding { study, import, item_ids, now };
    for part in respondents.chunks(RESPONDENTS_AT_ONCE) {
        let attempt_ids = adding.attempts(transaction, part).await?;
        adding.answers(transaction, part, &attempt_ids).await?;
    }
    update_statistics(
        respondents.iter().map(|respondent| respondent.answers.len()).sum(),
        transaction,
    )
    .await
}

impl Adding<'_> {
    async fn attempts(
        &self,
        transaction: &mut Transaction,
        part: &[&Respondent],
    ) -> Result<Vec<i64>> {
        let mut respondents = Bulk::of(
            "respondents (id, study_id, kind, population, label, background, fingerprint)",
        );
        let mut attempts = Bulk::of(
            "attempts (id, respondent_id, study_id, study_version_id, is_preview, seed, conditions, stage,
                       exclusion_reason, started_at, last_active_at)",
        );
        let ids = new_ids("respondents", part.len(), transaction).await?;
        let attempt_ids = new_ids("attempts", part.len(), transaction).await?;
        for ((respondent, id), &attempt_id) in part.iter().zip(ids).zip(&attempt_ids) {
            respondents.push(vec![
                id.into(),
                self.study.id.into(),
                RespondentKind::Imported.into(),
                (&respondent.population).into(),
                (&respondent.label).into(),
                json(&respondent.background)?.into(),
                (&respondent.fingerprint).into(),
            ]);
            // Someone who stopped elsewhere will not come back here, so their answers need not wait.
            let (seed, last_active_at) = (0, 0);
            attempts.push(vec![
                attempt_id.into(),
                id.into(),
                self.study.id.into(),
                self.study.version_id.into(),
                false.into(),
                seed.into(),
                json(&respondent.conditions)?.into(),
                if respondent.is_unfinished { Stage::Questions } else { Stage::Finished }.into(),
                respondent.exclusion.into(),
                self.now.into(),
                last_active_at.into(),
            ]);
        }
        respondents.insert(transaction).await?;
        attempts.insert(transaction).await?;
        Ok(attempt_ids)
    }

    async fn answers(
        &self,
        transaction: &mut Transaction,
        part: &[&Respondent],
        attempt_ids: &[i64],
    ) -> Result<()> {
        let mut answers = Bulk::of(
            "answers (id, attempt_id, position, item_id, study_id, level, question, blind_id, state, text, pile, check_due_at)",
        );
        let mut grades = Bulk::of(
            "grades (answer_id, answer_revision, pile, source, grader, score_numerator, score_denominator,
                     axes, tags, comment, rubric_id, created_at)",
        );
        let mut placed = Vec::new();
        for (respondent, &attempt_id) in part.iter().zip(attempt_ids) {
            placed.extend((1_i64..).zip(&respondent.answers).map(|answer| (attempt_id, answer)));
        }
        let ids = new_ids("answers", placed.len(), transaction).await?;
        for ((attempt_id, (position, answer)), id) in placed.into_iter().zip(ids) {
            let (item, (item_id, rubric_id)) =
                (&self.import.items[answer.item], self.item_ids[answer.item]);
            let pile = self.pile(answer);
            answers.push(vec![
                id.into(),
                attempt_id.into(),
                position.into(),
                item_id.into(),
                self.study.id.into(),
                (&item.level).into(),
                (&item.question).into(),
                token::random_id().into(),
                answer.state.into(),
                (&answer.text).into(),
                answer.state.is_gradable().then_some(pile.as_str()).into(),
                (is_written(answer) && item.checker.is_some()).then_some(self.now).into(),
            ]);
            for (grader, score) in &answer.grades {
                let (revision, axes, tags, comment) = (0, "{}", "[]", "");
                grades.push(vec![
                    id.into(),
                    revision.into(),
                    (&pile).into(),
                    Source::Person.into(),
                    grader.into(),
                    score.numerator().into(),
                    score.denominator().into(),
                    axes.into(),
                    tags.into(),
                    comment.into(),
                    rubric_id.into(),
                    self.now.into(),
                ]);
            }
        }
        answers.insert(transaction).await?;
        grades.insert(transaction).await
    }

    /// Only a known question and the same text show that two answers are identical.
    fn pile(&self, answer: &Answer) -> String {
        let item = &self.import.items[answer.item];
        let is_known = item.prompt != UNKNOWN_WORDING
            && (item.question != item.level || !item.prompt.is_empty());
        if answer.grades.is_empty() && is_written(answer) && is_known {
            pile::of(self.item_ids[answer.item].0, &answer.text)
        } else {
            pile::of_its_own()
        }
    }
}

fn is_written(answer: &Answer) -> bool {
    answer.state.is_gradable() && !answer.text.trim().is_empty()
}
