//! Differences with their intervals, one to a line, round a line at 0.

use crate::canvas::{Canvas, Style, Symbol, Tone};
use crate::text::{fit, number, tick_label, ticks};
use crate::{Point, Table};

const LEFT: f64 = 180.0;
const RIGHT: f64 = 590.0;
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
        let x = |value: f64| LEFT + (value + reach) / (2.0 * reach) * (RIGHT - LEFT);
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
                    &fit(label, LEFT - 28.0, Style::LABEL.size),
                    Style::LABEL,
                );
                canvas.line((x(point.extent().0), y), (x(point.extent().1), y), Tone::Ink);
                canvas.symbol((x(point.value), y), Symbol::Solid(0));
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
