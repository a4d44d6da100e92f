//! Scores by level.

use figures::{Look, Panel, Point, Series, Shares, SharesPanel};
use quiz::analysis::PublishedRow;
use quiz::{Level, Score};

use super::{Sketch, bare_point, bars, unless_empty};
use crate::results::cohort::Cohort;
use crate::results::{Cell, Kind, Results};

pub const NO_SCORES: &str = "The chart appears once someone who is counted has a graded answer.";

fn plain_levels(results: &Results) -> Vec<&str> {
    results
        .levels()
        .into_iter()
        .filter(|cell| !cell.is_pooled)
        .map(|cell| cell.level.as_str())
        .collect()
}

pub fn means(results: &Results, by: &[String]) -> Sketch {
    let (definition, levels) = (&results.study.definition, plain_levels(results));
    let panel = |everyone: &Cohort| {
        let mut panel =
            results.panel(results.split_name(by, &everyone.split), everyone, |cohort| {
                population_points(results, by, cohort, &levels)
            });
        panel.overlay = overlay(results, by, &everyone.split, &levels);
        panel
    };
    let panels = results.splits(by).iter().map(panel).collect();
    let mut chart = bars(results.score_axis(), "Level", categories(results, &levels), panels);
    let mut caption = means_caption(results);
    if let Some(published) = definition.published.as_ref().filter(|_| results.view.shows_published)
    {
        chart.overlay_name = "Published:".into();
        caption += &format!(
            " Hollow marks are the means published by {}, for other respondents and other \
             wording; they have no intervals.",
            published.source
        );
    }
    Sketch { title: "Scores by level".into(), caption, chart: unless_empty(chart, NO_SCORES) }
}

pub fn has_tracks(results: &Results) -> bool {
    results.cells.iter().any(|cell| Level::pool_of(&cell.level).is_some())
}

pub fn pooled(results: &Results) -> Option<Sketch> {
    has_tracks(results)
        .then(|| by_step(results, "Scores by level, with the tracks pooled", |_| true))
}

/// Only where the study has others too.
pub fn of_kind(results: &Results, kind: Kind, title: &str) -> Option<Sketch> {
    let (own, others): (Vec<_>, Vec<_>) =
        results.populations().into_iter().partition(|member| member.kind == kind);
    let is_own = |name: &str| own.iter().any(|member| member.name == name);
    (!own.is_empty() && !others.is_empty()).then(|| by_step(results, title, is_own))
}

fn by_step(results: &Results, title: &str, is_drawn: impl Fn(&str) -> bool) -> Sketch {
    let mut steps = Vec::from_iter(plain_levels(results).into_iter().map(Level::step));
    steps.dedup();
    let panels = results.panels(|cohort| match is_drawn(&cohort.name) {
        true => population_points(results, &results.view.by, cohort, &steps),
        false => vec![None; steps.len()],
    });
    let chart = bars(results.score_axis(), "Level", categories(results, &steps), panels);
    Sketch {
        title: title.into(),
        caption: means_caption(results),
        chart: unless_empty(chart, NO_SCORES),
    }
}

/// The questions are the rows of a grid.
pub fn by_question(results: &Results) -> Sketch {
    let populations = results.populations();
    let panel = |everyone: &Cohort| {
        let row = |question: &Cohort| {
            let parts = question.populations();
            let point = |name: &String| {
                results.mean_point(&parts.iter().find(|part| part.name == *name)?.at(&[Level::ALL]))
            };
            let points = populations.iter().map(|member| point(&member.name)).collect();
            Series {
                name: question.question.unwrap_or_default().to_owned(),
                look: Look::Second(0),
                points,
            }
        };
        let title = results.split_name(&results.view.by, &everyone.split);
        Panel { title, series: everyone.questions().iter().map(row).collect(), overlay: Vec::new() }
    };
    let categories =
        populations.iter().map(|member| (member.label.clone(), String::new())).collect();
    let panels = results.splits(&results.view.by).iter().map(panel).collect();
    Sketch {
        title: "Scores by question".into(),
        caption: format!(
            "Mean score out of {}. {}",
            results.study.definition.score_range().1,
            results.spread_note().replace("Lines", "Ranges")
        ),
        chart: unless_empty(bars(results.score_axis(), "Question", categories, panels), NO_SCORES)
            .map(as_grid),
    }
}

pub fn as_grid(chart: figures::Chart) -> figures::Chart {
    match chart {
        figures::Chart::Grouped(chart) => figures::Chart::Grid(figures::Grid(chart)),
        other => other,
    }
}

fn overlay(results: &Results, by: &[String], split: &[String], levels: &[&str]) -> Vec<Series> {
    let Some(published) =
        results.study.definition.published.as_ref().filter(|_| results.view.shows_published)
    else {
        return Vec::new();
    };
    let fits = |row: &&PublishedRow| {
        row.conditions.iter().all(|condition| by.iter().zip(split).any(|own| own == condition))
    };
    let series = |(index, row): (usize, &PublishedRow)| {
        let mean_at = |level: &&str| {
            Some(bare_point(row.means[published.levels.iter().position(|own| own == level)?]))
        };
        Series {
            name: row.population.clone(),
            look: Look::Second(index),
            points: levels.iter().map(mean_at).collect(),
        }
    };
    published.rows.iter().filter(fits).enumerate().map(series).collect()
}

pub fn by_condition(results: &Results) -> Option<Sketch> {
    if !results.study.definition.charts.is_empty() {
        return None;
    }
    let condition =
        results.study.definition.conditions.keys().find(|name| !results.view.by.contains(name))?;
    let by = [results.view.by.as_slice(), std::slice::from_ref(condition)].concat();
    let sketch = if results.study.definition.paired_conditions {
        side_by_side(results, condition)
    } else {
        means(results, &by)
    };
    Some(Sketch { title: format!("Scores by level and {condition}"), ..sketch })
}

/// Where the conditions are the point of the study, they are the bars, and each population a panel.
fn side_by_side(results: &Results, condition: &str) -> Sketch {
    let (definition, levels) = (&results.study.definition, plain_levels(results));
    let panel = |cohort: Cohort| {
        let series = |(index, (value, label)): (usize, (&String, &String))| {
            let part = cohort
                .those(String::new(), |attempt| attempt.conditions.get(condition) == Some(value));
            Series {
                name: label.clone(),
                look: Look::Second(index),
                points: mean_points(results, &part, &levels),
            }
        };
        Panel {
            title: cohort_title(results, &cohort),
            series: definition.conditions[condition].iter().enumerate().map(series).collect(),
            overlay: Vec::new(),
        }
    };
    let panels = results
        .splits(&results.view.by)
        .iter()
        .flat_map(Cohort::populations_as_shown)
        .map(panel)
        .collect();
    let chart = bars(results.score_axis(), "Level", categories(results, &levels), panels);
    Sketch {
        title: String::new(),
        caption: means_caption(results),
        chart: unless_empty(chart, NO_SCORES),
    }
}

fn mean_points(results: &Results, cohort: &Cohort, levels: &[&str]) -> Vec<Option<Point>> {
    levels.iter().map(|level| results.mean_point(&cohort.at(&[level]))).collect()
}

/// The same for a whole population in a split, which the table may have worked out already.
fn population_points(
    results: &Results,
    by: &[String],
    cohort: &Cohort,
    levels: &[&str],
) -> Vec<Option<Point>> {
    if by != results.view.by || results.view.is_by_question() {
        return mean_points(results, cohort, levels);
    }
    let is_own = |cell: &&Cell| cell.population == cohort.name && cell.split == cohort.split;
    let own = Vec::from_iter(results.cells.iter().filter(is_own));
    let point = |level: &&str| {
        let cell = own.iter().find(|cell| cell.level == *level && cell.n > 0)?;
        Some(results.point_of(cell.measured?, cell.n, cell.tally))
    };
    levels.iter().map(point).collect()
}

fn categories(results: &Results, levels: &[&str]) -> Vec<(String, String)> {
    let name = |id: &str| {
        let tracks = results
            .study
            .definition
            .levels
            .iter()
            .filter(|level| Level::pool_of(&level.id) == Some(id));
        let tracks = Vec::from_iter(tracks.map(|level| level.id.as_str())).join(" and ");
        results.study.definition.level(id).map_or(tracks, |level| level.name.clone())
    };
    levels.iter().map(|&level| (level.to_owned(), name(level))).collect()
}

fn means_caption(results: &Results) -> String {
    format!(
        "Mean score out of {} at each level. {}{}",
        results.study.definition.score_range().1,
        results.spread_note(),
        Results::mix_note(&results.cells)
    )
}

pub fn cohort_title(results: &Results, cohort: &Cohort) -> String {
    match results.split_name(&results.view.by, &cohort.split) {
        scope if scope.is_empty() => cohort.label(),
        scope => format!("{} ({scope})", cohort.label()),
    }
}

pub fn distribution(results: &Results) -> Sketch {
    let (lowest, highest) = results.study.definition.score_range();
    let middle = Score::mean(&[lowest, highest]).unwrap_or_default();
    // The ends and the middle are bins of their own, so a scale of 0, 1 and 2 is shown exactly.
    let [lowest, middle, highest] = [lowest, middle, highest].map(Score::to_f64);
    let bin = |score: f64| {
        [score > lowest, score >= middle, score > middle, score >= highest]
            .into_iter()
            .filter(|&is| is)
            .count()
    };
    let [lowest_name, middle_name, highest_name] =
        [lowest, middle, highest].map(|score| score.to_string());
    let mut bins = vec![
        lowest_name.clone(),
        format!("between {lowest_name} and {middle_name}"),
        middle_name.clone(),
        format!("between {middle_name} and {highest_name}"),
        highest_name,
    ];
    let has_unknown = results.total(|tally| tally.ungraded + tally.judged) > 0;
    bins.extend(has_unknown.then(|| "not yet graded by a person or a checker".to_owned()));
    let levels = plain_levels(results);
    let panel = |cohort: Cohort| {
        let row = |&level: &&str| {
            let (sample, mut counts) = (cohort.at(&[level]), vec![0; bins.len()]);
            for entry in &sample.entries {
                counts[entry.score.map_or(bins.len() - 1, bin)] += 1;
            }
            let mark = if sample.tally.is_provisional() { "†" } else { "" };
            (format!("{level}{mark}"), counts)
        };
        SharesPanel {
            title: cohort_title(results, &cohort),
            rows: levels.iter().map(row).collect(),
        }
    };
    let panels: Vec<SharesPanel> = results
        .splits(&results.view.by)
        .iter()
        .flat_map(Cohort::populations_as_shown)
        .map(panel)
        .collect();
    let has_scores = results.cells.iter().any(|cell| cell.n > 0);
    Sketch {
        title: "Distribution of scores".into(),
        caption: "The share of each level’s answers with each score. Here n counts answers.".into(),
        chart: if has_scores {
            Ok(figures::Chart::Shares(Shares { bins, has_unknown, panels }))
        } else {
            Err(NO_SCORES)
        },
    }
}
