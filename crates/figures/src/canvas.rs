//! SVG, written from the top down. Colours are attributes, which a page's classes override.

use crate::text::{escape, fit, width};

pub const WIDTH: f64 = 760.0;
pub const NARROW_WIDTH: f64 = 360.0;
/// Okabe and Ito's colours, ordered so that neighbours differ in lightness too, then four of Tol's.
const COLOURS: [&str; 12] = [
    "#56b4e9", "#d55e00", "#f0e442", "#009e73", "#e69f00", "#0072b2", "#cc79a7", "#999999",
    "#aa4499", "#99bb33", "#ee8877", "#7766dd",
];
/// None of them can be taken for one of the others.
const SECOND_COLOURS: [&str; 6] =
    ["#c9b79c", "#8c5a3c", "#b8c4d6", "#56688a", "#d9c2e0", "#4f7a72"];
/// Circle, square, triangle, diamond, downward triangle, cross and star, round the origin.
const SHAPES: [&str; 7] = [
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "M-3.5-3.5h7v7h-7z",
    "M0-4.8 4.6 3.6h-9.2z",
    "M0-5 4.4 0 0 5-4.4 0z",
    "M0 4.8 4.6-3.6h-9.2z",
    "M-1.5-4.6h3v3.1h3.1v3h-3.1v3.1h-3v-3.1h-3.1v-3h3.1z",
    "M0-5.4 1.5-1.8 5.2-1.6 2.3.9 3.2 4.6 0 2.5-3.2 4.6-2.3.9-5.2-1.6-1.5-1.8z",
];
const SYMBOL_WIDTH: f64 = 10.0;
const INK: &str = "#20242a";

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f64,
    pub anchor: &'static str,
    pub tone: Tone,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Ink,
    Muted,
    Rule,
}

impl Style {
    pub const HEADING: Self = Self { size: 13.0, anchor: "start", tone: Tone::Ink };
    pub const LABEL: Self = Self { size: 11.5, ..Self::HEADING };
    pub const NOTE: Self = Self { size: 10.0, anchor: "start", tone: Tone::Muted };

    pub fn anchored(self, anchor: &'static str) -> Self {
        Self { anchor, ..self }
    }
}

impl Tone {
    fn class_and_colour(self) -> (&'static str, &'static str) {
        match self {
            Self::Ink => ("ink", INK),
            Self::Muted => ("muted", "#555b65"),
            Self::Rule => ("rule", "#dcdcdc"),
        }
    }
}

/// A series' colour and shape. There are two sets, so that what a colour of the first stands for
/// in one figure can hold in all of them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Look {
    First(usize),
    Second(usize),
}

impl Look {
    fn colour(self) -> &'static str {
        match self {
            Self::First(index) => COLOURS[index % COLOURS.len()],
            Self::Second(index) => SECOND_COLOURS[index % SECOND_COLOURS.len()],
        }
    }

    fn shape(self) -> &'static str {
        let (Self::First(index) | Self::Second(index)) = self;
        SHAPES[index % SHAPES.len()]
    }
}

/// What stands for a series, in a chart and in its legend.
#[derive(Clone, Copy)]
pub enum Symbol {
    Solid(Look),
    Hollow(Look),
    Swatch(&'static str),
}

pub struct Canvas {
    body: String,
    pub width: f64,
    /// How far down it is drawn.
    pub bottom: f64,
}

impl Canvas {
    pub fn new(width: f64) -> Self {
        Self { body: String::new(), width, bottom: 0.0 }
    }

    /// `y` is the baseline.
    pub fn text(&mut self, (x, y): (f64, f64), text: &str, Style { size, anchor, tone }: Style) {
        let (class, colour) = tone.class_and_colour();
        self.body += &format!(
            r#"<text class="{class}" x="{x:.1}" y="{y:.1}" font-size="{size}" text-anchor="{anchor}" fill="{colour}">{}</text>"#,
            escape(text)
        );
    }

    pub fn upright_text(&mut self, (x, y): (f64, f64), text: &str) {
        self.body += &format!(r#"<g transform="translate({x:.1} {y:.1}) rotate(-90)">"#);
        self.text((0.0, 0.0), text, Style::LABEL.anchored("middle"));
        self.body += "</g>";
    }

    pub fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), tone: Tone) {
        let (class, colour) = tone.class_and_colour();
        self.body += &format!(
            r#"<line class="{class}" x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" stroke="{colour}"/>"#
        );
    }

    pub fn curve(&mut self, points: &[(f64, f64)], look: Look) {
        let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        self.body += &format!(
            r#"<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>"#,
            points.join(" "),
            look.colour()
        );
    }

    pub fn rectangle(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), fill: &str) {
        self.body += &format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{fill}"/>"#
        );
    }

    /// Paler than its series' symbol, which has to stand out against it.
    pub fn bar(&mut self, corner: (f64, f64), size: (f64, f64), look: Look) {
        self.translucent(corner, size, look.colour(), 0.55);
    }

    pub fn open_box(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), look: Look) {
        self.body += &format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{0}" fill-opacity="0.15" stroke="{0}" stroke-width="1.4" stroke-dasharray="3 2"/>"#,
            look.colour()
        );
    }

    pub fn shade(&mut self, corner: (f64, f64), size: (f64, f64), opacity: f64) {
        self.translucent(corner, size, "#1f86d1", opacity);
    }

    fn translucent(&mut self, corner: (f64, f64), size: (f64, f64), fill: &str, opacity: f64) {
        self.body += &format!(r#"<g fill-opacity="{opacity:.2}">"#);
        self.rectangle(corner, size, fill);
        self.body += "</g>";
    }

    pub fn symbol(&mut self, place: (f64, f64), symbol: Symbol) {
        self.symbol_within(place, symbol, SYMBOL_WIDTH);
    }

    /// Smaller than usual, if it would not fit.
    pub fn symbol_within(&mut self, (x, y): (f64, f64), symbol: Symbol, room: f64) {
        let scale = (room / SYMBOL_WIDTH).max(0.5);
        let scale = if scale < 1.0 { format!(" scale({scale:.2})") } else { String::new() };
        let (class, shape, fill) = match symbol {
            Symbol::Solid(look) => ("solid", look.shape(), look.colour()),
            Symbol::Hollow(look) => ("hollow", look.shape(), "#ffffff"),
            Symbol::Swatch(fill) => ("solid", "M-5-5h10v10h-10z", fill),
        };
        self.body += &format!(
            r#"<path class="{class}" transform="translate({x:.1} {y:.1}){scale}" d="{shape}" fill="{fill}" stroke="{INK}" stroke-width="0.9"/>"#
        );
    }

    /// What `draw` draws shows the tip under a pointer.
    pub fn with_tip(&mut self, tip: &str, draw: impl FnOnce(&mut Self)) {
        self.body += &format!("<g><title>{}</title>", escape(tip));
        draw(self);
        self.body += "</g>";
    }

    pub fn heading(&mut self, text: &str) {
        if !text.is_empty() {
            self.bottom += 24.0;
            self.text(
                (8.0, self.bottom),
                &fit(text, self.width - 16.0, Style::HEADING.size),
                Style::HEADING,
            );
        }
    }

    /// Takes as many lines as it needs. An entry with no symbol is a label for those after it.
    pub fn legend<'a>(&mut self, entries: impl IntoIterator<Item = (Option<Symbol>, &'a str)>) {
        let mut x = self.width;
        for (symbol, name) in entries {
            let name = fit(name, self.width - 40.0, Style::LABEL.size);
            let indent = if symbol.is_some() { 16.0 } else { 0.0 };
            let length = indent + width(&name, Style::LABEL.size);
            if x + length > self.width - 8.0 {
                (x, self.bottom) = (8.0, self.bottom + 19.0);
            }
            if let Some(symbol) = symbol {
                self.symbol((x + 6.0, self.bottom - 4.0), symbol);
            }
            self.text((x + indent, self.bottom), &name, Style::LABEL);
            x += length + 16.0;
        }
    }

    pub fn finish(self, title: &str) -> String {
        let (width, height, title) = (self.width, (self.bottom + 10.0).ceil(), escape(title));
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" role="img" aria-label="{title}" font-family="DejaVu Sans, Verdana, sans-serif"><rect class="paper" width="{width}" height="{height}" fill="#ffffff"/>{}</svg>"##,
            self.body
        )
    }
}
