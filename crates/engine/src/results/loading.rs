//! Reads a study's records. A large study has millions of rows, so none is kept and little is copied.

use std::collections::BTreeMap;

use quiz::{Conditions, Random, Unit};

use super::records::{AnswerRecord, AttemptRecord, Exclusion};
use super::scoring::scored;
use crate::Result;
use crate::db::{Interned, Row, Transaction, sql};
use crate::grading::{Ledger, pile};
use crate::studies::Study;

/// The ids of the first and the last attempt.
pub type Span = (i64, i64);

/// With a `twin` of the snapshot, the grades are read beside the answers.
pub async fn load(
    snapshot: &mut Transaction,
    twin: Option<Transaction>,
    study: &Study,
) -> Result<(Vec<AttemptRecord>, Ledger)> {
    let all = (0, i64::MAX);
    let (attempts, ledger) = match twin {
        Some(mut twin) => {
            let (attempts, ledger) =
                tokio::join!(unscored(snapshot, study, all), Ledger::of_study(&mut twin, study.id));
            (attempts?, ledger?)
        }
        None => {
            (unscored(snapshot, study, all).await?, Ledger::of_study(snapshot, study.id).await?)
        }
    };
    scored(study, attempts, ledger).await
}

pub async fn within(
    snapshot: &mut Transaction,
    study: &Study,
    span: Span,
) -> Result<(Vec<AttemptRecord>, Ledger)> {
    let attempts = unscored(snapshot, study, span).await?;
    scored(study, attempts, Ledger::of_attempts(snapshot, study.id, span).await?).await
}

/// The span of up to `size` attempts that follow `after`, for going through a study in parts.
pub async fn span_after(
    snapshot: &mut Transaction,
    study: &Study,
    after: i64,
    size: i64,
) -> Result<Option<Span>> {
    let row = sql("SELECT MIN(id) AS first_id, MAX(id) AS last_id
                   FROM (SELECT id FROM attempts WHERE study_id = $1 AND id > $2 ORDER BY id LIMIT $3) AS part")
    .bind(study.id)
    .bind(after)
    .bind(size)
    .one(snapshot)
    .await?;
    Ok(row.get::<Option<i64>>("first_id")?.zip(row.get("last_id")?))
}

async fn unscored(
    snapshot: &mut Transaction,
    study: &Study,
    (first, last): Span,
) -> Result<Vec<AttemptRecord>> {
    let answers = sql("SELECT answers.id, attempt_id, item_id, question, level, state, pile,
                              CASE WHEN $4 THEN (SELECT pairing_key FROM items WHERE items.id = item_id) END AS problem
                       FROM attempts CROSS JOIN answers
                       WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND attempt_id = attempts.id
                       ORDER BY attempts.id, answers.position");
    let attempts = sql("SELECT attempts.id, respondent_id, label, kind, population, background, number, form_set, form, conditions,
                               self_rating, self_ratings, seed, run_id, replay_of, consent_version, stage, exclusion_reason,
                               CASE WHEN replay_of IS NOT NULL THEN (SELECT respondent_id FROM attempts AS person WHERE person.id = attempts.replay_of) END AS replayed_respondent
                        FROM attempts JOIN respondents ON respondents.id = respondent_id
                        JOIN study_versions ON study_versions.id = study_version_id
                        WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND NOT is_preview ORDER BY attempts.id");
    let answers =
        answers.bind(study.id).bind(first).bind(last).bind(study.definition.unit == Unit::Question);
    let reading = answers.fold(snapshot, Reading::default(), Reading::add_answer).await?;
    let reading = attempts
        .bind(study.id)
        .bind(first)
        .bind(last)
        .fold(snapshot, reading, Reading::add_attempt)
        .await?;
    Ok(reading.attempts)
}

#[derive(Default)]
struct Reading {
    /// By attempt, until that is read.
    answers: BTreeMap<i64, Vec<AnswerRecord>>,
    attempts: Vec<AttemptRecord>,
    shared: Shared,
}

#[derive(Default)]
struct Shared {
    questions: Interned<str>,
    levels: Interned<str>,
    conditions: Interned<Conditions>,
    backgrounds: Interned<BTreeMap<String, String>>,
    ratings: Interned<BTreeMap<String, u32>>,
}

impl Reading {
    fn add_answer(&mut self, row: &Row) -> Result<()> {
        let answer = AnswerRecord {
            id: row.get("id")?,
            item_id: row.get("item_id")?,
            problem: row
                .get::<Option<&str>>("problem")?
                .map(|key| Random::derive(0, key, 0) as i64),
            is_pending: false,
            question: self.shared.questions.text(row, "question")?,
            level: self.shared.levels.text(row, "level")?,
            state: row.word("state")?,
            graded: None,
            tags: Vec::new(),
            pile: row.get::<Option<&str>>("pile")?.map(pile::Key::of),
        };
        let attempt_id = row.get("attempt_id")?;
        match self.answers.last_entry() {
            Some(last) if *last.key() == attempt_id => last.into_mut().push(answer),
            last => {
                // Attempts tend to be equally long.
                let mut answers = Vec::with_capacity(last.map_or(1, |last| last.get().len()));
                answers.push(answer);
                self.answers.insert(attempt_id, answers);
            }
        }
        Ok(())
    }

    fn add_attempt(&mut self, row: &Row) -> Result<()> {
        let id = row.get("id")?;
        self.attempts.push(AttemptRecord {
            id,
            respondent: row.get("respondent_id")?,
            label: row.get("label")?,
            kind: row.word("kind")?,
            population: row.get("population")?,
            shown_as: row.get("population")?,
            study_version: row.get("number")?,
            form_set: row.get("form_set")?,
            form: row.get("form")?,
            conditions: self.shared.conditions.json(row, "conditions")?,
            background: self.shared.backgrounds.json(row, "background")?,
            self_rating: row.get::<Option<i64>>("self_rating")?.map(|step| step as u32),
            self_ratings: self.shared.ratings.json(row, "self_ratings")?,
            seed: row.get("seed")?,
            run_id: row.get("run_id")?,
            replay_of: row.get("replay_of")?,
            replayed_respondent: row.get("replayed_respondent")?,
            consent_version: row.get("consent_version")?,
            stage: row.word("stage")?,
            exclusion: row.get::<Option<String>>("exclusion_reason")?.map(Exclusion::ByHand),
            answers: self.answers.remove(&id).unwrap_or_default(),
        });
        Ok(())
    }
}
