//! The writes that people's attempts and model sessions have in common.

use std::collections::BTreeMap;

use quiz::{Drawn, Form, Item, Ticket};

use crate::db::{Statement, Transaction, json, sql, values};
use crate::model::{AttemptId, RespondentId, RespondentKind, RunId, Stage, StudyId, VersionId};
use crate::time::Millis;
use crate::{Result, Word, token};

pub struct NewAttempt<'a> {
    pub study: StudyId,
    pub version: VersionId,
    pub taker: Taker<'a>,
    pub population: Option<&'a str>,
    pub ticket: Ticket,
    /// The version of the text that they accepted, and whether they will earn a code.
    pub consent: Option<(String, bool)>,
}

#[derive(Clone, Copy)]
pub enum Taker<'a> {
    Person { token: &'a str, is_preview: bool },
    Session { run: RunId, index: u64 },
}

impl NewAttempt<'_> {
    pub async fn insert(self, transaction: &mut Transaction, now: Millis) -> Result<AttemptId> {
        const RESPONDENT: &str = "
            INSERT INTO respondents (study_id, kind, population, has_given_population)
            VALUES ($1, $2, $3, $4) RETURNING id";
        const ATTEMPT: &str = "
            INSERT INTO attempts (respondent_id, study_id, study_version_id, seed, token_hash,
                is_preview, run_id, session_index, consent_version, earns_code, stage, started_at,
                last_active_at, pick)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, COALESCE($10, TRUE), 'background', $11, $11, $12)
            RETURNING id";
        let Self { study, version, taker, population, ticket, consent } = self;
        let (seed, pick) = (ticket.seed, ticket.stored_pick().as_ref().map(json).transpose()?);
        let (kind, hash, is_preview, run, index) = match taker {
            Taker::Person { token, is_preview } => {
                (RespondentKind::Person, Some(token::hash(token)), is_preview, None, None)
            }
            Taker::Session { run, index } => {
                (RespondentKind::Model, None, false, Some(run), Some(index))
            }
        };
        let came_by_link = consent.is_some() && population.is_some();
        let (consent, earns_code) = consent.unzip();
        let respondent: RespondentId =
            transaction.one(sql!(RESPONDENT, study, kind.word(), population, came_by_link)).await?;
        let attempt = sql!(
            ATTEMPT, respondent, study, version, seed, hash, is_preview, run, index, consent,
            earns_code, now, pick
        );
        transaction.one(attempt).await
    }
}

/// Their items are still to be handed out.
pub fn set_form(attempt: AttemptId, form: &Form) -> Result<Statement> {
    const FORM: &str = "UPDATE attempts SET form_set = $1, form = $2, conditions = $3, stage = 'questions' WHERE id = $4";
    Ok(sql!(FORM, form.set, form.id, json(&form.conditions)?, attempt))
}

/// Stores a form's items, with an empty answer to each.
pub fn hand_out(
    transaction: &mut Transaction,
    study: StudyId,
    attempt: AttemptId,
    drawn: &Drawn,
) -> Result<()> {
    const WORKED: &str = "
        WITH shown (attempt, position, study, hash) AS (VALUES ...)
        INSERT INTO worked_items (attempt_id, position, item_id)
        SELECT attempt, position, id FROM shown JOIN items ON study_id = study AND content_hash = hash";
    const ANSWERS: &str = "
        WITH posed (attempt, position, study, hash, blind_id) AS (VALUES ...)
        INSERT INTO answers (attempt_id, position, item_id, study_id, level, question, blind_id, state, text)
        SELECT attempt, position, id, study, level, question, blind_id, 'not_reached', ''
        FROM posed JOIN items ON study_id = study AND content_hash = hash ORDER BY position";
    let hashes = add_items(transaction, study, drawn.worked.iter().chain(&drawn.items))?;
    let (worked, asked) = hashes.split_at(drawn.worked.len());
    let worked =
        (1_i64..).zip(worked).map(|(position, hash)| values![attempt, position, study, hash]);
    transaction.queue_rows(WORKED, worked.collect());
    let answer = |(position, hash)| values![attempt, position, study, hash, token::random_id()];
    transaction.queue_rows(ANSWERS, (1_i64..).zip(asked).map(answer).collect());
    Ok(())
}

/// Stores those that are new, and gives the hash of each.
pub fn add_items<'a>(
    transaction: &mut Transaction,
    study: StudyId,
    items: impl Iterator<Item = &'a Item>,
) -> Result<Vec<String>> {
    const ADD: &str = "
        INSERT INTO items (study_id, content_hash, question, level, pairing_key, checker, content)
        VALUES ... ON CONFLICT (study_id, content_hash) DO NOTHING";
    // In order of hash, or two transactions with the same new items could deadlock.
    let (mut hashes, mut rows) = (Vec::new(), BTreeMap::new());
    for item in items {
        let (content, key) = (json(item)?, item.pairing_key());
        let hash = token::hash(&content);
        rows.insert(
            hash.clone(),
            values![study, hash, item.question, item.level, key, item.checker, content],
        );
        hashes.push(hash);
    }
    transaction.queue_rows(ADD, rows.into_values().collect());
    Ok(hashes)
}

pub fn set_stage(attempt: AttemptId, stage: Stage, now: Millis) -> Statement {
    const SET: &str = "UPDATE attempts SET stage = $1, last_active_at = $2 WHERE id = $3";
    sql!(SET, stage.word(), now, attempt)
}
