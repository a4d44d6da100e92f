//! Numbers as they are printed, and text measured in the font that the files embed.

use std::sync::LazyLock;

use ttf_parser::Face;

static FACE: LazyLock<Option<Face<'static>>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).ok());

/// With a true minus sign, and never `−0.00`. A half rounds away from zero, even where the
/// arithmetic has left it a hair short.
pub fn decimals(value: f64, places: usize) -> String {
    let scale = 10_f64.powi(places as i32);
    let rounded = (value.abs() * scale + 1e-7).round() / scale;
    let sign = if value < 0.0 && rounded > 0.0 { "−" } else { "" };
    format!("{sign}{rounded:.places$}")
}

pub fn number(value: f64) -> String {
    decimals(value, 2)
}

pub fn percentage(share: f64) -> String {
    format!("{}%", decimals(share * 100.0, 1).trim_end_matches(".0"))
}

pub fn tick_label(value: f64) -> String {
    number(value).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Round values from `low` to `high`, about five of them.
pub fn ticks(low: f64, high: f64) -> Vec<f64> {
    let rough = (high - low) / 5.0;
    let magnitude = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|round| round * magnitude)
        .into_iter()
        .find(|step| *step >= rough - 1e-9);
    let step = step.unwrap_or(10.0 * magnitude);
    let (first, last) = ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
    (first..=last).map(|index| index as f64 * step).collect()
}

pub fn width(text: &str, size: f64) -> f64 {
    let ems = |letter| {
        let face = FACE.as_ref()?;
        Some(
            f64::from(face.glyph_hor_advance(face.glyph_index(letter)?)?)
                / f64::from(face.units_per_em()),
        )
    };
    text.chars().map(|letter| ems(letter).unwrap_or(1.0)).sum::<f64>() * size
}

/// Cut in the middle if need be, because models' names differ at the end.
pub fn fit(text: &str, room: f64, size: f64) -> String {
    let letters: Vec<char> = text.chars().collect();
    let shortened = (1..=letters.len() / 2).rev().map(|kept| {
        letters[..kept]
            .iter()
            .chain(&['…'])
            .chain(&letters[letters.len() - kept..])
            .collect::<String>()
    });
    [text.to_owned()]
        .into_iter()
        .chain(shortened)
        .find(|text| width(text, size) <= room)
        .unwrap_or_default()
}

pub fn wrap(text: &str, room: f64, size: f64) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(&format!("{line} {word}"), size) <= room => {
                *line += &format!(" {word}")
            }
            _ => lines.push(fit(word, room, size)),
        }
    }
    lines
}

/// XML has no way to write most control characters.
pub fn escape(text: &str) -> String {
    let printable = text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    printable.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn is_in_the_font(letter: char) -> bool {
    FACE.as_ref().is_some_and(|face| face.glyph_index(letter).is_some())
}
