//! Tables of statistics.

use figures::number;

use super::{OutputTable, column};
use crate::Word;
use crate::results::{Cell, Comparison, Headcount, Results, Tests};

fn noted(table: OutputTable, results: &Results, opening: &str) -> OutputTable {
    let note = format!(
        "{opening} Intervals are 95% (method: {}). {}",
        results.view.interval.word(),
        results.caveats()
    );
    OutputTable { note: note.trim().to_owned(), ..table }
}

pub fn levels(results: &Results) -> OutputTable {
    let mut columns = vec![
        column("population", |cell: &&Cell| cell.population.clone()),
        column("level", |cell: &&Cell| cell.level.clone()),
        column("n", |cell: &&Cell| cell.n),
        column("mean", |cell: &&Cell| cell.mean),
        column("ci_low", |cell: &&Cell| cell.interval.map(|interval| interval.low)),
        column("ci_high", |cell: &&Cell| cell.interval.map(|interval| interval.high)),
        column("ungraded", |cell: &&Cell| cell.left_out.ungraded),
        column("provisional", |cell: &&Cell| cell.is_provisional()),
        column("unit", |_| results.unit()),
        column("method", |_| results.view.interval.word()),
        column("skipped", |cell: &&Cell| cell.skipped),
        column("failed", |cell: &&Cell| cell.left_out.failed),
        column("not_reached", |cell: &&Cell| cell.left_out.not_reached),
        column("not_asked", |cell: &&Cell| cell.left_out.not_asked),
        column("judged", |cell: &&Cell| cell.judged),
        column("old_rubric", |cell: &&Cell| cell.old_rubric),
        column("se", |cell: &&Cell| cell.standard_error),
    ];
    for (index, name) in results.view.by.iter().enumerate() {
        columns.push(column(name, move |cell: &&Cell| cell.split[index].clone()));
    }
    columns.push(column("under_review", |cell: &&Cell| cell.under_review));
    noted(OutputTable::new(&columns, &results.cells), results, "")
}

/// A printed table has its method in its note. In a file for machines, that is a column.
pub fn wide(results: &Results, is_printed: bool) -> OutputTable {
    type WideRow<'a> = (&'a [Cell], &'a str);
    let mut columns = Vec::new();
    for (index, name) in results.view.by.iter().enumerate() {
        columns.push(column(name, move |(cells, _): &WideRow| cells[0].split[index].clone()));
    }
    columns.push(column("level", |(_, level): &WideRow| (*level).to_owned()));
    for population in results.populations() {
        let is_taken = population == "note" || columns.iter().any(|(name, _)| name == population);
        let name =
            if is_taken { format!("{population} (population)") } else { population.to_owned() };
        columns.push(column(name, move |(cells, level): &WideRow| {
            cells
                .iter()
                .find(|cell| cell.population == population && cell.level == *level)
                .and_then(printed)
        }));
    }
    let levels = results.levels();
    let rows = results
        .cells
        .chunk_by(|a, b| a.split == b.split)
        .flat_map(|cells| levels.iter().map(move |level| (cells, level.level.as_str())));
    let opening = format!(
        "Mean score out of {} [interval] (number of {}s).",
        results.study.definition.score_range().1,
        results.unit()
    );
    let mut table = noted(OutputTable::new(&columns, rows), results, &opening);
    if !is_printed {
        table.columns.push("note".into());
        table.rows.iter_mut().for_each(|row| row.push(table.note.clone().into()));
    }
    table
}

fn printed(cell: &Cell) -> Option<String> {
    let interval = cell
        .interval
        .map(|interval| format!(" [{}, {}]", number(interval.low), number(interval.high)));
    let mark = if cell.is_provisional() { "†" } else { "" };
    Some(format!("{}{mark}{} ({})", number(cell.mean?), interval.unwrap_or_default(), cell.n))
}

pub fn comparisons(results: &Results, tests: &Tests, are_contrasts: bool) -> OutputTable {
    let mut columns = vec![
        column("level", |row: &&Comparison| row.level.clone()),
        column("population_a", |row: &&Comparison| row.population_a.clone()),
        column("population_b", |row: &&Comparison| row.population_b.clone()),
        column("n_a", |row: &&Comparison| row.n_a),
        column("n_b", |row: &&Comparison| row.n_b),
        column("difference", |row: &&Comparison| row.difference),
        column("ci_low", |row: &&Comparison| row.interval.map(|interval| interval.low)),
        column("ci_high", |row: &&Comparison| row.interval.map(|interval| interval.high)),
        column("p", |row: &&Comparison| row.p),
        column("p_holm", |row: &&Comparison| row.p_holm),
        column("family", |row: &&Comparison| row.family.clone()),
        column("paired", |row: &&Comparison| row.is_paired),
        column("provisional", |row: &&Comparison| row.is_provisional),
        column("method", |_| results.view.interval.word()),
        column("same_questions", |row: &&Comparison| row.same_questions),
        column("judged", |row: &&Comparison| row.judged),
        column("p_welch", |row: &&Comparison| row.p_welch),
        column("hedges_g", |row: &&Comparison| row.hedges_g),
        column("detectable", |row: &&Comparison| row.detectable),
        column("hypothesis", |row: &&Comparison| row.hypothesis.clone()),
    ];
    if are_contrasts {
        columns.extend([
            column("contrast", |row: &&Comparison| {
                row.contrast.as_ref().map(|contrast| contrast.word())
            }),
            column("side_a", |row: &&Comparison| {
                Some(row.contrast.as_ref()?.sides()?.0.to_owned())
            }),
            column("side_b", |row: &&Comparison| {
                Some(row.contrast.as_ref()?.sides()?.1.to_owned())
            }),
        ]);
    }
    for (index, name) in results.view.by.iter().enumerate() {
        columns.push(column(name, move |row: &&Comparison| row.split[index].clone()));
    }
    let rows = tests.rows.iter().filter(|row| row.contrast.is_some() == are_contrasts);
    noted(OutputTable::new(&columns, rows), results, "Each difference is a minus b.")
}

pub fn headcounts(results: &Results) -> OutputTable {
    let mut columns = vec![
        column("population", |count: &&Headcount| count.population.clone()),
        column("consented", |count: &&Headcount| count.consented),
        column("started", |count: &&Headcount| count.started),
        column("finished", |count: &&Headcount| count.finished),
        column("analysed", |count: &&Headcount| count.analysed),
        column("excluded_by_hand", |count: &&Headcount| count.excluded_by_hand.len()),
    ];
    let mut note = String::new();
    for (index, rule) in results.study.definition.exclusions.iter().enumerate() {
        columns
            .push(column(format!("excluded_by_rule_{}", index + 1), move |count: &&Headcount| {
                count.excluded[index]
            }));
        note += &format!("Rule {}: {}. ", index + 1, rule.reason);
    }
    OutputTable {
        note: (note + &results.caveats()).trim().to_owned(),
        ..OutputTable::new(&columns, &results.headcounts)
    }
}
