//! A value for each series in each category, with error bars.

use crate::canvas::{Canvas, Look, Style, Symbol, Tone};
use crate::text::{fit, number, percentage, tick_label, ticks, width};
use crate::{Point, Table, Value};

pub(crate) const LEFT: f64 = 62.0;
pub(crate) const PLOT_HEIGHT: f64 = 210.0;
/// The share of a category's width that its series fill.
const FILL: f64 = 0.82;
const WIDEST_BAR: f64 = 30.0;
const NARROWEST_BAR: f64 = 6.0;

pub struct Grouped {
    pub axis: Axis,
    pub category_name: String,
    /// Each is a label and a second line for it, which may be empty.
    pub categories: Vec<(String, String)>,
    pub panels: Vec<Panel>,
    /// Bars rise from the axis's low end. Without them a line marks 0.
    pub has_bars: bool,
    /// Where the panels' overlays come from.
    pub overlay_name: String,
}

pub struct Axis {
    pub label: String,
    pub low: f64,
    pub high: f64,
    pub is_share: bool,
}

pub struct Panel {
    pub title: String,
    /// The same series in the same order in every panel.
    pub series: Vec<Series>,
    /// Others' values, drawn hollow.
    pub overlay: Vec<Series>,
}

pub struct Series {
    pub name: String,
    pub look: Look,
    /// One for each category.
    pub points: Vec<Option<Point>>,
}

impl Axis {
    pub(crate) fn format(&self) -> fn(f64) -> String {
        if self.is_share { percentage } else { number }
    }

    /// Draws the rules and labels above `base`, and tells how far down a value lies.
    pub(crate) fn draw(
        &self,
        canvas: &mut Canvas,
        base: f64,
        (low, high): (f64, f64),
        marks_zero: bool,
    ) -> impl Fn(f64) -> f64 + Copy + use<> {
        let y = move |value: f64| base - (value - low) / (high - low) * PLOT_HEIGHT;
        for tick in ticks(low, high) {
            let tone = if marks_zero && tick == 0.0 { Tone::Muted } else { Tone::Rule };
            canvas.line((LEFT, y(tick)), (canvas.width - 8.0, y(tick)), tone);
            let label = if self.is_share { percentage(tick) } else { tick_label(tick) };
            canvas.text((LEFT - 6.0, y(tick) + 3.5), &label, Style::NOTE.anchored("end"));
        }
        canvas.upright_text((18.0, base - PLOT_HEIGHT / 2.0), &self.label);
        y
    }
}

impl Series {
    pub(crate) fn has_points(&self) -> bool {
        self.points.iter().any(Option::is_some)
    }
}

impl Grouped {
    pub(crate) fn format(&self) -> fn(f64) -> String {
        self.axis.format()
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = &Point> {
        let series = self.panels.iter().flat_map(|panel| &panel.series);
        series.flat_map(|series| &series.points).flatten()
    }

    /// The width of one category.
    fn room(&self, canvas: &Canvas) -> f64 {
        (canvas.width - 8.0 - LEFT) / self.categories.len() as f64
    }

    /// Whether the bars can be told apart, and the labels read whole.
    pub(crate) fn fits(&self, canvas: &Canvas) -> bool {
        let room = self.room(canvas);
        self.drawn_series().len() as f64 * NARROWEST_BAR <= room * FILL
            && self.panels.iter().all(|panel| panel.overlay.is_empty())
            && self.categories.iter().all(|(label, _)| width(label, Style::LABEL.size) < room - 2.0)
    }

    /// The positions of the series that have a point in some panel.
    fn drawn_series(&self) -> Vec<usize> {
        let count = self.panels.first().map_or(0, |panel| panel.series.len());
        (0..count)
            .filter(|&index| self.panels.iter().any(|panel| panel.series[index].has_points()))
            .collect()
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let drawn = self.drawn_series();
        canvas.legend(drawn.iter().map(|&index| {
            let series = &self.panels[0].series[index];
            (Some(Symbol::Solid(series.look)), series.name.as_str())
        }));
        // A t interval can pass the end of the scale, and must not be cut off there.
        let range = self.points().fold((self.axis.low, self.axis.high), |(low, high), point| {
            (low.min(point.extent().0), high.max(point.extent().1))
        });
        for panel in &self.panels {
            canvas.heading(&panel.title);
            if !panel.overlay.is_empty() {
                let entries = panel
                    .overlay
                    .iter()
                    .map(|series| (Some(Symbol::Hollow(series.look)), series.name.as_str()));
                canvas.legend([(None, self.overlay_name.as_str())].into_iter().chain(entries));
            }
            self.draw_panel(canvas, panel, &drawn, range);
        }
    }

    fn draw_panel(
        &self,
        canvas: &mut Canvas,
        panel: &Panel,
        drawn: &[usize],
        (low, high): (f64, f64),
    ) {
        let base = canvas.bottom + 24.0 + PLOT_HEIGHT;
        let y = self.axis.draw(canvas, base, (low, high), !self.has_bars);

        let room = self.room(canvas);
        // The overlay stands beside the bars, more tightly, where it hides none of them.
        let places = drawn.len() as f64 + 0.5 * panel.overlay.len() as f64;
        let step = (room * FILL / places).min(WIDEST_BAR);
        for (category, (label, second_line)) in self.categories.iter().enumerate() {
            let centre = LEFT + (category as f64 + 0.5) * room;
            canvas.text(
                (centre, base + 17.0),
                &fit(label, room - 2.0, Style::LABEL.size),
                Style::LABEL.anchored("middle"),
            );
            canvas.text(
                (centre, base + 31.0),
                &fit(second_line, room - 2.0, Style::NOTE.size),
                Style::NOTE.anchored("middle"),
            );
            let x = |place: f64| centre + (place - places / 2.0) * step;
            for (place, &index) in drawn.iter().enumerate() {
                let Series { name, look, points } = &panel.series[index];
                let Some(point) = points[category] else { continue };
                let tip = format!("{name}, {label}: {}", point.describe(self.format()));
                canvas.with_tip(&tip, |canvas| {
                    self.draw_point(canvas, &point, *look, (x(place as f64 + 0.5), step), y)
                });
            }
            for (index, series) in panel.overlay.iter().enumerate() {
                let Some(point) = series.points[category] else { continue };
                let place = (x(drawn.len() as f64 + 0.5 * index as f64 + 0.4), y(point.extent().0));
                let tip = format!(
                    "{} {}, {label}: {}",
                    self.overlay_name,
                    series.name,
                    point.describe(self.format())
                );
                canvas.with_tip(&tip, |canvas| canvas.symbol(place, Symbol::Hollow(series.look)));
            }
        }
        canvas.bottom = base
            + if self.categories.iter().all(|(_, line)| line.is_empty()) { 34.0 } else { 48.0 };
        canvas.text(
            ((LEFT + canvas.width) / 2.0, canvas.bottom),
            &self.category_name,
            Style::LABEL.anchored("middle"),
        );
        canvas.bottom += 6.0;
    }

    fn draw_point(
        &self,
        canvas: &mut Canvas,
        point: &Point,
        look: Look,
        (x, room): (f64, f64),
        y: impl Fn(f64) -> f64,
    ) {
        let (left, width, floor) = (x - 0.45 * room, 0.9 * room, y(self.axis.low));
        match point.value {
            Value::Known(value) if self.has_bars => {
                let top = y(value).min(floor - 1.0);
                canvas.bar((left, top), (width, floor - top), look);
            }
            Value::Known(_) => {}
            Value::Between(low, high) => {
                canvas.open_box((left, y(high)), (width, y(low) - y(high)), look)
            }
        }
        error_bar(canvas, x, point, room.min(20.0) / 5.0, &y);
        if let Value::Known(value) = point.value {
            canvas.symbol_within((x, y(value)), Symbol::Solid(look), room);
        }
    }

    pub(crate) fn table(&self) -> Table {
        let mut rows = Vec::new();
        for panel in &self.panels {
            let own = panel.series.iter().map(|series| ("", series));
            for (source, series) in
                own.chain(panel.overlay.iter().map(|series| (self.overlay_name.as_str(), series)))
            {
                let scope = if panel.title.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", panel.title)
                };
                let name = format!("{source} {}{scope}", series.name).trim().to_owned();
                let cells = series
                    .points
                    .iter()
                    .map(|point| point.map_or("–".into(), |point| point.describe(self.format())));
                rows.extend(series.has_points().then(|| [name].into_iter().chain(cells).collect()));
            }
        }
        let labels = self.categories.iter().map(|(label, _)| label.clone());
        Table {
            columns: [if self.category_name.is_empty() {
                "Series".into()
            } else {
                self.category_name.clone()
            }]
            .into_iter()
            .chain(labels)
            .collect(),
            rows,
        }
    }
}

fn error_bar(canvas: &mut Canvas, x: f64, point: &Point, cap: f64, y: impl Fn(f64) -> f64) {
    if let Some((low, high)) = point.interval {
        canvas.line((x, y(low)), (x, y(high)), Tone::Ink);
        for end in [low, high] {
            canvas.line((x - cap, y(end)), (x + cap, y(end)), Tone::Ink);
        }
    }
    if point.is_provisional {
        canvas.text((x, y(point.extent().1) - 7.0), "†", Style::NOTE.anchored("middle"));
    }
}
