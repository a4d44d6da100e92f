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
///
/// A text that five answers share is always marked twice. That is settled here, since an answer
/// joins a pile without any change to its standing.
///
/// An answer is written once its author has stopped: a model at once, a person on finishing or by
/// being idle since `$2`. The `CROSS JOIN` and `NOT MATERIALIZED` keep SQLite on the index, so that
/// finding the next answer does not read the others.
macro_rules! with_gradable {
    ($($query:expr),+) => {
        concat!(
            "WITH gradable AS NOT MATERIALIZED (
                 SELECT answers.id, blind_id, level, question, pile, first_grader,
                     CASE WHEN need = 'nothing' AND first_grader IS NOT NULL AND (SELECT 1 FROM answers AS alike
                             WHERE alike.pile = answers.pile LIMIT 1 OFFSET 4) IS NOT NULL THEN 'second_grade'
                         ELSE COALESCE(need, 'first_grade') END AS need,
                     COALESCE(is_settled, FALSE) AS is_settled,
                     run_id IS NOT NULL OR stage = 'finished' OR last_active_at < $2 AS is_written,
                     check_due_at IS NULL AS is_checked
                 FROM answers LEFT JOIN standings USING (check_id, pile) CROSS JOIN attempts
                 WHERE attempts.id = attempt_id AND answers.study_id = $1 AND pile IS NOT NULL AND ",
            $crate::model::not_set_aside!(),
            ") ",
            $($query),+
        )
    };
}
pub(crate) use with_gradable;
