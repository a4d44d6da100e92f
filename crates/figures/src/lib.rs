//! Charts as SVG, PNG and PDF. Series differ in shape as well as colour, so they stay apart in
//! greyscale and under colour blindness. Nothing here knows about studies, or opens a file.

mod canvas;
pub mod diagram;
mod files;
mod forest;
mod grid;
mod grouped;
mod lines;
mod shares;
mod text;

pub use canvas::Look;
pub use forest::{Forest, ForestSection};
pub use grid::Grid;
pub use grouped::{Axis, Grouped, Panel, Series};
pub use lines::{Lines, LinesPanel};
pub use shares::{Shares, SharesPanel};
pub use text::{decimals, number, percentage};

use canvas::{Canvas, Style};

pub struct Figure {
    pub title: String,
    /// The method, and all else that must travel with the picture.
    pub caption: String,
    pub chart: Chart,
}

pub enum Chart {
    Grouped(Grouped),
    Grid(Grid),
    Shares(Shares),
    Forest(Forest),
    Lines(Lines),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    pub value: Value,
    pub interval: Option<(f64, f64)>,
    pub n: Option<usize>,
    /// Marked with a dagger.
    pub is_provisional: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    Known(f64),
    /// Somewhere from the first to the second. It is drawn as an open box, with no mark.
    Between(f64, f64),
}

/// A chart's numbers, for those who cannot see it.
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Chart {
    pub fn has_open_boxes(&self) -> bool {
        let is_open = |point: &Point| matches!(point.value, Value::Between(..));
        match self {
            Self::Grouped(chart) => chart.points().any(is_open),
            Self::Forest(chart) => chart.rows().any(|(_, point)| is_open(point)),
            _ => false,
        }
    }
}

impl Figure {
    /// For a page, which sets the caption itself and may restyle the classes.
    pub fn inline_svg(&self) -> String {
        self.draw().finish(&self.title)
    }

    /// The same for a phone, if its bars fit there.
    pub fn narrow_svg(&self) -> Option<String> {
        let Chart::Grouped(chart) = &self.chart else { return None };
        let mut canvas = Canvas::new(canvas::NARROW_WIDTH);
        chart.fits(&canvas).then(|| {
            chart.draw(&mut canvas);
            canvas.finish(&self.title)
        })
    }

    /// With the caption beneath, on white.
    pub fn svg(&self) -> String {
        let mut canvas = self.draw();
        for line in text::wrap(&self.caption, canvas::WIDTH - 16.0, Style::NOTE.size) {
            canvas.bottom += 13.0;
            canvas.text((8.0, canvas.bottom), &line, Style::NOTE);
        }
        canvas.finish(&self.title)
    }

    /// At 300 dots to the inch, for a figure seven inches wide.
    pub fn png(&self) -> Result<Vec<u8>, String> {
        files::png(&self.svg())
    }

    /// With its font embedded.
    pub fn pdf(&self) -> Result<Vec<u8>, String> {
        files::pdf(&self.svg())
    }

    pub fn table(&self) -> Table {
        match &self.chart {
            Chart::Grouped(chart) | Chart::Grid(Grid(chart)) => chart.table(),
            Chart::Shares(chart) => chart.table(),
            Chart::Forest(chart) => chart.table(),
            Chart::Lines(chart) => chart.table(),
        }
    }

    fn draw(&self) -> Canvas {
        let mut canvas = Canvas::new(canvas::WIDTH);
        match &self.chart {
            Chart::Grouped(chart) => chart.draw(&mut canvas),
            Chart::Grid(chart) => chart.draw(&mut canvas),
            Chart::Shares(chart) => chart.draw(&mut canvas),
            Chart::Forest(chart) => chart.draw(&mut canvas),
            Chart::Lines(chart) => chart.draw(&mut canvas),
        }
        canvas
    }
}

impl Point {
    fn describe(&self, format: fn(f64) -> String) -> String {
        let interval =
            self.interval.map(|(low, high)| format!(" ({} to {})", format(low), format(high)));
        let n = self.n.map(|n| format!(", n = {n}"));
        let mark = if self.is_provisional { "†" } else { "" };
        let value = match self.value {
            Value::Known(value) => format(value),
            Value::Between(low, high) => format!("{} … {}", format(low), format(high)),
        };
        format!("{value}{mark}{}{}", interval.unwrap_or_default(), n.unwrap_or_default())
    }

    fn extent(&self) -> (f64, f64) {
        self.interval.unwrap_or(match self.value {
            Value::Known(value) => (value, value),
            Value::Between(low, high) => (low, high),
        })
    }
}
