//! Tables as a paper prints them, with a column for each population.

use figures::number;
use serde_json::Value;

use super::summary::noted;
use super::{OutputTable, column};
use crate::results::{Cell, Member, Results};

/// The cells of one split, and a level.
type PrintedRow<'a> = (&'a [Cell], &'a str);

/// A printed table has its method in its note, and the populations' labels. A file for machines
/// has the note as a column, and their names.
pub fn wide(results: &Results, is_printed: bool) -> OutputTable {
    let rows = rows(&results.cells, true);
    let table = by_population(results, &results.view.by, &rows, is_printed, with_interval);
    let opening = format!(
        "Mean score out of {} [interval] (number of {}s).{}{}",
        results.study.definition.score_range().1,
        results.unit(),
        of_ranges(&results.cells),
        Results::mix_note(&results.cells)
    );
    with_note(noted(table, results, &opening), is_printed)
}

/// With the highest in each row marked.
pub fn means(results: &Results, is_printed: bool) -> OutputTable {
    let (by, populations) = (results.usual_split(), results.populations());
    let cells = results.cells_by(&by);
    let rows = rows(&cells, false);
    let text = |cell: &Cell| match is_printed {
        true => Some(marked_mean(cell)?.into()),
        false => cell.mean().map(Value::from),
    };
    let mut table = by_population(results, &by, &rows, is_printed, text);
    for (index, row) in rows.iter().enumerate() {
        let best = best_of(row, &populations);
        table.bold.extend(best.iter().map(|place| (index, by.len() + 1 + place)));
        if !is_printed {
            let names = Vec::from_iter(best.iter().map(|&place| &*populations[place].name));
            let is_provisional =
                |member| cell_of(row, member).is_some_and(|cell| cell.tally.is_provisional());
            table.rows[index].extend([
                names.join("; ").into(),
                populations.iter().copied().any(is_provisional).into(),
            ]);
        }
    }
    if !is_printed {
        table.columns.extend(["best", "provisional"].map(str::to_owned));
    }
    let note = format!(
        "Mean score out of {}. The highest in each row is marked, which does not show that it is truly higher.{}{} {}",
        results.study.definition.score_range().1,
        match of_ranges(&cells) {
            "" => String::new(),
            note => format!(
                "{} No mean is marked while grading could put another above it.",
                if is_printed {
                    note
                } else {
                    " Where over a tenth is ungraded, the mean is left empty."
                }
            ),
        },
        Results::mix_note(&cells),
        results.caveats()
    );
    with_note(OutputTable { note: note.trim().to_owned(), ..table }, is_printed)
}

fn rows(cells: &[Cell], with_pools: bool) -> Vec<PrintedRow<'_>> {
    let mut rows = Vec::new();
    for cells in cells.chunk_by(|a, b| a.split == b.split) {
        let shown = cells.iter().filter(|cell| with_pools || !cell.is_pooled);
        let mut levels = Vec::from_iter(shown.map(|cell| cell.level.as_str()));
        levels.sort_by_key(|level| quiz::Level::order(level));
        levels.dedup();
        rows.extend(levels.into_iter().map(|level| (cells, level)));
    }
    rows
}

fn cell_of<'a>(&(cells, level): &PrintedRow<'a>, member: &Member) -> Option<&'a Cell> {
    cells.iter().find(|cell| cell.population == member.name && cell.level == level)
}

fn by_population(
    results: &Results,
    by: &[String],
    rows: &[PrintedRow],
    is_printed: bool,
    text: impl Fn(&Cell) -> Option<Value> + Copy,
) -> OutputTable {
    let mut columns = Vec::new();
    for (index, name) in by.iter().enumerate() {
        columns.push(column(name, move |(cells, _): &&PrintedRow| cells[0].split[index].clone()));
    }
    columns.push(column("level", |(_, level): &&PrintedRow| (*level).to_owned()));
    for member in results.populations() {
        let name = if is_printed { &member.label } else { &member.name };
        let is_taken = ["note", "best", "provisional", "filter"].contains(&&**name)
            || columns.iter().any(|(other, _)| other == name);
        let name = if is_taken { format!("{name} (population)") } else { name.clone() };
        columns.push(column(name, move |row: &&PrintedRow| cell_of(row, member).and_then(text)));
    }
    OutputTable::new(&columns, rows)
}

fn with_note(mut table: OutputTable, is_printed: bool) -> OutputTable {
    if !is_printed {
        table.add_constant("note", table.note.clone());
    }
    table
}

fn of_ranges(cells: &[Cell]) -> &'static str {
    let has_ranges = cells.iter().any(|cell| cell.n > 0 && cell.mean().is_none());
    if has_ranges { " Where over a tenth is ungraded, a range stands for the mean." } else { "" }
}

fn marked_mean(cell: &Cell) -> Option<String> {
    let mark = if cell.tally.is_provisional() { "†" } else { "" };
    Some(format!("{}{mark}", cell.measured.filter(|_| cell.n > 0)?.printed()))
}

fn with_interval(cell: &Cell) -> Option<Value> {
    let interval =
        cell.measured?.interval.map(|(low, high)| format!(" [{}, {}]", number(low), number(high)));
    Some(format!("{}{} ({})", marked_mean(cell)?, interval.unwrap_or_default(), cell.n).into())
}

/// The places of those that print as the highest. None while grading could put another above them.
fn best_of(row: &PrintedRow, populations: &[&Member]) -> Vec<usize> {
    let measured = Vec::from_iter(populations.iter().map(|member| cell_of(row, member)?.measured));
    let present = || measured.iter().flatten();
    let highest = present().filter_map(|one| one.value).fold(f64::MIN, f64::max);
    if present().count() < 2 || present().any(|one| one.value.is_none() && one.bounds.1 > highest) {
        return Vec::new();
    }
    let is_best = |place: &usize| {
        measured[*place]
            .and_then(|one| one.value)
            .is_some_and(|value| number(value) == number(highest))
    };
    (0..measured.len()).filter(is_best).collect()
}
