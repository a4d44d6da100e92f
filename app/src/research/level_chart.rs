//! Grouped bars with error bars. Positions across are percentages, so the chart fits any width
//! while its text keeps its size.

use engine::quiz::Study;
use engine::results::Cell;
use leptos::prelude::*;

use super::level_table::Grid;
use crate::components::{interval, number};

const TOP: f64 = 22.0;
const BOTTOM: f64 = 262.0;
const TICKS: u32 = 4;
const COLOURS: usize = 8;
/// The share of a level's width that its bars fill.
const FILL: f64 = 0.78;

struct Scale {
    lowest: f64,
    highest: f64,
}

impl Scale {
    fn y(&self, score: f64) -> f64 {
        let y = BOTTOM - (score - self.lowest) / (self.highest - self.lowest) * (BOTTOM - TOP);
        (y * 10.0).round() / 10.0
    }
}

pub fn level_chart(study: &Study, grid: &Grid) -> AnyView {
    let levels: Vec<&str> = grid
        .levels
        .iter()
        .filter(|level| !level.is_pooled)
        .map(|level| level.level.as_str())
        .collect();
    let (lowest, highest) = study.score_range();
    let scale = Scale { lowest: lowest.to_f64(), highest: highest.to_f64() };
    let level_width = 100.0 / levels.len() as f64;
    let bar_width = (level_width * FILL / grid.populations.len() as f64).min(5.0);

    let mut bars = Vec::new();
    let mut labels = Vec::new();
    for (position, level) in levels.iter().enumerate() {
        let centre = (position as f64 + 0.5) * level_width;
        labels.push(level_label(study, level, centre));
        for (series, population) in grid.populations.iter().enumerate() {
            let middle =
                centre + (series as f64 + 0.5 - grid.populations.len() as f64 / 2.0) * bar_width;
            bars.extend(
                grid.cell(population, level)
                    .and_then(|cell| bar(cell, series, middle, bar_width, &scale)),
            );
        }
    }
    if bars.is_empty() {
        return view! { <p class="muted">"The chart appears once an answer has been graded."</p> }
            .into_any();
    }
    let legend = grid
        .populations
        .iter()
        .enumerate()
        .map(|(series, name)| view! { <li class=colour(series)>{name.to_string()}</li> });
    view! {
        <figure class="chart">
            <ul class="legend">{legend.collect_view()}</ul>
            <svg width="100%" height="306" role="img" aria-label="Mean score by level and population. The table below has the numbers.">
                {(0..=TICKS).map(|tick| grid_line(tick, &scale)).collect_view()}
                {bars}
                {labels}
            </svg>
            <figcaption>{format!("Mean score out of {highest} at each level. Lines are 95% bounded intervals; † marks a provisional mean.")}</figcaption>
        </figure>
    }
    .into_any()
}

fn bar(cell: &Cell, series: usize, middle: f64, width: f64, scale: &Scale) -> Option<AnyView> {
    let estimate = cell.estimate?;
    let at = |share_of_width: f64| percent(middle + share_of_width * width);
    let (top, low, high) =
        (scale.y(estimate.value).min(BOTTOM - 2.0), scale.y(estimate.low), scale.y(estimate.high));
    let cap = |y: f64| view! { <line x1=at(-0.2) x2=at(0.2) y1=y y2=y /> };
    let tip = format!(
        "{}, level {}: {} ({}), n = {}",
        cell.population,
        cell.level,
        number(estimate.value),
        interval(estimate),
        cell.scores.len()
    );
    let bar = view! {
        <g class=format!("bar {}", colour(series))>
            <title>{tip}</title>
            <rect x=at(-0.46) width=percent(0.92 * width) y=top height=format!("{:.1}", BOTTOM - top) />
            <line x1=at(0.0) x2=at(0.0) y1=low y2=high />
            {cap(low)}
            {cap(high)}
            {cell.is_provisional().then(|| view! { <text x=at(0.0) y=high - 6.0>"†"</text> })}
        </g>
    };
    Some(bar.into_any())
}

fn grid_line(tick: u32, scale: &Scale) -> AnyView {
    let score = scale.lowest + (scale.highest - scale.lowest) * f64::from(tick) / f64::from(TICKS);
    let y = scale.y(score);
    view! {
        <g class="tick">
            <line x1="0" x2="100%" y1=y y2=y />
            <text x="-8" y=y>{number(score).trim_end_matches('0').trim_end_matches('.').to_owned()}</text>
        </g>
    }
    .into_any()
}

fn level_label(study: &Study, level: &str, centre: f64) -> AnyView {
    let name = study.level(level).map(|level| level.name.clone());
    view! {
        <g class="level">
            <text x=percent(centre) y=BOTTOM + 20.0>{level.to_owned()}</text>
            <text class="name" x=percent(centre) y=BOTTOM + 38.0>{name}</text>
        </g>
    }
    .into_any()
}

fn colour(series: usize) -> String {
    format!("series-{}", series % COLOURS)
}

pub fn percent(value: f64) -> String {
    format!("{value:.2}%")
}
