//! The population × level table.

use std::collections::BTreeSet;

use engine::quiz::{SkipRule, Study};
use engine::results::Cell;
use leptos::prelude::*;

use crate::components::{interval, level_name, number, row, table};

/// The cells of one split, by population and level.
pub struct Grid<'a> {
    cells: &'a [Cell],
    /// Those of the whole study, so that a population keeps its place and colour in every split.
    pub populations: Vec<&'a str>,
    /// One cell of each level, in order.
    pub levels: Vec<&'a Cell>,
}

impl<'a> Grid<'a> {
    pub fn new(cells: &'a [Cell], whole_study: &'a [Cell]) -> Self {
        let populations: BTreeSet<&str> =
            whole_study.iter().map(|cell| cell.population.as_str()).collect();
        let mut levels: Vec<&Cell> = cells.iter().collect();
        levels.sort_by_key(|cell| cell.level_order());
        levels.dedup_by_key(|cell| &cell.level);
        Self { cells, populations: populations.into_iter().collect(), levels }
    }

    pub fn cell(&self, population: &str, level: &str) -> Option<&'a Cell> {
        self.cells.iter().find(|cell| cell.population == population && cell.level == level)
    }
}

pub fn level_table(study: &Study, grid: &Grid, scope: &str) -> AnyView {
    let mut levels = grid.levels.clone();
    levels.sort_by_key(|level| level.is_pooled);
    let rows = levels.iter().map(|level| {
        let cells =
            grid.populations.iter().map(|population| match grid.cell(population, &level.level) {
                Some(cell) => cell_view(cell),
                None => view! { <span class="muted">"not asked"</span> }.into_any(),
            });
        row(level_name(study, &level.level), cells)
    });
    let (lowest, highest) = study.score_range();
    let skips = match study.skipped {
        SkipRule::LowestScore => format!("A skipped question scores {lowest}."),
        SkipRule::LeftOut => "Skipped questions are left out.".to_owned(),
    };
    view! {
        <div class="level-table">
            {table(&format!("Scores by level{scope}"), ["Level"].into_iter().chain(grid.populations.iter().copied()), rows.collect())}
        </div>
        <p class="hint">{format!(
            "Mean score out of {highest}, with its 95% interval (method: bounded); n counts respondents. {skips} \
             Ungraded, failed and unreached answers are left out, and counted in the cell."
        )}</p>
    }
    .into_any()
}

pub fn provisional_mark(is_provisional: bool) -> AnyView {
    is_provisional.then(|| view! { <abbr title="provisional">"†"</abbr> }).into_any()
}

fn cell_view(cell: &Cell) -> AnyView {
    let left_out = cell.left_out;
    let counts = [
        (cell.judged, "by a model judge"),
        (cell.old_rubric, "under an earlier rubric"),
        (left_out.ungraded, "ungraded"),
        (left_out.failed, "failed"),
        (left_out.not_reached, "not reached"),
        (left_out.not_asked, "not asked"),
    ];
    let beside: String = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, why)| format!(", {count} {why}"))
        .collect();
    view! {
        <strong>{cell.estimate.map_or("–".to_owned(), |estimate| number(estimate.value))}</strong>
        {provisional_mark(cell.is_provisional())}
        {cell.estimate.map(|estimate| view! { " " <span class="interval">{interval(estimate)}</span> })}
        " "
        <small>{format!("n = {}{beside}", cell.scores.len())}</small>
    }
    .into_any()
}
