//! The rows that imported respondents become.

use std::collections::HashMap;

use quiz::Item;

use super::matching::UNKNOWN_WORDING;
use super::{Answer, Import, Respondent, Who};
use crate::attempts::store;
use crate::catalogue::{self, StoredRubric};
use crate::db::{Transaction, json, sql, values};
use crate::ledger::{self, NewGrade};
use crate::model::{
    AnswerId, GradeSource, ImportId, ItemId, Pile, RespondentKind, RubricId, Stage, Study,
};
use crate::{Busy, Result, Word, activity, standing, token};

const RESPONDENTS_AT_ONCE: usize = 200;

const IMPORT: &str = "
    INSERT INTO imports (id, study_id, content_hash, file, made_by, created_at)
    VALUES ($1, $2, $3, $4, $5, $6)";
const ITEM: &str = "SELECT id FROM items WHERE study_id = $1 AND content_hash = $2";
const PEOPLE: &str = "
    SELECT population, label, MIN(COALESCE(person, respondent_id))
    FROM attempts JOIN respondents ON respondents.id = respondent_id
    WHERE attempts.study_id = $1 AND label IS NOT NULL GROUP BY population, label";
const RESPONDENTS: &str = "INSERT INTO respondents (id, study_id, kind, population, label, \
    background, fingerprint, is_person) VALUES ...";
const ATTEMPTS: &str = "
    INSERT INTO attempts (id, respondent_id, study_id, study_version_id, is_preview, seed, conditions,
        stage, exclusion_reason, started_at, last_active_at, import_id, wave, person)
    VALUES ...";
const ANSWERS: &str = "
    INSERT INTO answers (id, attempt_id, position, item_id, study_id, level, question, blind_id,
        state, text, pile, check_due_at)
    VALUES ...";

struct Adding<'a> {
    study: &'a Study,
    import: &'a Import,
    id: ImportId,
    /// For each of the import's items, its own id and its rubric's.
    item_ids: Vec<(ItemId, RubricId)>,
    graded_piles: Vec<Pile>,
    /// By population and label, who each person was in their first wave.
    people: HashMap<(String, String), i64>,
}

pub fn add<'a>(
    transaction: &'a mut Transaction,
    study: &'a Study,
    import: &'a Import,
    maker: &'a str,
    respondents: &'a [&'a Respondent],
) -> Busy<'a, ()> {
    Box::pin(async move {
        if respondents.is_empty() {
            return Ok(());
        }
        transaction.make_room();
        let (id, now) = (ImportId(transaction.unused_id("imports").await?), study.as_of);
        transaction.queue(sql!(IMPORT, id, study.id, import.content_hash, import.file, maker, now));
        transaction.queue(activity::entry(study.id, maker, &format!("Made import {id}"), now));
        let mut adding = Adding {
            study,
            import,
            id,
            item_ids: Vec::new(),
            graded_piles: Vec::new(),
            people: HashMap::new(),
        };
        if respondents.iter().any(|respondent| respondent.wave.is_some()) {
            let add = |(population, label, person)| {
                adding.people.insert((population, label), person);
            };
            transaction.each(sql!(PEOPLE, study.id), add).await?;
        }
        let hashes = store::add_items(transaction, study.id, import.items.iter())?;
        for (item, hash) in import.items.iter().zip(hashes) {
            let rubric: StoredRubric =
                transaction.one(catalogue::newest_rubric(study.id, &item.rubric)).await?;
            adding.item_ids.push((transaction.one(sql!(ITEM, study.id, hash)).await?, rubric.id));
        }
        for part in respondents.chunks(RESPONDENTS_AT_ONCE) {
            let attempts = adding.attempts(transaction, part).await?;
            adding.answers(transaction, part, &attempts).await?;
        }
        let answers = respondents.iter().map(|respondent| respondent.answers.len()).sum();
        transaction.update_statistics(answers);
        // In order, they fill the index of standings from one end.
        adding.graded_piles.sort();
        standing::refresh(transaction, study.id, &adding.graded_piles).await?;
        transaction.update_statistics(answers);
        Ok(())
    })
}

impl Adding<'_> {
    async fn attempts(
        &mut self,
        transaction: &mut Transaction,
        part: &[&Respondent],
    ) -> Result<Vec<i64>> {
        let Study { id: study, version_id, as_of: now, .. } = self.study;
        let ids = transaction.new_ids("respondents", part.len()).await?;
        let attempt_ids = transaction.new_ids("attempts", part.len()).await?;
        let (mut respondents, mut attempts) = (Vec::new(), Vec::new());
        for ((respondent, id), attempt) in part.iter().zip(ids).zip(&attempt_ids) {
            let Respondent { population, label, fingerprint, exclusion, wave, .. } = respondent;
            let (kind, background) =
                (RespondentKind::Imported.word(), json(&respondent.background)?);
            let is_person = self.import.who.map(|who| who == Who::People);
            respondents.push(values![
                id,
                study,
                kind,
                population,
                label,
                background,
                fingerprint,
                is_person
            ]);
            let person = wave
                .as_ref()
                .map(|_| *self.people.entry((population.clone(), label.clone())).or_insert(id));
            let stage =
                if respondent.is_unfinished { Stage::Questions } else { Stage::Finished }.word();
            // Someone who stopped elsewhere will not come back here, so their answers need not wait.
            let (seed, last_active, conditions) = (0_i64, 0_i64, json(&respondent.conditions)?);
            attempts.push(values![
                attempt,
                id,
                study,
                version_id,
                false,
                seed,
                conditions,
                stage,
                exclusion,
                now,
                last_active,
                self.id,
                wave,
                person.filter(|first| *first != id)
            ]);
        }
        transaction.queue_rows(RESPONDENTS, respondents);
        transaction.queue_rows(ATTEMPTS, attempts);
        Ok(attempt_ids)
    }

    async fn answers(
        &mut self,
        transaction: &mut Transaction,
        part: &[&Respondent],
        attempts: &[i64],
    ) -> Result<()> {
        let (study, now) = (self.study.id, self.study.as_of);
        let mut placed = Vec::new();
        for (respondent, &attempt) in part.iter().zip(attempts) {
            let numbered = (1_i64..).zip(&respondent.answers);
            placed.extend(
                numbered.map(|(position, answer)| (attempt, position, answer, self.pile(answer))),
            );
        }
        let ids = transaction.new_ids("answers", placed.len()).await?;
        let (mut answers, mut grades) = (Vec::new(), Vec::new());
        for ((attempt, position, answer, pile), id) in placed.iter().zip(ids) {
            let (Item { level, question, checker, .. }, (item, rubric)) =
                (&self.import.items[answer.item], self.item_ids[answer.item]);
            let (state, text, blind) = (answer.state.word(), &answer.text, token::random_id());
            let own_pile = answer.state.is_gradable().then_some(pile);
            let due = (is_written(answer) && checker.is_some()).then_some(now);
            answers.push(values![
                id, attempt, position, item, study, level, question, blind, state, text, own_pile,
                due
            ]);
            for (grader, score) in &answer.grades {
                let grade = NewGrade::of(AnswerId(id), GradeSource::Person, grader, rubric);
                grades.push(NewGrade { pile: Some(pile), score: Some(*score), ..grade });
            }
            self.graded_piles.extend((!answer.grades.is_empty()).then(|| pile.clone()));
        }
        transaction.queue_rows(ANSWERS, answers);
        ledger::add(transaction, &grades, now)
    }

    /// Only a known question and the same text show that two answers are identical.
    fn pile(&self, answer: &Answer) -> Pile {
        let item = &self.import.items[answer.item];
        let is_known = item.prompt != UNKNOWN_WORDING
            && (item.question != item.level || !item.prompt.is_empty());
        if answer.grades.is_empty() && is_written(answer) && is_known {
            Pile::of(self.item_ids[answer.item].0, &answer.text)
        } else {
            Pile::of_its_own()
        }
    }
}

fn is_written(answer: &Answer) -> bool {
    answer.state.is_gradable() && !answer.text.trim().is_empty()
}
