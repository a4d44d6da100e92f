//! Every attempt of a study with its final scores and exclusion. All tables start from these, so
//! each number can be traced to rows of the `answers` table.

use std::collections::HashMap;

use quiz::{Conditions, Score, SkipRule};

use crate::Result;
use crate::attempts::{AnswerState, RespondentKind, Stage};
use crate::db::{Transaction, sql};
use crate::grading::{Grade, final_score};
use crate::studies::Study;

pub struct AttemptRecord {
    pub respondent: i64,
    pub kind: RespondentKind,
    pub population: Option<String>,
    pub study_version: i64,
    pub form_set: Option<String>,
    pub form: Option<String>,
    pub conditions: Conditions,
    pub self_rating: Option<u32>,
    pub stage: Stage,
    /// The first of the study's exclusion rules that applies, by position.
    pub excluded_by: Option<usize>,
    pub answers: Vec<AnswerRecord>,
}

pub struct AnswerRecord {
    pub id: i64,
    pub item_id: i64,
    pub question: String,
    pub level: String,
    pub state: AnswerState,
    /// The final score, and the word for where it came from.
    pub score: Option<(Score, &'static str)>,
}

pub async fn load(snapshot: &mut Transaction, study: &Study) -> Result<Vec<AttemptRecord>> {
    let mut answers = answers_by_attempt(snapshot, study).await?;
    let rows = sql("SELECT attempts.id, respondent_id, kind, population, number, form_set, form, conditions, self_rating, stage
                    FROM attempts JOIN respondents ON respondents.id = respondent_id
                    JOIN study_versions ON study_versions.id = study_version_id
                    WHERE attempts.study_id = $1 AND NOT is_preview ORDER BY attempts.id")
    .bind(study.id)
    .all(snapshot)
    .await?;
    let mut attempts = Vec::with_capacity(rows.len());
    for row in rows {
        let mut attempt = AttemptRecord {
            respondent: row.get("respondent_id")?,
            kind: row.word("kind")?,
            population: row.get("population")?,
            study_version: row.get("number")?,
            form_set: row.get("form_set")?,
            form: row.get("form")?,
            conditions: row.json("conditions")?,
            self_rating: row.get::<Option<i64>>("self_rating")?.map(|step| step as u32),
            stage: row.word("stage")?,
            excluded_by: None,
            answers: answers.remove(&row.get("id")?).unwrap_or_default(),
        };
        let count = |state| attempt.answers.iter().filter(|answer| answer.state == state).count();
        if attempt.kind != RespondentKind::Model {
            let (answered, asked) = (
                count(AnswerState::Answered),
                attempt.answers.len() - count(AnswerState::NotAsked),
            );
            let rules = &study.definition.exclusions;
            attempt.excluded_by = rules
                .iter()
                .position(|rule| rule.when.excludes(attempt.self_rating, answered, asked));
        } else if count(AnswerState::NotReached) == attempt.answers.len() {
            // The run paused before this session's first call, perhaps over a misspelt model.
            continue;
        }
        attempts.push(attempt);
    }
    Ok(attempts)
}

async fn answers_by_attempt(
    snapshot: &mut Transaction,
    study: &Study,
) -> Result<HashMap<i64, Vec<AnswerRecord>>> {
    let mut grades = HashMap::<i64, Vec<Grade>>::new();
    let rows = sql("SELECT answer_id, source, grader, score_numerator, score_denominator, is_certain
                    FROM grades JOIN answers ON answers.id = answer_id JOIN items ON items.id = item_id
                    WHERE study_id = $1 AND answer_revision = revision ORDER BY grades.id")
    .bind(study.id)
    .all(&mut *snapshot)
    .await?;
    for row in rows {
        grades.entry(row.get("answer_id")?).or_default().push(Grade::from_row(&row)?);
    }

    let definition = &study.definition;
    let skip_score = (definition.skipped == SkipRule::LowestScore)
        .then(|| (definition.score_range().0, "skipped"));
    let mut answers = HashMap::<i64, Vec<AnswerRecord>>::new();
    let rows = sql("SELECT answers.id, attempt_id, item_id, question, level, state
                    FROM answers JOIN items ON items.id = item_id WHERE study_id = $1 ORDER BY answers.id")
    .bind(study.id)
    .all(snapshot)
    .await?;
    for row in rows {
        let (id, state) = (row.get("id")?, row.word("state")?);
        let score = match state {
            AnswerState::Skipped => skip_score,
            _ => grades
                .get(&id)
                .and_then(|grades| final_score(grades))
                .map(|(score, source)| (score, source.word())),
        };
        let (question, level) = (row.get("question")?, row.get("level")?);
        let answer =
            AnswerRecord { id, item_id: row.get("item_id")?, question, level, state, score };
        answers.entry(row.get("attempt_id")?).or_default().push(answer);
    }
    Ok(answers)
}
