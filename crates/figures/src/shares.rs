//! How each row divides among ordered bins, in small panels side by side.

use crate::Table;
use crate::canvas::{Canvas, Style, Symbol, WIDTH};
use crate::text::{fit, percentage};

/// From light to dark, so that the order survives in greyscale.
const RAMP: [&str; 7] =
    ["#e6eff7", "#c0d8ec", "#92bddd", "#62a0cc", "#3780b8", "#1b5e99", "#0d3c6e"];
const UNKNOWN: &str = "#c9b79c";
const PANEL_WIDTH: f64 = WIDTH / 2.0;
const LABEL_WIDTH: f64 = 62.0;
const BAR_WIDTH: f64 = 250.0;
const ROW_HEIGHT: f64 = 19.0;

pub struct Shares {
    pub bins: Vec<String>,
    /// The last bin is for what is not known, and stands outside the order.
    pub has_unknown: bool,
    pub panels: Vec<SharesPanel>,
}

pub struct SharesPanel {
    pub title: String,
    /// Each is a label and its count in each bin.
    pub rows: Vec<(String, Vec<usize>)>,
}

impl Shares {
    fn shade(&self, bin: usize) -> &'static str {
        let ordered = self.bins.len() - usize::from(self.has_unknown);
        if bin < ordered { RAMP[bin * (RAMP.len() - 1) / (ordered - 1).max(1)] } else { UNKNOWN }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        canvas.legend(
            self.bins
                .iter()
                .enumerate()
                .map(|(bin, name)| (Some(Symbol::Swatch(self.shade(bin))), name.as_str())),
        );
        for pair in self.panels.chunks(2) {
            let top = canvas.bottom + 28.0;
            for (column, panel) in pair.iter().enumerate() {
                let left = 8.0 + column as f64 * PANEL_WIDTH;
                canvas.text(
                    (left, top),
                    &fit(&panel.title, PANEL_WIDTH - 16.0, Style::HEADING.size),
                    Style::HEADING,
                );
                for (index, (label, counts)) in panel.rows.iter().enumerate() {
                    let y = top + (index + 1) as f64 * ROW_HEIGHT;
                    self.draw_row(canvas, (left, y), label, counts);
                    canvas.bottom = canvas.bottom.max(y + 6.0);
                }
            }
        }
    }

    fn draw_row(&self, canvas: &mut Canvas, (left, y): (f64, f64), label: &str, counts: &[usize]) {
        let total: usize = counts.iter().sum();
        let mut x = left + LABEL_WIDTH;
        canvas.text(
            (x - 6.0, y),
            &fit(label, LABEL_WIDTH - 6.0, Style::LABEL.size),
            Style::LABEL.anchored("end"),
        );
        for (bin, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let length = BAR_WIDTH * count as f64 / total as f64;
            canvas.with_tip(&format!("{}: {count} of {total}", self.bins[bin]), |canvas| {
                canvas.rectangle((x, y - 11.5), ((length - 1.0).max(0.5), 15.0), self.shade(bin));
            });
            x += length;
        }
        canvas.text(
            (left + LABEL_WIDTH + BAR_WIDTH + 5.0, y),
            &format!("n = {total}"),
            Style::NOTE,
        );
    }

    pub(crate) fn table(&self) -> Table {
        let row = |title: &str, (label, counts): &(String, Vec<usize>)| {
            let total = counts.iter().sum::<usize>().max(1) as f64;
            let cells = counts
                .iter()
                .map(|&count| format!("{count} ({})", percentage(count as f64 / total)));
            [format!("{title}: {label}")].into_iter().chain(cells).collect()
        };
        Table {
            columns: ["Group".to_owned()].into_iter().chain(self.bins.iter().cloned()).collect(),
            rows: self
                .panels
                .iter()
                .flat_map(|panel| panel.rows.iter().map(|found| row(&panel.title, found)))
                .collect(),
        }
    }
}
