//! The study's figures.

mod differences;
mod planned;
mod scores;
mod traits;

use figures::{Axis, Figure, Grouped, Panel, Point, Series, Value};
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::cohort::Cohort;
use super::means::Sum;
use super::sample::Sample;
use super::{Kind, Measured, Member, Results, Tally};
use crate::work::side_by_side;
use crate::{Error, Result, Word, word};

#[derive(Debug, Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum FigureName {
    Means,
    Pooled,
    People,
    Models,
    ByCondition,
    Distribution,
    Tracks,
    SelfRatings,
    ScoreByRating,
    Hypotheses,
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

impl FigureFormat {
    pub(crate) fn of(self, figure: &Figure) -> Result<Vec<u8>> {
        match self {
            Self::Svg => Ok(figure.svg().into_bytes()),
            Self::Png => figure.png().map_err(Error::Internal),
            Self::Pdf => figure.pdf().map_err(Error::Internal),
        }
    }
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
    /// Those that the study file asks for, then the usual ones. An experiment leads with its conditions.
    pub fn figure_names(&self) -> Vec<String> {
        let own = self.study.definition.charts.iter().map(|plan| plan.id.as_str());
        let mut usual = FigureName::ALL.to_vec();
        usual.sort_by_key(|name| !(*name == FigureName::ByCondition && self.shows_conditions()));
        let usual = usual
            .into_iter()
            .map(|name| -> &str { name.word() })
            .filter(|name| own.clone().all(|id| id != *name));
        own.clone().chain(usual).map(str::to_owned).collect()
    }

    fn shows_conditions(&self) -> bool {
        let definition = &self.study.definition;
        definition.paired_conditions
            && definition.charts.is_empty()
            && self.has_conditions()
            && self.view.by.is_empty()
    }

    /// The usual figure that says most about this study, in this view.
    pub fn main_figure(&self) -> FigureName {
        let is_plain = !self.view.shows_published && !self.view.is_by_question();
        if self.shows_conditions() {
            FigureName::ByCondition
        } else if is_plain && scores::has_tracks(self) {
            FigureName::Pooled
        } else {
            FigureName::Means
        }
    }

    /// Each of `figure_names`, with what came of drawing it.
    pub fn charts(&self) -> Vec<(String, Drawing)> {
        side_by_side(&self.figure_names(), |name| (name.clone(), self.chart(name)))
    }

    pub fn chart(&self, name: &str) -> Drawing {
        let own = self.study.definition.charts.iter().find(|plan| plan.id == name);
        match own
            .map(|plan| planned::sketch(self, plan))
            .or_else(|| self.usual_sketch(name.parse().ok()?))
        {
            Some(Sketch { title, caption, chart: Ok(chart) }) => {
                let boxes = match chart.has_open_boxes() {
                    true => " A dashed box is the range that ungraded answers leave open.",
                    false => "",
                };
                let caption = format!("{caption}{boxes} {}", self.caveats()).trim().to_owned();
                Drawing::Drawn(Box::new(Figure { title, caption, chart }))
            }
            Some(Sketch { title, chart: Err(reason), .. }) => Drawing::Empty { title, reason },
            None => Drawing::Absent,
        }
    }

    fn usual_sketch(&self, name: FigureName) -> Option<Sketch> {
        match name {
            FigureName::Means if self.view.is_by_question() => Some(scores::by_question(self)),
            FigureName::Means => Some(scores::means(self, &self.view.by)),
            FigureName::Pooled => scores::pooled(self),
            FigureName::People => scores::of_kind(self, Kind::People, "People’s scores by level"),
            FigureName::Models => scores::of_kind(self, Kind::Model, "Models’ scores by level"),
            FigureName::Hypotheses => differences::hypotheses(self),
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
            (Drawing::Drawn(figure), _) => format.of(&figure),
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
        let populations = everyone.populations();
        let series = |member: &Member| {
            let points = match populations.iter().find(|cohort| cohort.name == member.name) {
                Some(cohort) => points(cohort),
                None => points(&everyone.nobody(member.name.clone())),
            };
            Series { name: member.label.clone(), look: member.look(), points }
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

    /// `None` until some of it is graded.
    fn mean_point(&self, sample: &Sample) -> Option<Point> {
        let filled = sample.filled().filter(|filled| filled.size() > 0)?;
        let n = filled.size();
        Some(self.point_of(Sum::of(filled).measure(self.view.interval), n, sample.tally))
    }

    fn point_of(&self, mut measured: Measured, n: usize, tally: Tally) -> Point {
        if self.view.standard_errors {
            let both = measured.value.zip(measured.standard_error);
            measured.interval = both.map(|(value, error)| (value - error, value + error));
        }
        Point { n: Some(n), ..measured_point(measured, tally.is_provisional()) }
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

fn measured_point(measured: Measured, is_provisional: bool) -> Point {
    let (least, most) = measured.bounds;
    let value = measured.value.map_or(Value::Between(least, most), Value::Known);
    Point { value, interval: measured.interval, n: None, is_provisional }
}

fn bare_point(value: f64) -> Point {
    Point { value: Value::Known(value), interval: None, n: None, is_provisional: false }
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
