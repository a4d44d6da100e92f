//! Every grade, with a row for each answer that it applies to.

use std::collections::HashMap;

use quiz::Score;

use super::{Table, column, with_retired};
use crate::db::Transaction;
use crate::grading::{Grade, Source, history};
use crate::results::records;
use crate::studies::Study;
use crate::{Result, time};

struct GradeRow<'a> {
    answer_id: i64,
    grade: &'a Grade,
    counts: bool,
}

pub async fn grades(snapshot: &mut Transaction, study: &Study) -> Result<Table> {
    let (attempts, ledger) = records::load_with_grades(snapshot, study).await?;
    let mut uses = HashMap::<i64, Vec<(i64, bool)>>::new();
    for answer in attempts.iter().flat_map(|attempt| &attempt.answers) {
        for (grade, counts) in history(&ledger.of_answer(answer.id, answer.pile.as_deref())) {
            uses.entry(grade.id).or_default().push((answer.id, counts));
        }
    }
    let mut rows = Vec::new();
    for grade in &ledger.grades {
        let (own, shared): (Vec<_>, Vec<_>) = uses
            .remove(&grade.id)
            .into_iter()
            .flatten()
            .partition(|(id, _)| *id == grade.answer_id);
        // The answer that was graded may have changed since.
        let own = own.first().copied().unwrap_or((grade.answer_id, false));
        rows.extend([own].into_iter().chain(shared).map(|(answer_id, counts)| GradeRow {
            answer_id,
            grade,
            counts,
        }));
    }

    let mut columns = vec![
        column("answer_id", |row: &GradeRow| row.answer_id),
        column("grader", |row: &GradeRow| row.grade.grader.clone()),
        column("source", |row: &GradeRow| row.grade.source.word()),
        column("score", |row: &GradeRow| row.grade.score.map(Score::to_f64)),
    ];
    let axes = study.definition.axes().map(|axis| &axis.id);
    for name in with_retired(axes, ledger.grades.iter().flat_map(|grade| grade.axes.keys())) {
        columns.push(column(name, move |row: &GradeRow| row.grade.axes.get(name).copied()));
    }
    columns.extend([
        column("tags", |row: &GradeRow| row.grade.tags.join(" ")),
        column("comment", |row: &GradeRow| row.grade.comment.clone()),
        column("rubric_version", |row: &GradeRow| row.grade.rubric_version),
        column("time", |row: &GradeRow| time::iso_8601(row.grade.time)),
        column("superseded", |row: &GradeRow| !row.counts),
        column("certain", |row: &GradeRow| {
            (row.grade.source == Source::Checker).then_some(row.grade.is_certain)
        }),
        column("grade_id", |row: &GradeRow| row.grade.id),
        column("shared", |row: &GradeRow| row.answer_id != row.grade.answer_id),
        column("old_rubric", |row: &GradeRow| row.grade.is_old_rubric),
    ]);
    Ok(Table::new(&columns, rows))
}
