//! Differences with their intervals, one to a line, round a line at 0.

use crate::canvas::{Canvas, Look, Style, Symbol, Tone};
use crate::text::{fit, number, tick_label, ticks, width};
use crate::{Point, Table, Value};

const WIDEST_LABEL: f64 = 350.0;
const LOOK: Look = Look::Second(3);
const RIGHT: f64 = 580.0;
const ROW_HEIGHT: f64 = 18.0;

pub struct Forest {
    pub axis_label: String,
    pub sections: Vec<ForestSection>,
}

pub struct ForestSection {
    pub title: String,
    pub rows: Vec<(String, Point)>,
}

impl Forest {
    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let extents =
            self.sections.iter().flat_map(|section| &section.rows).map(|(_, point)| point.extent());
        let reach = extents.fold(0.5_f64, |reach, (low, high)| reach.max(-low).max(high));
        let labels = self.sections.iter().flat_map(|section| &section.rows);
        let widest = labels.map(|(label, _)| width(label, Style::LABEL.size)).fold(120.0, f64::max);
        let left = widest.min(WIDEST_LABEL) + 30.0;
        let x = |value: f64| left + (value + reach) / (2.0 * reach) * (RIGHT - left);
        for section in &self.sections {
            canvas.heading(&section.title);
            let top = canvas.bottom + 7.0;
            let base = top + section.rows.len() as f64 * ROW_HEIGHT;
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
            for (index, (label, point)) in section.rows.iter().enumerate() {
                let y = top + (index as f64 + 0.5) * ROW_HEIGHT;
                canvas.text(
                    (20.0, y + 4.0),
                    &fit(label, left - 28.0, Style::LABEL.size),
                    Style::LABEL,
                );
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
