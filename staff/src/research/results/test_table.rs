//! Tests as a table with a small forest plot, and as sentences.

use engine::Word;
use engine::results::{Comparison, Measured, Outcome, Results, p_value};
use leptos::prelude::*;

use super::provisional_mark;
use crate::components::{Badge, Table, number, or_dash, range, row};
use app::web::{Html, html, rendered};

const PLOT_WIDTH: f64 = 180.0;

#[component]
pub fn TestTable<'a>(
    results: &'a Results,
    label: String,
    rows: &'a [&'a Comparison],
    /// With the uncorrected p, the effect size and the detectable difference.
    #[prop(optional)]
    is_detailed: bool,
) -> Html {
    let ends = rows.iter().flat_map(|test| {
        <[f64; 2]>::from(test.difference.interval.unwrap_or(test.difference.bounds))
    });
    let reach = ends.map(f64::abs).fold(results.span() / 4.0, f64::max);
    let subject = |test: &Comparison| test.subject() + &super::scope(results, &test.split);
    let test_row = |(index, &test): (usize, &&Comparison)| {
        let is_repeated = index > 0 && subject(rows[index - 1]) == subject(test);
        let heading = html! {
            <span class=if is_repeated { "unseen" } else { "subject" }>{subject(test)}</span> " " {test.topic()}
        };
        let mut cells = vec![
            plot(test, reach),
            difference(test.difference, test.grounds.is_provisional),
            rendered(or_dash(test.p_holm, p_value)),
            outcome(test),
        ];
        if is_detailed {
            let sizes = match test.is_paired {
                true => format!("{} paired", test.n_a),
                false => format!("{} and {}", test.n_a, test.n_b),
            };
            let more = [
                sizes,
                or_dash(test.p, p_value),
                or_dash(test.hedges_g, number),
                or_dash(test.detectable, number),
            ];
            cells.extend(more.map(rendered));
        }
        row(heading, cells)
    };
    let mut columns = vec!["Test", "Plot", "Difference", "Holm p", "Result"];
    columns.extend(["n", "p", "g", "Detectable"].into_iter().filter(|_| is_detailed));
    html! {
        <div class="test-table">
            <Table label columns=&columns rows=rows.iter().enumerate().map(test_row).collect() />
        </div>
    }
}

pub fn difference(measured: Measured, is_provisional: bool) -> Html {
    html! {
        {measured.printed()}{provisional_mark(is_provisional)} " "
        <span class="interval">{measured.interval.map(range)}</span>
    }
}

fn plot(test: &Comparison, reach: f64) -> Html {
    let x =
        |value: f64| format!("{:.1}", PLOT_WIDTH / 2.0 + value / reach * (PLOT_WIDTH / 2.0 - 5.0));
    let (low, high) = test.difference.interval.unwrap_or(test.difference.bounds);
    let class = if test.direction().is_some() { "forest clear" } else { "forest" };
    html! {
        <svg class=class width=PLOT_WIDTH height="22" aria-hidden="true">
            <line class="zero" x1=x(0.0) x2=x(0.0) y1="0" y2="22" />
            <line x1=x(low) x2=x(high) y1="11" y2="11" />
            {test.difference.value.map(|value| html! { <circle cx=x(value) cy="11" r="3.5" /> })}
        </svg>
    }
}

fn outcome(test: &Comparison) -> Html {
    let (text, tone) = match (test.outcome(), test.direction()) {
        (Some(found @ Outcome::For), _) => (found.words(), "good"),
        (Some(found @ Outcome::Against), _) => (found.words(), "error"),
        (Some(found @ Outcome::Both), _) => (found.words(), "warning"),
        (_, Some(direction)) => (direction.word(), ""),
        (_, None) => return html! { <span class="muted">"–"</span> },
    };
    html! { <Badge text tone /> }
}

/// `gaps` say why other tests could not be made.
pub fn sentences(
    results: &Results,
    label: &str,
    rows: &[&Comparison],
    gaps: &[String],
    is_open: bool,
) -> Html {
    let sentence = |test: &&Comparison| {
        let scope = results.split_name(&results.view.by, &test.split);
        html! {
            <li class:clear=test.direction().is_some()><Badge when=!scope.is_empty() text=&scope /> {test.sentence()}</li>
        }
    };
    let not_tested = (!gaps.is_empty())
        .then(|| html! { <p class="muted">{format!("Not tested: {}", gaps.join(" "))}</p> });
    if rows.is_empty() {
        return rendered(not_tested);
    }
    html! {
        <details open=is_open>
            <summary>{label}</summary>
            <ul class="findings-list">{rows.iter().map(sentence).collect_view()}</ul>
            {not_tested}
        </details>
    }
}

pub fn key(results: &Results) -> Html {
    html! {
        <p class="hint">
            {format!("Intervals are 95% (method: {}), and not adjusted. ", results.view.interval.word())}
            "Populations are compared on a common mix of questions. A result needs both a Holm p below 0.05 and "
            "an interval without 0. A dash means unsettled, which does not show that two things are equal."
        </p>
    }
}
