//! Tables of statistics.

use super::{OutputColumn, OutputTable, column};
use crate::Word;
use crate::results::{Cell, Comparison, Finding, Headcount, Outcome, Results, Tests};

/// A column for each factor that the view splits by.
pub fn add_split<'a, T: 'a>(
    columns: &mut Vec<OutputColumn<'a, T>>,
    results: &Results,
    split: fn(&T) -> &Vec<String>,
) {
    for (index, name) in results.view.by.iter().enumerate() {
        columns.push(column(name, move |row: &T| split(row)[index].clone()));
    }
}

pub fn noted(table: OutputTable, results: &Results, opening: &str) -> OutputTable {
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
        column("mean", |cell: &&Cell| cell.mean()),
        column("ci_low", |cell: &&Cell| Some(cell.measured?.interval?.0)),
        column("ci_high", |cell: &&Cell| Some(cell.measured?.interval?.1)),
        column("ungraded", |cell: &&Cell| cell.tally.ungraded),
        column("provisional", |cell: &&Cell| cell.tally.is_provisional()),
        column("unit", |_| results.unit()),
        column("method", |cell: &&Cell| {
            cell.measured.map_or(results.view.interval, |found| found.method).word()
        }),
        column("skipped", |cell: &&Cell| cell.tally.skipped),
        column("failed", |cell: &&Cell| cell.tally.failed),
        column("not_reached", |cell: &&Cell| cell.tally.not_reached),
        column("not_asked", |cell: &&Cell| cell.tally.not_asked),
        column("judged", |cell: &&Cell| cell.tally.judged),
        column("old_rubric", |cell: &&Cell| cell.tally.old_rubric),
        column("se", |cell: &&Cell| cell.measured?.standard_error),
    ];
    add_split(&mut columns, results, |cell| &cell.split);
    columns.extend([
        column("under_review", |cell: &&Cell| cell.tally.under_review),
        column("mean_low", |cell: &&Cell| Some(cell.measured?.bounds.0)),
        column("mean_high", |cell: &&Cell| Some(cell.measured?.bounds.1)),
        column("other_mix", |cell: &&Cell| cell.other_mix.clone()),
    ]);
    noted(OutputTable::new(&columns, &results.cells), results, "")
}

pub fn comparisons(results: &Results, tests: &Tests, are_contrasts: bool) -> OutputTable {
    let mut columns = vec![
        column("level", |row: &&Comparison| row.level.clone()),
        column("population_a", |row: &&Comparison| row.population_a.clone()),
        column("population_b", |row: &&Comparison| row.population_b.clone()),
        column("n_a", |row: &&Comparison| row.n_a),
        column("n_b", |row: &&Comparison| row.n_b),
        column("difference", |row: &&Comparison| row.difference.value),
        column("ci_low", |row: &&Comparison| Some(row.difference.interval?.0)),
        column("ci_high", |row: &&Comparison| Some(row.difference.interval?.1)),
        column("p", |row: &&Comparison| row.p),
        column("p_holm", |row: &&Comparison| row.p_holm),
        column("family", |row: &&Comparison| row.family.clone()),
        column("paired", |row: &&Comparison| row.is_paired),
        column("provisional", |row: &&Comparison| row.grounds.is_provisional),
        column("method", |row: &&Comparison| row.difference.method.word()),
        column("same_questions", |row: &&Comparison| row.same_questions),
        column("judged", |row: &&Comparison| row.grounds.judged),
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
    add_split(&mut columns, results, |row| &row.split);
    columns.extend([
        column("mean_a", |row: &&Comparison| row.means[0]),
        column("mean_b", |row: &&Comparison| row.means[1]),
        column("difference_low", |row: &&Comparison| row.difference.bounds.0),
        column("difference_high", |row: &&Comparison| row.difference.bounds.1),
        column("questions", |row: &&Comparison| {
            Some(row.grounds.questions).filter(|count| *count > 0)
        }),
        column("outcome", |row: &&Comparison| row.outcome().map(Word::word)),
    ]);
    let rows = tests.rows().filter(|row| row.contrast.is_some() == are_contrasts);
    noted(OutputTable::new(&columns, rows), results, "Each difference is a minus b.")
}

pub fn hypotheses(results: &Results, is_printed: bool) -> OutputTable {
    let mut columns = vec![
        column("hypothesis", |row: &Finding| row.id.clone()),
        column("statement", |row: &Finding| row.statement.clone()),
    ];
    let in_words = vec![
        column("verdict", |row: &Finding| {
            format!("{}{}", row.headline(), if row.is_provisional() { "†" } else { "" })
        }),
        column("tests", Finding::counts),
    ];
    let in_numbers = vec![
        column("verdict", |row: &Finding| row.verdict().word()),
        column("in_part", Finding::is_supported_in_part),
        column("tests", |row: &Finding| row.rows.len()),
        column("supporting", |row: &Finding| row.count(Some(Outcome::For))),
        column("contradicting", |row: &Finding| row.count(Some(Outcome::Against))),
        column("both_ways", |row: &Finding| row.count(Some(Outcome::Both))),
        column("unsettled", |row: &Finding| row.count(Some(Outcome::Unsettled))),
        column("undirected", |row: &Finding| row.count(None)),
        column("provisional", Finding::is_provisional),
        column("split_by", |_: &Finding| results.view.by.join(", ")),
    ];
    columns.extend(if is_printed { in_words } else { in_numbers });
    let note =
        format!("Each hypothesis is one family under Holm’s correction. {}", results.caveats());
    OutputTable { note: note.trim().to_owned(), ..OutputTable::new(&columns, results.findings()) }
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
