//! The values of a grouped chart as shaded cells, with a row for each series.

use crate::canvas::{Canvas, Style, WIDTH};
use crate::text::{decimals, fit, number, width};
use crate::{Grouped, Point, Value};

const ROW_HEIGHT: f64 = 34.0;
const WIDEST_CELL: f64 = 130.0;
/// The darkest cell still lets the text on it be read, on a light page and on a dark one.
const STRONGEST_SHADE: f64 = 0.6;

pub struct Grid(pub Grouped);

impl Grid {
    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let chart = &self.0;
        let rows = || {
            chart.panels.iter().flat_map(|panel| &panel.series).filter(|series| series.has_points())
        };
        let left = rows()
            .map(|series| width(&series.name, Style::LABEL.size))
            .fold(width(&chart.category_name, Style::NOTE.size), f64::max)
            .min(180.0)
            + 18.0;
        let room = ((WIDTH - 8.0 - left) / chart.categories.len() as f64).min(WIDEST_CELL);
        let centre = |column: usize| left + (column as f64 + 0.5) * room;
        for panel in &chart.panels {
            canvas.heading(&panel.title);
            canvas.bottom += 18.0;
            canvas.text(
                (left - 8.0, canvas.bottom),
                &chart.category_name,
                Style::NOTE.anchored("end"),
            );
            for (column, (label, _)) in chart.categories.iter().enumerate() {
                canvas.text(
                    (centre(column), canvas.bottom),
                    &fit(label, room - 2.0, Style::LABEL.size),
                    Style::LABEL.anchored("middle"),
                );
            }
            canvas.bottom += 7.0;
            for series in panel.series.iter().filter(|series| series.has_points()) {
                let top = canvas.bottom;
                canvas.text(
                    (left - 8.0, top + 20.0),
                    &fit(&series.name, left - 16.0, Style::LABEL.size),
                    Style::LABEL.anchored("end"),
                );
                for (column, point) in series.points.iter().enumerate() {
                    let Some(point) = point else {
                        canvas.text(
                            (centre(column), top + 20.0),
                            "–",
                            Style::NOTE.anchored("middle"),
                        );
                        continue;
                    };
                    let tip = format!(
                        "{}, {}: {}",
                        series.name,
                        chart.categories[column].0,
                        point.describe(chart.format())
                    );
                    canvas.with_tip(&tip, |canvas| {
                        self.draw_cell(canvas, point, (centre(column), top), room)
                    });
                }
                canvas.bottom += ROW_HEIGHT;
            }
        }
    }

    fn draw_cell(&self, canvas: &mut Canvas, point: &Point, (x, top): (f64, f64), room: f64) {
        let axis = &self.0.axis;
        let short =
            |value: f64| if axis.is_share { decimals(value * 100.0, 0) } else { number(value) };
        let value = match point.value {
            Value::Known(value) => {
                let share = (value - axis.low) / (axis.high - axis.low);
                canvas.shade(
                    (x - room / 2.0 + 1.0, top),
                    (room - 2.0, ROW_HEIGHT - 2.0),
                    0.06 + share * (STRONGEST_SHADE - 0.06),
                );
                short(value)
            }
            Value::Between(low, high) => format!("{}–{}", short(low), short(high)),
        };
        let value = format!(
            "{value}{}{}",
            if axis.is_share { "%" } else { "" },
            if point.is_provisional { "†" } else { "" }
        );
        canvas.text((x, top + 14.0), &value, Style::LABEL.anchored("middle"));
        let range = point
            .interval
            .map(|(low, high)| format!("{}–{}", short(low), short(high)))
            .unwrap_or_default();
        let with_n = format!("{range}  (n = {})", point.n.unwrap_or(0));
        let detail = if width(&with_n, 9.0) < room - 6.0 { with_n } else { range };
        canvas.text(
            (x, top + 27.0),
            &detail,
            Style { size: 9.0, ..Style::LABEL.anchored("middle") },
        );
    }
}
