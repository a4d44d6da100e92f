//! Figures of differences.

use figures::{Axis, Forest, ForestSection, Grouped, Point};

use super::{Sketch, bars, point, unless_empty};
use crate::results::comparison::Comparer;
use crate::results::{Comparison, Results, exploratory};

const MOST_PAIRS: usize = 60;

pub fn point_of(comparison: &Comparison) -> Point {
    point(comparison.difference, comparison.interval, None, comparison.is_provisional)
}

pub fn tracks(results: &Results) -> Option<Sketch> {
    let levels: Vec<(&str, bool)> =
        results.study.definition.levels.iter().map(|level| (level.id.as_str(), false)).collect();
    let gaps = Some(exploratory::track_gaps(&levels)).filter(|gaps| !gaps.is_empty())?;
    let comparer = Comparer { results, with_tests: false };
    let panels = results.panels(|cohort| {
        gaps.iter().map(|(a, b)| comparer.levels(cohort, a, b).as_ref().map(point_of)).collect()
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
    let rows: Vec<Comparison> = splits
        .iter()
        .flat_map(|everyone| exploratory::between_populations(comparer, everyone))
        .collect();
    let section = |rows: &[Comparison]| {
        let scope = results.split_name(&results.view.by, &rows[0].split);
        let scope = if scope.is_empty() { scope } else { format!(" ({scope})") };
        let label = |row: &Comparison| results.study.definition.level_name(&row.level);
        ForestSection {
            title: format!("{} − {}{scope}", rows[0].population_a, rows[0].population_b),
            rows: rows.iter().map(|row| (label(row), point_of(row))).collect(),
        }
    };
    let pairs = rows.chunk_by(|a, b| {
        (&a.split, &a.population_a, &a.population_b) == (&b.split, &b.population_a, &b.population_b)
    });
    let sections: Vec<ForestSection> = pairs.map(section).collect();
    Sketch {
        title: "Differences between populations".into(),
        caption: format!(
            "The first population’s mean minus the second’s. {} They are not adjusted for the number of comparisons.",
            results.interval_note()
        ),
        chart: match sections.len() {
            0 => Err("The chart appears once two populations have scores at the same level."),
            1..=MOST_PAIRS => Ok(figures::Chart::Forest(Forest {
                axis_label: "Difference in mean score".into(),
                sections,
            })),
            _ => Err("There are too many pairs of populations to draw. Filter or group them."),
        },
    }
}
