//! What researchers can read of attempts: lists of them, and each one in full.

use std::collections::BTreeMap;

use quiz::Item;

use super::{AnswerState, RespondentKind, Stage};
use crate::access::{Caller, Role, authorize};
use crate::db::{Row, sql};
use crate::grading::pile;
use crate::grading::{self, FinalScore, Grade, Ledger};
use crate::runs::Script;
use crate::studies::Study;
use crate::time::Millis;
use crate::{Engine, Error, Result};

pub const PAGE_SIZE: i64 = 20;

pub struct Summary {
    pub id: i64,
    pub respondent: i64,
    /// What an imported table called them.
    pub label: Option<String>,
    pub kind: RespondentKind,
    pub population: Option<String>,
    pub form: Option<String>,
    pub stage: Stage,
    pub answered: i64,
    pub started_at: Millis,
}

pub struct Transcript {
    pub summary: Summary,
    pub run_id: Option<i64>,
    pub study_version: i64,
    pub consent_version: Option<String>,
    /// The attempt whose items this session was given.
    pub replay_of: Option<i64>,
    pub system_prompt: Option<String>,
    pub worked: Vec<Item>,
    pub background: BTreeMap<String, String>,
    pub self_ratings: BTreeMap<String, u32>,
    pub feedback: String,
    /// Why a researcher has excluded it, if one has.
    pub exclusion_reason: Option<String>,
    pub turns: Vec<Turn>,
}

pub struct Turn {
    pub item: Item,
    pub state: AnswerState,
    pub text: String,
    pub blind_id: i64,
    pub score: Option<FinalScore>,
    /// Every grade of the present text, with whether it still counts.
    pub history: Vec<(Grade, bool)>,
    /// The model calls beneath the answer, without failures that a later call made good.
    pub samples: Vec<Sample>,
}

pub struct Sample {
    pub text: Option<String>,
    pub vote: Option<String>,
    pub returned_model: Option<String>,
    pub reasoning: Option<String>,
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
    pub reasoning_tokens: Option<i64>,
    pub duration_ms: i64,
    pub error: Option<String>,
}

/// A page of a run's sessions, or with no run of people's attempts: newest first, older than `before`.
pub async fn list(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    run_id: Option<i64>,
    before: Option<i64>,
) -> Result<Vec<Summary>> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let rows = sql("SELECT attempts.id, respondent_id, label, kind, population, form, stage, started_at,
                           (SELECT COUNT(*) FROM answers WHERE attempt_id = attempts.id
                            AND state IN ('answered', 'truncated', 'refused')) AS answered
                    FROM attempts JOIN respondents ON respondents.id = respondent_id
                    WHERE attempts.study_id = $1 AND NOT is_preview AND COALESCE(run_id, 0) = $2 AND attempts.id < $3
                    ORDER BY attempts.id DESC LIMIT $4")
    .bind(study.id)
    .bind(run_id.unwrap_or(0))
    .bind(before.unwrap_or(i64::MAX))
    .bind(PAGE_SIZE)
    .all(&engine.db)
    .await?;
    rows.iter().map(|row| summary(row, row.get("answered")?)).collect()
}

pub async fn read(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    attempt_id: i64,
) -> Result<Transcript> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let row = sql("SELECT attempts.id, respondent_id, label, kind, population, form, stage, started_at, run_id, number,
                          consent_version, replay_of, background, self_ratings, feedback, exclusion_reason
                   FROM attempts JOIN respondents ON respondents.id = respondent_id
                   JOIN study_versions ON study_versions.id = study_version_id
                   WHERE attempts.id = $1 AND attempts.study_id = $2 AND NOT is_preview")
    .bind(attempt_id)
    .bind(study.id)
    .optional(&engine.db)
    .await?
    .ok_or_else(|| Error::NotFound("This study has no such attempt.".into()))?;
    let turns = turns(engine, &study, attempt_id).await?;
    let run_id: Option<i64> = row.get("run_id")?;
    let (system_prompt, worked) = match row.get::<Option<String>>("form")? {
        Some(_) => Script::of_attempt(engine, attempt_id)
            .await
            .map(|script| (script.system_prompt, script.worked))?,
        None => (None, Vec::new()),
    };
    Ok(Transcript {
        summary: summary(
            &row,
            turns.iter().filter(|turn| turn.state.is_gradable()).count() as i64,
        )?,
        run_id,
        study_version: row.get("number")?,
        consent_version: row.get("consent_version")?,
        replay_of: row.get("replay_of")?,
        system_prompt: system_prompt.filter(|_| run_id.is_some()),
        worked,
        background: row.json("background")?,
        self_ratings: row.json("self_ratings")?,
        feedback: row.get("feedback")?,
        exclusion_reason: row.get("exclusion_reason")?,
        turns,
    })
}

async fn turns(engine: &Engine, study: &Study, attempt_id: i64) -> Result<Vec<Turn>> {
    let rows = sql("SELECT answers.id, blind_id, pile, content, state, text FROM answers JOIN items ON items.id = item_id
         WHERE attempt_id = $1 ORDER BY position").bind(attempt_id)
    .all(&engine.db)
    .await?;
    let mut turns = Vec::new();
    for row in rows {
        let (id, pile) = (row.get("id")?, row.get::<Option<String>>("pile")?);
        let ledger =
            Ledger::around(&mut engine.db.snapshot().await?, study.id, id, pile.as_deref()).await?;
        let grades = ledger.of_answer(id, pile.as_deref().map(pile::Key::of));
        turns.push(Turn {
            item: row.json("content")?,
            state: row.word("state")?,
            text: row.get("text")?,
            blind_id: row.get("blind_id")?,
            score: grading::final_score(&grades, study.counts_judge),
            history: grading::history(&grades),
            samples: samples(engine, id).await?,
        });
    }
    Ok(turns)
}

async fn samples(engine: &Engine, answer_id: i64) -> Result<Vec<Sample>> {
    let rows = sql("SELECT * FROM samples WHERE answer_id = $1
        AND (state <> 'failed' OR id = (SELECT MAX(id) FROM samples WHERE answer_id = $1)) ORDER BY id");
    rows.bind(answer_id).all(&engine.db).await?.iter().map(sample).collect()
}

fn sample(row: &Row) -> Result<Sample> {
    Ok(Sample {
        text: row.get("text")?,
        vote: row.get("vote")?,
        returned_model: row.get("returned_model")?,
        reasoning: row.get("reasoning")?,
        input_tokens: row.get("input_tokens")?,
        output_tokens: row.get("output_tokens")?,
        reasoning_tokens: row.get("reasoning_tokens")?,
        duration_ms: row.get("duration_ms")?,
        error: row.get("error")?,
    })
}

fn summary(row: &Row, answered: i64) -> Result<Summary> {
    Ok(Summary {
        id: row.get("id")?,
        respondent: row.get("respondent_id")?,
        label: row.get("label")?,
        kind: row.word("kind")?,
        population: row.get("population")?,
        form: row.get("form")?,
        stage: row.word("stage")?,
        answered,
        started_at: row.get("started_at")?,
    })
}
