//! Figures of differences.

use figures::{Axis, Forest, ForestSection, Grouped, Point};

use super::{Sketch, bars, measured_point, unless_empty};
use crate::Word;
use crate::results::comparer::Comparer;
use crate::results::{Comparison, Finding, Outcome, Results, exploratory};

const MOST_PAIRS: usize = 70;
const MOST_TESTS: usize = 400;

/// `None` until some of each side is graded.
pub fn point_of(comparison: &Comparison) -> Option<Point> {
    (comparison.n_a.min(comparison.n_b) > 0)
        .then(|| measured_point(comparison.difference, comparison.grounds.is_provisional))
}

pub fn tracks(results: &Results) -> Option<Sketch> {
    let levels: Vec<(&str, bool)> =
        results.study.definition.levels.iter().map(|level| (level.id.as_str(), false)).collect();
    let gaps = Some(exploratory::track_gaps(&levels)).filter(|gaps| !gaps.is_empty())?;
    let comparer = Comparer { results, with_tests: false };
    let panels = results.panels(|cohort| {
        gaps.iter()
            .map(|(a, b)| comparer.levels(cohort, a, b).as_ref().and_then(point_of))
            .collect()
    });
    let categories = gaps
        .iter()
        .map(|(a, b)| (format!("{} − {}", a.join("+"), b.join("+")), String::new()))
        .collect();
    let half = (results.range().1 - results.range().0) / 2.0;
    let axis =
        Axis { label: "Track b minus track a".into(), low: -half, high: half, is_share: false };
    Some(Sketch {
        title: "The gap between tracks".into(),
        caption: format!(
            "Above 0, scores on track b are the higher. Paired where respondents met both tracks. {}",
            results.interval_note()
        ),
        chart: unless_empty(
            Grouped { has_bars: false, ..bars(axis, "Levels", categories, panels) },
            "The chart appears once a population has scores on both tracks.",
        ),
    })
}

pub fn forest(results: &Results) -> Sketch {
    let comparer = Comparer { results, with_tests: false };
    let splits = results.splits(&results.view.by);
    let parts =
        Vec::from_iter(splits.iter().map(|everyone| (everyone, everyone.populations_as_shown())));
    let pairs: usize =
        parts.iter().map(|(_, all)| all.len() * all.len().saturating_sub(1) / 2).sum();
    let drawn = parts.iter().filter(|_| pairs <= MOST_PAIRS);
    let mut rows = Vec::from_iter(
        drawn.flat_map(|(everyone, all)| exploratory::between_populations(comparer, everyone, all)),
    );
    rows.retain(|row| point_of(row).is_some());
    let section = |rows: &[Comparison]| {
        let scope = results.split_name(&results.view.by, &rows[0].split);
        let scope = if scope.is_empty() { scope } else { format!(" ({scope})") };
        let label = |row: &Comparison| results.study.definition.level_name(&row.level);
        ForestSection {
            title: rows[0].subject() + &scope,
            rows: rows.iter().filter_map(|row| Some((label(row), point_of(row)?))).collect(),
        }
    };
    let sections = rows.chunk_by(|a, b| {
        (&a.split, &a.population_a, &a.population_b) == (&b.split, &b.population_a, &b.population_b)
    });
    let sections: Vec<ForestSection> = sections.map(section).collect();
    Sketch {
        title: "Differences between populations".into(),
        caption: format!(
            "The first population’s mean minus the second’s, on a common mix of questions. {} They are not adjusted for the number of comparisons.",
            results.interval_note()
        ),
        chart: match sections.len() {
            _ if pairs > MOST_PAIRS => {
                Err("There are too many pairs of populations to draw. Filter or group them.")
            }
            0 => Err("The chart appears once two populations have scores on the same questions."),
            _ => Ok(forest_of(sections)),
        },
    }
}

pub fn hypotheses(results: &Results) -> Option<Sketch> {
    let findings = Some(results.findings()).filter(|findings| !findings.is_empty())?;
    let row = |test: &Comparison| {
        let scope = results.split_name(&results.view.by, &test.split);
        let scope = if scope.is_empty() { scope } else { format!(" ({scope})") };
        let result =
            test.direction().map(|found| test.outcome().map_or(found.word(), Outcome::words));
        let mark = result.map(|result| format!(" [{result}]")).unwrap_or_default();
        Some((format!("{}: {}{scope}{mark}", test.subject(), test.topic()), point_of(test)?))
    };
    let section = |finding: &Finding| ForestSection {
        title: format!("{}: {}. {}", finding.id, finding.headline(), finding.counts()),
        rows: finding.rows.iter().filter_map(row).collect(),
    };
    let sections =
        Vec::from_iter(findings.iter().map(section).filter(|section| !section.rows.is_empty()));
    Some(Sketch {
        title: "The planned tests".into(),
        caption: format!(
            "A test that is clear after Holm’s correction has its result in brackets. {} They are not adjusted.",
            results.interval_note()
        ),
        chart: match sections.iter().map(|section| section.rows.len()).sum() {
            0 => Err("The chart appears once a planned test has scores on both sides."),
            1..=MOST_TESTS => Ok(forest_of(sections)),
            _ => Err("There are too many tests to draw. Filter or group the populations."),
        },
    })
}

fn forest_of(sections: Vec<ForestSection>) -> figures::Chart {
    figures::Chart::Forest(Forest { axis_label: "Difference in mean score".into(), sections })
}
