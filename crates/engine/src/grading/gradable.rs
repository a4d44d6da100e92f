//! Where each answer stands in grading, as SQL that the queue and the counts share.

use super::pile;
use crate::Engine;
use crate::attempts::ABANDONED_AFTER;
use crate::db::{Query, sql};
use crate::studies::Study;
use crate::time::Millis;

/// Opens a query with the table `gradable`. `over` binds its first three parameters.
///
/// An answer is written when its author has stopped: a model at once, a person on finishing or
/// after a long pause. An audited answer is not settled. The `CROSS JOIN`s and `NOT MATERIALIZED`
/// keep SQLite on the index, so that finding the next answer does not read the others.
macro_rules! with_gradable {
    ($($query:expr),+) => {
        concat!(
            "WITH standing AS NOT MATERIALIZED (
                 SELECT grades.* FROM grades CROSS JOIN rubrics
                 WHERE rubrics.id = rubric_id AND taken_back_at IS NULL AND NOT is_requeued
             ), latest AS NOT MATERIALIZED (
                 SELECT pile, score_numerator AS top, score_denominator AS bottom FROM standing
                 WHERE source = 'person' AND NOT EXISTS (
                     SELECT 1 FROM standing AS later WHERE later.pile = standing.pile AND later.source = 'person'
                     AND later.grader = standing.grader AND later.id > standing.id)
             ), gradable AS NOT MATERIALIZED (
                 SELECT answers.id, blind_id, level, question, pile,
                        run_id IS NOT NULL OR stage = 'finished' OR last_active_at < $2 AS is_written,
                        check_due_at IS NULL AS is_checked,
                        CASE WHEN is_audited = FALSE THEN COALESCE((
                            SELECT is_certain FROM grades WHERE answer_id = answers.id AND answer_revision = revision
                            AND source = 'checker' ORDER BY grades.id DESC LIMIT 1), FALSE)
                        AND NOT EXISTS (SELECT 1 FROM grades WHERE pile = answers.pile AND taken_back_at IS NULL
                                        AND source IN ('person', 'adjudication')) ELSE FALSE END AS is_settled,
                        (SELECT COUNT(DISTINCT grader) FROM standing WHERE pile = answers.pile AND source = 'person') AS graders,
                        CASE WHEN substr(pile, 25) < $3 THEN 2 ELSE 1 END AS wanted,
                        EXISTS (SELECT 1 FROM latest AS a CROSS JOIN latest AS b
                                WHERE a.pile = answers.pile AND b.pile = answers.pile
                                  AND a.top * b.bottom - b.top * a.bottom >= a.bottom * b.bottom) AS is_disputed,
                        EXISTS (SELECT 1 FROM standing WHERE pile = answers.pile AND source = 'adjudication') AS is_adjudicated,
                        EXISTS (SELECT 1 FROM flags WHERE pile = answers.pile AND closed_by IS NULL) AS is_flagged
                 FROM answers CROSS JOIN attempts
                 WHERE attempts.id = attempt_id AND answers.study_id = $1 AND pile IS NOT NULL
             ) ",
            $($query),+
        )
    };
}

pub fn over(engine: &Engine, study: &Study, query: &'static str) -> Query {
    let idle_since =
        if study.phase.takes_answers() { engine.now() - ABANDONED_AFTER } else { Millis::MAX };
    sql(query)
        .bind(study.id)
        .bind(idle_since)
        .bind(pile::double_marking_limit(study.double_percent))
}
