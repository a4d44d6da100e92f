//! How far the grading has come, for a study and for one grader.

use quiz::Score;

use super::grades::score_of;
use super::{Duty, over};
use crate::access::{Account, Caller, Role, authorize, role_in};
use crate::db::{Row, sql};
use crate::time::Millis;
use crate::{Engine, Result};

pub const OWN_GRADES_PAGE: usize = 50;

/// Counts of piles. Each is in one of them.
#[derive(Debug, Default, PartialEq)]
pub struct LevelProgress {
    pub level: String,
    /// By a checker, with no person needed.
    pub settled: i64,
    /// Answers of people who are still taking the quiz.
    pub in_progress: i64,
    pub checking: i64,
    pub waiting: i64,
    pub waiting_for_second: i64,
    pub graded: i64,
    /// For a grader these count as graded, or they could tell when they had differed from another.
    pub to_adjudicate: i64,
}

pub struct OwnGrade {
    pub id: i64,
    pub blind_id: i64,
    pub question: String,
    /// The beginning of the answer.
    pub excerpt: String,
    pub score: Score,
    pub comment: String,
    pub is_old_rubric: bool,
    pub time: Millis,
}

pub async fn progress(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
) -> Result<Vec<LevelProgress>> {
    let study = authorize(engine, caller, study, Role::Grader).await?;
    let is_researcher = role_in(engine, caller, &study).await? >= Some(Role::Researcher);
    // A pile is at the highest step that any of its answers has reached.
    let query = with_gradable!(
        "SELECT level, step, COUNT(*) AS piles FROM (
             SELECT level, CAST(MAX(CASE
                 WHEN is_flagged OR is_disputed AND NOT is_adjudicated THEN 6
                 WHEN is_adjudicated OR graders >= wanted THEN 5 WHEN graders > 0 THEN 4
                 WHEN NOT is_written THEN 1 WHEN NOT is_checked THEN 2 WHEN is_settled THEN 0 ELSE 3 END) AS BIGINT) AS step
             FROM gradable GROUP BY level, question, pile
         ) AS steps GROUP BY level, step ORDER BY level"
    );
    let mut levels = Vec::<LevelProgress>::new();
    for row in over(engine, &study, query).all(&engine.db).await? {
        let level: String = row.get("level")?;
        let mut counts = levels
            .pop_if(|last| last.level == level)
            .unwrap_or(LevelProgress { level, ..LevelProgress::default() });
        *match row.get::<i64>("step")? {
            0 => &mut counts.settled,
            1 => &mut counts.in_progress,
            2 => &mut counts.checking,
            3 => &mut counts.waiting,
            4 => &mut counts.waiting_for_second,
            6 if is_researcher => &mut counts.to_adjudicate,
            _ => &mut counts.graded,
        } += row.get::<i64>("piles")?;
        levels.push(counts);
    }
    Ok(levels)
}

/// A page of the account's latest grade of each pile: newest first, older than `before`.
pub async fn own_grades(
    engine: &Engine,
    account: &Account,
    study: &str,
    duty: Duty,
    before: Option<i64>,
) -> Result<Vec<OwnGrade>> {
    let study = authorize(engine, account.caller(), study, duty.role()).await?;
    let rows = sql("SELECT grades.id, blind_id, question, substr(text, 1, 80) AS excerpt, score_numerator, score_denominator,
                           comment, grades.created_at,
                           EXISTS (SELECT 1 FROM rubrics AS newer WHERE newer.study_id = rubrics.study_id
                                   AND newer.name = rubrics.name AND newer.version > rubrics.version) AS is_old_rubric
                    FROM grades CROSS JOIN answers CROSS JOIN rubrics
                    WHERE account_id = $1 AND grades.id < $2 AND source = $3 AND taken_back_at IS NULL
                      AND answers.id = answer_id AND answers.pile = grades.pile AND answers.study_id = $4
                      AND rubrics.id = rubric_id
                      AND NOT EXISTS (SELECT 1 FROM grades AS later WHERE later.pile = grades.pile AND later.source = $3
                                      AND later.grader = grades.grader AND later.id > grades.id AND later.taken_back_at IS NULL)
                    ORDER BY grades.id DESC LIMIT $5")
    .bind(account.id)
    .bind(before.unwrap_or(i64::MAX))
    .bind(duty.source())
    .bind(study.id)
    .bind(OWN_GRADES_PAGE as i64)
    .all(&engine.db)
    .await?;
    let read = |row: &Row| {
        Ok(OwnGrade {
            id: row.get("id")?,
            blind_id: row.get("blind_id")?,
            question: row.get("question")?,
            excerpt: row.get("excerpt")?,
            score: score_of(row)?.unwrap_or_default(),
            comment: row.get("comment")?,
            is_old_rubric: row.get("is_old_rubric")?,
            time: row.get("created_at")?,
        })
    };
    rows.iter().map(read).collect()
}
