//! How far the grading has come, for a study and for one grader.

use serde::Deserialize;

use super::queue::{is_due, query};
use super::with_gradable;
use crate::access::Seat;
use crate::db::{sql, values};
use crate::ledger::with_grade;
use crate::model::{BlindId, Grade, GradeId, Role};
use crate::{Result, Word};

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
    /// Until a researcher says whether an edit is meant for them.
    pub in_doubt: i64,
    pub waiting: i64,
    pub waiting_for_second: i64,
    pub graded: i64,
    /// For a grader these count as graded, or they could tell when they had differed from another.
    pub to_adjudicate: i64,
}

#[derive(Deserialize)]
pub struct OwnGrade {
    pub blind_id: BlindId,
    pub question: String,
    /// The beginning of the answer.
    pub excerpt: String,
    pub grade: Grade,
}

/// One person's queue, in piles.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Workload {
    pub done: i64,
    pub left: i64,
}

pub async fn workload(seat: &Seat) -> Result<Workload> {
    Ok(progress(seat).await?.1)
}

/// The study's by level, and the seat's own.
pub async fn progress(seat: &Seat) -> Result<(Vec<LevelProgress>, Workload)> {
    // A pile counts as whichever of its answers has the lowest number. One that five answers share
    // needs a second grade, which comes before all but 1 and 2. `$7` picks half of the piles.
    const COUNTS: &str = with_gradable!(
        all,
        "SELECT level, CASE WHEN size > 4 AND first_grader IS NOT NULL AND state > 2 THEN 4 ELSE state END, COUNT(*),
             COUNT(CASE WHEN due > 0 OR size > 4 AND $3 = 'grade' AND first_grader <> $4 AND ready > 0 THEN 1 END)
         FROM (
             SELECT level, COUNT(*) AS size, MIN(CASE WHEN need = 'nothing' THEN first_grader END) AS first_grader,
                 COUNT(CASE WHEN is_checked AND is_written AND NOT is_left_out THEN 1 END) AS ready,
                 COUNT(CASE WHEN need <> 'nothing' AND NOT is_left_out AND ", is_due!(), " THEN 1 END) AS due,
                 MIN(CASE WHEN NOT is_left_out THEN CASE need
                     WHEN 'nothing' THEN CASE
                         WHEN NOT is_settled THEN 3 WHEN NOT is_written THEN 7 WHEN NOT is_checked THEN 6 ELSE 8 END
                     WHEN 'adjudication' THEN 1 WHEN 'decision' THEN 2 WHEN 'second_grade' THEN 4
                     ELSE CASE WHEN NOT is_written THEN 7 WHEN NOT is_checked THEN 6 ELSE 5 END END END) AS state
             FROM gradable WHERE (pile < '8') = $7 GROUP BY level, question, pile
         ) AS piles WHERE state IS NOT NULL GROUP BY 1, 2"
    );
    const DONE: &str = "
        SELECT COUNT(DISTINCT pile) FROM grades
        WHERE account_id = $2 AND source = $3 AND taken_back_at IS NULL AND NOT is_to_redo
            AND rubric_id IN (SELECT id FROM rubrics WHERE study_id = $1 AND NOT is_requeued)";
    let [first, second] = [true, false].map(|half| query(seat, COUNTS, values![half]));
    let mut snapshot = seat.db().twinned(seat.db().snapshot()).await?;
    let counting = snapshot.read_both(
        |snapshot| Box::pin(snapshot.all::<(String, u8, i64, i64)>(first)),
        async |snapshot| snapshot.all(second).await,
    );
    let (mut rows, more) = counting.await?;
    rows.extend(more);
    rows.sort();
    let done = sql!(DONE, seat.study.id, seat.account.id, seat.duty.source().word());
    let mut own = Workload { done: snapshot.one(done).await?, left: 0 };
    let mut levels = Vec::<LevelProgress>::new();
    for (level, state, piles, due) in rows {
        own.left += due;
        let mut counts = levels
            .pop_if(|last| last.level == level)
            .unwrap_or(LevelProgress { level, ..LevelProgress::default() });
        *match state {
            1 if seat.role >= Role::Researcher => &mut counts.to_adjudicate,
            1 | 3 => &mut counts.graded,
            2 => &mut counts.in_doubt,
            4 => &mut counts.waiting_for_second,
            5 => &mut counts.waiting,
            6 => &mut counts.checking,
            7 => &mut counts.in_progress,
            _ => &mut counts.settled,
        } += piles;
        levels.push(counts);
    }
    Ok((levels, own))
}

/// A page of the account's latest grade of each pile: newest first, older than `before`.
pub async fn own_grades(seat: &Seat, before: Option<GradeId>) -> Result<Vec<OwnGrade>> {
    const OWN: &str = with_grade!(
        "blind_id, question, substr(text, 1, 80) AS excerpt",
        "grades CROSS JOIN answers",
        "account_id = $1 AND grades.id < $2 AND source = $3 AND taken_back_at IS NULL
         AND answers.id = answer_id AND answers.pile = grades.pile AND answers.study_id = $4
         AND NOT EXISTS (SELECT 1 FROM grades AS later
             WHERE later.pile = grades.pile AND later.source = $3 AND later.grader = grades.grader
                 AND later.id > grades.id AND later.taken_back_at IS NULL)
         ORDER BY grades.id DESC LIMIT $5"
    );
    let (before, source) = (before.unwrap_or(GradeId(i64::MAX)), seat.duty.source().word());
    seat.db().all(sql!(OWN, seat.account.id, before, source, seat.study.id, OWN_GRADES_PAGE)).await
}
