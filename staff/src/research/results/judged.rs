//! The means that rest on a judge, for the Judge page.

use engine::results::{JudgedCell, Results};
use leptos::prelude::*;

use super::test_table::difference;
use crate::components::{Table, count, number, or_dash, row};
use app::web::{Html, html, rendered};

pub fn corrected_means(results: &Results) -> Html {
    let cells = results.judged_cells();
    if cells.is_empty() {
        return Html::new("");
    }
    let cell_row = |found: &JudgedCell| {
        let JudgedCell { cell, judged, sampled, .. } = found;
        let corrected = match cell.measured.filter(|_| found.needed == 0) {
            Some(measured) => {
                html! { <strong>{difference(measured, cell.tally.is_provisional())}</strong> }
            }
            None => {
                html! { <span class="muted">{format!("needs {}", count(found.needed, "more grade"))}</span> }
            }
        };
        let narrower = found.widths.iter().skip(1).map(|(more, width)| {
            html! { <small>{format!("{} after {more} more", number(*width))}</small> }
        });
        let width = or_dash(found.widths.first(), |(_, width)| number(*width));
        let cells = [
            corrected,
            rendered((width, narrower.collect_view())),
            rendered(format!("{sampled} of {judged}")),
            rendered(or_dash(found.uncorrected, number)),
        ];
        let level = results.study.definition.level_name(&cell.level);
        row(html! { {results.label(&cell.population)} <small>{level}</small> }, cells)
    };
    let columns = &[
        "Population and level",
        "Corrected mean",
        "Interval’s width",
        "People’s sample",
        "Judge alone",
    ];
    html! {
        <h2>"Corrected means"</h2>
        <div class="level-table"><Table label="Corrected means" columns rows=cells.iter().map(cell_row).collect() /></div>
        <p class="hint">
            "The desk serves a random sample of each population and level first, and every further grade adds to it. "
            "A sampled answer that is flagged or passed over holds up those behind it. The later widths suppose that "
            "the judge goes on as it has."
        </p>
    }
}
