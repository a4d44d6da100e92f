//! Blind grading. Nothing that leaves this module says who or what wrote an answer.

mod marking;
mod progress;
mod queue;
mod sample;
mod settings;
mod sheet;

pub use marking::{Act, Assessment, Shown, dismiss, flag, grade, undo};
pub use progress::{LevelProgress, OWN_GRADES_PAGE, OwnGrade, own_grades, progress};
pub use queue::{Workload, next, release, workload};
pub use settings::{OldRubrics, old_rubrics, requeue, set_counted_judge, set_double_percent};
pub use sheet::{Flag, Sheet, sheet};

/// Opens a query with the table `gradable`: the answers of the study `$1`, with their standings.
/// Begin with `few` to look at some of them, or with `all` to go through them.
///
/// A text that five answers share is always marked twice. That is settled here, since an answer
/// joins a pile without any change to its standing.
///
/// An answer is written once its author has stopped: a model at once, a person on finishing or by
/// being idle since `$2`.
macro_rules! with_gradable {
    // The `CROSS JOIN` keeps SQLite on the index, so that finding the next answer does not read the others.
    (few, $($query:expr),+) => {
        concat!(
            "WITH ",
            with_gradable!(@table
                "(SELECT 1 FROM answers AS alike WHERE alike.pile = answers.pile LIMIT 1 OFFSET 4) IS NOT NULL",
                with_gradable!(@is_written),
                concat!("CROSS JOIN attempts WHERE attempts.id = attempt_id AND ", $crate::model::not_set_aside!())
            ),
            $($query),+
        )
    };
    // Few piles are common and few attempts unusual, so listing those spares two lookups for each answer.
    (all, $($query:expr),+) => {
        concat!(
            "WITH common (common_pile) AS MATERIALIZED (
                 SELECT pile FROM answers WHERE study_id = $1 GROUP BY level, question, pile HAVING COUNT(*) > 4),
             unusual (unusual_id, is_being_written, is_left_out) AS MATERIALIZED (
                 SELECT id, NOT (", with_gradable!(@is_written), "), NOT (", $crate::model::not_set_aside!(), ")
                 FROM attempts WHERE study_id = $1
                     AND NOT ((", with_gradable!(@is_written), ") AND ", $crate::model::not_set_aside!(), ")), ",
            with_gradable!(@table
                "common_pile IS NOT NULL",
                "is_being_written IS NOT TRUE",
                "LEFT JOIN common ON common_pile = pile LEFT JOIN unusual ON unusual_id = attempt_id
                 WHERE is_left_out IS NOT TRUE"
            ),
            $($query),+
        )
    };
    (@is_written) => {
        "run_id IS NOT NULL OR stage = 'finished' OR last_active_at < $2"
    };
    (@table $is_common:expr, $is_written:expr, $clauses:expr) => {
        concat!(
            "gradable AS NOT MATERIALIZED (
                 SELECT answers.id, blind_id, level, question, pile, first_grader,
                     CASE WHEN need = 'nothing' AND first_grader IS NOT NULL AND ", $is_common, " THEN 'second_grade'
                         ELSE COALESCE(need, 'first_grade') END AS need,
                     COALESCE(is_settled, FALSE) AS is_settled, ",
                     $is_written, " AS is_written, check_due_at IS NULL AS is_checked
                 FROM answers LEFT JOIN standings USING (check_id, pile) ",
                 $clauses, " AND answers.study_id = $1 AND pile IS NOT NULL) "
        )
    };
}
pub(crate) use with_gradable;
