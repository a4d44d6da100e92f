//! The figures that the study file asks for.

use figures::{Axis, Grouped, Look, Panel, Point, Series};
use quiz::Level;
use quiz::charts::{ChartKind, ChartPlan, LEVEL, POPULATION};

use super::differences::point_of;
use super::scores::{NO_SCORES, as_grid, cohort_title};
use super::{Sketch, bare_point, bars, unless_empty};
use crate::results::Results;
use crate::results::cohort::Cohort;
use crate::results::comparer::Comparer;

/// Some respondents, and which of their levels to count.
#[derive(Clone)]
struct ChartPart<'a> {
    cohort: Cohort<'a>,
    levels: Vec<&'a str>,
}

impl<'a> ChartPart<'a> {
    fn at(&self, factor: &str, value: &'a str) -> Self {
        let cohort = self.cohort.those(self.cohort.name.clone(), |attempt| match factor {
            LEVEL => true,
            POPULATION => attempt.shown_as.as_deref() == Some(value),
            _ => attempt.conditions.get(factor).is_some_and(|own| own == value),
        });
        Self { cohort, levels: if factor == LEVEL { vec![value] } else { self.levels.clone() } }
    }
}

pub fn sketch(results: &Results, plan: &ChartPlan) -> Sketch {
    let definition = &results.study.definition;
    let mut along = plan.values(definition, &plan.along);
    along.retain(|(value, _)| plan.against.as_deref() != Some(value));
    let series: Vec<(&str, String, Look)> = match plan.series.as_str() {
        POPULATION => results
            .populations()
            .into_iter()
            .map(|one| (&*one.name, one.label.clone(), one.look()))
            .collect(),
        factor => {
            let values = plan.values(definition, factor).into_iter().enumerate();
            values.map(|(index, (value, label))| (value, label, Look::Second(index))).collect()
        }
    };
    let levels: Vec<&str> = plan.values(definition, LEVEL).into_iter().map(|(id, _)| id).collect();
    let panel = |(title, cohort)| {
        let everyone = ChartPart { cohort, levels: levels.clone() };
        let series = series.iter().map(|&(value, ref label, look)| {
            let part = everyone.at(&plan.series, value);
            Series {
                name: label.clone(),
                look,
                points: along
                    .iter()
                    .map(|&(value, _)| value_at(results, plan, &part, value))
                    .collect(),
            }
        });
        Panel { title, series: series.collect(), overlay: overlay(plan, &along) }
    };
    let categories = along.iter().map(|(_, label)| (label.clone(), String::new())).collect();
    let (low, high) = results.range();
    let is_share = (low, high) == (0.0, 1.0);
    let measure = if is_share { "Accuracy" } else { "Mean score" };
    let axis = match plan.kind {
        ChartKind::Differences => Axis {
            label: format!("Difference in {}", measure.to_lowercase()),
            low: (low - high) / 10.0,
            high: (high - low) / 10.0,
            is_share,
        },
        _ => Axis { label: measure.into(), low, high, is_share },
    };
    let chart = Grouped {
        has_bars: plan.kind == ChartKind::Bars,
        overlay_name: "Published:".into(),
        ..bars(
            axis,
            // Labels such as `k = 3` name their condition themselves.
            if along.iter().all(|(_, label)| label.starts_with(&plan.along)) || plan.along == LEVEL
            {
                ""
            } else {
                &plan.along
            },
            categories,
            panels(results, plan).into_iter().map(panel).collect(),
        )
    };
    let chart = unless_empty(chart, NO_SCORES);
    let chart = if plan.kind == ChartKind::Grid { chart.map(as_grid) } else { chart };
    Sketch { title: plan.title.clone(), caption: caption(results, plan), chart }
}

fn panels<'a>(results: &'a Results, plan: &ChartPlan) -> Vec<(String, Cohort<'a>)> {
    let splits =
        results.splits(&results.view.by).into_iter().map(|everyone| everyone.meeting(&plan.only));
    match plan.series.as_str() {
        POPULATION => splits
            .map(|everyone| (results.split_name(&results.view.by, &everyone.split), everyone))
            .collect(),
        _ => splits
            .flat_map(|everyone| everyone.populations_as_shown())
            .map(|cohort| (cohort_title(results, &cohort), cohort))
            .collect(),
    }
}

fn value_at<'a>(
    results: &Results,
    plan: &ChartPlan,
    part: &ChartPart<'a>,
    value: &'a str,
) -> Option<Point> {
    let Some(baseline) = &plan.against else {
        let ChartPart { cohort, levels } = part.at(&plan.along, value);
        return results.mean_point(&cohort.at(&levels));
    };
    let level = if let [only] = part.levels[..] { only } else { Level::ALL };
    let comparison = Comparer { results, with_tests: false }.conditions(
        &part.cohort,
        &plan.along,
        [value, baseline],
        level,
    )?;
    Some(Point { n: Some(comparison.n_a), ..point_of(&comparison)? })
}

fn overlay(plan: &ChartPlan, along: &[(&str, String)]) -> Vec<Series> {
    let rows = plan.published.iter().flat_map(|published| &published.rows);
    rows.enumerate()
        .map(|(index, row)| Series {
            name: row.name.clone(),
            look: Look::Second(index),
            points: along
                .iter()
                .map(|(value, _)| Some(bare_point(*row.means.get(*value)?)))
                .collect(),
        })
        .collect()
}

fn caption(results: &Results, plan: &ChartPlan) -> String {
    let definition = &results.study.definition;
    let only: Vec<&str> =
        plan.only.iter().map(|(name, value)| definition.condition_label(name, value)).collect();
    let spread = match (plan.kind, &plan.against) {
        (_, Some(baseline)) => format!(
            "Each is the difference from {}, paired where both met the same questions. {}",
            definition.condition_label(&plan.along, baseline),
            results.interval_note()
        ),
        (ChartKind::Grid, _) => results.spread_note().replace("Lines", "Ranges"),
        _ => results.spread_note(),
    };
    let sentences = [
        Some(plan.note.clone()).filter(|note| !note.is_empty()),
        (!only.is_empty()).then(|| format!("With {}.", only.join(" and "))),
        Some(format!("{spread} The unit is the {}.", results.unit())),
        plan.published.as_ref().map(|published| {
            format!(
                "Hollow marks are the values published by \
            {}, with other wording; they have no intervals.",
                published.source
            )
        }),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
