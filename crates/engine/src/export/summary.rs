//! Tables of statistics.

use super::{Table, column};
use crate::results::{Cell, Comparison, INTERVAL_METHOD, Results};

pub fn levels(results: &Results) -> Table {
    let mut columns = vec![
        column("population", |cell: &&Cell| cell.population.clone()),
        column("level", |cell: &&Cell| cell.level.clone()),
        column("n", |cell: &&Cell| cell.scores.len()),
        column("mean", |cell: &&Cell| cell.estimate.map(|estimate| estimate.value)),
        column("ci_low", |cell: &&Cell| cell.estimate.map(|estimate| estimate.low)),
        column("ci_high", |cell: &&Cell| cell.estimate.map(|estimate| estimate.high)),
        column("ungraded", |cell: &&Cell| cell.left_out.ungraded),
        column("provisional", |cell: &&Cell| cell.is_provisional()),
        column("unit", |_| "respondent"),
        column("method", |_| INTERVAL_METHOD),
        column("skipped", |cell: &&Cell| cell.skipped),
        column("failed", |cell: &&Cell| cell.left_out.failed),
        column("not_reached", |cell: &&Cell| cell.left_out.not_reached),
        column("not_asked", |cell: &&Cell| cell.left_out.not_asked),
        column("judged", |cell: &&Cell| cell.judged),
        column("old_rubric", |cell: &&Cell| cell.old_rubric),
    ];
    for (index, name) in results.by.iter().enumerate() {
        columns.push(column(name, move |cell: &&Cell| cell.split[index].clone()));
    }
    Table::new(&columns, &results.cells)
}

pub fn comparisons(by: &[String], rows: Vec<Comparison>) -> Table {
    let mut columns = vec![
        column("level", |row: &Comparison| row.level.clone()),
        column("population_a", |row: &Comparison| row.population_a.clone()),
        column("population_b", |row: &Comparison| row.population_b.clone()),
        column("n_a", |row: &Comparison| row.n_a),
        column("n_b", |row: &Comparison| row.n_b),
        column("difference", |row: &Comparison| row.difference.value),
        column("ci_low", |row: &Comparison| row.difference.low),
        column("ci_high", |row: &Comparison| row.difference.high),
        column("p", |row: &Comparison| row.p),
        column("p_holm", |row: &Comparison| row.p_holm),
        column("family", |row: &Comparison| row.family.clone()),
        column("paired", |_| false),
        column("provisional", |row: &Comparison| row.is_provisional),
        column("method", |_| INTERVAL_METHOD),
        column("same_questions", |row: &Comparison| row.same_questions),
        column("judged", |row: &Comparison| row.judged),
    ];
    for (index, name) in by.iter().enumerate() {
        columns.push(column(name, move |row: &Comparison| row.split[index].clone()));
    }
    Table::new(&columns, rows)
}
