//! Values over steps that count from 1, such as epochs.

use crate::canvas::{Canvas, Look, Style, Symbol, WIDTH};
use crate::grouped::{LEFT, PLOT_HEIGHT};
use crate::text::{tick_label, ticks};
use crate::{Axis, Table};

/// A longer line has a symbol at only some of its steps.
const MOST_SYMBOLS: usize = 25;

pub struct Lines {
    pub step_name: String,
    pub panels: Vec<LinesPanel>,
}

pub struct LinesPanel {
    pub title: String,
    pub axis: Axis,
    /// Each is a name, and a value for each step.
    pub lines: Vec<(String, Vec<f64>)>,
}

impl Lines {
    fn steps(&self) -> usize {
        self.panels
            .iter()
            .flat_map(|panel| &panel.lines)
            .map(|(_, values)| values.len())
            .max()
            .unwrap_or(0)
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let steps = self.steps().max(1);
        let x = |step: f64| LEFT + step / steps as f64 * (WIDTH - 24.0 - LEFT);
        for LinesPanel { title, axis, lines } in &self.panels {
            canvas.heading(title);
            canvas.legend(lines.iter().enumerate().map(|(index, (name, _))| {
                (Some(Symbol::Solid(Look::First(index))), name.as_str())
            }));
            let base = canvas.bottom + 18.0 + PLOT_HEIGHT;
            let y = axis.draw(canvas, base, (axis.low, axis.high), false);
            for tick in ticks(0.0, steps as f64).into_iter().filter(|tick| tick.fract() == 0.0) {
                canvas.text(
                    (x(tick), base + 16.0),
                    &tick_label(tick),
                    Style::NOTE.anchored("middle"),
                );
            }
            for (index, (_, values)) in lines.iter().enumerate() {
                let points: Vec<_> = (1..)
                    .zip(values)
                    .map(|(step, &value)| (x(f64::from(step)), y(value)))
                    .collect();
                canvas.curve(&points, Look::First(index));
                for &point in points.iter().rev().step_by(steps.div_ceil(MOST_SYMBOLS)) {
                    canvas.symbol(point, Symbol::Solid(Look::First(index)));
                }
            }
            canvas.bottom = base + 33.0;
            canvas.text(
                ((LEFT + WIDTH) / 2.0, canvas.bottom),
                &self.step_name,
                Style::LABEL.anchored("middle"),
            );
            canvas.bottom += 6.0;
        }
    }

    pub(crate) fn table(&self) -> Table {
        let lines = || {
            self.panels.iter().flat_map(|panel| panel.lines.iter().map(move |line| (panel, line)))
        };
        let row = |step: usize| {
            let cells = lines().map(|(panel, (_, values))| {
                values.get(step).map_or("–".into(), |&value| panel.axis.format()(value))
            });
            [(step + 1).to_string()].into_iter().chain(cells).collect()
        };
        let names = lines().map(|(panel, (name, _))| format!("{name} ({})", panel.title));
        Table {
            columns: [self.step_name.clone()].into_iter().chain(names).collect(),
            rows: (0..self.steps()).map(row).collect(),
        }
    }
}
