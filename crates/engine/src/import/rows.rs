//! The rows that imported respondents become.

use std::collections::{BTreeSet, HashMap};

use quiz::Item;

use super::matching::UNKNOWN_WORDING;
use super::order::{self, StoringTurn};
use super::{Answer, Import, Respondent, Who};
use crate::attempts::store;
use crate::catalogue::{self, StoredRubric};
use crate::db::{Transaction, json, sql, values};
use crate::ledger::{self, NewGrade};
use crate::model::{
    AnswerId, GradeSource, ImportId, ItemId, Pile, RespondentKind, RubricId, Stage, Study,
};
use crate::removal::Removal;
use crate::{Engine, Result, Word};

/// Standings are stored for this many at a time.
const PILES_HELD: usize = 50_000;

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

/// A respondent, and one of their answers if they have any. They are stored with their first.
type AnswerPlace<'a> = (&'a StoringTurn, usize);

struct Adding<'a> {
    study: &'a Study,
    import: &'a Import,
    id: ImportId,
    /// For each of the import's items that is stored, its own id and its rubric's.
    item_ids: HashMap<usize, (ItemId, RubricId)>,
    rubrics: HashMap<&'a str, RubricId>,
    graded_piles: Vec<Pile>,
    respondents: &'a [&'a Respondent],
    ids: ReservedIds,
}

/// In the table's order, whatever the order of storing.
struct ReservedIds {
    respondents: Vec<i64>,
    attempts: Vec<i64>,
    answers: Vec<i64>,
    /// Where each respondent's begin among the `answers`.
    first_answers: Vec<usize>,
    /// For each who is in a later wave, who they were in their first.
    people: HashMap<i64, i64>,
}

async fn reserve_ids(engine: &Engine, study: &Study, all: &[&Respondent]) -> Result<ReservedIds> {
    let (mut first_answers, mut answer_count) = (Vec::new(), 0);
    for respondent in all {
        first_answers.push(answer_count);
        answer_count += respondent.answers.len();
    }
    let reserving = engine.db.write(async |transaction| {
        let respondents = transaction.new_ids("respondents", all.len()).await?;
        let attempts = transaction.new_ids("attempts", all.len()).await?;
        Ok((respondents, attempts, transaction.new_ids("answers", answer_count).await?))
    });
    let ((respondents, attempts, answers), mut known) = (reserving.await?, HashMap::new());
    if all.iter().any(|respondent| respondent.wave.is_some()) {
        for (population, label, person) in engine.db.all(sql!(PEOPLE, study.id)).await? {
            known.insert((population, label), person);
        }
    }
    let person = |(respondent, &id): (&&Respondent, &i64)| {
        respondent.wave.as_ref()?;
        let first =
            known.entry((respondent.population.clone(), respondent.label.clone())).or_insert(id);
        (*first != id).then_some((id, *first))
    };
    let people = all.iter().zip(&respondents).filter_map(person).collect();
    Ok(ReservedIds { respondents, attempts, answers, first_answers, people })
}

/// In steps, which `removal` hides.
pub async fn add(
    engine: &Engine,
    study: &Study,
    import: &Import,
    id: ImportId,
    removal: &Removal,
    respondents: &[&Respondent],
) -> Result<()> {
    let (ids, turns) =
        (reserve_ids(engine, study, respondents).await?, order::shuffled(respondents.len()));
    let (item_ids, rubrics, graded_piles) = Default::default();
    let mut adding =
        Adding { study, import, id, item_ids, rubrics, graded_piles, respondents, ids };
    let mut rows = places(&turns, respondents).peekable();
    let (mut steps, mut is_first_round) = (engine.db.steps_in_order(), true);
    while rows.peek().is_some() {
        let part = &Vec::from_iter(rows.by_ref().take(steps.size()));
        let mut transaction = removal.step(&mut steps).await?;
        adding.items(&mut transaction, part).await?;
        adding.attempts(&mut transaction, part)?;
        adding.answers(&mut transaction, part)?;
        steps.commit(transaction).await?;
        if adding.graded_piles.len() >= PILES_HELD || rows.peek().is_none() {
            if std::mem::take(&mut is_first_round) {
                engine.db.update_statistics(import.summary.answers).await?;
            }
            removal.refresh_standings(std::mem::take(&mut adding.graded_piles)).await?;
        }
    }
    engine.db.update_statistics(import.summary.answers).await
}

fn places<'a>(
    turns: &'a [StoringTurn],
    respondents: &'a [&Respondent],
) -> impl Iterator<Item = AnswerPlace<'a>> + Send {
    turns.iter().flat_map(|turn| {
        (0..respondents[turn.place].answers.len().max(1)).map(move |index| (turn, index))
    })
}

impl Adding<'_> {
    /// Each with the first answer to it, so that removing the answers finds it.
    async fn items(
        &mut self,
        transaction: &mut Transaction,
        part: &[AnswerPlace<'_>],
    ) -> Result<()> {
        const ITEM: &str = "SELECT id FROM items WHERE study_id = $1 AND content_hash = $2";
        let (study, all) = (self.study.id, &self.import.items);
        let used = part
            .iter()
            .filter_map(|(turn, index)| self.respondents[turn.place].answers.get(*index))
            .map(|answer| answer.item);
        let new = BTreeSet::from_iter(used.filter(|place| !self.item_ids.contains_key(place)));
        let hashes = store::add_items(transaction, study, new.iter().map(|&place| &all[place]))?;
        for (place, hash) in new.into_iter().zip(hashes) {
            let name = all[place].rubric.as_str();
            if !self.rubrics.contains_key(name) {
                let rubric: StoredRubric =
                    transaction.one(catalogue::newest_rubric(study, name)).await?;
                self.rubrics.insert(name, rubric.id);
            }
            let id = transaction.one(sql!(ITEM, study, hash)).await?;
            self.item_ids.insert(place, (id, self.rubrics[name]));
        }
        Ok(())
    }

    fn attempts(&self, transaction: &mut Transaction, part: &[AnswerPlace<'_>]) -> Result<()> {
        let Study { id: study, version_id, as_of: now, .. } = self.study;
        let (mut respondents, mut attempts) = (Vec::new(), Vec::new());
        for &(&StoringTurn { place, .. }, _) in part.iter().filter(|(_, index)| *index == 0) {
            let (respondent, id, attempt) =
                (self.respondents[place], self.ids.respondents[place], self.ids.attempts[place]);
            let Respondent { population, label, fingerprint, exclusion, wave, .. } = respondent;
            let (kind, background) =
                (RespondentKind::Imported.word(), json(&*respondent.background)?);
            let is_person = self.import.who.map(|who| who == Who::People);
            respondents.push(values![
                id,
                study,
                kind,
                population,
                label,
                background,
                fingerprint.stored(),
                is_person
            ]);
            let stage =
                if respondent.is_unfinished { Stage::Questions } else { Stage::Finished }.word();
            // Someone who stopped elsewhere will not come back here, so their answers need not wait.
            let (seed, last_active, conditions) = (0_i64, 0_i64, json(&*respondent.conditions)?);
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
                self.ids.people.get(&id)
            ]);
        }
        transaction.queue_rows(RESPONDENTS, respondents);
        transaction.queue_rows(ATTEMPTS, attempts);
        Ok(())
    }

    fn answers(&mut self, transaction: &mut Transaction, part: &[AnswerPlace<'_>]) -> Result<()> {
        let (study, now) = (self.study.id, self.study.as_of);
        let mut placed = Vec::new();
        for &(&turn, index) in part {
            let Some(answer) = self.respondents[turn.place].answers.get(index) else { continue };
            let id = self.ids.answers[self.ids.first_answers[turn.place] + index];
            placed.push((turn, id, index + 1, answer, self.pile(answer, turn)));
        }
        let (mut answers, mut grades) = (Vec::new(), Vec::new());
        for &(turn, id, position, answer, ref pile) in &placed {
            let attempt = self.ids.attempts[turn.place];
            let (Item { level, question, checker, .. }, (item, rubric)) =
                (&self.import.items[answer.item], self.item_ids[&answer.item]);
            let (state, text, blind) = (answer.state.word(), &*answer.text, turn.blind_id());
            let own_pile = answer.state.is_gradable().then_some(pile);
            let due = (is_written(answer) && checker.is_some()).then_some(now);
            answers.push(values![
                id, attempt, position, item, study, level, question, blind, state, text, own_pile,
                due
            ]);
            for (grader, score) in answer.grades.iter() {
                let grade = NewGrade::of(AnswerId(id), GradeSource::Person, grader, rubric);
                grades.push(NewGrade { pile: Some(pile), score: Some(*score), ..grade });
            }
            self.graded_piles.extend((!answer.grades.is_empty()).then(|| pile.clone()));
        }
        transaction.queue_rows(ANSWERS, answers);
        ledger::add(transaction, &grades, now)
    }

    /// Only a known question and the same text show that two answers are identical.
    fn pile(&self, answer: &Answer, turn: StoringTurn) -> Pile {
        let item = &self.import.items[answer.item];
        let is_known = item.prompt != UNKNOWN_WORDING
            && (item.question != item.level || !item.prompt.is_empty());
        if answer.grades.is_empty() && is_written(answer) && is_known {
            Pile::of(self.item_ids[&answer.item].0, &answer.text)
        } else {
            Pile::of_its_own(turn.pile_draw())
        }
    }
}

fn is_written(answer: &Answer) -> bool {
    answer.state.is_gradable() && !answer.text.trim().is_empty()
}
