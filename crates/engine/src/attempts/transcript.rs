//! What researchers can read of attempts: lists of them, and each one in full.

use std::collections::BTreeMap;

use quiz::Item;
use serde::Deserialize;

use super::Script;
use crate::access::Permit;
use crate::db::sql;
use crate::model::{
    AnswerId, AnswerState, AttemptId, Batch, BlindId, Drawings, FinalScore, Grade, ImportId,
    RespondentId, RespondentKind, RunId, Stage,
};
use crate::records::{self, Exclusion};
use crate::time::Millis;
use crate::{Error, Result, ledger, standing};

pub const PAGE_SIZE: usize = 20;

#[derive(Deserialize)]
pub struct AttemptSummary {
    pub id: AttemptId,
    pub respondent_id: RespondentId,
    /// What an imported table called them.
    pub label: Option<String>,
    pub kind: RespondentKind,
    pub population: Option<String>,
    pub form: Option<String>,
    pub stage: Stage,
    pub answered: i64,
    pub started_at: Millis,
    /// Why it was excluded by hand, or on import, and by whom if that is known.
    pub exclusion_reason: Option<String>,
    pub excluded_by: String,
    /// The reason of the study's rule that excludes it.
    #[serde(skip)]
    pub excluded_by_rule: Option<String>,
    #[serde(skip)]
    pub flags: Vec<quiz::ExclusionTest>,
    pub wave: Option<String>,
}

#[derive(Deserialize)]
pub struct Transcript {
    pub summary: AttemptSummary,
    pub run_id: Option<RunId>,
    pub import_id: Option<ImportId>,
    pub study_version: i64,
    pub consent_version: Option<String>,
    /// The attempt whose items this session was given.
    pub replay_of: Option<AttemptId>,
    pub background: BTreeMap<String, String>,
    pub self_ratings: BTreeMap<String, u32>,
    pub feedback: String,
    pub used_aid: Option<bool>,
    #[serde(skip)]
    pub system_prompt: Option<String>,
    /// A model got the figures as pictures.
    #[serde(skip)]
    pub has_pictures: bool,
    #[serde(skip)]
    pub worked: Vec<Item>,
    #[serde(skip)]
    pub turns: Vec<Turn>,
}

#[derive(Deserialize)]
pub struct Turn {
    id: AnswerId,
    pub item: Item,
    pub state: AnswerState,
    pub text: String,
    pub drawings: Drawings,
    pub blind_id: BlindId,
    pub spent_ms: u32,
    pub pasted: Option<u32>,
    pub away_ms: Option<u32>,
    #[serde(deserialize_with = "standing::final_score_in_row")]
    pub score: Option<FinalScore>,
    /// Every grade of the present text, with whether it still counts.
    #[serde(skip)]
    pub history: Vec<(Grade, bool)>,
    /// The model calls beneath the answer, without failures that a later call made good.
    #[serde(skip)]
    pub samples: Vec<StoredCall>,
}

#[derive(Deserialize)]
pub struct StoredCall {
    pub state: AnswerState,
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

/// A query for the `Transcript`s of the study `$1`, without their turns.
macro_rules! attempts_where {
    ($condition:literal) => {
        concat!(
            "SELECT attempts.id, COALESCE(person, respondent_id) AS respondent_id, label, kind, population,
                 form, stage, started_at, wave, used_aid, run_id, import_id, excluded_by,
                 number AS study_version, consent_version, replay_of, background,
                 self_ratings, feedback, exclusion_reason, (SELECT COUNT(*) FROM answers
                     WHERE attempt_id = attempts.id AND state IN ('answered', 'truncated', 'refused')
                 ) AS answered
             FROM attempts JOIN respondents ON respondents.id = respondent_id
                 JOIN study_versions ON study_versions.id = study_version_id
             WHERE ", $crate::model::not_hidden!(), " AND attempts.study_id = $1 AND NOT is_preview AND ",
            $condition
        )
    };
}

/// A page of a batch's attempts, or with none of people's and imported ones: newest first, before `before`.
pub async fn list(
    permit: &Permit,
    batch: Option<Batch>,
    before: Option<AttemptId>,
) -> Result<Vec<AttemptSummary>> {
    const PAGE: &str = attempts_where!(
        "COALESCE(run_id, 0) = $2 AND ($5 = 0 OR import_id = $5) AND attempts.id < $3
         ORDER BY attempts.id DESC LIMIT $4"
    );
    let (run, import) = match batch {
        Some(Batch::Run(id)) => (id, ImportId(0)),
        Some(Batch::Import(id)) => (RunId(0), id),
        None => (RunId(0), ImportId(0)),
    };
    let before = before.unwrap_or(AttemptId(i64::MAX));
    let mut page =
        permit.db().all(sql!(PAGE, permit.study.id, run, before, PAGE_SIZE, import)).await?;
    for attempt in &mut page {
        add_rule(permit, attempt).await?;
    }
    Ok(page)
}

async fn add_rule(permit: &Permit, attempt: &mut AttemptSummary) -> Result<()> {
    let rules = &permit.study.definition.exclusions;
    if attempt.kind != RespondentKind::Model {
        let (mut snapshot, span) = (permit.db().snapshot().await?, (attempt.id, attempt.id));
        let record = records::within(&mut snapshot, &permit.study, span).await?.pop();
        let Some(record) = record else { return Ok(()) };
        attempt.flags = record.flags;
        if let Some(Exclusion::Rule(rule)) = record.exclusion {
            attempt.excluded_by_rule = Some(rules[rule].reason.clone());
        }
    }
    Ok(())
}

pub async fn read(permit: &Permit, attempt: AttemptId) -> Result<Transcript> {
    const TURNS: &str = "
        SELECT answers.id, content AS item, state, text, drawings, blind_id, spent_ms, pasted, away_ms, score_numerator,
            score_denominator, source, is_old_rubric
        FROM answers LEFT JOIN standings USING (check_id, pile) JOIN items ON items.id = item_id
        WHERE attempt_id = $1 ORDER BY position";
    const SAMPLES: &str = "
        SELECT * FROM samples WHERE answer_id = $1
            AND (state <> 'failed' OR id = (SELECT MAX(id) FROM samples WHERE answer_id = $1))
        ORDER BY id";
    let db = permit.db();
    let found =
        db.optional(sql!(attempts_where!("attempts.id = $2"), permit.study.id, attempt)).await?;
    let mut transcript: Transcript =
        found.ok_or_else(|| Error::NotFound("This study has no such attempt.".into()))?;
    add_rule(permit, &mut transcript.summary).await?;
    transcript.turns = db.all(sql!(TURNS, attempt)).await?;
    for turn in &mut transcript.turns {
        turn.history = standing::history(&ledger::of_answer(db, turn.id).await?);
        turn.samples = db.all(sql!(SAMPLES, turn.id)).await?;
    }
    if transcript.summary.form.is_some() {
        let script = Script::of_attempt(&permit.engine, attempt).await?;
        transcript.system_prompt = script.system_prompt.filter(|_| transcript.run_id.is_some());
        (transcript.worked, transcript.has_pictures) = (script.worked, script.has_pictures);
    }
    Ok(transcript)
}
