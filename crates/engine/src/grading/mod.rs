//! Blind grading. Nothing that leaves this module says who or what wrote an answer.

mod marking;
mod progress;
mod queue;
mod sample;
mod settings;
mod sheet;

pub use marking::{Act, Assessment, Shown, dismiss, flag, grade, undo};
pub use progress::{
    LevelProgress, OWN_GRADES_PAGE, OwnGrade, Workload, own_grades, progress, workload,
};
pub use queue::{next, release};
pub use settings::{OldRubrics, old_rubrics, requeue, set_counted_judge, set_double_percent};
pub use sheet::{Flag, Sheet, sheet};

/// Opens a query with the table `gradable`: the answers of the study `$1`, with their standings.
///
/// Begin with `few` to look at some of them. A text that five answers share is always marked twice.
/// That is settled here, since an answer joins a pile without any change to its standing.
///
/// Begin with `all` to go through them. Then `need` is as if no text were common, and those that are
/// set aside are there too, with `is_left_out`.
///
/// An answer is written once its author has stopped: a model at once, a person on finishing or by
/// being idle since `$2`.
macro_rules! with_gradable {
    // The `CROSS JOIN` keeps SQLite on the index, so that finding the next answer does not read the others.
    (few, $($query:expr),+) => {
        concat!(
            "WITH gradable AS NOT MATERIALIZED (SELECT ", with_gradable!(@columns), ",
                 CASE WHEN need = 'nothing' AND first_grader IS NOT NULL
                     AND (SELECT 1 FROM answers AS alike WHERE alike.pile = answers.pile LIMIT 1 OFFSET 4) IS NOT NULL
                     THEN 'second_grade' ELSE COALESCE(need, 'first_grade') END AS need,
                 ", with_gradable!(@is_written), " AS is_written
             FROM answers LEFT JOIN standings USING (check_id, pile) CROSS JOIN attempts
             WHERE attempts.id = attempt_id AND ", $crate::model::not_set_aside!(), "
                 AND answers.study_id = $1 AND pile IS NOT NULL) ",
            $($query),+
        )
    };
    // Few attempts are unusual, so listing those spares a lookup for each answer.
    (all, $($query:expr),+) => {
        concat!(
            "WITH being_written AS MATERIALIZED (
                 SELECT id FROM attempts WHERE study_id = $1 AND NOT (", with_gradable!(@is_written), ")),
             left_out AS MATERIALIZED (
                 SELECT id FROM attempts WHERE study_id = $1 AND NOT (", $crate::model::not_set_aside!(), ")),
             gradable AS NOT MATERIALIZED (SELECT ", with_gradable!(@columns), ",
                     COALESCE(need, 'first_grade') AS need,
                     attempt_id NOT IN (SELECT id FROM being_written) AS is_written,
                     attempt_id IN (SELECT id FROM left_out) AS is_left_out
                 FROM answers LEFT JOIN standings USING (check_id, pile)
                 WHERE answers.study_id = $1 AND pile IS NOT NULL) ",
            $($query),+
        )
    };
    (@is_written) => {
        "run_id IS NOT NULL OR stage = 'finished' OR last_active_at < $2"
    };
    (@columns) => {
        "answers.id, blind_id, level, question, pile, first_grader,
         COALESCE(is_settled, FALSE) AS is_settled, check_due_at IS NULL AS is_checked"
    };
}
pub(crate) use with_gradable;
