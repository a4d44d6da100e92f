//! Scores by level.

use figures::{Panel, Point, Series, Shares, SharesPanel};
use quiz::Score;
use quiz::analysis::PublishedRow;

use super::{Sketch, bars, point, unless_empty};
use crate::results::Results;
use crate::results::cohort::Cohort;
use crate::results::tally::Tallies;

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
                mean_points(results, cohort, &levels)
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

fn overlay(results: &Results, by: &[String], split: &[String], levels: &[&str]) -> Vec<Series> {
    let Some(published) =
        results.study.definition.published.as_ref().filter(|_| results.view.shows_published)
    else {
        return Vec::new();
    };
    let fits = |row: &&PublishedRow| {
        row.conditions.iter().all(|condition| by.iter().zip(split).any(|own| own == condition))
    };
    let series = |row: &PublishedRow| {
        let mean_at = |level: &&str| {
            Some(point(
                row.means[published.levels.iter().position(|own| own == level)?],
                None,
                None,
                false,
            ))
        };
        Series { name: row.population.clone(), points: levels.iter().map(mean_at).collect() }
    };
    published.rows.iter().filter(fits).map(series).collect()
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
        let series = |(value, label): (&String, &String)| {
            let part = cohort
                .those(String::new(), |attempt| attempt.conditions.get(condition) == Some(value));
            Series { name: label.clone(), points: mean_points(results, &part, &levels) }
        };
        Panel {
            title: cohort_title(results, &cohort),
            series: definition.conditions[condition].iter().map(series).collect(),
            overlay: Vec::new(),
        }
    };
    let panels =
        results.splits(&results.view.by).iter().flat_map(Cohort::populations).map(panel).collect();
    let chart = bars(results.score_axis(), "Level", categories(results, &levels), panels);
    Sketch {
        title: String::new(),
        caption: means_caption(results),
        chart: unless_empty(chart, NO_SCORES),
    }
}

fn mean_points(results: &Results, cohort: &Cohort, levels: &[&str]) -> Vec<Option<Point>> {
    let tallies = Tallies::of(cohort);
    let mean = |level: &&str| {
        let is_provisional = tallies.count(level, |tally| tally.ungraded + tally.under_review) > 0;
        results.mean_point(&tallies.scores(level), results.range(), is_provisional)
    };
    levels.iter().map(mean).collect()
}

fn categories(results: &Results, levels: &[&str]) -> Vec<(String, String)> {
    let name = |id: &str| results.study.definition.level(id).map(|level| level.name.clone());
    levels.iter().map(|&level| (level.to_owned(), name(level).unwrap_or_default())).collect()
}

fn means_caption(results: &Results) -> String {
    format!(
        "Mean score out of {} at each level. {}",
        results.study.definition.score_range().1,
        results.spread_note()
    )
}

pub fn cohort_title(results: &Results, cohort: &Cohort) -> String {
    match results.split_name(&results.view.by, &cohort.split) {
        scope if scope.is_empty() => cohort.name.clone(),
        scope => format!("{} ({scope})", cohort.name),
    }
}

pub fn distribution(results: &Results) -> Sketch {
    let (lowest, highest) = results.study.definition.score_range();
    let middle = Score::mean(&[lowest, highest]).unwrap_or_default();
    // The ends and the middle are bins of their own, so a scale of 0, 1 and 2 is shown exactly.
    let bin = |score: Score| {
        [score > lowest, score >= middle, score > middle, score >= highest]
            .into_iter()
            .filter(|&is| is)
            .count()
    };
    let [lowest_name, middle_name, highest_name] =
        [lowest, middle, highest].map(|score| score.to_f64().to_string());
    let bins = vec![
        lowest_name.clone(),
        format!("between {lowest_name} and {middle_name}"),
        middle_name.clone(),
        format!("between {middle_name} and {highest_name}"),
        highest_name,
    ];
    let levels = plain_levels(results);
    let panel = |cohort: Cohort| {
        let row = |&level: &&str| {
            let answers = || cohort.answers().filter(|answer| &*answer.level == level);
            let mut counts = vec![0; bins.len()];
            answers()
                .filter_map(|answer| cohort.counting.score(answer))
                .for_each(|score| counts[bin(score)] += 1);
            let mark = if answers().any(|answer| answer.is_provisional()) { "†" } else { "" };
            (format!("{level}{mark}"), counts)
        };
        SharesPanel {
            title: cohort_title(results, &cohort),
            rows: levels.iter().map(row).collect(),
        }
    };
    let panels: Vec<SharesPanel> =
        results.splits(&results.view.by).iter().flat_map(Cohort::populations).map(panel).collect();
    let has_scores = results.cells.iter().any(|cell| cell.n > 0);
    Sketch {
        title: "Distribution of scores".into(),
        caption: "The share of each level’s answers with each score. Here n counts answers.".into(),
        chart: if has_scores {
            Ok(figures::Chart::Shares(Shares { bins, panels }))
        } else {
            Err(NO_SCORES)
        },
    }
}
