//! The writes that people's attempts and model sessions have in common.

use quiz::{Drawn, Form, Item};

use super::{AnswerState, RespondentKind, Stage};
use crate::db::{Transaction, json, quick};
use crate::time::Millis;
use crate::{Result, token};

pub struct NewAttempt<'a> {
    pub study_id: i64,
    pub version_id: i64,
    pub origin: Origin<'a>,
    pub population: Option<&'a str>,
    pub seed: u64,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Person { token: &'a str, is_preview: bool },
    Session { run_id: i64, index: u64 },
}

pub async fn insert(
    transaction: &mut Transaction,
    new: NewAttempt<'_>,
    now: Millis,
) -> Result<i64> {
    let (kind, token_hash, is_preview, run_id, index) = match new.origin {
        Origin::Person { token, is_preview } => {
            (RespondentKind::Person, Some(token::hash(token)), is_preview, None, None)
        }
        Origin::Session { run_id, index } => {
            (RespondentKind::Model, None, false, Some(run_id), Some(index as i64))
        }
    };
    let respondent = quick(
        "INSERT INTO respondents (study_id, kind, population) VALUES ($1, $2, $3) RETURNING id",
    )
    .bind(new.study_id)
    .bind(kind)
    .bind(new.population)
    .one(&mut *transaction)
    .await?;
    quick(
        "INSERT INTO attempts (respondent_id, study_id, study_version_id, token_hash, is_preview,
                               run_id, session_index, seed, stage, started_at, last_active_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $10) RETURNING id",
    )
    .bind(respondent.get::<i64>("id")?)
    .bind(new.study_id)
    .bind(new.version_id)
    .bind(token_hash.as_deref())
    .bind(is_preview)
    .bind(run_id)
    .bind(index)
    .bind(new.seed as i64)
    .bind(Stage::Background)
    .bind(now)
    .one(transaction)
    .await?
    .get("id")
}

/// Stores the form's items with an empty answer for each, whose ids it returns.
pub async fn hand_out(
    transaction: &mut Transaction,
    study_id: i64,
    attempt_id: i64,
    form: &Form,
    drawn: &Drawn,
) -> Result<Vec<i64>> {
    quick("UPDATE attempts SET form_set = $1, form = $2, conditions = $3, stage = 'questions' WHERE id = $4")
        .bind(&form.set)
        .bind(&form.id)
        .bind(json(&form.conditions)?)
        .bind(attempt_id)
        .run(transaction)
        .await?;
    for (position, item) in (1_i64..).zip(&drawn.worked) {
        let item_id = item_id(transaction, study_id, item).await?;
        quick("INSERT INTO worked_items (attempt_id, position, item_id) VALUES ($1, $2, $3)")
            .bind(attempt_id)
            .bind(position)
            .bind(item_id)
            .run(transaction)
            .await?;
    }
    let mut answer_ids = Vec::new();
    for (position, item) in (1_i64..).zip(&drawn.items) {
        let item_id = item_id(transaction, study_id, item).await?;
        answer_ids.push(pose(transaction, attempt_id, position, item_id).await?);
    }
    Ok(answer_ids)
}

/// Adds an empty answer.
pub async fn pose(
    transaction: &mut Transaction,
    attempt_id: i64,
    position: i64,
    item_id: i64,
) -> Result<i64> {
    quick("INSERT INTO answers (attempt_id, position, item_id, study_id, level, question, blind_id, state, text)
           SELECT $1, $2, id, study_id, level, question, $4, $5, '' FROM items WHERE id = $3 RETURNING id")
    .bind(attempt_id)
    .bind(position)
    .bind(item_id)
    .bind(token::random_id())
    .bind(AnswerState::NotReached)
    .one(transaction)
    .await?
    .get("id")
}

pub async fn set_stage(
    transaction: &mut Transaction,
    attempt_id: i64,
    stage: Stage,
    now: Millis,
) -> Result<()> {
    quick("UPDATE attempts SET stage = $1, last_active_at = $2 WHERE id = $3")
        .bind(stage)
        .bind(now)
        .bind(attempt_id)
        .run(transaction)
        .await
        .map(drop)
}

pub async fn set_background(
    transaction: &mut Transaction,
    attempt_id: i64,
    population: &str,
    background: &std::collections::BTreeMap<String, String>,
) -> Result<()> {
    quick(
        "UPDATE respondents SET population = $1, background = $2
         WHERE id = (SELECT respondent_id FROM attempts WHERE id = $3)",
    )
    .bind(population)
    .bind(json(background)?)
    .bind(attempt_id)
    .run(transaction)
    .await
    .map(drop)
}

pub async fn item_id(transaction: &mut Transaction, study_id: i64, item: &Item) -> Result<i64> {
    let content = json(item)?;
    let content_hash = token::hash(&content);
    let stored = || {
        quick("SELECT id FROM items WHERE study_id = $1 AND content_hash = $2")
            .bind(study_id)
            .bind(&content_hash)
    };
    if let Some(row) = stored().optional(&mut *transaction).await? {
        return row.get("id");
    }
    // Two transactions that added the same items in different orders would deadlock.
    transaction.lock(&format!("items of study {study_id}")).await?;
    quick(
        "INSERT INTO items (study_id, content_hash, question, level, pairing_key, content, checker)
         VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (study_id, content_hash) DO NOTHING",
    )
    .bind(study_id)
    .bind(&content_hash)
    .bind(&item.question)
    .bind(&item.level)
    .bind(item.pairing_key())
    .bind(content)
    .bind(item.checker.as_deref())
    .run(transaction)
    .await?;
    stored().one(transaction).await?.get("id")
}
