//! Differences with their intervals, one to a line, round a line at 0.

use crate::canvas::{Canvas, Look, Style, Symbol, Tone};
use crate::text::{fit, number, tick_label, ticks, width, wrap};
use crate::{Point, Table, Value};

const WIDEST_LABEL: f64 = 320.0;
const LOOK: Look = Look::Second(3);
const RIGHT: f64 = 560.0;
const ROW_HEIGHT: f64 = 18.0;
const LINE_HEIGHT: f64 = 13.0;

pub struct Forest {
    pub axis_label: String,
    pub sections: Vec<ForestSection>,
}

pub struct ForestSection {
    pub title: String,
    pub rows: Vec<(String, Point)>,
}

impl Forest {
    pub(crate) fn rows(&self) -> impl Iterator<Item = &(String, Point)> {
        self.sections.iter().flat_map(|section| &section.rows)
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let extents = self.rows().map(|(_, point)| point.extent());
        let reach = extents.fold(0.5_f64, |reach, (low, high)| reach.max(-low).max(high));
        let widest =
            self.rows().map(|(label, _)| width(label, Style::LABEL.size)).fold(120.0, f64::max);
        let left = widest.min(WIDEST_LABEL) + 30.0;
        let x = |value: f64| left + (value + reach) / (2.0 * reach) * (RIGHT - left);
        for section in &self.sections {
            canvas.heading(&section.title);
            let top = canvas.bottom + 7.0;
            let labels =
                section.rows.iter().map(|(label, _)| wrap(label, left - 28.0, Style::LABEL.size));
            let labels = Vec::from_iter(labels);
            let base = top + labels.iter().map(|lines| height_of(lines)).sum::<f64>();
            for tick in ticks(-reach, reach) {
                canvas.line(
                    (x(tick), top),
                    (x(tick), base),
                    if tick == 0.0 { Tone::Muted } else { Tone::Rule },
                );
                canvas.text(
                    (x(tick), base + 12.0),
                    &tick_label(tick),
                    Style::NOTE.anchored("middle"),
                );
            }
            let mut row_top = top;
            for (lines, (_, point)) in labels.iter().zip(&section.rows) {
                for (index, line) in lines.iter().enumerate() {
                    let place = (20.0, row_top + (index + 1) as f64 * LINE_HEIGHT);
                    canvas.text(place, &fit(line, left - 28.0, Style::LABEL.size), Style::LABEL);
                }
                let y = row_top + height_of(lines) / 2.0;
                row_top += height_of(lines);
                canvas.line((x(point.extent().0), y), (x(point.extent().1), y), Tone::Ink);
                match point.value {
                    Value::Known(value) => canvas.symbol((x(value), y), Symbol::Solid(LOOK)),
                    Value::Between(low, high) => {
                        canvas.open_box((x(low), y - 4.0), (x(high) - x(low), 8.0), LOOK)
                    }
                }
                canvas.text((RIGHT + 14.0, y + 4.0), &point.describe(number), Style::NOTE);
            }
            canvas.bottom = base + 12.0;
        }
        canvas.bottom += 18.0;
        canvas.text((x(0.0), canvas.bottom), &self.axis_label, Style::LABEL.anchored("middle"));
        canvas.bottom += 6.0;
    }

    pub(crate) fn table(&self) -> Table {
        let rows = self.sections.iter().flat_map(|section| {
            section.rows.iter().map(|(label, point)| {
                vec![format!("{}: {label}", section.title), point.describe(number)]
            })
        });
        Table { columns: vec!["Comparison".into(), self.axis_label.clone()], rows: rows.collect() }
    }
}

fn height_of(lines: &[String]) -> f64 {
    ROW_HEIGHT + lines.len().saturating_sub(1) as f64 * LINE_HEIGHT
}
