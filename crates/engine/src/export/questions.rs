//! Tables about the questions and the levels.

use super::summary::{add_split, noted};
use super::{OutputTable, column};
use crate::results::{QuestionCell, Results, Scale};

pub fn questions(results: &Results) -> OutputTable {
    let mut columns = vec![
        column("question", |row: &QuestionCell| row.question.clone()),
        column("wording", |row: &QuestionCell| row.wording),
        column("level", |row: &QuestionCell| row.cell.level.clone()),
        column("population", |row: &QuestionCell| row.cell.population.clone()),
        column("n", |row: &QuestionCell| row.cell.n),
        column("mean", |row: &QuestionCell| row.cell.mean()),
        column("ci_low", |row: &QuestionCell| Some(row.cell.measured?.interval?.0)),
        column("ci_high", |row: &QuestionCell| Some(row.cell.measured?.interval?.1)),
        column("mean_low", |row: &QuestionCell| Some(row.cell.measured?.bounds.0)),
        column("mean_high", |row: &QuestionCell| Some(row.cell.measured?.bounds.1)),
        column("ungraded", |row: &QuestionCell| row.cell.tally.ungraded),
        column("provisional", |row: &QuestionCell| row.cell.tally.is_provisional()),
        column("discrimination", |row: &QuestionCell| Some(row.discrimination?.value)),
        column("discrimination_low", |row: &QuestionCell| Some(row.discrimination?.low)),
        column("discrimination_high", |row: &QuestionCell| Some(row.discrimination?.high)),
        column("read", |row: &QuestionCell| row.read),
    ];
    for (index, tag) in results.study.definition.tags.iter().enumerate() {
        columns.push(column(format!("tag_{}", tag.id), move |row: &QuestionCell| row.tags[index]));
    }
    add_split(&mut columns, results, |row| &row.cell.split);
    noted(OutputTable::new(&columns, results.questions()), results, "")
}

pub fn scales(results: &Results) -> OutputTable {
    let mut columns = vec![
        column("population", |row: &Scale| row.population.clone()),
        column("n", |row: &Scale| row.n),
        column("forms", |row: &Scale| row.forms),
        column("h", |row: &Scale| Some(row.h?.value)),
        column("ci_low", |row: &Scale| Some(row.h?.low)),
        column("ci_high", |row: &Scale| Some(row.h?.high)),
        column("p", |row: &Scale| row.p),
        column("finding", |row: &Scale| row.finding.words()),
    ];
    add_split(&mut columns, results, |row| &row.split);
    let note = format!(
        "Loevinger’s H within forms, with its 95% interval, from 60 respondents. {}",
        results.caveats()
    );
    OutputTable { note: note.trim().to_owned(), ..OutputTable::new(&columns, results.scales()) }
}
