//! The study's figures.

mod differences;
mod planned;
mod scores;
mod traits;

use figures::{Axis, Figure, Grouped, Panel, Point, Series};
use stats::Estimate;
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::Results;
use super::cohort::Cohort;
use crate::{Error, Result, Word, word};

#[derive(Debug, Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum FigureName {
    Means,
    ByCondition,
    Distribution,
    Tracks,
    SelfRatings,
    ScoreByRating,
    Differences,
    Tags,
}

#[derive(Debug, Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum FigureFormat {
    Svg,
    Png,
    Pdf,
}

pub enum Drawing {
    Drawn(Box<Figure>),
    /// There is nothing to draw yet.
    Empty {
        title: String,
        reason: &'static str,
    },
    /// The study has no such thing, such as self-ratings.
    Absent,
}

/// A figure before the view's caveats are added. `chart` is the reason if it has no data.
struct Sketch {
    title: String,
    caption: String,
    chart: std::result::Result<figures::Chart, &'static str>,
}

impl Results {
    /// Those that the study file asks for, then the usual ones.
    pub fn figure_names(&self) -> Vec<String> {
        let own = self.study.definition.charts.iter().map(|plan| plan.id.as_str());
        let usual = FigureName::ALL
            .iter()
            .map(|name| name.word())
            .filter(|name| own.clone().all(|id| id != *name));
        own.clone().chain(usual).map(str::to_owned).collect()
    }

    pub fn chart(&self, name: &str) -> Drawing {
        let own = self.study.definition.charts.iter().find(|plan| plan.id == name);
        match own
            .map(|plan| planned::sketch(self, plan))
            .or_else(|| self.usual_sketch(name.parse().ok()?))
        {
            Some(Sketch { title, caption, chart: Ok(chart) }) => {
                let caption = format!("{caption} {}", self.caveats()).trim().to_owned();
                Drawing::Drawn(Box::new(Figure { title, caption, chart }))
            }
            Some(Sketch { title, chart: Err(reason), .. }) => Drawing::Empty { title, reason },
            None => Drawing::Absent,
        }
    }

    fn usual_sketch(&self, name: FigureName) -> Option<Sketch> {
        match name {
            FigureName::Means => Some(scores::means(self, &self.view.by)),
            FigureName::ByCondition => scores::by_condition(self),
            FigureName::Distribution => Some(scores::distribution(self)),
            FigureName::Tracks => differences::tracks(self),
            FigureName::SelfRatings => traits::self_ratings(self),
            FigureName::ScoreByRating => traits::score_by_rating(self),
            FigureName::Differences => Some(differences::forest(self)),
            FigureName::Tags => traits::tags(self),
        }
    }

    pub fn chart_file(&self, name: &str, format: FigureFormat) -> Result<Vec<u8>> {
        match (self.chart(name), format) {
            (Drawing::Drawn(figure), FigureFormat::Svg) => Ok(figure.svg().into_bytes()),
            (Drawing::Drawn(figure), FigureFormat::Png) => figure.png().map_err(Error::Internal),
            (Drawing::Drawn(figure), FigureFormat::Pdf) => figure.pdf().map_err(Error::Internal),
            (Drawing::Empty { reason, .. }, _) => Err(Error::Conflict(reason.into())),
            (Drawing::Absent, _) if name.parse::<FigureName>().is_ok() => Err(Error::Conflict(
                format!("The figure {name} does not apply to this study or view."),
            )),
            (Drawing::Absent, _) => Err(Error::Invalid(format!(
                "There is no figure {name}. This study has: {}.",
                self.figure_names().join(", ")
            ))),
        }
    }

    /// A series for every population, with no points for one that `everyone` lacks.
    fn panel(
        &self,
        title: String,
        everyone: &Cohort,
        points: impl Fn(&Cohort) -> Vec<Option<Point>>,
    ) -> Panel {
        let series = |name: &str| {
            let cohort = everyone
                .those(name.to_owned(), |attempt| attempt.shown_as.as_deref() == Some(name));
            Series { name: name.to_owned(), points: points(&cohort) }
        };
        let mut letters = title.chars();
        let title =
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        Panel {
            title,
            series: self.populations().into_iter().map(series).collect(),
            overlay: Vec::new(),
        }
    }

    /// One for each of the view's splits.
    fn panels(&self, points: impl Fn(&Cohort) -> Vec<Option<Point>>) -> Vec<Panel> {
        let panel = |everyone: &Cohort| {
            self.panel(self.split_name(&self.view.by, &everyone.split), everyone, &points)
        };
        self.splits(&self.view.by).iter().map(panel).collect()
    }

    fn mean_point(&self, scores: &[f64], range: (f64, f64), is_provisional: bool) -> Option<Point> {
        let value = stats::mean(scores)?;
        let interval = match self.view.standard_errors {
            true => stats::standard_error(scores).map(|error| Estimate {
                value,
                low: value - error,
                high: value + error,
            }),
            false => self.view.interval.of(scores, range),
        };
        Some(point(value, interval, Some(scores.len()), is_provisional))
    }

    fn score_axis(&self) -> Axis {
        let (low, high) = self.range();
        Axis { label: "Mean score".into(), low, high, is_share: false }
    }

    /// For a figure of means. Differences always have intervals.
    fn spread_note(&self) -> String {
        match self.view.standard_errors {
            true => "Lines are one standard error on each side, and no 95% interval.".into(),
            false => self.interval_note(),
        }
    }

    fn interval_note(&self) -> String {
        format!("Lines are 95% intervals (method: {}).", self.view.interval.word())
    }
}

fn point(value: f64, interval: Option<Estimate>, n: Option<usize>, is_provisional: bool) -> Point {
    Point {
        value,
        interval: interval.map(|interval| (interval.low, interval.high)),
        n,
        is_provisional,
    }
}

/// Without its empty panels, or `reason` if none is left.
fn unless_empty(
    mut chart: Grouped,
    reason: &'static str,
) -> std::result::Result<figures::Chart, &'static str> {
    chart
        .panels
        .retain(|panel| panel.series.iter().flat_map(|series| &series.points).any(Option::is_some));
    if chart.panels.is_empty() { Err(reason) } else { Ok(figures::Chart::Grouped(chart)) }
}

fn bars(
    axis: Axis,
    category_name: &str,
    categories: Vec<(String, String)>,
    panels: Vec<Panel>,
) -> Grouped {
    Grouped {
        axis,
        category_name: category_name.into(),
        categories,
        panels,
        has_bars: true,
        overlay_name: String::new(),
    }
}
